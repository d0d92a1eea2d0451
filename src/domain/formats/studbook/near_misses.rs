//! What a parent's cell means when no row has just that id.

use std::collections::HashMap;

use super::cells::{is_among, without_fraction};
use super::columns::key;
use super::tags::Tags;
use crate::domain::names::fold;

const UNKNOWN_WORDS: &str = "unk unkn unknown none nil null no na nk nd missing notknown notrecorded unrecorded \
    unregistered unknownsire unknowndam unknownfather unknownmother wild wildcaught founder tbd x";

/// Whether it is likely to mean an unknown parent. Unlike a marker, it is an id if a row has it.
pub fn is_likely_marker(cell: &str) -> bool {
    // Programs for breeding values write groups of unknown parents as negative numbers.
    let is_negative = cell
        .strip_prefix('-')
        .is_some_and(|number| without_fraction(number).bytes().all(|byte| byte.is_ascii_digit()));
    is_negative
        || cell.chars().all(|letter| "?-–—_.*/".contains(letter))
        || is_among(&key(cell), UNKNOWN_WORDS)
}

/// Whether it lists several who may be the parent, as in `12/14` or `Alder or Basalt`.
pub fn names_several(cell: &str, has_row: impl Fn(&str) -> bool) -> bool {
    let parted = cell.replace(" or ", "/").replace(" OR ", "/");
    let are_rows = |parts: Vec<&str>| {
        parts.len() > 1 && parts.into_iter().all(|part| has_row(part.trim_matches([' ', '?'])))
    };
    let is_zoo_code =
        cell.strip_prefix("MULT").is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()));
    is_zoo_code
        || parted != cell && parted.split('/').any(|part| has_row(part.trim()))
        || are_rows(parted.split(['/', ',', ';', '|', '+', '&']).collect())
}

/// The form in which ids are equal that differ only by typing, or by what a spreadsheet does to numbers.
fn loose(id: &str) -> String {
    let folded = fold(id).replace(['’', '‘', '`', '´', 'ʼ'], "'").replace(['–', '—', '‐', '−'], "-");
    let id = folded.trim_start_matches('#');
    let in_full =
        id.contains("e+").then(|| id.parse::<f64>().ok()).flatten().map(|number| number.to_string());
    let id = without_fraction(in_full.as_deref().unwrap_or(id));
    if id.bytes().all(|byte| byte.is_ascii_digit()) { id.trim_start_matches('0') } else { id }.to_owned()
}

/// A file's ids by their loose form. It is built when it is first needed.
#[derive(Default)]
pub struct Spellings {
    /// `None` where several ids have one form.
    positions: HashMap<String, Option<usize>>,
    /// How many of the ids it has taken in.
    count: usize,
}

impl Spellings {
    /// The position of the one id that is spelled nearly so.
    pub fn find(&mut self, tags: &Tags, id: &str) -> Option<usize> {
        for position in std::mem::replace(&mut self.count, tags.len())..tags.len() {
            self.positions
                .entry(loose(&tags[position]))
                .and_modify(|known| *known = None)
                .or_insert(Some(position));
        }
        *self.positions.get(&loose(id))?
    }
}
