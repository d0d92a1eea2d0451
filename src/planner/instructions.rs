//! A plan in the words that a player follows.

use super::plan::{Monster, Plan, Source, Step, only_in};
use crate::model::names::list;
use crate::model::{Rulebook, STAT_NAMES, Sighting, SkillIx};

/// What to do in the game for one step, a sentence at a time.
pub fn for_step(book: &Rulebook, plan: &Plan, position: usize) -> Vec<String> {
    let step = plan.steps[position];
    let [base, mate] = step.parents().map(|parent| &plan.monsters[parent]);
    let child = &plan.monsters[step.offspring];
    let mut lines: Vec<String> =
        step.parents().into_iter().filter_map(|p| preparation(book, plan, p)).collect();
    lines.push(format!(
        "Breed {} (base) with {} (mate){} to get {} +{}.",
        book[base.species].name,
        book[mate.species].name,
        if step.link { " over the link cable" } else { "" },
        book[child.species].name,
        child.plus,
    ));
    lines.extend((step.min_plus > 0).then(|| format!("One parent must be +{} or more.", step.min_plus)));
    lines.extend(
        step.max_plus
            .map(|most| format!("Both parents must be +{most} or less, or the child is another species.")),
    );
    if let Some((later, most)) = gate_ahead(plan, position) {
        lines.push(format!(
            "Raise these parents no further: step {} needs a parent of +{most} or less.",
            later + 1
        ));
    }
    lines.extend(
        child
            .sex
            .filter(|_| child.needs_sex_set(book))
            .map(|sex| format!("Have the egg's sex set to {sex}.")),
    );
    lines
}

/// What is left after the last step: to fetch a result that is not bred, and to teach it.
pub fn for_result(book: &Rulebook, plan: &Plan) -> Vec<String> {
    let result = &plan.monsters[plan.result()];
    let name = &book[result.species].name;
    let mut lines = match &result.source {
        Source::Owned { label, .. } => vec![format!("You already own {label}.")],
        Source::Wild { places } => {
            vec![format!("Catch {} in {}.", describe(book, result), where_found(book, places))]
        }
        Source::Bred => Vec::new(),
    };
    for &skill in &plan.curriculum {
        let sources = book[skill].upgrades.iter().chain(&book[skill].combines);
        let sources: Vec<_> =
            sources.filter(|s| plan.curriculum.contains(s)).map(|&s| &book[s].name).collect();
        let is_derived = sources.len() >= book[skill].combines.len().max(1);
        let from =
            if is_derived { format!(" once it knows {}", list(sources, "and")) } else { String::new() };
        lines.push(format!("{name} learns {}{from}.", requirements(book, skill)));
    }
    let cap = book.level_cap(result.species, result.plus);
    if let Some(level) = plan.curriculum.iter().map(|&skill| book[skill].level).max().filter(|&l| l > cap) {
        let enough = (0..=book.birth.max_plus).find(|&plus| book.level_cap(result.species, plus) >= level);
        let remedy = enough.map_or_else(String::new, |plus| format!(": ask for +{plus}"));
        lines.push(format!("At +{} its level cap is {cap}, short of level {level}{remedy}.", result.plus));
    }
    lines
}

/// `Sky (Tara only) or Elf`.
pub fn where_found(book: &Rulebook, places: &[Sighting]) -> String {
    let habitats = places.chunk_by(|a, b| a.habitat == b.habitat).map(|places| {
        let habitat = &book[places[0].habitat];
        match only_in(book, places) {
            Some(editions) => format!("{habitat} ({} only)", list(editions.iter().map(|&e| &book[e]), "and")),
            None => habitat.clone(),
        }
    });
    list(habitats, "or")
}

pub fn edition_warning(book: &Rulebook, plan: &Plan) -> Option<String> {
    plan.mixes_editions(book).then(|| {
        "No one edition has all of these catches, so the plan needs a trade. Give your edition for a plan without one.".into()
    })
}

/// `a male Wyvern`.
fn describe(book: &Rulebook, monster: &Monster) -> String {
    let name = &book[monster.species].name;
    monster.sex.map_or_else(|| format!("any {name}"), |sex| format!("a {sex} {name}"))
}

/// `Heal (level 1, MP 7, INT 11)`.
fn requirements(book: &Rulebook, skill: SkillIx) -> String {
    let skill = &book[skill];
    let stats = STAT_NAMES.iter().zip(skill.stats);
    let stats: String =
        stats.filter_map(|(name, value)| Some(format!(", {} {}", name.to_uppercase(), value?))).collect();
    format!("{} (level {}{stats})", skill.name, skill.level)
}

fn preparation(book: &Rulebook, plan: &Plan, parent: usize) -> Option<String> {
    let monster = &plan.monsters[parent];
    let (fetch, current_level) = match &monster.source {
        Source::Owned { label, level, .. } => (format!("Take {label}"), *level),
        Source::Wild { places } if places.is_empty() => {
            (format!("Obtain {} of +{} or more", describe(book, monster), monster.plus), 1)
        }
        Source::Wild { places } => {
            (format!("Catch {} in {}", describe(book, monster), where_found(book, places)), 1)
        }
        Source::Bred => {
            (format!("Take the {} from step {}", book[monster.species].name, plan.step_of(parent)? + 1), 1)
        }
    };
    let level = monster.level_with_lessons(book)?;
    let mut sentences = vec![if level > current_level {
        format!("{fetch}, and raise it to level {level}.")
    } else {
        format!("{fetch}.")
    }];
    let lessons = |known| monster.lessons.iter().filter(move |lesson| lesson.known == known).map(|l| l.skill);
    if lessons(false).next().is_some() {
        sentences
            .push(format!("It must learn {}.", list(lessons(false).map(|s| requirements(book, s)), "and")));
    }
    if lessons(true).next().is_some() {
        sentences.push(format!("It must not forget {}.", list(lessons(true).map(|s| &book[s].name), "or")));
    }
    Some(sentences.join(" "))
}

/// The first later step that this step's child leads to and that limits its parents' plus.
fn gate_ahead(plan: &Plan, position: usize) -> Option<(usize, u8)> {
    let mut line = plan.steps[position].offspring;
    let mut descends = |step: &Step| {
        let is_next = step.parents().contains(&line);
        line = if is_next { step.offspring } else { line };
        is_next
    };
    let later = plan.steps.iter().enumerate().skip(position + 1);
    later.filter(|(_, step)| descends(step)).find_map(|(later, step)| Some((later, step.max_plus?)))
}
