//! One module for each page, or for a part that several share.

pub mod accounts;
pub mod animals;
pub mod editing;
pub mod games;
pub mod plans;
pub mod stables;
