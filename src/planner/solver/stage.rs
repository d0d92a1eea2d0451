//! A graph together with the prices that were found for it.

use super::effort::Effort;
use super::graph::Graph;
use super::prices::Pricing;
use super::problem::{Act, Problem};

pub struct Stage {
    pub graph: Graph,
    pub pricing: Pricing,
}

pub struct Pruned {
    pub stage: Stage,
    /// No tree that was pruned away costs less.
    pub bound: f64,
    /// Whether the width cut more than the limit did.
    pub is_cramped: bool,
}

impl Stage {
    pub fn at(problem: &Problem<'_>, graph: Graph, prices: Vec<f64>, effort: &mut Effort) -> Self {
        Self { pricing: Pricing::at(problem, &graph, prices, effort), graph }
    }

    /// No plan in the graph costs less.
    pub fn bound(&self) -> f64 {
        self.pricing.bound
    }

    /// Keeps the arcs of the trees that may cost at most `limit`, or the best `width` of them.
    /// Gives `None` if even the arcs of the cheapest trees are too many.
    pub fn pruned(
        &self,
        problem: &Problem<'_>,
        limit: f64,
        width: usize,
        effort: &mut Effort,
    ) -> Option<Pruned> {
        let Pricing { act_costs, cheapest, bound, .. } = &self.pricing;
        let detours = self.graph.detours(act_costs, cheapest);
        effort.spend(10 * detours.len());
        let mut most = limit - bound;
        let mut kept: Vec<f64> = detours.iter().copied().filter(|&detour| detour <= most).collect();
        let is_cramped = kept.len() > width;
        if is_cramped {
            most = kept.select_nth_unstable_by(width, f64::total_cmp).1.next_down();
        }
        (bound.is_finite() && most >= 0.0).then(|| {
            let (graph, old_positions) = self.graph.pruned(cheapest, &detours, most);
            let pricing = self.pricing.carried_to(problem, &graph, &old_positions, effort);
            let least_cut = detours.into_iter().filter(|&detour| detour > most).fold(f64::INFINITY, f64::min);
            Pruned { stage: Self { graph, pricing }, bound: bound + least_cut, is_cramped }
        })
    }

    /// The animal to refine by next, among those that a tree may still use twice.
    pub fn next_animal(&self, problem: &Problem<'_>, is_exact: &[bool]) -> Option<usize> {
        let animals = self.graph.arcs.iter().filter_map(|arc| match problem.act(arc.act) {
            Act::Own(animal) if !is_exact[animal] => Some(animal),
            _ => None,
        });
        let prices = &self.pricing.prices;
        self.pricing.most_contested().or_else(|| animals.max_by(|&a, &b| prices[a].total_cmp(&prices[b])))
    }
}
