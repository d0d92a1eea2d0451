//! The visitor's own account: its tokens, its data, and deleting it.

use axum::Extension;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use maud::html;

use super::{secret, signed_in, token_table};
use crate::app::Session;
use crate::app::accounts::NewToken;
use crate::domain::names::with_article;
use crate::doors::web::done::Done;
use crate::doors::web::form::{Form, Posted};
use crate::doors::web::guard::cookie;
use crate::doors::web::page::{Answer, file, see_other};
use crate::doors::web::parts::card;
use crate::doors::web::query::query;

const DEED: &str = "see your account";

pub async fn show(Extension(session): Extension<Session>) -> Answer {
    page(&session, &Form::blank(), None).await
}

pub async fn takeout(Extension(session): Extension<Session>) -> Answer {
    signed_in(&session, DEED)?;
    file("broodbook.zip", "application/zip", session.accounts().takeout().await?.into())
}

pub async fn submit(
    Extension(session): Extension<Session>,
    headers: HeaderMap,
    Posted(mut form): Posted,
) -> Answer {
    signed_in(&session, DEED)?;
    let accounts = session.accounts();
    let signing_out = |done: Done| {
        Ok(([(header::SET_COOKIE, cookie(None, &headers))], see_other(&done.at("/"))?).into_response())
    };
    match form.raw("action") {
        "revoke" => {
            match Some(accounts.revoke_own_token(form.raw("id")).await?.id) == session.proof().token {
                true => signing_out(Done::TokenRevoked),
                false => see_other(&Done::TokenRevoked.at("/account")),
            }
        }
        "delete" => {
            let deleted = accounts.delete_own(form.raw("name")).await;
            match form.check(deleted)? {
                Some(_) => signing_out(Done::AccountDeleted),
                None => page(&session, &form, None).await,
            }
        }
        _ => {
            let issued = accounts.create_own_token(form.text("label").as_deref()).await;
            let Some(issued) = form.check(issued)? else { return page(&session, &form, None).await };
            // The first token ends the tokenless mode, which would lock its maker out.
            let signing_in = session
                .is_tokenless()
                .then(|| [(header::SET_COOKIE, cookie(Some(&issued.secret), &headers))]);
            Ok((signing_in, page(&session, &Form::blank(), Some(&issued)).await?).into_response())
        }
    }
}

async fn page(session: &Session, form: &Form, issued: Option<&NewToken>) -> Answer {
    let account = signed_in(session, DEED)?;
    let tokens = session.accounts().tokens_of(&account).await?;
    let signing_in = issued.filter(|_| session.is_tokenless());
    let current = session.proof().token.or(signing_in.map(|issued| issued.token.id));
    let making = html! {
        p.faint { "A token signs you in on another device, or lets a program act as you." }
        (token_table(&tokens, current))
        @if session.is_tokenless() && issued.is_none() {
            .notice {
                p {
                    "This server has no token yet, so everyone on its machine is this admin. "
                    "The first token ends that, and this browser is signed in with it."
                }
            }
        }
        form.fields.keep method="post" action="/account" {
            (form.field("label", "What it is for").placeholder("My phone").text())
            button name="action" value="create" { "Make a token" }
        }
    };
    let deleting = html! {
        p {
            "This deletes your stables, your tokens and your open proposals for good, and the accounts of any bot of "
            "yours. What you have changed in a game stays, without your name."
        }
        form.fields method="post" action="/account" {
            (form.field("name", "Type your name to confirm").required().text())
            button.danger name="action" value="delete" { "Delete my account" }
        }
    };
    let cards = html! {
        (card("Tokens", making))
        (card("Your data", html! {
            p { "One file with each stable's animals, births and saved plans, and a list of your proposals." }
            p { a.button href="/account/data.zip" { "Download my data" } }
        }))
        @if account.can_be_deleted() { (card("Delete the account", deleting)) }
    };
    let content = html! {
        p.lead { "You are " strong { (account.name) } ", " (with_article(account.role.as_str())) "." }
        @if let Some(issued) = issued {
            (secret("This is the new token.", &issued.secret, "Whoever has it can do all that you can."))
        }
        (form.around(cards))
    };
    let page = super::page(session, "/account", "Your account", content);
    page.signing_in(signing_in.map(|_| account.name.as_str())).form(form).answer(query!("accounts/account"))
}
