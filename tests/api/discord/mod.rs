//! The bot, against a mock Discord on loopback that refuses what the real one is documented to refuse.

mod chat;
pub mod commands;
pub mod delivery;
pub mod members;
mod mock;
pub mod plans;
pub mod transports;
