//! Reads the battery save of Dragon Warrior Monsters 2. `docs/saves.md` has the layout and its sources.
//!
//! The layout is code, as that of any file is. What its numbers stand for is in the game's guide. No real save
//! has been read with it, so everything that can be checked is.

mod monster;
mod name;
mod player;
#[cfg(any(test, fuzzing))]
pub mod sample;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

pub use self::monster::{SavedMonster, SavedParent};
pub use self::player::Player;
use crate::domain::findings::Findings;
use crate::domain::game::guide::{Guide, SaveNames};
use crate::domain::game::{Rulebook, SpeciesIx};
use crate::domain::names::NameIndex;

pub const SIZE: usize = 0x8000;
/// Emulators add a tail, or pad the file to the size of a larger cartridge.
pub const MAX_BYTES: usize = 1 << 20;

const SIGNATURE_AT: usize = 0x3B00;
const SIGNATURE: u8 = 0x55;

type Memory = [u8; SIZE];

/// A sum that the game keeps over a part of its memory.
struct Checksum {
    over: Range<usize>,
    at: usize,
    seed: u16,
    is_inverted: bool,
}

const MONSTERS_SUM: Checksum = Checksum { over: 0x206F..0x3A73, at: 0x3A73, seed: 0x4321, is_inverted: true };
const KEY_WORLDS_SUM: Checksum =
    Checksum { over: 0x6000..0x7FFE, at: 0x7FFE, seed: 0x1234, is_inverted: true };
const PLAYER_SUM: Checksum = Checksum { over: 0x3B01..0x3EC0, at: 0x3F98, seed: 0x9753, is_inverted: false };

impl Checksum {
    fn of(&self, memory: &Memory) -> u16 {
        let sum = memory[self.over.clone()].iter().fold(0, |sum: u16, &byte| sum.wrapping_add(byte.into()));
        self.seed.wrapping_add(if self.is_inverted { !sum } else { sum })
    }

    fn holds(&self, memory: &Memory) -> bool {
        self.of(memory) == word(memory, self.at)
    }
}

fn word(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

#[derive(Debug)]
pub struct Save {
    pub player: Player,
    /// The party, the farm and the eggs, and then the sleepers.
    pub monsters: Vec<SavedMonster>,
    pub warnings: Vec<String>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unreadable {
    #[error("the game {0} has no battery saves that can be read")]
    OtherGame(String),
    #[error("a battery save has {SIZE} bytes, and this file has only {0}")]
    TooShort(usize),
    #[error("this is too long for a battery save, which has {SIZE} bytes; a save state cannot be read")]
    TooLong,
    #[error(
        "this is no battery save of the game, or the game has never been saved; a save state cannot be read"
    )]
    NoSignature,
    #[error(
        "the checksum of the save's {0} is wrong: the file is damaged, or was edited; save again in the game"
    )]
    BadSum(&'static str),
    #[error(
        "the save does not fit the game's rules, so it is probably of a patched or randomized game, or of \
         another language's edition\n{}",
        .0.join("\n")
    )]
    Patched(Vec<String>),
}

/// What the numbers in a save stand for.
struct Legend<'a> {
    book: &'a Rulebook,
    guide: &'a Guide,
    names: &'a SaveNames,
    species: HashMap<u16, SpeciesIx>,
}

impl<'a> Legend<'a> {
    fn of(book: &'a Rulebook) -> Option<Self> {
        let guide = book.guide.as_ref()?;
        let numbered =
            book.current_species().filter_map(|species| Some((guide.of(species)?.save_id?, species)));
        Some(Self { book, guide, names: guide.facts.save.as_ref()?, species: numbered.collect() })
    }
}

/// The record that has a number in one of the lists of [`SaveNames`].
fn numbered<T: Copy>(list: &[(u8, String)], index: &NameIndex<T>, number: u8) -> Option<T> {
    index.get(&list.iter().find(|(own, _)| *own == number)?.1)
}

/// Whether a file is meant as a save, sound or not, and so is no table of animals.
pub fn is_meant(bytes: &[u8], file_name: Option<&str>) -> bool {
    let extension = file_name.and_then(|name| Path::new(name).extension());
    let is_named_so =
        extension.is_some_and(|found| ["sav", "srm"].iter().any(|known| found.eq_ignore_ascii_case(known)));
    // A text may have the signature by chance, but not a matching sum beside it.
    let has_marks = |memory: &Memory| {
        let sums = [MONSTERS_SUM, KEY_WORLDS_SUM, PLAYER_SUM].into_iter().filter(|sum| sum.holds(memory));
        sums.count() + usize::from(memory[SIGNATURE_AT] == SIGNATURE) >= 3
    };
    is_named_so || bytes.first_chunk().is_some_and(has_marks)
}

pub fn can_be_read_for(book: &Rulebook) -> bool {
    book.guide.as_ref().is_some_and(|guide| guide.facts.save.is_some())
}

pub fn read(book: &Rulebook, bytes: &[u8]) -> Result<Save, Unreadable> {
    let legend = Legend::of(book).ok_or_else(|| Unreadable::OtherGame(book.name.clone()))?;
    let memory: &Memory = bytes.first_chunk().ok_or(Unreadable::TooShort(bytes.len()))?;
    if bytes.len() > MAX_BYTES {
        return Err(Unreadable::TooLong);
    } else if memory[SIGNATURE_AT] != SIGNATURE {
        return Err(Unreadable::NoSignature);
    }
    for (sum, part) in [(MONSTERS_SUM, "monsters"), (KEY_WORLDS_SUM, "key worlds")] {
        if !sum.holds(memory) {
            return Err(Unreadable::BadSum(part));
        }
    }
    let mut findings = Findings::default();
    let monsters = monster::read_all(&legend, memory, &mut findings);
    if findings.has_faults() {
        return Err(Unreadable::Patched(findings.faults().into_iter().map(|fault| fault.message).collect()));
    }
    let player = player::read(&legend, memory, &mut findings);
    let mut warnings = findings.warnings();
    // The game loads a save without testing this sum, and editors leave it wrong.
    if !PLAYER_SUM.holds(memory) {
        warnings.push(
            "the checksum of the player's data is wrong, so check the worlds, the keys and the library"
                .into(),
        );
    }
    Ok(Save { player, monsters, warnings })
}
