//! A brood from its start to its end, and the deaths that cut it short.

use jiff::Timestamp;

use super::{Ties, World};
use crate::domain::breeding::litter::{Delivery, Litter};
use crate::domain::breeding::{self, individual};
use crate::domain::game::{Host, OffspringRule, Peril};
use crate::domain::ids::{AnimalId, BroodId};
use crate::domain::stable::{Brood, BroodState, Event, EventKind, Status, Thought};

impl World {
    pub(super) fn start_brood(&mut self, brood: Brood, parents: [usize; 2]) -> usize {
        let position = self.broods.len();
        self.broods.push(brood);
        parents.into_iter().for_each(|parent| self.ties[parent].brood = Some(position));
        self.edit_brood(position);
        position
    }

    pub(super) fn edit_brood(&mut self, brood: usize) -> &mut Brood {
        let Brood { mother, carrier, host, .. } = self.broods[brood];
        self.touched
            .extend([Some(mother), Some(carrier), host].map(|id| self.position(id)).into_iter().flatten());
        self.changed_broods.insert(brood);
        &mut self.broods[brood]
    }

    pub(super) fn mother(&self, brood: usize) -> usize {
        self.positions[&self.broods[brood].mother]
    }

    pub(super) fn log_brood(&mut self, kind: EventKind, brood: usize, other: Option<usize>) -> &mut Event {
        let Brood { id, size, species, .. } = self.broods[brood];
        let event = self.log(kind, self.mother(brood), other);
        event.brood = Some(id);
        event.count = species.map(|_| size);
        event
    }

    /// The animal whose death would be the end of a brood.
    fn holder(&self, brood: usize) -> Option<usize> {
        let Brood { state, mother, carrier, host, .. } = self.broods[brood];
        let is_in_corpse = self
            .breeder(self.mother(brood))
            .is_some_and(|breeder| breeder.caste.host() == Some(Host::Corpse));
        match host {
            Some(_) => self.position(host).filter(|_| !is_in_corpse),
            None => {
                self.position(Some(carrier)).filter(|_| state == BroodState::Carried || carrier != mother)
            }
        }
    }

    pub(super) fn is_doomed(&self, brood: usize) -> bool {
        self.holder(brood).is_some_and(|holder| !self.is_alive(holder))
    }

    /// Ends a brood, and frees all who had a part in it.
    fn end_brood(&mut self, brood: usize, state: BroodState) {
        let ended = self.edit_brood(brood);
        ended.state = state;
        let Brood { mother, carrier, host, size, .. } = *ended;
        self.population = self.population.saturating_sub(size.into());
        self.position(host).into_iter().for_each(|host| self.ties[host].hosted = None);
        for parent in [mother, carrier].map(|id| self.position(Some(id))).into_iter().flatten() {
            self.ties[parent].brood = None;
            if self.is_alive(parent) {
                self.rest(parent, 0);
            }
        }
    }

    pub(super) fn lose(&mut self, brood: usize) -> &mut Event {
        self.end_brood(brood, BroodState::Lost);
        self.log_brood(
            EventKind::Lost,
            brood,
            self.holder(brood).filter(|&holder| holder != self.mother(brood)),
        )
    }

    /// The rule whose numbers a mother follows when she lays without a mate.
    fn laying_rule(&self, mother: usize) -> Option<&OffspringRule> {
        self.breeder(mother)?.caste.offspring.iter().find(|rule| rule.child().is_some())
    }

    /// The days from one such clutch to the next.
    pub(super) fn cycle(&self, mother: usize) -> Option<i64> {
        Some(self.laying_rule(mother)?.gestation.max(1).into())
    }

    /// Lays a clutch for a male to fertilise.
    pub(super) fn spawn(&mut self, mother: usize, days: u32) {
        let id = self.animals[mother].id;
        let today = self.stable.day;
        let clutch = Brood {
            id: BroodId::generate(),
            stable: self.stable.id,
            state: BroodState::Unfertilised,
            mother: id,
            mate: None,
            carrier: id,
            host: None,
            species: None,
            size: 0,
            start_day: today,
            laying_day: Some(today),
            due_day: today + i64::from(days) + 1,
            birth: None,
        };
        let clutch = self.start_brood(clutch, [mother; 2]);
        self.log_brood(EventKind::Laid, clutch, None);
        self.expose(clutch);
    }

    pub(super) fn rot(&mut self, clutch: usize) {
        self.end_brood(clutch, BroodState::Rotted);
        self.log_brood(EventKind::Rotted, clutch, None).thought = Some(Thought::Bad);
        let mother = self.mother(clutch);
        self.rest(mother, self.cycle(mother).unwrap_or(0));
    }

    /// Ends a clutch that lies in the open, if its mother's enclosure is too cold or too hot for it.
    pub(super) fn expose(&mut self, clutch: usize) -> Option<()> {
        let Brood { state, mother, carrier, host, .. } = self.broods[clutch];
        if !matches!(state, BroodState::Laid | BroodState::Unfertilised)
            || host.is_some()
            || carrier != mother
        {
            return None;
        }
        let mother = self.mother(clutch);
        let enclosure = self.animals[mother].life.enclosure.as_deref().unwrap_or_default();
        let temperature = *self.stable.playthrough.temperatures.get(enclosure)?;
        let kind = match self.breeder(mother)?.caste.eggs.as_ref()?.peril_at(temperature)? {
            Peril::Cold => EventKind::Chilled,
            Peril::Heat => EventKind::Overheated,
        };
        self.end_brood(clutch, BroodState::Lost);
        self.log_brood(kind, clutch, None).thought = Some(Thought::Bad);
        if self.is_alive(mother) {
            self.rest(mother, self.cycle(mother).unwrap_or(0));
        }
        Some(())
    }

    pub(super) fn lay_in_vain(&mut self, mother: usize) {
        let count = self.laying_rule(mother).map(|rule| self.dice("clutch", mother).within(rule.litter));
        let event = self.log(EventKind::Laid, mother, None);
        event.count = count;
        event.thought = Some(Thought::Bad);
        // Nothing can come of such eggs, so their end is logged with them.
        self.log(EventKind::Rotted, mother, None).count = count;
        self.rest(mother, 0);
    }

    pub(super) fn lay(&mut self, brood: usize, host: Option<usize>) {
        self.broods[brood].host = host.map(|host| self.animals[host].id);
        self.edit_brood(brood).state = BroodState::Laid;
        host.into_iter().for_each(|host| self.ties[host].hosted = Some(brood));
        self.log_brood(EventKind::Laid, brood, host).thought = Some(Thought::Good);
        self.expose(brood);
    }

    pub(super) fn deliver(&mut self, brood: usize, recorded_at: Timestamp) {
        let Brood { mother, mate, carrier, host, species, size, state, .. } = self.broods[brood];
        let Some(species) = species
            .and_then(|id| self.game.species_with_id(id))
            .filter(|&species| !self.game.book[species].retired)
        else {
            self.lose(brood);
            return;
        };
        let animal = |id: AnimalId| &self.animals[self.positions[&id]];
        let delivery = Delivery {
            mother: animal(mother),
            mate: mate.map(animal),
            carrier: animal(carrier),
            host,
            is_mate_first: false,
        };
        let litter = Litter::new(&self.stable, &self.game, delivery, Some(self.seed), recorded_at);
        let game = self.game.clone();
        let mut dice = self.dice("birth", self.mother(brood));
        self.end_brood(brood, BroodState::Born);
        self.broods[brood].birth = Some(litter.birth.id);
        self.log_brood(
            if state == BroodState::Laid { EventKind::Hatched } else { EventKind::GaveBirth },
            brood,
            self.position(mate),
        );
        for _ in 0..size {
            let Some(traits) = breeding::draw_child(&game.book, species, None, &mut dice) else { continue };
            self.stable.last_generated_tag += 1;
            let mut child =
                litter.young(&self.stable, self.stable.last_generated_tag.to_string(), traits, &mut dice);
            child.born = individual::date(self.stable.day);
            self.positions.insert(child.id, self.animals.len());
            self.touched.push(self.animals.len());
            self.animals.push(child);
            self.ties.push(Ties::default());
            self.population += 1;
        }
        self.births.push(litter.birth);
        match self.position(host) {
            Some(host) if self.is_alive(host) => self.die(host, EventKind::DiedAsHost),
            Some(corpse) => self.edit(corpse).status = Status::Consumed,
            None => {}
        }
    }

    pub(super) fn die(&mut self, animal: usize, cause: EventKind) {
        self.partner(animal).into_iter().for_each(|partner| self.edit(partner).life.partner = None);
        self.edit(animal).status = Status::Dead;
        self.population = self.population.saturating_sub(1);
        self.log(cause, animal, None);
        let Ties { brood, hosted, .. } = self.ties[animal];
        for brood in [brood, hosted].into_iter().flatten() {
            if self.is_doomed(brood) {
                self.lose(brood);
            }
        }
    }
}
