//! Copies all that lives in a stable into another, in which a simulation can do no harm.

use std::collections::HashMap;
use std::sync::Arc;

use crate::domain::game::Game;
use crate::domain::ids::{AnimalId, BroodId};
use crate::domain::stable::{Animal, Brood, Origin, Parents, Stable};

/// A stable's animals, oldest record first, and its broods under way.
pub struct Population {
    pub animals: Vec<Animal>,
    pub broods: Vec<Brood>,
}

impl Stable {
    /// Takes over all that a simulation reads of a stable, apart from its population.
    pub fn take_settings_of(&mut self, original: &Self) {
        self.day = original.day;
        self.population_limit = original.population_limit;
        self.last_generated_tag = original.last_generated_tag;
        self.edition = original.edition;
        self.habitats = original.habitats.clone();
        self.playthrough.temperatures = original.playthrough.temperatures.clone();
    }
}

impl Population {
    /// The same animals under new ids, in the stable `to`. Each game is the one that its stable sees.
    /// `None` if the second game lacks a species or a skill that is needed.
    pub fn copied(self, from: &Stable, from_game: &Game, to: &Stable, to_game: &Arc<Game>) -> Option<Self> {
        // New ids rise, so the copies keep the order of their originals.
        let new_ids: HashMap<AnimalId, AnimalId> =
            self.animals.iter().map(|animal| (animal.id, AnimalId::generate())).collect();
        let new_id = |id: Option<AnimalId>| new_ids.get(&id?).copied();
        let copy_animal = |original: Animal| {
            let mut animal = original.seen_in(to_game)?;
            animal.life.partner = new_id(animal.life.partner);
            animal.life.kept_sire = new_id(animal.life.kept_sire);
            let origin =
                Origin { animal: original.identity(), note: format!("{}/{}", from.name, original.tag) };
            Some(Animal {
                id: new_id(Some(original.id))?,
                stable: to.id,
                parents: Parents { sire: new_id(original.parents.sire), dam: new_id(original.parents.dam) },
                birth: None,
                origin: Some(Box::new(origin)),
                revision: to.revision,
                ..animal
            })
        };
        // A stable's own species have other ids in the copy, and are found there by their names.
        let species_there = |id| {
            let by_name =
                || to_game.book.names.species.get(&from_game.book[from_game.species_with_id(id)?].name);
            Some(to_game.species_id(to_game.species_with_id(id).or_else(by_name)?))
        };
        let copy_brood = |brood: Brood| {
            let species = match brood.species {
                Some(species) => Some(species_there(species)?),
                None => None,
            };
            Some(Brood {
                id: BroodId::generate(),
                stable: to.id,
                mother: new_id(Some(brood.mother))?,
                mate: new_id(brood.mate),
                carrier: new_id(Some(brood.carrier))?,
                host: new_id(brood.host),
                species,
                birth: None,
                ..brood
            })
        };
        Some(Self {
            animals: self.animals.into_iter().map(copy_animal).collect::<Option<_>>()?,
            broods: self.broods.into_iter().map(copy_brood).collect::<Option<_>>()?,
        })
    }
}
