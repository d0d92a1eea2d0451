//! GraphQL over a WebSocket, in the protocol graphql-transport-ws.
//!
//! async-graphql's own implementation would run operations past the guard, the budget and the rates.

mod operation;

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};

use self::operation::{Operation, Outgoing};
use super::Shared;
use super::access::{self, Identity, USER_HEADER};
use super::refusal::Refusal;
use crate::app::{Error, Portion, Turns};
use crate::doors::web;

const PROTOCOL: &str = "graphql-transport-ws";
/// Of one message from a client. Larger requests go by POST.
const MAX_MESSAGE_BYTES: usize = 16 << 10;
/// Under way on one socket.
const MAX_OPERATIONS: usize = 100;
const MAX_SOCKETS: u64 = 10_000;
/// The open files that are kept for plain connections and the database.
const OTHER_FILES: u64 = 1_000;
/// The default of 128 KiB would be most of what a subscriber costs.
const BUFFER_BYTES: usize = 2 << 10;
/// Keeps proxies from closing a quiet socket, and shows a peer that has vanished.
const PING_PAUSE: Duration = Duration::from_secs(25);

/// The places for sockets, within the files that the process may have open.
pub fn places() -> Turns {
    #[cfg(target_os = "linux")]
    let files = {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        let wanted = limit.maximum.unwrap_or(u64::MAX).min(MAX_SOCKETS + OTHER_FILES);
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit { current: limit.current.map(|current| current.max(wanted)), ..limit },
        );
        getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
    };
    #[cfg(not(target_os = "linux"))]
    let files = u64::MAX;
    Turns::new(files.saturating_sub(OTHER_FILES).clamp(16, MAX_SOCKETS) as usize, Portion::Half)
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Incoming {
    ConnectionInit { payload: Option<Map<String, Value>> },
    Ping,
    Pong,
    Subscribe { id: String, payload: Map<String, Value> },
    Complete { id: String },
}

/// Why a socket ends: the protocol's code and a reason, or `None` if the client has gone.
struct Closing(Option<(u16, String)>);

fn closing(code: u16, reason: &str) -> Closing {
    // A frame has room for 123 bytes of it.
    Closing(Some((code, reason[..reason.floor_char_boundary(123)].into())))
}

/// Takes over a request to `/graphql` that asks for a WebSocket.
pub async fn upgrade(
    State(shared): State<Arc<Shared>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if !request
        .headers()
        .get(header::UPGRADE)
        .is_some_and(|wanted| wanted.as_bytes().eq_ignore_ascii_case(b"websocket"))
    {
        return Ok(next.run(request).await);
    }
    let (mut head, _) = request.into_parts();
    // A browser applies no rule of its own to a WebSocket, so what it would refuse to other sites is refused here.
    let origin = head.headers.get(header::ORIGIN).and_then(|origin| origin.to_str().ok());
    let origins = &shared.settings.cors_origins;
    if web::is_foreign(&head.headers)
        && !origins.allows_any()
        && !origin.is_some_and(|origin| origins.names(origin))
    {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "this server takes no calls from that site's pages"));
    }
    let upgrade = WebSocketUpgrade::from_request_parts(&mut head, &()).await;
    let upgrade = upgrade
        .map_err(|rejection| Refusal::new(rejection.status(), rejection.body_text()))?
        .protocols([PROTOCOL]);
    if upgrade.selected_protocol().is_none() {
        return Err(Refusal::new(
            StatusCode::BAD_REQUEST,
            format!("the WebSocket's protocol must be {PROTOCOL}"),
        ));
    }
    let identity = head
        .extensions
        .remove::<Identity>()
        .ok_or_else(|| Error::Internal("a request has no caller".into()))?;
    let place = shared.sockets.try_take(identity.session.party()).ok_or(Error::Busy)?;
    let origin = web::origin(&head.headers);
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    let serve = async move |socket: WebSocket| {
        let _place = place;
        let mut connection = Connection { socket, shared, identity, origin };
        let Err(Closing(reason)) = connection.run().await;
        let frame = reason.map(|(code, reason)| CloseFrame { code, reason: reason.into() });
        let _ = connection.send(Message::Close(frame)).await;
    };
    Ok(upgrade.read_buffer_size(BUFFER_BYTES).write_buffer_size(0).on_upgrade(serve).into_response())
}

/// A browser cannot give a WebSocket headers, so they may come in the first message, at its top or under `headers`.
fn headers_in(payload: &Map<String, Value>) -> HeaderMap {
    let fields =
        payload.iter().chain(payload.get("headers").and_then(Value::as_object).into_iter().flatten());
    let header = |(name, value): (&String, &Value)| {
        let name = HeaderName::try_from(name)
            .ok()
            .filter(|name| [header::AUTHORIZATION, USER_HEADER].contains(name))?;
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        (!value.is_null())
            .then(|| (name, HeaderValue::try_from(text).unwrap_or(HeaderValue::from_static(""))))
    };
    fields.filter_map(header).collect()
}

struct Connection {
    socket: WebSocket,
    shared: Arc<Shared>,
    identity: Identity,
    origin: String,
}

impl Connection {
    /// A client that takes nothing for too long is dropped. It has held up only its own operations.
    async fn send(&mut self, message: Message) -> Result<(), Closing> {
        let sent = timeout(self.shared.settings.client_timeout, self.socket.send(message)).await;
        sent.ok().and_then(Result::ok).ok_or(Closing(None))
    }

    async fn reply(&mut self, kind: &str) -> Result<(), Closing> {
        self.send(json!({ "type": kind }).to_string().into()).await
    }

    async fn receive(socket: &mut WebSocket) -> Result<Incoming, Closing> {
        loop {
            return match socket.recv().await {
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
                None | Some(Ok(Message::Close(_))) => Err(Closing(None)),
                Some(Err(error)) => {
                    Err(closing(4400, &format!("a message has at most {MAX_MESSAGE_BYTES} bytes: {error}")))
                }
                Some(Ok(message)) => serde_json::from_slice(&message.into_data())
                    .map_err(|error| closing(4400, &error.to_string())),
            };
        }
    }

    /// Waits for `connection_init`, which may say who the caller is.
    async fn begin(&mut self) -> Result<(), Closing> {
        let deadline = Instant::now() + self.shared.settings.client_timeout;
        let payload = loop {
            let incoming = tokio::time::timeout_at(deadline, Self::receive(&mut self.socket)).await;
            match incoming.map_err(|_| closing(4408, "Connection initialisation timeout"))?? {
                Incoming::ConnectionInit { payload } => break payload.unwrap_or_default(),
                Incoming::Ping => self.reply("pong").await?,
                Incoming::Pong => {}
                Incoming::Subscribe { .. } | Incoming::Complete { .. } => {
                    return Err(closing(4401, "Unauthorized"));
                }
            }
        };
        let headers = headers_in(&payload);
        if !headers.is_empty() {
            let identity = access::by_headers(&self.shared, &headers, self.identity.address).await;
            self.identity = identity.map_err(|refusal| {
                closing(if refusal.may_pass() { 1013 } else { 4403 }, refusal.message())
            })?;
        }
        self.reply("connection_ack").await
    }

    async fn run(&mut self) -> Result<Infallible, Closing> {
        self.begin().await?;
        let session = self.identity.session.clone();
        let loses_access = session.loses_access();
        tokio::pin!(loses_access);
        // With room for one, an operation waits for a slow reader and piles nothing up.
        let (outbox, mut outgoing) = mpsc::channel::<Outgoing>(1);
        let mut tasks = JoinSet::new();
        let mut running: HashMap<String, AbortHandle> = HashMap::new();
        let mut pings = interval_at(Instant::now() + PING_PAUSE, PING_PAUSE);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                biased;
                () = &mut loses_access => return Err(closing(4403, "the token is revoked, or no longer \
                    gives the same access")),
                Some(_) = tasks.join_next() => {}
                Some(Outgoing { id, task, text, is_last, memory }) = outgoing.recv() => {
                    // The client may have completed the operation, and even have given its id to another.
                    if running.get(&id).is_some_and(|handle| handle.id() == task) {
                        running.retain(|other, _| !is_last || *other != id);
                        self.send(text.into()).await?;
                    }
                    drop(memory);
                }
                incoming = Self::receive(&mut self.socket) => match incoming? {
                    Incoming::ConnectionInit { .. } => return Err(closing(4429, "Too many initialisation requests")),
                    Incoming::Ping => self.reply("pong").await?,
                    Incoming::Pong => {}
                    Incoming::Complete { id } => running.remove(&id).iter().for_each(AbortHandle::abort),
                    Incoming::Subscribe { id, .. } if running.contains_key(&id) => {
                        return Err(closing(4409, &format!("Subscriber for {id} already exists")));
                    }
                    Incoming::Subscribe { id, .. } if running.len() >= MAX_OPERATIONS => {
                        let message = format!("a socket has at most {MAX_OPERATIONS} operations under way");
                        let error = json!({ "message": message, "extensions": { "code": "LIMIT" } });
                        self.send(json!({ "type": "error", "id": id, "payload": [error] }).to_string().into()).await?;
                    }
                    Incoming::Subscribe { id, payload } => {
                        let operation = Operation {
                            id: id.clone(),
                            parameters: payload,
                            shared: self.shared.clone(),
                            identity: self.identity.clone(),
                            origin: self.origin.clone(),
                            outbox: outbox.clone(),
                        };
                        let (has_begun, begun) = oneshot::channel();
                        running.insert(id, tasks.spawn(operation.run(has_begun)));
                        // So a client that has an answer to a later message misses no change after that.
                        let _ = begun.await;
                    }
                },
                _ = pings.tick() => self.send(Message::Ping(Default::default())).await?,
            }
        }
    }
}
