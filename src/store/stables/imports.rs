//! A stable's last import, and what it takes to undo it.
//!
//! The animals that it added or updated are those that still have its revision.

use crate::domain::ids::{AnimalId, StableId};
use crate::domain::stable::{Removable, Stable};
use crate::store::Result;
use crate::store::db::sql::{Reader, Row, Sql, Transaction, values};

#[derive(Debug, Clone, Copy)]
pub struct LastImport {
    pub revision: i64,
    pub added: usize,
    pub updated: usize,
}

impl Reader {
    pub async fn last_import(&mut self, stable: StableId) -> Result<Option<LastImport>> {
        let import = |row: Row| {
            Ok(LastImport {
                revision: row.get("revision")?,
                added: row.number("added")?,
                updated: row.number("updated")?,
            })
        };
        let sql =
            Sql::with("SELECT revision, added, updated FROM imports WHERE stable_id = $1", values![stable]);
        self.first(sql).await?.map(import).transpose()
    }

    pub async fn states_before_import(&mut self, stable: StableId) -> Result<Vec<(AnimalId, String)>> {
        let sql =
            Sql::with("SELECT animal_id, state FROM import_states WHERE stable_id = $1", values![stable]);
        self.all(sql).await?.iter().map(|row| Ok((row.get("animal_id")?, row.get("state")?))).collect()
    }

    /// How many animals were last changed in a revision.
    pub async fn count_of_revision(&mut self, stable: StableId, revision: i64) -> Result<usize> {
        let sql = "SELECT count(*) AS total FROM animals WHERE stable_id = $1 AND revision = $2";
        self.first(Sql::with(sql, values![stable, revision])).await?.map_or(Ok(0), |row| row.number("total"))
    }

    /// Whether an animal of a revision is the parent of one that has changed since, or the stable has later births,
    /// broods, events or saved plans.
    pub async fn has_built_on(&mut self, stable: StableId, revision: i64) -> Result<bool> {
        let children = "SELECT 1 WHERE EXISTS (SELECT 1 FROM animals child JOIN animals parent ON parent.id IN (child.sire_id, child.dam_id)
            WHERE child.stable_id = $1 AND child.revision > $2 AND +parent.revision = $2)";
        let with_table = |sql: Sql, table| {
            sql.push("OR EXISTS (SELECT 1 FROM").push(table).push("WHERE stable_id = $1 AND revision > $2)")
        };
        let sql = ["births", "broods", "events", "saved_plans"]
            .into_iter()
            .fold(Sql::with(children, values![stable, revision]), with_table);
        Ok(self.first(sql).await?.is_some())
    }
}

impl Transaction {
    /// `states` are those of the updated animals before it, as JSON.
    pub async fn save_import(
        &mut self,
        stable: StableId,
        import: LastImport,
        states: Vec<(AnimalId, String)>,
    ) -> Result<()> {
        self.forget_import(stable).await?;
        let row = values![stable, import.revision, import.added as i64, import.updated as i64];
        self.insert("imports", &["stable_id, revision, added, updated"], vec![row]).await?;
        let rows = states.into_iter().map(|(animal, state)| values![stable, animal, state]).collect();
        self.insert("import_states", &["stable_id, animal_id, state"], rows).await
    }

    pub async fn forget_import(&mut self, stable: StableId) -> Result<()> {
        self.run(Sql::with("DELETE FROM imports WHERE stable_id = $1", values![stable])).await
    }

    /// Deletes them from a locked stable, and leaves a tombstone for each.
    pub async fn remove_animals_of_revision(&mut self, stable: &Stable, revision: i64) -> Result<()> {
        let tombstones = "INSERT INTO tombstones (stable_id, revision, id, kind)
            SELECT stable_id, $3, id, $4 FROM animals WHERE stable_id = $1 AND revision = $2";
        self.run(Sql::with(
            tombstones,
            values![stable.id, revision, stable.revision, Removable::Animal.as_str()],
        ))
        .await?;
        self.run(Sql::with(
            "DELETE FROM animals WHERE stable_id = $1 AND revision = $2",
            values![stable.id, revision],
        ))
        .await
    }
}
