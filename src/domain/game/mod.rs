//! A stored game: a rulebook with a slug, a revision and the ids of its records.

pub mod caste;
pub mod caste_check;
pub mod draft;
mod draws;
mod fit;
pub mod guide;
mod mechanics;
mod notes;
pub mod ranges;
mod resolve;
mod rulebook;
mod search;
mod settings;
mod words;

use std::collections::HashMap;

pub use self::caste::{
    Ability, BodyPart, Caste, DAYS_PER_YEAR, Eggs, Host, NAME_FLAG, OffspringRule, Peril, SpeciesName,
    Temperament, is_default,
};
use self::draft::{Draft, Name, Record};
pub use self::draws::{Draws, StatDraw};
pub use self::mechanics::{ChildRules, Inheritance, Levels, Mechanics, Preset, Sexes, Time};
pub use self::notes::{Formula, Growth, Notes};
pub use self::resolve::Fault;
pub use self::rulebook::{
    Couple, EditionIx, Family, FamilyIx, HabitatIx, Power, Rank, Rule, RuleIx, Rulebook, Side, Sighting,
    Skill, SkillIx, Species, SpeciesIx,
};
pub use self::settings::{BirthSettings, PlusBonus, StatSettings};
pub use self::words::{Noun, Words};
use crate::domain::ids::{GameId, RecordId};

#[derive(Debug)]
pub struct Game {
    pub id: GameId,
    pub slug: String,
    pub revision: i64,
    pub book: Rulebook,
    pub ids: GameIds,
    species_by_id: HashMap<RecordId, SpeciesIx>,
    skills_by_id: HashMap<RecordId, SkillIx>,
}

/// Each list is in the order of the rulebook's.
#[derive(Debug, Clone, Default)]
pub struct GameIds {
    pub editions: Vec<RecordId>,
    pub habitats: Vec<RecordId>,
    pub families: Vec<RecordId>,
    pub skills: Vec<RecordId>,
    pub species: Vec<RecordId>,
    pub rules: Vec<RecordId>,
}

impl Game {
    pub fn new(id: GameId, slug: String, revision: i64, book: Rulebook, ids: GameIds) -> Self {
        let species_by_id = ids.species.iter().copied().zip((0..).map(SpeciesIx::new)).collect();
        let skills_by_id = ids.skills.iter().copied().zip((0..).map(SkillIx::new)).collect();
        Self { id, slug, revision, book, ids, species_by_id, skills_by_id }
    }

    /// The game as one stable sees it: with that stable's own species, which take after the first.
    pub fn with_own_species(&self, own: &[(RecordId, String)]) -> Result<Self, Vec<Fault>> {
        let mut draft = Draft::of(&self.book);
        let mut ids = self.ids.clone();
        let no_pattern = || vec![Fault { line: 0, message: "the game has no species".into() }];
        let pattern = draft.species.first().cloned().ok_or_else(no_pattern)?;
        for (id, name) in own {
            // The game may have gained a species of that name since.
            let is_taken = draft.species.iter().any(|species| species.key() == Name::from(name).key());
            let name = if is_taken { format!("{name:.60} ({id})") } else { name.clone() };
            draft.species.push(pattern.renamed(name.into()));
            ids.species.push(*id);
        }
        Ok(Self::new(self.id, self.slug.clone(), self.revision, Rulebook::resolve(&draft)?, ids))
    }

    pub fn species_with_id(&self, id: RecordId) -> Option<SpeciesIx> {
        self.species_by_id.get(&id).copied()
    }

    pub fn skill_with_id(&self, id: RecordId) -> Option<SkillIx> {
        self.skills_by_id.get(&id).copied()
    }

    pub fn edition_with_id(&self, id: RecordId) -> Option<EditionIx> {
        self.ids.editions.iter().position(|&edition| edition == id).map(EditionIx::new)
    }

    pub fn habitat_with_id(&self, id: RecordId) -> Option<HabitatIx> {
        self.ids.habitats.iter().position(|&habitat| habitat == id).map(HabitatIx::new)
    }

    pub fn rule_with_id(&self, id: RecordId) -> Option<RuleIx> {
        self.ids.rules.iter().position(|&rule| rule == id).map(RuleIx::new)
    }

    pub fn species_id(&self, species: SpeciesIx) -> RecordId {
        self.ids.species[species.get()]
    }

    pub fn skill_id(&self, skill: SkillIx) -> RecordId {
        self.ids.skills[skill.get()]
    }
}
