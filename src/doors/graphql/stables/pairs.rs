//! What a stable's animals give, and which pairs give a species.

use std::sync::Arc;

use async_graphql::{Object, SimpleObject};

use super::animal::Animal;
use crate::domain::game::Game;
use crate::domain::planner;
use crate::doors::graphql::games::species::Species;
use crate::doors::graphql::int;
use crate::doors::graphql::values::Sex;

pub struct Breedable {
    pub species: Species,
    pub is_new: bool,
    pub animals: Arc<[Animal]>,
    pub pairs: Vec<[u32; 2]>,
}

/// A species that a stable can breed right now.
#[Object]
impl Breedable {
    /// The child's species.
    async fn species(&self) -> &Species {
        &self.species
    }

    /// Whether the stable has never had one.
    async fn is_new(&self) -> bool {
        self.is_new
    }

    /// The pairs that give it, the least valuable first.
    async fn pairs(
        &self,
        #[graphql(desc = "How many pairs.", default = 5, validator(maximum = 1000))] first: u16,
    ) -> Vec<BreedingPair<'_>> {
        let pair = |pair: &[u32; 2]| pair.map(|animal| &self.animals[animal as usize]);
        self.pairs
            .iter()
            .take(first.into())
            .map(pair)
            .map(|[base, mate]| BreedingPair { base, mate })
            .collect()
    }

    /// How many pairs give it.
    async fn pair_count(&self) -> i32 {
        int(self.pairs.len())
    }
}

/// Two animals that can breed.
#[derive(SimpleObject)]
struct BreedingPair<'a> {
    /// The parent that is chosen first.
    base: &'a Animal,
    /// The other parent.
    mate: &'a Animal,
}

pub struct SpeciesPair {
    pub game: Arc<Game>,
    pub animals: Arc<[Animal]>,
    pub pair: planner::SpeciesPair,
}

/// Two species that give a wanted one.
#[Object]
impl SpeciesPair {
    /// The parent that is chosen first.
    async fn base(&self) -> Species {
        Species(self.game.clone(), self.pair.species[0])
    }

    /// The other parent.
    async fn mate(&self) -> Species {
        Species(self.game.clone(), self.pair.species[1])
    }

    /// The sex that the base must have; null if either will do.
    async fn base_sex(&self) -> Option<Sex> {
        self.pair.base_sex.map(Into::into)
    }

    /// Whether the stable has an active animal of the base's species.
    async fn owns_base(&self) -> bool {
        self.pair.is_owned[0]
    }

    /// The same for the mate's.
    async fn owns_mate(&self) -> bool {
        self.pair.is_owned[1]
    }

    /// Two of the stable's animals that give it right now; null if there are none.
    async fn ready(&self) -> Option<BreedingPair<'_>> {
        let [base, mate] = self.pair.ready?.map(|animal| &self.animals[animal]);
        Some(BreedingPair { base, mate })
    }
}
