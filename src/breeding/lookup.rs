//! What a game's rules say about one species, for those who look it up.

use super::prospects::mate_weights;
use super::{Breeder, Recipe};
use crate::model::{Caste, Kind, Rulebook, Sex, SpeciesIx};

/// The share of a species' young that are born of the castes that are counted.
pub fn share(book: &Rulebook, species: SpeciesIx, is_counted: impl Fn(usize, &Caste) -> bool) -> f64 {
    let castes = book[species].castes.iter();
    let counted = castes.clone().enumerate().filter(|&(position, caste)| is_counted(position, caste));
    counted.fold(0.0, |sum, (_, it)| sum + f64::from(it.weight))
        / castes.map(|it| f64::from(it.weight)).sum::<f64>()
}

pub fn female_percent(book: &Rulebook, species: SpeciesIx) -> u8 {
    match book.kind {
        Kind::Synthesis => book[species].female_percent,
        Kind::Natural => (100.0 * share(book, species, |_, caste| caste.sex == Sex::Female)).round() as u8,
    }
}

/// Whether a species is a parent in a recipe whose child does not merely take after its base.
pub fn is_used_in(book: &Rulebook, species: SpeciesIx, recipe: &Recipe) -> bool {
    !recipe.keeps_base() && recipe.takes(book, species)
}

/// The odds that a mother takes a mate of each species that is present; by default, all are.
/// `None` stands for an asexual birth.
pub fn mate_odds(
    book: &Rulebook,
    mother: Breeder<'_>,
    present: Option<Vec<SpeciesIx>>,
) -> Vec<(Option<SpeciesIx>, f64)> {
    let mut present =
        present.unwrap_or_else(|| mother.caste.offspring.iter().filter_map(|rule| rule.mate()).collect());
    present.sort();
    present.dedup();
    let weights = mate_weights(mother, present.into_iter().flat_map(|it| Breeder::all(book, it)));
    let total: u64 = weights.iter().map(|it| it.1).sum();
    weights.into_iter().map(|(species, weight)| (species, weight as f64 / total as f64)).collect()
}
