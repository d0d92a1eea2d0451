//! The solver for games in which every breed is certain. It finds the cheapest tree of breeds, and proves that it is the cheapest.
//!
//! Begin with `search`, which calls all the rest. `docs/planner.md` explains the method, and
//! `docs/internals/solver.md` follows one request through these files.

mod budget;
mod first_graph;
mod first_plan;
mod flow;
mod graph;
pub mod order;
mod priced_graph;
mod prices;
mod problem;
mod realize;
mod refine;
mod search;
pub mod sets;
mod shortlist;
mod simplex;
mod ties;
mod walk;

pub use self::problem::{MAX_SKILL_LINES, Problem, Variant, skill_lines};
pub use self::search::{Gain, Solution, improve, least_costs, solve};
pub use self::shortlist::Aim;

/// The solver's keys are its own numbers, so its maps need no random seed. It looks keys up and never
/// iterates over them, so no plan depends on their order.
type LookupMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;
