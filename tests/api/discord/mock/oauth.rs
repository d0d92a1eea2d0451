//! The mock's OAuth2 routes. A user's code is `code-` and their id.

use std::collections::HashMap;

use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::APPLICATION;

pub const CLIENT_SECRET: &str = "mock-client-s3cret";
pub const SITE: &str = "https://herd.example";

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new().route("/api/v10/oauth2/token", post(exchange)).route("/api/v10/users/@me", get(user))
}

async fn exchange(
    headers: HeaderMap,
    Form(form): Form<HashMap<String, String>>,
) -> Result<Json<Value>, StatusCode> {
    let is_sound = headers["authorization"]
        == format!("Basic {}", STANDARD.encode(format!("{APPLICATION}:{CLIENT_SECRET}")))
        && form["grant_type"] == "authorization_code"
        && form["redirect_uri"] == format!("{SITE}/sign-in/discord/return");
    let user = form["code"].strip_prefix("code-").filter(|_| is_sound).ok_or(StatusCode::BAD_REQUEST)?;
    Ok(Json(json!({ "access_token": format!("access-{user}"), "token_type": "Bearer", "scope": "identify" })))
}

async fn user(headers: HeaderMap) -> Result<Json<Value>, StatusCode> {
    let user = headers["authorization"].to_str().unwrap().strip_prefix("Bearer access-");
    Ok(Json(json!({ "id": user.ok_or(StatusCode::UNAUTHORIZED)?, "username": "someone" })))
}
