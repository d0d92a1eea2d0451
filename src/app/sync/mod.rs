//! Both ends of a sync: the feeds that an instance serves, and what it does with pages that arrive.
//! `docs/sync.md` describes the protocol. Nothing here calls another instance.

mod conflicts;
mod game_feed;
mod game_pull;
mod game_push;
mod mirror_checks;
mod mirror_rows;
mod mirrors;
mod proposals;
mod stable_feed;
pub(super) mod stable_records;
mod staging;

use std::fmt;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub use self::conflicts::{Choice, UpstreamStatus};
pub use self::game_pull::{Peer, PulledGame};
pub use self::game_push::Pushed;
pub use self::mirrors::{Mirrored, StablePosition};
pub use self::proposals::Decision;
use super::error::Mistakes;
use super::{Code, Error, Result, limits, subject};
use crate::domain::ids::InstanceId;

subject! {
    /// What the caller exchanges with other instances.
    Session::sync() -> Syncing
}

/// A part of what has changed in a game or a stable.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FeedPage {
    /// JSON, as each record is.
    pub header: String,
    pub records: Vec<String>,
    pub cursor: String,
    pub has_more: bool,
}

/// How far a reader has got in a feed.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Cursor {
    /// The newest revision that the reader has heard of, and that revision's random id.
    revision: i64,
    id: Uuid,
    /// The revision and the key of the last record that was sent; `None` once all have been.
    within: Option<(i64, String)>,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.revision, self.id.simple())?;
        self.within.iter().try_for_each(|(revision, key)| write!(f, ".{revision}.{key}"))
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.splitn(4, '.');
        let mut read = || {
            let revision = parts.next()?.parse().ok()?;
            let id = parts.next()?.parse().ok()?;
            let within = parts
                .next()
                .map_or(Some(None), |part| Some(Some((part.parse().ok()?, parts.next()?.into()))))?;
            Some(Self { revision, id, within })
        };
        read().ok_or_else(not_a_cursor)
    }
}

fn not_a_cursor() -> Error {
    Error::user(Code::Invalid, ["after"], "this is not a cursor of a feed")
}

/// This is the only conflict that a feed reports, so the reader can tell it by its code.
fn unknown_cursor() -> Error {
    let message = "the cursor is of a revision that this instance does not have; it is behind, or was \
        restored from a backup";
    Error::user(Code::Conflict, ["after"], message)
}

fn overtaken() -> Error {
    Error::user(Code::Conflict, [], "another sync got in between; try again")
}

/// The error for a page that a peer should not have sent.
fn unsound(what: impl fmt::Display) -> Error {
    Error::user(Code::Invalid, ["page"], format!("what was sent is not valid: {what:.2000}"))
}

fn parse<T: DeserializeOwned>(what: &str, json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        unsound(format!(
            "{what} cannot be read, perhaps because it is from a newer release: {:.300}",
            error.to_string()
        ))
    })
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn page_size(first: i32) -> Result<u32> {
    let mut mistakes = Mistakes::default();
    let size = mistakes.number("first", first, 1..=limits::FEED_RECORDS);
    mistakes.finish(size.map(i32::cast_unsigned))
}

/// How many bytes a text takes inside the JSON of a request.
fn sent_bytes(text: &str) -> usize {
    json(&text).len() + ",".len()
}

/// The first records that fit a page, and at least one.
fn fill_page(records: impl Iterator<Item = String>, most: u32) -> Vec<String> {
    let mut bytes = 0;
    let fits = |(position, record): &(usize, String)| {
        bytes += sent_bytes(record);
        *position == 0 || bytes <= limits::FEED_PAGE_BYTES
    };
    records.take(most as usize).enumerate().take_while(fits).map(|(_, record)| record).collect()
}

impl Syncing<'_> {
    /// What other instances know this one by.
    pub async fn instance(&self) -> Result<InstanceId> {
        Ok(self.store().read().await?.instance().await?)
    }
}
