//! The pages on which plans are found, checked and followed.

pub mod check;
mod openings;
pub mod plan_form;
mod plan_view;
pub mod planner;
pub mod saved_plans;
mod steps;
