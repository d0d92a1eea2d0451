//! Plays the open steps of a plan in thought, with the animals and the rules as they are now.

use super::{Progress, Setback, goal};
use crate::domain::breeding::{self, Pair, chosen};
use crate::domain::game::Rulebook;
use crate::domain::planner::{Request, Source};
use crate::domain::stable::{Sex, Traits};

impl Progress {
    /// Notes every problem that the ticks would meet, and brings the pluses and places of `current` up to date.
    pub(super) fn rehearse(&mut self, book: &Rulebook, request: &Request) {
        // A monster stays `None` after a problem, so that the problem is not reported again for each later step.
        let mut offspring: Vec<Option<Traits>> = vec![None; self.current.monsters.len()];
        for position in Vec::from_iter(self.steps_left()) {
            let step = self.current.steps[position];
            let parents = step.parents().map(|monster| {
                let mut traits = offspring[monster].take().or_else(|| self.fetch(book, request, monster))?;
                let trained = self.current.monsters[monster].train(book, &mut traits);
                if let Err(reason) = trained {
                    self.setbacks.push(Setback::Unteachable { step: position, monster, reason });
                }
                trained.is_ok().then_some(traits)
            });
            if let [Some(base), Some(mate)] = &parents {
                offspring[step.offspring] = self.breed(book, position, [base, mate]);
            }
        }
        for (result, wish) in self.current.result_positions().into_iter().zip(request.wishes()) {
            if let Some(traits) = offspring[result].take().or_else(|| self.fetch(book, request, result)) {
                let shortfalls = goal::shortfalls(book, &wish, self.current.curriculum_of(result), &traits);
                self.setbacks.extend(
                    shortfalls.into_iter().map(|shortfall| Setback::MissesGoal { result, shortfall }),
                );
            }
        }
    }

    /// A monster that is in the stable or can be caught.
    pub(super) fn fetch(&mut self, book: &Rulebook, request: &Request, monster: usize) -> Option<Traits> {
        if let Some(animal) = &self.animals[monster] {
            return Some(animal.traits.clone());
        }
        let planned = &mut self.current.monsters[monster];
        let species = planned.species;
        let sex = planned.sex;
        match &mut planned.source {
            Source::Bred => return None,
            Source::Owned { .. } => {
                self.setbacks.push(Setback::Gone { monster });
                return None;
            }
            // A monster with no places is had by trade or as a gift.
            Source::Wild { places } if places.is_empty() => {}
            Source::Wild { places } => {
                let places_now = Vec::from_iter(request.places(book, species));
                let has_sex = sex.is_none_or(|sex| book[species].is_born_as(sex));
                if places_now.is_empty() || !has_sex || book[species].retired {
                    self.setbacks.push(Setback::CannotCatch { monster });
                    return None;
                }
                *places = places_now;
            }
        }
        Some(planned.on_arrival(book, sex.unwrap_or(Sex::Unknown)))
    }

    fn breed(&mut self, book: &Rulebook, position: usize, [base, mate]: [&Traits; 2]) -> Option<Traits> {
        let step = self.current.steps[position];
        let obstacles = breeding::obstacles(book, base, mate);
        if !obstacles.is_empty() {
            let setback = |obstacle| Setback::CannotBreed { step: position, obstacle, sex: base.sex };
            self.setbacks.extend(obstacles.into_iter().map(setback));
            return None;
        }
        let picks = self.current.skills_of(step.offspring);
        let planned = &mut self.current.monsters[step.offspring];
        let species = planned.species;
        let pair = Pair::of(book, base, mate, step.link);
        if breeding::gives(book, pair, species).is_none() {
            self.setbacks
                .push(Setback::WrongChild { step: position, species: breeding::outcome(book, pair).species });
            return None;
        }
        let mut child =
            breeding::child(book, [base, mate], step.link, species, planned.sex.unwrap_or(Sex::Unknown));
        if book.has_chosen_skills() {
            child.known_skills = chosen::pick_skills(book, [base, mate], species, &picks);
        }
        planned.plus = child.plus;
        Some(child)
    }
}
