//! The mock's gateway: one connection at a time, with one session that can be resumed.

use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_websockets::{Message, ServerBuilder, WebSocketStream};

use super::rules::require;
use super::{BOT_TOKEN, Shared};

const SESSION: &str = "mock-session";

pub enum Order {
    Dispatch(Value),
    /// Cuts the connection, and dispatches this while the bot is away.
    DropAndDispatch(Value),
    AskForHeartbeat,
    /// Tells the bot that its session is gone.
    Invalidate,
    Close(u16),
}

struct Gateway {
    shared: Arc<Shared>,
    orders: UnboundedReceiver<Order>,
    /// The session's dispatches.
    events: Vec<Value>,
}

pub async fn serve(listener: TcpListener, shared: Arc<Shared>, orders: UnboundedReceiver<Order>) {
    let mut gateway = Gateway { shared, orders, events: Vec::new() };
    while let Ok((stream, _)) = listener.accept().await {
        let Ok((request, socket)) = ServerBuilder::new().accept(stream).await else { continue };
        let verdict =
            require(request.uri().query() == Some("v=10&encoding=json"), "the gateway's query is wrong");
        gateway.shared.change(|world| world.violations.extend(verdict.err()));
        gateway.talk(socket).await;
    }
}

impl Gateway {
    fn event(&mut self, name: &str, data: Value) -> Value {
        self.events.push(json!({ "op": 0, "t": name, "s": self.events.len() + 1, "d": data }));
        self.events.last().unwrap().clone()
    }

    fn answer(&mut self, frame: &Value) -> Result<Vec<Value>, String> {
        let data = &frame["d"];
        let has_token =
            data["token"].as_str().is_some_and(|token| token.trim_start_matches("Bot ") == BOT_TOKEN);
        match frame["op"].as_u64() {
            Some(1) => Ok(vec![json!({ "op": 11 })]),
            Some(2) => {
                require(
                    has_token && data["intents"] == 0 && data["properties"].is_object(),
                    "a wrong identify",
                )?;
                self.events.clear();
                let ready =
                    json!({ "v": 10, "session_id": SESSION, "resume_gateway_url": self.shared.gateway_url });
                Ok(vec![self.event("READY", ready)])
            }
            Some(6) => {
                require(has_token && data["session_id"] == SESSION, "a wrong resume")?;
                let seen = data["seq"].as_u64().ok_or("a resume needs seq")? as usize;
                self.event("RESUMED", json!({}));
                Ok(self.events.get(seen..).ok_or("seq is from the future")?.to_vec())
            }
            _ => Err(format!("an unexpected frame {frame}")),
        }
    }

    /// Until the connection ends.
    async fn talk(&mut self, mut socket: WebSocketStream<TcpStream>) -> Option<()> {
        let (mut outgoing, mut is_ready) =
            (vec![json!({ "op": 10, "d": { "heartbeat_interval": 41_250 } })], false);
        loop {
            for frame in outgoing.drain(..) {
                socket.send(Message::text(frame.to_string())).await.ok()?;
            }
            tokio::select! {
                message = socket.next() => {
                    let message = message?.ok()?;
                    let Some(text) = message.as_text().filter(|_| message.is_text()) else { continue };
                    let frame: Value = serde_json::from_str(text).unwrap();
                    is_ready |= frame["op"] != 1;
                    let answer = self.answer(&frame);
                    self.shared.change(|world| {
                        world.frames.push(frame);
                        outgoing = answer.map_err(|rule| world.violations.push(rule)).unwrap_or_default();
                    });
                }
                order = self.orders.recv(), if is_ready => match order? {
                    Order::Dispatch(interaction) => outgoing.push(self.event("INTERACTION_CREATE", interaction)),
                    Order::DropAndDispatch(interaction) => {
                        self.event("INTERACTION_CREATE", interaction);
                        return None;
                    }
                    Order::AskForHeartbeat => outgoing.push(json!({ "op": 1, "d": null })),
                    Order::Invalidate => (outgoing, is_ready) = (vec![json!({ "op": 9, "d": false })], false),
                    Order::Close(code) => socket.send(Message::close(code.try_into().ok(), "")).await.ok()?,
                }
            }
        }
    }
}
