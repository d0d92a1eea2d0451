//! What pairs give: one pair's outcome, and recipes for whole groups.

use std::sync::Arc;

use async_graphql::{Enum, Object};

use super::game::Family;
use super::species::Species;
use crate::domain::breeding::{self, Group, Link, Prospect};
use crate::domain::game::draft::SideDraft;
use crate::domain::game::{Game, RuleIx, Side};
use crate::domain::planner::Planner;
use crate::doors::graphql::values::{IntRange, Sex};

/// Which of a pair conceives.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "breeding::Mothers")]
enum Mothers {
    /// The base.
    Base,
    /// The mate.
    Mate,
    /// One of the two, by chance.
    Either,
    /// Both, so that there are two births.
    Both,
}

pub struct Outcome(Arc<Game>, Prospect);

impl Outcome {
    pub fn list(game: &Arc<Game>, prospects: Vec<Prospect>) -> Vec<Self> {
        prospects.into_iter().map(|prospect| Self(game.clone(), prospect)).collect()
    }
}

/// One thing that a pair can give.
#[Object]
impl Outcome {
    /// Null where the pair mates but never conceives.
    async fn species(&self) -> Option<Species> {
        Some(Species(self.0.clone(), self.1.species?))
    }

    /// That a birth of this pair has it. A pair's outcomes add up to 1, unless they are `picked`.
    async fn probability(&self) -> f64 {
        self.1.probability
    }

    /// The player picks one of the pair's outcomes. Each then has probability 1.
    async fn picked(&self) -> bool {
        self.0.book.has_offers()
    }

    /// How many are born at once. Each number in it is as likely.
    async fn litter(&self) -> IntRange {
        self.1.litter.into()
    }

    /// The days from conception to birth; null where there is no pregnancy.
    async fn gestation_days(&self) -> Option<IntRange> {
        self.1.gestation.map(Into::into)
    }

    /// Who conceives; null in a synthesis game.
    async fn mothers(&self) -> Option<Mothers> {
        self.1.mothers.map(Into::into)
    }

    /// The rule of a synthesis game that decides it; null where none applies, and the child takes after a parent
    /// or comes of their mean power.
    async fn rule(&self) -> Option<Rule> {
        Some(Rule(self.0.clone(), self.1.rule?))
    }
}

pub struct Rule(pub Arc<Game>, pub RuleIx);

impl Rule {
    fn side(&self, side: Side) -> String {
        SideDraft::of(&self.0.book, side).to_string()
    }
}

/// A rule as the rulebook has it. A more specific one may override it for some pairs.
#[Object]
impl Rule {
    /// Its id.
    async fn id(&self) -> async_graphql::ID {
        self.0.ids.rules[self.1.get()].into()
    }

    /// A species' name, `family:` and a family's, or `parents:A:B` for a child of those two species.
    async fn base(&self) -> String {
        self.side(self.0.book[self.1].base)
    }

    /// A species' name, `family:` and a family's, or `parents:A:B` for a child of those two species.
    async fn mate(&self) -> String {
        self.side(self.0.book[self.1].mate)
    }

    /// The plus that one of the parents must have.
    async fn min_plus(&self) -> u8 {
        self.0.book[self.1].min_plus
    }

    /// The plus that the child must come to, before `extraPlus`.
    async fn min_child_plus(&self) -> u8 {
        self.0.book[self.1].min_child_plus
    }

    /// What it adds to the child's plus.
    async fn extra_plus(&self) -> u8 {
        self.0.book[self.1].extra_plus
    }

    /// The rank that a parent must have on a side that is a family.
    async fn rank(&self) -> Option<&str> {
        Some(self.0.book.rank_name(self.0.book[self.1].rank?))
    }

    /// The sex that the base must have; null if either will do.
    async fn base_sex(&self) -> Option<Sex> {
        self.0.book[self.1].base_sex.map(Into::into)
    }

    /// Whether it holds only over the link cable.
    async fn link(&self) -> bool {
        self.0.book[self.1].link
    }

    /// What it gives.
    async fn offspring(&self) -> Species {
        Species(self.0.clone(), self.0.book[self.1].offspring)
    }
}

pub struct Recipe {
    pub game: Arc<Game>,
    pub planner: Arc<Planner>,
    pub position: usize,
}

impl Recipe {
    pub fn facts(&self) -> &breeding::Recipe {
        &self.planner.recipes[self.position]
    }
}

/// Any of `base` with any of `mate` gives `offspring`, with no further exception. Unless the game has
/// ordered pairs, the two may change places.
#[Object]
impl Recipe {
    /// The species that may be the base.
    async fn base(&self) -> SpeciesGroup<'_> {
        SpeciesGroup(&self.game, &self.facts().bases)
    }

    /// The species that may be the mate.
    async fn mate(&self) -> SpeciesGroup<'_> {
        SpeciesGroup(&self.game, &self.facts().mates)
    }

    /// What they give.
    async fn offspring(&self) -> Species {
        Species(self.game.clone(), self.facts().offspring)
    }

    /// The plus that one of the parents must have.
    async fn min_plus(&self) -> u8 {
        *self.facts().plus.start()
    }

    /// The plus that neither parent may pass; null if any will do.
    async fn max_plus(&self) -> Option<u8> {
        self.facts().max_plus()
    }

    /// The plus that the child must come to, before `extraPlus`.
    async fn min_child_plus(&self) -> u8 {
        *self.facts().child_plus.start()
    }

    /// The plus that the child may not pass, before `extraPlus`; null if any will do.
    async fn max_child_plus(&self) -> Option<u8> {
        self.facts().max_child_plus()
    }

    /// What it adds to the child's plus.
    async fn extra_plus(&self) -> u8 {
        self.facts().extra_plus
    }

    /// The sex that the base must have; null if either will do.
    async fn base_sex(&self) -> Option<Sex> {
        self.facts().base_sex.map(Into::into)
    }

    /// True if it holds only over the link cable, false if only without, and null if either way.
    async fn link(&self) -> Option<bool> {
        (self.facts().link != Link::Either).then_some(self.facts().link == Link::Only)
    }

    /// The recipe in one line.
    async fn description(&self) -> String {
        self.facts().describe(&self.game.book)
    }
}

struct SpeciesGroup<'a>(&'a Arc<Game>, &'a Group);

/// The members of `families` other than `except`, and also `species`.
#[Object]
impl SpeciesGroup<'_> {
    /// Families whose members belong.
    async fn families(&self) -> Vec<Family> {
        self.1.families.iter().map(|&family| Family(self.0.clone(), family)).collect()
    }

    /// Members of those families that do not belong.
    async fn except(&self) -> Vec<Species> {
        Species::list(self.0, self.1.except.iter().copied())
    }

    /// Further species that belong.
    async fn species(&self) -> Vec<Species> {
        Species::list(self.0, self.1.species.iter().copied())
    }

    /// The rank that a member of one of `families` must have.
    async fn rank(&self) -> Option<&str> {
        Some(self.0.book.rank_name(self.1.rank?))
    }

    /// If it is set, the lists are empty, and the group is any monster whose own parents were these two.
    async fn parents(&self) -> Option<Vec<Species>> {
        Some(Species::list(self.0, self.1.parents?.species()))
    }

    /// Every species that belongs.
    async fn members(&self) -> Vec<Species> {
        Species::list(self.0, self.1.members(&self.0.book))
    }

    /// The group in words, such as "any bird except Wyvern".
    async fn description(&self) -> String {
        self.1.describe(&self.0.book)
    }
}
