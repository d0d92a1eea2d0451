//! How much of an animal's pedigree is known.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::Lineage;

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
    /// `generations`, at least 1, is the reach of `by_generation` and of `index`.
    pub fn completeness(&self, of: Uuid, generations: u32) -> Completeness {
        let ancestry = self.ancestry(&[of]);
        let (Some(animal), pedigree) = (ancestry.position(of), ancestry.pedigree()) else {
            return Completeness::default();
        };
        let [sire, dam] = pedigree.parents(animal).map(|parent| {
            // An ancestor counts once for each place that it fills.
            let mut places: BTreeMap<u32, f64> = parent.map(|parent| (parent, 1.0)).into_iter().collect();
            let mut filled = Vec::new();
            for _ in 0..generations {
                filled.push(places.values().fold(0.0, |sum, share| sum + share));
                for (child, share) in std::mem::take(&mut places) {
                    pedigree
                        .known_parents(child)
                        .for_each(|it| *places.entry(it).or_default() += share / 2.0);
                }
            }
            filled
        });
        let [a, b] = [&sire, &dam].map(|side| side.iter().sum::<f64>() / f64::from(generations));
        let mut complete = vec![0; pedigree.len()];
        for it in pedigree.oldest_first() {
            if let [Some(sire), Some(dam)] = pedigree.parents(it) {
                complete[it as usize] = 1 + u32::min(complete[sire as usize], complete[dam as usize]);
            }
        }
        Completeness {
            by_generation: sire.iter().zip(&dam).map(|(sire, dam)| (sire + dam) / 2.0).collect(),
            index: if a * b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 },
            equivalent_generations: pedigree.gene_shares(&[animal]).iter().sum::<f64>() - 1.0,
            complete_generations: complete[animal as usize],
            deepest_generation: pedigree.generation(animal),
        }
    }
}
