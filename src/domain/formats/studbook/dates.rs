//! A column of dates.

use std::ops::RangeInclusive;

use calamine::{ExcelDateTime, ExcelDateTimeType};
use csv::StringRecord;

use super::Remedy;
use super::cells::{is_error, is_marker, without_fraction};
use crate::domain::findings::Findings;
use crate::domain::names::quote;
use crate::domain::stable::Born;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// What a spreadsheet saves for the days from 1927 to 2099, once a cell has lost its format.
const DAY_NUMBERS: RangeInclusive<u32> = 10_000..=73_050;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// What a cell does not say about its date.
#[derive(Debug, Clone, Copy)]
pub struct DateStyle {
    pub order: Option<DateOrder>,
    /// Whether day numbers count from 1904, as a workbook may say.
    pub counts_from_1904: bool,
    /// A year of two digits is the latest such year that does not put a date after this.
    pub today: Born,
}

enum Date {
    Unknown,
    Plain(Born),
    /// As in 01/02/2024: what it is with the day first, and with the month first.
    Either([Option<Born>; 2]),
    Unreadable,
}

fn month(word: &str) -> Option<u32> {
    let word = word.to_ascii_lowercase();
    MONTHS.iter().zip(1..).find(|(name, _)| word.len() >= 3 && name.starts_with(&word)).map(|month| month.1)
}

fn date(cell: &str, DateStyle { order, today, .. }: DateStyle) -> Date {
    let cell = without_fraction(cell);
    if cell != "0" && is_marker(cell) || is_error(cell) || cell == "NaT" || cell == "0000-00-00" {
        return Date::Unknown;
    }
    let before_time = cell.split_once(':').and_then(|(start, _)| start.rsplit_once([' ', 'T']));
    let text = before_time.map_or(cell, |(day, _)| day);
    let parts: Vec<&str> =
        text.split([' ', '\u{a0}', '-', '/', '.', ',']).filter(|part| !part.is_empty()).collect();
    let number = |part: &str| part.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse::<u32>().ok();
    let day = |year: &str, month: Option<u32>, day: &str| Born::new(year.parse().ok()?, month?, number(day)?);
    let any_month = |part: &str| month(part).or(part.parse().ok());
    let born = match parts[..] {
        _ if cell.starts_with('-') => None,
        [digits] if digits.len() == 8 => digits.parse().ok().and_then(Born::from_number),
        [year] => day(year, Some(0), "0"),
        [year, month] | [month, year] if year.len() >= 4 && number(year).is_some() => {
            day(year, any_month(month), "0")
        }
        [year, month, of] if year.len() >= 4 && year.parse::<u32>().is_ok() => {
            day(year, any_month(month), of)
        }
        [a, b, year] if matches!(year.len(), 2 | 4) => {
            let day = |month: Option<u32>, of: &str| {
                let in_year = |year: i64| day(&year.to_string(), month, of);
                let digits = year.parse().ok()?;
                if year.len() == 4 {
                    return in_year(digits);
                }
                let this_century = today.year() / 100 * 100 + digits;
                in_year(this_century).filter(|&date| date <= today).or_else(|| in_year(this_century - 100))
            };
            match (month(a), month(b)) {
                (Some(month), _) => day(Some(month), b),
                (_, Some(month)) => day(Some(month), a),
                // Those who write dots nearly always put the day first.
                _ if order.is_none() && text.contains('.') || number(a) == number(b) => day(number(b), a),
                _ => return Date::Either([day(number(b), a), day(number(a), b)]),
            }
        }
        _ => None,
    };
    born.map_or(Date::Unreadable, Date::Plain)
}

fn bare_number(cell: &str) -> Option<u32> {
    without_fraction(cell).parse().ok()
}

fn spreadsheet_day(cell: &str, counts_from_1904: bool) -> Option<Born> {
    let number = bare_number(cell).filter(|number| DAY_NUMBERS.contains(number))?;
    let (year, month, day, ..) =
        ExcelDateTime::new(number.into(), ExcelDateTimeType::DateTime, counts_from_1904).to_ymd_hms_milli();
    Born::new(year.into(), month.into(), day.into())
}

/// A cell that reads back as `born`, whatever else its column holds.
pub fn cell(born: Born) -> String {
    let text = born.to_string();
    if spreadsheet_day(&text, false).is_some() { text + "-00" } else { text }
}

impl Date {
    fn only_order(&self) -> Option<DateOrder> {
        match self {
            Self::Either([Some(_), None]) => Some(DateOrder::DayFirst),
            Self::Either([None, Some(_)]) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }
}

impl DateStyle {
    /// The order of the first date that can be read in just one way.
    pub fn order_shown_by(self, cells: &StringRecord) -> Option<DateOrder> {
        cells.iter().find_map(|cell| date(cell, self).only_order())
    }

    pub fn is_date(self, cell: &str) -> bool {
        matches!(date(cell, self), Date::Plain(_) | Date::Either([Some(_), _] | [_, Some(_)]))
    }
}

/// Without an order, the first date that can be read in just one way settles it for the column.
pub fn dates(
    cells: &StringRecord,
    lines: &[usize],
    style: DateStyle,
    findings: &mut Findings<Remedy>,
) -> Vec<Option<Born>> {
    let counts_generations = cells.iter().filter_map(bare_number).any(|number| (1..1_000).contains(&number));
    let is_zero = |cell: &str| bare_number(cell) == Some(0);
    // Among real years, 0 is an unknown one. Among generations it is the founders'.
    let has_real_years =
        !counts_generations && cells.iter().any(|cell| !is_zero(cell) && style.is_date(cell));
    let read = |cell: &str| match spreadsheet_day(cell, style.counts_from_1904)
        .filter(|_| !counts_generations)
    {
        Some(born) => {
            findings.warn("numbers that were read as a spreadsheet's days", || format!("{cell} as {born}"));
            Date::Plain(born)
        }
        None if has_real_years && is_zero(cell) => Date::Unknown,
        None => date(cell, style),
    };
    let dates: Vec<Date> = cells.iter().map(read).collect();
    let mut order = style.order.or_else(|| dates.iter().find_map(Date::only_order));
    let settle = |((date, cell), &line): ((Date, &str), &usize)| {
        let born = match date {
            Date::Unknown => return None,
            Date::Plain(born) => Some(born),
            Date::Unreadable | Date::Either([None, None]) => None,
            Date::Either(readings) => {
                let order = order.get_or_insert_with(|| {
                    let message = format!("the day and the month of {cell} could be either");
                    findings.fault_with(line, message, Some(Remedy::GiveDateOrder));
                    DateOrder::DayFirst
                });
                readings[usize::from(*order == DateOrder::MonthFirst)]
            }
        };
        if born.is_none() {
            let forms = "write a year in full, or a day as in 2012-05-31";
            findings.fault(
                line,
                format_args!("{} is no date of birth that fits its column; {forms}", quote(cell)),
            );
        }
        born
    };
    dates.into_iter().zip(cells).zip(lines).map(settle).collect()
}
