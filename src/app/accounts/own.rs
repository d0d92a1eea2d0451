//! What a member does with their own account.

use std::sync::Arc;

use super::{Accounts, NewToken, issue_token, unknown_token};

use crate::app::error::Mistakes;
use crate::app::{Caller, Code, Error, Proof, Result, Window, limits, now};
use crate::domain::account::{Account, Token};
use crate::domain::ids::{AccountId, TokenId};
use crate::domain::names::fold;

const ITEMS_PER_READ: u32 = 100;

impl Accounts<'_> {
    pub fn own(&self) -> Result<Account> {
        self.writer()?;
        self.account().ok_or_else(|| Error::Internal("a member has no account".into()))
    }

    /// A program cannot make one for its user, because that would outlast its own token.
    pub async fn create_own_token(&self, label: Option<&str>) -> Result<NewToken> {
        let account = self.own()?;
        if self.proof().delegator.is_some() {
            return Err(Error::user(Code::Forbidden, [], "a program's user has no tokens of their own"));
        }
        let mut mistakes = Mistakes::default();
        let label = label.and_then(|label| mistakes.text("label", label));
        mistakes.check()?;
        let mut db = self.store().write().await?;
        db.lock_account(account.id).await?;
        if db.tokens_of(account.id).await?.len() >= limits::TOKENS_PER_ACCOUNT {
            let message =
                format!("an account has at most {} tokens; revoke one first", limits::TOKENS_PER_ACCOUNT);
            return Err(Error::user(Code::Limit, [], message));
        }
        db.forget_revoked_tokens(account.id).await?;
        let issued = issue_token(&mut db, account, label, false).await?;
        db.commit().await?;
        Ok(issued)
    }

    pub async fn revoke_own_token(&self, reference: &str) -> Result<Token> {
        let mut tokens = self.tokens_of(&self.own()?).await?.into_iter();
        let token =
            tokens.find(|token| Some(token.id) == TokenId::parse(reference)).ok_or_else(unknown_token)?;
        let revoked_at = now();
        let mut db = self.store().write().await?;
        db.revoke_token(token.id, revoked_at).await?;
        db.commit().await?;
        Ok(Token { revoked_at: Some(revoked_at), ..token })
    }

    /// Deletes the caller's account for good, with its stables and the accounts that it acts for. `name` must be its
    /// name. What it has changed in games stays, under no name.
    pub async fn delete_own(&self, name: &str) -> Result<AccountId> {
        let account = self.own()?;
        if !account.can_be_deleted() {
            return Err(Error::user(Code::Invalid, [], "the local account cannot be deleted"));
        } else if fold(name) != fold(&account.name) {
            return Err(Error::user(
                Code::Invalid,
                ["name"],
                "this is not the account's name, so nothing was deleted",
            ));
        }
        loop {
            let users = self
                .store()
                .read()
                .await?
                .delegated_accounts(account.id, Window::first(ITEMS_PER_READ))
                .await?;
            for user in users.items {
                self.erase(user).await?;
            }
            if !users.has_next {
                return self.erase(account).await;
            }
        }
    }

    /// The tokens go last, so that a deletion which is cut short can be asked for again.
    async fn erase(&self, account: Account) -> Result<AccountId> {
        let id = account.id;
        let owner = self.app.session(Caller::Account(Arc::new(account), Proof::default()));
        while let stables @ [_, ..] = &owner.stables().list(Window::first(ITEMS_PER_READ)).await?.items[..] {
            for view in stables {
                owner.stables().delete(view.stable.id.into()).await?;
            }
        }
        let mut db = self.store().write().await?;
        db.erase_account(id, &format!("deleted:{}", AccountId::generate()), now()).await?;
        db.commit().await?;
        Ok(id)
    }
}
