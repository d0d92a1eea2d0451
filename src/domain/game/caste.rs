//! The forms in which a species of a natural game is born: their bodies, ages and ways to reproduce.
//!
//! Rulebooks and the database both hold these types through serde, so a field that is added needs a default.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Species, SpeciesIx};
use crate::domain::stable::{Activity, Facet, Sex};

pub const DAYS_PER_YEAR: i64 = 336;

/// It begins the flag that holds what the raws call a creature. A field of its own would make the game unreadable
/// to instances of the first release.
pub const NAME_FLAG: &str = "NAME:";

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one() -> u32 {
    1
}

fn usual_weight() -> u32 {
    50
}

fn usual_litter() -> [u32; 2] {
    [1, 1]
}

fn usual_gestation() -> u32 {
    270
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Caste {
    pub name: String,
    pub sex: Sex,
    /// How often it is born, beside the other castes of its species.
    #[serde(default = "usual_weight")]
    pub weight: u32,
    /// Many castes share one, so it is written apart from them.
    #[serde(skip)]
    pub body: Arc<Vec<BodyPart>>,
    /// Its tokens that take no argument, and have no field here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub speaks: bool,
    /// Innate levels, by skill.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skills: BTreeMap<String, u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ages: Ages,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mating: Mating,
    #[serde(default, skip_serializing_if = "is_default")]
    pub eggs: Option<Eggs>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub temperament: Temperament,
    /// What it can be the mother of.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offspring: Vec<OffspringRule>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BodyPart {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub plural: Option<String>,
    /// The position of the earlier part that it hangs on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub category: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: Vec<String>,
    /// How many such parts it stands for.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub number: u32,
}

fn is_one(number: &u32) -> bool {
    *number == 1
}

/// In years.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ages {
    /// When it stops being a baby.
    #[serde(skip_serializing_if = "is_default")]
    pub baby: u32,
    /// When it is adult.
    #[serde(skip_serializing_if = "is_default")]
    pub child: u32,
    /// `None` if it does not die of age.
    #[serde(skip_serializing_if = "is_default")]
    pub lifespan: Option<[u32; 2]>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mating {
    #[serde(skip_serializing_if = "is_default")]
    pub never: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub never_with: Vec<SpeciesName>,
    #[serde(skip_serializing_if = "is_default")]
    pub both_impregnated: bool,
    /// If the mother and her male mate both have it, he carries.
    #[serde(skip_serializing_if = "is_default")]
    pub ovipositor: bool,
    /// It conceives again after each birth, by the latest sire.
    #[serde(skip_serializing_if = "is_default")]
    pub permanent: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Eggs {
    /// The days from conception to laying; with `external`, those in which a clutch can be fertilised.
    pub days: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub external: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub involuntary: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub host: Option<Host>,
    /// `None` for a soft shell.
    #[serde(skip_serializing_if = "is_default")]
    pub armour: Option<u32>,
    /// Whole tokens, such as `EGG_SIZE:60`.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Vec<String>,
}

/// Why eggs do not survive a temperature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Peril {
    Cold,
    Heat,
}

impl Eggs {
    /// The number of the last such token. `NONE` is no number.
    fn degrees(&self, token: &str) -> Option<u32> {
        let value =
            self.properties.iter().rev().find_map(|text| text.strip_prefix(token)?.strip_prefix(':'))?;
        value.trim().parse().ok()
    }

    /// `None` if they survive, as eggs that state no limit always do.
    pub fn peril_at(&self, temperature: u16) -> Option<Peril> {
        let own = self.degrees("EGG_FIXED_TEMP").unwrap_or(temperature.into());
        let heat_limits = ["EGG_HEATDAM_POINT", "EGG_IGNITE_POINT", "EGG_MELTING_POINT", "EGG_BOILING_POINT"];
        if self.degrees("EGG_COLDDAM_POINT").is_some_and(|limit| own < limit) {
            return Some(Peril::Cold);
        }
        heat_limits
            .into_iter()
            .filter_map(|token| self.degrees(token))
            .any(|limit| own > limit)
            .then_some(Peril::Heat)
    }
}

/// What eggs are laid in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Host {
    Living,
    Corpse,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Temperament {
    /// The least, the median and the most.
    #[serde(skip_serializing_if = "is_default")]
    pub facets: BTreeMap<Facet, [i8; 3]>,
    /// Toward each sex, the weights of being uninterested, a lover, and willing to marry.
    #[serde(skip_serializing_if = "is_default")]
    pub orientation: BTreeMap<Sex, [u32; 3]>,
    #[serde(skip_serializing_if = "is_default")]
    pub conception_percent: Option<u8>,
    #[serde(skip_serializing_if = "is_default")]
    pub durations: BTreeMap<Activity, u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OffspringRule {
    /// `None` for an asexual birth.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mate: Option<SpeciesName>,
    /// Otherwise a female takes a male, and a neuter a male or a neuter.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_sex: bool,
    /// `None` where the pair mates but never conceives.
    #[serde(default, skip_serializing_if = "is_default")]
    pub child: Option<SpeciesName>,
    #[serde(default = "usual_litter")]
    pub litter: [u32; 2],
    /// In days, give or take 5%.
    #[serde(default = "usual_gestation")]
    pub gestation: u32,
    #[serde(default = "one")]
    pub weight: u32,
}

/// A reference to a species. `Rulebook::new` finds the one that is meant.
#[derive(Debug, Clone, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SpeciesName {
    pub text: String,
    #[serde(skip)]
    pub(in crate::domain) position: usize,
}

impl SpeciesName {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), position: 0 }
    }

    /// For a name in a rulebook.
    pub fn species(&self) -> SpeciesIx {
        SpeciesIx::new(self.position)
    }
}

impl PartialEq for SpeciesName {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl OffspringRule {
    /// One child of a species' own kind.
    pub fn implicit(species: &str) -> Self {
        let own = Some(SpeciesName::new(species));
        Self {
            mate: own.clone(),
            any_sex: false,
            child: own,
            litter: usual_litter(),
            gestation: usual_gestation(),
            weight: 1,
        }
    }

    pub fn mate(&self) -> Option<SpeciesIx> {
        self.mate.as_ref().map(SpeciesName::species)
    }

    /// `None` too if every litter is empty.
    pub fn child(&self) -> Option<SpeciesIx> {
        self.child.as_ref().filter(|_| self.litter[1] > 0).map(SpeciesName::species)
    }

    /// The whole days within 5% of the gestation.
    pub fn gestation_days(&self) -> [u32; 2] {
        [self.gestation - self.gestation / 20, self.gestation + self.gestation / 20]
    }
}

impl BodyPart {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }
}

/// What follows from a caste's body and flags.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ability {
    Fly,
    Grasp,
    HoldItems,
    See,
    Hear,
    Smell,
    Stand,
    Speak,
}

impl Caste {
    pub fn new(name: &str, sex: Sex) -> Self {
        Self {
            name: name.into(),
            sex,
            weight: usual_weight(),
            body: Arc::default(),
            flags: Vec::new(),
            speaks: false,
            skills: BTreeMap::new(),
            ages: Ages::default(),
            mating: Mating::default(),
            eggs: None,
            temperament: Temperament::default(),
            offspring: Vec::new(),
        }
    }

    /// A male and a female, who have one child at a time.
    pub fn usual_pair(species: &str) -> Vec<Self> {
        let female =
            Self { offspring: vec![OffspringRule::implicit(species)], ..Self::new("FEMALE", Sex::Female) };
        vec![Self::new("MALE", Sex::Male), female]
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    /// What the raws call the creature, where that is not its id.
    pub fn common_names(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().filter_map(|flag| flag.strip_prefix(NAME_FLAG))
    }

    /// Whether it lays eggs with a soft shell, which shrivel where others rot.
    pub fn has_soft_eggs(&self) -> bool {
        self.eggs.as_ref().is_some_and(|eggs| eggs.armour.is_none())
    }

    pub fn can(&self, ability: Ability) -> bool {
        let has_part = |flag| self.body.iter().any(|part| part.has(flag));
        match ability {
            // Wings alone are not enough: a penguin's have the flag too.
            Ability::Fly => self.has("FLIER"),
            Ability::Grasp => has_part("GRASP"),
            Ability::HoldItems => has_part("GRASP") && self.has("EQUIPS"),
            Ability::See => has_part("SIGHT") || self.has("EXTRAVISION"),
            Ability::Hear => has_part("HEAR"),
            Ability::Smell => has_part("SMELL"),
            Ability::Stand => has_part("STANCE"),
            Ability::Speak => self.speaks,
        }
    }

    /// Whether it dies without this part.
    pub fn needs(&self, part: &BodyPart) -> bool {
        ["HEAD", "UPPERBODY", "LOWERBODY", "CIRCULATION"].iter().any(|flag| part.has(flag))
            || part.has("THOUGHT") && !self.has("NOTHOUGHT")
            || part.has("BREATHE") && !self.has("NOBREATHE")
    }

    pub fn host(&self) -> Option<Host> {
        self.eggs.as_ref()?.host
    }

    pub fn spawns(&self) -> bool {
        self.eggs.as_ref().is_some_and(|eggs| eggs.external)
    }

    pub fn species_names(&mut self) -> impl Iterator<Item = &mut SpeciesName> {
        let in_rules = self.offspring.iter_mut().flat_map(|rule| rule.mate.iter_mut().chain(&mut rule.child));
        in_rules.chain(&mut self.mating.never_with)
    }
}

impl Species {
    /// Each sex that one of its castes has.
    pub fn sexes_of_castes(&self) -> Vec<Sex> {
        let is_there = |sex: &Sex| self.castes.iter().any(|caste| caste.sex == *sex);
        [Sex::Male, Sex::Female, Sex::Neuter].into_iter().filter(is_there).collect()
    }
}
