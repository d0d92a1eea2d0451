//! What each parser must do with any bytes: never panic, and read again what it writes.
//!
//! broodbook exports none of its parsers, so their modules are included here.

#![allow(dead_code, unused_imports, reason = "the crate uses the rest")]

#[path = "../../src/breeding/mod.rs"]
mod breeding;
#[path = "../../src/deadline.rs"]
mod deadline;
#[path = "../../src/findings.rs"]
mod findings;
#[path = "../../src/formats/mod.rs"]
mod formats;
#[path = "../../src/graphql/guard.rs"]
mod guard;
#[path = "../../src/model/mod.rs"]
mod model;
#[path = "../../src/parallel.rs"]
mod parallel;
#[path = "../../src/pedigree/mod.rs"]
mod pedigree;
#[path = "../../src/planner/mod.rs"]
mod planner;
#[path = "../../src/graphql/repairs.rs"]
mod repairs;
#[path = "../../src/sheet/mod.rs"]
mod sheet;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use crate::deadline::Deadline;
use crate::formats::{studbook, text};
use crate::model::Rulebook;

static DWM2: LazyLock<Rulebook> =
    LazyLock::new(|| formats::rulebook::read(include_str!("../../games/dwm2/rulebook.toml")).unwrap());

fn deadline() -> Deadline {
    Deadline::new(Duration::from_secs(2), Arc::default())
}

fn can_be_exported(book: &Rulebook) {
    let written = formats::rulebook::write(book);
    let again = formats::rulebook::read(&written).unwrap_or_else(|faults| panic!("{faults:?}\n{written}"));
    assert_eq!(formats::rulebook::write(&again), written);
}

pub fn plan_file(bytes: &[u8]) {
    sheet::Sheet::read(&DWM2, &text::decode(bytes), &deadline());
}

pub fn raws(bytes: &[u8]) {
    use formats::raws::{Layer, RawFile, decode, read};
    let file = RawFile { name: "creature.txt".into(), text: decode(bytes) };
    if let Ok(raws) = read("Raws", &[Layer { source: String::new(), files: vec![file] }]) {
        can_be_exported(&raws.book);
    }
}

pub fn rulebook(bytes: &[u8]) {
    formats::rulebook::read(&text::decode(bytes)).iter().for_each(can_be_exported);
}

pub fn monster_data(bytes: &[u8]) {
    formats::monster_data::read(&text::decode(bytes), &DWM2).iter().for_each(can_be_exported);
}

pub fn pedigree(bytes: &[u8]) {
    let Ok(mut book) = studbook::read(bytes, &Default::default(), studbook::Scope::Everything) else {
        return;
    };
    let Some(pedigree) = book.plain_pedigree(false) else { return };
    let inbreeding = pedigree.inbreeding(&vec![None; pedigree.len()], &deadline());
    assert!(inbreeding.into_iter().flatten().all(|value| (0.0..=1.0).contains(&value)));
}

pub fn graphql_guard(bytes: &[u8]) {
    let _ = guard::check(&mut async_graphql::Request::new(String::from_utf8_lossy(bytes)));
}
