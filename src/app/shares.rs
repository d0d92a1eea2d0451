//! What callers compete for in one process, apart from the database's connections, and each one's share of it.

use std::time::Duration;

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

use super::{Error, Party, Result, Session, limits};
use crate::store::{Portion, Turn, Turns};

pub(super) struct Pools {
    requests: Turns,
    /// For the heavy jobs that wait for one of the two pools below.
    pub waiting_jobs: Turns,
    /// Jobs that have a few seconds at most are apart, so that they never wait for a long search to end.
    pub short_jobs: Turns,
    pub long_jobs: Turns,
    /// For a moment's work on a large request.
    pub large_requests: Turns,
    pub advances: Turns,
    /// For exports that are being read from the database.
    pub exports: Turns,
    /// For large exports, until their files have been sent.
    pub export_files: Turns,
    pub subscriptions: Turns,
    pub events: Turns,
}

impl Pools {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).max(2);
        // One caller can keep every core busy. The other turns let newcomers begin at once, and the operating
        // system then divides the cores.
        let of_cores = || Turns::capped(2 * cores + 2, cores);
        Self {
            requests: Turns::new(limits::REQUESTS, Portion::ThreeQuarters),
            waiting_jobs: Turns::new(limits::WAITING_JOBS, Portion::ThreeQuarters),
            short_jobs: of_cores(),
            long_jobs: of_cores(),
            large_requests: of_cores(),
            advances: Turns::capped(limits::ADVANCES, limits::ADVANCES_OF_A_CALLER),
            exports: Turns::new(limits::EXPORTS, Portion::Half),
            export_files: Turns::new(limits::EXPORT_FILES, Portion::Half),
            subscriptions: Turns::new(limits::SUBSCRIPTIONS, Portion::Half),
            events: Turns::new(limits::EVENTS, Portion::Half),
        }
    }
}

/// Keeps one request from taking all of its caller's share.
pub(super) struct RequestUse {
    /// How long its heavy jobs have run. The lock makes them queue one at a time.
    pub heavy_work: Mutex<Duration>,
    lists: Semaphore,
}

impl Default for RequestUse {
    fn default() -> Self {
        Self { heavy_work: Mutex::default(), lists: Semaphore::new(limits::LISTS_AT_ONCE) }
    }
}

impl Session {
    pub fn party(&self) -> Party {
        self.party
    }

    /// To hold while a request is under way. Fails if the caller has its share of those already.
    pub fn admit(&self) -> Result<Turn> {
        self.app.pools.requests.try_take(self.party).ok_or(Error::Busy)
    }

    /// To hold while reading a list that may be long, so that a request has few of them half read.
    pub(super) async fn list_turn(&self) -> Option<SemaphorePermit<'_>> {
        self.request.lists.acquire().await.ok()
    }
}
