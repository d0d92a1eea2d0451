//! Goes from one day on which something happens to the next.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::World;
use super::meeting::REST_DAYS;
use super::roster::Roster;
use crate::domain::breeding::courtship::Staging;
use crate::domain::breeding::individual::{self, days};
use crate::domain::breeding::{Breeder, Dice, forebears_of_speakers, shuns_as_close_kin, unwillingness};
use crate::domain::deadline::Deadline;
use crate::domain::game::DAYS_PER_YEAR;
use crate::domain::pedigree::Kin;
use crate::domain::stable::{Animal, Brood, BroodState, EventKind, Thought};

/// In one advance, with each newborn counted as one.
pub const MAX_EVENTS: usize = 2_000_000;
/// How many suitors one that speaks considers, before she concludes that they are all kin.
const SUITORS_TRIED: usize = 4;

/// Why an advance was given up.
#[derive(Debug, PartialEq, Eq)]
pub enum Overrun {
    Events,
    Time,
}

/// On one day, broods go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Brood(usize),
    Animal(usize),
}

struct Clock<'a> {
    world: &'a mut World,
    roster: Roster,
    /// Days on which to look at something. It may turn out that nothing is due any more.
    agenda: BTreeSet<(i64, Subject)>,
    kin: Kin,
    /// By species, whether `kin` follows it.
    is_followed: Vec<bool>,
    /// How many animals have drawn what they draw for themselves.
    settled: usize,
    recorded_at: Timestamp,
}

fn pick(lists: &[&[usize]], dice: &mut Dice) -> Option<usize> {
    let list = dice.weighted(lists.iter().map(|list| (list, list.len() as u64)))?;
    Some(list[dice.below(list.len() as u64) as usize])
}

impl World {
    /// It must hold every living animal. `kin` has the ancestors of those that may have speaking young.
    pub fn advance(
        &mut self,
        days: u32,
        kin: Kin,
        recorded_at: Timestamp,
        deadline: &Deadline,
    ) -> Result<(), Overrun> {
        let end = self.stable.day + i64::from(days);
        let is_followed = forebears_of_speakers(&self.game.book);
        let (roster, agenda) = Default::default();
        let mut clock = Clock { world: self, roster, agenda, kin, is_followed, settled: 0, recorded_at };
        clock.begin();
        let mut is_busy = true;
        loop {
            let due = clock.agenda.first().map_or(i64::MAX, |entry| entry.0);
            let next = if is_busy { clock.world.stable.day + 1 } else { due };
            if next > end {
                break;
            } else if deadline.has_passed() {
                return Err(Overrun::Time);
            }
            clock.world.stable.day = next;
            is_busy = clock.pass_day(deadline)?;
        }
        self.stable.day = end;
        Ok(())
    }

    /// When a mother that is neither pregnant nor brooding lays of her own accord.
    fn laying_day(&self, mother: usize) -> Option<i64> {
        let eggs = self
            .breeder(mother)?
            .caste
            .eggs
            .as_ref()
            .filter(|_| self.ties[mother].brood.is_none() && !self.animals[mother].life.cannot_breed)?;
        let ready = self.animals[mother].life.ready_day?;
        let cycle = self.cycle(mother)?;
        if eggs.external { Some(ready + 1) } else { eggs.involuntary.then_some(ready + cycle) }
    }

    /// When it stops being a baby, and when it is adult.
    fn birthdays(&self, animal: usize) -> [Option<i64>; 2] {
        let ages = self.breeder(animal).map(|breeder| breeder.caste.ages).unwrap_or_default();
        let born = self.animals[animal].life.birth_day;
        [ages.baby, ages.child].map(|years| Some(born? + days(years)).filter(|_| years > 0))
    }
}

impl Clock<'_> {
    /// Takes in what the user has changed since the last advance.
    fn begin(&mut self) {
        self.world.touched.extend(0..self.world.animals.len());
        for brood in 0..self.world.broods.len() {
            if self.world.is_doomed(brood) {
                self.world.lose(brood);
            }
            self.world.expose(brood);
            self.schedule_brood(brood);
        }
        self.catch_up();
        for animal in 0..self.world.animals.len() {
            if let Some(partner) = self.world.partner(animal)
                && partner > animal
                && self.world.is_alive(animal)
                && !self.may_stay_partners([animal, partner])
            {
                self.world.part([animal, partner]);
            }
        }
        self.catch_up();
    }

    /// Partners meet with no search, so what a search asks of them is asked again after an edit.
    fn may_stay_partners(&self, pair: [usize; 2]) -> bool {
        let world = &*self.world;
        let [a, b] = pair.map(|animal| &self.world.animals[animal]);
        let [Some(first), Some(second)] = pair.map(|animal| world.breeder(animal)) else { return false };
        let is_suited = |(breeder, own, other): (Breeder<'_>, &Animal, &Animal)| {
            individual::is_adult(breeder.caste, own.life.birth_day, world.stable.day)
                && own.life.accepts(other.traits.sex)
                && !own.life.cannot_breed
        };
        a.life.enclosure == b.life.enclosure
            && [(first, a, b), (second, b, a)].into_iter().all(is_suited)
            && unwillingness([first, second]).is_none()
            && !shuns_as_close_kin(first.caste, self.kin.between([a.id, b.id]))
    }

    fn schedule(&mut self, day: i64, subject: Subject) {
        self.agenda.insert((day.max(self.world.stable.day + 1), subject));
    }

    fn schedule_brood(&mut self, brood: usize) {
        let Brood { state, laying_day, due_day, .. } = self.world.broods[brood];
        if state.is_under_way() {
            self.schedule(
                laying_day.filter(|_| state == BroodState::Carried).unwrap_or(due_day),
                Subject::Brood(brood),
            );
        }
    }

    /// Brings the roster and the agenda up to date with what has just happened.
    fn catch_up(&mut self) {
        let today = self.world.stable.day;
        let world = &mut *self.world;
        for animal in std::mem::replace(&mut self.settled, world.animals.len())..world.animals.len() {
            let living = &world.animals[animal];
            let mut life = world.animals[animal].life.clone();
            if animal >= world.stored && self.is_followed[living.traits.species.get()] {
                self.kin.add(living.id, living.parents);
            }
            if let Some(caste) = living.caste().filter(|_| world.is_alive(animal)) {
                individual::settle(&mut life, caste, today, &mut world.dice("life", animal));
            }
            if life != living.life {
                world.edit(animal).life = life;
            }
        }
        let mut touched = std::mem::take(&mut world.touched);
        touched.sort_unstable();
        touched.dedup();
        for animal in touched {
            let world = &*self.world;
            self.roster.update(world, animal);
            let life = &world.animals[animal].life;
            let to_come = world
                .birthdays(animal)
                .into_iter()
                .chain([life.ready_day])
                .flatten()
                .filter(|&day| day > today);
            let next = to_come
                .chain(life.death_day)
                .chain(world.laying_day(animal))
                .min()
                .filter(|_| world.is_alive(animal));
            let brood = world.ties[animal].brood;
            next.into_iter().for_each(|day| self.schedule(day, Subject::Animal(animal)));
            brood.into_iter().for_each(|brood| self.schedule_brood(brood));
        }
    }

    /// Gives whether any mother may still have a chance tomorrow.
    fn pass_day(&mut self, deadline: &Deadline) -> Result<bool, Overrun> {
        let today = self.world.stable.day;
        // Catching up may put off to tomorrow what is due today, but today's entry for it stays.
        while let Some(&(day, subject)) = self.agenda.first()
            && day == today
        {
            self.agenda.pop_first();
            match subject {
                Subject::Brood(brood) => self.tend(brood),
                Subject::Animal(animal) => self.age(animal),
            }
            self.catch_up();
            self.check_size()?;
        }
        let mut hopeful = if self.world.room() > 0 { self.roster.hopeful(self.world) } else { Vec::new() };
        // Where there is room for only a few, no species may always be first.
        let first = Dice::new("turn", self.world.seed, today, "").below(hopeful.len() as u64);
        hopeful.rotate_left(first as usize);
        for (turn, &mother) in hopeful.iter().enumerate() {
            if self.world.room() == 0 {
                break;
            } else if turn % 64 == 63 && deadline.has_passed() {
                return Err(Overrun::Time);
            }
            self.court(mother);
            self.catch_up();
        }
        self.check_size().map(|()| !hopeful.is_empty())
    }

    fn check_size(&self) -> Result<(), Overrun> {
        let world = &*self.world;
        if world.events.len() + world.animals.len() - world.stored > MAX_EVENTS {
            Err(Overrun::Events)
        } else {
            Ok(())
        }
    }

    fn lay_if_due(&mut self, brood: usize) {
        let world = &*self.world;
        let Brood { state, laying_day, .. } = &self.world.broods[brood];
        if *state == BroodState::Carried && laying_day.is_some_and(|day| day <= world.stable.day) {
            let mother = world.mother(brood);
            match self
                .roster
                .nests_for(world, mother)
                .map(|nests| pick(&nests, &mut world.dice("host", mother)))
            {
                Some(None) => self.world.lose(brood).thought = Some(Thought::Bad),
                host => self.world.lay(brood, host.flatten()),
            }
        }
    }

    fn tend(&mut self, brood: usize) {
        self.lay_if_due(brood);
        let Brood { state, due_day, .. } = self.world.broods[brood];
        match state {
            _ if due_day > self.world.stable.day || !state.is_under_way() => {}
            BroodState::Unfertilised => self.world.rot(brood),
            _ => self.world.deliver(brood, self.recorded_at),
        }
    }

    fn age(&mut self, animal: usize) {
        let today = self.world.stable.day;
        let world = &mut *self.world;
        if !world.is_alive(animal) {
            return;
        } else if world.animals[animal].life.death_day.is_some_and(|day| day <= today) {
            return world.die(animal, EventKind::DiedOfAge);
        }
        for (birthday, kind) in
            world.birthdays(animal).into_iter().zip([EventKind::Weaned, EventKind::GrewUp])
        {
            if birthday == Some(today) {
                world.log(kind, animal, None);
            }
        }
        if world.laying_day(animal).is_some_and(|day| day <= today) {
            match world
                .breeder(animal)
                .and_then(|breeder| breeder.caste.eggs.as_ref())
                .filter(|eggs| eggs.external)
            {
                Some(eggs) => world.spawn(animal, eggs.days),
                None => world.lay_in_vain(animal),
            }
        }
        world.touched.push(animal);
    }

    /// The mate that a mother meets today. The inner `None` is an asexual birth.
    fn find_mate(&mut self, mother: usize, dice: &mut Dice) -> Option<Option<usize>> {
        let world = &*self.world;
        let choices = self.roster.choices_for(self.world, mother)?;
        if let Some(known) = world.kept_sire(mother).or(world.partner(mother)) {
            return Some(Some(known));
        }
        // She keeps to one species until she conceives, or for a year. Were it drawn anew each day, the
        // keener males would sire more than their rules' weights.
        let animal = &world.animals[mother];
        let today = world.stable.day;
        let since = today - (today - animal.life.ready_day.unwrap_or(today)) % DAYS_PER_YEAR;
        let choice = Dice::new("mate", world.seed, since, &animal.tag)
            .weighted(choices.iter().map(|choice| (choice, choice.weight)))?;
        if choice.species.is_none() {
            return Some(None);
        }
        let caste = world.breeder(mother)?.caste;
        if !caste.speaks {
            return pick(&choice.suitors, dice).filter(|&mate| mate != mother).map(Some);
        }
        let mut suitors = (0..SUITORS_TRIED).filter_map(|_| pick(&choice.suitors, dice));
        let kinship = |mate: usize| self.kin.between([animal.id, world.animals[mate].id]);
        let found = suitors.find(|&mate| !shuns_as_close_kin(caste, kinship(mate)));
        match found {
            Some(partner) => self.world.pair_up([mother, partner]),
            None => self.world.rest(mother, REST_DAYS),
        }
        found.map(Some)
    }

    fn court(&mut self, mother: usize) {
        let mut dice = self.world.dice("courtship", mother);
        let Some(mate) = self.find_mate(mother, &mut dice) else { return };
        let first_brood = self.world.broods.len();
        let world = &mut *self.world;
        let needs_no_mating = world.kept_sire(mother).is_some()
            || world.breeder(mother).is_some_and(|breeder| breeder.caste.spawns());
        match mate.filter(|_| !needs_no_mating) {
            None => world.conceive(mother, mate, world.room(), &mut dice),
            Some(mate) => {
                let courtship = world
                    .courtship_of([mother, mate])
                    .filter(|courtship| dice.chance(courtship.daily_chance()));
                if let Some(encounter) =
                    courtship.and_then(|courtship| courtship.encounter(Staging::default(), &mut dice))
                {
                    world.follow_up([mother, mate], &encounter, world.room(), &mut dice);
                }
            }
        }
        for brood in first_brood..self.world.broods.len() {
            self.lay_if_due(brood);
            self.catch_up();
        }
    }
}
