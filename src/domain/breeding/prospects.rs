//! What a pair can yield in any game, with the odds.

use super::natural::{Breeder, Mothers, mothers, unwillingness};
use super::{Pair, outcomes};
use crate::domain::game::{RuleIx, Rulebook, SpeciesIx};
use crate::domain::stable::{Sex, Traits};

/// The probabilities of one pair's prospects add up to 1, unless the player picks one. Each then has 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prospect {
    /// `None` where the pair mates but does not conceive.
    pub species: Option<SpeciesIx>,
    pub probability: f64,
    pub litter: [u32; 2],
    pub gestation: Option<[u32; 2]>,
    pub mothers: Option<Mothers>,
    pub rule: Option<RuleIx>,
}

fn without_castes(book: &Rulebook, pair: Pair) -> Vec<Prospect> {
    let all = outcomes(book, pair);
    let probability = if book.has_offers() { 1.0 } else { 1.0 / all.len() as f64 };
    let prospects = all.into_iter().map(|outcome| Prospect {
        species: Some(outcome.species),
        probability,
        litter: [1, 1],
        gestation: None,
        mothers: None,
        rule: outcome.rule,
    });
    prospects.collect()
}

/// What the rules of one mother give with a mate, or with none.
pub fn of_mother(mother: Breeder<'_>, mate: Option<Breeder<'_>>) -> Vec<Prospect> {
    let total: u64 = mother.rules(mate).map(|rule| u64::from(rule.weight)).sum();
    let prospects = mother.rules(mate).map(|rule| Prospect {
        species: rule.child(),
        probability: f64::from(rule.weight) / total as f64,
        litter: rule.child().map_or([0, 0], |_| rule.litter),
        gestation: rule.child().map(|_| rule.gestation_days()),
        mothers: Some(Mothers::Base),
        rule: None,
    });
    merged(prospects)
}

fn merged(prospects: impl Iterator<Item = Prospect>) -> Vec<Prospect> {
    let mut merged: Vec<Prospect> = Vec::new();
    for prospect in prospects {
        match merged
            .iter_mut()
            .find(|known| Prospect { probability: prospect.probability, ..**known } == prospect)
        {
            Some(same) => same.probability += prospect.probability,
            None => merged.push(prospect),
        }
    }
    merged
}

/// Where either may conceive, or both do, each one's rules count half.
pub fn of_breeders(pair: [Breeder<'_>; 2]) -> Vec<Prospect> {
    let Some(who) = mothers(pair, [true; 2]).filter(|_| unwillingness(pair).is_none()) else {
        return Vec::new();
    };
    let share = 1.0 / who.candidates().len() as f64;
    let all = who.candidates().iter().flat_map(|&own| of_mother(pair[own], Some(pair[1 - own])));
    merged(all.map(|prospect| Prospect {
        probability: share * prospect.probability,
        mothers: Some(who),
        ..prospect
    }))
}

pub fn of_animals(book: &Rulebook, base: &Traits, mate: &Traits, link: bool) -> Vec<Prospect> {
    if !book.has_castes() {
        return without_castes(book, Pair::of(book, base, mate, link));
    }
    Breeder::of(book, base)
        .zip(Breeder::of(book, mate))
        .map_or_else(Vec::new, |pair| of_breeders(pair.into()))
}

/// With castes, it is for a female of the base's species and a male of the mate's, or what each has nearest to that.
pub fn of_species(book: &Rulebook, pair: Pair) -> Vec<Prospect> {
    if !book.has_castes() {
        return without_castes(book, pair);
    }
    let castes = |species: SpeciesIx, sexes: [Sex; 3]| {
        let born = Breeder::all(book, species).filter(|breeder| breeder.caste.weight > 0);
        let sex = sexes.into_iter().find(|&sex| born.clone().any(|breeder| breeder.caste.sex == sex));
        born.filter(move |breeder| Some(breeder.caste.sex) == sex)
    };
    let mates = castes(pair.mate, [Sex::Male, Sex::Neuter, Sex::Female]);
    let pairs = castes(pair.base, [Sex::Female, Sex::Neuter, Sex::Male])
        .flat_map(|base| mates.clone().map(move |mate| [base, mate]));
    let mut found = pairs.filter(|[base, mate]| base.rules(Some(*mate)).next().is_some()).map(of_breeders);
    found.find(|prospects| !prospects.is_empty()).unwrap_or_default()
}

/// The species among `present` that a mother takes a mate of, each with the sum of her rules' weights
/// for it. `None` stands for an asexual birth.
pub fn mate_weights<'a>(
    mother: Breeder<'_>,
    present: impl Iterator<Item = Breeder<'a>>,
) -> Vec<(Option<SpeciesIx>, u64)> {
    let willing = present.filter(|&mate| unwillingness([mother, mate]).is_none());
    let mut weights: Vec<(Option<SpeciesIx>, u64)> = Vec::new();
    for mate in willing.map(Some).chain([None]) {
        let species = mate.map(|mate| mate.species);
        let weight = mother.rules(mate).map(|rule| u64::from(rule.weight)).sum();
        match weights.iter_mut().find(|species_and_weight| species_and_weight.0 == species) {
            Some(same) => same.1 = same.1.max(weight),
            None => weights.extend((weight > 0).then_some((species, weight))),
        }
    }
    weights
}
