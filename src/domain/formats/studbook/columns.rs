//! What a header's headings mean.

use std::collections::HashSet;

use super::cells::{trimmed, unguarded};
use super::collection::{Folding, Vocabulary};
use crate::domain::game::Rulebook;
use crate::domain::names::{self, quote};
use crate::domain::stable::STAT_NAMES;

/// Makes any heading an attribute's.
pub const ATTRIBUTE_PREFIX: &str = "attribute:";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Id,
    Sire,
    Dam,
    Sex,
    Born,
    Name,
    Species,
    Status,
    Level,
    Plus,
    Stat(usize),
    Skills,
    InheritedSkills,
    Caste,
    AgeDays,
    Enclosure,
    SocialRank,
    PrivateRoom,
    Facets,
    Interests,
    CopiedFrom,
    CopiedFromId,
    Attribute,
}

/// An export writes the first heading. Where a file has two for one column, the earlier one here wins.
const HEADINGS: [(Column, &str); 21] = [
    (Column::Id, "id animalid tag iid ind indiv individual individualid animal studbookid studbooknumber"),
    (Column::Sire, "sire sireid father fatherid dadid dad pat fid"),
    (Column::Dam, "dam damid mother motherid momid mom mat mid"),
    (Column::Sex, "sex gender"),
    (Column::Born, "born dob dateofbirth birthdate birthday birth yob yearofbirth birthyear year"),
    (Column::Name, "name animalname"),
    (Column::Species, "species"),
    (Column::Status, "status"),
    (Column::Level, "level"),
    (Column::Plus, "plus"),
    (Column::Skills, "skills"),
    (Column::InheritedSkills, "inherited_skills"),
    (Column::Caste, "caste"),
    (Column::AgeDays, "age_days"),
    (Column::Enclosure, "enclosure"),
    (Column::SocialRank, "social_rank"),
    (Column::PrivateRoom, "private_room"),
    (Column::Facets, "facets"),
    (Column::Interests, "interests"),
    (Column::CopiedFrom, "copied_from"),
    (Column::CopiedFromId, "copied_from_id"),
];

pub(super) fn key(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// As [`key`], with the signs that tell a sire's column from a dam's.
fn own_key(heading: &str) -> String {
    key(heading) + &heading.replace(|c| !matches!(c, '♂' | '♀'), "")
}

impl Column {
    /// The column that a heading names, and how far down the list of its headings that is.
    pub(super) fn named(heading: &str) -> Option<(Self, usize)> {
        let wanted = key(heading);
        let rank = |headings: &str| headings.split(' ').position(|known| key(known) == wanted);
        let stat = STAT_NAMES.iter().position(|stat| *stat == wanted).map(|stat| (Self::Stat(stat), 0));
        stat.or_else(|| HEADINGS.iter().find_map(|&(column, headings)| Some((column, rank(headings)?))))
    }

    /// Whether it says something about an animal of this game. If not, it is kept as an attribute.
    pub fn is_of(self, book: &Rulebook) -> bool {
        use Column::*;
        match self {
            Level => book.has_levels(),
            Plus => book.has_plus(),
            Stat(stat) => book.has_stat(stat),
            Skills => book.has_skills(),
            InheritedSkills => book.has_skill_lines(),
            Caste | AgeDays | Enclosure | SocialRank | PrivateRoom | Facets | Interests => book.has_castes(),
            _ => true,
        }
    }

    pub(super) fn heading(self) -> &'static str {
        if let Self::Stat(stat) = self {
            return STAT_NAMES[stat];
        }
        let known = HEADINGS.iter().find(|(column, _)| *column == self);
        known.and_then(|(_, headings)| headings.split(' ').next()).unwrap_or_default()
    }
}

/// Headings of the user's own, with the columns that they stand for, and those of the game.
pub struct Renames(Vec<(String, Column)>, Option<Vocabulary>);

#[derive(Debug, thiserror::Error)]
#[error("{} renames no heading", quote(.0))]
pub struct UnreadableRename(String);

impl Renames {
    pub fn new(pairs: &[String], vocabulary: Option<Vocabulary>) -> Result<Self, UnreadableRename> {
        let rename = |pair: &String| {
            let (heading, column) = pair.rsplit_once('=')?;
            Some((heading.to_owned(), Column::named(column)?.0))
        };
        let renames = pairs.iter().map(|pair| rename(pair).ok_or_else(|| UnreadableRename(pair.clone())));
        Ok(Self(renames.collect::<Result<_, _>>()?, vocabulary))
    }

    fn column(&self, heading: &str) -> Option<(Column, usize)> {
        let spelled =
            |form: fn(&str) -> String| self.0.iter().find(|spelling| form(&spelling.0) == form(heading));
        // Punctuation counts only where it tells two headings apart, or is all that there is.
        let loosely = || spelled(own_key).filter(|spelling| !own_key(&spelling.0).is_empty());
        let renamed = spelled(names::fold).or_else(loosely).map(|rename| (rename.1, 0));
        let of_the_game = || Some((self.1.as_ref()?.column(heading)?, usize::MAX));
        renamed
            .or_else(|| Column::named(heading).map(|(column, rank)| (column, rank + 1)))
            .or_else(of_the_game)
    }
}

#[derive(Debug)]
pub struct Header {
    /// With their headings, of which no two are equal.
    pub columns: Vec<(Column, String)>,
    /// It is set where the game has a vocabulary.
    pub folding: Option<Folding>,
}

impl Header {
    pub fn new<'a>(headings: impl Iterator<Item = &'a str>, renames: &Renames) -> Self {
        let mut headings: Vec<&str> = headings.map(|heading| unguarded(trimmed(heading), false)).collect();
        let folding = renames.1.as_ref().map(|_| {
            let (folding, kept) = Folding::of(&headings, |heading| Some(renames.column(heading)?.0));
            headings = kept;
            folding
        });
        // A folding refers to each of the columns that are left.
        if folding.is_none() {
            headings.truncate(
                headings.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1),
            );
        }
        let claims: Vec<_> = headings.iter().map(|heading| renames.column(heading)).collect();
        let mut taken = HashSet::new();
        let column = |(at, heading): (usize, &str)| {
            let is_best = |&(column, rank): &(Column, usize)| {
                let beats = |(other_at, other): (usize, &Option<(Column, usize)>)| {
                    other.is_some_and(|other| other.0 == column && (other.1, other_at) < (rank, at))
                };
                !claims.iter().enumerate().any(beats)
            };
            let column = claims[at].filter(is_best).map_or(Column::Attribute, |claim| claim.0);
            let heading =
                heading.strip_prefix(ATTRIBUTE_PREFIX).unwrap_or(heading).replace(char::is_control, " ");
            let mut heading: String = heading.trim().chars().take(names::MAX_NAME_CHARS).collect();
            let mut number = at;
            while heading.is_empty() || column == Column::Attribute && !taken.insert(heading.clone()) {
                number += 1;
                heading = format!("column {number}");
            }
            (column, heading)
        };
        let mut header =
            Self { columns: headings.iter().copied().enumerate().map(column).collect(), folding };
        if let (None, Some(name)) = (header.position(Column::Id), header.position(Column::Name)) {
            header.columns[name].0 = Column::Id;
        }
        header
    }

    pub fn position(&self, column: Column) -> Option<usize> {
        self.columns.iter().position(|(found, _)| *found == column)
    }

    pub fn has_parentage(&self) -> bool {
        self.position(Column::Id).and(self.position(Column::Sire).or(self.position(Column::Dam))).is_some()
    }

    /// Whether it could head a list of animals, with or without their parents.
    pub fn is_plausible(&self) -> bool {
        let known = self.columns.iter().filter(|(column, _)| *column != Column::Attribute).count();
        let added = usize::from(self.folding.as_ref().is_some_and(|folding| folding.adds_ids));
        self.position(Column::Id).is_some() && known >= 2 + added
    }
}
