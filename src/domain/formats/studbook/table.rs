//! Finds the table in a text file: its delimiter, its header, and its rows with their lines.

use csv::StringRecord;

use super::MAX_COLUMNS;
use super::batches::{Batches, reader};
use super::columns::{Header, Renames};
use crate::domain::game::Fault;
use crate::domain::parallel;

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

/// The first record of `text`, and where it ends.
fn first_record(text: &str, delimiter: u8) -> Option<(StringRecord, usize)> {
    let text = &text[..text.floor_char_boundary(MAX_HEADER_BYTES)];
    let spaced = if delimiter == SPACES { &text.replace('\t', " ") } else { text };
    let mut reader = reader(spaced.as_bytes(), delimiter);
    let mut record = StringRecord::new();
    reader.read_record(&mut record).ok()?;
    if delimiter == SPACES {
        // A header may be written as a comment, and its sign heads no column.
        record = record.iter().filter(|cell| !cell.is_empty()).skip_while(|cell| *cell == "#").collect();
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
    /// `given` is the header of a file that has none. Without it, `None` means that no header was found.
    pub fn find(text: &'a str, given: Option<Header>, renames: &Renames) -> Option<Self> {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).take(TITLE_LINES);
        let starts: Vec<usize> = starts.collect();
        let line_at = |start: usize| text[start..].lines().next().unwrap_or_default();
        if let Some(header) = given {
            let splits = |&delimiter: &u8| {
                starts.iter().filter(|&&at| line_at(at).as_bytes().contains(&delimiter)).count()
            };
            let delimiter =
                DELIMITERS.into_iter().rev().filter(|candidate| splits(candidate) > 0).max_by_key(splits);
            return Some(Self { header, body: text, first_line: 1, delimiter: delimiter.unwrap_or(SPACES) });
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
        best(candidates, |table| &table.header)
    }

    pub fn line_count(&self) -> usize {
        memchr::memchr_iter(b'\n', self.body.as_bytes()).count() + 1
    }

    /// Hands each row to `take`, with the line on which it begins.
    pub fn rows(&self, mut take: impl FnMut(usize, &[&str]) -> Result<(), Fault>) -> Result<(), Fault> {
        if self.delimiter != SPACES {
            return self.parse(self.body, take);
        }
        let width = self.header.columns.len();
        let mut has_row_names = None;
        self.parse(&self.body.replace('\t', " "), |line, cells| {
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

    fn parse(
        &self,
        body: &str,
        mut take: impl FnMut(usize, &[&str]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let batches = Batches::new(body, self.delimiter, self.first_line);
        parallel::pipeline(self.line_count(), batches, |batch| batch.hand_over(&mut take))
    }
}
