//! Turns a tree of the graph into a plan, and checks it against the rules of breeding.

use super::problem::{Act, Problem};
use super::walk::Taken;
use crate::breeding::{Pair, child_plus, outcome};
use crate::model::{Rulebook, SkillIx};
use crate::planner::plan::{Lesson, Monster, Plan, Source, Step};

/// Gives `None` where learning its skills makes the tree unplayable, which the graph cannot see.
pub fn realize(problem: &Problem<'_>, tree: &[Taken]) -> Option<Plan> {
    let mut plan = Plan {
        monsters: Vec::with_capacity(tree.len()),
        steps: Vec::new(),
        curriculum: Vec::new(),
        cost: 0,
        lower_bound: 0,
        expectation: None,
        assumptions: Vec::new(),
    };
    for taken in tree {
        add_monster(problem, &mut plan, taken)?;
    }
    plan.settle(problem.book, problem.request);
    assign_lessons(problem, &mut plan, tree);
    is_playable(problem.book, &plan).then_some(plan)
}

fn add_monster(problem: &Problem<'_>, plan: &mut Plan, taken: &Taken) -> Option<()> {
    let (book, request) = (problem.book, problem.request);
    let (species, source, sex, plus) = match problem.act(taken.act) {
        Act::Pass => return None,
        Act::Own(animal) => {
            let (owned, traits) = (&request.owned[animal], problem.owned(animal));
            let source = Source::Owned { id: owned.id, label: owned.label.clone(), level: traits.level };
            (traits.species, source, Some(traits.sex), traits.plus)
        }
        Act::Catch(species) => {
            let places = request.places(book, species).collect();
            (species, Source::Wild { places }, book[species].only_sex(), 0)
        }
        Act::Breed { recipe, link } => {
            let (recipe, [base, mate]) = (&problem.planner.recipes[recipe], taken.parents?);
            let max_plus = recipe.max_plus();
            let offspring = plan.monsters.len();
            plan.steps.push(Step { base, mate, offspring, link, min_plus: *recipe.plus.start(), max_plus });
            let [base, mate] = [&plan.monsters[base], &plan.monsters[mate]];
            let plus = child_plus(&book.birth, [base.plus, mate.plus], [base.level?, mate.level?], link);
            (recipe.offspring, Source::Bred, None, plus)
        }
    };
    let current = if let Source::Owned { level, .. } = source { level } else { 1 };
    let level = Some(request.breeding_level(book, species, plus, current));
    plan.monsters.push(Monster { species, source, sex, plus, level, lessons: Vec::new() });
    Some(())
}

fn assign_lessons(problem: &Problem<'_>, plan: &mut Plan, tree: &[Taken]) {
    let book = problem.book;
    let is_natural = |monster: &Monster, skill| book.has_by_nature(monster.species, skill);
    let carries = |monster: usize, skill| tree[monster].skills & problem.bits(&[skill]) != 0;
    let known_lines = |monster: usize, skill| match problem.act(tree[monster].act) {
        Act::Own(animal) => problem.owned(animal).knows_line(book, skill),
        _ => false,
    };
    let result = plan.result();
    let is_inherited = |skill| carries(result, skill) || is_natural(&plan.monsters[result], skill);
    plan.curriculum = curriculum(book, &problem.request.skills, is_inherited);
    let mut needs = vec![Vec::new(); tree.len()];
    needs[result] = plan
        .curriculum
        .iter()
        .copied()
        .filter(|&s| book[s].upgrades.is_none() && carries(result, s))
        .collect();
    for step in plan.steps.clone().into_iter().rev() {
        for skill in std::mem::take(&mut needs[step.offspring]) {
            let family = [step.offspring, step.base, step.mate];
            if family.iter().any(|&member| is_natural(&plan.monsters[member], skill)) {
                continue;
            }
            if let Some(teacher) = step.parents().into_iter().find(|&parent| carries(parent, skill)) {
                plan.monsters[teacher].lessons.push(Lesson { skill, known: known_lines(teacher, skill) });
                needs[teacher].push(skill);
            }
        }
    }
}

/// Every skill on the way to the wanted ones, each after those that it comes from.
fn curriculum(book: &Rulebook, wanted: &[SkillIx], is_inherited: impl Fn(SkillIx) -> bool) -> Vec<SkillIx> {
    let mut order = Vec::new();
    let mut stack: Vec<(SkillIx, bool)> = wanted.iter().rev().map(|&skill| (skill, false)).collect();
    while let Some((skill, is_ready)) = stack.pop() {
        if order.contains(&skill) {
            continue;
        } else if is_ready {
            order.push(skill);
            continue;
        }
        stack.push((skill, true));
        let ingredients = book[skill].combines.iter().filter(|_| !is_inherited(skill));
        stack.extend(ingredients.rev().chain(&book[skill].upgrades).map(|&source| (source, false)));
    }
    order
}

/// Plays the plan at the levels that its lessons need. They can add plus, and so cross a gate.
fn is_playable(book: &Rulebook, plan: &Plan) -> bool {
    let mut plus: Vec<u8> = plan.monsters.iter().map(|monster| monster.plus).collect();
    plan.steps.iter().all(|step| {
        let [base, mate] = step.parents().map(|parent| &plan.monsters[parent]);
        let pluses = step.parents().map(|parent| plus[parent]);
        let levels = [base, mate].map(|parent| parent.level_with_lessons(book).unwrap_or(0));
        plus[step.offspring] = child_plus(&book.birth, pluses, levels, step.link);
        let pair =
            Pair { base: base.species, mate: mate.species, plus: pluses[0].max(pluses[1]), link: step.link };
        outcome(book, pair).species == plan.monsters[step.offspring].species
            && base.lessons.len().max(mate.lessons.len()) <= book.birth.max_skills.into()
    })
}
