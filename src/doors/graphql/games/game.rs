//! Games, with their families and habitats.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object, Result, SimpleObject};

use super::audit::Audit;
use super::caste::CasteFilter;
use super::history::Change;
use super::mechanics::Mechanics;
use super::recipe::{Outcome, Rule};
use super::skill::Skill;
use super::species::Species;
use crate::app::Rules;
use crate::app::{Code, Error};
use crate::domain;
use crate::domain::game::SpeciesIx;
use crate::domain::game::{FamilyIx, HabitatIx};
use crate::domain::names::{self, UnknownName};
use crate::doors::graphql::connection::{
    ChangeConnection, Paging, RuleConnection, SkillConnection, SpeciesConnection,
};
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::sync::Upstream;
use crate::doors::graphql::{int, session};
use indexmap::IndexSet;

fn matches<'a, T: Copy>(
    ctx: &Context<'_>,
    search: Option<String>,
    named: impl Iterator<Item = (&'a str, T)>,
) -> Result<Vec<T>> {
    let Some(search) = search else { return Ok(named.map(|(_, item)| item).collect()) };
    let named = Vec::from_iter(named);
    ResponseBudget::spend_on_names(ctx, named.len())?;
    Ok(names::search(&search, named.into_iter()))
}

pub struct Game(pub Arc<domain::game::Game>);

/// Whether a game has castes. `Game.mechanics` says more.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::game::Preset")]
pub enum GameKind {
    /// It has no castes, and a pair has one child at a time.
    Synthesis,
    /// It has castes. Parents have litters by chance, and live on.
    Natural,
}

pub fn not_found(unknown: UnknownName) -> Error {
    Error::user(Code::NotFound, [], unknown)
}

/// A set of species, and the rules by which they breed.
#[Object]
impl Game {
    /// The same on every instance for a built-in game.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// The short name by which it is asked for.
    async fn slug(&self) -> &str {
        &self.0.slug
    }

    /// The full name.
    async fn name(&self) -> &str {
        &self.0.book.name
    }

    /// Sources, credits and gaps.
    async fn about(&self) -> Option<&str> {
        self.0.book.about.as_deref()
    }

    /// Whether it says where its monsters are met and how they grow, which a plan by `EFFORT` needs.
    async fn counts_battles(&self) -> bool {
        self.0.book.guide.is_some()
    }

    /// Whether it has castes.
    async fn kind(&self) -> GameKind {
        self.0.book.mechanics.nearest_preset().into()
    }

    /// How it breeds, and what its players call things.
    async fn mechanics(&self) -> Mechanics {
        Mechanics::from(&self.0.book)
    }

    /// How many changes it has had on this instance. An edit names the one that it is based on.
    async fn revision(&self) -> i32 {
        int(self.0.revision)
    }

    /// Its changes, newest first.
    async fn history(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only the changes to the record with this key, such as `species RainHawk`.")] record: Option<String>,
        #[graphql(
            desc = "In place of `record`: only the changes to this species, and to the rules that give it."
        )]
        species: Option<String>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<ChangeConnection> {
        let window = Paging { first, after, last, before }.window(ctx)?;
        let page = match species {
            Some(name) => {
                ResponseBudget::spend_on_pass(ctx)?;
                session(ctx).games().species_history(&self.0, &name, window).await?
            }
            None => session(ctx).games().history(&self.0, record.as_deref(), window).await?,
        };
        Ok(ChangeConnection(page.map(|change| (change.revision.to_string(), Change(change)))))
    }

    /// The instances that it has been pulled from, with the conflicts and the edits that are left. For curators.
    async fn upstreams(&self, ctx: &Context<'_>) -> Result<Vec<Upstream>> {
        ResponseBudget::spend_on_export(ctx)?;
        Ok(session(ctx).sync().upstream_statuses(&self.0).await?.into_iter().map(Upstream).collect())
    }

    /// Its ambiguous pairs, its rules that do nothing, and its species that cannot be had.
    async fn audit(&self, ctx: &Context<'_>) -> Result<Audit> {
        ResponseBudget::spend_on_search(ctx)?;
        Ok(Audit(self.0.clone(), session(ctx).games().audit(Rules::Stored(self.0.clone())).await?))
    }

    /// The whole game as the TOML that `gameImport` reads.
    async fn rulebook(&self, ctx: &Context<'_>) -> Result<String> {
        ResponseBudget::spend_on_rulebook(ctx, &self.0.book)?;
        Ok(session(ctx).games().export(&self.0).await?)
    }

    /// The rules of a synthesis game, as they are written.
    async fn rules(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only those that give this species.")] offspring: Option<String>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<RuleConnection> {
        let book = &self.0.book;
        let offspring =
            offspring.map(|name| book.names.species.find(&name)).transpose().map_err(not_found)?;
        let rules = (0..book.rules.len()).map(domain::game::RuleIx::new);
        let rules = rules.filter(|&rule| offspring.is_none_or(|wanted| book[rule].offspring == wanted));
        let page = Paging { first, after, last, before }.cut(ctx, rules.collect())?;
        Ok(RuleConnection(page.map(|(cursor, rule)| (cursor, Rule(self.0.clone(), rule)))))
    }

    /// The editions, which share all rules but differ in what can be caught.
    async fn editions(&self) -> &[String] {
        &self.0.book.editions
    }

    /// The places where monsters are caught, in the order in which they open.
    async fn habitats(&self) -> Vec<Habitat> {
        (0..self.0.book.habitats.len()).map(|at| Habitat(self.0.clone(), HabitatIx::new(at))).collect()
    }

    /// The families into which the species fall.
    async fn families(&self) -> Vec<Family> {
        self.0.book.current_families().map(|family| Family(self.0.clone(), family)).collect()
    }

    /// The limits that hold for every monster.
    async fn birth_settings(&self) -> BirthSettings {
        let domain::game::BirthSettings {
            min_level, max_level, max_plus, max_skills, consumes_parents, ..
        } = self.0.book.birth;
        BirthSettings { min_level, max_level, max_plus, max_skills, consumes_parents }
    }

    /// The species, in the game's order, or with the best matches first.
    async fn species(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
        #[graphql(desc = "A part of the name. If no name holds it, near spellings match.")] search: Option<
            String,
        >,
        #[graphql(desc = "Only the members of this family.")] family: Option<String>,
        #[graphql(desc = "Only those with such a caste.")] with: Option<CasteFilter>,
    ) -> Result<SpeciesConnection> {
        let book = &self.0.book;
        let family = family.map(|name| book.names.families.find(&name)).transpose().map_err(not_found)?;
        let species = book
            .current_species()
            .filter(|&species| family.is_none_or(|family| book[species].family == family));
        let with = with.map(CasteFilter::checked).transpose()?;
        let species = species.filter(|&species| {
            with.as_ref().is_none_or(|with| book[species].castes.iter().any(|caste| with.passes(caste)))
        });
        let found = matches(ctx, search, species.flat_map(|species| book.names_of(species)))?;
        let found = Vec::from_iter(IndexSet::<SpeciesIx>::from_iter(found));
        Ok(SpeciesConnection(Paging { first, after, last, before }.cut(ctx, Species::list(&self.0, found))?))
    }

    /// One species. In a game read from raws, its name is its creature id.
    async fn species_named(&self, #[graphql(desc = "Its name.")] name: String) -> Option<Species> {
        Some(Species(self.0.clone(), self.0.book.names.species.get(&name)?))
    }

    /// The skills, in the game's order, or with the best matches first.
    async fn skills(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
        #[graphql(desc = "A part of the name. If no name holds it, near spellings match.")] search: Option<
            String,
        >,
    ) -> Result<SkillConnection> {
        let book = &self.0.book;
        let found =
            matches(ctx, search, book.current_skills().map(|skill| (book[skill].name.as_str(), skill)))?;
        Ok(SkillConnection(Paging { first, after, last, before }.cut(ctx, Skill::list(&self.0, found))?))
    }

    /// One skill.
    async fn skill_named(&self, #[graphql(desc = "Its name.")] name: String) -> Option<Skill> {
        Some(Skill(self.0.clone(), self.0.book.names.skills.get(&name)?))
    }

    /// What a pair of species gives. In a natural game the base is the female and the mate the male, or
    /// neuter where a species has no such sex; it is empty if they do not mate. An offer leaves out
    /// the recipes of grandparents. If it matters who is the male, the first outcome is that of a male base.
    async fn offspring(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The species of the base, the parent that is chosen first.")] base: String,
        #[graphql(desc = "The species of the mate.")] mate: String,
        #[graphql(desc = "The higher of the parents' pluses.", default = 0)] plus: i32,
        #[graphql(desc = "Whether they breed over the link cable.", default = false)] link: bool,
    ) -> Result<Vec<Outcome>> {
        Ok(Outcome::list(&self.0, session(ctx).pedigrees().cross(&self.0, [&base, &mate], plus, link)?))
    }
}

/// The limits that hold for every monster of a game.
#[derive(SimpleObject)]
struct BirthSettings {
    /// The level from which a monster can breed.
    min_level: u8,
    /// The highest level.
    max_level: u8,
    /// The highest plus.
    max_plus: u8,
    /// How many skills a monster can know at once.
    max_skills: u8,
    /// Whether a birth uses its parents up.
    consumes_parents: bool,
}

pub struct Family(pub Arc<domain::game::Game>, pub FamilyIx);

/// A group of species that a rule can name as one.
#[Object]
impl Family {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.ids.families[self.1.get()].into()
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.0.book[self.1].name
    }

    /// Another name by which it is found.
    async fn alias(&self) -> Option<&str> {
        self.0.book[self.1].alias.as_deref()
    }

    /// Its members.
    async fn species(&self) -> Vec<Species> {
        Species::list(&self.0, self.0.book[self.1].members.iter().copied())
    }
}

pub struct Habitat(pub Arc<domain::game::Game>, pub HabitatIx);

/// A place where monsters are caught, such as a key world.
#[Object]
impl Habitat {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.ids.habitats[self.1.get()].into()
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.0.book[self.1]
    }

    /// What can be caught there, in any edition.
    async fn species(&self) -> Vec<Species> {
        let book = &self.0.book;
        let lives_here = |&species: &domain::game::SpeciesIx| {
            book[species].found_in.iter().any(|place| place.habitat == self.1)
        };
        Species::list(&self.0, book.current_species().filter(lives_here))
    }
}
