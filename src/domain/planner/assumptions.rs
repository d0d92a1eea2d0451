//! What the proof of a plan takes for granted, in words.

use super::means::OfferKind;
use super::{Plan, Request};
use crate::domain::game::Rulebook;
use crate::domain::names::{capitalised, list};

pub(super) fn about_habitats(book: &Rulebook, request: &Request) -> String {
    match &request.habitats {
        None if book.is_preset() => "Every habitat is open.".into(),
        None => format!("Every {} is open.", book.habitat_word().one),
        Some(open) if open.is_empty() => "Nothing can be caught.".into(),
        Some(open) => format!(
            "{} are caught in {}.",
            capitalised(book.monster_word().many),
            list(open.iter().map(|&habitat| &book[habitat]), "and")
        ),
    }
}

pub(super) fn of(book: &Rulebook, request: &Request, plan: &Plan) -> Vec<String> {
    let level = request.level;
    let mut all = Vec::new();
    // Levels matter to a plan only through the plus that they earn.
    if book.has_plus() {
        all.push(format!(
            "Parents breed at level {level}, at their level cap if that is lower, or at their \
            own level if that is higher."
        ));
    }
    all.push(about_habitats(book, request));
    match request.edition {
        Some(edition) => all.push(format!("The edition is {}.", book[edition])),
        None if book.editions.len() > 1 => all.push("Catches may come from any edition.".into()),
        None => {}
    }
    if book.rules.iter().any(|rule| rule.link) {
        all.push(format!("The link cable is {}.", if request.link { "at hand" } else { "not used" }));
    }
    let wants_skills = !request.all_skills().is_empty();
    if wants_skills && book.asks_for_grandparents() {
        all.push(
            "A parent that is bred for the sake of its own parents is not itself picked from a recipe \
            of grandparents."
                .into(),
        );
    }
    if wants_skills && book.has_skill_lines() {
        all.push(
            "A level gained to learn a skill earns no plus, and monsters reach the stats that their \
            skills need."
                .into(),
        );
        if request.combine {
            all.push("Only the target combines skills.".into());
        }
    }
    let has_offer = |kind| {
        plan.monsters.iter().any(|monster| monster.offer.as_ref().is_some_and(|offer| offer.kind == kind))
    };
    if has_offer(OfferKind::Gift) {
        all.push(
            "The sex of a gift that is no egg is not known. If it has the other one, so must its partner."
                .into(),
        );
    }
    if has_offer(OfferKind::Loan) {
        all.push(
            "A partner on loan serves once. Whether it does so again, and whether its sex matters, \
            is not known."
                .into(),
        );
    }
    if !book.birth.consumes_parents {
        all.push(format!(
            "Each {} is a parent once, although this game lets it breed again.",
            book.monster_word().one
        ));
    }
    all.extend(book.mechanics.assumptions.iter().cloned());
    all
}
