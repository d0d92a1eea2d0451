//! Who descends from whom, and how much they have in common. `docs/lineage.md` defines the measures.
//!
//! Nothing here recurses, because a pedigree can be very deep.

mod ancestry;
mod assignment;
mod completeness;
mod diversity;
mod graph;
mod herd;
mod inbreeding;
mod kin;
mod kinship;
mod lanes;
mod lineage;
mod matches;
mod relationship;
#[cfg(test)]
mod tests;

pub use self::completeness::Completeness;
pub use self::diversity::{Cohort, Diversity};
pub use self::graph::{Couple, Pedigree, loops};
pub use self::herd::{Ages, Herd, Kind, Member, Pool};
pub use self::kin::Kin;
pub use self::kinship::{Contribution, Group};
pub use self::lineage::{Direction, Lineage, Link, Relative};
pub use self::matches::{HerdPair, Matchmaker, Mate, MateQuery, MateRanking, Mates, Pairings, rounded};
pub use self::relationship::Kinship;
