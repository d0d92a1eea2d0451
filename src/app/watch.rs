//! Following a game or a stable as it changes.
//!
//! One task asks the database about all that is followed, so it sees what other processes write, and costs the
//! same for any number of followers. It only ever replaces a value that they wait on, so none can hold it up.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{Notify, watch};

use super::{App, Caller, Change, Code, Error, Result, Session, StableRef, StableView, Window};
use crate::domain::ids::{GameId, StableId};
use crate::store::{Mark, Turn, Watched, commits};

/// How long a write by another process may go unnoticed.
const PAUSE: Duration = Duration::from_millis(100);
/// The least time between two readings, however fast this process writes.
const SHORTEST_PAUSE: Duration = Duration::from_millis(5);
const CHANGES_PER_READ: u32 = 20;
/// The mark of a thing that the database has not been asked about yet.
const UNREAD: &str = "unread";

/// `None` is a thing that is gone.
type Marks = HashMap<Watched, watch::Sender<Option<Mark>>>;

#[derive(Default)]
pub(super) struct Watcher {
    marks: Mutex<Marks>,
    has_work: Notify,
}

impl Watcher {
    fn marks(&self) -> MutexGuard<'_, Marks> {
        self.marks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first reading counts as a change, so nothing is missed between a follower's own look and this call.
    fn watch(&self, watched: Watched) -> watch::Receiver<Option<Mark>> {
        let unread = || watch::Sender::new(Some(UNREAD.into()));
        let mut receiver = self.marks().entry(watched).or_insert_with(unread).subscribe();
        receiver.mark_changed();
        self.has_work.notify_one();
        receiver
    }
}

impl App {
    /// Keeps followers informed. It never ends, and asks the database nothing while there are none.
    pub async fn keep_watching(&self) {
        let mut commits = commits();
        loop {
            self.watcher.marks().retain(|_, sender| sender.receiver_count() > 0);
            let mut watched = Vec::from_iter(self.watcher.marks().keys().copied());
            if watched.is_empty() {
                self.watcher.has_work.notified().await;
                continue;
            }
            // Whoever has lost their access must learn that before they learn of a later change.
            watched.sort_by_key(|watched| matches!(watched, Watched::Game(_) | Watched::Stable(_)));
            commits.mark_unchanged();
            match async { self.store.loader().await?.marks(&watched).await }.await {
                Ok(mut found) => {
                    let senders = self.watcher.marks();
                    for (sender, mark) in
                        watched.iter().filter_map(|one| Some((senders.get(one)?, found.remove(one))))
                    {
                        sender.send_if_modified(|old| std::mem::replace(old, mark) != *old);
                    }
                }
                Err(error) => tracing::debug!("cannot look for changes: {error}"),
            }
            tokio::time::sleep(SHORTEST_PAUSE).await;
            let _ = tokio::time::timeout(PAUSE, commits.changed()).await;
        }
    }
}

#[derive(Clone)]
pub enum Event {
    GameChanged(Change),
    StableChanged(Box<StableView>),
}

enum Position {
    /// The last revision that was read, and the changes up to it that are not told yet.
    Game { id: GameId, revision: i64, untold: VecDeque<Change> },
    /// The state that was last told.
    Stable { id: StableId, state: (i64, i64, bool) },
}

/// One subscription.
pub struct Following {
    position: Position,
    mark: watch::Receiver<Option<Mark>>,
    _place: Turn,
}

fn state_of(view: &StableView) -> (i64, i64, bool) {
    (view.stable.revision, view.stable.incarnation, view.stable.published)
}

impl Following {
    /// Waits for the next event. A game tells each change, in order. A stable tells only how it stands, so changes
    /// that come quickly make one event. It fails once the caller can no longer see the stable.
    pub async fn next(&mut self, session: &Session) -> Result<Event> {
        loop {
            if let Position::Game { untold, .. } = &mut self.position
                && let Some(change) = untold.pop_front()
            {
                return Ok(Event::GameChanged(change));
            }
            self.mark.changed().await.map_err(|_| Error::Internal("changes are no longer watched".into()))?;
            match self.look(session).await {
                Ok(Some(event)) => return Ok(event),
                Ok(None) => {}
                Err(error) if error.is_unavailable() => {
                    tokio::time::sleep(10 * PAUSE).await;
                    self.mark.mark_changed();
                }
                Err(error) => return Err(error),
            }
        }
    }

    async fn look(&mut self, session: &Session) -> Result<Option<Event>> {
        match &mut self.position {
            Position::Game { id, revision, untold } => {
                // The history is newest first, so what comes before a revision is newer.
                let window =
                    Window { before: Some(*revision), from_end: true, ..Window::first(CHANGES_PER_READ) };
                let page = session.store().read().await?.changes(*id, None, window).await?;
                if page.items.len() == CHANGES_PER_READ as usize {
                    self.mark.mark_changed();
                }
                *revision = page.items.first().map_or(*revision, |newest| newest.revision);
                untold.extend(page.items.into_iter().rev());
                Ok(None)
            }
            Position::Stable { id, state } => {
                let gone = || {
                    Error::user(Code::NotFound, ["stable"], "the stable has been deleted, or made private")
                };
                let view = session.stables().find((*id).into()).await?.ok_or_else(gone)?;
                let is_new = std::mem::replace(state, state_of(&view)) != *state;
                Ok(is_new.then(|| Event::StableChanged(view.into())))
            }
        }
    }
}

impl Session {
    fn follow(&self, watched: Watched, position: Position) -> Result<Following> {
        let full =
            || Error::user(Code::Limit, [], "you have as many subscriptions as this server has room for");
        let place = self.app.pools.subscriptions.try_take(self.party).ok_or_else(full)?;
        Ok(Following { position, mark: self.app.watcher.watch(watched), _place: place })
    }

    pub async fn follow_game(&self, slug: &str) -> Result<Following> {
        let game = self.games().existing(slug).await?;
        self.follow(
            Watched::Game(game.id),
            Position::Game { id: game.id, revision: game.revision, untold: VecDeque::new() },
        )
    }

    pub async fn follow_stable(&self, reference: StableRef<'_>) -> Result<Following> {
        let view = self.stables().existing(reference).await?;
        let id = view.stable.id;
        self.follow(Watched::Stable(id), Position::Stable { id, state: state_of(&view) })
    }

    /// Ends when the caller is no longer who they were taken for: their token is revoked or has another role,
    /// or the tokenless mode is over.
    pub async fn loses_access(&self) {
        let (watched, role) = match &self.caller {
            Caller::Local => (Watched::TokenlessMode, None),
            Caller::Account(account, proof) if let Some(token) = proof.token => {
                (Watched::Token(token), proof.delegator.is_none().then_some(account.role.as_str()))
            }
            _ => return std::future::pending().await,
        };
        let is_lost = |mark: &Option<Mark>| {
            mark.as_ref().is_none_or(|mark| mark != UNREAD && role.is_some_and(|role| role != mark))
        };
        let _ = self.app.watcher.watch(watched).wait_for(is_lost).await;
    }

    /// The same caller, for another request or event.
    pub fn renewed(&self) -> Self {
        Self { store: self.app.store.for_request(self.party), request: Default::default(), ..self.clone() }
    }

    /// To hold while an event is worked out, so that one caller's many subscriptions delay nobody else's.
    pub async fn event_turn(&self) -> Turn {
        self.app.pools.events.take(self.party).await
    }
}
