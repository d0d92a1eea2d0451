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
use super::json::{JSON, respond};
use super::refusal::Refusal;
use crate::app::Session;
use crate::graphql::{Checked, is_unavailable};

pub const MAX_BODY_BYTES: usize = 4 << 20;

const GRAPHQL_JSON: &str = "application/graphql-response+json";

fn bad_request(message: impl Into<String>) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, message.into())
}

pub async fn get(
    State(shared): State<Arc<Shared>>,
    Extension(session): Extension<Session>,
    headers: HeaderMap,
    query: Result<Query<HashMap<String, String>>, QueryRejection>,
) -> Result<Response, Refusal> {
    let mut parameters = Map::new();
    for (name, text) in query.map_err(|rejection| bad_request(rejection.body_text()))?.0 {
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
    answer(&shared, session, &headers, checked).await
}

pub async fn post(
    State(shared): State<Arc<Shared>>,
    Extension(session): Extension<Session>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Refusal> {
    let content_type =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let (media_type, charset) = media_type_with(content_type, "charset");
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
    let parameters = serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body));
    let parameters =
        parameters.map_err(|error| bad_request(format!("the body is not a JSON object: {error}")))?;
    answer(&shared, session, &headers, Checked::new(request(parameters)?)).await
}

fn request(mut parameters: Map<String, Value>) -> Result<Request, Refusal> {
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

async fn answer(
    shared: &Shared,
    session: Session,
    headers: &HeaderMap,
    checked: Result<Checked, ServerError>,
) -> Result<Response, Refusal> {
    let unacceptable =
        || Refusal::new(StatusCode::NOT_ACCEPTABLE, format!("the answer is {GRAPHQL_JSON} or {JSON}"));
    let media_type = accepted(headers).ok_or_else(unacceptable)?;
    let is_query = !checked.as_ref().is_ok_and(Checked::is_mutation);
    let result = match checked {
        Ok(checked) => shared.api.execute(session, checked.with_origin(origin(headers))).await,
        Err(error) => Err(vec![error]),
    };
    Ok(match result {
        // A client may repeat a 503 by itself, which is safe only where nothing was written.
        Ok(response) if is_query && response.errors.iter().any(is_unavailable) => {
            ([(header::RETRY_AFTER, "1")], respond(StatusCode::SERVICE_UNAVAILABLE, media_type, &response))
                .into_response()
        }
        Ok(response) => respond(StatusCode::OK, media_type, &response),
        Err(errors) => {
            // Clients of the older media type take any other status for a proxy's failure.
            let status = if media_type == JSON { StatusCode::OK } else { StatusCode::BAD_REQUEST };
            respond(status, media_type, &json!({ "errors": errors }))
        }
    })
}

/// How the caller reached this server. Only that caller is shown it, so the headers need no trust.
fn origin(headers: &HeaderMap) -> String {
    let is_https = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
    host.map_or_else(String::new, |host| format!("{}://{host}", if is_https { "https" } else { "http" }))
}

/// A media type and one of its parameters, in lower case.
fn media_type_with(text: &str, parameter: &str) -> (String, Option<String>) {
    let mut parts = text.split(';').map(|part| part.trim().to_ascii_lowercase());
    let media_type = parts.next().unwrap_or_default();
    (
        media_type,
        parts
            .find_map(|part| Some(part.strip_prefix(parameter)?.strip_prefix('=')?.trim_matches('"').into())),
    )
}

/// The media type that the client likes best among the two, the earlier one on a tie.
fn accepted(headers: &HeaderMap) -> Option<&'static str> {
    let Some(accept) = headers.get(header::ACCEPT).filter(|accept| !accept.is_empty()) else {
        return Some(JSON);
    };
    let offers = accept.to_str().ok()?.split(',').filter_map(|offer| {
        let (media_type, quality) = media_type_with(offer, "q");
        let quality: f32 = quality.map_or(Some(1.0), |quality| quality.parse().ok())?;
        let ours = match media_type.as_str() {
            GRAPHQL_JSON => GRAPHQL_JSON,
            JSON | "application/*" | "*/*" => JSON,
            _ => return None,
        };
        (quality > 0.0).then_some((ours, quality))
    });
    offers.min_by(|a, b| b.1.total_cmp(&a.1)).map(|offer| offer.0)
}
