//! Kinship in a pedigree that grows, as it does in a simulation or in the search for a plan.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::ancestry::own_variance;
use super::{Couple, Lineage};
use crate::domain::ids::AnimalId;
use crate::domain::stable::Parents;

/// Animals by number, with parents before their children.
#[derive(Default)]
pub struct Kin {
    ids: IndexSet<AnimalId, foldhash::fast::RandomState>,
    parents: Vec<Couple>,
    inbreeding: Vec<f64>,
}

impl Kin {
    pub fn new(lineage: &Lineage) -> Self {
        let mut kin = Self::default();
        for animal in lineage.pedigree().oldest_first() {
            kin.push(lineage.id(animal), lineage.link(animal).parents, lineage.inbreeding(animal));
        }
        kin
    }

    fn push(&mut self, id: AnimalId, parents: Parents, inbreeding: f64) {
        self.parents.push(parents.both().map(|parent| self.number(parent?)));
        self.ids.insert(id);
        self.inbreeding.push(inbreeding);
    }

    fn number(&self, id: AnimalId) -> Option<u32> {
        self.ids.get_index_of(&id).map(|number| number as u32)
    }

    /// Adds a new animal, and gives its inbreeding.
    pub fn add(&mut self, id: AnimalId, parents: Parents) -> f64 {
        let inbreeding = parents.sire.zip(parents.dam).map_or(0.0, |pair| self.between(pair.into()));
        self.push(id, parents, inbreeding);
        inbreeding
    }

    pub fn size(&self) -> usize {
        self.ids.len()
    }

    /// Forgets the animals that were added since it had this size.
    pub fn truncate(&mut self, size: usize) {
        self.ids.truncate(size);
        self.parents.truncate(size);
        self.inbreeding.truncate(size);
    }

    /// The kinship of two animals. It follows their genes back, youngest ancestor first (Meuwissen and Luo, 1992).
    pub fn between(&self, pair: [AnimalId; 2]) -> f64 {
        // For each ancestor that is still to be visited, the share of either animal's genes that comes from it.
        let mut shares: BTreeMap<u32, [f64; 2]> = BTreeMap::new();
        for (side, id) in pair.into_iter().enumerate() {
            if let Some(number) = self.number(id) {
                shares.entry(number).or_default()[side] = 1.0;
            }
        }
        let mut kinship = 0.0;
        while let Some((animal, [first_share, second_share])) = shares.pop_last() {
            let parents = self.parents[animal as usize];
            let variance = own_variance(parents.map(|parent| Some(self.inbreeding[parent? as usize])));
            kinship += first_share * second_share * variance;
            for parent in parents.into_iter().flatten() {
                let [first_sum, second_sum] = shares.entry(parent).or_default();
                *first_sum += first_share / 2.0;
                *second_sum += second_share / 2.0;
            }
        }
        kinship
    }
}
