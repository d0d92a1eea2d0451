//! The GraphQL door. It translates, calls [`crate::app`], and translates back.
//!
//! Doc comments on the types here are the descriptions in `schema.graphql`.

#![expect(clippy::too_many_arguments, reason = "a resolver's arguments are its field's arguments")]

mod account;
mod allowance;
mod animal;
mod animal_list;
mod birth;
mod body;
mod caste;
mod chronicle;
mod connection;
mod courtship;
mod errors;
mod game;
mod guard;
mod herd;
mod history;
mod kinship;
mod life;
mod loader;
mod memory;
mod mutations;
mod picture;
mod plan;
mod plan_input;
mod plan_payload;
mod query;
mod recipe;
mod relatives;
mod repairs;
mod review;
mod saved_plan;
mod sheet;
mod skill;
mod species;
mod stable;
mod sync;
mod values;

use std::sync::Arc;
use std::time::Duration;

use async_graphql::parser::types::OperationType;
use async_graphql::{Context, EmptySubscription, Request, Response, ServerError, Value};

use self::allowance::Allowance;
pub use self::errors::is_unavailable;
use self::loader::Loader;
pub use self::memory::DEFAULT_QUERY_MEGABYTES;
use self::memory::Memory;
use crate::app::Session;

const QUERY_TIME: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Api {
    schema: async_graphql::Schema<query::Query, mutations::Mutation, EmptySubscription>,
    memory: Arc<Memory>,
    query_time: Duration,
}

/// A request that has passed the guard.
pub struct Checked {
    request: Request,
    operation: OperationType,
}

impl Checked {
    /// Fails for a request that is too large, does not parse, or names no operation of its own.
    pub fn new(mut request: Request) -> Result<Self, ServerError> {
        let operation = guard::check(&mut request)?;
        Ok(Self { request, operation })
    }

    /// Makes the links in the answer begin with this scheme and host.
    pub fn with_origin(self, origin: String) -> Self {
        Self { request: self.request.data(picture::Origin(origin)), ..self }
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
            EmptySubscription,
        );
        let builder =
            builder.limit_recursive_depth(guard::MAX_NESTING).limit_directives(guard::MAX_DIRECTIVES);
        Self {
            schema: builder.extension(allowance::Meter).finish(),
            memory: Memory::new(DEFAULT_QUERY_MEGABYTES),
            query_time: QUERY_TIME,
        }
    }

    pub fn with_memory(self, megabytes: usize) -> Self {
        Self { memory: Memory::new(megabytes), ..self }
    }

    pub fn sdl(&self) -> String {
        self.schema.sdl()
    }

    /// Fails, with no data, for a request that is not valid for the schema.
    pub async fn execute(&self, session: Session, checked: Checked) -> Result<Response, Vec<ServerError>> {
        let is_query = !checked.is_mutation();
        let allowance = Allowance::new(self.memory.claim(is_query));
        let request =
            checked.request.data(Loader::new(session.clone())).data(session).data(allowance.clone());
        // A mutation is not cut off, because its caller could not tell how far it had got.
        let mut response = tokio::select! {
            biased;
            () = allowance.runs_out(), if is_query => Response::default(),
            response = self.schema.execute(request) => response,
            () = tokio::time::sleep(self.query_time), if is_query => {
                let message = format!("the query took more than {} seconds", self.query_time.as_secs());
                return Ok(Response::from_errors(vec![errors::past_limit(message)]));
            }
        };
        if let Some(mut refusal) = allowance.refusal() {
            if !is_query {
                refusal.message.push_str(". The mutations that had begun by then have been carried out");
            }
            response = Response::from_errors(vec![refusal]);
        } else if response.data == Value::Null && response.errors.iter().all(|error| error.path.is_empty()) {
            return Err(response.errors);
        }
        response.errors.iter_mut().for_each(errors::present);
        Ok(response)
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
