//! Creating, forking, replacing and reverting games.

use async_graphql::{Context, InputObject, MaybeUndefined, Object, Result, SimpleObject};

use crate::app::{self, EditBasis, EditOutcome, GameEdit};
use crate::doors::graphql::errors::{UserError, split};
use crate::doors::graphql::games::game::{Game, GameKind};
use crate::doors::graphql::games::history::Change;
use crate::doors::graphql::session;
use crate::doors::graphql::sync::Proposal;

/// The answer to a mutation that changes a game.
#[derive(SimpleObject)]
pub struct GameEditPayload {
    /// The game as it is now.
    game: Option<Game>,
    /// The entry in its history; null if the game was as asked already.
    change: Option<Change>,
    /// What a member's edit has become. The game is as it was until a curator accepts it.
    proposal: Option<Proposal>,
    /// After `gameImport`: each earlier edit that it has undone, the animals that it has retired, and how to
    /// take it back. Empty if nothing was lost.
    warnings: Vec<String>,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

impl GameEditPayload {
    pub fn new(outcome: app::Result<impl Into<EditOutcome>>) -> Result<Self> {
        let (outcome, user_errors) = split(outcome)?;
        let (game, change, proposal) = match outcome.map(Into::into) {
            Some(EditOutcome::Saved(edited)) => (Some(edited.game), edited.change, None),
            Some(EditOutcome::Proposed(game, proposal)) => (Some(game), None, Some(Proposal(*proposal))),
            Some(EditOutcome::Tried(_)) | None => (None, None, None),
        };
        Ok(Self {
            game: game.map(Game),
            change: change.map(Change),
            proposal,
            warnings: Vec::new(),
            user_errors,
        })
    }
}

pub fn basis(game: String, revision: Option<i32>, note: Option<String>) -> EditBasis {
    EditBasis { game, revision, note, is_trial: false }
}

/// A new game.
#[derive(InputObject)]
struct GameCreateInput {
    /// Its short name: letters, digits, hyphens, underscores and inner dots.
    slug: String,
    /// Its full name; the slug by default.
    name: Option<String>,
    /// Sources, credits and gaps.
    about: Option<String>,
    /// How its pairs breed.
    #[graphql(default_with = "GameKind::Synthesis")]
    kind: GameKind,
    /// Its editions.
    editions: Option<Vec<String>>,
    /// Where monsters are caught, in the order in which the places open.
    habitats: Option<Vec<String>>,
    /// The families into which its species will fall.
    families: Option<Vec<String>>,
    /// Why, for the history.
    note: Option<String>,
}

/// A copy of a game.
#[derive(InputObject)]
struct GameForkInput {
    /// The slug of the game to copy.
    game: String,
    /// Its short name: letters, digits, hyphens, underscores and inner dots.
    slug: String,
    /// Its full name; the original's by default.
    name: Option<String>,
    /// Why, for the history.
    note: Option<String>,
}

/// Changes to a game. What is left out stays, and a list replaces the old one.
#[derive(InputObject)]
struct GameUpdateInput {
    /// The game's slug.
    game: String,
    /// The `Game.revision` that you saw. If a field that this changes is newer, that is a `CONFLICT`.
    base_revision: i32,
    /// Its full name.
    name: Option<String>,
    /// Sources, credits and gaps.
    about: MaybeUndefined<String>,
    /// Its editions. Catches that only a removed one has go too.
    editions: Option<Vec<String>>,
    /// Its habitats. Catches in a removed one go too.
    habitats: Option<Vec<String>>,
    /// Its families. One that is removed must have no species, and takes its rules along.
    families: Option<Vec<String>>,
    /// Why, for the history.
    note: Option<String>,
}

/// A whole game as a file.
#[derive(InputObject)]
struct GameImportInput {
    /// The game's slug.
    game: String,
    /// A rulebook in TOML, or `monster-data.xml`.
    text: String,
    /// The revision that the file is based on; null for a new game. Undoing a newer change is a `CONFLICT`.
    base_revision: Option<i32>,
    /// Why, for the history.
    note: Option<String>,
}

/// A change to undo.
#[derive(InputObject)]
struct ChangeRevertInput {
    /// The game's slug.
    game: String,
    /// The revision that the change made.
    revision: i32,
    /// Why, for the history.
    note: Option<String>,
}

#[derive(Default)]
pub struct GameMutations;

#[Object]
impl GameMutations {
    /// Creates a game with no species. For curators.
    async fn game_create(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The game.")] input: GameCreateInput,
    ) -> Result<GameEditPayload> {
        let GameCreateInput { slug, name, about, kind, editions, habitats, families, note } = input;
        let edit = GameEdit { name, about: Some(about), editions, habitats, families };
        GameEditPayload::new(session(ctx).games().create(&slug, kind.into(), &edit, note.as_deref()).await)
    }

    /// Copies a game under a new slug. For curators.
    async fn game_fork(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The copy.")] input: GameForkInput,
    ) -> Result<GameEditPayload> {
        GameEditPayload::new(
            session(ctx).games().fork(&input.game, &input.slug, input.name, input.note.as_deref()).await,
        )
    }

    /// Changes a game's name, description, editions, habitats or families. A member's edit becomes a proposal.
    async fn game_update(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: GameUpdateInput,
    ) -> Result<GameEditPayload> {
        let GameUpdateInput { name, about, editions, habitats, families, .. } = input;
        let basis = basis(input.game, Some(input.base_revision), input.note);
        let edit = GameEdit { name, about: about.into(), editions, habitats, families };
        GameEditPayload::new(session(ctx).games().update(&basis, &edit).await)
    }

    /// Creates or replaces a game from a file. For curators.
    async fn game_import(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The file.")] input: GameImportInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, input.base_revision, input.note);
        let imported = session(ctx).games().upload(basis, &input.text).await;
        let revert =
            |slug: &str, revision| format!("changeRevert(input: {{ game: {slug:?}, revision: {revision} }})");
        let warnings = imported.as_ref().map(|imported| imported.warnings(revert)).unwrap_or_default();
        Ok(GameEditPayload { warnings, ..GameEditPayload::new(imported.map(|imported| imported.edited))? })
    }

    /// Undoes a change by a new one, unless the same fields have been changed since. For curators.
    async fn change_revert(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The change.")] input: ChangeRevertInput,
    ) -> Result<GameEditPayload> {
        GameEditPayload::new(
            session(ctx).games().revert(&input.game, input.revision, input.note.as_deref()).await,
        )
    }
}
