//! One account's animals in one game.

use uuid::Uuid;

use super::life::named;

named!(
    /// What can be removed from a stable, by the name of its table.
    Removable { Animal = "animals", Birth = "births", Plan = "saved_plans" }
);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stable {
    pub id: Uuid,
    pub account: Uuid,
    pub game: Uuid,
    pub name: String,
    pub revision: i64,
    /// Whether everyone may read it.
    pub published: bool,
    /// For a read-only mirror, the instance where the stable is written.
    pub home: Option<Uuid>,
    /// Changes when a mirror is pulled anew, and so may have other content at the same revision.
    pub incarnation: i64,
    /// How many days have passed in it.
    pub day: i64,
    /// Holds back only the simulation.
    pub population_limit: u32,
    /// The last number that was offered as a tag.
    pub last_generated_tag: i64,
    /// The id of the edition that the owner plays, if they said.
    pub edition: Option<Uuid>,
    /// The ids of the habitats that are open to the owner; `None` is all of them.
    pub habitats: Option<Vec<Uuid>>,
}
