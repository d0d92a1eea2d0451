//! The first graph: species and sexes, with no regard yet to plus, skills or an animal's single use.

use super::graph::{Builder, Graph, Need};
use super::problem::Problem;
use crate::breeding::Link;
use crate::model::{Sex, SpeciesIx};
use crate::planner::sets::SetIx;

/// Which monsters of a set meet a need, as bits. A plan can have most monsters in either sex.
type Sexes = u8;
const EITHER: Sexes = 1;
const MALE: Sexes = 2;
const FEMALE: Sexes = 4;
const FIXED: Sexes = MALE | FEMALE;

/// Every way for two parents to be of opposite sex, each exactly once.
const MATCHES: [[Sexes; 2]; 4] = [[EITHER, EITHER | FIXED], [FIXED, EITHER], [MALE, FEMALE], [FEMALE, MALE]];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Root,
    Target(SpeciesIx),
    Parent(SetIx, Sexes),
}

/// The root has one arc for each of `targets`, in their order.
pub fn graph(problem: &Problem<'_>, targets: &[SpeciesIx]) -> Option<Graph> {
    let supply = Supply::new(problem);
    Builder::build(Key::Root, |builder, key| match key {
        Key::Root => {
            targets.iter().for_each(|&target| builder.pass(Key::Target(target)));
            Need::default()
        }
        Key::Target(species) => supply.target(builder, species),
        Key::Parent(set, sexes) => supply.parent(builder, set, sexes),
    })
}

struct Supply<'a> {
    problem: &'a Problem<'a>,
    owned_by_species: Vec<Vec<usize>>,
    /// For each set, the sexes in which it may be had.
    sexes: Vec<Sexes>,
}

fn bit(sex: Sex) -> Sexes {
    match sex {
        Sex::Male => MALE,
        Sex::Female => FEMALE,
        Sex::Neuter | Sex::Unknown => 0,
    }
}

impl<'a> Supply<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let species_count = problem.book.species.len();
        let mut supply = Self {
            problem,
            owned_by_species: vec![Vec::new(); species_count],
            sexes: Vec::with_capacity(problem.planner.sets.parts.len()),
        };
        let sexes = (0..species_count).map(|s| EITHER | supply.wild(SpeciesIx::new(s)));
        supply.sexes = sexes.collect();
        for animal in (0..problem.request.owned.len()).filter(|&a| problem.is_open(problem.own(a))) {
            let traits = problem.owned(animal);
            supply.owned_by_species[traits.species.get()].push(animal);
            supply.sexes[traits.species.get()] |= bit(traits.sex);
        }
        for parts in &problem.planner.sets.parts[species_count..] {
            supply.sexes.push(parts.iter().fold(0, |all, &part| all | supply.sexes[part as usize]));
        }
        supply
    }

    fn wild(&self, species: SpeciesIx) -> Sexes {
        match self.problem.is_open(self.problem.catch(species)) {
            true => self.problem.book[species].only_sex().map_or(EITHER, bit),
            false => 0,
        }
    }

    /// Skips the unions of which only one part can meet the need.
    fn key(&self, mut set: SetIx, sexes: Sexes) -> Option<Key> {
        let sexes = sexes & self.sexes[set as usize];
        if sexes == MALE || sexes == FEMALE {
            loop {
                let parts = self.problem.planner.sets.parts[set as usize].iter();
                let mut parts = parts.filter(|&&part| self.sexes[part as usize] & sexes != 0);
                let (Some(&only), None) = (parts.next(), parts.next()) else { break };
                set = only;
            }
        }
        (sexes != 0).then_some(Key::Parent(set, sexes))
    }

    fn target(&self, builder: &mut Builder<Key>, species: SpeciesIx) -> Need {
        let (problem, request) = (self.problem, self.problem.request);
        if !request.fresh {
            let owned = self.owned_by_species[species.get()].iter();
            for &animal in owned.filter(|&&a| request.sex.is_none_or(|sex| sex == problem.owned(a).sex)) {
                builder.leaf(problem.own(animal));
            }
            if self.wild(species) & request.sex.map_or(Sexes::MAX, |sex| EITHER | bit(sex)) != 0 {
                builder.leaf(problem.catch(species));
            }
        }
        self.breeds(builder, species);
        let pending = problem.bits(&request.skills);
        Need { species: Some(species), is_target: true, pending, ..Need::default() }
    }

    fn parent(&self, builder: &mut Builder<Key>, set: SetIx, sexes: Sexes) -> Need {
        let problem = self.problem;
        let species = SpeciesIx::new(set as usize);
        let mut pass = |set, sexes| self.key(set, sexes).into_iter().for_each(|key| builder.pass(key));
        if sexes.count_ones() > 1 {
            let first = 1 << sexes.trailing_zeros();
            pass(set, first);
            pass(set, sexes - first);
        } else if species.get() >= problem.book.species.len() {
            problem.planner.sets.parts[set as usize].iter().for_each(|&part| pass(part, sexes));
        } else {
            let owned = self.owned_by_species[species.get()].iter();
            for &animal in owned.filter(|&&animal| bit(problem.owned(animal).sex) == sexes) {
                builder.leaf(problem.own(animal));
            }
            if self.wild(species) == sexes {
                builder.leaf(problem.catch(species));
            }
            if sexes == EITHER {
                self.breeds(builder, species);
                return Need { species: Some(species), ..Need::default() };
            }
        }
        Need::default()
    }

    fn breeds(&self, builder: &mut Builder<Key>, species: SpeciesIx) {
        let problem = self.problem;
        for recipe in problem.planner.recipes_for(species) {
            let link = problem.planner.recipes[recipe].link == Link::Only;
            let act = problem.breed(recipe, link);
            if link && !problem.request.link || !problem.is_open(act) {
                continue;
            }
            let [bases, mates] = problem.planner.sets.of_recipe[recipe];
            for [base, mate] in MATCHES {
                if let (Some(base), Some(mate)) = (self.key(bases, base), self.key(mates, mate)) {
                    builder.breed(act, [base, mate]);
                }
            }
        }
    }
}
