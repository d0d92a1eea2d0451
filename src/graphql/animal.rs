//! Animals and their relatives.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use async_graphql::{Context, ID, Object, Result, SimpleObject};
use uuid::Uuid;

use super::allowance::Allowance;
use super::birth::Birth;
use super::connection::{AnimalConnection, Paging, RelativeConnection};
use super::picture::Picture;
use super::skill::Skill;
use super::species::Species;
use super::stable::Stable;
use super::values::{AnimalStatus, Sex, Stats};
use super::{int, loader, session};
use crate::app::{Code, Error, Page};
use crate::pedigree::{self, Direction};
use crate::{breeding, model};

pub struct Animal(pub Arc<model::Animal>);

impl From<model::Animal> for Animal {
    fn from(animal: model::Animal) -> Self {
        Self(Arc::new(animal))
    }
}

/// An ancestor or a descendant.
#[derive(SimpleObject)]
pub struct Relative {
    /// The relative.
    animal: Animal,
    /// 1 for a parent or a child, 2 for a grandparent or a grandchild, and so on.
    generation: i32,
}

impl Animal {
    pub async fn load(ctx: &Context<'_>, id: Option<Uuid>) -> Result<Option<Self>> {
        Ok(loader(ctx).animal(id).await?.map(Self))
    }

    /// Reads the animals of just one page of relatives.
    async fn page(
        ctx: &Context<'_>,
        paging: Paging,
        relatives: Vec<pedigree::Relative>,
    ) -> Result<Page<(String, Relative)>> {
        let mut page = paging.cut(ctx, relatives)?;
        let items = std::mem::take(&mut page.items);
        let animals = loader(ctx).animals(items.iter().map(|(_, relative)| relative.id)).await?;
        let mut animals: HashMap<Uuid, _> =
            animals.into_iter().map(|animal| (animal.id, Self(animal))).collect();
        let items = items.into_iter().filter_map(|(cursor, pedigree::Relative { id, generation })| {
            Some((cursor, Relative { animal: animals.remove(&id)?, generation: int(generation) }))
        });
        Ok(page.with_items(items.collect()))
    }

    async fn relatives(
        &self,
        ctx: &Context<'_>,
        direction: Direction,
        generations: Option<i32>,
        paging: Paging,
    ) -> Result<Page<(String, Relative)>> {
        let negative = |_| Error::user(Code::Invalid, [], "generations must not be negative");
        let generations = generations.map(u32::try_from).transpose().map_err(negative)?;
        Self::page(ctx, paging, loader(ctx).relatives(&[self.0.id], direction, generations).await?.concat())
            .await
    }
}

fn animals_only(page: Page<(String, Relative)>) -> AnimalConnection {
    AnimalConnection(page.map(|(cursor, relative)| (cursor, relative.animal)))
}

/// One individual.
#[Object]
impl Animal {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// The owner's own id for it, unique in the stable.
    async fn tag(&self) -> &str {
        &self.0.tag
    }

    /// What its owner calls it.
    async fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The stable that it is in.
    async fn stable(&self, ctx: &Context<'_>) -> Result<Stable> {
        Ok(Stable(loader(ctx).stable(self.0.stable).await?))
    }

    /// Its species.
    async fn species(&self) -> Species {
        Species(self.0.game.clone(), self.0.traits.species)
    }

    /// Its sex.
    async fn sex(&self) -> Sex {
        self.0.traits.sex.into()
    }

    /// Its level; null in a game without levels.
    async fn level(&self) -> Option<u8> {
        Some(self.0.traits.level)
    }

    /// The highest level that it can reach; null in a game without levels.
    async fn level_cap(&self) -> Option<u8> {
        Some(self.0.game.book.level_cap(self.0.traits.species, self.0.traits.plus))
    }

    /// Its plus; null in a game without plus.
    async fn plus(&self) -> Option<u8> {
        Some(self.0.traits.plus)
    }

    /// Whether it is still at hand.
    async fn status(&self) -> AnimalStatus {
        self.0.status.into()
    }

    /// Its stats. Those of a simulated child lack the 5% that compatible personalities add in DWM2.
    async fn stats(&self) -> Stats {
        self.0.traits.stats.into()
    }

    /// The skills that it knows.
    async fn skills(&self) -> Vec<Skill> {
        Skill::list(&self.0.game, self.0.traits.known_skills.iter().copied())
    }

    /// The skills that its parents passed on to it, beside its species' own.
    async fn inherited_skills(&self) -> Vec<Skill> {
        Skill::list(&self.0.game, self.0.traits.inherited_skills.iter().copied())
    }

    /// What it can learn next, given the level and stats: its own and inherited skills, upgrades and combinations.
    async fn learnable_skills(&self) -> Vec<Skill> {
        Skill::list(&self.0.game, breeding::learnable(&self.0.game.book, &self.0.traits))
    }

    /// Its father.
    async fn sire(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Self::load(ctx, self.0.parents.sire).await
    }

    /// Its mother.
    async fn dam(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Self::load(ctx, self.0.parents.dam).await
    }

    /// The parent that was chosen first; null unless its birth is recorded.
    async fn base(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Self::load(ctx, loader(ctx).birth(self.0.birth).await?.map(|birth| birth.base)).await
    }

    /// The other parent; null unless its birth is recorded.
    async fn mate(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Self::load(ctx, loader(ctx).birth(self.0.birth).await?.and_then(|birth| birth.mate)).await
    }

    /// The record of its birth; null if it was added.
    async fn birth(&self, ctx: &Context<'_>) -> Result<Option<Birth>> {
        Ok(loader(ctx).birth(self.0.birth).await?.map(Birth))
    }

    /// Its pedigree, drawn. An ancestor that appears more than once is marked.
    async fn pedigree_picture(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How far back, from 1 to 8.", default = 5)] generations: i32,
    ) -> Result<Option<Picture>> {
        Allowance::spend_on_picture(ctx)?;
        Ok(Some(Picture(session(ctx).pedigree_picture(&self.0, generations).await?)))
    }

    /// Its children, oldest first.
    async fn children(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<AnimalConnection> {
        Ok(animals_only(
            self.relatives(ctx, Direction::Descendants, Some(1), Paging { first, after, last, before })
                .await?,
        ))
    }

    /// The other children of its parents, oldest first.
    async fn siblings(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
        #[graphql(desc = "Whether those that share just one parent count.", default = true)] half: bool,
    ) -> Result<AnimalConnection> {
        let parents: Vec<Uuid> = self.0.parents.known().collect();
        let mut shared_parents: BTreeMap<Uuid, usize> = BTreeMap::new();
        for child in loader(ctx).relatives(&parents, Direction::Descendants, Some(1)).await?.concat() {
            *shared_parents.entry(child.id).or_default() += 1;
        }
        let siblings =
            shared_parents.into_iter().filter(|&(id, shared)| id != self.0.id && (half || shared == 2));
        let siblings = siblings.map(|(id, _)| pedigree::Relative { id, generation: 0 }).collect();
        Ok(animals_only(Self::page(ctx, Paging { first, after, last, before }, siblings).await?))
    }

    /// Each ancestor once, at its nearest generation, nearest first; never the animal itself.
    async fn ancestors(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How far back; null is all the way.")] generations: Option<i32>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<RelativeConnection> {
        Ok(RelativeConnection(
            self.relatives(ctx, Direction::Ancestors, generations, Paging { first, after, last, before })
                .await?,
        ))
    }

    /// Each descendant once, at its nearest generation, nearest first; never the animal itself.
    async fn descendants(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How far on; null is all the way.")] generations: Option<i32>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<RelativeConnection> {
        Ok(RelativeConnection(
            self.relatives(ctx, Direction::Descendants, generations, Paging { first, after, last, before })
                .await?,
        ))
    }
}
