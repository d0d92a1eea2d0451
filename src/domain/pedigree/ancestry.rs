//! Animals numbered with parents first, which is the form in which kinship is worked out.
//!
//! Two animals' kinship is a sum over their ancestors: each one's own variance, times its share in the genes of
//! either. A pass up gives the shares, and a pass down that sum for everyone (Colleau, 2002).

use rayon::prelude::*;

use super::lanes::{LANES, Lanes};
use crate::domain::deadline::Deadline;

/// The number of an unknown parent.
pub(super) const UNKNOWN: u32 = 0;

/// The part of an animal's kinship with itself that it does not inherit, from its known parents' inbreeding.
pub(super) fn own_variance(parents: [Option<f64>; 2]) -> f64 {
    0.5 - parents.into_iter().flatten().map(|inbreeding| 0.125 * (1.0 + inbreeding)).sum::<f64>()
}

/// Lists `animals` and their ancestors, youngest first. `marks` has a bit for each animal, and is left all zeros.
pub(super) fn list_ancestors(
    parents: &[[u32; 2]],
    animals: impl Iterator<Item = u32>,
    marks: &mut [u64],
    list: &mut Vec<u32>,
) {
    let mark = |marks: &mut [u64], animal: u32| marks[animal as usize / 64] |= 1 << (animal % 64);
    let youngest = animals.inspect(|&animal| mark(marks, animal)).max().unwrap_or(UNKNOWN);
    list.clear();
    let mut end = youngest as usize / 64 + 1;
    while let Some(word) = marks[..end].iter().rposition(|&bits| bits != 0) {
        while let Some(bit) = marks[word].checked_ilog2() {
            marks[word] ^= 1 << bit;
            let animal = word as u32 * 64 + bit;
            if animal != UNKNOWN {
                list.push(animal);
                parents[animal as usize].into_iter().for_each(|parent| mark(marks, parent));
            }
        }
        end = word;
    }
}

/// Each list is by number, and begins with an entry for [`UNKNOWN`].
#[derive(Debug, Clone)]
pub(super) struct Ancestry {
    /// Their positions in the lineage.
    pub positions: Vec<u32>,
    pub parents: Vec<[u32; 2]>,
    pub variances: Vec<f64>,
}

impl Ancestry {
    pub fn with_capacity(animals: usize) -> Self {
        let mut ancestry = Self {
            positions: Vec::with_capacity(animals + 1),
            parents: Vec::with_capacity(animals + 1),
            variances: Vec::with_capacity(animals + 1),
        };
        ancestry.push(0, [UNKNOWN; 2], 0.0);
        ancestry
    }

    /// Gives its number.
    pub fn push(&mut self, position: u32, parents: [u32; 2], variance: f64) -> u32 {
        self.positions.push(position);
        self.parents.push(parents);
        self.variances.push(variance);
        self.positions.len() as u32 - 1
    }

    /// One more than its last number.
    pub fn end(&self) -> usize {
        self.parents.len()
    }

    /// Just these animals and their ancestors. It changes their numbers to those in the part.
    pub fn part(&self, animals: &mut [u32]) -> Self {
        let mut members = vec![0_u64; self.end().div_ceil(64)];
        let mut youngest_first = Vec::new();
        list_ancestors(&self.parents, animals.iter().copied(), &mut members, &mut youngest_first);
        for &member in youngest_first.iter().chain(&[UNKNOWN]) {
            members[member as usize / 64] |= 1 << (member % 64);
        }
        // An animal's new number is the count of members before it, which takes no table as long as the herd.
        let mut count = 0;
        let before_word = Vec::from_iter(members.iter().map(|bits| {
            count += bits.count_ones();
            count - bits.count_ones()
        }));
        let renumbered = |animal: u32| {
            let word = animal as usize / 64;
            before_word[word] + (members[word] & ((1 << (animal % 64)) - 1)).count_ones()
        };
        let mut part = Self::with_capacity(youngest_first.len());
        for member in youngest_first.into_iter().rev().map(|member| member as usize) {
            part.push(self.positions[member], self.parents[member].map(renumbered), self.variances[member]);
        }
        animals.iter_mut().for_each(|animal| *animal = renumbered(*animal));
        part
    }

    /// The share of a group's genes that comes from each animal, or through it.
    pub fn shares(&self, group: impl ExactSizeIterator<Item = u32>) -> Vec<f64> {
        let mut shares = vec![0.0; self.end()];
        let each = 1.0 / group.len() as f64;
        let youngest = group.inspect(|&member| shares[member as usize] += each).max().unwrap_or(UNKNOWN);
        for (animal, parents) in self.parents[..=youngest as usize].iter().enumerate().skip(1).rev() {
            let half = 0.5 * shares[animal];
            parents.iter().for_each(|&parent| shares[parent as usize] += half);
        }
        shares[UNKNOWN as usize] = 0.0;
        shares
    }

    /// The mean kinship between two groups, from their [`Self::shares`].
    pub fn kinship_of_shares(&self, [first, second]: [&[f64]; 2]) -> f64 {
        first
            .iter()
            .zip(second)
            .zip(&self.variances)
            .fold(0.0, |sum, ((first, second), variance)| sum + first * second * variance)
    }

    /// Every animal's mean kinship with the members of a group.
    pub fn kinship_with(&self, group: impl ExactSizeIterator<Item = u32>) -> Vec<f64> {
        // From the oldest on, each animal's share of the group's genes is replaced by its kinship.
        let mut values = self.shares(group);
        for (animal, (&[sire, dam], variance)) in self.parents.iter().zip(&self.variances).enumerate() {
            values[animal] = variance * values[animal] + 0.5 * (values[sire as usize] + values[dam as usize]);
        }
        values
    }

    /// The kinship of each of `rows` with each of `columns`, row by row. `None` if time runs out.
    pub fn table(&self, rows: &[u32], columns: &[u32], deadline: &Deadline) -> Option<Vec<f64>> {
        let mut table = vec![0.0; rows.len() * columns.len()];
        let batches = rows.par_chunks(LANES).zip(table.par_chunks_mut(LANES * columns.len().max(1)));
        batches.try_for_each_init(Vec::new, |values: &mut Vec<Lanes>, (batch, cells)| {
            if deadline.has_passed() {
                return None;
            }
            self.sweep(batch, values);
            for (at, &column) in columns.iter().enumerate() {
                (0..batch.len())
                    .for_each(|lane| cells[lane * columns.len() + at] = values[column as usize].0[lane]);
            }
            Some(())
        })?;
        Some(table)
    }

    /// Fills `values` with everyone's kinship with each of a batch.
    fn sweep(&self, batch: &[u32], values: &mut Vec<Lanes>) {
        values.clear();
        values.resize(self.end(), Lanes::default());
        batch.iter().enumerate().for_each(|(lane, &animal)| values[animal as usize].0[lane] = 1.0);
        let youngest = batch.iter().max().map_or(0, |&youngest| youngest as usize);
        for animal in (1..=youngest).rev() {
            let shares = values[animal];
            for parent in self.parents[animal].into_iter().filter(|&parent| parent != UNKNOWN) {
                values[parent as usize] = values[parent as usize].plus(0.5, &shares);
            }
        }
        for (animal, (&[sire, dam], &variance)) in self.parents.iter().zip(&self.variances).enumerate() {
            values[animal] =
                values[sire as usize].mean(&values[dam as usize]).plus(variance, &values[animal]);
        }
    }
}
