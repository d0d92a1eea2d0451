//! Plans that are kept in a stable.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object, Result};

use super::plan::{Plan, PlanStep};
use crate::app;
use crate::domain::planner::instructions;
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::stables::animal::Animal;
use crate::doors::graphql::stables::birth::Birth;
use crate::doors::graphql::stables::stable::Stable;
use crate::doors::graphql::{loader, session};

pub struct SavedPlan(Arc<app::SavedPlan>);

impl From<app::SavedPlan> for SavedPlan {
    fn from(saved: app::SavedPlan) -> Self {
        Self(Arc::new(saved))
    }
}

/// How a saved plan stands.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum SavedPlanState {
    /// There is more to do.
    Open,
    /// The result is there, and has the plus, the sex and the skills that were asked for.
    Done,
    /// It cannot reach its goal as things stand. Mend what `problems` names, or plan it again.
    Broken,
}

fn player(saved: &app::SavedPlan, monster: usize) -> Option<Animal> {
    saved.progress.animals[monster].clone().map(Animal::from)
}

/// A plan that is kept in a stable. It ticks itself off as births are recorded.
#[Object]
impl SavedPlan {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Changes whenever it is planned again. Give it to `savedPlanStep`, to play just the step that you saw.
    async fn version(&self) -> ID {
        self.0.version.to_string().into()
    }

    /// The stable that keeps it.
    async fn stable(&self) -> Stable {
        Stable(self.0.stable.clone())
    }

    /// The plan as it was made.
    async fn plan(&self) -> Plan {
        Plan(self.0.plan.clone())
    }

    /// How it stands.
    async fn state(&self) -> SavedPlanState {
        match &self.0.progress {
            progress if progress.is_done() => SavedPlanState::Done,
            progress if progress.is_broken() => SavedPlanState::Broken,
            _ => SavedPlanState::Open,
        }
    }

    /// Its steps, with what has been done of each.
    async fn steps(&self) -> Vec<SavedStep> {
        (0..self.0.plan.plan.steps.len()).map(|step| SavedStep(self.0.clone(), step)).collect()
    }

    /// The first step that is not done.
    async fn next_step(&self) -> Option<SavedStep> {
        Some(SavedStep(self.0.clone(), self.0.progress.next_step()?))
    }

    /// What has gone wrong in any step or for the goal, with the stable and the rules as they are now. If there
    /// is nothing, its open steps can be played as they stand.
    async fn problems(&self) -> Vec<String> {
        self.0.problems()
    }

    /// What does not stop it, but should be known: that the farm is too small, or that another saved plan needs
    /// the same monster.
    async fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The animals at hand that its open steps count on. To lose one sets the plan back, or breaks it.
    async fn needs(&self) -> Vec<Animal> {
        self.0.needed_animals().into_iter().cloned().map(Animal::from).collect()
    }

    /// What its open steps and their catches are expected to cost, by `STEPS`.
    async fn cost_left(&self) -> f64 {
        self.0.expected_cost_left()
    }

    /// Where skills pass by chance: a plan from the stable as it is now, if a lucky egg or a near miss has made one
    /// cheaper than `costLeft`. `savedPlanReplan` switches to it.
    async fn cheaper_plan(&self, ctx: &Context<'_>) -> Result<Option<Plan>> {
        ResponseBudget::spend_on_search(ctx)?;
        let cheaper = session(ctx).plans().cheaper_than(&self.0).await?;
        Ok(Plan::list(&self.0.plan.game, &Arc::default(), Vec::from_iter(cheaper)).pop())
    }

    /// The animal that it ended with.
    async fn result(&self) -> Option<Animal> {
        player(&self.0, self.0.plan.plan.result())
    }

    /// For each of the plan's `results`, its animal; null until the stable has it.
    async fn results(&self) -> Vec<Option<Animal>> {
        self.0.progress.results().map(|result| result.cloned().map(Animal::from)).collect()
    }
}

struct SavedStep(Arc<app::SavedPlan>, usize);

/// A step of a saved plan.
#[Object]
impl SavedStep {
    /// What is planned.
    async fn step(&self) -> PlanStep {
        PlanStep(self.0.plan.clone(), self.1)
    }

    /// What to do in the game as things stand. Unlike those of `step`, these name the animals that playing the
    /// step will use, and the sexes that follow from them.
    async fn instructions(&self) -> Vec<String> {
        instructions::for_step(&self.0.plan.game.book, &self.0.progress.current, self.1)
    }

    /// Whether its birth has been recorded, or a later step has been done without it.
    async fn done(&self) -> bool {
        !self.0.progress.is_open(self.1)
    }

    /// That birth.
    async fn birth(&self, ctx: &Context<'_>) -> Result<Option<Birth>> {
        Ok(loader(ctx).birth(self.0.progress.birth(self.1)).await?.map(Birth))
    }

    /// The animal that is the base; null until the stable has it.
    async fn base(&self) -> Option<Animal> {
        player(&self.0, self.0.plan.plan.steps[self.1].base)
    }

    /// The animal that is the mate; null until the stable has it.
    async fn mate(&self) -> Option<Animal> {
        player(&self.0, self.0.plan.plan.steps[self.1].mate)
    }
}
