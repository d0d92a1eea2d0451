//! Runs CPU-heavy work where it cannot hold up other requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

use super::{Code, Error, Result, Session, limits};
use crate::deadline::Deadline;

/// One job for each core runs at a time; the others wait their turn.
pub struct Pool {
    turns: Arc<Semaphore>,
    queue: Semaphore,
}

/// Keeps one request from taking more than its share.
pub struct Share {
    /// How long its heavy jobs have run. The lock makes them queue one at a time, between other callers'.
    spent: Mutex<Duration>,
    lists: Semaphore,
}

impl Default for Share {
    fn default() -> Self {
        Self { spent: Mutex::default(), lists: Semaphore::new(limits::LISTS_AT_ONCE) }
    }
}

impl Session {
    /// Runs a heavy job, which gets `time` from when its turn comes.
    pub(super) async fn compute<T: Send + 'static>(
        &self,
        time: Duration,
        job: impl FnOnce(&Deadline) -> T + Send + 'static,
    ) -> Result<T> {
        let mut spent = self.share.spent.lock().await;
        if *spent > limits::REQUEST_WORK {
            let seconds = limits::REQUEST_WORK.as_secs();
            return Err(Error::user(
                Code::Limit,
                [],
                format!("this request has had its {seconds} seconds of heavy work; ask for less at a time"),
            ));
        }
        let timed = |deadline: &_| {
            let started = Instant::now();
            (job(deadline), started.elapsed())
        };
        let (answer, elapsed) = self.app.compute.run(time, timed).await?;
        *spent += elapsed;
        Ok(answer)
    }

    /// To hold while reading a list that may be long, so that one request leaves connections to the others.
    pub(super) async fn list_turn(&self) -> Option<SemaphorePermit<'_>> {
        self.share.lists.acquire().await.ok()
    }
}

/// A dropped future is how a caller that has gone away shows.
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Pool {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { turns: Arc::new(Semaphore::new(cores.max(2))), queue: Semaphore::new(limits::WAITING_JOBS) }
    }

    pub fn waiting(&self) -> usize {
        limits::WAITING_JOBS - self.queue.available_permits()
    }

    /// The job's time counts from its turn.
    async fn run<T, Job>(&self, time: Duration, job: Job) -> Result<T>
    where
        T: Send + 'static,
        Job: FnOnce(&Deadline) -> T + Send + 'static,
    {
        let place = self.queue.try_acquire().map_err(|_| Error::Busy)?;
        let turn =
            self.turns.clone().acquire_owned().await.map_err(|error| Error::Internal(error.to_string()))?;
        drop(place);
        at_once(time, move |deadline| {
            let _turn = turn;
            job(deadline)
        })
        .await
    }
}

/// For work that holds a stable's lock, and so must not wait behind searches.
pub async fn at_once<T: Send + 'static>(
    time: Duration,
    job: impl FnOnce(&Deadline) -> T + Send + 'static,
) -> Result<T> {
    let cancel = CancelOnDrop(Arc::default());
    let deadline = Deadline::new(time, cancel.0.clone());
    blocking(move || job(&deadline)).await
}

/// For short work that must not wait behind searches.
pub async fn blocking<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(job).await.map_err(|error| Error::Internal(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::Caller;
    use crate::testing::scratch_app;

    #[tokio::test]
    async fn a_request_that_has_had_its_time_gets_no_more() {
        let (_folder, app) = scratch_app().await;
        let [greedy, other] = [0, 1].map(|_| app.session(Caller::Anonymous));
        *greedy.share.spent.lock().await = Duration::from_secs(60);
        let work = |_: &_| std::thread::sleep(Duration::from_millis(1));
        greedy.compute(Duration::ZERO, work).await.unwrap();
        assert_eq!(greedy.compute(Duration::ZERO, work).await.unwrap_err().code(), Some(Code::Limit));
        other.compute(Duration::ZERO, work).await.unwrap();
    }

    #[tokio::test]
    async fn a_job_is_told_when_its_caller_has_gone() {
        let (started, has_started) = tokio::sync::oneshot::channel();
        let (stopped, has_stopped) = tokio::sync::oneshot::channel();
        let caller = tokio::spawn(async {
            let job = |deadline: &Deadline| {
                started.send(deadline.has_passed()).unwrap();
                let waits = (0..60_000).take_while(|_| !deadline.has_passed());
                waits.for_each(|_| std::thread::sleep(Duration::from_millis(1)));
                stopped.send(deadline.has_passed()).unwrap();
            };
            Pool::new().run(Duration::from_secs(3600), job).await
        });
        assert!(!has_started.await.unwrap());
        caller.abort();
        assert!(has_stopped.await.unwrap());
    }
}
