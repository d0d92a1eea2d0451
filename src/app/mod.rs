//! One function for each thing that a user can do: permission, transaction and cache.
//!
//! Doors call a [`Session`], and hold no rule of their own.

mod access;
mod accounts;
mod animal_edits;
mod animal_input;
mod animal_search;
mod animals;
mod births;
mod builtin;
mod compute;
mod copies;
mod days;
mod discord;
mod encounters;
mod error;
mod games;
mod herds;
mod inbreeding;
pub mod limits;
mod lineage;
mod litters;
mod lives;
mod offers;
mod plan_query;
mod plans;
mod play;
mod raws;
mod releases;
mod saved_plans;
mod sheets;
mod stables;
mod studbooks;
mod write;

use std::sync::Arc;

use jiff::Timestamp;

pub use self::access::Caller;
pub use self::animal_edits::AnimalEdit;
pub use self::animal_input::{NewAnimal, StatsInput};
pub use self::births::{BirthOrder, Observed};
pub use self::discord::DiscordPlace;
pub use self::encounters::{EncounterOrder, Encountered};
pub use self::error::{Code, Error, Result, UserError};
pub use self::games::Imported;
pub use self::herds::{Mate, MateQuery, MateRanking};
pub use self::lineage::Pairing;
pub use self::lives::LifeEdit;
pub use self::offers::PlanOffer;
pub use self::plan_query::PlanQuery;
pub use self::plans::{GamePlan, Planned};
pub use self::play::Played;
pub use self::saved_plans::SavedPlan;
pub use self::sheets::read_plan_offline;
pub use self::stables::{StableSettings, StableView};
pub use self::studbooks::{ImportOrder, ImportProgress, ImportReport, inbreeding_of_file};
use crate::store::Store;
pub use crate::store::{
    AnimalCursor, AnimalFilter, AnimalOrder, DatabaseUrl, EventFilter, Page, SortKey, Window,
};

/// The slug of the game that is meant where none is named.
pub const DEFAULT_GAME: &str = "dwm2";

/// The slug of the game of a stable that an import creates, where none is named.
const STUDBOOK_GAME: &str = "studbook";

pub struct App {
    store: Store,
    games: games::Cache,
    herds: herds::Cache,
    compute: compute::Pool,
}

/// The app, as one caller may use it.
#[derive(Clone)]
pub struct Session {
    app: Arc<App>,
    caller: Caller,
}

impl App {
    /// Migrates the database, and installs or updates the built-in games.
    pub async fn open(url: &DatabaseUrl) -> Result<Arc<Self>> {
        let store = Store::open(url).await?;
        let app = Arc::new(Self {
            store,
            games: Default::default(),
            herds: Default::default(),
            compute: compute::Pool::new(),
        });
        for (slug, source) in builtin::GAMES {
            app.install_builtin(slug, source).await?;
        }
        app.upgrade_stables().await?;
        Ok(app)
    }

    pub fn session(self: &Arc<Self>, caller: Caller) -> Session {
        Session { app: self.clone(), caller }
    }

    /// Fails if the database does not answer.
    pub async fn check_health(&self) -> Result<()> {
        Ok(self.store.ping().await?)
    }

    pub async fn close(&self) {
        self.store.close().await;
    }
}

/// To the millisecond, as it is stored.
fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
