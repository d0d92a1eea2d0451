mod brute_force;
mod effort;
mod laws;
mod mechanics;

use std::time::Duration;

pub use self::brute_force::random_request;
use super::*;
use crate::domain::breeding::{Pair, child, learnable, obstacles, outcome};
use crate::domain::game::SkillIx;
use crate::domain::stable::Sex;

pub fn patient() -> Deadline {
    Deadline::new(Duration::from_secs(60), Default::default())
}

/// So many, unless `BROODBOOK_TEST_SEEDS` asks for another number.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("BROODBOOK_TEST_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

/// Plays a plan through the birth code, and checks that it gives what the request asks for.
fn replay(book: &Rulebook, request: &Request, plan: &Plan) {
    let mut used = Vec::new();
    let mut farm: Vec<Option<Traits>> = vec![None; plan.monsters.len()];
    for (position, monster) in plan.monsters.iter().enumerate() {
        assert!(!request.avoid.contains(&monster.species));
        let sex = monster.sex.unwrap_or(if book[monster.species].female_percent > 0 {
            Sex::Female
        } else {
            Sex::Male
        });
        let mut traits = match &monster.source {
            Source::Owned { id, .. } => {
                let owned = request.owned.iter().find(|owned| owned.id == *id).unwrap();
                assert!(owned.policy != Policy::Keep && !used.contains(id));
                used.push(*id);
                owned.traits.clone()
            }
            Source::Wild { .. } => {
                assert!(request.places(book, monster.species).next().is_some());
                assert!(book[monster.species].is_born_as(sex));
                let catch = monster.work.catch.as_ref().filter(|_| plan.objective == Objective::Effort);
                let level = catch.map_or(1, |catch| catch.level.min(book.level_cap(monster.species, 0)));
                Traits { level, ..Traits::new(monster.species, sex) }
            }
            Source::Bred => {
                let step = plan.steps[plan.step_of(position).unwrap()];
                let [base, mate] = step.parents().map(|parent| farm[parent].take().unwrap());
                assert!(request.link || !step.link);
                assert_eq!(obstacles(book, &base, &mate), []);
                let species = outcome(book, Pair::of(book, &base, &mate, step.link)).species;
                child(book, [&base, &mate], step.link, species, sex)
            }
        };
        assert_eq!((traits.species, traits.sex), (monster.species, sex));
        assert!(traits.plus >= monster.plus);
        if let Some(level) = monster.level_with_lessons(book) {
            assert!(
                traits.level <= level
                    && level <= book.level_cap(traits.species, traits.plus).max(traits.level)
            );
            traits.level = level;
            for lesson in monster.lessons.iter().filter(|lesson| !lesson.known) {
                assert!(learnable(book, &traits).contains(&lesson.skill));
                traits.known_skills.push(lesson.skill);
            }
        }
        farm[position] = Some(traits);
    }
    assert_eq!(plan.results().count(), request.wishes().len());
    for ((position, curriculum), wish) in plan.results().zip(request.wishes()) {
        let mut result = farm[position].take().unwrap();
        assert_eq!(result.species, wish.species);
        assert!(result.plus >= wish.plus && wish.sex.is_none_or(|sex| sex == result.sex));
        assert!(!request.fresh || plan.step_of(position).is_some());
        for &skill in curriculum {
            let has_it = result.known_skills.contains(&skill) || result.knows_line(book, skill);
            assert!(has_it || learnable(book, &result).contains(&skill), "{}", book[skill].name);
            result.known_skills.push(skill);
        }
        assert!(wish.skills.iter().all(|skill: &SkillIx| result.known_skills.contains(skill)));
    }
    assert!(farm.iter().all(Option::is_none));
    assert!(request.owned.iter().all(|owned| owned.policy != Policy::MustUse || used.contains(&owned.id)));
    let catches = plan.monsters.iter().filter(|monster| monster.is_wild()).count() as u32;
    assert_eq!(
        plan.cost,
        u64::from(request.breed_cost * plan.steps.len() as u32 + request.catch_cost * catches)
    );
    assert!(plan.lower_bound <= plan.costs()[0]);
}
