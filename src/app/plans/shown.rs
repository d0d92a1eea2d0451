//! Saving a plan. Every door names the plan that it has shown, and one function stores it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::followed::Followed;
use super::{Comparison, Plans};
use crate::app::error::Mistakes;
use crate::app::games::check_has_no_castes;
use crate::app::stables::write::{Attempt, StableWrite};
use crate::app::{Code, Error, PlanQuery, Planned, Result, SavedPlan, StableView, limits};
use crate::domain::formats::saved_plan;
use crate::domain::game::Game;
use crate::domain::ids::{BirthId, SavedPlanId, StableId};
use crate::domain::names::MAX_NAME_CHARS;
use crate::domain::planner::eggs::Hatching;
use crate::domain::planner::{Objective, Plan};
use crate::store::StoredPlan;

/// A plan as it was shown, which may be saved much later.
///
/// It is stored as JSON, so fields may only be added, with a default. It must never come from a user.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShownPlan {
    /// The id of the saved plan that it becomes, so that it becomes only one.
    pub(super) id: SavedPlanId,
    stable: StableId,
    pub(super) name: String,
    query: String,
    plan: String,
    /// The stable's revision when the search began. Later births count toward the plan.
    revision: i64,
}

/// Which of a request's plans is meant.
#[derive(Debug, Clone, Copy)]
pub enum PlanChoice<'a> {
    /// Its position in the answer, from 0. A second search may have another plan there.
    Index(i32),
    /// Its [`plan_fingerprint`].
    Fingerprint(&'a str),
}

/// Tells a plan from any other. The bound and the assumptions are left out, as they vary with a search's time.
pub fn plan_fingerprint(game: &Game, plan: &Plan) -> String {
    hex::encode(Sha256::digest(saved_plan::write(
        game,
        &Plan {
            lower_bound: 0.0,
            assumptions: Vec::new(),
            hatching: plan.hatching.clone().map(Hatching::without_proofs),
            ..plan.clone()
        },
    )))
}

impl Planned {
    /// One plan of the answer, with the stable that it is for.
    pub(super) fn chosen(&self, choice: PlanChoice<'_>) -> Result<(&StableView, &Plan)> {
        check_has_no_castes(&self.game, "plans that can be saved or played")?;
        let no_stable = || Error::user(Code::Invalid, ["plan", "stable"], "the plan needs a stable");
        let stable = self.stable.as_ref().ok_or_else(no_stable)?;
        let plan = match choice {
            PlanChoice::Index(index) => {
                let plans = (self.answer.as_ref())
                    .map_err(|unreachable| Error::user(Code::CannotBreed, ["plan"], &unreachable.reason))?;
                let missing = format!("index must be below {}, the number of plans", plans.len());
                let plan = usize::try_from(index).ok().and_then(|index| plans.get(index));
                plan.ok_or_else(|| Error::user(Code::Invalid, ["index"], missing))?
            }
            PlanChoice::Fingerprint(shown) => {
                let changed = "the answer has changed since it was shown, so nothing was saved";
                let plan =
                    self.answer.iter().flatten().find(|plan| plan_fingerprint(&self.game, plan) == shown);
                plan.ok_or_else(|| Error::user(Code::Conflict, ["fingerprint"], changed))?
            }
        };
        Ok((stable, plan))
    }

    /// The name defaults to the target's.
    pub(super) fn shown(&self, choice: PlanChoice<'_>, name: Option<String>) -> Result<ShownPlan> {
        let (view, plan) = self.chosen(choice)?;
        Ok(ShownPlan {
            id: SavedPlanId::generate(),
            stable: view.stable.id,
            name: name.unwrap_or_else(|| format!("{:.MAX_NAME_CHARS$}", plan.targets(&self.game.book))),
            query: serde_json::json!(self.query).to_string(),
            plan: saved_plan::write(&self.game, plan),
            revision: view.stable.revision,
        })
    }

    /// The cheapest plan, if it has something that a stable can tick off.
    pub fn offer(&self) -> Option<ShownPlan> {
        let (_, plan) = self.chosen(PlanChoice::Index(0)).ok()?;
        let is_owned_already = plan.monsters.iter().all(|monster| monster.animal().is_some());
        self.shown(PlanChoice::Index(0), None).ok().filter(|_| !is_owned_already)
    }
}

impl StableWrite {
    /// Stores a plan, in place of the one that has its id if there is one.
    pub(super) async fn store_plan(&mut self, shown: ShownPlan) -> Result<SavedPlan> {
        let ShownPlan { id, stable, name, query, plan, revision: planned_revision } = shown;
        let stored =
            StoredPlan { id, stable, name, query, plan, planned_revision, revision: self.stable.revision };
        let mut followed = Followed::parse(&self.game, stored)?;
        let view = self.view();
        let mut reader = self.reader(&view);
        let (replaced, others): (Vec<_>, Vec<_>) =
            reader.plans().await?.into_iter().partition(|other| other.stored.id == id);
        followed.record.is_replanned = !replaced.is_empty();

        let births = reader.db.births_since(&view.stable, planned_revision).await?;
        let births = reader.with_animals(births).await?;
        let taken: HashSet<BirthId> =
            others.iter().flat_map(|other| other.record.steps.values()).map(|done| done.birth).collect();
        if followed.plan.hatching.is_none() {
            followed.record.catch_up(&followed.plan, &births, &taken);
        }

        self.save_with_record(&followed.stored, &followed.record).await?;
        self.check_plan_count().await?;
        self.saved_plan(id).await
    }

    /// For after a plan has been saved.
    pub(in crate::app) async fn check_plan_count(&mut self) -> Result<()> {
        let most = limits::SAVED_PLANS_PER_STABLE;
        if self.db.saved_plans(self.stable.id).await?.len() <= most {
            return Ok(());
        }
        Err(Error::user(Code::Limit, [], format!("a stable keeps at most {most} plans; delete one first")))
    }
}

impl Plans<'_> {
    /// Saves a plan exactly as it was shown, or gives it as it stands if it is saved already.
    pub async fn save_shown(&self, shown: ShownPlan) -> Result<SavedPlan> {
        let mut write = self.stables().begin(shown.stable).await?;
        if write.db.saved_plan(write.stable.account, shown.id).await?.is_some() {
            return write.saved_plan(shown.id).await;
        }
        let saved = write.store_plan(shown).await?;
        write.commit().await?;
        Ok(saved)
    }

    /// Searches, and saves the chosen plan of the answer. The name defaults to the target's.
    pub async fn save(
        &self,
        query: &PlanQuery,
        choice: PlanChoice<'_>,
        name: Option<&str>,
        key: Option<&str>,
    ) -> Result<SavedPlan> {
        self.save_from(query, None, choice, name, key).await
    }

    /// As [`Self::save`], but with no search if there is a link to the answer.
    pub async fn save_from(
        &self,
        query: &PlanQuery,
        link: Option<&str>,
        choice: PlanChoice<'_>,
        name: Option<&str>,
        key: Option<&str>,
    ) -> Result<SavedPlan> {
        self.writer()?;
        let mut mistakes = Mistakes::default();
        let checked_name = name.and_then(|name| mistakes.text("name", name));
        let attempt = match choice {
            PlanChoice::Fingerprint(shown) => {
                // The first release's site counted steps, and today's counts battles. The objective is left out so
                // that a form sent to that release is still known as a repeat. The fingerprint tells it anyway.
                let query = PlanQuery { objective: Objective::Steps, ..query.clone() };
                Attempt::new(key, &("shownPlanSave", query, shown, name))?
            }
            PlanChoice::Index(index) => {
                mistakes.number("index", index, 0..=limits::PLANS_PER_REQUEST - 1);
                Attempt::new(key, &("planSave", query, index, name))?
            }
        };
        mistakes.check()?;
        let planned = match link {
            Some(link) => self.linked(link).await?,
            None => self.search(query, Comparison::None).await.map_err(|error| error.within("plan"))?,
        };
        let shown = planned.shown(choice, checked_name);
        let Some(view) = &planned.stable else { return self.save_shown(shown?).await };

        let mut write = self.stables().begin(view.stable.id).await?;
        // A repeat is answered whatever its own search has found.
        if let Some(&[id]) = write.earlier_answer::<SavedPlanId>(attempt.as_ref()).await?.as_deref() {
            return write.saved_plan(id).await;
        }
        let saved = write.store_plan(shown?).await?;
        write.commit_answer(attempt.as_ref(), &[saved.id]).await?;
        Ok(saved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::{BirthOrder, Caller, ImportOrder};
    use crate::testing::scratch_app;

    #[tokio::test]
    async fn a_birth_during_the_search_counts_toward_the_plan() {
        let (_folder, app) = scratch_app().await;
        let session = app.session(Caller::Local);
        let order = ImportOrder { stable: "s".into(), game: Some("dwm2".into()), ..ImportOrder::default() };
        let csv = "id,sire,dam,species,sex,level\nbull,,,BullBird,F,10\nmetal,,,Metaly,M,10";
        session.studbooks().import(csv.into(), &order, &|_| ()).await.unwrap();

        let query = PlanQuery { target: "RainHawk".into(), stable: Some("s".into()), ..PlanQuery::default() };
        let planned = session.plans().search(&query, Comparison::None).await.unwrap();
        let order = BirthOrder::default();
        session.births().record("s/bull".into(), Some("s/metal".into()), &order, None).await.unwrap();
        let saved = session.plans().save_shown(planned.offer().unwrap()).await.unwrap();
        assert_eq!((saved.progress.next_step(), saved.progress.setbacks), (Some(1), vec![]));
    }
}
