//! Saving plans, and playing them.

use async_graphql::{Context, ID, InputObject, Object, Result, SimpleObject};

use super::payload;
use crate::app::{self, Played};
use crate::graphql::allowance::Allowance;
use crate::graphql::animal::Animal;
use crate::graphql::birth::Birth;
use crate::graphql::errors::{UserError, split};
use crate::graphql::plan_input::PlanInput;
use crate::graphql::saved_plan::SavedPlan;
use crate::graphql::session;

/// A plan to keep.
#[derive(InputObject)]
struct PlanSaveInput {
    /// The request, which must name a stable. It gives the same plans as `plan` did, if the stable is unchanged.
    plan: PlanInput,
    /// Which of the request's plans, from 0.
    #[graphql(default = 0)]
    index: i32,
    /// The target's name by default.
    name: Option<String>,
}

/// A plan file to keep.
#[derive(InputObject)]
struct PlanFileSaveInput {
    /// The stable. Its active animals take the parts that they fit, by name first.
    stable: ID,
    /// The file's text. It has no errors, and one result.
    text: String,
    /// The result's name by default.
    name: Option<String>,
}

/// A plan to play.
#[derive(InputObject)]
struct PlanPlayInput {
    /// The request, which must name a stable. Its cheapest plan is played.
    plan: PlanInput,
    /// A repeat with the same key returns the first answer and changes nothing.
    idempotency_key: Option<String>,
}

/// A saved plan to play.
#[derive(InputObject)]
struct SavedPlanPlayInput {
    /// The saved plan.
    saved_plan: ID,
    /// A repeat with the same key returns the first answer and changes nothing.
    idempotency_key: Option<String>,
}

/// A step of a saved plan to play.
#[derive(InputObject)]
struct SavedPlanStepInput {
    /// The saved plan.
    saved_plan: ID,
    /// The step's number, from 1. It must be the next one.
    step: i32,
    /// A repeat with the same key returns the first answer and changes nothing.
    idempotency_key: Option<String>,
}

/// The saved plan that a mutation is about.
#[derive(InputObject)]
struct SavedPlanIdInput {
    /// The saved plan.
    saved_plan: ID,
}

/// What playing a plan made.
#[derive(SimpleObject)]
struct PlanPlayPayload {
    /// The animal that the plan ended with.
    result: Option<Animal>,
    /// The births that were recorded, in order.
    births: Vec<Birth>,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

impl PlanPlayPayload {
    fn new(played: app::Result<Played>) -> Result<Self> {
        let (played, user_errors) = split(played)?;
        let (result, births) = played.map(|played| (played.result.into(), played.births)).unzip();
        Ok(Self { result, births: births.into_iter().flatten().map(Birth).collect(), user_errors })
    }
}

payload!(PlanSavePayload {
    /// The saved plan.
    saved_plan: SavedPlan
});
payload!(PlanFileSavePayload {
    /// The saved plan.
    saved_plan: SavedPlan
});
payload!(SavedPlanReplanPayload {
    /// The saved plan as it is now.
    saved_plan: SavedPlan
});
payload!(SavedPlanDeletePayload {
    /// The id that the saved plan had.
    deleted_id: ID
});

#[derive(Default)]
pub struct PlanMutations;

#[Object]
impl PlanMutations {
    /// Plans, and keeps the plan in its stable.
    async fn plan_save(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The plan.")] input: PlanSaveInput,
    ) -> Result<PlanSavePayload> {
        Allowance::spend_on_search(ctx)?;
        PlanSavePayload::new(
            session(ctx).save_plan(&input.plan.into(), input.index, input.name.as_deref()).await,
        )
    }

    /// Keeps a plan file in a stable, as a saved plan.
    async fn plan_file_save(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The plan file.")] input: PlanFileSaveInput,
    ) -> Result<PlanFileSavePayload> {
        Allowance::spend_on_search(ctx)?;
        PlanFileSavePayload::new(
            session(ctx).save_plan_file(&input.stable, &input.text, input.name.as_deref()).await,
        )
    }

    /// Plans, and plays the whole plan as simulated births: it adds the catches, and raises and teaches the parents.
    async fn plan_play(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The plan.")] input: PlanPlayInput,
    ) -> Result<PlanPlayPayload> {
        Allowance::spend_on_search(ctx)?;
        PlanPlayPayload::new(
            session(ctx).play_plan(&input.plan.into(), input.idempotency_key.as_deref()).await,
        )
    }

    /// Plays the steps of a saved plan that are not done yet, as `planPlay` does.
    async fn saved_plan_play(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The saved plan.")] input: SavedPlanPlayInput,
    ) -> Result<PlanPlayPayload> {
        PlanPlayPayload::new(
            session(ctx).play_saved_plan(&input.saved_plan, input.idempotency_key.as_deref()).await,
        )
    }

    /// Plays the next step of a saved plan. `result` is that step's offspring.
    async fn saved_plan_step(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The step.")] input: SavedPlanStepInput,
    ) -> Result<PlanPlayPayload> {
        PlanPlayPayload::new(
            session(ctx).play_step(&input.saved_plan, input.step, input.idempotency_key.as_deref()).await,
        )
    }

    /// Replaces a saved plan by the cheapest for the same request, from the stable as it is now.
    async fn saved_plan_replan(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The saved plan.")] input: SavedPlanIdInput,
    ) -> Result<SavedPlanReplanPayload> {
        Allowance::spend_on_search(ctx)?;
        SavedPlanReplanPayload::new(session(ctx).replan(&input.saved_plan).await)
    }

    /// Deletes a saved plan. The animals and births stay.
    async fn saved_plan_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The saved plan.")] input: SavedPlanIdInput,
    ) -> Result<SavedPlanDeletePayload> {
        SavedPlanDeletePayload::new(session(ctx).delete_saved_plan(&input.saved_plan).await)
    }
}
