//! Limits the size of an answer. A short query can ask for the recipes of the parents of recipes.

use std::future::poll_fn;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use async_graphql::extensions::{Extension, ExtensionContext, ExtensionFactory, NextResolve, ResolveInfo};
use async_graphql::{Context, Result, ServerError, ServerResult, Value};
use tokio::sync::Notify;

use super::memory::{Claim, Reserved, Shortage};
use crate::domain::game::Rulebook;
use crate::doors::graphql::errors::past_limit;

/// The bodies of all of Dwarf Fortress's creatures are 800,000.
const MAX_VALUES: usize = 2_000_000;
const MAX_SEARCHES: usize = 50;
const MAX_EXPORTS: usize = 10;
/// In species, skills, rules, castes and parts of bodies.
const SMALL_RULEBOOK: usize = 10_000;
const MAX_PICTURES: usize = 250;
const RELATIVES_PER_VALUE: usize = 10;
const MAX_PASSES: usize = 5_000;
/// So many fields take some milliseconds, after which a request lets others have the core.
const FIELDS_PER_STRETCH: usize = 10_000;

/// What one request has used.
#[derive(Clone)]
pub struct ResponseBudget(Arc<Used>);

struct Used {
    values: AtomicUsize,
    /// How many more fields may begin before the request must yield.
    fields_left: AtomicUsize,
    memory: Arc<Claim>,
    refusal: OnceLock<ServerError>,
    refused: Notify,
}

impl ResponseBudget {
    pub fn new(memory: Arc<Claim>) -> Self {
        Self(Arc::new(Used {
            values: AtomicUsize::new(0),
            fields_left: AtomicUsize::new(FIELDS_PER_STRETCH),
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

    /// Whether no further field begins until [`Self::begin_stretch`] is called.
    pub fn is_stretch_over(&self) -> bool {
        self.0.fields_left.load(Ordering::Relaxed) == 0
    }

    pub fn begin_stretch(&self) {
        self.0.fields_left.store(FIELDS_PER_STRETCH, Ordering::Relaxed);
    }

    /// A field that wakes itself makes the list that it is in yield too, and not go on to begin its other items.
    async fn wait_for_stretch(&self) {
        poll_fn(|context| {
            if self.is_stretch_over() {
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
            self.0.fields_left.fetch_sub(1, Ordering::Relaxed);
            Poll::Ready(())
        })
        .await;
    }

    /// To hold while reading so many bytes of text for the answer. They are refused before they take any memory.
    pub fn reserve_for_text<'a>(ctx: &Context<'a>, bytes: usize) -> Result<Reserved<'a>> {
        let budget = ctx.data_unchecked::<Self>();
        let reserved = budget.0.memory.reserve(bytes.saturating_mul(2));
        reserved.map_err(|shortage| budget.refuse_for(shortage).message.into())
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

    /// A small one counts only as a search, so that one answer has room for those of all built-in games.
    pub fn spend_on_rulebook(ctx: &Context<'_>, book: &Rulebook) -> Result<()> {
        let castes =
            book.species.iter().flat_map(|species| &species.castes).map(|caste| 1 + caste.body.len());
        let size = book.species.len() + book.skills.len() + book.rules.len() + castes.sum::<usize>();
        if size <= SMALL_RULEBOOK { Self::spend_on_search(ctx) } else { Self::spend_on_export(ctx) }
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
            "the answer would hold more than {MAX_VALUES} values, with an export counted as {}, a search \
             as {}, a picture as {}, a kinship as {} and {RELATIVES_PER_VALUE} relatives as 1; ask for less at a time",
            MAX_VALUES / MAX_EXPORTS,
            MAX_VALUES / MAX_SEARCHES,
            MAX_VALUES / MAX_PICTURES,
            MAX_VALUES / MAX_PASSES
        ))))
    }

    fn refuse_for(&self, shortage: Shortage) -> ServerError {
        self.refuse(self.0.memory.error_for(shortage))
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
        let budget = ctx.data_unchecked::<ResponseBudget>();
        budget.wait_for_stretch().await;
        budget.spend(1)?;
        let _field = budget.0.memory.open_field().map_err(|shortage| budget.refuse_for(shortage))?;
        let value = next.run(ctx, info).await?;
        if let Some(value) = &value {
            budget.0.memory.keep(value).map_err(|shortage| budget.refuse_for(shortage))?;
        }
        Ok(value)
    }
}
