//! A stable's rows as its feed has them. They name a game's records by the sender's ids.
//!
//! A field that is added must be left out while it has its default, as in `game_records::text`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::app::StableView;
use crate::domain::game::is_default;
use crate::domain::game_records::Key;
use crate::domain::ids::{AnimalId, BirthId, InstanceId, RecordId, StableId};
use crate::domain::stable::{Animal, Birth, Brood, Event, Life, Playthrough, Removable, Sex, Stats, Status};
use crate::domain::stable::{Origin, Parents, Traits};
use crate::store::StoredPlan;

/// The stable as it was when the page was read.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Header {
    pub id: StableId,
    pub name: String,
    /// A slug.
    pub game: String,
    /// The instance where it is written.
    pub home: InstanceId,
    pub day: i64,
    pub population_limit: u32,
    pub last_generated_tag: i64,
    pub edition: Option<RecordId>,
    pub habitats: Option<Vec<RecordId>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub playthrough: Playthrough,
    pub own_species: Vec<String>,
    /// The keys of the game's records that the page names, for a reader whose ids differ.
    pub keys: BTreeMap<RecordId, Key>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sent {
    pub revision: i64,
    pub id: uuid::Uuid,
    pub row: SentRow,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) enum SentRow {
    /// The id is the revision's.
    Revision,
    Animal(Box<SentAnimal>),
    Birth(Birth),
    Brood(Brood),
    Event(Event),
    Plan(SentPlan),
    Removed(Removable),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::app) struct SentAnimal {
    pub tag: String,
    pub species: RecordId,
    pub sex: Sex,
    pub status: Status,
    pub level: u8,
    pub plus: u8,
    pub parents: [Option<AnimalId>; 2],
    /// As text, which every reader of JSON leaves exact.
    pub inbreeding: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub caste: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stats: Stats,
    /// Those that it knows, and those that it has inherited.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skills: [Vec<RecordId>; 2],
    #[serde(default, skip_serializing_if = "is_default")]
    pub born: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub birth: Option<BirthId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attributes: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Option<(AnimalId, String)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub life: Life,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SentPlan {
    pub name: String,
    pub query: String,
    pub plan: String,
    pub planned_revision: i64,
}

impl From<Animal> for SentRow {
    fn from(animal: Animal) -> Self {
        Self::Animal(Box::new(animal.into()))
    }
}

impl From<Animal> for SentAnimal {
    fn from(animal: Animal) -> Self {
        let caste = animal.caste_name().map(String::from);
        let Animal {
            game,
            tag,
            name,
            status,
            traits,
            parents,
            inbreeding,
            born,
            birth,
            attributes,
            origin,
            life,
            ..
        } = animal;
        Self {
            tag,
            species: game.species_id(traits.species),
            sex: traits.sex,
            status,
            level: traits.level,
            plus: traits.plus,
            parents: parents.both(),
            inbreeding: inbreeding.to_string(),
            name,
            caste,
            stats: traits.stats,
            skills: [traits.known_skills, traits.inherited_skills]
                .map(|list| list.into_iter().map(|skill| game.skill_id(skill)).collect()),
            born: born.map(|born| born.to_string()),
            birth,
            attributes,
            origin: origin.map(|origin| (origin.animal, origin.note)),
            life,
        }
    }
}

impl SentAnimal {
    /// The animal, for a record that this instance has made of it. A peer's are checked in `mirror_checks`.
    pub fn restored(self, id: AnimalId, view: &StableView) -> Option<Animal> {
        let game = &view.game;
        let species = game.species_with_id(self.species)?;
        let [known, inherited] = self
            .skills
            .map(|skills| skills.into_iter().map(|skill| game.skill_with_id(skill)).collect::<Option<_>>());
        let traits = Traits {
            caste: self.caste.and_then(|name| game.book.caste_named(species, self.sex, &name)),
            level: self.level,
            plus: self.plus,
            stats: self.stats,
            known_skills: known?,
            inherited_skills: inherited?,
            ..Traits::new(species, self.sex)
        };
        let [sire, dam] = self.parents;
        Some(Animal {
            id,
            name: self.name,
            status: self.status,
            parents: Parents { sire, dam },
            inbreeding: self.inbreeding.parse().ok()?,
            born: self.born.map(|born| born.parse()).transpose().ok()?,
            birth: self.birth,
            attributes: self.attributes,
            origin: self.origin.map(|(animal, note)| Box::new(Origin { animal, note })),
            life: self.life,
            ..view.new_animal(self.tag, traits)
        })
    }
}

impl From<StoredPlan> for SentRow {
    fn from(StoredPlan { name, query, plan, planned_revision, .. }: StoredPlan) -> Self {
        Self::Plan(SentPlan { name, query, plan, planned_revision })
    }
}

impl SentRow {
    /// At least the ids of the game's records that it names.
    pub fn named_ids(&self) -> Vec<RecordId> {
        match self {
            Self::Animal(animal) => [&animal.skills.concat()[..], &[animal.species]].concat(),
            Self::Birth(birth) => {
                let trainings = birth.changes.iter().flat_map(|changes| &changes.trained);
                let skills = trainings
                    .flat_map(|training| training.before.skills.iter().chain(&training.after.skills));
                skills.copied().chain(birth.rule).collect()
            }
            Self::Brood(brood) => Vec::from_iter(brood.species),
            Self::Plan(saved) => saved.plan.split('"').filter_map(|text| text.parse().ok()).collect(),
            Self::Revision | Self::Event(_) | Self::Removed(_) => Vec::new(),
        }
    }
}
