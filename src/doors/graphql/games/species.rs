//! Species, and where they are caught.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, Result, SimpleObject};

use super::caste::{Caste, OffspringRule};
use super::game::{Family, Habitat};
use super::guide::{MagicKeyGroup, Resistance, WildEncounter};
use super::recipe::Recipe;
use super::skill::Skill;
use crate::domain;
use crate::domain::breeding::lookup::{self, PlacedRule};
use crate::domain::breeding::{self};
use crate::domain::game::{Game, SpeciesIx};
use crate::doors::graphql::values::{Growth, Stats};
use crate::doors::graphql::{int, session};

pub struct Species(pub Arc<Game>, pub SpeciesIx);

impl Species {
    pub fn list(game: &Arc<Game>, species: impl IntoIterator<Item = SpeciesIx>) -> Vec<Self> {
        species.into_iter().map(|species| Self(game.clone(), species)).collect()
    }

    fn facts(&self) -> &domain::game::Species {
        &self.0.book[self.1]
    }

    fn has_castes(&self) -> bool {
        self.0.book.has_castes()
    }

    fn rules<'a>(&self, rules: impl Iterator<Item = PlacedRule<'a>>) -> Vec<OffspringRule> {
        rules
            .map(|found| OffspringRule(Caste(self.0.clone(), found.mother, found.caste), found.position))
            .collect()
    }

    async fn recipes_where(
        &self,
        ctx: &Context<'_>,
        keep: impl Fn(&breeding::Recipe) -> bool,
    ) -> Result<Vec<Recipe>> {
        if self.has_castes() {
            return Ok(Vec::new());
        }
        let planner = session(ctx).games().planner(&self.0).await?;
        let positions = (0..planner.recipes.len()).filter(|&position| keep(&planner.recipes[position]));
        Ok(positions
            .map(|position| Recipe { game: self.0.clone(), planner: planner.clone(), position })
            .collect())
    }
}

/// A kind of monster or animal.
#[Object]
impl Species {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.species_id(self.1).into()
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.facts().name
    }

    /// What the raws call it, where that is not its name here. It finds the species as its name does.
    async fn common_name(&self) -> Option<&str> {
        self.facts().common_names().next()
    }

    /// Its family.
    async fn family(&self) -> Option<Family> {
        Some(Family(self.0.clone(), self.facts().family))
    }

    /// How many in a hundred are born female; null in a game without sexes.
    async fn female_percent(&self) -> Option<u8> {
        self.0.book.has_sexes().then(|| lookup::female_percent(&self.0.book, self.1))
    }

    /// Its level cap at +0; null in a game without levels.
    async fn max_level(&self) -> Option<u8> {
        self.0.book.has_levels().then_some(self.facts().max_level)
    }

    /// Its rank, in a game that has ranks.
    async fn rank(&self) -> Option<&str> {
        Some(self.0.book.rank_name(self.facts().rank?))
    }

    /// Its power, in a game whose children come of the mean of their parents' powers.
    async fn power(&self) -> Option<i32> {
        Some(int(self.facts().power?.value))
    }

    /// Of two species that are equally near a mean power, the one with more of this is born.
    async fn priority(&self) -> Option<i32> {
        Some(int(self.facts().power?.priority))
    }

    /// Whether it is marked as one that no mean of powers gives.
    async fn is_special(&self) -> bool {
        self.facts().power.is_some_and(|power| power.is_special)
    }

    /// What else the game notes of it.
    async fn about(&self) -> Option<&str> {
        self.facts().about.as_deref()
    }

    /// How fast it grows; null where the game does not say.
    async fn growth(&self) -> Option<Growth> {
        self.facts().notes.growth.map(Into::into)
    }

    /// The forms in which it is born; empty in a synthesis game.
    async fn castes(&self) -> Vec<Caste> {
        (0..self.facts().castes.len()).map(|caste| Caste(self.0.clone(), self.1, caste)).collect()
    }

    /// In a natural game, the rules that give it.
    async fn born_by(&self) -> Vec<OffspringRule> {
        self.rules(lookup::born_by(&self.0.book, self.1))
    }

    /// In a natural game, the rules in which it is the mother or the mate.
    async fn parent_in(&self) -> Vec<OffspringRule> {
        self.rules(lookup::parent_in(&self.0.book, self.1))
    }

    /// The skills that every one of them can learn.
    async fn skills(&self) -> Vec<Skill> {
        Skill::list(&self.0, self.facts().skills.iter().copied())
    }

    /// Where it is caught; empty if it must be bred or given.
    async fn found_in(&self) -> Vec<Sighting> {
        Sighting::list(&self.0, self.1, &self.facts().found_in)
    }

    /// Where exactly it is met, at what level and odds; empty where the game does not say.
    async fn encounters(&self) -> Vec<WildEncounter> {
        let meetings = self.0.book.guide.iter().flat_map(|guide| guide.meetings(self.1));
        meetings.map(|meeting| WildEncounter::new(&self.0, meeting)).collect()
    }

    /// The magic keys whose worlds can hold it. Each world is a random sample, so none is sure to.
    async fn magic_keys(&self) -> Vec<MagicKeyGroup> {
        self.0
            .book
            .guide
            .iter()
            .flat_map(|guide| guide.keys_for(&self.0.book, self.1))
            .map(Into::into)
            .collect()
    }

    /// Empty where the game does not say.
    async fn resistances(&self) -> Vec<Resistance> {
        let all = self.0.book.guide.iter().flat_map(|guide| guide.resistances(self.1));
        all.map(|(name, level)| Resistance { name: name.into(), level }).collect()
    }

    /// The total experience with which it reaches a level; null where the game does not say.
    async fn experience_at(&self, #[graphql(desc = "The level.")] level: u8) -> Option<i32> {
        self.0.book.guide.as_ref()?.experience_at(self.1, level).map(int)
    }

    /// What its stats gain between two levels; null where the game does not say.
    async fn stat_gains(
        &self,
        #[graphql(desc = "The level that it has.", default = 1)] from_level: u8,
        #[graphql(desc = "The level that it is raised to.")] to_level: u8,
    ) -> Option<Stats> {
        Some(self.0.book.guide.as_ref()?.gains(self.1, from_level, to_level)?.map(Some).into())
    }

    /// Every way to breed it in a synthesis game. Pairs that a more specific rule takes away are left out.
    /// Those in which it is its own base come last.
    async fn recipes(&self, ctx: &Context<'_>) -> Result<Vec<Recipe>> {
        self.recipes_where(ctx, |recipe| recipe.offspring == self.1).await
    }

    /// Every recipe in which it is a parent, other than those where the child only takes after its base.
    async fn used_in(&self, ctx: &Context<'_>) -> Result<Vec<Recipe>> {
        self.recipes_where(ctx, |recipe| lookup::is_used_in(&self.0.book, self.1, recipe)).await
    }

    /// Everything that it can become: the offspring of `usedIn` or of `parentIn`, each once.
    async fn becomes(&self, ctx: &Context<'_>) -> Result<Vec<Species>> {
        let mut offspring: Vec<SpeciesIx> =
            self.used_in(ctx).await?.iter().map(|recipe| recipe.facts().offspring).collect();
        offspring.extend(self.parent_in(ctx).await?.iter().filter_map(|rule| rule.facts().child()));
        offspring.sort();
        offspring.dedup();
        Ok(Self::list(&self.0, offspring))
    }

    /// True once the game has dropped it. Animals that have it stay, but cannot breed.
    async fn retired(&self) -> bool {
        self.facts().retired
    }
}

/// A place where a species is caught.
#[derive(SimpleObject)]
pub struct Sighting {
    /// The place.
    habitat: Habitat,
    /// The edition that has it there; null if all do.
    edition: Option<String>,
    /// Where in the habitat, if the game says.
    note: Option<String>,
}

impl Sighting {
    pub fn list(game: &Arc<Game>, species: SpeciesIx, places: &[domain::game::Sighting]) -> Vec<Self> {
        let sighting = |place: &domain::game::Sighting| Self {
            habitat: Habitat(game.clone(), place.habitat),
            note: game.book[species].notes.places.get(&game.book[place.habitat]).cloned(),
            edition: place.edition.map(|edition| game.book[edition].clone()),
        };
        places.iter().map(sighting).collect()
    }
}
