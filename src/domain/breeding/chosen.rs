//! Skills in a game where the player picks those that a child keeps.

use crate::domain::game::{Rulebook, SkillIx, SpeciesIx};
use crate::domain::stable::Traits;

/// The first of these skills that a monster has room for, each once.
fn as_many_as_fit(book: &Rulebook, skills: impl Iterator<Item = SkillIx>) -> Vec<SkillIx> {
    let mut kept = distinct(skills);
    kept.truncate(book.birth.max_skills.into());
    kept
}

fn distinct(skills: impl Iterator<Item = SkillIx>) -> Vec<SkillIx> {
    indexmap::IndexSet::<SkillIx>::from_iter(skills).into_iter().collect()
}

/// The skills that a monster has on record. Where skills are picked, it also holds its species' own as far as it has
/// room for them, so that a catch which is entered without skills has those that it came with.
pub fn held_skills(book: &Rulebook, monster: &Traits) -> Vec<SkillIx> {
    if !book.has_chosen_skills() {
        return monster.known_skills.clone();
    }
    as_many_as_fit(book, monster.known_skills.iter().chain(&book[monster.species].skills).copied())
}

/// What the player can pick from: the child's own skills, and then those that its parents hold.
pub fn choices(book: &Rulebook, parents: [&Traits; 2], child: SpeciesIx) -> Vec<SkillIx> {
    let inherited = parents.into_iter().flat_map(|parent| held_skills(book, parent));
    distinct(book[child].skills.iter().copied().chain(inherited).filter(|&skill| !book[skill].retired))
}

/// Picks those of `wanted` that can be picked, and fills the room that is left in the order of the choices.
pub fn pick_skills(
    book: &Rulebook,
    parents: [&Traits; 2],
    child: SpeciesIx,
    wanted: &[SkillIx],
) -> Vec<SkillIx> {
    let choices = choices(book, parents, child);
    let wanted = wanted.iter().filter(|skill| choices.contains(skill));
    as_many_as_fit(book, wanted.chain(&choices).copied())
}
