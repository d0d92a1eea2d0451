//! The birth that plays one step of a plan.

use crate::app::births::random_seed;
use crate::app::{BirthOrder, Code, Error, Result, limits};
use crate::domain::breeding::drawn::{Chances, Keeper};
use crate::domain::breeding::{Parent, chosen};
use crate::domain::game::Rulebook;
use crate::domain::planner::Plan;
use crate::domain::planner::eggs::Hatching;
use crate::domain::stable::{Animal, Sex, Traits};

/// Where the plan changes sexes, this changes those of the parents.
pub(super) fn order_for_step(
    book: &Rulebook,
    plan: &Plan,
    position: usize,
    parents: &mut [Parent; 2],
) -> Result<BirthOrder> {
    let step = plan.steps[position];
    let child = &plan.monsters[step.offspring];
    let mut order = BirthOrder { link: step.link, sex: child.sex, ..BirthOrder::default() };
    order.pick = book.has_offers().then(|| book[child.species].name.clone());
    if book.has_chosen_skills() {
        let traits = parents.each_ref().map(|parent| &parent.animal.traits);
        let picks = chosen::pick_skills(book, traits, child.species, &plan.skills_of(step.offspring));
        order.skills = Some(picks.into_iter().map(|skill| book[skill].name.clone()).collect());
    }
    if let Some(hatching) = &plan.hatching {
        if hatching.changes_sexes {
            change_sexes(parents, hatching.steps[position].base_sex);
        }
        order.boost = hatching.steps[position].is_boosted;
        order.seed = Some(seed_of_a_keeper(book, plan, hatching, position, parents)?);
    }
    Ok(order)
}

fn change_sexes([base, mate]: &mut [Parent; 2], base_sex: Option<Sex>) {
    let as_it_is = if base.animal.traits.sex == Sex::Female { Sex::Female } else { Sex::Male };
    base.animal.traits.sex = base_sex.unwrap_or(as_it_is);
    mate.animal.traits.sex = if base.animal.traits.sex == Sex::Male { Sex::Female } else { Sex::Male };
}

/// Draws eggs until one has the skills and stats that the step asks for. The others are not recorded.
fn seed_of_a_keeper(
    book: &Rulebook,
    plan: &Plan,
    hatching: &Hatching,
    position: usize,
    parents: &[Parent; 2],
) -> Result<i32> {
    let offspring = plan.steps[position].offspring;
    let keeper = Keeper { sex: None, ..hatching.keeper(plan, offspring) };
    let parents = parents.each_ref().map(|parent| &parent.animal.traits);
    let is_kept = |chances: Chances<'_>, seed: i32| {
        let (known_skills, stats) = chances.hatch(parents, seed, hatching.steps[position].is_boosted);
        keeper.accepts(&Traits {
            known_skills,
            stats,
            ..Traits::new(plan.monsters[offspring].species, Sex::Unknown)
        })
    };
    let first = random_seed();
    let mut seeds = (0..limits::SIMULATED_EGGS).map(|egg| first.wrapping_add(egg) & i32::MAX);
    Chances::of(book).and_then(|chances| seeds.find(|&seed| is_kept(chances, seed))).ok_or_else(|| {
        let message = format!(
            "none of {} simulated eggs was one to keep in step {}; record the real one",
            limits::SIMULATED_EGGS,
            position + 1
        );
        Error::user(Code::Limit, [], message)
    })
}

/// Gives each monster whose sex was left open the other one than that of a mate which is there now.
pub(super) fn settle_opposite_sexes(plan: &mut Plan, animals: &[Option<Animal>]) {
    if plan.hatching.as_ref().is_none_or(|hatching| hatching.changes_sexes) {
        return;
    }
    for step in &plan.steps {
        for [own, mate] in [[step.base, step.mate], [step.mate, step.base]] {
            let needed = animals[mate].as_ref().and_then(|mate| mate.traits.sex.opposite());
            plan.monsters[own].sex = plan.monsters[own].sex.or(needed);
        }
    }
}
