//! The rules turned around: for each species, the pairs that really give it.

mod group;
mod ordered;
mod unordered;

use std::ops::RangeInclusive;

pub use self::group::Group;
use crate::domain::game::{ChildRules, Rulebook, SpeciesIx};
use crate::domain::stable::Sex;

const ANY_PLUS: RangeInclusive<u8> = 0..=u8::MAX;

/// Any of `bases` with any of `mates` gives `offspring`, or is offered it. Where pairs are not ordered, the two may
/// change places.
#[derive(Debug, Clone)]
pub struct Recipe {
    pub bases: Group,
    pub mates: Group,
    pub offspring: SpeciesIx,
    /// Where the higher of the parents' pluses must lie. An end of 255 is no limit.
    pub plus: RangeInclusive<u8>,
    /// The same for the child's plus, before `extra_plus` is added to it.
    pub child_plus: RangeInclusive<u8>,
    pub extra_plus: u8,
    pub link: Link,
    pub base_sex: Option<Sex>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Link {
    Either,
    Never,
    Only,
}

impl Recipe {
    fn without_conditions([bases, mates]: [Group; 2], offspring: SpeciesIx) -> Self {
        Self {
            bases,
            mates,
            offspring,
            plus: ANY_PLUS,
            child_plus: ANY_PLUS,
            extra_plus: 0,
            link: Link::Either,
            base_sex: None,
        }
    }

    pub fn max_child_plus(&self) -> Option<u8> {
        Some(*self.child_plus.end()).filter(|&most| most < u8::MAX)
    }

    /// What must hold of the parents or the child, each as a clause that can follow "if".
    pub fn conditions(&self, book: &Rulebook) -> impl Iterator<Item = String> {
        let least = |range: &RangeInclusive<u8>| Some(*range.start()).filter(|&least| least > 0);
        let all = [
            least(&self.plus).map(|least| format!("a parent is +{least} or more")),
            self.max_plus().map(|most| format!("both are +{most} or less")),
            least(&self.child_plus).map(|least| format!("the child comes to +{least} or more")),
            self.max_child_plus().map(|most| format!("the child comes to +{most} or less")),
            self.base_sex.map(|sex| format!("the {} is {sex}", self.bases.describe(book))),
        ];
        all.into_iter().flatten()
    }

    pub fn max_plus(&self) -> Option<u8> {
        Some(*self.plus.end()).filter(|&most| most < u8::MAX)
    }

    /// `Slime + Slime = KingSlime, if a parent is +4 or more`.
    pub fn describe(&self, book: &Rulebook) -> String {
        let [bases, mates] = [&self.bases, &self.mates].map(|group| {
            let is_one_thing = group.except.is_empty() && group.families.len() + group.species.len() == 1;
            if is_one_thing { group.describe(book) } else { format!("({})", group.describe(book)) }
        });
        let conditions = String::from_iter(self.conditions(book).map(|clause| format!(", if {clause}")));
        let link = match self.link {
            Link::Either => "",
            Link::Only => ", over the link cable",
            Link::Never => ", but not over the link cable",
        };
        let extra =
            if self.extra_plus > 0 { format!(" with {} more plus", self.extra_plus) } else { String::new() };
        format!("{bases} + {mates} = {}{extra}{conditions}{link}", book[self.offspring].name)
    }

    /// Whether a species is one of the parents, or of the grandparents that it names.
    pub fn takes(&self, book: &Rulebook, species: SpeciesIx) -> bool {
        let is_in = |group: &Group| {
            group.contains(book, species)
                || group.parents.is_some_and(|couple| couple.species().contains(&species))
        };
        is_in(&self.bases) || is_in(&self.mates)
    }

    /// Whether this is only the default, by which a child takes after its base.
    pub fn keeps_base(&self) -> bool {
        self.bases.families.is_empty() && self.bases.species == [self.offspring]
    }
}

/// Every recipe of a game, sorted by offspring. Together they cover every pair.
pub fn recipes(book: &Rulebook) -> Vec<Recipe> {
    let mut recipes = match book.mechanics.child {
        ChildRules::OrderedPair | ChildRules::Castes => ordered::recipes(book),
        ChildRules::Offer => unordered::of_offers(book),
        ChildRules::MeanPower => unordered::of_powers(book),
    };
    recipes.sort_by_key(|recipe| (recipe.offspring, recipe.keeps_base()));
    recipes
}
