//! Text to model and back.

pub mod rulebook;
pub mod saved_plan;
pub mod text;
