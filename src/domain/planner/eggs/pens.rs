//! Which settled monsters are paired with which.

use super::children::Species;
use super::classes::{ClassIx, Role};

/// Settled monsters are kept apart by whom they need to be paired with.
///
/// Two owned animals are paired beforehand. Two bred monsters are no dearer as "either" and "opposite" than as a
/// male and a female, unless one is hatched for its likelier sex or the child depends on who is the male.
#[derive(Clone, Copy, PartialEq)]
pub enum Pen {
    OwnedMale,
    OwnedFemale,
    Male,
    Female,
    /// A bred male that could as well oppose its mate.
    EvenMale,
    EvenFemale,
    Either,
    Opposite,
    /// The last two are for when sexes do not matter.
    OwnedAny,
    Any,
}

impl Pen {
    pub const ALL: [Self; 10] = [
        Self::OwnedMale,
        Self::OwnedFemale,
        Self::Male,
        Self::Female,
        Self::EvenMale,
        Self::EvenFemale,
        Self::Either,
        Self::Opposite,
        Self::OwnedAny,
        Self::Any,
    ];

    pub fn mates(self) -> &'static [Self] {
        match self {
            Self::OwnedMale => &[Self::Female, Self::EvenFemale],
            Self::OwnedFemale => &[Self::Male, Self::EvenMale],
            Self::Male => &[Self::OwnedFemale, Self::Female, Self::EvenFemale],
            Self::Female => &[Self::OwnedMale, Self::Male, Self::EvenMale],
            Self::EvenMale => &[Self::OwnedFemale, Self::Female],
            Self::EvenFemale => &[Self::OwnedMale, Self::Male],
            Self::Either => &[Self::Opposite],
            Self::Opposite => &[Self::Either],
            Self::OwnedAny => &[Self::Any],
            Self::Any => &[Self::OwnedAny, Self::Any],
        }
    }

    pub fn role(self) -> Option<Role> {
        match self {
            Self::OwnedMale | Self::Male | Self::EvenMale => Some(Role::Male),
            Self::OwnedFemale | Self::Female | Self::EvenFemale => Some(Role::Female),
            Self::Either => Some(Role::Either),
            Self::Opposite => Some(Role::Opposite),
            Self::OwnedAny | Self::Any => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Member {
    pub cost: f64,
    pub species: Species,
    /// Among the settled monsters.
    pub position: u32,
}

/// The members of one pen that are of one class, the cheapest first.
pub struct Stall {
    pub class: ClassIx,
    pub members: Vec<Member>,
}
