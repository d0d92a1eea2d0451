//! A herd's diversity, and pairings for all of its dams.

use std::collections::HashMap;

use async_graphql::{Context, ID, InputObject, Object, Result, SimpleObject};

use super::herd::PoolInput;
use crate::app::{PairingsQuery, StableView};
use crate::domain::ids::AnimalId;
use crate::domain::pedigree::{self, Pairings};
use crate::doors::graphql::errors::{UserError, split};
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::stables::animal::Animal;
use crate::doors::graphql::{int, loader, session};

/// How much of its founders' genes a pool has kept.
#[derive(SimpleObject)]
pub struct Diversity {
    /// How many animals the pool has.
    animal_count: i32,
    /// Over all ordered pairs, each animal with itself too.
    mean_kinship: f64,
    /// 1 - meanKinship
    gene_diversity: f64,
    /// 1 / (2 meanKinship)
    founder_genome_equivalents: f64,
    /// 1 / the sum of the founders' squared shares
    founder_equivalents: f64,
    /// From the individual increase in inbreeding (Gutierrez et al. 2009), over the animals with more than one
    /// equivalent generation. Null if none of those is inbred.
    effective_size: Option<f64>,
}

impl From<pedigree::Diversity> for Diversity {
    fn from(diversity: pedigree::Diversity) -> Self {
        Self {
            animal_count: int(diversity.animals),
            mean_kinship: diversity.mean_kinship,
            gene_diversity: diversity.gene_diversity(),
            founder_genome_equivalents: diversity.founder_genome_equivalents(),
            founder_equivalents: diversity.founder_equivalents,
            effective_size: diversity.effective_size,
        }
    }
}

/// A founder's part in a pool.
#[derive(SimpleObject)]
pub struct FounderShare {
    /// An animal with an unknown parent, or two.
    pub animal: Animal,
    /// The expected share of the pool's genes that comes from its unknown parents.
    pub share: f64,
}

/// All who were born in one year, living or not.
#[derive(SimpleObject)]
pub struct Cohort {
    /// The year.
    year: i32,
    /// How many they are.
    animal_count: i32,
    /// The mean of their inbreeding.
    mean_inbreeding: f64,
    /// 1 - their mean kinship
    gene_diversity: f64,
}

impl From<pedigree::Cohort> for Cohort {
    fn from(pedigree::Cohort { year, animals, mean_inbreeding, gene_diversity }: pedigree::Cohort) -> Self {
        Self { year: int(year), animal_count: int(animals), mean_inbreeding, gene_diversity }
    }
}

/// Who is to be paired, and within which limits.
#[derive(InputObject)]
pub struct PairingsInput {
    /// By id or tag. Null is all of that sex in the pool that can breed.
    sires: Option<Vec<ID>>,
    /// The same for the dams. One that is named and cannot breed stays unpaired.
    dams: Option<Vec<ID>>,
    /// The pool.
    among: Option<PoolInput>,
    /// The most dams for one sire. Null is the fewest that serves every dam who can be served.
    max_per_sire: Option<i32>,
    /// No pair's offspring is more inbred than this.
    max_inbreeding: Option<f64>,
}

/// A dam with her sire.
#[derive(SimpleObject)]
struct HerdPair {
    /// The sire.
    sire: Animal,
    /// The dam.
    dam: Animal,
    /// The inbreeding that their offspring would have.
    offspring_inbreeding: f64,
}

pub struct HerdPairings {
    pairings: Option<Pairings>,
    user_errors: Vec<UserError>,
}

impl HerdPairings {
    pub async fn of(ctx: &Context<'_>, stable: &StableView, input: PairingsInput) -> Result<Self> {
        let PairingsInput { sires, dams, among, max_per_sire, max_inbreeding } = input;
        let parents = [sires, dams].map(|ids| ids.map(|ids| ids.into_iter().map(|id| id.0).collect()));
        let pairings = async {
            let pool = among.unwrap_or_default().checked(&stable.game)?;
            session(ctx)
                .pedigrees()
                .pairings(stable, &PairingsQuery { parents, pool, max_per_sire, max_inbreeding })
                .await
        };
        let (pairings, user_errors) = split(pairings.await)?;
        Ok(Self { pairings, user_errors })
    }
}

/// A sire for each dam. No other choice pairs more dams, or as many with less inbreeding in all.
#[Object]
impl HerdPairings {
    /// In the order of the dams.
    async fn pairs(&self, ctx: &Context<'_>) -> Result<Vec<HerdPair>> {
        let pairs = self.pairings.iter().flat_map(|pairings| &pairings.pairs);
        let ids = Vec::from_iter(pairs.clone().flat_map(|pair| [pair.sire, pair.dam]));
        let animals: HashMap<AnimalId, _> =
            loader(ctx).animals(ids).await?.into_iter().map(|animal| (animal.id, animal)).collect();
        let node = |pair: &pedigree::HerdPair| {
            let [sire, dam] = [pair.sire, pair.dam].map(|id| animals.get(&id).cloned().map(Animal));
            Some(HerdPair { sire: sire?, dam: dam?, offspring_inbreeding: pair.offspring_inbreeding })
        };
        Ok(pairs.filter_map(node).collect())
    }

    /// The dams for whom no sire is left within the limits.
    async fn unpaired(&self, ctx: &Context<'_>) -> Result<Vec<Animal>> {
        let ids = Vec::from_iter(self.pairings.iter().flat_map(|pairings| pairings.unpaired.iter().copied()));
        let mut dams = loader(ctx).animals(ids).await?;
        dams.sort_by_key(|dam| dam.id);
        Ok(dams.into_iter().map(Animal).collect())
    }

    /// The mean inbreeding of the pairs' offspring; null if there is no pair.
    async fn mean_inbreeding(&self) -> Option<f64> {
        self.pairings.as_ref()?.mean_inbreeding()
    }

    /// The limit that was given, or else the one that was found.
    async fn max_per_sire(&self) -> Option<i32> {
        self.pairings.as_ref().map(|pairings| int(pairings.most_per_sire))
    }

    /// A line for each dam: her tag, her sire's, and their offspring's inbreeding.
    async fn csv(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        let Some(pairings) = &self.pairings else { return Ok(None) };
        ResponseBudget::spend_on_search(ctx)?;
        Ok(Some(session(ctx).pedigrees().pairings_csv(pairings).await?))
    }

    /// Why there are no pairs; empty on success.
    async fn user_errors(&self) -> &[UserError] {
        &self.user_errors
    }
}
