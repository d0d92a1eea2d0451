//! The inbreeding of many animals at once, which is the kinship of each one's parents.
//!
//! There are three exact methods. Sweeps cost little where each sire has many mates, and climbs where he has one or
//! two, but both grow with the square of a herd's depth. A table costs little in a deep line, but grows with the
//! square of its width.

mod climbs;
mod crew;
mod places;
mod sweeps;
mod table;

use std::iter::once;

use super::Pedigree;
use super::ancestry::{UNKNOWN, own_variance};
use super::graph::sorted_by_rank;
use crate::domain::deadline::Deadline;

#[derive(Debug, Clone, Copy)]
pub(super) enum Method {
    Sweeps,
    Climbs,
    Table,
}

/// An animal whose inbreeding is wanted.
#[derive(Clone, Copy, Default)]
struct Mating {
    /// Numbers in the task.
    parents: [u32; 2],
    /// A position in the pedigree.
    child: u32,
}

impl Mating {
    fn later_parent(&self) -> u32 {
        self.parents[0].max(self.parents[1])
    }
}

/// The ancestors of the animals whose inbreeding is wanted, numbered from 1, parents first.
struct Task {
    /// Their positions in the pedigree.
    positions: Vec<u32>,
    parents: Vec<[u32; 2]>,
    /// Each one's layer, in ascending order. Two animals of one layer do not descend from each other.
    layers: Vec<u32>,
    matings: Vec<Mating>,
}

impl Pedigree {
    /// Every animal's inbreeding, given those that are `known` already, a list that may end early. `None` if time
    /// runs out.
    pub fn inbreeding(&self, known: &[Option<f64>], deadline: &Deadline) -> Option<Vec<f64>> {
        self.inbreeding_by(None, known, deadline)
    }

    /// Without a `method`, it takes the one that will be faster.
    pub(super) fn inbreeding_by(
        &self,
        method: Option<Method>,
        known: &[Option<f64>],
        deadline: &Deadline,
    ) -> Option<Vec<f64>> {
        let task = Task::new(self, known);
        let mut inbreeding: Vec<f64> = known.iter().map(|known| known.unwrap_or(0.0)).collect();
        inbreeding.resize(self.len(), 0.0);
        let sweeps = sweeps::Sweeps::new(&task);
        let cheapest = || {
            let others = [(Method::Sweeps, sweeps.cost()), (Method::Climbs, climbs::cost(&task))];
            let (best, cost) = std::cmp::min_by_key(others[0], others[1], |&(_, cost)| cost);
            if table::costs_less(&task, cost) { Method::Table } else { best }
        };
        match method.unwrap_or_else(cheapest) {
            Method::Sweeps => sweeps.run(&mut inbreeding, deadline),
            Method::Climbs => climbs::run(&task, &mut inbreeding, deadline),
            Method::Table => table::Table::new(&task).run(&mut inbreeding, deadline),
        }?;
        Some(inbreeding)
    }
}

impl Task {
    /// The round in which an ancestor's children are worked out. It is two layers, because an ancestor's variance
    /// needs only its parents' inbreeding, and their parents are two layers up.
    fn round(&self, ancestor: u32) -> u32 {
        self.layers[ancestor as usize] / 2
    }

    fn variance(&self, ancestor: u32, inbreeding: &[f64]) -> f64 {
        let inbreeding_of =
            |parent: u32| (parent != UNKNOWN).then(|| inbreeding[self.positions[parent as usize] as usize]);
        own_variance(self.parents[ancestor as usize].map(inbreeding_of))
    }

    fn new(pedigree: &Pedigree, known: &[Option<f64>]) -> Self {
        const UNNEEDED: u32 = u32::MAX;
        let is_wanted = |animal: u32| {
            known.get(animal as usize).is_none_or(Option::is_none)
                && pedigree.parents(animal).iter().all(Option::is_some)
        };
        // Each ancestor goes in the last layer before it is needed. By generation alone, the founders
        // that join a long line would all come first, and make it look wide.
        let mut layer_of = vec![UNNEEDED; pedigree.len()];
        for animal in pedigree.oldest_first().rev() {
            let layer = match layer_of[animal as usize] {
                UNNEEDED if is_wanted(animal) => pedigree.generation(animal),
                UNNEEDED => continue,
                layer => layer,
            };
            for parent in pedigree.known_parents(animal) {
                layer_of[parent as usize] = layer_of[parent as usize].min(layer - 1);
            }
        }
        let all = 0..pedigree.len() as u32;
        let needed = all.clone().filter(|&animal| layer_of[animal as usize] != UNNEEDED);
        let ancestors = sorted_by_rank(needed, |animal| layer_of[animal as usize]);
        let mut number_of = vec![UNKNOWN; pedigree.len()];
        ancestors.iter().zip(1..).for_each(|(&animal, number)| number_of[animal as usize] = number);
        let parents_of = |animal| {
            pedigree.parents(animal).map(|slot| slot.map_or(UNKNOWN, |parent| number_of[parent as usize]))
        };
        let mut matings = Vec::with_capacity(pedigree.len());
        matings.extend(
            all.filter(|&animal| is_wanted(animal)).map(|child| Mating { parents: parents_of(child), child }),
        );
        // Number 0 stands for an unknown parent.
        let parents = once([UNKNOWN; 2]).chain(ancestors.iter().map(|&animal| parents_of(animal))).collect();
        let layers = once(0).chain(ancestors.iter().map(|&animal| layer_of[animal as usize])).collect();
        Self { positions: once(0).chain(ancestors).collect(), parents, layers, matings }
    }
}
