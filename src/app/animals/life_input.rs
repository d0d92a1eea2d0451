//! What a user sets for an animal of a natural game: caste, age, personality, rank and enclosure.

use serde::Serialize;

use super::Animals;
use crate::app::error::Mistakes;
use crate::app::plans::query::names_animal;
use crate::app::{Code, Error, Result, StableView, limits};
use crate::domain::breeding::{animal_checks, individual};
use crate::domain::game::Rulebook;
use crate::domain::ids::AnimalId;
use crate::domain::names::quote;
use crate::domain::stable::{Animal, Facet, Interest, Traits};

/// What is `None` stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct LifeEdit {
    pub age_days: Option<Option<i32>>,
    pub facets: Vec<(Facet, i32)>,
    /// Its interest in males, and that in females.
    pub interests: [Option<Interest>; 2],
    pub rank: Option<Option<i32>>,
    pub private_room: Option<bool>,
    pub enclosure: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub can_breed: Option<bool>,
}

impl LifeEdit {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Refuses a stable whose animals have no castes, and so no ages, courtship or enclosures.
pub(in crate::app) fn check_has_castes(stable: &StableView, field: &str) -> Result<()> {
    let message = || format!("{} is no natural game, so it has no time or courtship", stable.game.slug);
    if stable.game.book.has_castes() { Ok(()) } else { Err(Error::user(Code::Invalid, [field], message())) }
}

impl Mistakes {
    /// Checks that an animal's species has its sex, and sets the caste that is `named`. A caste decides an unknown sex.
    pub(in crate::app) fn caste(&mut self, book: &Rulebook, traits: &mut Traits, named: Option<&str>) {
        match named {
            None => self.possible("sex", animal_checks::settle_sex(book, traits)),
            Some(name) => self.possible("caste", animal_checks::set_caste(book, traits, name)),
        };
    }

    pub(in crate::app) fn life(&mut self, animal: &mut Animal, edit: &LifeEdit, today: i64) {
        if edit.is_empty() {
            return;
        } else if !animal.game.book.has_castes() {
            return self.note(
                Code::Invalid,
                "life",
                "only an animal of a natural game has an age, a personality and an enclosure",
            );
        }
        self.place.push("life".into());
        for &(facet, value) in self.at_most("personality", &edit.facets, limits::LIST_ITEMS) {
            let mut personality = individual::personality(animal);
            personality[facet as usize] = self.number(facet.as_str(), value, facet.scale()).unwrap_or(0);
            animal.life.personality = Some(personality);
        }
        let life = &mut animal.life;
        let birth_day =
            edit.age_days.map(|age| Some(today - self.number("ageDays", age?, 0..=i64::from(i32::MAX))?));
        if let Some(birth_day) = birth_day.filter(|&day| day != life.birth_day) {
            // The days of its death and of its readiness follow from the age, and are drawn anew.
            life.death_day = None;
            life.ready_day = None;
            life.birth_day = birth_day;
        }
        life.interests = [0, 1].map(|sex| edit.interests[sex].or(life.interests[sex]));
        life.rank = edit.rank.unwrap_or(life.rank);
        life.cannot_breed = edit.can_breed.map_or(life.cannot_breed, |can_breed| !can_breed);
        life.private_room = edit.private_room.unwrap_or(life.private_room);
        if let Some(enclosure) = &edit.enclosure {
            life.enclosure = enclosure.as_ref().and_then(|name| self.text("enclosure", name));
        }
        self.place.pop();
    }
}

impl Animals<'_> {
    /// Puts animals in an enclosure, or with `None` on the open range. Gives them in the order of the input.
    pub async fn move_animals(
        &self,
        stable: &str,
        references: &[String],
        enclosure: Option<&str>,
    ) -> Result<Vec<Animal>> {
        let mut write = self.stables().begin_on(stable.into()).await?;
        let mut mistakes = Mistakes::default();
        let view = write.view();
        check_has_castes(&view, "stable")?;
        let enclosure = enclosure.and_then(|name| mistakes.text("enclosure", name));
        let references = mistakes.at_most("animals", references, limits::LIST_ITEMS);
        let tags = references
            .iter()
            .flat_map(|reference| [reference.as_str(), reference.split_once('/').map_or("", |(_, tag)| tag)]);
        let tags: Vec<&str> = tags.filter_map(|tag| crate::domain::names::clean(tag).ok()).collect();
        let ids: Vec<_> = references.iter().filter_map(|reference| AnimalId::parse(reference)).collect();
        let found = [write.animals(&ids).await?, write.animals_tagged(&tags).await?].concat();

        let mut animals: Vec<Animal> = Vec::new();
        for reference in references {
            match found.iter().find(|animal| names_animal(reference, &view, animal)) {
                None => mistakes.note(
                    Code::NotFound,
                    "animals",
                    format!("the stable has no animal {}", quote(reference)),
                ),
                Some(animal) if animals.iter().any(|named| named.id == animal.id) => {}
                Some(animal) => animals.push_mut(animal.clone()).life.enclosure = enclosure.clone(),
            }
        }
        mistakes.check()?;
        write.save(&mut animals).await?;
        write.commit().await?;
        Ok(animals)
    }
}
