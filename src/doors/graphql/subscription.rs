//! The root of every subscription.
//!
//! The transport runs a subscription once to begin it, and again for each event. So each event has a loader, a budget
//! and a time limit of its own, as a query does.

use std::sync::{Arc, Mutex, PoisonError};

use async_graphql::{Context, ID, Result};
use futures_util::{Stream, stream};

use super::games::history::Change;
use super::session;
use super::stables::stable::Stable;
use crate::app::watch::{Event, Following};
use crate::app::{self, Code, Error};

/// Where the first run leaves what it follows.
#[derive(Clone, Default)]
pub struct Beginning(Arc<Mutex<Option<Following>>>);

impl Beginning {
    pub fn take(&self) -> Option<Following> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

pub enum Stage {
    Beginning(Beginning),
    Event(Event),
}

/// The event to answer with, or `None` on the first run.
async fn event(
    ctx: &Context<'_>,
    follow: impl Future<Output = app::Result<Following>>,
) -> Result<Option<Event>> {
    match ctx.data_opt::<Stage>() {
        Some(Stage::Event(event)) => Ok(Some(event.clone())),
        Some(Stage::Beginning(beginning)) => {
            let following = follow.await?;
            *beginning.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(following);
            Ok(None)
        }
        None => Err(Error::user(
            Code::Invalid,
            [],
            "a subscription needs a WebSocket to /graphql, with the protocol graphql-transport-ws",
        )
        .into()),
    }
}

pub struct Subscription;

/// What can be followed, over graphql-transport-ws at /graphql. A subscription ends when its token is revoked.
#[async_graphql::Subscription]
impl Subscription {
    /// Each change to a game from now on, in order.
    async fn game_changed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The game's slug.")] game: String,
    ) -> Result<impl Stream<Item = Change>> {
        Ok(stream::iter(match event(ctx, session(ctx).follow_game(&game)).await? {
            Some(Event::GameChanged(change)) => Some(Change(change)),
            _ => None,
        }))
    }

    /// A stable, whenever it has changed. Changes that come quickly may make one event. It ends with an error once the
    /// stable is deleted, or is no longer yours to see.
    async fn stable_changed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The stable.")] stable: ID,
    ) -> Result<impl Stream<Item = Stable>> {
        Ok(stream::iter(match event(ctx, session(ctx).follow_stable(stable.as_str().into())).await? {
            Some(Event::StableChanged(view)) => Some(Stable(*view)),
            _ => None,
        }))
    }
}
