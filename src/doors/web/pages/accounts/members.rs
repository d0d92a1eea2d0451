//! Every account, for an admin: its role, its tokens, and letting it in again.

use axum::Extension;
use axum::extract::Path;
use axum::http::HeaderMap;
use maud::{Markup, html};

use super::invitations::{self, USUAL_DAYS};
use super::{secret, signed_in, token_table};
use crate::app::{Session, Window};
use crate::domain::account::Role;
use crate::doors::web::done::Done;
use crate::doors::web::form::{Form, Posted};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, see_other};
use crate::doors::web::parts::{capitalised, card, pager, table};
use crate::doors::web::query::query;

const DEED: &str = "see the members";
const PAGE_SIZE: u32 = 100;

pub async fn list(Extension(session): Extension<Session>, mut asked: Form) -> Answer {
    signed_in(&session, DEED)?;
    if let Some(name) = asked.text("name")
        && let Some(account) = asked.attempt(session.accounts().named(&name)).await?
    {
        return see_other(&links::member(&account.name));
    }
    let after = asked.raw("after").parse().ok();
    let accounts = session.accounts().list(Window { after, ..Window::first(PAGE_SIZE) }).await?;
    let next = accounts
        .items
        .last()
        .filter(|_| accounts.has_next)
        .map(|last| links::with("/members", [("after", last.id.to_string())]));
    let rows = html! {
        @for account in &accounts.items {
            tr {
                td { a href=(links::member(&account.name)) { (account.name) } } td {
                    (capitalised(account.role.as_str()))
                }
            }
        }
    };
    let content = html! {
        section.card {
            form.fields.spaced action="/members" { (asked.field("name", "Name").required().text()) button { "Find" } }
            (table("Accounts", &["Name", "Role"], rows))
            (pager("Pages", [("← First", after.map(|_| "/members".into())), ("Next →", next)]))
        }
    };
    super::page(&session, "/members", "Members", content).form(&asked).answer(query!("accounts/members"))
}

pub async fn show(Extension(session): Extension<Session>, Path(name): Path<String>) -> Answer {
    page(&session, &name, &Form::blank(), html! {}).await
}

pub async fn submit(
    Extension(session): Extension<Session>,
    Path(name): Path<String>,
    headers: HeaderMap,
    Posted(mut form): Posted,
) -> Answer {
    signed_in(&session, DEED)?;
    let accounts = session.accounts();
    let name = accounts.named(&name).await?.name;
    let here = links::member(&name);
    let shown = match form.raw("action") {
        "revoke" => {
            accounts.revoke_token(form.raw("id")).await?;
            return see_other(&Done::TokenRevoked.at(&here));
        }
        "readmit" => form
            .attempt(accounts.invite(1, USUAL_DAYS, Some(&name)))
            .await?
            .map(|new| invitations::link(&new, &headers)),
        "delegate" => {
            form.attempt(accounts.create_token(&name, None, Some("a bot"), true)).await?.map(|issued| {
                secret(
                    "This is the delegating token.",
                    &issued.secret,
                    "The bot names each of its users in the header Broodbook-User.",
                )
            })
        }
        _ => {
            if let Some(role) = form.parsed("role", "member, curator or admin", Role::parse)
                && form.attempt(accounts.set_role(&name, role)).await?.is_some()
            {
                // An admin who has just given up the role can no longer see this page.
                let is_own = accounts.own()?.name == name;
                return see_other(&Done::Saved.at(if is_own { "/account" } else { &here }));
            }
            None
        }
    };
    page(&session, &name, &form, shown.unwrap_or_default()).await
}

/// `shown` is a secret that has just been made.
async fn page(session: &Session, name: &str, posted: &Form, shown: Markup) -> Answer {
    signed_in(session, DEED)?;
    let account = session.accounts().named(name).await?;
    let tokens = session.accounts().tokens_of(&account).await?;
    let form = Form::blank().with("role", account.role.as_str());
    let roles = Role::ALL.map(|role| (role.as_str(), capitalised(role.as_str())));
    let cards = html! {
        (card("Role", html! {
            p.faint {
                "A member proposes changes. A curator makes them, and invites. An admin also manages accounts."
            }
            form.fields method="post" { (form.field("role", "Role").select(roles)) button { "Save the role" } }
        }))
        (card("Tokens", html! {
            (token_table(&tokens, session.proof().token))
            form.actions.keep method="post" {
                button name="action" value="readmit" { "Make a link to sign in again" }
                button name="action" value="delegate" { "Make a token for their bot" }
            }
        }))
    };
    let content = html! { (shown) (posted.around(cards)) };
    super::page(session, "/members", &account.name, content).form(posted).answer(query!("accounts/members"))
}
