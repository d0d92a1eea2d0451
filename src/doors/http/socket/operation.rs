//! One operation on a socket: a subscription, or a query or a mutation with its one answer.

use std::convert::Infallible;
use std::sync::Arc;

use async_graphql::{Response, ServerError};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::app::{self, Session};
use crate::doors::graphql::{Beginning, Checked, Claim, Stage, presented};
use crate::doors::http::Shared;
use crate::doors::http::access::Identity;
use crate::doors::http::graphql::request;
use crate::doors::http::refusal::Refusal;

/// A message that waits for its turn on the socket.
pub struct Outgoing {
    pub id: String,
    pub task: tokio::task::Id,
    pub text: String,
    pub is_last: bool,
    /// An answer counts against the memory until it has been sent.
    pub memory: Option<Arc<Claim>>,
}

pub struct Operation {
    pub id: String,
    pub parameters: Map<String, Value>,
    pub shared: Arc<Shared>,
    pub identity: Identity,
    pub origin: String,
    pub outbox: mpsc::Sender<Outgoing>,
}

/// The errors that end an operation.
struct Failed(Vec<ServerError>);

impl From<Refusal> for Failed {
    fn from(refusal: Refusal) -> Self {
        Self(vec![ServerError::new(refusal.message(), None)])
    }
}

impl From<app::Error> for Failed {
    fn from(error: app::Error) -> Self {
        Self(vec![presented(error)])
    }
}

impl Operation {
    /// `has_begun` is dropped once a subscription is under way, or the operation turns out to be none.
    pub async fn run(self, has_begun: oneshot::Sender<Infallible>) {
        let last = match self.answer(has_begun).await {
            Ok(()) => json!({ "type": "complete", "id": self.id }),
            Err(Failed(errors)) => json!({ "type": "error", "id": self.id, "payload": errors }),
        };
        self.send(last.to_string(), None).await;
    }

    /// A message that has no claim on memory is the last.
    async fn send(&self, text: String, memory: Option<Arc<Claim>>) {
        let outgoing = Outgoing {
            id: self.id.clone(),
            task: tokio::task::id(),
            text,
            is_last: memory.is_none(),
            memory,
        };
        // If the socket has closed, this task is about to be aborted.
        let _ = self.outbox.send(outgoing).await;
    }

    fn checked(&self) -> Result<Checked, Failed> {
        let checked = Checked::new(request(self.parameters.clone())?).map_err(|error| Failed(vec![error]))?;
        Ok(checked.with_origin(self.origin.clone()))
    }

    async fn execute(&self, session: &Session, checked: Checked) -> Result<(Response, Arc<Claim>), Failed> {
        let memory = self.shared.memory.claim(session.party());
        let response = self.shared.api.execute(session.clone(), checked.within(memory.clone())).await;
        Ok((response.map_err(Failed)?, memory))
    }

    async fn send_next(
        &self,
        session: &Session,
        (payload, memory): (Response, Arc<Claim>),
    ) -> Result<(), Failed> {
        #[derive(Serialize)]
        #[serde(tag = "type", rename = "next")]
        struct Next {
            id: String,
            payload: Response,
        }
        let next = Next { id: self.id.clone(), payload };
        let written = async move { serde_json::to_string(&next) };
        let text = if memory.is_large() { session.apart(written).await? } else { written.await };
        self.send(text.map_err(|error| app::Error::Internal(error.to_string()))?, Some(memory)).await;
        Ok(())
    }

    async fn answer(&self, has_begun: oneshot::Sender<Infallible>) -> Result<(), Failed> {
        self.shared.rates.admit(&self.identity.payer)?;
        let session = self.identity.session.renewed();
        let place = session.admit()?;
        let checked = self.checked()?;
        if !checked.is_subscription() {
            drop(has_begun);
            return self.send_next(&session, self.execute(&session, checked).await?).await;
        }
        let beginning = Beginning::default();
        let (response, _) = self.execute(&session, checked.at(Stage::Beginning(beginning.clone()))).await?;
        let mut following = beginning.take().ok_or(Failed(response.errors))?;
        drop((place, has_begun));
        loop {
            let event = following.next(&session).await?;
            let session = session.renewed();
            let turn = session.event_turn().await;
            let answer = self.execute(&session, self.checked()?.at(Stage::Event(event))).await?;
            drop(turn);
            self.send_next(&session, answer).await?;
        }
    }
}
