//! A program that acts for its own users. Each of them has an account that belongs to the program's.

use std::sync::Arc;

use crate::app::{App, Caller, Code, Error, Proof, Result, Window, limits};
use crate::domain::account::{Account, Role, Token};
use crate::domain::ids::AccountId;

/// How much of the program's name, and of the user's id, goes into the account's name.
const NAMED_CHARS: usize = 30;

impl App {
    /// The caller that a delegating token acts as for `user`. Their account is made on first use, and is found only by
    /// the pair of the two, so no id can lead to any other account.
    pub async fn delegate(&self, token: &Token, user: &str) -> Result<Caller> {
        let most = limits::DELEGATED_ID_BYTES;
        if !token.is_delegating {
            return Err(Error::user(Code::Forbidden, [], "only a delegating token may name a user"));
        } else if !(1..=most).contains(&user.len()) || user.contains(char::is_control) {
            return Err(Error::user(
                Code::Invalid,
                [],
                format!("a user's id is plain text of 1 to {most} bytes"),
            ));
        }
        let known = self.store.read().await?.delegated_account(token.account.id, user).await?;
        let account = match known {
            Some(account) => account,
            None => self.add_delegated_account(&token.account, user).await?,
        };
        let proof = Proof { token: Some(token.id), delegator: Some(token.account.id) };
        Ok(Caller::Account(Arc::new(Account { role: Role::Member, ..account }), proof))
    }

    async fn add_delegated_account(&self, delegator: &Account, user: &str) -> Result<Account> {
        let mut db = self.store.write().await?;
        db.lock_account(delegator.id).await?;
        if let Some(account) = db.delegated_account(delegator.id, user).await? {
            return Ok(account);
        }
        let most = limits::DELEGATED_ACCOUNTS;
        if db.delegated_accounts(delegator.id, Window { wants_total: true, ..Window::first(0) }).await?.total
            >= most
        {
            return Err(Error::user(Code::Limit, [], format!("an account acts for at most {most} users")));
        }
        let name = format!("{:.NAMED_CHARS$}/{user:.NAMED_CHARS$}", delegator.name);
        let account = match db.add_account(&name, Role::Member).await? {
            Some(account) => account,
            // Ids that differ only in case, or only near their end, come to one name.
            None => db.ensure_account(&format!("{name}/{}", AccountId::generate()), Role::Member).await?,
        };
        db.add_delegation(delegator.id, user, account.id).await?;
        db.commit().await?;
        Ok(account)
    }
}
