//! Who in a herd can breed with whom: an animal's best mates, and a sire for every dam.

use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::assignment::Costs;
use super::herd::Kind;
use super::{Herd, Pool};
use crate::domain::breeding::{self, individual};
use crate::domain::deadline::Deadline;
use crate::domain::game::{Caste, Game};
use crate::domain::ids::AnimalId;
use crate::domain::parallel;
use crate::domain::stable::{Sex, Status, Traits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MateRanking {
    OffspringInbreeding,
    MeanKinship,
}

#[derive(Debug, Clone, Copy)]
pub struct MateQuery {
    pub pool: Pool,
    pub ranking: MateRanking,
    /// The most that the offspring may be inbred.
    pub max_inbreeding: Option<f64>,
    /// How many of the best are wanted.
    pub count: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct Mate {
    pub id: AnimalId,
    pub offspring_inbreeding: f64,
    pub mean_kinship: f64,
}

#[derive(Debug, Default)]
pub struct Mates {
    /// The best first.
    pub best: Vec<Mate>,
    pub total: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct HerdPair {
    pub sire: AnimalId,
    pub dam: AnimalId,
    pub offspring_inbreeding: f64,
}

#[derive(Debug, Default)]
pub struct Pairings {
    /// In the order of the dams.
    pub pairs: Vec<HerdPair>,
    /// The dams that got no sire.
    pub unpaired: Vec<AnimalId>,
    pub most_per_sire: usize,
}

impl Pairings {
    pub fn mean_inbreeding(&self) -> Option<f64> {
        let sum: f64 = self.pairs.iter().map(|pair| pair.offspring_inbreeding).sum();
        (!self.pairs.is_empty()).then(|| sum / self.pairs.len() as f64)
    }
}

/// Rounds a coefficient, so that two sums that differ only by rounding tie, and a cap of 0.0625 lets first cousins pass.
pub fn rounded(coefficient: f64) -> i64 {
    (coefficient * 1e13 + 0.5) as i64
}

/// A herd with the rules of its game.
pub struct Matchmaker<'a> {
    herd: &'a Herd,
    game: &'a Game,
    /// By kind, what the rules see of it and its caste. `None` for a kind that is gone or cannot breed.
    breeders: Vec<Option<(Traits, Option<&'a Caste>)>>,
}

impl<'a> Matchmaker<'a> {
    pub fn new(herd: &'a Herd, game: &'a Game) -> Self {
        let breeder = |kind: &Kind| {
            let species = game
                .species_with_id(kind.species)
                .filter(|_| kind.status == Status::Active && !kind.cannot_breed)?;
            let caste = kind.caste.as_ref().and_then(|name| game.book.caste_named(species, kind.sex, name));
            let traits = Traits { level: kind.level, caste, ..Traits::new(species, kind.sex) };
            let caste = game.book.caste(&traits);
            Some((traits, caste))
        };
        Self { herd, game, breeders: herd.kinds().map(breeder).collect() }
    }

    /// Whether it is at hand, able to breed and adult.
    fn is_ready(&self, animal: u32) -> bool {
        let is_adult = |caste: &Caste| {
            caste.ages.child == 0 || individual::is_adult(caste, self.herd.birth_day(animal), self.herd.day)
        };
        self.breeders[self.herd.kind_of(animal)].as_ref().is_some_and(|(_, caste)| caste.is_none_or(is_adult))
    }

    /// By kind, whether the rules let it breed with this kind.
    fn suitable_kinds(&self, kind: usize) -> Vec<bool> {
        let suits = |other: &Option<(Traits, Option<&Caste>)>| {
            let pair = self.breeders[kind].as_ref().zip(other.as_ref());
            pair.is_some_and(|((own, _), (other, _))| {
                breeding::obstacles(&self.game.book, own, other).is_empty()
            })
        };
        self.breeders.iter().map(suits).collect()
    }

    /// Whether a kinship is low enough, for an animal's own caste and for a ceiling.
    fn kinship_test(&self, animal: u32, ceiling: Option<f64>) -> impl Fn(f64) -> bool {
        let caste = self.breeders[self.herd.kind_of(animal)].as_ref().and_then(|(_, caste)| *caste);
        let ceiling = ceiling.map_or(i64::MAX, rounded);
        move |kinship| {
            rounded(kinship) <= ceiling
                && !caste.is_some_and(|caste| breeding::shuns_as_close_kin(caste, kinship))
        }
    }

    /// Those of the pool that can breed with an animal now.
    pub fn mates(&self, animal: AnimalId, query: MateQuery) -> Mates {
        let lineage = &self.herd.lineage;
        let members = self.herd.members(query.pool);
        let Some(own) = lineage.position(animal).filter(|&own| self.is_ready(own) && !members.is_empty())
        else {
            return Mates::default();
        };
        let groups: [&[u32]; 2] = [&[own], &members];
        let [kinships, means] = parallel::both(self.herd.size(), |side| lineage.kinship_with(groups[side]));
        let suitable = self.suitable_kinds(self.herd.kind_of(own));
        let is_low_enough = self.kinship_test(own, query.max_inbreeding);
        let measures =
            if query.ranking == MateRanking::MeanKinship { [&means, &kinships] } else { [&kinships, &means] };
        let mut best = BinaryHeap::new();
        let mut total = 0;
        for &other in &members {
            if suitable[self.herd.kind_of(other)]
                && other != own
                && self.is_ready(other)
                && is_low_enough(kinships[other as usize])
            {
                total += 1;
                let entry = (measures.map(|values| rounded(values[other as usize])), other);
                if best.len() < query.count {
                    best.push(entry);
                } else if let Some(mut worst) = best.peek_mut().filter(|worst| entry < **worst) {
                    *worst = entry;
                }
            }
        }
        let mate = |(_, other): ([i64; 2], u32)| Mate {
            id: lineage.id(other),
            offspring_inbreeding: kinships[other as usize],
            mean_kinship: means[other as usize],
        };
        Mates { best: best.into_sorted_vec().into_iter().map(mate).collect(), total }
    }

    /// The positions of all of one sex in the pool that can breed.
    pub fn breeders_of(&self, pool: Pool, sex: Sex) -> Vec<u32> {
        let mut members = self.herd.members(pool);
        members.retain(|&member| self.herd.kind(member).sex == sex && self.is_ready(member));
        members
    }

    /// As many dams as can be get a sire, with the least inbreeding in all. With no limit for a sire, it takes the
    /// lowest that serves every dam who can be served. `None` if time runs out.
    pub fn pairings(
        &self,
        [sires, dams]: [&[u32]; 2],
        most_per_sire: Option<usize>,
        max_inbreeding: Option<f64>,
        deadline: &Deadline,
    ) -> Option<Pairings> {
        let lineage = &self.herd.lineage;
        let group = lineage.group(&[sires, dams].concat());
        let by_sire = group.kinships(0..sires.len(), sires.len()..group.size(), deadline)?;
        let ready_kinds =
            Vec::from_iter(sires.iter().map(|&sire| self.is_ready(sire).then(|| self.herd.kind_of(sire))));
        let mut suitable_by_kind = HashMap::default();
        let mut costs = Costs { cells: Vec::with_capacity(by_sire.len()), sires: sires.len() };
        for (column, &dam) in dams.iter().enumerate() {
            let kind = self.herd.kind_of(dam);
            let suitable = suitable_by_kind.entry(kind).or_insert_with(|| self.suitable_kinds(kind));
            let is_low_enough = self.kinship_test(dam, max_inbreeding);
            let is_ready = self.is_ready(dam);
            costs.cells.extend(sires.iter().zip(&ready_kinds).enumerate().map(|(row, (&sire, kind))| {
                let kinship = by_sire[row * dams.len() + column];
                let is_allowed = is_ready
                    && sire != dam
                    && kind.is_some_and(|kind| suitable[kind])
                    && is_low_enough(kinship);
                if is_allowed { kinship } else { f64::INFINITY }
            }));
        }
        let (assignment, most_per_sire) = match most_per_sire {
            Some(most) => (costs.assign(dams.len(), most, deadline)?, most),
            None => costs.assign_evenly(dams.len(), deadline)?,
        };
        let mut pairings = Pairings { most_per_sire, ..Pairings::default() };
        for (row, (sire, &dam)) in assignment.into_iter().zip(dams).enumerate() {
            let dam = lineage.id(dam);
            match sire {
                Some(sire) => pairings.pairs.push(HerdPair {
                    sire: lineage.id(sires[sire]),
                    dam,
                    offspring_inbreeding: costs.row(row)[sire],
                }),
                None => pairings.unpaired.push(dam),
            }
        }
        Some(pairings)
    }
}
