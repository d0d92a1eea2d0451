//! How far a stable has got with a plan.
//!
//! Progress is worked out from the births, never stored, so it follows every undo and removal.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use super::plan::{Plan, Source};
use crate::model::{Animal, Birth, Sex, Status};

#[derive(Debug)]
pub struct Progress {
    /// For each monster of the plan, the animal that plays its part, if there is one yet.
    pub animals: Vec<Option<Animal>>,
    /// For each step, the birth that did it.
    pub births: Vec<Option<Uuid>>,
    /// The monsters whose animal has left the stable, or was used for something else.
    pub gone: Vec<usize>,
}

impl Progress {
    /// `births` are those since the plan was made. `animals` holds the stable's active animals,
    /// less those that the plan must not use, and everyone in those births.
    pub fn of(plan: &Plan, animals: &[Animal], births: &[Birth]) -> Self {
        let mut matcher = Matcher {
            plan,
            animals: animals.iter().map(|animal| (animal.id, animal)).collect(),
            births: births.iter().map(|birth| (birth.id, birth)).collect(),
            reserved: plan.monsters.iter().filter_map(|monster| monster.animal()).collect(),
            claimed: HashSet::new(),
            known: HashMap::new(),
            progress: Self {
                animals: vec![None; plan.monsters.len()],
                births: vec![None; plan.steps.len()],
                gone: Vec::new(),
            },
        };
        // From the result down, so that the largest finished parts claim their animals first.
        for monster in (0..plan.monsters.len()).rev().filter(|&monster| !plan.monsters[monster].is_wild()) {
            matcher.fill(monster, animals);
        }
        for monster in (0..plan.monsters.len()).filter(|&monster| plan.monsters[monster].is_wild()) {
            matcher.fill(monster, animals);
        }
        matcher.note_lost_offspring(animals);
        matcher.progress
    }

    pub fn played_count(&self) -> usize {
        self.births.iter().flatten().count()
    }

    pub fn steps_left(&self) -> impl Iterator<Item = usize> {
        (0..self.births.len()).filter(|&step| self.births[step].is_none())
    }

    pub fn next_step(&self) -> Option<usize> {
        self.steps_left().next()
    }

    /// The next step, unless the plan can no longer be finished.
    pub fn step_to_tick(&self, plan: &Plan) -> Option<usize> {
        self.next_step().filter(|_| !self.is_broken(plan))
    }

    pub fn is_done(&self) -> bool {
        self.animals.last().is_some_and(Option::is_some)
    }

    /// Whether an owned animal has gone, which no step can replace.
    pub fn is_broken(&self, plan: &Plan) -> bool {
        self.gone.iter().any(|&monster| plan.monsters[monster].animal().is_some())
    }

    /// The sex that a monster must have now: the plan's, unless its partner turned out that way.
    pub fn sex_needed(&self, plan: &Plan, monster: usize) -> Option<Sex> {
        let step = plan.steps.iter().find(|step| step.parents().contains(&monster));
        let partner = step.and_then(|step| self.animals[step.base + step.mate - monster].as_ref());
        partner.and_then(|partner| partner.traits.sex.opposite()).or(plan.monsters[monster].sex)
    }
}

struct Matcher<'a> {
    plan: &'a Plan,
    animals: HashMap<Uuid, &'a Animal>,
    births: HashMap<Uuid, &'a Birth>,
    reserved: HashSet<Uuid>,
    claimed: HashSet<Uuid>,
    known: HashMap<(Uuid, usize), Option<[Uuid; 2]>>,
    progress: Progress,
}

impl Matcher<'_> {
    fn fill(&mut self, monster: usize, animals: &[Animal]) {
        if self.progress.animals[monster].is_some() {
            return;
        }
        let planned = &self.plan.monsters[monster];
        let sex = self.progress.sex_needed(self.plan, monster);
        let has_sex = |animal: &Animal| sex.is_none_or(|sex| sex == animal.traits.sex);
        // What becomes of a bred result afterwards does not undo the plan.
        let may_be_gone = monster == self.plan.result() && planned.source == Source::Bred;
        let candidates = animals.iter().filter(|animal| {
            (animal.status == Status::Active || may_be_gone)
                && (has_sex(animal) || !planned.is_wild())
                && !self.claimed.contains(&animal.id)
                && self.plays(animal.id, monster)
        });
        match candidates.min_by_key(|animal| !has_sex(animal)) {
            Some(animal) => self.claim(animal.id, monster),
            None if planned.animal().is_some() => self.progress.gone.push(monster),
            None => {}
        }
    }

    fn note_lost_offspring(&mut self, animals: &[Animal]) {
        for step in self.plan.steps.iter().rev() {
            let is_open = self.progress.animals[step.offspring].is_none();
            let lost = animals
                .iter()
                .find(|a| is_open && !self.claimed.contains(&a.id) && self.plays(a.id, step.offspring));
            if let Some(lost) = lost {
                self.progress.gone.push(step.offspring);
                let parts = self.parts(lost.id, step.offspring);
                self.claimed.extend(parts.iter().map(|part| part.0));
            }
        }
        self.progress.gone.sort_unstable();
    }

    fn plays(&mut self, id: Uuid, monster: usize) -> bool {
        let planned = &self.plan.monsters[monster];
        match planned.source {
            Source::Owned { id: owned, .. } => id == owned,
            _ if self.reserved.contains(&id) => false,
            _ if self.animals.get(&id).is_none_or(|animal| animal.traits.species != planned.species) => false,
            Source::Wild { .. } => true,
            Source::Bred => self.parents_that_play(id, monster).is_some(),
        }
    }

    /// An animal's parents, as the players of the planned base and mate. It recurses at most `MAX_STEPS` deep.
    fn parents_that_play(&mut self, id: Uuid, monster: usize) -> Option<[Uuid; 2]> {
        if let Some(&parents) = self.known.get(&(id, monster)) {
            return parents;
        }
        let step = self.plan.steps[self.plan.step_of(monster)?];
        let birth = self.births.get(&self.animals.get(&id)?.birth?)?;
        let orders = [[birth.base, birth.mate?], [birth.mate?, birth.base]];
        let parents = orders
            .into_iter()
            .find(|&[base, mate]| self.plays(base, step.base) && self.plays(mate, step.mate));
        self.known.insert((id, monster), parents);
        parents
    }

    /// An animal and its ancestors, each with the monster that it plays.
    fn parts(&mut self, id: Uuid, monster: usize) -> Vec<(Uuid, usize)> {
        let mut parts = vec![(id, monster)];
        let mut next = 0;
        while let Some(&(id, monster)) = parts.get(next) {
            if let (Some(parents), Some(step)) =
                (self.parents_that_play(id, monster), self.plan.step_of(monster))
            {
                parts.extend(parents.into_iter().zip(self.plan.steps[step].parents()));
            }
            next += 1;
        }
        parts
    }

    fn claim(&mut self, id: Uuid, monster: usize) {
        for (id, monster) in self.parts(id, monster) {
            let animal = self.animals.get(&id).copied();
            self.claimed.insert(id);
            self.progress.animals[monster] = animal.cloned();
            if let Some(step) = self.plan.step_of(monster) {
                self.progress.births[step] = animal.and_then(|animal| animal.birth);
            }
        }
    }
}
