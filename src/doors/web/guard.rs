//! The sign-in cookie, and the guard against requests that another site's page sends.

use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use cookie::Cookie;

use super::page::Failure;

const COOKIE: &str = "broodbook_token";
const COOKIE_SECONDS: u32 = 30 * 24 * 60 * 60;

/// Marks a request whose caller is known by the cookie, and so can sign out.
#[derive(Clone, Copy)]
pub struct SignedIn;

/// A browser sends one of the two headers with every post, and a page can forge neither.
pub fn is_foreign(headers: &HeaderMap) -> bool {
    if let Some(site) = headers.get("sec-fetch-site") {
        return site != "same-origin" && site != "none";
    }
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
    headers.get_all(header::ORIGIN).iter().any(|origin| {
        let authority = origin.to_str().ok().and_then(|origin| Some(origin.split_once("://")?.1));
        !authority.zip(host).is_some_and(|(authority, host)| authority.eq_ignore_ascii_case(host))
    })
}

/// The token in the cookie. In a request from another site, it counts only if the user follows a link to a page.
pub fn cookie_token(request: &Request) -> Option<&str> {
    let is_link = request.method().is_safe() && request.uri().path() != "/graphql";
    if !is_link && is_foreign(request.headers()) {
        return None;
    }
    cookie_named(request.headers(), COOKIE)
}

pub fn cookie_named<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    // Another program on this host may have set a cookie that is not UTF-8, and that must not hide ours. So
    // each cookie is read apart from the others.
    let lines = headers.get_all(header::COOKIE).iter();
    let pairs = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    let mut cookies = pairs.filter_map(|pair| Cookie::parse(str::from_utf8(pair).ok()?).ok());
    cookies.find(|cookie| cookie.name() == name)?.value_raw()
}

/// The `Set-Cookie` value that keeps a token, or with `None` forgets it.
pub fn cookie(token: Option<&str>, headers: &HeaderMap) -> String {
    set_cookie(COOKIE, token.map(|token| (token, COOKIE_SECONDS)), headers)
}

/// The `Set-Cookie` value that keeps a value for some seconds, or with `None` forgets it.
pub fn set_cookie(name: &str, kept: Option<(&str, u32)>, headers: &HeaderMap) -> String {
    let (value, seconds) = kept.unwrap_or_default();
    let is_https = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https")
        || headers.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https://"));
    format!(
        "{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{}",
        if is_https { "; Secure" } else { "" }
    )
}

pub async fn refuse_foreign_posts(request: Request, next: Next) -> Result<Response, Failure> {
    if !request.method().is_safe() && is_foreign(request.headers()) {
        let message = "this form was sent from another site's page, so nothing was changed";
        return Err(Failure::new(StatusCode::FORBIDDEN, message));
    }
    Ok(next.run(request).await)
}

/// How the caller reached this server. Only that caller is shown it, so the headers need no trust.
pub fn origin(headers: &HeaderMap) -> String {
    let is_https = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
    host.map_or_else(String::new, |host| format!("{}://{host}", if is_https { "https" } else { "http" }))
}
