//! Skills.

use std::sync::Arc;

use async_graphql::{ID, Object};

use super::species::Species;
use crate::domain;
use crate::domain::game::{Game, SkillIx};
use crate::doors::graphql::values::Stats;

pub struct Skill(pub Arc<Game>, pub SkillIx);

impl Skill {
    pub fn list(game: &Arc<Game>, skills: impl IntoIterator<Item = SkillIx>) -> Vec<Self> {
        skills.into_iter().map(|skill| Self(game.clone(), skill)).collect()
    }

    fn facts(&self) -> &domain::game::Skill {
        &self.0.book[self.1]
    }

    fn those(&self, keep: impl Fn(&domain::game::Skill) -> bool) -> Vec<Self> {
        Self::list(&self.0, self.0.book.current_skills().filter(|&skill| keep(&self.0.book[skill])))
    }
}

/// Something that a monster can learn.
#[Object]
impl Skill {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.skill_id(self.1).into()
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.facts().name
    }

    /// The level from which it can be learned.
    async fn level(&self) -> u8 {
        self.facts().level
    }

    /// Where skills pass by chance, how often an egg gains it at random, beside the other skills.
    async fn weight(&self) -> u16 {
        self.facts().weight
    }

    /// What else the game notes of it.
    async fn about(&self) -> Option<&str> {
        self.facts().about.as_deref()
    }

    /// The stats that a monster needs to learn it.
    async fn stats(&self) -> Stats {
        self.facts().stats.into()
    }

    /// The skill that it replaces. A child inherits only the first of such a line.
    async fn upgrades_from(&self) -> Option<Skill> {
        Some(Self(self.0.clone(), self.facts().upgrades?))
    }

    /// The skills that replace it.
    async fn upgrades_to(&self) -> Vec<Skill> {
        self.those(|skill| skill.upgrades == Some(self.1))
    }

    /// The skills that, known together, lead to it.
    async fn combines_from(&self) -> Vec<Skill> {
        Self::list(&self.0, self.facts().combines.iter().copied())
    }

    /// The skills of which it is an ingredient.
    async fn combines_into(&self) -> Vec<Skill> {
        self.those(|skill| skill.combines.contains(&self.1))
    }

    /// The species that have it, or its upgrade line, by nature.
    async fn species(&self) -> Vec<Species> {
        let book = &self.0.book;
        let line = self.facts().first_of_line;
        Species::list(&self.0, book.current_species().filter(|&species| book.has_by_nature(species, line)))
    }
}
