//! Accounts and tokens. This file has what an admin does with everyone's.

mod delegation;
pub mod discord;
pub mod joining;
mod own;
mod takeout;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::access::{LOCAL_ACCOUNT, hash_of};
use super::error::Mistakes;
use super::{Code, Error, Page, Result, Window, limits, now, subject};
use crate::domain::account::{Account, Role, Token};
use crate::domain::ids::{AccountId, TokenId};
use crate::domain::names::{self, quote};
use crate::store::{Reader, Transaction};

subject! {
    /// What the caller does with accounts, tokens and invitations.
    Session::accounts() -> Accounts
}

/// A fixed prefix lets scanners for leaked secrets recognise a token.
const TOKEN_PREFIX: &str = "bbk_";

pub struct NewToken {
    pub token: Token,
    /// Only its hash is stored, so this is the one time that it can be shown.
    pub secret: String,
}

fn new_secret(prefix: &str) -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| Error::Internal(format!("no randomness: {error}")))?;
    Ok(format!("{prefix}{}", URL_SAFE_NO_PAD.encode(bytes)))
}

async fn issue_token(
    db: &mut Transaction,
    account: Account,
    label: Option<String>,
    is_delegating: bool,
) -> Result<NewToken> {
    let secret = new_secret(TOKEN_PREFIX)?;
    let token =
        Token { id: TokenId::generate(), account, label, is_delegating, created_at: now(), revoked_at: None };
    db.add_token(&token, &hash_of(&secret)).await?;
    Ok(NewToken { token, secret })
}

/// For signing in, which must always work. At the limit, the oldest token with the same label is revoked.
async fn issue_making_room(db: &mut Transaction, account: Account, label: &str) -> Result<NewToken> {
    let tokens = db.tokens_of(account.id).await?;
    let issued = issue_token(db, account, Some(label.into()), false).await?;
    let oldest = tokens.iter().find(|token| token.label.as_deref() == Some(label));
    if let Some(oldest) = oldest.filter(|_| tokens.len() >= limits::TOKENS_PER_ACCOUNT) {
        db.forget_revoked_tokens(oldest.account.id).await?;
        db.revoke_token(oldest.id, now()).await?;
    }
    Ok(issued)
}

async fn account_named(db: &mut Reader, name: &str, field: &str) -> Result<Account> {
    let unknown =
        || Error::user(Code::NotFound, [field], format!("there is no account named {}", quote(name)));
    db.account_named(names::clean(name).map_err(|_| unknown())?).await?.ok_or_else(unknown)
}

/// The reference is not repeated, because it may be a secret given by mistake.
fn unknown_token() -> Error {
    Error::user(Code::NotFound, ["token"], "no token has this id; the list of tokens has the ids")
}

impl Accounts<'_> {
    /// Oldest first.
    pub async fn list(&self, window: Window<AccountId>) -> Result<Page<Account>> {
        self.acting_as(Role::Admin)?;
        Ok(self.store().read().await?.account_page(window).await?)
    }

    /// Oldest first.
    pub async fn tokens(&self, window: Window<TokenId>) -> Result<Page<Token>> {
        self.acting_as(Role::Admin)?;
        Ok(self.store().read().await?.token_page(window).await?)
    }

    /// Creates the account too if there is none of that name, as a member unless `role` says otherwise.
    pub async fn create_token(
        &self,
        name: &str,
        role: Option<Role>,
        label: Option<&str>,
        is_delegating: bool,
    ) -> Result<NewToken> {
        self.acting_as(Role::Admin)?;
        let mut mistakes = Mistakes::default();
        let name = mistakes.text("name", name);
        let label = label.and_then(|label| mistakes.text("label", label));
        let name = mistakes.finish(name)?;

        let mut db = self.store().write().await?;
        let account = db.ensure_account(&name, role.unwrap_or(Role::Member)).await?;
        // A new role would also change what the account's other tokens may do.
        if role.is_some_and(|role| role != account.role) {
            let message = format!(
                "the account {} has the role {}; leave the role out, or change the account's role first",
                quote(&account.name),
                account.role.as_str()
            );
            return Err(Error::user(Code::Conflict, ["role"], message));
        }
        let issued = issue_token(&mut db, account, label, is_delegating).await?;
        db.commit().await?;
        Ok(issued)
    }

    /// The account keeps its stables and its other tokens.
    pub async fn revoke_token(&self, reference: &str) -> Result<Token> {
        self.acting_as(Role::Admin)?;
        let id = TokenId::parse(reference).ok_or_else(unknown_token)?;
        let mut db = self.store().write().await?;
        db.revoke_token(id, now()).await?;
        let token = db.tokens(&[id]).await?.pop().ok_or_else(unknown_token)?;
        db.commit().await?;
        Ok(token)
    }

    /// Forgets the revoked tokens, and gives their number.
    pub async fn prune_tokens(&self) -> Result<usize> {
        self.acting_as(Role::Admin)?;
        let mut db = self.store().write().await?;
        let count = db.delete_revoked_tokens().await?;
        db.commit().await?;
        Ok(count)
    }

    pub async fn named(&self, name: &str) -> Result<Account> {
        self.acting_as(Role::Admin)?;
        account_named(&mut self.store().read().await?, name, "name").await
    }

    /// Those that work, oldest first.
    pub async fn tokens_of(&self, account: &Account) -> Result<Vec<Token>> {
        self.acting_as(if account.id == self.reader() { Role::Member } else { Role::Admin })?;
        Ok(self.store().read().await?.tokens_of(account.id).await?)
    }

    pub async fn set_role(&self, name: &str, role: Role) -> Result<Account> {
        self.acting_as(Role::Admin)?;
        let mut db = self.store().write().await?;
        let account = account_named(&mut db, name, "name").await?;
        if account.id == LOCAL_ACCOUNT && role != Role::Admin {
            return Err(Error::user(Code::Invalid, ["role"], "the local account is always an admin"));
        }
        db.set_role(account.id, role).await?;
        db.commit().await?;
        Ok(Account { role, ..account })
    }
}
