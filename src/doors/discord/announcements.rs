//! Tells a channel of games' changes and of new proposals. Only the operator says which channel.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;

use super::Bot;
use super::answer::{Answer, to_json};
use super::markdown::clip;
use super::reply::Reply;
use super::rest::Call;
use crate::app::news::{Happening, News};

const PAUSE: Duration = Duration::from_secs(1);
const SHOWN_RECORDS: usize = 5;
/// So that the note and the records fit one page.
const LINE_LENGTH: usize = 110;

fn describe(News { game, happening, records }: &News, site: Option<&str>) -> Reply {
    let (title, note, path) = match happening {
        Happening::Changed(change) => (
            format!("{} changed {}", change.author.as_deref().unwrap_or("broodbook"), game.book.name),
            &change.note,
            format!("/games/{}/history", game.slug),
        ),
        Happening::Proposed(proposal) => (
            format!("{} proposes a change to {}", proposal.author_name, game.book.name),
            &proposal.note,
            format!("/proposals/{}", proposal.id),
        ),
    };
    let mut reply = Reply::new(title);
    site.iter().for_each(|site| reply.markup(format!("<{site}{path}>")));
    reply.lines(note.iter().map(|note| clip(note, LINE_LENGTH)));
    reply.lines(
        records
            .iter()
            .take(SHOWN_RECORDS)
            .map(|record| format!("• {}", clip(&record.summary(), LINE_LENGTH))),
    );
    reply.lines(
        (records.len() > SHOWN_RECORDS).then(|| format!("And {} more.", records.len() - SHOWN_RECORDS)),
    );
    reply
}

impl Bot {
    /// It never ends. An announcement that Discord refuses is logged, and not tried again.
    pub(super) async fn keep_announcing(self: Arc<Self>, channel: NonZeroU64) {
        let games = &self.settings.announced_games;
        let path = ["channels", &channel.to_string(), "messages"];
        loop {
            match self.app.claim_news(self.started_at).await {
                Ok(Some(news)) if games.is_empty() || games.contains(&news.game.slug) => {
                    let message = to_json(
                        &Answer::new(0, 0, describe(&news, self.settings.site.as_deref())).message(0),
                    );
                    if let Err(error) = self.rest.send(Call::as_bot(Method::POST, &path).json(&message)).await
                    {
                        tracing::warn!("cannot announce in the channel {channel}: {error}");
                    }
                }
                Ok(Some(_)) => {}
                Ok(None) => tokio::time::sleep(PAUSE).await,
                Err(error) => {
                    tracing::warn!("cannot look for what to announce: {error}");
                    tokio::time::sleep(30 * PAUSE).await;
                }
            }
        }
    }
}
