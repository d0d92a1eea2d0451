//! What a player asks for.

use serde::{Deserialize, Serialize};

use super::means::{Means, Offer};
use crate::domain::game::{EditionIx, HabitatIx, Rulebook, Sighting, SkillIx, SpeciesIx};
use crate::domain::ids::AnimalId;
use crate::domain::stable::{Animal, Sex, Stats, Traits};

#[derive(Debug, Clone)]
pub struct Request {
    pub target: SpeciesIx,
    /// The least plus that the target must have.
    pub plus: u8,
    pub sex: Option<Sex>,
    pub skills: Vec<SkillIx>,
    /// Further monsters that the plan must end with, each an individual of its own.
    pub also_wanted: Vec<Wish>,
    pub combine: bool,
    pub owned: Vec<Owned>,
    /// `None` is everywhere.
    pub habitats: Option<Vec<HabitatIx>>,
    /// `None` is any edition.
    pub edition: Option<EditionIx>,
    pub means: Means,
    pub avoid: Vec<SpeciesIx>,
    /// The level to which parents are raised.
    pub level: u8,
    pub link: bool,
    pub fresh: bool,
    pub objective: Objective,
    /// The meat score of a try to catch. `None` is the game's usual one.
    pub meat: Option<u16>,
    pub breed_cost: u32,
    pub catch_cost: u32,
    pub count: usize,
    pub eggs: EggTerms,
}

/// What a request adds in a game whose plans count eggs.
#[derive(Debug, Clone, Copy, Default)]
pub struct EggTerms {
    /// The most skills that the target may have beside the wanted ones. `None` is any number.
    pub max_other_skills: Option<u8>,
    pub min_stats: Stats,
    /// Whether any step may use the game's boost.
    pub may_boost: bool,
    /// Whether the player changes sexes wherever a step needs that.
    pub may_change_sex: bool,
}

/// What a plan is to have the least of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Objective {
    /// Breeds and catches.
    #[default]
    Steps,
    /// Expected battles.
    Effort,
}

impl Objective {
    /// What serves a player best, as far as a game has the data for it.
    pub fn best_for(book: &Rulebook) -> Self {
        if book.guide.is_some() { Self::Effort } else { Self::Steps }
    }
}

/// One monster that a plan must end with.
#[derive(Debug, Clone)]
pub struct Wish {
    pub species: SpeciesIx,
    /// The least that it must have.
    pub plus: u8,
    pub sex: Option<Sex>,
    pub skills: Vec<SkillIx>,
}

impl Wish {
    pub fn any(species: SpeciesIx) -> Self {
        Self { species, plus: 0, sex: None, skills: Vec::new() }
    }
}

/// A monster that a plan may use once: an animal of the stable, a gift, or a mate on loan.
#[derive(Debug, Clone)]
pub struct Owned {
    pub id: AnimalId,
    /// What instructions call it.
    pub label: String,
    pub traits: Traits,
    pub policy: Policy,
    /// It is set on one that is not in the stable yet, whose id means nothing and whose sex is unknown.
    pub offer: Option<Offer>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    MayUse,
    MustUse,
    Keep,
}

impl Owned {
    pub fn new(animal: &Animal, policy: Policy) -> Self {
        Self { id: animal.id, label: animal.to_string(), traits: animal.traits.clone(), policy, offer: None }
    }
}

impl Request {
    /// The cheapest way to any `target`, with every habitat open and nothing owned.
    pub fn new(book: &Rulebook, target: SpeciesIx) -> Self {
        Self {
            target,
            plus: 0,
            sex: None,
            skills: Vec::new(),
            also_wanted: Vec::new(),
            combine: true,
            owned: Vec::new(),
            habitats: None,
            edition: None,
            means: Means::default(),
            avoid: Vec::new(),
            level: book.birth.min_level,
            link: false,
            fresh: false,
            objective: Objective::Steps,
            meat: None,
            breed_cost: 1,
            catch_cost: 1,
            count: 1,
            eggs: EggTerms::default(),
        }
    }

    /// The same for these monsters, of which the first is the target.
    pub fn for_wishes(book: &Rulebook, wishes: &[Wish]) -> Self {
        let plain = Self::new(book, SpeciesIx::new(0));
        let Some((first, others)) = wishes.split_first() else { return plain };
        Self { also_wanted: others.to_vec(), ..plain.with_only(first.clone()) }
    }

    /// The target, and then what else is wanted.
    pub fn wishes(&self) -> Vec<Wish> {
        let first =
            Wish { species: self.target, plus: self.plus, sex: self.sex, skills: self.skills.clone() };
        [first].into_iter().chain(self.also_wanted.iter().cloned()).collect()
    }

    /// The same terms for one wish alone.
    pub fn with_only(&self, Wish { species, plus, sex, skills }: Wish) -> Self {
        Self { target: species, plus, sex, skills, also_wanted: Vec::new(), ..self.clone() }
    }

    /// The skills of all wishes.
    pub fn all_skills(&self) -> Vec<SkillIx> {
        self.skills.iter().chain(self.also_wanted.iter().flat_map(|wish| &wish.skills)).copied().collect()
    }

    pub fn can_reach(&self, place: Sighting) -> bool {
        self.habitats.as_ref().is_none_or(|open| open.contains(&place.habitat))
            && self.edition.zip(place.edition).is_none_or(|(ours, its)| ours == its)
    }

    /// The habitats in which this player can catch a species.
    pub fn places(&self, book: &Rulebook, species: SpeciesIx) -> impl Iterator<Item = Sighting> {
        book[species].found_in.iter().copied().filter(|&place| self.can_reach(place))
    }

    /// Whether this player can catch a species in a habitat, or in the world of a key.
    pub fn can_catch(&self, book: &Rulebook, species: SpeciesIx) -> bool {
        let mut key_foes = self.means.key_worlds.iter().flat_map(|world| &world.foes);
        self.places(book, species).next().is_some() || key_foes.any(|foe| foe.species == species)
    }

    /// The level at which a monster breeds, if it is at level `current` now.
    pub fn breeding_level(&self, book: &Rulebook, species: SpeciesIx, plus: u8, current: u8) -> u8 {
        self.level.min(book.level_cap(species, plus)).max(current)
    }

    /// The same for one that is caught at level `wild`. A level above its species' cap counts as the cap.
    pub fn breeding_level_of_catch(&self, book: &Rulebook, species: SpeciesIx, wild: u8) -> u8 {
        self.level.max(wild).min(book.level_cap(species, 0))
    }
}
