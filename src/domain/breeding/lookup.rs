//! What a game's rules say about one species, for those who look it up.

use super::prospects::{mate_weights, of_mother};
use super::{Breeder, Prospect, Recipe, unwillingness};
use crate::domain::game::{Caste, OffspringRule, Rulebook, SpeciesIx};
use crate::domain::stable::Sex;

/// The share of a species' young that are born of the castes that are counted.
pub fn share(book: &Rulebook, species: SpeciesIx, is_counted: impl Fn(usize, &Caste) -> bool) -> f64 {
    let castes = book[species].castes.iter();
    let counted = castes.clone().enumerate().filter(|&(position, caste)| is_counted(position, caste));
    counted.fold(0.0, |sum, (_, caste)| sum + f64::from(caste.weight))
        / castes.map(|caste| f64::from(caste.weight)).sum::<f64>()
}

pub fn female_percent(book: &Rulebook, species: SpeciesIx) -> u8 {
    match book.has_castes() {
        false => book[species].female_percent,
        true => (100.0 * share(book, species, |_, caste| caste.sex == Sex::Female)).round() as u8,
    }
}

/// Whether a species is a parent in a recipe whose child does not merely take after its base.
pub fn is_used_in(book: &Rulebook, species: SpeciesIx, recipe: &Recipe) -> bool {
    !recipe.keeps_base() && recipe.takes(book, species)
}

/// A rule of a natural game, and where it stands.
pub struct PlacedRule<'a> {
    pub mother: SpeciesIx,
    pub caste: usize,
    /// Among the caste's rules.
    pub position: usize,
    pub rule: &'a OffspringRule,
}

impl PlacedRule<'_> {
    pub fn breeder<'a>(&self, book: &'a Rulebook) -> Breeder<'a> {
        Breeder { species: self.mother, caste: &book[self.mother].castes[self.caste] }
    }
}

pub fn offspring_rules(book: &Rulebook) -> impl Iterator<Item = PlacedRule<'_>> {
    book.current_species().flat_map(move |mother| {
        book[mother].castes.iter().enumerate().flat_map(move |(caste, mothers_caste)| {
            let rules = mothers_caste.offspring.iter().enumerate();
            rules.map(move |(position, rule)| PlacedRule { mother, caste, position, rule })
        })
    })
}

/// The rules that give a species.
pub fn born_by(book: &Rulebook, species: SpeciesIx) -> impl Iterator<Item = PlacedRule<'_>> {
    offspring_rules(book).filter(move |found| found.rule.child() == Some(species))
}

/// The rules in which a species is the mother or the mate.
pub fn parent_in(book: &Rulebook, species: SpeciesIx) -> impl Iterator<Item = PlacedRule<'_>> {
    offspring_rules(book).filter(move |found| found.mother == species || found.rule.mate() == Some(species))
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
    let weights = mate_weights(mother, present.into_iter().flat_map(|species| Breeder::all(book, species)));
    let total: u64 = weights.iter().map(|mate_and_weight| mate_and_weight.1).sum();
    weights.into_iter().map(|(species, weight)| (species, weight as f64 / total as f64)).collect()
}

/// A mother, a species that she takes a mate of, and what comes of it.
pub struct Match<'a> {
    pub mother: Breeder<'a>,
    pub mate: Option<SpeciesIx>,
    /// That she takes this mate, where all are present.
    pub choice: f64,
    pub prospects: Vec<Prospect>,
}

/// Every match in which a species is a parent or the young.
pub fn matches(book: &Rulebook, species: SpeciesIx) -> Vec<Match<'_>> {
    let own = Some(species);
    let mothers = book.current_species().flat_map(|species| Breeder::all(book, species)).filter(|breeder| {
        breeder.species == species
            || breeder.caste.offspring.iter().any(|rule| [rule.mate(), rule.child()].contains(&own))
    });
    let mut matches = Vec::new();
    for mother in mothers {
        for (mate, choice) in mate_odds(book, mother, None) {
            let castes = mate.into_iter().flat_map(|mate_species| Breeder::all(book, mate_species));
            let willing = castes.filter(|&suitor| unwillingness([mother, suitor]).is_none());
            let likeliest = willing.max_by_key(|&suitor| mother.rules(Some(suitor)).count());
            matches.push(Match { mother, mate, choice, prospects: of_mother(mother, likeliest) });
        }
    }
    matches
}
