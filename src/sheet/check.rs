//! Checks a sheet's formulas: that they form trees, and that each pair gives its child.

use super::{Formula, Sheet};
use crate::breeding::{Pair, outcome};
use crate::deadline::Deadline;
use crate::formats::plan_file::Severity::{Error, Warning};
use crate::model::names::list;
use crate::model::{Rulebook, Side, SpeciesIx};
use crate::pedigree;

/// How many exceptions of a family are named.
const NAMED_EXCEPTIONS: usize = 12;

/// The least plus that a monster has, by what the file says and by how it is bred.
#[derive(Clone, Copy)]
struct LeastPlus {
    usual: u8,
    /// With every breed over the link, which drops the mate's plus.
    linked: u8,
}

pub(super) fn is_of(book: &Rulebook, species: SpeciesIx, kind: Side) -> bool {
    kind == Side::Species(species) || kind == Side::Family(book[species].family)
}

impl Sheet {
    pub(super) fn check(&mut self, book: &Rulebook, deadline: &Deadline) {
        self.check_shape(book);
        self.order_formulas();
        let written = self.monsters.iter().map(|monster| monster.spec.plus);
        let mut least: Vec<LeastPlus> = written.map(|plus| LeastPlus { usual: plus, linked: plus }).collect();
        let bonus = book.birth.plus_bonus(2 * u16::from(book.birth.min_level));
        for formula in self.formulas.clone() {
            if deadline.has_passed() {
                return self.report(
                    formula.places[0],
                    Error,
                    "checking took too long, and stopped here".into(),
                );
            }
            let [base, mate] = formula.parents.map(|parent| least[parent]);
            let higher =
                LeastPlus { usual: base.usual.max(mate.usual), linked: base.linked.max(mate.linked) };
            self.check_pair(book, formula, higher);
            self.check_levels(book, formula, higher.usual, bonus);
            let gained = |plus: u8| plus.saturating_add(bonus).min(book.birth.max_plus);
            let child = &mut least[formula.child];
            *child = LeastPlus {
                usual: child.usual.max(gained(higher.usual)),
                linked: child.linked.max(gained(base.linked)),
            };
        }
    }

    fn check_shape(&mut self, book: &Rulebook) {
        let mut used_on: Vec<Option<usize>> = vec![None; self.monsters.len()];
        let mut bred_by: Vec<Option<Formula>> = vec![None; self.monsters.len()];
        for formula in self.formulas.clone() {
            let Formula { parents: [base, mate], child, places } = formula;
            for (parent, place) in [base, mate].into_iter().zip(places) {
                let is_used_up = book.birth.consumes_parents || base == mate && place == places[1];
                if let Some(line) = used_on[parent].replace(place.line).filter(|_| is_used_up) {
                    let spec = &self.monsters[parent].spec;
                    let message = format!(
                        "{spec} is already used on line {line}; a second one needs its own index, such as /{}",
                        spec.index + 1
                    );
                    self.report(place, Error, message);
                }
            }
            if let Some(earlier) = bred_by[child].replace(formula) {
                let message = format!(
                    "{} is already bred on line {}",
                    self.monsters[child].spec, earlier.places[2].line
                );
                self.report(places[2], Error, message);
            }
            if let Some(sex) =
                self.monsters[base].spec.sex.filter(|&sex| self.monsters[mate].spec.sex == Some(sex))
            {
                self.report(places[1], Error, format!("both parents are {sex}"));
            }
        }
        let parents: Vec<_> =
            bred_by.iter().map(|formula| formula.map_or([None; 2], |it| it.parents.map(Some))).collect();
        for members in pedigree::loops(&parents) {
            let formulas: Vec<Formula> = members.iter().filter_map(|&member| bred_by[member]).collect();
            let lines =
                list(formulas.iter().take(20).map(|formula| formula.places[2].line.to_string()), "and");
            let word = if formulas.len() > 1 { "lines" } else { "line" };
            let message = format!(
                "{} is its own ancestor, in a loop through {word} {lines}",
                self.monsters[members[0]].spec
            );
            self.report(formulas[0].places[2], Error, message);
        }
        for monster in (0..self.monsters.len()).filter(|&it| used_on[it].is_none() && bred_by[it].is_none()) {
            let message = format!(
                "{} is named, but is in no formula; its sex and index must match",
                self.monsters[monster].spec
            );
            self.report(self.monsters[monster].place, Warning, message);
        }
    }

    /// Puts each formula after those of its parents, and else keeps the file's order.
    fn order_formulas(&mut self) {
        let mut bred_by = vec![None; self.monsters.len()];
        self.formulas
            .iter()
            .enumerate()
            .rev()
            .for_each(|(position, formula)| bred_by[formula.child] = Some(position));
        let mut is_seen = vec![false; self.formulas.len()];
        let mut waiting: Vec<(usize, bool)> =
            (0..self.formulas.len()).rev().map(|position| (position, false)).collect();
        let mut ordered = Vec::new();
        while let Some((position, is_ready)) = waiting.pop() {
            let formula = self.formulas[position];
            if is_ready {
                ordered.push(formula);
            } else if !std::mem::replace(&mut is_seen[position], true) {
                waiting.push((position, true));
                waiting.extend(
                    formula.parents.iter().rev().filter_map(|&parent| Some((bred_by[parent]?, false))),
                );
            }
        }
        self.formulas = ordered;
    }

    fn check_pair(&mut self, book: &Rulebook, formula: Formula, plus: LeastPlus) {
        let kinds = [formula.parents[0], formula.parents[1], formula.child]
            .map(|monster| self.monsters[monster].kind);
        let [Some(base_kind), Some(mate_kind), Some(wanted)] = kinds else { return };
        let (bases, mates) = (book.members(base_kind), book.members(mate_kind));
        let pairs: Vec<_> =
            bases.iter().flat_map(|&base| mates.iter().map(move |&mate| (base, mate))).collect();
        let gives = |&(base, mate): &(SpeciesIx, SpeciesIx), plus, link| {
            outcome(book, Pair { base, mate, plus, link }).species
        };
        let holds = |plus, link| pairs.iter().any(|pair| is_of(book, gives(pair, plus, link), wanted));
        let [base, mate, child] =
            [formula.parents[0], formula.parents[1], formula.child].map(|it| &self.monsters[it].spec.kind);
        let mut actual: Vec<&String> =
            pairs.iter().map(|pair| &book[gives(pair, plus.usual, false)].name).collect();
        actual.sort();
        actual.dedup();
        let actual = format!(
            "{base} + {mate} gives {}",
            if actual.is_empty() {
                "nothing".into()
            } else {
                list(actual.iter().take(NAMED_EXCEPTIONS), "or")
            }
        );
        // A child changes only at a gate.
        let gate_in = |range: std::ops::RangeInclusive<u8>| {
            let gates = book
                .rules
                .iter()
                .map(|rule| rule.min_plus)
                .chain([*range.start()])
                .filter(|gate| range.contains(gate));
            gates
                .collect::<std::collections::BTreeSet<u8>>()
                .into_iter()
                .find(|&gate| holds(gate, false) || holds(gate, true))
        };

        let (severity, message) = if holds(plus.usual, false) {
            let failing: Vec<_> =
                pairs.iter().filter(|pair| !is_of(book, gives(pair, plus.usual, false), wanted)).collect();
            let named = failing.iter().take(NAMED_EXCEPTIONS).map(|&pair| {
                let varying =
                    [(&bases, pair.0), (&mates, pair.1)].into_iter().filter(|(all, _)| all.len() > 1);
                let names: Vec<&str> = varying.map(|(_, species)| book[species].name.as_str()).collect();
                format!("{} gives {}", names.join(" + "), book[gives(pair, plus.usual, false)].name)
            });
            let more = (failing.len() > NAMED_EXCEPTIONS)
                .then(|| format!("{} more differ", failing.len() - NAMED_EXCEPTIONS));
            let whole = match (bases.len(), mates.len()) {
                _ if failing.is_empty() => return,
                (_, 1) => format!("members of {base}"),
                (1, _) => format!("members of {mate}"),
                _ => "pairs".into(),
            };
            let exceptions = list(named.chain(more), "and");
            (
                Warning,
                format!(
                    "this holds for {} of the {} {whole}: {exceptions}",
                    pairs.len() - failing.len(),
                    pairs.len()
                ),
            )
        } else if holds(plus.usual, true) {
            (Warning, format!("this needs the link cable; without it, {actual}"))
        } else if gate_in(plus.linked..=plus.usual).is_some() {
            (
                Warning,
                format!(
                    "this needs earlier breeds over the link cable, to keep the plus low; at +{}, {actual}",
                    plus.usual
                ),
            )
        } else if let Some(gate) = gate_in(plus.usual..=book.birth.max_plus) {
            (Error, format!("{child} needs a parent of +{gate} or more; at +{}, {actual}", plus.usual))
        } else if gate_in(0..=plus.usual).is_some() {
            (Error, format!("at +{}, {actual}; {child} needs parents with less plus", plus.usual))
        } else {
            (Error, format!("{actual}, not {child}"))
        };
        self.report(formula.places[2], severity, message);
    }

    fn check_levels(&mut self, book: &Rulebook, formula: Formula, inherited: u8, usual_bonus: u8) {
        let wanted = self.monsters[formula.child].spec.plus;
        let needed = wanted.saturating_sub(inherited);
        if needed <= usual_bonus || wanted > book.birth.max_plus {
            return;
        }
        let steps = &book.birth.plus_bonuses;
        let (sum, bonus) = steps
            .iter()
            .find(|step| step.bonus >= needed)
            .or(steps.last())
            .map_or((0, 0), |it| (it.level_sum, it.bonus));
        let parent = if bonus < needed {
            format!(", and one of them to be +{} or more", wanted - bonus)
        } else {
            String::new()
        };
        self.report(
            formula.places[2],
            Warning,
            format!("+{wanted} needs the parents' levels to add up to {sum} or more{parent}"),
        );
    }
}
