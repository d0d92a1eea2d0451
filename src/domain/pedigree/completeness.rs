//! How much of an animal's pedigree is known.

use std::collections::BTreeMap;

use super::{Lineage, Pedigree};
use crate::domain::ids::AnimalId;

#[derive(Debug, Default, PartialEq)]
pub struct Completeness {
    /// The share of the places in each generation that are filled, from the parents back.
    pub by_generation: Vec<f64>,
    /// The harmonic mean of the sire's and the dam's side (MacCluer and others, 1983).
    pub index: f64,
    /// The sum of `by_generation` over the whole pedigree.
    pub equivalent_generations: f64,
    /// The generations in which every ancestor is known.
    pub complete_generations: u32,
    /// The generation of the most remote ancestor.
    pub deepest_generation: u32,
}

impl Lineage {
    /// By position, the sum over all generations of the share of places that are filled.
    pub(super) fn equivalent_generations(&self) -> Vec<f64> {
        let pedigree = self.pedigree();
        let mut generations = vec![0.0; pedigree.len()];
        for animal in pedigree.oldest_first() {
            let of_parent = |sum: f64, parent: u32| sum + 0.5 * (1.0 + generations[parent as usize]);
            generations[animal as usize] = pedigree.known_parents(animal).fold(0.0, of_parent);
        }
        generations
    }
    /// `generations`, at least 1, is the reach of `by_generation` and of `index`.
    pub fn completeness(&self, of: AnimalId, generations: u32) -> Completeness {
        let ancestry = self.ancestry(&[of]);
        let Some(animal) = ancestry.position(of) else { return Completeness::default() };
        let pedigree = ancestry.pedigree();
        let [sire_side, dam_side] =
            pedigree.parents(animal).map(|parent| filled_shares(pedigree, parent, generations));
        let [sire_mean, dam_mean] =
            [&sire_side, &dam_side].map(|side| side.iter().sum::<f64>() / f64::from(generations));
        let has_both_sides = sire_mean * dam_mean > 0.0;
        Completeness {
            by_generation: sire_side.iter().zip(&dam_side).map(|(sire, dam)| (sire + dam) / 2.0).collect(),
            index: if has_both_sides { 2.0 * sire_mean * dam_mean / (sire_mean + dam_mean) } else { 0.0 },
            equivalent_generations: ancestry.equivalent_generations()[animal as usize],
            complete_generations: complete_generations(pedigree)[animal as usize],
            deepest_generation: pedigree.generation(animal),
        }
    }
}

/// On one parent's side, the share of the places that are filled in each generation, from the parent back.
fn filled_shares(pedigree: &Pedigree, parent: Option<u32>, generations: u32) -> Vec<f64> {
    // An ancestor counts once for each place that it fills.
    let mut shares: BTreeMap<u32, f64> = parent.map(|parent| (parent, 1.0)).into_iter().collect();
    let mut filled = Vec::new();
    for _ in 0..generations {
        filled.push(shares.values().fold(0.0, |sum, share| sum + share));
        for (child, share) in std::mem::take(&mut shares) {
            for parent in pedigree.known_parents(child) {
                *shares.entry(parent).or_default() += share / 2.0;
            }
        }
    }
    filled
}

/// For each animal, the number of generations in which all its ancestors are known.
fn complete_generations(pedigree: &Pedigree) -> Vec<u32> {
    let mut complete = vec![0; pedigree.len()];
    for animal in pedigree.oldest_first() {
        if let [Some(sire), Some(dam)] = pedigree.parents(animal) {
            complete[animal as usize] = 1 + u32::min(complete[sire as usize], complete[dam as usize]);
        }
    }
    complete
}
