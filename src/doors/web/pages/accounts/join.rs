//! The page that an invitation leads to, and where anyone signs up if the operator allows it.

use axum::Extension;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use maud::html;

use super::secret;
use crate::app::Session;
use crate::doors::web::form::{Form, Posted, hidden};
use crate::doors::web::guard::cookie;
use crate::doors::web::page::{Answer, Failure, Page, Section};
use crate::doors::web::query::query;

pub async fn show(Extension(session): Extension<Session>, asked: Form) -> Answer {
    page(&session, &asked).await
}

pub async fn submit(
    Extension(session): Extension<Session>,
    headers: HeaderMap,
    Posted(mut form): Posted,
) -> Answer {
    let joined = session.accounts().join(form.raw("invite"), form.raw("name")).await;
    let Some(issued) = form.check(joined)? else { return page(&session, &form).await };
    let name = &issued.token.account.name;
    let advice = "Keep it in a password manager. It signs you in again, here or on another device.";
    let body = html! {
        .lone {
            h1 { "Welcome, " (name) }
            p.lead { "You are signed in." }
            (secret("This is your token.", &issued.secret, advice))
            p.actions { a.button.primary href="/stables" { "My stables" } a.button href="/" { "Look up a species" } }
        }
    };
    let page = Page::new(Section::Other, "Welcome", body)
        .signing_in(Some(name))
        .answer(query!("accounts/viewer"))?;
    Ok(([(header::SET_COOKIE, cookie(Some(&issued.secret), &headers))], page).into_response())
}

/// Opening it uses nothing up, because chat programs open links by themselves.
async fn page(session: &Session, form: &Form) -> Answer {
    let invitation = match form.text("invite") {
        Some(code) => Some(session.accounts().invitation_with(&code).await?),
        None if session.accounts().is_sign_up_open() => None,
        None => {
            return Err(Failure::not_found(
                "it takes an invitation to join this server; ask a curator for one",
            ));
        }
    };
    let returning = invitation.as_ref().and_then(|invitation| invitation.account.as_ref());
    let title = if returning.is_some() { "Sign in again" } else { "Join" };
    let fields = html! {
        @if let Some(account) = returning {
            (hidden("name", &account.name))
            button.primary.wide { "Sign in as " (account.name) }
        } @else {
            @let hint = "Others see it beside your changes and your published stables.";
            .fields { (form.field("name", "Your name").hint(hint).required().focus(true).text()) }
            button.primary.wide { "Join" }
        }
    };
    let body = html! {
        .lone {
            h1 { (title) }
            p.lead {
                @if let Some(invitation) = &invitation { (invitation.creator.name) " has invited you. " }
                "Members keep stables, and propose fixes to the games."
            }
            @if let Some(account) = session.account().filter(|_| session.proof().token.is_some()) {
                .notice { p { "You are signed in as " (account.name) ". This signs you out of that account." } }
            }
            form.card method="post" action="/join" { (hidden("invite", form.raw("invite"))) (form.around(fields)) }
        }
    };
    Page::new(Section::Other, title, body).form(form).answer(query!("accounts/viewer"))
}
