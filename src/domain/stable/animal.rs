//! Individual animals and their births.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{BirthChanges, Born, Departure, Life, Stable, Stats};
use crate::domain::game::{Caste, Couple, Game, Rulebook, SkillIx, SpeciesIx};
use crate::domain::ids::{AnimalId, BirthId, RecordId, StableId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Sex {
    Male,
    Female,
    Neuter,
    Unknown,
}

impl Sex {
    pub fn parse(word: &str) -> Option<Self> {
        [Self::Male, Self::Female, Self::Neuter, Self::Unknown].into_iter().find(|sex| sex.as_str() == word)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Male => "male",
            Self::Female => "female",
            Self::Neuter => "neuter",
            Self::Unknown => "unknown",
        }
    }

    /// The sign to put after a name, with a space before it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Male => " ♂",
            Self::Female => " ♀",
            Self::Neuter | Self::Unknown => "",
        }
    }

    pub fn opposite(self) -> Option<Self> {
        match self {
            Self::Male => Some(Self::Female),
            Self::Female => Some(Self::Male),
            Self::Neuter | Self::Unknown => None,
        }
    }
}

impl fmt::Display for Sex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Status {
    Active,
    /// Used up as a parent.
    Consumed,
    /// Dead, released or traded away.
    Dead,
}

impl Status {
    pub fn parse(word: &str) -> Option<Self> {
        [Self::Active, Self::Consumed, Self::Dead].into_iter().find(|status| status.as_str() == word)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Consumed => "consumed",
            Self::Dead => "dead",
        }
    }
}

/// All that the rules of breeding see of an individual.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Traits {
    pub species: SpeciesIx,
    pub sex: Sex,
    /// Its position among its species' castes, where that has several of its sex.
    pub caste: Option<u16>,
    pub level: u8,
    pub plus: u8,
    pub stats: Stats,
    pub known_skills: Vec<SkillIx>,
    /// What it can learn through its parents, beside its species' own skills.
    pub inherited_skills: Vec<SkillIx>,
    /// It follows from the pedigree and is not stored. It is filled in only where a rule may ask for it.
    pub parent_species: Option<Couple>,
}

impl Traits {
    /// A level 1 monster at +0, with no skills.
    pub fn new(species: SpeciesIx, sex: Sex) -> Self {
        Self {
            species,
            sex,
            caste: None,
            level: 1,
            plus: 0,
            stats: Stats::default(),
            known_skills: Vec::new(),
            inherited_skills: Vec::new(),
            parent_species: None,
        }
    }

    /// Whether it knows the first skill of an upgrade line, or one of that skill's upgrades.
    pub fn knows_line(&self, book: &Rulebook, line: SkillIx) -> bool {
        self.known_skills.iter().any(|&known| book[known].first_of_line == line)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParentRole {
    Sire,
    Dam,
}

impl ParentRole {
    pub const BOTH: [Self; 2] = [Self::Sire, Self::Dam];

    pub fn as_str(self) -> &'static str {
        if self == Self::Sire { "sire" } else { "dam" }
    }

    /// The sex that usually has it.
    pub fn sex(self) -> Sex {
        if self == Self::Sire { Sex::Male } else { Sex::Female }
    }
}

impl fmt::Display for ParentRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Parents {
    pub sire: Option<AnimalId>,
    pub dam: Option<AnimalId>,
}

impl Parents {
    /// In the order of [`ParentRole::BOTH`].
    pub fn both(self) -> [Option<AnimalId>; 2] {
        [self.sire, self.dam]
    }

    pub fn in_role(&mut self, role: ParentRole) -> &mut Option<AnimalId> {
        if role == ParentRole::Sire { &mut self.sire } else { &mut self.dam }
    }

    pub fn known(self) -> impl Iterator<Item = AnimalId> {
        self.sire.into_iter().chain(self.dam)
    }
}

/// Where an animal was copied from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    /// The first original's id, which all of its copies share.
    pub animal: AnimalId,
    /// As `stable/tag`.
    pub note: String,
}

#[derive(Debug, Clone)]
pub struct Animal {
    pub id: AnimalId,
    pub stable: StableId,
    /// The revision of the game that `traits` points into.
    pub game: Arc<Game>,
    /// The owner's own id for it, unique in the stable.
    pub tag: String,
    pub name: Option<String>,
    pub status: Status,
    pub traits: Traits,
    pub parents: Parents,
    pub inbreeding: f64,
    pub born: Option<Born>,
    pub birth: Option<BirthId>,
    /// The owner's own names and values. No value is empty.
    pub attributes: Vec<(String, String)>,
    pub origin: Option<Box<Origin>>,
    pub life: Life,
    /// The stable's revision when it last changed.
    pub revision: i64,
}

impl Animal {
    /// An active animal with no parents.
    pub fn new(stable: &Stable, game: &Arc<Game>, tag: String, traits: Traits) -> Self {
        Self {
            id: AnimalId::generate(),
            stable: stable.id,
            game: game.clone(),
            tag,
            name: None,
            status: Status::Active,
            traits,
            parents: Parents::default(),
            inbreeding: 0.0,
            born: None,
            birth: None,
            attributes: Vec::new(),
            origin: None,
            life: Life::default(),
            revision: stable.revision,
        }
    }

    pub fn caste(&self) -> Option<&Caste> {
        self.game.book.caste(&self.traits)
    }

    /// Its caste's name, where its sex does not tell it.
    pub fn caste_name(&self) -> Option<&str> {
        self.traits.caste.and(self.caste()).map(|caste| caste.name.as_str())
    }

    /// One that is active again has neither left nor died.
    pub fn set_status(&mut self, status: Status) {
        self.status = status;
        if status == Status::Active {
            self.life.departure = None;
            self.life.died = None;
        }
    }

    /// Why it has left, if that is known. `today` is its stable's day.
    pub fn departure(&self, today: i64) -> Option<Departure> {
        let is_simulated = self.game.book.passes_days() && !self.game.book.has_real_animals();
        let has_died_of_age = self.life.death_day.is_some_and(|day| day <= today);
        self.life
            .departure
            .or((has_died_of_age || is_simulated).then_some(Departure::Died))
            .filter(|_| self.status == Status::Dead)
    }

    /// Sets an attribute, or removes it if the value is empty.
    pub fn set_attribute(&mut self, name: &str, value: &str) {
        match (self.attributes.iter().position(|(own_name, _)| own_name == name), value) {
            (None, "") => {}
            (None, _) => self.attributes.push((name.into(), value.into())),
            (Some(at), "") => drop(self.attributes.remove(at)),
            (Some(at), _) => self.attributes[at].1 = value.into(),
        }
    }

    /// The animal with its traits pointing into another revision of its game, or another stable's view
    /// of it. `None` if that lacks its species or one of its skills.
    pub fn seen_in(&self, game: &Arc<Game>) -> Option<Self> {
        let own = &self.game;
        let traits = &self.traits;
        let by_name =
            || game.book.names.species.get(&own.book[traits.species].name).filter(|_| game.id == own.id);
        let skills = |list: &[SkillIx]| {
            list.iter().map(|&skill| game.skill_with_id(own.skill_id(skill))).collect::<Option<_>>()
        };
        let species = game.species_with_id(own.species_id(traits.species)).or_else(by_name)?;
        let traits = Traits {
            species,
            caste: self.caste_name().and_then(|name| game.book.caste_named(species, traits.sex, name)),
            known_skills: skills(&traits.known_skills)?,
            inherited_skills: skills(&traits.inherited_skills)?,
            parent_species: traits.parent_species.filter(|_| Arc::ptr_eq(own, game)),
            ..*traits
        };
        Some(Self { game: game.clone(), traits, ..self.clone() })
    }

    /// Whether saving it in place of an earlier state of itself would change anything.
    pub fn differs_from(&self, earlier: &Self) -> bool {
        self.tag != earlier.tag
            || self.name != earlier.name
            || self.status != earlier.status
            || self.traits != earlier.traits
            || self.parents != earlier.parents
            || self.born != earlier.born
            || self.attributes != earlier.attributes
            || self.life != earlier.life
    }

    /// The id that it shares with its copies in other stables.
    pub fn identity(&self) -> AnimalId {
        self.origin.as_ref().map_or(self.id, |origin| origin.animal)
    }
}

/// How messages name an animal: `Slib (Slime, tag 7)`.
impl fmt::Display for Animal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let species = &self.game.book[self.traits.species].name;
        match &self.name {
            Some(name) => write!(f, "{name} ({species}, tag {})", self.tag),
            None => write!(f, "{species} (tag {})", self.tag),
        }
    }
}

/// A feed holds it as JSON, so a field that is added needs a default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Birth {
    #[serde(skip)]
    pub id: BirthId,
    #[serde(skip)]
    pub stable: StableId,
    pub base: AnimalId,
    pub mate: Option<AnimalId>,
    /// In a natural game: who carried or laid the young, in whom they hatched, and on which of the stable's days.
    pub carrier: Option<AnimalId>,
    pub host: Option<AnimalId>,
    pub day: Option<i64>,
    /// `None` where no rule applied.
    pub rule: Option<RecordId>,
    /// `None` for a birth that was observed.
    pub seed: Option<i32>,
    pub link: bool,
    pub recorded_at: Timestamp,
    /// `None` if they are not known, or if a birth of a natural game changed nothing that this notes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Box<BirthChanges>>,
    /// The stable's revision when it was recorded.
    #[serde(skip)]
    pub revision: i64,
}

impl Birth {
    pub fn parents(&self) -> impl Iterator<Item = AnimalId> {
        std::iter::once(self.base).chain(self.mate)
    }
}
