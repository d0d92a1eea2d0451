//! Says why no plan exists, and what would open a route. Each opening is shown by finding its plan.

use super::children::Children;
use super::nursery::{Nursery, Origin};
use super::problem::Problem;
use super::search::{Method, Search};
use crate::domain::deadline::Deadline;
use crate::domain::game::{HabitatIx, Rulebook, SpeciesIx};
use crate::domain::names::list;
use crate::domain::planner::{Opening, Policy, Request, Unreachable};

/// The work that is spent on trying one opening.
const OPENING_WORK: usize = 5_000_000;

fn cause(problem: &Problem<'_>) -> String {
    let Problem { book, request, .. } = *problem;
    let target = &book[request.target].name;
    let means = if request.owned.is_empty() { "can be caught" } else { "is owned or can be caught" };
    let missing = Vec::from_iter(problem.missing_skills().map(|skill| &book[skill].name));
    if !problem.reaches_target() {
        format!("No chain of {} leads to {target} from what {means}.", book.breed_word().many)
    } else if !missing.is_empty() {
        format!("{target} can be had, but nothing that {means} is sure to have {}.", list(missing, "or"))
    } else {
        format!(
            "No chain of {} leads from what {means} to a {target} with all that is asked of it.",
            book.breed_word().many
        )
    }
}

/// The species of some plan's monsters, each with where it comes from. `None` if no plan is found quickly.
fn some_plan(
    book: &Rulebook,
    children: &Children,
    request: &Request,
    deadline: &Deadline,
) -> Option<Vec<(SpeciesIx, Origin)>> {
    let mut nursery = Nursery::default();
    let problem = Problem::new(book, children, request, &mut nursery).filter(Problem::may_have_a_plan)?;
    let found = Search::new(&problem, Method::Greedy, &problem.seeds).run(OPENING_WORK, deadline);
    let results = found.results(&mut nursery);
    let monsters =
        nursery.with_ancestors(&[*results.first()?]).into_iter().map(|monster| nursery.get(monster));
    Some(monsters.map(|monster| (children.species(monster.species), monster.origin)).collect())
}

fn openings(book: &Rulebook, children: &Children, request: &Request, deadline: &Deadline) -> Vec<Opening> {
    let plan_with = |change: &dyn Fn(&mut Request)| {
        let mut changed = request.clone();
        change(&mut changed);
        some_plan(book, children, &changed, deadline)
    };
    let habitats =
        request.habitats.as_ref().and_then(|_| plan_with(&|request| request.habitats = None)).map(|plan| {
            let is_out_of_reach = |&(species, origin): &(SpeciesIx, Origin)| {
                origin == Origin::Caught && !request.can_catch(book, species)
            };
            let first_home = |(species, _): (SpeciesIx, Origin)| {
                book[species].found_in.iter().map(|place| place.habitat).min()
            };
            let habitats = std::collections::BTreeSet::<HabitatIx>::from_iter(
                plan.into_iter().filter(is_out_of_reach).filter_map(first_home),
            );
            Opening::Habitats(habitats.into_iter().collect())
        });
    let release = |request: &mut Request| {
        request
            .owned
            .iter_mut()
            .filter(|owned| owned.policy == Policy::Keep)
            .for_each(|owned| owned.policy = Policy::MayUse);
    };
    let keeps_some = request.owned.iter().any(|owned| owned.policy == Policy::Keep);
    let released = keeps_some.then(|| plan_with(&release)).flatten().map(|plan| {
        let is_used = |position: usize| plan.iter().any(|&(_, origin)| origin == Origin::Owned(position));
        let kept = request
            .owned
            .iter()
            .enumerate()
            .filter(|&(position, owned)| owned.policy == Policy::Keep && is_used(position));
        Opening::Release(kept.map(|(_, owned)| (owned.id, owned.label.clone())).collect())
    });
    let allowed =
        request.avoid.first().and_then(|_| plan_with(&|request| request.avoid.clear())).map(|plan| {
            let is_used = |&avoided: &SpeciesIx| plan.iter().any(|&(species, _)| species == avoided);
            Opening::Allow(request.avoid.iter().copied().filter(is_used).collect())
        });
    [habitats, released, allowed].into_iter().flatten().collect()
}

/// For a request of which it is proven that it has no plan.
pub fn explain(book: &Rulebook, children: &Children, request: &Request, deadline: &Deadline) -> Unreachable {
    let retired = || format!("{} is no longer in the game.", book[request.target].name);
    let cause = Problem::new(book, children, request, &mut Nursery::default())
        .map_or_else(retired, |problem| cause(&problem));
    Unreachable::proven(book, cause, openings(book, children, request, deadline))
}
