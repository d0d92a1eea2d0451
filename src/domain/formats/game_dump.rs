//! A whole game as JSON, for a web site that has no server. `docs/editing.md` describes it. Nothing reads it back.

use serde_json::{Map, Value, json};

use crate::domain::breeding::{Group, Link, Recipe, recipes};
use crate::domain::game::draft::{Record, RuleDraft};
use crate::domain::game::{Rulebook, SkillIx, SpeciesIx};
use crate::domain::stable::STAT_NAMES;

/// It rises only if a field is taken away, or changes its meaning.
const FORMAT: u32 = 1;

fn skill_names<'a>(book: &'a Rulebook, skills: &[SkillIx]) -> Vec<&'a str> {
    skills.iter().map(|&skill| book[skill].name.as_str()).collect()
}

fn group(book: &Rulebook, group: &Group) -> Value {
    let names = |species: &[SpeciesIx]| Vec::from_iter(species.iter().map(|&species| &book[species].name));
    json!({
        "description": group.describe(book),
        "families": Vec::from_iter(group.families.iter().map(|&family| &book[family].name)),
        "species": names(&group.species),
        "except": names(&group.except),
    })
}

fn recipe(book: &Rulebook, recipe: &Recipe) -> Value {
    json!({
        "description": recipe.describe(book),
        "bases": group(book, &recipe.bases),
        "mates": group(book, &recipe.mates),
        "conditions": Vec::from_iter(recipe.conditions(book)),
        "link": (recipe.link != Link::Either).then_some(recipe.link == Link::Only),
    })
}

fn species(book: &Rulebook, species: SpeciesIx, all_recipes: &[Recipe]) -> Value {
    let facts = &book[species];
    let places = facts.found_in.iter().map(|place| {
        json!({ "habitat": book[place.habitat], "edition": place.edition.map(|edition| &book[edition]) })
    });
    let own_recipes = all_recipes.iter().filter(|known| known.offspring == species);
    json!({
        "name": facts.name,
        "about": facts.about,
        "family": book[facts.family].name,
        "rank": facts.rank.map(|rank| book.rank_name(rank)),
        "power": facts.power.map(|power| power.value),
        "femalePercent": (book.has_sexes() && !book.has_castes()).then_some(facts.female_percent),
        "maxLevel": book.has_levels().then_some(facts.max_level),
        "skills": skill_names(book, &facts.skills),
        "foundIn": Vec::from_iter(places),
        "castes": facts.castes,
        "recipes": Vec::from_iter(own_recipes.map(|known| recipe(book, known))),
    })
}

fn skill(book: &Rulebook, skill: SkillIx) -> Value {
    let facts = &book[skill];
    let stats = STAT_NAMES
        .iter()
        .zip(facts.stats)
        .filter_map(|(name, least)| Some((name.to_string(), least?.into())));
    json!({
        "name": facts.name,
        "about": facts.about,
        "level": book.has_skill_lines().then_some(facts.level),
        "stats": Map::from_iter(stats),
        "upgrades": facts.upgrades.map(|earlier| &book[earlier].name),
        "combines": skill_names(book, &facts.combines),
    })
}

/// The same rules always give the same text.
pub fn write(book: &Rulebook) -> String {
    let all_recipes = if book.has_castes() { Vec::new() } else { recipes(book) };
    let mut rules = Vec::from_iter(book.rules.iter().map(|rule| RuleDraft::of(book, rule)));
    rules.sort_by_cached_key(Record::key);
    let rule = |rule: &RuleDraft| {
        json!({
            "base": rule.base.to_string(),
            "mate": rule.mate.to_string(),
            "offspring": rule.offspring.text,
            "minPlus": rule.min_plus,
            "link": rule.link,
            "terms": rule.terms,
        })
    };
    let dump = json!({
        "format": FORMAT,
        "name": book.name,
        "about": book.about,
        "editions": book.editions,
        "habitats": book.habitats,
        "families": Vec::from_iter(book.current_families().map(|family| &book[family].name)),
        "skills": Vec::from_iter(book.current_skills().map(|known| skill(book, known))),
        "species": Vec::from_iter(book.current_species().map(|known| species(book, known, &all_recipes))),
        "rules": Vec::from_iter(rules.iter().map(rule)),
    });
    format!("{dump:#}\n")
}
