//! Planning the request of a saved plan again, from the stable as it is now.

use super::shown::PlanChoice;
use super::{Comparison, Plans};
use crate::app::{Error, GamePlan, PlanQuery, Planned, Result, SavedPlan};
use crate::domain::ids::AnimalId;
use crate::domain::planner::litters::TOLERANCE;
use crate::domain::planner::{MAX_STEPS, Plan};
use crate::domain::stable::{Animal, Status};

impl Plans<'_> {
    /// Replaces a saved plan by the cheapest for the same request. A plan that is done stays as it is.
    pub async fn replan(&self, reference: &str) -> Result<SavedPlan> {
        let stored = self.own_saved(reference).await?;
        let old = self.stables().begin(stored.stable).await?.saved_plan(stored.id).await?;
        if old.progress.is_done() {
            return Ok(old);
        }
        let planned = self.search_again(&old).await?;
        let mut shown = planned.shown(PlanChoice::Index(0), Some(stored.name))?;
        shown.id = stored.id;

        let mut write = self.stables().begin(stored.stable).await?;
        let old = write.saved_plan(stored.id).await?;
        if old.progress.is_done() {
            return Ok(old);
        }
        let saved = write.store_plan(shown).await?;
        write.commit().await?;
        Ok(saved)
    }

    /// For a plan that counts eggs: a plan from the stable as it is now, if that costs less than what is left of the
    /// saved one. A lucky egg or a near miss can make it so.
    pub async fn cheaper_than(&self, saved: &SavedPlan) -> Result<Option<Plan>> {
        let progress = &saved.progress;
        if progress.current.hatching.is_none() || progress.is_done() || progress.is_broken() {
            return Ok(None);
        }
        let cost_left = saved.expected_cost_left();
        let planned = match self.search_again(saved).await {
            // The game may have lost a name that the request has. The saved plan still stands.
            Err(Error::Refused(_)) => return Ok(None),
            planned => planned?,
        };
        Ok(planned.answer.into_iter().flatten().find(|plan| plan.costs()[0] < cost_left - TOLERANCE))
    }

    async fn search_again(&self, old: &SavedPlan) -> Result<Planned> {
        let mut request = old.query.clone();
        // The plan knows its targets by id, and a curator may have renamed them.
        let GamePlan { game, plan, .. } = &*old.plan;
        let targets = [&mut request.target]
            .into_iter()
            .chain(request.also_wanted.iter_mut().map(|wanted| &mut wanted.target));
        for (target, (result, _)) in targets.zip(plan.results()) {
            target.clone_from(&game.book[plan.monsters[result].species].name);
        }
        let mut query = PlanQuery { count: 1, keep: Vec::new(), require: Vec::new(), ..request.clone() };
        let kept = self.animals_named(&request.keep).await?;
        let at_hand = kept.iter().filter(|animal| animal.status == Status::Active);
        query.keep.extend(at_hand.map(|animal| animal.id.to_string()));
        let required = self.animals_named(&request.require).await?;
        let mut has_lost_one = required.len() < request.require.len();
        for animal in required {
            let part = plan.monsters.iter().position(|monster| monster.animal() == Some(animal.id));
            // Where parents live on, one that has done its part need not breed again.
            let descendant =
                part.filter(|_| plan.hatching.is_some()).and_then(|part| old.progress.heir_of(part));
            match self.heir_of(descendant.cloned().unwrap_or(animal)).await? {
                Some(heir) => query.require.push(heir.to_string()),
                None => has_lost_one = true,
            }
        }
        let mut planned = self.search(&query, Comparison::None).await?;
        // An animal that is away now may be back for the next replan, so the stored request stays whole.
        planned.query = request;
        for plan in planned.answer.iter_mut().flatten().filter(|_| has_lost_one) {
            plan.assumptions
                .push("A required monster has left the stable, so the plan does without it.".into());
        }
        Ok(planned)
    }

    /// A stored request names its animals by id.
    async fn animals_named(&self, references: &[String]) -> Result<Vec<Animal>> {
        let ids = Vec::from_iter(references.iter().filter_map(|reference| AnimalId::parse(reference)));
        self.animals().with_ids(&ids).await
    }

    /// The animal if it is at hand, or else the one at hand that it has been bred into.
    async fn heir_of(&self, mut animal: Animal) -> Result<Option<AnimalId>> {
        for _ in 0..MAX_STEPS {
            if animal.status != Status::Consumed {
                break;
            }
            let birth = self.store().read().await?.birth_by(animal.id).await?;
            let Some(birth) = birth else { break };
            let Some(child) = self.animals().offspring(&[birth.id]).await?.pop() else { break };
            animal = child;
        }
        Ok((animal.status == Status::Active).then_some(animal.id))
    }
}
