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
mod dump;
mod events;
mod game_read;
mod game_write;
mod health;
mod history;
mod keys;
mod lineage;
mod open;
mod own_species;
mod paging;
mod proposals;
mod saved_plans;
mod sql;
mod stable_feed;
mod stables;
mod transfers;
mod upstreams;

pub use animal_list::{AnimalCursor, AnimalFilter, AnimalOrder, SortKey};
pub use animals::StoredAnimal;
pub use dump::{Column, TABLES};
pub use events::EventFilter;
pub use game_read::GameHead;
pub use health::Outage;
pub use history::Change;
pub use open::{DatabaseUrl, Store, newest_schema};
pub use paging::{Page, Window};
pub use proposals::{Proposal, ProposalFilter};
pub use saved_plans::StoredPlan;
pub use sql::Db;
pub use stable_feed::{Changed, Position};
pub use transfers::Transfer;
pub use upstreams::{Seen, Upstream};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Database(sqlx::Error),
    #[error("the database is from a newer release of broodbook; upgrade to open it")]
    FromNewerRelease,
    #[error(transparent)]
    Migration(sqlx::migrate::MigrateError),
    #[error("the database holds something that broodbook cannot have written: {0}")]
    Corrupt(String),
}

impl Error {
    pub fn outage(&self) -> Option<Outage> {
        let Self::Database(error) = self else { return None };
        Outage::of(error)
    }

    pub fn is_broken_constraint(&self) -> bool {
        matches!(self, Self::Database(sqlx::Error::Database(error)) if error.kind() != sqlx::error::ErrorKind::Other)
    }
}

pub type Result<T> = std::result::Result<T, Error>;
