//! One module for each page, or for a part that several share.

pub mod add;
pub mod animal;
pub mod animal_edit;
pub mod breed;
pub mod check;
mod creature;
pub mod days;
pub mod herd;
pub mod home;
pub mod import;
pub mod pair;
mod plan_form;
mod plan_view;
pub mod planner;
mod recipes;
mod relatives;
pub mod saved_plans;
pub mod settings;
pub mod sign_in;
pub mod skill;
pub mod species;
mod stable;
pub mod stables;
