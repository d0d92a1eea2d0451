//! Reads and writes the entries of a species' `bred_from`.

use std::collections::BTreeMap;

use toml_writer::ToTomlValue;

use super::fields::Field;
use super::write::inline;
use crate::domain::game::draft::{Draft, Name, RuleDraft, SideDraft, Terms};
use crate::domain::game::ranges::{MAX_FAMILIES, MAX_RULES, MAX_SPECIES};
use crate::domain::game::{ChildRules, Rule, Rulebook, Side};
use crate::domain::stable::Sex;

/// Adds a rule for each combination of the entry's alternatives.
pub fn read(draft: &mut Draft, entry: Field<'_>, offspring: &Name) {
    let keys = ["base", "mate", "min_plus", "link", "min_child_plus", "extra_plus", "rank", "base_sex"];
    let Some(table) = entry.table(&keys) else { return };
    let [bases, mates] = ["base", "mate"].map(|key| -> Vec<SideDraft> {
        let Some(field) = table.require(key) else { return Vec::new() };
        if field.items(usize::MAX).is_empty() {
            field.must::<()>("name at least one species or family");
        }
        field.names(MAX_SPECIES + MAX_FAMILIES).into_iter().map(SideDraft::parse).collect()
    });
    let plus = |key: &'static str| table.number(key, 0..=u8::MAX).unwrap_or(0);
    let min_plus = plus("min_plus");
    let link = table.flag("link").unwrap_or(false);
    let terms = Terms {
        min_child_plus: plus("min_child_plus"),
        extra_plus: plus("extra_plus"),
        rank: table.get("rank").and_then(Field::name).map(|name| name.text),
        base_sex: table
            .get("base_sex")
            .and_then(|field| field.one_of(&[Sex::Male, Sex::Female], Sex::as_str)),
        is_offered: draft.mechanics.child == ChildRules::Offer,
    };
    if draft.rules.len() + bases.len() * mates.len() > MAX_RULES {
        entry.must::<()>(format!("not take the game past {MAX_RULES} rules"));
        return;
    }
    for base in &bases {
        draft.rules.extend(mates.iter().map(|mate| RuleDraft {
            base: base.clone(),
            mate: mate.clone(),
            min_plus,
            link,
            terms: terms.clone(),
            offspring: offspring.clone(),
        }));
    }
}

/// Folds the rules for one offspring into alternatives: bases with the same mates and terms share an entry.
pub fn entries(book: &Rulebook, rules: &[Rule]) -> Vec<String> {
    let mut mates_by_base: BTreeMap<_, (Rule, Vec<Side>)> = BTreeMap::new();
    for &rule in rules {
        let terms =
            (rule.link, rule.min_plus, rule.min_child_plus, rule.extra_plus, rule.rank, rule.base_sex);
        mates_by_base.entry((terms, rule.base)).or_insert((rule, Vec::new())).1.push(rule.mate);
    }
    let mut bases_by_mates: BTreeMap<_, (Rule, Vec<Side>)> = BTreeMap::new();
    for ((terms, base), (rule, mut mates)) in mates_by_base {
        mates.sort();
        bases_by_mates.entry((terms, mates)).or_insert((rule, Vec::new())).1.push(base);
    }
    bases_by_mates
        .into_iter()
        .map(|((_, mates), (rule, bases))| entry(book, [&bases, &mates], rule))
        .collect()
}

/// Of `rule`, only the terms are written.
fn entry(book: &Rulebook, [bases, mates]: [&[Side]; 2], rule: Rule) -> String {
    let plus = |key: &str, value: u8| (value > 0).then(|| format!("{key} = {value}"));
    let fields = [
        Some(format!("base = {}", alternatives(book, bases))),
        Some(format!("mate = {}", alternatives(book, mates))),
        plus("min_plus", rule.min_plus),
        rule.link.then(|| "link = true".to_owned()),
        plus("min_child_plus", rule.min_child_plus),
        plus("extra_plus", rule.extra_plus),
        rule.rank.map(|rank| format!("rank = {}", book.rank_name(rank).to_toml_value())),
        rule.base_sex.map(|sex| format!("base_sex = \"{sex}\"")),
    ];
    inline(fields.into_iter().flatten().collect())
}

fn alternatives(book: &Rulebook, sides: &[Side]) -> String {
    let name = |side: &Side| SideDraft::of(book, *side).to_string();
    match sides {
        [only] => name(only).to_toml_value(),
        _ => sides.iter().map(name).collect::<Vec<_>>().to_toml_value(),
    }
}
