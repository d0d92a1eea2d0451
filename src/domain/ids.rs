//! A type for each kind of id, so that a stable's id cannot be passed where an animal's is meant.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// The id of one `Kind` of thing. It is shown, stored and sent as its UUID.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id<Kind>(Uuid, #[serde(skip)] PhantomData<Kind>);

macro_rules! id_types {
    ($($(#[$about:meta])* $name:ident of $kind:ident;)*) => {
        /// Types with no values, whose only use is to tell ids apart.
        pub mod kind {
            $(#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)] pub enum $kind {})*
        }
        $($(#[$about])* pub type $name = Id<kind::$kind>;)*
    };
}

id_types! {
    AccountId of Account;
    AnimalId of Animal;
    BirthId of Birth;
    BroodId of Brood;
    EventId of Event;
    GameId of Game;
    /// Of a whole database, as its peers know it in sync.
    InstanceId of Instance;
    InvitationId of Invitation;
    ProposalId of Proposal;
    /// Of a part of a game: an edition, a habitat, a family, a skill, a species or a rule.
    RecordId of Record;
    SavedPlanId of SavedPlan;
    StableId of Stable;
    TokenId of Token;
}

impl<Kind> Id<Kind> {
    /// Sorts before every real id.
    pub const NIL: Self = Self::from_u128(0);
    /// Sorts after every real id.
    pub const MAX: Self = Self::from_u128(u128::MAX);

    /// A new id. It is a UUID v7, so ids sort by age.
    pub fn generate() -> Self {
        Uuid::now_v7().into()
    }

    pub const fn from_u128(number: u128) -> Self {
        Self(Uuid::from_u128(number), PhantomData)
    }

    /// Reads an id where a user may give a name instead. Only the hyphenated form counts, so that
    /// 32 digits can still be a name.
    pub fn parse(text: &str) -> Option<Self> {
        Uuid::try_parse(text).ok().filter(|_| text.contains('-')).map(Self::from)
    }

    pub fn uuid(self) -> Uuid {
        self.0
    }
}

/// For a field that is left out of a record, and filled in after it has been read.
impl<Kind> Default for Id<Kind> {
    fn default() -> Self {
        Self::NIL
    }
}

impl<Kind> From<Uuid> for Id<Kind> {
    fn from(uuid: Uuid) -> Self {
        Self(uuid, PhantomData)
    }
}

impl<Kind> From<Id<Kind>> for Uuid {
    fn from(id: Id<Kind>) -> Self {
        id.0
    }
}

impl<Kind> FromStr for Id<Kind> {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Uuid::from_str(text).map(Self::from)
    }
}

impl<Kind> fmt::Display for Id<Kind> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

impl<Kind> fmt::Debug for Id<Kind> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}
