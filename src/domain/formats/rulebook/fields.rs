//! Reads typed values from TOML tables, and collects a fault for each that is wrong.
//!
//! serde would stop at the first fault; a person wants them all.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::domain::game::Fault;
use crate::domain::game::draft::Name;
use crate::domain::game::ranges::Requirement;
use crate::domain::names::{list, quote};

pub struct Source {
    line_starts: Vec<usize>,
    faults: RefCell<Vec<Fault>>,
}

impl Source {
    pub fn new(text: &str) -> Self {
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { line_starts: [0].into_iter().chain(after_breaks).collect(), faults: RefCell::default() }
    }

    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn fault(&self, line: usize, message: impl Into<String>) {
        self.faults.borrow_mut().push(Fault { line, message: message.into() });
    }

    pub fn into_faults(self) -> Vec<Fault> {
        self.faults.into_inner()
    }
}

/// One value, with the key that messages call it by.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    source: &'a Source,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    pub fn line(self) -> usize {
        self.source.line(self.value.span().start)
    }

    /// Records that this value must be something else, and returns no value.
    pub fn must<T>(self, be: impl Display) -> Option<T> {
        self.source.fault(self.line(), format!("{} must {be}", quote(self.key)));
        None
    }

    /// Records what is wrong with this value, and returns no value.
    pub fn refuse<T>(self, reason: impl Display) -> Option<T> {
        self.source.fault(self.line(), reason.to_string());
        None
    }

    /// One value of a table, whatever else that holds.
    pub fn member(self, key: &'a str) -> Option<Self> {
        Some(Self { key, value: self.value.get_ref().get(key)?, ..self })
    }

    /// Reads a value by serde, which reports only its first fault. A table may have a key that is read `apart`.
    pub fn typed<T: DeserializeOwned>(self, apart: Option<&str>) -> Option<T> {
        let mut value = self.value.clone();
        if let (DeValue::Table(table), Some(key)) = (value.get_mut(), apart) {
            table.remove(key);
        }
        let fault = |error: toml::de::Error| {
            let line = error.span().map_or(self.line(), |span| self.source.line(span.start));
            self.source.fault(line, format!("in {}: {:.300}", quote(self.key), error.message()));
        };
        T::deserialize(ValueDeserializer::from(value)).map_err(fault).ok()
    }

    pub fn text(self) -> Option<&'a str> {
        self.value.get_ref().as_str().or_else(|| self.must("be text in quotes"))
    }

    pub fn name(self) -> Option<Name> {
        Some(Name { text: self.text()?.trim().to_owned(), line: self.line() })
    }

    /// The one of `all` whose word this is.
    pub fn one_of<T: Copy>(self, all: &[T], word: fn(T) -> &'static str) -> Option<T> {
        let text = self.text()?;
        let words = || list(all.iter().map(|&value| word(value)), "or");
        all.iter()
            .copied()
            .find(|&value| word(value) == text)
            .or_else(|| self.must(format!("be {}", words())))
    }

    pub fn flag(self) -> Option<bool> {
        self.value.get_ref().as_bool().or_else(|| self.must("be true or false"))
    }

    pub fn number<T>(self, range: RangeInclusive<T>) -> Option<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        (self.value.get_ref().as_integer())
            .and_then(|number| i64::from_str_radix(number.as_str(), number.radix()).ok())
            .and_then(|number| T::try_from(number).ok())
            .filter(|number| range.contains(number))
            .or_else(|| self.must(Requirement::within(&range)))
    }

    /// The items of a list. A single value stands for a list of one.
    pub fn items(self, most: usize) -> Vec<Self> {
        match self.value.get_ref().as_array() {
            Some(items) if items.len() > most => self.must(Requirement::FewerItems(most)).unwrap_or_default(),
            Some(items) => items.iter().map(|value| Self { value, ..self }).collect(),
            None => vec![self],
        }
    }

    pub fn names(self, most: usize) -> Vec<Name> {
        self.items(most).into_iter().filter_map(Self::name).collect()
    }

    /// Reads a table that may hold the given keys.
    pub fn table(self, keys: &[&str]) -> Option<Table<'a>> {
        let entries = self.value.get_ref().as_table().or_else(|| self.must("be a table"))?;
        Some(Table::new(self.source, self.line(), entries).allowing(keys))
    }

    /// Reads a table whose keys are names that the author chose.
    pub fn entries(self, most: usize) -> Vec<(Name, Self)> {
        let entry = |(key, value): (&'a Spanned<std::borrow::Cow<'a, str>>, _)| {
            let line = self.source.line(key.span().start);
            let key: &str = key.get_ref();
            (Name { text: key.trim().to_owned(), line }, Self { key, value, ..self })
        };
        let entries = match self.value.get_ref().as_table() {
            None => self.must("be a table"),
            Some(table) if table.len() > most => self.must(format!("have at most {most} entries")),
            Some(table) => Some(table.iter().map(entry).collect()),
        };
        entries.unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub struct Table<'a> {
    source: &'a Source,
    line: usize,
    entries: &'a DeTable<'a>,
}

impl<'a> Table<'a> {
    pub fn new(source: &'a Source, line: usize, entries: &'a DeTable<'a>) -> Self {
        Self { source, line, entries }
    }

    /// Records a fault for each key but these.
    pub fn allowing(self, keys: &[&str]) -> Self {
        for key in self.entries.keys().filter(|key| !keys.contains(&key.get_ref().as_ref())) {
            let message = format!("unknown key {}; expected {}", quote(key.get_ref()), list(keys, "or"));
            self.source.fault(self.source.line(key.span().start), message);
        }
        self
    }

    /// The faults that have been found in the whole file so far.
    pub fn fault_count(self) -> usize {
        self.source.faults.borrow().len()
    }

    pub fn get(self, key: &'a str) -> Option<Field<'a>> {
        self.entries.get(key).map(|value| Field { source: self.source, key, value })
    }

    pub fn require(self, key: &'a str) -> Option<Field<'a>> {
        let field = self.get(key);
        if field.is_none() {
            self.source.fault(self.line, format!("the key {key:?} is missing"));
        }
        field
    }

    pub fn number<T>(self, key: &'a str, range: RangeInclusive<T>) -> Option<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        self.get(key)?.number(range)
    }

    pub fn flag(self, key: &'a str) -> Option<bool> {
        self.get(key)?.flag()
    }

    pub fn items(self, key: &'a str, most: usize) -> Vec<Field<'a>> {
        self.get(key).map_or_else(Vec::new, |field| field.items(most))
    }

    pub fn names(self, key: &'a str, most: usize) -> Vec<Name> {
        self.get(key).map_or_else(Vec::new, |field| field.names(most))
    }

    pub fn entries(self, key: &'a str, most: usize) -> Vec<(Name, Field<'a>)> {
        self.get(key).map_or_else(Vec::new, |field| field.entries(most))
    }
}

/// The keys of each group that applies.
pub fn keys_where(groups: &[(bool, &[&'static str])]) -> Vec<&'static str> {
    groups.iter().filter(|(applies, _)| *applies).flat_map(|(_, keys)| keys.iter().copied()).collect()
}
