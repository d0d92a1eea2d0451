//! GraphQL over HTTP.
//!
//! async-graphql-axum would ignore the body limit, and run mutations that a link or a plain form can send.

use std::collections::HashMap;
use std::sync::Arc;

use async_graphql::{Request, ServerError, Variables};
use axum::Extension;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};

use super::Shared;
use super::accept::negotiate;
use super::etags::Transient;
use super::json::{JSON, respond};
use super::refusal::Refusal;
use crate::app::Session;
use crate::domain::formats::text::without_byte_order_mark;
use crate::doors::graphql::{Checked, Claim, is_unavailable};
use crate::doors::web;

pub const MAX_BODY_BYTES: usize = 4 << 20;
/// To parse and validate a longer request takes too long for a thread that serves everyone.
const LARGE_REQUEST_BYTES: usize = 16 << 10;

const GRAPHQL_JSON: &str = "application/graphql-response+json";

/// All that answering takes, but for the request's parameters.
struct Exchange {
    shared: Arc<Shared>,
    session: Session,
    memory: Arc<Claim>,
    headers: HeaderMap,
}

fn bad_request(message: impl Into<String>) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, message.into())
}

pub async fn get(
    State(shared): State<Arc<Shared>>,
    Extension(session): Extension<Session>,
    Extension(memory): Extension<Arc<Claim>>,
    headers: HeaderMap,
    query: Result<Query<HashMap<String, String>>, QueryRejection>,
) -> Result<Response, Refusal> {
    let Query(texts) = query.map_err(|rejection| bad_request(rejection.body_text()))?;
    let length = texts.values().map(String::len).sum();
    let exchange = Exchange { shared, session: session.clone(), memory, headers };
    apart_if_large(&session, length, answer_get(exchange, texts)).await
}

async fn answer_get(exchange: Exchange, texts: HashMap<String, String>) -> Result<Response, Refusal> {
    let mut parameters = Map::new();
    for (name, text) in texts {
        let value = match name.as_str() {
            "variables" | "extensions" | "operationName" if text.is_empty() => Value::Null,
            "variables" | "extensions" => serde_json::from_str(&text)
                .map_err(|error| bad_request(format!("{name} is not JSON: {error}")))?,
            _ => Value::String(text),
        };
        parameters.insert(name, value);
    }
    let checked = Checked::new(request(parameters)?);
    if checked.as_ref().is_ok_and(Checked::is_mutation) {
        return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "a mutation must be sent by POST"));
    }
    answer(exchange, checked).await
}

pub async fn post(
    State(shared): State<Arc<Shared>>,
    Extension(session): Extension<Session>,
    Extension(memory): Extension<Arc<Claim>>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Refusal> {
    let content_type =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let (media_type, charset) = media_type_and_charset(content_type);
    if media_type != JSON || charset.is_some_and(|charset| !matches!(charset.as_str(), "utf-8" | "utf8")) {
        return Err(Refusal::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            format!("the Content-Type must be {JSON}, in UTF-8"),
        ));
    }
    let body = body.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Refusal::new(rejection.status(), format!("the body is longer than {MAX_BODY_BYTES} bytes"))
        }
        _ => bad_request(rejection.body_text()),
    })?;
    let exchange = Exchange { shared, session: session.clone(), memory, headers };
    apart_if_large(&session, body.len(), answer_post(exchange, body)).await
}

async fn answer_post(exchange: Exchange, body: Bytes) -> Result<Response, Refusal> {
    let parameters = serde_json::from_slice(without_byte_order_mark(&body));
    let parameters =
        parameters.map_err(|error| bad_request(format!("the body is not a JSON object: {error}")))?;
    answer(exchange, Checked::new(request(parameters)?)).await
}

async fn apart_if_large(
    session: &Session,
    request_bytes: usize,
    answering: impl Future<Output = Result<Response, Refusal>> + Send + 'static,
) -> Result<Response, Refusal> {
    if request_bytes > LARGE_REQUEST_BYTES { session.apart(answering).await? } else { answering.await }
}

pub(super) fn request(mut parameters: Map<String, Value>) -> Result<Request, Refusal> {
    let mut take = |name: &str, kind: &str, is_right: fn(&Value) -> bool| match parameters.remove(name) {
        Some(value) if !value.is_null() && !is_right(&value) => {
            Err(bad_request(format!("{name} must be {kind}")))
        }
        value => Ok(value.unwrap_or_default()),
    };
    let query = take("query", "a string", Value::is_string)?;
    let query = query
        .as_str()
        .ok_or_else(|| bad_request("the request has no query; /playground helps to write one"))?;
    let mut request = Request::new(query);
    request.operation_name = take("operationName", "a string", Value::is_string)?.as_str().map(String::from);
    request.variables = Variables::from_json(take("variables", "an object", Value::is_object)?);
    take("extensions", "an object", Value::is_object)?;
    Ok(request)
}

async fn answer(exchange: Exchange, checked: Result<Checked, ServerError>) -> Result<Response, Refusal> {
    let Exchange { shared, session, memory, headers } = exchange;
    let unacceptable =
        || Refusal::new(StatusCode::NOT_ACCEPTABLE, format!("the answer is {GRAPHQL_JSON} or {JSON}"));
    let media_type = negotiate(&headers, &[JSON, GRAPHQL_JSON]).ok_or_else(unacceptable)?;
    let is_query = !checked.as_ref().is_ok_and(Checked::is_mutation);
    let result = match checked {
        Ok(checked) => {
            let checked = checked.with_origin(web::origin(&headers)).within(Arc::clone(&memory));
            shared.api.execute(session.clone(), checked).await
        }
        Err(error) => Err(vec![error]),
    };
    Ok(match result {
        // A client may repeat a 503 by itself, which is safe only where nothing was written.
        Ok(response) if is_query && response.errors.iter().any(is_unavailable) => {
            ([(header::RETRY_AFTER, "1")], respond(StatusCode::SERVICE_UNAVAILABLE, media_type, &response))
                .into_response()
        }
        Ok(response) if response.is_err() && !memory.is_large() => {
            (Extension(Transient), respond(StatusCode::OK, media_type, &response)).into_response()
        }
        Ok(response) if memory.is_large() => {
            session.apart(async move { respond(StatusCode::OK, media_type, &response) }).await?
        }
        Ok(response) => respond(StatusCode::OK, media_type, &response),
        Err(errors) => {
            // Clients of the older media type take any other status for a proxy's failure.
            let status = if media_type == JSON { StatusCode::OK } else { StatusCode::BAD_REQUEST };
            respond(status, media_type, &json!({ "errors": errors }))
        }
    })
}

/// Reads a `Content-Type`, in lower case.
fn media_type_and_charset(text: &str) -> (String, Option<String>) {
    let mut parts = text.split(';').map(|part| part.trim().to_ascii_lowercase());
    let media_type = parts.next().unwrap_or_default();
    let charset = parts.find_map(|part| Some(part.strip_prefix("charset=")?.trim_matches('"').into()));
    (media_type, charset)
}
