//! Tells who a request is from, and holds each caller to their rate.
//!
//! In the tokenless mode every local caller has full access. Any web page that the user opens can reach
//! that address too, by a cross-site request or by pointing its own name at it, so foreign hosts and
//! origins are refused.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::Shared;
use super::proxies::{client_address, is_forwarded};
use super::rates::{Payer, network_of};
use super::refusal::Refusal;
use crate::app::{Caller, Session, limits};
use crate::doors::web;

/// With a delegating token, it names the user whom a program acts for.
pub const USER_HEADER: HeaderName = HeaderName::from_static("broodbook-user");

#[derive(Clone)]
pub struct Identity {
    pub session: Session,
    pub payer: Payer,
    /// The client's network.
    pub address: IpAddr,
}

impl Identity {
    /// Counts a request against the caller's rate.
    fn admitted(shared: &Shared, caller: Caller, address: IpAddr) -> Result<Self, Refusal> {
        let payer = match &caller {
            Caller::Local => Payer::Nobody,
            Caller::Account(account, _) => Payer::Account(account.id),
            Caller::Anonymous => Payer::Address(address),
        };
        shared.rates.admit(&payer)?;
        Ok(Self { session: shared.app.session_from(caller, Some(address)), payer, address })
    }
}

/// Hands the handlers a `Session`, and an [`Identity`].
pub async fn identify(
    State(shared): State<Arc<Shared>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let peer = peer.ip().to_canonical();
    let address = network_of(client_address(&shared.settings.trusted_proxies, peer, request.headers()));
    let identity = if names_caller(request.headers()) {
        by_headers(&shared, request.headers(), address).await?
    } else if let Some(secret) = web::cookie_token(&request).map(String::from)
        // A stale cookie counts as none, so that its owner can still read, and sign in again.
        && let Some(token) = shared.app.authenticate(&secret).await?
    {
        request.extensions_mut().insert(web::SignedIn);
        Identity::admitted(&shared, token.into(), address)?
    } else {
        Identity::admitted(&shared, without_token(&shared, peer, request.headers()).await?, address)?
    };
    request.extensions_mut().insert(identity.session.clone());
    request.extensions_mut().insert(identity.clone());
    let mut response = next.run(request).await;
    response.extensions_mut().insert(identity.payer);
    Ok(response)
}

pub fn names_caller(headers: &HeaderMap) -> bool {
    bearer_token(headers).is_some() || headers.contains_key(USER_HEADER)
}

/// The holder of the bearer token, or the user whom it acts for.
pub async fn by_headers(shared: &Shared, headers: &HeaderMap, address: IpAddr) -> Result<Identity, Refusal> {
    let Some(token) = shared.app.authenticate(bearer_token(headers).unwrap_or_default()).await? else {
        shared.rates.admit(&Payer::Address(address))?;
        let message = "the token is unknown or revoked, or is not sent as \"Bearer TOKEN\"";
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, message));
    };
    let user = match Vec::from_iter(headers.get_all(USER_HEADER))[..] {
        [] => return Identity::admitted(shared, token.into(), address),
        [user] if let Ok(user) = str::from_utf8(user.as_bytes()) => user,
        _ => {
            return Err(Refusal::new(StatusCode::BAD_REQUEST, "Broodbook-User must be given once, in UTF-8"));
        }
    };
    let is_fit = token.is_delegating && user.len() <= limits::DELEGATED_ID_BYTES;
    let payer =
        if is_fit { Payer::User(token.account.id, user.into()) } else { Payer::Account(token.account.id) };
    shared.rates.admit(&payer)?;
    let caller = shared.app.delegate(&token, user).await?;
    Ok(Identity { session: shared.app.session_from(caller, Some(address)), payer, address })
}

/// A header of another form counts as a wrong token. Basic credentials are a proxy's business.
fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let value = headers.get(header::AUTHORIZATION)?.to_str().unwrap_or_default();
    match value.split_once(' ') {
        Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => Some(secret.trim()),
        Some((scheme, _)) if scheme.eq_ignore_ascii_case("basic") => None,
        _ => Some(""),
    }
}

async fn without_token(shared: &Shared, peer: IpAddr, headers: &HeaderMap) -> Result<Caller, Refusal> {
    if is_forwarded(&shared.settings.trusted_proxies, peer, headers) || !shared.is_tokenless().await? {
        return Ok(Caller::Anonymous);
    }
    let origins = &shared.settings.cors_origins;
    let foreign = match local_host(headers) {
        None => "Host",
        Some(host) => {
            let own = format!("http://{host}");
            let is_allowed = |origin: &str| origin.eq_ignore_ascii_case(&own) || origins.names(origin);
            if headers.get_all(header::ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(is_allowed)) {
                return Ok(Caller::Local);
            } else if origins.allows_any() {
                return Ok(Caller::Anonymous);
            }
            "Origin"
        }
    };
    let message = format!(
        "until it has a token this server answers only its own machine, and the request's {foreign} header is foreign"
    );
    Err(Refusal::new(StatusCode::FORBIDDEN, message))
}

fn local_host(headers: &HeaderMap) -> Option<&str> {
    let mut hosts = headers.get_all(header::HOST).iter();
    let host = hosts.next().filter(|_| hosts.next().is_none())?.to_str().ok()?;
    let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'))?;
    let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
    let is_loopback = address.is_ok_and(|ip| ip.to_canonical().is_loopback());
    (is_loopback || authority.host().eq_ignore_ascii_case("localhost")).then_some(host)
}
