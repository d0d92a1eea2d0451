//! Whether a monster is what a plan was asked for.

use crate::domain::breeding::chosen::held_skills;
use crate::domain::game::{Rulebook, SkillIx};
use crate::domain::planner::Wish;
use crate::domain::stable::{Sex, Traits};

/// A way in which a result is not what was asked for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shortfall {
    Species,
    Plus { has: u8, wanted: u8 },
    Sex { has: Sex, wanted: Sex },
    Skill(SkillIx),
}

pub(super) fn shortfalls(
    book: &Rulebook,
    wish: &Wish,
    curriculum: &[SkillIx],
    result: &Traits,
) -> Vec<Shortfall> {
    let mut found = Vec::new();
    if result.species != wish.species {
        found.push(Shortfall::Species);
    }
    if result.plus < wish.plus {
        found.push(Shortfall::Plus { has: result.plus, wanted: wish.plus });
    }
    if let Some(wanted) = wish.sex.filter(|&wanted| wanted != result.sex) {
        found.push(Shortfall::Sex { has: result.sex, wanted });
    }
    // The curriculum holds the wanted skills by id, so it still has one that was renamed after the wish.
    let is_only_a_means = |skill: SkillIx| {
        let leads_to =
            |&later: &SkillIx| book[later].upgrades == Some(skill) || book[later].combines.contains(&skill);
        !wish.skills.contains(&skill) && curriculum.iter().any(leads_to)
    };
    let mut within_reach = Vec::new();
    for &skill in curriculum {
        if is_within_reach(book, result, skill, &within_reach) {
            within_reach.push(skill);
        } else if !is_only_a_means(skill) {
            found.push(Shortfall::Skill(skill));
        }
    }
    found
}

/// Whether a monster knows a skill or an upgrade of it, or can learn it once it has learned those in `earlier`.
fn is_within_reach(book: &Rulebook, monster: &Traits, skill: SkillIx, earlier: &[SkillIx]) -> bool {
    if book.has_chosen_skills() {
        return held_skills(book, monster).contains(&skill);
    }
    let with_precursors =
        |&known: &SkillIx| std::iter::successors(Some(known), |&known| book[known].upgrades);
    let is_known = monster.known_skills.iter().flat_map(with_precursors).any(|known| known == skill);
    let ingredients = &book[skill].combines;
    let is_learnable = match book[skill].upgrades {
        Some(precursor) => earlier.contains(&precursor),
        None => {
            book.has_by_nature(monster.species, skill)
                || monster.inherited_skills.contains(&skill)
                || !ingredients.is_empty() && ingredients.iter().all(|part| earlier.contains(part))
        }
    };
    is_known || is_learnable && !book[skill].retired
}
