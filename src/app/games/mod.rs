//! Reading games, through a cache.

pub mod builtin;
pub mod edits;
pub mod history;
mod raws;
pub mod record_edits;
pub mod review;
pub mod rule_edits;
pub mod write;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use moka::policy::EvictionPolicy;
use tokio::sync::OnceCell;

use super::{App, Code, Error, Result, compute, limits, subject};
use crate::domain::formats::rulebook;
use crate::domain::game::Game;
use crate::domain::ids::{GameId, RecordId, StableId};
use crate::domain::names::UnknownName;
use crate::domain::planner::Planner;
use crate::store::{self, GameHead};

subject! {
    /// What the caller does with games and their records.
    Session::games() -> Games
}

/// A game as a list of choices shows it.
pub struct Title {
    pub slug: String,
    pub name: String,
}

const MAX_CACHED_VIEWS: u64 = 1_000;

/// The newest revision seen of each game. Every read checks it against the database's.
pub struct Cache {
    games: Mutex<HashMap<GameId, Entry>>,
    /// By stable and incarnation, a game with that stable's own species.
    views: moka::sync::Cache<(StableId, i64), Arc<Game>>,
}

impl Default for Cache {
    fn default() -> Self {
        let views = moka::sync::Cache::builder().max_capacity(MAX_CACHED_VIEWS);
        Self { games: Mutex::default(), views: views.eviction_policy(EvictionPolicy::lru()).build() }
    }
}

#[derive(Clone)]
struct Entry {
    game: Arc<Game>,
    planner: Arc<OnceCell<Arc<Planner>>>,
}

impl Cache {
    fn get(&self, id: GameId) -> Option<Entry> {
        self.games.lock().unwrap_or_else(PoisonError::into_inner).get(&id).cloned()
    }

    pub fn at_revision(&self, id: GameId, revision: i64) -> Option<Arc<Game>> {
        self.get(id).map(|entry| entry.game).filter(|game| game.revision == revision)
    }

    fn keep(&self, game: Game) -> Arc<Game> {
        let fresh = Entry { game: Arc::new(game), planner: Arc::default() };
        let mut entries = self.games.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = entries.entry(fresh.game.id).or_insert_with(|| fresh.clone());
        if entry.game.revision < fresh.game.revision {
            *entry = fresh;
        }
        entry.game.clone()
    }
}

impl App {
    /// The game at the head's revision, or a later one.
    pub(super) async fn game_at(&self, head: GameHead) -> Result<Arc<Game>> {
        let game = self.shared_game_at(head).await?;
        let Some((key @ (stable, _), count)) = head.own_species else { return Ok(game) };
        let is_current = |view: &Arc<Game>| {
            view.revision == game.revision && view.ids.species.len() >= game.ids.species.len() + count
        };
        if let Some(view) = self.games.views.get(&key).filter(is_current) {
            return Ok(view);
        }
        let view = with_own_species(&game, &self.store.loader().await?.own_species(stable).await?)?;
        self.games.views.insert(key, Arc::clone(&view));
        Ok(view)
    }

    async fn shared_game_at(&self, head: GameHead) -> Result<Arc<Game>> {
        let cached =
            || self.games.get(head.id).map(|entry| entry.game).filter(|game| game.revision >= head.revision);
        if let Some(game) = cached() {
            return Ok(game);
        }
        // A snapshot sees only what is committed; a revision that was rolled back is used again.
        let mut db = self.store.loader().await?;
        // Of many callers that come after a change, the first has read it by now.
        if let Some(game) = cached() {
            return Ok(game);
        }
        let game = db.game(head.id).await?;
        Ok(self.games.keep(game.ok_or_else(|| store::Error::Corrupt(format!("game {}", head.id)))?))
    }
}

pub(super) fn with_own_species(game: &Game, own: &[(RecordId, String)]) -> Result<Arc<Game>> {
    Ok(Arc::new(game.with_own_species(own).map_err(|faults| store::Error::Corrupt(format!("{faults:?}")))?))
}

fn is_slug(slug: &str) -> bool {
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.');
    (1..=limits::SLUG_BYTES).contains(&slug.len()) && slug.bytes().all(is_allowed) && !slug.starts_with('.')
}

pub(super) fn checked_slug(slug: &str) -> Result<String> {
    let most = limits::SLUG_BYTES;
    let rule =
        || format!("a game's slug is 1 to {most} letters, digits, hyphens, underscores and inner dots");
    Some(slug.trim().to_ascii_lowercase())
        .filter(|slug| is_slug(slug))
        .ok_or_else(|| Error::user(Code::Invalid, ["game"], rule()))
}

/// Refuses a game with castes, which the API calls natural, for something that only the others have.
pub(super) fn check_has_no_castes(game: &Game, what: &str) -> Result<()> {
    let message = || format!("{} is a natural game, and only a synthesis game has {what}", game.slug);
    if !game.book.has_castes() { Ok(()) } else { Err(Error::user(Code::Invalid, [], message())) }
}

impl Games<'_> {
    /// Each game's slug and name, by slug. It installs and reads no game.
    pub async fn titles(&self) -> Result<Vec<Title>> {
        let stored = self.store().read().await?.game_titles().await?;
        let built_in = builtin::ON_DEMAND.iter().map(|game| (game.slug.to_owned(), game.name.to_owned()));
        let titles = BTreeMap::from_iter(built_in.chain(stored));
        Ok(titles.into_iter().map(|(slug, name)| Title { slug, name }).collect())
    }

    /// Every game, by slug.
    pub async fn list(&self) -> Result<Vec<Arc<Game>>> {
        for game in &builtin::ON_DEMAND {
            self.app.install_if_built_in(self.store(), game.slug).await?;
        }
        self.installed().await
    }

    /// Without the built-in games that nobody has asked for yet.
    pub async fn installed(&self) -> Result<Vec<Arc<Game>>> {
        let heads = self.store().read().await?.game_heads().await?;
        let mut games = Vec::new();
        for head in heads {
            games.push(self.app.game_at(head).await?);
        }
        Ok(games)
    }

    pub async fn find(&self, slug: &str) -> Result<Option<Arc<Game>>> {
        let slug = slug.trim().to_ascii_lowercase();
        if !is_slug(&slug) {
            return Ok(None);
        }
        let mut head = self.store().read().await?.game_head(&slug).await?;
        if head.is_none() && self.app.install_if_built_in(self.store(), &slug).await? {
            head = self.store().read().await?.game_head(&slug).await?;
        }
        let Some(head) = head else { return Ok(None) };
        self.app.game_at(head).await.map(Some)
    }

    /// Refuses an unknown slug, as the input's `game`.
    pub async fn existing(&self, slug: &str) -> Result<Arc<Game>> {
        if let Some(game) = self.find(slug).await? {
            return Ok(game);
        }
        let games = self.titles().await?;
        let unknown = UnknownName::new("game", slug, games.iter().map(|game| game.slug.as_str()));
        Err(Error::unknown("game", unknown))
    }

    /// A game's recipes and what plans need, worked out once for each revision.
    pub async fn planner(&self, game: &Arc<Game>) -> Result<Arc<Planner>> {
        let entry = self.app.games.get(game.id).filter(|entry| entry.game.revision == game.revision);
        let cell = entry.map(|entry| entry.planner).unwrap_or_default();
        let game = game.clone();
        let compile = move || {
            // Reading a large game and compiling it each leave far more freed memory than they keep. The allocator
            // would hold on to that, and the searches would add their own.
            mimalloc::collect(true);
            let planner = Arc::new(Planner::new(&game.book));
            mimalloc::collect(true);
            planner
        };
        cell.get_or_try_init(|| compute::blocking(compile)).await.cloned()
    }

    /// Its rulebook, as TOML.
    pub async fn export(&self, game: &Arc<Game>) -> Result<String> {
        let game = game.clone();
        self.compute(limits::REVIEW_TIME, move |_| rulebook::write(&game.book)).await
    }
}
