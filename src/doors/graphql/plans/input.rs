//! Asking for a plan.

use async_graphql::{Enum, ID, InputObject};

use crate::app::PlanQuery;
use crate::domain::formats::roster::Wanted;
use crate::domain::planner::Objective;
use crate::domain::stable::STAT_NAMES;
use crate::doors::graphql::stables::animal_input::AnimalInput;
use crate::doors::graphql::values::{Sex, StatsInput};

/// What a plan is to have the least of.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "Objective")]
pub enum PlanObjective {
    /// Breeds and catches, at `breedCost` and `catchCost`. Where a breed can fail, each expected try is a breed.
    Steps,
    /// Expected battles of catching and raising, and 1 a breed. Refused in a game without the data for it.
    Effort,
}

/// A further monster that a plan must end with, as an individual of its own.
#[derive(InputObject)]
struct PlanGoalInput {
    /// The species that is wanted.
    target: String,
    /// The least plus that it must have.
    plus: Option<i32>,
    /// The sex that it must have.
    sex: Option<Sex>,
    /// Up to 8 skills that it must know or be able to learn.
    skills: Option<Vec<String>>,
}

impl From<PlanGoalInput> for Wanted {
    fn from(PlanGoalInput { target, plus, sex, skills }: PlanGoalInput) -> Self {
        Self { target, plus, sex: sex.map(Into::into), skills: skills.unwrap_or_default() }
    }
}

/// What a plan must reach, and with what means.
#[derive(InputObject)]
pub struct PlanInput {
    /// The species that is wanted.
    target: String,
    /// Defaults to the stable's game, else dwm2.
    game: Option<String>,
    /// Start from this stable's active animals. Each is usable once, unless the plan leaves something to chance.
    stable: Option<ID>,
    /// Where the player can catch monsters; an empty list is nowhere. Null is the stable's setting, else everywhere.
    habitats: Option<Vec<String>>,
    /// Null is the stable's setting, else catches from every edition.
    edition: Option<String>,
    /// The least plus that the target must have.
    plus: Option<i32>,
    /// The sex that the target must have.
    sex: Option<Sex>,
    /// Up to 8 skills that the target must know or be able to learn; up to 4 where they pass by chance.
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
    /// What the plan is to have the least of.
    #[graphql(default_with = "PlanObjective::Steps")]
    objective: PlanObjective,
    /// The meat score that the player spends on a try to catch. Null is the game's default.
    meat: Option<i32>,
    /// Up to 7 more monsters to end with, where every breed is certain. No monster serves twice.
    also_wanted: Option<Vec<PlanGoalInput>>,
    /// Where skills pass by chance: the most that the target may have besides `skills`. Null is any.
    max_other_skills: Option<i32>,
    /// Where stats pass by chance: the least that the target must have of each that is given.
    min_stats: Option<StatsInput>,
    /// Any step may use the game's `Mechanics.boost`, at no cost.
    #[graphql(default = false)]
    boost: bool,
    /// The player uses the game's `Mechanics.sexChanger` wherever a pair needs it, at no cost.
    #[graphql(default = false)]
    change_sex: bool,
    /// Owned animals, in place of `stable`. Nothing is stored, and no token is needed.
    animals: Option<Vec<AnimalInput>>,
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
            objective: input.objective.into(),
            meat: input.meat,
            also_wanted: input.also_wanted.into_iter().flatten().map(Into::into).collect(),
            max_other_skills: input.max_other_skills,
            min_stats: (STAT_NAMES.into_iter().zip(StatsInput::values(input.min_stats)))
                .filter_map(|(stat, least)| Some((stat.to_owned(), least?)))
                .collect(),
            boost: input.boost,
            change_sex: input.change_sex,
            animals: input.animals.map(|animals| animals.into_iter().map(Into::into).collect()),
        }
    }
}
