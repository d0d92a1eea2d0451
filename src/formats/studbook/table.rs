//! Finds the table in a text file: its delimiter, its header, and its rows with their lines.

use csv::{ReaderBuilder, StringRecord};

use super::MAX_COLUMNS;
use super::columns::{Header, Renames};
use crate::model::Fault;

/// How far down the header is looked for.
pub const TITLE_LINES: usize = 50;
const MAX_HEADER_BYTES: usize = 1 << 16;
/// A spreadsheet may pad each row with empty cells, up to its own width.
const MAX_CELLS: usize = 16_384;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// Stands for any run of spaces and tabs.
const SPACES: u8 = b' ';

pub struct Table<'a> {
    pub header: Header,
    /// What follows the header.
    body: &'a str,
    first_line: usize,
    delimiter: u8,
}

pub fn no_header() -> Fault {
    let message = "there is no header with id, sire and dam; give the columns' order, as in --columns id,sire,dam, \
                   or say what a heading means, as in --rename Vater=sire";
    Fault { line: 0, message: message.into() }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// The first record of `text`, and where it ends.
fn first_record(text: &str, delimiter: u8) -> Option<(StringRecord, usize)> {
    let text = &text[..text.floor_char_boundary(MAX_HEADER_BYTES)];
    let spaced = if delimiter == SPACES { &text.replace('\t', " ") } else { text };
    let (mut reader, mut record) = (reader(spaced, delimiter), StringRecord::new());
    reader.read_record(&mut record).ok()?;
    if delimiter == SPACES {
        record = record.iter().filter(|cell| !cell.is_empty()).collect();
    }
    Some((record, reader.position().byte() as usize))
}

/// Of the candidates, the first that names parents, or else the first that is plausible at all.
pub fn best<T>(candidates: impl Iterator<Item = T>, header: impl Fn(&T) -> &Header) -> Option<T> {
    let mut fallback = None;
    for candidate in candidates {
        if header(&candidate).has_parentage() {
            return Some(candidate);
        } else if header(&candidate).is_plausible() {
            fallback.get_or_insert(candidate);
        }
    }
    fallback
}

impl<'a> Table<'a> {
    /// `given` is the header of a file that has none.
    pub fn find(text: &'a str, given: Option<Header>, renames: &Renames) -> Result<Self, Fault> {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).take(TITLE_LINES);
        let starts: Vec<usize> = starts.collect();
        let line_at = |start: usize| text[start..].lines().next().unwrap_or_default();
        if let Some(header) = given {
            let splits = |&delimiter: &u8| {
                starts.iter().filter(|&&at| line_at(at).as_bytes().contains(&delimiter)).count()
            };
            let delimiter = DELIMITERS.into_iter().rev().filter(|it| splits(it) > 0).max_by_key(splits);
            return Ok(Self { header, body: text, first_line: 1, delimiter: delimiter.unwrap_or(SPACES) });
        }
        // Spaces come last, because they would also split a title.
        let delimited = starts.iter().flat_map(|&start| DELIMITERS.map(|delimiter| (start, delimiter)));
        let tries = delimited.chain(starts.iter().map(|&start| (start, SPACES)));
        let candidates = tries.filter_map(|(start, delimiter)| {
            let line = line_at(start);
            let has_delimiter = line.as_bytes().contains(&delimiter);
            let (record, end) = has_delimiter.then(|| first_record(&text[start..], delimiter))??;
            let (head, body) = text.split_at_checked(start + end)?;
            let header = Header::new(record.iter().take(4 * MAX_COLUMNS), renames);
            Some(Self { header, body, first_line: head.matches('\n').count() + 1, delimiter })
        });
        best(candidates, |table| &table.header).ok_or_else(no_header)
    }

    pub fn line_count(&self) -> usize {
        memchr::memchr_iter(b'\n', self.body.as_bytes()).count() + 1
    }

    /// Hands each row to `take`, with the line on which it begins.
    pub fn rows(&self, mut take: impl FnMut(usize, &[&str]) -> Result<(), Fault>) -> Result<(), Fault> {
        if self.delimiter != SPACES {
            return self.split(self.body, take);
        }
        let (width, mut has_row_names) = (self.header.columns.len(), None);
        self.split(&self.body.replace('\t', " "), |line, cells| {
            // Single spaces may leave a cell blank; runs of them only align the columns.
            let keeps_blanks = cells.len() == width && !cells[0].is_empty();
            let cells: Vec<&str> =
                cells.iter().copied().filter(|cell| keeps_blanks || !cell.is_empty()).collect();
            // R's write.table puts a row's number before it, and gives that no heading.
            let is_numbered = !cells.is_empty()
                && *has_row_names.get_or_insert(cells.len() == width + 1 && cells[0] == "1");
            take(line, &cells[usize::from(is_numbered)..])
        })
    }

    fn split(
        &self,
        body: &str,
        mut take: impl FnMut(usize, &[&str]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if body.contains('"') {
            return self.parse(body, take);
        }
        // With no quote in it, a file needs no parser, which would take a tenth of `inbreeding`'s time.
        let (mut cells, mut start, mut line) = (Vec::new(), 0, self.first_line);
        for (at, byte) in body.bytes().enumerate() {
            if byte == b'\n' || byte == self.delimiter && cells.len() < MAX_CELLS {
                cells.push(&body[start..at]);
                start = at + 1;
                if byte == b'\n' {
                    take(line, &cells)?;
                    cells.clear();
                    line += 1;
                }
            }
        }
        cells.push(&body[start..]);
        take(line, &cells)
    }

    fn parse(
        &self,
        body: &str,
        mut take: impl FnMut(usize, &[&str]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (mut reader, mut record) = (reader(body, self.delimiter), StringRecord::new());
        loop {
            let start = reader.position().clone();
            let rest = &body[start.byte() as usize..];
            let line = self.first_line + start.line() as usize - 1
                + rest.bytes().take_while(|&it| it == b'\n').count();
            let fault = |message: String| Fault { line, message };
            if !reader.read_record(&mut record).map_err(|error| fault(error.to_string()))? {
                return Ok(());
            }
            let cells: Vec<&str> = record.iter().take(MAX_CELLS).collect();
            let is_last = reader.position().byte() as usize == body.len();
            if is_last
                && cells.last().is_some_and(|cell| cell.contains('\n'))
                && !rest.trim_end().ends_with('"')
            {
                return Err(fault("a quote opens here and never closes".into()));
            }
            take(line, &cells)?;
        }
    }
}
