//! What happens in a stable as its days pass.

use serde::{Deserialize, Serialize};

use super::life::named;
use super::{Activity, Animal};
use crate::domain::game::Caste;
use crate::domain::ids::{AnimalId, BirthId, BroodId, EventId, RecordId, StableId};

named!(BroodState {
    Carried = "carried",
    Unfertilised = "unfertilised",
    Laid = "laid",
    Born = "born",
    Rotted = "rotted",
    Lost = "lost",
});

impl BroodState {
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Carried | Self::Unfertilised | Self::Laid)
    }
}

/// A pregnancy or a clutch.
/// A feed holds it as JSON, so a field that is added needs a default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Brood {
    #[serde(skip)]
    pub id: BroodId,
    #[serde(skip)]
    pub stable: StableId,
    pub state: BroodState,
    /// The parent whose rule it follows, of whatever sex.
    pub mother: AnimalId,
    pub mate: Option<AnimalId>,
    /// The mother, or the mate in whom she has placed it.
    pub carrier: AnimalId,
    pub host: Option<AnimalId>,
    /// `None` until it is fertilised.
    pub species: Option<RecordId>,
    pub size: u32,
    pub start_day: i64,
    /// `None` for live young.
    pub laying_day: Option<i64>,
    /// When it is born, or rots if it is unfertilised.
    pub due_day: i64,
    pub birth: Option<BirthId>,
}

impl Brood {
    /// All who have a part in it.
    pub fn animals(&self) -> impl Iterator<Item = AnimalId> {
        [Some(self.mother), self.mate, Some(self.carrier), self.host].into_iter().flatten()
    }
}

named!(EventKind {
    Paired = "paired",
    Parted = "parted",
    Mated = "mated",
    Conceived = "conceived",
    Laid = "laid",
    Fertilised = "fertilised",
    Rotted = "rotted",
    Lost = "lost",
    GaveBirth = "gave birth",
    Hatched = "hatched",
    Weaned = "weaned",
    GrewUp = "grew up",
    DiedOfAge = "died of age",
    DiedAsHost = "died as host",
    Chilled = "chilled",
    Overheated = "overheated",
});

named!(Thought { Good = "good", Bad = "bad" });

/// A feed holds it as JSON, so a field that is added needs a default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    #[serde(skip)]
    pub id: EventId,
    pub day: i64,
    pub kind: EventKind,
    pub animal: AnimalId,
    /// Its mate, partner or host.
    pub other: Option<AnimalId>,
    pub brood: Option<BroodId>,
    /// Of eggs or young.
    pub count: Option<u32>,
    pub thought: Option<Thought>,
    pub activity: Option<Activity>,
    pub witnessed: bool,
}

impl Event {
    /// Whether it is the end of unfertilised eggs with a soft shell. `mother` is its animal.
    pub fn is_shrivelling(&self, mother: &Animal) -> bool {
        self.kind == EventKind::Rotted && mother.caste().is_some_and(Caste::has_soft_eggs)
    }
}
