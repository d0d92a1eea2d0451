//! Splits delimited text into cells, many rows at a time, so that one core can split while another reads.

use std::io::{Read, Take};

use csv::{ReaderBuilder, StringRecord};

use crate::domain::game::Fault;

/// A spreadsheet may pad each row with empty cells, up to its own width.
const MAX_CELLS: usize = 16_384;
/// The parser keeps a whole row, and needs eight bytes for each of its cells.
const MAX_ROW_BYTES: u64 = 16 << 20;
/// How much of the text goes into a batch. Less would keep the threads busy with waking each other.
const BATCH_BYTES: u64 = 32 << 10;

pub fn reader<R: Read>(source: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(source)
}

#[derive(Default)]
pub struct Batch {
    /// All cells, with nothing between them.
    text: String,
    cell_ends: Vec<usize>,
    /// Each row's line, and how many cells it has.
    rows: Vec<(usize, usize)>,
    /// Why the text after these rows cannot be read.
    fault: Option<Fault>,
}

impl Batch {
    fn push(&mut self, line: usize, record: &StringRecord) {
        let start = self.text.len();
        let count = record.len().min(MAX_CELLS);
        self.text.push_str(record.as_slice());
        self.cell_ends.extend((0..count).filter_map(|at| Some(start + record.range(at)?.end)));
        self.rows.push((line, count));
    }

    /// Hands each row to `take`, with the line on which it begins.
    pub fn hand_over(self, mut take: impl FnMut(usize, &[&str]) -> Result<(), Fault>) -> Result<(), Fault> {
        let mut cells = Vec::new();
        let mut ends = self.cell_ends.into_iter();
        let mut start = 0;
        for (line, count) in self.rows {
            cells.clear();
            for end in ends.by_ref().take(count) {
                cells.push(&self.text[start..end]);
                start = end;
            }
            take(line, &cells)?;
        }
        self.fault.map_or(Ok(()), Err)
    }
}

pub struct Batches<'a> {
    body: &'a str,
    first_line: usize,
    reader: csv::Reader<Take<&'a [u8]>>,
    record: StringRecord,
    has_ended: bool,
}

impl<'a> Batches<'a> {
    pub fn new(body: &'a str, delimiter: u8, first_line: usize) -> Self {
        let reader = reader(body.as_bytes().take(MAX_ROW_BYTES), delimiter);
        Self { body, first_line, reader, record: StringRecord::new(), has_ended: false }
    }

    /// Fills `record` and gives its line, or `None` after the last row.
    fn read_row(&mut self) -> Result<Option<usize>, Fault> {
        let Self { body, first_line, reader, record, .. } = self;
        let start = reader.position();
        let rest = &body.as_bytes()[start.byte() as usize..];
        let blank_lines = rest.iter().take_while(|&&byte| byte == b'\n').count();
        let line = *first_line + start.line() as usize - 1 + blank_lines;
        let fault = |message: String| Fault { line, message };
        reader.get_mut().set_limit(MAX_ROW_BYTES + blank_lines as u64);
        let has_row = reader.read_record(record);
        if reader.get_ref().limit() == 0 {
            let message =
                format!("the row is longer than {MAX_ROW_BYTES} bytes, or a quote in it never closes");
            return Err(fault(message));
        } else if !has_row.map_err(|error| fault(error.to_string()))? {
            return Ok(None);
        } else if record.len() > MAX_CELLS && record.iter().skip(MAX_CELLS).any(|cell| !cell.is_empty()) {
            return Err(fault(format!("the row has more than {MAX_CELLS} cells")));
        }
        let is_last = reader.position().byte() as usize == body.len();
        if is_last
            && record.iter().next_back().is_some_and(|cell| cell.contains('\n'))
            && !body.trim_end().ends_with('"')
        {
            return Err(fault("a quote opens here and never closes".into()));
        }
        Ok(Some(line))
    }
}

impl Iterator for Batches<'_> {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        if self.has_ended {
            return None;
        }
        let mut batch = Batch::default();
        let end = self.reader.position().byte() + BATCH_BYTES;
        while !self.has_ended && self.reader.position().byte() < end {
            match self.read_row() {
                Ok(Some(line)) => batch.push(line, &self.record),
                ending => {
                    batch.fault = ending.err();
                    self.has_ended = true;
                }
            }
        }
        Some(batch)
    }
}
