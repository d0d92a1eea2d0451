//! Tells what kind of file it is, finds its table, and has that read.

use super::columns::{Header, Renames};
use super::rows::Rows;
use super::survey::{Layout, Sample};
use super::table::Table;
use super::workbook::Workbook;
use super::{MAX_BYTES, MAX_COLUMNS, Options, Remedy, Scope, Studbook};
use crate::domain::findings::Finding;
use crate::domain::formats::text::{self, Encoding};
use crate::domain::game::Fault;
use crate::domain::names::quote;

const ZIP: &[u8] = b"PK\x03\x04";
const OLD_EXCEL: &[u8] = b"\xd0\xcf\x11\xe0";

/// Takes a row with its line.
pub(super) type RowTaker<'a> = &'a mut dyn FnMut(usize, &[&str]) -> Result<(), Fault>;

pub(super) fn no_header() -> Finding<Remedy> {
    Finding::new(0, "there is no header with id, sire and dam", Some(Remedy::DescribeHeader))
}

/// Why a file cannot be read, if its first bytes show that.
fn foreign_format(bytes: &[u8]) -> Option<&'static str> {
    let start = text::without_byte_order_mark(bytes);
    match bytes {
        _ if bytes.starts_with(OLD_EXCEL) => {
            Some("this is an old .xls workbook, or one with a password; save it as .xlsx or CSV")
        }
        // A version, and then the date of the last change.
        [0x03 | 0x04 | 0x30 | 0x31 | 0x83 | 0x8b | 0xf5, _, 1..=12, 1..=31, _, _, _, 0, ..] => Some(
            "this is a dBase file (.dbf), as SPARKS keeps; export the studbook as CSV, or open the file in \
             a spreadsheet and save it so",
        ),
        _ if start.trim_ascii_start().starts_with(b"0 HEAD") => Some(
            "this is a GEDCOM file; export the tree as CSV, with a row for each animal and its sire and dam",
        ),
        _ => None,
    }
}

/// Warns of lines that have lost letters, or have letters that no Western word has together.
fn warn_of_garbled_text(bytes: &[u8], text: &str, options: &Options, book: &mut Studbook) {
    let is_western = options.encoding == Encoding::default() && !text::is_unicode(bytes);
    if !is_western && !text.contains(char::REPLACEMENT_CHARACTER) {
        return;
    }
    let is_garbled = |line: &str| {
        line.contains(['‚', 'ƒ', 'ˆ', '\u{81}', '\u{8d}', '\u{8f}', '\u{90}'])
            || line.split(|letter: char| letter.is_ascii()).any(|run| run.chars().count() >= 3)
    };
    let kind = match is_western {
        true => "lines that are not UTF-8, and make no sense in Windows-1252",
        false => "lines with characters that could not be read",
    };
    let mut damaged = text
        .lines()
        .zip(1..)
        .filter(
            |(line, _)| {
                if is_western { is_garbled(line) } else { line.contains(char::REPLACEMENT_CHARACTER) }
            },
        )
        .peekable();
    // Warnings are not shown beside faults, of which this may be the cause.
    if let Some(&(_, number)) = damaged.peek().filter(|_| is_western && book.findings.has_faults()) {
        book.findings.fault_with(
            number,
            "the text is not UTF-8, and makes no sense in Windows-1252",
            Some(Remedy::GiveEncoding),
        );
    }
    for (_, number) in damaged {
        book.findings.warn_with(kind, Some(Remedy::GiveEncoding), || format!("line {number}"));
    }
}

/// Reads the rows as the header says. If the result is doubtful, it checks the header against them and reads again.
fn read_table(
    header: &Header,
    options: &Options,
    scope: Scope,
    row_count: usize,
    mut each_row: impl FnMut(RowTaker<'_>) -> Result<(), Fault>,
) -> Result<Studbook, Finding<Remedy>> {
    let mut layout = Layout::new(header.clone());
    let mut rows = Rows::new(&layout, options, scope, row_count)?;
    each_row(&mut |line, cells| rows.take(line, cells))?;
    let book = rows.finish()?;
    let lacks_a_role = || (0..2).any(|side| book.parents.iter().all(|parents| parents[side].is_none()));
    let is_doubtful =
        book.tags.len() > book.rows || book.findings.has_faults() || book.has_repeats || lacks_a_role();
    if !is_doubtful || header.folding.is_some() {
        return Ok(book);
    }
    let mut sample = Sample::default();
    // The error only ends the walk, once the sample is full.
    let _ = each_row(&mut |line, cells| {
        sample.add(line, cells).then_some(()).ok_or(Fault { line, message: String::new() })
    });
    let remarks = layout.correct(&sample, options);
    if remarks.is_empty() {
        return Ok(book);
    }
    drop((book, sample));
    let mut rows = Rows::new(&layout, options, scope, row_count)?;
    each_row(&mut |line, cells| rows.take(line, cells))?;
    let mut book = rows.finish()?;
    for (kind, remedy, example) in remarks {
        book.findings.warn_with(kind, remedy, || example);
    }
    Ok(book)
}

/// Fails where there is no table to read. The faults of its rows are in the studbook's findings.
pub fn read(bytes: &[u8], options: &Options, scope: Scope) -> Result<Studbook, Finding<Remedy>> {
    if bytes.len() > MAX_BYTES {
        return Err(Finding::new(0, format!("the file is longer than the limit of {MAX_BYTES} bytes"), None));
    } else if let Some(reason) = foreign_format(bytes) {
        return Err(Finding::new(0, reason, None));
    }
    let renames = Renames::new(&options.rename, options.vocabulary.clone())
        .map_err(|wrong| Finding::new(0, wrong, Some(Remedy::CorrectRename)))?;
    let given = options.columns.iter().map(String::as_str).take(MAX_COLUMNS + 1);
    let given = (!options.columns.is_empty()).then(|| Header::new(given, &renames));
    if !bytes.starts_with(ZIP) {
        let text = text::decode(bytes, options.encoding);
        let table = Table::find(&text, given, &renames).ok_or_else(no_header)?;
        let mut book =
            read_table(&table.header, options, scope, table.line_count(), |take| table.rows(take))?;
        warn_of_garbled_text(bytes, &text, options, &mut book);
        return Ok(book);
    }
    let mut workbook = Workbook::open(bytes)?;
    let sheets = workbook.sheets(options.sheet.as_deref(), given, &renames)?;
    let (sheet, others) = sheets.split_first().ok_or_else(no_header)?;
    let mut book = read_table(&sheet.header, options, scope, 0, |take| workbook.rows(sheet, take))?;
    book.counts_from_1904 = workbook.counts_from_1904();
    for other in others {
        book.findings
            .warn_with("sheets that were not read", Some(Remedy::ChooseSheet), || quote(&other.name));
    }
    Ok(book)
}
