//! A stored game: a rulebook with a slug, a revision and the ids of its records.

use std::collections::HashMap;

use uuid::Uuid;

use super::{EditionIx, HabitatIx, RuleIx, Rulebook, SkillIx, SpeciesIx};

#[derive(Debug)]
pub struct Game {
    pub id: Uuid,
    pub slug: String,
    pub revision: i64,
    pub book: Rulebook,
    pub ids: GameIds,
    species_by_id: HashMap<Uuid, SpeciesIx>,
    skills_by_id: HashMap<Uuid, SkillIx>,
}

/// Each list is in the order of the rulebook's.
#[derive(Debug, Default)]
pub struct GameIds {
    pub editions: Vec<Uuid>,
    pub habitats: Vec<Uuid>,
    pub families: Vec<Uuid>,
    pub skills: Vec<Uuid>,
    pub species: Vec<Uuid>,
    pub rules: Vec<Uuid>,
}

impl Game {
    pub fn new(id: Uuid, slug: String, revision: i64, book: Rulebook, ids: GameIds) -> Self {
        let species_by_id = ids.species.iter().copied().zip((0..).map(SpeciesIx::new)).collect();
        let skills_by_id = ids.skills.iter().copied().zip((0..).map(SkillIx::new)).collect();
        Self { id, slug, revision, book, ids, species_by_id, skills_by_id }
    }

    pub fn species_with_id(&self, id: Uuid) -> Option<SpeciesIx> {
        self.species_by_id.get(&id).copied()
    }

    pub fn skill_with_id(&self, id: Uuid) -> Option<SkillIx> {
        self.skills_by_id.get(&id).copied()
    }

    pub fn edition_with_id(&self, id: Uuid) -> Option<EditionIx> {
        self.ids.editions.iter().position(|&edition| edition == id).map(EditionIx::new)
    }

    pub fn habitat_with_id(&self, id: Uuid) -> Option<HabitatIx> {
        self.ids.habitats.iter().position(|&habitat| habitat == id).map(HabitatIx::new)
    }

    pub fn rule_with_id(&self, id: Uuid) -> Option<RuleIx> {
        self.ids.rules.iter().position(|&rule| rule == id).map(RuleIx::new)
    }

    pub fn species_id(&self, species: SpeciesIx) -> Uuid {
        self.ids.species[species.get()]
    }

    pub fn skill_id(&self, skill: SkillIx) -> Uuid {
        self.ids.skills[skill.get()]
    }
}
