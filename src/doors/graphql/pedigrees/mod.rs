//! The types that answer questions about relatives and kinship.

pub mod herd;
pub mod kinship;
pub mod management;
pub mod relatives;
