//! ETags for what anyone may read.
//!
//! A tag is a hash of the request and of how all public data stands, so a repeated request is answered without
//! working anything out.

use std::sync::{Arc, LazyLock};

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::Shared;
use super::access::names_caller;
use super::rates::Payer;
use crate::doors::web;

/// Another process may be another release, or have other settings, and so answer otherwise.
static PROCESS: LazyLock<Uuid> = LazyLock::new(Uuid::new_v4);
/// In the tokenless mode an answer is hashed itself, unless it is longer than this.
const MAX_HASHED_BYTES: u64 = 1 << 20;
const VARY: HeaderValue = HeaderValue::from_static("Accept, Authorization, Cookie");

/// Marks an answer that may be another next time, though no data has changed.
#[derive(Clone, Copy)]
pub struct Transient;

/// It is weak, because an answer may be sent compressed or not.
fn tag_of(parts: &[&[u8]]) -> Option<HeaderValue> {
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0]));
    format!("W/\"{}\"", hex::encode(&hash.finalize()[..16])).try_into().ok()
}

fn is_among(tag: &HeaderValue, known: &[HeaderValue]) -> bool {
    let bare = |text: &str| text.trim().trim_start_matches("W/").to_owned();
    let mut known = known.iter().filter_map(|line| line.to_str().ok()).flat_map(|line| line.split(','));
    tag.to_str().is_ok_and(|tag| known.any(|other| bare(other) == bare(tag)))
}

fn not_modified(tag: HeaderValue) -> Response {
    (StatusCode::NOT_MODIFIED, [(header::ETAG, tag), (header::VARY, VARY)]).into_response()
}

fn tag_of_request(address: &str, headers: &HeaderMap, stamp: &[u8]) -> Option<HeaderValue> {
    let [accept, host, scheme] = ["accept", "host", "x-forwarded-proto"]
        .map(|name| headers.get(name).map_or(&[][..], HeaderValue::as_bytes));
    tag_of(&[PROCESS.as_bytes(), stamp, address.as_bytes(), accept, host, scheme])
}

pub async fn revalidate(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    // A picture's address holds all that it shows.
    let is_picture = path.starts_with("/pictures/");
    let is_public = !names_caller(request.headers()) && web::cookie_token(&request).is_none();
    let is_read = request.method().is_safe() && !request.headers().contains_key(header::UPGRADE);
    if !is_read
        || !is_picture
            && (!is_public
                || ["/metrics", "/join", "/sign-in", "/playground"]
                    .iter()
                    .any(|start| path.starts_with(start)))
    {
        return next.run(request).await;
    }
    let stamp = if is_picture { Some(Default::default()) } else { shared.app.public_stamp().await.ok() };
    let tag = stamp.and_then(|stamp| tag_of_request(&request.uri().to_string(), request.headers(), &stamp));
    let known = Vec::from_iter(request.headers().get_all(header::IF_NONE_MATCH).iter().cloned());
    if let Some(tag) = tag.clone().filter(|tag| is_among(tag, &known)) {
        return not_modified(tag);
    }
    let mut response = next.run(request).await;
    if response.status() != StatusCode::OK || response.extensions().get::<Transient>().is_some() {
        return response;
    }
    match response.extensions().get::<Payer>() {
        _ if is_picture => {}
        Some(Payer::Address(_)) => {
            response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
            response.headers_mut().append(header::VARY, VARY);
        }
        _ => return tagged_by_body(response, &known).await,
    }
    response.headers_mut().extend(tag.map(|tag| (header::ETAG, tag)));
    response
}

/// For the tokenless mode, whose caller sees private stables too.
async fn tagged_by_body(response: Response, known: &[HeaderValue]) -> Response {
    if response.body().size_hint().exact().is_none_or(|length| length > MAX_HASHED_BYTES) {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let Ok(bytes) = to_bytes(body, usize::MAX).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    match tag_of(&[&bytes]) {
        Some(tag) if is_among(&tag, known) => return not_modified(tag),
        tag => head.headers.extend(tag.map(|tag| (header::ETAG, tag))),
    }
    Response::from_parts(head, Body::from(bytes))
}
