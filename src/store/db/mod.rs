//! Connections, statements and rows, whichever database is behind them.

mod bulk;
pub mod commits;
pub mod dump;
pub mod health;
mod lease;
pub mod migrations;
pub mod open;
pub mod paging;
pub mod pools;
pub mod sql;
mod wal;
