//! The mock's REST API and file server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Path, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::rules::{self, Verdict, require};
use super::{APPLICATION, BOT_TOKEN, Fault, GUILD_WITHOUT_THE_BOT, Message, Shared, World, oauth};

type Upload = Option<(String, Vec<u8>)>;

pub fn routes(shared: Arc<Shared>) -> Router {
    let routes = Router::new()
        .merge(oauth::routes())
        .route("/files/{name}", get(file))
        .route("/api/v10/{*path}", any(api));
    routes.layer(DefaultBodyLimit::disable()).with_state(shared)
}

async fn file(State(shared): State<Arc<Shared>>, Path(name): Path<String>) -> Response {
    shared.change(|world| world.requests.push(format!("GET {name}")));
    loop {
        match shared.change(|world| world.files.get(&name).cloned()) {
            None => return StatusCode::NOT_FOUND.into_response(),
            Some(Some(bytes)) => return bytes.into_response(),
            Some(None) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

fn error(status: u16, code: u32, message: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(json!({ "code": code, "message": message }))).into_response()
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).map_or("", |value| value.to_str().unwrap())
}

/// A body of any other type counts as none, as it does for Discord.
async fn read(request: Request) -> (Value, Upload) {
    let (mut body, mut upload) = (Value::Null, None);
    if header(request.headers(), "content-type").starts_with("multipart/form-data") {
        let mut parts = Multipart::from_request(request, &()).await.unwrap();
        while let Some(part) = parts.next_field().await.unwrap() {
            match (part.name(), part.file_name().map(String::from)) {
                (Some("payload_json"), None) => {
                    body = serde_json::from_slice(&part.bytes().await.unwrap()).unwrap()
                }
                (Some("files[0]"), Some(name)) => upload = Some((name, part.bytes().await.unwrap().into())),
                _ => {}
            }
        }
    } else if header(request.headers(), "content-type") == "application/json" {
        body = serde_json::from_slice(&Bytes::from_request(request, &()).await.unwrap()).unwrap();
    }
    (body, upload)
}

async fn api(State(shared): State<Arc<Shared>>, Path(path): Path<String>, request: Request) -> Response {
    let (method, headers) = (request.method().to_string(), request.headers().clone());
    let (body, upload) = read(request).await;
    shared.change(|world| {
        let answer = world.admit(&headers).and_then(|()| {
            let (path, is_bot) = (
                Vec::from_iter(path.split('/')),
                header(&headers, "authorization") == format!("Bot {BOT_TOKEN}"),
            );
            match (world.faults.pop_front(), path[0]) {
                (Some(fault), _) => Ok(world.fail(fault)),
                (None, "interactions" | "webhooks") => world.answer_interaction(&method, &path, body, upload),
                (None, _) if is_bot => world.answer_bot(&method, &path, body, &shared.gateway_url),
                (None, _) => Ok(error(401, 0, "401: Unauthorized")),
            }
        });
        let response = answer.unwrap_or_else(|rule| {
            world.violations.push(format!("{method} {path}: {rule}"));
            error(400, 50_035, "Invalid Form Body")
        });
        world.requests.push(format!("{method} {path} {}", response.status().as_u16()));
        response
    })
}

impl World {
    fn admit(&self, headers: &HeaderMap) -> Verdict {
        let agent = header(headers, "user-agent").strip_prefix("DiscordBot (");
        let url =
            agent.and_then(|agent| agent.strip_suffix(')')?.split_once(", ")).map(|(url, _version)| url);
        // The first release sent no URL, and its golden files are recorded against this mock.
        let is_recording = std::env::var_os("BROODBOOK_RECORD_RELEASE").is_some();
        let has_url = url.is_some_and(|url| reqwest::Url::parse(url).is_ok());
        require(has_url || is_recording, "the User-Agent is wrong")?;
        require(self.not_before.is_none_or(|time| Instant::now() >= time), "a rate limit was not waited out")
    }

    fn fail(&mut self, fault: Fault) -> Response {
        if let Fault::RateLimit(seconds) | Fault::GlobalLimit(seconds) | Fault::LastOfBucket(seconds) = fault
        {
            self.not_before = Some(Instant::now() + Duration::from_secs_f64(seconds));
        }
        match fault {
            Fault::Status(status) => error(status, 0, "a fault"),
            Fault::RateLimit(seconds) | Fault::GlobalLimit(seconds) => {
                let is_global = matches!(fault, Fault::GlobalLimit(_));
                let body = json!({ "message": "You are being rate limited.", "retry_after": seconds, "global": is_global });
                (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds.ceil().to_string())], Json(body))
                    .into_response()
            }
            Fault::LastOfBucket(seconds) => {
                let headers =
                    [("x-ratelimit-remaining", "0".into()), ("x-ratelimit-reset-after", seconds.to_string())];
                (headers, error(404, 10_015, "Unknown Webhook")).into_response()
            }
        }
    }

    fn answer_bot(
        &mut self,
        method: &str,
        path: &[&str],
        body: Value,
        gateway: &str,
    ) -> Result<Response, String> {
        let answer = match (method, path) {
            ("GET", ["applications", "@me"]) => json!({ "id": APPLICATION, "name": "broodbook" }),
            ("GET", ["gateway", "bot"]) => {
                let limit = json!({ "total": 1000, "remaining": 999, "reset_after": 14_400_000, "max_concurrency": 1 });
                json!({ "url": gateway, "shards": 1, "session_start_limit": limit })
            }
            ("PUT", ["applications", APPLICATION, "guilds", GUILD_WITHOUT_THE_BOT, "commands"]) => {
                return Ok(error(403, 50_001, "Missing Access"));
            }
            (
                "PUT",
                ["applications", APPLICATION, "commands"]
                | ["applications", APPLICATION, "guilds", _, "commands"],
            ) => {
                rules::commands(&body)?;
                self.commands = body.clone();
                body
            }
            ("POST", ["channels", _, "messages"]) => {
                rules::message(&body, None)?;
                self.messages.push(Message { body, ..Message::default() });
                json!({ "id": "1" })
            }
            ("PUT", ["applications", ..]) => return Ok(error(404, 10_002, "Unknown Application")),
            _ => return Err("there is no such route".into()),
        };
        Ok(Json(answer).into_response())
    }

    fn answer_interaction(
        &mut self,
        method: &str,
        path: &[&str],
        body: Value,
        upload: Upload,
    ) -> Result<Response, String> {
        let token = *path.get(2).ok_or("the token is missing")?;
        let exchange = self.exchanges.get_mut(token).ok_or("the token is unknown")?;
        let position = match (method, path) {
            ("POST", ["interactions", id, _, "callback"]) if exchange.payload["id"] == *id => {
                return Ok(match self.acknowledge(token, body) {
                    true => StatusCode::NO_CONTENT.into_response(),
                    false => error(400, 40_060, "Interaction has already been acknowledged."),
                });
            }
            (_, ["webhooks", ..]) if exchange.response.is_none() => {
                return Ok(error(404, 10_015, "Unknown Webhook"));
            }
            ("PATCH", ["webhooks", APPLICATION, _, "messages", "@original"]) => {
                require(body["flags"].is_null(), "an edit cannot make a message private")?;
                exchange.original.ok_or("there is no message to edit")?
            }
            ("POST", ["webhooks", APPLICATION, _]) => {
                self.messages.push(Message { body: json!({}), file: None, is_private: body["flags"] == 64 });
                self.messages.len() - 1
            }
            _ => return Err("there is no such route".into()),
        };
        rules::message(&body, upload.as_ref().map(|(name, _)| name.as_str()))?;
        let most = exchange.payload["attachment_size_limit"].as_u64().unwrap();
        require(upload.iter().all(|(_, bytes)| bytes.len() as u64 <= most), "the file is too large")?;
        // An edit keeps what it does not mention.
        let message = &mut self.messages[position];
        if body.get("attachments").is_some() {
            message.file = upload;
        }
        body.as_object().unwrap().iter().for_each(|(key, value)| message.body[key] = value.clone());
        exchange.written.push(position);
        Ok(Json(json!({ "id": position.to_string() })).into_response())
    }
}
