//! Accounts and tokens.

use async_graphql::{Enum, ID, Object};

use super::int;
use crate::domain;

/// What an account may change. Each role may do all that the ones before it may.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::account::Role")]
pub enum Role {
    /// Its own stables. Its edits of a game, and its pushes, become proposals.
    Member,
    /// Games and invitations too.
    Curator,
    /// Accounts and tokens too. It still sees no private stable of another.
    Admin,
}

pub struct Account(pub domain::account::Account);

/// The owner of stables and tokens.
#[Object]
impl Account {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Its name, which a game's history shows beside its changes.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// What it may change.
    async fn role(&self) -> Role {
        self.0.role.into()
    }
}

pub struct Token(pub domain::account::Token);

/// A way to act as an account. Its secret is shown once, when it is created.
#[Object]
impl Token {
    /// Its id, which is no secret.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// The account that it acts as.
    async fn account(&self) -> Account {
        Account(self.0.account.clone())
    }

    /// What it is for.
    async fn label(&self) -> Option<&str> {
        self.0.label.as_deref()
    }

    /// Whether it may act for its account's users, with the header `Broodbook-User`.
    async fn delegating(&self) -> bool {
        self.0.is_delegating
    }

    /// When it was created, in RFC 3339.
    async fn created_at(&self) -> String {
        self.0.created_at.to_string()
    }

    /// When it was revoked, in RFC 3339; null while it works.
    async fn revoked_at(&self) -> Option<String> {
        self.0.revoked_at.map(|time| time.to_string())
    }
}

pub struct Invite(pub domain::account::Invitation);

/// An invitation that can still be used. Its code is shown once, when it is created.
#[Object]
impl Invite {
    /// Its id, which is no secret.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// The name of the account that made it.
    async fn creator(&self) -> &str {
        &self.0.creator.name
    }

    /// The name of the account that it lets in again; null if it makes new accounts.
    async fn account(&self) -> Option<&str> {
        self.0.account.as_ref().map(|account| account.name.as_str())
    }

    /// How many more can join by it.
    async fn uses_left(&self) -> i32 {
        int(self.0.uses_left)
    }

    /// When it stops working, in RFC 3339.
    async fn expires_at(&self) -> String {
        self.0.expires_at.to_string()
    }
}
