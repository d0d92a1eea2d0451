//! The bot, against a mock Discord on loopback that refuses what the real one is documented to refuse.

pub mod chat;
mod commands;
mod community;
mod delivery;
mod members;
pub mod mock;
mod plans;
mod playthrough;
mod transports;

pub const GROUPS: &[crate::Group] = &[
    ("discord::commands", commands::TESTS, crate::BOTH),
    ("discord::community", community::TESTS, crate::BOTH),
    ("discord::delivery", delivery::TESTS, crate::SQLITE),
    ("discord::members", members::TESTS, crate::BOTH),
    ("discord::plans", plans::TESTS, crate::BOTH),
    ("discord::playthrough", playthrough::TESTS, crate::BOTH),
    ("discord::transports", transports::TESTS, crate::SQLITE),
];
