//! Kinship in a pedigree that grows, as it does in a simulation or in the search for a plan.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use uuid::Uuid;

use super::kinship::own_variance;
use super::{Couple, Lineage};
use crate::model::Parents;

/// Animals by number, with parents before their children.
#[derive(Default)]
pub struct Kin {
    ids: IndexSet<Uuid, foldhash::fast::RandomState>,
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

    fn push(&mut self, id: Uuid, parents: Parents, inbreeding: f64) {
        self.parents.push(parents.both().map(|parent| self.number(parent?)));
        self.ids.insert(id);
        self.inbreeding.push(inbreeding);
    }

    fn number(&self, id: Uuid) -> Option<u32> {
        self.ids.get_index_of(&id).map(|number| number as u32)
    }

    /// Adds a new animal, and gives its inbreeding.
    pub fn add(&mut self, id: Uuid, parents: Parents) -> f64 {
        let inbreeding = parents.sire.zip(parents.dam).map_or(0.0, |pair| self.between(pair.into()));
        self.push(id, parents, inbreeding);
        inbreeding
    }

    pub fn size(&self) -> usize {
        self.ids.len()
    }

    /// Forgets those that were added since it had this size.
    pub fn truncate(&mut self, size: usize) {
        self.ids.truncate(size);
        self.parents.truncate(size);
        self.inbreeding.truncate(size);
    }

    /// Follows the genes of both back, youngest ancestor first (Meuwissen and Luo, 1992).
    pub fn between(&self, pair: [Uuid; 2]) -> f64 {
        let mut shares: BTreeMap<u32, [f64; 2]> = BTreeMap::new();
        for (side, number) in pair.iter().enumerate().filter_map(|(side, id)| Some((side, self.number(*id)?)))
        {
            shares.entry(number).or_default()[side] = 1.0;
        }
        let mut kinship = 0.0;
        while let Some((animal, [a, b])) = shares.pop_last() {
            let parents = self.parents[animal as usize];
            kinship += a * b * own_variance(parents.map(|parent| Some(self.inbreeding[parent? as usize])));
            for parent in parents.into_iter().flatten() {
                let sum = shares.entry(parent).or_default();
                *sum = [sum[0] + a / 2.0, sum[1] + b / 2.0];
            }
        }
        kinship
    }
}
