//! Turns what the search found into a plan.

use std::collections::BTreeMap;

use super::kinds::Catalogue;
use super::odds::{Needs, Odds};
use super::search::{Draft, Node, Origin, need, parents_first, series};
use super::{Expectation, StepOdds};
use crate::domain::breeding::individual;
use crate::domain::game::SpeciesIx;
use crate::domain::names::list;
use crate::domain::planner::{Monster, Plan, Source, Step};

/// A node's species, and the castes that will do.
fn castes(catalogue: &Catalogue<'_>, node: Node) -> (SpeciesIx, Vec<usize>) {
    if let Some(kind) = catalogue.kinds.get(node.kind) {
        return (kind.species, kind.castes.clone());
    }
    let target = catalogue.request.target;
    let castes = 0..catalogue.book[target].castes.len();
    (target, castes.filter(|&caste| catalogue.is_target(target, caste)).collect())
}

/// Also gives the caste that the monster must be of, if its sex does not say enough.
fn monster(catalogue: &Catalogue<'_>, node: Node) -> (Monster, Option<usize>) {
    let Catalogue { book, request, .. } = catalogue;
    let (species, castes) = castes(catalogue, node);
    let source = match node.origin {
        Origin::Owned(owned) => {
            Source::Owned { id: request.owned[owned].id, label: request.owned[owned].label.clone(), level: 1 }
        }
        Origin::Wild => Source::Wild { places: request.places(book, species).collect() },
        Origin::Open | Origin::Bred { .. } => Source::Bred,
    };
    let all_castes = &book[species].castes;
    let sex = castes
        .first()
        .map(|&first| all_castes[first].sex)
        .filter(|&sex| castes.iter().all(|&caste| all_castes[caste].sex == sex));
    let is_narrower = all_castes.iter().filter(|caste| Some(caste.sex) == sex).count() > castes.len();
    let caste = castes.first().copied().filter(|_| is_narrower);
    (Monster::new(species, source, sex, 0, None), caste)
}

fn assumptions(catalogue: &Catalogue<'_>) -> Vec<String> {
    let places = match &catalogue.request.habitats {
        None => "Whatever has a biome can be caught, as an adult of the caste that is needed.".into(),
        Some(open) if open.is_empty() => "Nothing can be caught.".into(),
        Some(open) => {
            format!(
                "Adults are caught in {}.",
                list(open.iter().map(|&habitat| &catalogue.book[habitat]), "and")
            )
        }
    };
    let matings = "A mating is one draw of the rules, as when a birth is simulated. The cost is the number \
        that is expected.";
    let time = "Parents are willing and outlive the plan, young are given time to grow up, and eggs find \
        the hosts that they need.";
    vec![matings.into(), time.into(), places]
}

pub fn plan(odds: &mut Odds<'_>, draft: &Draft, bound: f64) -> Option<Plan> {
    let catalogue = odds.catalogue;
    let order = parents_first(&draft.nodes, 0);
    let (monsters, castes_needed) = order.iter().map(|&node| monster(catalogue, draft.nodes[node])).unzip();
    let mut steps = Vec::new();
    let mut all_odds = Vec::new();
    // Steps with the same parents share their matings, so each is charged only what it adds to their needs.
    let mut all_needs = BTreeMap::<_, Needs>::new();
    for (offspring, &position) in order.iter().enumerate() {
        let node = draft.nodes[position];
        let Origin::Bred { recipe, parents } = node.origin else { continue };
        let [base, mate] = parents.map(|parent| order.iter().position(|&node| node == parent));
        steps.push(Step::new([base?, mate?], offspring));
        let needs = all_needs.entry(series(position, recipe, parents)).or_default();
        let earlier_matings = odds.matings(recipe, needs)?;
        need(needs, node.kind);
        let (species, castes) = castes(catalogue, node);
        let prospects = catalogue.recipes[recipe]
            .litters
            .iter()
            .flatten()
            .filter(|prospect| prospect.species == Some(species));
        let childhood = |&caste: &usize| individual::days(catalogue.book[species].castes[caste].ages.child);
        all_odds.push(StepOdds {
            probability: odds.probability(recipe, node.kind)?,
            matings: odds.matings(recipe, needs)? - earlier_matings,
            gestation: prospects
                .filter_map(|prospect| prospect.gestation)
                .reduce(|[least, most], [shortest, longest]| [least.min(shortest), most.max(longest)])?,
            growing_days: castes.iter().map(childhood).max()?,
            host: catalogue.breeder(catalogue.recipes[recipe].parents[0]).caste.host(),
        });
    }
    let expectation = Expectation {
        cost: draft.cost,
        lower_bound: bound.min(draft.cost),
        steps: all_odds,
        castes: castes_needed,
    };
    let assumptions = assumptions(catalogue);
    Some(Plan { monsters, steps, assumptions, expectation: Some(expectation), ..Plan::default() })
}
