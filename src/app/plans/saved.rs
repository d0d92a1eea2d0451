//! Plans that are kept in a stable, and how each stands.

use std::collections::HashSet;
use std::sync::Arc;

use super::Plans;
use super::followed::{Followed, StableReader};
use super::holdings::most_animals;
use super::warnings::{self, Rivals};
use crate::app::error::Mistakes;
use crate::app::stables::sources::gifts_left;
use crate::app::stables::write::StableWrite;
use crate::app::{Code, Error, GamePlan, PlanQuery, Result, StableView, limits};
use crate::domain::ids::{AnimalId, BirthId, SavedPlanId};
use crate::domain::names::{list, quote};
use crate::domain::planner::Terms;
use crate::domain::planner::{Cast, Plan, Progress, rounded};
use crate::domain::stable::{Animal, Removable};
use crate::store::StoredPlan;

pub struct SavedPlan {
    pub id: SavedPlanId,
    pub name: String,
    /// Changes whenever the plan is planned again, so that a tick can name the plan that its user saw.
    pub version: i64,
    pub stable: StableView,
    /// As it was made. `progress` has it as it is to be played now.
    pub plan: Arc<GamePlan>,
    pub progress: Progress,
    /// What the player should know, although the plan can be played.
    pub warnings: Vec<String>,
    /// The request that it answers.
    pub(super) query: PlanQuery,
}

/// What becomes of a request to take away an animal that a saved plan needs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum IfNeeded {
    Refuse,
    Proceed,
}

impl IfNeeded {
    pub fn refusing(is_refused: bool) -> Self {
        if is_refused { Self::Refuse } else { Self::Proceed }
    }
}

impl SavedPlan {
    /// What has gone wrong since the plan was made. Without a problem, ticks alone finish it.
    pub fn problems(&self) -> Vec<String> {
        let describe = |&setback| self.progress.describe(&self.plan.game.book, setback);
        self.progress.setbacks.iter().map(describe).collect()
    }

    /// What its open steps and their catches are expected to cost.
    pub fn expected_cost_left(&self) -> f64 {
        self.progress.expected_cost_left(self.query.breed_cost.into(), self.query.catch_cost.into())
    }

    /// A sentence on a plan that [`Plans::cheaper_than`] has found.
    pub fn describe_cheaper(&self, cheaper: &Plan) -> String {
        format!(
            "With what you have now there is a cheaper plan: it is expected to cost {}, and the rest of this one {}.",
            rounded(cheaper.costs()[0]),
            rounded(self.expected_cost_left())
        )
    }

    /// The animals at hand that its open steps count on.
    pub fn needed_animals(&self) -> Vec<&Animal> {
        self.progress.needed_animals(&self.plan.plan)
    }

    pub fn needs(&self, animal: AnimalId) -> bool {
        self.needed_animals().iter().any(|needed| needed.id == animal)
    }

    /// Whether it needs the child of a birth that is not one of its own steps, which would merely open again.
    pub fn is_harmed_by_undoing(&self, birth: BirthId) -> bool {
        let is_own = self.progress.record.steps.values().any(|done| done.birth == birth);
        !is_own && self.needed_animals().iter().any(|needed| needed.birth == Some(birth))
    }
}

/// The end of a sentence about an animal: `needed by the saved plan "Frog"`.
pub fn needed_by(plans: &[&SavedPlan]) -> String {
    let noun = if plans.len() == 1 { "plan" } else { "plans" };
    format!("needed by the saved {noun} {}", list(plans.iter().map(|plan| quote(&plan.name)), "and"))
}

impl StableReader<'_> {
    /// How the stable's plans stand, oldest first: all of them, or `only` one.
    pub async fn saved_plans(&mut self, only: Option<SavedPlanId>) -> Result<Vec<SavedPlan>> {
        let plans = self.plans().await?;
        let owned =
            plans.iter().flat_map(|followed| &followed.plan.monsters).filter_map(|monster| monster.animal());
        let caught = plans.iter().flat_map(|followed| followed.record.caught_results());
        let reserved: HashSet<AnimalId> = owned.chain(caught).collect();
        let mut saved = Vec::new();
        for followed in plans.iter().filter(|followed| only.is_none_or(|id| id == followed.stored.id)) {
            saved.push(self.standing(followed.clone(), &reserved).await?);
        }
        if !saved.is_empty() {
            self.add_warnings(&mut saved, &plans).await?;
        }
        Ok(saved)
    }

    async fn add_warnings(&mut self, saved: &mut [SavedPlan], all: &[Followed]) -> Result<()> {
        let stable = &self.view.stable;
        let gifts_left = gifts_left(self.db, stable).await?;
        let active = match stable.playthrough.farm_size {
            Some(_) => self.db.active_ids(stable.id, limits::ANIMALS_PER_PLAN as u32).await?,
            None => Vec::new(),
        };
        let rivals = Rivals::new(all);
        for saved in saved.iter_mut().filter(|saved| !saved.progress.is_done()) {
            let progress = &saved.progress;
            let mut found =
                Vec::from_iter(warnings::about_farm(&progress.remainder(), &stable.playthrough, &active));
            let about_animal =
                |animal: &Animal| rivals.about_animal(animal.id, &animal.to_string(), Some(saved.id));
            found.extend(saved.needed_animals().into_iter().filter_map(about_animal));
            for monster in progress.monsters_to_get().map(|monster| &progress.current.monsters[monster]) {
                found.extend(
                    warnings::about_lost_gift(monster, &gifts_left)
                        .or_else(|| rivals.about_gift(monster, Some(saved.id))),
                );
            }
            saved.warnings = found;
        }
        Ok(())
    }

    /// The `reserved` animals belong to some plan, so no tick may use one as a catch.
    async fn standing(&mut self, mut followed: Followed, reserved: &HashSet<AnimalId>) -> Result<SavedPlan> {
        self.bring_up_to_date(&mut followed, &HashSet::new()).await?;
        let view = self.view;
        let query = followed.query()?;
        let named = self.animals_by_id(&Vec::from_iter(followed.named_animals())).await?;
        let Followed { stored, plan, record } = followed;

        // In a plan that counts eggs, a new animal can take the part of a bred monster too, and stays free for other plans.
        let counts_eggs = plan.hatching.is_some();
        let wild = plan
            .monsters
            .iter()
            .filter(|monster| monster.is_wild() || counts_eggs && monster.animal().is_none());
        let species: HashSet<_> = wild.map(|monster| view.game.species_id(monster.species)).collect();
        // A plan that is only a catch uses nothing up, and stays done when its result goes on to breed.
        let is_only_a_catch = plan.steps.is_empty();
        let most = most_animals(&view.game.book) as u32;
        let species = Vec::from_iter(species);
        let mut newcomers = self.db.newcomers(&stored, &species, is_only_a_catch, most).await?;
        newcomers.retain(|id| {
            (is_only_a_catch || counts_eggs || !reserved.contains(id))
                && !query.keep.contains(&id.to_string())
        });
        let from_save = view.stable.playthrough.places.iter().map(|&(id, _)| id).collect();
        let cast = Cast { named, newcomers: self.animals(&newcomers).await?, from_save };

        let goal = query.goal(view, &plan);
        let plan = Plan { terms: Terms::of(&goal), ..plan };
        let progress = Progress::of(&view.game.book, &plan, &goal, record, &cast);
        Ok(SavedPlan {
            id: stored.id,
            name: stored.name,
            version: stored.planned_revision,
            stable: view.clone(),
            plan: Arc::new(GamePlan { game: view.game.clone(), plan, listed_animals: Arc::default() }),
            progress,
            warnings: Vec::new(),
            query,
        })
    }
}

impl StableWrite {
    pub(super) async fn saved_plan(&mut self, id: SavedPlanId) -> Result<SavedPlan> {
        let view = self.view();
        self.reader(&view).saved_plans(Some(id)).await?.pop().ok_or_else(just_deleted)
    }

    pub(in crate::app) async fn saved_plans(&mut self) -> Result<Vec<SavedPlan>> {
        let view = self.view();
        self.reader(&view).saved_plans(None).await
    }

    /// A sentence for each of these animals that a saved plan needs.
    pub(in crate::app) async fn needs_for(&mut self, animals: &[&Animal]) -> Result<Vec<String>> {
        let plans = if animals.is_empty() { Vec::new() } else { self.saved_plans().await? };
        let need_for = |animal: &&Animal| {
            let needing = Vec::from_iter(plans.iter().filter(|plan| plan.needs(animal.id)));
            (!needing.is_empty()).then(|| format!("{animal} is {}", needed_by(&needing)))
        };
        Ok(animals.iter().filter_map(need_for).collect())
    }

    /// For before animals are retired or removed. The mistake is put down to the option `unlessNeeded`.
    pub(in crate::app) async fn check_not_needed(
        &mut self,
        animals: &[&Animal],
        policy: IfNeeded,
    ) -> Result<()> {
        let mut mistakes = Mistakes::default();
        if policy == IfNeeded::Refuse {
            for need in self.needs_for(animals).await? {
                mistakes.note(Code::Conflict, "unlessNeeded", need);
            }
        }
        mistakes.check()
    }

    /// As [`Self::check_not_needed`], for before a birth is undone.
    pub(in crate::app) async fn check_young_not_needed(
        &mut self,
        birth: BirthId,
        policy: IfNeeded,
    ) -> Result<()> {
        let plans = if policy == IfNeeded::Refuse { self.saved_plans().await? } else { Vec::new() };
        let harmed = Vec::from_iter(plans.iter().filter(|plan| plan.is_harmed_by_undoing(birth)));
        if harmed.is_empty() {
            return Ok(());
        }
        Err(Error::user(Code::Conflict, ["unlessNeeded"], format!("the child is {}", needed_by(&harmed))))
    }
}

impl Plans<'_> {
    async fn read_saved(&self, view: &StableView, only: Option<SavedPlanId>) -> Result<Vec<SavedPlan>> {
        let _turn = self.list_turn().await;
        let mut db = self.store().snapshot().await?;
        StableReader { db: &mut db, account: self.reader(), view }.saved_plans(only).await
    }

    /// Oldest first.
    pub async fn list_saved(&self, stable: &StableView) -> Result<Vec<SavedPlan>> {
        self.read_saved(stable, None).await
    }

    pub async fn find_saved(&self, reference: &str) -> Result<Option<SavedPlan>> {
        let Some(id) = SavedPlanId::parse(reference) else { return Ok(None) };
        let Some(stored) = self.store().read().await?.saved_plan(self.reader(), id).await? else {
            return Ok(None);
        };
        let Some(stable) = self.stables().with_ids(&[stored.stable]).await?.pop() else { return Ok(None) };
        Ok(self.read_saved(&stable, Some(id)).await?.pop())
    }

    /// For a change to the saved plan that the input's `savedPlan` names.
    pub(super) async fn own_saved(&self, reference: &str) -> Result<StoredPlan> {
        let account = self.writer()?;
        let unknown = || {
            Error::user(Code::NotFound, ["savedPlan"], format!("you have no saved plan {}", quote(reference)))
        };
        let id = SavedPlanId::parse(reference).ok_or_else(unknown)?;
        self.store().read().await?.saved_plan(account, id).await?.ok_or_else(unknown)
    }

    pub async fn delete_saved(&self, reference: &str) -> Result<SavedPlanId> {
        let saved = self.own_saved(reference).await?;
        let mut write = self.stables().begin(saved.stable).await?;
        write.db.saved_plan(write.stable.account, saved.id).await?.ok_or_else(just_deleted)?;
        write.db.remove(&write.stable, Removable::Plan, saved.id).await?;
        write.commit().await?;
        Ok(saved.id)
    }
}

pub(super) fn just_deleted() -> Error {
    Error::user(Code::NotFound, ["savedPlan"], "the saved plan has just been deleted")
}
