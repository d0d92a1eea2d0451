//! Kinship and shares of genes, each in one or two passes over a lineage.

use super::Lineage;
use super::ancestry::{Ancestry, UNKNOWN};
use crate::domain::deadline::Deadline;
use crate::domain::ids::AnimalId;

/// How many animals are visited, at most, to tell what each ancestor adds to a kinship.
const MAX_CONTRIBUTION_WORK: usize = 30_000_000;

/// What one ancestor adds to two animals' kinship: the sum over Wright's paths that turn in it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Contribution {
    pub ancestor: AnimalId,
    pub inbreeding: f64,
}

/// Some animals with all their ancestors, from which any of their kinships can be had.
pub struct Group {
    ancestry: Ancestry,
    /// The members' numbers.
    members: Vec<u32>,
}

impl Group {
    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// The kinships of two ranges of members, row by row. `None` if time runs out.
    pub fn kinships(
        &self,
        rows: std::ops::Range<usize>,
        columns: std::ops::Range<usize>,
        deadline: &Deadline,
    ) -> Option<Vec<f64>> {
        self.ancestry.table(&self.members[rows], &self.members[columns], deadline)
    }

    /// Over all ordered pairs, each member with itself too.
    pub fn mean_kinship(&self) -> f64 {
        let shares = self.ancestry.shares(self.members.iter().copied());
        self.ancestry.kinship_of_shares([&shares, &shares])
    }
}

impl Lineage {
    /// `members` are positions.
    pub fn group(&self, members: &[u32]) -> Group {
        let (ancestry, members) = self.ancestry_of(members);
        Group { ancestry, members }
    }

    /// Every animal's mean kinship with the members of a group, by position.
    pub fn kinship_with(&self, group: &[u32]) -> Vec<f64> {
        let (ancestry, numbers) = self.numbered();
        let values = ancestry.kinship_with(group.iter().map(|&member| numbers[member as usize]));
        numbers.iter().map(|&number| values[number as usize]).collect()
    }

    /// The kinship of two positions.
    pub fn kinship_between(&self, pair: [u32; 2]) -> f64 {
        let (ancestry, pair) = self.ancestry_of(&pair);
        let [first, second] = [0, 1].map(|side| ancestry.shares([pair[side]].into_iter()));
        ancestry.kinship_of_shares([&first, &second])
    }

    /// The expected share of an animal's genes that comes from an ancestor.
    pub fn gene_share(&self, animal: AnimalId, ancestor: AnimalId) -> f64 {
        let Some((animal, ancestor)) = self.position(animal).zip(self.position(ancestor)) else { return 0.0 };
        let (ancestry, pair) = self.ancestry_of(&[animal, ancestor]);
        ancestry.shares([pair[0]].into_iter())[pair[1] as usize]
    }

    /// Largest first. They sum to the kinship, unless there are so many that the oldest are left out.
    pub fn contributions(&self, ids: [AnimalId; 2]) -> Vec<Contribution> {
        let [Some(first), Some(second)] = ids.map(|id| self.position(id)) else { return Vec::new() };
        let (ancestry, pair) = self.ancestry_of(&[first, second]);
        let [first, second] = [0, 1].map(|side| ancestry.shares([pair[side]].into_iter()));
        // Follow one gene of each back. This is the chance that both pass through an ancestor, and it loses the
        // chance that they have met in a younger one, as each of those is settled.
        let mut meeting = Vec::from_iter(first.iter().zip(&second).map(|(first, second)| first * second));
        let mut contributions = Vec::new();
        let mut work = 0;
        for ancestor in (1..ancestry.end()).rev() {
            let chance = meeting[ancestor];
            if chance <= 1e-12 * first[ancestor] * second[ancestor] {
                continue;
            } else if work > MAX_CONTRIBUTION_WORK {
                break;
            }
            let position = ancestry.positions[ancestor];
            contributions.push(Contribution {
                ancestor: self.id(position),
                inbreeding: chance * (1.0 + self.inbreeding(position)) / 2.0,
            });
            if ancestry.parents[ancestor] != [UNKNOWN; 2] {
                work += ancestry.end();
                let shares = ancestry.shares([ancestor as u32].into_iter());
                meeting.iter_mut().zip(shares).for_each(|(older, share)| *older -= chance * share * share);
            }
        }
        contributions.sort_by(|left, right| {
            right.inbreeding.total_cmp(&left.inbreeding).then(left.ancestor.cmp(&right.ancestor))
        });
        contributions
    }
}
