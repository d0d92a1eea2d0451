//! The hypergraph of needs and the ways to meet them. A plan is a tree in it, from the root down.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::problem::{ActIx, PASS};
use crate::deadline::give_way;
use crate::model::SpeciesIx;

pub type NodeIx = u32;

/// The input of an arc that has none. It costs nothing.
pub const NOTHING: NodeIx = 0;
/// Its arcs pass to the nodes of the target.
pub const ROOT: NodeIx = 1;

/// The most arcs that one graph may hold, which bounds a search's memory.
pub const MAX_ARCS: usize = 1_500_000;

/// One way to meet a need: do `act` with a monster for each of `inputs`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Arc {
    pub act: ActIx,
    pub inputs: [NodeIx; 2],
}

impl Arc {
    pub fn leaf(act: ActIx) -> Self {
        Self { act, inputs: [NOTHING; 2] }
    }

    pub fn pass(to: NodeIx) -> Self {
        Self { act: PASS, inputs: [to, NOTHING] }
    }

    pub fn needs(self) -> impl Iterator<Item = NodeIx> {
        self.inputs.into_iter().filter(|&input| input != NOTHING)
    }

    fn cost(self, act_costs: &[f64], costs: &[f64]) -> f64 {
        act_costs[self.act as usize] + costs[self.inputs[0] as usize] + costs[self.inputs[1] as usize]
    }
}

/// What is known of the monster that meets a need.
#[derive(Debug, Clone, Copy, Default)]
pub struct Need {
    /// Set on the nodes whose arcs breed.
    pub species: Option<SpeciesIx>,
    pub is_target: bool,
    pub least_plus: u8,
    /// The skills that it must have, as bits of `Problem::skills`.
    pub skills: u64,
    /// For the target, the skills that no refinement has dealt with yet.
    pub pending: u64,
}

/// Inputs mostly come after the nodes that need them, so costs settle in few backward sweeps.
#[derive(Debug, Clone)]
pub struct Graph {
    pub needs: Vec<Need>,
    starts: Vec<u32>,
    pub arcs: Vec<Arc>,
}

/// The cheapest tree for every node, at given costs of the acts.
pub struct Cheapest {
    pub cost: Vec<f64>,
    /// The position of the arc at the top of that tree.
    pub via: Vec<u32>,
    /// When the cost last fell. A node's is later than those of its tree.
    settled: Vec<u32>,
    /// How many arcs were looked at.
    pub work: usize,
}

impl Graph {
    fn empty() -> Self {
        Self { needs: vec![Need::default()], starts: vec![0, 0], arcs: Vec::new() }
    }

    fn close_node(&mut self, need: Need) {
        self.needs.push(need);
        self.starts.push(self.arcs.len() as u32);
    }

    pub fn nodes(&self) -> Range<NodeIx> {
        ROOT..self.needs.len() as NodeIx
    }

    pub fn positions(&self, node: NodeIx) -> Range<usize> {
        // Every pass over a graph comes through here.
        if node.is_multiple_of(128) {
            give_way();
        }
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    pub fn arcs_of(&self, node: NodeIx) -> &[Arc] {
        &self.arcs[self.positions(node)]
    }

    pub fn cheapest(&self, act_costs: &[f64]) -> Cheapest {
        let size = self.needs.len();
        let mut best =
            Cheapest { cost: vec![f64::INFINITY; size], via: vec![0; size], settled: vec![0; size], work: 0 };
        best.cost[NOTHING as usize] = 0.0;
        let mut clock = 0;
        loop {
            let before = clock;
            for node in self.nodes().rev() {
                let (mut least, mut via) = (best.cost[node as usize], usize::MAX);
                let positions = self.positions(node);
                for (arc, position) in self.arcs[positions.clone()].iter().zip(positions) {
                    let cost = arc.cost(act_costs, &best.cost);
                    if cost < least {
                        (least, via) = (cost, position);
                    }
                }
                if via != usize::MAX {
                    clock += 1;
                    let node = node as usize;
                    (best.cost[node], best.via[node], best.settled[node]) = (least, via as u32, clock);
                }
            }
            best.work += self.arcs.len();
            if clock == before {
                return best;
            }
        }
    }

    /// For each arc, how much dearer than the cheapest tree any tree is that holds it.
    pub fn detours(&self, act_costs: &[f64], best: &Cheapest) -> Vec<f64> {
        let mut to_reach = vec![f64::INFINITY; self.needs.len()];
        let mut is_stale = vec![false; self.needs.len()];
        let mut detours = vec![f64::INFINITY; self.arcs.len()];
        (to_reach[ROOT as usize], to_reach[NOTHING as usize]) = (0.0, 0.0);
        is_stale[ROOT as usize] = best.cost[ROOT as usize].is_finite();
        while is_stale.contains(&true) {
            for node in self.nodes() {
                if !std::mem::take(&mut is_stale[node as usize]) {
                    continue;
                }
                for position in self.positions(node) {
                    let arc = self.arcs[position];
                    let detour = to_reach[node as usize] + best.extra(arc, node, act_costs);
                    detours[position] = detour;
                    for input in arc.inputs.map(|input| input as usize) {
                        if detour < to_reach[input] {
                            (to_reach[input], is_stale[input]) = (detour, true);
                        }
                    }
                }
            }
        }
        detours
    }

    /// Keeps the arcs whose detour is at most `most`, and orders the nodes for a single sweep.
    /// Also gives the position that each arc had.
    pub fn pruned(&self, best: &Cheapest, detours: &[f64], most: f64) -> (Self, Vec<usize>) {
        let kept = |node: NodeIx| self.positions(node).filter(move |&at| detours[at] <= most);
        let mut order: Vec<NodeIx> = self.nodes().skip(1).filter(|&n| kept(n).next().is_some()).collect();
        order.sort_unstable_by(|&a, &b| {
            let (a, b) = (a as usize, b as usize);
            best.cost[b].total_cmp(&best.cost[a]).then(best.settled[b].cmp(&best.settled[a]))
        });
        order.insert(0, ROOT);
        let mut renamed = vec![NOTHING; self.needs.len()];
        for (&old, new) in order.iter().zip(ROOT..) {
            renamed[old as usize] = new;
        }
        let (mut graph, mut old_positions) = (Self::empty(), Vec::new());
        for node in order {
            old_positions.extend(kept(node));
            graph.arcs.extend(old_positions[graph.arcs.len()..].iter().map(|&at| Arc {
                act: self.arcs[at].act,
                inputs: self.arcs[at].inputs.map(|input| renamed[input as usize]),
            }));
            graph.close_node(self.needs[node as usize]);
        }
        (graph, old_positions)
    }

    /// For each node, the union of `marks` over the acts that its trees can hold.
    pub fn below(&self, marks: impl Fn(NodeIx, ActIx) -> u64) -> Vec<u64> {
        let own = |node| self.arcs_of(node).iter().fold(0, |all, arc| all | marks(node, arc.act));
        let mut below: Vec<u64> = [0].into_iter().chain(self.nodes().map(own)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for node in self.nodes().rev() {
                let inputs = self.arcs_of(node).iter().flat_map(|arc| arc.inputs);
                let all = inputs.fold(below[node as usize], |all, input| all | below[input as usize]);
                changed |= std::mem::replace(&mut below[node as usize], all) != all;
            }
        }
        below
    }
}

impl Cheapest {
    /// How much dearer an arc is than the best arc of its node.
    pub fn extra(&self, arc: Arc, node: NodeIx, act_costs: &[f64]) -> f64 {
        arc.cost(act_costs, &self.cost) - self.cost[node as usize]
    }

    /// Calls `visit` with each arc of the root's tree, and how often the tree holds it.
    pub fn for_each_arc(&self, graph: &Graph, mut visit: impl FnMut(usize, f64)) {
        // A tree can be exponentially larger than its graph, so repeats are counted, not walked.
        let key = |node: NodeIx| (self.cost[node as usize].to_bits(), self.settled[node as usize], node);
        let mut waiting = std::collections::BTreeMap::from([(key(ROOT), 1.0)]);
        while let Some(((.., node), times)) = waiting.pop_last() {
            let position = self.via[node as usize] as usize;
            visit(position, times);
            for input in graph.arcs[position].needs() {
                *waiting.entry(key(input)).or_insert(0.0) += times;
            }
        }
    }
}

/// Grows a graph from its root, making one node for each key that an arc asks for.
pub struct Builder<K> {
    graph: Graph,
    keys: Vec<K>,
    nodes: FxHashMap<K, NodeIx>,
}

impl<K: Copy + Eq + Hash> Builder<K> {
    /// `expand` adds the arcs of one key's node. Gives `None` past [`MAX_ARCS`].
    pub fn build(root: K, mut expand: impl FnMut(&mut Self, K) -> Need) -> Option<Graph> {
        let mut builder = Self { graph: Graph::empty(), keys: Vec::new(), nodes: FxHashMap::default() };
        builder.node(root);
        while let Some(&key) = builder.keys.get(builder.graph.needs.len() - 1) {
            give_way();
            let need = expand(&mut builder, key);
            builder.graph.close_node(need);
            if builder.graph.arcs.len().max(builder.keys.len() * 3) > MAX_ARCS {
                return None;
            }
        }
        Some(builder.graph)
    }

    pub fn node(&mut self, key: K) -> NodeIx {
        *self.nodes.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() as NodeIx
        })
    }

    pub fn leaf(&mut self, act: ActIx) {
        self.graph.arcs.push(Arc::leaf(act));
    }

    pub fn pass(&mut self, to: K) {
        let to = self.node(to);
        self.graph.arcs.push(Arc::pass(to));
    }

    /// Adds an arc like `arc`, with other nodes for the inputs that it has.
    pub fn copy(&mut self, arc: Arc, inputs: [K; 2]) {
        let input = |side: usize| if arc.inputs[side] == NOTHING { NOTHING } else { self.node(inputs[side]) };
        let inputs = [0, 1].map(input);
        self.graph.arcs.push(Arc { act: arc.act, inputs });
    }

    pub fn breed(&mut self, act: ActIx, parents: [K; 2]) {
        let inputs = parents.map(|key| self.node(key));
        self.graph.arcs.push(Arc { act, inputs });
    }
}
