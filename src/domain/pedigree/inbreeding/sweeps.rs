//! Colleau's (2002) indirect method: two sweeps give a sire's kinship with all of its mates.
//!
//! Each sweep visits only the ancestors that matter (Sargolzaei, Iwaisaki and Colleau, 2005), and
//! carries a batch of sires in vector lanes. The batches of one round share the cores.

use super::crew::{Crew, Found};
use super::{Mating, Task, UNKNOWN};
use crate::domain::deadline::Deadline;
use crate::domain::pedigree::ancestry::list_ancestors;
use crate::domain::pedigree::graph::sorted_by_rank;
use crate::domain::pedigree::lanes::{LANES, Lanes};

pub struct Sweeps<'a> {
    task: &'a Task,
    /// By sire.
    matings: Vec<Mating>,
}

fn sire(mating: &Mating) -> usize {
    mating.parents[0] as usize
}

fn have_same_sire(left: &Mating, right: &Mating) -> bool {
    sire(left) == sire(right)
}

impl<'a> Sweeps<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self { task, matings: sorted_by_rank(task.matings.iter().copied(), |mating| mating.parents[0]) }
    }

    /// The matings in rounds of two layers of sires, and in batches of at most one sire a lane.
    fn rounds(&self) -> impl Iterator<Item = Vec<&[Mating]>> {
        let round = |mating: &Mating| self.task.round(mating.parents[0]);
        let rounds = self.matings.chunk_by(move |left, right| round(left) == round(right));
        rounds.map(|mut rest| {
            let mut batches = Vec::new();
            while !rest.is_empty() {
                let size = rest.chunk_by(have_same_sire).take(LANES).map(<[_]>::len).sum();
                batches.extend(rest.split_off(..size));
            }
            batches
        })
    }

    /// An estimate in the table's unit of cost. It takes half of the animals before a sire to be its ancestors.
    pub fn cost(&self) -> u64 {
        self.rounds().flatten().map(|batch| (sire(&batch[0]) * LANES / 2) as u64).sum()
    }

    pub fn run(&self, inbreeding: &mut [f64], deadline: &Deadline) -> Option<()> {
        let task = self.task;
        let mut crew = Crew::new(|| Sweeper::new(task.parents.len()));
        let mut variances = vec![0.0];
        for batches in self.rounds() {
            let last_sire = batches.last().and_then(|batch| batch.last()).map_or(0, sire);
            let new = variances.len() as u32..=last_sire as u32;
            variances.extend(new.map(|animal| task.variance(animal, inbreeding)));
            let sweep = |sweeper: &mut Sweeper, batch: &&[Mating], found: &mut Found| {
                sweeper.sweep(&task.parents, &variances, batch, found)
            };
            for (child, value) in crew.run(&batches, last_sire, deadline, sweep)? {
                inbreeding[child as usize] = value;
            }
        }
        Some(())
    }
}

/// One thread's working memory.
struct Sweeper {
    /// One bit for each animal that a walk has still to visit.
    marks: Vec<u64>,
    /// An animal's place in `rows`. Row 0 is all zeros, and stands for those that have none.
    row_of: Vec<u32>,
    rows: Vec<Lanes>,
    /// The sires of a batch and their ancestors, youngest first.
    sires_side: Vec<u32>,
    dams_side: Vec<u32>,
}

impl Sweeper {
    fn new(animals: usize) -> Self {
        Self {
            marks: vec![0; animals.div_ceil(64)],
            row_of: vec![0; animals],
            // Memory that is only reserved costs nothing, while growing would copy it.
            rows: Vec::with_capacity(animals + 1),
            sires_side: Vec::new(),
            dams_side: Vec::new(),
        }
    }

    fn sweep(&mut self, parents: &[[u32; 2]], variances: &[f64], batch: &[Mating], found: &mut Found) {
        let Self { marks, row_of, rows, sires_side, dams_side } = self;
        let by_sire = || batch.chunk_by(have_same_sire).enumerate();
        list_ancestors(parents, by_sire().map(|(_, matings)| matings[0].parents[0]), marks, sires_side);
        list_ancestors(parents, batch.iter().map(|mating| mating.parents[1]), marks, dams_side);

        // Upward: the share of each sire's genes that comes from each ancestor.
        rows.clear();
        rows.resize(sires_side.len() + 1, Lanes::default());
        sires_side.iter().zip(1..).for_each(|(&animal, row)| row_of[animal as usize] = row);
        by_sire().for_each(|(lane, matings)| rows[row_of[sire(&matings[0])] as usize].0[lane] = 1.0);
        for (&animal, row) in sires_side.iter().zip(1..) {
            let shares: Lanes = rows[row];
            for parent in parents[animal as usize].into_iter().filter(|&parent| parent != UNKNOWN) {
                let sum = &mut rows[row_of[parent as usize] as usize];
                *sum = sum.plus(0.5, &shares);
            }
        }

        // Downward: each animal's kinship with each sire, which replaces its share.
        for &animal in dams_side.iter().rev() {
            let [sire, dam] = parents[animal as usize].map(|parent| &rows[row_of[parent as usize] as usize]);
            let inherited = sire.mean(dam);
            match row_of[animal as usize] as usize {
                0 => {
                    row_of[animal as usize] = rows.len() as u32;
                    rows.push(inherited);
                }
                row => rows[row] = inherited.plus(variances[animal as usize], &rows[row]),
            }
        }

        for (lane, matings) in by_sire() {
            let kinship = |mating: &Mating| rows[row_of[mating.parents[1] as usize] as usize].0[lane];
            found.extend(matings.iter().map(|mating| (mating.child, kinship(mating))));
        }
        sires_side.iter().chain(&*dams_side).for_each(|&animal| row_of[animal as usize] = 0);
    }
}
