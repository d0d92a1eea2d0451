//! What a file does not say about itself, and how a message asks the user for it.

use super::DateOrder;
use super::Vocabulary;
use super::cells::{are_alike, is_marker};
use crate::domain::formats::text;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The headings of a file that has none.
    pub columns: Vec<String>,
    /// Each as `HEADING=COLUMN`.
    pub rename: Vec<String>,
    /// Further markers of an unknown parent.
    pub unknown: Vec<String>,
    /// Usual markers that are ids in this file.
    pub real_ids: Vec<String>,
    /// Further statuses of an animal that has left.
    pub gone: Vec<String>,
    /// The number that means male, in a file whose sexes are numbers.
    pub male_code: Option<u8>,
    pub date_order: Option<DateOrder>,
    /// Whether an animal of no stated sex may be both a sire and a dam.
    pub hermaphrodites: bool,
    pub sheet: Option<String>,
    /// It applies to text. A workbook states its own.
    pub encoding: text::Encoding,
    /// It comes from the game, and not from the user.
    pub vocabulary: Option<Vocabulary>,
}

fn is_listed(list: &[String], cell: &str) -> bool {
    list.iter().any(|listed| are_alike(listed.trim(), cell))
}

impl Options {
    pub(super) fn is_real_id(&self, cell: &str) -> bool {
        is_listed(&self.real_ids, cell)
    }

    #[inline]
    pub(super) fn means_unknown(&self, cell: &str) -> bool {
        cell.is_empty() || is_marker(cell) && !self.is_real_id(cell) || is_listed(&self.unknown, cell)
    }
}

/// An option of an import that a message can point to.
#[derive(Debug, Clone, Copy)]
pub enum ImportOption<'a> {
    Columns,
    Rename,
    Unknown,
    RealId,
    Gone,
    MaleCode,
    DateOrder,
    Hermaphrodites,
    Sheet,
    Encoding,
    Species,
    /// The game of a new stable, set to this slug.
    Game(&'a str),
}

impl ImportOption<'_> {
    /// Its name in the manual, which the command line's flag and the upload route's parameter share.
    pub fn name(self) -> &'static str {
        match self {
            Self::Columns => "columns",
            Self::Rename => "rename",
            Self::Unknown => "unknown",
            Self::RealId => "real-id",
            Self::Gone => "gone",
            Self::MaleCode => "male-code",
            Self::DateOrder => "date-order",
            Self::Hermaphrodites => "hermaphrodites",
            Self::Sheet => "sheet",
            Self::Encoding => "encoding",
            Self::Species => "species",
            Self::Game(_) => "game",
        }
    }
}

/// Names an option as the user meets it: as a flag, a field of an input, or a control of a form.
#[derive(Debug, Clone, Copy)]
pub struct OptionNames(pub fn(ImportOption<'_>) -> String);

/// By default an option is called by its name in the manual.
impl Default for OptionNames {
    fn default() -> Self {
        Self(|option| match option {
            ImportOption::Game(slug) => format!("the option game={slug}"),
            _ => format!("the option {}", option.name()),
        })
    }
}

/// What the user can do about a fault or a warning.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remedy {
    DescribeHeader,
    NameMissingColumn,
    CorrectRename,
    DeclareUnknown,
    DeclareRealId,
    DeclareGone,
    ChooseColumn,
    GiveMaleCode,
    GiveDateOrder,
    AllowHermaphrodites,
    ChooseSheet,
    GiveEncoding,
    GiveSpecies,
    /// It holds the game's slug.
    ChooseGame(String),
}

impl OptionNames {
    /// A remedy as a clause that follows its fault.
    pub fn advice(self, remedy: &Remedy) -> String {
        use ImportOption::*;
        let Self(name) = self;
        match remedy {
            Remedy::DescribeHeader => format!(
                "give the columns' order, such as id,sire,dam, with {}, or say what a heading means, such \
                 as Vater=sire, with {}",
                name(Columns),
                name(Rename)
            ),
            Remedy::NameMissingColumn => format!("name one with {}", name(Rename)),
            Remedy::CorrectRename => {
                format!("{} takes a heading and a column, as in Vater=sire", name(Rename))
            }
            Remedy::DeclareUnknown => format!("if it means an unknown parent, say so with {}", name(Unknown)),
            Remedy::DeclareRealId => format!("if it is an id here, say so with {}", name(RealId)),
            Remedy::DeclareGone => format!("if one means that it has left, say so with {}", name(Gone)),
            Remedy::ChooseColumn => format!("you can say what a heading means with {}", name(Rename)),
            Remedy::GiveMaleCode => format!("give 0, 1 or 2 as {}", name(MaleCode)),
            Remedy::GiveDateOrder => format!("say which comes first with {}", name(DateOrder)),
            Remedy::AllowHermaphrodites => format!("if it can be both, say so with {}", name(Hermaphrodites)),
            Remedy::ChooseSheet => format!("choose one with {}", name(Sheet)),
            Remedy::GiveEncoding => format!("name the right encoding with {}", name(Encoding)),
            Remedy::GiveSpecies => format!("add a column, or give {}", name(Species)),
            Remedy::ChooseGame(slug) => {
                format!(
                    "if they are that game's, import the file into a new stable with {}",
                    name(Game(slug))
                )
            }
        }
    }
}
