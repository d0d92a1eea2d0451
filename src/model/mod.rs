//! Plain types for games, stables and animals. They know nothing of storage or of any door.

mod animal;
pub mod draft;
mod game;
pub mod names;
mod resolve;
mod rulebook;
mod settings;
mod stable;
mod stats;

pub use animal::{Animal, Birth, Parents, Sex, Status, Traits};
pub use game::{Game, GameIds};
pub use names::UnknownName;
pub use resolve::Fault;
pub use rulebook::{
    EditionIx, Family, FamilyIx, HabitatIx, Rule, RuleIx, Rulebook, Side, Sighting, Skill, SkillIx, Species,
    SpeciesIx,
};
pub use settings::{BirthSettings, PlusBonus, StatSettings};
pub use stable::Stable;
pub use stats::{STAT_NAMES, Stats};
