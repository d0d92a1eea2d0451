//! Walks the trees of a graph, depth first, for those that use no animal twice.
//!
//! A tree costs the bound, plus each of its arcs' extra over the best arc of its node, plus the
//! price of each animal that it leaves unused. So a branch ends as soon as those pass the limit.

use rustc_hash::FxHashMap;

use super::effort::Effort;
use super::graph::{Graph, NodeIx, ROOT};
use super::pool::Pool;
use super::prices::Pricing;
use super::problem::{Act, Problem};
use super::stage::Stage;
use crate::planner::plan::MAX_STEPS;

/// One step of the walk takes about as long as looking at this many arcs.
const STEP_WORK: usize = 20;
const MAX_DEAD_ENDS: usize = 500_000;

pub struct Walk<'a> {
    problem: &'a Problem<'a>,
    graph: &'a Graph,
    pricing: &'a Pricing,
    /// Each node's arcs with their extras, the most promising first.
    choices: Vec<(u32, f64)>,
    /// The dearest animals have a bit each; this is the animal of each bit.
    priced: Vec<usize>,
    bit_of: Vec<u64>,
    /// For each node, the bits of the animals that it can use.
    can_use: Vec<u64>,
    /// States that lead to no tree, with the least that a tree from there must add.
    dead_ends: FxHashMap<u64, f64>,
}

/// The needs that are still open form a stack, which frames share as a linked list.
#[derive(Clone, Copy, Default)]
struct Open {
    node: NodeIx,
    next: usize,
    hash: u64,
    can_use: u64,
}

#[derive(Clone, Copy)]
struct Frame {
    /// The top of the open needs, which this frame meets.
    open: usize,
    open_len: usize,
    next_choice: usize,
    cost: f64,
    breeds: usize,
    used_hash: u64,
    unused_bits: u64,
    /// The animal that the step to this frame used.
    animal: Option<usize>,
    /// The least cost at which a branch below was cut; minus infinity once one reached a tree.
    least_cut: f64,
}

fn scatter(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_add(0x9e37_79b9_7f4a_7c15).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

impl<'a> Walk<'a> {
    pub fn new(problem: &'a Problem<'a>, Stage { graph, pricing }: &'a Stage) -> Self {
        let prices = &pricing.prices;
        let mut priced: Vec<usize> = (0..prices.len()).filter(|&animal| prices[animal] > 0.0).collect();
        priced.sort_by(|&a, &b| prices[b].total_cmp(&prices[a]));
        priced.truncate(u64::BITS as usize);
        let mut bit_of = vec![0; prices.len()];
        priced.iter().enumerate().for_each(|(bit, &animal)| bit_of[animal] = 1 << bit);
        let can_use = graph.below(|_, act| match problem.act(act) {
            Act::Own(animal) => bit_of[animal],
            _ => 0,
        });
        let mut choices = Vec::with_capacity(graph.arcs.len());
        for node in graph.nodes() {
            let extra = |at: usize| pricing.cheapest.extra(graph.arcs[at], node, &pricing.act_costs);
            choices.extend(graph.positions(node).map(|at| (at as u32, extra(at))));
            let rank = |&(at, extra): &(u32, f64)| {
                let is_via = at == pricing.cheapest.via[node as usize];
                extra - 0.1 * pricing.favour(at as usize) - if is_via { 1e-12 } else { 0.0 }
            };
            choices[graph.positions(node)].sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        }
        Self { problem, graph, pricing, choices, priced, bit_of, can_use, dead_ends: FxHashMap::default() }
    }

    fn push(&self, stack: &mut Vec<Open>, node: NodeIx, next: usize) -> usize {
        let Open { hash, can_use, .. } = stack[next];
        let hash = hash.wrapping_add(scatter(node.into()));
        stack.push(Open { node, next, hash, can_use: can_use | self.can_use[node as usize] });
        stack.len() - 1
    }

    fn price_of(&self, mut bits: u64) -> f64 {
        let mut sum = 0.0;
        while bits != 0 {
            sum += self.pricing.prices[self.priced[bits.trailing_zeros() as usize]];
            bits &= bits - 1;
        }
        sum
    }

    /// Offers `pool` every tree that costs at most `limit` and can still enter it.
    ///
    /// Returns the least cost of the trees that it passed over, or `None` if it ran out of steps.
    pub fn run(&mut self, limit: f64, steps: usize, pool: &mut Pool<'_>, effort: &mut Effort) -> Option<f64> {
        let graph = self.graph;
        let mut limit = limit.min(pool.limit());
        let mut least_cut = f64::INFINITY;
        let mut is_used = vec![false; self.bit_of.len()];
        let mut stack = vec![Open::default()];
        let open = self.push(&mut stack, ROOT, 0);
        let mut frames = vec![Frame {
            open,
            open_len: stack.len(),
            next_choice: graph.positions(ROOT).start,
            cost: self.pricing.bound,
            breeds: 0,
            used_hash: 0,
            unused_bits: self.bit_of.iter().fold(0, |all, bit| all | bit),
            animal: None,
            least_cut: f64::INFINITY,
        }];
        for step in 0..steps {
            effort.spend(STEP_WORK);
            if step % 1024 == 1023 && effort.is_spent() {
                break;
            }
            let Some(top) = frames.last_mut() else { return Some(least_cut) };
            let frame = *top;
            let Open { node, next, hash, .. } = stack[frame.open];
            if frame.next_choice == graph.positions(node).end {
                frames.pop();
                frame.animal.into_iter().for_each(|animal| is_used[animal] = false);
                if frame.least_cut > frame.cost && self.dead_ends.len() < MAX_DEAD_ENDS {
                    self.dead_ends.insert(hash ^ frame.used_hash, frame.least_cut - frame.cost);
                }
                frames.last_mut().into_iter().for_each(|up| up.least_cut = up.least_cut.min(frame.least_cut));
                continue;
            }
            top.next_choice += 1;
            let (position, extra) = self.choices[frame.next_choice];
            let arc = graph.arcs[position as usize];
            let mut below = Frame {
                open: next,
                cost: frame.cost + extra,
                animal: None,
                least_cut: f64::INFINITY,
                ..frame
            };
            match self.problem.act(arc.act) {
                Act::Own(animal) if is_used[animal] => continue,
                Act::Own(animal) => {
                    below.animal = Some(animal);
                    below.used_hash ^= scatter(!(animal as u64));
                    below.unused_bits &= !self.bit_of[animal];
                }
                Act::Breed { .. } => below.breeds += 1,
                Act::Pass | Act::Catch(_) => {}
            }
            stack.truncate(frame.open_len);
            for input in self.in_walking_order(arc.inputs).into_iter().rev().filter(|&input| input != 0) {
                below.open = self.push(&mut stack, input, below.open);
            }
            let open = stack[below.open];
            let mut least = below.cost + self.price_of(below.unused_bits & !open.can_use);
            if least <= limit
                && let Some(more) = self.dead_ends.get(&(open.hash ^ below.used_hash))
            {
                least = least.max(below.cost + more);
            }
            if least > limit || below.breeds > MAX_STEPS {
                // How long a plan already is, is no part of a state, so that cut marks no dead end.
                top.least_cut = top.least_cut.min(if least > limit { least } else { f64::NEG_INFINITY });
                least_cut = least_cut.min(least);
            } else if below.open == 0 {
                top.least_cut = f64::NEG_INFINITY;
                let taken = frames.iter().map(|f| (stack[f.open].node, self.choices[f.next_choice - 1].0));
                effort.spend(STEP_WORK * frames.len());
                pool.offer(&self.tree(taken), effort);
                limit = limit.min(pool.limit());
            } else {
                below.animal.into_iter().for_each(|animal| is_used[animal] = true);
                (below.open_len, below.next_choice) = (stack.len(), graph.positions(open.node).start);
                frames.push(below);
            }
        }
        None
    }

    /// The cheaper input goes first, because it fails sooner. Later nodes are cheaper.
    fn in_walking_order(&self, [base, mate]: [NodeIx; 2]) -> [NodeIx; 2] {
        if mate > base { [mate, base] } else { [base, mate] }
    }

    /// Turns the arcs taken, in walking order, into monsters, each after its parents.
    fn tree(&self, taken: impl DoubleEndedIterator<Item = (NodeIx, u32)>) -> Vec<Taken> {
        let mut monsters: Vec<Taken> = Vec::new();
        let mut finished: Vec<usize> = Vec::new();
        for (node, position) in taken.rev() {
            let arc = self.graph.arcs[position as usize];
            let parents = match self.problem.act(arc.act) {
                Act::Pass => continue,
                Act::Own(_) | Act::Catch(_) => None,
                Act::Breed { .. } => finished.pop().zip(finished.pop()).map(|(first, second)| {
                    let is_swapped = self.in_walking_order(arc.inputs) != arc.inputs;
                    if is_swapped { [second, first] } else { [first, second] }
                }),
            };
            finished.push(monsters.len());
            monsters.push(Taken { act: arc.act, parents, skills: self.graph.needs[node as usize].skills });
        }
        monsters
    }
}

/// One monster of a tree. It comes after its parents, and the last is the target.
pub struct Taken {
    pub act: super::problem::ActIx,
    pub parents: Option<[usize; 2]>,
    /// The skills that it was chosen to carry, as bits of `Problem::skills`.
    pub skills: u64,
}
