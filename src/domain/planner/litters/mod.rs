//! Plans in a natural game, where parents live on and a mating gives what is wanted only by chance.
//!
//! `search` finds fixed plans and their exact expected cost. `bound` finds what a breeder could do at
//! best who changes course after every litter. A plan is optimal only if it meets that.

mod bound;
mod kinds;
mod odds;
mod realize;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use self::kinds::Catalogue;
use self::odds::Odds;
use super::{Opening, Plan, Request, Unreachable};
use crate::domain::deadline::Deadline;
use crate::domain::game::{Host, Rulebook, SpeciesIx};
use crate::domain::names::list;
use crate::domain::pedigree::Kin;

/// Two expected costs that differ by less are the same.
pub const TOLERANCE: f64 = 1e-9;
/// How many species are tried as the one that is missing.
const MAX_OPENINGS_TRIED: usize = 30;

/// What a plan in a natural game has beside its monsters and steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    pub cost: f64,
    pub lower_bound: f64,
    pub steps: Vec<StepOdds>,
    /// By monster, the caste that it must be of, where its sex does not say enough.
    pub castes: Vec<Option<usize>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct StepOdds {
    /// The chance that one mating gives the offspring.
    pub probability: f64,
    /// The expected matings, beyond those of earlier steps with the same parents, whose litters may hold it too.
    pub matings: f64,
    pub gestation: [u32; 2],
    /// How long the offspring takes to become adult.
    pub growing_days: i64,
    pub host: Option<Host>,
}

/// `kin` has the ancestors of those owned animals that may have speaking young.
pub fn plan(
    book: &Rulebook,
    request: &Request,
    kin: Kin,
    deadline: &Deadline,
) -> Result<Vec<Plan>, Unreachable> {
    let catalogue = Catalogue::new(book, request, None);
    let mut odds = Odds::new(&catalogue, deadline.share(2));
    let Some(rough_bound) = bound::by_depth(&catalogue) else {
        return Err(explain(book, request, &catalogue, deadline));
    };
    let bound = bound::by_best_strategy(&mut odds).unwrap_or(rough_bound);
    let mut odds = Odds::new(&catalogue, deadline.clone());
    let drafts = search::cheapest(&mut odds, kin, bound);
    let plans: Vec<Plan> = drafts
        .iter()
        .filter_map(|draft| realize::plan(&mut Odds::unlimited(&catalogue), draft, bound))
        .collect();
    if plans.is_empty() {
        if odds.is_spent() {
            return Err(Unreachable::out_of_time());
        }
        let reason = "No plan was found that uses every required animal, and pairs no close kin that speak.";
        return Err(Unreachable { proven: false, reason: reason.into(), openings: Vec::new() });
    }
    Ok(plans)
}

fn explain(
    book: &Rulebook,
    request: &Request,
    catalogue: &Catalogue<'_>,
    deadline: &Deadline,
) -> Unreachable {
    let mut parents: Vec<SpeciesIx> = catalogue.kinds.iter().map(|kind| kind.species).collect();
    parents.dedup();
    parents.retain(|&species| species != request.target);
    let opens = |&species: &SpeciesIx| {
        !deadline.has_passed() && bound::by_depth(&Catalogue::new(book, request, Some(species))).is_some()
    };
    let openings: Vec<Opening> = parents
        .into_iter()
        .take(MAX_OPENINGS_TRIED)
        .filter(opens)
        .map(|species| Opening::Obtain(vec![species]))
        .collect();
    let target = request.sex.map_or(String::new(), |sex| format!("{sex} ")) + &book[request.target].name;
    let recipes = catalogue.recipes_for(catalogue.target());
    let needed: BTreeSet<SpeciesIx> = recipes
        .flat_map(|recipe| catalogue.recipes[recipe].parents)
        .map(|kind| catalogue.kinds[kind].species)
        .collect();
    let mut reason = if needed.is_empty() {
        format!("No pair that may be used gives {target}.")
    } else {
        let parents = list(needed.iter().map(|&species| book[species].name.clone()), "and");
        format!("No parents for {target} are owned, or can be caught or bred. It comes of {parents}.")
    };
    if !openings.is_empty() {
        reason += &format!(
            " To open a route, {}.",
            list(openings.iter().map(|opening| opening.describe(book)), "or")
        );
    }
    Unreachable { proven: true, reason, openings }
}
