//! Pedigrees in CSV files and workbooks, as breeders save them. `docs/studbooks.md` describes the format.

mod batches;
mod cells;
mod check;
mod collection;
mod columns;
mod dates;
mod fates;
mod fillers;
mod likely_game;
mod near_misses;
mod options;
mod parents;
mod read;
mod rows;
mod survey;
mod table;
mod tags;
#[cfg(test)]
mod tests;
mod workbook;
mod write;

use csv::StringRecord;

pub use self::cells::{flag, is_marker, items, without_fraction};
pub use self::check::inferred_sex;
pub use self::collection::{Vocabulary, skill_names};
pub use self::columns::Column;
pub use self::dates::{DateOrder, DateStyle, dates};
pub use self::fates::{Fates, is_worth_keeping};
pub use self::options::{ImportOption, OptionNames, Options, Remedy};
pub use self::read::read;
use self::tags::Tags;
pub use self::write::{ExportRow, Writer, push_line, write_inbreeding};
use crate::domain::findings::Findings;
use crate::domain::pedigree::Couple;
use crate::domain::stable::Sex;

pub const MAX_BYTES: usize = 256 << 20;
pub const MAX_ANIMALS: usize = 2_000_000;
const MAX_COLUMNS: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Ids, parents and sexes.
    Parentage,
    Everything,
}

/// A file's animals, by position: those with a row in the rows' order, then the parents that have none.
#[derive(Debug, Default)]
pub struct Studbook {
    pub tags: Tags,
    /// The line of its row, or of the first row that names it.
    pub lines: Vec<usize>,
    pub parents: Vec<Couple>,
    /// `None` where the file does not say.
    pub sexes: Vec<Option<Sex>>,
    /// The positions of those whose sex is a word such as `gelding`, in order.
    pub altered: Vec<usize>,
    /// How many have a row.
    pub rows: usize,
    /// Whether there is a sire's column, and a dam's.
    pub names_parents: [bool; 2],
    pub details: Vec<Detail>,
    /// What each of the file's headings was taken for.
    pub columns: Vec<(Column, String)>,
    /// Whether it is a workbook whose day numbers count from 1904.
    pub counts_from_1904: bool,
    /// Whether some id has several rows.
    has_repeats: bool,
    /// What is wrong with its rows. Later checks add to these, so that one message has them all.
    pub findings: Findings<Remedy>,
}

/// One of the columns that only an import reads.
#[derive(Debug)]
pub struct Detail {
    pub column: Column,
    pub heading: String,
    /// One for each row.
    pub cells: StringRecord,
}
