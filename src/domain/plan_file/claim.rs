//! Whether the pair of one formula gives its child, and if not, why.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::check::{LeastPlus, is_of};
use super::syntax::Severity::{self, Error, Warning};
use crate::domain::breeding::{Pair, extra_plus, outcomes};
use crate::domain::game::{Couple, Rule, Rulebook, Side, SpeciesIx};
use crate::domain::names::list;

/// How many exceptions of a family are named.
const NAMED_EXCEPTIONS: usize = 12;

/// What a formula says: that one of these bases and one of these mates give such a child.
pub(super) struct Claim<'a> {
    pub book: &'a Rulebook,
    pub bases: Vec<SpeciesIx>,
    pub mates: Vec<SpeciesIx>,
    pub child: Side,
    /// The plus that the file gives the child, which its parents' levels may have earned.
    pub child_plus: u8,
    /// As far as the file breeds the parents.
    pub grandparents: [Option<Couple>; 2],
    /// What the file calls the base, the mate and the child.
    pub names: [&'a str; 3],
}

impl Claim<'_> {
    fn pairs(&self, plus: u8, link: bool) -> impl Iterator<Item = Pair> {
        let pair = move |parents: [SpeciesIx; 2]| {
            let pair = Pair::of_species(self.book, parents, plus, link);
            Pair { child_plus: pair.child_plus.max(self.child_plus), grandparents: self.grandparents, ..pair }
        };
        self.bases.iter().flat_map(move |&base| self.mates.iter().map(move |&mate| pair([base, mate])))
    }

    fn holds_for(&self, pair: Pair) -> bool {
        outcomes(self.book, pair).iter().any(|outcome| is_of(self.book, outcome.species, self.child))
    }

    pub fn extra_plus(&self, plus: u8) -> u8 {
        let Side::Species(child) = self.child else { return 0 };
        self.pairs(plus, false).map(|pair| extra_plus(self.book, pair, child)).max().unwrap_or(0)
    }

    /// Whether a rule gives the child if the parents that the file does not breed have the right descent.
    fn may_hold_by_descent(&self) -> bool {
        let fits = |sides: [Side; 2]| {
            sides.into_iter().zip(self.grandparents).all(|(side, known)| matches!(side, Side::ChildOf(couple) if known.is_none_or(|known| known == couple)))
        };
        let gives_it = |rule: &Rule| {
            is_of(self.book, rule.offspring, self.child)
                && (fits([rule.base, rule.mate]) || fits([rule.mate, rule.base]))
        };
        self.book.rules.iter().any(gives_it)
    }

    fn holds(&self, plus: u8, link: bool) -> bool {
        self.pairs(plus, link).any(|pair| self.holds_for(pair))
    }

    /// The least plus in a range at which it holds. A child changes only at a rule's gate, so only those are tried.
    fn least_plus_in(&self, range: RangeInclusive<u8>) -> Option<u8> {
        let bonus = self.book.birth.plus_bonus(2 * u16::from(self.book.birth.min_level));
        let gates = self
            .book
            .rules
            .iter()
            .flat_map(|rule| [rule.min_plus, rule.min_child_plus.saturating_sub(bonus)]);
        let gates = gates.chain([*range.start()]);
        let gates: BTreeSet<u8> = gates.filter(|gate| range.contains(gate)).collect();
        gates.into_iter().find(|&gate| self.holds(gate, false) || self.holds(gate, true))
    }

    fn children(&self, pair: Pair) -> impl Iterator<Item = &str> {
        outcomes(self.book, pair).into_iter().map(|outcome| self.book[outcome.species].name.as_str())
    }

    /// `None` if it holds for every pair.
    pub fn verdict(&self, least: LeastPlus) -> Option<(Severity, String)> {
        let plus = least.usual;
        if self.holds(plus, false) {
            return Some((Warning, self.exceptions(plus)?));
        }
        let [_, _, child] = self.names;
        let actual = self.actual_children(plus);
        Some(if self.holds(plus, true) {
            (Warning, format!("this needs the link cable; without it, {actual}"))
        } else if self.may_hold_by_descent() {
            (
                Warning,
                format!("{child} needs the right four grandparents, and the file does not show all of them"),
            )
        } else if self.least_plus_in(least.linked..=plus).is_some() {
            let advice = "this needs earlier breeds over the link cable, to keep the plus low";
            (Warning, format!("{advice}; at +{plus}, {actual}"))
        } else if let Some(gate) = self.least_plus_in(plus..=self.book.birth.max_plus) {
            (Error, format!("{child} needs a parent of +{gate} or more; at +{plus}, {actual}"))
        } else if self.least_plus_in(0..=plus).is_some() {
            (Error, format!("at +{plus}, {actual}; {child} needs parents with less plus"))
        } else {
            (Error, format!("{actual}, not {child}"))
        })
    }

    /// Such as `Slime + Dracky gives WingSlime`.
    fn actual_children(&self, plus: u8) -> String {
        let [base, mate, _] = self.names;
        let children: BTreeSet<&str> = self.pairs(plus, false).flat_map(|pair| self.children(pair)).collect();
        if children.is_empty() {
            return format!("{base} + {mate} gives nothing");
        }
        format!("{base} + {mate} gives {}", list(children.iter().take(NAMED_EXCEPTIONS), "or"))
    }

    /// Names the members of a family for which it does not hold, if there are any.
    fn exceptions(&self, plus: u8) -> Option<String> {
        let failing: Vec<Pair> = self.pairs(plus, false).filter(|&pair| !self.holds_for(pair)).collect();
        if failing.is_empty() {
            return None;
        }
        let describe = |&pair: &Pair| {
            let base = (self.bases.len() > 1).then_some(pair.base);
            let mate = (self.mates.len() > 1).then_some(pair.mate);
            let varying =
                Vec::from_iter(base.into_iter().chain(mate).map(|parent| self.book[parent].name.as_str()));
            format!("{} gives {}", varying.join(" + "), list(self.children(pair), "or"))
        };
        let more = (failing.len() > NAMED_EXCEPTIONS)
            .then(|| format!("{} more differ", failing.len() - NAMED_EXCEPTIONS));
        let exceptions = list(failing.iter().take(NAMED_EXCEPTIONS).map(describe).chain(more), "and");
        let [base, mate, _] = self.names;
        let whole = match (self.bases.len(), self.mates.len()) {
            (_, 1) => format!("members of {base}"),
            (1, _) => format!("members of {mate}"),
            _ => "pairs".into(),
        };
        let total = self.bases.len() * self.mates.len();
        Some(format!("this holds for {} of the {total} {whole}: {exceptions}", total - failing.len()))
    }
}
