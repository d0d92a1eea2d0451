//! Pages of a sync that wait for the last one.

use jiff::Timestamp;
use uuid::Uuid;

use crate::domain::ids::{AccountId, InstanceId};
use crate::store::db::sql::{Reader, Row, Sql, Transaction, values};
use crate::store::{Error, Result};

pub struct Transfer {
    pub id: Uuid,
    /// The cursor after which its first page begins.
    pub start: Option<String>,
    pub cursor: String,
    pub pages: i64,
    pub bytes: i64,
}

fn transfer(row: &Row) -> Result<Transfer> {
    Ok(Transfer {
        id: row.get("id")?,
        start: row.get("first_cursor")?,
        cursor: row.get("last_cursor")?,
        pages: row.get("pages")?,
        bytes: row.get("bytes")?,
    })
}

impl Reader {
    /// The secret with which this instance signs links.
    pub async fn link_key(&mut self) -> Result<String> {
        self.first(Sql::new("SELECT link_key FROM instance"))
            .await?
            .ok_or_else(|| Error::Corrupt("no instance".into()))?
            .get("link_key")
    }

    pub async fn instance(&mut self) -> Result<InstanceId> {
        self.first(Sql::new("SELECT id FROM instance"))
            .await?
            .ok_or_else(|| Error::Corrupt("no instance id".into()))?
            .get("id")
    }

    pub async fn transfer(&mut self, account: AccountId, subject: &str) -> Result<Option<Transfer>> {
        let sql = Sql::with(
            "SELECT * FROM transfers WHERE account_id = $1 AND subject = $2",
            values![account, subject],
        );
        self.first(sql).await?.as_ref().map(transfer).transpose()
    }

    pub async fn transfers(&mut self, account: AccountId) -> Result<Vec<Transfer>> {
        self.all(Sql::with("SELECT * FROM transfers WHERE account_id = $1", values![account]))
            .await?
            .iter()
            .map(transfer)
            .collect()
    }

    /// A page of a transfer, or `None` if another sync has just replaced the transfer.
    pub async fn staged_page(&mut self, transfer: Uuid, position: i64) -> Result<Option<String>> {
        let sql = "SELECT page FROM transfer_pages WHERE transfer_id = $1 AND position = $2";
        self.first(Sql::with(sql, values![transfer, position])).await?.map(|row| row.get("page")).transpose()
    }
}

impl Transaction {
    /// Adds a page to the transfer whose last cursor is `after`. If there is none, a new transfer begins and
    /// replaces any other of that subject.
    pub async fn add_page(
        &mut self,
        (account, subject): (AccountId, &str),
        [after, cursor]: [Option<&str>; 2],
        page: String,
        now: Timestamp,
    ) -> Result<Transfer> {
        let stale = "DELETE FROM transfers WHERE account_id = $1 AND subject = $2 AND last_cursor <> coalesce($3, '')";
        self.run(Sql::with(stale, values![account, subject, after])).await?;
        let sql = "INSERT INTO transfers VALUES ($1, $2, $3, $4, $5, 1, $6, $7) ON CONFLICT (account_id, subject) DO UPDATE
            SET last_cursor = excluded.last_cursor, pages = transfers.pages + 1, bytes = transfers.bytes + excluded.bytes
            RETURNING *";
        let row =
            values![Uuid::now_v7(), account, subject, after, cursor, page.len() as i64, now.as_millisecond()];
        let added = transfer(
            &self.first(Sql::with(sql, row)).await?.ok_or_else(|| Error::Corrupt("a transfer".into()))?,
        )?;
        self.insert(
            "transfer_pages",
            &["transfer_id, position, page"],
            vec![values![added.id, added.pages - 1, page]],
        )
        .await?;
        Ok(added)
    }

    pub async fn delete_transfer(&mut self, account: AccountId, subject: &str) -> Result<()> {
        self.run(Sql::with(
            "DELETE FROM transfers WHERE account_id = $1 AND subject = $2",
            values![account, subject],
        ))
        .await
    }

    pub async fn delete_transfers_before(&mut self, time: Timestamp) -> Result<()> {
        self.run(Sql::with("DELETE FROM transfers WHERE started_at < $1", values![time.as_millisecond()]))
            .await
    }
}
