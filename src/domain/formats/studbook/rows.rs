//! Takes a table's rows one by one, and then has their parents found.

use std::collections::HashMap;

use csv::StringRecord;

use super::cells::{self, SexCell, is_ditto, trimmed, unguarded};
use super::columns::Column;
use super::parents::{ParentFinder, WaitingCells, too_many};
use super::read::no_header;
use super::survey::Layout;
use super::tags::Tags;
use super::{Detail, MAX_ANIMALS, MAX_COLUMNS, Options, Remedy, Scope, Studbook, fillers};
use crate::domain::findings::Finding;
use crate::domain::game::Fault;
use crate::domain::names::{self, quote};

/// A second row for one id.
struct Repeat {
    line: usize,
    animal: usize,
    parents: [String; 2],
    sex: SexCell,
}

pub struct Rows<'a> {
    layout: &'a Layout,
    options: &'a Options,
    id_at: usize,
    parents_at: [Option<usize>; 2],
    sex_at: Option<usize>,
    details_at: Vec<usize>,
    book: Studbook,
    waiting_cells: WaitingCells,
    /// The cells by which other rows name each as their parent, if those are not the ids.
    key_cells: StringRecord,
    sex_cells: Vec<SexCell>,
    repeats: Vec<Repeat>,
    /// How often each id that is made of a row has come up.
    made_ids: HashMap<String, usize>,
}

/// Adds a cell to its column. A ditto mark repeats the one above.
fn push_repeating(column: &mut StringRecord, cell: &str) {
    match column.len().checked_sub(1).filter(|_| is_ditto(cell)) {
        Some(above) => {
            let above = column[above].to_owned();
            column.push_field(&above);
        }
        None => column.push_field(cell),
    }
}

impl<'a> Rows<'a> {
    /// `row_count` is only an estimate.
    pub fn new(
        layout: &'a Layout,
        options: &'a Options,
        scope: Scope,
        row_count: usize,
    ) -> Result<Self, Finding<Remedy>> {
        let header = &layout.header;
        if header.columns.len() > MAX_COLUMNS {
            let message = format!("the file has more than the limit of {MAX_COLUMNS} columns");
            return Err(Finding::new(0, message, None));
        } else if scope == Scope::Parentage && !header.has_parentage() {
            return Err(no_header());
        }
        let parents_at = [Column::Sire, Column::Dam].map(|column| header.position(column));
        let is_detail = |&at: &usize| {
            !matches!(header.columns[at].0, Column::Id | Column::Sire | Column::Dam | Column::Sex)
        };
        let details_at: Vec<usize> =
            (0..header.columns.len()).filter(|at| scope == Scope::Everything && is_detail(at)).collect();
        let detail = |&at: &usize| {
            let (column, heading) = header.columns[at].clone();
            Detail { column, heading, cells: StringRecord::new() }
        };
        let made_up = usize::from(header.folding.as_ref().is_some_and(|folding| folding.adds_ids));
        let row_count = row_count.min(MAX_ANIMALS);
        let mut book = Studbook {
            tags: Tags::with_capacity(row_count),
            lines: Vec::with_capacity(row_count),
            parents: Vec::with_capacity(row_count),
            names_parents: parents_at.map(|at| at.is_some()),
            details: details_at.iter().map(detail).collect(),
            columns: header.columns[..header.columns.len() - made_up].to_vec(),
            ..Studbook::default()
        };
        for (role, position) in ["sire", "dam"].into_iter().zip(parents_at) {
            if position.is_none() && header.folding.is_none() {
                book.findings
                    .warn_with("columns that are missing", Some(Remedy::NameMissingColumn), || role.into());
            }
        }
        Ok(Self {
            layout,
            options,
            id_at: header.position(Column::Id).ok_or_else(no_header)?,
            parents_at,
            sex_at: header.position(Column::Sex),
            details_at,
            book,
            waiting_cells: WaitingCells::default(),
            key_cells: StringRecord::new(),
            sex_cells: Vec::with_capacity(row_count),
            repeats: Vec::new(),
            made_ids: HashMap::new(),
        })
    }

    fn repeats_header(&self, cells: &[&str], id: &str) -> bool {
        let columns = &self.layout.header.columns;
        let names = |at: usize, cell: &str| {
            let (column, heading) = &columns[at];
            cell == heading || Column::named(cell).is_some_and(|named| named.0 == *column)
        };
        let is_heading = |at: usize| cells.get(at).is_some_and(|cell| names(at, trimmed(cell)));
        (self.book.lines.is_empty() || id == columns[self.id_at].1)
            && !id.contains(|letter: char| letter.is_ascii_digit())
            && is_heading(self.id_at)
            && self.parents_at.into_iter().flatten().chain(self.sex_at).any(is_heading)
    }

    /// Whether a row holds no animal.
    fn is_filler(&mut self, line: usize, cells: &[&str], id: &str, has_sex: bool) -> bool {
        let starts_with_digit = |cell: &str| cell.as_bytes().first().is_some_and(u8::is_ascii_digit);
        if self.layout.own_header_line == Some(line) {
            return true;
        } else if starts_with_digit(id) && cells.first().is_some_and(|first| starts_with_digit(first)) {
            return false;
        }
        let is_total = !has_sex && !self.book.lines.is_empty() && fillers::is_total(cells);
        if is_total {
            self.book.findings.warn("rows of totals, which were skipped", || format!("line {line}"));
        }
        is_total || fillers::is_comment_or_rule(cells, has_sex) || self.repeats_header(cells, id)
    }

    pub fn take(&mut self, line: usize, cells: &[&str]) -> Result<(), Fault> {
        let header = &self.layout.header;
        if let Some(folding) = &header.folding {
            let row = folding.row(&header.columns, cells, &mut self.made_ids);
            return self.take_plain(line, &Vec::from_iter(row.iter().map(String::as_str)));
        }
        let Some(family) = self.layout.family.and_then(|at| cells.get(at)) else {
            return self.take_plain(line, cells);
        };
        let with_family = |(at, cell): (usize, &&str)| {
            let is_id = at == self.id_at || self.parents_at.contains(&Some(at));
            match trimmed(cell) {
                id if is_id && !self.options.means_unknown(id) && !id.starts_with('-') && !is_ditto(id) => {
                    format!("{}_{id}", trimmed(family))
                }
                other => other.to_owned(),
            }
        };
        let row = Vec::from_iter(cells.iter().enumerate().map(with_family));
        self.take_plain(line, &Vec::from_iter(row.iter().map(String::as_str)))
    }

    /// What is wrong with a row's id or its length.
    fn problem(&self, cells: &[&str], id: &str) -> Option<(String, Option<Remedy>)> {
        let width = self.layout.header.columns.len();
        // A user who names the columns may leave out the last ones, such as a PED file's genotypes.
        let is_too_long =
            self.options.columns.is_empty() && cells.iter().skip(width).any(|cell| !trimmed(cell).is_empty());
        let tag = unguarded(id, true);
        Some(if id.is_empty() {
            ("the row has no id".into(), None)
        } else if self.options.means_unknown(id) {
            (format!("{} means an unknown parent", quote(id)), Some(Remedy::DeclareRealId))
        } else if cells::is_error(id) {
            (format!("the id {} is a spreadsheet's error; mend its formula", quote(id)), None)
        } else if is_too_long {
            (format!("the row has {} cells, but the header has {width}", cells.len()), None)
        } else {
            let reason = names::clean(tag).err()?;
            (format!("the id {} {reason}", quote(tag)), None)
        })
    }

    fn take_plain(&mut self, line: usize, cells: &[&str]) -> Result<(), Fault> {
        let cell = |at: Option<usize>| at.and_then(|at| cells.get(at)).map_or("", |cell| trimmed(cell));
        let id = cell(Some(self.id_at));
        let sex_cell = cell(self.sex_at);
        let sex =
            cells::sex(sex_cell).or_else(|| self.sex_cells.last().copied().filter(|_| is_ditto(sex_cell)));
        if self.is_filler(line, cells, id, sex.and_then(SexCell::stated).is_some()) {
            return Ok(());
        } else if let Some((problem, remedy)) = self.problem(cells, id) {
            self.book.findings.fault_with(line, problem, remedy);
            return Ok(());
        }
        let findings = &mut self.book.findings;
        if self.parents_at.into_iter().flatten().any(|at| at >= cells.len()) && id.contains(' ') {
            findings
                .warn("short rows that may be notes, but were read as animals", || format!("line {line}"));
        }
        let sex = sex.unwrap_or_else(|| {
            findings.fault(line, format_args!("{} is no sex; write M, F, or nothing", quote(sex_cell)));
            SexCell::Blank
        });
        let parents = self.parents_at.map(cell);
        let (animal, is_new) = self.book.tags.insert(unguarded(id, true));
        if animal + self.repeats.len() >= MAX_ANIMALS {
            return Err(too_many(line));
        } else if !is_new {
            self.repeats.push(Repeat { line, animal, parents: parents.map(String::from), sex });
            return Ok(());
        }
        self.book.lines.push(line);
        self.sex_cells.push(sex);
        let tags = self.layout.parents_key.is_none().then_some(&self.book.tags);
        self.book.parents.push(self.waiting_cells.take(animal, parents, tags, self.options));
        if self.layout.parents_key.is_some() {
            self.key_cells.push_field(cell(self.layout.parents_key));
        }
        for (detail, &at) in self.book.details.iter_mut().zip(&self.details_at) {
            let text = unguarded(cell(Some(at)), false);
            match detail.column {
                Column::Born | Column::Species | Column::Status => push_repeating(&mut detail.cells, text),
                _ => detail.cells.push_field(text),
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Studbook, Fault> {
        let Self { mut book, options, waiting_cells, key_cells, sex_cells, repeats, .. } = self;
        book.rows = book.tags.len();
        book.has_repeats = !repeats.is_empty();
        let mut finder = ParentFinder::new(options, &key_cells);
        finder.find_all(&mut book, &waiting_cells)?;
        for Repeat { line, animal, parents, sex } in repeats {
            let has_same_parents =
                parents.map(|cell| finder.find(&mut book, &cell, animal, line)) == book.parents[animal];
            let tag = quote(&book.tags[animal]);
            let first = book.lines[animal];
            if has_same_parents && (sex == sex_cells[animal] || sex == SexCell::Blank) {
                book.findings.warn("repeated rows, of which the first was read", || {
                    format!("{tag} on lines {first} and {line}")
                });
            } else {
                let difference = if has_same_parents { "another sex" } else { "other parents" };
                book.findings
                    .fault(line, format_args!("the id {tag} is also on line {first}, with {difference}"));
            }
        }
        book.parents.resize(book.tags.len(), [None; 2]);
        book.settle_sexes(&sex_cells, options.male_code);
        book.warn_of_likely_markers();
        Ok(book)
    }
}
