//! A range of plus or of levels. A need asks for a range and not for a value, so that few nodes will do.

use std::ops::RangeInclusive;

/// As the upper end of a span, it is no limit.
pub const UNLIMITED: u8 = u8::MAX;

/// Both ends are included.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    pub min: u8,
    pub max: u8,
}

impl Span {
    pub const ANY: Self = Self::at_least(0);

    pub const fn at_least(min: u8) -> Self {
        Self { min, max: UNLIMITED }
    }

    pub fn at_most(max: u8) -> Self {
        Self { min: 0, max }
    }

    pub fn has_upper_limit(self) -> bool {
        self.max != UNLIMITED
    }

    pub fn contains(self, value: u8) -> bool {
        (self.min..=self.max).contains(&value)
    }

    /// `None` if they have no value in common.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let both = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        (both.min <= both.max).then_some(both)
    }

    /// The values that lie in the span once `bonus` is added to them.
    pub fn before_adding(self, bonus: u8) -> Option<Self> {
        let max = if self.has_upper_limit() { self.max.checked_sub(bonus)? } else { UNLIMITED };
        Some(Self { min: self.min.saturating_sub(bonus), max })
    }

    /// One way to write all spans that hold the same of some ascending `values`, so that equal needs share a
    /// node. `None` if it holds none of them.
    pub fn snapped_to(self, values: &[u8]) -> Option<Self> {
        let first = values.partition_point(|&value| value < self.min);
        let end = values.partition_point(|&value| value <= self.max);
        (first < end).then(|| Self {
            min: if first == 0 { 0 } else { values[first] },
            max: if end == values.len() { UNLIMITED } else { values[end - 1] },
        })
    }
}

impl From<&RangeInclusive<u8>> for Span {
    fn from(range: &RangeInclusive<u8>) -> Self {
        Self { min: *range.start(), max: *range.end() }
    }
}
