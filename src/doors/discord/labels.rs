//! How animals are named in answers and in choices.

use super::markdown::{clip, length};

use crate::domain::names::list;
use crate::domain::stable::{Animal, Status};

/// The most that the name or the value of a choice may hold.
pub const CHOICE_LENGTH: usize = 100;

/// An animal in one line, such as `Slib, Slime ♂ +2, level 12`.
pub fn summary(animal: &Animal) -> String {
    let book = &animal.game.book;
    let traits = &animal.traits;
    let plus = if traits.plus > 0 { format!(" +{}", traits.plus) } else { String::new() };
    let parts = [
        animal.name.clone(),
        Some(format!("{}{}{plus}", book[traits.species].name, traits.sex.symbol())),
        book.has_levels().then(|| format!("level {}", traits.level)),
        (animal.status == Status::Consumed).then(|| "used up".into()),
        (animal.status == Status::Dead).then(|| "retired".into()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

/// An animal's summary, followed by its skills.
pub fn details(animal: &Animal) -> String {
    let skills = list(animal.traits.known_skills.iter().map(|&skill| &animal.game.book[skill].name), "and");
    if skills.is_empty() {
        summary(animal)
    } else {
        format!(
            "{}; {} {skills}",
            summary(animal),
            if animal.game.book.has_skill_lines() { "knows" } else { "has" }
        )
    }
}

/// `Slib · Slime ♂ +2 · level 12 [7]`. Discord sends a choice's name in place of its value once the user has
/// typed on, so the name ends in the tag, and has no comma that would split it in a list.
pub fn choice(animal: &Animal, room: usize) -> String {
    let ending = format!(" [{}]", animal.tag);
    match room.checked_sub(length(&ending)).filter(|&room| room > 1) {
        Some(room) => clip(&summary(animal).replace(',', " ·"), room) + &ending,
        None => animal.tag.clone(),
    }
}

/// Finds the animal's tag in a label that [`choice`] made.
pub fn tag_in(choice: &str) -> Option<&str> {
    Some(choice.trim().strip_suffix(']')?.rsplit_once(" [")?.1)
}
