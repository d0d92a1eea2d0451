//! A plan that has been shown, and may be saved later exactly as it was.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Planned, Result, SavedPlan, Session};
use crate::formats::saved_plan;
use crate::model::Kind;
use crate::store::StoredPlan;

/// It is stored as JSON, so fields may only be added, with a default. It must never come from a user.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PlanOffer {
    /// Of the saved plan that it becomes, so that it becomes only one.
    id: Uuid,
    stable: Uuid,
    name: String,
    query: String,
    plan: String,
    /// The stable's, so that births between the offer and its saving count toward the plan.
    revision: i64,
}

impl Planned {
    /// The cheapest plan, if it has steps that a stable can tick off.
    pub fn offer(&self) -> Option<PlanOffer> {
        let (stable, book) = (&self.stable.as_ref()?.stable, &self.game.book);
        let plan = self.answer.as_ref().ok()?.first()?;
        (book.kind == Kind::Synthesis && !plan.steps.is_empty()).then(|| PlanOffer {
            id: Uuid::now_v7(),
            stable: stable.id,
            name: book[plan.monsters[plan.result()].species].name.clone(),
            query: serde_json::json!(self.query).to_string(),
            plan: saved_plan::write(&self.game, plan),
            revision: stable.revision,
        })
    }
}

impl Session {
    /// Saves the plan, or gives it as it stands if it is saved already.
    pub async fn accept_offer(&self, offer: PlanOffer) -> Result<SavedPlan> {
        let PlanOffer { id, stable, name, query, plan, revision } = offer;
        let mut write = self.begin(stable).await?;
        if let Some(stored) = write.db.saved_plan(self.reader(), id).await? {
            let view = write.view();
            return SavedPlan::read(&mut write.db, self.reader(), &view, stored).await;
        }
        let (planned_revision, revision) = (revision, write.stable.revision);
        write.commit_plan(StoredPlan { id, stable, name, query, plan, planned_revision, revision }).await
    }
}
