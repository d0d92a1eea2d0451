//! Animals.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, Result, SimpleObject};

use super::birth::Birth;
use super::life::{Departure, Life};
use super::playthrough::SavePlace;
use super::stable::Stable;
use crate::app::plans::files::RELEASED_PEDIGREE_DEPTH;
use crate::app::{Code, Error, Page, limits};
use crate::domain;
use crate::domain::breeding;
use crate::domain::ids::AnimalId;
use crate::domain::pedigree::{self, Direction, MateQuery};
use crate::doors::graphql::connection::{AnimalConnection, MateConnection, Paging, RelativeConnection};
use crate::doors::graphql::games::caste::Caste;
use crate::doors::graphql::games::skill::Skill;
use crate::doors::graphql::games::species::Species;
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::pedigrees::herd::{Mate, MateRanking, PoolInput};
use crate::doors::graphql::pedigrees::relatives::{PedigreeCompleteness, reach};
use crate::doors::graphql::picture::Picture;
use crate::doors::graphql::values::{AnimalStatus, Sex, Stats};
use crate::doors::graphql::{loader, session};

pub struct Animal(pub Arc<domain::stable::Animal>);

impl From<domain::stable::Animal> for Animal {
    fn from(animal: domain::stable::Animal) -> Self {
        Self(Arc::new(animal))
    }
}

/// Something of the owner's own that is noted about an animal, such as its colour.
#[derive(SimpleObject)]
struct Attribute {
    /// As in the heading of an imported column.
    name: String,
    /// Never empty.
    value: String,
}

impl Animal {
    pub async fn load(ctx: &Context<'_>, id: Option<AnimalId>) -> Result<Option<Self>> {
        Ok(loader(ctx).animal(id).await?.map(Self))
    }

    /// Most animals are read without their attributes, which are fetched only for a query that has room for them.
    async fn read_attributes(&self, ctx: &Context<'_>) -> Result<Vec<(String, String)>> {
        if !self.0.attributes.is_empty() {
            return Ok(self.0.attributes.clone());
        }
        let bytes = loader(ctx).attribute_size(self.0.id).await?;
        if bytes == 0 {
            return Ok(Vec::new());
        }
        let _room = ResponseBudget::reserve_for_text(ctx, bytes)?;
        loader(ctx).attributes(self.0.id).await
    }

    fn has_levels(&self) -> bool {
        self.0.game.book.has_levels()
    }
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

    /// Where its stable's last battery save had it; null if that did not.
    async fn place(&self, ctx: &Context<'_>) -> Result<Option<SavePlace>> {
        Ok(loader(ctx).stable(self.0.stable).await?.stable.playthrough.place_of(self.0.id).map(Into::into))
    }

    /// Its species.
    async fn species(&self) -> Species {
        Species(self.0.game.clone(), self.0.traits.species)
    }

    /// Its sex.
    async fn sex(&self) -> Sex {
        self.0.traits.sex.into()
    }

    /// Its caste; null in a synthesis game, or if its sex is unknown.
    async fn caste(&self) -> Option<Caste> {
        Some(Caste(self.0.game.clone(), self.0.traits.species, self.0.game.book.caste_of(&self.0.traits)?))
    }

    /// Its age, personality, enclosure and pregnancy; null in a synthesis game.
    async fn life(&self) -> Option<Life> {
        self.0.game.book.has_castes().then(|| Life(self.0.clone()))
    }

    /// Its level; null in a game without levels.
    async fn level(&self) -> Option<u8> {
        self.has_levels().then_some(self.0.traits.level)
    }

    /// The highest level that it can reach; null in a game without levels.
    async fn level_cap(&self) -> Option<u8> {
        self.has_levels().then(|| self.0.game.book.level_cap(self.0.traits.species, self.0.traits.plus))
    }

    /// Its plus; null in a game without plus.
    async fn plus(&self) -> Option<u8> {
        self.0.game.book.has_plus().then_some(self.0.traits.plus)
    }

    /// Whether it is still at hand.
    async fn status(&self) -> AnimalStatus {
        self.0.status.into()
    }

    /// When it was born, as exactly as that is known: `2012`, `2012-05` or `2012-05-31`.
    async fn born(&self) -> Option<String> {
        self.0.born.map(|born| born.to_string())
    }

    /// When it died, in the form of `born`, if its keeper has recorded that.
    async fn died(&self) -> Option<String> {
        self.0.life.died.map(|died| died.to_string())
    }

    /// Why it has left; null while it is active, and where that is not known.
    async fn departure(&self, ctx: &Context<'_>) -> Result<Option<Departure>> {
        Ok(self.0.departure(loader(ctx).stable(self.0.stable).await?.stable.day).map(Into::into))
    }

    /// False for one such as a gelding. It is set through `life`.
    async fn can_breed(&self) -> bool {
        !self.0.life.cannot_breed
    }

    /// What its owner has noted about it.
    async fn attributes(&self, ctx: &Context<'_>) -> Result<Vec<Attribute>> {
        Ok(self
            .read_attributes(ctx)
            .await?
            .into_iter()
            .map(|(name, value)| Attribute { name, value })
            .collect())
    }

    /// For a copy, where it was taken from, as `stable/tag`. Only its owner is told.
    async fn copied_from(&self) -> Option<&str> {
        self.0.origin.as_ref().map(|origin| origin.note.as_str())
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
        #[graphql(desc = "How far back, from 1 to 8.", default_with = "RELEASED_PEDIGREE_DEPTH")] generations: i32,
    ) -> Result<Option<Picture>> {
        ResponseBudget::spend_on_picture(ctx)?;
        Ok(Some(Picture(session(ctx).plans().pedigree_picture(&self.0, generations).await?)))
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
        Self::connection(
            ctx,
            Paging { first, after, last, before },
            self.children_of(ctx, Some(self.0.id)).await?,
        )
        .await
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
        Self::connection(ctx, Paging { first, after, last, before }, self.sibling_ids(ctx, half).await?).await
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
        self.relatives(ctx, Direction::Ancestors, generations, Paging { first, after, last, before }).await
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
        self.relatives(ctx, Direction::Descendants, generations, Paging { first, after, last, before }).await
    }

    /// Wright's coefficient, from 0 to 1: its parents' kinship. Null only with an error, when its deadline passes.
    async fn inbreeding(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "As if nothing were known past this many generations; null is exact.")] generations: Option<i32>,
    ) -> Result<Option<f64>> {
        let Some(depth) = reach(generations)? else { return Ok(Some(self.0.inbreeding)) };
        self.measure(ctx, Some(depth), move |lineage, id, deadline| {
            lineage.inbreeding_within(id, depth, deadline)
        })
        .await
        .map(Some)
    }

    /// The expected share of its genes that comes from an ancestor: 0.25 for a grandparent on one side.
    async fn gene_share(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The ancestor.")] ancestor: ID,
    ) -> Result<Option<f64>> {
        let ancestor = session(ctx).animals().existing(ancestor.as_str().into(), "ancestor").await?.id;
        self.measure(ctx, None, move |lineage, id, _| Some(lineage.gene_share(id, ancestor))).await.map(Some)
    }

    /// How much of its pedigree is known, and so how far its inbreeding can be trusted.
    async fn pedigree_completeness(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How far back to count, from 1 to 100.", default = 5)] generations: i32,
    ) -> Result<Option<PedigreeCompleteness>> {
        let most = limits::COUNTED_GENERATIONS;
        let depth = u32::try_from(generations).ok().filter(|depth| (1..=most).contains(depth));
        let depth = depth.ok_or_else(|| {
            Error::user(Code::Invalid, [], format!("generations must be from 1 to {most}, not {generations}"))
        })?;
        self.measure(ctx, None, move |lineage, id, _| Some(lineage.completeness(id, depth).into()))
            .await
            .map(Some)
    }

    /// The mean of its kinship with each active animal of its stable, itself included if it is one.
    /// Null if there is none.
    async fn mean_kinship(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only these are compared with.")] among: Option<PoolInput>,
    ) -> Result<Option<f64>> {
        loader(ctx).mean_kinship(&self.0, PoolInput::pool(among, &self.0.game)?).await
    }

    /// The animals of its stable that can breed with it now, the best first.
    async fn mates(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "What counts as best.", default_with = "MateRanking::OffspringInbreeding")] rank_by: MateRanking,
        #[graphql(desc = "Only those whose offspring would be at most this inbred.")] max_inbreeding: Option<
            f64,
        >,
        #[graphql(desc = "Only these are listed, and mean kinship is with these.")] among: Option<PoolInput>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<MateConnection> {
        ResponseBudget::spend_on_pass(ctx)?;
        let paging = Paging { first, after, last, before };
        let query = MateQuery {
            pool: PoolInput::pool(among, &self.0.game)?,
            ranking: rank_by.into(),
            max_inbreeding,
            count: paging.reach(ctx)?,
        };
        let mates = session(ctx).pedigrees().mates(&self.0, query).await?;
        let node = |pedigree::Mate { offspring_inbreeding, mean_kinship, .. }, animal| Mate {
            animal,
            offspring_inbreeding,
            mean_kinship,
        };
        let page = Self::page(ctx, paging, mates.best, |mate| mate.id, node).await?;
        Ok(MateConnection(Page { total: mates.total, ..page }))
    }
}
