//! Accounts and their tokens.

use jiff::Timestamp;

use super::db::sql::{Reader, Row, Sql, Transaction, values};
use super::{Error, Page, Result, Window};
use crate::domain::account::{Account, Role, Token};
use crate::domain::ids::{AccountId, TokenId};
use crate::domain::names::fold;

const ACCOUNTS: &str = "SELECT id AS account_id, name AS account_name, role FROM accounts WHERE";
const TOKENS: &str =
    "SELECT t.*, a.name AS account_name, a.role FROM tokens t JOIN accounts a ON a.id = t.account_id WHERE";

fn account(row: &Row) -> Result<Account> {
    Ok(Account {
        id: row.get("account_id")?,
        name: row.get("account_name")?,
        role: row.word("role", Role::parse)?,
    })
}

fn token(row: &Row) -> Result<Token> {
    Ok(Token {
        id: row.get("id")?,
        account: account(row)?,
        label: row.get("label")?,
        is_delegating: row.get("is_delegating")?,
        created_at: row.time("created_at")?,
        revoked_at: row.optional_time("revoked_at")?,
    })
}

impl Reader {
    pub async fn accounts(&mut self, ids: &[AccountId]) -> Result<Vec<Account>> {
        let sql = |ids: &[AccountId]| Sql::new(ACCOUNTS).push("id").within(ids).push("ORDER BY id");
        self.all_for(ids, sql).await?.iter().map(account).collect()
    }

    pub async fn account_page(&mut self, window: Window<AccountId>) -> Result<Page<Account>> {
        let page = self.page_of_ids(window, |sql| sql.push("FROM accounts WHERE is_deleted = FALSE")).await?;
        let accounts = self.accounts(&page.items).await?;
        Ok(page.with_items(accounts))
    }

    pub async fn account_named(&mut self, name: &str) -> Result<Option<Account>> {
        self.first(Sql::new(ACCOUNTS).push("is_deleted = FALSE AND key =").bind(fold(name)))
            .await?
            .as_ref()
            .map(account)
            .transpose()
    }

    /// `None` for one that has been revoked.
    pub async fn token_with_hash(&mut self, hash: &str) -> Result<Option<Token>> {
        let sql = Sql::new(TOKENS).push("t.revoked_at IS NULL AND t.hash =").bind(hash);
        self.first(sql).await?.as_ref().map(token).transpose()
    }

    /// Revoked ones count.
    pub async fn has_tokens(&mut self) -> Result<bool> {
        Ok(self.first(Sql::new("SELECT id FROM tokens LIMIT 1")).await?.is_some())
    }

    pub async fn tokens(&mut self, ids: &[TokenId]) -> Result<Vec<Token>> {
        let sql = |ids: &[TokenId]| Sql::new(TOKENS).push("t.id").within(ids).push("ORDER BY t.id");
        self.all_for(ids, sql).await?.iter().map(token).collect()
    }

    /// Those that work, oldest first.
    pub async fn tokens_of(&mut self, account: AccountId) -> Result<Vec<Token>> {
        let sql = Sql::new(TOKENS).push("t.revoked_at IS NULL AND t.account_id =").bind(account);
        self.all(sql.push("ORDER BY t.id")).await?.iter().map(token).collect()
    }

    /// The account that a program has for one of its users.
    pub async fn delegated_account(&mut self, delegator: AccountId, user: &str) -> Result<Option<Account>> {
        let sql = Sql::with(ACCOUNTS, values![delegator, user])
            .push("id = (SELECT account_id FROM delegations WHERE delegator_id = $1 AND user_id = $2)");
        self.first(sql).await?.as_ref().map(account).transpose()
    }

    pub async fn delegated_accounts(
        &mut self,
        delegator: AccountId,
        window: Window<AccountId>,
    ) -> Result<Page<Account>> {
        let rows = |sql: Sql| {
            let sql = sql
                .push("FROM accounts WHERE id IN (SELECT account_id FROM delegations WHERE delegator_id =");
            sql.bind(delegator).push(")")
        };
        let page = self.page_of_ids(window, rows).await?;
        let accounts = self.accounts(&page.items).await?;
        Ok(page.with_items(accounts))
    }

    pub async fn token_page(&mut self, window: Window<TokenId>) -> Result<Page<Token>> {
        let page = self.page_of_ids(window, |sql| sql.push("FROM tokens WHERE TRUE")).await?;
        let tokens = self.tokens(&page.items).await?;
        Ok(page.with_items(tokens))
    }
}

impl Transaction {
    /// `None` if the name is taken.
    pub async fn add_account(&mut self, name: &str, role: Role) -> Result<Option<Account>> {
        let sql = "INSERT INTO accounts (id, name, key, role) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING id";
        let id = AccountId::generate();
        let added = self.first(Sql::with(sql, values![id, name, fold(name), role.as_str()])).await?;
        Ok(added.map(|_| Account { id, name: name.into(), role }))
    }

    /// The account of this name, which is created with `role` if there is none.
    pub async fn ensure_account(&mut self, name: &str, role: Role) -> Result<Account> {
        self.add_account(name, role).await?;
        self.account_named(name).await?.ok_or_else(|| Error::Corrupt(format!("account {name}")))
    }

    pub async fn add_delegation(
        &mut self,
        delegator: AccountId,
        user: &str,
        account: AccountId,
    ) -> Result<()> {
        self.insert(
            "delegations",
            &["delegator_id, user_id, account_id"],
            vec![values![delegator, user, account]],
        )
        .await
    }

    /// For an account without stables. Its row stays under `name`, and so do its tokens, revoked and with no label,
    /// because a server without any token would be open to its whole machine.
    pub async fn erase_account(&mut self, account: AccountId, name: &str, at: Timestamp) -> Result<()> {
        for sql in [
            "DELETE FROM proposals WHERE author_id = $1 AND state <> 'accepted'",
            "DELETE FROM invitations WHERE creator_id = $1 OR account_id = $1",
            "DELETE FROM delegations WHERE account_id = $1",
            "DELETE FROM discord_answers WHERE account_id = $1",
            "DELETE FROM transfers WHERE account_id = $1",
        ] {
            self.run(Sql::with(sql, values![account])).await?;
        }
        let revoke =
            "UPDATE tokens SET label = NULL, revoked_at = coalesce(revoked_at, $2) WHERE account_id = $1";
        self.run(Sql::with(revoke, values![account, at.as_millisecond()])).await?;
        let rename =
            "UPDATE accounts SET name = $2, key = $3, role = 'member', is_deleted = TRUE WHERE id = $1";
        self.run(Sql::with(rename, values![account, name, fold(name)])).await
    }

    /// Keeps an account's revoked tokens from piling up. It must have one that works.
    pub async fn forget_revoked_tokens(&mut self, account: AccountId) -> Result<()> {
        self.run(Sql::with(
            "DELETE FROM tokens WHERE account_id = $1 AND revoked_at IS NOT NULL",
            values![account],
        ))
        .await
    }

    /// Makes other writes that count what the account owns wait until this one ends. SQLite has no others.
    pub async fn lock_account(&mut self, account: AccountId) -> Result<()> {
        if !self.is_postgres() {
            return Ok(());
        }
        self.run(Sql::with("SELECT id FROM accounts WHERE id = $1 FOR NO KEY UPDATE", values![account])).await
    }

    pub async fn set_role(&mut self, account: AccountId, role: Role) -> Result<()> {
        self.run(Sql::with("UPDATE accounts SET role = $2 WHERE id = $1", values![account, role.as_str()]))
            .await
    }

    pub async fn add_token(&mut self, token: &Token, hash: &str) -> Result<()> {
        let row = values![
            token.id,
            token.account.id,
            hash,
            token.label.clone(),
            token.is_delegating,
            token.created_at.as_millisecond()
        ];
        self.insert("tokens", &["id, account_id, hash, label, is_delegating, created_at"], vec![row]).await
    }

    /// One that is revoked already keeps its time.
    pub async fn revoke_token(&mut self, id: TokenId, at: Timestamp) -> Result<()> {
        let sql = "UPDATE tokens SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL";
        self.run(Sql::with(sql, values![id, at.as_millisecond()])).await
    }

    /// Gives how many there were.
    pub async fn delete_revoked_tokens(&mut self) -> Result<usize> {
        Ok(self.all(Sql::new("DELETE FROM tokens WHERE revoked_at IS NOT NULL RETURNING id")).await?.len())
    }
}
