//! What a natural game knows of an individual.

use std::sync::Arc;

use async_graphql::{Context, Enum, InputObject, MaybeUndefined, Object, Result};

use super::animal::Animal;
use super::chronicle::Brood;
use super::courtship::{Facet, FacetValue};
use crate::app::LifeEdit;
use crate::domain;
use crate::domain::breeding::individual;
use crate::doors::graphql::{int, loader};

/// An animal's interest in one sex.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::stable::Interest")]
enum Interest {
    /// It takes no mate of that sex.
    Uninterested,
    /// It mates, and if it speaks, parts from its partner once a child is conceived.
    Lover,
    /// It mates, and if it speaks, keeps its partner.
    Marriage,
}

/// Why an animal is no longer in its stable.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::stable::Departure")]
pub enum Departure {
    /// It has died.
    Died,
    /// It has been sold.
    Sold,
    /// It has been taken out of the herd.
    Retired,
}

/// How far an animal has grown.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum LifeStage {
    /// Younger than its caste's `babyYears`.
    Baby,
    /// Younger than its caste's `childYears`.
    Child,
    /// Old enough to breed, or of unknown age.
    Adult,
}

/// The value to give one facet.
#[derive(InputObject)]
struct FacetInput {
    /// The facet.
    facet: Facet,
    /// Within the facet's scale.
    value: i32,
}

/// What can be set for an animal of a natural game. What is left out stays.
#[derive(InputObject)]
pub struct LifeInput {
    /// Its age today; null is an adult of unknown age.
    age_days: MaybeUndefined<i32>,
    /// The facets to set. It draws the others.
    personality: Option<Vec<FacetInput>>,
    /// Drawn by default.
    interest_in_males: Option<Interest>,
    /// Drawn by default.
    interest_in_females: Option<Interest>,
    /// Of two who speak and care for power, the higher leads. Null is below every rank.
    rank: MaybeUndefined<i32>,
    /// Whether it has a private room.
    private_room: Option<bool>,
    /// As days pass, it meets only those in the same one. Null is the open range.
    enclosure: MaybeUndefined<String>,
    /// False for one such as a gelding, which mates, pairings and plans then leave out.
    can_breed: Option<bool>,
}

impl LifeInput {
    pub fn edit(input: Option<Self>) -> LifeEdit {
        input.map_or_else(LifeEdit::default, |input| LifeEdit {
            age_days: input.age_days.into(),
            facets: input
                .personality
                .into_iter()
                .flatten()
                .map(|setting| (setting.facet.into(), setting.value))
                .collect(),
            interests: [input.interest_in_males, input.interest_in_females]
                .map(|interest| interest.map(Into::into)),
            rank: input.rank.into(),
            private_room: input.private_room,
            enclosure: input.enclosure.into(),
            can_breed: input.can_breed,
        })
    }
}

pub struct Life(pub Arc<domain::stable::Animal>);

impl Life {
    /// Of one that has died of age, the day on which it did.
    async fn last_day(&self, ctx: &Context<'_>) -> Result<i64> {
        let today = loader(ctx).stable(self.0.stable).await?.stable.day;
        Ok(self.0.life.death_day.map_or(today, |day| day.min(today)))
    }
}

/// What a natural game knows of an animal.
#[Object]
impl Life {
    /// Null if it is unknown. A year has 336 days.
    async fn age_days(&self, ctx: &Context<'_>) -> Result<Option<i32>> {
        let today = self.last_day(ctx).await?;
        Ok(self.0.life.birth_day.map(|born| int(today - born)))
    }

    /// How far it has grown.
    async fn stage(&self, ctx: &Context<'_>) -> Result<LifeStage> {
        let age = self.age_days(ctx).await?;
        let ages = self.0.caste().map(|caste| caste.ages).unwrap_or_default();
        let is_below = |years| age.is_some_and(|age| i64::from(age) < individual::days(years));
        Ok(match (is_below(ages.baby), is_below(ages.child)) {
            (_, false) => LifeStage::Adult,
            (true, true) => LifeStage::Baby,
            (false, true) => LifeStage::Child,
        })
    }

    /// The facets that courtship asks about.
    async fn personality(&self) -> Vec<FacetValue> {
        FacetValue::list(individual::personality(&self.0).map(f64::from))
    }

    /// Null until it is set, or drawn when days first pass.
    async fn interest_in_males(&self) -> Option<Interest> {
        self.0.life.interest_in(domain::stable::Sex::Male).map(Into::into)
    }

    /// Null until it is set, or drawn when days first pass.
    async fn interest_in_females(&self) -> Option<Interest> {
        self.0.life.interest_in(domain::stable::Sex::Female).map(Into::into)
    }

    /// Its rank.
    async fn rank(&self) -> Option<i32> {
        self.0.life.rank
    }

    /// Whether it has a private room.
    async fn private_room(&self) -> bool {
        self.0.life.private_room
    }

    /// Null is the open range.
    async fn enclosure(&self) -> Option<&str> {
        self.0.life.enclosure.as_deref()
    }

    /// The one that it is paired with, if it speaks.
    async fn partner(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        let partner = Animal::load(ctx, self.0.life.partner).await?;
        Ok(partner.filter(|other| {
            other.0.life.partner == Some(self.0.id) && other.0.status == domain::stable::Status::Active
        }))
    }

    /// For one that stays pregnant, the sire by which it conceives again.
    async fn kept_sire(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Animal::load(ctx, self.0.life.kept_sire).await
    }

    /// The pregnancy or clutch under way of which it is the mother or the carrier.
    async fn brood(&self, ctx: &Context<'_>) -> Result<Option<Brood>> {
        Ok(loader(ctx).brood_of(&self.0).await?.map(Brood))
    }
}
