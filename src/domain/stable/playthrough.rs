//! How far a stable's owner has got in the game, beside the animals: the farm, the library, and the sources of
//! monsters that plans may use.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::ids::{AnimalId, RecordId};

/// It is stored and sent as JSON, so a field that is added needs a default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Playthrough {
    /// How many monsters the farm holds, with the party and the eggs.
    pub farm_size: Option<u8>,
    pub gifts: Vec<TickedGift>,
    /// The names of the partners on loan that are ticked.
    pub partners: Vec<String>,
    pub keys: Vec<HeldKey>,
    /// The library as the last save had it.
    pub library: Vec<RecordId>,
    /// The stable's first revision after that save. The animals that have changed since then add to the library.
    pub library_revision: i64,
    /// The animals of the last save, each with where that had it.
    pub places: Vec<(AnimalId, Place)>,
    /// In a game where days pass, the enclosures that have a temperature. The empty name is for the animals in none.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub temperatures: BTreeMap<String, u16>,
}

/// Where a battery save has a monster.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    Party,
    Farm,
    Egg,
    Asleep,
}

impl Place {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Party => "party",
            Self::Farm => "farm",
            Self::Egg => "egg",
            Self::Asleep => "asleep",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TickedGift {
    pub name: String,
    /// The animal that it has become. The gift is there again if that animal is removed, as by undoing a tick.
    pub taken_as: Option<AnimalId>,
}

/// A magic key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HeldKey {
    pub name: String,
    pub level: u8,
    pub is_ticked: bool,
    /// The species and the level in each slot of its world. It is empty unless a save has shown them.
    pub world: Vec<(RecordId, u8)>,
}

impl HeldKey {
    /// Its name and its level, as in `GaudyStar 32`.
    pub fn label(&self) -> String {
        format!("{} {}", self.name, self.level)
    }
}

impl Playthrough {
    /// `None` for an animal that the last save did not have.
    pub fn place_of(&self, animal: AnimalId) -> Option<Place> {
        self.places.iter().find(|(id, _)| *id == animal).map(|&(_, place)| place)
    }

    /// The ids of species that it holds.
    pub fn species_ids(&mut self) -> impl Iterator<Item = &mut RecordId> {
        let in_worlds = self.keys.iter_mut().flat_map(|key| &mut key.world).map(|(species, _)| species);
        self.library.iter_mut().chain(in_worlds)
    }
}
