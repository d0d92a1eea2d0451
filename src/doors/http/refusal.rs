//! The answer to a request that is not carried out.

use std::time::Duration;

use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::accept::negotiate;
use super::json::{JSON, respond};
use crate::app::Error;
use crate::doors::graphql::UNAVAILABLE;
use crate::doors::web;

const HTML: &str = "text/html";

/// It has the shape of a GraphQL error, which is what most callers can read.
#[derive(Clone)]
pub struct Refusal {
    status: StatusCode,
    message: String,
    retry_after: Option<Duration>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), retry_after: None }
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    /// Whether the same request may work later.
    pub fn may_pass(&self) -> bool {
        self.retry_after.is_some()
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut error = json!({ "message": self.message });
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            error["extensions"] = json!({ "code": UNAVAILABLE });
        }
        let mut response = respond(self.status, JSON, &json!({ "errors": [error] }));
        response.headers_mut().extend(match self.status {
            StatusCode::METHOD_NOT_ALLOWED => Some((header::ALLOW, HeaderValue::from_static("POST"))),
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            _ => self
                .retry_after
                .map(|wait| (header::RETRY_AFTER, (wait.as_secs_f64().ceil() as u64).max(1).into())),
        });
        response.extensions_mut().insert(self);
        response
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let retry_after = error.is_unavailable().then_some(Duration::from_secs(1));
        Self { status: web::status_of(&error), message: error.for_caller(), retry_after }
    }
}

/// Gives a person who followed a link a page, in place of JSON.
pub async fn explain_to_browsers(request: Request, next: Next) -> Response {
    let wants_page =
        request.uri().path() != "/graphql" && negotiate(request.headers(), &[JSON, HTML]) == Some(HTML);
    let mut response = next.run(request).await;
    match response.extensions_mut().remove::<Refusal>().filter(|_| wants_page) {
        Some(refusal) => web::refusal_page(response, &refusal.message),
        None => response,
    }
}
