//! The arguments of a stable's list of animals.

use std::str::FromStr;

use async_graphql::{Enum, Result};

use crate::app::{self, Code, Error};
use crate::domain::game::Game;
use crate::domain::ids::RecordId;
use crate::domain::stable::Born;
use crate::doors::graphql::games::game::not_found;

/// What animals are sorted by. Ties are in the order in which they were recorded.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "app::AnimalOrder")]
pub enum AnimalOrder {
    /// The order in which they were recorded.
    Recorded,
    /// The tag, as text.
    Tag,
    /// The tag, with a number at its start or end as people count: 1, 2, 10.
    CountedTag,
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

pub fn species_id(game: &Game, name: Option<String>) -> Result<Option<RecordId>> {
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
