//! What a natural game knows of an individual, beyond its caste.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Born, Sex};
use crate::domain::game::caste::is_default;
use crate::domain::ids::AnimalId;

/// Declares an enum whose values have names in raws, rulebooks and the database.
macro_rules! named {
    ($(#[$about:meta])* $name:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),*
        }

        impl $name {
            pub const ALL: [Self; [$($word),*].len()] = [$(Self::$variant),*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),*
                }
            }

            #[allow(dead_code, reason = "some of these enums are read only from a list of choices")]
            pub fn parse(word: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|variant| variant.as_str() == word)
            }
        }
    };
}
pub(in crate::domain) use named;

named!(
    /// The parts of a personality that courtship asks about.
    Facet {
        Assertiveness = "ASSERTIVENESS",
        LustPropensity = "LUST_PROPENSITY",
        LovePropensity = "LOVE_PROPENSITY",
        Immoderation = "IMMODERATION",
        Singleminded = "SINGLEMINDED",
        ActivityLevel = "ACTIVITY_LEVEL",
        EmotionallyObsessive = "EMOTIONALLY_OBSESSIVE",
        Perfectionist = "PERFECTIONIST",
        Privacy = "PRIVACY",
        Family = "FAMILY",
        Power = "POWER",
    }
);

named!(Activity {
    Mating = "MATING",
    ConceivingChild = "CONCEIVING_CHILD",
    HavingSex = "HAVING_SEX",
    EmbracingLover = "EMBRACING_LOVER",
});

named!(Interest { Uninterested = "UNINTERESTED", Lover = "LOVER", Marriage = "MARRIAGE" });

named!(
    /// Why an animal is no longer in its stable.
    Departure { Died = "died", Sold = "sold", Retired = "retired" }
);

/// In the order of [`Facet::ALL`].
pub type Personality = [i8; Facet::ALL.len()];

impl Facet {
    pub fn scale(self) -> RangeInclusive<i8> {
        if matches!(self, Self::Family | Self::Power) { -50..=50 } else { 0..=100 }
    }

    /// Whether these can be its least, its median and its most.
    pub fn allows(self, spread: [i8; 3]) -> bool {
        spread.is_sorted() && spread.iter().all(|value| self.scale().contains(value))
    }
}

/// It is stored as JSON, so a field that is added needs a default. Days are the stable's.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Life {
    /// `None` for an adult of unknown age.
    #[serde(skip_serializing_if = "is_default")]
    pub birth_day: Option<i64>,
    /// Drawn when time first passes for it, if it dies of age.
    #[serde(skip_serializing_if = "is_default")]
    pub death_day: Option<i64>,
    /// `None` while it is the one that its tag draws.
    #[serde(skip_serializing_if = "is_default")]
    pub personality: Option<Personality>,
    /// In males, and in females. Drawn when time first passes for it.
    #[serde(skip_serializing_if = "is_default")]
    pub interests: [Option<Interest>; 2],
    #[serde(skip_serializing_if = "is_default")]
    pub rank: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub private_room: bool,
    /// It meets only those in the same one. `None` is the open range.
    #[serde(skip_serializing_if = "is_default")]
    pub enclosure: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub partner: Option<AnimalId>,
    /// The latest sire of one that stays pregnant.
    #[serde(skip_serializing_if = "is_default")]
    pub kept_sire: Option<AnimalId>,
    /// The day from which it is ready to conceive.
    #[serde(skip_serializing_if = "is_default")]
    pub ready_day: Option<i64>,
    /// `None` while it is active, and where nobody has said why it left.
    #[serde(skip_serializing_if = "is_default")]
    pub departure: Option<Departure>,
    /// The date of its death, as its keeper has recorded it.
    #[serde(skip_serializing_if = "is_default")]
    pub died: Option<Born>,
    /// As a gelding, which keeps its sex and its earlier young.
    #[serde(skip_serializing_if = "is_default")]
    pub cannot_breed: bool,
}

impl Life {
    /// The sexes of `interests`.
    pub const SEXES: [Sex; 2] = [Sex::Male, Sex::Female];

    /// `None` toward a neuter, or until it is drawn.
    pub fn interest_in(&self, sex: Sex) -> Option<Interest> {
        self.interests[Self::SEXES.iter().position(|&known_sex| known_sex == sex)?]
    }

    pub fn accepts(&self, sex: Sex) -> bool {
        self.interest_in(sex) != Some(Interest::Uninterested)
    }
}
