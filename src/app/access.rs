//! Who a caller is, and what they may read and change.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::limits::Quota;
use super::{App, Code, Error, Result, Session};
use crate::domain::account::{Account, Role, Token};
use crate::domain::ids::{AccountId, TokenId};
use crate::domain::stable::Stable;

/// The account that the first migration creates.
pub(super) const LOCAL_ACCOUNT: AccountId = AccountId::from_u128(0x7000_8000_0000_0000_0001);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caller {
    /// The command line or the tokenless mode, which act as the local account, an admin.
    Local,
    Account(Arc<Account>, Proof),
    /// Someone who may read games and published stables, and plan.
    Anonymous,
}

/// How a caller has shown who they are. It is empty for a user of the Discord bot, whom Discord vouches for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Proof {
    pub token: Option<TokenId>,
    /// The account of the program that acts for them.
    pub delegator: Option<AccountId>,
}

impl From<Token> for Caller {
    fn from(token: Token) -> Self {
        Self::Account(Arc::new(token.account), Proof { token: Some(token.id), delegator: None })
    }
}

/// A token is random and long, so a fast hash is enough.
pub(super) fn hash_of(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

impl App {
    /// `None` for a token that is unknown or revoked.
    pub async fn authenticate(&self, secret: &str) -> Result<Option<Token>> {
        Ok(self.store.read().await?.token_with_hash(&hash_of(secret)).await?)
    }

    /// Whether the tokenless mode is over.
    pub async fn has_tokens(&self) -> Result<bool> {
        Ok(self.store.read().await?.has_tokens().await?)
    }
}

impl Session {
    /// `None` for an anonymous caller.
    pub fn account(&self) -> Option<Account> {
        match &self.caller {
            Caller::Local => Some(Account { id: LOCAL_ACCOUNT, name: "local".into(), role: Role::Admin }),
            Caller::Account(account, _) => Some(Account::clone(account)),
            Caller::Anonymous => None,
        }
    }

    pub fn proof(&self) -> Proof {
        match self.caller {
            Caller::Account(_, proof) => proof,
            Caller::Local | Caller::Anonymous => Proof::default(),
        }
    }

    /// Whether the caller is the command line, or on the machine of a server that has no token.
    pub fn is_tokenless(&self) -> bool {
        self.caller == Caller::Local
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.acting_as(role).is_ok()
    }

    pub fn owns(&self, stable: &Stable) -> bool {
        stable.account == self.reader()
    }

    /// Whether the caller can change what is in a stable, which on a mirror nobody can.
    pub fn may_write(&self, stable: &Stable) -> bool {
        self.owns(stable) && stable.home.is_none()
    }

    /// The account whose private stables the caller sees. No account has the nil id.
    pub(super) fn reader(&self) -> AccountId {
        self.account().map_or(AccountId::NIL, |account| account.id)
    }

    /// Lets a door refuse a caller before it takes in a large upload.
    pub fn check_may_write(&self) -> Result<()> {
        self.writer().map(drop)
    }

    /// For what concerns the server as a whole.
    pub fn check_may_operate(&self) -> Result<()> {
        self.acting_as(Role::Admin).map(drop)
    }

    /// Curators and admins have none.
    pub(super) fn quota(&self) -> Quota {
        if self.acting_as(Role::Curator).is_ok() { Quota::default() } else { self.app.quota }
    }

    pub(super) fn writer(&self) -> Result<AccountId> {
        self.acting_as(Role::Member)
    }

    /// The caller's account, if it has this role or a higher one.
    pub(super) fn acting_as(&self, role: Role) -> Result<AccountId> {
        let reason = match (self.account(), role) {
            (Some(account), _) if account.role >= role => return Ok(account.id),
            (None, _) => {
                "this needs a token, sent as \"Authorization: Bearer TOKEN\"; the server's operator makes \
                 them, or invites you"
            }
            (Some(_), Role::Admin) => "only an admin may do this",
            (Some(_), _) => "only a curator or an admin may do this",
        };
        Err(Error::user(Code::Forbidden, [], reason))
    }
}

impl Account {
    pub fn can_be_deleted(&self) -> bool {
        self.id != LOCAL_ACCOUNT
    }
}
