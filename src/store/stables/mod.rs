//! Stables.

pub mod animal_list;
pub mod animals;
mod attributes;
pub mod births;
pub mod broods;
pub mod events;
mod idempotency_keys;
pub mod imports;
mod lineage;
pub mod saved_plans;
mod simulations;
mod staged;

use uuid::Uuid;

use super::db::sql::{Reader, Row, Sql, Transaction, values};
use super::{Error, GameHead, Page, Result, Window};
use crate::domain::game::is_default;
use crate::domain::ids::{AccountId, RecordId, StableId};
use crate::domain::names::fold;
use crate::domain::stable::{Removable, Stable};

const STABLES: &str = "SELECT s.*, s.id AS stable_id, g.revision AS game_revision, h.habitat_id FROM stables s
    JOIN games g ON g.id = s.game_id LEFT JOIN stable_habitats h ON h.stable_id = s.id WHERE (s.account_id = $1 OR s.published) AND";

/// A stable has one row for each of its habitats.
fn stables(rows: &[Row]) -> Result<Vec<(Stable, GameHead)>> {
    let mut stables: Vec<(Stable, GameHead)> = Vec::new();
    for row in rows {
        let id = row.get("id")?;
        if stables.last().is_none_or(|(last, _)| last.id != id) {
            let stable = Stable {
                id,
                account: row.get("account_id")?,
                game: row.get("game_id")?,
                name: row.get("name")?,
                revision: row.get("revision")?,
                published: row.get("published")?,
                home: row.get("home")?,
                incarnation: row.get("incarnation")?,
                day: row.get("day")?,
                population_limit: row.number("population_limit")?,
                last_generated_tag: row.get("last_generated_tag")?,
                edition: row.get("edition_id")?,
                habitats: (!row.get::<bool>("all_habitats")?).then(Vec::new),
                playthrough: row.json("playthrough")?.unwrap_or_default(),
            };
            stables.push((stable, GameHead::of_stable(row)?));
        }
        if let Some(habitats) = stables.last_mut().and_then(|(last, _)| last.habitats.as_mut()) {
            habitats.extend(row.get::<Option<RecordId>>("habitat_id")?);
        }
    }
    Ok(stables)
}

/// Turns a broken unique constraint into `false`. On Postgres the transaction cannot go on after that.
pub(super) fn unless_taken(result: Result<()>) -> Result<bool> {
    match result {
        Err(Error::Database(sqlx::Error::Database(error))) if error.is_unique_violation() => Ok(false),
        result => result.map(|()| true),
    }
}

impl Reader {
    pub async fn stables(&mut self, account: AccountId, ids: &[StableId]) -> Result<Vec<(Stable, GameHead)>> {
        let sql = |ids: &[StableId]| {
            Sql::with(STABLES, values![account]).push("s.id").within(ids).push("ORDER BY s.id")
        };
        stables(&self.all_for(ids, sql).await?)
    }

    pub async fn stable_named(
        &mut self,
        account: AccountId,
        name: &str,
    ) -> Result<Option<(Stable, GameHead)>> {
        let sql = Sql::with(STABLES, values![account]).push("s.account_id = $1 AND s.key =").bind(fold(name));
        Ok(stables(&self.all(sql).await?)?.pop())
    }

    pub async fn stable_ids(
        &mut self,
        account: AccountId,
        window: Window<StableId>,
    ) -> Result<Page<StableId>> {
        self.page_of_ids(window, |sql| sql.push("FROM stables WHERE account_id =").bind(account)).await
    }

    pub async fn published_stable_ids(&mut self, window: Window<StableId>) -> Result<Page<StableId>> {
        self.page_of_ids(window, |sql| sql.push("FROM stables WHERE published = TRUE")).await
    }

    /// The owners and ids of the stables in which a migration has left values to be worked out.
    pub async fn stables_to_upgrade(&mut self) -> Result<Vec<(AccountId, StableId)>> {
        let sql = Sql::new("SELECT account_id, id FROM stables_to_upgrade JOIN stables ON id = stable_id");
        self.all(sql).await?.iter().map(|row| Ok((row.get("account_id")?, row.get("id")?))).collect()
    }
}

impl Transaction {
    /// It is no part of what a stable holds, so it needs no new revision.
    pub async fn set_published(&mut self, stable: StableId, published: bool) -> Result<()> {
        self.run(Sql::with("UPDATE stables SET published = $2 WHERE id = $1", values![stable, published]))
            .await
    }

    /// Raises a stable's revision, which locks it.
    pub async fn lock_stable(&mut self, account: AccountId, id: StableId) -> Result<()> {
        let sql = "UPDATE stables SET revision = revision + 1 WHERE account_id = $1 AND id = $2";
        self.run(Sql::with(sql, values![account, id])).await
    }

    /// Gives `false` if the owner has another stable of that name.
    pub async fn save_stable(&mut self, stable: &Stable) -> Result<bool> {
        let Stable { id, account, game, ref name, revision, edition, ref habitats, population_limit, .. } =
            *stable;
        let columns = [
            "id, account_id, game_id, key, name, edition_id, all_habitats, population_limit, revision, playthrough",
        ];
        let playthrough =
            (!is_default(&stable.playthrough)).then(|| serde_json::json!(stable.playthrough).to_string());
        let row = values![
            id,
            account,
            game,
            fold(name),
            name.as_str(),
            edition,
            habitats.is_none(),
            population_limit,
            revision,
            playthrough
        ];
        if !unless_taken(self.upsert("stables", &columns, vec![row]).await)? {
            return Ok(false);
        }
        self.run(Sql::with("DELETE FROM stable_habitats WHERE stable_id = $1", values![id])).await?;
        let rows = habitats.iter().flatten().map(|&habitat| values![id, habitat]).collect();
        self.insert("stable_habitats", &["stable_id, habitat_id"], rows).await.map(|()| true)
    }

    /// Saves the day of a locked stable, and how far its tags have got.
    pub async fn save_clock(&mut self, stable: &Stable) -> Result<()> {
        let sql = "UPDATE stables SET day = $2, last_generated_tag = $3 WHERE id = $1";
        self.run(Sql::with(sql, values![stable.id, stable.day, stable.last_generated_tag])).await
    }

    pub async fn delete_stable(&mut self, stable: &Stable) -> Result<()> {
        self.run(Sql::with("DELETE FROM tombstones WHERE stable_id = $1", values![stable.id])).await?;
        // Its own species can go only after its animals, and must go before it does.
        for table in ["animals", "species"] {
            self.run(Sql::new("DELETE FROM").push(table).push("WHERE stable_id =").bind(stable.id)).await?;
        }
        self.run(Sql::with("DELETE FROM stables WHERE id = $1", values![stable.id])).await
    }

    /// Gives `false` if another process has just done the work.
    pub async fn claim_upgrade(&mut self, stable: StableId) -> Result<bool> {
        let sql = "DELETE FROM stables_to_upgrade WHERE stable_id = $1 RETURNING stable_id";
        Ok(self.first(Sql::with(sql, values![stable])).await?.is_some())
    }

    /// Deletes a row of a locked stable, and leaves a tombstone.
    pub async fn remove(&mut self, stable: &Stable, kind: Removable, id: impl Into<Uuid>) -> Result<()> {
        let id: Uuid = id.into();
        if kind == Removable::Animal {
            self.run(Sql::with(
                "DELETE FROM events WHERE animal_id = $1 AND stable_id = $2",
                values![id, stable.id],
            ))
            .await?;
        }
        self.run(
            Sql::with("DELETE FROM", values![id, stable.id])
                .push(kind.as_str())
                .push("WHERE id = $1 AND stable_id = $2"),
        )
        .await?;
        let row = values![stable.id, stable.revision, id, kind.as_str()];
        self.insert("tombstones", &["stable_id, revision, id, kind"], vec![row]).await
    }

    /// Takes the next `count` numbers that a locked stable has not offered as tags yet.
    pub async fn take_tag_numbers(&mut self, stable: StableId, count: u32) -> Result<std::ops::Range<i64>> {
        let sql = "UPDATE stables SET last_generated_tag = last_generated_tag + $2 WHERE id = $1 RETURNING last_generated_tag";
        let row = self.first(Sql::with(sql, values![stable, count])).await?;
        let last: i64 =
            row.ok_or_else(|| Error::Corrupt(format!("stable {stable}")))?.get("last_generated_tag")?;
        Ok(last + 1 - i64::from(count)..last + 1)
    }
}
