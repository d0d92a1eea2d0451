//! The recipes of a game of ordered pairs. No two of them overlap.
//!
//! A written rule is not a recipe, because a more specific rule may take some of its pairs away.
//! Recipes are found by asking [`outcome`], once for each class of mates that a base's rules can
//! tell apart, so their number follows the rules and not the square of the species.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Group, Link, Recipe};
use crate::domain::breeding::outcome::{Pair, outcome, rules_by_precedence};
use crate::domain::game::{Rule, Rulebook, Side, SpeciesIx};

/// A child, and the conditions under which a pair gives it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Case {
    offspring: SpeciesIx,
    link: Link,
    min_plus: u8,
    max_plus: u8,
    min_child_plus: u8,
    max_child_plus: u8,
    extra_plus: u8,
}

pub(super) fn recipes(book: &Rulebook) -> Vec<Recipe> {
    let mut named_mates: HashMap<Side, Vec<SpeciesIx>> = HashMap::default();
    for rule in &book.rules {
        if let Side::Species(mate) = rule.mate {
            named_mates.entry(rule.base).or_default().push(mate);
        }
    }
    // Bases with the same case and the same mates share a recipe. The map's order becomes that of the recipes.
    let mut bases: BTreeMap<(Case, Group), Vec<SpeciesIx>> = BTreeMap::new();
    for base in book.current_species() {
        let sides = [Side::Species(base), Side::Family(book[base].family)];
        let mut named: Vec<_> =
            sides.iter().filter_map(|side| named_mates.get(side)).flatten().copied().collect();
        named.sort_by_key(|&mate| (book[mate].family, mate));
        named.dedup();
        for (case, mates) in mates_by_case(book, base, &named) {
            bases.entry((case, mates)).or_default().push(base);
        }
    }
    let recipe = |((case, mates), bases): ((Case, Group), Vec<SpeciesIx>)| Recipe {
        bases: Group::of(book, bases),
        mates,
        offspring: case.offspring,
        plus: case.min_plus..=case.max_plus,
        child_plus: case.min_child_plus..=case.max_child_plus,
        extra_plus: case.extra_plus,
        link: case.link,
        base_sex: None,
    };
    bases.into_iter().map(recipe).collect()
}

/// The mates with which a base gives each case. `named` holds the mates that the base's rules single out, sorted by family.
fn mates_by_case(book: &Rulebook, base: SpeciesIx, mut named: &[SpeciesIx]) -> HashMap<Case, Group> {
    let mut groups: HashMap<Case, Group> = HashMap::default();
    for family in book.current_families() {
        let (named_here, named_later) =
            named.split_at(named.partition_point(|&mate| book[mate].family <= family));
        named = named_later;
        // All members that no rule names behave alike, so one of them stands for the family.
        let ordinary = book[family].members.iter().find(|mate| named_here.binary_search(mate).is_err());
        let usual = ordinary.map_or_else(Vec::new, |&mate| cases(book, base, mate));
        for case in &usual {
            groups.entry(*case).or_default().families.push(family);
        }
        for &mate in named_here {
            let own = cases(book, base, mate);
            for case in own.iter().filter(|case| !usual.contains(case)) {
                groups.entry(*case).or_default().species.push(mate);
            }
            for case in usual.iter().filter(|case| !own.contains(case)) {
                groups.entry(*case).or_default().except.push(mate);
            }
        }
    }
    for group in groups.values_mut() {
        group.species.sort();
        group.except.sort();
    }
    groups
}

/// The pluses from which a pair's child may change, in ascending order from 0.
fn gates(book: &Rulebook, pair: Pair, gate: fn(Rule) -> u8) -> Vec<u8> {
    let mut gates: Vec<u8> = rules_by_precedence(book, pair).map(|rule| gate(book[rule])).collect();
    gates.retain(|&gate| gate <= book.birth.max_plus);
    gates.push(0);
    gates.sort();
    gates.dedup();
    gates
}

/// What a pair gives at each of its parents' gates. The cases have no limits on the child's plus yet.
fn cases_by_plus(book: &Rulebook, pair: Pair, gates: &[u8]) -> Vec<Case> {
    let mut spans: Vec<Case> = Vec::new();
    for &plus in gates {
        let born = outcome(book, Pair { plus, ..pair });
        let extra_plus = born.rule.map_or(0, |rule| book[rule].extra_plus);
        match spans.last_mut() {
            Some(last) if (last.offspring, last.extra_plus) == (born.species, extra_plus) => continue,
            Some(last) => last.max_plus = plus - 1,
            None => {}
        }
        spans.push(Case {
            offspring: born.species,
            link: Link::Either,
            min_plus: plus,
            max_plus: u8::MAX,
            min_child_plus: 0,
            max_child_plus: u8::MAX,
            extra_plus,
        });
    }
    spans
}

/// What a pair gives at every plus of the parents and of the child, with and without the link.
fn cases(book: &Rulebook, base: SpeciesIx, mate: SpeciesIx) -> Vec<Case> {
    let pair = Pair::of_species(book, [base, mate], 0, false);
    let parent_gates = gates(book, pair, |rule| rule.min_plus);
    let child_gates = gates(book, pair, |rule| rule.min_child_plus);
    let [local, linked] = [false, true].map(|link| {
        let at_gate = |&child_plus: &u8| {
            (child_plus, cases_by_plus(book, Pair { child_plus, link, ..pair }, &parent_gates))
        };
        let mut bands = Vec::from_iter(child_gates.iter().map(at_gate));
        bands.dedup_by(|(_, later), (_, earlier)| later == earlier);
        let ends = bands.iter().skip(1).map(|(next_gate, _)| next_gate - 1).chain([u8::MAX]);
        let limited = bands.iter().zip(ends).flat_map(|(&(min_child_plus, ref cases), max_child_plus)| {
            cases.iter().map(move |&case| Case { min_child_plus, max_child_plus, ..case })
        });
        Vec::from_iter(limited)
    });
    let link_only = linked.iter().filter(|case| !local.contains(case));
    let link_only = link_only.map(|&case| Case { link: Link::Only, ..case });
    let local = local.iter().map(|&case| match linked.contains(&case) {
        true => case,
        false => Case { link: Link::Never, ..case },
    });
    local.chain(link_only).collect()
}
