//! The types of a stable: its animals, their births and their lives.

pub mod animal;
pub mod animal_input;
pub mod animal_list;
pub mod birth;
pub mod chronicle;
pub mod courtship;
pub mod life;
pub mod pairs;
pub mod playthrough;
pub mod stable;
