//! Checks a plan file's formulas: that they form trees, and that each pair gives its child.

use std::collections::{HashMap, HashSet};

use super::claim::Claim;
use super::syntax::Place;
use super::syntax::Severity::{Error, Warning};
use super::{CheckedPlanFile, Formula, WrittenMonster};
use crate::domain::deadline::Deadline;
use crate::domain::game::{Couple, Rulebook, Side, SpeciesIx};
use crate::domain::names::list;
use crate::domain::pedigree;
use crate::domain::stable::Sex;

/// How many lines of a loop are named.
const NAMED_LINES: usize = 20;

/// The least plus that a monster has, by what the file says and by how it is bred.
#[derive(Clone, Copy)]
pub(super) struct LeastPlus {
    pub usual: u8,
    /// What it is if every breed goes over the link, where the mate's plus is not inherited.
    pub linked: u8,
}

pub(super) fn is_of(book: &Rulebook, species: SpeciesIx, kind: Side) -> bool {
    kind == Side::Species(species) || kind == Side::Family(book[species].family)
}

impl CheckedPlanFile {
    pub(super) fn check(&mut self, book: &Rulebook, deadline: &Deadline) {
        let is_parent = self.check_parents(book);
        let bred_by = self.check_children();
        self.check_loops(&bred_by);
        self.check_unused(&is_parent, &bred_by);
        self.check_whole(&is_parent);
        self.check_wanted_skills(book);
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
            let extra = self.check_pair(book, formula, higher, &bred_by);
            self.check_levels(book, formula, higher.usual.saturating_add(extra), bonus);
            let gained = |plus: u8| plus.saturating_add(bonus).min(book.birth.max_plus);
            let child = &mut least[formula.child];
            *child = LeastPlus {
                usual: child.usual.max(gained(higher.usual)),
                linked: child.linked.max(gained(base.linked)),
            };
        }
    }

    /// Reports a parent that is used again, and two of one sex. Gives whether each monster is a parent.
    fn check_parents(&mut self, book: &Rulebook) -> Vec<bool> {
        let mut last_index: HashMap<(String, Option<Sex>), u32> = HashMap::new();
        for WrittenMonster { spec, .. } in &self.monsters {
            let last = last_index.entry((spec.kind.clone(), spec.sex)).or_default();
            *last = spec.index.max(*last);
        }
        let mut used_on: Vec<Option<usize>> = vec![None; self.monsters.len()];
        for Formula { parents: [base, mate], places, .. } in self.formulas.clone() {
            let [base_place, mate_place, _] = places;
            for (parent, place) in [(base, base_place), (mate, mate_place)] {
                let is_own_mate = base == mate && place == mate_place;
                if let Some(line) = used_on[parent].replace(place.line)
                    && (book.birth.consumes_parents || is_own_mate)
                {
                    let spec = &self.monsters[parent].spec;
                    let message = format!(
                        "{spec} is already used on line {line}; a second one needs its own index, such as /{}",
                        last_index[&(spec.kind.clone(), spec.sex)] + 1
                    );
                    self.report(place, Error, message);
                }
            }
            if let Some(sex) = self.monsters[base].spec.sex.filter(|_| book.has_sexes())
                && self.monsters[mate].spec.sex == Some(sex)
            {
                self.report(mate_place, Error, format!("both parents are {sex}"));
            }
        }
        used_on.iter().map(Option::is_some).collect()
    }

    /// Reports a monster that is bred again. Gives the last formula that breeds each monster.
    fn check_children(&mut self) -> Vec<Option<Formula>> {
        let mut bred_by: Vec<Option<Formula>> = vec![None; self.monsters.len()];
        for formula in self.formulas.clone() {
            if let Some(earlier) = bred_by[formula.child].replace(formula) {
                let spec = &self.monsters[formula.child].spec;
                let message = format!("{spec} is already bred on line {}", earlier.child_place().line);
                self.report(formula.child_place(), Error, message);
            }
        }
        bred_by
    }

    fn check_loops(&mut self, bred_by: &[Option<Formula>]) {
        let parents_by =
            |formula: &Option<Formula>| formula.map_or([None; 2], |formula| formula.parents.map(Some));
        for members in pedigree::loops(&Vec::from_iter(bred_by.iter().map(parents_by))) {
            let places =
                Vec::from_iter(members.iter().filter_map(|&member| Some(bred_by[member]?.child_place())));
            let lines = list(places.iter().take(NAMED_LINES).map(|place| place.line.to_string()), "and");
            let word = if places.len() > 1 { "lines" } else { "line" };
            let spec = &self.monsters[members[0]].spec;
            self.report(
                places[0],
                Error,
                format!("{spec} is its own ancestor, in a loop through {word} {lines}"),
            );
        }
    }

    fn check_unused(&mut self, is_parent: &[bool], bred_by: &[Option<Formula>]) {
        let results = self.notes.results.clone();
        for monster in (0..self.monsters.len()).filter(|&monster| {
            !is_parent[monster] && bred_by[monster].is_none() && !results.contains(&monster)
        }) {
            let spec = &self.monsters[monster].spec;
            let message = format!("{spec} is named, but is in no formula; its sex and index must match");
            self.report(self.monsters[monster].place, Warning, message);
        }
    }

    /// Warns of a file with no formula, and of a bred monster that leads nowhere.
    fn check_whole(&mut self, is_parent: &[bool]) {
        if self.monsters.is_empty() && self.bad_lines.is_empty() {
            return self.report(Place { line: 1, column: 1 }, Warning, "the file has no formula".into());
        }
        let mut ends =
            Vec::from_iter(self.formulas.iter().copied().filter(|formula| !is_parent[formula.child]));
        ends.retain(|formula| !self.notes.results.contains(&formula.child));
        if self.notes.results.is_empty() {
            let result = ends.pop();
            ends.retain(|formula| result.is_some_and(|result| result.child != formula.child));
        }
        let bred: HashSet<usize> = self.formulas.iter().map(|formula| formula.child).collect();
        let first_parents =
            (0..self.monsters.len()).filter(|monster| is_parent[*monster] && !bred.contains(monster));
        let namesakes: HashMap<String, usize> =
            first_parents.map(|monster| (self.monsters[monster].spec.kind.clone(), monster)).collect();
        for formula in ends {
            let spec = &self.monsters[formula.child].spec;
            let mut message = format!("{spec} is bred but never used, so the plan falls in two");
            if let Some(&namesake) = namesakes.get(&spec.kind) {
                let WrittenMonster { spec, place, .. } = &self.monsters[namesake];
                message += &format!(
                    "; {spec} on line {} is another monster, unless its sex and index match",
                    place.line
                );
            }
            self.report(formula.child_place(), Warning, message);
        }
    }

    /// Puts each formula after those of its parents, and else keeps the file's order.
    fn order_formulas(&mut self) {
        let mut bred_by = vec![None; self.monsters.len()];
        for (position, formula) in self.formulas.iter().enumerate() {
            bred_by[formula.child].get_or_insert(position);
        }
        let mut is_seen = vec![false; self.formulas.len()];
        let mut waiting: Vec<(usize, bool)> =
            (0..self.formulas.len()).rev().map(|position| (position, false)).collect();
        let mut ordered = Vec::new();
        while let Some((position, are_parents_listed)) = waiting.pop() {
            let formula = self.formulas[position];
            if are_parents_listed {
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

    /// The species of the parents that a formula names, unless one is a family.
    fn couple(&self, formula: Formula) -> Option<Couple> {
        match formula.parents.map(|parent| self.monsters[parent].kind) {
            [Some(Side::Species(base)), Some(Side::Species(mate))] => Some(Couple::new([base, mate])),
            _ => None,
        }
    }

    /// Gives the most that the rules add to the child's plus.
    fn check_pair(
        &mut self,
        book: &Rulebook,
        formula: Formula,
        plus: LeastPlus,
        bred_by: &[Option<Formula>],
    ) -> u8 {
        let monsters =
            [formula.parents[0], formula.parents[1], formula.child].map(|monster| &self.monsters[monster]);
        let [Some(base), Some(mate), Some(child)] = monsters.map(|monster| monster.kind) else { return 0 };
        let claim = Claim {
            book,
            bases: book.members(base),
            mates: book.members(mate),
            child,
            child_plus: monsters[2].spec.plus,
            grandparents: formula.parents.map(|parent| self.couple(bred_by[parent]?)),
            names: monsters.map(|monster| monster.spec.kind.as_str()),
        };
        let extra = claim.extra_plus(plus.usual);
        if let Some((severity, message)) = claim.verdict(plus) {
            self.report(formula.child_place(), severity, message);
        }
        extra
    }

    /// Warns if a child has more plus than parents give it at the lowest level, and says what that takes.
    fn check_levels(&mut self, book: &Rulebook, formula: Formula, inherited: u8, usual_bonus: u8) {
        let wanted = self.monsters[formula.child].spec.plus;
        let needed = wanted.saturating_sub(inherited);
        if needed <= usual_bonus || wanted > book.birth.max_plus {
            return;
        }
        let tiers = &book.birth.plus_bonuses;
        let tier = tiers.iter().find(|tier| tier.bonus >= needed).or(tiers.last());
        let level_sum = tier.map_or(0, |tier| tier.level_sum);
        let bonus = tier.map_or(0, |tier| tier.bonus);
        let mut message = format!("+{wanted} needs the parents' levels to add up to {level_sum} or more");
        if bonus < needed {
            message += &format!(", and one of them to be +{} or more", wanted - bonus);
        }
        self.report(formula.child_place(), Warning, message);
    }
}
