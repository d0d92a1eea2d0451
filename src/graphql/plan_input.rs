//! Asking for a plan, and the answer.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, InputObject, Object, Result, SimpleObject};

use super::animal::Animal;
use super::errors::{UserError, split};
use super::game::Habitat;
use super::loader;
use super::plan::Plan;
use super::species::Species;
use super::values::Sex;
use crate::app::{self, PlanQuery, Planned};
use crate::model::Game;
use crate::planner;

/// What a plan must reach, and with what means.
#[derive(InputObject)]
pub struct PlanInput {
    /// The species that is wanted.
    target: String,
    /// Defaults to the stable's game, else dwm2.
    game: Option<String>,
    /// Start from this stable's active animals. In a synthesis game, each is usable once.
    stable: Option<ID>,
    /// Where the player can catch monsters; an empty list is nowhere. Null is the stable's setting, else everywhere.
    habitats: Option<Vec<String>>,
    /// Null is the stable's setting, else catches from every edition.
    edition: Option<String>,
    /// The least plus that the target must have.
    plus: Option<i32>,
    /// The sex that the target must have.
    sex: Option<Sex>,
    /// Up to 8 skills that the target must know or be able to learn.
    skills: Option<Vec<String>>,
    /// A wanted skill may be put together from its ingredients.
    #[graphql(default = true)]
    combine: bool,
    /// Animals that the plan must not use, by id or tag.
    keep: Option<Vec<ID>>,
    /// Animals that the plan must use, by id or tag.
    require: Option<Vec<ID>>,
    /// Species that the plan must not use.
    avoid: Option<Vec<String>>,
    /// The level to which parents are raised, or their cap if that is lower. Defaults to the game's minimum.
    level: Option<i32>,
    /// Any step may be bred over the link cable.
    #[graphql(default = false)]
    link: bool,
    /// Breed the target even if it is owned or can be caught.
    #[graphql(default = false)]
    fresh: bool,
    /// The cost of one breed, from 0 to 1,000.
    #[graphql(default = 1)]
    breed_cost: i32,
    /// The cost of one catch, from 0 to 1,000. Owned animals are free.
    #[graphql(default = 1)]
    catch_cost: i32,
    /// How many different plans to return, cheapest first; up to 20.
    #[graphql(default = 1)]
    count: i32,
    /// How long the search may take, in milliseconds: 2,000 by default, up to 30,000.
    time_limit_ms: Option<i32>,
}

impl From<PlanInput> for PlanQuery {
    fn from(input: PlanInput) -> Self {
        let references = |ids: Option<Vec<ID>>| ids.into_iter().flatten().map(|id| id.0).collect();
        Self {
            target: input.target,
            game: input.game,
            stable: input.stable.map(|id| id.0),
            habitats: input.habitats,
            edition: input.edition,
            plus: input.plus,
            sex: input.sex.map(Into::into),
            skills: input.skills.unwrap_or_default(),
            combine: input.combine,
            keep: references(input.keep),
            require: references(input.require),
            avoid: input.avoid.unwrap_or_default(),
            level: input.level,
            link: input.link,
            fresh: input.fresh,
            breed_cost: input.breed_cost,
            catch_cost: input.catch_cost,
            count: input.count,
            time_limit_ms: input.time_limit_ms,
        }
    }
}

/// Plans, or why there is none, or what is wrong with the input.
#[derive(SimpleObject)]
pub struct PlanPayload {
    /// Cheapest first. They differ in which species are bred from which.
    plans: Vec<Plan>,
    /// Set when the input is sound, but there is no plan.
    unreachable: Option<Unreachable>,
    /// What is wrong with the input.
    user_errors: Vec<UserError>,
}

impl PlanPayload {
    pub fn new(planned: app::Result<Planned>) -> Result<Self> {
        let (planned, user_errors) = split(planned)?;
        let mut payload = Self { plans: Vec::new(), unreachable: None, user_errors };
        match planned.map(|planned| (planned.answer, planned.game)) {
            Some((Ok(plans), game)) => payload.plans = Plan::list(&game, plans),
            Some((Err(planner::Unreachable { proven, reason, openings }), game)) => {
                let openings = openings.into_iter().map(|opening| Opening(game.clone(), opening)).collect();
                payload.unreachable = Some(Unreachable { proven, reason, openings });
            }
            None => {}
        }
        Ok(payload)
    }
}

/// Why there is no plan.
#[derive(SimpleObject)]
struct Unreachable {
    /// False if time ran out before a plan or a proof was found.
    proven: bool,
    /// The cause, and the openings, in words.
    reason: String,
    /// Changes that were found to open a route, each by itself.
    openings: Vec<Opening>,
}

/// The kinds of change that can open a route.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum OpeningKind {
    /// Open all of `habitats`.
    Habitats,
    /// Catch in `edition`.
    Edition,
    /// Use the link cable.
    Link,
    /// Get all of `species` by trade or as a gift.
    Obtain,
    /// Stop keeping `animals`.
    Release,
    /// Stop avoiding `species`.
    Allow,
}

struct Opening(Arc<Game>, planner::Opening);

/// A change after which a plan exists.
#[Object]
impl Opening {
    /// What kind of change it is.
    async fn kind(&self) -> OpeningKind {
        match self.1 {
            planner::Opening::Habitats(_) => OpeningKind::Habitats,
            planner::Opening::Edition(_) => OpeningKind::Edition,
            planner::Opening::Link => OpeningKind::Link,
            planner::Opening::Obtain(_) => OpeningKind::Obtain,
            planner::Opening::Release(_) => OpeningKind::Release,
            planner::Opening::Allow(_) => OpeningKind::Allow,
        }
    }

    /// The change in words.
    async fn description(&self) -> String {
        self.1.describe(&self.0.book)
    }

    /// The habitats to open.
    async fn habitats(&self) -> Vec<Habitat> {
        let planner::Opening::Habitats(habitats) = &self.1 else { return Vec::new() };
        habitats.iter().map(|&habitat| Habitat(self.0.clone(), habitat)).collect()
    }

    /// The edition to catch in.
    async fn edition(&self) -> Option<&str> {
        let planner::Opening::Edition(edition) = self.1 else { return None };
        Some(&self.0.book[edition])
    }

    /// The species to obtain or to allow. One that is needed twice is listed twice.
    async fn species(&self) -> Vec<Species> {
        let (planner::Opening::Obtain(species) | planner::Opening::Allow(species)) = &self.1 else {
            return Vec::new();
        };
        Species::list(&self.0, species.iter().copied())
    }

    /// The kept animals to release.
    async fn animals(&self, ctx: &Context<'_>) -> Result<Vec<Animal>> {
        let planner::Opening::Release(animals) = &self.1 else { return Ok(Vec::new()) };
        Ok(loader(ctx).animals(animals.iter().map(|(id, _)| *id)).await?.into_iter().map(Animal).collect())
    }
}
