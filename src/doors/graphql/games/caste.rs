//! The castes of a natural game, and their rules.

use std::sync::Arc;

use async_graphql::{Enum, InputObject, Object, Result, SimpleObject};

use super::body::{Ability, BodyPart};
use super::game::not_found;
use super::recipe::Outcome;
use super::species::Species;
use crate::app::{Code, Error, limits};
use crate::domain;
use crate::domain::breeding::{Breeder, lookup, prospects};
use crate::domain::game::{Game, SpeciesIx};
use crate::doors::graphql::int;
use crate::doors::graphql::stables::courtship::Facet;
use crate::doors::graphql::values::{IntRange, Sex};

/// What one of a species' castes must have, all at once. Tokens match whatever their case.
#[derive(InputObject)]
pub struct CasteFilter {
    /// Its sex.
    sex: Option<Sex>,
    /// What it can do.
    can: Option<Vec<Ability>>,
    /// What it cannot do.
    cannot: Option<Vec<Ability>>,
    /// A flag of its own, such as `AQUATIC`.
    flag: Option<String>,
    /// A flag that one of its body parts has, such as `DIGIT`.
    part_flag: Option<String>,
    /// Words in the name of one of its vital parts, such as `brain`.
    vital_part: Option<String>,
    /// A skill that it is born with.
    innate_skill: Option<String>,
    /// Whether it lays eggs.
    lays_eggs: Option<bool>,
    /// It is adult at this age or earlier.
    adult_by_years: Option<u32>,
    /// It can reach this age.
    lives_to_years: Option<u32>,
}

impl CasteFilter {
    pub fn passes(&self, caste: &domain::game::Caste) -> bool {
        let is_among = |wanted: &Option<String>, words: &mut dyn Iterator<Item = &String>| {
            wanted.as_ref().is_none_or(|wanted| {
                words.filter(|word| word.eq_ignore_ascii_case(wanted.trim())).count() > 0
            })
        };
        let is_vital = |words: &String| {
            caste.body.iter().any(|part| caste.needs(part) && part.name.contains(words.trim()))
        };
        self.sex.is_none_or(|sex| caste.sex == sex.into())
            && self.can.iter().flatten().all(|&ability| caste.can(ability.into()))
            && !self.cannot.iter().flatten().any(|&ability| caste.can(ability.into()))
            && is_among(&self.flag, &mut caste.flags.iter())
            && is_among(&self.part_flag, &mut caste.body.iter().flat_map(|part| &part.flags))
            && is_among(&self.innate_skill, &mut caste.skills.keys())
            && self.vital_part.as_ref().is_none_or(is_vital)
            && self.lays_eggs.is_none_or(|lays| lays == caste.eggs.is_some())
            && self.adult_by_years.is_none_or(|years| caste.ages.child <= years)
            && self
                .lives_to_years
                .is_none_or(|years| caste.ages.lifespan.is_none_or(|[_, most]| most >= years))
    }

    /// Refuses lists that would make a search slow.
    pub fn checked(self) -> Result<Self> {
        let most = limits::LIST_ITEMS;
        match self.can.iter().chain(&self.cannot).all(|list| list.len() <= most) {
            true => Ok(self),
            false => {
                Err(Error::user(Code::Limit, [], format!("a list of abilities has at most {most} items"))
                    .into())
            }
        }
    }
}

#[derive(Clone)]
pub struct Caste(pub Arc<Game>, pub SpeciesIx, pub usize);

impl Caste {
    pub fn facts(&self) -> &domain::game::Caste {
        &self.0.book[self.1].castes[self.2]
    }

    fn breeder(&self) -> Breeder<'_> {
        Breeder { species: self.1, caste: self.facts() }
    }

    pub fn rules(&self) -> impl Iterator<Item = OffspringRule> + use<> {
        let caste = self.clone();
        (0..self.facts().offspring.len()).map(move |position| OffspringRule(caste.clone(), position))
    }
}

/// One of the forms in which a species is born. A 40d creature of both sexes has the castes MALE and FEMALE.
#[Object]
impl Caste {
    /// Its name.
    async fn name(&self) -> &str {
        &self.facts().name
    }

    /// Its species.
    async fn species(&self) -> Species {
        Species(self.0.clone(), self.1)
    }

    /// Its sex.
    async fn sex(&self) -> Sex {
        self.facts().sex.into()
    }

    /// The share of its species' young that are born of it.
    async fn share(&self) -> f64 {
        lookup::share(&self.0.book, self.1, |position, _| position == self.2)
    }

    /// Every part of its body, each after the one that it hangs on.
    async fn body(&self) -> Vec<BodyPart> {
        BodyPart::list(self, |_| true)
    }

    /// Its body as a tree: the parts that hang on no other. Their `children` lead on.
    async fn body_roots(&self) -> Vec<BodyPart> {
        BodyPart::list(self, |part| part.parent.is_none())
    }

    /// Its tokens that take no argument and have no field here, such as `EQUIPS`.
    async fn flags(&self) -> Vec<&String> {
        self.facts().flags.iter().filter(|flag| !flag.starts_with(domain::game::NAME_FLAG)).collect()
    }

    /// What follows from its body and flags.
    async fn abilities(&self) -> Vec<Ability> {
        let all = <Ability as async_graphql::resolver_utils::EnumType>::items().iter().map(|item| item.value);
        all.filter(|&ability| self.facts().can(ability.into())).collect()
    }

    /// The skills that it is born with.
    async fn innate_skills(&self) -> Vec<InnateSkill<'_>> {
        self.facts().skills.iter().map(|(name, &level)| InnateSkill { name, level: int(level) }).collect()
    }

    /// The age at which it stops being a baby. A year has 336 days.
    async fn baby_years(&self) -> i32 {
        int(self.facts().ages.baby)
    }

    /// The age at which it is adult.
    async fn child_years(&self) -> i32 {
        int(self.facts().ages.child)
    }

    /// The ages at which it dies; null if it does not die of age.
    async fn lifespan_years(&self) -> Option<IntRange> {
        self.facts().ages.lifespan.map(Into::into)
    }

    /// Null if it bears live young.
    async fn eggs(&self) -> Option<Eggs<'_>> {
        let domain::game::Eggs { days, external, involuntary, host, armour, ref properties } =
            *self.facts().eggs.as_ref()?;
        Some(Eggs {
            days: int(days),
            external,
            involuntary,
            host: host.map(Into::into),
            armour: armour.map(int),
            properties,
        })
    }

    /// How it mates.
    async fn mating(&self) -> Mating {
        let mating = &self.facts().mating;
        Mating {
            never: mating.never,
            never_with: Species::list(&self.0, mating.never_with.iter().map(|name| name.species())),
            both_impregnated: mating.both_impregnated,
            ovipositor: mating.ovipositor,
            permanent: mating.permanent,
        }
    }

    /// The facets whose spread differs from the usual one, which has the whole scale and its middle.
    async fn personality(&self) -> Vec<FacetSpread> {
        let facets = self.facts().temperament.facets.iter();
        facets
            .map(|(&facet, &[min, median, max])| FacetSpread { facet: facet.into(), min, median, max })
            .collect()
    }

    /// What it can be the mother of.
    async fn offspring_rules(&self) -> Vec<OffspringRule> {
        self.rules().collect()
    }

    /// What it gives with no mate; empty if it needs one.
    async fn asexual_outcomes(&self) -> Vec<Outcome> {
        Outcome::list(&self.0, prospects::of_mother(self.breeder(), None))
    }

    /// The odds that it takes a mate of each species, in the simulation.
    async fn mate_odds(
        &self,
        #[graphql(desc = "The species that are present; by default, all.", validator(max_items = 1000))]
        among: Option<Vec<String>>,
    ) -> Result<Vec<MateOdds>> {
        let book = &self.0.book;
        let named = among.map(|names| {
            names.iter().map(|name| book.names.species.find(name)).collect::<Result<Vec<_>, _>>()
        });
        let named = named.transpose().map_err(not_found)?;
        let odds = |(species, probability): (Option<SpeciesIx>, f64)| MateOdds {
            species: species.map(|mate| Species(self.0.clone(), mate)),
            probability,
        };
        Ok(lookup::mate_odds(book, self.breeder(), named).into_iter().map(odds).collect())
    }
}

/// A skill that a caste is born with.
#[derive(SimpleObject)]
struct InnateSkill<'a> {
    /// As in the raws, such as `SWIMMING`.
    name: &'a str,
    /// The least level that it has.
    level: i32,
}

/// What eggs are laid in.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "domain::game::Host")]
enum EggHost {
    /// A living animal of another species, which dies at the hatching.
    Living,
    /// A corpse, which is used up.
    Corpse,
}

/// A caste's eggs.
#[derive(SimpleObject)]
struct Eggs<'a> {
    /// The days from conception to laying; if `external`, those in which a clutch can be fertilised.
    days: i32,
    /// Whether they are laid first, and fertilised afterwards.
    external: bool,
    /// Whether it lays unfertilised ones after each gestation that it spends unmated.
    involuntary: bool,
    /// Null if they need none.
    host: Option<EggHost>,
    /// Of a hard shell; null for a soft one.
    armour: Option<i32>,
    /// Its `EGG_` and `EGGEXTRACT_` tokens, such as `EGG_SIZE:60`.
    properties: &'a [String],
}

/// How a caste mates.
#[derive(SimpleObject)]
struct Mating {
    /// It mates with none.
    never: bool,
    /// It does not mate with these.
    never_with: Vec<Species>,
    /// Where either of a pair could conceive, both do.
    both_impregnated: bool,
    /// If a mother and her male mate both have this, he carries.
    ovipositor: bool,
    /// It conceives again after each birth, by the latest sire.
    permanent: bool,
}

/// The values that a caste's members draw for one facet.
#[derive(SimpleObject)]
struct FacetSpread {
    /// The facet.
    facet: Facet,
    /// The least.
    min: i8,
    /// Half are below this.
    median: i8,
    /// The most.
    max: i8,
}

/// The odds of one choice of mate.
#[derive(SimpleObject)]
struct MateOdds {
    /// Null for an asexual birth.
    species: Option<Species>,
    /// From 0 to 1.
    probability: f64,
}

pub struct OffspringRule(pub Caste, pub usize);

impl OffspringRule {
    pub fn facts(&self) -> &domain::game::OffspringRule {
        &self.0.facts().offspring[self.1]
    }
}

/// A rule of a natural game.
#[Object]
impl OffspringRule {
    /// The caste that conceives.
    async fn mother(&self) -> &Caste {
        &self.0
    }

    /// Null for an asexual birth.
    async fn mate(&self) -> Option<Species> {
        Some(Species(self.0.0.clone(), self.facts().mate()?))
    }

    /// Otherwise a female takes a male, and a neuter a male or a neuter.
    async fn any_sex(&self) -> bool {
        self.facts().any_sex
    }

    /// Null where the pair mates but never conceives.
    async fn child(&self) -> Option<Species> {
        Some(Species(self.0.0.clone(), self.facts().child()?))
    }

    /// How many are born at once.
    async fn litter(&self) -> IntRange {
        self.facts().litter.into()
    }

    /// The days from conception to birth.
    async fn gestation_days(&self) -> IntRange {
        self.facts().gestation_days().into()
    }

    /// Its odds, beside the mother's other rules.
    async fn weight(&self) -> i32 {
        int(self.facts().weight)
    }
}
