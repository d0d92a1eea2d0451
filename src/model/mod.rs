//! Plain types for games, stables and animals. They know nothing of storage or of any door.

mod account;
mod animal;
mod born;
mod brood;
mod caste;
pub mod caste_check;
pub mod draft;
mod game;
mod life;
pub mod names;
mod notes;
mod resolve;
mod rulebook;
mod settings;
mod stable;
mod stats;

pub use account::{Account, ProposalState, Role, Token};
pub use animal::{Animal, Birth, Origin, ParentRole, Parents, Sex, Status, Traits};
pub use born::Born;
pub use brood::{Brood, BroodState, Event, EventKind, Thought};
pub use caste::{
    Ability, BodyPart, Caste, DAYS_PER_YEAR, Eggs, Host, OffspringRule, SpeciesName, Temperament, is_default,
};
pub use game::{Game, GameIds};
pub use life::{Activity, Facet, Interest, Life, Personality};
pub use names::UnknownName;
pub use notes::{Formula, Growth, Notes};
pub use resolve::Fault;
pub use rulebook::{
    EditionIx, Family, FamilyIx, HabitatIx, Rule, RuleIx, Rulebook, Side, Sighting, Skill, SkillIx, Species,
    SpeciesIx,
};
pub use settings::{BirthSettings, Kind, PlusBonus, StatSettings};
pub use stable::{Removable, Stable};
pub use stats::{STAT_NAMES, Stats};
