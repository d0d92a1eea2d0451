//! Reads a file's rows, and finds each parent's.

use std::collections::HashMap;

use csv::StringRecord;

use super::cells::{self, SexCell, is_marker, trimmed, unguarded, without_fraction};
use super::columns::{Column, Header, Renames};
use super::table::Table;
use super::tags::Tags;
use super::workbook::Workbook;
use super::{Detail, MAX_ANIMALS, MAX_BYTES, MAX_COLUMNS, Options, Remedy, Scope, Studbook};
use crate::domain::findings::Finding;
use crate::domain::formats::text;
use crate::domain::game::Fault;
use crate::domain::names::{self, quote};
use crate::domain::parallel;

const ZIP: &[u8] = b"PK\x03\x04";
const OLD_EXCEL: &[u8] = b"\xd0\xcf\x11\xe0";

fn no_header() -> Finding<Remedy> {
    Finding::new(0, "there is no header with id, sire and dam", Some(Remedy::DescribeHeader))
}

/// Bytes that mean nothing in the file's encoding have become replacement characters, so a name has lost letters.
fn warn_of_lost_characters(text: &str, book: &mut Studbook) {
    if !text.contains(char::REPLACEMENT_CHARACTER) {
        return;
    }
    let damaged = text.lines().zip(1..).filter(|(line, _)| line.contains(char::REPLACEMENT_CHARACTER));
    for (_, number) in damaged {
        let kind = "lines with characters that could not be read";
        book.findings.warn_with(kind, Some(Remedy::GiveEncoding), || format!("line {number}"));
    }
}

/// Fails where there is no table to read. The faults of its rows are in the studbook's findings.
pub fn read(bytes: &[u8], options: &Options, scope: Scope) -> Result<Studbook, Finding<Remedy>> {
    let refuse = |message: String| Finding::new(0, message, None);
    if bytes.len() > MAX_BYTES {
        return Err(refuse(format!("the file is longer than the limit of {MAX_BYTES} bytes")));
    } else if bytes.starts_with(OLD_EXCEL) {
        return Err(refuse(
            "this is an old .xls workbook, or one with a password; save it as .xlsx or CSV".into(),
        ));
    }
    let renames = Renames::new(&options.rename, options.vocabulary.clone())
        .map_err(|wrong| Finding::new(0, wrong, Some(Remedy::CorrectRename)))?;
    let given = options.columns.iter().map(String::as_str).take(MAX_COLUMNS + 1);
    let given = (!options.columns.is_empty()).then(|| Header::new(given, &renames));
    if !bytes.starts_with(ZIP) {
        let text = text::decode(bytes, options.encoding);
        let table = Table::find(&text, given, &renames).ok_or_else(no_header)?;
        let mut rows = Rows::new(&table.header, options, scope)?;
        rows.book.tags = Tags::with_capacity(table.line_count().min(MAX_ANIMALS));
        warn_of_lost_characters(&text, &mut rows.book);
        table.rows(|line, cells| rows.take(line, cells))?;
        return Ok(rows.finish()?);
    }
    let mut workbook = Workbook::open(bytes)?;
    let sheets = workbook.sheets(options.sheet.as_deref(), given, &renames)?;
    let (sheet, others) = sheets.split_first().ok_or_else(no_header)?;
    let mut rows = Rows::new(&sheet.header, options, scope)?;
    for other in others {
        rows.book
            .findings
            .warn_with("sheets that were not read", Some(Remedy::ChooseSheet), || quote(&other.name));
    }
    workbook.rows(sheet, |line, cells| rows.take(line, &Vec::from_iter(cells)))?;
    Ok(rows.finish()?)
}

/// A second row for one id.
struct Repeat {
    line: usize,
    animal: usize,
    parents: [String; 2],
    sex: SexCell,
}

struct Rows<'a> {
    header: &'a Header,
    options: &'a Options,
    id_at: usize,
    parents_at: [Option<usize>; 2],
    sex_at: Option<usize>,
    details_at: Vec<usize>,
    book: Studbook,
    parent_cells: [StringRecord; 2],
    sex_cells: Vec<SexCell>,
    repeats: Vec<Repeat>,
    /// How often each id that is made of a row has come up.
    made_ids: HashMap<String, usize>,
}

fn too_many(line: usize) -> Fault {
    Fault { line, message: format!("the file has more than the limit of {MAX_ANIMALS} animals") }
}

impl<'a> Rows<'a> {
    fn new(header: &'a Header, options: &'a Options, scope: Scope) -> Result<Self, Finding<Remedy>> {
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
        let details = details_at.iter().map(detail).collect();
        let mut book =
            Studbook { names_parents: parents_at.map(|at| at.is_some()), details, ..Studbook::default() };
        for (role, position) in ["sire", "dam"].into_iter().zip(parents_at) {
            if position.is_none() && header.folding.is_none() {
                let remedy = Some(Remedy::NameMissingColumn);
                book.findings.warn_with("columns that are missing", remedy, || role.into());
            }
        }
        Ok(Self {
            header,
            options,
            id_at: header.position(Column::Id).ok_or_else(no_header)?,
            parents_at,
            sex_at: header.position(Column::Sex),
            details_at,
            book,
            parent_cells: Default::default(),
            sex_cells: Vec::new(),
            repeats: Vec::new(),
            made_ids: HashMap::new(),
        })
    }

    fn means_unknown(&self, cell: &str) -> bool {
        let is_listed = |list: &[String]| list.iter().any(|listed| cells::are_alike(listed.trim(), cell));
        cell.is_empty()
            || is_marker(cell) && !is_listed(&self.options.real_ids)
            || is_listed(&self.options.unknown)
    }

    /// Whether a row holds no animal: it is empty, a comment, a Markdown fence, or a header.
    fn is_filler(&self, cells: &[&str], id: &str) -> bool {
        let names = |at: usize, cell: &str| {
            let (column, heading) = &self.header.columns[at];
            cell == heading || Column::named(cell).is_some_and(|named| named.0 == *column)
        };
        let is_heading = |at: usize| cells.get(at).is_some_and(|cell| names(at, trimmed(cell)));
        let filled = || cells.iter().filter(|cell| !trimmed(cell).is_empty()).count();
        id.is_empty() && filled() == 0
            || cells.first().is_some_and(|first| first.starts_with("# ") || first.starts_with("```"))
                && filled() == 1
            || !id.contains(|c: char| c.is_ascii_digit())
                && (self.book.lines.is_empty() || id == self.header.columns[self.id_at].1)
                && is_heading(self.id_at)
                && self.parents_at.into_iter().flatten().chain(self.sex_at).any(is_heading)
    }

    fn take(&mut self, line: usize, cells: &[&str]) -> Result<(), Fault> {
        let Some(folding) = &self.header.folding else { return self.take_folded(line, cells) };
        let row = folding.row(&self.header.columns, cells, &mut self.made_ids);
        self.take_folded(line, &Vec::from_iter(row.iter().map(String::as_str)))
    }

    fn take_folded(&mut self, line: usize, cells: &[&str]) -> Result<(), Fault> {
        let cell = |at: Option<usize>| at.and_then(|at| cells.get(at)).map_or("", |cell| trimmed(cell));
        let id = cell(Some(self.id_at));
        let width = self.header.columns.len();
        if self.is_filler(cells, id) {
            return Ok(());
        }
        let tag = unguarded(id, true);
        let mut remedy = None;
        let problem = if id.is_empty() {
            Some("the row has no id".into())
        } else if self.means_unknown(id) {
            remedy = Some(Remedy::DeclareRealId);
            Some(format!("{} means an unknown parent", quote(id)))
        } else if (width..cells.len()).any(|at| !cell(Some(at)).is_empty()) {
            Some(format!("the row has {} cells, but the header has {width}", cells.len()))
        } else {
            names::clean(tag).err().map(|reason| format!("the id {} {reason}", quote(tag)))
        };
        let findings = &mut self.book.findings;
        if let Some(problem) = problem {
            findings.fault_with(line, problem, remedy);
            return Ok(());
        } else if self.parents_at.into_iter().flatten().any(|at| at >= cells.len()) && id.contains(' ') {
            findings
                .warn("short rows that may be notes, but were read as animals", || format!("line {line}"));
        }
        let sex = cells::sex(cell(self.sex_at)).unwrap_or_else(|| {
            findings
                .fault(line, format_args!("{} is no sex; write M, F, or nothing", quote(cell(self.sex_at))));
            SexCell::Blank
        });
        let parents = self.parents_at.map(cell);
        let (animal, is_new) = self.book.tags.insert(tag);
        if animal + self.repeats.len() >= MAX_ANIMALS {
            return Err(too_many(line));
        } else if !is_new {
            self.repeats.push(Repeat { line, animal, parents: parents.map(String::from), sex });
            return Ok(());
        }
        self.book.lines.push(line);
        self.sex_cells.push(sex);
        self.parent_cells.iter_mut().zip(parents).for_each(|(column, cell)| column.push_field(cell));
        for (detail, &at) in self.book.details.iter_mut().zip(&self.details_at) {
            detail.cells.push_field(unguarded(cell(Some(at)), false));
        }
        Ok(())
    }

    /// Adds a parent that has no row.
    fn parent(&mut self, cell: &str, line: usize) -> Option<u32> {
        if self.means_unknown(cell) {
            return None;
        }
        let tag = unguarded(cell, true);
        let book = &mut self.book;
        let known = book.tags.position(tag).or_else(|| book.tags.position(without_fraction(tag)));
        if known.is_none() {
            if without_fraction(cell).bytes().all(|byte| byte == b'0') {
                return None;
            } else if let Err(reason) = names::clean(tag) {
                book.findings.fault(line, format_args!("the parent {} {reason}", quote(tag)));
                return None;
            }
            book.lines.push(line);
        }
        Some(known.unwrap_or_else(|| book.tags.insert(tag).0) as u32)
    }

    fn finish(mut self) -> Result<Studbook, Fault> {
        self.book.rows = self.book.tags.len();
        let cells = std::mem::take(&mut self.parent_cells);
        // Nearly every cell is a plain id with a row, and those are looked up first, on both cores.
        let row_of = |cell: &str| {
            self.book.tags.position(cell).filter(|_| !cell.starts_with('\'') && !self.means_unknown(cell))
        };
        let rows_of =
            |side: usize| Vec::from_iter(cells[side].iter().map(|cell| row_of(cell).map(|row| row as u32)));
        let found = parallel::both(self.book.rows, rows_of);
        self.book.parents.reserve(self.book.rows);
        for row in 0..self.book.rows {
            let line = self.book.lines[row];
            let parents =
                [0, 1].map(|side| found[side][row].or_else(|| self.parent(&cells[side][row], line)));
            self.book.parents.push(parents);
            if self.book.tags.len() > MAX_ANIMALS {
                return Err(too_many(line));
            }
        }
        for Repeat { line, animal, parents, sex } in std::mem::take(&mut self.repeats) {
            let has_same_parents = parents.map(|cell| self.parent(&cell, line)) == self.book.parents[animal];
            let book = &mut self.book;
            let first_sex = self.sex_cells[animal];
            let tag = quote(&book.tags[animal]);
            let first = book.lines[animal];
            if has_same_parents && (sex == first_sex || sex == SexCell::Blank) {
                book.findings.warn("repeated rows, of which the first was read", || {
                    format!("{tag} on lines {first} and {line}")
                });
            } else {
                let difference = if has_same_parents { "another sex" } else { "other parents" };
                book.findings
                    .fault(line, format_args!("the id {tag} is also on line {first}, with {difference}"));
            }
        }
        let mut book = self.book;
        book.parents.resize(book.tags.len(), [None; 2]);
        book.settle_sexes(&self.sex_cells, self.options.male_code);
        Ok(book)
    }
}
