//! How large a game's numbers and lists may be, and what a game with or without castes may hold.
//!
//! A game that passes can be exported as a rulebook and read again. Faults use the rulebook's keys.

use std::collections::HashSet;
use std::fmt::Display;
use std::ops::RangeInclusive;

use super::caste_check::MAX_CASTES;
use super::draft::{Draft, Name, SkillDraft, SpeciesDraft};
use super::{BirthSettings, Fault, PlusBonus, Preset, guide};
use crate::domain::names::{self, quote};
use crate::domain::stable::STAT_NAMES;

pub const MAX_SPECIES: usize = 10_000;
pub const MAX_FAMILIES: usize = 5_000;
pub const MAX_SKILLS: usize = 10_000;
/// Counted after alternatives are multiplied out.
pub const MAX_RULES: usize = 200_000;
/// For editions, habitats and the lists within a species or a skill.
pub const MAX_LIST: usize = 500;
/// Castes that have the same body share it, so this counts the different ones.
pub const MAX_BODIES: usize = 100_000;
pub const MAX_BONUS_STEPS: usize = 16;
const MAX_ABOUT_CHARS: usize = 4_000;

pub const TOP_LEVEL: RangeInclusive<u8> = 1..=u8::MAX;
pub const TOP_STAT: RangeInclusive<u16> = 1..=u16::MAX;
pub const STAT_DIVISOR: RangeInclusive<u8> = 1..=u8::MAX;
/// The sum of two parents' levels.
pub const LEVEL_SUM: RangeInclusive<u16> = 0..=510;
pub const PERCENT: RangeInclusive<u8> = 0..=100;
pub const MAX_POWER: u32 = 1_000_000_000;
/// The share of females where none is stated, and in every natural game.
pub const EVEN_SEXES: u8 = 50;

/// The levels of a game whose highest is `top_level`.
pub fn levels(top_level: u8) -> RangeInclusive<u8> {
    1..=top_level
}

/// What a value must do to be right. It reads as the end of a sentence that begins with "x must".
#[derive(Debug, thiserror::Error)]
pub enum Requirement {
    #[error("be a whole number from {least} to {most}")]
    Within { least: String, most: String },
    #[error("have at most {0} items")]
    FewerItems(usize),
    #[error("be plain text of at most {MAX_ABOUT_CHARS} characters")]
    PlainText,
    #[error("rise in both level_sum and bonus")]
    Rising,
    #[error("be a name of one line, with no space at either end")]
    CleanName,
    #[error("be left out in a {} game", .0.as_str())]
    Absent(Preset),
    #[error("have at least one item")]
    Present,
}

impl Requirement {
    pub fn within<T: Display>(range: &RangeInclusive<T>) -> Self {
        Self::Within { least: range.start().to_string(), most: range.end().to_string() }
    }
}

pub fn check_about(text: &str) -> Result<(), Requirement> {
    let is_fit = text.chars().count() <= MAX_ABOUT_CHARS && !text.contains('\0');
    if is_fit { Ok(()) } else { Err(Requirement::PlainText) }
}

impl PlusBonus {
    pub fn may_follow(self, earlier: Self) -> bool {
        self.level_sum > earlier.level_sum && self.bonus > earlier.bonus
    }
}

/// The part of a game that is being checked.
struct Section<'a> {
    faults: &'a mut Vec<Fault>,
    /// The table of a rulebook that holds the record, and its name. `None` for the game's settings.
    record: Option<(&'static str, &'a Name)>,
}

impl Section<'_> {
    fn require(&mut self, key: &str, holds: bool, requirement: Requirement) {
        if holds {
            return;
        }
        let (line, place) = match self.record {
            Some((table, name)) => {
                (name.line, format!("[{table}.{:.100}]", name.text.escape_debug().to_string()))
            }
            None => (0, "the settings".into()),
        };
        self.faults.push(Fault { line, message: format!("{} must {requirement}, in {place}", quote(key)) });
    }

    fn number<T: PartialOrd + Display>(&mut self, key: &str, value: T, range: RangeInclusive<T>) {
        if !range.contains(&value) {
            self.require(key, false, Requirement::within(&range));
        }
    }

    fn count(&mut self, key: &str, count: usize, most: usize) {
        self.require(key, count <= most, Requirement::FewerItems(most));
    }

    /// A rulebook's reader trims every name, so one with spaces around it would not come back as it was.
    fn trimmed<'t>(&mut self, key: &str, mut texts: impl Iterator<Item = &'t String>) {
        self.require(key, texts.all(|text| text == text.trim()), Requirement::CleanName);
    }

    fn birth(&mut self, birth: &BirthSettings) {
        self.number("max_level", birth.max_level, TOP_LEVEL);
        self.number("min_level", birth.min_level, levels(birth.max_level));
        self.number("max", birth.stats.max, TOP_STAT);
        self.number("divisor", birth.stats.divisor, STAT_DIVISOR);
        let steps = &birth.plus_bonuses;
        self.count("plus_bonuses", steps.len(), MAX_BONUS_STEPS);
        steps.iter().for_each(|step| self.number("level_sum", step.level_sum, LEVEL_SUM));
        let rises = steps.windows(2).all(|pair| pair[1].may_follow(pair[0]));
        self.require("plus_bonuses", rises, Requirement::Rising);
    }

    fn settings(&mut self, draft: &Draft) {
        self.require("name", names::clean(&draft.name) == Ok(draft.name.as_str()), Requirement::CleanName);
        if let Some(Err(requirement)) = draft.about.as_deref().map(check_about) {
            self.require("about", false, requirement);
        }
        let absent = || Requirement::Absent(draft.mechanics.nearest_preset());
        match draft.mechanics.has_castes() {
            false => {
                self.birth(&draft.birth);
                self.require("own_species", !draft.own_species, absent());
            }
            true => {
                self.require("birth", draft.birth == BirthSettings::usual(&draft.mechanics), absent());
                self.require("editions", draft.editions.is_empty(), absent());
                self.require("bred_from", draft.rules.is_empty(), absent());
                self.require("guide", draft.guide.is_none(), absent());
            }
        }
    }

    fn lists(&mut self, draft: &Draft) {
        let families = || draft.families.iter().filter(|family| !family.retired);
        let species = || draft.species.iter().filter(|species| !species.retired);
        self.count("editions", draft.editions.len(), MAX_LIST);
        self.count("habitats", draft.habitats.len(), MAX_LIST);
        self.count("families", families().count(), MAX_FAMILIES);
        self.count("skills", draft.skills.iter().filter(|skill| !skill.retired).count(), MAX_SKILLS);
        self.count("species", species().count(), MAX_SPECIES);
        self.count("bred_from", draft.rules.len(), MAX_RULES);
        let bodies = || species().flat_map(|species| &species.castes).map(|caste| &caste.body);
        // Hashing bodies is slow, and only a game with very many castes can have too many.
        if bodies().count() > MAX_BODIES {
            self.count("bodies", bodies().collect::<HashSet<_>>().len(), MAX_BODIES);
        }
        self.trimmed("editions", draft.editions.iter().map(|name| &name.text));
        self.trimmed("habitats", draft.habitats.iter().map(|name| &name.text));
        let family_names = families().flat_map(|family| family.alias.iter().chain([&family.name]));
        self.trimmed("families", family_names.map(|name| &name.text));
    }

    fn skill(&mut self, skill: &SkillDraft, birth: &BirthSettings) {
        self.trimmed("name", std::iter::once(&skill.name.text));
        self.number("level", skill.level, levels(birth.max_level));
        for (stat, needed) in STAT_NAMES.into_iter().zip(skill.stats) {
            needed.into_iter().for_each(|needed| self.number(stat, needed, 1..=birth.stats.max));
        }
        self.count("combines", skill.combines.len(), MAX_LIST);
    }

    fn species(&mut self, species: &SpeciesDraft, game: &Draft) {
        let notes = &species.notes;
        self.trimmed("name", std::iter::once(&species.name.text));
        self.number("max_level", species.max_level, levels(game.birth.max_level));
        self.number("female_percent", species.female_percent, PERCENT);
        if let Some(power) = species.power {
            self.number("power", power.value, 0..=MAX_POWER);
            self.number("priority", power.priority, 0..=MAX_POWER);
        }
        self.count("skills", species.skills.len(), MAX_LIST);
        self.count("found_in", species.found_in.len(), MAX_LIST);
        self.count("places", notes.places.len(), MAX_LIST);
        self.count("castes", species.castes.len(), MAX_CASTES);
        self.trimmed("places", notes.places.keys());
        self.trimmed(
            "doubtful",
            notes.doubtful.iter().flat_map(|formula| formula.base.iter().chain(&formula.mate)),
        );
        let absent = || Requirement::Absent(game.mechanics.nearest_preset());
        match game.mechanics.has_castes() {
            false => self.require("castes", species.castes.is_empty(), absent()),
            true => {
                self.require("castes", !species.castes.is_empty(), Requirement::Present);
                self.require("female_percent", species.female_percent == EVEN_SEXES, absent());
                self.require("skills", species.skills.is_empty(), absent());
                self.require("doubtful", notes.doubtful.is_empty(), absent());
            }
        }
    }
}

/// Retired records are not checked: they were within the ranges that the game had while they were in force.
pub(super) fn faults(draft: &Draft) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut game = Section { faults: &mut faults, record: None };
    game.settings(draft);
    game.lists(draft);
    for skill in draft.skills.iter().filter(|skill| !skill.retired) {
        Section { faults: &mut faults, record: Some(("skills", &skill.name)) }.skill(skill, &draft.birth);
    }
    for species in draft.species.iter().filter(|species| !species.retired) {
        Section { faults: &mut faults, record: Some(("species", &species.name)) }.species(species, draft);
    }
    let of_guide = draft.guide.iter().flat_map(|facts| guide::check::faults(facts));
    faults.extend(of_guide.map(|message| Fault { line: 0, message }));
    faults
}
