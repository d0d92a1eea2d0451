//! Shares batches of matings among the cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::domain::deadline::Deadline;

/// Below this many ancestors, waking a thread takes longer than the work.
const MIN_SHARED_WORK: usize = 4_000;

/// The position of each child that is done, with its inbreeding.
pub type Found = Vec<(u32, f64)>;

/// Each thread's working memory, which is kept from one round to the next.
pub struct Crew<Memory, New> {
    workers: Vec<(Memory, Found)>,
    new_memory: New,
}

impl<Memory: Send, New: Fn() -> Memory> Crew<Memory, New> {
    pub fn new(new_memory: New) -> Self {
        Self { workers: Vec::new(), new_memory }
    }

    /// Works through one round, whose matings have at most so many `ancestors`. `None` if time runs out.
    pub fn run<Batch: Sync>(
        &mut self,
        batches: &[Batch],
        ancestors: usize,
        deadline: &Deadline,
        work: impl Fn(&mut Memory, &Batch, &mut Found) + Sync,
    ) -> Option<Found> {
        let count =
            if ancestors < MIN_SHARED_WORK { 1 } else { rayon::current_num_threads().min(batches.len()) };
        self.workers.resize_with(self.workers.len().max(count), || ((self.new_memory)(), Vec::new()));
        let next = AtomicUsize::new(0);
        let take_batches = |(memory, found): &mut (Memory, Found)| {
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed))
                && !deadline.has_passed()
            {
                work(memory, batch, found);
            }
        };
        match &mut self.workers[..count] {
            [] => {}
            [only] => take_batches(only),
            // This thread starts at once, while the others wake.
            [own, others @ ..] => rayon::in_place_scope(|scope| {
                others.iter_mut().for_each(|worker| scope.spawn(|_| take_batches(worker)));
                take_batches(own);
            }),
        }
        let found = self.workers.iter_mut().flat_map(|(_, found)| found.drain(..));
        (!deadline.has_passed()).then(|| found.collect())
    }
}
