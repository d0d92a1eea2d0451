//! How long a caller will wait for heavy work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Ends a job when its time is up, or when the one who asked for it has gone.
#[derive(Debug, Clone)]
pub struct Deadline {
    at: Instant,
    cancelled: Arc<AtomicBool>,
}

impl Deadline {
    pub fn new(within: Duration, cancelled: Arc<AtomicBool>) -> Self {
        Self { at: Instant::now() + within, cancelled }
    }

    pub fn has_passed(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || Instant::now() >= self.at
    }

    /// A deadline for one part of the work, which leaves the rest of the time to the others.
    pub fn share(&self, parts: u32) -> Self {
        Self::new(self.at.saturating_duration_since(Instant::now()) / parts, self.cancelled.clone())
    }
}
