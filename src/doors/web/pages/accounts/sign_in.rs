//! Signing in with a token, and out again.

use std::sync::Arc;

use axum::Extension;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect};
use maud::html;

use crate::app::{App, Session};
use crate::doors::discord::SignIn;
use crate::doors::web::form::{Form, Posted, hidden};
use crate::doors::web::guard::cookie;
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section};
use crate::doors::web::query::query;

/// Where to go after signing in. Only a path of this site is allowed. A browser takes `//host` and `/\host`
/// for another site, and skips tabs.
pub(super) fn destination(next: &str) -> &str {
    let is_plain = next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/stables" }
}

/// `None` where the operator has not turned it on.
pub(super) type DiscordSignIn = Extension<Option<Arc<SignIn>>>;

pub async fn show(Extension(session): Extension<Session>, discord: DiscordSignIn, form: Form) -> Answer {
    page(&session, discord.is_some(), &form)
}

pub async fn submit(
    Extension(app): Extension<Arc<App>>,
    Extension(session): Extension<Session>,
    discord: DiscordSignIn,
    headers: HeaderMap,
    Posted(mut form): Posted,
) -> Answer {
    let token = form.text("token").unwrap_or_default();
    if app.authenticate(&token).await?.is_none() {
        form.reject("token", "this token is unknown or revoked");
        return page(&session, discord.is_some(), &form);
    }
    let cookie = [(header::SET_COOKIE, cookie(Some(&token), &headers))];
    Ok((cookie, Redirect::to(destination(form.raw("next")))).into_response())
}

pub async fn leave(headers: HeaderMap) -> impl IntoResponse {
    ([(header::SET_COOKIE, cookie(None, &headers))], Redirect::to("/"))
}

fn page(session: &Session, has_discord: bool, form: &Form) -> Answer {
    let fields = html! {
        .fields { (form.field("token", "Token").required().focus(true).secret()) }
        button.primary.wide { "Sign in" }
    };
    let body = html! {
        .lone {
            h1 { "Sign in" }
            p.lead { "Anyone can look up species and plan. Members can keep stables, and propose fixes to a game." }
            @if has_discord {
                p {
                    a.button.primary.wide href=(links::with("/sign-in/discord", [("next", form.raw("next"))])) { "Sign in with Discord" }
                }
            }
            form.card method="post" action="/sign-in" { (hidden("next", form.raw("next"))) (form.around(fields)) }
            p.aside {
                @if session.accounts().is_sign_up_open() {
                    "New here? " a href="/join" { "Make an account" } ". "
                } @else {
                    "New here? Ask a curator for an invitation. "
                }
                "If you have lost your token, an admin can send you a link that lets you in again."
            }
        }
    };
    Page::new(Section::Other, "Sign in", body).form(form).answer(query!("accounts/viewer"))
}
