//! Ambiguous pairs, rules that do nothing, and species that cannot be had.

use std::collections::BTreeMap;

use super::breeding::lookup::offspring_rules;
use super::breeding::{Breeder, Group, Pair, Recipe, outcome, recipes, unwillingness};
use super::deadline::Deadline;
use super::game::draft::{Draft, SideDraft};
use super::game::{Couple, Formula, OffspringRule, Rule, RuleIx, Rulebook, Side, SpeciesIx};

#[derive(Debug, Default)]
pub struct Audit {
    pub ambiguous: Vec<Ambiguity>,
    pub empty: Vec<Flaw>,
    pub overridden: Vec<Flaw>,
    pub unreachable: Vec<SpeciesIx>,
}

/// A pair for which the source names several children.
#[derive(Debug, Clone)]
pub struct Ambiguity {
    pub pair: Pair,
    /// The child that the game gives is first.
    pub children: Vec<SpeciesIx>,
}

/// A rule or a formula that never gives its child.
#[derive(Debug, Clone)]
pub struct Flaw {
    /// `None` for a doubtful formula, and in a natural game.
    pub rule: Option<RuleIx>,
    pub offspring: SpeciesIx,
    pub description: String,
}

/// The pairs that a rule is written for, at the least plus that it asks.
fn pairs(book: &Rulebook, rule: Rule) -> impl Iterator<Item = Pair> {
    let mates = book.members(rule.mate);
    let pair = move |parents: [SpeciesIx; 2]| {
        let pair = Pair::of_species(book, parents, rule.min_plus, rule.link);
        Pair { child_plus: pair.child_plus.max(rule.min_child_plus), ..pair }
    };
    book.members(rule.base)
        .into_iter()
        .flat_map(move |base| mates.clone().into_iter().map(move |mate| pair([base, mate])))
}

/// The rules that a formula would make. Parents that the game lacks are left out.
fn rules_of(book: &Rulebook, offspring: SpeciesIx, formula: &Formula) -> Vec<Rule> {
    let side = |text: &String| match SideDraft::parse(text.into()) {
        SideDraft::Species(name) => book.names.species.get(&name.text).map(Side::Species),
        SideDraft::Family(name) => book.names.families.get(&name.text).map(Side::Family),
        SideDraft::ChildOf(parents) => {
            let [one, other] = parents.map(|name| book.names.species.get(&name.text));
            Some(Side::ChildOf(Couple::new([one?, other?])))
        }
    };
    let with_base = |base| {
        formula.mate.iter().filter_map(side).map(move |mate| Rule {
            base,
            mate,
            min_plus: formula.min_plus,
            link: false,
            min_child_plus: 0,
            extra_plus: 0,
            rank: None,
            base_sex: None,
            offspring,
        })
    };
    formula.base.iter().filter_map(side).flat_map(with_base).collect()
}

impl Audit {
    fn doubtful_formulas(&mut self, book: &Rulebook, deadline: &Deadline) -> Option<()> {
        let mut rivals: BTreeMap<_, Vec<SpeciesIx>> = BTreeMap::new();
        for offspring in book.current_species() {
            for formula in &book[offspring].notes.doubtful {
                let rules = rules_of(book, offspring, formula);
                if rules.is_empty() {
                    let description = format!("a formula for {} lacks a parent", book[offspring].name);
                    self.empty.push(Flaw { rule: None, offspring, description });
                }
                let with_pairs = |rule| pairs(book, rule).map(move |pair| (rule, pair));
                for (rival, pair) in rules.into_iter().flat_map(with_pairs) {
                    let in_force = outcome(book, pair);
                    // Where a more specific rule decides, the doubt changes nothing.
                    let is_as_specific = |rule: Rule| {
                        (rule.base, rule.mate, rule.min_plus) == (rival.base, rival.mate, rival.min_plus)
                    };
                    if in_force.species != offspring
                        && in_force.rule.is_some_and(|rule| is_as_specific(book[rule]))
                    {
                        let children = rivals
                            .entry((pair.base, pair.mate, pair.plus))
                            .or_insert_with(|| vec![in_force.species]);
                        if !children.contains(&offspring) {
                            children.push(offspring);
                        }
                    }
                    if deadline.has_passed() {
                        return None;
                    }
                }
            }
        }
        let ambiguity = |((base, mate, plus), children)| Ambiguity {
            pair: Pair::of_species(book, [base, mate], plus, false),
            children,
        };
        self.ambiguous = rivals.into_iter().map(ambiguity).collect();
        Some(())
    }

    fn synthesis_rules(&mut self, book: &Rulebook, deadline: &Deadline) -> Option<()> {
        for (position, (&rule, written)) in book.rules.iter().zip(Draft::of(book).rules).enumerate() {
            let own = Some(RuleIx::new(position));
            let flaw = |why: &str| Flaw {
                rule: own,
                offspring: rule.offspring,
                description: format!("{} = {}: {why}", written.pair(), written.offspring.text),
            };
            let has_members = |side: Side| Group::of_side(side, rule.rank).is_within(book, |_| true);
            if !has_members(rule.base) || !has_members(rule.mate) {
                self.empty.push(flaw(if rule.rank.is_some() {
                    "the family has no member of that rank"
                } else {
                    "the family has no member"
                }));
            } else if rule.min_plus.max(rule.min_child_plus) > book.birth.max_plus {
                self.empty.push(flaw("no monster reaches that plus"));
            } else if book.has_ordered_pairs()
                && pairs(book, rule).all(|pair| outcome(book, pair).rule != own)
            {
                self.overridden.push(flaw("other rules decide all of its pairs"));
            }
            if deadline.has_passed() {
                return None;
            }
        }
        Some(())
    }

    fn natural_rules(&mut self, book: &Rulebook, deadline: &Deadline) -> Option<()> {
        for placed in offspring_rules(book) {
            if deadline.has_passed() {
                return None;
            }
            let mother = placed.breeder(book);
            let rule = placed.rule;
            let (Some(mate), Some(offspring)) = (rule.mate(), rule.child()) else { continue };
            let (list, why) = match hindrance(book, mother, rule) {
                Some(Hindrance::Sex) => (&mut self.empty, "the mate has no caste of a fitting sex"),
                Some(Hindrance::Unwilling) => (&mut self.overridden, "the two never mate"),
                None => continue,
            };
            let [own, mate, child] = [mother.species, mate, offspring].map(|species| &book[species].name);
            list.push(Flaw {
                rule: None,
                offspring,
                description: format!("{own} ({}) + {mate} = {child}: {why}", mother.caste.name),
            });
        }
        Some(())
    }
}

/// Why a rule of a natural game never finds its mate.
enum Hindrance {
    Sex,
    Unwilling,
}

fn hindrance(book: &Rulebook, mother: Breeder<'_>, rule: &OffspringRule) -> Option<Hindrance> {
    let fits = |&mate: &Breeder<'_>| mother.rules(Some(mate)).any(|candidate| std::ptr::eq(candidate, rule));
    let mut mates = Breeder::all(book, rule.mate()?).filter(fits).peekable();
    if mates.peek().is_none() {
        return Some(Hindrance::Sex);
    }
    mates.all(|mate| unwillingness([mother, mate]).is_some()).then_some(Hindrance::Unwilling)
}

/// A way to breed a species.
struct Way {
    parents: [Group; 2],
    child: SpeciesIx,
}

fn natural_ways(book: &Rulebook, deadline: &Deadline) -> Option<Vec<Way>> {
    let mut ways = Vec::new();
    for placed in offspring_rules(book) {
        if deadline.has_passed() {
            return None;
        }
        let mother = placed.breeder(book);
        let rule = placed.rule;
        if let Some(child) = rule.child()
            && hindrance(book, mother, rule).is_none()
        {
            ways.push(Way {
                parents: [mother.species, rule.mate().unwrap_or(mother.species)].map(Group::only),
                child,
            });
        }
    }
    Some(ways)
}

/// The species to which no catch leads, at any plus and over the link. A game without habitats has none.
fn unreachable(book: &Rulebook, deadline: &Deadline) -> Option<Vec<SpeciesIx>> {
    let way_of = |recipe: Recipe| Way { parents: [recipe.bases, recipe.mates], child: recipe.offspring };
    let mut unused_ways = match book.has_castes() {
        false => recipes(book).into_iter().map(way_of).collect(),
        true => natural_ways(book, deadline)?,
    };
    let mut is_reached: Vec<bool> =
        book.species.iter().map(|species| book.habitats.is_empty() || !species.found_in.is_empty()).collect();
    loop {
        let before = unused_ways.len();
        unused_ways.retain(|Way { parents, child }| {
            let has_member = |group: &Group| group.is_within(book, |member| is_reached[member.get()]);
            let is_done = is_reached[child.get()] || parents.iter().all(has_member);
            is_reached[child.get()] = is_done;
            !is_done
        });
        if unused_ways.len() == before {
            return Some(book.current_species().filter(|species| !is_reached[species.get()]).collect());
        }
        if deadline.has_passed() {
            return None;
        }
    }
}

/// `None` if the deadline passes.
pub fn audit(book: &Rulebook, deadline: &Deadline) -> Option<Audit> {
    let mut audit = Audit { unreachable: unreachable(book, deadline)?, ..Audit::default() };
    audit.doubtful_formulas(book, deadline)?;
    audit.synthesis_rules(book, deadline)?;
    audit.natural_rules(book, deadline)?;
    Some(audit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::planner::tests::patient;
    use crate::testing::fortress_with;

    #[test]
    fn a_hybrid_whose_parents_never_mate_is_unreachable() {
        let has_no_way = |mate: &str| {
            let mut draft = Draft::of(&fortress_with(&format!(
                "[CREATURE:DAM][FEMALE][OFFSPRING:SIRE:CROSS:1:1:1:1][CREATURE:SIRE]{mate}[CREATURE:CROSS][MALE]"
            )));
            draft.habitats = vec!["Wild".into()];
            for species in &mut draft.species {
                species.found_in =
                    Vec::from_iter((species.name.text != "CROSS").then(|| ("Wild".into(), None)));
            }
            let book = Rulebook::new(&draft).unwrap();
            audit(&book, &patient()).unwrap().unreachable == [book.names.species.find("CROSS").unwrap()]
        };
        assert_eq!(["[MALE]", "[MALE][IMPOTENT:DAM]", "[FEMALE]"].map(has_no_way), [false, true, true]);
    }

    #[test]
    fn natural_rules_stop_at_the_deadline() {
        let passed = Deadline::new(std::time::Duration::ZERO, Default::default());
        assert!(Audit::default().natural_rules(&fortress_with(""), &passed).is_none());
    }
}
