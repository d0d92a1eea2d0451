//! Limits the size of an answer. A short query can ask for the recipes of the parents of recipes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_graphql::extensions::{Extension, ExtensionContext, ExtensionFactory, NextResolve, ResolveInfo};
use async_graphql::{Context, ServerError, ServerResult, Value};
use tokio::sync::Notify;

use super::errors::past_limit;

/// The bodies of all of Dwarf Fortress's creatures are 800,000.
const MAX_VALUES: usize = 2_000_000;
const MAX_SEARCHES: usize = 50;
const MAX_EXPORTS: usize = 10;
const MAX_PICTURES: usize = 250;
const RELATIVES_PER_VALUE: usize = 10;
const MAX_LINEAGE_MEASURES: usize = 5_000;

/// What one request has used.
#[derive(Clone, Default)]
pub struct Allowance(Arc<(AtomicUsize, Notify)>);

impl Allowance {
    fn spend(&self, values: usize) -> ServerResult<()> {
        if self.0.0.fetch_add(values, Ordering::Relaxed) + values <= MAX_VALUES {
            return Ok(());
        }
        self.0.1.notify_one();
        Err(Self::error())
    }

    /// Ends when it is spent.
    pub async fn runs_out(&self) {
        self.0.1.notified().await;
    }

    /// For the relatives that were gone through, however few of them the answer shows.
    pub fn spend_on_relatives(ctx: &Context<'_>, count: usize) -> async_graphql::Result<()> {
        ctx.data_unchecked::<Self>().spend(count / RELATIVES_PER_VALUE).map_err(|error| error.message.into())
    }

    pub fn spend_on_search(ctx: &Context<'_>) -> async_graphql::Result<()> {
        ctx.data_unchecked::<Self>().spend(MAX_VALUES / MAX_SEARCHES).map_err(|error| error.message.into())
    }

    pub fn spend_on_picture(ctx: &Context<'_>) -> async_graphql::Result<()> {
        ctx.data_unchecked::<Self>().spend(MAX_VALUES / MAX_PICTURES).map_err(|error| error.message.into())
    }

    pub fn spend_on_export(ctx: &Context<'_>) -> async_graphql::Result<()> {
        ctx.data_unchecked::<Self>().spend(MAX_VALUES / MAX_EXPORTS).map_err(|error| error.message.into())
    }

    /// For a kinship, or another measure that takes a pass over a pedigree.
    pub fn spend_on_lineage(ctx: &Context<'_>) -> async_graphql::Result<()> {
        ctx.data_unchecked::<Self>()
            .spend(MAX_VALUES / MAX_LINEAGE_MEASURES)
            .map_err(|error| error.message.into())
    }

    pub fn is_spent(&self) -> bool {
        self.0.0.load(Ordering::Relaxed) > MAX_VALUES
    }

    pub fn error() -> ServerError {
        let message = format!(
            "the answer would hold more than {MAX_VALUES} values, with an export counted as {}, a search as {}, a picture as {}, a kinship as {} and {RELATIVES_PER_VALUE} relatives as 1; ask for less at a time",
            MAX_VALUES / MAX_EXPORTS,
            MAX_VALUES / MAX_SEARCHES,
            MAX_VALUES / MAX_PICTURES,
            MAX_VALUES / MAX_LINEAGE_MEASURES
        );
        past_limit(message)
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
        ctx.data_unchecked::<Allowance>().spend(1)?;
        next.run(ctx, info).await
    }
}
