//! How much of its founders' genes a pool has kept. `docs/lineage.md` defines the measures.

use std::collections::BTreeMap;

use super::ancestry::UNKNOWN;
use super::{Herd, Pool};
use crate::domain::ids::{AnimalId, RecordId};

/// Each year takes a pass over the pedigree, so only the latest so many are given.
pub const MAX_YEARS: usize = 200;

#[derive(Debug, Clone, Copy)]
pub struct Diversity {
    pub animals: usize,
    /// Over all ordered pairs, each animal with itself too.
    pub mean_kinship: f64,
    pub founder_equivalents: f64,
    /// `None` if inbreeding has not risen, or no pedigree reaches past the parents.
    pub effective_size: Option<f64>,
}

impl Diversity {
    pub fn gene_diversity(self) -> f64 {
        1.0 - self.mean_kinship
    }

    pub fn founder_genome_equivalents(self) -> f64 {
        0.5 / self.mean_kinship
    }
}

/// All who were born in one year, living or not.
#[derive(Debug, Clone, Copy)]
pub struct Cohort {
    pub year: i64,
    pub animals: usize,
    pub mean_inbreeding: f64,
    pub gene_diversity: f64,
}

impl Herd {
    /// The group's mean kinship, and the position of each founder with its share of the group's genes.
    fn origins(&self, group: &[u32]) -> (f64, Vec<(u32, f64)>) {
        let (ancestry, numbers) = self.lineage.numbered();
        let shares = ancestry.shares(group.iter().map(|&member| numbers[member as usize]));
        let founder = |animal: usize| {
            let unknown_parents =
                ancestry.parents[animal].iter().filter(|&&parent| parent == UNKNOWN).count();
            let share = shares[animal] * unknown_parents as f64 / 2.0;
            (share > 0.0).then_some((ancestry.positions[animal], share))
        };
        (ancestry.kinship_of_shares([&shares, &shares]), (0..ancestry.end()).filter_map(founder).collect())
    }

    /// From each animal's increase in inbreeding a generation (Gutiérrez, Cervantes and Goyache, 2009).
    fn effective_size(&self, group: &[u32]) -> Option<f64> {
        let generations = self.lineage.equivalent_generations();
        let increase = |&animal: &u32| {
            let span = generations[animal as usize] - 1.0;
            (span > 0.0).then(|| 1.0 - (1.0 - self.lineage.inbreeding(animal)).max(0.0).powf(span.recip()))
        };
        let (count, sum) = group
            .iter()
            .filter_map(increase)
            .fold((0.0, 0.0), |(count, sum), increase| (count + 1.0, sum + increase));
        (sum > 0.0).then(|| count / (2.0 * sum))
    }

    /// `None` for an empty pool.
    pub fn diversity(&self, pool: Pool) -> Option<Diversity> {
        let group = Some(self.members(pool)).filter(|group| !group.is_empty())?;
        let (mean_kinship, founders) = self.origins(&group);
        Some(Diversity {
            animals: group.len(),
            mean_kinship,
            founder_equivalents: founders.iter().map(|(_, share)| share * share).sum::<f64>().recip(),
            effective_size: self.effective_size(&group),
        })
    }

    /// The founders' shares of the pool's genes, largest first. An animal with one unknown parent is half a founder.
    pub fn founder_shares(&self, pool: Pool) -> Vec<(AnimalId, f64)> {
        let (_, mut founders) = self.origins(&self.members(pool));
        founders.sort_by(|left, right| right.1.total_cmp(&left.1).then(left.0.cmp(&right.0)));
        founders.into_iter().map(|(founder, share)| (self.lineage.id(founder), share)).collect()
    }

    /// Oldest first.
    pub fn cohorts(&self, species: Option<RecordId>) -> Vec<Cohort> {
        let mut by_year: BTreeMap<i64, Vec<u32>> = BTreeMap::new();
        for animal in (0..self.size() as u32)
            .filter(|&animal| species.is_none_or(|species| species == self.kind(animal).species))
        {
            if let Some(born) = self.born(animal) {
                by_year.entry(born.year()).or_default().push(animal);
            }
        }
        let cohort = |(&year, animals): (&i64, &Vec<u32>)| Cohort {
            year,
            animals: animals.len(),
            mean_inbreeding: animals.iter().map(|&animal| self.lineage.inbreeding(animal)).sum::<f64>()
                / animals.len() as f64,
            gene_diversity: 1.0 - self.lineage.group(animals).mean_kinship(),
        };
        by_year.iter().skip(by_year.len().saturating_sub(MAX_YEARS)).map(cohort).collect()
    }
}
