//! Tells who a request is from.
//!
//! On loopback no token is needed. Any web page that the user opens can reach that address too, by
//! a cross-site request or by pointing its own name at it, so foreign hosts and origins are refused.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Shared;
use super::graphql::Refusal;
use crate::app::Caller;

const PROXY_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];

/// Hands the handlers a `Session`.
pub async fn identify(State(shared): State<Arc<Shared>>, mut request: Request, next: Next) -> Response {
    let headers = request.headers();
    if shared.is_loopback
        && let Some(foreign) = foreign_header(headers)
    {
        let message = format!(
            "this server answers only its own machine, and the request's {foreign} header is foreign"
        );
        return Refusal(StatusCode::FORBIDDEN, message).into_response();
    }
    let is_forwarded = PROXY_HEADERS.iter().any(|name| headers.contains_key(*name));
    let caller = if shared.is_loopback && !is_forwarded { Caller::Local } else { Caller::Anonymous };
    request.extensions_mut().insert(shared.app.session(caller));
    next.run(request).await
}

fn foreign_header(headers: &HeaderMap) -> Option<&'static str> {
    let mut hosts =
        headers.get_all(header::HOST).iter().map(|host| host.to_str().ok().filter(|host| is_local(host)));
    let (Some(Some(host)), None) = (hosts.next(), hosts.next()) else { return Some("Host") };
    let own_origin = format!("http://{host}");
    let mut origins = headers.get_all(header::ORIGIN).iter();
    origins.any(|origin| !origin.as_bytes().eq_ignore_ascii_case(own_origin.as_bytes())).then_some("Origin")
}

fn is_local(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
    !host.contains('@')
        && (authority.host().eq_ignore_ascii_case("localhost")
            || address.is_ok_and(|ip| ip.to_canonical().is_loopback()))
}
