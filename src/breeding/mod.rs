//! What a pair yields. Look-ups, births and plans all ask [`outcome`], so they cannot disagree.

mod birth;
mod outcome;
mod recipes;
#[cfg(test)]
mod tests;

pub use birth::{Obstacle, Role, child, child_plus, draw_sex, learnable, may_be_parent, obstacles};
pub use outcome::{Outcome, Pair, outcome, outcomes};
pub use recipes::{Group, Link, Recipe, recipes};
