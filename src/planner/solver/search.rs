//! The search: refine the graph by one thing that it ignores, price it, prune it, and repeat.
//!
//! Each round prunes more gently than the last. The cheapest tree that a round pruned away is a
//! bound on what it missed, so the search ends when that bound reaches the best plan.

use std::convert::Infallible;

use super::effort::Effort;
use super::graph::{Graph, MAX_ARCS, ROOT};
use super::pool::{Goal, Pool};
use super::problem::{Problem, Scope, TIE_MARGIN, whole};
use super::stage::Stage;
use super::walk::Walk;
use super::{flow, plus, species, tokens};
use crate::deadline::Deadline;
use crate::model::SpeciesIx;
use crate::planner::{Plan, Policy};

/// How many arcs the first round keeps after each refinement, and each round's growth.
const FIRST_WIDTH: usize = 20_000;
const WIDTH_GROWTH: usize = 3;
/// A refinement can triple a graph.
const MAX_WIDTH: usize = MAX_ARCS / 3;
/// The work allowed for one pricing, for each arc of a round's width.
const PRICING_WORK: usize = 1_500;
/// An integer flow is sought among this fraction of a round's width.
const FLOW_SHARE: usize = 8;

pub enum Solution {
    /// Cheapest first; never empty.
    Plans(Vec<Plan>),
    /// It is proven that no plan within the limit on length exists.
    None,
    Unknown,
}

impl Solution {
    pub fn into_first(self) -> Option<Plan> {
        match self {
            Self::Plans(plans) => plans.into_iter().next(),
            Self::None | Self::Unknown => None,
        }
    }
}

pub fn solve(problem: &Problem<'_>, goal: Goal, deadline: &Deadline) -> Solution {
    let mut pool = Pool::new(problem, goal);
    if let Some(graph) = species::graph(problem, &[problem.request.target]) {
        let has_combinations = problem.skills.iter().any(|&skill| !problem.book[skill].combines.is_empty());
        if problem.request.combine && has_combinations || problem.request.plus > plus::HIGH_PLUS {
            // Ingredients and a high plus look free until their turn comes, which misleads the early
            // rounds. A simple plan is quick to find, and prunes most of what they would add.
            Search::new(problem, &mut pool, &deadline.share(2), Scope::Simple).run(&graph);
        }
        pool.bound = problem.plus_bound();
        Search::new(problem, &mut pool, deadline, Scope::All).run(&graph);
    }
    let is_settled = pool.bound > pool.limit();
    match pool.into_plans() {
        plans if !plans.is_empty() => Solution::Plans(plans),
        _ if is_settled => Solution::None,
        _ => Solution::Unknown,
    }
}

/// For each target, a quick bound on its cost in units: infinite if it is plainly out of reach.
/// It takes owned animals to be reusable.
pub fn least_costs(problem: &Problem<'_>, targets: &[SpeciesIx]) -> Vec<f64> {
    let graph = species::graph(problem, targets)
        .map(|graph| plus::refine(problem, &graph, Scope::All).unwrap_or(graph));
    let Some(graph) = graph else { return vec![0.0; targets.len()] };
    let costs = graph.cheapest(&problem.costs).cost;
    graph.arcs_of(ROOT).iter().map(|arc| whole(costs[arc.inputs[0] as usize])).collect()
}

struct Search<'a, 'p> {
    problem: &'a Problem<'a>,
    pool: &'p mut Pool<'a>,
    effort: Effort,
    scope: Scope,
    /// This round keeps the trees within `slack` of the bound, if they fit in `width` arcs.
    slack: f64,
    width: usize,
    /// Whether this round would have got further with a greater width.
    is_cramped: bool,
    /// No tree that this round has pruned away costs less.
    pruned_bound: f64,
}

/// A round is over. No tree that it neither pruned nor offered to the pool costs less than this.
struct Ended(f64);

impl<'a, 'p> Search<'a, 'p> {
    fn new(problem: &'a Problem<'a>, pool: &'p mut Pool<'a>, deadline: &Deadline, scope: Scope) -> Self {
        Self {
            problem,
            pool,
            effort: Effort::new(deadline),
            scope,
            slack: 0.0,
            width: FIRST_WIDTH,
            is_cramped: false,
            pruned_bound: f64::INFINITY,
        }
    }

    fn run(&mut self, graph: &Graph) {
        let problem = self.problem;
        self.pool.raise_bound(0.0, &mut self.effort);
        let unpriced =
            Stage::at(problem, graph.clone(), vec![0.0; problem.request.owned.len()], &mut self.effort);
        // Dropping what nothing can supply also puts the nodes in the order that prices fastest.
        let tidied = unpriced.pruned(problem, f64::MAX, usize::MAX, &mut self.effort);
        let first = self.improved(tidied.map_or(unpriced, |tidied| tidied.stage));
        while self.pool.bound <= self.pool.limit() && !self.effort.is_spent() {
            (self.pruned_bound, self.is_cramped) = (f64::INFINITY, false);
            let Err(Ended(bound)) = self.round(&first);
            self.pool.raise_bound(bound.min(self.pruned_bound), &mut self.effort);
            let has_all_slack = self.slack > problem.ceiling;
            if has_all_slack && self.width == MAX_WIDTH {
                return;
            } else if has_all_slack || self.is_cramped {
                self.width = (self.width * WIDTH_GROWTH).min(MAX_WIDTH);
            }
            // Once there is a plan to beat, its cost prunes as well as any slack.
            let slack = if self.pool.is_full() { f64::INFINITY } else { 3.0 * self.slack };
            self.slack = slack.max(2.0 * problem.stride);
        }
    }

    fn round(&mut self, first: &Stage) -> Result<Infallible, Ended> {
        let (problem, scope) = (self.problem, self.scope);
        let mut stage = self.refined(first, |graph| plus::refine(problem, graph, scope))?;
        let mut is_exact: Vec<bool> =
            problem.request.owned.iter().map(|o| o.policy == Policy::MustUse).collect();
        for animal in (0..is_exact.len()).filter(|&animal| is_exact[animal]) {
            stage = self.refined(&stage, |graph| tokens::by_animal(problem, graph, animal))?;
        }
        let combine = problem.request.combine && scope == Scope::All;
        for position in 0..problem.skills.len() {
            if stage.graph.needs.iter().any(|need| need.pending >> position & 1 == 1) {
                stage = self.refined(&stage, |graph| tokens::by_skill(problem, graph, position, combine))?;
            }
        }
        let mut flowed_at = -1.0;
        loop {
            stage = self.pruned(&stage, self.width)?;
            let animal = stage.next_animal(problem, &is_exact);
            let steps = if animal.is_some() { 2_000 + stage.graph.arcs.len() } else { 100 * self.width };
            self.walk(&stage, steps)?;
            let least = whole(stage.bound());
            if flowed_at < least && whole(self.pool.limit()) > least {
                flowed_at = least;
                self.flow(&stage);
            }
            // Tie-breaks can wait until a round proves the cost.
            let is_idle = whole(self.pool.limit()) <= least && whole(self.pruned_bound) < least;
            self.is_cramped |= animal.is_none();
            let animal = animal.filter(|_| !is_idle).ok_or(Ended(stage.bound()))?;
            is_exact[animal] = true;
            stage = self.refined(&stage, |graph| tokens::by_animal(problem, graph, animal))?;
        }
    }

    fn improved(&mut self, Stage { graph, pricing }: Stage) -> Stage {
        let work = PRICING_WORK * self.width;
        let pricing = pricing.improved(self.problem, &graph, self.pool.limit(), work, &mut self.effort);
        self.pool.raise_bound(pricing.bound.min(self.pruned_bound), &mut self.effort);
        Stage { graph, pricing }
    }

    /// The most that a tree may cost to be kept in this round.
    fn limit(&self, bound: f64) -> f64 {
        self.pool.limit().min(whole(bound) + self.slack + TIE_MARGIN)
    }

    fn pruned(&mut self, stage: &Stage, width: usize) -> Result<Stage, Ended> {
        let bound = stage.bound();
        if bound > self.pool.limit() || self.effort.is_spent() {
            return Err(Ended(bound));
        }
        let pruned = stage.pruned(self.problem, self.limit(bound), width, &mut self.effort);
        self.is_cramped |= pruned.as_ref().is_none_or(|pruned| pruned.is_cramped);
        let pruned = pruned.ok_or(Ended(bound))?;
        self.pruned_bound = self.pruned_bound.min(pruned.bound);
        Ok(pruned.stage)
    }

    fn refined(&mut self, stage: &Stage, refine: impl Fn(&Graph) -> Option<Graph>) -> Result<Stage, Ended> {
        let mut coarse = self.pruned(stage, self.width)?;
        let graph = loop {
            match refine(&coarse.graph) {
                Some(graph) => break graph,
                None => coarse = self.pruned(&coarse, coarse.graph.arcs.len() / 4)?,
            }
        };
        self.effort.spend(20 * graph.arcs.len());
        let refined = Stage::at(self.problem, graph, coarse.pricing.prices, &mut self.effort);
        Ok(self.improved(refined))
    }

    /// Ends the round if it sees every tree that the round keeps.
    fn walk(&mut self, stage: &Stage, steps: usize) -> Result<(), Ended> {
        let mut walk = Walk::new(self.problem, stage);
        let mut least = stage.bound();
        while least <= self.limit(stage.bound()) {
            let Some(passed_over) = walk.run(whole(least) + TIE_MARGIN, steps, self.pool, &mut self.effort)
            else {
                if !self.pool.is_full() {
                    walk.run(f64::INFINITY, steps, self.pool, &mut self.effort);
                }
                return Ok(());
            };
            least = passed_over;
            self.pool.raise_bound(least.min(self.pruned_bound), &mut self.effort);
        }
        Err(Ended(least))
    }

    fn flow(&mut self, stage: &Stage) -> Option<()> {
        let (problem, effort) = (self.problem, &mut self.effort);
        let tight =
            stage.pruned(problem, whole(stage.bound()) + TIE_MARGIN, self.width / FLOW_SHARE, effort)?.stage;
        let tree = flow::find_tree(problem, &tight.graph, (self.width / 500) as u64, effort)?;
        let tree = Stage::at(problem, tree, vec![0.0; problem.request.owned.len()], effort);
        Walk::new(problem, &tree).run(f64::INFINITY, usize::MAX, self.pool, effort).map(drop)
    }
}
