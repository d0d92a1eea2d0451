//! Limits the size of an answer. A short query can ask for the recipes of the parents of recipes.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use async_graphql::extensions::{Extension, ExtensionContext, ExtensionFactory, NextResolve, ResolveInfo};
use async_graphql::{Context, Result, ServerError, ServerResult, Value};
use tokio::sync::Notify;

use super::errors::past_limit;
use super::memory::Claim;

/// The bodies of all of Dwarf Fortress's creatures are 800,000.
const MAX_VALUES: usize = 2_000_000;
const MAX_SEARCHES: usize = 50;
const MAX_EXPORTS: usize = 10;
const MAX_PICTURES: usize = 250;
const RELATIVES_PER_VALUE: usize = 10;
const MAX_PASSES: usize = 5_000;

/// What one request has used.
#[derive(Clone)]
pub struct Allowance(Arc<Used>);

struct Used {
    values: AtomicUsize,
    memory: Claim,
    refusal: OnceLock<ServerError>,
    refused: Notify,
}

impl Allowance {
    pub fn new(memory: Claim) -> Self {
        Self(Arc::new(Used {
            values: AtomicUsize::new(0),
            memory,
            refusal: OnceLock::new(),
            refused: Notify::new(),
        }))
    }

    /// Ends when a limit is passed.
    pub async fn runs_out(&self) {
        self.0.refused.notified().await;
    }

    pub fn refusal(&self) -> Option<ServerError> {
        self.0.refusal.get().cloned()
    }

    /// For the relatives that were gone through, however few of them the answer shows.
    pub fn spend_on_relatives(ctx: &Context<'_>, count: usize) -> Result<()> {
        Self::spend_in(ctx, count / RELATIVES_PER_VALUE)
    }

    /// For the names that a text is compared with.
    pub fn spend_on_names(ctx: &Context<'_>, count: usize) -> Result<()> {
        Self::spend_in(ctx, count)
    }

    pub fn spend_on_search(ctx: &Context<'_>) -> Result<()> {
        Self::spend_in(ctx, MAX_VALUES / MAX_SEARCHES)
    }

    pub fn spend_on_picture(ctx: &Context<'_>) -> Result<()> {
        Self::spend_in(ctx, MAX_VALUES / MAX_PICTURES)
    }

    pub fn spend_on_export(ctx: &Context<'_>) -> Result<()> {
        Self::spend_in(ctx, MAX_VALUES / MAX_EXPORTS)
    }

    /// For a kinship, or other work that takes a pass over a pedigree, a picture or a stable's births.
    pub fn spend_on_pass(ctx: &Context<'_>) -> Result<()> {
        Self::spend_in(ctx, MAX_VALUES / MAX_PASSES)
    }

    fn spend_in(ctx: &Context<'_>, values: usize) -> Result<()> {
        ctx.data_unchecked::<Self>().spend(values).map_err(|error| error.message.into())
    }

    fn spend(&self, values: usize) -> ServerResult<()> {
        if let Some(refusal) = self.refusal() {
            return Err(refusal);
        }
        if self.0.values.fetch_add(values, Ordering::Relaxed) + values <= MAX_VALUES {
            return Ok(());
        }
        Err(self.refuse(past_limit(format!(
            "the answer would hold more than {MAX_VALUES} values, with an export counted as {}, a search as {}, a picture as {}, a kinship as {} and {RELATIVES_PER_VALUE} relatives as 1; ask for less at a time",
            MAX_VALUES / MAX_EXPORTS,
            MAX_VALUES / MAX_SEARCHES,
            MAX_VALUES / MAX_PICTURES,
            MAX_VALUES / MAX_PASSES
        ))))
    }

    fn refuse(&self, error: ServerError) -> ServerError {
        let first = self.0.refusal.get_or_init(|| error).clone();
        self.0.refused.notify_one();
        first
    }
}

pub struct Meter;

impl ExtensionFactory for Meter {
    fn create(&self) -> Arc<dyn Extension> {
        Arc::new(Self)
    }
}

#[async_graphql::async_trait::async_trait]
impl Extension for Meter {
    async fn resolve(
        &self,
        ctx: &ExtensionContext<'_>,
        info: ResolveInfo<'_>,
        next: NextResolve<'_>,
    ) -> ServerResult<Option<Value>> {
        let allowance = ctx.data_unchecked::<Allowance>();
        allowance.spend(1)?;
        let _field = allowance.0.memory.open_field().map_err(|error| allowance.refuse(error))?;
        let value = next.run(ctx, info).await?;
        if let Some(value) = &value {
            allowance.0.memory.keep(value).map_err(|error| allowance.refuse(error))?;
        }
        Ok(value)
    }
}
