//! Looks for plans that beat the cheapest tree, because a monster that is paid for once serves several times.
//!
//! It takes one monster after another as paid for, and searches again with that one and its ancestors for free.
//! That is not exhaustive, so it proves nothing. It gets a fixed amount of work, and so ends alike on every machine.

use std::collections::HashSet;

use super::classes::Role;
use super::found::Found;
use super::nursery::{Individual, MonsterIx, Nursery, Origin};
use super::problem::{Problem, Seed};
use super::search::{Method, Search};
use crate::domain::deadline::Deadline;
use crate::domain::planner::litters::TOLERANCE;

/// It gets so many times the work of the search for the cheapest tree, within these limits.
const WORK_FACTOR: usize = 4;
const LEAST_WORK: usize = 100_000;
const MOST_WORK: usize = 8_000_000;
/// Sharing seldom helps, so most of the work for it is done only for a player who allows more than these seconds.
const QUICK_SECONDS: u64 = 2;
const WORK_PER_FURTHER_SECOND: usize = 20_000_000;

/// The monster as it is, and as a male and a female, which can be paired with owned animals too.
fn in_each_role(problem: &Problem<'_>, nursery: &mut Nursery, monster: MonsterIx) -> Vec<MonsterIx> {
    let individual = nursery.get(monster);
    let mut roles = vec![individual.role, Role::Male, Role::Female];
    roles.retain(|&role| role != Role::Opposite);
    let variant = |role: Role| {
        let cost = match individual.origin {
            Origin::Owned(_) => return None,
            Origin::Caught => f64::from(problem.request.catch_cost),
            Origin::Bred { mix, .. } => {
                problem.hatching_cost(individual.species, mix, problem.classes.class(individual.class), role)
            }
        };
        let can_be_had = problem.eggs_for_sex[usize::from(individual.species)][role as usize].is_finite();
        (can_be_had && cost > 0.0)
            .then(|| nursery.add(Individual { role, only_for: None, ..individual }, cost))
    };
    roles.into_iter().filter_map(variant).collect()
}

/// The problem's seeds, and for free those of `paid` and their ancestors that can serve any mate.
fn seeds_with(problem: &Problem<'_>, nursery: &Nursery, paid: &[MonsterIx]) -> Vec<Seed> {
    let free = nursery.with_ancestors(paid).into_iter().map(|monster| Seed {
        monster,
        individual: nursery.get(monster),
        price: 0.0,
    });
    let is_new = |seed: &Seed| {
        !matches!(seed.individual.origin, Origin::Owned(_)) && seed.individual.role != Role::Opposite
    };
    problem.seeds.iter().copied().chain(free.filter(is_new)).collect()
}

/// The result of the cheapest plan that it finds, which is no dearer than that of `best`. No plan is below `bound`.
pub fn improve(
    problem: &Problem<'_>,
    nursery: &mut Nursery,
    mut best: MonsterIx,
    trees: &Found<'_>,
    bound: f64,
    deadline: &Deadline,
) -> MonsterIx {
    let further_seconds = deadline.allowed.as_secs().saturating_sub(QUICK_SECONDS) as usize;
    let mut work_left = (WORK_FACTOR * trees.work).clamp(LEAST_WORK, MOST_WORK)
        + further_seconds.saturating_mul(WORK_PER_FURTHER_SECOND);
    let mut shared: Vec<MonsterIx> = Vec::new();
    let mut tried = HashSet::new();
    // The plan's own monsters are the likeliest to serve again. The others follow if there is work to spare.
    let mut others = 0..trees.settled.len();
    let own_monsters = |nursery: &Nursery, result: MonsterIx| {
        Vec::from_iter(nursery.with_ancestors(&[result]).into_iter().rev().skip(1))
    };
    let mut waiting = own_monsters(nursery, best);
    while let Some(monster) = waiting.pop().or_else(|| Some(trees.monster(others.next()?, nursery))) {
        for candidate in in_each_role(problem, nursery, monster) {
            let best_cost = nursery.cost(best);
            if work_left == 0 || best_cost <= bound + TOLERANCE || deadline.has_passed() {
                return best;
            }
            let paid = [&shared[..], &[candidate]].concat();
            let to_beat = best_cost - nursery.cost_of_all(&paid);
            if !tried.insert(candidate) || to_beat <= TOLERANCE {
                continue;
            }
            let seeds = seeds_with(problem, nursery, &paid);
            let found = Search::new(problem, Method::Exact, &seeds).below(to_beat).run(work_left, deadline);
            work_left = work_left.saturating_sub(found.work);
            if let Some(&result) =
                found.results(nursery).first().filter(|&&result| nursery.cost(result) < best_cost - TOLERANCE)
            {
                best = result;
                shared = paid;
                tried = HashSet::from([candidate]);
                waiting = own_monsters(nursery, best);
            }
        }
    }
    best
}
