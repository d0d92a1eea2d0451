//! Reads a rulebook.

use std::sync::Arc;

use toml::de::DeTable;

use super::castes::Bodies;
use super::fields::{Field, Source, Table, keys_where};
use super::mechanics::{self, Stated};
use super::{FORMAT, rules};
use crate::domain::game::draft::{Draft, FamilyDraft, Name, SkillDraft, SpeciesDraft, parse_place};
use crate::domain::game::ranges::{
    self, MAX_BONUS_STEPS, MAX_FAMILIES, MAX_LIST, MAX_RULES, MAX_SKILLS, MAX_SPECIES, Requirement,
};
use crate::domain::game::{
    BirthSettings, ChildRules, Fault, Formula, Inheritance, Levels, Notes, PlusBonus, Power, Rulebook,
    StatSettings,
};
use crate::domain::names;
use crate::domain::stable::STAT_NAMES;

/// Fails with every fault in the text, in the order of their lines.
pub fn read(text: &str) -> Result<Rulebook, Vec<Fault>> {
    let source = Source::new(text);
    let (root, syntax_errors) = DeTable::parse_recoverable(text);
    for error in &syntax_errors {
        source.fault(error.span().map_or(0, |span| source.line(span.start)), error.message());
    }
    // Past a syntax error the parser only guesses, and faults found in its guess would mislead.
    let draft = syntax_errors.is_empty().then(|| draft(&source, root.get_ref())).flatten();
    let mut faults = source.into_faults();
    // What is out of range has been reported on its own line already, and would be reported twice.
    let check = if faults.is_empty() { Rulebook::new } else { Rulebook::resolve };
    match draft.as_ref().map(check) {
        Some(Ok(book)) if faults.is_empty() => return Ok(book),
        Some(Err(more)) => faults.extend(more),
        _ => {}
    }
    faults.sort();
    faults.dedup();
    Err(faults)
}

fn draft<'a>(source: &'a Source, root: &'a DeTable<'a>) -> Option<Draft> {
    let root = Table::new(source, 1, root);
    if let Some(format) = root.get("format")
        && format.number(1..=u8::MAX).is_some_and(|version| version > FORMAT)
    {
        format.must::<()>(format!("be at most {FORMAT}: this file needs a newer broodbook"));
    }
    let stated = mechanics::read(root);
    if stated.is_faulty {
        return None;
    }
    let has_castes = stated.mechanics.has_castes();
    root.allowing(&keys_where(&[
        (true, &["format", "name", "about", "kind", "mechanics"]),
        (has_castes, &["own_species", "habitats", "bodies"]),
        (!has_castes, &["editions", "habitats", "birth", "guide"]),
        (true, &["families", "skills", "species"]),
    ]));
    let mut usual = BirthSettings::usual(&stated.mechanics);
    usual.consumes_parents = stated.uses_up_parents.unwrap_or(usual.consumes_parents);
    let birth = root
        .get("birth")
        .filter(|_| !has_castes)
        .and_then(|field| birth(field, &stated, usual.clone()))
        .unwrap_or(usual);
    let mut draft = Draft {
        mechanics: stated.mechanics,
        own_species: root.flag("own_species").unwrap_or(false),
        name: root.require("name").and_then(game_name).unwrap_or_default(),
        about: root.get("about").and_then(about),
        editions: root.names("editions", MAX_LIST),
        habitats: root.names("habitats", MAX_LIST),
        families: root.entries("families", MAX_FAMILIES).into_iter().map(family).collect(),
        skills: root.entries("skills", MAX_SKILLS).into_iter().map(|entry| skill(entry, &birth)).collect(),
        guide: root.get("guide").and_then(|field| field.typed(None)).map(Arc::new),
        birth,
        ..Draft::default()
    };
    let entries = root.require("species").map(|field| field.entries(MAX_SPECIES));
    let bodies = has_castes.then(|| Bodies::read(root));
    for (name, field) in entries.unwrap_or_default() {
        add_species(&mut draft, name, field, bodies.as_ref());
    }
    Some(draft)
}

fn game_name(field: Field<'_>) -> Option<String> {
    match names::clean(field.text()?) {
        Ok(name) => Some(name.to_owned()),
        Err(reason) => field.must(reason.trim_start_matches("must ")),
    }
}

fn about(field: Field<'_>) -> Option<String> {
    let text = field.text()?;
    ranges::check_about(text).map_or_else(|requirement| field.must(requirement), |()| Some(text.to_owned()))
}

fn birth(field: Field<'_>, stated: &Stated, usual: BirthSettings) -> Option<BirthSettings> {
    let mechanics = &stated.mechanics;
    let has_plus = mechanics.levels == Levels::LevelAndPlus;
    let table = field.table(&keys_where(&[
        (mechanics.levels != Levels::None, &["min_level", "max_level"]),
        (has_plus, &["max_plus", "levels_per_plus"]),
        (mechanics.inheritance != Inheritance::None, &["max_skills"]),
        (stated.uses_up_parents.is_none(), &["consumes_parents"]),
        (has_plus, &["plus_bonuses"]),
        (true, &["stats"]),
    ]))?;
    let max_level = table.number("max_level", ranges::TOP_LEVEL).unwrap_or(usual.max_level);
    Some(BirthSettings {
        min_level: table.number("min_level", ranges::levels(max_level)).unwrap_or(usual.min_level),
        max_level,
        max_plus: table.number("max_plus", 0..=u8::MAX).unwrap_or(usual.max_plus),
        levels_per_plus: table.number("levels_per_plus", 0..=u8::MAX).unwrap_or(usual.levels_per_plus),
        max_skills: table.number("max_skills", 0..=u8::MAX).unwrap_or(usual.max_skills),
        consumes_parents: table.flag("consumes_parents").unwrap_or(usual.consumes_parents),
        plus_bonuses: table.get("plus_bonuses").map_or(usual.plus_bonuses, plus_bonuses),
        stats: table.get("stats").and_then(|field| stats(field, usual.stats)).unwrap_or(usual.stats),
    })
}

fn plus_bonuses(field: Field<'_>) -> Vec<PlusBonus> {
    let mut steps: Vec<PlusBonus> = Vec::new();
    for item in field.items(MAX_BONUS_STEPS) {
        let Some(table) = item.table(&["level_sum", "bonus"]) else { continue };
        let level_sum = table.require("level_sum").and_then(|field| field.number(ranges::LEVEL_SUM));
        let bonus = table.require("bonus").and_then(|field| field.number(0..=u8::MAX));
        let (Some(level_sum), Some(bonus)) = (level_sum, bonus) else { continue };
        let step = PlusBonus { level_sum, bonus };
        if steps.last().is_some_and(|&last| !step.may_follow(last)) {
            item.must::<()>(Requirement::Rising);
        }
        steps.push(step);
    }
    steps
}

fn stats(field: Field<'_>, usual: StatSettings) -> Option<StatSettings> {
    let table = field.table(&[
        "max",
        "divisor",
        "capped_percent",
        "even_plus_percent",
        "even_plus_from",
        "link_percent",
    ])?;
    let extra = |key| table.number(key, 0..=u8::MAX).unwrap_or(0);
    Some(StatSettings {
        max: table.number("max", ranges::TOP_STAT).unwrap_or(usual.max),
        divisor: table.number("divisor", ranges::STAT_DIVISOR).unwrap_or(usual.divisor),
        capped_percent: extra("capped_percent"),
        even_plus_percent: extra("even_plus_percent"),
        even_plus_from: extra("even_plus_from"),
        link_percent: extra("link_percent"),
    })
}

fn family((name, field): (Name, Field<'_>)) -> FamilyDraft {
    let alias = field.table(&["alias"]).and_then(|table| table.get("alias")?.name());
    FamilyDraft { name, alias, retired: false }
}

fn skill((name, field): (Name, Field<'_>), birth: &BirthSettings) -> SkillDraft {
    let table =
        field.table(&[&["level", "upgrades", "combines"][..], &STAT_NAMES, &["weight", "about"]].concat());
    let needed = |stat| table?.number(stat, 0..=birth.stats.max).filter(|&value| value > 0);
    SkillDraft {
        name,
        level: table.and_then(|table| table.number("level", ranges::levels(birth.max_level))).unwrap_or(1),
        stats: STAT_NAMES.map(needed),
        upgrades: table.and_then(|table| table.get("upgrades")?.name()),
        combines: table.map(|table| table.names("combines", MAX_LIST)).unwrap_or_default(),
        weight: table.and_then(|table| table.number("weight", 0..=u16::MAX)).unwrap_or(0),
        about: table.and_then(|table| text(table, "about")),
        retired: false,
    }
}

fn text<'a>(table: Table<'a>, key: &'a str) -> Option<String> {
    Some(table.get(key)?.name()?.text)
}

fn power(table: Table<'_>) -> Option<Power> {
    let value = table.number("power", 0..=ranges::MAX_POWER);
    let priority = table.number("priority", 0..=ranges::MAX_POWER);
    let is_special = table.flag("special").unwrap_or(false);
    Some(Power { value: value?, priority: priority.or(value)?, is_special })
}

/// Only a game with castes has `bodies`.
fn add_species(draft: &mut Draft, name: Name, field: Field<'_>, bodies: Option<&Bodies>) {
    let table = field.table(&keys_where(&[
        (true, &["family", "found_in", "places", "growth"]),
        (bodies.is_some(), &["castes"]),
        (bodies.is_none(), &["female_percent", "max_level", "skills", "bred_from", "doubtful"]),
        (true, &["rank", "about", "power"]),
        (draft.mechanics.child == ChildRules::MeanPower, &["priority", "special"]),
    ]));
    let items = |key, most| table.map(|table| table.items(key, most)).unwrap_or_default();
    for recipe in items("bred_from", MAX_RULES) {
        rules::read(draft, recipe, &name);
    }
    let max_level = draft.birth.max_level;
    // A species with a faulty family is still defined, or every rule that names it would be a fault too.
    let any_family = || draft.families.first().map_or_else(|| name.clone(), |family| family.name.clone());
    let species = SpeciesDraft {
        family: table.and_then(|table| table.require("family")?.name()).unwrap_or_else(any_family),
        female_percent: table
            .and_then(|table| table.number("female_percent", ranges::PERCENT))
            .unwrap_or(ranges::EVEN_SEXES),
        max_level: table
            .and_then(|table| table.number("max_level", ranges::levels(max_level)))
            .unwrap_or(max_level),
        skills: items("skills", MAX_LIST).into_iter().filter_map(Field::name).collect(),
        found_in: items("found_in", MAX_LIST).into_iter().filter_map(Field::name).map(parse_place).collect(),
        notes: table.map(notes).unwrap_or_default(),
        rank: table.and_then(|table| text(table, "rank")),
        power: table.and_then(power),
        about: table.and_then(|table| text(table, "about")),
        castes: bodies.map_or_else(Vec::new, |bodies| {
            bodies.castes(&name.text, table.and_then(|table| table.get("castes")))
        }),
        retired: false,
        name,
    };
    draft.species.push(species);
}

fn notes(table: Table<'_>) -> Notes {
    let formula = |field: Field<'_>| {
        let table = field.table(&["base", "mate", "min_plus"])?;
        let [base, mate] = ["base", "mate"]
            .map(|key| table.names(key, MAX_SPECIES).into_iter().map(|name| name.text).collect());
        Some(Formula { base, mate, min_plus: table.number("min_plus", 0..=u8::MAX).unwrap_or(0) })
    };
    let place = |(habitat, note): (Name, Field<'_>)| Some((habitat.text, note.text()?.to_owned()));
    Notes {
        growth: table.get("growth").and_then(|field| field.typed(None)),
        places: table.entries("places", MAX_LIST).into_iter().filter_map(place).collect(),
        doubtful: table.items("doubtful", MAX_SPECIES).into_iter().filter_map(formula).collect(),
    }
}
