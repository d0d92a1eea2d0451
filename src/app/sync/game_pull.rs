//! Merges what was pulled into a game.

use std::collections::HashSet;

use uuid::Uuid;

use super::game_feed::Received;
use super::staging::Arrival;
use super::{FeedPage, Syncing, overtaken, unsound};
use crate::app::games::write::{Authorship, GameWrite, checked};
use crate::app::games::{builtin, checked_slug};
use crate::app::{Code, Edited, Error, Result, compute, limits};
use crate::domain::account::Role;
use crate::domain::game_records::merge::{Merged, Situation};
use crate::domain::game_records::{Edit, Key};
use crate::domain::ids::{GameId, InstanceId};
use crate::store::{Seen, Upstream};

/// Another instance.
#[derive(Debug, Clone)]
pub struct Peer {
    pub instance: InstanceId,
    pub url: String,
}

pub struct PulledGame {
    pub edited: Edited,
    /// How many records it changed here.
    pub changed: usize,
    pub conflicts: usize,
}

fn subject(slug: &str, peer: &Peer) -> String {
    format!("pull of game {slug} from {}", peer.instance)
}

impl GameWrite {
    /// The upstream that a pull from `start` goes on from. A pull of everything replaces what was known.
    async fn upstream_for(&mut self, peer: &Peer, start: Option<&str>) -> Result<(Upstream, Seen)> {
        let known = self.db.upstreams(self.head.id).await?;
        if let Some(start) = start {
            let upstream = known
                .into_iter()
                .find(|upstream| upstream.instance == peer.instance && upstream.cursor == start)
                .ok_or_else(overtaken)?;
            let seen = self.db.seen(upstream.id).await?;
            return Ok((upstream, seen));
        }
        for old in
            known.iter().filter(|upstream| upstream.instance == peer.instance || upstream.url == peer.url)
        {
            self.db.delete_upstream(old.id).await?;
        }
        let id = Uuid::now_v7();
        let game = self.head.id;
        let Peer { instance, url } = peer.clone();
        Ok((Upstream { id, game, instance, url, cursor: String::new(), proposal: None }, Seen::default()))
    }
}

impl Syncing<'_> {
    /// What is known of a game's upstream.
    pub async fn upstream(&self, slug: &str, peer: &Peer) -> Result<Option<Upstream>> {
        self.acting_as(Role::Curator)?;
        let Some(game) = self.games().find(slug).await? else { return Ok(None) };
        let known = self.store().read().await?.upstreams(game.id).await?;
        let is_replaced = known.iter().any(|upstream| upstream.url == peer.url);
        match known.into_iter().find(|upstream| upstream.instance == peer.instance) {
            None if is_replaced => Err(Error::user(
                Code::Conflict,
                [],
                format!("{} is now another instance than at the last pull", peer.url),
            )),
            upstream => Ok(upstream),
        }
    }

    /// The cursor from which to pull. A conflict if another instance has taken the peer's address.
    pub async fn game_cursor(&self, slug: &str, peer: &Peer) -> Result<Option<String>> {
        let account = self.acting_as(Role::Curator)?;
        let slug = checked_slug(slug)?;
        let transfer = self.store().read().await?.transfer(account, &subject(&slug, peer)).await?;
        match transfer {
            Some(transfer) => Ok(Some(transfer.cursor)),
            None => Ok(self.upstream(&slug, peer).await?.map(|upstream| upstream.cursor)),
        }
    }

    /// Takes a page of a peer's feed, and with the last one merges them all. `pushed` are edits that the peer
    /// has just taken from here, and that come back.
    pub async fn receive_game(
        &self,
        slug: &str,
        peer: &Peer,
        after: Option<&str>,
        page: &FeedPage,
        pushed: &[Edit],
    ) -> Result<Option<PulledGame>> {
        let account = self.acting_as(Role::Curator)?;
        let slug = checked_slug(slug)?;
        if !page.has_more
            && after == Some(&page.cursor)
            && let Some(upstream) = self
                .upstream(&slug, peer)
                .await?
                .filter(|upstream| upstream.cursor == page.cursor && upstream.url == peer.url)
        {
            let edited = Edited { game: self.games().existing(&slug).await?, is_new: false, change: None };
            let conflicts = self.store().read().await?.conflict_count(upstream.id).await?;
            // An edit may have settled a conflict, which only a merge finds.
            if conflicts == 0 {
                return Ok(Some(PulledGame { edited, changed: 0, conflicts }));
            }
        }
        let arrival = Arrival { account, subject: subject(&slug, peer), after, page };
        self.receive(&arrival, limits::GAME_TRANSFER_BYTES, self.merge_pages(&slug, peer, &arrival, pushed))
            .await
    }

    async fn merge_pages(
        &self,
        slug: &str,
        peer: &Peer,
        arrival: &Arrival<'_>,
        pushed: &[Edit],
    ) -> Result<PulledGame> {
        let mut write = self.begin_game(slug, GameId::generate()).await?;
        let mut pages = arrival.pages(&mut write.db).await?;
        let Received { header, edits, retired } = Received::read(&mut write.db, &mut pages).await?;
        let is_first = pages.start.is_none();
        let (upstream, mut seen) = write.upstream_for(peer, pages.start.as_deref()).await?;

        let mut changed: HashSet<Key> = edits.iter().map(|edit| edit.key.clone()).collect();
        // A record that was retired before its game had a history has no other trace.
        changed.extend(retired.iter().filter(|_| is_first).map(|(key, _)| key.clone()));
        let mut theirs = seen.records.clone();
        theirs.apply(edits);
        theirs.arrange(&header.order);
        let theirs = checked(theirs, changed.iter().cloned().collect()).await;
        let theirs = theirs
            .map_err(|error| if error.code().is_some() { unsound(error.to_string()) } else { error })?;
        write.check_mechanics(&theirs.to_draft().mechanics)?;

        seen.keys.extend(pushed.iter().map(|edit| edit.key.clone()));
        seen.records.apply(pushed.iter().cloned());
        let source = write.db.builtin_source(slug).await?.filter(|_| is_first);
        let edited = write.db.edited_by_users(write.head.id).await?.into_iter().collect();
        let ours = write.records.clone();
        let own_slug = slug.to_owned();
        let job = move || {
            let common =
                source.map(|source| builtin::records(&own_slug, &source)).transpose()?.unwrap_or_default();
            let Seen { records: seen, keys: seen_keys, conflicts, bases } = &seen;
            let situation = Situation {
                ours: &ours,
                seen,
                seen_keys,
                common: &common,
                edited: &edited,
                conflicts,
                bases,
            };
            let merged = situation.merge(&theirs, &changed, |mix| mix.checked(&[]).is_ok());
            let bases = situation.next_bases(&merged, &theirs);
            Ok::<_, Error>((merged, bases, theirs, changed))
        };
        let (Merged { ours, conflicts }, bases, theirs, changed) = compute::blocking(job).await??;

        let count = write.records.differing_keys(&ours).len();
        write.retired.adopt_retired(&retired, &ours);
        let by =
            Authorship { account: Some(arrival.account), note: Some(format!("Pulled from {}", peer.url)) };
        let change = write.save_unchecked(ours, None, by).await?;
        let upstream = Upstream { url: peer.url.clone(), cursor: arrival.page.cursor.clone(), ..upstream };
        let keys: HashSet<&str> = changed.iter().chain(&conflicts).map(String::as_str).collect();
        write.db.save_upstream(&upstream, &theirs, &Vec::from_iter(keys)).await?;
        write.db.set_conflicts(upstream.id, &conflicts, &bases).await?;
        arrival.finish(&mut write.db).await?;
        Ok(PulledGame {
            edited: self.app.finish_game(write, change).await?,
            changed: count,
            conflicts: conflicts.len(),
        })
    }
}
