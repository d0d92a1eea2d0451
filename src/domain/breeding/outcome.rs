//! Which species a pair gives, in a game without castes.

use super::child_plus;
use crate::domain::game::{ChildRules, Couple, Rule, RuleIx, Rulebook, Side, SpeciesIx};
use crate::domain::stable::{Sex, Traits};

/// All that decides a child's species.
#[derive(Debug, Clone, Copy)]
pub struct Pair {
    pub base: SpeciesIx,
    pub mate: SpeciesIx,
    /// The higher of the parents' pluses.
    pub plus: u8,
    /// The child's plus, before a rule adds to it.
    pub child_plus: u8,
    pub link: bool,
    /// `None` if either may be the male.
    pub base_sex: Option<Sex>,
    /// The base's parents and the mate's, as far as they are known.
    pub grandparents: [Option<Couple>; 2],
}

impl Pair {
    pub fn of(book: &Rulebook, base: &Traits, mate: &Traits, link: bool) -> Self {
        Self {
            base: base.species,
            mate: mate.species,
            plus: base.plus.max(mate.plus),
            child_plus: child_plus(&book.birth, [base.plus, mate.plus], [base.level, mate.level], link),
            link,
            base_sex: base.sex.opposite().and(Some(base.sex)),
            grandparents: [base.parent_species, mate.parent_species],
        }
    }

    /// Parents of unknown descent, at the lowest level at which they can breed.
    pub fn of_species(book: &Rulebook, [base, mate]: [SpeciesIx; 2], plus: u8, link: bool) -> Self {
        let child_plus = child_plus(&book.birth, [plus; 2], [book.birth.min_level; 2], link);
        Self { base, mate, plus, child_plus, link, base_sex: None, grandparents: [None; 2] }
    }

    /// The same two, with the mate as the base.
    pub fn swapped(self) -> Self {
        let [of_base, of_mate] = self.grandparents;
        Self {
            base: self.mate,
            mate: self.base,
            base_sex: self.base_sex.and_then(Sex::opposite),
            grandparents: [of_mate, of_base],
            ..self
        }
    }

    /// Whether it meets all that a rule asks beside the sides.
    fn meets(self, book: &Rulebook, rule: Rule) -> bool {
        let has_rank = |(side, parent): (Side, SpeciesIx)| {
            !matches!(side, Side::Family(_)) || rule.rank.is_none() || book[parent].rank == rule.rank
        };
        self.plus >= rule.min_plus
            && self.child_plus >= rule.min_child_plus
            && (self.link || !rule.link)
            && (rule.base_sex.is_none() || rule.base_sex == self.base_sex)
            && [(rule.base, self.base), (rule.mate, self.mate)].into_iter().all(has_rank)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    pub species: SpeciesIx,
    /// `None` where no rule applies: the child takes after a parent, or comes of their mean power.
    pub rule: Option<RuleIx>,
}

impl Outcome {
    fn of_rule(book: &Rulebook, rule: RuleIx) -> Self {
        Self { species: book[rule].offspring, rule: Some(rule) }
    }

    fn without_rule(species: SpeciesIx) -> Self {
        Self { species, rule: None }
    }
}

/// The pair's child. Where [`outcomes`] has several, it is the first of them.
pub fn outcome(book: &Rulebook, pair: Pair) -> Outcome {
    match book.mechanics.child {
        ChildRules::Offer => offer(book, pair)[0],
        ChildRules::MeanPower => by_power(book, Pair { base_sex: pair.base_sex.or(Some(Sex::Male)), ..pair }),
        ChildRules::OrderedPair | ChildRules::Castes => fitting_rules(book, pair)
            .next()
            .map_or(Outcome::without_rule(pair.base), |rule| Outcome::of_rule(book, rule)),
    }
}

/// Every child that the pair can have: all of an offer, or one for a male base and one for a female base where
/// that matters and is left open.
pub fn outcomes(book: &Rulebook, pair: Pair) -> Vec<Outcome> {
    match book.mechanics.child {
        ChildRules::Offer => offer(book, pair),
        ChildRules::MeanPower if pair.base_sex.is_none() => {
            let with = |sex: Sex| by_power(book, Pair { base_sex: Some(sex), ..pair });
            let mut both = vec![with(Sex::Male), with(Sex::Female)];
            both.dedup_by_key(|outcome| outcome.species);
            both
        }
        _ => vec![outcome(book, pair)],
    }
}

/// How the pair gives this species, if it can.
pub fn gives(book: &Rulebook, pair: Pair, species: SpeciesIx) -> Option<Outcome> {
    outcomes(book, pair).into_iter().find(|outcome| outcome.species == species)
}

/// What the rule that gives this child adds to its plus.
pub fn extra_plus(book: &Rulebook, pair: Pair, child: SpeciesIx) -> u8 {
    gives(book, pair, child).and_then(|outcome| outcome.rule).map_or(0, |rule| book[rule].extra_plus)
}

/// The children of all rules that fit, in the game's order, and then the parents' own species. It is never empty.
fn offer(book: &Rulebook, pair: Pair) -> Vec<Outcome> {
    let rules = fitting_rules_in_any_order(book, pair);
    let mut offer = Vec::from_iter(rules.map(|rule| Outcome::of_rule(book, rule)));
    offer.sort_by_key(|outcome| outcome.species);
    offer.dedup_by_key(|outcome| outcome.species);
    for parent in [pair.base, pair.mate] {
        if offer.iter().all(|outcome| outcome.species != parent) {
            offer.push(Outcome::without_rule(parent));
        }
    }
    offer
}

/// A rule that asks for a sex comes before one that does not, and any rule before the mean.
fn by_power(book: &Rulebook, pair: Pair) -> Outcome {
    if let Some(rule) =
        fitting_rules_in_any_order(book, pair).min_by_key(|&rule| book[rule].base_sex.is_none())
    {
        return Outcome::of_rule(book, rule);
    }
    let [base, mate] = [pair.base, pair.mate].map(|parent| book[parent].power.map_or(0, |power| power.value));
    Outcome::without_rule(
        book.nearest_in_power((base + mate).div_ceil(2)).unwrap_or(pair.base.min(pair.mate)),
    )
}

fn fitting_rules_in_any_order(book: &Rulebook, pair: Pair) -> impl Iterator<Item = RuleIx> {
    fitting_rules(book, pair).chain(fitting_rules(book, pair.swapped()))
}

fn fitting_rules(book: &Rulebook, pair: Pair) -> impl Iterator<Item = RuleIx> {
    rules_by_precedence(book, pair).filter(move |&rule| pair.meets(book, book[rule]))
}

/// The rules whose sides the pair fits in its order, the most specific first.
pub(super) fn rules_by_precedence(book: &Rulebook, pair: Pair) -> impl Iterator<Item = RuleIx> {
    let sides = |species: SpeciesIx, parents: Option<Couple>| {
        [Side::Species(species), Side::Family(book[species].family)]
            .into_iter()
            .chain(parents.map(Side::ChildOf))
    };
    let mates = sides(pair.mate, pair.grandparents[1]);
    sides(pair.base, pair.grandparents[0])
        .flat_map(move |base| mates.clone().map(move |mate| (base, mate)))
        .flat_map(|(base, mate)| book.rules_for(base, mate))
        .copied()
}
