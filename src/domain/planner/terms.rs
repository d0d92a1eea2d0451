//! What a plan was asked for, beside its targets.

use serde::{Deserialize, Serialize};

use super::Request;
use crate::domain::game::{EditionIx, HabitatIx, Rulebook, SkillIx};
use crate::domain::names::list;

/// A longer list of habitats is cut short.
const NAMED_HABITATS: usize = 7;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Terms {
    /// The wanted skills of each wish.
    pub skills: Vec<Vec<SkillIx>>,
    pub edition: Option<EditionIx>,
    /// `None` is all of them.
    pub habitats: Option<Vec<HabitatIx>>,
}

impl Terms {
    pub fn of(request: &Request) -> Self {
        let skills = request.wishes().into_iter().map(|wish| wish.skills).collect();
        Self { skills, edition: request.edition, habitats: request.habitats.clone() }
    }

    /// `with Heal and Zap; in Cobi; catching in Oasis and Ice`, or `None` if nothing was asked for.
    pub fn describe(&self, book: &Rulebook) -> Option<String> {
        let skills = list(self.skills.iter().flatten().map(|&skill| &book[skill].name), "and");
        let habitats = self.habitats.as_ref().filter(|open| open.len() < book.habitats.len()).map(|open| {
            let more = (open.len() > NAMED_HABITATS).then(|| format!("{} more", open.len() - NAMED_HABITATS));
            let named = open.iter().take(NAMED_HABITATS).map(|&habitat| book[habitat].clone());
            match open.is_empty() {
                true => "catching nothing".into(),
                false => format!("catching in {}", list(named.chain(more), "and")),
            }
        });
        let parts = [
            (!skills.is_empty()).then(|| format!("with {skills}")),
            self.edition.map(|edition| format!("in {}", book[edition])),
            habitats,
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join("; ")).filter(|text| !text.is_empty())
    }
}

/// Terms by their names, which outlast edits to the game.
#[derive(Debug, Serialize, Deserialize)]
pub struct NamedTerms {
    pub skills: Vec<Vec<String>>,
    pub edition: Option<String>,
    pub habitats: Option<Vec<String>>,
}

impl NamedTerms {
    pub fn of(book: &Rulebook, terms: &Terms) -> Self {
        let names = |skills: &Vec<SkillIx>| skills.iter().map(|&skill| book[skill].name.clone()).collect();
        Self {
            skills: terms.skills.iter().map(names).collect(),
            edition: terms.edition.map(|edition| book[edition].clone()),
            habitats: terms
                .habitats
                .as_ref()
                .map(|open| open.iter().map(|&habitat| book[habitat].clone()).collect()),
        }
    }

    /// What the game no longer has is left out.
    pub fn found_in(&self, book: &Rulebook) -> Terms {
        let names = &book.names;
        let skills = |wanted: &Vec<String>| wanted.iter().filter_map(|name| names.skills.get(name)).collect();
        Terms {
            skills: self.skills.iter().map(skills).collect(),
            edition: self.edition.as_ref().and_then(|name| names.editions.get(name)),
            habitats: self
                .habitats
                .as_ref()
                .map(|open| open.iter().filter_map(|name| names.habitats.get(name)).collect()),
        }
    }
}
