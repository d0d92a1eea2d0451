//! Plans in a game where parents live on and skills pass by chance. A step is hatched until an egg has what the
//! plan asks of it, so a plan costs its expected eggs.
//!
//! `search` finds the cheapest tree exactly. `sharing` then looks for plans that are cheaper still, because a
//! monster serves in several steps. The same search, with a step paying only for its dearer parent, gives a bound
//! that holds for those too. `docs/planner.md` explains the method.

mod children;
mod classes;
mod dead_ends;
mod estimates;
mod found;
mod frontier;
mod nursery;
mod pens;
mod problem;
mod realize;
mod search;
mod sharing;
#[cfg(test)]
mod tests;
pub mod wording;

use serde::{Deserialize, Serialize};

pub use self::children::Children;
pub(super) use self::dead_ends::explain;
use self::nursery::{MonsterIx, Nursery};
use self::problem::Problem;
use self::search::{Method, Search};
use super::tree::Solution;
use super::{MAX_STEPS, Plan, Request};
use crate::domain::breeding::drawn::Keeper;
use crate::domain::deadline::Deadline;
use crate::domain::game::Rulebook;
use crate::domain::stable::{Sex, Stats};

/// Each of these triples the search's work or more.
pub const MAX_WANTED_SKILLS: usize = 4;
/// Required animals and wanted stats together.
pub const MAX_FURTHER_WISHES: usize = 4;
/// The least work that the bound gets. A small search ends within it, and so does its bound.
const LEAST_BOUND_WORK: usize = 300_000;

/// What a plan that counts eggs has beside its monsters and steps. Saved plans store it as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hatching {
    pub cost: f64,
    /// It holds for plans in which monsters serve several times, too.
    pub lower_bound: f64,
    /// Whether it is proven that no plan costs less in which every bred or caught monster serves once.
    pub is_no_dearer_than_any_tree: bool,
    /// Whether the player changes a parent's sex wherever a step needs that.
    pub changes_sexes: bool,
    pub steps: Vec<EggOdds>,
    /// By monster.
    pub limits: Vec<Limits>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EggOdds {
    /// The chance that one egg is kept.
    pub probability: f64,
    pub is_boosted: bool,
    /// Where sexes are changed at will, the one that the base needs for the child to be of this species.
    pub base_sex: Option<Sex>,
}

/// What a monster must be like, beside its species, its sex and the skills that it must have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// `None` is any number.
    pub max_other_skills: Option<u8>,
    pub min_stats: Stats,
    /// Whether it must have the other sex than its mate turns out to have.
    pub opposes_mate: bool,
}

impl Hatching {
    /// What an animal must have to take a monster's part.
    pub fn keeper(&self, plan: &Plan, monster: usize) -> Keeper {
        let Limits { max_other_skills, min_stats, .. } = self.limits[monster];
        Keeper {
            skills: plan.skills_of(monster),
            max_other_skills,
            min_stats,
            sex: plan.monsters[monster].sex,
        }
    }

    /// Without what varies with the time that a search had.
    pub fn without_proofs(self) -> Self {
        Self { lower_bound: 0.0, is_no_dearer_than_any_tree: false, ..self }
    }

    /// Whether it can belong to a plan of this size.
    pub fn fits(&self, monsters: usize, steps: usize) -> bool {
        let are_odds = self.steps.iter().all(|step| step.probability > 0.0 && step.probability <= 1.0);
        self.limits.len() == monsters && self.steps.len() == steps && are_odds
    }
}

pub(super) fn solve(
    book: &Rulebook,
    children: &Children,
    request: &Request,
    deadline: &Deadline,
) -> Solution {
    let mut nursery = Nursery::default();
    let Some(problem) = Problem::new(book, children, request, &mut nursery).filter(Problem::may_have_a_plan)
    else {
        return Solution::None;
    };
    let trees = Search::new(&problem, Method::Exact, &problem.seeds).run(usize::MAX, &deadline.share(2));
    let mut results = trees.results(&mut nursery);
    if results.is_empty() && trees.is_complete {
        return Solution::None;
    } else if results.is_empty() {
        results = Search::new(&problem, Method::Greedy, &problem.seeds)
            .run(usize::MAX, deadline)
            .results(&mut nursery);
    }
    let Some(&cheapest_tree) = results.first() else { return Solution::Unknown };
    let least = lower_bound(&problem, nursery.cost(cheapest_tree), trees.work, &deadline.share(3));
    let shared = sharing::improve(&problem, &mut nursery, cheapest_tree, &trees, least, deadline);
    results[0] = shared;
    results.sort_by(|&left, &right| nursery.cost(left).total_cmp(&nursery.cost(right)));
    let cheapest_tree_cost = trees.proven_bound;
    let plan = |&result: &MonsterIx| realize::plan(&problem, &nursery, result, least, cheapest_tree_cost);
    let mut plans = Vec::from_iter(results.iter().map(plan).filter(|plan| plan.steps.len() <= MAX_STEPS));
    plans.dedup();
    if plans.is_empty() { Solution::Unknown } else { Solution::Plans(plans) }
}

/// Every plan holds a chain of steps that ends in its result, and costs at least as much as that chain.
fn lower_bound(problem: &Problem<'_>, known_cost: f64, work_of_trees: usize, deadline: &Deadline) -> f64 {
    let chains = Search::new(problem, Method::Chains, &problem.seeds).below(known_cost);
    chains.run(LEAST_BOUND_WORK.max(work_of_trees / 2), deadline).proven_bound
}
