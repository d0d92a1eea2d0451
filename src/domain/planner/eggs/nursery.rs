//! The monsters of the plans that have been found. One that is had in the same way twice is kept once, so a plan
//! shares it without further ado.

use super::children::Species;
use super::classes::{ClassIx, MixIx, Role};

/// A position in a [`Nursery`]. A monster comes after its parents.
pub type MonsterIx = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A position in the request's `owned`.
    Owned(usize),
    Caught,
    Bred {
        parents: [MonsterIx; 2],
        mix: MixIx,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Individual {
    pub species: Species,
    pub class: ClassIx,
    pub role: Role,
    pub origin: Origin,
    /// The one mate that it is for, if it cannot serve any other.
    pub only_for: Option<MonsterIx>,
}

/// Each monster with the cost of its own step or catch.
#[derive(Default)]
pub struct Nursery(indexmap::IndexMap<Individual, f64, foldhash::fast::FixedState>);

impl Nursery {
    pub fn add(&mut self, monster: Individual, own_cost: f64) -> MonsterIx {
        self.0.insert_full(monster, own_cost).0
    }

    pub fn get(&self, monster: MonsterIx) -> Individual {
        self.0.keys()[monster]
    }

    /// Makes a pair of two monsters. One that opposes its mate's sex is for that mate alone, and a monster that
    /// would be its own mate is had a second time.
    pub fn pair(&mut self, [one, other]: [MonsterIx; 2]) -> [MonsterIx; 2] {
        let [free, bound] = if self.get(one).role == Role::Opposite { [other, one] } else { [one, other] };
        if self.get(bound).role != Role::Opposite && free != bound {
            return [free.min(bound), free.max(bound)];
        }
        [free, self.add(Individual { only_for: Some(free), ..self.get(bound) }, self.0[bound])]
    }

    /// These monsters and their ancestors, each once and after its parents.
    pub fn with_ancestors(&self, monsters: &[MonsterIx]) -> Vec<MonsterIx> {
        let mut listed = indexmap::IndexSet::<MonsterIx>::default();
        let mut waiting = Vec::from_iter(monsters.iter().map(|&monster| (monster, false)));
        while let Some((monster, are_parents_listed)) = waiting.pop() {
            match self.get(monster).origin {
                Origin::Bred { parents, .. } if !are_parents_listed && !listed.contains(&monster) => {
                    waiting.extend([(monster, true), (parents[1], false), (parents[0], false)]);
                }
                _ => _ = listed.insert(monster),
            }
        }
        listed.into_iter().collect()
    }

    /// What it takes to have all of these, with each ancestor paid for once.
    pub fn cost_of_all(&self, monsters: &[MonsterIx]) -> f64 {
        self.with_ancestors(monsters).into_iter().fold(0.0, |sum, monster| sum + self.0[monster])
    }

    pub fn cost(&self, monster: MonsterIx) -> f64 {
        self.cost_of_all(&[monster])
    }
}
