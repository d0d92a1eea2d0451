//! A date of birth or of death, as exactly as it is known.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A year, a month or a day. It is the number `yyyymmdd`, with zeros for what is unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Born(i64);

impl Born {
    /// Simulated herds count generations in place of years.
    pub const MAX_YEAR: u32 = 999_999;

    /// A `month` or a `day` of 0 is unknown.
    pub fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        // The calendar repeats every 400 years.
        let like = |month: u32, day: u32| {
            jiff::civil::Date::new((year % 400) as i16, month.try_into().ok()?, day.try_into().ok()?).ok()
        };
        let exists = year <= Self::MAX_YEAR && ((month, day) == (0, 0) || like(month, day.max(1)).is_some());
        exists.then(|| Self(i64::from(year) * 10_000 + i64::from(month * 100 + day)))
    }

    pub fn from_number(number: i64) -> Option<Self> {
        Self::new(
            (number / 10_000).try_into().ok()?,
            (number / 100 % 100).try_into().ok()?,
            (number % 100).try_into().ok()?,
        )
    }

    /// By the calendar of the real world, in UTC.
    pub fn at(moment: jiff::Timestamp) -> Self {
        let date = jiff::tz::Offset::UTC.to_datetime(moment).date();
        Self(i64::from(date.year()) * 10_000 + i64::from(date.month()) * 100 + i64::from(date.day()))
    }

    pub fn year(self) -> i64 {
        self.0 / 10_000
    }

    /// The age on a later day, in whole years. What is unknown of this date counts as early as it can be.
    pub fn years_until(self, day: Self) -> i64 {
        (day.0 - self.0).div_euclid(10_000)
    }

    pub fn number(self) -> i64 {
        self.0
    }

    /// The highest number of a date within this one.
    pub fn last_number(self) -> i64 {
        self.0 + self.span() - 1
    }

    fn span(self) -> i64 {
        [10_000, 100].into_iter().find(|span| self.0 % span == 0).unwrap_or(1)
    }

    /// Whether both are known to the day, and are the same.
    pub fn is_same_day_as(self, other: Self) -> bool {
        self == other && self.span() == 1
    }

    /// Whether it is earlier, judged by as much of the two dates as is known of both.
    pub fn is_before(self, other: Self) -> bool {
        let span = self.span().max(other.span());
        self.0 / span < other.0 / span
    }
}

impl TryFrom<i64> for Born {
    type Error = &'static str;

    fn try_from(number: i64) -> Result<Self, Self::Error> {
        Self::from_number(number).ok_or("there is no such date")
    }
}

impl FromStr for Born {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts: Option<Vec<u32>> = text.trim().splitn(4, '-').map(|part| part.parse().ok()).collect();
        let born = match parts.as_deref() {
            Some(&[year]) => Self::new(year, 0, 0),
            Some(&[year, month]) => Self::new(year, month, 0),
            Some(&[year, month, day]) => Self::new(year, month, day),
            _ => None,
        };
        born.ok_or("must be a year, a month or a day, such as 2012, 2012-05 or 2012-05-31")
    }
}

impl fmt::Display for Born {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0 / 10_000, self.0 / 100 % 100, self.0 % 100) {
            (year, 0, _) => write!(f, "{year}"),
            (year, month, 0) => write!(f, "{year:04}-{month:02}"),
            (year, month, day) => write!(f, "{year:04}-{month:02}-{day:02}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Born;

    #[test]
    fn only_real_dates_are_read() {
        for text in ["0", "1964", "100000", "2012-05", "2012-02-29", "0007-12-28"] {
            assert_eq!(text.parse::<Born>().unwrap().to_string(), text);
        }
        for text in ["", "1000000", "2012-13", "2013-02-29", "2012-00-05", "2012-1-1-1", "-5", "May"] {
            assert!(text.parse::<Born>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_year_is_not_before_its_own_days() {
        let is_before = |a: &str, b: &str| a.parse::<Born>().unwrap().is_before(b.parse().unwrap());
        assert!(is_before("2011", "2012-01-01") && is_before("2012-01-01", "2012-01-02"));
        assert!(!is_before("2012", "2012-06-01") && !is_before("2012-01-01", "2012-01"));
    }
}
