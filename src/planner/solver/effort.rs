//! Counts a search's work, so that it can stop at the same point on every machine.

use crate::deadline::Deadline;

pub struct Effort {
    deadline: Deadline,
    /// In arcs looked at, or their like.
    work: usize,
    work_limit: usize,
}

impl Effort {
    pub fn new(deadline: &Deadline) -> Self {
        Self { deadline: deadline.clone(), work: 0, work_limit: usize::MAX }
    }

    pub fn work(&self) -> usize {
        self.work
    }

    pub fn spend(&mut self, work: usize) {
        self.work += work;
    }

    /// Allows at most this much more.
    pub fn limit(&mut self, more: usize) {
        self.work_limit = self.work_limit.min(self.work.saturating_add(more));
    }

    pub fn is_spent(&self) -> bool {
        self.work >= self.work_limit || self.deadline.has_passed()
    }
}
