//! What is known of the instances that a game has been pulled from.

use std::collections::{BTreeSet, HashSet};

use uuid::Uuid;

use super::Result;
use super::sql::{Db, Row, Sql, values};
use crate::records::{Edit, Key, Records};

#[derive(Debug, Clone)]
pub struct Upstream {
    pub id: Uuid,
    pub game: Uuid,
    pub instance: Uuid,
    pub url: String,
    pub cursor: String,
    /// The last one that was made there from here.
    pub proposal: Option<Uuid>,
}

/// An upstream's game as it was last seen.
#[derive(Debug, Default)]
pub struct Seen {
    pub records: Records,
    /// Also those of records that it has removed.
    pub keys: HashSet<Key>,
    pub conflicts: BTreeSet<Key>,
}

fn upstream(row: &Row) -> Result<Upstream> {
    Ok(Upstream {
        id: row.get("id")?,
        game: row.get("game_id")?,
        instance: row.get("instance_id")?,
        url: row.get("url")?,
        cursor: row.get("last_cursor")?,
        proposal: row.get("proposal_id")?,
    })
}

impl Db {
    /// Oldest first.
    pub async fn upstreams(&mut self, game: Uuid) -> Result<Vec<Upstream>> {
        let sql = "SELECT id, game_id, instance_id, url, last_cursor, proposal_id FROM upstreams WHERE game_id = $1 ORDER BY id";
        self.all(Sql::with(sql, values![game])).await?.iter().map(upstream).collect()
    }

    /// Takes several statements, so it needs a snapshot or the game's lock.
    pub async fn seen(&mut self, upstream: Uuid) -> Result<Seen> {
        let (mut seen, mut edits) = (Seen::default(), Vec::new());
        for row in self
            .all(Sql::with(
                "SELECT * FROM upstream_records WHERE upstream_id = $1 ORDER BY key",
                values![upstream],
            ))
            .await?
        {
            let key: Key = row.get("key")?;
            seen.conflicts.extend(row.get::<bool>("in_conflict")?.then(|| key.clone()));
            seen.keys.insert(key.clone());
            edits.push(Edit { key, id: row.get("record_id")?, entry: row.json("record")? });
        }
        seen.records.apply(edits);
        let row = self
            .first(Sql::with("SELECT record_order FROM upstreams WHERE id = $1", values![upstream]))
            .await?;
        seen.records.arrange(
            &row.map(|row| row.json::<Vec<Key>>("record_order")).transpose()?.flatten().unwrap_or_default(),
        );
        Ok(seen)
    }

    /// For a locked game. Of `theirs`, it saves the records under `keys`.
    pub async fn save_upstream(
        &mut self,
        upstream: &Upstream,
        theirs: &Records,
        keys: &[&str],
    ) -> Result<()> {
        let Upstream { id, game, instance, url, cursor, proposal } = upstream.clone();
        let row =
            values![id, game, instance, url, cursor, proposal, serde_json::json!(theirs.order()).to_string()];
        self.upsert(
            "upstreams",
            &["id, game_id, instance_id, url, last_cursor, proposal_id, record_order"],
            vec![row],
        )
        .await?;
        let delete = |keys: &[&str]| {
            Sql::with("DELETE FROM upstream_records WHERE upstream_id = $1 AND key", values![id]).within(keys)
        };
        self.all_for(keys, delete).await?;
        let row = |&key: &&str| {
            values![id, key, theirs.id(key), theirs.get(key).map(|it| serde_json::json!(it).to_string())]
        };
        self.insert(
            "upstream_records",
            &["upstream_id, key, record_id, record"],
            keys.iter().map(row).collect(),
        )
        .await
    }

    /// For a locked game. Each key must have been saved with the upstream.
    pub async fn set_conflicts(&mut self, upstream: Uuid, keys: &BTreeSet<Key>) -> Result<()> {
        let clear =
            "UPDATE upstream_records SET in_conflict = FALSE WHERE upstream_id = $1 AND in_conflict = TRUE";
        self.run(Sql::with(clear, values![upstream])).await?;
        let mark = "UPDATE upstream_records SET in_conflict = TRUE WHERE upstream_id = $1 AND key";
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        self.all_for(&keys, |keys| Sql::with(mark, values![upstream]).within(keys)).await.map(drop)
    }

    pub async fn conflict_count(&mut self, upstream: Uuid) -> Result<usize> {
        let sql =
            "SELECT count(*) AS total FROM upstream_records WHERE upstream_id = $1 AND in_conflict = TRUE";
        self.first(Sql::with(sql, values![upstream])).await?.map_or(Ok(0), |row| row.number("total"))
    }

    pub async fn set_proposal(&mut self, upstream: Uuid, proposal: Option<Uuid>) -> Result<()> {
        self.run(Sql::with(
            "UPDATE upstreams SET proposal_id = $2 WHERE id = $1",
            values![upstream, proposal],
        ))
        .await
    }

    pub async fn delete_upstream(&mut self, upstream: Uuid) -> Result<()> {
        self.run(Sql::with("DELETE FROM upstreams WHERE id = $1", values![upstream])).await
    }
}
