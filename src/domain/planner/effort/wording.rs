//! Effort in the words that a player reads.

use super::{CatchWork, Field, Readiness};
use crate::domain::game::Rulebook;
use crate::domain::planner::{Monster, Objective, Plan, Source, percent};

/// An expected number of battles, as exactly as it is worth reading: `3.4` or `162`.
pub fn battle_count(battles: f64) -> f64 {
    if battles < 10.0 { (battles * 10.0).round() / 10.0 } else { battles.round() }
}

/// `about 3.4 battles`.
pub fn battles(battles: f64) -> String {
    let count = battle_count(battles);
    if battles > 0.0 && count < 1.0 {
        "less than a battle".into()
    } else {
        format!("about {count} battle{}", if count == 1.0 { "" } else { "s" })
    }
}

fn of_catch(name: &str, monster: &Monster, catch: &CatchWork) -> String {
    let sex = monster.sex.filter(|_| catch.sex_chance < 1.0);
    let sex =
        sex.map_or_else(String::new, |sex| format!(", {} of them are {sex}", percent(catch.sex_chance)));
    let first = if catch.is_first { " as your first of its species" } else { "" };
    let guess = if catch.is_guess { " These odds are a guess." } else { "" };
    format!(
        "{name}: in {} at level {}. It is {} of the foes{sex}, and one joins {} of the time{first}, with \
         {} a try: {}.{guess}",
        catch.place,
        catch.level,
        percent(catch.share),
        percent(catch.join_chance),
        catch.meat,
        battles(catch.battles()),
    )
}

fn of_readiness(name: &str, Readiness { skill, level, further_battles }: &Readiness) -> String {
    let further = further_battles.map_or_else(String::new, |more| format!(", after {} more", battles(more)));
    match level {
        Some(level) => format!("{name} has the level and the stats for {skill} at level {level}{further}."),
        None => format!(
            "{name} lacks the stats for {skill} even at its level cap; it needs seeds or stronger parents."
        ),
    }
}

/// Where a monster is caught and at what odds, how much raising it needs, and when it can learn its skills.
pub fn for_monster(book: &Rulebook, monster: &Monster) -> Vec<String> {
    let work = &monster.work;
    let species = &book[monster.species].name;
    let name = match &monster.source {
        Source::Owned { label, .. } => label.clone(),
        _ => format!("{species}{}", monster.sex.map_or("", |sex| sex.symbol())),
    };
    let catch = work.catch.iter().map(|catch| of_catch(&name, monster, catch));
    let raising = work.raising.iter().map(|raising| {
        format!(
            "Raising {name} from level {} to {} takes {} experience: {}.",
            raising.from,
            raising.to,
            raising.experience,
            battles(raising.battles)
        )
    });
    catch.chain(raising).chain(work.readiness.iter().map(|ready| of_readiness(&name, ready))).collect()
}

/// What a plan's effort takes for granted.
pub fn assumptions(field: &Field<'_>, plan: &Plan) -> Vec<String> {
    let zone = field.training_zone();
    let mut all = vec![format!(
        "Battles are expected numbers: 1 for a breed, catching with a meat score of up to {}, and raising \
         in {} ({}) at {:.0} experience a battle.",
        field.meat,
        zone.habitat,
        zone.place,
        field.experience_per_battle(),
    )];
    all.push(
        "Each monster is charged in full, although a party shares its battles and battles to catch \
        also raise. Breeding a species makes it harder to catch later, which is not counted."
            .into(),
    );
    let is_guess = |monster: &Monster| {
        monster.offer.is_none() && monster.work.catch.as_ref().is_some_and(|catch| catch.is_guess)
    };
    if field.trains_by_guess() || plan.monsters.iter().any(is_guess) {
        let editions = field.guide.facts.guessed_editions.join(" and ");
        all.push(format!(
            "How often each monster is met in {editions} is not known, so its battles are a guess."
        ));
    }
    if plan.monsters.iter().any(|monster| !monster.lessons.is_empty()) || !plan.curriculum.is_empty() {
        all.push("The battles to learn skills are not counted.".into());
    }
    if plan.objective == Objective::Effort {
        all.push(
            "A catch keeps its wild level, and a species of which the game's guide lacks the facts \
            is not used."
                .into(),
        );
    }
    all
}
