//! Meuwissen and Luo's (1992) method: one climb through a couple's ancestors gives its kinship, as the sum of each
//! one's own variance times its shares in the sire and in the dam.
//!
//! A climb carries a batch of couples in vector lanes. It goes one way only, so it needs rows for just one generation,
//! and those stay in the processor's cache. An ancestor with a single mate has no row, because its shares are half
//! those of the couple. So full siblings are climbed through once.

use foldhash::HashMap;

use super::crew::{Crew, Found, batches};
use super::places::Places;
use super::{Mating, Task, UNKNOWN};
use crate::domain::deadline::Deadline;
use crate::domain::pedigree::ancestry::list_ancestors;

/// With a sire and a dam each, their shares fill two cache lines.
const COUPLES: usize = 8;
/// What it costs to fit one ancestor into the nodes, in the table's unit.
const COST_OF_A_NODE: u64 = 40;

/// A node's shares in the sires of a batch, and in the dams.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Shares([[f64; COUPLES]; 2]);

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
    let rounds = Vec::from_iter(rounds.map(|round| batches(round, COUPLES, have_same_parents)));

    // All of a batch's starts are filled at once, so each keeps its place up to the last of them.
    let starts = rounds.iter().flatten().flat_map(|batch| {
        let starts = batch.iter().map(|mating| nodes.starts(mating));
        let last = starts.clone().flatten().max().unwrap_or(UNKNOWN);
        starts.map(move |pair| (pair, last))
    });
    let places = Places::new(&nodes.parents, starts);
    let mut rungs = Vec::from_iter(nodes.parents.iter().zip(&places.of).map(|(parents, &own)| Rung {
        own,
        parents: parents.map(|parent| places.of[parent as usize]),
        variance: 0.0,
    }));

    let mut crew = Crew::new(|| Climber::new(nodes.parents.len(), places.width));
    let mut counted = 0;
    for batches in &rounds {
        let last_parent = batches.last().and_then(|batch| batch.last()).map_or(0, Mating::later_parent);
        for animal in counted + 1..=last_parent {
            let (node, part) = nodes.carriers[animal as usize];
            rungs[node as usize].variance += part * task.variance(animal, inbreeding);
        }
        counted = last_parent;
        let climb = |climber: &mut Climber, batch: &[Mating], found: &mut Found| {
            climber.climb(&nodes, &rungs, batch, found)
        };
        for (child, value) in crew.run(batches, last_parent as usize, deadline, climb)? {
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
    rows: Vec<Shares>,
}

impl Climber {
    fn new(node_count: usize, width: usize) -> Self {
        Self {
            marks: vec![0; node_count.div_ceil(64)],
            ancestors: Vec::new(),
            rows: vec![Shares::default(); width],
        }
    }

    fn climb(&mut self, nodes: &Nodes, rungs: &[Rung], batch: &[Mating], found: &mut Found) {
        let Self { marks, ancestors, rows } = self;
        let couples = || batch.chunk_by(have_same_parents);
        let starts = || couples().map(|siblings| nodes.starts(&siblings[0]));
        list_ancestors(&nodes.parents, starts().flatten(), marks, ancestors);
        for (lane, pair) in starts().enumerate() {
            for (side, node) in pair.into_iter().enumerate() {
                rows[rungs[node as usize].own as usize].0[side][lane] = 1.0;
            }
        }
        let mut kinships = [0.0; COUPLES];
        for rung in ancestors.iter().map(|&node| &rungs[node as usize]) {
            let Shares(shares) = std::mem::take(&mut rows[rung.own as usize]);
            for (lane, kinship) in kinships.iter_mut().enumerate() {
                *kinship += rung.variance * shares[0][lane] * shares[1][lane];
            }
            for parent in rung.parents {
                let sums = rows[parent as usize].0.as_flattened_mut();
                sums.iter_mut().zip(shares.as_flattened()).for_each(|(sum, share)| *sum += 0.5 * share);
            }
        }
        for (siblings, kinship) in couples().zip(kinships) {
            found.extend(siblings.iter().map(|mating| (mating.child, kinship)));
        }
    }
}
