//! Checks what the headings were taken to mean against the cells under them.

use std::collections::{HashMap, HashSet};

use csv::StringRecord;

use super::cells::{self, is_ditto, is_marker, trimmed};
use super::columns::{Column, Header};
use super::near_misses::is_likely_marker;
use super::{Options, Remedy};
use crate::domain::names::quote;
use crate::domain::pedigree::Pedigree;
use crate::domain::stable::ParentRole;

/// A longer file is judged by its first rows.
const MAX_CELLS: usize = 1_000_000;
const PARENT_COLUMNS: [Column; 2] = [Column::Sire, Column::Dam];

/// How a file's rows are to be read.
#[derive(Clone)]
pub struct Layout {
    pub header: Header,
    /// The column by which rows name their parents, if that is not the id.
    pub parents_key: Option<usize>,
    /// It is set if ids start again in each family.
    pub family: Option<usize>,
    /// The line of a header that the file has, although the user has given one.
    pub own_header_line: Option<usize>,
}

/// A warning's kind, its remedy and its example.
pub type Remark = (&'static str, Option<Remedy>, String);

/// A file's first rows, each with its line.
#[derive(Default)]
pub struct Sample {
    rows: Vec<(usize, StringRecord)>,
    cell_count: usize,
}

/// The rows by their cell in one column.
type Index<'a> = HashMap<&'a str, u32>;

/// A way to read the pedigree: the column that parents are named by, and those of the sire and the dam.
#[derive(Clone, Copy)]
struct Reading {
    key: usize,
    parents: [Option<usize>; 2],
    /// How many parents have a row, read so.
    found: usize,
}

fn is_named(cell: &str) -> bool {
    !is_marker(cell) && !is_ditto(cell) && !is_likely_marker(cell)
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|letter: char| letter.is_ascii_digit())
}

impl Sample {
    /// Gives whether it has room for more.
    pub fn add(&mut self, line: usize, cells: &[&str]) -> bool {
        if cells.iter().filter(|cell| !cell.is_empty()).count() > 0 && cells.len() > 1 {
            self.rows.push((line, cells.iter().map(|cell| trimmed(cell)).collect()));
            self.cell_count += cells.len();
        }
        self.cell_count < MAX_CELLS
    }

    fn column(&self, at: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |(_, cells)| cells.get(at).unwrap_or_default())
    }

    fn named(&self, at: Option<usize>) -> usize {
        at.map_or(0, |at| self.column(at).filter(|cell| is_named(cell)).count())
    }

    fn index(&self, at: usize) -> Index<'_> {
        self.column(at).zip(0..).filter(|(cell, _)| !is_marker(cell)).collect()
    }

    /// For each row, the row that its cell in a column names.
    fn links(&self, index: &Index<'_>, at: Option<usize>) -> Vec<Option<u32>> {
        at.map_or(vec![None; self.rows.len()], |at| {
            self.column(at).map(|cell| index.get(cell).copied()).collect()
        })
    }

    /// Whether a reading gives a pedigree that real animals can have. Numbers that match by chance rarely do.
    fn is_possible(&self, header: &Header, index: &Index<'_>, parents: [Option<usize>; 2]) -> bool {
        let [sires, dams] = parents.map(|at| self.links(index, at));
        let sex_at = header.position(Column::Sex);
        let sex_of = |row: u32| cells::sex(self.rows[row as usize].1.get(sex_at?)?)?.stated();
        let has_wrong_sex = |(role, links): (ParentRole, &Vec<Option<u32>>)| {
            links.iter().flatten().any(|&parent| sex_of(parent) == role.sex().opposite())
        };
        let all_sires = HashSet::<u32>::from_iter(sires.iter().flatten().copied());
        !ParentRole::BOTH.into_iter().zip([&sires, &dams]).any(has_wrong_sex)
            && !dams.iter().flatten().any(|dam| all_sires.contains(dam))
            && Pedigree::new(sires.iter().zip(&dams).map(|(&sire, &dam)| [sire, dam]).collect()).is_ok()
    }

    /// The reading with this key in which the most parents have a row. Of equals, it has the header's own columns.
    fn best_with_key(&self, header: &Header, key: usize) -> (Reading, Index<'_>) {
        let index = self.index(key);
        let found = |at: Option<usize>| self.links(&index, at).iter().flatten().count();
        let parents = PARENT_COLUMNS.map(|column| {
            let own = header.position(column)?;
            let rivals = header.rivals(column).filter(|_| !header.is_renamed(own));
            [own].into_iter().chain(rivals).min_by_key(|&at| std::cmp::Reverse(found(Some(at))))
        });
        (Reading { key, parents, found: parents.map(found).iter().sum() }, index)
    }

    /// A reading in which more parents have a row than in the header's own.
    fn better_reading(&self, header: &Header, id: usize) -> Option<Reading> {
        let own_index = self.index(id);
        let own_parents = PARENT_COLUMNS.map(|column| header.position(column));
        let own_found: usize =
            own_parents.iter().map(|&at| self.links(&own_index, at).iter().flatten().count()).sum();
        let may_be_key = |&at: &usize| {
            matches!(header.columns[at].0, Column::Attribute | Column::Name)
                && !header.is_renamed(id)
                && !PARENT_COLUMNS.iter().any(|&column| header.rivals(column).any(|rival| rival == at))
        };
        let is_better = |(reading, index): &(Reading, Index<'_>)| {
            let is_nearly_unique = 4 * index.len() >= 3 * self.named(Some(reading.key));
            let named: usize = reading.parents.iter().map(|&at| self.named(at)).sum();
            reading.found > own_found
                && 2 * reading.found >= named
                && is_nearly_unique
                && self.is_possible(header, index, reading.parents)
        };
        let keys = [id].into_iter().chain((0..header.columns.len()).filter(may_be_key));
        let better =
            keys.map(|key| self.best_with_key(header, key)).filter(is_better).map(|(reading, _)| reading);
        better.min_by_key(|reading| std::cmp::Reverse(reading.found))
    }

    fn counts_rows(&self, at: usize) -> bool {
        self.column(at).zip(1_usize..).all(|(cell, number)| cell.parse() == Ok(number))
    }

    /// Whether some id is in several families, none twice in one, and every parent is in its child's.
    fn ids_start_again(&self, header: &Header, id: usize, family: usize) -> bool {
        let members = HashSet::<_>::from_iter(self.column(family).zip(self.column(id)));
        let mut parents = PARENT_COLUMNS
            .iter()
            .filter_map(|&column| header.position(column))
            .flat_map(|at| self.column(family).zip(self.column(at)));
        let ids = self.index(id);
        ids.len() < members.len()
            && members.len() == self.rows.len()
            && parents.all(|parent| members.contains(&parent) || !ids.contains_key(parent.1))
    }

    /// Whether the first row has words where others have ids and parents, and none of those comes up again. The
    /// second value is whether no animal could have such a row.
    fn first_row_looks_like_header(&self, header: &Header, id: usize) -> Option<(usize, bool)> {
        let [sire, dam] = PARENT_COLUMNS.map(|column| header.position(column));
        let columns = Vec::from_iter([Some(id), sire, dam].into_iter().flatten());
        let (line, first) = self.rows.first().filter(|_| self.rows.len() > 1)?;
        let is_lone_word = |&at: &usize| {
            let word = first.get(at).unwrap_or_default();
            let mut others = columns.iter().flat_map(|&at| self.column(at).skip(1));
            is_named(word) && !has_digit(word) && others.all(|cell| cell != word)
        };
        let has_no_sex = header
            .position(Column::Sex)
            .and_then(|at| first.get(at))
            .is_some_and(|cell| cells::sex(cell).is_none());
        columns
            .iter()
            .all(is_lone_word)
            .then(|| (*line, has_no_sex || self.column(id).skip(1).all(has_digit)))
    }

    /// The attributes that hold ids of other rows, in a file that gives no sire or no dam at all.
    fn overlooked_parents(&self, header: &Header, id: usize) -> Vec<usize> {
        if PARENT_COLUMNS.iter().all(|&column| self.named(header.position(column)) > 0) {
            return Vec::new();
        }
        let index = self.index(id);
        let holds_ids = |&at: &usize| {
            let found = self.links(&index, Some(at)).iter().flatten().count();
            found > 1
                && 10 * found >= 9 * self.named(Some(at))
                && self.is_possible(header, &index, [Some(at), None])
                || found > 1
                    && found == self.named(Some(at))
                    && self.is_possible(header, &index, [None, Some(at)])
        };
        let attributes = (0..header.columns.len())
            .filter(|&at| header.columns[at].0 == Column::Attribute && !header.is_renamed(at));
        attributes.filter(holds_ids).collect()
    }
}

impl Layout {
    pub fn new(header: Header) -> Self {
        Self { header, parents_key: None, family: None, own_header_line: None }
    }

    /// Corrects itself by a sample of the rows. It gives a remark for each correction, and for each doubt.
    pub fn correct(&mut self, sample: &Sample, options: &Options) -> Vec<Remark> {
        let Some(id) = self.header.position(Column::Id) else { return Vec::new() };
        let headings = Vec::from_iter(self.header.columns.iter().map(|(_, heading)| quote(heading)));
        let mut remarks = Vec::new();
        if !options.columns.is_empty()
            && let Some((line, is_certain)) = sample.first_row_looks_like_header(&self.header, id)
        {
            self.own_header_line = is_certain.then_some(line);
            let kind = if is_certain {
                "rows that were skipped as a header"
            } else {
                "rows that look like a header, but were read as animals"
            };
            remarks.push((kind, None, format!("line {line}")));
        }
        if let Some(family) =
            self.header.family().filter(|&family| sample.ids_start_again(&self.header, id, family))
        {
            self.family = Some(family);
            let kind =
                "columns of families in which the ids start again, so that each id got its family before it";
            remarks.push((kind, None, headings[family].clone()));
        } else if let Some(Reading { key, parents, .. }) = sample.better_reading(&self.header, id) {
            let kind = "columns that were chosen because the parents match them";
            let mut remark = |at: usize, role: &str| {
                remarks.push((kind, Some(Remedy::ChooseColumn), format!("{} as {role}", headings[at])))
            };
            for (column, at) in PARENT_COLUMNS.into_iter().zip(parents) {
                if let Some(at) = at.filter(|&at| self.header.position(column) != Some(at)) {
                    self.header.move_to(column, at);
                    remark(at, column.heading());
                }
            }
            let could_be_id = self.header.columns[key].0 == Column::Attribute
                && sample.index(key).len() == sample.rows.len();
            if key != id && could_be_id && sample.counts_rows(id) {
                self.header.move_to(Column::Id, key);
                remark(key, "id");
            } else if key != id {
                self.parents_key = Some(key);
                remark(key, "what parents are named by");
            }
        } else {
            for at in sample.overlooked_parents(&self.header, id) {
                let kind = "columns that hold the ids of other rows, but were not taken for parents";
                remarks.push((kind, Some(Remedy::ChooseColumn), headings[at].clone()));
            }
        }
        remarks
    }
}
