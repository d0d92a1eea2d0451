//! All the SQL, written once for SQLite and Postgres.
//!
//! A read that takes an account finds what is in its stables, and in published ones.

mod accounts;
pub mod db;
mod discord;
pub mod games;
mod invitations;
mod marks;
mod news;
pub mod stables;
pub mod sync;
mod turns;

pub use self::db::commits::commits;
pub use self::db::dump::{Column, TABLES};
pub use self::db::health::Outage;
pub use self::db::migrations::newest_schema;
pub use self::db::open::DatabaseUrl;
pub use self::db::paging::{Page, Window};
pub use self::db::pools::Store;
pub use self::db::sql::{Reader, Transaction};
pub use self::games::history::Change;
pub use self::games::read::GameHead;
pub use self::marks::{Mark, Watched};
pub use self::stables::animal_list::{AnimalCursor, AnimalFilter, AnimalOrder, SortKey};
pub use self::stables::animals::StoredAnimal;
pub use self::stables::events::EventFilter;
pub use self::stables::imports::LastImport;
pub use self::stables::saved_plans::StoredPlan;
pub use self::sync::proposals::{Proposal, ProposalFilter};
pub use self::sync::stable_feed::{Changed, Position};
pub use self::sync::transfers::Transfer;
pub use self::sync::upstreams::{Seen, Upstream};
pub use self::turns::{Party, Portion, Turn, Turns};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Database(sqlx::Error),
    #[error("the database is from a newer release of broodbook; upgrade to open it")]
    FromNewerRelease,
    #[error(
        "the database needs migrating, which this role may not do; run any command once as the tables' owner ({0})"
    )]
    MayNotMigrate(sqlx::Error),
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
