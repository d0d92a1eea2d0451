//! Compares the planner with a search that simply breeds every pair of monsters that can exist.

use std::collections::{BTreeSet, HashSet};

use super::{patient, replay, seeds};
use crate::domain::breeding::{Pair, child_plus, outcome};
use crate::domain::formats::rulebook;
use crate::domain::game::{EditionIx, HabitatIx, Rulebook, SkillIx, SpeciesIx};
use crate::domain::ids::AnimalId;
use crate::domain::planner::{Owned, Planner, Policy, Request, Wish};
use crate::domain::stable::{Sex, Traits};
use crate::testing::{Random, random_rulebook};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Individual {
    pub species: SpeciesIx,
    /// `None` is whichever is needed.
    pub sex: Option<Sex>,
    /// As the plan counts it, and as it is once parents have levelled up for their skills.
    pub plus: u8,
    pub real_plus: u8,
    pub level: u8,
    pub known: u8,
    pub inherited: u8,
    /// A bit for each owned animal that went into it. The high byte is for whatever else is had only once.
    pub spent: u16,
    pub is_bred: bool,
}

impl Individual {
    pub fn plain(species: SpeciesIx) -> Self {
        Self {
            species,
            sex: None,
            plus: 0,
            real_plus: 0,
            level: 1,
            known: 0,
            inherited: 0,
            spent: 0,
            is_bred: false,
        }
    }
}

fn bits(book: &Rulebook, skills: &[SkillIx]) -> u8 {
    skills.iter().fold(0, |bits, &skill| bits | 1 << book[skill].first_of_line.get())
}

/// Each set of skills that a parent can know when it breeds, with the level that this takes.
fn trainings(book: &Rulebook, request: &Request, parent: Individual) -> Vec<(u8, u8)> {
    let level = request.breeding_level(book, parent.species, parent.plus, parent.level);
    let options = (0..16u8).filter(|set| set & !(parent.known | parent.inherited) == 0);
    let options = options.filter(|set| set.count_ones() <= book.birth.max_skills.into());
    let needed =
        |set: u8| (0..4).filter(move |k| (set & !parent.known) >> k & 1 == 1).map(|k| book.skills[k].level);
    options
        .filter(|&set| needed(set).all(|at| at <= book.level_cap(parent.species, parent.plus)))
        .map(|set| (set, needed(set).fold(level, u8::max)))
        .collect()
}

fn children(book: &Rulebook, request: &Request, base: Individual, mate: Individual) -> Vec<Individual> {
    let levels = [base, mate].map(|p| request.breeding_level(book, p.species, p.plus, p.level));
    let is_match = base.sex.is_none() || base.sex != mate.sex;
    if !is_match || base.spent & mate.spent != 0 || levels.iter().any(|&level| level < book.birth.min_level) {
        return Vec::new();
    }
    let natural = |species: SpeciesIx| bits(book, &book[species].skills);
    let mut children = Vec::new();
    for link in [false, true].into_iter().filter(|&link| request.link || !link) {
        let gives =
            |plus| outcome(book, Pair::of_species(book, [base.species, mate.species], plus, link)).species;
        let species = gives(base.plus.max(mate.plus));
        let counted_to_real = base.plus.max(mate.plus)..=base.real_plus.max(mate.real_plus);
        if request.avoid.contains(&species) || gives(*counted_to_real.end()) != species {
            continue;
        }
        for (from_base, base_level) in trainings(book, request, base) {
            for (from_mate, mate_level) in trainings(book, request, mate) {
                let inherited = from_base | from_mate | natural(base.species) | natural(mate.species);
                children.push(Individual {
                    species,
                    sex: None,
                    plus: child_plus(&book.birth, [base.plus, mate.plus], levels, link),
                    real_plus: child_plus(
                        &book.birth,
                        [base.real_plus, mate.real_plus],
                        [base_level, mate_level],
                        link,
                    ),
                    level: 1,
                    known: 0,
                    inherited: if request.all_skills().is_empty() {
                        0
                    } else {
                        inherited & !natural(species)
                    },
                    spent: base.spent | mate.spent,
                    is_bred: true,
                });
            }
        }
    }
    children
}

pub(super) fn fulfils(book: &Rulebook, request: &Request, wish: &Wish, found: Individual) -> bool {
    let lines = found.known | found.inherited | bits(book, &book[found.species].skills);
    let has = |skill: SkillIx| lines & bits(book, &[skill]) != 0;
    let combines =
        |skill: SkillIx| !book[skill].combines.is_empty() && book[skill].combines.iter().all(|&s| has(s));
    found.species == wish.species
        && found.plus >= wish.plus
        && wish.sex.zip(found.sex).is_none_or(|(wanted, actual)| wanted == actual)
        && (found.is_bred || !request.fresh)
        && wish.skills.iter().all(|&skill| has(skill) || request.combine && combines(skill))
}

pub(super) fn uses_what_it_must(request: &Request, spent: u16) -> bool {
    let mut owned = request.owned.iter().enumerate();
    owned.all(|(position, owned)| owned.policy != Policy::MustUse || spent >> position & 1 == 1)
}

/// Each monster that can be caught, at the cost of a step.
pub(super) fn catches_by_steps(book: &Rulebook, request: &Request) -> Vec<(u64, Individual)> {
    let wild = book.current_species().filter(|&species| request.places(book, species).next().is_some());
    let catch = |species: SpeciesIx| {
        let sex = match book[species].female_percent {
            0 => Some(Sex::Male),
            100 => Some(Sex::Female),
            _ => None,
        };
        (u64::from(request.catch_cost), Individual { sex, ..Individual::plain(species) })
    };
    wild.map(catch).collect()
}

/// Shows `goes_on` each monster that can exist with its least cost, cheapest first, until that gives `false`.
pub(super) fn explore(
    book: &Rulebook,
    request: &Request,
    catches: Vec<(u64, Individual)>,
    breed_cost: impl Fn([Individual; 2]) -> u64,
    mut goes_on: impl FnMut(u64, Individual) -> bool,
) {
    let mut queue = BTreeSet::from_iter(catches);
    for (position, owned) in request.owned.iter().enumerate().filter(|(_, o)| o.policy != Policy::Keep) {
        let Traits { species, sex, plus, level, .. } = owned.traits;
        let individual = Individual {
            sex: Some(sex),
            plus,
            real_plus: plus,
            level,
            known: bits(book, &owned.traits.known_skills),
            inherited: bits(book, &owned.traits.inherited_skills),
            spent: 1 << position,
            ..Individual::plain(species)
        };
        queue.insert((0, individual));
    }
    queue.retain(|(_, individual)| !request.avoid.contains(&individual.species));
    let mut settled = Vec::new();
    let mut seen = HashSet::new();
    while let Some((cost, individual)) = queue.pop_first() {
        if !seen.insert(individual) {
            continue;
        } else if !goes_on(cost, individual) {
            return;
        }
        settled.push((cost, individual));
        for &(other_cost, other) in settled.iter().filter(|(_, other)| other.spent & individual.spent == 0) {
            let both =
                [children(book, request, individual, other), children(book, request, other, individual)];
            let cost = cost + other_cost + breed_cost([individual, other]);
            queue.extend(
                both.into_iter().flatten().filter(|child| !seen.contains(child)).map(|child| (cost, child)),
            );
        }
    }
}

/// The least cost, and the sets of animals with which it can be reached.
fn optimum(book: &Rulebook, request: &Request) -> Option<(u64, Vec<u16>)> {
    let wishes = request.wishes();
    let mut best: Option<(u64, Vec<u16>)> = None;
    let note = |cost, found: Individual| {
        let goes_on = best.as_ref().is_none_or(|best| cost <= best.0);
        if goes_on && fulfils(book, request, &wishes[0], found) && uses_what_it_must(request, found.spent) {
            best.get_or_insert((cost, Vec::new())).1.push(found.spent);
        }
        goes_on
    };
    explore(book, request, catches_by_steps(book, request), |_| request.breed_cost.into(), note);
    best
}

pub fn random_request(book: &Rulebook, random: &mut Random) -> Request {
    let species = |random: &mut Random| SpeciesIx::new(random.below(5));
    let owned = (0..random.below(5)).map(|position| {
        let mut traits = Traits::new(species(random), random.pick(&[Sex::Male, Sex::Female]));
        traits.plus = random.pick(&[0, 0, 1, 3]);
        traits.level = random.pick(&[1, 2, 3, 6]).min(book.level_cap(traits.species, traits.plus));
        traits.known_skills.extend(random.one_in(3).then(|| SkillIx::new(random.below(4))));
        traits.inherited_skills.extend(random.one_in(4).then(|| SkillIx::new(random.below(2))));
        let policy = match random.below(12) {
            0 => Policy::Keep,
            1 => Policy::MustUse,
            _ => Policy::MayUse,
        };
        Owned {
            id: AnimalId::from_u128(position as u128),
            label: position.to_string(),
            traits,
            policy,
            offer: None,
        }
    });
    let owned = owned.collect();
    let target = species(random);
    let (breed_cost, catch_cost) = random.pick(&[(1, 1), (1, 1), (1, 1), (3, 2), (2, 6), (1, 0), (0, 1)]);
    Request {
        owned,
        plus: random.pick(&[0, 0, 0, 1, 3, 4]),
        sex: random.pick(&[None, None, Some(Sex::Male), Some(Sex::Female)]),
        skills: (0..4).filter(|_| random.one_in(4)).map(SkillIx::new).collect(),
        combine: random.one_in(2),
        habitats: random.one_in(3).then(|| (0..random.below(2)).map(HabitatIx::new).collect()),
        edition: random.one_in(3).then(|| EditionIx::new(random.below(2))),
        avoid: Some(species(random)).filter(|&s| s != target && random.one_in(6)).into_iter().collect(),
        level: random.pick(&[2, 2, 3, 5]),
        link: random.one_in(3),
        fresh: random.one_in(4),
        breed_cost,
        catch_cost,
        ..Request::new(book, target)
    }
}

#[test]
fn plans_cost_what_brute_force_finds() {
    let mut solved = 0;
    let mut impossible = 0;
    // In these, an owned parent would have to know more skills than it has room for.
    for seed in seeds(1000).chain([5722, 11338]) {
        let mut random = Random::new(seed);
        let book = rulebook::read(&random_rulebook(&mut random)).unwrap();
        let planner = Planner::new(&book);
        let request = random_request(&book, &mut random);
        match (planner.plan(&book, &request, &patient()), optimum(&book, &request)) {
            (Ok(plans), Some((cost, ways))) => {
                replay(&book, &request, &plans[0]);
                assert_eq!((plans[0].cost, plans[0].lower_bound), (cost, cost as f64), "seed {seed}");
                let worth = |spent: u16| -> f64 {
                    let animals = request.owned.iter().enumerate().filter(|(a, _)| spent >> a & 1 == 1);
                    animals.map(|(_, owned)| planner.worth(&owned.traits)).sum()
                };
                let spent = plans[0]
                    .monsters
                    .iter()
                    .filter_map(|m| m.animal())
                    .fold(0, |all, id| all | 1 << id.uuid().as_u128());
                let least = ways.into_iter().map(worth).fold(f64::INFINITY, f64::min);
                assert!(worth(spent) == least || request.edition.is_none(), "seed {seed}");
                solved += 1;
            }
            (Err(unreachable), None) => {
                assert!(unreachable.proven, "seed {seed}");
                impossible += 1;
            }
            (planned, expected) => panic!("seed {seed}: {planned:?}, but brute force finds {expected:?}"),
        }
    }
    assert!(solved > 300 && impossible > 100, "{solved} solved, {impossible} impossible");
}
