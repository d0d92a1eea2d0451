//! Plans that are kept in a stable.

use uuid::Uuid;

use super::Result;
use super::sql::{Db, Row, Sql, values};

pub struct StoredPlan {
    pub id: Uuid,
    pub stable: Uuid,
    pub name: String,
    pub query: String,
    pub plan: String,
    /// The stable's revision when it was planned, and when it was saved.
    pub planned_revision: i64,
    pub revision: i64,
}

pub(super) fn stored_plan(row: &Row) -> Result<StoredPlan> {
    Ok(StoredPlan {
        id: row.get("id")?,
        stable: row.get("stable_id")?,
        name: row.get("name")?,
        query: row.get("query")?,
        plan: row.get("plan")?,
        planned_revision: row.get("planned_revision")?,
        revision: row.get("revision")?,
    })
}

impl Db {
    pub async fn saved_plan(&mut self, account: Uuid, id: Uuid) -> Result<Option<StoredPlan>> {
        let sql = "SELECT p.* FROM saved_plans p JOIN stables s ON s.id = p.stable_id WHERE (s.account_id = $1 OR s.published) AND p.id = $2";
        self.first(Sql::with(sql, values![account, id])).await?.as_ref().map(stored_plan).transpose()
    }

    pub async fn saved_plans(&mut self, stable: Uuid) -> Result<Vec<StoredPlan>> {
        let sql = Sql::with("SELECT * FROM saved_plans WHERE stable_id = $1 ORDER BY id", values![stable]);
        self.all(sql).await?.iter().map(stored_plan).collect()
    }

    pub async fn save_plan(&mut self, saved: &StoredPlan) -> Result<()> {
        let StoredPlan { id, stable, name, query, plan, planned_revision, revision } = saved;
        let row =
            values![*id, *stable, name.as_str(), query.as_str(), plan.as_str(), *planned_revision, *revision];
        self.upsert(
            "saved_plans",
            &["id, stable_id, name, query, plan, planned_revision, revision"],
            vec![row],
        )
        .await
    }
}
