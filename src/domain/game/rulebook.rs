//! A checked game: every reference leads somewhere, and no two rules compete.

use std::cmp::Reverse;
use std::ops::Index;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::guide::Guide;
use super::{BirthSettings, Caste, Mechanics, Notes};
use crate::domain::names::NameIndex;
use crate::domain::stable::{Sex, Stats, Traits};

macro_rules! index {
    ($name:ident, $list:ident, $item:ty) => {
        #[doc = concat!("A position in one rulebook's `", stringify!($list), "`.")]
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(u32);

        impl $name {
            pub fn new(position: usize) -> Self {
                Self(position as u32)
            }

            pub fn get(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$name> for Rulebook {
            type Output = $item;

            fn index(&self, index: $name) -> &$item {
                &self.$list[index.get()]
            }
        }
    };
}

index!(EditionIx, editions, String);
index!(HabitatIx, habitats, String);
index!(FamilyIx, families, Family);
index!(SkillIx, skills, Skill);
index!(SpeciesIx, species, Species);
index!(RuleIx, rules, Rule);

/// The rules for each base and mate. It keeps its order, so that a rulebook always serialises alike.
pub(super) type RulesByPair = IndexMap<(Side, Side), Vec<RuleIx>, foldhash::fast::RandomState>;

/// It is built from a draft by [`Rulebook::new`]. serde only carries the default game into the binary.
/// Its lists are in the order of its draft's.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rulebook {
    pub name: String,
    pub about: Option<String>,
    pub mechanics: Mechanics,
    /// Whether a stable may add species of its own, which take after the first.
    pub own_species: bool,
    pub birth: BirthSettings,
    pub editions: Vec<String>,
    pub habitats: Vec<String>,
    pub families: Vec<Family>,
    pub skills: Vec<Skill>,
    pub species: Vec<Species>,
    pub rules: Vec<Rule>,
    /// Retired records are in the lists above, for the animals that have them, but have no name here.
    pub names: Names,
    pub(super) rules_by_pair: RulesByPair,
    /// The species that a mean of powers can give: for each power the one that wins a tie, from the lowest power.
    pub(super) pool: Vec<(Power, SpeciesIx)>,
    /// The copy in the binary has none, because the commands that use that copy count no battles.
    #[serde(skip)]
    pub guide: Option<Guide>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Names {
    pub editions: NameIndex<EditionIx>,
    pub habitats: NameIndex<HabitatIx>,
    pub families: NameIndex<FamilyIx>,
    pub skills: NameIndex<SkillIx>,
    pub species: NameIndex<SpeciesIx>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Family {
    pub name: String,
    pub alias: Option<String>,
    /// Without retired species.
    pub members: Vec<SpeciesIx>,
    pub retired: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Skill {
    pub name: String,
    /// The level from which it can be learned.
    pub level: u8,
    pub stats: Stats,
    /// The skill that this one replaces.
    pub upgrades: Option<SkillIx>,
    /// The skills that, known together, lead to this one.
    pub combines: Vec<SkillIx>,
    /// The first of its upgrade line, which is the form in which it is inherited.
    pub first_of_line: SkillIx,
    /// How often an egg gains it at random, beside the other skills.
    pub weight: u16,
    pub about: Option<String>,
    pub retired: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Species {
    pub name: String,
    pub family: FamilyIx,
    pub female_percent: u8,
    /// The level cap at +0.
    pub max_level: u8,
    pub skills: Vec<SkillIx>,
    pub found_in: Vec<Sighting>,
    pub notes: Notes,
    /// Empty unless the game has castes, and never then.
    pub castes: Vec<Caste>,
    pub rank: Option<Rank>,
    pub power: Option<Power>,
    pub about: Option<String>,
    pub retired: bool,
}

/// A position among a game's ranks.
pub type Rank = u8;

/// Where a species stands in a game whose children come from the mean of their parents' powers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Power {
    pub value: u32,
    /// Of two species that are equally near a mean, the one with more is born.
    pub priority: u32,
    /// Whether no mean gives it. That also holds for the child of any rule.
    pub is_special: bool,
}

/// The species of two parents, in no order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Couple([SpeciesIx; 2]);

impl Couple {
    pub fn new([one, other]: [SpeciesIx; 2]) -> Self {
        Self([one.min(other), one.max(other)])
    }

    pub fn species(self) -> [SpeciesIx; 2] {
        self.0
    }
}

/// A place where a species can be caught.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub habitat: HabitatIx,
    /// `None` is every edition.
    pub edition: Option<EditionIx>,
}

/// What a rule asks of one parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Side {
    Species(SpeciesIx),
    Family(FamilyIx),
    /// A monster of any species, whose own parents were these.
    ChildOf(Couple),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Rule {
    pub base: Side,
    pub mate: Side,
    pub min_plus: u8,
    pub link: bool,
    /// The plus that the child must come to, before `extra_plus`.
    pub min_child_plus: u8,
    pub extra_plus: u8,
    /// The rank that a parent must have on a side that is a family.
    pub rank: Option<Rank>,
    pub base_sex: Option<Sex>,
    pub offspring: SpeciesIx,
}

impl Species {
    /// The sex in which alone it is born, if there is one.
    pub fn only_sex(&self) -> Option<Sex> {
        [Sex::Male, Sex::Female].into_iter().find(|&sex| !self.is_born_as(sex))?.opposite()
    }

    pub fn is_born_as(&self, sex: Sex) -> bool {
        match sex {
            Sex::Male => self.female_percent < 100,
            Sex::Female => self.female_percent > 0,
            Sex::Neuter | Sex::Unknown => false,
        }
    }
}

impl Rulebook {
    /// Whether its stables are studbooks: records of real animals, in which nothing may be made up.
    pub fn has_real_animals(&self) -> bool {
        self.own_species
    }

    pub fn current_species(&self) -> impl Iterator<Item = SpeciesIx> {
        (0..self.species.len()).map(SpeciesIx::new).filter(|&species| !self[species].retired)
    }

    pub fn current_skills(&self) -> impl Iterator<Item = SkillIx> {
        (0..self.skills.len()).map(SkillIx::new).filter(|&skill| !self[skill].retired)
    }

    pub fn current_families(&self) -> impl Iterator<Item = FamilyIx> {
        (0..self.families.len()).map(FamilyIx::new).filter(|&family| !self[family].retired)
    }

    /// The species that a side stands for.
    pub fn members(&self, side: Side) -> Vec<SpeciesIx> {
        match side {
            Side::Species(species) => vec![species],
            Side::Family(family) => self[family].members.clone(),
            Side::ChildOf(_) => self.current_species().collect(),
        }
    }

    pub fn rank_name(&self, rank: Rank) -> &str {
        &self.mechanics.ranks[usize::from(rank)]
    }

    /// The species whose power is nearest to a mean. `None` if the rules or `special` rule out every species.
    pub fn nearest_in_power(&self, mean: u32) -> Option<SpeciesIx> {
        let above = self.pool.partition_point(|(power, _)| power.value < mean);
        let neighbours = &self.pool[above.saturating_sub(1)..self.pool.len().min(above + 1)];
        let distance = |&&(power, species): &&(Power, SpeciesIx)| {
            (power.value.abs_diff(mean), Reverse(power.priority), species)
        };
        neighbours.iter().min_by_key(distance).map(|&(_, species)| species)
    }

    /// The rules written for exactly these two sides: the highest gate first, then link rules.
    pub fn rules_for(&self, base: Side, mate: Side) -> &[RuleIx] {
        self.rules_by_pair.get(&(base, mate)).map_or(&[], Vec::as_slice)
    }

    /// The position of an animal's caste: the one that it has, or else the first of its sex.
    pub fn caste_of(&self, traits: &Traits) -> Option<usize> {
        let castes = &self[traits.species].castes;
        let own = traits
            .caste
            .map(usize::from)
            .filter(|&index| castes.get(index).is_some_and(|caste| caste.sex == traits.sex));
        own.or_else(|| castes.iter().position(|caste| caste.sex == traits.sex))
    }

    pub fn caste(&self, traits: &Traits) -> Option<&Caste> {
        Some(&self[traits.species].castes[self.caste_of(traits)?])
    }

    /// As [`Traits::caste`] has it.
    pub fn caste_named(&self, species: SpeciesIx, sex: Sex, name: &str) -> Option<u16> {
        self.member_of(
            species,
            self[species].castes.iter().position(|caste| caste.sex == sex && caste.name == name)?,
        )
        .caste
    }

    /// The traits of an animal of the caste at this position.
    pub fn member_of(&self, species: SpeciesIx, caste: usize) -> Traits {
        let castes = &self[species].castes;
        let sex = self[species].castes[caste].sex;
        let is_one_of_several = castes.iter().filter(|caste| caste.sex == sex).count() > 1;
        Traits { caste: is_one_of_several.then_some(caste as u16), ..Traits::new(species, sex) }
    }

    pub fn level_cap(&self, species: SpeciesIx, plus: u8) -> u8 {
        self.birth.level_cap(self[species].max_level, plus)
    }

    /// Whether one of a species' natural skills is of the upgrade line that begins with `line`.
    pub fn has_by_nature(&self, species: SpeciesIx, line: SkillIx) -> bool {
        self[species].skills.iter().any(|&skill| self[skill].first_of_line == line)
    }
}
