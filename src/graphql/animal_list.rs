//! The arguments and cursors of a stable's list of animals.

use std::fmt;
use std::str::FromStr;

use async_graphql::{Enum, Result};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use uuid::Uuid;

use super::game::not_found;
use crate::app::{self, AnimalCursor, Code, Error, SortKey};
use crate::model::{Born, Game};

/// What animals are sorted by. Ties are in the order in which they were recorded.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "app::AnimalOrder")]
pub enum AnimalOrder {
    /// The order in which they were recorded.
    Recorded,
    /// The tag, as text.
    Tag,
    /// The name, whatever its case and spacing. Those with none come last.
    Name,
    /// The species' name.
    Species,
    /// The sex, alphabetically.
    Sex,
    /// The status, alphabetically.
    Status,
    /// The date of birth. Those with none come first.
    Born,
    /// The inbreeding.
    Inbreeding,
}

/// The animal's id, and after a dot its sort key, if that is not the id.
pub struct Cursor(pub AnimalCursor);

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let AnimalCursor { key, id } = &self.0;
        match key {
            SortKey::None => write!(f, "{id}"),
            SortKey::Int(key) => write!(f, "{id}.i{key}"),
            SortKey::Float(key) => write!(f, "{id}.f{:x}", key.to_bits()),
            SortKey::Text(key) => write!(f, "{id}.t{}", URL_SAFE_NO_PAD.encode(key)),
        }
    }
}

impl FromStr for Cursor {
    type Err = Box<dyn std::error::Error>;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (id, key) = text.split_once('.').unwrap_or((text, ""));
        let key = match key.split_at_checked(1) {
            _ if key.is_empty() => SortKey::None,
            Some(("i", key)) => SortKey::Int(key.parse()?),
            Some(("f", key)) => SortKey::Float(f64::from_bits(u64::from_str_radix(key, 16)?)),
            Some(("t", key)) => SortKey::Text(String::from_utf8(URL_SAFE_NO_PAD.decode(key)?)?),
            _ => return Err("an unknown kind of key".into()),
        };
        Ok(Self(AnimalCursor { key, id: id.parse()? }))
    }
}

pub fn species_id(game: &Game, name: Option<String>) -> Result<Option<Uuid>> {
    let species = name.map(|name| game.book.names.species.find(&name)).transpose().map_err(not_found)?;
    Ok(species.map(|species| game.species_id(species)))
}

pub fn born_range(from: Option<String>, to: Option<String>) -> Result<[Option<Born>; 2]> {
    let date = |name: &str, text: Option<String>| {
        let date = text.as_deref().map(Born::from_str).transpose();
        date.map_err(|reason| Error::user(Code::Invalid, [], format!("{name} {reason}")))
    };
    Ok([date("bornFrom", from)?, date("bornTo", to)?])
}
