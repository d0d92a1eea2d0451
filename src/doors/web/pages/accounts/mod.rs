//! Joining, signing in, and the pages about accounts.

pub mod account;
pub mod discord_sign_in;
pub mod invitations;
pub mod join;
pub mod members;
pub mod sign_in;

use axum::http::StatusCode;
use maud::{Markup, html};

use crate::app::Session;
use crate::domain::account::{Account, Role, Token};
use crate::domain::ids::TokenId;
use crate::doors::web::page::{Failure, Page, Section};
use crate::doors::web::parts::{action_button, table, tabs, time};

/// The visitor's account. `deed` is what they would need one for.
pub fn signed_in(session: &Session, deed: &str) -> Result<Account, Failure> {
    session.account().ok_or_else(|| Failure::new(StatusCode::FORBIDDEN, format!("Sign in to {deed}")))
}

/// A page under the tabs that the visitor's role has.
fn page(session: &Session, path: &str, title: &str, content: Markup) -> Page {
    let all = [
        ("Your account", "/account", Role::Member),
        ("Invitations", "/invitations", Role::Curator),
        ("Members", "/members", Role::Admin),
    ];
    let own = all.into_iter().filter(|&(_, _, role)| session.has_role(role));
    let body = html! {
        header.title { h1 { (title) } }
        @if session.has_role(Role::Curator) {
            (tabs("Accounts", own.map(|(label, address, _)| (label, address.to_owned(), address == path))))
        }
        .stack { (content) }
    };
    Page::new(Section::Other, title, body)
}

/// A token or a link that is shown this once.
fn secret(title: &str, text: &str, advice: &str) -> Markup {
    html! {
        .notice.good role="status" {
            p { strong { (title) } " It is shown only this once." }
            p { code.secret { (text) } }
            p { (advice) }
        }
    }
}

/// `current` is the one that this browser is signed in with.
fn token_table(tokens: &[Token], current: Option<TokenId>) -> Markup {
    let rows = html! {
        @for token in tokens {
            @let is_current = Some(token.id) == current;
            tr {
                td {
                    (token.label.as_deref().unwrap_or("No label"))
                    @if is_current { " " span.badge.good { "this browser" } }
                    @if token.is_delegating { " " span.badge { "delegating" } }
                }
                td { (time(token.created_at)) }
                td {
                    @let question = if is_current { "Revoke this token for good? You will be signed out." } else { "Revoke this token for good?" };
                    (action_button("Revoke", "revoke", &token.id.to_string(), Some(question)))
                }
            }
        }
    };
    html! {
        @if tokens.is_empty() { p.faint { "There is no token." } } @else {
            (table("Tokens", &["For", "Made", "Action"], rows))
        }
    }
}
