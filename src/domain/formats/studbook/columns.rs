//! What a header's headings mean.

use std::collections::HashSet;

use super::cells::{is_among, trimmed, unguarded};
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
    Died,
    Departure,
    /// A yes or a no, as are the next two.
    IsDead,
    IsAlive,
    CanBreed,
    /// The date of a sale or a transfer.
    LeftOn,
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
const HEADINGS: [(Column, &str); 27] = [
    (Column::Id, "id animalid tag iid ind indiv individual individualid animal studbookid studbooknumber"),
    (Column::Sire, "sire sireid father fatherid dadid dad pat fid"),
    (Column::Dam, "dam damid mother motherid momid mom mat mid"),
    (Column::Sex, "sex gender"),
    (Column::Born, "born dob dateofbirth birthdate birthday birth yob yearofbirth birthyear year"),
    (Column::Name, "name animalname"),
    (Column::Species, "species"),
    (Column::Status, "status currentstatus animalstatus lifestatus vitalstatus fate"),
    (Column::Died, "died dod dateofdeath deathdate datedied diedon death yod yearofdeath deathyear"),
    (Column::Departure, "departure"),
    (Column::IsDead, "dead deceased isdead isdeceased"),
    (Column::IsAlive, "alive living isalive isliving active isactive"),
    (Column::CanBreed, "can_breed"),
    (Column::LeftOn, "left_on datesold solddate saledate dateleft exitdate departuredate disposaldate"),
    (Column::Level, "level lv lvl"),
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

/// The words for a sire and for a dam, which may come with one of the `QUALIFIERS`, as in `Paternal_ID`.
const PARENT_WORDS: [(Column, &str); 2] = [
    (Column::Sire, "sire father dad daddy papa paternal pat maleparent pollenparent"),
    (Column::Dam, "dam mother mom mum mam mummy mama maternal mat femaleparent seedparent"),
];
/// The first is none at all.
const QUALIFIERS: &str = " id tag eartag number no num nr code reg regno regnumber registration name";
/// A heading of `PARENT_WORDS` ranks after all of those in `HEADINGS`.
const FIRST_LOOSE_RANK: usize = 20;
const FAMILY_HEADINGS: &str = "family familyid famid fam fid ped pedid pedigree pedigreeid kindred";

pub(super) fn key(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn parent_column(key: &str) -> Option<(Column, usize)> {
    let rank_with = |word: &str| {
        let rest = key.strip_prefix(word).or(key.strip_suffix(word))?;
        // An `s` is what is left of the ending in `Sire's name`.
        QUALIFIERS.split(' ').position(|qualifier| rest.strip_prefix('s').unwrap_or(rest) == qualifier)
    };
    PARENT_WORDS
        .iter()
        .find_map(|&(column, words)| Some((column, FIRST_LOOSE_RANK + words.split(' ').find_map(rank_with)?)))
}

/// As [`key`], with the signs that tell a sire's column from a dam's.
fn own_key(heading: &str) -> String {
    key(heading) + &heading.replace(|c| !matches!(c, '♂' | '♀'), "")
}

impl Column {
    /// The column that a heading names, and how far down the list of its headings that is.
    pub(super) fn named(heading: &str) -> Option<(Self, usize)> {
        let wanted = if heading == "+" { Self::Plus.heading().into() } else { key(heading) };
        let rank = |headings: &str| headings.split(' ').position(|known| key(known) == wanted);
        let stat = STAT_NAMES.iter().position(|stat| *stat == wanted).map(|stat| (Self::Stat(stat), 0));
        stat.or_else(|| HEADINGS.iter().find_map(|&(column, headings)| Some((column, rank(headings)?))))
            .or_else(|| parent_column(&wanted))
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
            Died | Departure | CanBreed => book.has_castes(),
            _ => true,
        }
    }

    /// What a user may take a column of this game for.
    pub fn choices(book: &Rulebook) -> impl Iterator<Item = Self> {
        let stats = (0..STAT_NAMES.len()).map(Self::Stat);
        let all = HEADINGS.iter().map(|&(column, _)| column).chain(stats).chain([Self::Attribute]);
        all.filter(|column| column.is_of(book))
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Stat(stat) => return STAT_NAMES[stat],
            Self::Attribute => return "attribute",
            _ => {}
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
            let is_attribute = key(column) == Column::Attribute.heading();
            Some((
                heading.to_owned(),
                if is_attribute { Column::Attribute } else { Column::named(column)?.0 },
            ))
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

/// The column that a heading may stand for, with its rank. Rank 0 is the user's own word.
type Claim = Option<(Column, usize)>;

/// Beside an `IID`, PLINK's `FID` is the family and `PID` the father. Elsewhere `FID` is the father.
fn settle_plink_headings(headings: &[&str], claims: &mut [Claim]) {
    let has_iid = headings.iter().any(|heading| key(heading) == "iid");
    let has_id = claims.iter().flatten().any(|&(column, _)| column == Column::Id);
    for (heading, claim) in
        headings.iter().zip(claims).filter(|(_, claim)| claim.is_none_or(|(_, rank)| rank > 0))
    {
        match key(heading).as_str() {
            "fid" if has_iid => *claim = None,
            "pid" if has_id => *claim = Column::named("pat"),
            _ => {}
        }
    }
}

fn may_head_ids(heading: &str) -> bool {
    let key = key(heading);
    let has_ending = ["id", "tag", "number", "no"].iter().any(|ending| key.ends_with(ending));
    (has_ending || is_among(&key, "sample subject ego")) && !is_among(&key, FAMILY_HEADINGS)
}

#[derive(Debug, Clone)]
pub struct Header {
    /// With their headings, of which no two are equal.
    pub columns: Vec<(Column, String)>,
    /// It is set where the game has a vocabulary.
    pub folding: Option<Folding>,
    /// By position, what each heading could stand for, whether or not another has taken that column.
    claims: Vec<Claim>,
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
        let mut claims: Vec<Claim> = headings.iter().map(|heading| renames.column(heading)).collect();
        settle_plink_headings(&headings, &mut claims);
        let mut taken = HashSet::new();
        let column = |(at, heading): (usize, &str)| {
            let is_best = |&(column, rank): &(Column, usize)| {
                let beats = |(other_at, other): (usize, &Claim)| {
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
        let columns = headings.iter().copied().enumerate().map(column).collect();
        let mut header = Self { columns, folding, claims };
        let has_parents = header.position(Column::Sire).or(header.position(Column::Dam)).is_some();
        let likely_id = || {
            (0..headings.len())
                .find(|&at| has_parents && header.claims[at].is_none() && may_head_ids(headings[at]))
        };
        if let Some(id) = header.position(Column::Id).or(header.position(Column::Name)).or_else(likely_id) {
            header.columns[id].0 = Column::Id;
        }
        header
    }

    /// The other positions whose headings could stand for a column.
    pub fn rivals(&self, column: Column) -> impl Iterator<Item = usize> {
        let is_rival = move |&at: &usize| {
            self.claims[at].is_some_and(|claim| claim.0 == column) && self.columns[at].0 == Column::Attribute
        };
        (0..self.columns.len()).filter(is_rival)
    }

    /// Whether the user has said what the heading at this position means.
    pub fn is_renamed(&self, at: usize) -> bool {
        self.claims[at].is_some_and(|(_, rank)| rank == 0)
    }

    pub fn family(&self) -> Option<usize> {
        self.columns.iter().position(|(column, heading)| {
            *column == Column::Attribute && is_among(&key(heading), FAMILY_HEADINGS)
        })
    }

    /// Gives a column to the heading at a position. The one that had it becomes an attribute.
    pub fn move_to(&mut self, column: Column, at: usize) {
        if let Some(before) = self.position(column) {
            self.columns[before].0 = Column::Attribute;
        }
        self.columns[at].0 = column;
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
