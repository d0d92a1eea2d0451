//! A stored game: a rulebook with a slug, a revision and the ids of its records.

use std::collections::HashMap;

use uuid::Uuid;

use super::draft::{Draft, Name, Record};
use super::{EditionIx, Fault, HabitatIx, RuleIx, Rulebook, SkillIx, SpeciesIx};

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
#[derive(Debug, Clone, Default)]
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

    /// The game as one stable sees it: with that stable's own species, which take after the first.
    pub fn with_own_species(&self, own: &[(Uuid, String)]) -> Result<Self, Vec<Fault>> {
        let (mut draft, mut ids) = (Draft::of(&self.book), self.ids.clone());
        let no_pattern = || vec![Fault { line: 0, message: "the game has no species".into() }];
        let pattern = draft.species.first().cloned().ok_or_else(no_pattern)?;
        for (id, name) in own {
            // The game may have gained a species of that name since.
            let is_taken = draft.species.iter().any(|species| species.key() == Name::from(name).key());
            let name = if is_taken { format!("{name:.60} ({id})") } else { name.clone() };
            draft.species.push(pattern.renamed(name.into()));
            ids.species.push(*id);
        }
        Ok(Self::new(self.id, self.slug.clone(), self.revision, Rulebook::new(&draft)?, ids))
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
