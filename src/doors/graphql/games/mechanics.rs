//! How a game breeds, and what its players call things.

use async_graphql::{Enum, SimpleObject};

use crate::domain::game::{self, Rulebook};

/// Which sexes a game's animals have.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "game::Sexes")]
enum SexMechanic {
    /// Any two can breed. Every animal is stored as `NEUTER`.
    None,
    /// A pair is a male and a female.
    Two,
    /// Each species has castes, each with a sex.
    Castes,
}

/// How the species of a child is found.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "game::ChildRules")]
enum ChildMechanic {
    /// The most specific rule for the base and the mate gives it. Without one, it takes after the base.
    OrderedPair,
    /// The player picks it from the children of all rules that fit, and the parents' own species.
    Offer,
    /// A rule gives it, or else it is the species nearest to the mean of the parents' powers.
    MeanPower,
    /// The mother's caste has weighted rules, and chance picks one.
    Castes,
}

/// Which of its parents' skills a child gets.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "game::Inheritance")]
enum InheritanceMechanic {
    /// There are no skills.
    None,
    /// It can learn all of them, each from the first of its upgrade line.
    SkillLines,
    /// The player picks as many as it can hold.
    Chosen,
    /// They are drawn by chance, and so are its stats.
    Drawn,
}

/// What an animal gains beside skills.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "game::Levels")]
enum LevelMechanic {
    /// Nothing.
    None,
    /// A level.
    Level,
    /// A level, and a plus that rises with each generation.
    LevelAndPlus,
}

/// What a game's players call one thing.
#[derive(SimpleObject)]
struct Noun {
    /// The singular.
    one: String,
    /// The plural.
    many: String,
}

impl From<game::Noun<'_>> for Noun {
    fn from(noun: game::Noun<'_>) -> Self {
        Self { one: noun.one.into(), many: noun.many.into() }
    }
}

/// What a game's players call things. The API's own names are the same in every game.
#[derive(SimpleObject)]
struct Words {
    /// An animal.
    monster: Noun,
    /// A skill.
    skill: Noun,
    /// A stat.
    stat: Noun,
    /// A habitat.
    habitat: Noun,
    /// One breed.
    breed: Noun,
    /// The verb for that.
    to_breed: String,
}

/// How a game breeds, one mechanic at a time.
#[derive(SimpleObject)]
pub struct Mechanics {
    /// Which sexes its animals have.
    sexes: SexMechanic,
    /// Whether a birth uses its parents up.
    uses_up_parents: bool,
    /// How a child's species is found, and so who picks it.
    child: ChildMechanic,
    /// Which skills a child gets.
    inheritance: InheritanceMechanic,
    /// Whether there are levels and plus.
    levels: LevelMechanic,
    /// Whether days pass in a stable.
    passes_days: bool,
    /// The ranks that its species may have, from the lowest.
    ranks: Vec<String>,
    /// The item with which an egg inherits as many skills as it can hold, if there is one.
    boost: Option<String>,
    /// The item that changes an animal's sex, if there is one.
    sex_changer: Option<String>,
    /// What its players call things.
    words: Words,
    /// How its rulebook reads what its sources leave open. Every plan repeats these.
    assumptions: Vec<String>,
}

impl From<&Rulebook> for Mechanics {
    fn from(book: &Rulebook) -> Self {
        let mechanics = &book.mechanics;
        Self {
            sexes: mechanics.sexes.into(),
            uses_up_parents: book.uses_up_parents(),
            child: mechanics.child.into(),
            inheritance: mechanics.inheritance.into(),
            levels: mechanics.levels.into(),
            passes_days: book.passes_days(),
            ranks: mechanics.ranks.clone(),
            boost: book.boost().map(String::from),
            sex_changer: book.sex_changer().map(String::from),
            words: Words {
                monster: book.monster_word().into(),
                skill: book.skill_word().into(),
                stat: book.stat_word().into(),
                habitat: book.habitat_word().into(),
                breed: book.breed_word().into(),
                to_breed: book.verb_to_breed().into(),
            },
            assumptions: mechanics.assumptions.clone(),
        }
    }
}
