//! A plan that has been shown, and may be saved later exactly as it was.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::error::Mistakes;
use super::write::Attempt;
use super::{Code, Error, PlanQuery, Planned, Result, SavedPlan, Session};
use crate::formats::saved_plan;
use crate::model::{Game, Kind};
use crate::planner::Plan;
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

/// Names a plan for a door that cannot keep an offer. The bound is left out, as it varies with a search's time.
pub fn plan_fingerprint(game: &Game, plan: &Plan) -> String {
    hex::encode(Sha256::digest(saved_plan::write(game, &Plan { lower_bound: 0, ..plan.clone() })))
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
    /// Plans again, and saves the plan with the [`plan_fingerprint`] `shown`, or none. Gives its id.
    pub async fn save_shown_plan(
        &self,
        query: &PlanQuery,
        shown: &str,
        name: Option<&str>,
        key: Option<&str>,
    ) -> Result<Uuid> {
        self.writer()?;
        let attempt = Attempt::new(key, &("shownPlanSave", query, shown, name))?;
        let mut mistakes = Mistakes::default();
        let name = name.and_then(|name| mistakes.text("name", name));
        mistakes.check()?;
        let planned = self.plan(query).await?;
        let index =
            planned.answer.iter().flatten().position(|it| plan_fingerprint(&planned.game, it) == shown);

        let mut write = self.begin_on(query.stable.as_deref().unwrap_or_default()).await?;
        // A repeat is answered whatever its own search has found.
        if let Some(&[id]) = write.earlier_answer(attempt.as_ref()).await?.as_deref() {
            return Ok(id);
        }
        let changed = "the answer has changed since it was shown, so nothing was saved; this is the new one";
        let chosen = planned.chosen(index.ok_or_else(|| Error::user(Code::Conflict, [], changed))?)?;
        let stored = write.stored_plan(&chosen, name);
        write.db.save_plan(&stored).await?;
        write.check_plan_count().await?;
        write.commit_answer(attempt.as_ref(), &[stored.id]).await?;
        Ok(stored.id)
    }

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
