//! Plays the steps of a plan as simulated births.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use super::saved::just_deleted;
use super::shown::PlanChoice;
use super::step_orders::{order_for_step, settle_opposite_sexes};
use super::{Comparison, Plans};
use crate::app::animals::parent_species::note_parent_species;
use crate::app::stables::write::{Attempt, StableWrite, first_answer_is_gone};
use crate::app::{Code, Error, PlanQuery, Result, SavedPlan};
use crate::domain::breeding::{Bred, Parent, draw_sex};
use crate::domain::ids::{AnimalId, BirthId};
use crate::domain::planner::{Cast, DoneStep, Monster, Progress, Record, Setback, Witness};
use crate::domain::stable::{Animal, Birth};

pub struct Played {
    pub result: Animal,
    pub births: Vec<Birth>,
}

/// Which version of a saved plan the user was looking at.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SeenVersion {
    /// The caller does not say, and takes the plan as it is.
    Any,
    /// A [`SavedPlan::version`].
    Exactly(i64),
    /// For a page or a button from before plans had versions. It holds until the plan is planned again.
    First,
}

impl SeenVersion {
    fn check(self, saved: &SavedPlan) -> Result<()> {
        let is_current = match self {
            Self::Any => true,
            Self::Exactly(version) => version == saved.version,
            Self::First => !saved.progress.record.is_replanned,
        };
        let replaced = "the plan has been planned again since you saw it, so nothing was changed";
        if is_current { Ok(()) } else { Err(Error::user(Code::Conflict, ["version"], replaced)) }
    }
}

/// What playing some steps has saved.
struct Performance {
    /// What the one step has given, or the first result of a plan that was played to its end.
    result: Animal,
    births: Vec<Bred>,
    /// The plan's record with those steps on it.
    record: Record,
}

impl StableWrite {
    /// A new animal for a wild monster of a plan. It is not saved yet.
    async fn catch(&mut self, wild: &Monster) -> Result<Animal> {
        let sex = wild.sex.unwrap_or_else(|| draw_sex(&self.game.book, wild.species, 0));
        let tag = self.fresh_tag().await?;
        let animal = self.new_animal(tag, wild.on_arrival(&self.game.book, sex));
        if let Some(gift) =
            self.stable.playthrough.gifts.iter_mut().find(|gift| Some(gift.name.as_str()) == wild.gift())
        {
            gift.taken_as = Some(animal.id);
            self.db.save_stable(&self.stable).await?;
        }
        Ok(animal)
    }

    /// Refuses a plan that cannot be finished, even if its next step could be played.
    fn check_playable(&self, progress: &Progress) -> Result<()> {
        let Some(&setback) = progress.setbacks.iter().find(|setback| setback.is_fatal()) else {
            return Ok(());
        };
        let reason = progress.describe(&self.game.book, setback);
        Err(match setback {
            Setback::Gone { .. } => Error::user(Code::Conflict, [], reason),
            _ => Error::user(Code::CannotBreed, [], format!("{reason}; plan again")),
        })
    }

    async fn play(&mut self, progress: Progress, most_steps: usize) -> Result<Performance> {
        self.check_playable(&progress)?;
        let game = self.game.clone();
        let positions = Vec::from_iter(progress.steps_left().take(most_steps));
        // Catching the results that are not bred counts as a step after the last.
        let results_to_catch =
            if positions.len() < most_steps { progress.results_to_catch() } else { Vec::new() };
        let Progress { current: mut plan, mut animals, mut record, .. } = progress;
        let parents = positions.iter().flat_map(|&position| plan.steps[position].parents());
        let is_to_catch = |&monster: &usize| plan.monsters[monster].is_wild() && animals[monster].is_none();
        let catches = HashSet::<usize>::from_iter(parents.filter(is_to_catch)).len() + results_to_catch.len();
        self.check_room(positions.len() + catches).await?;

        let mut births = Vec::new();
        let mut reached = results_to_catch.first().copied().unwrap_or(plan.result());
        for position in positions {
            let step = plan.steps[position];
            let base = self.parent(animals[step.base].take(), &plan.monsters[step.base]).await?;
            let other_sex = base.animal.traits.sex.opposite().filter(|_| plan.hatching.is_some());
            let mate = Monster {
                sex: plan.monsters[step.mate].sex.or(other_sex),
                ..plan.monsters[step.mate].clone()
            };
            let mate = self.parent(animals[step.mate].take(), &mate).await?;
            let mut parents = [base, mate];
            for (parent, monster) in parents.iter_mut().zip(step.parents()) {
                let trained = plan.monsters[monster].train(&game.book, &mut parent.animal.traits);
                trained.map_err(|reason| Error::Internal(format!("a rehearsed step failed: {reason:?}")))?;
            }
            let order = order_for_step(&game.book, &plan, position, &mut parents)?;
            let bred = self.breed(parents, &order).await?;
            record.steps.insert(position, DoneStep::of(&bred));
            animals[step.offspring] = Some(bred.child.clone());
            if plan.hatching.is_some() {
                for (monster, parent) in step.parents().into_iter().zip(&bred.parents) {
                    animals[monster] = Some(parent.clone());
                }
                settle_opposite_sexes(&mut plan, &animals);
            }
            reached = step.offspring;
            births.push(bred);
        }
        for result in results_to_catch {
            let mut caught = self.catch(&plan.monsters[result]).await?;
            self.save(std::slice::from_mut(&mut caught)).await?;
            record.note_catch(&plan, result, caught.id);
            animals[result] = Some(caught);
        }
        let reached = if most_steps == usize::MAX { plan.result() } else { reached };
        let result = animals[reached]
            .take()
            .ok_or_else(|| Error::Internal("a rehearsed plan has no result".into()))?;
        Ok(Performance { result, births, record })
    }

    async fn parent(&mut self, at_hand: Option<Animal>, planned: &Monster) -> Result<Parent> {
        Ok(match at_hand {
            Some(animal) => Parent::from_stable(animal),
            None => Parent { animal: self.catch(planned).await?, on_record: None },
        })
    }

    async fn commit_performance(self, performance: Performance, attempt: Option<&Attempt>) -> Result<Played> {
        let result = performance.result;
        let births = Vec::from_iter(performance.births.into_iter().map(|bred| bred.birth));
        let ids =
            Vec::from_iter([result.id.uuid()].into_iter().chain(births.iter().map(|birth| birth.id.uuid())));
        self.commit_answer(attempt, &ids).await?;
        Ok(Played { result, births })
    }

    /// What an attempt made, if it is a repeat.
    async fn played_before(&mut self, attempt: Option<&Attempt>) -> Result<Option<Played>> {
        let Some(ids) = self.earlier_answer::<Uuid>(attempt).await? else { return Ok(None) };
        let (result, births) = ids.split_first().ok_or_else(first_answer_is_gone)?;
        let result = self.animals(&[(*result).into()]).await?.pop().ok_or_else(first_answer_is_gone)?;
        let births: Vec<BirthId> = births.iter().map(|&id| id.into()).collect();
        Ok(Some(Played { result, births: self.earlier_births(&births).await? }))
    }
}

impl Plans<'_> {
    /// Plans, then catches, raises and breeds: all or nothing.
    pub async fn play(&self, query: &PlanQuery, key: Option<&str>) -> Result<Played> {
        self.writer()?;
        let attempt = Attempt::new(key, &("planPlay", query))?;
        // A repeat is answered before planning, which would now find the animals used up.
        if let (Some(stable), Some(_)) = (&query.stable, &attempt) {
            let mut write =
                self.stables().begin_on(stable.into()).await.map_err(|error| error.within("plan"))?;
            if let Some(played) = write.played_before(attempt.as_ref()).await? {
                return Ok(played);
            }
        }
        let planned = self.search(query, Comparison::None).await.map_err(|error| error.within("plan"))?;
        let (view, plan) = planned.chosen(PlanChoice::Index(0))?;
        let mut write = self.stables().begin(view.stable.id).await?;
        if let Some(played) = write.played_before(attempt.as_ref()).await? {
            return Ok(played);
        } else if write.game.revision != view.game.revision {
            return Err(Error::user(Code::Conflict, [], "the game's rules have just changed; try again"));
        }
        let owned = Vec::from_iter(plan.monsters.iter().filter_map(Monster::animal));
        let mut owned = write.animals(&owned).await?;
        note_parent_species(&mut write.db, owned.iter_mut().collect()).await?;
        let named: HashMap<AnimalId, Animal> = owned.into_iter().map(|animal| (animal.id, animal)).collect();
        let cast = Cast { named, ..Cast::default() };
        let progress =
            Progress::of(&view.game.book, plan, &planned.query.goal(view, plan), Record::default(), &cast);
        let performance = write.play(progress, usize::MAX).await?;
        write.credit_births(&performance.births, None, Witness::User).await?;
        write.commit_performance(performance, attempt.as_ref()).await
    }

    /// Plays what is left of a saved plan: all or nothing.
    pub async fn play_saved_plan(
        &self,
        reference: &str,
        seen: SeenVersion,
        key: Option<&str>,
    ) -> Result<Played> {
        self.play_saved(reference, None, seen, key).await
    }

    /// Plays the next step of a saved plan, which must be `step`, counted from 1, so that a second click does
    /// not play the one after. The result is that step's offspring.
    pub async fn play_step(
        &self,
        reference: &str,
        step: i32,
        seen: SeenVersion,
        key: Option<&str>,
    ) -> Result<Played> {
        self.play_saved(reference, Some(step), seen, key).await
    }

    async fn play_saved(
        &self,
        reference: &str,
        step: Option<i32>,
        seen: SeenVersion,
        key: Option<&str>,
    ) -> Result<Played> {
        let own = self.own_saved(reference).await?;
        let attempt = match (step, seen) {
            (_, SeenVersion::Exactly(version)) => {
                Attempt::new(key, &("savedPlanVersion", own.id, step, version))?
            }
            (None, _) => Attempt::new(key, &("savedPlanPlay", own.id))?,
            (Some(step), _) => Attempt::new(key, &("savedPlanStep", own.id, step))?,
        };
        let mut write = self.stables().begin(own.stable).await?;
        if let Some(played) = write.played_before(attempt.as_ref()).await? {
            return Ok(played);
        }
        let saved = write.saved_plan(own.id).await?;
        seen.check(&saved)?;
        let next = saved.progress.next_number().map(|number| number as i32);
        if step.is_some() && step != next {
            let message = next
                .map_or("every step of the plan is done".into(), |next| format!("the next step is {next}"));
            return Err(Error::user(Code::Conflict, ["step"], message));
        }
        let performance = write.play(saved.progress, step.map_or(usize::MAX, |_| 1)).await?;
        let stored = write.db.saved_plan(write.stable.account, own.id).await?.ok_or_else(just_deleted)?;
        if !write.game.book.counts_eggs() {
            write.save_with_record(&stored, &performance.record).await?;
        }
        write.credit_births(&performance.births, Some(own.id), Witness::User).await?;
        write.commit_performance(performance, attempt.as_ref()).await
    }
}
