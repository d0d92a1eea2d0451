//! The passing of days in a stable of a natural game. `docs/fortress.md` describes what happens.
//!
//! A day depends only on the seed and on the stored state of the day before, so it does not matter
//! how a span of days is split into calls.

mod broods;
mod clock;
mod meeting;
mod roster;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use uuid::Uuid;

pub use self::clock::{MAX_EVENTS, Overrun};
use crate::breeding::{Breeder, Dice};
use crate::model::{Animal, Birth, Brood, Event, EventKind, Game, Stable, Status};

/// A stable's animals, or some of them, and what has happened to them since they were read.
pub struct World {
    /// With the day that it is.
    pub stable: Stable,
    game: Arc<Game>,
    seed: i32,
    /// In the order in which they were recorded.
    animals: Vec<Animal>,
    positions: FxHashMap<Uuid, usize>,
    ties: Vec<Ties>,
    /// In the order in which they began.
    broods: Vec<Brood>,
    /// The living, and the young that are conceived.
    population: u64,
    /// How many of `animals` were read.
    stored: usize,
    changed_broods: BTreeSet<usize>,
    /// The animals whose plans must be made anew.
    touched: Vec<usize>,
    births: Vec<Birth>,
    events: Vec<Event>,
}

/// An animal's part in the broods that are under way.
#[derive(Clone, Copy, Default)]
struct Ties {
    /// As its mother or its carrier.
    brood: Option<usize>,
    hosted: Option<usize>,
    has_changed: bool,
}

/// What is to be saved.
pub struct History {
    pub stable: Stable,
    pub changed: Vec<Animal>,
    pub born: Vec<Animal>,
    pub broods: Vec<Brood>,
    pub births: Vec<Birth>,
    pub events: Vec<Event>,
}

impl World {
    /// `broods` are under way, and `animals` include all that they name.
    pub fn new(
        stable: Stable,
        game: Arc<Game>,
        seed: i32,
        mut animals: Vec<Animal>,
        broods: Vec<Brood>,
        population: u64,
    ) -> Self {
        animals.sort_by_key(|animal| animal.id);
        animals.dedup_by_key(|animal| animal.id);
        let positions: FxHashMap<Uuid, usize> = animals.iter().map(|animal| animal.id).zip(0..).collect();
        let mut ties = vec![Ties::default(); animals.len()];
        for (at, brood) in broods.iter().enumerate() {
            [brood.mother, brood.carrier]
                .iter()
                .filter_map(|id| positions.get(id))
                .for_each(|&it| ties[it].brood = Some(at));
            brood.host.iter().filter_map(|id| positions.get(id)).for_each(|&it| ties[it].hosted = Some(at));
        }
        let (stored, (changed_broods, touched, births, events)) = (animals.len(), Default::default());
        Self {
            stable,
            game,
            seed,
            animals,
            positions,
            ties,
            broods,
            population,
            stored,
            changed_broods,
            touched,
            births,
            events,
        }
    }

    pub fn into_history(mut self) -> History {
        let born = self.animals.split_off(self.stored);
        let changed = self.animals.into_iter().zip(self.ties).filter(|(_, ties)| ties.has_changed);
        let broods = self.changed_broods.iter().map(|&at| self.broods[at].clone()).collect();
        let changed = changed.map(|(animal, _)| animal).collect();
        History { stable: self.stable, changed, born, broods, births: self.births, events: self.events }
    }

    fn position(&self, id: Option<Uuid>) -> Option<usize> {
        self.positions.get(&id?).copied()
    }

    fn breeder(&self, animal: usize) -> Option<Breeder<'_>> {
        Breeder::of(&self.game.book, &self.animals[animal].traits)
    }

    fn is_alive(&self, animal: usize) -> bool {
        self.animals[animal].status == Status::Active
    }

    fn room(&self) -> u64 {
        u64::from(self.stable.population_limit).saturating_sub(self.population)
    }

    fn dice(&self, purpose: &str, animal: usize) -> Dice {
        Dice::new(purpose, self.seed, self.stable.day, &self.animals[animal].tag)
    }

    fn edit(&mut self, animal: usize) -> &mut Animal {
        self.ties[animal].has_changed = true;
        self.touched.push(animal);
        &mut self.animals[animal]
    }

    fn log(&mut self, kind: EventKind, animal: usize, other: Option<usize>) -> &mut Event {
        let (animal, other) = (self.animals[animal].id, other.map(|other| self.animals[other].id));
        let (brood, count, thought, activity, witnessed) = Default::default();
        self.events.push_mut(Event {
            id: Uuid::now_v7(),
            day: self.stable.day,
            kind,
            animal,
            other,
            brood,
            count,
            thought,
            activity,
            witnessed,
        })
    }
}
