//! broodbook is a breed and lineage service: it stores games and pedigrees, plans the cheapest breed
//! toward a monster, and records births.
//!
//! Programs use it through its GraphQL API and its command line. This library is that command line,
//! and [`run`] is all that it exports. `docs/architecture.md` is the map of what lies behind it.

mod app;
mod breeding;
mod cli;
mod deadline;
mod discord;
mod draw;
mod findings;
mod formats;
mod graphql;
mod model;
mod outbound;
mod parallel;
mod pedigree;
mod planner;
mod records;
mod review;
mod server;
mod sheet;
mod simulation;
mod store;
mod sync;
#[cfg(test)]
mod testing;
mod web;

pub use cli::run;
