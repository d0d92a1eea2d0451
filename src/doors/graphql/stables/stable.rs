//! Stables.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, Result, SimpleObject};

use super::animal::Animal;
use super::animal_list::{AnimalOrder, born_range, species_id};
use super::birth::Birth;
use super::chronicle::Temperature;
use super::chronicle::{Brood, Event, EventKind};
use super::pairs::{Breedable, SpeciesPair};
use super::playthrough::{Library, StableSources};
use crate::app::animals::Detail;
use crate::app::{self, AnimalFilter, EventFilter, StableView};
use crate::domain::planner;
use crate::doors::graphql::connection::{
    AnimalConnection, BirthConnection, BroodConnection, EventConnection, Paging, SpeciesPairConnection,
};
use crate::doors::graphql::games::game::{Game, Habitat};
use crate::doors::graphql::games::species::Species;
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::pedigrees::herd::Herd;
use crate::doors::graphql::plans::input::PlanObjective;
use crate::doors::graphql::plans::plan::Plan;
use crate::doors::graphql::plans::saved_plan::SavedPlan;
use crate::doors::graphql::values::{AnimalStatus, Sex};
use crate::doors::graphql::{int, session};

/// What the last import of a file did to a stable.
#[derive(SimpleObject)]
struct LastImport {
    /// The stable's revision that it made.
    revision: ID,
    /// How many animals it added.
    added: i32,
    /// How many it updated.
    updated: i32,
}

pub struct Stable(pub StableView);

/// One account's animals in one game. Every animal's parents are in it too.
#[Object]
impl Stable {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.stable.id.into()
    }

    /// Unique among its owner's stables.
    async fn name(&self) -> &str {
        &self.0.stable.name
    }

    /// The name of the account that owns it.
    async fn owner(&self, ctx: &Context<'_>) -> Result<String> {
        Ok(session(ctx).stables().owner_of(&self.0).await?)
    }

    /// Whether everyone may read it.
    async fn published(&self) -> bool {
        self.0.stable.published
    }

    /// For a read-only mirror, the `instance` where it is written; null where that is here.
    async fn home(&self) -> Option<ID> {
        self.0.stable.home.map(Into::into)
    }

    /// The game whose rules its animals follow, with any species that belong to this stable alone.
    async fn game(&self) -> Game {
        Game(self.0.game.clone())
    }

    /// The edition that plans catch in; null is any.
    async fn edition(&self) -> Option<&str> {
        Some(&self.0.game.book[self.0.edition()?])
    }

    /// The habitats that plans catch in; null is all of them.
    async fn habitats(&self) -> Option<Vec<Habitat>> {
        Some(self.0.habitats()?.into_iter().map(|habitat| Habitat(self.0.game.clone(), habitat)).collect())
    }

    /// How many monsters the owner's farm holds, with the party and the eggs; null if that is not known.
    async fn farm_size(&self) -> Option<u8> {
        self.0.stable.playthrough.farm_size
    }

    /// The gifts, partners and magic keys that its plans could use, and which of them they may.
    async fn sources(&self, ctx: &Context<'_>) -> Result<StableSources> {
        ResponseBudget::spend_on_pass(ctx)?;
        Ok(session(ctx).stables().sources(&self.0).await?.into())
    }

    /// The species that it has had, and those that it has not.
    async fn library(&self, ctx: &Context<'_>) -> Result<Library> {
        ResponseBudget::spend_on_search(ctx)?;
        let library = session(ctx).plans().library(&self.0).await?;
        let [had, missing] = app::plans::had_and_missing(&self.0.game.book, &library)
            .map(|list| Species::list(&self.0.game, list));
        Ok(Library { had, missing })
    }

    /// Its animals. A cursor stays valid while animals come and go.
    async fn animals(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
        #[graphql(desc = "Only those with this status.")] status: Option<AnimalStatus>,
        #[graphql(desc = "Only those of this sex.")] sex: Option<Sex>,
        #[graphql(desc = "Only those of this species.")] species: Option<String>,
        #[graphql(
            desc = "Only those born in or after this year, month or day: `2012`, `2012-05` or `2012-05-31`."
        )]
        born_from: Option<String>,
        #[graphql(desc = "Only those born in or before this year, month or day.")] born_to: Option<String>,
        #[graphql(desc = "Only those whose name holds this, whatever its case and spacing.")] name: Option<
            String,
        >,
        #[graphql(desc = "Only those whose name or tag holds this. A tag may have a `#` before it.")] search: Option<String>,
        #[graphql(desc = "Only those that are at least this inbred.")] min_inbreeding: Option<f64>,
        #[graphql(desc = "Only those that are at most this inbred.")] max_inbreeding: Option<f64>,
        #[graphql(desc = "Only those with no known parent, or only the others.")] founder: Option<bool>,
        #[graphql(desc = "What to sort by.", default_with = "AnimalOrder::Recorded")] order_by: AnimalOrder,
        #[graphql(desc = "Whether the order is reversed.", default = false)] descending: bool,
    ) -> Result<AnimalConnection> {
        let filter = AnimalFilter {
            status: status.map(Into::into),
            sex: sex.map(Into::into),
            species: species_id(&self.0.game, species)?,
            born: born_range(born_from, born_to)?,
            name,
            search,
            inbreeding: [min_inbreeding, max_inbreeding],
            founder,
        };
        let window = Paging { first, after, last, before }.window(ctx)?;
        let page =
            session(ctx).animals().list(&self.0, &filter, (order_by.into(), descending), window).await?;
        Ok(AnimalConnection(page.map(|(cursor, animal)| (cursor.to_string(), animal.into()))))
    }

    /// Its pedigree as a whole: founders, generations and mean kinship.
    async fn herd(&self, ctx: &Context<'_>) -> Result<Herd> {
        Herd::of(ctx, &self.0).await
    }

    /// Its animals as the CSV that `stableImport` reads. `GET /stables/{stable}/animals` gives it as a file.
    async fn csv(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only those with this status.")] status: Option<AnimalStatus>,
        #[graphql(desc = "Only those of this sex.")] sex: Option<Sex>,
        #[graphql(desc = "Only those of this species.")] species: Option<String>,
        #[graphql(desc = "Only those whose name or tag holds this.")] search: Option<String>,
    ) -> Result<String> {
        let species = species_id(&self.0.game, species)?;
        let filter = AnimalFilter {
            status: status.map(Into::into),
            sex: sex.map(Into::into),
            species,
            search,
            ..AnimalFilter::default()
        };
        ResponseBudget::spend_on_export(ctx)?;
        let file = session(ctx).exports().animals(self.0.stable.id.into(), filter).await?;
        let _room = ResponseBudget::reserve_for_text(ctx, file.length().try_into()?)?;
        Ok(file.into_text().await?)
    }

    /// One of its animals.
    async fn animal(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The animal's tag.")] tag: String,
    ) -> Result<Option<Animal>> {
        Ok(session(ctx)
            .animals()
            .read_tagged(&self.0, &tag, Detail::WithoutAttributes)
            .await?
            .map(Animal::from))
    }

    /// Its last import, which `stableImportUndo` takes back. Null if there is none, and for others than its owner.
    async fn last_import(&self, ctx: &Context<'_>) -> Result<Option<LastImport>> {
        let import = session(ctx).studbooks().last_import(&self.0).await?;
        Ok(import.map(|import| LastImport {
            revision: import.revision.into(),
            added: int(import.added),
            updated: int(import.updated),
        }))
    }

    /// How many days have passed in it.
    async fn day(&self) -> i32 {
        int(self.0.stable.day)
    }

    /// As days pass, no young are conceived that would take its active animals past this number.
    async fn population_limit(&self) -> i32 {
        int(self.0.stable.population_limit)
    }

    /// The enclosures that have a temperature. In the others, all eggs survive.
    async fn temperatures(&self) -> Vec<Temperature> {
        self.0
            .stable
            .playthrough
            .temperatures
            .iter()
            .map(|(name, &degrees)| Temperature::new(name, degrees))
            .collect()
    }

    /// What has happened as its days passed, oldest first.
    async fn events(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only those of this kind.")] kind: Option<EventKind>,
        #[graphql(desc = "Only those of this animal.")] animal: Option<ID>,
        #[graphql(desc = "Only those on or after this day.")] from_day: Option<i32>,
        #[graphql(desc = "Only those on or before this day.")] to_day: Option<i32>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<EventConnection> {
        let animal =
            session(ctx).births().animal_if_named(animal.as_ref().map(|id| id.as_str()), "animal").await?;
        let filter = EventFilter {
            animal: animal.map(|animal| animal.id),
            kind: kind.map(Into::into),
            days: [from_day, to_day],
        };
        Event::connection(ctx, self.0.stable.id, filter, Paging { first, after, last, before }).await
    }

    /// Its pregnancies and clutches, oldest first.
    async fn broods(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only those that are under way, or only those that have ended.")] under_way: Option<
            bool,
        >,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<BroodConnection> {
        let page = session(ctx)
            .births()
            .broods(&self.0, under_way, Paging { first, after, last, before }.window(ctx)?)
            .await?;
        Ok(BroodConnection(page.map(|brood| (brood.id.to_string(), Brood(brood)))))
    }

    /// The birth log, oldest first.
    async fn births(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<BirthConnection> {
        let page =
            session(ctx).births().list(&self.0, Paging { first, after, last, before }.window(ctx)?).await?;
        Ok(BirthConnection(page.map(|birth| (birth.id.to_string(), Birth(birth)))))
    }

    /// Every species that two of its active animals give right now, at their present levels.
    async fn breedable(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Whether they breed over the link cable.", default = false)] link: bool,
    ) -> Result<Vec<Breedable>> {
        ResponseBudget::spend_on_search(ctx)?;
        let owned = session(ctx).plans().library(&self.0).await?;
        let (animals, options) = session(ctx).plans().breedable(&self.0, link).await?;
        let animals: Arc<[Animal]> = animals.into_iter().map(Animal::from).collect();
        let breedable = |option: planner::Breedable| Breedable {
            species: Species(self.0.game.clone(), option.species),
            is_new: !owned.contains(&option.species),
            animals: animals.clone(),
            pairs: option.pairs,
        };
        Ok(options.into_iter().map(breedable).collect())
    }

    /// The pairs of species that give one: first those that it can breed right now, then those of which it owns most.
    /// Recipes of grandparents are left out, and so are pairs that merely keep a parent's species, unless the game has powers.
    async fn pairs_for(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The child's species.")] species: String,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<SpeciesPairConnection> {
        ResponseBudget::spend_on_search(ctx)?;
        let (animals, pairs) = session(ctx).plans().pairs_for(&self.0, &species).await?;
        let animals: Arc<[Animal]> = animals.into_iter().map(Animal::from).collect();
        let page = Paging { first, after, last, before }.cut(ctx, pairs)?;
        Ok(SpeciesPairConnection(page.map(|(cursor, pair)| {
            (cursor, SpeciesPair { game: self.0.game.clone(), animals: animals.clone(), pair })
        })))
    }

    /// Plans for the species that are cheapest to reach among those that it has never had.
    async fn cheapest_new(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many species, up to 50.", default = 10)] first: i32,
        #[graphql(desc = "Whether species that can simply be caught count.", default = true)] catchable: bool,
        #[graphql(desc = "What is counted.", default_with = "PlanObjective::Steps")] objective: PlanObjective,
    ) -> Result<Discoveries> {
        ResponseBudget::spend_on_search(ctx)?;
        let (plans, proven) =
            session(ctx).plans().cheapest_new(&self.0, first, catchable, objective.into()).await?;
        Ok(Discoveries { plans: Plan::list(&self.0.game, &Arc::default(), plans), proven })
    }

    /// The plans that it keeps, oldest first.
    async fn saved_plans(&self, ctx: &Context<'_>) -> Result<Vec<SavedPlan>> {
        let plans = session(ctx).plans().list_saved(&self.0).await?;
        plans.into_iter().map(|plan| ResponseBudget::spend_on_pass(ctx).map(|()| plan.into())).collect()
    }
}

/// The nearest species that a stable has never had.
#[derive(SimpleObject)]
struct Discoveries {
    /// One plan for each species, cheapest first.
    plans: Vec<Plan>,
    /// False if time ran out before it was proven that nothing is cheaper.
    proven: bool,
}
