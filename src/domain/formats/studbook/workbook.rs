//! Finds the table in an `.xlsx` or `.ods` workbook.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{Data, DataRef, Dimensions, Ods, Reader, SheetVisible, Xlsx};

use super::MAX_COLUMNS;
use super::columns::{Column, Header, Renames};
use super::read::RowTaker;
use super::table::{TITLE_LINES, best};
use crate::domain::game::Fault;
use crate::domain::names::UnknownName;

const MAX_UNPACKED_BYTES: u64 = 512 << 20;

/// An `.ods` workbook cannot be read cell by cell, so it is in memory as a whole.
const MAX_UNPACKED_ODS_BYTES: u64 = 64 << 20;
const MAX_MERGED_RANGES: usize = 1_000_000;

pub enum Workbook<'a> {
    Xlsx(Box<Xlsx<Cursor<&'a [u8]>>>),
    Ods(Box<Ods<Cursor<&'a [u8]>>>),
}

/// A cell's row and column, both from 0, and its text. It has none if it is a formula whose value was not saved.
type Cell = ((u32, u32), Option<String>);

pub struct Sheet {
    pub name: String,
    pub header: Header,
    /// The number of the header's row; 0 if it has none.
    header_row: usize,
}

fn unreadable(cause: impl Display) -> Fault {
    Fault { line: 0, message: format!("this is no readable .xlsx or .ods workbook: {cause}") }
}

fn text(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTime(time) if time.is_duration() || !(1.0..3e6).contains(&time.as_f64()) => {
            time.as_f64().to_string()
        }
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, ..) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => {
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}")
            }
        },
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Fault> {
        // An archive can lie about its sizes, so they are counted.
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        let is_ods = archive.index_for_name("content.xml").is_some();
        let limit = if is_ods { MAX_UNPACKED_ODS_BYTES } else { MAX_UNPACKED_BYTES };
        let mut room = limit;
        for part in 0..archive.len() {
            let part = archive.by_index(part).map_err(unreadable)?;
            let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(unreadable)?;
            let too_large = || unreadable(format!("it unpacks to more than the limit of {limit} bytes"));
            room = room.checked_sub(size).ok_or_else(too_large)?;
        }
        Ok(match is_ods {
            true => Self::Ods(Box::new(Ods::new(Cursor::new(bytes)).map_err(unreadable)?)),
            false => Self::Xlsx(Box::new(Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?)),
        })
    }

    pub fn counts_from_1904(&self) -> bool {
        matches!(self, Self::Xlsx(workbook) if workbook.has_1904_epoch())
    }

    /// The hidden ones come last.
    fn sheet_names(&self) -> Vec<String> {
        let mut sheets = match self {
            Self::Xlsx(workbook) => workbook.sheets_metadata().to_vec(),
            Self::Ods(workbook) => workbook.sheets_metadata().to_vec(),
        };
        sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
        sheets.into_iter().map(|sheet| sheet.name).collect()
    }

    /// The sheets that hold a pedigree, or just the one that is `wanted`. `given` stands in for a header.
    pub fn sheets(
        &mut self,
        wanted: Option<&str>,
        given: Option<Header>,
        renames: &Renames,
    ) -> Result<Vec<Sheet>, Fault> {
        let mut names = self.sheet_names();
        if let Some(wanted) = wanted {
            let unknown = UnknownName::new("sheet", wanted, names.iter().map(String::as_str));
            names.retain(|name| name.trim().eq_ignore_ascii_case(wanted.trim()));
            names.first().ok_or(Fault { line: 0, message: unknown.to_string() })?;
        }
        if let Some(header) = given {
            return Ok(vec![Sheet {
                name: names.into_iter().next().ok_or_else(|| unreadable("it has no sheet"))?,
                header,
                header_row: 0,
            }]);
        }
        let mut sheets = Vec::new();
        for name in names {
            let mut candidates = Vec::new();
            // A sheet that holds only a chart has no cells to read.
            let _ = self.each_row(&name, TITLE_LINES, |header_row, cells| {
                candidates.push(Sheet {
                    name: name.clone(),
                    header: Header::new(
                        cells.iter().map(|cell| cell.as_deref().unwrap_or_default()),
                        renames,
                    ),
                    header_row,
                });
                Ok(())
            });
            sheets.extend(best(candidates.into_iter(), |sheet| &sheet.header));
        }
        sheets.sort_by_key(|sheet| !sheet.header.has_parentage());
        Ok(sheets)
    }

    /// Hands each row below the header to `take`, with its number. Every row of a merged cell has its value.
    pub fn rows(&mut self, sheet: &Sheet, take: RowTaker<'_>) -> Result<(), Fault> {
        let mut merged = self.merged_ranges(&sheet.name)?.into_iter().peekable();
        // By column, the last row of the merged cell that has begun above, and its text.
        let mut from_above: Vec<(usize, String)> = vec![Default::default(); sheet.header.columns.len()];
        self.each_row(&sheet.name, usize::MAX, |row, cells| {
            if row <= sheet.header_row {
                return Ok(());
            }
            let is_needed = |at: usize| sheet.header.columns.get(at).is_some_and(|(column, _)| *column != Column::Attribute);
            if (0..cells.len()).any(|at| cells[at].is_none() && is_needed(at)) {
                let message = "a formula here has no saved value; open the workbook in a spreadsheet, and save it again";
                return Err(Fault { line: row, message: message.into() });
            }
            let mut texts = Vec::from_iter(cells.iter().map(|cell| cell.as_deref().unwrap_or_default()));
            while let Some(Dimensions { start, end }) = merged.next_if(|range| (range.start.0 as usize) < row) {
                if let Some(slot) = from_above.get_mut(start.1 as usize).filter(|_| start.0 as usize + 1 == row) {
                    *slot = (end.0 as usize + 1, texts.get(start.1 as usize).copied().unwrap_or_default().to_owned());
                }
            }
            for (at, (_, text)) in from_above.iter().enumerate().filter(|(_, (last_row, _))| *last_row >= row) {
                texts.resize(texts.len().max(at + 1), "");
                texts[at] = text;
            }
            take(row, &texts)
        })
    }

    /// Those that span several rows, from the top.
    fn merged_ranges(&mut self, sheet: &str) -> Result<Vec<Dimensions>, Fault> {
        let Self::Xlsx(workbook) = self else { return Ok(Vec::new()) };
        let mut ranges = workbook.merge_cells_by_sheet_name(sheet).map_err(unreadable)?;
        if ranges.len() > MAX_MERGED_RANGES {
            return Err(unreadable(format!(
                "it has more than the limit of {MAX_MERGED_RANGES} merged cells"
            )));
        }
        ranges.retain(|range| range.end.0 > range.start.0);
        ranges.sort_by_key(|range| range.start);
        Ok(ranges)
    }

    /// Hands over the cells in the order of their rows, for as long as `take` gives `true`.
    fn each_cell(
        &mut self,
        sheet: &str,
        mut take: impl FnMut(Cell) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        match self {
            Self::Xlsx(workbook) => {
                let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
                while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
                    let lacks_value = cell.formula.is_some() && cell.value == DataRef::Empty;
                    if !take((cell.pos, (!lacks_value).then(|| text(&cell.value))))? {
                        break;
                    }
                }
            }
            Self::Ods(workbook) => {
                let range = workbook.worksheet_range(sheet).map_err(unreadable)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    if !take(((top + row as u32, left + column as u32), Some(Data::to_string(value))))? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn each_row(
        &mut self,
        sheet: &str,
        last_row: usize,
        mut take: impl FnMut(usize, &[Option<String>]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut row = 0;
        let mut cells: Vec<Option<String>> = Vec::new();
        self.each_cell(sheet, |((row_from_0, column), text)| {
            let number = row_from_0 as usize + 1;
            if number > last_row {
                return Ok(false);
            } else if number != row {
                take(row, &cells)?;
                cells.clear();
                row = number;
            }
            if text.as_deref() != Some("") {
                cells.resize(cells.len().max((column as usize).min(MAX_COLUMNS)), Some(String::new()));
                cells.push(text.as_deref().map(crate::domain::formats::text::normalize));
            }
            Ok(true)
        })?;
        take(row, &cells)
    }
}
