//! What a user sets for an animal of a natural game: caste, age, personality, rank and enclosure.

use serde::Serialize;

use super::error::Mistakes;
use super::plan_query::names_animal;
use super::{Code, Error, Result, Session, StableView, limits};
use crate::breeding::individual;
use crate::model::names::{fold, quote};
use crate::model::{Animal, Facet, Interest, Kind, Rulebook, Sex, Traits, UnknownName};

/// What is `None` stays as it is.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct LifeEdit {
    pub age_days: Option<Option<i32>>,
    pub facets: Vec<(Facet, i32)>,
    /// In males, and in females.
    pub interests: [Option<Interest>; 2],
    pub rank: Option<Option<i32>>,
    pub private_room: Option<bool>,
    pub enclosure: Option<Option<String>>,
}

impl LifeEdit {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Refuses a stable in which no days pass.
pub(super) fn check_natural(stable: &StableView, field: &str) -> Result<()> {
    let message = || format!("{} is no natural game, so it has no time or courtship", stable.game.slug);
    if stable.game.book.kind == Kind::Natural {
        Ok(())
    } else {
        Err(Error::user(Code::Invalid, [field], message()))
    }
}

impl Mistakes {
    /// Checks that an animal's species has its sex, and sets the caste that is `named`. A caste decides an unknown sex.
    pub(super) fn caste(&mut self, book: &Rulebook, traits: &mut Traits, named: Option<&str>) {
        let species = &book[traits.species];
        let Some(name) = named else {
            let fits = |&caste: &u16| {
                species.castes.get(usize::from(caste)).is_some_and(|caste| caste.sex == traits.sex)
            };
            traits.caste = traits.caste.filter(fits);
            match book.kind {
                Kind::Synthesis if traits.sex == Sex::Neuter => {
                    self.note(Code::Invalid, "sex", "every monster of this game is male or female");
                }
                Kind::Natural if traits.sex != Sex::Unknown && book.caste(traits).is_none() => {
                    self.note(Code::Invalid, "sex", format!("no {} is {}", species.name, traits.sex));
                }
                _ => {}
            }
            return;
        };
        let of_name =
            || species.castes.iter().enumerate().filter(|(_, caste)| fold(&caste.name) == fold(name));
        match of_name().find(|(_, caste)| caste.sex == traits.sex).or(of_name().next()) {
            None => self.note(
                Code::NotFound,
                "caste",
                UnknownName::new("caste", name, species.castes.iter().map(|it| it.name.as_str())),
            ),
            Some((_, caste)) if ![caste.sex, Sex::Unknown].contains(&traits.sex) => {
                self.note(
                    Code::Invalid,
                    "caste",
                    format!("the caste {} is {}, not {}", caste.name, caste.sex, traits.sex),
                );
            }
            Some((position, caste)) => {
                (traits.sex, traits.caste) = (caste.sex, book.member_of(traits.species, position).caste)
            }
        }
    }

    pub(super) fn life(&mut self, animal: &mut Animal, edit: &LifeEdit, today: i64) {
        if edit.is_empty() {
            return;
        } else if animal.game.book.kind != Kind::Natural {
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
            // These follow from the age, and are drawn anew.
            (life.birth_day, life.death_day, life.ready_day) = (birth_day, None, None);
        }
        life.interests = [0, 1].map(|sex| edit.interests[sex].or(life.interests[sex]));
        life.rank = edit.rank.unwrap_or(life.rank);
        life.private_room = edit.private_room.unwrap_or(life.private_room);
        if let Some(enclosure) = &edit.enclosure {
            life.enclosure = enclosure.as_ref().and_then(|name| self.text("enclosure", name));
        }
        self.place.pop();
    }
}

impl Session {
    /// Puts animals in an enclosure, or with `None` on the open range. Gives them in the order of the input.
    pub async fn move_animals(
        &self,
        stable: &str,
        references: &[String],
        enclosure: Option<&str>,
    ) -> Result<Vec<Animal>> {
        let (mut write, mut mistakes) = (self.begin_on(stable).await?, Mistakes::default());
        let view = write.view();
        check_natural(&view, "stable")?;
        let enclosure = enclosure.and_then(|name| mistakes.text("enclosure", name));
        let references = mistakes.at_most("animals", references, limits::LIST_ITEMS);
        let tags =
            references.iter().flat_map(|it| [it.as_str(), it.split_once('/').map_or("", |(_, tag)| tag)]);
        let tags: Vec<&str> = tags.filter_map(|tag| crate::model::names::clean(tag).ok()).collect();
        let ids: Vec<_> = references.iter().filter_map(|it| super::stables::parse_id(it)).collect();
        let found = [write.animals(&ids).await?, write.animals_tagged(&tags).await?].concat();

        let mut animals: Vec<Animal> = Vec::new();
        for reference in references {
            match found.iter().find(|animal| names_animal(reference, &view, animal)) {
                None => mistakes.note(
                    Code::NotFound,
                    "animals",
                    format!("the stable has no animal {}", quote(reference)),
                ),
                Some(animal) if animals.iter().any(|it| it.id == animal.id) => {}
                Some(animal) => animals.push_mut(animal.clone()).life.enclosure = enclosure.clone(),
            }
        }
        mistakes.check()?;
        write.save(&mut animals).await?;
        write.commit().await?;
        Ok(animals)
    }
}
