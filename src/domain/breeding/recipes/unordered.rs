//! The recipes of games in which it does not matter which parent is the base.

use std::collections::BTreeMap;

use super::{Group, Recipe};
use crate::domain::breeding::{Pair, outcomes};
use crate::domain::game::{Rule, Rulebook, SpeciesIx};
use crate::domain::stable::Sex;

/// No rule takes a pair from another, so each is a recipe as it stands. Every pair is also offered its own species.
pub(super) fn of_offers(book: &Rulebook) -> Vec<Recipe> {
    let of_rule = |rule: &Rule| Recipe {
        plus: rule.min_plus..=u8::MAX,
        ..Recipe::without_conditions(
            [rule.base, rule.mate].map(|side| Group::of_side(side, rule.rank)),
            rule.offspring,
        )
    };
    let has_pairs =
        |recipe: &Recipe| recipe.bases.is_within(book, |_| true) && recipe.mates.is_within(book, |_| true);
    let families = book.current_families().filter(|&family| !book[family].members.is_empty());
    let anyone = Group { families: families.collect(), ..Group::default() };
    let own_kind =
        |species: SpeciesIx| Recipe::without_conditions([Group::only(species), anyone.clone()], species);
    book.rules.iter().map(of_rule).filter(has_pairs).chain(book.current_species().map(own_kind)).collect()
}

/// Each pair is in one recipe, or in two if it matters which is the male. A parent of the child's own species is
/// the base.
pub(super) fn of_powers(book: &Rulebook) -> Vec<Recipe> {
    let mut mates: BTreeMap<(SpeciesIx, SpeciesIx, Option<Sex>), Vec<SpeciesIx>> = BTreeMap::new();
    for one in book.current_species() {
        for other in book.current_species().filter(|&other| other >= one) {
            let pair = Pair::of_species(book, [one, other], 0, false);
            let children = outcomes(book, pair);
            for (child, sex) in children.iter().map(|child| child.species).zip([Sex::Male, Sex::Female]) {
                let pair = Pair { base_sex: (children.len() > 1).then_some(sex), ..pair };
                let pair = if child == other { pair.swapped() } else { pair };
                mates.entry((child, pair.base, pair.base_sex)).or_default().push(pair.mate);
            }
        }
    }
    let recipes = mates.into_iter().map(|((child, base, base_sex), species)| Recipe {
        base_sex,
        ..Recipe::without_conditions([Group::only(base), Group { species, ..Group::default() }], child)
    });
    recipes.collect()
}
