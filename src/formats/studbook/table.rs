//! Finds the table in a text file: its delimiter, its header, and its rows with their lines.

use csv::{ReaderBuilder, StringRecord};

use super::MAX_COLUMNS;
use super::columns::{Header, Renames};
use crate::model::Fault;

/// How far down the header is looked for.
pub const TITLE_LINES: usize = 50;
const MAX_HEADER_BYTES: usize = 1 << 16;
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

    /// Hands each row to `take`, with the line on which it begins.
    pub fn rows(&self, mut take: impl FnMut(usize, &StringRecord) -> Result<(), Fault>) -> Result<(), Fault> {
        let is_spaced = self.delimiter == SPACES;
        let body = if is_spaced { &self.body.replace('\t', " ") } else { self.body };
        let (mut reader, mut record) = (reader(body, self.delimiter), StringRecord::new());
        let (width, mut has_row_names) = (self.header.columns.len(), None);
        loop {
            let start = reader.position().clone();
            let rest = &body[start.byte() as usize..];
            let line = self.first_line + start.line() as usize - 1
                + rest.bytes().take_while(|&it| it == b'\n').count();
            let fault = |message: String| Fault { line, message };
            if !reader.read_record(&mut record).map_err(|error| fault(error.to_string()))? {
                return Ok(());
            }
            let is_last = reader.position().byte() as usize == body.len();
            if is_last
                && record.iter().next_back().is_some_and(|it| it.contains('\n'))
                && !rest.trim_end().ends_with('"')
            {
                return Err(fault("a quote opens here and never closes".into()));
            }
            if is_spaced {
                // Single spaces may leave a cell blank; runs of them only align the columns.
                if record.len() != width || record[0].is_empty() {
                    record = record.iter().filter(|cell| !cell.is_empty()).collect();
                }
                // R's write.table puts a row's number before it, and gives that no heading.
                if *has_row_names.get_or_insert(record.len() == width + 1 && &record[0] == "1") {
                    record = record.iter().skip(1).collect();
                }
            }
            take(line, &record)?;
        }
    }
}
