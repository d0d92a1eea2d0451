//! One function for each thing that a user can do: permission, transaction and cache.
//!
//! Doors call a [`Session`], and hold no rule of their own.

mod access;
mod accounts;
mod animal_edits;
mod animal_input;
mod animal_search;
mod animals;
mod backup;
mod births;
mod builtin;
mod compute;
mod copies;
mod days;
mod discord;
mod encounters;
mod error;
mod game_edits;
mod game_write;
mod games;
mod herds;
mod history;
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
mod record_edits;
mod releases;
mod rule_edits;
mod saved_plans;
mod sheets;
mod stables;
mod studbooks;
mod sync;
mod upgrades;
mod uploads;
mod write;

use std::sync::Arc;

use jiff::Timestamp;

pub use self::access::Caller;
pub use self::animal_edits::AnimalEdit;
pub use self::animal_input::{NewAnimal, StatsInput};
pub use self::backup::{back_up, restore};
pub use self::births::{BirthOrder, Observed};
pub use self::discord::DiscordPlace;
pub use self::encounters::{EncounterOrder, Encountered};
pub use self::error::{Code, Error, Result, UserError};
pub use self::game_edits::{EditBasis, GameEdit, read_game_file};
pub use self::game_write::Edited;
pub use self::herds::{Mate, MateQuery, MateRanking};
pub use self::lineage::Pairing;
pub use self::lives::LifeEdit;
pub use self::offers::{PlanOffer, plan_fingerprint};
pub use self::plan_query::PlanQuery;
pub use self::plans::{GamePlan, Planned};
pub use self::play::Played;
pub use self::record_edits::{Place, SkillEdit, SpeciesEdit};
pub use self::rule_edits::{Mother, OffspringRuleEdit, RuleEdit};
pub use self::saved_plans::SavedPlan;
pub use self::sheets::read_plan_offline;
pub use self::stables::{StableSettings, StableView};
pub use self::studbooks::{ImportOrder, ImportProgress, ImportReport, inbreeding_of_file};
pub use self::sync::{Choice, FeedPage, Mirrored, Peer, PulledGame, Pushed, StablePosition, UpstreamStatus};
use crate::store::Store;
pub use crate::store::{
    AnimalCursor, AnimalFilter, AnimalOrder, Change, DatabaseUrl, EventFilter, Page, Proposal, SortKey,
    Window,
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
    uploads: uploads::Uploads,
    quota: limits::Quota,
}

/// The app, as one caller may use it in one request.
#[derive(Clone)]
pub struct Session {
    app: Arc<App>,
    caller: Caller,
    share: Arc<compute::Share>,
}

impl App {
    /// Migrates the database, and installs or updates the built-in games.
    pub async fn open(url: &DatabaseUrl, quota: limits::Quota) -> Result<Arc<Self>> {
        let store = Store::open(url).await?;
        let app = Arc::new(Self {
            store,
            games: Default::default(),
            herds: Default::default(),
            compute: compute::Pool::new(),
            uploads: Default::default(),
            quota,
        });
        for (slug, source) in builtin::GAMES {
            app.install_builtin(slug, source).await?;
        }
        app.upgrade_stables().await?;
        Ok(app)
    }

    pub fn session(self: &Arc<Self>, caller: Caller) -> Session {
        Session { app: self.clone(), caller, share: Arc::default() }
    }

    pub fn waiting_jobs(&self) -> usize {
        self.compute.waiting()
    }

    /// Fails if the database does not answer, or its disk is full.
    pub async fn check_health(&self) -> Result<()> {
        Ok(self.store.check_health().await?)
    }

    pub async fn close(&self) {
        self.store.close().await;
    }
}

/// To the millisecond, as it is stored.
fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
