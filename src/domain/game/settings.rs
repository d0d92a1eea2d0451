//! The numbers that govern a birth.

use serde::{Deserialize, Serialize};

use super::{Inheritance, Levels, Mechanics};

/// How a game turns two parents into a child, apart from the child's species.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BirthSettings {
    /// The level from which a monster can breed.
    pub min_level: u8,
    pub max_level: u8,
    pub max_plus: u8,
    /// How far each plus raises a monster's level cap.
    pub levels_per_plus: u8,
    /// How many skills a monster can know at once.
    pub max_skills: u8,
    pub consumes_parents: bool,
    /// Rising in both columns.
    pub plus_bonuses: Vec<PlusBonus>,
    pub stats: StatSettings,
}

/// The plus that a child gains when its parents' levels add up to `level_sum` or more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlusBonus {
    pub level_sum: u16,
    pub bonus: u8,
}

/// How a child's stats follow from its parents'.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatSettings {
    pub max: u16,
    /// The sum of the parents' stat is divided by this.
    pub divisor: u8,
    /// Extra when both parents are at their level cap.
    pub capped_percent: u8,
    /// Extra when both parents have `even_plus_from` or more, and their pluses have an even sum.
    pub even_plus_percent: u8,
    pub even_plus_from: u8,
    /// Extra over the link.
    pub link_percent: u8,
}

impl BirthSettings {
    /// What holds where a rulebook with these mechanics says nothing.
    pub fn usual(mechanics: &Mechanics) -> Self {
        let mut usual = Self::default();
        if mechanics.levels != Levels::LevelAndPlus {
            usual.max_plus = 0;
            usual.plus_bonuses.clear();
        }
        if mechanics.levels == Levels::None {
            usual.max_level = 1;
        }
        if mechanics.inheritance == Inheritance::None {
            usual.max_skills = 0;
        }
        usual.consumes_parents = !mechanics.has_castes() && mechanics.inheritance != Inheritance::Drawn;
        usual
    }

    pub fn plus_bonus(&self, level_sum: u16) -> u8 {
        let reached = self.plus_bonuses.iter().rfind(|step| step.level_sum <= level_sum);
        reached.map_or(0, |step| step.bonus)
    }

    pub fn level_cap(&self, species_cap: u8, plus: u8) -> u8 {
        let raised = species_cap.saturating_add(self.levels_per_plus.saturating_mul(plus));
        raised.min(self.max_level)
    }
}

impl Default for BirthSettings {
    fn default() -> Self {
        Self {
            min_level: 1,
            max_level: 99,
            max_plus: 99,
            levels_per_plus: 0,
            max_skills: 8,
            consumes_parents: true,
            plus_bonuses: vec![PlusBonus { level_sum: 0, bonus: 1 }],
            stats: StatSettings {
                max: 999,
                divisor: 2,
                capped_percent: 0,
                even_plus_percent: 0,
                even_plus_from: 0,
                link_percent: 0,
            },
        }
    }
}
