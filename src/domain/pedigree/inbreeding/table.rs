//! The tabular method, with a row only for those animals whose children are still to come.

use super::Task;
use super::places::Places;
use crate::domain::deadline::Deadline;
use crate::domain::pedigree::graph::sorted_by_rank;

/// A table of this width takes 128 MiB.
const MAX_WIDTH: usize = 4_096;

pub struct Table<'a> {
    task: &'a Task,
    /// Each animal's row and column. Those of an unknown parent are all zeros.
    places: Places,
}

/// Whether a table has fewer cells to write than `cost`. Those of a column count double, as they lie far apart.
pub fn costs_less(task: &Task, cost: u64) -> bool {
    let is_cheaper =
        |width: usize| width <= MAX_WIDTH && 3 * (width as u64) * (task.parents.len() as u64) < cost;
    // Finding the true width takes time. A table is seldom narrower than a quarter of a layer.
    let usual_layer = task.layers.len() / (task.layers.last().map_or(0, |&last| last as usize) + 1);
    is_cheaper(usual_layer / 4) && is_cheaper(Table::new(task).places.width)
}

impl<'a> Table<'a> {
    pub fn new(task: &'a Task) -> Self {
        let matings = task.matings.iter().map(|mating| (mating.parents, mating.later_parent()));
        Self { task, places: Places::new(&task.parents, matings) }
    }

    pub fn run(&self, inbreeding: &mut [f64], deadline: &Deadline) -> Option<()> {
        // An odd width spreads a column over all the sets of the processor's cache.
        let width = self.places.width | 1;
        let mut table = vec![0.0; width * width];
        let mut new_row = vec![0.0; width];
        let place = |animal: u32| self.places.of[animal as usize] as usize;
        let mut matings = sorted_by_rank(self.task.matings.iter().copied(), |mating| mating.later_parent())
            .into_iter()
            .peekable();
        for (parents, animal) in self.task.parents.iter().zip(0..).skip(1) {
            if animal % 64 == 1 && deadline.has_passed() {
                return None;
            }
            let own = place(animal);
            let [sire, dam] = parents.map(place);
            let [sires_row, dams_row] = [sire, dam].map(|parent| &table[parent * width..][..width]);
            for (kinship, (with_sire, with_dam)) in new_row.iter_mut().zip(sires_row.iter().zip(dams_row)) {
                *kinship = 0.5 * (with_sire + with_dam);
            }
            new_row[own] = 0.5 * (1.0 + sires_row[dam]);
            table[own * width..][..width].copy_from_slice(&new_row);
            table.chunks_exact_mut(width).zip(&new_row).for_each(|(row, &kinship)| row[own] = kinship);
            while let Some(mating) = matings.next_if(|mating| mating.later_parent() == animal) {
                let [sire, dam] = mating.parents.map(place);
                inbreeding[mating.child as usize] = table[sire * width + dam];
            }
        }
        Some(())
    }
}
