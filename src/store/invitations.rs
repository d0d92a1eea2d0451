//! Invitations. Reads find only those that can still be used.

use jiff::Timestamp;

use super::db::sql::{Reader, Row, Sql, Transaction, values};
use super::{Error, Result};
use crate::domain::account::{Account, Invitation, Role};
use crate::domain::ids::{AccountId, InvitationId};

/// An invitation is only as good as its maker: one that lets an account in again needs an admin.
const USABLE: &str = "SELECT i.*, c.name AS creator_name, c.role AS creator_role, a.name AS account_name, a.role
    FROM invitations i JOIN accounts c ON c.id = creator_id LEFT JOIN accounts a ON a.id = account_id
    WHERE uses_left > 0 AND expires_at > $1 AND (c.role = 'admin' OR c.role = 'curator' AND account_id IS NULL)";

fn invitation(row: &Row) -> Result<Invitation> {
    let account = |id: AccountId, name: &str, role: &str| {
        Ok::<_, Error>(Account { id, name: row.get(name)?, role: row.word(role, Role::parse)? })
    };
    Ok(Invitation {
        id: row.get("id")?,
        creator: account(row.get("creator_id")?, "creator_name", "creator_role")?,
        account: row
            .get::<Option<AccountId>>("account_id")?
            .map(|id| account(id, "account_name", "role"))
            .transpose()?,
        uses_left: row.number("uses_left")?,
        expires_at: row.time("expires_at")?,
    })
}

impl Reader {
    /// Oldest first.
    pub async fn invitations(&mut self, now: Timestamp) -> Result<Vec<Invitation>> {
        let sql = Sql::with(USABLE, values![now.as_millisecond()]).push("ORDER BY i.id");
        self.all(sql).await?.iter().map(invitation).collect()
    }

    pub async fn invitation_with_hash(&mut self, hash: &str, now: Timestamp) -> Result<Option<Invitation>> {
        let sql = Sql::with(USABLE, values![now.as_millisecond(), hash]).push("AND hash = $2");
        self.first(sql).await?.as_ref().map(invitation).transpose()
    }
}

impl Transaction {
    /// It also forgets those that are used up or have expired.
    pub async fn add_invitation(
        &mut self,
        invitation: &Invitation,
        hash: &str,
        now: Timestamp,
    ) -> Result<()> {
        let forget = "DELETE FROM invitations WHERE uses_left = 0 OR expires_at <= $1";
        self.run(Sql::with(forget, values![now.as_millisecond()])).await?;
        let Invitation { id, creator, account, uses_left, expires_at } = invitation;
        let account = account.as_ref().map(|account| account.id);
        let row = values![*id, hash, creator.id, account, *uses_left, expires_at.as_millisecond()];
        self.insert("invitations", &["id, hash, creator_id, account_id, uses_left, expires_at"], vec![row])
            .await
    }

    /// Gives `false` if another has just taken its last use.
    pub async fn use_invitation(&mut self, id: InvitationId) -> Result<bool> {
        let sql =
            "UPDATE invitations SET uses_left = uses_left - 1 WHERE id = $1 AND uses_left > 0 RETURNING id";
        Ok(self.first(Sql::with(sql, values![id])).await?.is_some())
    }

    pub async fn delete_invitation(&mut self, id: InvitationId) -> Result<()> {
        self.run(Sql::with("DELETE FROM invitations WHERE id = $1", values![id])).await
    }
}
