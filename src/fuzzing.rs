//! What each parser must do with any bytes: never panic, and read again what it writes.
//!
//! The targets in `fuzz` call these functions. They are exported only to a build for fuzzing.

#![allow(missing_docs, clippy::unwrap_used, reason = "each is named for its parser, and fails by panicking")]

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use crate::domain::deadline::Deadline;
use crate::domain::formats::{self, studbook, text};
use crate::domain::game::Rulebook;
use crate::domain::plan_file::CheckedPlanFile;
use crate::doors::graphql::limits::guard;

static DWM2: LazyLock<Rulebook> =
    LazyLock::new(|| formats::rulebook::read(include_str!("../games/dwm2/rulebook.toml")).unwrap());

fn deadline() -> Deadline {
    Deadline::new(Duration::from_secs(2), Arc::default())
}

fn can_be_exported(book: &Rulebook) {
    let written = formats::rulebook::write(book);
    let again = formats::rulebook::read(&written).unwrap_or_else(|faults| panic!("{faults:?}\n{written}"));
    assert_eq!(formats::rulebook::write(&again), written);
}

pub fn plan_file(bytes: &[u8]) {
    CheckedPlanFile::read(&DWM2, &text::decode(bytes, Default::default()), &deadline());
}

pub fn raws(bytes: &[u8]) {
    use crate::domain::formats::raws::{Layer, RawFile, decode, read};
    let file = RawFile { name: "creature.txt".into(), text: decode(bytes, Default::default()) };
    if let Ok(raws) = read("Raws", &[Layer { source: String::new(), files: vec![file] }]) {
        can_be_exported(&raws.book);
    }
}

pub fn rulebook(bytes: &[u8]) {
    formats::rulebook::read(&text::decode(bytes, Default::default())).iter().for_each(can_be_exported);
}

pub fn monster_data(bytes: &[u8]) {
    formats::monster_data::read(&text::decode(bytes, Default::default()), &DWM2)
        .iter()
        .for_each(can_be_exported);
}

pub fn pedigree(bytes: &[u8]) {
    let Ok(mut book) = studbook::read(bytes, &Default::default(), studbook::Scope::Everything) else {
        return;
    };
    let Some(pedigree) = book.plain_pedigree(false) else { return };
    let inbreeding = pedigree.inbreeding(&[], &deadline());
    assert!(inbreeding.into_iter().flatten().all(|value| (0.0..=1.0).contains(&value)));
}

/// The bytes change a sound save, whose sums are then set right. Any others would be refused at once.
pub fn battery_save(bytes: &[u8]) {
    use crate::domain::formats::battery_save::{read, sample};
    let _ = read(&DWM2, bytes);
    let mut memory = sample::memory();
    for &[low, high, byte] in bytes.as_chunks().0 {
        memory[usize::from(u16::from_le_bytes([low, high])) % memory.len()] = byte;
    }
    let Ok(save) = read(&DWM2, &sample::sealed(memory)) else { return };
    for monster in save.monsters {
        assert!(
            (1..=DWM2.level_cap(monster.traits.species, monster.traits.plus)).contains(&monster.traits.level)
        );
        assert!(monster.name.is_none_or(|name| crate::domain::names::clean(&name).is_ok()));
    }
}

pub fn graphql_guard(bytes: &[u8]) {
    let _ = guard::check(&mut async_graphql::Request::new(String::from_utf8_lossy(bytes)));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It also keeps this module compiling where there is no nightly Rust to fuzz with.
    #[test]
    fn no_parser_panics_on_a_file_of_another_format() {
        for folder in ["examples", "games/fortress"] {
            let entries = std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            for path in entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
                let bytes = std::fs::read(path).unwrap();
                for parser in [plan_file, raws, rulebook, monster_data, pedigree, battery_save, graphql_guard]
                {
                    parser(&bytes);
                }
            }
        }
    }
}
