//! What a pair yields. Look-ups, births, plans and the simulation all ask [`outcome`] in a synthesis game,
//! and a [`Breeder`]'s rules in a natural one, so they cannot disagree.

mod birth;
pub mod courtship;
mod descent;
mod dice;
pub mod individual;
pub mod lookup;
mod natural;
#[cfg(test)]
mod natural_tests;
mod outcome;
pub mod prospects;
mod recipes;
#[cfg(test)]
mod tests;

pub use birth::{
    Obstacle, Role, child, child_plus, draw_sex, learnable, may_be_parent, obstacles, obstacles_to_courtship,
};
pub use descent::{forebears, forebears_of_speakers, progeny};
pub use dice::Dice;
pub use natural::{Breeder, CLOSE_KIN, Mothers, draw_child, mothers, parents, unwillingness};
pub use outcome::{Pair, outcome};
pub use prospects::Prospect;
pub use recipes::{Group, Link, Recipe, recipes};
