//! Costs that no plan can beat. Both leave out that close kin who speak do not pair.

use std::collections::HashMap;

use super::kinds::Catalogue;
use super::odds::{Needs, Odds};

/// Each level of it is a frame of the stack.
const MAX_DEPTH: usize = 200;

fn unless_at_hand(catalogue: &Catalogue<'_>, by_breeding: f64) -> f64 {
    let catch = catalogue.is_target_catchable.then(|| catalogue.request.catch_cost.into());
    catalogue
        .owned_targets()
        .next()
        .map(|_| 0.0)
        .or(catch)
        .map_or(by_breeding, |cost: f64| cost.min(by_breeding))
}

/// Counts one mating for each generation of the longest line. `None` if the target cannot be reached.
pub fn by_depth(catalogue: &Catalogue<'_>) -> Option<f64> {
    let costs = catalogue.least_costs(f64::max, |_, _| catalogue.request.breed_cost.into());
    Some(unless_at_hand(catalogue, costs[catalogue.target()])).filter(|cost| cost.is_finite())
}

/// The least expected cost of any strategy. `None` if there are too many states to go through.
pub fn by_best_strategy(odds: &mut Odds<'_>) -> Option<f64> {
    let catalogue = odds.catalogue;
    // More than one of a kind is of use only where it pairs with its own.
    let mut useful = vec![0; catalogue.kinds.len()];
    for recipe in &catalogue.recipes {
        let needed = 1 + u8::from(recipe.parents[0] == recipe.parents[1] && !recipe.is_asexual);
        recipe.parents.into_iter().for_each(|kind| useful[kind] = useful[kind].max(needed));
    }
    let held = catalogue
        .kinds
        .iter()
        .zip(&useful)
        .map(|(kind, &most)| kind.owned.len().min(most.into()) as u8)
        .collect();
    let by_breeding = Strategy { odds, useful, values: HashMap::new() }.value(held, 0)?;
    Some(unless_at_hand(catalogue, by_breeding))
}

struct Strategy<'o, 'a> {
    odds: &'o mut Odds<'a>,
    useful: Vec<u8>,
    /// By how many of each kind are held.
    values: HashMap<Vec<u8>, f64>,
}

impl Strategy<'_, '_> {
    fn value(&mut self, held: Vec<u8>, depth: usize) -> Option<f64> {
        if let Some(&known) = self.values.get(&held) {
            return Some(known);
        }
        let mut best = f64::INFINITY;
        for recipe in 0..self.odds.catalogue.recipes.len() {
            self.odds.spend(1 + held.len() / 16).filter(|()| depth < MAX_DEPTH)?;
            best = best.min(self.value_of_trying(recipe, &held, depth)?);
        }
        self.values.insert(held, best);
        Some(best)
    }

    /// Catches the parents that are missing, which never pays any earlier, and mates them until that brings something.
    fn value_of_trying(&mut self, position: usize, held: &[u8], depth: usize) -> Option<f64> {
        let catalogue = self.odds.catalogue;
        let (recipe, request, mut held, mut catches) =
            (&catalogue.recipes[position], catalogue.request, held.to_vec(), 0.0);
        for (side, kind) in recipe.parents.into_iter().enumerate().take(2 - usize::from(recipe.is_asexual)) {
            if held[kind] < 1 + u8::from(side == 1 && kind == recipe.parents[0]) {
                if !catalogue.kinds[kind].is_catchable {
                    return Some(f64::INFINITY);
                }
                held[kind] += 1;
                catches += f64::from(request.catch_cost);
            }
        }
        let missing =
            |kind: usize| if kind == catalogue.target() { 1 } else { self.useful[kind] - held[kind] };
        let needs: Needs =
            recipe.yields.iter().map(|&kind| (kind, missing(kind))).filter(|need| need.1 > 0).collect();
        if needs.is_empty() {
            return Some(f64::INFINITY);
        }
        let (mut cost, mut progress) = (f64::from(request.breed_cost), 0.0);
        for (left, probability) in self.odds.after_mating(position, &needs)? {
            if left == needs || probability == 0.0 {
                continue;
            }
            progress += probability;
            if !left.is_empty() || !recipe.yields.contains(&catalogue.target()) {
                let mut next = held.clone();
                for &(kind, needed) in needs.iter().filter(|need| need.0 != catalogue.target()) {
                    next[kind] += needed - left.iter().find(|need| need.0 == kind).map_or(0, |need| need.1);
                }
                cost += probability * self.value(next, depth + 1)?;
            }
        }
        Some(catches + cost / progress)
    }
}
