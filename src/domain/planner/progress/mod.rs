//! How far a stable has got with a plan, and whether the rest of it still works.
//!
//! What has been done is on [`Record`]. What is left is rehearsed against the stable and the rules each time.

mod goal;
mod hatches;
mod record;
mod rehearsal;
mod setback;

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;

pub use self::record::{DoneStep, Record, Witness};
pub use self::setback::Setback;
use super::effort::Work;
use super::instructions::{fetching, teaching};
use super::{Catch, Monster, Plan, Request, Source};
use crate::domain::game::{Rulebook, SkillIx};
use crate::domain::ids::{AnimalId, BirthId};
use crate::domain::stable::{Animal, Status, Traits};

#[derive(Debug)]
pub struct Progress {
    /// Without the steps that must be done again.
    pub record: Record,
    /// For each monster of the plan, the animal that takes its part, if there is one yet.
    pub animals: Vec<Option<Animal>>,
    /// The plan as it is to be played from here. Its open steps name the animals that a tick will use, and
    /// have the sexes and pluses that follow from those.
    pub current: Plan,
    pub setbacks: Vec<Setback>,
    is_open: Vec<bool>,
}

/// The animals that a plan's progress depends on.
#[derive(Default)]
pub struct Cast {
    /// Those that the plan or its record names, unless they have been removed.
    pub named: HashMap<AnimalId, Animal>,
    /// Those that were added after the plan was made and are free for it. They may be its catches.
    pub newcomers: Vec<Animal>,
    /// Those that the last battery save had.
    pub from_save: HashSet<AnimalId>,
}

impl Progress {
    /// Of `request`, only the goal and the places to catch in count.
    pub fn of(book: &Rulebook, plan: &Plan, request: &Request, mut record: Record, cast: &Cast) -> Self {
        if let Some(hatching) = &plan.hatching {
            return Self::of_hatches(book, plan, hatching, request, record, cast);
        }
        let lost = record.reopen_lost(plan, |id| Some(cast.named.get(&id)?.status));
        let mut progress = Self {
            animals: vec![None; plan.monsters.len()],
            current: plan.clone(),
            setbacks: lost.into_iter().map(|step| Setback::Lost { step }).collect(),
            is_open: record.open_steps(plan),
            record,
        };
        progress.cast_done_steps(cast);
        progress.cast_open_steps(book, cast);
        progress.cast_unbred_results(book, request, cast);
        progress.rehearse(book, request);
        progress
    }

    fn cast_done_steps(&mut self, cast: &Cast) {
        for (position, step) in self.current.steps.iter().enumerate() {
            let Some(done) = self.record.steps.get(&position) else { continue };
            self.animals[step.offspring] = cast.named.get(&done.child).cloned();
            for (monster, id) in step.parents().into_iter().zip(done.parents) {
                self.animals[monster] = cast.named.get(&id).cloned();
            }
        }
    }

    fn cast_open_steps(&mut self, book: &Rulebook, cast: &Cast) {
        let mut used: HashSet<AnimalId> = self.record.animals().collect();
        for position in Vec::from_iter(self.steps_left()) {
            let step = self.current.steps[position];
            for monster in step.parents() {
                let id = self.record.animal_for(&self.current, monster);
                self.animals[monster] = id.and_then(|id| cast.at_hand(id)).cloned();
            }
            // A parent that is still to come takes the other sex than its partner turned out to have.
            for [own, partner] in [[step.base, step.mate], [step.mate, step.base]] {
                let sex_of = |monster: usize| {
                    self.animals[monster]
                        .as_ref()
                        .map(|animal| animal.traits.sex)
                        .filter(|_| book.has_sexes())
                };
                let sex = sex_of(own).or_else(|| sex_of(partner)?.opposite());
                let planned = &mut self.current.monsters[own];
                planned.sex = sex.or(planned.sex);
            }
            for monster in step.parents() {
                let planned = &mut self.current.monsters[monster];
                if planned.is_wild() {
                    let is_catch = |animal: &&Animal| {
                        !used.contains(&animal.id)
                            && is_just_the_catch(book, planned, animal, cast.from_save.contains(&animal.id))
                    };
                    let catch = cast.newcomers.iter().find(is_catch);
                    used.extend(catch.map(|animal| animal.id));
                    self.animals[monster] = catch.cloned();
                }
                if let Some(animal) =
                    self.animals[monster].as_ref().filter(|_| planned.source != Source::Bred)
                {
                    let Animal { id, traits: Traits { level, .. }, .. } = *animal;
                    planned.source = Source::Owned { id, label: animal.to_string(), level };
                    planned.offer = None;
                }
                if let Some(animal) = &self.animals[monster] {
                    // What the plan foresaw of catching and raising holds only while the animal is as it foresaw.
                    let raising = planned.work.raising.filter(|raising| raising.from == animal.traits.level);
                    planned.work = Work { catch: None, raising, ..planned.work.clone() };
                }
            }
        }
    }

    fn cast_unbred_results(&mut self, book: &Rulebook, request: &Request, cast: &Cast) {
        let mut used: HashSet<AnimalId> = self.animals.iter().flatten().map(|animal| animal.id).collect();
        for ((result, curriculum), wish) in self.current.results().zip(request.wishes()) {
            let meets_goal = |animal: &&Animal| {
                !used.contains(&animal.id)
                    && goal::shortfalls(book, &wish, curriculum, &animal.traits).is_empty()
            };
            let animal = match self.current.monsters[result].source {
                Source::Bred => continue,
                // What becomes of a result afterwards does not undo the plan.
                Source::Owned { id, .. } => cast.named.get(&id),
                Source::Wild { .. } => {
                    let ticked =
                        self.record.caught_as(&self.current, result).and_then(|id| cast.named.get(&id));
                    ticked.or_else(|| cast.newcomers.iter().find(meets_goal))
                }
            };
            used.extend(animal.map(|animal| animal.id));
            self.animals[result] = animal.cloned();
        }
    }

    pub fn is_open(&self, step: usize) -> bool {
        self.is_open[step]
    }

    pub fn birth(&self, step: usize) -> Option<BirthId> {
        self.record.steps.get(&step).map(|done| done.birth)
    }

    pub fn played_count(&self) -> usize {
        self.is_open.len() - self.steps_left().count()
    }

    pub fn steps_left(&self) -> impl Iterator<Item = usize> {
        (0..self.is_open.len()).filter(|&step| self.is_open[step])
    }

    pub fn next_step(&self) -> Option<usize> {
        self.steps_left().next()
    }

    /// The results that are still to be caught.
    pub fn results_to_catch(&self) -> Vec<usize> {
        let mut results = self.current.result_positions();
        results.retain(|&result| self.current.monsters[result].is_wild() && self.animals[result].is_none());
        results
    }

    /// The number, from 1, that the next tick must give. Catching the results that are not bred counts as one
    /// more step after the last.
    pub fn next_number(&self) -> Option<usize> {
        let after_the_last = (!self.results_to_catch().is_empty()).then_some(self.current.steps.len());
        Some(self.next_step().or(after_the_last)? + 1)
    }

    /// The same, unless the plan cannot be finished.
    pub fn number_to_tick(&self) -> Option<usize> {
        self.next_number().filter(|_| !self.is_broken())
    }

    /// The steps whose births can be undone, because no later step has used their children.
    pub fn steps_to_undo(&self) -> impl Iterator<Item = (usize, BirthId)> {
        let parents: HashSet<AnimalId> = self.record.steps.values().flat_map(|done| done.parents).collect();
        let steps = self.record.steps.iter().filter(move |(_, done)| !parents.contains(&done.child));
        steps.map(|(&step, done)| (step, done.birth))
    }

    /// The monsters of the open steps, and the results, for which there is no animal yet.
    pub fn monsters_to_get(&self) -> impl Iterator<Item = usize> {
        let parents = self.steps_left().flat_map(|step| self.current.steps[step].parents());
        // A plan that counts eggs may name one parent in several steps.
        let monsters = BTreeSet::from_iter(parents.chain(self.current.result_positions()));
        monsters.into_iter().filter(|&monster| self.animals[monster].is_none())
    }

    /// What the open steps still have to catch.
    pub fn catches_left(&self) -> Vec<Catch> {
        self.current.catches_among(self.monsters_to_get())
    }

    /// What is left after the last step. A result that has been caught is not to be caught again.
    pub fn last_instructions(&self, book: &Rulebook) -> Vec<String> {
        let lines = |(result, curriculum): (usize, _)| {
            let monster = &self.current.monsters[result];
            let is_caught = monster.is_wild() && self.animals[result].is_some();
            fetching(book, monster)
                .filter(|_| !is_caught)
                .into_iter()
                .chain(teaching(book, monster, curriculum))
        };
        self.current.results().flat_map(lines).collect()
    }

    /// The open steps as a plan of their own, in which the animals at hand are owned. It is only for counting them.
    pub fn remainder(&self) -> Plan {
        let mut plan = self.current.clone();
        plan.steps = self.steps_left().map(|step| plan.steps[step]).collect();
        for (monster, animal) in plan.monsters.iter_mut().zip(&self.animals) {
            match animal.as_ref().filter(|animal| animal.status == Status::Active) {
                Some(animal) => {
                    monster.source =
                        Source::Owned { id: animal.id, label: animal.to_string(), level: animal.traits.level }
                }
                None if !monster.is_wild() => monster.source = Source::Bred,
                None => {}
            }
        }
        plan
    }

    /// For each wish, the animal that meets it, if there is one yet.
    pub fn results(&self) -> impl Iterator<Item = Option<&Animal>> {
        self.current.results().map(|(result, _)| self.animals[result].as_ref())
    }

    /// Whether every result is there, and meets its goal.
    pub fn is_done(&self) -> bool {
        self.results().all(|result| result.is_some()) && !self.is_broken()
    }

    pub fn is_broken(&self) -> bool {
        self.setbacks.iter().any(|setback| setback.is_fatal())
    }

    /// The animals whose loss would set the plan back. One that stands in for a catch can be caught again.
    pub fn needed_animals(&self, plan: &Plan) -> Vec<&Animal> {
        let parents = self.steps_left().flat_map(|step| plan.steps[step].parents());
        // A result that is there already waits for the others.
        let waiting =
            plan.result_positions().into_iter().filter(|_| !plan.also.is_empty() && !self.is_done());
        let planned = parents.chain(waiting).filter(|&monster| !plan.monsters[monster].is_wild());
        IndexSet::<usize>::from_iter(planned)
            .into_iter()
            .filter_map(|monster| self.animals[monster].as_ref())
            .collect()
    }
}

impl Cast {
    fn at_hand(&self, id: AnimalId) -> Option<&Animal> {
        self.named.get(&id).filter(|animal| animal.status == Status::Active)
    }
}

/// Whether an animal is no more than the catch that a step names, so that nothing else is lost if a tick uses it.
fn is_just_the_catch(book: &Rulebook, catch: &Monster, animal: &Animal, is_from_save: bool) -> bool {
    let traits = &animal.traits;
    let is_natural = |&skill: &SkillIx| book.has_by_nature(traits.species, book[skill].first_of_line);
    // A save has the monster as the player really caught it, with a name and at any level.
    let is_as_caught = is_from_save
        || animal.name.is_none()
            && Some(traits.level) <= catch.level_with_lessons(book)
            && traits.known_skills.iter().all(is_natural)
            && traits.inherited_skills.is_empty();
    animal.status == Status::Active
        && animal.parents.known().next().is_none()
        && traits.species == catch.species
        && catch.sex.is_none_or(|sex| sex == traits.sex)
        && traits.plus == catch.plus
        && is_as_caught
}
