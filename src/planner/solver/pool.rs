//! The best plans found so far, and what is proven about the rest.

use super::effort::Effort;
use super::problem::{Problem, TIE_MARGIN, whole};
use super::realize::realize;
use super::walk::Taken;
use crate::model::SpeciesIx;
use crate::planner::Plan;

/// The work spent on tie-breaks and runners-up for each plan asked for, once the cost is proven.
const POLISH_WORK: usize = 600_000;

/// When a search has done its job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Cheapest,
    /// Only whether a plan exists matters.
    AnyPlan,
}

pub struct Pool<'a> {
    problem: &'a Problem<'a>,
    goal: Goal,
    /// Cheapest first.
    entries: Vec<Entry>,
    /// No plan outside the pool costs less, tie-breaks included.
    pub bound: f64,
}

struct Entry {
    cost: f64,
    route: Vec<[SpeciesIx; 3]>,
    plan: Plan,
}

/// What makes plans different: which species are bred from which. The order of the steps, which
/// parent is the base or the male, and which individual plays a part do not.
fn route(plan: &Plan) -> Vec<[SpeciesIx; 3]> {
    let species = |monster: usize| plan.monsters[monster].species;
    let mut route: Vec<[SpeciesIx; 3]> = (plan.steps.iter())
        .map(|step| [species(step.offspring), species(step.base), species(step.mate)])
        .map(|[offspring, base, mate]| [offspring, base.min(mate), base.max(mate)])
        .collect();
    route.sort_unstable();
    route
}

impl<'a> Pool<'a> {
    pub fn new(problem: &'a Problem<'a>, goal: Goal) -> Self {
        Self { problem, goal, entries: Vec::new(), bound: 0.0 }
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= self.problem.request.count
    }

    /// The most that a plan may cost and still enter.
    pub fn limit(&self) -> f64 {
        match self.entries.last() {
            Some(dearest) if self.is_full() => dearest.cost - self.problem.tie_step / 2.0,
            _ => self.problem.ceiling + TIE_MARGIN,
        }
    }

    pub fn offer(&mut self, tree: &[Taken], effort: &mut Effort) {
        let cost: f64 = tree.iter().map(|taken| self.problem.costs[taken.act as usize]).sum();
        let Some(plan) = (cost <= self.limit()).then(|| realize(self.problem, tree)).flatten() else {
            return;
        };
        let route = route(&plan);
        if self.entries.iter().any(|entry| entry.route == route && entry.cost <= cost) {
            return;
        }
        self.entries.retain(|entry| entry.route != route);
        let place = self.entries.partition_point(|entry| entry.cost <= cost);
        self.entries.insert(place, Entry { cost, route, plan });
        self.entries.truncate(self.problem.request.count);
        self.raise_bound(0.0, effort);
    }

    pub fn raise_bound(&mut self, bound: f64, effort: &mut Effort) {
        self.bound = self.bound.max(bound);
        match self.entries.first() {
            Some(_) if self.goal == Goal::AnyPlan => effort.limit(0),
            Some(best) if self.is_full() && whole(self.bound) >= whole(best.cost) => {
                effort.limit(POLISH_WORK * self.problem.request.count.pow(2));
            }
            _ => {}
        }
    }

    /// The plans, each with the bound on all plans.
    pub fn into_plans(self) -> Vec<Plan> {
        let Some(best) = self.entries.first() else { return Vec::new() };
        let lower_bound = whole(self.bound.min(best.cost)) as u64 * self.problem.unit;
        self.entries.into_iter().map(|entry| Plan { lower_bound, ..entry.plan }).collect()
    }
}
