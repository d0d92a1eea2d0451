//! What a game's players call things, so that pages and instructions speak their language.

use serde::{Deserialize, Serialize};

use super::Rulebook;
use crate::domain::names::counted;

/// Each noun is a singular and a plural.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Words {
    pub monster: Option<[String; 2]>,
    pub skill: Option<[String; 2]>,
    pub stat: Option<[String; 2]>,
    pub habitat: Option<[String; 2]>,
    pub breed: Option<[String; 2]>,
    /// The verb, as in "to breed".
    pub to_breed: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Noun<'a> {
    pub one: &'a str,
    pub many: &'a str,
}

impl<'a> Noun<'a> {
    fn new(own: &'a Option<[String; 2]>, usual: [&'a str; 2]) -> Self {
        let [one, many] = own.as_ref().map_or(usual, |own| own.each_ref().map(String::as_str));
        Self { one, many }
    }

    /// `1 talent`, or `3 talents`.
    pub fn counted(self, count: usize) -> String {
        counted(count, self.one, self.many)
    }
}

impl Words {
    pub(super) fn all(&self) -> impl Iterator<Item = &String> {
        let nouns = [&self.monster, &self.skill, &self.stat, &self.habitat, &self.breed];
        nouns.into_iter().flatten().flatten().chain(&self.to_breed)
    }
}

impl Rulebook {
    pub fn monster_word(&self) -> Noun<'_> {
        let usual = if self.has_castes() { ["animal", "animals"] } else { ["monster", "monsters"] };
        Noun::new(&self.mechanics.words.monster, usual)
    }

    pub fn skill_word(&self) -> Noun<'_> {
        Noun::new(&self.mechanics.words.skill, ["skill", "skills"])
    }

    pub fn stat_word(&self) -> Noun<'_> {
        Noun::new(&self.mechanics.words.stat, ["stat", "stats"])
    }

    pub fn habitat_word(&self) -> Noun<'_> {
        let usual = if self.has_castes() { ["habitat", "habitats"] } else { ["world", "worlds"] };
        Noun::new(&self.mechanics.words.habitat, usual)
    }

    pub fn breed_word(&self) -> Noun<'_> {
        Noun::new(&self.mechanics.words.breed, ["breed", "breeds"])
    }

    pub fn verb_to_breed(&self) -> &str {
        self.mechanics.words.to_breed.as_deref().unwrap_or("breed")
    }
}
