//! What has changed in a game since a cursor.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::staging::Pages;
use super::{Cursor, FeedPage, Syncing, fill_page, json, page_size, parse, unknown_cursor, unsound};
use crate::app::{Result, compute, limits};
use crate::domain::game::Game;
use crate::domain::game_records::{Edit, Entry, GUIDE_KEY, Key, Records};
use crate::domain::ids::{GameId, RecordId};
use crate::domain::names::quote;
use crate::store::{self, Reader};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Header {
    /// The keys of all records that have an order; only on the last page.
    pub order: Vec<Key>,
    /// In a push: the cursor that the edits are based on, and whether they reorder records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    pub reordered: bool,
    /// The game's guide, on the page that would hold its record. The first release refuses a record of a kind that
    /// it does not know, but ignores such a field, and so still syncs the rest of the game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guide: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sent {
    key: Key,
    id: Option<RecordId>,
    /// The record is `None` if it has been removed.
    record: Option<Entry>,
    /// A retired record is still sent, because animals may have that species or skill.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    retired: bool,
}

impl Sent {
    pub fn json(Edit { key, id, entry }: Edit, retired: bool) -> String {
        json(&Self { key, id, record: entry, retired })
    }
}

/// All that the pages of a game hold.
#[derive(Default)]
pub(super) struct Received {
    pub header: Header,
    pub edits: Vec<Edit>,
    pub retired: Records,
}

impl Received {
    fn add(&mut self, page: &FeedPage) -> Result<()> {
        self.header = parse("the header", &page.header)?;
        for record in page.records.iter().chain(&self.header.guide.take()) {
            let Sent { key, id, record: entry, retired } = parse("a record", record)?;
            let is_plain = key.len() <= limits::CURSOR_BYTES && !key.contains(char::is_control);
            if !is_plain || entry.as_ref().is_some_and(|entry| entry.key() != key) {
                return Err(unsound(format!("{} is not the key of its record", quote(&key))));
            }
            match retired {
                true => self.retired.apply([Edit { key, id, entry }]),
                false => self.edits.push(Edit { key, id, entry }),
            }
        }
        Ok(())
    }

    pub async fn read(db: &mut Reader, pages: &mut Pages) -> Result<Self> {
        let mut received = Self::default();
        while let Some(page) = pages.next(db).await? {
            received = compute::blocking(move || received.add(&page).map(|()| received)).await??;
        }
        Ok(received)
    }
}

/// Refuses a cursor of a revision that the game has never had here.
pub(super) async fn check_cursor(db: &mut Reader, game: GameId, cursor: &Cursor) -> Result<()> {
    let change = db.change(game, cursor.revision).await?;
    change.filter(|change| change.id == cursor.id).map(drop).ok_or_else(unknown_cursor)
}

/// Records come in the order of their last change, so one that changes between two pages comes again.
fn page(
    game: &Game,
    mut head: Cursor,
    after: Option<Cursor>,
    edited: HashMap<Key, i64>,
    size: u32,
) -> FeedPage {
    let [records, retired] = Records::of_game(game);
    let unedited =
        records.iter().filter(|(key, _)| !edited.contains_key(*key)).map(|(key, _)| (0, key.clone()));
    // The mark sets a retired record apart from the removal under the same key.
    let marked = retired.iter().map(|(key, _)| (game.revision, format!("~{key}")));
    let mut places: Vec<_> =
        unedited.chain(edited.iter().map(|(key, &at)| (at, key.clone()))).chain(marked).collect();
    places.retain(|place| {
        after
            .as_ref()
            .is_none_or(|after| after.within.as_ref().map_or(place.0 > after.revision, |last| place > last))
    });
    places.sort();

    let sent = places.iter().map(|(_, key)| match key.strip_prefix('~') {
        Some(key) => Sent::json(retired.edit(key), true),
        None => Sent::json(records.edit(key), false),
    });
    let mut sent = fill_page(sent, size);
    let count = sent.len();
    let has_more = count < places.len();
    let guide = places[..count].iter().position(|(_, key)| key == GUIDE_KEY).map(|at| sent.remove(at));
    head.within = has_more.then(|| places.swap_remove(count - 1));
    let order = if has_more { Vec::new() } else { records.order() };
    let header = Header { order, guide, ..Header::default() };
    FeedPage { header: json(&header), records: sent, cursor: head.to_string(), has_more }
}

impl Syncing<'_> {
    /// `None` if there is no such game.
    pub async fn game_feed(&self, slug: &str, after: Option<&str>, first: i32) -> Result<Option<FeedPage>> {
        let size = page_size(first)?;
        let after = after.map(str::parse::<Cursor>).transpose()?;
        let Some(game) = self.games().find(slug).await? else { return Ok(None) };
        let mut db = self.store().read().await?;
        if let Some(after) = &after {
            check_cursor(&mut db, game.id, after).await?;
        }
        let change = db.change(game.id, game.revision).await?;
        let change = change
            .ok_or_else(|| store::Error::Corrupt(format!("{} has no change {}", game.slug, game.revision)))?;
        let head = Cursor { revision: game.revision, id: change.id, within: None };
        if after.as_ref() == Some(&head) {
            let header = json(&Header::default());
            return Ok(Some(FeedPage {
                header,
                records: Vec::new(),
                cursor: head.to_string(),
                has_more: false,
            }));
        }
        let edited = db.edited_between(game.id, 0, game.revision).await?;
        drop(db);
        self.compute(limits::REVIEW_TIME, move |_| Some(page(&game, head, after, edited, size))).await
    }
}
