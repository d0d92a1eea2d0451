//! Runs CPU-heavy work where it cannot hold up other requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::{Error, Result};
use crate::deadline::Deadline;

/// One job for each core runs at a time; the others wait their turn.
pub struct Pool {
    turns: Arc<Semaphore>,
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
        Self { turns: Arc::new(Semaphore::new(cores.max(2))) }
    }

    /// The job's time counts from its turn.
    pub async fn run<T, Job>(&self, time: Duration, job: Job) -> Result<T>
    where
        T: Send + 'static,
        Job: FnOnce(&Deadline) -> T + Send + 'static,
    {
        let turn =
            self.turns.clone().acquire_owned().await.map_err(|error| Error::Internal(error.to_string()))?;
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
