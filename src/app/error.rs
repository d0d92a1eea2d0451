//! A user's mistakes, kept apart from the service's failures.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::limits;
use crate::domain::names::{self, NameIndex, UnknownName};
use crate::store;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request was wrong, and nothing changed. The list is never empty.
    #[error("{}", .0.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("\n"))]
    Refused(Vec<UserError>),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("the server is too busy to take this on; try again shortly")]
    Busy,
    #[error("internal error: {0}")]
    Internal(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UserError {
    pub code: Code,
    /// The path to the part of the input that is at fault; empty for the whole.
    pub field: Vec<String>,
    pub message: String,
    /// The name that was not found, if that is the mistake.
    pub unknown: Option<Box<UnknownName>>,
}

impl UserError {
    pub fn new(code: Code, field: Vec<String>, message: impl Display) -> Self {
        Self { code, field, message: message.to_string(), unknown: None }
    }

    fn unknown(field: Vec<String>, unknown: UnknownName) -> Self {
        Self { code: Code::NotFound, field, message: unknown.to_string(), unknown: Some(unknown.into()) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Code {
    NotFound,
    Invalid,
    Conflict,
    Forbidden,
    CannotBreed,
    Limit,
}

impl Error {
    pub fn user<const N: usize>(code: Code, field: [&str; N], message: impl Display) -> Self {
        Self::Refused(vec![UserError::new(code, field.map(String::from).into(), message)])
    }

    pub fn unknown(field: &str, unknown: UnknownName) -> Self {
        Self::Refused(vec![UserError::unknown(vec![field.into()], unknown)])
    }

    /// The code of the first mistake; `None` for a failure of the service.
    pub fn code(&self) -> Option<Code> {
        let Self::Refused(errors) = self else { return None };
        errors.first().map(|error| error.code)
    }

    /// Whether the service is sound, and the same request may work later.
    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Busy) || matches!(self, Self::Store(error) if error.outage().is_some())
    }

    /// What a remote caller is told. A failure goes to the log, and they learn nothing of SQL or paths.
    pub fn for_caller(&self) -> String {
        let outage = match self {
            Self::Refused(_) | Self::Busy => return self.to_string(),
            Self::Store(error) => error.outage(),
            Self::Internal(_) => None,
        };
        tracing::error!("{self}");
        outage
            .map_or("the service failed to answer; its log has the cause".into(), |outage| outage.to_string())
    }

    /// Moves the mistakes of one field to another, for a caller whose input has that field under another
    /// name.
    pub fn renamed(mut self, field: &str, name: &str) -> Self {
        if let Self::Refused(errors) = &mut self {
            errors
                .iter_mut()
                .filter(|error| error.field == [field])
                .for_each(|error| error.field = vec![name.into()]);
        }
        self
    }

    /// Moves the mistakes into a part of a larger input.
    pub(super) fn within(mut self, field: &str) -> Self {
        if let Self::Refused(errors) = &mut self {
            errors.iter_mut().for_each(|error| error.field.insert(0, field.into()));
        }
        self
    }
}

/// Collects all the mistakes of one input, so that the user can mend them in one go.
#[derive(Default)]
pub(super) struct Mistakes {
    errors: Vec<UserError>,
    /// The path of the part that is being checked.
    pub place: Vec<String>,
}

/// Past this many, further mistakes are not looked into.
const MAX_REPORTED: usize = 100;

impl Mistakes {
    fn path(&self, field: &str) -> Vec<String> {
        self.place.iter().cloned().chain([field.to_owned()]).collect()
    }

    /// Records a mistake, and returns `None`, which stands in for the value that could not be made.
    pub fn add<T>(&mut self, code: Code, field: &str, message: impl Display) -> Option<T> {
        if self.errors.len() < MAX_REPORTED {
            self.errors.push(UserError::new(code, self.path(field), message));
        }
        None
    }

    pub fn note(&mut self, code: Code, field: &str, message: impl Display) {
        self.add::<()>(code, field, message);
    }

    pub fn number<T>(&mut self, field: &str, value: i32, range: RangeInclusive<T>) -> Option<T>
    where
        T: TryFrom<i32> + PartialOrd + Display,
    {
        T::try_from(value).ok().filter(|value| range.contains(value)).or_else(|| {
            self.add(
                Code::Invalid,
                field,
                format!("{field} must be from {} to {}, not {value}", range.start(), range.end()),
            )
        })
    }

    /// Checks that a value, such as a coefficient of inbreeding, is from 0 to 1.
    pub fn share(&mut self, field: &str, value: Option<f64>) {
        if let Some(value) = value.filter(|value| !(0.0..=1.0).contains(value)) {
            self.note(Code::Invalid, field, format!("{field} must be from 0 to 1, not {value}"));
        }
    }

    /// Checks a name or a tag that the user gives to something.
    pub fn text(&mut self, field: &str, text: &str) -> Option<String> {
        match names::clean(text) {
            Ok(text) => Some(text.to_owned()),
            Err(reason) => self.add(Code::Invalid, field, format!("the {field} {reason}")),
        }
    }

    pub fn find<T: Copy>(&mut self, field: &str, index: &NameIndex<T>, name: &str) -> Option<T> {
        if self.errors.len() >= MAX_REPORTED {
            return index.get(name);
        }
        index
            .find(name)
            .map_err(|unknown| self.errors.push(UserError::unknown(self.path(field), unknown)))
            .ok()
    }

    /// Finds each of a list of names. One that is given twice counts once.
    pub fn find_all<T: Copy + PartialEq>(
        &mut self,
        field: &str,
        index: &NameIndex<T>,
        names: &[String],
    ) -> Vec<T> {
        let mut found = Vec::new();
        for name in self.at_most(field, names, limits::LIST_ITEMS) {
            found.extend(self.find(field, index, name).filter(|item| !found.contains(item)));
        }
        found
    }

    /// Gives the items back, or records a mistake and gives none if there are too many.
    pub fn at_most<'a, T>(&mut self, field: &str, items: &'a [T], most: usize) -> &'a [T] {
        if items.len() <= most {
            return items;
        }
        self.note(Code::Limit, field, format!("{field} may have at most {most} items, not {}", items.len()));
        &[]
    }

    /// Gives the checked value, unless there was a mistake.
    pub fn finish<T>(self, value: Option<T>) -> Result<T> {
        match value {
            Some(value) if self.errors.is_empty() => Ok(value),
            None if self.errors.is_empty() => Err(Error::Internal("a check failed without a reason".into())),
            _ => Err(Error::Refused(self.errors)),
        }
    }

    /// The refusal. Call it only after at least one mistake has been recorded.
    pub fn into_error(self) -> Error {
        Error::Refused(self.errors)
    }

    pub fn messages(self) -> impl Iterator<Item = String> {
        self.errors.into_iter().map(|error| error.message)
    }

    pub fn check(self) -> Result<()> {
        self.finish(Some(()))
    }
}
