//! A game as written down: records that refer to each other by name, not yet checked.
//!
//! Files, edits and the database all yield a [`Draft`]. `Rulebook::new` checks its names, the ranges of its
//! numbers, and how its records fit together.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::guide::GuideFacts;
use super::{BirthSettings, Caste, Mechanics, Notes, Power, Rule, Rulebook, Side, SkillIx};
use crate::domain::names::fold;
use crate::domain::stable::{Sex, Stats};

/// A name, and the line on which it was written (0 if it is from no file).
#[derive(Debug, Clone, Eq)]
pub struct Name {
    pub text: String,
    pub line: usize,
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl<T: Into<String>> From<T> for Name {
    fn from(text: T) -> Self {
        Self { text: text.into(), line: 0 }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Draft {
    pub name: String,
    pub about: Option<String>,
    pub mechanics: Mechanics,
    pub own_species: bool,
    pub birth: BirthSettings,
    pub editions: Vec<Name>,
    pub habitats: Vec<Name>,
    pub families: Vec<FamilyDraft>,
    pub skills: Vec<SkillDraft>,
    pub species: Vec<SpeciesDraft>,
    pub rules: Vec<RuleDraft>,
    pub guide: Option<Arc<GuideFacts>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FamilyDraft {
    pub name: Name,
    pub alias: Option<Name>,
    pub retired: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkillDraft {
    pub name: Name,
    pub level: u8,
    pub stats: Stats,
    pub upgrades: Option<Name>,
    pub combines: Vec<Name>,
    pub weight: u16,
    pub about: Option<String>,
    pub retired: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SpeciesDraft {
    pub name: Name,
    pub family: Name,
    pub female_percent: u8,
    pub max_level: u8,
    pub skills: Vec<Name>,
    pub found_in: Vec<Place>,
    pub notes: Notes,
    /// Empty unless the game has castes.
    pub castes: Vec<Caste>,
    pub rank: Option<String>,
    pub power: Option<Power>,
    pub about: Option<String>,
    pub retired: bool,
}

/// A habitat, and the edition if only one has the species there.
pub type Place = (Name, Option<Name>);

fn split_at_colon(name: &Name) -> Option<[Name; 2]> {
    let (before, after) = name.text.split_once(':')?;
    Some([before, after].map(|text| Name { text: text.trim().to_owned(), line: name.line }))
}

/// Reads `habitat` or `habitat:edition`.
pub fn parse_place(name: Name) -> Place {
    split_at_colon(&name).map_or((name, None), |[habitat, edition]| (habitat, Some(edition)))
}

pub fn place_text((habitat, edition): &Place) -> String {
    edition.as_ref().map_or(habitat.text.clone(), |edition| format!("{}:{}", habitat.text, edition.text))
}

impl SpeciesDraft {
    /// A copy that breeds with its own kind wherever this one does.
    pub fn renamed(&self, name: Name) -> Self {
        let mut castes = self.castes.clone();
        let own =
            castes.iter_mut().flat_map(Caste::species_names).filter(|named| named.text == self.name.text);
        own.for_each(|named| named.text = name.text.clone());
        Self { name, castes, ..self.clone() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SideDraft {
    Species(Name),
    Family(Name),
    ChildOf([Name; 2]),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuleDraft {
    pub base: SideDraft,
    pub mate: SideDraft,
    pub min_plus: u8,
    pub link: bool,
    pub terms: Terms,
    pub offspring: Name,
}

/// What a rule may say beyond its sides, its gate and its link. It is stored and sent as JSON, and left out while
/// it says nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Terms {
    pub min_child_plus: u8,
    pub extra_plus: u8,
    pub rank: Option<String>,
    pub base_sex: Option<Sex>,
    /// Whether the rule adds its child to an offer. Such rules do not compete, so the child is part of their key.
    pub is_offered: bool,
}

impl SideDraft {
    pub fn of(book: &Rulebook, side: Side) -> Self {
        match side {
            Side::Species(species) => Self::Species(Name::from(&book[species].name)),
            Side::Family(family) => Self::Family(Name::from(&book[family].name)),
            Side::ChildOf(couple) => {
                Self::child_of(couple.species().map(|species| Name::from(&book[species].name)))
            }
        }
    }

    /// The two are sorted, so that the side reads the same whichever was written first.
    pub fn child_of(mut parents: [Name; 2]) -> Self {
        parents.sort_by_key(Name::key);
        Self::ChildOf(parents)
    }

    /// The names of the species, or of the family.
    pub fn names_mut(&mut self) -> &mut [Name] {
        match self {
            Self::Species(name) | Self::Family(name) => std::slice::from_mut(name),
            Self::ChildOf(parents) => parents,
        }
    }

    pub(super) fn line(&self) -> usize {
        let (Self::Species(name) | Self::Family(name) | Self::ChildOf([name, _])) = self;
        name.line
    }

    /// Reads a species' name, `family:NAME`, or `parents:NAME:NAME`.
    pub fn parse(name: Name) -> Self {
        match split_at_colon(&name) {
            Some([prefix, family]) if prefix.text.eq_ignore_ascii_case("family") => Self::Family(family),
            Some([prefix, both]) if prefix.text.eq_ignore_ascii_case("parents") => {
                split_at_colon(&both).map_or(Self::Species(name), Self::child_of)
            }
            _ => Self::Species(name),
        }
    }
}

impl fmt::Display for SideDraft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Species(name) => f.write_str(&name.text),
            Self::Family(name) => write!(f, "family:{}", name.text),
            Self::ChildOf([one, other]) => write!(f, "parents:{}:{}", one.text, other.text),
        }
    }
}

impl RuleDraft {
    pub fn of(book: &Rulebook, rule: &Rule) -> Self {
        Self {
            base: SideDraft::of(book, rule.base),
            mate: SideDraft::of(book, rule.mate),
            min_plus: rule.min_plus,
            link: rule.link,
            terms: Terms {
                min_child_plus: rule.min_child_plus,
                extra_plus: rule.extra_plus,
                rank: rule.rank.map(|rank| book.rank_name(rank).to_owned()),
                base_sex: rule.base_sex,
                is_offered: book.has_offers(),
            },
            offspring: Name::from(&book[rule.offspring].name),
        }
    }

    /// `Slime + Slime (from +4)`.
    pub fn pair(&self) -> String {
        let Terms { min_child_plus, rank, base_sex, .. } = &self.terms;
        let conditions = [
            (self.min_plus > 0).then(|| format!(" (from +{})", self.min_plus)),
            (*min_child_plus > 0).then(|| format!(" (child from +{min_child_plus})")),
            rank.as_ref().map(|rank| format!(" (rank {rank})")),
            base_sex.map(|sex| format!(" ({sex} base)")),
            self.link.then(|| " (link)".to_owned()),
        ];
        format!("{} + {}{}", self.base, self.mate, String::from_iter(conditions.into_iter().flatten()))
    }

    /// `KingSlime`, or `KingSlime, with 2 more plus`.
    pub fn child(&self) -> String {
        match self.terms.extra_plus {
            0 => self.offspring.text.clone(),
            extra => format!("{}, with {extra} more plus", self.offspring.text),
        }
    }
}

/// A part of a game with an identity that outlasts edits.
pub trait Record: Clone + PartialEq {
    /// Whether the records' order is part of the game.
    const IS_ORDERED: bool = true;

    /// Unique among the records of its type in one game.
    fn key(&self) -> String;
}

impl Record for Name {
    fn key(&self) -> String {
        fold(&self.text)
    }
}

impl Record for FamilyDraft {
    fn key(&self) -> String {
        self.name.key()
    }
}

impl Record for SkillDraft {
    fn key(&self) -> String {
        self.name.key()
    }
}

impl Record for SpeciesDraft {
    fn key(&self) -> String {
        self.name.key()
    }
}

impl Record for RuleDraft {
    const IS_ORDERED: bool = false;

    fn key(&self) -> String {
        let side = |side: &SideDraft| match side {
            SideDraft::Species(name) => name.key(),
            SideDraft::Family(name) => format!("family:{}", name.key()),
            SideDraft::ChildOf(parents) => {
                let [one, other] = parents.each_ref().map(Name::key);
                format!("parents:{}:{}", one.as_str().min(&other), one.as_str().max(&other))
            }
        };
        // A rule without terms keeps the key that the first release gave it.
        let Terms { min_child_plus, rank, base_sex, is_offered, .. } = &self.terms;
        let terms = [
            (*min_child_plus > 0).then(|| format!(" child:{min_child_plus}")),
            rank.as_ref().map(|rank| format!(" rank:{}", fold(rank))),
            base_sex.map(|sex| format!(" base:{sex}")),
            is_offered.then(|| format!(" offers:{}", self.offspring.key())),
        ];
        let terms = String::from_iter(terms.into_iter().flatten());
        format!("{} {} {} {}{terms}", side(&self.base), side(&self.mate), self.min_plus, self.link)
    }
}

impl Draft {
    /// A rulebook's records, with every reference spelled as its target is.
    pub fn of(book: &Rulebook) -> Self {
        let skill = |&skill: &SkillIx| Name::from(&book[skill].name);
        let families = book.families.iter().map(|family| FamilyDraft {
            name: Name::from(&family.name),
            alias: family.alias.as_ref().map(Name::from),
            retired: family.retired,
        });
        let skills = book.skills.iter().map(|record| SkillDraft {
            name: Name::from(&record.name),
            level: record.level,
            stats: record.stats,
            upgrades: record.upgrades.as_ref().map(skill),
            combines: record.combines.iter().map(skill).collect(),
            weight: record.weight,
            about: record.about.clone(),
            retired: record.retired,
        });
        let species = book.species.iter().map(|species| SpeciesDraft {
            name: Name::from(&species.name),
            family: Name::from(&book[species.family].name),
            female_percent: species.female_percent,
            max_level: species.max_level,
            skills: species.skills.iter().map(skill).collect(),
            found_in: (species.found_in.iter())
                .map(|at| (Name::from(&book[at.habitat]), at.edition.map(|e| Name::from(&book[e]))))
                .collect(),
            notes: species.notes.clone(),
            castes: species.castes.clone(),
            rank: species.rank.map(|rank| book.rank_name(rank).to_owned()),
            power: species.power,
            about: species.about.clone(),
            retired: species.retired,
        });
        let rules = book.rules.iter().map(|rule| RuleDraft::of(book, rule));
        Self {
            name: book.name.clone(),
            about: book.about.clone(),
            mechanics: book.mechanics.clone(),
            own_species: book.own_species,
            birth: book.birth.clone(),
            editions: book.editions.iter().map(Name::from).collect(),
            habitats: book.habitats.iter().map(Name::from).collect(),
            families: families.collect(),
            skills: skills.collect(),
            species: species.collect(),
            rules: rules.collect(),
            guide: book.guide.as_ref().map(|guide| guide.facts.clone()),
        }
    }
}
