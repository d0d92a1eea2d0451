//! One account's animals in one game.

mod animal;
mod born;
mod brood;
mod changes;
pub mod life;
mod playthrough;
mod stats;

pub use self::animal::{Animal, Birth, Origin, ParentRole, Parents, Sex, Status, Traits};
pub use self::born::Born;
pub use self::brood::{Brood, BroodState, Event, EventKind, Thought};
pub use self::changes::{BirthChanges, Training};
use self::life::named;
pub use self::life::{Activity, Departure, Facet, Interest, Life, Personality};
pub use self::playthrough::{HeldKey, Place, Playthrough, TickedGift};
pub use self::stats::{STAT_NAMES, Stats};
use crate::domain::ids::{AccountId, GameId, InstanceId, RecordId, StableId};

const USUAL_POPULATION_LIMIT: u32 = 1_000;

named!(
    /// What can be removed from a stable, by the name of its table.
    Removable { Animal = "animals", Birth = "births", Plan = "saved_plans" }
);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stable {
    pub id: StableId,
    pub account: AccountId,
    pub game: GameId,
    pub name: String,
    pub revision: i64,
    /// Whether everyone may read it.
    pub published: bool,
    /// For a read-only mirror, the instance where the stable is written.
    pub home: Option<InstanceId>,
    /// Changes when a mirror is pulled anew, and so may have other content at the same revision.
    pub incarnation: i64,
    /// How many days have passed in it.
    pub day: i64,
    /// Passing days breed no animals beyond this number. A user may still add more.
    pub population_limit: u32,
    /// The last number that was offered as a tag.
    pub last_generated_tag: i64,
    /// The id of the edition that the owner plays, if they said.
    pub edition: Option<RecordId>,
    /// The ids of the habitats that are open to the owner; `None` is all of them.
    pub habitats: Option<Vec<RecordId>>,
    pub playthrough: Playthrough,
}

impl Stable {
    /// An empty stable that is not saved yet, and has no name.
    pub fn blank(account: AccountId, game: GameId) -> Self {
        Self {
            id: StableId::generate(),
            account,
            game,
            name: String::new(),
            revision: 1,
            published: false,
            home: None,
            incarnation: 0,
            day: 0,
            population_limit: USUAL_POPULATION_LIMIT,
            last_generated_tag: 0,
            edition: None,
            habitats: None,
            playthrough: Playthrough::default(),
        }
    }
}
