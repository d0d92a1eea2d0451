//! What can go wrong with a saved plan, and how it is put to a player.

use super::Progress;
use super::goal::Shortfall;
use crate::domain::breeding::{Obstacle, Role};
use crate::domain::game::{Rulebook, SpeciesIx};
use crate::domain::planner::{Source, Unteachable};
use crate::domain::stable::Sex;

/// Steps and monsters are positions in the plan.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Setback {
    /// An owned animal has left the stable, or was used for something else.
    Gone {
        monster: usize,
    },
    /// The same has happened to the child of a step, which is therefore open again.
    Lost {
        step: usize,
    },
    CannotCatch {
        monster: usize,
    },
    Unteachable {
        step: usize,
        monster: usize,
        reason: Unteachable,
    },
    /// `sex` is the base's.
    CannotBreed {
        step: usize,
        obstacle: Obstacle,
        sex: Sex,
    },
    /// In a plan that counts eggs, an owned parent has been given other skills or stats.
    LacksTraits {
        step: usize,
        monster: usize,
    },
    WrongChild {
        step: usize,
        species: SpeciesIx,
    },
    MissesGoal {
        result: usize,
        shortfall: Shortfall,
    },
}

impl Setback {
    /// Whether the plan cannot be finished while it lasts.
    pub fn is_fatal(self) -> bool {
        !matches!(self, Self::Lost { .. })
    }
}

impl Progress {
    /// The animal that takes a monster's part, or else where it will come from.
    fn name_of(&self, book: &Rulebook, monster: usize) -> String {
        let planned = &self.current.monsters[monster];
        let species = &book[planned.species].name;
        match (&self.animals[monster], &planned.source, self.current.step_of(monster)) {
            (Some(animal), ..) => animal.to_string(),
            (None, Source::Owned { label, .. }, _) => label.clone(),
            (None, _, Some(step)) => format!("the {species} from step {}", step + 1),
            (None, _, None) => format!("the wild {species}"),
        }
    }

    pub fn describe(&self, book: &Rulebook, setback: Setback) -> String {
        let plan = &self.current;
        let name = |monster| self.name_of(book, monster);
        match setback {
            Setback::Gone { monster } => format!("{} is gone; plan again", name(monster)),
            Setback::Lost { step } => format!("{} is gone", name(plan.steps[step].offspring)),
            Setback::CannotCatch { monster } => {
                let wild = &plan.monsters[monster];
                let sex = wild.sex.map_or_else(String::new, |sex| format!("{sex} "));
                format!("no {sex}{} can be caught in the habitats that are open", book[wild.species].name)
            }
            Setback::Unteachable { step, monster, reason } => {
                let (skill, but) = match reason {
                    Unteachable::Forgotten(skill) => (skill, "no longer does"),
                    Unteachable::OutOfReach(skill) => (skill, "cannot learn it"),
                };
                format!("in step {}, {} must know {}, but {but}", step + 1, name(monster), book[skill].name)
            }
            Setback::CannotBreed { step, obstacle, sex } => {
                let [base, mate] = plan.steps[step].parents().map(name);
                let parent = |role| if role == Role::Base { &base } else { &mate };
                let reason = match obstacle {
                    Obstacle::SameSex => format!("{base} and {mate} are both {sex}"),
                    Obstacle::NeitherMaleNorFemale(role) => {
                        format!("{} is neither male nor female", parent(role))
                    }
                    Obstacle::BelowLevel(role) => {
                        format!(
                            "{} would be below level {}, at which it can breed",
                            parent(role),
                            book.birth.min_level
                        )
                    }
                    Obstacle::RetiredSpecies(role) => {
                        format!("the species of {} is no longer in the game", parent(role))
                    }
                    _ => format!("{base} and {mate} cannot breed"),
                };
                format!("in step {}, {reason}", step + 1)
            }
            Setback::LacksTraits { step, monster } => {
                format!("in step {}, {} no longer has what the plan counts on", step + 1, name(monster))
            }
            Setback::WrongChild { step, species } => {
                let [base, mate] = plan.steps[step].parents().map(name);
                let planned = &book[plan.monsters[plan.steps[step].offspring].species].name;
                match book.has_offers() {
                    true => format!("in step {}, {base} and {mate} would not be offered {planned}", step + 1),
                    false => format!(
                        "in step {}, {base} and {mate} would give {}, not {planned}",
                        step + 1,
                        book[species].name
                    ),
                }
            }
            Setback::MissesGoal { result, shortfall } => {
                let is = if self.animals[result].is_some() { "is" } else { "would be" };
                let species = &book[plan.monsters[result].species].name;
                let result = name(result);
                match shortfall {
                    Shortfall::Species => format!("{result} {is} no {species}"),
                    Shortfall::Plus { has, wanted } => {
                        format!("{result} {is} +{has}, but the goal is +{wanted}")
                    }
                    Shortfall::Sex { has, wanted } => {
                        format!("{result} {is} {has}, but the goal is a {wanted}")
                    }
                    Shortfall::Skill(skill) => {
                        format!("{result} {is} unable to learn {}, which the goal asks for", book[skill].name)
                    }
                }
            }
        }
    }
}
