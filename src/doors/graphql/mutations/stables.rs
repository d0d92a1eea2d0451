//! Creating, changing and deleting stables.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, Result};

use super::payload;
use crate::app::StableSettings;
use crate::app::stables::sources::TickedSources;
use crate::doors::graphql::session;
use crate::doors::graphql::stables::stable::Stable;

/// A new stable.
#[derive(InputObject)]
struct StableCreateInput {
    /// Unique among the caller's stables.
    name: String,
    /// The slug of its game.
    #[graphql(default = "dwm2")]
    game: String,
    /// The edition that its plans catch in; null is any.
    edition: Option<String>,
    /// The habitats that its plans catch in; null is all of them.
    habitats: Option<Vec<String>>,
    /// Species that belong to it alone, in a game that allows them, as `studbook` does.
    species: Option<Vec<String>>,
    /// What holds back the simulation of a natural game: 1,000 at first, and at most 100,000.
    population_limit: Option<i32>,
}

/// Changes to a stable. What is left out stays.
#[derive(InputObject)]
struct StableUpdateInput {
    /// The stable.
    stable: ID,
    /// Its new name.
    name: Option<String>,
    /// The edition that its plans catch in; null is any.
    edition: MaybeUndefined<String>,
    /// The habitats that its plans catch in; null is all of them.
    habitats: MaybeUndefined<Vec<String>>,
    /// Species of its own to add, in a game that allows them.
    species: Option<Vec<String>>,
    /// What holds back the simulation of a natural game: 1,000 at first, and at most 100,000.
    population_limit: Option<i32>,
    /// How many monsters the owner's farm holds; null is not known.
    farm_size: MaybeUndefined<i32>,
    /// All the gifts that its plans may use, by their names in `Stable.sources`.
    gifts: Option<Vec<String>>,
    /// All the partners on loan that its plans may use.
    partners: Option<Vec<String>>,
    /// All the magic keys in whose worlds its plans may catch, each as its name and level: `GaudyStar 32`. One that
    /// the stable does not hold is added.
    keys: Option<Vec<String>>,
    /// Enclosures to give a temperature, where days pass. The others stay as they are.
    temperatures: Option<Vec<TemperatureInput>>,
}

/// The temperature that the eggs in an enclosure must survive.
#[derive(InputObject)]
struct TemperatureInput {
    /// Null is for the animals that are in no enclosure.
    enclosure: Option<String>,
    /// In the degrees of the raws, on which water freezes at 10,000. Null takes it away.
    temperature: Option<i32>,
}

/// Who may read a stable.
#[derive(InputObject)]
struct StablePublishInput {
    /// The stable.
    stable: ID,
    /// False makes it private again.
    #[graphql(default = true)]
    published: bool,
}

/// A stable to delete.
#[derive(InputObject)]
struct StableDeleteInput {
    /// The stable.
    stable: ID,
}

payload!(StableCreatePayload {
    /// The new stable.
    stable: Stable
});
payload!(StableUpdatePayload {
    /// The stable as it is now.
    stable: Stable
});
payload!(StablePublishPayload {
    /// The stable as it is now.
    stable: Stable
});
payload!(StableDeletePayload {
    /// The id that the stable had.
    deleted_id: ID
});

#[derive(Default)]
pub struct StableMutations;

#[Object]
impl StableMutations {
    /// Creates an empty stable.
    async fn stable_create(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The stable.")] input: StableCreateInput,
    ) -> Result<StableCreatePayload> {
        let settings = StableSettings {
            name: Some(input.name),
            edition: Some(input.edition),
            habitats: Some(input.habitats),
            species: input.species.unwrap_or_default(),
            population_limit: input.population_limit,
            ..StableSettings::default()
        };
        StableCreatePayload::new(session(ctx).stables().create(&input.game, settings).await.map(Stable))
    }

    /// Renames a stable, sets its edition, its open habitats, its sources or its limits, or adds species of its own.
    async fn stable_update(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The changes.")] input: StableUpdateInput,
    ) -> Result<StableUpdatePayload> {
        let settings = StableSettings {
            name: input.name,
            edition: input.edition.into(),
            habitats: input.habitats.into(),
            species: input.species.unwrap_or_default(),
            population_limit: input.population_limit,
            farm_size: input.farm_size.into(),
            sources: TickedSources { gifts: input.gifts, partners: input.partners, keys: input.keys },
            temperatures: (input.temperatures.into_iter().flatten())
                .map(|given| (given.enclosure, given.temperature))
                .collect(),
        };
        StableUpdatePayload::new(
            session(ctx).stables().update(input.stable.as_str().into(), settings).await.map(Stable),
        )
    }

    /// Lets everyone read a stable: its animals, births, events and saved plans, and its owner's name.
    async fn stable_publish(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The stable.")] input: StablePublishInput,
    ) -> Result<StablePublishPayload> {
        StablePublishPayload::new(
            session(ctx).stables().publish(input.stable.as_str().into(), input.published).await.map(Stable),
        )
    }

    /// Deletes a stable with its animals, births and saved plans. This cannot be undone.
    async fn stable_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The stable.")] input: StableDeleteInput,
    ) -> Result<StableDeletePayload> {
        StableDeletePayload::new(session(ctx).stables().delete(input.stable.as_str().into()).await)
    }
}
