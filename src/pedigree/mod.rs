//! Who descends from whom, and how much they have in common. `docs/lineage.md` defines the measures.
//!
//! Nothing here recurses, because a pedigree can be very deep.

mod completeness;
mod graph;
mod herd;
mod inbreeding;
mod kin;
mod kinship;
mod lineage;
mod relationship;
#[cfg(test)]
mod tests;

pub use completeness::Completeness;
pub use graph::{Couple, Pedigree, loops};
pub use herd::{Herd, Member, Pool};
pub use kin::Kin;
pub use lineage::{Direction, Lineage, Link, Relative};
pub use relationship::Kinship;
