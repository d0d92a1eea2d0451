//! How far a stable has got with a plan that counts eggs.
//!
//! Nothing is kept on record. Any new animal that has what a part asks for takes that part, however it came about.
//! So an egg that is luckier than planned saves the steps that it makes needless.

use super::{Cast, DoneStep, Progress, Record, Setback};
use crate::domain::breeding::{self, Obstacle, Pair};
use crate::domain::game::Rulebook;
use crate::domain::planner::eggs::{Hatching, wording};
use crate::domain::planner::{Plan, Request, Source, Step};
use crate::domain::stable::{Animal, Sex, Traits};

impl Progress {
    pub(super) fn of_hatches(
        book: &Rulebook,
        plan: &Plan,
        hatching: &Hatching,
        request: &Request,
        record: Record,
        cast: &Cast,
    ) -> Self {
        let mut progress = Self {
            record: Record { is_replanned: record.is_replanned, ..Record::default() },
            animals: plan.monsters.iter().map(|monster| cast.at_hand(monster.animal()?).cloned()).collect(),
            current: plan.clone(),
            setbacks: Vec::new(),
            is_open: vec![false; plan.steps.len()],
        };
        let result = plan.result();
        progress.cast_first(result, progress.candidates(hatching, result, cast));
        let mut is_wanted = vec![false; plan.monsters.len()];
        is_wanted[result] = true;
        for (position, &step) in plan.steps.iter().enumerate().rev() {
            if let Some(child) = &progress.animals[step.offspring] {
                progress.record.steps.extend(done_step(child).map(|done| (position, done)));
            } else if is_wanted[step.offspring] {
                progress.is_open[position] = true;
                step.parents().into_iter().for_each(|parent| is_wanted[parent] = true);
                progress.cast_parents(book, hatching, step, cast);
            }
        }
        for monster in (0..plan.monsters.len()).filter(|&monster| is_wanted[monster]) {
            progress.fetch(book, request, monster);
        }
        for position in Vec::from_iter(progress.steps_left()) {
            progress.check_pair(book, hatching, position);
        }
        progress
    }

    /// The new animals that can take a part which nobody has yet, the one with the fewest skills first.
    fn candidates<'a>(&self, hatching: &Hatching, monster: usize, cast: &'a Cast) -> Vec<&'a Animal> {
        let planned = &self.current.monsters[monster];
        if self.animals[monster].is_some() || planned.animal().is_some() {
            return Vec::new();
        }
        let keeper = hatching.keeper(&self.current, monster);
        let fits = |animal: &&Animal| {
            animal.traits.species == planned.species
                && keeper.accepts(&animal.traits)
                && !cast.named.contains_key(&animal.id)
        };
        let mut candidates = Vec::from_iter(cast.newcomers.iter().filter(fits));
        candidates.sort_by_key(|animal| animal.traits.known_skills.len());
        candidates
    }

    fn cast_first(&mut self, monster: usize, candidates: Vec<&Animal>) {
        if let Some(&animal) = candidates.first() {
            self.animals[monster] = Some(animal.clone());
        }
    }

    /// Casts two that can breed together if there are such, and else one. Who is still to come takes the other sex.
    fn cast_parents(&mut self, book: &Rulebook, hatching: &Hatching, step: Step, cast: &Cast) {
        let minds_sexes = book.has_sexes() && !hatching.changes_sexes;
        let go_together = |one: &Animal, other: &Animal| {
            one.id != other.id && (!minds_sexes || one.traits.sex.opposite() == Some(other.traits.sex))
        };
        for [own, partner] in [[step.base, step.mate], [step.mate, step.base]] {
            let mut candidates = self.candidates(hatching, own, cast);
            match &self.animals[partner] {
                Some(mate) => candidates.retain(|animal| go_together(animal, mate)),
                None => {
                    let mates = self.candidates(hatching, partner, cast);
                    candidates
                        .sort_by_cached_key(|animal| !mates.iter().any(|mate| go_together(animal, mate)));
                }
            }
            self.cast_first(own, candidates);
            if let Some(sex) =
                self.animals[own].as_ref().map(|animal| animal.traits.sex).filter(|_| minds_sexes)
            {
                self.current.monsters[own].sex = Some(sex);
                let partner = &mut self.current.monsters[partner];
                partner.sex = partner.sex.or(sex.opposite());
            }
        }
        for monster in step.parents() {
            if let Some(animal) = &self.animals[monster] {
                let Animal { id, traits: Traits { level, .. }, .. } = *animal;
                let label = wording::label(book, &animal.to_string(), &animal.traits);
                self.current.monsters[monster].source = Source::Owned { id, label, level };
            }
        }
    }

    /// Notes what keeps an open step from giving its child, with the animals and the rules as they are now.
    fn check_pair(&mut self, book: &Rulebook, hatching: &Hatching, position: usize) {
        let step = self.current.steps[position];
        for monster in step.parents() {
            let mut keeper = hatching.keeper(&self.current, monster);
            keeper.sex = None;
            if self.animals[monster].as_ref().is_some_and(|animal| !keeper.accepts(&animal.traits)) {
                self.setbacks.push(Setback::LacksTraits { step: position, monster });
            }
        }
        let [base, mate] = step.parents().map(|monster| {
            let planned = &self.current.monsters[monster];
            let at_hand = self.animals[monster].as_ref().map(|animal| animal.traits.sex);
            let sex = at_hand.or(planned.sex).filter(|_| !hatching.changes_sexes).unwrap_or(Sex::Unknown);
            Traits { level: book.birth.min_level, ..Traits::new(planned.species, sex) }
        });
        // A sex that is left open is settled when the eggs hatch.
        let mut obstacles = breeding::obstacles(book, &base, &mate);
        obstacles.retain(|obstacle| !matches!(obstacle, Obstacle::NeitherMaleNorFemale(_)));
        let setback = |obstacle: Obstacle| Setback::CannotBreed { step: position, obstacle, sex: base.sex };
        self.setbacks.extend(obstacles.into_iter().map(setback));
        let pair = Pair::of(book, &base, &mate, false);
        if breeding::gives(book, pair, self.current.monsters[step.offspring].species).is_none() {
            self.setbacks
                .push(Setback::WrongChild { step: position, species: breeding::outcome(book, pair).species });
        }
    }

    /// What the open steps and their catches are expected to cost, if an egg and a catch cost this much.
    pub fn expected_cost_left(&self, breed_cost: f64, catch_cost: f64) -> f64 {
        let eggs: f64 = self.steps_left().map(|step| 1.0 / self.current.probability(step)).sum();
        let catches: usize = self.catches_left().iter().map(|catch| catch.count).sum();
        breed_cost * eggs + catch_cost * catches as f64
    }

    /// The animal at hand that is furthest down the plan from one of its monsters.
    pub fn heir_of(&self, monster: usize) -> Option<&Animal> {
        let mut descendants = vec![monster];
        for step in &self.current.steps {
            if step.parents().iter().any(|parent| descendants.contains(parent)) {
                descendants.push(step.offspring);
            }
        }
        descendants.into_iter().rev().find_map(|descendant| self.animals[descendant].as_ref())
    }
}

/// `None` for an animal that was added to the stable, and not born in it.
fn done_step(child: &Animal) -> Option<DoneStep> {
    Some(DoneStep {
        birth: child.birth?,
        parents: [child.parents.sire?, child.parents.dam?],
        child: child.id,
    })
}
