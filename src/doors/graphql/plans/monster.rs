//! The monsters of a plan, and what each takes.

use std::sync::Arc;

use async_graphql::{Context, Enum, Object, Result, SimpleObject};

use super::plan::exclusive_to;
use crate::app::GamePlan;
use crate::domain::planner::effort::{CatchWork, Raising, Readiness};
use crate::domain::planner::eggs::Limits;
use crate::domain::planner::means::{Offer, OfferKind};
use crate::domain::planner::{Monster, Source};
use crate::doors::graphql::games::caste::Caste;
use crate::doors::graphql::games::skill::Skill;
use crate::doors::graphql::games::species::{Sighting, Species};
use crate::doors::graphql::int;
use crate::doors::graphql::stables::animal::Animal;
use crate::doors::graphql::values::{Sex, Stats};

/// The best way to make one catch of a plan.
#[derive(SimpleObject)]
struct PlanHunt {
    /// The habitat and the part of it, or the world of a key.
    place: String,
    /// The level at which it is met.
    level: u8,
    /// The chance that a foe there is of the species.
    share: f64,
    /// The chance that it has the sex that is needed.
    sex_chance: f64,
    /// The chance that it joins.
    join_chance: f64,
    /// Whether it has the better odds of a species that is not in the library.
    is_first: bool,
    /// The lowest meat score that gives these odds.
    meat_score: u16,
    /// The pieces that reach that score, such as `2 × Rib`.
    meat: String,
    /// The expected battles until one joins.
    battles: f64,
    /// Whether the odds are a guess.
    is_guess: bool,
}

impl From<CatchWork> for PlanHunt {
    fn from(catch: CatchWork) -> Self {
        let battles = catch.battles();
        let CatchWork {
            place,
            level,
            share,
            sex_chance,
            join_chance,
            is_first,
            meat_score,
            meat,
            is_guess,
            ..
        } = catch;
        Self { place, level, share, sex_chance, join_chance, is_first, meat_score, meat, battles, is_guess }
    }
}

/// What it takes to bring a parent to its breeding level.
#[derive(SimpleObject)]
struct PlanRaising {
    /// The level that it has.
    from_level: u8,
    /// The level at which it breeds.
    to_level: u8,
    /// The experience that it lacks.
    experience: i32,
    /// The battles for that, in the best zone that is open.
    battles: f64,
}

/// When a monster of a plan can learn a skill.
#[derive(SimpleObject)]
struct SkillReadiness {
    /// The skill's name.
    skill: String,
    /// The level at which it has both the level and the stats; null if it lacks the stats even at its cap.
    level: Option<u8>,
    /// The battles from its breeding level to that one. They are no part of `Plan.effort`.
    further_battles: Option<f64>,
}

/// The kinds of source that a stable can tick.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "OfferKind")]
enum PlanOfferKind {
    /// A monster that is given once.
    Gift,
    /// An egg that is given once, whose sex can be set.
    GiftEgg,
    /// A partner on loan, which is always the mate.
    Loan,
    /// The world of a magic key.
    Key,
}

/// A source that the stable has ticked.
#[derive(SimpleObject)]
pub struct PlanOffer {
    /// What kind of source it is.
    kind: PlanOfferKind,
    /// Its name in `Stable.sources`.
    name: String,
    /// When and how it is had, and what is not known of that.
    note: String,
}

impl From<Offer> for PlanOffer {
    fn from(Offer { kind, name, note, .. }: Offer) -> Self {
        Self { kind: kind.into(), name, note }
    }
}

/// Where a plan's monster comes from.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum PlanSource {
    /// It is in the stable.
    Owned,
    /// It is caught, or comes from a source that `offer` names.
    Wild,
    /// It is born in a step.
    Bred,
}

pub struct PlanMonster(pub Arc<GamePlan>, pub usize);

impl PlanMonster {
    fn monster(&self) -> &Monster {
        &self.0.plan.monsters[self.1]
    }

    fn limits(&self) -> Option<Limits> {
        Some(self.0.plan.hatching.as_ref()?.limits[self.1])
    }
}

/// One individual in a plan.
#[Object]
impl PlanMonster {
    /// The same individual has the same key throughout a plan.
    async fn key(&self) -> String {
        format!("m{}", self.1 + 1)
    }

    /// Where it comes from.
    async fn source(&self) -> PlanSource {
        match self.monster().source {
            Source::Owned { .. } => PlanSource::Owned,
            Source::Wild { .. } => PlanSource::Wild,
            Source::Bred => PlanSource::Bred,
        }
    }

    /// Its species.
    async fn species(&self) -> Species {
        Species(self.0.game.clone(), self.monster().species)
    }

    /// The sex that it must have; null where either will do, where it `opposesMate`, and in a game without sexes.
    async fn sex(&self) -> Option<Sex> {
        self.monster().sex.map(Into::into)
    }

    /// A bred monster with no `sex` takes either, or if this is true, the opposite of its mate's.
    async fn opposes_mate(&self) -> bool {
        self.limits().is_some_and(|limits| limits.opposes_mate)
    }

    /// Where skills pass by chance, a bred monster is hatched until it has all of `mustKnow`, its `sex`, and at most
    /// this many other skills. Null is any.
    async fn max_other_skills(&self) -> Option<u8> {
        self.limits()?.max_other_skills
    }

    /// Where stats pass by chance, the least that it must have of each; null in any other game.
    async fn min_stats(&self) -> Option<Stats> {
        Some(self.limits()?.min_stats.into())
    }

    /// The caste that it must be of, or one that breeds alike; null where its sex says enough.
    async fn caste(&self) -> Option<Caste> {
        Some(Caste(self.0.game.clone(), self.monster().species, self.0.plan.caste(self.1)?))
    }

    /// Whether its egg may hatch as the other sex, unless the player has it set.
    async fn needs_sex_set(&self) -> bool {
        self.monster().needs_sex_set(&self.0.game.book)
    }

    /// Its plus, with every parent at its breeding level; null in a game without plus.
    async fn plus(&self) -> Option<u8> {
        self.0.game.book.has_plus().then_some(self.monster().plus)
    }

    /// The level at which it breeds; null for the result.
    async fn level(&self) -> Option<u8> {
        self.monster().level.filter(|_| self.0.game.book.has_levels())
    }

    /// The level that it must reach to learn `mustKnow`, if that is above `level`. It earns the plan no plus.
    async fn learning_level(&self) -> Option<u8> {
        self.monster()
            .level_with_lessons(&self.0.game.book)
            .filter(|&level| Some(level) > self.monster().level)
    }

    /// The skills that it must know when it breeds. For the result, those to learn on the way to the wanted ones, in order.
    async fn must_know(&self) -> Vec<Skill> {
        Skill::list(&self.0.game, self.0.plan.skills_of(self.1))
    }

    /// Where a wild one is caught, among the places that are open.
    async fn found_in(&self) -> Vec<Sighting> {
        Sighting::list(&self.0.game, self.monster().species, self.monster().places())
    }

    /// The editions in which a wild one can be caught there; null if in all.
    async fn exclusive_to(&self) -> Option<Vec<String>> {
        exclusive_to(&self.0.game, self.monster().places())
    }

    /// The animal, if it is an owned one. One of `PlanInput.animals` has no `stable` and no relatives.
    async fn animal(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        let id = self.monster().animal();
        match self.0.listed_animals.iter().find(|animal| Some(animal.id) == id) {
            Some(listed) => Ok(Some(listed.clone().into())),
            None => Animal::load(ctx, id).await,
        }
    }

    /// The gift, the partner or the key that it comes from.
    async fn offer(&self) -> Option<PlanOffer> {
        self.monster().offer.clone().map(Into::into)
    }

    /// Where exactly a wild one is best caught, and at what odds; null where the game does not say.
    async fn hunt(&self) -> Option<PlanHunt> {
        self.monster().work.catch.clone().map(Into::into)
    }

    /// Null if it needs no raising, or the game does not say.
    async fn raising(&self) -> Option<PlanRaising> {
        let Raising { from, to, experience, battles } = self.monster().work.raising?;
        Some(PlanRaising { from_level: from, to_level: to, experience: int(experience), battles })
    }

    /// For each skill that it must learn, the level at which it has the stats, as far as its stats are known.
    async fn readiness(&self) -> Vec<SkillReadiness> {
        let ready =
            |Readiness { skill, level, further_battles }| SkillReadiness { skill, level, further_battles };
        self.monster().work.readiness.iter().cloned().map(ready).collect()
    }
}
