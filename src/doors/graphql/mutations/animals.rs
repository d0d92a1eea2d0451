//! Adding, editing, retiring and removing animals.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, Result, SimpleObject};

use super::payload;
use crate::app::animals::add::DefaultLevel;
use crate::app::plans::IfNeeded;
use crate::app::{AnimalEdit, NewAnimal};
use crate::doors::graphql::errors::{UserError, split};
use crate::doors::graphql::session;
use crate::doors::graphql::stables::animal::Animal;
use crate::doors::graphql::stables::animal_input::{AnimalInput, AttributeInput, attributes};
use crate::doors::graphql::stables::life::{Departure, LifeInput};
use crate::doors::graphql::values::{Sex, StatsInput};

/// Animals to add to a stable.
#[derive(InputObject)]
struct AnimalsAddInput {
    /// The stable.
    stable: ID,
    /// Up to 5,000.
    animals: Vec<AnimalInput>,
    /// Whether a monster with no `level` gets the lowest at which it can breed, in place of 1.
    #[graphql(default = false)]
    ready_to_breed: bool,
    /// A repeat with the same key returns the first answer and changes nothing.
    idempotency_key: Option<String>,
}

/// The answer to the mutation of the same name.
#[derive(SimpleObject)]
struct AnimalsAddPayload {
    /// In the order given.
    animals: Vec<Animal>,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

/// Changes to an animal. What is left out stays.
#[derive(InputObject)]
struct AnimalUpdateInput {
    /// The animal.
    animal: ID,
    /// Its species, if that was recorded wrongly.
    species: Option<String>,
    /// Its new tag.
    tag: Option<String>,
    /// Its new name; null removes it.
    name: MaybeUndefined<String>,
    /// Its sex, as when an egg's is changed.
    sex: Option<Sex>,
    /// Its level, up to its cap.
    level: Option<i32>,
    /// Its plus.
    plus: Option<i32>,
    /// Its stats.
    stats: Option<StatsInput>,
    /// All the skills that it knows now.
    skills: Option<Vec<String>>,
    /// All the skills that it can learn through its parents.
    inherited_skills: Option<Vec<String>>,
    /// Its father's tag; null makes him unknown. A recorded birth fixes the parents, except in a studbook.
    sire: MaybeUndefined<String>,
    /// Its mother's tag; null makes her unknown.
    dam: MaybeUndefined<String>,
    /// When it was born; null makes that unknown.
    born: MaybeUndefined<String>,
    /// In a natural game. It brings its sex along.
    caste: Option<String>,
    /// In a natural game: its age, personality and enclosure.
    life: Option<LifeInput>,
    /// In a natural game, why it has left. Giving one retires it, and `animalRestore` takes that back.
    departure: MaybeUndefined<Departure>,
    /// In a natural game, when it died. Giving a date retires it too.
    died: MaybeUndefined<String>,
    /// The attributes to set or remove. The others stay.
    attributes: Option<Vec<AttributeInput>>,
}

/// The animal that a mutation is about.
#[derive(InputObject)]
struct AnimalIdInput {
    /// The animal.
    animal: ID,
    /// Refuse to retire or remove it while a saved plan needs it. The `CONFLICT` names the plans.
    #[graphql(default = false)]
    unless_needed: bool,
}

impl AnimalIdInput {
    fn if_needed(&self) -> IfNeeded {
        IfNeeded::refusing(self.unless_needed)
    }
}

payload!(AnimalUpdatePayload {
    /// The animal as it is now.
    animal: Animal
});
payload!(AnimalRetirePayload {
    /// The retired animal.
    animal: Animal
});
payload!(AnimalRestorePayload {
    /// The animal, active again.
    animal: Animal
});
payload!(AnimalRemovePayload {
    /// The id that the animal had.
    deleted_id: ID
});

#[derive(Default)]
pub struct AnimalMutations;

#[Object]
impl AnimalMutations {
    /// Adds animals that were caught, given, or bred before the records began.
    async fn animals_add(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The animals.")] input: AnimalsAddInput,
    ) -> Result<AnimalsAddPayload> {
        let animals: Vec<NewAnimal> = input.animals.into_iter().map(Into::into).collect();
        let default_level = if input.ready_to_breed { DefaultLevel::Breeding } else { DefaultLevel::One };
        let stable = input.stable.as_str().into();
        let key = input.idempotency_key.as_deref();
        let (added, user_errors) =
            split(session(ctx).animals().add(stable, animals, default_level, key).await)?;
        Ok(AnimalsAddPayload {
            animals: added.into_iter().flatten().map(Animal::from).collect(),
            user_errors,
        })
    }

    /// Edits an animal. No animal can become its own ancestor, or be born before a parent.
    async fn animal_update(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The changes.")] input: AnimalUpdateInput,
    ) -> Result<AnimalUpdatePayload> {
        let edit = AnimalEdit {
            species: input.species,
            tag: input.tag,
            name: input.name.into(),
            sex: input.sex.map(Into::into),
            level: input.level,
            plus: input.plus,
            stats: StatsInput::changes(input.stats),
            skills: input.skills,
            inherited_skills: input.inherited_skills,
            sire: input.sire.into(),
            dam: input.dam.into(),
            born: input.born.into(),
            attributes: attributes(input.attributes),
            caste: input.caste,
            life: LifeInput::edit(input.life),
            departure: input.departure.map_value(Into::into).into(),
            died: input.died.into(),
        };
        AnimalUpdatePayload::new(session(ctx).animals().update(input.animal.as_str().into(), &edit).await)
    }

    /// Marks an animal as dead, released or traded away. It stays in the pedigree.
    async fn animal_retire(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The animal.")] input: AnimalIdInput,
    ) -> Result<AnimalRetirePayload> {
        AnimalRetirePayload::new(
            session(ctx).animals().retire(input.animal.as_str().into(), input.if_needed()).await,
        )
    }

    /// Makes an animal active again, unless a recorded birth used it up.
    async fn animal_restore(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The animal.")] input: AnimalIdInput,
    ) -> Result<AnimalRestorePayload> {
        AnimalRestorePayload::new(session(ctx).animals().bring_back(input.animal.as_str().into()).await)
    }

    /// Removes an animal from the records. A parent can only be retired.
    async fn animal_remove(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The animal.")] input: AnimalIdInput,
    ) -> Result<AnimalRemovePayload> {
        AnimalRemovePayload::new(
            session(ctx).animals().remove(input.animal.as_str().into(), input.if_needed()).await,
        )
    }
}
