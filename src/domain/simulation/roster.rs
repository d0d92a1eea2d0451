//! Who is looking for a mate, and who can be found, so that no day goes through all the pairs.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::World;
use crate::domain::breeding::{Breeder, individual, prospects, unwillingness};
use crate::domain::game::{Host, SpeciesIx};
use crate::domain::stable::{Life, Sex, Status};

/// Animals that are alike in all that finding a mate depends on.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    enclosure: Option<Rc<str>>,
    species: SpeciesIx,
    caste: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum List {
    /// Mothers who are ready.
    Seekers(Class, Search),
    /// Adults who would take a mother of this sex.
    Suitors(Class, Sex),
    /// Living animals of one enclosure and species, in which no eggs have been laid.
    Hosts(Option<Rc<str>>, SpeciesIx),
    /// Dead animals in which no eggs have been laid.
    Corpses,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Search {
    /// She need not search, because she has a partner or stays pregnant by an earlier sire.
    Done,
    /// She searches. The two say whether she would take a male, and a female.
    For([bool; 2]),
}

/// Each list is sorted, so that it does not matter in which order its members joined.
#[derive(Default)]
pub struct Roster {
    lists: BTreeMap<List, Vec<usize>>,
    /// By animal, the lists that it is on.
    entries: Vec<Vec<List>>,
}

/// The suitors of one species, or with `None` an asexual birth.
pub struct Choice<'a> {
    pub species: Option<SpeciesIx>,
    pub weight: u64,
    pub suitors: Vec<&'a [usize]>,
}

impl World {
    /// The living or dead sire by which one that stays pregnant conceives again.
    pub(super) fn kept_sire(&self, mother: usize) -> Option<usize> {
        let breeder = self.breeder(mother)?;
        let sire = self.position(self.animals[mother].life.kept_sire)?;
        (breeder.caste.mating.permanent && breeder.is_fertile_with(Some(self.breeder(sire)?))).then_some(sire)
    }

    fn class(&self, animal: usize) -> Option<Class> {
        let traits = &self.animals[animal].traits;
        let life = &self.animals[animal].life;
        let enclosure = life.enclosure.as_deref().map(Rc::from);
        Some(Class { enclosure, species: traits.species, caste: self.game.book.caste_of(traits)? })
    }

    /// `None` if she cannot conceive today.
    fn search(&self, mother: usize, breeder: Breeder<'_>) -> Option<Search> {
        let life = &self.animals[mother].life;
        // One that spawns looks for a mate only once she has laid.
        let is_ready = match breeder.caste.spawns() {
            true => self.ties[mother].brood.is_some() && self.is_free(mother),
            false => self.is_free(mother) && life.ready_day <= Some(self.stable.day),
        };
        match self.partner(mother) {
            _ if !is_ready || breeder.caste.offspring.is_empty() => None,
            _ if self.kept_sire(mother).is_some() => Some(Search::Done),
            Some(partner) => breeder.rules(Some(self.breeder(partner)?)).next().map(|_| Search::Done),
            None => Some(Search::For(Life::SEXES.map(|sex| life.accepts(sex)))),
        }
    }

    /// The lists on which an animal belongs today.
    fn lists(&self, animal: usize) -> Vec<List> {
        let member = &self.animals[animal];
        let is_host = self.ties[animal].hosted.is_some();
        if member.status != Status::Active {
            return Vec::from_iter((member.status == Status::Dead && !is_host).then_some(List::Corpses));
        }
        let enclosure = member.life.enclosure.as_deref().map(Rc::from);
        let mut lists = Vec::from_iter((!is_host).then_some(List::Hosts(enclosure, member.traits.species)));
        if let Some((breeder, class)) = self.breeder(animal).zip(self.class(animal))
            && !self.game.book[breeder.species].retired
            && !member.life.cannot_breed
            && individual::is_adult(breeder.caste, member.life.birth_day, self.stable.day)
        {
            lists.extend(self.search(animal, breeder).map(|search| List::Seekers(class.clone(), search)));
            if !breeder.caste.mating.never
                && self.partner(animal).is_none()
                && (self.is_free(animal) || !breeder.takes_young())
            {
                let sexes =
                    [Sex::Male, Sex::Female, Sex::Neuter].into_iter().filter(|&sex| member.life.accepts(sex));
                lists.extend(sexes.map(|sex| List::Suitors(class.clone(), sex)));
            }
        }
        lists
    }
}

impl Roster {
    pub fn update(&mut self, world: &World, animal: usize) {
        self.entries.resize(world.animals.len(), Vec::new());
        let old = std::mem::take(&mut self.entries[animal]);
        let new = world.lists(animal);
        for list in old.iter().filter(|list| !new.contains(list)) {
            let Some(members) = self.lists.get_mut(list) else { continue };
            members.remove(members.partition_point(|&member| member < animal));
            if members.is_empty() {
                self.lists.remove(list);
            }
        }
        for list in new.iter().filter(|list| !old.contains(list)) {
            let members = self.lists.entry(list.clone()).or_default();
            members.insert(members.partition_point(|&member| member < animal), animal);
        }
        self.entries[animal] = new;
    }

    /// Where a mother of this class could lay, in lists. `None` if her eggs need no host.
    fn nests(&self, world: &World, class: &Class) -> Option<Vec<&[usize]>> {
        let [first, last] = [0, world.game.book.species.len()]
            .map(|species| List::Hosts(class.enclosure.clone(), SpeciesIx::new(species)));
        let own_kind = List::Hosts(class.enclosure.clone(), class.species);
        Some(match world.game.book[class.species].castes[class.caste].host()? {
            Host::Living => {
                let other_species = self.lists.range(first..last).filter(|&(list, _)| *list != own_kind);
                other_species.map(|(_, members)| members.as_slice()).collect()
            }
            Host::Corpse => Vec::from_iter(self.lists.get(&List::Corpses).map(|corpses| &corpses[..1])),
        })
    }

    pub fn nests_for(&self, world: &World, mother: usize) -> Option<Vec<&[usize]>> {
        self.nests(world, &world.class(mother)?)
    }

    /// What a mother of this class can choose from. A list of suitors that holds only `seeker` herself is left out.
    fn choices(&self, world: &World, class: &Class, accepts: [bool; 2], seeker: usize) -> Vec<Choice<'_>> {
        let book = &world.game.book;
        let mother = Breeder { species: class.species, caste: &book[class.species].castes[class.caste] };
        let mut species: Vec<SpeciesIx> =
            mother.caste.offspring.iter().filter_map(|rule| rule.mate()).collect();
        species.sort();
        species.dedup();
        let mut present: Vec<(Breeder<'_>, &[usize])> = Vec::new();
        for (caste, mate) in species.into_iter().flat_map(|species| Breeder::all(book, species).enumerate()) {
            let is_accepted =
                Life::SEXES.iter().zip(accepts).all(|(&sex, accepts)| accepts || sex != mate.caste.sex);
            if is_accepted
                && mother.rules(Some(mate)).next().is_some()
                && unwillingness([mother, mate]).is_none()
            {
                let list =
                    List::Suitors(Class { species: mate.species, caste, ..class.clone() }, mother.caste.sex);
                if let Some(members) = self.lists.get(&list)
                    && *members != [seeker]
                {
                    present.push((mate, members));
                }
            }
        }
        let suitors = |species| {
            let of_species = present.iter().filter(|(mate, _)| Some(mate.species) == species);
            of_species.map(|&(_, members)| members).collect()
        };
        let weights = prospects::mate_weights(mother, present.iter().map(|&(mate, _)| mate));
        weights
            .into_iter()
            .map(|(species, weight)| Choice { species, weight, suitors: suitors(species) })
            .collect()
    }

    /// `None` if she is no seeker, or has nowhere to lay. Empty if she has no need to search, or nobody to find.
    pub fn choices_for(&self, world: &World, seeker: usize) -> Option<Vec<Choice<'_>>> {
        let (class, search) = self.entries[seeker].iter().find_map(|list| match list {
            List::Seekers(class, search) => Some((class, *search)),
            _ => None,
        })?;
        let choices = if let Search::For(accepts) = search {
            self.choices(world, class, accepts, seeker)
        } else {
            Vec::new()
        };
        self.nests(world, class).is_none_or(|nests| !nests.is_empty()).then_some(choices)
    }

    /// The mothers who have a chance today.
    pub fn hopeful(&self, world: &World) -> Vec<usize> {
        let seekers = self.lists.iter().map_while(|(list, members)| match list {
            List::Seekers(_, search) => Some((*search, members.as_slice())),
            _ => None,
        });
        let has_chance = |(search, members): &(Search, &[usize])| {
            // The first may be the only suitor of the second, so both are asked.
            let mut choices = members.iter().take(2).filter_map(|&seeker| self.choices_for(world, seeker));
            choices.any(|choices| *search == Search::Done || !choices.is_empty())
        };
        Vec::from_iter(seekers.filter(has_chance).map(|(_, members)| members)).concat()
    }
}
