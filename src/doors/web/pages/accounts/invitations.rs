//! Making invitations, and withdrawing them.

use axum::Extension;
use axum::http::HeaderMap;
use maud::{Markup, html};

use super::{secret, signed_in};
use crate::app::Session;
use crate::app::accounts::joining::NewInvitation;
use crate::domain::account::Invitation;
use crate::domain::names::counted;
use crate::doors::web::done::Done;
use crate::doors::web::form::{Form, Posted};
use crate::doors::web::guard::origin;
use crate::doors::web::links;
use crate::doors::web::page::{Answer, see_other};
use crate::doors::web::parts::{action_button, card, table, time};
use crate::doors::web::query::query;

const DEED: &str = "invite someone";
const USUAL_USES: i32 = 1;
pub(super) const USUAL_DAYS: i32 = 7;

fn usual_form() -> Form {
    Form::blank().with("uses", USUAL_USES).with("days", USUAL_DAYS)
}

pub async fn show(Extension(session): Extension<Session>) -> Answer {
    page(&session, &usual_form(), html! {}).await
}

pub async fn submit(
    Extension(session): Extension<Session>,
    headers: HeaderMap,
    Posted(mut form): Posted,
) -> Answer {
    signed_in(&session, DEED)?;
    if form.raw("action") == "revoke" {
        session.accounts().revoke_invitation(form.raw("id")).await?;
        return see_other(&Done::InvitationRevoked.at("/invitations"));
    }
    let uses = form.number("uses").unwrap_or(USUAL_USES);
    let days = form.number("days").unwrap_or(USUAL_DAYS);
    match form.attempt(session.accounts().invite(uses, days, None)).await? {
        Some(new) => page(&session, &usual_form(), link(&new, &headers)).await,
        None => page(&session, &form, html! {}).await,
    }
}

pub(super) fn link(NewInvitation { invitation, code }: &NewInvitation, headers: &HeaderMap) -> Markup {
    let advice = match &invitation.account {
        Some(account) => {
            format!("Whoever opens it first is signed in as {}, so send it in private.", account.name)
        }
        None => format!("{} can join by it.", counted(invitation.uses_left as usize, "person", "people")),
    };
    secret("This is the link.", &(origin(headers) + &links::invitation_path(code)), &advice)
}

fn row(invitation: &Invitation) -> Markup {
    html! {
        tr {
            td {
                @if let Some(account) = &invitation.account { "Lets " (account.name) " in again" } @else { "Newcomers" }
            }
            td { (invitation.uses_left) }
            td { (time(invitation.expires_at)) }
            td { (invitation.creator.name) }
            td {
                (action_button("Withdraw", "revoke", &invitation.id.to_string(), Some("Withdraw this invitation?")))
            }
        }
    }
}

async fn page(session: &Session, form: &Form, new_link: Markup) -> Answer {
    signed_in(session, DEED)?;
    let open = session.accounts().invitations().await?;
    let fields = html! {
        .fields {
            (form.field("uses", "People").number())
            (form.field("days", "Days").number())
            button.primary { "Make a link" }
        }
    };
    let content = html! {
        @if session.is_tokenless() {
            .notice {
                p {
                    "Once someone joins, this server asks everyone to sign in. So first "
                    a href="/account" { "make yourself a token" } "."
                }
            }
        }
        (new_link)
        (card("Invite", html! {
            p.faint { "Whoever opens the link picks a name, and is signed in as a member." }
            form method="post" action="/invitations" { (form.around(fields)) }
        }))
        @if !open.is_empty() {
            @let rows = html! { @for invitation in &open { (row(invitation)) } };
            (card("Open invitations", table("Invitations", &["For", "Uses left", "Until", "By", "Action"], rows)))
        }
    };
    super::page(session, "/invitations", "Invitations", content)
        .form(form)
        .answer(query!("accounts/invitations"))
}
