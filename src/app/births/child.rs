//! The checks on what a user says about the child of a birth.

use super::BirthOrder;
use crate::app::Code;
use crate::app::error::Mistakes;
use crate::domain::breeding::{self, ChildChoice, ImpossibleYoung, chosen};
use crate::domain::game::{Rulebook, SkillIx, SpeciesIx};
use crate::domain::names::list;
use crate::domain::stable::Traits;

impl Mistakes {
    pub(in crate::app) fn observed_alone(&mut self, order: &BirthOrder) {
        if order.observed.is_some() && (order.seed.is_some() || order.sex.is_some()) {
            self.note(
                Code::Invalid,
                "observed",
                "an observed birth takes no seed, and its sex goes inside it",
            );
        }
    }

    /// The skills that the player picks for a child.
    fn picked_skills(
        &mut self,
        book: &Rulebook,
        parents: [&Traits; 2],
        child: SpeciesIx,
        names: &[String],
    ) -> Vec<SkillIx> {
        let picks = self.known_skills(book, names);
        let choices = chosen::choices(book, parents, child);
        for &skill in picks.iter().filter(|skill| !choices.contains(skill)) {
            let choices = list(choices.iter().map(|&choice| &book[choice].name), "or");
            let rest =
                if choices.is_empty() { "it can have none".into() } else { format!("it can have {choices}") };
            self.note(
                Code::Invalid,
                "skills",
                format!("neither the child nor a parent has {}; {rest}", book[skill].name),
            );
        }
        picks
    }

    /// Notes each part of an order that the game has no use for.
    pub(super) fn choices_of_other_games(&mut self, book: &Rulebook, order: &BirthOrder) {
        let skills = book.skill_word().many;
        if order.pick.is_some() && book.has_castes() {
            self.note(Code::Invalid, "pick", "the young of this game are not picked");
        }
        if order.skills.is_some() && !book.has_chosen_skills() {
            self.note(Code::Invalid, "skills", format!("a child's {skills} are not picked in this game"));
        }
        if order.observed.as_ref().is_some_and(|seen| seen.skills.is_some())
            && !book.has_chosen_skills()
            && !book.counts_eggs()
        {
            self.note(Code::Invalid, "observed", format!("a child of this game is born with no {skills}"));
        }
        self.boost(book, order.boost);
    }

    /// The child that an order asks for. `seed` is `None` if the birth was observed.
    pub(super) fn child(
        &mut self,
        book: &Rulebook,
        parents: [&Traits; 2],
        order: &BirthOrder,
        seed: Option<i32>,
    ) -> Option<Traits> {
        let pick = match &order.pick {
            Some(name) => Some(self.find("pick", &book.names.species, name)?),
            None => None,
        };
        let choose = |mistakes: &mut Self, choice: ChildChoice| {
            let child = breeding::chosen_child(book, parents, order.link && book.has_link(), pick, choice);
            let mut child = child.map_or_else(
                |reason| {
                    let field = if matches!(
                        reason,
                        ImpossibleYoung::NotPicked(_) | ImpossibleYoung::NotOffered { .. }
                    ) {
                        "pick"
                    } else {
                        "sex"
                    };
                    mistakes.add(Code::Invalid, field, reason)
                },
                Some,
            )?;
            if let Some(names) = &order.skills {
                child.known_skills = mistakes.picked_skills(book, parents, child.species, names);
            }
            Some(child)
        };
        let Some(seen) = &order.observed else {
            return choose(
                self,
                ChildChoice::Simulated { seed: seed?, sex: order.sex, is_boosted: order.boost },
            );
        };
        self.observed_alone(order);
        self.place.push("observed".into());
        if !seen.littermates.is_empty() {
            self.note(Code::Invalid, "littermates", "a birth of this game has one child");
        }
        let species = seen.species.as_ref().and_then(|name| self.find("species", &book.names.species, name));
        let child = choose(self, ChildChoice::Observed { species, sex: seen.sex });
        let plus = seen.plus.map(|plus| self.plus(book, plus));
        let stats = self.stats(book, seen.stats);
        let skills = seen.skills.as_ref().map(|names| self.known_skills(book, names));
        self.place.pop();
        child.map(|child| Traits {
            plus: plus.unwrap_or(child.plus),
            stats: std::array::from_fn(|stat| stats[stat].or(child.stats[stat])),
            known_skills: skills.unwrap_or(child.known_skills),
            ..child
        })
    }
}
