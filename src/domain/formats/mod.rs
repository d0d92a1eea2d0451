//! Text to model and back.

pub mod backup;
pub mod battery_save;
pub mod game_dump;
pub mod monster_data;
pub mod packing;
pub mod raws;
pub mod roster;
pub mod rulebook;
pub mod saved_plan;
pub mod studbook;
pub mod text;
