//! Raising a parent as its step says.

use super::Monster;
use crate::domain::breeding::chosen::held_skills;
use crate::domain::breeding::learnable;
use crate::domain::game::{Rulebook, SkillIx};
use crate::domain::stable::Traits;

/// Why a parent will not know a skill that its step needs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unteachable {
    /// It knew the skill when the plan was made, so no step teaches it.
    Forgotten(SkillIx),
    /// It has not inherited the skill, or its level cap is too low.
    OutOfReach(SkillIx),
}

impl Monster {
    /// Raises the animal that takes this monster's part to the planned level, and teaches it the planned skills.
    /// To make room, it forgets the oldest skills that the plan does not need.
    pub fn train(&self, book: &Rulebook, traits: &mut Traits) -> Result<(), Unteachable> {
        let cap = book.level_cap(traits.species, traits.plus);
        traits.level = traits.level.max(self.level_with_lessons(book).unwrap_or(0).min(cap));
        for lesson in &self.lessons {
            let skill = lesson.skill;
            if traits.knows_line(book, skill)
                || book.has_chosen_skills() && held_skills(book, traits).contains(&skill)
            {
                continue;
            } else if lesson.known {
                return Err(Unteachable::Forgotten(skill));
            } else if traits.level < book[skill].level || !learnable(book, traits).contains(&skill) {
                return Err(Unteachable::OutOfReach(skill));
            }
            traits.known_skills.push(skill);
        }
        let mut excess = traits.known_skills.len().saturating_sub(book.birth.max_skills.into());
        traits.known_skills.retain(|&skill| {
            let is_spare = self.lessons.iter().all(|lesson| lesson.skill != book[skill].first_of_line);
            let forgets = is_spare && excess > 0;
            excess -= usize::from(forgets);
            !forgets
        });
        Ok(())
    }
}
