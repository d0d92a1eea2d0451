//! Adding, changing and removing species and skills.

use async_graphql::{Context, InputObject, MaybeUndefined, Object, Result};

use super::games::{GameEditPayload, basis};
use crate::app::{Place, SkillEdit, SpeciesEdit};
use crate::doors::graphql::session;
use crate::doors::graphql::values::{Growth, StatsInput};

/// A place where a species is caught.
#[derive(InputObject)]
struct SightingInput {
    /// The habitat.
    habitat: String,
    /// The edition that has it there; null if all do.
    edition: Option<String>,
    /// Where in the habitat.
    note: Option<String>,
}

fn places(sightings: Vec<SightingInput>) -> Vec<Place> {
    sightings
        .into_iter()
        .map(|SightingInput { habitat, edition, note }| Place { habitat, edition, note })
        .collect()
}

/// A new species. It needs `family` or `like`.
#[derive(InputObject)]
struct SpeciesAddInput {
    /// The game's slug.
    game: String,
    /// Its name.
    name: String,
    /// A species to take after, with its castes and their rules. Else one of a natural game has a male and a female.
    like: Option<String>,
    /// Its family.
    family: Option<String>,
    /// How many in a hundred are born female.
    female_percent: Option<i32>,
    /// Its level cap at +0.
    max_level: Option<i32>,
    /// The skills that every one of them can learn.
    skills: Option<Vec<String>>,
    /// Where it is caught.
    found_in: Option<Vec<SightingInput>>,
    /// How fast it grows.
    growth: MaybeUndefined<Growth>,
    /// One of `Mechanics.ranks`.
    rank: MaybeUndefined<String>,
    /// Its power, in a game whose children come of the mean of their parents' powers.
    power: Option<i32>,
    /// Of two species that are equally near a mean power, the one with more of this is born.
    priority: Option<i32>,
    /// Whether no mean of powers gives it.
    is_special: Option<bool>,
    /// What else is to be noted of it, in one line.
    about: MaybeUndefined<String>,
    /// Why, for the history.
    note: Option<String>,
}

/// Changes to a species. What is left out stays, and a list replaces the old one.
#[derive(InputObject)]
struct SpeciesUpdateInput {
    /// The game's slug.
    game: String,
    /// The `Game.revision` that you saw. If a field that this changes is newer, that is a `CONFLICT`.
    base_revision: i32,
    /// The name that it has.
    species: String,
    /// Its new name. It keeps its id, its rules and its animals.
    name: Option<String>,
    /// Its family.
    family: Option<String>,
    /// How many in a hundred are born female.
    female_percent: Option<i32>,
    /// Its level cap at +0.
    max_level: Option<i32>,
    /// The skills that every one of them can learn.
    skills: Option<Vec<String>>,
    /// Where it is caught.
    found_in: Option<Vec<SightingInput>>,
    /// How fast it grows.
    growth: MaybeUndefined<Growth>,
    /// One of `Mechanics.ranks`.
    rank: MaybeUndefined<String>,
    /// Its power, in a game whose children come of the mean of their parents' powers.
    power: Option<i32>,
    /// Of two species that are equally near a mean power, the one with more of this is born.
    priority: Option<i32>,
    /// Whether no mean of powers gives it.
    is_special: Option<bool>,
    /// What else is to be noted of it, in one line.
    about: MaybeUndefined<String>,
    /// Drops its doubtful formulas, and so settles what the audit says of them.
    #[graphql(default)]
    clear_doubtful: bool,
    /// Why, for the history.
    note: Option<String>,
}

/// A species to remove.
#[derive(InputObject)]
struct SpeciesRemoveInput {
    /// The game's slug.
    game: String,
    /// The `Game.revision` that you saw. If a field that this changes is newer, that is a `CONFLICT`.
    base_revision: i32,
    /// Its name.
    species: String,
    /// Why, for the history.
    note: Option<String>,
}

/// A new skill.
#[derive(InputObject)]
struct SkillAddInput {
    /// The game's slug.
    game: String,
    /// Its name.
    name: String,
    /// The level from which it can be learned.
    level: Option<i32>,
    /// The stats that a monster needs to learn it.
    stats: Option<StatsInput>,
    /// The skill that it replaces.
    upgrades_from: MaybeUndefined<String>,
    /// The skills that, known together, lead to it.
    combines_from: Option<Vec<String>>,
    /// Where skills pass by chance, how often an egg gains it at random, beside the other skills.
    weight: Option<i32>,
    /// What else is to be noted of it, in one line.
    about: MaybeUndefined<String>,
    /// Why, for the history.
    note: Option<String>,
}

/// Changes to a skill. What is left out stays.
#[derive(InputObject)]
struct SkillUpdateInput {
    /// The game's slug.
    game: String,
    /// The `Game.revision` that you saw. If a field that this changes is newer, that is a `CONFLICT`.
    base_revision: i32,
    /// The name that it has.
    skill: String,
    /// Its new name. It keeps its id.
    name: Option<String>,
    /// The level from which it can be learned.
    level: Option<i32>,
    /// The stats that a monster needs to learn it.
    stats: Option<StatsInput>,
    /// The skill that it replaces.
    upgrades_from: MaybeUndefined<String>,
    /// The skills that, known together, lead to it.
    combines_from: Option<Vec<String>>,
    /// Where skills pass by chance, how often an egg gains it at random, beside the other skills.
    weight: Option<i32>,
    /// What else is to be noted of it, in one line.
    about: MaybeUndefined<String>,
    /// Why, for the history.
    note: Option<String>,
}

/// A skill to remove.
#[derive(InputObject)]
struct SkillRemoveInput {
    /// The game's slug.
    game: String,
    /// The `Game.revision` that you saw. If a field that this changes is newer, that is a `CONFLICT`.
    base_revision: i32,
    /// Its name.
    skill: String,
    /// Why, for the history.
    note: Option<String>,
}

#[derive(Default)]
pub struct RecordMutations;

#[Object]
impl RecordMutations {
    /// Adds a species to a game. A member's edit becomes a proposal.
    async fn species_add(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: SpeciesAddInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, None, input.note);
        let edit = SpeciesEdit {
            name: Some(input.name),
            family: input.family,
            female_percent: input.female_percent,
            max_level: input.max_level,
            skills: input.skills,
            found_in: input.found_in.map(places),
            growth: input.growth.map_value(Into::into).into(),
            rank: input.rank.into(),
            power: input.power,
            priority: input.priority,
            is_special: input.is_special,
            about: input.about.into(),
            clear_doubtful: false,
        };
        GameEditPayload::new(session(ctx).games().add_species(&basis, input.like.as_deref(), &edit).await)
    }

    /// Changes or renames a species. A member's edit becomes a proposal.
    async fn species_update(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: SpeciesUpdateInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, Some(input.base_revision), input.note);
        let edit = SpeciesEdit {
            name: input.name,
            family: input.family,
            female_percent: input.female_percent,
            max_level: input.max_level,
            skills: input.skills,
            found_in: input.found_in.map(places),
            growth: input.growth.map_value(Into::into).into(),
            rank: input.rank.into(),
            power: input.power,
            priority: input.priority,
            is_special: input.is_special,
            about: input.about.into(),
            clear_doubtful: input.clear_doubtful,
        };
        GameEditPayload::new(session(ctx).games().update_species(&basis, &input.species, &edit).await)
    }

    /// Removes a species and the rules that name it. Animals keep it, but cannot breed. A member's edit becomes a proposal.
    async fn species_remove(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: SpeciesRemoveInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, Some(input.base_revision), input.note);
        GameEditPayload::new(session(ctx).games().remove_species(&basis, &input.species).await)
    }

    /// Adds a skill to a game. A member's edit becomes a proposal.
    async fn skill_add(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: SkillAddInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, None, input.note);
        let edit = SkillEdit {
            name: Some(input.name),
            level: input.level,
            stats: StatsInput::changes(input.stats),
            upgrades: input.upgrades_from.into(),
            combines: input.combines_from,
            weight: input.weight,
            about: input.about.into(),
        };
        GameEditPayload::new(session(ctx).games().add_skill(&basis, &edit).await)
    }

    /// Changes or renames a skill. A member's edit becomes a proposal.
    async fn skill_update(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: SkillUpdateInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, Some(input.base_revision), input.note);
        let edit = SkillEdit {
            name: input.name,
            level: input.level,
            stats: StatsInput::changes(input.stats),
            upgrades: input.upgrades_from.into(),
            combines: input.combines_from,
            weight: input.weight,
            about: input.about.into(),
        };
        GameEditPayload::new(session(ctx).games().update_skill(&basis, &input.skill, &edit).await)
    }

    /// Removes a skill from a game, its species and its other skills. Animals keep it. A member's edit becomes a proposal.
    async fn skill_remove(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: SkillRemoveInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, Some(input.base_revision), input.note);
        GameEditPayload::new(session(ctx).games().remove_skill(&basis, &input.skill).await)
    }
}
