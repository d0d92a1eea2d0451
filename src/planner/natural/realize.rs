//! Turns what the search found into a plan.

use std::collections::BTreeMap;

use super::kinds::Catalogue;
use super::odds::{Needs, Odds};
use super::search::{Draft, Node, Origin, need, parents_first, series};
use super::{Expectation, StepOdds};
use crate::breeding::individual;
use crate::model::names::list;
use crate::model::{Caste, SpeciesIx};
use crate::planner::{Monster, Plan, Source, Step};

/// A node's species, and the castes that will do.
fn castes(catalogue: &Catalogue<'_>, node: Node) -> (SpeciesIx, Vec<usize>) {
    let target = catalogue.request.target;
    let of_target =
        || (0..catalogue.book[target].castes.len()).filter(|&it| catalogue.is_target(target, it)).collect();
    catalogue
        .kinds
        .get(node.kind)
        .map_or_else(|| (target, of_target()), |kind| (kind.species, kind.castes.clone()))
}

fn monster(catalogue: &Catalogue<'_>, node: Node) -> (Monster, Option<usize>) {
    let (Catalogue { book, request, .. }, (species, castes)) = (catalogue, castes(catalogue, node));
    let source = match node.origin {
        Origin::Owned(owned) => {
            Source::Owned { id: request.owned[owned].id, label: request.owned[owned].label.clone(), level: 1 }
        }
        Origin::Wild => Source::Wild { places: request.places(book, species).collect() },
        Origin::Open | Origin::Bred { .. } => Source::Bred,
    };
    let all = &book[species].castes;
    let sex = castes
        .first()
        .map(|&first| all[first].sex)
        .filter(|&sex| castes.iter().all(|&it| all[it].sex == sex));
    let is_narrower = all.iter().filter(|caste| Some(caste.sex) == sex).count() > castes.len();
    let caste = castes.first().copied().filter(|_| is_narrower);
    (Monster { species, source, sex, plus: 0, level: None, lessons: Vec::new() }, caste)
}

fn assumptions(catalogue: &Catalogue<'_>) -> Vec<String> {
    let places = match &catalogue.request.habitats {
        None => "Whatever has a biome can be caught, as an adult of the caste that is needed.".into(),
        Some(open) if open.is_empty() => "Nothing can be caught.".into(),
        Some(open) => {
            format!("Adults are caught in {}.", list(open.iter().map(|&it| &catalogue.book[it]), "and"))
        }
    };
    let matings =
        "A mating is one draw of the rules, as in birthRecord. The cost is the number that is expected.";
    let time = "Parents are willing and outlive the plan, young are given time to grow up, and eggs find the hosts that they need.";
    vec![matings.into(), time.into(), places]
}

pub fn plan(odds: &mut Odds<'_>, draft: &Draft, bound: f64) -> Option<Plan> {
    let (catalogue, order) = (odds.catalogue, parents_first(&draft.nodes, 0));
    let (monsters, castes_needed) = order.iter().map(|&node| monster(catalogue, draft.nodes[node])).unzip();
    let (mut steps, mut all_odds, mut all_needs) = (Vec::new(), Vec::new(), BTreeMap::<_, Needs>::new());
    for (offspring, &position) in order.iter().enumerate() {
        let node = draft.nodes[position];
        let Origin::Bred { recipe, parents } = node.origin else { continue };
        let [base, mate] = parents.map(|parent| order.iter().position(|&it| it == parent));
        steps.push(Step { base: base?, mate: mate?, offspring, link: false, min_plus: 0, max_plus: None });
        let needs = all_needs.entry(series(position, recipe, parents)).or_default();
        let before = odds.matings(recipe, needs)?;
        need(needs, node.kind);
        let (species, castes) = castes(catalogue, node);
        let prospects =
            catalogue.recipes[recipe].litters.iter().flatten().filter(|it| it.species == Some(species));
        let childhood = |&caste: &usize| individual::days(catalogue.book[species].castes[caste].ages.child);
        all_odds.push(StepOdds {
            probability: odds.probability(recipe, node.kind)?,
            matings: odds.matings(recipe, needs)? - before,
            gestation: prospects
                .filter_map(|it| it.gestation)
                .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?,
            growing_days: castes.iter().map(childhood).max()?,
            host: Caste::host(catalogue.breeder(catalogue.recipes[recipe].parents[0]).caste),
        });
    }
    let expectation = Expectation {
        cost: draft.cost,
        lower_bound: bound.min(draft.cost),
        steps: all_odds,
        castes: castes_needed,
    };
    let assumptions = assumptions(catalogue);
    Some(Plan {
        monsters,
        steps,
        curriculum: Vec::new(),
        cost: 0,
        lower_bound: 0,
        assumptions,
        expectation: Some(expectation),
    })
}
