//! An animal as a caller describes it.

use async_graphql::InputObject;

use super::life::LifeInput;
use crate::app::NewAnimal;
use crate::domain::stable::Status;
use crate::doors::graphql::values::{AnimalStatus, Sex, StatsInput};

/// A new animal.
#[derive(InputObject)]
pub struct AnimalInput {
    /// The name of its species.
    species: String,
    /// Its sex. A game without sexes stores `NEUTER`, whatever is given.
    sex: Sex,
    /// Your own id for it, unique in the stable. By default, the next free number.
    tag: Option<String>,
    /// What you call it.
    name: Option<String>,
    /// Its level, up to its cap; 1 by default.
    level: Option<i32>,
    /// Its plus; 0 by default.
    plus: Option<i32>,
    /// Its stats, as far as they are known.
    stats: Option<StatsInput>,
    /// The skills that it knows.
    skills: Option<Vec<String>>,
    /// The skills that it can still learn through its parents.
    inherited_skills: Option<Vec<String>>,
    /// Active by default. Give another for an ancestor that is no longer there.
    status: Option<AnimalStatus>,
    /// Its father's tag; he may come later in the same list.
    sire: Option<String>,
    /// Its mother's tag; she may come later in the same list.
    dam: Option<String>,
    /// When it was born: `2012`, `2012-05` or `2012-05-31`.
    born: Option<String>,
    /// Anything else that you note about it.
    attributes: Option<Vec<AttributeInput>>,
    /// In a natural game; by default, its species' first of that sex.
    caste: Option<String>,
    /// In a natural game: its age, personality and enclosure.
    life: Option<LifeInput>,
}

/// Something of your own to note about an animal.
#[derive(InputObject)]
pub struct AttributeInput {
    /// Such as `colour`.
    name: String,
    /// Up to 4,000 characters. Null or blank removes it.
    value: Option<String>,
}

pub fn attributes(inputs: Option<Vec<AttributeInput>>) -> Vec<(String, String)> {
    inputs.into_iter().flatten().map(|input| (input.name, input.value.unwrap_or_default())).collect()
}

impl From<AnimalInput> for NewAnimal {
    fn from(input: AnimalInput) -> Self {
        Self {
            species: input.species,
            sex: input.sex.into(),
            tag: input.tag,
            name: input.name,
            level: input.level,
            plus: input.plus,
            stats: StatsInput::values(input.stats),
            skills: input.skills.unwrap_or_default(),
            inherited_skills: input.inherited_skills.unwrap_or_default(),
            status: input.status.map_or(Status::Active, Into::into),
            sire: input.sire,
            dam: input.dam,
            born: input.born,
            attributes: attributes(input.attributes),
            caste: input.caste,
            life: LifeInput::edit(input.life),
        }
    }
}
