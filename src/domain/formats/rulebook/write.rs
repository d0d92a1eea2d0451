//! Writes a rulebook in one canonical layout, so that two exports can be compared by `diff`.

use std::fmt::{self, Write};

use toml_writer::{ToTomlKey, ToTomlValue};

use super::castes::BodyNames;
use super::{FIRST_FORMAT, FORMAT, mechanics, rules, section};
use crate::domain::game::{BirthSettings, Growth, Notes, Rule, Rulebook, Skill, Species};
use crate::domain::stable::STAT_NAMES;

/// Retired records are left out.
pub fn write(book: &Rulebook) -> String {
    fmt::from_fn(|f| game(f, book)).to_string()
}

/// Whether the first release can read all of it.
fn is_of_first_format(book: &Rulebook) -> bool {
    book.guide.is_none()
        && book.is_preset()
        && book.rules.iter().all(|rule| rule.min_child_plus == 0 && rule.extra_plus == 0)
        && book.current_species().all(|species| book[species].about.is_none())
        && book.current_skills().all(|skill| book[skill].about.is_none())
}

fn game(out: &mut impl Write, book: &Rulebook) -> fmt::Result {
    let format = if is_of_first_format(book) { FIRST_FORMAT } else { FORMAT };
    writeln!(out, "format = {format}\nname = {}", book.name.to_toml_value())?;
    if let Some(about) = &book.about {
        writeln!(out, "about = {}", about.to_toml_value())?;
    }
    list_line(out, "editions", book.editions.clone())?;
    list_line(out, "habitats", book.habitats.clone())?;
    let is_preset = book.is_preset();
    if is_preset && book.has_castes() {
        writeln!(out, "kind = \"natural\"")?;
    }
    if book.own_species {
        writeln!(out, "own_species = true")?;
    }
    if !is_preset {
        mechanics::write(out, book)?;
    }
    if !book.has_castes() {
        birth(out, book, is_preset)?;
    }
    writeln!(out, "\n[families]")?;
    for family in book.current_families().map(|family| &book[family]) {
        let alias = family.alias.iter().map(|alias| format!("alias = {}", alias.to_toml_value()));
        writeln!(out, "{} = {}", family.name.to_toml_key(), inline(alias.collect()))?;
    }
    writeln!(out, "\n[skills]")?;
    for skill in book.current_skills().map(|skill| &book[skill]) {
        writeln!(out, "{} = {}", skill.name.to_toml_key(), inline(skill_fields(book, skill)))?;
    }

    let mut rules_by_offspring = vec![Vec::new(); book.species.len()];
    for rule in &book.rules {
        rules_by_offspring[rule.offspring.get()].push(*rule);
    }
    if book.current_species().next().is_none() {
        writeln!(out, "\n[species]")?;
    }
    let bodies = BodyNames::write(out, book)?;
    book.current_species().try_for_each(|index| {
        species(out, book, &book[index], &rules_by_offspring[index.get()])?;
        bodies.write_castes(out, &book[index])
    })?;
    book.guide.iter().try_for_each(|own| section::write(out, "guide", &*own.facts))
}

/// A game that states its mechanics says there what becomes of parents.
fn birth(out: &mut impl Write, book: &Rulebook, is_preset: bool) -> fmt::Result {
    let birth = &book.birth;
    writeln!(out, "\n[birth]")?;
    if book.has_levels() {
        writeln!(out, "min_level = {}\nmax_level = {}", birth.min_level, birth.max_level)?;
    }
    if book.has_plus() {
        writeln!(out, "max_plus = {}\nlevels_per_plus = {}", birth.max_plus, birth.levels_per_plus)?;
    }
    if book.has_skills() {
        writeln!(out, "max_skills = {}", birth.max_skills)?;
    }
    if is_preset {
        writeln!(out, "consumes_parents = {}", birth.consumes_parents)?;
    }
    if book.has_plus() {
        writeln!(out, "plus_bonuses = [")?;
        for step in &birth.plus_bonuses {
            writeln!(out, "  {{ level_sum = {}, bonus = {} }},", step.level_sum, step.bonus)?;
        }
        writeln!(out, "]")?;
    }
    let stats = birth.stats;
    writeln!(out, "\n[birth.stats]\nmax = {}", stats.max)?;
    let usual = BirthSettings::default().stats;
    let rest = [
        ("divisor", stats.divisor, usual.divisor),
        ("capped_percent", stats.capped_percent, 0),
        ("even_plus_percent", stats.even_plus_percent, 0),
        ("even_plus_from", stats.even_plus_from, 0),
        ("link_percent", stats.link_percent, 0),
    ];
    let mut stated = rest.into_iter().filter(|&(_, value, usual)| book.has_plus() || value != usual);
    stated.try_for_each(|(key, value, _)| writeln!(out, "{key} = {value}"))
}

fn skill_fields(book: &Rulebook, skill: &Skill) -> Vec<String> {
    let has_level = book.has_skill_lines() || book.has_castes();
    let mut fields = Vec::from_iter(has_level.then(|| format!("level = {}", skill.level)));
    let stats = STAT_NAMES.iter().zip(skill.stats);
    fields.extend(stats.filter_map(|(name, value)| Some(format!("{name} = {}", value?))));
    fields.extend(skill.upgrades.map(|s| format!("upgrades = {}", book[s].name.to_toml_value())));
    if !skill.combines.is_empty() {
        let names: Vec<&str> = skill.combines.iter().map(|&s| book[s].name.as_str()).collect();
        fields.push(format!("combines = {}", names.to_toml_value()));
    }
    fields.extend((skill.weight > 0).then(|| format!("weight = {}", skill.weight)));
    fields.extend(skill.about.iter().map(|about| format!("about = {}", about.to_toml_value())));
    fields
}

fn species(out: &mut impl Write, book: &Rulebook, species: &Species, rules: &[Rule]) -> fmt::Result {
    writeln!(out, "\n[species.{}]", species.name.to_toml_key())?;
    writeln!(out, "family = {}", book[species.family].name.to_toml_value())?;
    if species.female_percent != 50 {
        writeln!(out, "female_percent = {}", species.female_percent)?;
    }
    if book.has_plus() || species.max_level != book.birth.max_level {
        writeln!(out, "max_level = {}", species.max_level)?;
    }
    if let Some(rank) = species.rank {
        writeln!(out, "rank = {}", book.rank_name(rank).to_toml_value())?;
    }
    if let Some(power) = species.power {
        writeln!(out, "power = {}\npriority = {}", power.value, power.priority)?;
        if power.is_special {
            writeln!(out, "special = true")?;
        }
    }
    if let Some(about) = &species.about {
        writeln!(out, "about = {}", about.to_toml_value())?;
    }
    list_line(out, "skills", species.skills.iter().map(|&s| book[s].name.clone()).collect())?;
    let places = species.found_in.iter().map(|place| match place.edition {
        Some(edition) => format!("{}:{}", book[place.habitat], book[edition]),
        None => book[place.habitat].clone(),
    });
    list_line(out, "found_in", places.collect())?;
    notes(out, &species.notes)?;
    if !rules.is_empty() {
        writeln!(out, "bred_from = [")?;
        rules::entries(book, rules).iter().try_for_each(|recipe| writeln!(out, "  {recipe},"))?;
        writeln!(out, "]")?;
    }
    Ok(())
}

fn notes(out: &mut impl Write, notes: &Notes) -> fmt::Result {
    if let Some(Growth { hp, mp, atk, def, agl, int, exp }) = notes.growth {
        writeln!(
            out,
            "growth = {{ hp = {hp}, mp = {mp}, atk = {atk}, def = {def}, agl = {agl}, int = {int}, exp = {exp} }}"
        )?;
    }
    if !notes.places.is_empty() {
        let places = notes
            .places
            .iter()
            .map(|(habitat, note)| format!("{} = {}", habitat.to_toml_key(), note.to_toml_value()));
        writeln!(out, "places = {}", inline(places.collect()))?;
    }
    if !notes.doubtful.is_empty() {
        writeln!(out, "doubtful = [")?;
        for formula in &notes.doubtful {
            let mut fields = vec![
                format!("base = {}", formula.base.to_toml_value()),
                format!("mate = {}", formula.mate.to_toml_value()),
            ];
            fields.extend((formula.min_plus > 0).then(|| format!("min_plus = {}", formula.min_plus)));
            writeln!(out, "  {},", inline(fields))?;
        }
        writeln!(out, "]")?;
    }
    Ok(())
}

fn list_line(out: &mut impl Write, key: &str, names: Vec<String>) -> fmt::Result {
    if names.is_empty() { Ok(()) } else { writeln!(out, "{key} = {}", names.to_toml_value()) }
}

pub(super) fn inline(fields: Vec<String>) -> String {
    if fields.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", fields.join(", ")) }
}
