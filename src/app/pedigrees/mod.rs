//! Questions about relatives, kinship and inbreeding.

pub mod herds;
pub mod inbreeding;
pub mod lineage;
pub mod management;
pub mod tables;

use crate::app::subject;

subject! {
    /// What the caller asks about relatives, pairs and whole herds.
    Session::pedigrees() -> Pedigrees
}
