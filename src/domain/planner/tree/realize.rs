//! The end of step 5: turns a tree of the graph into a plan, and replays it through the rules of breeding.

use super::problem::{Act, ActIx, Leaf, Origin, Problem, SkillBits};
use crate::domain::breeding::{Pair, child_plus, gives};
use crate::domain::game::{Couple, Rulebook, SkillIx};
use crate::domain::planner::plan::{FurtherResult, Lesson, Monster, Plan, Source, Step};

/// One monster of a tree. In a list of them, each comes after its parents, and the results come in the opposite
/// order of their wishes.
pub struct TreeMonster {
    pub act: ActIx,
    /// The positions of its base and its mate, if it is bred.
    pub parents: Option<[usize; 2]>,
    /// The skills that it was chosen to carry.
    pub skills: SkillBits,
}

/// Gives `None` if the levels that are gained for its skills make the tree unplayable. The graph cannot see that.
pub fn realize(problem: &Problem<'_>, tree: &[TreeMonster]) -> Option<Plan> {
    let mut plan = Plan { objective: problem.request.objective, ..Plan::default() };
    let mut is_parent = vec![false; tree.len()];
    for monster in tree {
        add_monster(problem, &mut plan, monster)?;
        monster.parents.into_iter().flatten().for_each(|parent| is_parent[parent] = true);
    }
    let results = (0..tree.len()).rev().filter(|&monster| !is_parent[monster]);
    for (monster, wish) in results.zip(&problem.wishes) {
        let curriculum = assign_lessons(problem, &mut plan, tree, monster, &wish.skills);
        match monster == plan.result() {
            true => plan.curriculum = curriculum,
            false => plan.also.push(FurtherResult { monster, curriculum }),
        }
    }
    plan.settle(problem.book, problem.request);
    is_playable(problem, &plan).then_some(plan)
}

fn taken(problem: &Problem<'_>, Leaf { species, origin, sex, plus, level }: Leaf) -> Monster {
    let (source, offer) = match origin {
        Origin::Wild { .. } => {
            (Source::Wild { places: problem.request.places(problem.book, species).collect() }, None)
        }
        Origin::Owned(animal) => match &problem.request.owned[animal] {
            owned if owned.offer.is_some() => (Source::Wild { places: Vec::new() }, owned.offer.clone()),
            owned => {
                (Source::Owned { id: owned.id, label: owned.label.clone(), level: owned.traits.level }, None)
            }
        },
    };
    Monster { offer, ..Monster::new(species, source, sex, plus, Some(level)) }
}

/// Adds the monster at the same position that it has in the tree, and its step if it is bred.
fn add_monster(problem: &Problem<'_>, plan: &mut Plan, monster: &TreeMonster) -> Option<()> {
    let added = match problem.act(monster.act) {
        Act::Pass | Act::Join => return None,
        Act::Take { leaf, .. } => taken(problem, leaf),
        Act::Breed { recipe, link } => {
            let recipe = &problem.planner.recipes[recipe];
            let [base, mate] = monster.parents?;
            plan.steps.push(Step {
                link,
                min_plus: *recipe.plus.start(),
                max_plus: recipe.max_plus(),
                min_child_plus: *recipe.child_plus.start(),
                max_child_plus: recipe.max_child_plus(),
                ..Step::new([base, mate], plan.monsters.len())
            });
            let [base, mate] = [base, mate].map(|parent| &plan.monsters[parent]);
            let plus =
                child_plus(&problem.book.birth, [base.plus, mate.plus], [base.level?, mate.level?], link);
            let plus = plus.saturating_add(recipe.extra_plus).min(problem.book.birth.max_plus);
            Monster::new(
                recipe.offspring,
                Source::Bred,
                None,
                plus,
                Some(problem.level_at(recipe.offspring, plus)),
            )
        }
    };
    plan.monsters.push(added);
    Some(())
}

/// Follows each skill of one result down the tree, and gives a lesson to each parent that must know it. Gives the
/// result's own curriculum.
fn assign_lessons(
    problem: &Problem<'_>,
    plan: &mut Plan,
    tree: &[TreeMonster],
    result: usize,
    wanted: &[SkillIx],
) -> Vec<SkillIx> {
    let book = problem.book;
    let is_natural = |monster: &Monster, skill| book.has_by_nature(monster.species, skill);
    let carries = |monster: usize, skill| tree[monster].skills & problem.skill_bits(&[skill]) != 0;
    let knows_already = |monster: usize, skill| match problem.act(tree[monster].act) {
        Act::Take { leaf: Leaf { origin: Origin::Owned(animal), .. }, .. } => {
            book.has_chosen_skills() || problem.owned(animal).knows_line(book, skill)
        }
        _ => false,
    };
    let is_inherited = |skill| carries(result, skill) || is_natural(&plan.monsters[result], skill);
    let curriculum = curriculum(book, wanted, is_inherited);

    // Only the first skill of an upgrade line is passed on.
    let is_passed_on = |&skill: &SkillIx| book[skill].upgrades.is_none() && carries(result, skill);
    let mut to_inherit = vec![Vec::new(); tree.len()];
    to_inherit[result] = curriculum.iter().copied().filter(is_passed_on).collect();
    for step in plan.steps.iter().rev() {
        for skill in std::mem::take(&mut to_inherit[step.offspring]) {
            // A line passes from a parent's species by itself, but a skill that is picked passes only from one who holds it.
            let givers = if book.has_chosen_skills() {
                &[step.offspring][..]
            } else {
                &[step.offspring, step.base, step.mate]
            };
            if givers.iter().any(|&member| is_natural(&plan.monsters[member], skill)) {
                continue;
            }
            let carrier = step.parents().into_iter().find(|&parent| carries(parent, skill));
            let has_it_anyway = |&parent: &usize| {
                plan.monsters[parent].animal().is_none() && is_natural(&plan.monsters[parent], skill)
            };
            if let Some(teacher) = carrier.or(step.parents().into_iter().find(has_it_anyway)) {
                plan.monsters[teacher].lessons.push(Lesson { skill, known: knows_already(teacher, skill) });
                to_inherit[teacher].push(skill);
            }
        }
    }
    curriculum
}

/// Every skill on the way to the wanted ones, each after those that it comes from.
fn curriculum(book: &Rulebook, wanted: &[SkillIx], is_inherited: impl Fn(SkillIx) -> bool) -> Vec<SkillIx> {
    let mut order = Vec::new();
    let mut stack: Vec<(SkillIx, bool)> = wanted.iter().rev().map(|&skill| (skill, false)).collect();
    while let Some((skill, are_sources_listed)) = stack.pop() {
        if order.contains(&skill) {
            continue;
        }
        if are_sources_listed {
            order.push(skill);
        } else {
            stack.push((skill, true));
            let ingredients = book[skill].combines.iter().filter(|_| !is_inherited(skill));
            stack.extend(ingredients.rev().chain(&book[skill].upgrades).map(|&source| (source, false)));
        }
    }
    order
}

/// Plays the plan at the levels that its lessons need. Those can add plus, cross a gate, and so change a child.
fn is_playable(problem: &Problem<'_>, plan: &Plan) -> bool {
    let book = problem.book;
    let owned_parents = |monster: &Monster| {
        let id = monster.animal().filter(|_| book.has_offers())?;
        problem.request.owned.iter().find(|owned| owned.id == id)?.traits.parent_species
    };
    let mut parent_species: Vec<Option<Couple>> = plan.monsters.iter().map(owned_parents).collect();
    let mut real_plus: Vec<u8> = plan.monsters.iter().map(|monster| monster.plus).collect();
    plan.steps.iter().all(|step| {
        let [base, mate] = step.parents().map(|parent| &plan.monsters[parent]);
        let pluses = step.parents().map(|parent| real_plus[parent]);
        let levels = [base, mate].map(|parent| parent.level_with_lessons(book).unwrap_or(0));
        let pair = Pair {
            base: base.species,
            mate: mate.species,
            plus: pluses[0].max(pluses[1]),
            child_plus: child_plus(&book.birth, pluses, levels, step.link),
            link: step.link,
            base_sex: base.sex,
            grandparents: step.parents().map(|parent| parent_species[parent]),
        };
        let Some(born) = gives(book, pair, plan.monsters[step.offspring].species) else { return false };
        let extra_plus = born.rule.map_or(0, |rule| book[rule].extra_plus);
        real_plus[step.offspring] = pair.child_plus.saturating_add(extra_plus).min(book.birth.max_plus);
        parent_species[step.offspring] = Some(Couple::new([base.species, mate.species]));
        base.lessons.len().max(mate.lessons.len()) <= book.birth.max_skills.into()
    })
}
