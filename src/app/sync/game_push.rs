//! Gathers a game's local edits for a push, and takes a push in.

use uuid::Uuid;

use super::game_feed::{Header, Received, Sent, check_cursor};
use super::proposals::Content;
use super::staging::Arrival;
use super::{Cursor, FeedPage, Peer, fill_page, json, overtaken, page_size};
use crate::app::game_write::Authorship;
use crate::app::games::checked_slug;
use crate::app::{Code, Edited, Error, Result, Session, limits};
use crate::model::Role;
use crate::records::{Edit, Records, merge, order};
use crate::store::{Proposal, Seen};

/// How many of the notes of local changes make up a push's note.
const GATHERED_NOTES: usize = 10;

pub struct GamePush {
    pub edits: Vec<Edit>,
    /// Empty if there is nothing to push.
    pub pages: Vec<FeedPage>,
    /// The notes of the changes that made the edits.
    pub note: Option<String>,
}

pub enum Pushed {
    Applied(Edited),
    Proposed(Proposal),
}

impl Session {
    /// The local edits that are in no conflict. Without a `peer` that has the game, all of it.
    pub async fn game_push(&self, slug: &str, peer: Option<&Peer>, first: i32) -> Result<GamePush> {
        self.acting_as(Role::Curator)?;
        let (size, id) = (page_size(first)?, self.existing_game(slug).await?.id);
        let mut db = self.app.store.snapshot().await?;
        let game = db.game(id).await?.ok_or_else(overtaken)?;
        let upstream = db
            .upstreams(id)
            .await?
            .into_iter()
            .find(|it| peer.is_some_and(|peer| peer.instance == it.instance));
        let seen = match &upstream {
            Some(upstream) => db.seen(upstream.id).await?,
            None => Seen::default(),
        };
        let [ours, retired] = Records::of_game(&game);
        let edits = merge::outgoing(&ours, &seen.records, &seen.conflicts).edits;
        let reordered = order::differs(&ours.order(), &seen.records.order());

        let edited = db.edited_between(id, 0, game.revision).await?;
        let mut revisions: Vec<i64> =
            edits.iter().filter_map(|edit| edited.get(&edit.key).copied()).collect();
        revisions.sort_unstable();
        revisions.dedup();
        let mut notes = Vec::new();
        for &revision in revisions.iter().take(GATHERED_NOTES) {
            notes.extend(db.change(id, revision).await?.and_then(|change| change.note));
        }
        let note =
            Some(format!("{:.*}", limits::NOTE_CHARS, notes.join("\n"))).filter(|note| !note.is_empty());

        let header = Header { order: ours.order(), base: upstream.map(|it| it.cursor), reordered };
        let retired = retired.iter().map(|(key, _)| Sent::json(retired.edit(key), true));
        let mut rest: Vec<String> =
            edits.iter().map(|edit| Sent::json(edit.clone(), false)).chain(retired).collect();
        let (mut pages, mut has_more) = (Vec::new(), reordered || !edits.is_empty());
        while has_more {
            let records = fill_page(rest.iter().cloned(), size);
            rest.drain(..records.len());
            has_more = !rest.is_empty();
            let header = if has_more { json(&Header::default()) } else { json(&header) };
            pages.push(FeedPage { header, records, cursor: Uuid::new_v4().to_string(), has_more });
        }
        Ok(GamePush { edits, pages, note })
    }

    /// Takes a page of a push, and with the last one applies them all. A member's push becomes a proposal, in
    /// the place of the open one that it `replaces`.
    pub async fn receive_push(
        &self,
        slug: &str,
        after: Option<&str>,
        page: &FeedPage,
        note: Option<&str>,
        replaces: Option<&str>,
    ) -> Result<Option<Pushed>> {
        let (account, slug) = (self.writer()?, checked_slug(slug)?);
        let (by, is_curator) = (Authorship::new(account, note)?, self.acting_as(Role::Curator).is_ok());
        if !is_curator && self.game(&slug).await?.is_none() {
            return Err(Error::user(
                Code::Forbidden,
                ["game"],
                format!("there is no game {slug} here, and only a curator may add one"),
            ));
        }
        let arrival = Arrival { account, subject: format!("push of game {slug}"), after, page };
        let apply = async {
            let mut write = self.app.begin_game(&slug, Uuid::now_v7()).await?;
            let mut pages = arrival.pages(&mut write.db).await?;
            let Received { header, edits, retired } = Received::read(&mut write.db, &mut pages).await?;
            let base = match (
                header.base.as_deref().map(str::parse::<Cursor>).transpose()?,
                &write.game,
                pages.start,
            ) {
                (Some(base), _, None) => {
                    check_cursor(&mut write.db, write.head.id, &base).await.map(|()| base.revision)?
                }
                (None, None, None) => 0,
                _ => return Err(overtaken()),
            };
            let content = Content::new(&write.records, edits, header);
            let new = content.applied_to(&write.records);
            arrival.finish(&mut write.db).await?;
            if !is_curator {
                return self.propose(write, content, base, by, replaces).await.map(Pushed::Proposed);
            }
            write.retired.adopt_retired(&retired, &new);
            self.commit_records(write, new, Some((base, "page")), by).await.map(Pushed::Applied)
        };
        let most_bytes = if is_curator { limits::GAME_TRANSFER_BYTES } else { limits::PROPOSAL_BYTES };
        self.receive(&arrival, most_bytes, apply).await
    }

    /// Remembers the proposal that a peer has made of a push from here, until its fate has been told.
    pub async fn note_proposal(&self, upstream: Uuid, proposal: Option<Uuid>) -> Result<()> {
        self.acting_as(Role::Curator)?;
        let mut db = self.app.store.write().await?;
        db.set_proposal(upstream, proposal).await?;
        Ok(db.commit().await?)
    }
}
