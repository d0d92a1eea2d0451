//! Tells whether anything public has changed, mostly without asking the database.

use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::{App, Result};
use crate::store::commits;

/// How long a write by another process may go unnoticed. One by this process is noticed at once.
const TRUSTED_FOR: Duration = Duration::from_millis(250);

type Stamp = [u8; 32];

#[derive(Clone, Copy)]
struct Reading {
    stamp: Stamp,
    commits: u64,
    at: Instant,
}

#[derive(Default)]
pub(super) struct Cache(Mutex<Option<Reading>>);

impl App {
    /// It changes with anything that a caller without a token can read.
    pub async fn public_stamp(&self) -> Result<Stamp> {
        // These are taken before the wait for the lock, so that all who wait for one reading can use the next.
        let (needed, asked_at) = (*commits().borrow(), Instant::now());
        let mut last = self.public_stamp.0.lock().await;
        if let Some(reading) = last.filter(|last| last.commits >= needed && asked_at - last.at < TRUSTED_FOR)
        {
            return Ok(reading.stamp);
        }
        let (commits, at) = (*commits().borrow(), Instant::now());
        let stamp = self.store.read().await?.public_stamp().await?;
        *last = Some(Reading { stamp, commits, at });
        Ok(stamp)
    }
}
