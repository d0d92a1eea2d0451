//! The Discord door.
