//! Becoming a member: by an invitation, or where the operator allows it, without one.

use std::num::NonZeroU32;

use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use jiff::SignedDuration;

use super::{Accounts, NewToken, account_named, issue_making_room, new_secret};
use crate::app::access::hash_of;
use crate::app::error::Mistakes;
use crate::app::{Code, Error, Party, Result, limits, now};
use crate::domain::account::{Account, Invitation, Role};
use crate::domain::ids::InvitationId;
use crate::domain::names::{fold, quote};
use crate::store::Transaction;

const CODE_PREFIX: &str = "bbi_";

pub struct NewInvitation {
    pub invitation: Invitation,
    /// Only its hash is stored, so this is the one time that it can be shown.
    pub code: String,
}

/// The rates at which people may join without an invitation.
pub(in crate::app) struct SignUps {
    of_each: DefaultKeyedRateLimiter<Party>,
    of_all: DefaultDirectRateLimiter,
}

impl SignUps {
    pub fn per_hour(rate: NonZeroU32) -> Self {
        Self {
            of_each: RateLimiter::keyed(Quota::per_hour(rate)),
            of_all: RateLimiter::direct(Quota::per_hour(rate.saturating_mul(limits::SIGN_UP_ADDRESSES))),
        }
    }

    fn admit(&self, party: Party) -> Result<()> {
        self.of_each.retain_recent();
        if self.of_each.check_key(&party).is_ok() && self.of_all.check().is_ok() {
            return Ok(());
        }
        Err(Error::user(Code::Limit, [], "too many have signed up from here lately; try again in an hour"))
    }
}

fn unusable() -> Error {
    Error::user(
        Code::NotFound,
        ["invite"],
        "this invitation is unknown, used up or expired; ask for a new one",
    )
}

async fn add_member(db: &mut Transaction, name: &str) -> Result<Account> {
    let mut mistakes = Mistakes::default();
    let name = mistakes.text("name", name);
    // The accounts of Discord's users, and of a program's, have names with these.
    if name.as_deref().is_some_and(|name| fold(name).contains([':', '/'])) {
        mistakes.note(Code::Invalid, "name", "the name must not hold a colon or a slash");
    }
    let name = mistakes.finish(name)?;
    let taken = || Error::user(Code::Conflict, ["name"], format!("the name {} is taken", quote(&name)));
    db.add_account(&name, Role::Member).await?.ok_or_else(taken)
}

impl Accounts<'_> {
    pub fn is_sign_up_open(&self) -> bool {
        self.app.sign_ups.is_some()
    }

    /// With the name of an `account`, it lets that one in again, once. Only an admin may make such a one.
    pub async fn invite(&self, uses: i32, days: i32, account: Option<&str>) -> Result<NewInvitation> {
        self.acting_as(if account.is_some() { Role::Admin } else { Role::Curator })?;
        let mut mistakes = Mistakes::default();
        let uses =
            mistakes.number("uses", uses, 1..=if account.is_some() { 1 } else { limits::INVITATION_USES });
        let days = mistakes.number("days", days, 1..=limits::INVITATION_DAYS);
        let ((uses_left, days), creator) = mistakes.finish(uses.zip(days).zip(self.account()))?;
        let mut db = self.store().write().await?;
        if db.invitations(now()).await?.len() >= limits::INVITATIONS {
            let message =
                format!("a server has at most {} open invitations; revoke one first", limits::INVITATIONS);
            return Err(Error::user(Code::Limit, [], message));
        }
        let account = match account {
            Some(name) => Some(account_named(&mut db, name, "account").await?),
            None => None,
        };
        let expires_at = now() + SignedDuration::from_hours(24 * i64::from(days));
        let invitation = Invitation { id: InvitationId::generate(), creator, account, uses_left, expires_at };
        let code = new_secret(CODE_PREFIX)?;
        db.add_invitation(&invitation, &hash_of(&code), now()).await?;
        db.commit().await?;
        Ok(NewInvitation { invitation, code })
    }

    /// Those that can still be used, oldest first. An admin sees all, and a curator their own.
    pub async fn invitations(&self) -> Result<Vec<Invitation>> {
        let own = self.acting_as(Role::Curator)?;
        let mut invitations = self.store().read().await?.invitations(now()).await?;
        invitations.retain(|invitation| invitation.creator.id == own || self.has_role(Role::Admin));
        Ok(invitations)
    }

    pub async fn revoke_invitation(&self, reference: &str) -> Result<InvitationId> {
        let mut ids = self.invitations().await?.into_iter().map(|invitation| invitation.id);
        let id = ids.find(|&id| Some(id) == InvitationId::parse(reference));
        let id = id.ok_or_else(|| {
            Error::user(Code::NotFound, ["invite"], "you have no open invitation with this id")
        })?;
        let mut db = self.store().write().await?;
        db.delete_invitation(id).await?;
        db.commit().await?;
        Ok(id)
    }

    pub async fn invitation_with(&self, code: &str) -> Result<Invitation> {
        self.store()
            .read()
            .await?
            .invitation_with_hash(&hash_of(code.trim()), now())
            .await?
            .ok_or_else(unusable)
    }

    /// Gives a token for a new member, or for the account that the invitation is for. A blank code is a sign-up.
    pub async fn join(&self, code: &str, name: &str) -> Result<NewToken> {
        let sign_ups = self.app.sign_ups.as_ref().filter(|_| code.trim().is_empty());
        let invitation = match sign_ups {
            Some(_) => None,
            None => Some(self.invitation_with(code).await?),
        };
        let mut db = self.store().write().await?;
        if let Some(invitation) = &invitation
            && !db.use_invitation(invitation.id).await?
        {
            return Err(unusable());
        }
        let (account, label) = match invitation.and_then(|invitation| invitation.account) {
            Some(account) if fold(&account.name) == fold(name) => (account, "let in again"),
            Some(account) => {
                let message = format!("this invitation is for the account {}", quote(&account.name));
                return Err(Error::user(Code::Invalid, ["name"], message));
            }
            None => (add_member(&mut db, name).await?, "joined"),
        };
        sign_ups.map(|sign_ups| sign_ups.admit(self.party)).transpose()?;
        let issued = issue_making_room(&mut db, account, label).await?;
        db.commit().await?;
        Ok(issued)
    }
}
