//! A client of graphql-transport-ws.

use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::client::{IntoClientRequest, client_with_config};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

use super::Caller;

/// Only so that a test that would hang fails.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Socket(WebSocket<TcpStream>);

impl Caller {
    /// A socket that has said nothing yet. The error is the status of a refusal.
    pub fn bare_socket(&self, headers: &[(&'static str, &str)]) -> Result<Socket, u16> {
        let address = self.url.trim_start_matches("http://");
        let mut request = format!("ws://{address}/graphql").into_client_request().unwrap();
        for &(name, value) in [("sec-websocket-protocol", "graphql-transport-ws")].iter().chain(headers) {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        match client_with_config(request, stream, Some(WebSocketConfig::default().read_buffer_size(4 << 10)))
        {
            Ok((socket, _)) => Ok(Socket(socket)),
            Err(tungstenite::HandshakeError::Failure(tungstenite::Error::Http(refusal))) => {
                Err(refusal.status().as_u16())
            }
            Err(other) => panic!("{other}"),
        }
    }

    /// A socket that is ready for operations, with the caller's token in its first message.
    #[track_caller]
    pub fn socket(&self) -> Socket {
        let mut socket = self.bare_socket(&[]).unwrap();
        let payload = json!({ "Authorization": self.token.as_ref().map(|token| format!("Bearer {token}")), "Broodbook-User": self.user });
        socket.send(json!({ "type": "connection_init", "payload": payload }));
        assert_eq!(socket.receive()["type"], "connection_ack");
        socket
    }
}

impl Socket {
    pub fn send(&mut self, message: Value) {
        self.0.send(message.to_string().into()).unwrap();
    }

    /// The next message. The socket's end is `{ "closed": CODE }`.
    pub fn receive(&mut self) -> Value {
        loop {
            match self.0.read().unwrap() {
                Message::Text(text) => return serde_json::from_str(&text).unwrap(),
                Message::Close(frame) => return json!({ "closed": frame.map(|frame| u16::from(frame.code)) }),
                _ => {}
            }
        }
    }

    pub fn start(&mut self, id: &str, query: &str) {
        self.send(json!({ "type": "subscribe", "id": id, "payload": { "query": query } }));
    }

    /// Starts a subscription, and waits until it is under way. It must not be refused.
    #[track_caller]
    pub fn subscribe(&mut self, id: &str, query: &str) {
        self.start(id, query);
        self.send(json!({ "type": "ping" }));
        assert_eq!(self.receive()["type"], "pong");
    }
}
