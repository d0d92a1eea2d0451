//! The types of a game: its species, skills, rules and history.

pub mod audit;
mod body;
pub mod caste;
pub mod game;
mod guide;
pub mod history;
mod mechanics;
pub mod recipe;
pub mod skill;
pub mod species;
