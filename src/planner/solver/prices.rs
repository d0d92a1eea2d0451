//! A lower bound from prices on owned animals (Lagrangian relaxation).
//!
//! Let a tree use any animal as often as it likes, at that animal's price, and refund every price
//! once. A real plan uses each at most once, so it is never charged more than it costs. The cheapest
//! such tree is therefore a lower bound at any prices; this module looks for prices that make it high.

use rustc_hash::FxHashMap;

use super::effort::Effort;
use super::graph::{Cheapest, Graph, ROOT};
use super::problem::{Act, Problem, TIE_MARGIN};
use super::simplex::Mix;

/// How far each guess stays with the best prices so far. Without it the guesses swing wildly.
const SMOOTHING: f64 = 0.7;
/// Past this, rounding in the sums could make a bound untrue.
const MAX_FINE: f64 = 1e8;

pub struct Pricing {
    pub prices: Vec<f64>,
    pub act_costs: Vec<f64>,
    pub cheapest: Cheapest,
    /// No plan in the graph costs less. Infinite if the graph holds none.
    pub bound: f64,
    /// For the arcs that trees of the best mix hold, those trees' weight.
    favours: FxHashMap<usize, f64>,
    /// For each animal, the weight of the trees that use it more than once.
    repeats: Vec<f64>,
}

#[derive(Default)]
struct Tree {
    cost: f64,
    /// How often it uses each animal that it uses.
    uses: Vec<(usize, f64)>,
    /// The positions of its arcs.
    arcs: Vec<usize>,
}

impl Pricing {
    pub fn at(problem: &Problem<'_>, graph: &Graph, prices: Vec<f64>, effort: &mut Effort) -> Self {
        let act_costs = problem.priced(&prices);
        let cheapest = graph.cheapest(&act_costs);
        effort.spend(cheapest.work + act_costs.len());
        let bound = cheapest.cost[ROOT as usize] - prices.iter().sum::<f64>();
        Self {
            repeats: vec![0.0; prices.len()],
            prices,
            act_costs,
            cheapest,
            bound,
            favours: FxHashMap::default(),
        }
    }

    fn tree(&self, problem: &Problem<'_>, graph: &Graph) -> Tree {
        let mut tree = Tree::default();
        self.cheapest.for_each_arc(graph, |position, times| {
            let act = graph.arcs[position].act;
            tree.cost += times * problem.costs[act as usize];
            tree.arcs.push(position);
            if let Act::Own(animal) = problem.act(act) {
                match tree.uses.iter_mut().find(|used| used.0 == animal) {
                    Some(used) => used.1 += times,
                    None => tree.uses.push((animal, times)),
                }
            }
        });
        tree
    }

    /// Raises the bound by column generation, until it passes `enough`, can rise no further, or has
    /// taken `work`.
    pub fn improved(
        self,
        problem: &Problem<'_>,
        graph: &Graph,
        enough: f64,
        work: usize,
        effort: &mut Effort,
    ) -> Self {
        let mut best = self;
        if best.bound > enough {
            return best;
        }
        let work_end = effort.work().saturating_add(work);
        let mut trees = vec![best.tree(problem, graph)];
        // The fine for overuse caps the prices. Starting low keeps the first guesses sane.
        let least_fine = (3.0 * problem.stride).max(0.1 * best.bound);
        let mut fine = best.prices.iter().fold(least_fine, |fine, price| fine.max(1.5 * price));
        let mut mix = Mix::new(best.prices.len(), fine, trees[0].cost, &trees[0].uses);
        let mut failed_guesses = 0;
        loop {
            effort.spend(mix.solve());
            // Tie-breaks need exact prices, but only once nothing else is left to decide.
            let tolerance =
                if enough - best.bound < TIE_MARGIN { problem.tie_step / 4.0 } else { TIE_MARGIN / 2.0 };
            let gap = if failed_guesses < 2 { mix.cost() - best.bound } else { 0.0 };
            let fines = fine * mix.overuse();
            let is_done = gap <= tolerance && fines == 0.0 || best.bound > enough;
            if is_done || fine > MAX_FINE || effort.work() > work_end || effort.is_spent() {
                break;
            } else if fines > 0.0 && gap < tolerance.max(0.3 * fines) {
                (fine, failed_guesses) = (3.0 * fine, 0);
                mix.set_fine(fine);
                effort.spend(mix.solve());
            }
            let smoothing = if failed_guesses == 0 { SMOOTHING } else { 0.0 };
            let prices = mix.prices().zip(&best.prices).map(|(new, old)| new + smoothing * (old - new));
            let guess = Self::at(problem, graph, prices.collect(), effort);
            let tree = guess.tree(problem, graph);
            failed_guesses += 1;
            if mix.gains_from(tree.cost, &tree.uses) {
                mix.add(tree.cost, &tree.uses);
                trees.push(tree);
                failed_guesses = 0;
            }
            if guess.bound > best.bound {
                best = guess;
            }
        }
        mix.weights().for_each(|(tree, weight)| best.note(&trees[tree], weight));
        best
    }

    fn note(&mut self, tree: &Tree, weight: f64) {
        tree.arcs.iter().for_each(|&arc| *self.favours.entry(arc).or_default() += weight);
        for &(animal, _) in tree.uses.iter().filter(|used| used.1 > 1.0) {
            self.repeats[animal] += weight;
        }
    }

    /// The same prices and mix on a pruned graph, whose arcs were at `old_positions`.
    pub fn carried_to(
        &self,
        problem: &Problem<'_>,
        graph: &Graph,
        old_positions: &[usize],
        effort: &mut Effort,
    ) -> Self {
        let favour = |(new, old)| Some((new, *self.favours.get(old)?));
        Self {
            favours: old_positions.iter().enumerate().filter_map(favour).collect(),
            repeats: self.repeats.clone(),
            ..Self::at(problem, graph, self.prices.clone(), effort)
        }
    }

    /// The weight of the trees in the mix that hold the arc at a position.
    pub fn favour(&self, arc: usize) -> f64 {
        self.favours.get(&arc).copied().unwrap_or(0.0)
    }

    /// The animal whose repeated use does most to hold the bound down.
    pub fn most_contested(&self) -> Option<usize> {
        let harm = |animal: usize| self.repeats[animal] * (self.prices[animal] + TIE_MARGIN);
        let repeated = (0..self.repeats.len()).filter(|&animal| self.repeats[animal] > 0.0);
        repeated.max_by(|&a, &b| harm(a).total_cmp(&harm(b)))
    }
}
