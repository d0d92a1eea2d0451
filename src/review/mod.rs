//! What is doubtful in one game, and what differs between two.

mod audit;
mod diff;

pub use audit::{Ambiguity, Audit, Flaw, audit};
pub use diff::{Diff, MAX_DIFFERING_PAIRS, PairOutcomes, diff};
