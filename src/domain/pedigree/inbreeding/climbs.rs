//! Meuwissen and Luo's (1992) method: one climb through a couple's ancestors gives its kinship, as the sum of each
//! one's own variance times its shares in the sire and in the dam.
//!
//! A climb carries a batch of couples in vector lanes. It goes one way only, so it needs rows for just one generation,
//! and those stay in the processor's cache. An ancestor with a single mate has no row, because its shares are half
//! those of the couple. So full siblings are climbed through once.

use foldhash::HashMap;

use super::crew::{Crew, Found};
use super::places::Places;
use super::{Mating, Task, UNKNOWN};
use crate::domain::deadline::Deadline;
use crate::domain::pedigree::ancestry::list_ancestors;
use crate::domain::pedigree::lanes::{LANES, Lanes};

/// What it costs to fit one ancestor into the nodes, in the table's unit.
const COST_OF_A_NODE: u64 = 40;

fn have_same_parents(left: &Mating, right: &Mating) -> bool {
    left.parents == right.parents
}

/// An estimate in the table's unit. A couple costs about half of what a sire costs the sweeps.
pub fn cost(task: &Task) -> u64 {
    let couples = task.matings.chunk_by(have_same_parents);
    let climbing: u64 = couples.map(|siblings| u64::from(siblings[0].later_parent()) / 4).sum();
    climbing + COST_OF_A_NODE * task.parents.len() as u64
}

/// The pedigree with fewer rows. A node is a couple, whose shares are the sum of its children's, or an ancestor with
/// several mates. Each passes half of its shares to either of its `parents`, which come before it.
struct Nodes {
    parents: Vec<[u32; 2]>,
    /// For each ancestor, the node that its shares are added to: its own, or else its parents'.
    entries: Vec<u32>,
    /// For each ancestor, the node that counts its variance, and how much of it.
    carriers: Vec<(u32, f64)>,
}

impl Nodes {
    fn new(task: &Task) -> Self {
        let all_couples =
            task.parents.iter().copied().chain(task.matings.iter().map(|mating| mating.parents));
        let mut couples: HashMap<[u32; 2], u32> = all_couples.map(|couple| (couple, UNKNOWN)).collect();
        let mut mate_counts = vec![0_u32; task.parents.len()];
        couples.keys().flatten().for_each(|&parent| mate_counts[parent as usize] += 1);

        let mut parents = vec![[UNKNOWN; 2]];
        let mut entries = vec![UNKNOWN];
        let mut carriers = vec![(UNKNOWN, 0.0); task.parents.len()];
        let mut add = |above: [u32; 2]| {
            parents.push(above);
            parents.len() as u32 - 1
        };
        for (animal, &couple) in task.parents.iter().enumerate().skip(1) {
            let node = couples.entry(couple).or_default();
            if *node == UNKNOWN && couple != [UNKNOWN; 2] {
                *node = add(couple.map(|parent| entries[parent as usize]));
                for parent in couple.into_iter().filter(|&parent| mate_counts[parent as usize] == 1) {
                    // Both of its shares are half the couple's.
                    carriers[parent as usize] = (*node, 0.25);
                }
            }
            let mut entry = *node;
            if mate_counts[animal] > 1 {
                entry = add([entry; 2]);
                carriers[animal] = (entry, 1.0);
            }
            entries.push(entry);
        }
        Self { parents, entries, carriers }
    }

    /// Where the climbs of a sire and of a dam begin.
    fn starts(&self, mating: &Mating) -> [u32; 2] {
        mating.parents.map(|parent| self.entries[parent as usize])
    }
}

/// The couples of one climb. Each has two neighbouring lanes, so couples that start at the same node share a lane.
#[derive(Default)]
struct Batch {
    /// The node that each lane starts at.
    starts: Vec<u32>,
    /// Each child's position, and the first of its parents' two lanes.
    children: Vec<(u32, usize)>,
}

/// Lays couples out in chains, in which each has a start in common with the next.
fn batches(nodes: &Nodes, round: &[Mating]) -> Vec<Batch> {
    let mut couples = Vec::from_iter(round.chunk_by(have_same_parents).map(Some));
    let mut couples_at: HashMap<u32, Vec<usize>> = HashMap::default();
    for (couple, siblings) in round.chunk_by(have_same_parents).enumerate() {
        nodes
            .starts(&siblings[0])
            .into_iter()
            .for_each(|node| couples_at.entry(node).or_default().push(couple));
    }
    let mut batches = Vec::new();
    let mut batch = Batch::default();
    for first in 0..couples.len() {
        let mut next = couples[first].take();
        let mut end = None;
        while let Some(siblings) = next {
            let [sire, dam] = nodes.starts(&siblings[0]);
            let [from, to] = if end == Some(dam) { [dam, sire] } else { [sire, dam] };
            let is_linked = |batch: &Batch| batch.starts.last() == Some(&from);
            if batch.starts.len() + if is_linked(&batch) { 1 } else { 2 } > LANES {
                batches.push(std::mem::take(&mut batch));
            }
            if !is_linked(&batch) {
                batch.starts.push(from);
            }
            let lane = batch.starts.len() - 1;
            batch.children.extend(siblings.iter().map(|mating| (mating.child, lane)));
            batch.starts.push(to);
            end = Some(to);
            let waiting = couples_at.entry(to).or_default();
            next = std::iter::from_fn(|| waiting.pop()).find_map(|couple| couples[couple].take());
        }
    }
    batches.push(batch);
    batches
}

/// What a climb needs of one node. It is kept together, so that the climb reads one stream of memory.
struct Rung {
    /// The places of its own row, and of its parents'.
    own: u32,
    parents: [u32; 2],
    variance: f64,
}

pub fn run(task: &Task, inbreeding: &mut [f64], deadline: &Deadline) -> Option<()> {
    let nodes = Nodes::new(task);
    let mut matings = task.matings.clone();
    matings.sort_unstable_by_key(|mating| (mating.later_parent(), mating.parents));
    let round = |mating: &Mating| task.round(mating.later_parent());
    let rounds = matings.chunk_by(|left, right| round(left) == round(right));
    let last_parent = |round: &[Mating]| round.last().map_or(UNKNOWN, Mating::later_parent);
    let rounds = Vec::from_iter(rounds.map(|round| (last_parent(round), batches(&nodes, round))));

    // All of a batch's starts are filled at once, so each keeps its place up to the last of them.
    let starts = rounds.iter().flat_map(|(_, batches)| batches).flat_map(|batch| {
        let last = batch.starts.iter().copied().max().unwrap_or(UNKNOWN);
        batch.starts.iter().map(move |&start| ([start; 2], last))
    });
    let places = Places::new(&nodes.parents, starts);
    let mut rungs = Vec::from_iter(nodes.parents.iter().zip(&places.of).map(|(parents, &own)| Rung {
        own,
        parents: parents.map(|parent| places.of[parent as usize]),
        variance: 0.0,
    }));

    let mut crew = Crew::new(|| Climber::new(nodes.parents.len(), places.width));
    let mut counted = 0;
    for (last_parent, batches) in rounds {
        for animal in counted + 1..=last_parent {
            let (node, part) = nodes.carriers[animal as usize];
            rungs[node as usize].variance += part * task.variance(animal, inbreeding);
        }
        counted = last_parent;
        let climb = |climber: &mut Climber, batch: &Batch, found: &mut Found| {
            climber.climb(&nodes, &rungs, batch, found)
        };
        for (child, value) in crew.run(&batches, last_parent as usize, deadline, climb)? {
            inbreeding[child as usize] = value;
        }
    }
    Some(())
}

/// One thread's working memory.
struct Climber {
    /// One bit for each node that a climb has still to visit.
    marks: Vec<u64>,
    /// The nodes that a batch descends from, youngest first.
    ancestors: Vec<u32>,
    /// By place. A climb leaves them all zeros, but for that of an unknown parent, which is never read.
    rows: Vec<Lanes>,
}

impl Climber {
    fn new(node_count: usize, width: usize) -> Self {
        Self {
            marks: vec![0; node_count.div_ceil(64)],
            ancestors: Vec::new(),
            rows: vec![Lanes::default(); width],
        }
    }

    fn climb(&mut self, nodes: &Nodes, rungs: &[Rung], batch: &Batch, found: &mut Found) {
        let Self { marks, ancestors, rows } = self;
        list_ancestors(&nodes.parents, batch.starts.iter().copied(), marks, ancestors);
        for (lane, &node) in batch.starts.iter().enumerate() {
            rows[rungs[node as usize].own as usize].0[lane] = 1.0;
        }
        let mut kinships = [0.0; LANES - 1];
        for rung in ancestors.iter().map(|&node| &rungs[node as usize]) {
            let shares = std::mem::take(&mut rows[rung.own as usize]);
            for (lane, kinship) in kinships.iter_mut().enumerate() {
                *kinship += rung.variance * shares.0[lane] * shares.0[lane + 1];
            }
            for parent in rung.parents {
                let sum = &mut rows[parent as usize];
                *sum = sum.plus(0.5, &shares);
            }
        }
        found.extend(batch.children.iter().map(|&(child, lane)| (child, kinships[lane])));
    }
}
