//! How a game breeds, stated one mechanic at a time, and the questions that other code asks about that.
//!
//! These types are stored and sent as JSON. A field that is added needs a default, and none may be skipped,
//! because the parsed default game is stored in a format that cannot.

use serde::{Deserialize, Serialize};

use super::{Draws, Rulebook, Side, Words};
use crate::domain::stable::Sex;
use crate::domain::stable::life::named;

named!(
    /// Which sexes a game's animals have.
    Sexes { None = "none", Two = "two", Castes = "castes" }
);

named!(
    /// How the species of a child is found. Who picks it follows from that: the rules, the player, or chance.
    ChildRules { OrderedPair = "ordered_pair", Offer = "offer", MeanPower = "mean_power", Castes = "castes" }
);

named!(
    /// Which of its parents' skills a child gets.
    Inheritance { None = "none", SkillLines = "skill_lines", Chosen = "chosen", Drawn = "drawn" }
);

named!(
    /// What an animal gains beside skills.
    Levels { None = "none", Level = "level", LevelAndPlus = "level_and_plus" }
);

named!(
    /// Whether days pass in a stable.
    Time { None = "none", Days = "days" }
);

named!(
    /// A set of mechanics that has a name. The API and the database also sort every game under one of the two.
    Preset { Synthesis = "synthesis", Natural = "natural" }
);

/// Whether a birth uses its parents up is a mechanic too. It is kept in [`super::BirthSettings`], where the
/// first release has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mechanics {
    pub sexes: Sexes,
    pub child: ChildRules,
    pub inheritance: Inheritance,
    pub levels: Levels,
    pub time: Time,
    /// The ranks that species may have, from the lowest.
    pub ranks: Vec<String>,
    /// The odds of drawn inheritance, and `None` with any other.
    pub draws: Option<Draws>,
    pub words: Words,
    /// How the rulebook reads what its sources leave open. Every plan repeats these sentences.
    pub assumptions: Vec<String>,
}

impl Default for Mechanics {
    fn default() -> Self {
        Preset::Synthesis.into()
    }
}

impl From<Preset> for Mechanics {
    fn from(preset: Preset) -> Self {
        let (sexes, child, inheritance, levels, time) = match preset {
            Preset::Synthesis => (
                Sexes::Two,
                ChildRules::OrderedPair,
                Inheritance::SkillLines,
                Levels::LevelAndPlus,
                Time::None,
            ),
            Preset::Natural => {
                (Sexes::Castes, ChildRules::Castes, Inheritance::None, Levels::None, Time::Days)
            }
        };
        Self {
            sexes,
            child,
            inheritance,
            levels,
            time,
            ranks: Vec::new(),
            draws: None,
            words: Words::default(),
            assumptions: Vec::new(),
        }
    }
}

impl Mechanics {
    pub fn has_castes(&self) -> bool {
        self.child == ChildRules::Castes
    }

    pub fn nearest_preset(&self) -> Preset {
        if self.has_castes() { Preset::Natural } else { Preset::Synthesis }
    }

    /// `None` for a preset, which is stored and sent by its name alone, as the first release reads it.
    pub fn unless_preset(&self) -> Option<&Self> {
        (*self != self.nearest_preset().into()).then_some(self)
    }

    /// Each mechanic's key in a rulebook, with its value.
    pub fn axes(&self) -> [(&'static str, &'static str); 5] {
        [
            ("sexes", self.sexes.as_str()),
            ("child", self.child.as_str()),
            ("inheritance", self.inheritance.as_str()),
            ("levels", self.levels.as_str()),
            ("time", self.time.as_str()),
        ]
    }
}

impl Rulebook {
    /// Whether its species have castes, whose rules give litters by chance. If not, a pair has one child.
    pub fn has_castes(&self) -> bool {
        self.mechanics.has_castes()
    }

    pub fn has_sexes(&self) -> bool {
        self.mechanics.sexes != Sexes::None
    }

    /// Whether every animal is male or female, and a pair needs one of each.
    pub fn has_two_sexes(&self) -> bool {
        self.mechanics.sexes == Sexes::Two
    }

    /// The sex that is stored for an animal which is said to have this one.
    pub fn stored_sex(&self, given: Sex) -> Sex {
        if self.has_sexes() { given } else { Sex::Neuter }
    }

    pub fn uses_up_parents(&self) -> bool {
        self.birth.consumes_parents
    }

    /// Whether it matters which parent is the base.
    pub fn has_ordered_pairs(&self) -> bool {
        self.mechanics.child == ChildRules::OrderedPair
    }

    /// Whether the player picks the child from an offer.
    pub fn has_offers(&self) -> bool {
        self.mechanics.child == ChildRules::Offer
    }

    pub fn has_powers(&self) -> bool {
        self.mechanics.child == ChildRules::MeanPower
    }

    /// Whether some rule asks who a parent's own parents were.
    pub fn asks_for_grandparents(&self) -> bool {
        self.has_offers()
            && self
                .rules
                .iter()
                .flat_map(|rule| [rule.base, rule.mate])
                .any(|side| matches!(side, Side::ChildOf(_)))
    }

    pub fn has_skills(&self) -> bool {
        self.mechanics.inheritance != Inheritance::None
    }

    /// Whether skills are learned with levels. Otherwise an animal has those that it was born or caught with.
    pub fn has_skill_lines(&self) -> bool {
        self.mechanics.inheritance == Inheritance::SkillLines
    }

    /// Whether the player picks the skills that a child keeps.
    pub fn has_chosen_skills(&self) -> bool {
        self.mechanics.inheritance == Inheritance::Chosen
    }

    /// The odds by which skills and stats pass, if they pass by chance.
    pub fn draws(&self) -> Option<&Draws> {
        self.mechanics.draws.as_ref()
    }

    /// The name of the item with which an egg inherits all that it can hold, if the game has one.
    pub fn boost(&self) -> Option<&str> {
        self.draws()?.boost.as_deref()
    }

    /// The name of the item that changes an animal's sex, if the game has one.
    pub fn sex_changer(&self) -> Option<&str> {
        self.draws()?.sex_changer.as_deref().filter(|_| self.has_sexes())
    }

    /// Whether a plan counts eggs, of which only some have what is wanted.
    pub fn counts_eggs(&self) -> bool {
        self.draws().is_some()
    }

    /// A plan file has no way to say what is left to chance.
    pub fn has_plan_files(&self) -> bool {
        !self.has_castes() && !self.counts_eggs()
    }

    /// Whether its mechanics are one of the presets, whose texts and files the first release has fixed.
    pub fn is_preset(&self) -> bool {
        self.mechanics.unless_preset().is_none()
    }

    /// `stat` is a position in [`crate::domain::stable::STAT_NAMES`].
    pub fn has_stat(&self, stat: usize) -> bool {
        !self.has_castes() && self.draws().is_none_or(|draws| draws.has_stat(stat))
    }

    pub fn has_levels(&self) -> bool {
        self.mechanics.levels != Levels::None
    }

    /// Whether a newborn must be raised before it can breed.
    pub fn has_breeding_level(&self) -> bool {
        self.birth.min_level > 1
    }

    pub fn has_plus(&self) -> bool {
        self.mechanics.levels == Levels::LevelAndPlus
    }

    /// Over the link a child inherits only its base's plus, so a link needs both of those.
    pub fn has_link(&self) -> bool {
        self.has_ordered_pairs() && self.has_plus()
    }

    pub fn passes_days(&self) -> bool {
        self.mechanics.time == Time::Days
    }

    /// Plans for litters cannot be followed birth by birth.
    pub fn can_save_plans(&self) -> bool {
        !self.has_castes()
    }
}
