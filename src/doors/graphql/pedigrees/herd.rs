//! What a whole stable's pedigree says: generations, mean kinship and mates.

use std::sync::Arc;

use async_graphql::{Context, Enum, InputObject, Object, Result, SimpleObject};

use super::management::{Cohort, Diversity, FounderShare, HerdPairings, PairingsInput};
use crate::app::{self, PoolQuery, StableView};
use crate::domain::game::Game;
use crate::domain::pedigree::{self, Pool};
use crate::doors::graphql::connection::{
    FounderShareConnection, GenerationConnection, MeanKinshipConnection, Paging,
};
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::stables::animal::Animal;
use crate::doors::graphql::stables::animal_list::species_id;
use crate::doors::graphql::{int, session};

/// A part of a stable's active animals. One whose birth is unknown is in no range of dates.
#[derive(InputObject, Default)]
pub struct PoolInput {
    /// Only those of this species.
    species: Option<String>,
    /// Only those born in or after this year, month or day: `2012`, `2012-05` or `2012-05-31`.
    born_from: Option<String>,
    /// Only those born in or before this year, month or day.
    born_to: Option<String>,
    /// Only those that are at least so many whole years old today.
    min_age: Option<i32>,
    /// Only those that are at most so many whole years old today.
    max_age: Option<i32>,
}

impl PoolInput {
    pub fn checked(self, game: &Game) -> app::Result<Pool> {
        let Self { species, born_from, born_to, min_age, max_age } = self;
        PoolQuery { species, born: [born_from, born_to], ages: [min_age, max_age] }.checked(game)
    }

    pub fn pool(input: Option<Self>, game: &Game) -> Result<Pool> {
        Ok(input.unwrap_or_default().checked(game)?)
    }
}

/// What makes one mate better than another. The other measure breaks ties.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "pedigree::MateRanking")]
pub enum MateRanking {
    /// The least inbred offspring.
    OffspringInbreeding,
    /// The least mean kinship, which is the rarest genes.
    MeanKinship,
}

/// An animal that can breed with another.
#[derive(SimpleObject)]
pub struct Mate {
    /// The mate.
    pub animal: Animal,
    /// The inbreeding that their offspring would have.
    pub offspring_inbreeding: f64,
    /// The mate's mean kinship with the animals that it was chosen among.
    pub mean_kinship: f64,
}

/// An animal's mean kinship with a group.
#[derive(SimpleObject)]
pub struct MeanKinship {
    /// The animal.
    animal: Animal,
    /// The mean of its kinship with each member of the group, itself included.
    mean_kinship: f64,
}

/// The animals that are equally far from the founders, by their longest line.
#[derive(SimpleObject)]
pub struct Generation {
    /// 0 for the founders.
    number: i32,
    /// How many animals it has.
    animal_count: i32,
    /// The mean of their inbreeding.
    mean_inbreeding: f64,
}

pub struct Herd {
    stable: StableView,
    herd: Arc<pedigree::Herd>,
}

impl Herd {
    pub async fn of(ctx: &Context<'_>, stable: &StableView) -> Result<Self> {
        ResponseBudget::spend_on_pass(ctx)?;
        let with_census = |herd: &Arc<pedigree::Herd>| {
            herd.census();
            herd.clone()
        };
        Ok(Self {
            stable: stable.clone(),
            herd: session(ctx).pedigrees().ask_herd(stable.stable.id, with_census).await?,
        })
    }
}

/// A stable's pedigree as a whole.
#[Object]
impl Herd {
    /// How many animals it has, living or not.
    async fn animal_count(&self) -> i32 {
        int(self.herd.size())
    }

    /// How many are active.
    async fn living_count(&self) -> i32 {
        int(self.herd.census().living)
    }

    /// How many have no known parent. `Stable.animals(founder: true)` lists them.
    async fn founder_count(&self) -> i32 {
        int(self.herd.census().by_generation.first().map_or(0, |founders| founders.animals))
    }

    /// The mean inbreeding of all of its animals; null if it has none.
    async fn mean_inbreeding(&self) -> Option<f64> {
        let sum: f64 =
            self.herd.census().by_generation.iter().map(|generation| generation.inbreeding_sum).sum();
        (self.herd.size() > 0).then(|| sum / self.herd.size() as f64)
    }

    /// Its generations, from the founders on.
    async fn generations(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<GenerationConnection> {
        let generations =
            self.herd.census().by_generation.iter().zip(0..).map(|(census, number)| Generation {
                number,
                animal_count: int(census.animals),
                mean_inbreeding: census.inbreeding_sum / census.animals as f64,
            });
        Ok(GenerationConnection(Paging { first, after, last, before }.cut(ctx, generations.collect())?))
    }

    /// How much genetic diversity its active animals have; null if there are none.
    async fn diversity(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only these count.")] among: Option<PoolInput>,
    ) -> Result<Option<Diversity>> {
        ResponseBudget::spend_on_pass(ctx)?;
        let pool = PoolInput::pool(among, &self.stable.game)?;
        Ok(session(ctx)
            .pedigrees()
            .ask_herd(self.stable.stable.id, move |herd| herd.diversity(pool))
            .await?
            .map(Into::into))
    }

    /// The founders' shares of its active animals' genes. Largest share first. An animal with one unknown parent is
    /// half a founder.
    async fn founders(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only the genes of these count.")] among: Option<PoolInput>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<FounderShareConnection> {
        ResponseBudget::spend_on_pass(ctx)?;
        let pool = PoolInput::pool(among, &self.stable.game)?;
        let shares = session(ctx)
            .pedigrees()
            .ask_herd(self.stable.stable.id, move |herd| herd.founder_shares(pool))
            .await?;
        let node = |(_, share), animal| FounderShare { animal, share };
        let paging = Paging { first, after, last, before };
        Ok(FounderShareConnection(Animal::page(ctx, paging, shares, |(id, _)| *id, node).await?))
    }

    /// Inbreeding and diversity by year of birth, for the latest 200 years that have any, oldest first.
    async fn cohorts(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only those of this species.")] species: Option<String>,
    ) -> Result<Vec<Cohort>> {
        ResponseBudget::spend_on_search(ctx)?;
        let species = species_id(&self.stable.game, species)?;
        let cohorts = session(ctx)
            .pedigrees()
            .ask_herd(self.stable.stable.id, move |herd| herd.cohorts(species))
            .await?;
        Ok(cohorts.into_iter().map(Into::into).collect())
    }

    /// As many of the dams as can be get one sire each, so that the sum of the offspring's inbreeding is least.
    async fn pairings(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Who, and within which limits.")] input: PairingsInput,
    ) -> Result<HerdPairings> {
        ResponseBudget::spend_on_search(ctx)?;
        HerdPairings::of(ctx, &self.stable, input).await
    }

    /// The kinship of every two of its active animals as CSV, with their tags as the first row and column.
    /// `GET /stables/{stable}/kinships.csv` gives a larger one as a file.
    async fn kinship_csv(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only these.")] among: Option<PoolInput>,
    ) -> Result<String> {
        ResponseBudget::spend_on_export(ctx)?;
        let pool = PoolInput::pool(among, &self.stable.game)?;
        let mut matrix = session(ctx).pedigrees().kinship_matrix(&self.stable, pool).await?;
        let _room = ResponseBudget::reserve_for_text(ctx, matrix.most_bytes())?;
        let mut csv = String::new();
        while let Some(chunk) = matrix.next_chunk().await? {
            csv += &chunk;
        }
        Ok(csv)
    }

    /// The active animals with their mean kinship to each other, the least related first.
    async fn mean_kinships(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only these are listed, and only these are compared with.")] among: Option<
            PoolInput,
        >,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<MeanKinshipConnection> {
        ResponseBudget::spend_on_pass(ctx)?;
        let ranked = session(ctx)
            .pedigrees()
            .by_mean_kinship(self.stable.stable.id, PoolInput::pool(among, &self.stable.game)?)
            .await?;
        let node = |(_, mean_kinship), animal| MeanKinship { animal, mean_kinship };
        Ok(MeanKinshipConnection(
            Animal::page(
                ctx,
                Paging { first, after, last, before },
                ranked,
                |id_and_kinship| id_and_kinship.0,
                node,
            )
            .await?,
        ))
    }
}
