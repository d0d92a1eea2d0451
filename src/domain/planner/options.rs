//! What a stable could do next: the pairs that can breed now, and the nearest new species.

use std::collections::BTreeMap;

use super::tree::{self, Problem, Solution, Variant};
use super::{Plan, Planner, Request, Wish};
use crate::domain::breeding::{Pair, gives, obstacles, outcomes};
use crate::domain::deadline::Deadline;
use crate::domain::game::{Rulebook, SpeciesIx};
use crate::domain::stable::{Sex, Traits};

#[derive(Debug)]
pub struct Breedable {
    pub species: SpeciesIx,
    /// Each is a base and a mate, as positions among the animals. The pair of least worth is first.
    pub pairs: Vec<[u32; 2]>,
}

/// No more pairs than this are listed for one species.
const MAX_SPECIES_PAIRS: usize = 100_000;

/// Two species that give a wanted one, and what a player has of them.
#[derive(Debug, Clone, Copy)]
pub struct SpeciesPair {
    /// The base and the mate.
    pub species: [SpeciesIx; 2],
    pub base_sex: Option<Sex>,
    pub is_owned: [bool; 2],
    /// Two animals that give it as they are, as positions among the animals.
    pub ready: Option<[usize; 2]>,
}

#[derive(Debug)]
pub struct Discoveries {
    /// One for each species, cheapest first.
    pub plans: Vec<Plan>,
    /// Whether it is proven that no other species is cheaper, and that each plan is the cheapest.
    pub is_complete: bool,
}

impl Planner {
    /// Every species that two of `animals` give as they are.
    pub fn breedable(&self, book: &Rulebook, animals: &[&Traits], link: bool) -> Vec<Breedable> {
        let mut pairs: BTreeMap<SpeciesIx, Vec<[u32; 2]>> = BTreeMap::new();
        for (base, base_position) in animals.iter().zip(0_u32..) {
            // Where the order does not matter, each pair is listed once.
            let first_mate = if book.has_ordered_pairs() { 0 } else { base_position as usize };
            let mates =
                animals.iter().zip(0..).skip(first_mate).filter(|&(_, position)| position != base_position);
            for (mate, mate_position) in mates.filter(|(mate, _)| obstacles(book, base, mate).is_empty()) {
                for outcome in outcomes(book, Pair::of(book, base, mate, link)) {
                    pairs.entry(outcome.species).or_default().push([base_position, mate_position]);
                }
            }
        }
        let worths: Vec<f64> = animals.iter().map(|animal| self.worth(animal)).collect();
        let worth = |pair: &[u32; 2]| pair.iter().map(|&animal| worths[animal as usize]).sum::<f64>();
        pairs
            .values_mut()
            .for_each(|pairs| pairs.sort_by(|left, right| worth(left).total_cmp(&worth(right))));
        pairs.into_iter().map(|(species, pairs)| Breedable { species, pairs }).collect()
    }

    /// The pairs of species that give one: first those that can breed now, then those of which most is owned. A pair
    /// that merely keeps a parent's species is left out, unless children come of powers.
    pub fn pairs_for(&self, book: &Rulebook, child: SpeciesIx, animals: &[&Traits]) -> Vec<SpeciesPair> {
        let mut owned: Vec<Vec<usize>> = vec![Vec::new(); book.species.len()];
        animals.iter().enumerate().for_each(|(position, animal)| owned[animal.species.get()].push(position));
        let can_breed = |&[base, mate]: &[usize; 2]| {
            base != mate
                && obstacles(book, animals[base], animals[mate]).is_empty()
                && gives(book, Pair::of(book, animals[base], animals[mate], false), child).is_some()
        };
        let pair = |species: [SpeciesIx; 2], base_sex: Option<Sex>| {
            let [bases, mates] = species.map(|parent| &owned[parent.get()]);
            let ready =
                bases.iter().flat_map(|&base| mates.iter().map(move |&mate| [base, mate])).find(can_breed);
            SpeciesPair { species, base_sex, is_owned: [!bases.is_empty(), !mates.is_empty()], ready }
        };
        let recipes = self.recipes[self.recipes_for(child)]
            .iter()
            .filter(|recipe| book.has_powers() || !recipe.keeps_base());
        let mut pairs = Vec::new();
        for recipe in recipes {
            let mates = recipe.mates.members(book);
            for base in recipe.bases.members(book) {
                let room = MAX_SPECIES_PAIRS - pairs.len();
                pairs.extend(mates.iter().take(room).map(|&mate| pair([base, mate], recipe.base_sex)));
            }
        }
        pairs.sort_by_key(|pair| {
            (pair.ready.is_none(), pair.is_owned.iter().filter(|&&is_owned| !is_owned).count())
        });
        pairs
    }

    /// For each species, a cost that no plan for it is below.
    fn bounds(&self, book: &Rulebook, request: &Request, species: &[SpeciesIx]) -> Vec<f64> {
        if self.children.is_some() {
            let bound = |&species: &SpeciesIx| {
                if request.can_catch(book, species) {
                    request.catch_cost.min(request.breed_cost)
                } else {
                    request.breed_cost
                }
            };
            return species.iter().map(bound).map(f64::from).collect();
        }
        let wishes = Some(species.iter().copied().map(Wish::any).collect());
        tree::least_costs(&Problem::varied(book, self, request, Variant { wishes, ..Variant::default() }))
    }

    /// The `count` cheapest of `candidates` to reach, on the terms of `request`, whose target is ignored.
    pub fn cheapest_of(
        &self,
        book: &Rulebook,
        request: &Request,
        candidates: &[SpeciesIx],
        count: usize,
        deadline: &Deadline,
    ) -> Discoveries {
        let bounds = self.bounds(book, request, candidates).into_iter();
        let mut candidates: Vec<(f64, SpeciesIx)> = bounds.zip(candidates.iter().copied()).collect();
        candidates.retain(|(bound, _)| bound.is_finite());
        candidates.sort_by(|(left, _), (right, _)| left.total_cmp(right));
        let mut found =
            Discoveries { plans: Vec::new(), is_complete: book.uses_up_parents() || book.counts_eggs() };
        for (bound, target) in candidates {
            if found.plans.len() >= count && found.plans.last().is_none_or(|last| last.costs()[0] <= bound) {
                break;
            } else if deadline.has_passed() {
                found.is_complete = false;
                break;
            }
            let request = Request { target, ..request.clone() };
            match self.solve(book, &request, &deadline.share(2)) {
                Solution::Plans(plans) => {
                    found.is_complete &= plans.iter().all(Plan::is_optimal);
                    found.plans.extend(plans);
                    found.plans.sort_by(|left, right| left.costs()[0].total_cmp(&right.costs()[0]));
                    found.plans.truncate(count);
                }
                Solution::None => {}
                Solution::Unknown => found.is_complete = false,
            }
        }
        found
    }
}
