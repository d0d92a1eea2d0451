//! Turns a monster of the nursery, with its ancestors, into a plan.

use super::classes::{Class, Role};
use super::nursery::{Individual, MonsterIx, Nursery, Origin};
use super::problem::Problem;
use super::{EggOdds, Hatching, Limits, wording};
use crate::domain::breeding::{Pair, outcome};
use crate::domain::game::{SkillIx, SpeciesIx};
use crate::domain::names::{capitalised, with_article};
use crate::domain::planner::assumptions::about_habitats;
use crate::domain::planner::litters::TOLERANCE;
use crate::domain::planner::{Lesson, Monster, Plan, Source, Step};
use crate::domain::stable::{Sex, Stats};

fn skills(problem: &Problem<'_>, class: Class) -> Vec<SkillIx> {
    let wanted = problem.request.skills.iter().enumerate();
    wanted.filter(|(bit, _)| class.skills >> bit & 1 == 1).map(|(_, &skill)| skill).collect()
}

fn monster(problem: &Problem<'_>, individual: Individual) -> Monster {
    let Problem { book, request, .. } = *problem;
    let species = problem.children.species(individual.species);
    let (source, level) = match individual.origin {
        Origin::Owned(position) => {
            let owned = &request.owned[position];
            let level = owned.traits.level;
            (
                Source::Owned {
                    id: owned.id,
                    label: wording::label(book, &owned.label, &owned.traits),
                    level,
                },
                level,
            )
        }
        Origin::Caught => (Source::Wild { places: request.places(book, species).collect() }, 1),
        Origin::Bred { .. } => (Source::Bred, 1),
    };
    let known = source != Source::Bred;
    let lessons = skills(problem, problem.classes.class(individual.class))
        .into_iter()
        .map(|skill| Lesson { skill, known });
    let level = request.breeding_level(book, species, 0, level);
    Monster {
        lessons: lessons.collect(),
        ..Monster::new(species, source, individual.role.sex(), 0, Some(level))
    }
}

fn limits(problem: &Problem<'_>, individual: Individual) -> Limits {
    let class = problem.classes.class(individual.class);
    let mut min_stats = Stats::default();
    for (bit, &(stat, least)) in problem.classes.terms.stats.iter().enumerate() {
        min_stats[stat] = (class.stats >> bit & 1 == 1).then_some(least);
    }
    let is_bred = matches!(individual.origin, Origin::Bred { .. });
    Limits {
        max_other_skills: is_bred.then_some(class.others),
        min_stats,
        opposes_mate: individual.role == Role::Opposite,
    }
}

/// Which of two parents is the base, and the sex that it needs if that is left open and matters.
fn arrangement(
    problem: &Problem<'_>,
    plan: &Plan,
    [one, other]: [usize; 2],
    child: SpeciesIx,
) -> ([usize; 2], Option<Sex>) {
    for parents in [[one, other], [other, one]] {
        let pair =
            Pair::of_species(problem.book, parents.map(|parent| plan.monsters[parent].species), 0, false);
        let sexes = plan.monsters[parents[0]].sex.map_or(vec![Sex::Male, Sex::Female], |sex| vec![sex]);
        let works = |&sex: &Sex| outcome(problem.book, Pair { base_sex: Some(sex), ..pair }).species == child;
        match Vec::from_iter(sexes.iter().copied().filter(works))[..] {
            [] => {}
            [sex] if sexes.len() > 1 => return (parents, Some(sex)),
            _ => return (parents, None),
        }
    }
    ([one, other], None)
}

fn assumptions(problem: &Problem<'_>) -> Vec<String> {
    let Problem { book, request, .. } = *problem;
    let [monster, skill] = [book.monster_word(), book.skill_word()];
    let may_catch =
        request.habitats.as_ref().is_none_or(|open| !open.is_empty()) && !book.habitats.is_empty();
    let mut all = vec![
        format!(
            "The cost is the expected number of eggs. {} is paid for once, however often it is a parent.",
            capitalised(&with_article(monster.one))
        ),
        format!(
            "A bred parent counts as having as many other {0} as its step allows, and none of them in \
             common with its mate. A wanted {1} that comes by luck does not count.",
            skill.many, skill.one
        ),
        about_habitats(book, request),
    ];
    all.extend(may_catch.then(|| {
        format!(
            "A catch costs {}, in either sex, and has only the {} that its species always has.",
            request.catch_cost, skill.many
        )
    }));
    all.extend(problem.minds_sexes.then(|| {
        "An egg that must have the other sex than its mate is priced at its species' rarer sex.".to_owned()
    }));
    let items = [
        book.boost().filter(|_| request.eggs.may_boost),
        book.sex_changer().filter(|_| request.eggs.may_change_sex),
    ];
    all.extend(
        items
            .into_iter()
            .flatten()
            .map(|item| format!("The {item} is at hand as often as it is needed, and costs nothing.")),
    );
    all.extend(book.mechanics.assumptions.iter().cloned());
    all
}

/// No plan costs less than `bound`, and no tree less than `bound_on_trees`.
pub fn plan(
    problem: &Problem<'_>,
    nursery: &Nursery,
    result: MonsterIx,
    bound: f64,
    bound_on_trees: f64,
) -> Plan {
    let request = problem.request;
    let order = nursery.with_ancestors(&[result]);
    let individuals = Vec::from_iter(order.iter().map(|&monster| nursery.get(monster)));
    let mut plan = Plan {
        monsters: individuals.iter().map(|&individual| monster(problem, individual)).collect(),
        curriculum: request.skills.clone(),
        assumptions: assumptions(problem),
        ..Plan::default()
    };
    let mut steps = Vec::new();
    for (offspring, &Individual { species, class, role, origin, .. }) in individuals.iter().enumerate() {
        let Origin::Bred { parents, mix } = origin else { continue };
        let parents =
            parents.map(|parent| order.iter().position(|&listed| listed == parent).unwrap_or_default());
        let (parents, base_sex) = arrangement(problem, &plan, parents, plan.monsters[offspring].species);
        let (probability, is_boosted) = problem.odds(species, mix, problem.classes.class(class), role);
        plan.steps.push(Step::new(parents, offspring));
        steps.push(EggOdds { probability, is_boosted, base_sex });
    }

    let mut limits = Vec::from_iter(individuals.iter().map(|&individual| limits(problem, individual)));
    let last = plan.result();
    limits[last] =
        Limits { max_other_skills: request.eggs.max_other_skills, opposes_mate: false, ..limits[last] };
    let result_monster = &mut plan.monsters[last];
    result_monster.lessons.clear();
    result_monster.level = None;
    result_monster.sex = request
        .sex
        .filter(|_| problem.minds_sexes)
        .or(result_monster.sex.filter(|_| !result_monster.is_wild()));

    let eggs = steps.iter().fold(0.0, |sum, step| sum + 1.0 / step.probability);
    let cost =
        f64::from(request.breed_cost) * eggs + f64::from(request.catch_cost) * plan.catch_count() as f64;
    // Free eggs have had a small price in the search, which is no part of a cost.
    let bound = if request.breed_cost == 0 { bound.floor() } else { bound };
    plan.hatching = Some(Hatching {
        cost,
        lower_bound: if bound >= cost - TOLERANCE { cost } else { bound },
        is_no_dearer_than_any_tree: nursery.cost(result) <= bound_on_trees + TOLERANCE,
        changes_sexes: problem.book.has_sexes() && !problem.minds_sexes,
        steps,
        limits,
    });
    if let Some(sex) = request.sex.filter(|_| !problem.minds_sexes) {
        plan.assumptions.push(format!("If the result is not {sex}, its sex is changed."));
    }
    plan
}
