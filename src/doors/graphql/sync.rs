//! Feeds, upstreams and proposals.

use async_graphql::{Context, Enum, ID, InputObject, Object, Result, SimpleObject};

use super::connection::{Paging, ProposalConnection, RecordDiffConnection};
use super::games::history::RecordDiff;
use super::limits::response_budget::ResponseBudget;
use super::{int, session};
use crate::app::{self, Code, Error, limits};
use crate::domain;
use crate::domain::ids::StableId;

/// A part of what has changed in a game or a stable. `docs/sync.md` describes what it holds.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "FeedPageInput")]
pub struct FeedPage {
    /// What holds for the whole, as JSON.
    header: String,
    /// What was added, changed or removed, each as JSON.
    records: Vec<String>,
    /// To pass as `after`, for the next page or the next pull.
    cursor: String,
    /// False on the last page. Only all pages together are a state that there has ever been.
    has_more: bool,
}

impl From<app::FeedPage> for FeedPage {
    fn from(app::FeedPage { header, records, cursor, has_more }: app::FeedPage) -> Self {
        Self { header, records, cursor, has_more }
    }
}

impl From<FeedPage> for app::FeedPage {
    fn from(FeedPage { header, records, cursor, has_more }: FeedPage) -> Self {
        Self { header, records, cursor, has_more }
    }
}

/// How this instance stands to a stable that is to be pushed to it.
#[derive(SimpleObject)]
struct StablePosition {
    /// From where it needs the stable's feed; null for all of it.
    cursor: Option<String>,
    /// Whether the stable is written here.
    is_home: bool,
}

/// A stable that may not be here yet has no name to go by.
pub fn stable_id(id: &ID) -> app::Result<StableId> {
    id.parse().map_err(|_| Error::user(Code::Invalid, ["stable"], "this is not the id of a stable"))
}

#[derive(Default)]
pub struct SyncQuery;

#[Object]
impl SyncQuery {
    /// What other instances know this one by, at any address.
    async fn instance(&self, ctx: &Context<'_>) -> Result<ID> {
        Ok(session(ctx).sync().instance().await?.into())
    }

    /// What has changed in a game; null if there is no such game.
    async fn game_feed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The game's slug.")] game: String,
        #[graphql(desc = "A page's cursor; null for everything. One that is unknown here is a `CONFLICT`.")]
        after: Option<String>,
        #[graphql(desc = "The most records, up to 10,000.", default_with = "limits::USUAL_FEED_RECORDS")]
        first: i32,
    ) -> Result<Option<FeedPage>> {
        ResponseBudget::spend_on_export(ctx)?;
        Ok(session(ctx).sync().game_feed(&game, after.as_deref(), first).await?.map(Into::into))
    }

    /// What has changed in a stable; null if the caller may see no such stable.
    async fn stable_feed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The stable.")] stable: ID,
        #[graphql(desc = "A page's cursor; null for everything. One that is unknown here is a `CONFLICT`.")]
        after: Option<String>,
        #[graphql(desc = "The most records, up to 10,000.", default_with = "limits::USUAL_FEED_RECORDS")]
        first: i32,
    ) -> Result<Option<FeedPage>> {
        ResponseBudget::spend_on_export(ctx)?;
        Ok(session(ctx)
            .sync()
            .stable_feed(stable.as_str().into(), after.as_deref(), first)
            .await?
            .map(Into::into))
    }

    /// How much the caller's copy of a stable has. It needs a token.
    async fn stable_position(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The stable's id.")] id: ID,
    ) -> Result<StablePosition> {
        let app::StablePosition { cursor, is_home } =
            session(ctx).sync().stable_position(stable_id(&id)?).await?;
        Ok(StablePosition { cursor, is_home })
    }

    /// What members have proposed, oldest first. A curator sees all, and a member their own.
    async fn proposals(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only those for the game with this slug.")] game: Option<String>,
        #[graphql(desc = "Only those in this state.")] state: Option<ProposalState>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<ProposalConnection> {
        let window = Paging { first, after, last, before }.window(ctx)?;
        let page = session(ctx).sync().proposals(game.as_deref(), state.map(Into::into), window).await?;
        Ok(ProposalConnection(page.map(|proposal| (proposal.id.to_string(), Proposal(proposal)))))
    }

    /// One proposal.
    async fn proposal(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Its id.")] id: ID,
    ) -> Result<Option<Proposal>> {
        Ok(session(ctx).sync().proposal(&id).await?.map(Proposal))
    }
}

/// What has become of a proposal.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::account::ProposalState")]
enum ProposalState {
    /// It waits for a curator.
    Open,
    /// It has become a change by its author.
    Accepted,
    /// It was turned down.
    Rejected,
}

pub struct Proposal(pub app::Proposal);

/// A member's edit of a game, or their push to it.
#[Object]
impl Proposal {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// The game's slug.
    async fn game(&self) -> &str {
        &self.0.slug
    }

    /// The name of its author's account.
    async fn author(&self) -> &str {
        &self.0.author_name
    }

    /// When it was made, in RFC 3339.
    async fn created_at(&self) -> String {
        self.0.created_at.to_string()
    }

    /// Why it was made.
    async fn note(&self) -> Option<&str> {
        self.0.note.as_deref()
    }

    /// The game's revision that it is based on.
    async fn base_revision(&self) -> i32 {
        int(self.0.base_revision)
    }

    /// What has become of it.
    async fn state(&self) -> ProposalState {
        self.0.state.into()
    }

    /// The name of the account that decided it.
    async fn curator(&self) -> Option<&str> {
        self.0.curator_name.as_deref()
    }

    /// What the curator said.
    async fn reply(&self) -> Option<&str> {
        self.0.reply.as_deref()
    }

    /// The keys of the records that were left out when the others were accepted.
    async fn left_out(&self) -> &[String] {
        &self.0.left_out
    }

    /// The records that it would add, change and remove.
    async fn records(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<RecordDiffConnection> {
        ResponseBudget::spend_on_picture(ctx)?;
        RecordDiff::connection(
            ctx,
            session(ctx).sync().proposed_edits(&self.0).await?,
            Paging { first, after, last, before },
        )
    }
}

pub struct Upstream(pub app::UpstreamStatus);

/// An instance that a game has been pulled from. In each difference, `before` is its version and `after` the one here.
#[Object]
impl Upstream {
    /// Where it was last reached.
    async fn url(&self) -> &str {
        &self.0.url
    }

    /// The records in which both sides have changed one field. Each difference has only those fields. The version here is in force until one is chosen.
    async fn conflicts(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<RecordDiffConnection> {
        RecordDiff::connection(ctx, self.0.conflicts.clone(), Paging { first, after, last, before })
    }

    /// What the next push sends.
    async fn local_edits(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<RecordDiffConnection> {
        RecordDiff::connection(ctx, self.0.local_edits.clone(), Paging { first, after, last, before })
    }
}
