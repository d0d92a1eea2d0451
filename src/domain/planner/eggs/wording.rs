//! The steps of a plan that counts eggs, and the reasons for them, in the words that a player follows.

use super::{Hatching, Limits};
use crate::domain::breeding::drawn::eggs_for_nine_in_ten;
use crate::domain::game::{Rulebook, SkillIx};
use crate::domain::names::{capitalised, list};
use crate::domain::planner::instructions::getting;
use crate::domain::planner::{Plan, Source, eggs_in_words, percent};
use crate::domain::stable::{STAT_NAMES, Sex, Traits};

/// `Lamb (tag 7) [♀, Swift, Brave]`. A box holds many of a species, and the game shows no tags.
pub fn label(book: &Rulebook, called: &str, traits: &Traits) -> String {
    let sex = Some(traits.sex.symbol().trim()).filter(|symbol| !symbol.is_empty());
    let marks = Vec::from_iter(
        sex.into_iter().chain(traits.known_skills.iter().map(|&skill| book[skill].name.as_str())),
    );
    if marks.is_empty() { called.into() } else { format!("{called} [{}]", marks.join(", ")) }
}

/// `Ada (Lamb, tag 7)`, `the Lamb from step 2` or `the wild Lamb`.
fn name(book: &Rulebook, plan: &Plan, monster: usize) -> String {
    let species = &book[plan.monsters[monster].species].name;
    match (&plan.monsters[monster].source, plan.step_of(monster)) {
        (Source::Owned { label, .. }, _) => label.clone(),
        (_, Some(step)) => format!("the {species} from step {}", step + 1),
        (_, None) => format!("the wild {species}"),
    }
}

fn skill_list(book: &Rulebook, skills: &[SkillIx]) -> String {
    list(skills.iter().map(|&skill| &book[skill].name), "and")
}

/// The steps in which a monster is a parent, each with its mate there.
fn uses(plan: &Plan, monster: usize) -> impl Iterator<Item = (usize, usize)> {
    let steps = plan.steps.iter().enumerate().filter(move |(_, step)| step.parents().contains(&monster));
    steps.map(move |(position, step)| (position, if step.base == monster { step.mate } else { step.base }))
}

/// `is of the other sex than the Lamb from step 2`, for a monster whose sex waits on its mate's.
fn opposition(book: &Rulebook, plan: &Plan, hatching: &Hatching, monster: usize) -> Option<String> {
    let waits = hatching.limits[monster].opposes_mate && plan.monsters[monster].sex.is_none();
    let (_, mate) = uses(plan, monster).next().filter(|_| waits)?;
    Some(format!("is of the other sex than {}", name(book, plan, mate)))
}

/// Each thing that an egg must be or have, as a clause that can follow "that".
fn demands(book: &Rulebook, plan: &Plan, hatching: &Hatching, monster: usize) -> Vec<String> {
    let Limits { max_other_skills, min_stats, .. } = hatching.limits[monster];
    let skills = plan.skills_of(monster);
    let word = book.skill_word();
    let other = if skills.is_empty() { "" } else { "other " };
    let limit =
        max_other_skills.filter(|&most| skills.len() + usize::from(most) < book.birth.max_skills.into());
    let mut demands = Vec::from_iter(plan.monsters[monster].sex.map(|sex| format!("is {sex}")));
    demands.extend(opposition(book, plan, hatching, monster));
    demands.extend((!skills.is_empty()).then(|| format!("has {}", skill_list(book, &skills))));
    demands.extend(limit.map(|most| match most {
        0 => format!("has no {other}{}", word.one),
        1 => format!("has at most 1 {other}{}", word.one),
        _ => format!("has at most {most} {other}{}", word.many),
    }));
    let stats = STAT_NAMES.iter().zip(min_stats);
    demands.extend(
        stats.filter_map(|(stat, least)| Some(format!("has {} {} or more", stat.to_uppercase(), least?))),
    );
    demands
}

pub fn for_step(book: &Rulebook, plan: &Plan, hatching: &Hatching, position: usize) -> Vec<String> {
    let step = plan.steps[position];
    let odds = hatching.steps[position];
    let mut lines = Vec::new();
    let is_first_use =
        |&parent: &usize| uses(plan, parent).next().is_some_and(|(first, _)| first == position);
    for parent in
        step.parents().into_iter().filter(is_first_use).filter(|&parent| plan.monsters[parent].is_wild())
    {
        let sex = opposition(book, plan, hatching, parent)
            .map_or_else(String::new, |clause| format!(", one that {clause}"));
        lines.push(format!("{}{sex}.", getting(book, &plan.monsters[parent])));
    }
    if book.has_breeding_level() {
        lines.push(format!("Both parents must be level {} or more.", book.birth.min_level));
    }
    let [base, mate] = step.parents().map(|parent| name(book, plan, parent));
    let first = if book.has_ordered_pairs() { " (base)" } else { "" };
    let boost = book
        .boost()
        .filter(|_| odds.is_boosted)
        .map_or_else(String::new, |boost| format!(", using the {boost}"));
    let child = &book[plan.monsters[step.offspring].species].name;
    lines.push(format!("Pair {base}{first} with {mate}{boost}. Their eggs are {child}."));
    lines.extend(book.sex_changer().filter(|_| hatching.changes_sexes).map(|item| match odds.base_sex {
        Some(sex) => format!(
            "{} must be {sex}, and its mate {}. Use the {item} where that is not so.",
            capitalised(&base),
            sex.opposite().unwrap_or(Sex::Unknown)
        ),
        None => format!("If both are of one sex, use the {item} on one."),
    }));
    let demands = demands(book, plan, hatching, step.offspring);
    lines.push(match demands.len() {
        0 => "Keep the first egg.".into(),
        1 => format!("Keep the first that {}.", demands[0]),
        count => {
            format!("Keep the first that {}, and {}.", demands[..count - 1].join(", "), demands[count - 1])
        }
    });
    if odds.probability < 1.0 {
        lines.push(format!(
            "That is {} of the eggs: expect {}, and {} give nine chances in ten.",
            percent(odds.probability),
            eggs_in_words(1.0 / odds.probability),
            eggs_for_nine_in_ten(odds.probability),
        ));
    }
    lines
}

/// The owned or caught monsters from which one of a plan's monsters has a skill.
fn sources(plan: &Plan, monster: usize, skill: SkillIx) -> Vec<usize> {
    let mut carriers = std::collections::BTreeSet::from([monster]);
    let mut sources = Vec::new();
    while let Some(carrier) = carriers.pop_last() {
        match plan.step_of(carrier).filter(|_| plan.monsters[carrier].source == Source::Bred) {
            Some(step) => carriers.extend(
                plan.steps[step]
                    .parents()
                    .into_iter()
                    .filter(|&parent| plan.skills_of(parent).contains(&skill)),
            ),
            None => sources.push(carrier),
        }
    }
    sources
}

/// Why a step is taken: which skill comes from whom, and what its child is for.
pub fn reasons(book: &Rulebook, plan: &Plan, hatching: &Hatching, position: usize) -> Vec<String> {
    let step = plan.steps[position];
    let skills = plan.skills_of(step.offspring);
    let origin = |&skill: &SkillIx| {
        let givers =
            sources(plan, step.offspring, skill).into_iter().rev().map(|giver| name(book, plan, giver));
        format!("{} comes from {}.", book[skill].name, list(givers, "and"))
    };
    let mut lines = Vec::from_iter(skills.iter().map(origin));
    let has_them_all = |&parent: &usize| skills.iter().all(|skill| plan.skills_of(parent).contains(skill));
    let carriers = Vec::from_iter(step.parents().into_iter().filter(has_them_all));
    let child = &plan.monsters[step.offspring];
    let species = &book[child.species].name;
    let later = uses(plan, step.offspring).map(|(later, mate)| {
        let gives = &book[plan.monsters[plan.steps[later].offspring].species].name;
        format!("{gives} with {} in step {}", book[plan.monsters[mate].species].name, later + 1)
    });
    let later = Vec::from_iter(later);
    if carriers.is_empty() {
        lines.push(format!("This step brings {} together.", skill_list(book, &skills)));
    } else if carriers.iter().any(|&parent| plan.monsters[parent].species == child.species) {
        let has_stats = hatching.limits[step.offspring].min_stats.iter().any(Option::is_some);
        let gain = if has_stats { format!(", better {}", book.stat_word().many) } else { String::new() };
        lines.push(format!(
            "This step keeps the species, for the sake of fewer other {}{gain} or the right sex.",
            book.skill_word().many
        ));
    } else if !skills.is_empty() {
        lines.push(format!("This step carries {} over to {species}.", skill_list(book, &skills)));
    }
    lines.extend(
        (!later.is_empty())
            .then(|| format!("The plan goes by way of {species} because it gives {}.", list(&later, "and"))),
    );
    lines.extend((later.len() > 1).then(|| format!("It serves {} times, and is hatched once.", later.len())));
    lines
}

/// What is proven of a plan whose cost is above its bound.
pub fn proof(plan: &Plan) -> Option<String> {
    let is_proven = plan.hatching.as_ref()?.is_no_dearer_than_any_tree && !plan.is_optimal();
    is_proven.then(|| {
        format!(
            "No plan is cheaper in which each bred parent serves once. One that uses a \
        parent again may be, but none costs less than {}.",
            plan.rounded_bound()
        )
    })
}
