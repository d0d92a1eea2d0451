//! All the SQL, written once for SQLite and Postgres.
//!
//! A read that takes an account finds what is in its stables, and in published ones.

mod accounts;
mod animal_list;
mod animals;
mod births;
mod broods;
mod bulk;
mod castes;
mod discord;
mod events;
mod game_read;
mod game_write;
mod keys;
mod lineage;
mod open;
mod own_species;
mod paging;
mod saved_plans;
mod sql;
mod stables;

pub use animal_list::{AnimalCursor, AnimalFilter, AnimalOrder, SortKey};
pub use animals::StoredAnimal;
pub use events::EventFilter;
pub use game_read::GameHead;
pub use open::{DatabaseUrl, Store};
pub use paging::{Page, Window};
pub use saved_plans::StoredPlan;
pub use sql::Db;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error("the database is from a newer release of broodbook; upgrade to open it")]
    FromNewerRelease,
    #[error(transparent)]
    Migration(sqlx::migrate::MigrateError),
    #[error("the database holds something that broodbook cannot have written: {0}")]
    Corrupt(String),
}

pub type Result<T> = std::result::Result<T, Error>;
