//! The GraphQL door. It translates, calls [`crate::app`], and translates back.
//!
//! Doc comments on the types here are the descriptions in `schema.graphql`.

#![expect(clippy::too_many_arguments, reason = "a resolver's arguments are its field's arguments")]

mod account;
mod connection;
mod errors;
mod games;
pub mod limits;
mod loader;
mod mutations;
mod pedigrees;
mod picture;
mod plans;
mod query;
mod spec_workarounds;
mod stables;
mod subscription;
mod sync;
mod values;

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use async_graphql::parser::types::OperationType;
use async_graphql::{Context, Request, Response, ServerError, Value};
use futures_util::StreamExt;

pub use self::errors::{UNAVAILABLE, is_unavailable, presented};
pub use self::limits::memory::{Claim, DEFAULT_QUERY_MEGABYTES, Memory, Shortage};
use self::limits::response_budget::ResponseBudget;
use self::loader::Loader;
pub use self::subscription::{Beginning, Stage};
use crate::app::{self, Session};

const QUERY_TIME: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Api {
    schema: async_graphql::Schema<query::Query, mutations::Mutation, subscription::Subscription>,
    query_time: Duration,
}

/// A request that has passed the guard.
pub struct Checked {
    request: Request,
    operation: OperationType,
    memory: Option<Arc<Claim>>,
}

impl Checked {
    /// Fails for a request that is too large, does not parse, or names no operation of its own.
    pub fn new(mut request: Request) -> Result<Self, ServerError> {
        let operation = limits::guard::check(&mut request)?;
        Ok(Self { request, operation, memory: None })
    }

    /// Makes the links in the answer begin with this scheme and host.
    pub fn with_origin(self, origin: String) -> Self {
        Self { request: self.request.data(picture::Origin(origin)), ..self }
    }

    /// Counts the answer against memory that it shares with others. Otherwise it has the usual limit to itself.
    pub fn within(self, memory: Arc<Claim>) -> Self {
        Self { memory: Some(memory), ..self }
    }

    /// Lets a subscription run, which without this is refused.
    pub fn at(self, stage: Stage) -> Self {
        Self { request: self.request.data(stage), ..self }
    }

    pub fn is_subscription(&self) -> bool {
        self.operation == OperationType::Subscription
    }

    pub fn is_mutation(&self) -> bool {
        self.operation == OperationType::Mutation
    }
}

impl Api {
    pub fn new() -> Self {
        let builder = async_graphql::Schema::build(
            query::Query::default(),
            mutations::Mutation::default(),
            subscription::Subscription,
        );
        let builder = builder
            .limit_recursive_depth(limits::guard::MAX_NESTING)
            .limit_directives(limits::guard::MAX_DIRECTIVES);
        Self { schema: builder.extension(limits::response_budget::Meter).finish(), query_time: QUERY_TIME }
    }

    pub fn sdl(&self) -> String {
        self.schema.sdl()
    }

    /// Fails, with no data, for a request that is not valid for the schema.
    pub async fn execute(&self, session: Session, checked: Checked) -> Result<Response, Vec<ServerError>> {
        let is_query = !checked.is_mutation();
        let is_subscription = checked.is_subscription();
        let memory =
            checked.memory.unwrap_or_else(|| Memory::new(DEFAULT_QUERY_MEGABYTES).claim(session.party()));
        memory.set_is_of_write(!is_query);
        let budget = ResponseBudget::new(memory);
        let request =
            checked.request.data(Loader::new(session.clone())).data(session.clone()).data(budget.clone());
        // A mutation is not cut off, because its caller could not tell how far it had got.
        let mut response = tokio::select! {
            biased;
            () = budget.runs_out(), if is_query => Response::default(),
            resolved = self.resolve(request, is_subscription, &session, budget.clone()) => match resolved {
                Ok(response) => response,
                Err(failure) => return Ok(Response::from_errors(vec![presented(failure)])),
            },
            () = tokio::time::sleep(self.query_time), if is_query => {
                let message = format!("the query took more than {} seconds", self.query_time.as_secs());
                return Ok(Response::from_errors(vec![errors::past_limit(message)]));
            }
        };
        if let Some(mut refusal) = budget.refusal() {
            if !is_query {
                refusal.message.push_str(". The mutations that had begun by then have been carried out");
            }
            response = Response::from_errors(vec![refusal]);
        } else if response.data == Value::Null
            && response.is_err()
            && response.errors.iter().all(|error| error.path.is_empty())
        {
            return Err(response.errors);
        }
        response.errors.iter_mut().for_each(errors::present);
        Ok(response)
    }

    /// A request begins on the thread that serves it, which is the quickest for the usual small one. One that
    /// turns out to have many fields goes on apart.
    async fn resolve(
        &self,
        request: Request,
        is_subscription: bool,
        session: &Session,
        budget: ResponseBudget,
    ) -> app::Result<Response> {
        let schema = self.schema.clone();
        let mut resolving = Box::pin(async move {
            match is_subscription {
                true => schema.execute_stream(request).next().await.unwrap_or_default(),
                false => schema.execute(request).await,
            }
        });
        let first_stretch = poll_fn(|context| match resolving.as_mut().poll(context) {
            Poll::Pending if budget.is_stretch_over() => Poll::Ready(None),
            poll => poll.map(Some),
        });
        if let Some(response) = first_stretch.await {
            return Ok(response);
        }
        let the_rest = poll_fn(move |context| {
            budget.begin_stretch();
            resolving.as_mut().poll(context)
        });
        session.apart(the_rest).await
    }
}

fn session<'a>(ctx: &Context<'a>) -> &'a Session {
    ctx.data_unchecked()
}

fn loader<'a>(ctx: &Context<'a>) -> &'a Loader {
    ctx.data_unchecked()
}

/// Counts are far below GraphQL's 32 bits, but a cast would wrap in silence.
fn int(number: impl TryInto<i32>) -> i32 {
    number.try_into().unwrap_or(i32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::Caller;
    use crate::testing::scratch_app;

    #[tokio::test]
    async fn a_query_is_cut_off_when_its_time_is_over() {
        let (_folder, app) = scratch_app().await;
        let endless = r#"{ plan(input: { target: "DarkDrium", habitats: ["Oasis", "Pirate"], plus: 99, count: 20,
            skills: ["HealUsAll", "GigaSlash", "Hellblast"], timeLimitMs: 30000 }) { plans { cost } } }"#;
        let api = Api { query_time: Duration::ZERO, ..Api::new() };
        let answer = api.execute(app.session(Caller::Anonymous), Checked::new(endless.into()).unwrap()).await;
        assert_eq!(answer.unwrap().errors[0].message, "the query took more than 0 seconds");
    }
}
