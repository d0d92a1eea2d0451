//! A list of a player's monsters as other tools and players write it: headed in the game's own words, with skills in
//! several columns, and often with no ids.
//!
//! It is only for games with mechanics of their own. In the presets those headings stay attributes, as they were
//! in the first release.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::cells::{is_marker, items as items_of, trimmed};
use super::columns::{Column, key};
use crate::domain::game::Rulebook;
use crate::domain::stable::STAT_NAMES;

/// Longer names for the stats, in the order of [`STAT_NAMES`].
const STAT_WORDS: [&[&str]; 6] =
    [&["health"], &[], &["attack"], &["defence", "defense"], &["agility"], &["wisdom", "intelligence"]];
/// The hexadecimal digits of a tag that is made of a row. Two of a thousand rows share one in two million files.
const TAG_DIGITS: usize = 10;

/// The further headings that one game's files may have, each as its [`key`].
#[derive(Debug, Clone)]
pub struct Vocabulary(Vec<(String, Column)>);

impl Vocabulary {
    pub fn of(book: &Rulebook) -> Option<Self> {
        if book.is_preset() || book.has_castes() {
            return None;
        }
        let skill = book.skill_word();
        let mut words =
            vec![(key(book.monster_word().one), Column::Species), (key("nickname"), Column::Name)];
        let skills = [
            skill.one,
            skill.many,
            "skill",
            "skills",
            &format!("{} skill", skill.one),
            &format!("{} skills", skill.one),
        ]
        .map(key);
        words.extend(skills.map(|word| (word, Column::Skills)));
        for (stat, names) in STAT_WORDS.into_iter().enumerate() {
            let names = names.iter().chain([&STAT_NAMES[stat]]);
            let spellings =
                names.flat_map(|name| [(*name).to_owned(), format!("iv{name}"), format!("{name}iv")]);
            words.extend(spellings.map(|word| (word, Column::Stat(stat))));
        }
        Some(Self(words))
    }

    /// Columns of skills may be numbered, as in `Passive 1`.
    pub fn column(&self, heading: &str) -> Option<Column> {
        let heading = key(heading);
        let unnumbered = heading.trim_end_matches(|character: char| character.is_ascii_digit());
        let is_named = |(word, column): &&(String, Column)| {
            *word == heading || *column == Column::Skills && word == unnumbered
        };
        self.0.iter().find(is_named).map(|&(_, column)| column)
    }
}

/// How a file's cells are folded into one cell for each column.
#[derive(Debug, Clone)]
pub struct Folding {
    /// For each of the file's columns, the one that it belongs to.
    pub targets: Vec<usize>,
    /// Whether the last column is an id that the file does not have.
    pub adds_ids: bool,
}

impl Folding {
    /// A column with no heading goes on from the one before it, and all columns of skills are one. Also gives the
    /// headings that are left.
    pub fn of<'a>(headings: &[&'a str], column_of: impl Fn(&str) -> Option<Column>) -> (Self, Vec<&'a str>) {
        let mut kept: Vec<&str> = Vec::new();
        let mut targets: Vec<usize> = Vec::new();
        let is_skills = |heading: &str| column_of(heading) == Some(Column::Skills);
        for &heading in headings {
            let earlier = match heading {
                "" => targets
                    .last()
                    .copied()
                    .filter(|&last| column_of(kept[last]).is_none_or(|column| column == Column::Skills)),
                _ if is_skills(heading) => kept.iter().position(|heading| is_skills(heading)),
                _ => None,
            };
            targets.push(earlier.unwrap_or(kept.len()));
            kept.extend(earlier.is_none().then_some(heading));
        }
        let has = |column: Column| kept.iter().any(|heading| column_of(heading) == Some(column));
        let has_parents = has(Column::Sire) || has(Column::Dam);
        let adds_ids = has(Column::Species) && !has(Column::Id) && !has_parents;
        kept.extend(adds_ids.then_some("id"));
        (Self { targets, adds_ids }, kept)
    }

    /// A row with one cell for each column, and then any cells that the file has beyond its header.
    ///
    /// An id is made of what never changes about a monster, so that a later export updates it and does not add it
    /// again. `repeats` counts the rows that have been alike in that so far.
    pub fn row(
        &self,
        columns: &[(Column, String)],
        cells: &[&str],
        repeats: &mut HashMap<String, usize>,
    ) -> Vec<String> {
        let mut row = vec![String::new(); columns.len()];
        for (&target, cell) in self.targets.iter().zip(cells).filter(|(_, cell)| !trimmed(cell).is_empty()) {
            let separator = if columns[target].0 == Column::Skills { ":" } else { ", " };
            row[target] = if row[target].is_empty() {
                (*cell).to_owned()
            } else {
                format!("{}{separator}{}", row[target], trimmed(cell))
            };
        }
        let is_heading = |(cell, (column, heading)): (&String, &(Column, String))| {
            *column == Column::Species && trimmed(cell) == heading
        };
        if self.adds_ids && row.iter().zip(columns).any(is_heading) {
            return Vec::new();
        } else if self.adds_ids && row.iter().any(|cell| !cell.is_empty()) {
            let is_lasting = |(_, (column, _)): &(&String, &(Column, String))| {
                matches!(column, Column::Species | Column::Sex | Column::Skills | Column::Stat(_))
            };
            let mut lasting = Vec::from_iter(
                row.iter()
                    .zip(columns)
                    .filter(is_lasting)
                    .map(|(cell, (column, _))| format!("{}={}", column.heading(), key(cell))),
            );
            lasting.sort();
            let mut tag = hex::encode(Sha256::digest(lasting.join("\n")));
            tag.truncate(TAG_DIGITS);
            let count = repeats.entry(tag.clone()).or_default();
            *count += 1;
            row[columns.len() - 1] = if *count == 1 { tag } else { format!("{tag}-{count}") };
        }
        row.extend(cells.iter().skip(self.targets.len()).map(|&cell| cell.to_owned()));
        row
    }
}

/// The names in a cell of skills, which may also be parted by commas, semicolons, slashes or bars.
pub fn skill_names(book: &Rulebook, cell: &str) -> Vec<String> {
    let items = items_of(cell);
    if book.is_preset() {
        return items;
    }
    let split = |item: String| match book.names.skills.get(&item) {
        Some(_) => vec![item],
        None => item
            .split([',', ';', '/', '|'])
            .map(str::trim)
            .filter(|name| !is_marker(name))
            .map(String::from)
            .collect(),
    };
    items.into_iter().flat_map(split).collect()
}
