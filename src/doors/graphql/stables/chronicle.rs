//! Pregnancies, clutches, and the log of what happens as days pass.

use std::str::FromStr;

use async_graphql::{Context, Enum, ID, Object, Result, SimpleObject};

use super::animal::Animal;
use super::birth::Birth;
use super::courtship::Activity;
use crate::app::EventFilter;
use crate::domain;
use crate::domain::ids::{EventId, StableId};
use crate::doors::graphql::connection::{EventConnection, Paging};
use crate::doors::graphql::games::species::Species;
use crate::doors::graphql::{int, loader, session};

/// How far a brood has got.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::stable::BroodState")]
enum BroodState {
    /// It is inside its carrier.
    Carried,
    /// It is laid, and waits for a male.
    Unfertilised,
    /// It is laid, and will hatch.
    Laid,
    /// It has been born, or has hatched.
    Born,
    /// It was not fertilised in time.
    Rotted,
    /// Its carrier or host died, no host was found, or its eggs did not survive the temperature.
    Lost,
}

/// What can happen.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::stable::EventKind")]
pub enum EventKind {
    /// Two who speak became partners.
    Paired,
    /// Two partners parted.
    Parted,
    /// A mating gave nothing. The simulation logs those in which a rule gave nothing.
    Mated,
    /// A brood began.
    Conceived,
    /// Eggs were laid; in vain, if there is no brood.
    Laid,
    /// A clutch that was laid first was fertilised.
    Fertilised,
    /// A clutch was never fertilised. `Event.spoilage` says whether it rotted or shrivelled.
    Rotted,
    /// A brood was lost.
    Lost,
    /// Live young were born.
    GaveBirth,
    /// A clutch hatched.
    Hatched,
    /// A baby became a child.
    Weaned,
    /// A child became an adult.
    GrewUp,
    /// An animal died of age.
    DiedOfAge,
    /// An animal died when the eggs in it hatched.
    DiedAsHost,
    /// Eggs died, because their enclosure is too cold.
    Chilled,
    /// Eggs died, because their enclosure is too hot.
    Overheated,
}

/// What becomes of eggs that are never fertilised.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum Spoilage {
    /// They have a hard shell.
    Rotted,
    /// They have a soft shell.
    Shrivelled,
}

/// What an animal thinks of an event.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::stable::Thought")]
enum Thought {
    /// A fertile clutch, or a mating that gives nothing.
    Good,
    /// A clutch that comes to nothing.
    Bad,
}

pub struct Brood(pub domain::stable::Brood);

/// A pregnancy or a clutch. An animal that has been removed since is null.
#[Object]
impl Brood {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// How far it has got.
    async fn state(&self) -> BroodState {
        self.0.state.into()
    }

    /// The parent whose rule it follows, of whatever sex.
    async fn mother(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Animal::load(ctx, Some(self.0.mother)).await
    }

    /// The other parent; null for an asexual or an unfertilised one.
    async fn mate(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Animal::load(ctx, self.0.mate).await
    }

    /// The mother, or the mate in whom she has placed it.
    async fn carrier(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Animal::load(ctx, Some(self.0.carrier)).await
    }

    /// The animal or corpse that it was laid in.
    async fn host(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Animal::load(ctx, self.0.host).await
    }

    /// Of the young; null until it is fertilised.
    async fn species(&self, ctx: &Context<'_>) -> Result<Option<Species>> {
        let game = loader(ctx).stable(self.0.stable).await?.game;
        Ok(self.0.species.and_then(|id| game.species_with_id(id)).map(|species| Species(game, species)))
    }

    /// How many young it has; null until it is fertilised.
    async fn size(&self) -> Option<i32> {
        self.0.species.map(|_| int(self.0.size))
    }

    /// When it was conceived, or laid if that came first.
    async fn start_day(&self) -> i32 {
        int(self.0.start_day)
    }

    /// Null for live young.
    async fn laying_day(&self) -> Option<i32> {
        self.0.laying_day.map(int)
    }

    /// When it is born, or rots if it is unfertilised.
    async fn due_day(&self) -> i32 {
        int(self.0.due_day)
    }

    /// The record of its birth.
    async fn birth(&self, ctx: &Context<'_>) -> Result<Option<Birth>> {
        Ok(loader(ctx).birth(self.0.birth).await?.map(Birth))
    }
}

pub struct Event(domain::stable::Event);

/// An event's day and id.
struct Cursor(i64, EventId);

impl FromStr for Cursor {
    type Err = ();

    fn from_str(text: &str) -> std::result::Result<Self, ()> {
        let (day, id) = text.split_once('.').ok_or(())?;
        Ok(Self(day.parse().map_err(drop)?, id.parse().map_err(drop)?))
    }
}

impl Event {
    pub async fn connection(
        ctx: &Context<'_>,
        stable: StableId,
        filter: EventFilter,
        paging: Paging,
    ) -> Result<EventConnection> {
        let page = session(ctx)
            .births()
            .events(stable, filter, paging.window(ctx)?.map(|Cursor(day, id)| (day, id)))
            .await?;
        Ok(EventConnection(page.map(|event| (format!("{}.{}", event.day, event.id), Self(event)))))
    }
}

/// Something that happened in a stable.
#[Object]
impl Event {
    /// The stable's day.
    async fn day(&self) -> i32 {
        int(self.0.day)
    }

    /// What happened.
    async fn kind(&self) -> EventKind {
        self.0.kind.into()
    }

    /// To whom; for a brood, its mother.
    async fn animal(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Animal::load(ctx, Some(self.0.animal)).await
    }

    /// Its mate, partner or host.
    async fn other(&self, ctx: &Context<'_>) -> Result<Option<Animal>> {
        Animal::load(ctx, self.0.other).await
    }

    /// The pregnancy or clutch, as it is now.
    async fn brood(&self, ctx: &Context<'_>) -> Result<Option<Brood>> {
        Ok(loader(ctx).brood(self.0.brood).await?.map(Brood))
    }

    /// Of eggs or young.
    async fn count(&self) -> Option<i32> {
        self.0.count.map(int)
    }

    /// What became of the eggs, for the kind ROTTED.
    async fn spoilage(&self, ctx: &Context<'_>) -> Result<Option<Spoilage>> {
        if self.0.kind != domain::stable::EventKind::Rotted {
            return Ok(None);
        }
        let mother = Animal::load(ctx, Some(self.0.animal)).await?;
        let has_shrivelled = mother.is_some_and(|mother| self.0.is_shrivelling(&mother.0));
        Ok(Some(if has_shrivelled { Spoilage::Shrivelled } else { Spoilage::Rotted }))
    }

    /// What the animal thought of it.
    async fn thought(&self) -> Option<Thought> {
        self.0.thought.map(Into::into)
    }

    /// The activity that led to it.
    async fn activity(&self) -> Option<Activity> {
        self.0.activity.map(Into::into)
    }

    /// Whether that activity was witnessed.
    async fn witnessed(&self) -> bool {
        self.0.witnessed
    }
}

/// The temperature that the eggs in an enclosure must survive.
#[derive(SimpleObject)]
pub struct Temperature {
    /// Null is for the animals that are in no enclosure.
    enclosure: Option<String>,
    /// In the degrees of the raws, on which water freezes at 10,000.
    temperature: i32,
}

impl Temperature {
    pub fn new(enclosure: &str, degrees: u16) -> Self {
        Self { enclosure: (!enclosure.is_empty()).then(|| enclosure.into()), temperature: degrees.into() }
    }
}
