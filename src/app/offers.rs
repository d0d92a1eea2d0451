//! A plan that has been shown, and may be saved later exactly as it was.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Code, Error, Planned, Result, SavedPlan, Session, limits};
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
        let (view, kept) = (write.view(), write.db.saved_plans(stable).await?);
        let most = limits::SAVED_PLANS_PER_STABLE;
        let is_full = kept.len() >= most;
        if let Some(stored) = kept.into_iter().find(|stored| stored.id == id) {
            return SavedPlan::read(&mut write.db, self.reader(), &view, stored).await;
        } else if is_full {
            let message = format!("a stable keeps at most {most} plans; delete one first");
            return Err(Error::user(Code::Limit, [], message));
        }
        let stored = StoredPlan { id, stable, name, query, plan, revision };
        write.db.save_plan(&stored).await?;
        let saved = SavedPlan::read(&mut write.db, self.reader(), &view, stored).await?;
        write.commit().await?;
        Ok(saved)
    }
}
