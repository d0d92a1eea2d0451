//! Keeps pulling from a peer.

use std::collections::HashMap;
use std::time::Duration;

use uuid::Uuid;

use super::{Client, Error, Link, Result};
use crate::app::{Session, limits};

const LONGEST_PAUSE: Duration = Duration::from_secs(10 * 60);

pub struct Follow {
    pub client: Client,
    /// With neither games nor stables, all the peer's games.
    pub games: Vec<String>,
    pub stables: Vec<String>,
    pub interval: Duration,
}

/// The pause doubles with each round in a row that failed.
fn pause(interval: Duration, failures: u32) -> Duration {
    interval.saturating_mul(1 << failures.min(20)).min(LONGEST_PAUSE.max(interval))
}

impl Follow {
    /// Gives whether anything could be pulled. One game or stable that fails does not hold the others up.
    async fn round(&self, session: &Session, found: &mut HashMap<String, Uuid>) -> Result<bool> {
        let link = Link::open(session.clone(), self.client.clone(), limits::USUAL_FEED_RECORDS).await?;
        let games = if self.games.is_empty() && self.stables.is_empty() {
            link.games().await?
        } else {
            self.games.clone()
        };
        let mut has_succeeded = false;
        let mut settle = |what: &str, result: Result<()>| {
            match result {
                Ok(()) => has_succeeded = true,
                Err(error @ Error::Unreachable(_)) => return Err(error),
                Err(error) => tracing::warn!("cannot pull {what:?}: {error}"),
            }
            Ok(())
        };
        for slug in &games {
            let pulled = link.pull_game(slug, false).await.map(|pulled| {
                if pulled.edited.change.is_some() {
                    tracing::info!(
                        game = slug,
                        records = pulled.changed,
                        conflicts = pulled.conflicts,
                        "pulled"
                    );
                }
            });
            settle(slug, pulled)?;
        }
        for reference in &self.stables {
            let pull = async {
                let id = match found.get(reference) {
                    Some(&id) => id,
                    None => link.find_stable(reference).await?,
                };
                found.insert(reference.clone(), id);
                let rows = link.pull_stable(id, false).await?.rows;
                if rows > 0 {
                    tracing::info!(stable = %id, rows, "pulled");
                }
                Ok(())
            };
            settle(reference, pull.await)?;
        }
        Ok(has_succeeded)
    }

    /// It never ends.
    pub async fn run(self, session: Session) {
        let (mut failures, mut found) = (0, HashMap::new());
        loop {
            let round = self.round(&session, &mut found).await;
            failures = if matches!(round, Ok(true)) { 0 } else { failures + 1 };
            let pause = pause(self.interval, failures);
            if let Err(error) = round {
                tracing::warn!("{error}; trying again in {} s", pause.as_secs());
            }
            // Followers that lost their peer together should not all come back at once.
            tokio::time::sleep(pause.mul_f64(1.0 + f64::from(Uuid::new_v4().as_bytes()[0]) / 2_550.0)).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_doubles_up_to_ten_minutes() {
        let seconds = [0, 1, 2, 7, 99].map(|failures| pause(Duration::from_secs(5), failures).as_secs());
        assert_eq!(seconds, [5, 10, 20, 600, 600]);
    }
}
