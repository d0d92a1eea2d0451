//! What another instance sends, and what is decided about it.

use async_graphql::{Context, Enum, ID, InputObject, Object, Result, SimpleObject};

use super::games::GameEditPayload;
use super::payload;
use crate::app::{self, Decision, Pushed};
use crate::doors::graphql::errors::{UserError, split};
use crate::doors::graphql::games::history::Change;
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::stables::stable::Stable;
use crate::doors::graphql::sync::{FeedPage, Proposal, stable_id};
use crate::doors::graphql::{int, session};

/// Which version of a record to keep.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "app::Choice")]
enum Choice {
    /// The one here, with the fields that only the upstream has changed. It goes with the next push.
    Mine,
    /// The upstream's, for the fields that both have changed. The one here stays in the history.
    Theirs,
}

/// A page of edits that `broodbook push` sends.
#[derive(InputObject)]
struct GamePushInput {
    /// The game's slug.
    game: String,
    /// The previous page's cursor.
    after: Option<String>,
    /// The page.
    page: FeedPage,
    /// Why, for the history.
    note: Option<String>,
    /// An open proposal of the caller's that this one takes the place of.
    replaces: Option<ID>,
}

/// A decision on a proposal.
#[derive(InputObject)]
struct ProposalDecideInput {
    /// The proposal.
    proposal: ID,
    /// What to tell its author.
    reply: Option<String>,
    /// In accepting, the keys of the records to take; null is all of them.
    keys: Option<Vec<String>>,
}

/// A choice between two versions of records.
#[derive(InputObject)]
struct ConflictsResolveInput {
    /// The game's slug.
    game: String,
    /// Which version.
    keep: Choice,
    /// The records' keys; null for all conflicts. A local edit's key gives that edit up.
    keys: Option<Vec<String>>,
    /// Only the fields with these paths, as `RecordDiff.fields` has them; null for all that are in dispute.
    fields: Option<Vec<String>>,
    /// The upstream's URL, if the game has several.
    upstream: Option<String>,
}

/// A page of a stable that `broodbook push` sends.
#[derive(InputObject)]
struct StableReceiveInput {
    /// The stable's id.
    stable: ID,
    /// The cursor that the page came after. Null creates the caller's mirror, or replaces it.
    after: Option<String>,
    /// The page.
    page: FeedPage,
}

/// A new home for a stable.
#[derive(InputObject)]
struct StableHandOverInput {
    /// The stable.
    stable: ID,
    /// The `instance` that is to write it.
    to: ID,
}

/// A mirror to make writable.
#[derive(InputObject)]
struct StableClaimInput {
    /// The stable.
    stable: ID,
}

/// The answer to the mutation of the same name.
#[derive(SimpleObject)]
struct GamePushPayload {
    /// What a curator's last page has changed.
    change: Option<Change>,
    /// What a member's last page has become.
    proposal: Option<Proposal>,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

/// The answer to the mutation of the same name.
#[derive(SimpleObject)]
struct StableReceivePayload {
    /// The mirror, after the last page.
    stable: Option<Stable>,
    /// How many rows all pages have added, changed or removed; null before the last.
    rows: Option<i32>,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

payload!(ProposalDecidePayload {
    /// The proposal as it is now.
    proposal: Proposal
});
payload!(StableHomePayload {
    /// The stable as it is now.
    stable: Stable
});

#[derive(Default)]
pub struct SyncMutations;

#[Object]
impl SyncMutations {
    /// Takes edits of a game from another instance. A curator's apply at once; a member's become a proposal.
    async fn game_push(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The page.")] input: GamePushInput,
    ) -> Result<GamePushPayload> {
        ResponseBudget::spend_on_export(ctx)?;
        let GamePushInput { game, after, page, note, replaces } = input;
        let page = page.into();
        let replaces = replaces.as_ref().map(|id| id.as_str());
        let (pushed, user_errors) = split(
            session(ctx).sync().receive_push(&game, after.as_deref(), &page, note.as_deref(), replaces).await,
        )?;
        let (change, proposal) = match pushed.flatten() {
            Some(Pushed::Applied(edited)) => (edited.change.map(Change), None),
            Some(Pushed::Proposed(proposal)) => (None, Some(Proposal(proposal))),
            None => (None, None),
        };
        Ok(GamePushPayload { change, proposal, user_errors })
    }

    /// Applies a proposal, whole or in part, unless a field that it changes has been changed since. For curators.
    async fn proposal_accept(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The decision.")] input: ProposalDecideInput,
    ) -> Result<ProposalDecidePayload> {
        let decision = input.keys.as_deref().map_or(Decision::Accept, Decision::AcceptOnly);
        ProposalDecidePayload::new(
            session(ctx)
                .sync()
                .decide_proposal(&input.proposal, decision, input.reply.as_deref())
                .await
                .map(Proposal),
        )
    }

    /// Turns a proposal down. For curators.
    async fn proposal_reject(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The decision.")] input: ProposalDecideInput,
    ) -> Result<ProposalDecidePayload> {
        ProposalDecidePayload::new(
            session(ctx)
                .sync()
                .decide_proposal(&input.proposal, Decision::Reject, input.reply.as_deref())
                .await
                .map(Proposal),
        )
    }

    /// Settles conflicts that a pull has left. For curators.
    async fn conflicts_resolve(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The choice.")] input: ConflictsResolveInput,
    ) -> Result<GameEditPayload> {
        let resolved = session(ctx)
            .sync()
            .resolve_conflicts(
                &input.game,
                input.upstream.as_deref(),
                input.keys.as_deref(),
                input.fields.as_deref(),
                input.keep.into(),
            )
            .await;
        GameEditPayload::new(resolved.map(|(edited, _)| edited))
    }

    /// Brings the caller's read-only mirror of a stable up to date.
    async fn stable_receive(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The page.")] input: StableReceiveInput,
    ) -> Result<StableReceivePayload> {
        ResponseBudget::spend_on_export(ctx)?;
        let received = async {
            session(ctx)
                .sync()
                .receive_stable(stable_id(&input.stable)?, input.after.as_deref(), &input.page.into())
                .await
        };
        let (mirrored, user_errors) = split(received.await)?;
        let (stable, rows) =
            mirrored.flatten().map(|mirrored| (Stable(mirrored.stable), int(mirrored.rows))).unzip();
        Ok(StableReceivePayload { stable, rows, user_errors })
    }

    /// Makes a stable a mirror. The other instance becomes its home by its next pull. `broodbook pull --move` calls this.
    async fn stable_hand_over(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The move.")] input: StableHandOverInput,
    ) -> Result<StableHomePayload> {
        StableHomePayload::new(
            session(ctx).sync().hand_over(input.stable.as_str().into(), &input.to).await.map(Stable),
        )
    }

    /// Makes a mirror writable, for when its home is lost. What the old home writes can never be merged.
    async fn stable_claim(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The mirror.")] input: StableClaimInput,
    ) -> Result<StableHomePayload> {
        StableHomePayload::new(session(ctx).sync().claim(input.stable.as_str().into()).await.map(Stable))
    }
}
