//! The confirmation of a change. It travels in the address of the page that the change leads to.

use maud::{Markup, html};

use super::parts::done;

pub const FIELD: &str = "done";

#[derive(Clone, Copy)]
pub enum Done {
    Saved,
    Removed,
    Retired,
    BroughtBack,
    Undone,
    CatchUndone,
    Replanned,
    PlanDeleted,
    StableDeleted,
    Unchanged,
    Proposed,
    Decided,
    Reverted,
    TokenRevoked,
    InvitationRevoked,
    AccountDeleted,
}

/// Each with its word in an address, and what the page says.
const WORDING: &[(Done, &str, &str)] = &[
    (Done::Saved, "saved", "The change is saved."),
    (Done::Removed, "removed", "It has been removed."),
    (Done::Retired, "retired", "It has left the stable, and stays in the pedigree."),
    (Done::BroughtBack, "brought-back", "It is back in the stable."),
    (Done::Undone, "undone", "The birth is undone."),
    (Done::CatchUndone, "catch-undone", "The catch is undone."),
    (Done::Replanned, "replanned", "This is the new plan."),
    (Done::PlanDeleted, "plan-deleted", "The plan is deleted."),
    (Done::StableDeleted, "stable-deleted", "The stable is deleted."),
    (Done::Unchanged, "unchanged", "The game was like that already, so nothing has changed."),
    (
        Done::Proposed,
        "proposed",
        "Your proposal is made. The game stays as it is until a curator accepts it.",
    ),
    (Done::Decided, "decided", "The proposal is decided."),
    (Done::Reverted, "reverted", "The change is reverted."),
    (Done::TokenRevoked, "token-revoked", "The token no longer works."),
    (Done::InvitationRevoked, "invitation-revoked", "The invitation no longer works."),
    (Done::AccountDeleted, "account-deleted", "Your account is deleted."),
];

impl Done {
    /// The address of the page at `path`, with this confirmation.
    pub fn at(self, path: &str) -> String {
        let word =
            WORDING.iter().find(|wording| wording.0 as u8 == self as u8).map_or("", |wording| wording.1);
        format!("{path}?{FIELD}={word}")
    }
}

/// The confirmation that an address asks for, if any.
pub fn notice(query: &str) -> Markup {
    let word = query.split('&').find_map(|field| field.strip_prefix(FIELD)?.strip_prefix('='));
    html! {
        @if let Some((_, _, text)) = WORDING.iter().find(|wording| Some(wording.1) == word) {
            (done(html! { (text) }))
        }
    }
}
