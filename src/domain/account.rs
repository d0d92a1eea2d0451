//! Who owns stables, and what they may change.

use jiff::Timestamp;

use super::stable::life::named;
use crate::domain::ids::{AccountId, InvitationId, TokenId};

named!(
    /// Each may do all that the ones before it may.
    Role { Member = "member", Curator = "curator", Admin = "admin" }
);

named!(
    /// What has become of a member's edit or push.
    ProposalState { Open = "open", Accepted = "accepted", Rejected = "rejected" }
);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Account {
    pub id: AccountId,
    pub name: String,
    pub role: Role,
}

/// All that is known of a token. Its secret is stored only as a hash.
#[derive(Debug, Clone)]
pub struct Token {
    pub id: TokenId,
    pub account: Account,
    pub label: Option<String>,
    /// Whether a program may act with it for its own users.
    pub is_delegating: bool,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
}

/// All that is known of an invitation. Its code is stored only as a hash.
#[derive(Debug, Clone)]
pub struct Invitation {
    pub id: InvitationId,
    pub creator: Account,
    /// The account that it lets in again. `None` for one that makes new accounts.
    pub account: Option<Account>,
    pub uses_left: u32,
    pub expires_at: Timestamp,
}
