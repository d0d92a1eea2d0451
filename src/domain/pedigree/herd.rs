//! All the animals of a stable, with just what questions about the whole of it need.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;

use super::{Lineage, Link};
use crate::domain::game::DAYS_PER_YEAR;
use crate::domain::ids::{AnimalId, RecordId};
use crate::domain::stable::{Born, Sex, Status};

/// What many of a herd's animals have in common. It is kept once for all of them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Kind {
    pub species: RecordId,
    pub sex: Sex,
    pub status: Status,
    pub level: u8,
    /// The name of its caste, if its sex does not say which that is.
    pub caste: Option<Box<str>>,
    pub cannot_breed: bool,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub kind: Kind,
    pub birth_day: Option<i64>,
    pub born: Option<Born>,
}

/// A range of ages in whole years, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ages {
    pub years: [Option<u32>; 2],
    /// The date on which they count, for animals whose age the stable's own days do not give.
    pub today: Born,
}

/// A part of the living herd.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pool {
    pub species: Option<RecordId>,
    /// The earliest and the latest date of birth, both included.
    pub born: [Option<Born>; 2],
    pub ages: Option<Ages>,
}

/// The animals that are so many generations from the founders.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Generation {
    pub animals: usize,
    pub inbreeding_sum: f64,
}

#[derive(Debug, Clone, Default)]
pub struct Census {
    pub living: usize,
    pub by_generation: Vec<Generation>,
}

/// Its lists are by position in the lineage.
#[derive(Debug, Clone)]
pub struct Herd {
    pub lineage: Arc<Lineage>,
    /// Its stable's day.
    pub day: i64,
    kinds: IndexSet<Kind, foldhash::fast::RandomState>,
    /// Positions in `kinds`.
    kind_of: Vec<u32>,
    birth_days: Vec<Option<i64>>,
    born: Vec<Option<Born>>,
    census: OnceLock<Census>,
}

impl Herd {
    /// If an animal has two rows, the first counts. `None` if there is a loop.
    pub fn new(mut rows: Vec<(Link, Member)>, day: i64) -> Option<Self> {
        rows.sort_by_key(|(link, _)| link.id);
        rows.dedup_by_key(|(link, _)| link.id);
        let (links, members): (_, Vec<Member>) = rows.into_iter().unzip();
        let mut herd = Self {
            lineage: Arc::new(Lineage::new(links).ok()?),
            day,
            kinds: IndexSet::default(),
            kind_of: Vec::new(),
            birth_days: Vec::new(),
            born: Vec::new(),
            census: OnceLock::new(),
        };
        members.into_iter().enumerate().for_each(|(position, member)| herd.set(position, member));
        Some(herd)
    }

    /// `position` may be one past the last.
    fn set(&mut self, position: usize, Member { kind, birth_day, born }: Member) {
        let size = self.size().max(position + 1);
        self.kind_of.resize(size, 0);
        self.birth_days.resize(size, None);
        self.born.resize(size, None);
        self.kind_of[position] = self.kinds.insert_full(kind).0 as u32;
        self.birth_days[position] = birth_day;
        self.born[position] = born;
    }

    /// The herd after some changes. Births and edits are taken in where it is; a removal builds it anew. `None` if
    /// an animal has other parents now, because that changes the inbreeding of others too.
    pub fn updated(
        mut self,
        mut changed: Vec<(Link, Member)>,
        removed: &HashSet<AnimalId>,
        day: i64,
    ) -> Option<Self> {
        let lineage = &self.lineage;
        let old_parents = |link: &Link| Some(lineage.link(lineage.position(link.id)?).parents);
        if changed.iter().any(|(link, _)| old_parents(link).is_some_and(|old| old != link.parents)) {
            return None;
        }
        changed.sort_by_key(|(link, _)| link.id);
        let new = Vec::from_iter(
            changed.iter().map(|&(link, _)| link).filter(|link| lineage.position(link.id).is_none()),
        );
        if !lineage.can_take(&new) || removed.iter().any(|&id| lineage.position(id).is_some()) {
            let old = (0..self.size() as u32).map(|animal| (lineage.link(animal), self.member(animal)));
            changed.extend(old.filter(|(link, _)| !removed.contains(&link.id)));
            return Self::new(changed, day);
        }
        new.into_iter().for_each(|link| Arc::make_mut(&mut self.lineage).push(link));
        for (link, member) in changed {
            self.set(self.lineage.position(link.id)? as usize, member);
        }
        Some(Self { day, census: OnceLock::new(), ..self })
    }

    pub fn size(&self) -> usize {
        self.kind_of.len()
    }

    fn member(&self, animal: u32) -> Member {
        Member { kind: self.kind(animal).clone(), birth_day: self.birth_day(animal), born: self.born(animal) }
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.iter()
    }

    /// The position of an animal's kind among [`Self::kinds`].
    pub fn kind_of(&self, animal: u32) -> usize {
        self.kind_of[animal as usize] as usize
    }

    pub fn kind(&self, animal: u32) -> &Kind {
        &self.kinds[self.kind_of(animal)]
    }

    pub fn birth_day(&self, animal: u32) -> Option<i64> {
        self.birth_days[animal as usize]
    }

    pub fn born(&self, animal: u32) -> Option<Born> {
        self.born[animal as usize]
    }

    /// One whose birth is unknown is in no range.
    fn is_in_ranges(&self, animal: u32, Pool { born: [from, to], ages, .. }: Pool) -> bool {
        let born = || self.born(animal);
        let is_of_age = |Ages { years: [least, most], today }: Ages| {
            let by_days = self.birth_day(animal).map(|day| (self.day - day) / DAYS_PER_YEAR);
            let age = by_days.or_else(|| Some(born()?.years_until(today)));
            age.is_some_and(|age| {
                least.is_none_or(|least| age >= least.into()) && most.is_none_or(|most| age <= most.into())
            })
        };
        from.is_none_or(|from| born().is_some_and(|born| born >= from))
            && to.is_none_or(|to| born().is_some_and(|born| born.number() <= to.last_number()))
            && ages.is_none_or(is_of_age)
    }

    /// The positions of the pool's members.
    pub fn members(&self, pool: Pool) -> Vec<u32> {
        let is_in_pool = |kind: &Kind| {
            kind.status == Status::Active && pool.species.is_none_or(|species| species == kind.species)
        };
        let kinds_in_pool = Vec::from_iter(self.kinds().map(is_in_pool));
        let mut members = Vec::with_capacity(self.size());
        members.extend((0..self.size() as u32).filter(|&animal| kinds_in_pool[self.kind_of(animal)]));
        if pool.born != [None; 2] || pool.ages.is_some() {
            members.retain(|&animal| self.is_in_ranges(animal, pool));
        }
        members
    }

    pub fn census(&self) -> &Census {
        self.census.get_or_init(|| {
            let pedigree = self.lineage.pedigree();
            let mut by_generation: Vec<Generation> = Vec::new();
            for animal in pedigree.oldest_first() {
                let number = pedigree.generation(animal) as usize;
                by_generation.resize(by_generation.len().max(number + 1), Generation::default());
                by_generation[number].animals += 1;
                by_generation[number].inbreeding_sum += self.lineage.inbreeding(animal);
            }
            Census { living: self.members(Pool::default()).len(), by_generation }
        })
    }

    /// Every animal's mean kinship with the pool's members, by position. `None` for an empty pool.
    pub fn mean_kinships(&self, pool: Pool) -> Option<Vec<f64>> {
        let group = self.members(pool);
        (!group.is_empty()).then(|| self.lineage.kinship_with(&group))
    }
}
