//! What a search has come upon and not looked into yet, the most promising first, and the best ways to the goal.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::children::Species;
use super::classes::{ClassIx, MixIx, Role};
use super::estimates::Estimates;
use super::problem::{OUT_OF_REACH, Problem};
use crate::domain::planner::litters::TOLERANCE;

/// Two monsters that a search has settled, by their positions among those, and what they have between them.
#[derive(Clone, Copy)]
pub struct Parents {
    pub positions: [u32; 2],
    pub mix: MixIx,
}

#[derive(Clone, Copy)]
pub enum Lead {
    /// A position among the search's seeds.
    Seed(u32),
    /// A pair that gives this species.
    Pair(Species, Parents),
    Child {
        species: Species,
        class: ClassIx,
        role: Role,
        parents: Parents,
    },
}

pub struct Entry {
    /// No plan through it costs less.
    pub promise: f64,
    pub cost: f64,
    pub lead: Lead,
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        // Costs are not negative, so their bits are in the same order, and those compare faster.
        other.promise.to_bits().cmp(&self.promise.to_bits())
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

/// A way to the goal.
#[derive(Clone, Copy)]
pub struct Finish {
    pub cost: f64,
    /// A pair that gives the target, or a position among the problem's `ready`.
    pub last: Result<Parents, usize>,
    /// Two plans count as different if the species of the result's parents are. They are sorted.
    pub parent_species: Option<[Species; 2]>,
}

pub struct Frontier<'a> {
    problem: &'a Problem<'a>,
    pub estimates: Estimates,
    pub queue: BinaryHeap<Entry>,
    /// By mix and child, what a pair must cost less than to be of interest. A row is made when it is first needed.
    pair_costs: Vec<Vec<f64>>,
    /// The same for a monster, by species, class and role.
    monster_costs: Vec<[f64; 4]>,
    /// The cheapest is first.
    pub finishes: Vec<Finish>,
    pub wanted_finishes: usize,
    /// Nothing that costs this much is of interest.
    pub ceiling: f64,
    /// The cells and entries that have been allocated, to bound the memory.
    pub size: usize,
}

impl<'a> Frontier<'a> {
    pub fn new(problem: &'a Problem<'a>, estimates: Estimates, wanted_finishes: usize) -> Self {
        Self {
            problem,
            estimates,
            queue: BinaryHeap::new(),
            pair_costs: vec![Vec::new(); problem.classes.mix_count()],
            monster_costs: vec![[f64::INFINITY; 4]; problem.children.count() * problem.classes.count()],
            finishes: Vec::new(),
            wanted_finishes,
            ceiling: f64::INFINITY,
            size: 0,
        }
    }

    pub fn push(&mut self, promise: f64, cost: f64, lead: Lead) {
        if promise < self.ceiling {
            self.queue.push(Entry { promise, cost, lead });
        }
    }

    pub fn finish(&mut self, finish: Finish) {
        let is_alike = |known: &Finish| known.parent_species == finish.parent_species;
        if finish.cost >= self.ceiling
            || self.finishes.iter().any(|known| is_alike(known) && known.cost <= finish.cost)
        {
            return;
        }
        self.finishes.retain(|known| !is_alike(known));
        self.finishes.insert(self.finishes.partition_point(|known| known.cost <= finish.cost), finish);
        self.finishes.truncate(self.wanted_finishes);
        if let Some(dearest) = self.finishes.get(self.wanted_finishes - 1) {
            self.ceiling = dearest.cost - TOLERANCE;
        }
    }

    /// By child.
    pub fn pair_costs(&mut self, mix: MixIx) -> &mut [f64] {
        let row = &mut self.pair_costs[usize::from(mix)];
        if row.is_empty() {
            row.extend(
                self.problem
                    .distances
                    .iter()
                    .map(|&distance| if distance == OUT_OF_REACH { 0.0 } else { f64::INFINITY }),
            );
            self.size += row.len();
        }
        row
    }

    /// Whether dearer pairs for this child matter too, as the last step of another plan.
    fn keeps_alternatives(&self, child: Species) -> bool {
        child == self.problem.target && self.wanted_finishes > 1
    }

    /// The pair costs less than its cell of [`Self::pair_costs`].
    pub fn offer_pair(&mut self, child: Species, cost: f64, parents: Parents, [one, other]: [Species; 2]) {
        if !self.keeps_alternatives(child) {
            self.pair_costs(parents.mix)[usize::from(child)] = cost;
        }
        if child == self.problem.target {
            let cost = cost + self.problem.goal_costs[usize::from(parents.mix)];
            self.finish(Finish {
                cost,
                last: Ok(parents),
                parent_species: Some([one.min(other), one.max(other)]),
            });
        }
        let left = self.estimates.of_pair(parents.mix, self.problem.distances[usize::from(child)]);
        self.push(cost + left, cost, Lead::Pair(child, parents));
    }

    /// Offers every child of a pair, unless a better pair has been found since. Gives the work that it took.
    pub fn hatch(&mut self, species: Species, spent: f64, parents: Parents) -> usize {
        let problem = self.problem;
        let at = usize::from(species);
        if spent > self.pair_costs(parents.mix)[at] {
            return 0;
        }
        if !self.keeps_alternatives(species) {
            for thinner in problem.classes.thinner_than(parents.mix) {
                let cost = &mut self.pair_costs(thinner)[at];
                *cost = cost.min(spent.next_down());
            }
        }
        let yields = problem.classes.yields(parents.mix);
        let estimates = self.estimates.of_monsters(problem.distances[at]);
        let known = &mut self.monster_costs[at * problem.classes.count()..][..problem.classes.count()];
        for child in yields {
            let class = usize::from(child.class);
            for role in Role::ALL {
                let cost = spent + child.cost * problem.eggs_for_sex[at][role as usize];
                let promise = cost + estimates[class][role as usize];
                if cost < known[class][role as usize] && promise < self.ceiling {
                    known[class][role as usize] = cost;
                    self.queue.push(Entry {
                        promise,
                        cost,
                        lead: Lead::Child { species, class: child.class, role, parents },
                    });
                }
            }
        }
        yields.len()
    }

    /// Takes a monster as the best of its kind, unless one that is as good has been taken or found since.
    pub fn claim(&mut self, species: Species, class: ClassIx, role: Role, cost: f64) -> bool {
        let classes = &self.problem.classes;
        let known = &mut self.monster_costs[usize::from(species) * classes.count()..][..classes.count()];
        if cost > known[usize::from(class)][role as usize] {
            return false;
        }
        for &worse in classes.no_better_than(class) {
            let known = &mut known[usize::from(worse)][role as usize];
            *known = known.min(cost.next_down());
        }
        true
    }
}
