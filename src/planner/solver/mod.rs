//! Finds the cheapest plan and proves it. `docs/planner.md` explains the method.

mod effort;
mod flow;
mod graph;
mod plus;
mod pool;
mod prices;
mod problem;
mod realize;
mod search;
mod simplex;
mod species;
mod stage;
mod tokens;
mod walk;

pub use pool::Goal;
pub use problem::{MAX_SKILL_LINES, Problem, skill_lines};
pub use search::{Solution, least_costs, solve};
