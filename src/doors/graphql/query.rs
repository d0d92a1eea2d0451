//! The root of every query.

use async_graphql::{Context, ID, Lookahead, MergedObject, Object, Result};

use super::account::{Account, Invite, Token};
use super::connection::{AccountConnection, Paging, StableConnection, TokenConnection};
use super::games::audit::GameDiff;
use super::games::game::Game;
use super::limits::response_budget::ResponseBudget;
use super::pedigrees::kinship::{Kinship, Pairing};
use super::plans::input::PlanInput;
use super::plans::payload::PlanPayload;
use super::plans::plan_file::PlanSheet;
use super::plans::saved_plan::SavedPlan;
use super::stables::animal::Animal;
use super::stables::courtship::{Courtship, Relationship};
use super::stables::stable::Stable;
use super::sync::SyncQuery;
use super::{loader, session};
use crate::app::Rules;
use crate::app::animals::Detail;
use crate::app::plans::Comparison;
use crate::domain;

/// What can be read. Names of species, skills, families and habitats match whatever their case and spacing.
#[derive(MergedObject, Default)]
pub struct Query(MainQuery, SyncQuery);

#[derive(Default)]
struct MainQuery;

/// Past this, most of a pedigree that is read ahead may never be asked for.
const GENERATIONS_READ_AHEAD: u32 = 6;

/// How far back a selection goes by `sire` and `dam`.
fn generations_asked(selection: &Lookahead<'_>, so_far: u32) -> u32 {
    let parents = ["sire", "dam"].map(|role| selection.field(role));
    let asked = parents.iter().filter(|parent| so_far < GENERATIONS_READ_AHEAD && parent.exists());
    asked.map(|parent| generations_asked(parent, so_far + 1)).max().unwrap_or(so_far)
}

async fn find_animal(ctx: &Context<'_>, id: &ID) -> Result<Option<domain::stable::Animal>> {
    Ok(session(ctx).animals().look_up(id.as_str().into(), Detail::WithoutAttributes).await?)
}

async fn pair(ctx: &Context<'_>, [first, second]: [ID; 2]) -> Result<Option<[domain::stable::Animal; 2]>> {
    Ok(find_animal(ctx, &first).await?.zip(find_animal(ctx, &second).await?).map(Into::into))
}

#[Object]
impl MainQuery {
    /// The caller's account; null for an anonymous caller.
    async fn viewer(&self, ctx: &Context<'_>) -> Option<Account> {
        session(ctx).account().map(Account)
    }

    /// Every account, oldest first. For admins.
    async fn accounts(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<AccountConnection> {
        let page = session(ctx).accounts().list(Paging { first, after, last, before }.window(ctx)?).await?;
        Ok(AccountConnection(page.map(|account| (account.id.to_string(), Account(account)))))
    }

    /// Every token, oldest first. For admins.
    async fn tokens(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<TokenConnection> {
        let page = session(ctx).accounts().tokens(Paging { first, after, last, before }.window(ctx)?).await?;
        Ok(TokenConnection(page.map(|token| (token.id.to_string(), Token(token)))))
    }

    /// The tokens of the caller's account that work, oldest first.
    async fn viewer_tokens(&self, ctx: &Context<'_>) -> Result<Vec<Token>> {
        let accounts = session(ctx).accounts();
        Ok(accounts.tokens_of(&accounts.own()?).await?.into_iter().map(Token).collect())
    }

    /// The invitations that can still be used, oldest first. An admin sees all, and a curator their own.
    async fn invites(&self, ctx: &Context<'_>) -> Result<Vec<Invite>> {
        Ok(session(ctx).accounts().invitations().await?.into_iter().map(Invite).collect())
    }

    /// Every game, by slug.
    async fn games(&self, ctx: &Context<'_>) -> Result<Vec<Game>> {
        Ok(session(ctx).games().list().await?.into_iter().map(Game).collect())
    }

    /// One game.
    async fn game(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The game's short name.", default = "dwm2")] slug: String,
    ) -> Result<Option<Game>> {
        Ok(session(ctx).games().find(&slug).await?.map(Game))
    }

    /// The records and the outcomes in which two games of one kind differ.
    async fn game_diff(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The slug of the first game.")] from: String,
        #[graphql(desc = "The slug of the second game.")] to: String,
        #[graphql(desc = "The plus at which outcomes are compared.", default = 0)] plus: i32,
        #[graphql(desc = "Whether they are compared over the link cable.", default = false)] link: bool,
    ) -> Result<GameDiff> {
        ResponseBudget::spend_on_search(ctx)?;
        let games = [session(ctx).games().existing(&from).await?, session(ctx).games().existing(&to).await?];
        Ok(GameDiff(games.clone(), session(ctx).games().diff(games.map(Rules::Stored), plus, link).await?))
    }

    /// The caller's stables, oldest first.
    async fn stables(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<StableConnection> {
        let page = session(ctx).stables().list(Paging { first, after, last, before }.window(ctx)?).await?;
        Ok(StableConnection(page.map(|view| (view.stable.id.to_string(), Stable(view)))))
    }

    /// Everyone's published stables, oldest first.
    async fn published_stables(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<StableConnection> {
        let page =
            session(ctx).stables().list_published(Paging { first, after, last, before }.window(ctx)?).await?;
        Ok(StableConnection(page.map(|view| (view.stable.id.to_string(), Stable(view)))))
    }

    /// One stable: the caller's own, or a published one.
    async fn stable(
        &self,
        ctx: &Context<'_>,
        #[graphql(
            desc = "Its id. Wherever a stable's id is taken, the name of one of your own will do too."
        )]
        id: ID,
    ) -> Result<Option<Stable>> {
        Ok(session(ctx).stables().find(id.as_str().into()).await?.map(Stable))
    }

    /// One animal.
    async fn animal(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Its id. Wherever an animal's id is taken, `stable name/tag` will do too.")] id: ID,
    ) -> Result<Option<Animal>> {
        match generations_asked(&ctx.look_ahead(), 0) {
            0 => Ok(find_animal(ctx, &id).await?.map(Animal::from)),
            generations => {
                let family = session(ctx).animals().family(id.as_str().into(), generations).await?;
                Ok(family.and_then(|(id, animals)| loader(ctx).keep(id, animals)).map(Animal))
            }
        }
    }

    /// How two animals are related; null if there is no such animal.
    async fn kinship(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "One animal.")] a: ID,
        #[graphql(desc = "The other.")] b: ID,
    ) -> Result<Option<Kinship>> {
        let Some(pair) = pair(ctx, [a, b]).await? else { return Ok(None) };
        Kinship::of(ctx, pair.each_ref()).await.map(Some)
    }

    /// A trial mating: nothing is recorded. Null if there is no such animal.
    async fn pairing(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The parent that is chosen first.")] base: ID,
        #[graphql(desc = "The other parent.")] mate: ID,
        #[graphql(desc = "Whether they breed over the link cable.", default = false)] link: bool,
    ) -> Result<Option<Pairing>> {
        let Some(parents) = pair(ctx, [base, mate]).await? else { return Ok(None) };
        Pairing::new(ctx, parents, link).await.map(Some)
    }

    /// What two adults of a natural game would do together. Null if there is no such animal.
    async fn courtship(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "One animal.")] a: ID,
        #[graphql(desc = "The other.")] b: ID,
    ) -> Result<Option<Courtship>> {
        ResponseBudget::spend_on_pass(ctx)?;
        let Some(pair) = pair(ctx, [a, b]).await? else { return Ok(None) };
        Ok(Some(match session(ctx).births().courtship(pair.each_ref()).await? {
            Ok(found) => Courtship {
                obstacles: Vec::new(),
                relationship: Some(Relationship((found, pair.map(Animal::from)).into())),
            },
            Err(obstacles) => Courtship { obstacles, relationship: None },
        }))
    }

    /// The cheapest ways to a monster, from what is owned and what can be caught. Nothing is recorded.
    async fn plan(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "What is wanted.")] input: PlanInput,
    ) -> Result<PlanPayload> {
        ResponseBudget::spend_on_search(ctx)?;
        let plans = ctx.look_ahead().field("plans");
        let would_show = ["warnings", "assumptions"].iter().any(|name| plans.field(name).exists());
        let comparison = if would_show { Comparison::WithLeastEffort } else { Comparison::None };
        PlanPayload::new(session(ctx).plans().search(&input.into(), comparison).await)
    }

    /// Reads the text of a plan file and checks it against a game.
    async fn read_plan(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The file's text, up to 1 MiB.")] text: String,
        #[graphql(desc = "The game's slug.", default = "dwm2")] game: String,
    ) -> Result<PlanSheet> {
        ResponseBudget::spend_on_picture(ctx)?;
        Ok(PlanSheet::new(session(ctx).plans().check_file(&game, &text).await?, &text))
    }

    /// One saved plan.
    async fn saved_plan(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Its id.")] id: ID,
    ) -> Result<Option<SavedPlan>> {
        ResponseBudget::spend_on_pass(ctx)?;
        Ok(session(ctx).plans().find_saved(&id).await?.map(SavedPlan::from))
    }
}
