//! Games' changes and new proposals, for the server to announce.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::{App, Caller, Change, Proposal, Result, now};
use crate::domain::game::Game;
use crate::domain::game_records::Difference;

/// What could not be announced within this time no longer is.
const FRESH_FOR: SignedDuration = SignedDuration::from_hours(1);
/// Far longer than that, because the clocks of two servers may differ.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(24);

pub enum Happening {
    Changed(Change),
    Proposed(Proposal),
}

pub struct News {
    pub game: Arc<Game>,
    pub happening: Happening,
    pub records: Vec<Difference>,
}

impl App {
    /// The oldest news since a time that no server has claimed. Of several servers, only one gets each.
    pub async fn claim_news(self: &Arc<Self>, since: Timestamp) -> Result<Option<News>> {
        let session = self.session(Caller::Local);
        loop {
            let found = self.store.read().await?.unannounced(since.max(now() - FRESH_FOR), 1).await?.pop();
            let Some(found) = found else { return Ok(None) };
            let mut db = self.store.write().await?;
            let is_ours = db.claim_announcement(found.id, now(), now() - REMEMBERED_FOR).await?;
            db.commit().await?;
            if !is_ours {
                continue;
            }
            let game = session.games().existing(&found.slug).await?;
            if let Some(revision) = found.revision {
                let Some(change) = self.store.read().await?.change(game.id, revision).await? else {
                    continue;
                };
                let records = session.games().edits_of(&change).await?;
                return Ok(Some(News { game, happening: Happening::Changed(change), records }));
            } else if let Some(proposal) = session.sync().proposal(&found.id.to_string()).await? {
                let records = session.sync().proposed_edits(&proposal).await?;
                return Ok(Some(News { game, happening: Happening::Proposed(proposal), records }));
            }
        }
    }
}
