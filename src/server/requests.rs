//! What every request goes through: an id, a limit on how many run at once, the log and the metrics.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use tokio::sync::Semaphore;
use tracing::Instrument;
use uuid::Uuid;

use super::Shared;
use super::refusal::Refusal;
use crate::app::Error;

/// Well above the heavy jobs that may wait, so that those leave room for light requests.
const MAX_RUNNING: usize = 384;
/// An operator needs these most when the server is overloaded.
const ALWAYS_ANSWERED: [&str; 2] = ["/healthz", "/metrics"];

pub struct Load(Semaphore);

impl Load {
    pub fn new() -> Self {
        Self(Semaphore::new(MAX_RUNNING))
    }

    pub fn running(&self) -> usize {
        MAX_RUNNING - self.0.available_permits()
    }
}

async fn within_load(shared: &Shared, request: Request, next: Next) -> Response {
    let place = (!ALWAYS_ANSWERED.contains(&request.uri().path())).then(|| shared.load.0.try_acquire());
    if let Some(Err(_)) = place {
        let refusal = Refusal::new(StatusCode::SERVICE_UNAVAILABLE, Error::Busy.to_string());
        return refusal.retry_after(Duration::from_secs(1)).into_response();
    }
    let response = std::panic::AssertUnwindSafe(next.run(request)).catch_unwind().await;
    response.unwrap_or_else(|_| Refusal::from(Error::Internal("a handler panicked".into())).into_response())
}

/// The log leaves out the query string, which may hold a user's data.
pub async fn observe(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let (method, path, started) = (request.method().clone(), request.uri().path().to_owned(), Instant::now());
    let (route, id) =
        (request.extensions().get::<MatchedPath>().cloned(), Uuid::now_v7().simple().to_string());
    // At the level of errors, so that it shows with them whatever the filter.
    let span = tracing::error_span!("request", %id);
    let mut response = within_load(&shared, request, next).instrument(span.clone()).await;

    let (status, elapsed, headers) = (response.status(), started.elapsed(), response.headers_mut());
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.extend(id.parse().map(|id| (header::HeaderName::from_static("x-request-id"), id)));
    shared.metrics.record(route.as_ref().map_or("other", MatchedPath::as_str), status, elapsed);
    if !ALWAYS_ANSWERED.contains(&path.as_str()) {
        tracing::info!(parent: &span, %method, path, status = status.as_u16(), ?elapsed);
    }
    response
}
