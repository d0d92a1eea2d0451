//! Pulls and pushes a game.

use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use super::client::plain;
use super::{Error, Link, Result};
use crate::app::{self, FeedPage, PulledGame};
use crate::records::Edit;

/// How often a push is tried while others keep changing the same records.
const PUSH_ATTEMPTS: usize = 5;

const FEED: &str = "query($game: String!, $after: String, $first: Int!) {
    gameFeed(game: $game, after: $after, first: $first) { header records cursor hasMore } }";
const PUSH: &str = "mutation($input: GamePushInput!) {
    gamePush(input: $input) { proposal { id state reply } userErrors { code message } } }";
const PROPOSAL: &str = "query($id: ID!) { proposal(id: $id) { id state reply } }";

/// How a proposal stands at the peer.
#[derive(Deserialize)]
pub struct ProposalNews {
    id: Uuid,
    state: String,
    reply: Option<String>,
}

impl std::fmt::Display for ProposalNews {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let state = match self.state.as_str() {
            "ACCEPTED" => "was accepted",
            "REJECTED" => "was rejected",
            _ => "waits for a curator",
        };
        write!(f, "proposal {} {state}", self.id)?;
        self.reply.iter().try_for_each(|reply| write!(f, ": {}", plain(reply)))
    }
}

pub struct PushedGame {
    /// What the push took in first; `None` if the peer lacked the game.
    pub pulled: Option<PulledGame>,
    /// How many edits were sent; `None` if there was nothing to send.
    pub sent: Option<usize>,
    pub proposal: Option<ProposalNews>,
}

#[derive(Deserialize)]
struct Payload {
    proposal: Option<ProposalNews>,
}

fn diverged(slug: &str, cause: impl std::fmt::Display) -> Error {
    Error::Diverged(format!(
        "{cause}, so it has been restored from a backup, or replaced. Nothing was changed. \
         With --reset, all of {slug} is compared again, and what differs is kept as edits and conflicts"
    ))
}

impl Link {
    /// The slugs of the peer's games.
    pub async fn games(&self) -> Result<Vec<String>> {
        let games: Vec<std::collections::HashMap<String, String>> =
            self.client.ask("{ games { slug } }", json!({})).await?;
        Ok(games.into_iter().take(app::limits::GAMES).filter_map(|mut game| game.remove("slug")).collect())
    }

    /// `None` if the peer has no such game.
    async fn try_pull(&self, slug: &str, reset: bool, pushed: &[Edit]) -> Result<Option<PulledGame>> {
        let mut after = match self.session.game_cursor(slug, &self.peer).await {
            _ if reset => None,
            Err(error) if error.code() == Some(app::Code::Conflict) => return Err(diverged(slug, error)),
            cursor => cursor?,
        };
        let lost = || {
            diverged(
                slug,
                format_args!("{} no longer has the revision of {slug} that was last pulled", self.peer.url),
            )
        };
        loop {
            let variables = json!({ "game": slug, "after": after, "first": self.page_size });
            let page = match self.client.ask::<Option<FeedPage>>(FEED, variables).await {
                Err(error) if error.is_conflict() => return Err(lost()),
                Ok(None) if after.is_some() => return Err(lost()),
                page => page?,
            };
            let Some(page) = page else { return Ok(None) };
            if let Some(pulled) =
                self.session.receive_game(slug, &self.peer, after.as_deref(), &page, pushed).await?
            {
                return Ok(Some(pulled));
            }
            after = Some(page.cursor);
        }
    }

    /// With `reset`, all of the game is compared, as at a first pull.
    pub async fn pull_game(&self, slug: &str, reset: bool) -> Result<PulledGame> {
        let missing = || Error::Impossible(format!("{} has no game {}", self.peer.url, plain(slug)));
        self.try_pull(slug, reset, &[]).await?.ok_or_else(missing)
    }

    /// What has become of the last proposal from here. A decision is told once.
    pub async fn proposal_news(&self, slug: &str) -> Result<Option<ProposalNews>> {
        let Some(upstream) = self.session.upstream(slug, &self.peer).await? else { return Ok(None) };
        let Some(id) = upstream.proposal else { return Ok(None) };
        let news: Option<ProposalNews> = self.client.ask(PROPOSAL, json!({ "id": id })).await?;
        if news.as_ref().is_some_and(|news| news.state != "OPEN") {
            self.session.note_proposal(upstream.id, None).await?;
        }
        Ok(news)
    }

    async fn send_pages(
        &self,
        slug: &str,
        pages: &[FeedPage],
        note: Option<&str>,
        replaces: Option<Uuid>,
    ) -> Result<Option<ProposalNews>> {
        let (mut after, mut proposal) = (None, None);
        for page in pages {
            let input =
                json!({ "game": slug, "after": after, "page": page, "note": note, "replaces": replaces });
            proposal = self.client.ask::<Payload>(PUSH, json!({ "input": input })).await?.proposal;
            after = Some(&page.cursor);
        }
        Ok(proposal)
    }

    /// Pulls, and then sends the local edits that are in no conflict.
    pub async fn push_game(&self, slug: &str, note: Option<&str>, reset: bool) -> Result<PushedGame> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let pulled = self.try_pull(slug, reset && attempts == 1, &[]).await?;
            let push =
                self.session.game_push(slug, pulled.as_ref().map(|_| &self.peer), self.page_size).await?;
            if push.pages.is_empty() {
                return Ok(PushedGame { pulled, sent: None, proposal: None });
            }
            let upstream =
                if pulled.is_some() { self.session.upstream(slug, &self.peer).await? } else { None };
            let replaces = upstream.as_ref().and_then(|upstream| upstream.proposal);
            let proposal =
                match self.send_pages(slug, &push.pages, note.or(push.note.as_deref()), replaces).await {
                    Err(error) if error.is_conflict() && attempts < PUSH_ATTEMPTS => continue,
                    proposal => proposal?,
                };
            let mut pulled = pulled;
            match (&proposal, upstream) {
                (Some(proposal), Some(upstream)) => {
                    self.session.note_proposal(upstream.id, Some(proposal.id)).await?
                }
                _ => {
                    let echo = self.try_pull(slug, pulled.is_none(), &push.edits).await?;
                    if let Some((first, echo)) = pulled.as_mut().zip(echo) {
                        *first = PulledGame { changed: first.changed + echo.changed, ..echo };
                    }
                }
            }
            return Ok(PushedGame { pulled, sent: Some(push.edits.len()), proposal });
        }
    }
}
