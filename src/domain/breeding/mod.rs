//! What a pair yields. Look-ups, births, plans and the simulation all ask [`outcomes`], or a [`Breeder`]'s rules
//! in a game with castes, so they cannot disagree.

mod alternatives;
pub mod animal_checks;
mod birth;
pub mod chosen;
pub mod courtship;
mod descent;
mod dice;
pub mod drawn;
pub mod feelings;
pub mod individual;
pub mod litter;
pub mod lookup;
mod natural;
#[cfg(test)]
mod natural_tests;
pub mod outcome;
pub mod prospects;
pub mod recipes;
mod synthesis;
#[cfg(test)]
mod tests;

pub use self::alternatives::alternatives;
pub use self::birth::{
    Obstacle, Role, child, child_plus, draw_sex, learnable, may_be_parent, obstacles, obstacles_to_courtship,
};
pub use self::descent::{forebears, forebears_of_speakers, progeny};
pub use self::dice::Dice;
pub use self::natural::{
    Breeder, Mothers, draw_child, minds_kinship, mothers, shuns_as_close_kin, unwillingness,
};
pub use self::outcome::{Pair, extra_plus, gives, outcome, outcomes};
pub use self::prospects::Prospect;
pub use self::recipes::{Group, Link, Recipe, recipes};
pub use self::synthesis::{Bred, ChildChoice, ImpossibleYoung, Parent, chosen_child};
