//! How long a caller will wait for heavy work, and how that work lets others in.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How long heavy work runs between two offers of its core.
const TURN: Duration = Duration::from_micros(100);

thread_local! {
    static NEXT_OFFER: Cell<Instant> = Cell::new(Instant::now());
}

/// Lets a thread that waits for this core run. Heavy loops call it often, because the scheduler would make
/// a light request wait some milliseconds, whatever the threads' priorities.
pub fn give_way() {
    let now = Instant::now();
    if now >= NEXT_OFFER.get() {
        std::thread::yield_now();
        // On a machine that is busy with other things, the work still gets a third of the time.
        let away = now.elapsed();
        NEXT_OFFER.set(now + away + TURN.max(away / 2));
    }
}

/// Ends a job when its time is up, or when the one who asked for it has gone.
#[derive(Debug, Clone)]
pub struct Deadline {
    at: Instant,
    /// All the time that it gave.
    pub allowed: Duration,
    cancelled: Arc<AtomicBool>,
}

impl Deadline {
    pub fn new(within: Duration, cancelled: Arc<AtomicBool>) -> Self {
        Self { at: Instant::now() + within, allowed: within, cancelled }
    }

    pub fn has_passed(&self) -> bool {
        give_way();
        self.cancelled.load(Ordering::Relaxed) || Instant::now() >= self.at
    }

    /// A deadline for one part of the work, which leaves the rest of the time to the others.
    pub fn share(&self, parts: u32) -> Self {
        Self::new(self.at.saturating_duration_since(Instant::now()) / parts, self.cancelled.clone())
    }
}
