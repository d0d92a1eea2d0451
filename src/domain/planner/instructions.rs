//! A plan in the words that a player follows.

use super::effort::wording;
use super::litters::{StepOdds, TOLERANCE};
use super::means::{Offer, OfferKind};
use super::plan::{Catch, Monster, Plan, Source, Step, only_in, percent, rounded};
use super::{Objective, eggs};
use crate::domain::breeding::{Pair, gives};
use crate::domain::game::{Host, Rulebook, Sighting, SkillIx, SpeciesIx};
use crate::domain::names::{capitalised, list, with_article};
use crate::domain::stable::{STAT_NAMES, Sex};

/// What to do in the game for one step, a sentence at a time.
pub fn for_step(book: &Rulebook, plan: &Plan, position: usize) -> Vec<String> {
    if let Some(odds) = plan.odds(position) {
        return for_mating(book, plan, position, odds);
    } else if let Some(hatching) = &plan.hatching {
        return eggs::wording::for_step(book, plan, hatching, position);
    }
    let step = plan.steps[position];

    let child = &plan.monsters[step.offspring];
    let mut lines: Vec<String> =
        step.parents().into_iter().filter_map(|parent| preparation(book, plan, parent)).collect();
    lines.extend(breeding(book, plan, step));
    lines.extend((step.min_plus > 0).then(|| format!("One parent must be +{} or more.", step.min_plus)));
    lines.extend(
        step.max_plus
            .map(|most| format!("Both parents must be +{most} or less, or the child is another species.")),
    );
    lines.extend(
        (step.min_child_plus > 0)
            .then(|| format!("The child must come to +{} or more.", step.min_child_plus)),
    );
    lines.extend(
        step.max_child_plus
            .map(|most| format!("The child must come to +{most} or less, or it is another species.")),
    );
    if let Some((later, limit)) = gate_ahead(plan, position) {
        lines.push(format!("Raise these parents no further: step {} needs {limit} or less.", later + 1));
    }
    lines.extend(
        child
            .sex
            .filter(|_| child.needs_sex_set(book))
            .map(|sex| format!("Have the egg's sex set to {sex}.")),
    );
    lines
}

/// The breed itself, and what the player picks in it.
fn breeding(book: &Rulebook, plan: &Plan, step: Step) -> Vec<String> {
    let parents = step.parents().map(|parent| plan.monsters[parent].species);
    let [base, mate] = parents.map(|parent| &book[parent].name);
    let child = &plan.monsters[step.offspring];
    let pair = if book.has_ordered_pairs() {
        format!("{base} (base) with {mate} (mate)")
    } else {
        format!("{base} with {mate}")
    };
    let link = if step.link { " over the link cable" } else { "" };
    let getting = if book.has_offers() { ", and pick" } else { " to get" };
    let plus = if book.has_plus() { format!(" +{}", child.plus) } else { String::new() };
    let mut lines = vec![format!(
        "{} {pair}{link}{getting} {}{plus}.",
        capitalised(book.verb_to_breed()),
        book[child.species].name
    )];
    if book.has_offers()
        && gives(book, Pair::of_species(book, parents, book.birth.max_plus, false), child.species).is_none()
    {
        lines.push(
            "It is offered for the sake of their own parents, so no other two of these species will do."
                .into(),
        );
    }
    let picks = plan.skills_of(step.offspring);
    if book.has_chosen_skills() && !picks.is_empty() {
        let noun = if picks.len() == 1 { book.skill_word().one } else { book.skill_word().many };
        lines.push(format!(
            "Give it the {noun} {}.",
            list(picks.iter().map(|&skill| &book[skill].name), "and")
        ));
    }
    lines
}

fn for_mating(book: &Rulebook, plan: &Plan, position: usize, odds: StepOdds) -> Vec<String> {
    let step = plan.steps[position];
    let wanted = |monster: usize| {
        let caste = plan.caste(monster).map(|caste| &book[plan.monsters[monster].species].castes[caste].name);
        describe(book, &plan.monsters[monster])
            + &caste.map_or(String::new(), |name| format!(" of the caste {name}"))
    };
    let is_new =
        |parent: &usize| plan.steps[..position].iter().all(|earlier| !earlier.parents().contains(parent));
    let parents = || [step.base].into_iter().chain(step.second_parent());
    let catch = |parent: usize| {
        format!("Catch {} in {}.", wanted(parent), where_found(book, plan.monsters[parent].places()))
    };
    let mut lines: Vec<String> =
        parents().filter(is_new).filter(|&parent| plan.monsters[parent].is_wild()).map(catch).collect();
    let name = |parent: usize| {
        let monster = &plan.monsters[parent];
        let the = describe(book, monster).replacen("a ", "the ", 1);
        match (&monster.source, plan.step_of(parent)) {
            (Source::Owned { label, .. }, _) => label.clone(),
            (_, Some(born)) => format!("{the} from step {}", born + 1),
            _ => the,
        }
    };
    let who = list(parents().map(name), "and");
    let child = wanted(step.offspring);
    lines.push(format!(
        "Let {who} breed{} until {child} is born.",
        if step.second_parent().is_some() { "" } else { " alone" }
    ));
    let chance = percent(odds.probability);
    let matings = rounded(odds.matings);
    let [least, most] = odds.gestation;
    let further = if odds.matings + TOLERANCE < 1.0 / odds.probability { " more" } else { "" };
    let plural = if (odds.matings - 1.0).abs() < TOLERANCE { "" } else { "s" };
    lines.push(format!(
        "Each mating gives one {chance} of the time, after {least} to {most} days. Expect \
        {matings}{further} mating{plural}."
    ));
    lines.extend(odds.host.map(|host| {
        format!(
            "Each clutch uses up {}.",
            if host == Host::Living { "a living host of another species" } else { "a corpse" }
        )
    }));
    let must_grow = odds.growing_days > 0 && step.offspring != plan.result();
    lines.extend(must_grow.then(|| format!("It is adult after {} days.", odds.growing_days)));
    lines
}

/// For each parent of a step: where exactly it is caught and at what odds, and how much raising it needs. In a
/// plan that counts eggs, it is why the step is taken.
pub fn details_of_step(book: &Rulebook, plan: &Plan, position: usize) -> Vec<String> {
    if let Some(hatching) = &plan.hatching {
        return eggs::wording::reasons(book, plan, hatching, position);
    }
    let step = plan.steps[position];
    let parents = [step.base].into_iter().chain(step.second_parent());
    parents.flat_map(|parent| wording::for_monster(book, &plan.monsters[parent])).collect()
}

/// The same for the results.
pub fn details_of_results(book: &Rulebook, plan: &Plan) -> Vec<String> {
    plan.results().flat_map(|(result, _)| wording::for_monster(book, &plan.monsters[result])).collect()
}

/// What is left after the last step: to fetch each result that is not bred, and to teach it.
pub fn for_result(book: &Rulebook, plan: &Plan) -> Vec<String> {
    let lines = |(result, curriculum): (usize, _)| {
        let result = &plan.monsters[result];
        fetching(book, result).into_iter().chain(teaching(book, result, curriculum))
    };
    plan.results().flat_map(lines).collect()
}

/// How to get a result that is not bred.
pub(super) fn fetching(book: &Rulebook, result: &Monster) -> Option<String> {
    match &result.source {
        Source::Owned { label, .. } => Some(format!("You already own {label}.")),
        Source::Wild { .. } => Some(format!("{}.", getting(book, result))),
        Source::Bred => None,
    }
}

/// How to get a wild monster, without the full stop.
pub(super) fn getting(book: &Rulebook, monster: &Monster) -> String {
    let species = &book[monster.species].name;
    let described = describe(book, monster);
    match (&monster.offer, monster.places()) {
        (Some(Offer { kind, name, note, .. }), _) => match (kind, monster.sex) {
            (OfferKind::Key, _) => format!("Catch {described} in the world of the key {name} ({note})"),
            (OfferKind::Loan, _) => format!("Borrow the partner {species} ({note})"),
            (OfferKind::GiftEgg, Some(sex)) => {
                format!("Get the gift {species} ({note}), and have its sex set to {sex}")
            }
            (OfferKind::Gift | OfferKind::GiftEgg, _) => format!("Get the gift {species} ({note})"),
        },
        (None, []) if !book.has_plus() => format!("Obtain {described}"),
        (None, []) => format!("Obtain {described} of +{} or more", monster.plus),
        (None, places) => format!("Catch {described} in {}", where_caught(book, monster.species, places)),
    }
}

/// How a result learns its skills.
pub(super) fn teaching(book: &Rulebook, result: &Monster, curriculum: &[SkillIx]) -> Vec<String> {
    if !book.has_skill_lines() {
        return Vec::new();
    }
    let name = &book[result.species].name;
    let mut lines = Vec::new();
    for &skill in curriculum {
        let sources = book[skill].upgrades.iter().chain(&book[skill].combines);
        let sources: Vec<_> =
            sources.filter(|source| curriculum.contains(source)).map(|&source| &book[source].name).collect();
        let is_derived = sources.len() >= book[skill].combines.len().max(1);
        let from =
            if is_derived { format!(" once it knows {}", list(sources, "and")) } else { String::new() };
        lines.push(format!("{name} learns {}{from}.", requirements(book, skill)));
    }
    let cap = book.level_cap(result.species, result.plus);
    if let Some(level) = curriculum.iter().map(|&skill| book[skill].level).max().filter(|&level| level > cap)
    {
        let enough = (0..=book.birth.max_plus).find(|&plus| book.level_cap(result.species, plus) >= level);
        let remedy = enough.map_or_else(String::new, |plus| format!(": ask for +{plus}"));
        lines.push(format!("At +{} its level cap is {cap}, short of level {level}{remedy}.", result.plus));
    }
    lines
}

/// `2 × Slime ♀ in Oasis`.
pub fn for_catch(book: &Rulebook, catch: &Catch) -> String {
    let name = &book[catch.species].name;
    let sex = catch.sex.map_or("", Sex::symbol);
    match &catch.offer {
        Some(offer) => format!("{} × {name}{sex}: {}", catch.count, where_offered(offer)),
        None => {
            format!("{} × {name}{sex} in {}", catch.count, where_caught(book, catch.species, &catch.places))
        }
    }
}

/// `a gift`, or `catch with the key GaudyStar 32`.
pub fn where_offered(offer: &Offer) -> String {
    match offer.kind {
        OfferKind::Gift | OfferKind::GiftEgg => "a gift".into(),
        OfferKind::Loan => "a partner on loan".into(),
        OfferKind::Key => format!("catch with the key {}", offer.name),
    }
}

/// `Sky (Tara only) or Elf`.
pub fn where_found(book: &Rulebook, places: &[Sighting]) -> String {
    let habitats = places.chunk_by(|a, b| a.habitat == b.habitat).map(|places| {
        let habitat = &book[places[0].habitat];
        match only_in(book, places) {
            Some(editions) => {
                format!("{habitat} ({} only)", list(editions.iter().map(|&edition| &book[edition]), "and"))
            }
            None => habitat.clone(),
        }
    });
    list(habitats, "or")
}

/// As [`where_found`], with what the game notes of each place: `Sky (in spring, in fine weather)`. The presets'
/// instructions keep the words that programs may rely on.
pub fn where_caught(book: &Rulebook, species: SpeciesIx, places: &[Sighting]) -> String {
    let habitats = places.chunk_by(|a, b| a.habitat == b.habitat).map(|places| {
        let note = book[species].notes.places.get(&book[places[0].habitat]).filter(|_| !book.is_preset());
        where_found(book, places) + &note.map_or_else(String::new, |note| format!(" ({note})"))
    });
    list(habitats, "or")
}

/// The battles of a plan whose summary gives its steps.
pub fn battles_beside_steps(plan: &Plan) -> Option<String> {
    let effort = plan.effort.filter(|_| plan.objective == Objective::Steps)?;
    Some(format!("It takes {}.", wording::battles(effort)))
}

/// All that a player should know before they begin.
pub fn warnings(book: &Rulebook, plan: &Plan) -> Vec<String> {
    let of_editions = plan.mixes_editions(book).then(|| {
        "No one edition has all of these catches, so the plan needs a trade. Give your edition for a plan \
         without one."
            .into()
    });
    of_editions.into_iter().chain(plan.warnings.iter().cloned()).collect()
}

/// `a male Wyvern`.
fn describe(book: &Rulebook, monster: &Monster) -> String {
    let name = &book[monster.species].name;
    match monster.sex {
        Some(sex) => format!("a {sex} {name}"),
        None if book.has_sexes() => format!("any {name}"),
        None => with_article(name),
    }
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
        Source::Wild { .. } => {
            // A plan by steps raises each catch from level 1, whatever its level in the wild.
            let wild_level = monster.work.catch.as_ref().filter(|_| plan.objective == Objective::Effort);
            let level =
                wild_level.map(|catch| catch.level).or(monster.offer.as_ref().map(|offer| offer.level));
            (getting(book, monster), level.unwrap_or(1))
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
    let lessons =
        |known| monster.lessons.iter().filter(move |lesson| lesson.known == known).map(|lesson| lesson.skill);
    if lessons(false).next().is_some() && book.has_skill_lines() {
        sentences.push(format!(
            "It must learn {}.",
            list(lessons(false).map(|skill| requirements(book, skill)), "and")
        ));
    }
    if lessons(true).next().is_some() {
        sentences.push(format!(
            "It must {} {}.",
            if book.has_skill_lines() { "not forget" } else { "keep" },
            list(lessons(true).map(|skill| &book[skill].name), "or")
        ));
    }
    Some(sentences.join(" "))
}

/// The first later step that this step's child leads to and that limits a plus, and what it needs at most.
fn gate_ahead(plan: &Plan, position: usize) -> Option<(usize, String)> {
    let limit = |step: &Step| {
        let of_child = || step.max_child_plus.map(|most| format!("a child of +{most}"));
        step.max_plus.map(|most| format!("a parent of +{most}")).or_else(of_child)
    };
    let mut line = plan.steps[position].offspring;
    let mut descends = |step: &Step| {
        let is_next = step.parents().contains(&line);
        line = if is_next { step.offspring } else { line };
        is_next
    };
    let later = plan.steps.iter().enumerate().skip(position + 1);
    later.filter(|(_, step)| descends(step)).find_map(|(later, step)| Some((later, limit(step)?)))
}
