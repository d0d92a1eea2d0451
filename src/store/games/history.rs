//! The log of a game's changes.

use std::collections::HashMap;

use jiff::Timestamp;
use uuid::Uuid;

use crate::domain::game_records::{Difference, Key};
use crate::domain::ids::{AccountId, GameId, RecordId};
use crate::store::db::paging::Order;
use crate::store::db::sql::{Reader, Row, Sql, Transaction, values};
use crate::store::{Page, Result, Window};

/// What made one revision of a game.
#[derive(Debug, Clone)]
pub struct Change {
    /// Random, so it tells this revision from one of the same number in a restored copy.
    pub id: Uuid,
    pub game: GameId,
    pub revision: i64,
    /// An account's name. `None` for what a release has changed.
    pub author: Option<String>,
    pub recorded_at: Timestamp,
    pub note: Option<String>,
    pub reordered: bool,
}

/// What one change did to one record.
pub struct LoggedEdit {
    pub revision: i64,
    /// As in [`Change`].
    pub author: Option<String>,
    pub difference: Difference,
}

fn difference(row: &Row) -> Result<Difference> {
    Ok(Difference { key: row.get("key")?, before: row.json("old_record")?, after: row.json("new_record")? })
}

const EDITS: &str = "SELECT e.key, e.revision, old_record, new_record, a.name AS author FROM game_edits e
    JOIN game_changes c ON c.game_id = e.game_id AND c.revision = e.revision
    LEFT JOIN accounts a ON a.id = c.author_id WHERE e.game_id = $1 AND";

fn logged_edit(row: &Row) -> Result<LoggedEdit> {
    Ok(LoggedEdit {
        revision: row.get("revision")?,
        author: row.get("author")?,
        difference: difference(row)?,
    })
}

const CHANGES: &str = "SELECT id, game_id, revision, recorded_at, note, reordered,
    (SELECT name FROM accounts WHERE accounts.id = author_id) AS author";

fn change(row: &Row) -> Result<Change> {
    Ok(Change {
        id: row.get("id")?,
        game: row.get("game_id")?,
        revision: row.get("revision")?,
        author: row.get("author")?,
        recorded_at: row.time("recorded_at")?,
        note: row.get("note")?,
        reordered: row.get("reordered")?,
    })
}

impl Reader {
    pub async fn change(&mut self, game: GameId, revision: i64) -> Result<Option<Change>> {
        let sql = Sql::with(CHANGES, values![game, revision])
            .push("FROM game_changes WHERE game_id = $1 AND revision = $2");
        self.first(sql).await?.as_ref().map(change).transpose()
    }

    /// Newest first. With `key`, only those that touched that record.
    pub async fn changes(
        &mut self,
        game: GameId,
        key: Option<&str>,
        window: Window<i64>,
    ) -> Result<Page<Change>> {
        let rows = |sql: Sql| {
            let sql = sql.push("FROM game_changes WHERE game_id =").bind(game);
            let Some(key) = key else { return sql };
            sql.push("AND revision IN (SELECT revision FROM game_edits WHERE game_id =")
                .bind(game)
                .push("AND key =")
                .bind(key)
                .push(")")
        };
        self.change_page(rows, window).await
    }

    /// Newest first.
    pub async fn changes_among(
        &mut self,
        game: GameId,
        revisions: &[i64],
        window: Window<i64>,
    ) -> Result<Page<Change>> {
        // No change has this revision. It keeps the list from being empty.
        let revisions = [revisions, &[0]].concat();
        self.change_page(
            |sql| {
                sql.push("FROM game_changes WHERE game_id =")
                    .bind(game)
                    .push("AND revision")
                    .within(&revisions)
            },
            window,
        )
        .await
    }

    async fn change_page(&mut self, rows: impl Fn(Sql) -> Sql, window: Window<i64>) -> Result<Page<Change>> {
        let order = Order { columns: &["revision"], descending: true };
        let page =
            self.page(Sql::new(CHANGES), rows, order, window.map(|revision| values![revision])).await?;
        let changes = page.items.iter().map(change).collect::<Result<_>>()?;
        Ok(page.with_items(changes))
    }

    /// By key, each with the id of its record.
    pub async fn edits_of(&mut self, change: &Change) -> Result<Vec<(Option<RecordId>, Difference)>> {
        let sql = "SELECT * FROM game_edits WHERE game_id = $1 AND revision = $2 ORDER BY key";
        let edit = |row: &Row| Ok((row.get("record_id")?, difference(row)?));
        self.all(Sql::with(sql, values![change.game, change.revision])).await?.iter().map(edit).collect()
    }

    /// Empty unless the change removed or reordered records.
    pub async fn order_before(&mut self, change: &Change) -> Result<Vec<Key>> {
        let row = self
            .first(Sql::with("SELECT old_order FROM game_changes WHERE id = $1", values![change.id]))
            .await?;
        Ok(row.map(|row| row.json("old_order")).transpose()?.flatten().unwrap_or_default())
    }

    /// The records that changed after one revision and up to another, each with its last such revision.
    pub async fn edited_between(
        &mut self,
        game: GameId,
        after: i64,
        until: i64,
    ) -> Result<HashMap<Key, i64>> {
        let sql = "SELECT key, max(revision) AS last FROM game_edits
            WHERE game_id = $1 AND revision > $2 AND revision <= $3 GROUP BY key";
        let rows = self.all(Sql::with(sql, values![game, after, until])).await?;
        rows.iter().map(|row| Ok((row.get("key")?, row.get("last")?))).collect()
    }

    /// Every logged edit to the records under these keys, each key's oldest first.
    pub async fn edits_to(&mut self, game: GameId, keys: &[&str]) -> Result<Vec<LoggedEdit>> {
        let sql = |keys: &[&str]| {
            Sql::with(EDITS, values![game]).push("e.key").within(keys).push("ORDER BY e.revision")
        };
        self.all_for(keys, sql).await?.iter().map(logged_edit).collect()
    }

    /// The logged edits to the record under `key`, and to the rules in which a name occurs.
    pub async fn edits_naming(&mut self, game: GameId, key: &str, name: &str) -> Result<Vec<LoggedEdit>> {
        let sql = Sql::with(EDITS, values![game, key, serde_json::json!(name).to_string()]).push(
            "(e.key = $2 OR e.key LIKE 'rule %'
            AND (replace(old_record, $3, '') <> old_record OR replace(new_record, $3, '') <> new_record))",
        );
        self.all(sql).await?.iter().map(logged_edit).collect()
    }

    /// The records that anyone but a release has ever changed.
    pub async fn edited_by_users(&mut self, game: GameId) -> Result<Vec<Key>> {
        let sql = "SELECT DISTINCT e.key FROM game_edits e JOIN game_changes c
            ON c.game_id = e.game_id AND c.revision = e.revision WHERE e.game_id = $1 AND c.author_id IS NOT NULL";
        self.all(Sql::with(sql, values![game])).await?.iter().map(|row| row.get("key")).collect()
    }
}

impl Transaction {
    /// For a locked game.
    pub async fn add_change(
        &mut self,
        change: &Change,
        author: Option<AccountId>,
        old_order: Option<&[Key]>,
        edits: &[(Option<RecordId>, Difference)],
    ) -> Result<()> {
        let Change { id, game, revision, recorded_at, ref note, reordered, .. } = *change;
        let old_order = old_order.map(|order| serde_json::json!(order).to_string());
        let row = values![
            id,
            game,
            revision,
            author,
            recorded_at.as_millisecond(),
            note.clone(),
            old_order,
            reordered
        ];
        let columns = ["id, game_id, revision, author_id, recorded_at, note, old_order, reordered"];
        self.insert("game_changes", &columns, vec![row]).await?;
        let rows = edits.iter().map(|(record, Difference { key, before, after })| {
            let [before, after] =
                [before, after].map(|entry| entry.as_ref().map(|entry| serde_json::json!(entry).to_string()));
            values![game, revision, key.as_str(), *record, before, after]
        });
        self.insert(
            "game_edits",
            &["game_id, revision, key, record_id, old_record, new_record"],
            rows.collect(),
        )
        .await
    }
}
