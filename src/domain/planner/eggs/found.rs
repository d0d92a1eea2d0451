//! What a search has found, and how that gets into the nursery.

use std::collections::BTreeMap;

use super::children::Species;
use super::classes::{ClassIx, Role};
use super::frontier::{Finish, Parents};
use super::nursery::{Individual, MonsterIx, Nursery, Origin};
use super::problem::Problem;

#[derive(Clone, Copy)]
pub enum Settled {
    Seed(MonsterIx),
    Child { species: Species, class: ClassIx, role: Role, parents: Parents },
}

/// What a search has found.
pub struct Found<'a> {
    pub problem: &'a Problem<'a>,
    pub settled: Vec<Settled>,
    pub finishes: Vec<Finish>,
    /// Whether it has looked at all that could be cheaper.
    pub is_complete: bool,
    /// Nothing that it has looked for costs less.
    pub proven_bound: f64,
    pub work: usize,
}

impl Found<'_> {
    /// The result of each plan, the cheapest tree first.
    pub fn results(&self, nursery: &mut Nursery) -> Vec<MonsterIx> {
        let Problem { target, goal, goal_role, ref classes, .. } = *self.problem;
        let result = |finish: &Finish| match finish.last {
            Err(ready) => self.problem.ready[ready].monster,
            Ok(parents) => self.adopt(
                Settled::Child { species: target, class: classes.index(goal), role: goal_role, parents },
                nursery,
            ),
        };
        self.finishes.iter().map(result).collect()
    }

    /// Puts a settled monster in the nursery. The most promising were settled first.
    pub fn monster(&self, position: usize, nursery: &mut Nursery) -> MonsterIx {
        self.adopt(self.settled[position], nursery)
    }

    fn adopt(&self, monster: Settled, nursery: &mut Nursery) -> MonsterIx {
        let parents_of = |monster: Settled| match monster {
            Settled::Seed(_) => None,
            Settled::Child { parents, .. } => Some(parents.positions),
        };
        // Parents were settled before their children, so ascending positions are an order that works.
        let mut ancestors = BTreeMap::<u32, MonsterIx>::new();
        let mut waiting = Vec::from_iter(parents_of(monster).into_iter().flatten());
        while let Some(position) = waiting.pop() {
            if ancestors.insert(position, 0).is_none() {
                waiting.extend(parents_of(self.settled[position as usize]).into_iter().flatten());
            }
        }
        let mut add = |monster: Settled, ancestors: &BTreeMap<u32, MonsterIx>| match monster {
            Settled::Seed(monster) => monster,
            Settled::Child { species, class, role, parents: Parents { positions, mix } } => {
                let origin =
                    Origin::Bred { parents: nursery.pair(positions.map(|parent| ancestors[&parent])), mix };
                let cost = self.problem.hatching_cost(species, mix, self.problem.classes.class(class), role);
                nursery.add(Individual { species, class, role, origin, only_for: None }, cost)
            }
        };
        for position in Vec::from_iter(ancestors.keys().copied()) {
            let added = add(self.settled[position as usize], &ancestors);
            ancestors.insert(position, added);
        }
        add(monster, &ancestors)
    }
}
