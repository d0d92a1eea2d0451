//! Pulls and pushes a stable, and moves its home.
//!
//! A move is one last change at the old home, which names the new one. So there are never two homes, and a
//! move that is cut off is finished by running it again.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Error, Link, Result, smaller_page};
use crate::app::{Code, FeedPage, Mirrored};
use crate::domain::ids::StableId;
use crate::domain::names::quote;

const FIND: &str = "query($id: ID!) { stable(id: $id) { id } }";
const FEED: &str = "query($id: ID!, $after: String, $first: Int!) {
    stableFeed(stable: $id, after: $after, first: $first) { header records cursor hasMore } }";
const POSITION: &str = "query($id: ID!) { stablePosition(id: $id) { cursor isHome } }";
const RECEIVE: &str = "mutation($input: StableReceiveInput!) { stableReceive(input: $input) { rows \
    userErrors { code message } } }";
const HAND_OVER: &str = "mutation($input: StableHandOverInput!) { stableHandOver(input: $input) { \
    userErrors { code message } } }";

#[derive(Deserialize)]
struct Found {
    id: StableId,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Position {
    cursor: Option<String>,
    is_home: bool,
}

#[derive(Deserialize)]
struct Received {
    rows: Option<usize>,
}

impl Link {
    fn unseen(&self, reference: &str) -> Error {
        Error::Impossible(format!(
            "{} has no stable {} that this token may read. It may be deleted, or private; someone else's is named by \
             its id. A mirror here stays as it is",
            self.peer.url,
            quote(reference)
        ))
    }

    /// A mirror here may have another name than its home has, so that name is tried first.
    pub async fn find_stable(&self, reference: &str) -> Result<StableId> {
        if let Some(view) =
            self.session.stables().find(reference.into()).await?.filter(|view| view.stable.home.is_some())
        {
            return Ok(view.stable.id);
        }
        let found: Option<Found> = self.client.ask(FIND, json!({ "id": reference })).await?;
        Ok(found.ok_or_else(|| self.unseen(reference))?.id)
    }

    /// Also pulls the stable's game, if there is none here. With `reset`, the mirror is replaced.
    pub async fn pull_stable(&self, id: StableId, reset: bool) -> Result<Mirrored> {
        let position = self.session.sync().stable_position(id).await?;
        if position.is_home {
            return Err(Error::Impossible("the stable is written here; push it instead".into()));
        }
        let mut after = position.cursor.filter(|_| !reset);
        let mut has_game = false;
        loop {
            let variables = json!({ "id": id, "after": after, "first": self.page_size });
            let page = match self.client.ask::<Option<FeedPage>>(FEED, variables).await {
                Err(error) if error.is_conflict() => {
                    return Err(Error::Diverged(format!(
                        "{} lacks changes that the mirror here has: it is behind, or was restored from a backup. Nothing \
                         was changed. --reset gives those changes up; `claim` makes the mirror here the home",
                        self.peer.url
                    )));
                }
                page => page?.ok_or_else(|| self.unseen(&id.to_string()))?,
            };
            if !std::mem::replace(&mut has_game, true) {
                let slug = self.session.sync().game_of_page(&page)?;
                if self.session.games().find(&slug).await?.is_none() {
                    self.pull_game(&slug, false).await?;
                }
            }
            if let Some(mirrored) = self.session.sync().receive_stable(id, after.as_deref(), &page).await? {
                return Ok(mirrored);
            }
            after = Some(page.cursor);
        }
    }

    /// Pulls a stable, and makes this instance its home.
    pub async fn take_stable(&self, id: StableId, reset: bool) -> Result<Mirrored> {
        // The first pull does the long part, and shows that the stable fits here, while the peer can still write.
        let first = self.pull_stable(id, reset).await?;
        if first.stable.stable.home.is_none() {
            return Ok(first);
        }
        let input = json!({ "stable": id, "to": self.session.sync().instance().await? });
        self.client.ask::<Value>(HAND_OVER, json!({ "input": input })).await?;
        let last = self.pull_stable(id, false).await?;
        Ok(Mirrored { rows: first.rows + last.rows, ..last })
    }

    /// Gives how many rows the peer took.
    async fn send_stable(&self, id: StableId, mut after: Option<String>) -> Result<usize> {
        let mut page_size = self.page_size;
        loop {
            let page = match self.session.sync().stable_feed(id.into(), after.as_deref(), page_size).await {
                Err(error) if error.code() == Some(Code::Conflict) => {
                    return Err(Error::Diverged(format!(
                        "the mirror at {} has changes that the stable here lacks; was this database restored from a \
                         backup? Nothing was changed. --reset gives those changes up",
                        self.peer.url
                    )));
                }
                page => page?.ok_or_else(|| Error::Impossible("the stable has just been deleted".into()))?,
            };
            let input = json!({ "stable": id, "after": after, "page": page });
            let received: Received = match self.client.ask(RECEIVE, json!({ "input": input })).await {
                Err(error @ Error::TooLong { .. }) => {
                    page_size = smaller_page(page.records.len()).ok_or(error)?;
                    continue;
                }
                received => received?,
            };
            if !page.has_more {
                return Ok(received.rows.unwrap_or_default());
            }
            after = Some(page.cursor);
        }
    }

    /// Brings the peer's mirror up to date, and with `moves` makes the peer the home. Gives how many rows it took.
    pub async fn push_stable(&self, reference: &str, moves: bool, reset: bool) -> Result<usize> {
        let stable = self.session.stables().own(reference.into()).await?.stable;
        let position = async || self.client.ask::<Position>(POSITION, json!({ "id": stable.id })).await;
        let Position { cursor, is_home } = position().await?;
        let is_handed_over = stable.home == Some(self.peer.instance);
        if is_home && is_handed_over && moves {
            return Ok(0);
        } else if is_home {
            return Err(Error::Impossible(format!(
                "the stable is written at {}; pull it instead",
                self.peer.url
            )));
        } else if stable.home.is_some() && !(is_handed_over && cursor.is_some()) {
            // Otherwise a stable that was deleted at its home would come back.
            return Err(Error::Impossible(
                "the stable here is a mirror, and only its home can push it".into(),
            ));
        }
        let rows = self.send_stable(stable.id, cursor.filter(|_| !reset)).await?;
        if !moves || is_handed_over {
            return Ok(rows);
        }
        self.session.sync().hand_over(stable.id.into(), &self.peer.instance.to_string()).await?;
        Ok(rows + self.send_stable(stable.id, position().await?.cursor).await?)
    }
}
