//! One function for each thing that a user can do: permission, transaction and cache.
//!
//! Doors call a [`Session`], and hold no rule of their own.

mod access;
pub mod accounts;
pub mod animals;
pub mod births;
mod compute;
mod error;
pub mod exports;
pub mod games;
pub mod instance;
pub mod limits;
pub mod news;
pub mod pedigrees;
pub mod plans;
mod references;
pub mod saves;
mod shares;
pub mod stables;
mod stamp;
pub mod studbooks;
pub mod sync;
mod uploads;
pub mod watch;

use std::net::IpAddr;
use std::sync::Arc;

use jiff::Timestamp;

pub use self::access::{Caller, Proof};
pub use self::accounts::discord::DiscordPlace;
pub use self::animals::add::{NewAnimal, StatsInput};
pub use self::animals::edits::AnimalEdit;
pub use self::animals::life_input::LifeEdit;
pub use self::births::encounters::{EncounterOrder, Encountered};
pub use self::births::{BirthOrder, Label, Observed};
pub use self::error::{Code, Error, Result, UserError};
pub use self::games::edits::EditOutcome;
pub use self::games::edits::{EditBasis, GameEdit, read_game_file};
pub use self::games::record_edits::{Place, SkillEdit, SpeciesEdit};
pub use self::games::review::{Rules, Trial};
pub use self::games::rule_edits::{Mother, OffspringRuleEdit, RuleEdit};
pub use self::games::write::Edited;
pub use self::instance::backup::{back_up, restore};
pub use self::pedigrees::lineage::{EggQuery, Pairing};
pub use self::pedigrees::management::{PairingsQuery, PoolQuery};
pub use self::plans::files::read_plan_offline;
pub use self::plans::play::Played;
pub use self::plans::query::PlanQuery;
pub use self::plans::saved::SavedPlan;
pub use self::plans::shown::{ShownPlan, plan_fingerprint};
pub use self::plans::{GamePlan, Planned};
pub use self::references::{AnimalRef, StableRef};
pub use self::stables::{StableSettings, StableView};
pub use self::studbooks::{ImportOrder, ImportProgress, ImportReport, inbreeding_of_file};
pub use self::sync::{
    Choice, Decision, FeedPage, Mirrored, Peer, PulledGame, Pushed, StablePosition, UpstreamStatus,
};
use crate::opaque::Opaque;
use crate::store::Store;
pub use crate::store::{
    AnimalCursor, AnimalFilter, AnimalOrder, Change, DatabaseUrl, EventFilter, Page, Party, Portion,
    Proposal, SortKey, Turns, Window,
};

/// The slug of the game that is meant where none is named.
pub const DEFAULT_GAME: &str = "dwm2";

/// The slug of the game of a stable that an import creates, where none is named.
const STUDBOOK_GAME: &str = "studbook";

pub struct App {
    store: Store,
    games: Opaque<games::Cache>,
    herds: Opaque<pedigrees::herds::Cache>,
    exports: Opaque<exports::UnderWay>,
    pools: shares::Pools,
    stable_locks: stables::locks::Locks,
    uploads: uploads::Uploads,
    quota: limits::Quota,
    sign_ups: Option<accounts::joining::SignUps>,
    watcher: watch::Watcher,
    public_stamp: stamp::Cache,
}

/// The app, as one caller may use it in one request. It knows who calls and what they may do. The work is
/// done by a handle for each subject, as in `session.plans().save(..)`.
#[derive(Clone)]
pub struct Session {
    app: Arc<App>,
    caller: Caller,
    /// Whose share of the server the request uses.
    party: Party,
    store: Store,
    request: Arc<shares::RequestUse>,
}

/// Declares the handle of a subject, and the method of [`Session`] that gives it. A handle dereferences to
/// its session, so that its methods can check permissions and reach other subjects.
macro_rules! subject {
    ($(#[$about:meta])* Session::$method:ident() -> $handle:ident) => {
        $(#[$about])*
        #[derive(Clone, Copy)]
        pub struct $handle<'a>(&'a $crate::app::Session);

        impl $crate::app::Session {
            pub fn $method(&self) -> $handle<'_> {
                $handle(self)
            }
        }

        impl std::ops::Deref for $handle<'_> {
            type Target = $crate::app::Session;

            fn deref(&self) -> &Self::Target {
                self.0
            }
        }
    };
}
use subject;

impl Session {
    /// The database, within the caller's share of its connections.
    fn store(&self) -> &Store {
        &self.store
    }
}

impl App {
    /// Migrates the database, and installs or updates the built-in games.
    pub async fn open(url: &DatabaseUrl, quota: limits::Quota) -> Result<Arc<Self>> {
        let store = Store::open(url).await?;
        let app = Arc::new(Self {
            store,
            games: Default::default(),
            herds: Default::default(),
            exports: Default::default(),
            pools: shares::Pools::new(),
            stable_locks: Default::default(),
            uploads: Default::default(),
            quota,
            sign_ups: quota.sign_ups.map(accounts::joining::SignUps::per_hour),
            watcher: Default::default(),
            public_stamp: Default::default(),
        });
        app.install_builtins().await?;
        app.upgrade_stables().await?;
        Ok(app)
    }

    pub fn session(self: &Arc<Self>, caller: Caller) -> Session {
        self.session_from(caller, None)
    }

    /// Callers without a token are told apart by their `address`.
    pub fn session_from(self: &Arc<Self>, caller: Caller, address: Option<IpAddr>) -> Session {
        let party = match &caller {
            Caller::Local => Party::Local,
            // A program has one share for all of its users.
            Caller::Account(account, proof) => Party::Account(proof.delegator.unwrap_or(account.id)),
            Caller::Anonymous => Party::Anonymous(address),
        };
        Session {
            app: Arc::clone(self),
            caller,
            party,
            store: self.store.for_request(party),
            request: Arc::default(),
        }
    }

    pub fn waiting_jobs(&self) -> usize {
        self.pools.waiting_jobs.taken()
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
