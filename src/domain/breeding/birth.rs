//! What a child takes from its parents, and what keeps a pair from breeding.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::natural::{self, Breeder};
use super::{Pair, chosen, extra_plus};
use crate::domain::game::{BirthSettings, Caste, Couple, Inheritance, Rulebook, Sexes, SkillIx, SpeciesIx};
use crate::domain::stable::{ParentRole, Sex, Stats, Traits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Base,
    Mate,
}

impl Role {
    pub const BOTH: [Self; 2] = [Self::Base, Self::Mate];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    SameSex,
    NeitherMaleNorFemale(Role),
    BelowLevel(Role),
    RetiredSpecies(Role),
    /// Its sex is unknown, or one that its species no longer has.
    NoCaste(Role),
    Unwilling(Role),
    OnlyOneSpeaks,
    NoRule,
    /// Their rules give nothing.
    Barren,
}

/// Why two living animals cannot breed, whatever their age and kinship; empty if they can.
pub fn obstacles(book: &Rulebook, base: &Traits, mate: &Traits) -> Vec<Obstacle> {
    let mut found = Vec::new();
    for (role, parent) in [(Role::Base, base), (Role::Mate, mate)] {
        found.extend(match book.mechanics.sexes {
            Sexes::None => None,
            Sexes::Two => parent.sex.opposite().is_none().then_some(Obstacle::NeitherMaleNorFemale(role)),
            Sexes::Castes => book.caste(parent).is_none().then_some(Obstacle::NoCaste(role)),
        });
        found.extend((parent.level < book.birth.min_level).then_some(Obstacle::BelowLevel(role)));
        found.extend(book[parent.species].retired.then_some(Obstacle::RetiredSpecies(role)));
    }
    found.extend(match book.mechanics.sexes {
        Sexes::None => None,
        Sexes::Two => (base.sex == mate.sex && base.sex.opposite().is_some()).then_some(Obstacle::SameSex),
        Sexes::Castes => Breeder::of(book, base)
            .zip(Breeder::of(book, mate))
            .and_then(|pair| natural::obstacle(pair.into())),
    });
    found
}

/// Courtship needs no young to come of it. Two of one species, or two that speak, need no rule either.
pub fn obstacles_to_courtship(book: &Rulebook, base: &Traits, mate: &Traits) -> Vec<Obstacle> {
    let needs_no_rule = base.species == mate.species || book.caste(base).is_some_and(|caste| caste.speaks);
    let mut found = obstacles(book, base, mate);
    found.retain(|&obstacle| {
        !matches!(obstacle, Obstacle::SameSex | Obstacle::Barren)
            && (obstacle != Obstacle::NoRule || !needs_no_rule)
    });
    found
}

/// Whether the rules let an animal be a sire, or a dam. A neuter, or one of unknown sex, may be either,
/// and so may any whose sex can have been changed.
pub fn may_be_parent(book: &Rulebook, parent: &Traits, role: ParentRole) -> bool {
    let takes_any_sex = |caste: &Caste, mate: Option<SpeciesIx>| {
        caste.offspring.iter().any(|rule| rule.any_sex && mate.is_none_or(|mate| rule.mate() == Some(mate)))
    };
    let mut all_castes = book.species.iter().flat_map(|species| &species.castes);
    match (parent.sex, role) {
        _ if book.sex_changer().is_some() => true,
        (Sex::Male, ParentRole::Dam) => book.caste(parent).is_some_and(|caste| takes_any_sex(caste, None)),
        (Sex::Female, ParentRole::Sire) => {
            all_castes.any(|caste| caste.sex != Sex::Male && takes_any_sex(caste, Some(parent.species)))
        }
        _ => true,
    }
}

/// The child of a pair, given a species that [`super::outcomes`] names and its sex. It lacks what passes by
/// chance, and has the first skills that can be picked.
pub fn child(book: &Rulebook, parents: [&Traits; 2], link: bool, species: SpeciesIx, sex: Sex) -> Traits {
    let pair = Pair::of(book, parents[0], parents[1], link);
    let mut child = Traits {
        plus: pair.child_plus.saturating_add(extra_plus(book, pair, species)).min(book.birth.max_plus),
        stats: child_stats(book, parents, link),
        parent_species: book.has_offers().then(|| Couple::new([pair.base, pair.mate])),
        ..Traits::new(species, book.stored_sex(sex))
    };
    match book.mechanics.inheritance {
        Inheritance::SkillLines => child.inherited_skills = inherited_lines(book, parents, species),
        Inheritance::Chosen => child.known_skills = chosen::pick_skills(book, parents, species, &[]),
        Inheritance::Drawn => child.stats = Stats::default(),
        Inheritance::None => {}
    }
    child
}

fn inherited_lines(book: &Rulebook, parents: [&Traits; 2], child: SpeciesIx) -> Vec<SkillIx> {
    let mut inherited: Vec<SkillIx> = (parents.iter())
        .flat_map(|parent| book[parent.species].skills.iter().chain(&parent.known_skills))
        .map(|&skill| book[skill].first_of_line)
        .filter(|&skill| !book[skill].retired && !book.has_by_nature(child, skill))
        .collect();
    inherited.sort();
    inherited.dedup();
    inherited
}

/// Each array holds the base's value, then the mate's.
pub fn child_plus(birth: &BirthSettings, pluses: [u8; 2], levels: [u8; 2], link: bool) -> u8 {
    let inherited = if link { pluses[0] } else { pluses[0].max(pluses[1]) };
    let bonus = birth.plus_bonus(u16::from(levels[0]) + u16::from(levels[1]));
    inherited.saturating_add(bonus).min(birth.max_plus)
}

fn child_stats(book: &Rulebook, parents: [&Traits; 2], link: bool) -> Stats {
    let rules = book.birth.stats;
    let [base, mate] = parents;
    let capped = parents.iter().all(|parent| parent.level >= book.level_cap(parent.species, parent.plus));
    let even_plus = base.plus.min(mate.plus) >= rules.even_plus_from && base.plus % 2 == mate.plus % 2;
    let extras =
        [(capped, rules.capped_percent), (even_plus, rules.even_plus_percent), (link, rules.link_percent)];
    let percent: u32 =
        extras.iter().filter(|(applies, _)| *applies).map(|&(_, percent)| u32::from(percent)).sum();
    std::array::from_fn(|stat| {
        let sum = u32::from(base.stats[stat]?) + u32::from(mate.stats[stat]?);
        let share = sum / u32::from(rules.divisor);
        let value = share + (share * percent).div_ceil(100);
        Some(u16::try_from(value).unwrap_or(u16::MAX).min(rules.max))
    })
}

/// The same seed gives the same sex on every platform and in every release.
pub fn draw_sex(book: &Rulebook, species: SpeciesIx, seed: i32) -> Sex {
    let mut key = [0; 32];
    key[..4].copy_from_slice(&seed.to_le_bytes());
    let roll = ChaCha8Rng::from_seed(key).next_u64() % 100;
    if roll < u64::from(book[species].female_percent) { Sex::Female } else { Sex::Male }
}

/// The skills that a monster can learn next: its species' own and those it inherited, unless it
/// knows their line already; upgrades of what it knows; and combinations of what it knows.
pub fn learnable(book: &Rulebook, monster: &Traits) -> Vec<SkillIx> {
    let knows = |skill: &SkillIx| monster.known_skills.contains(skill);
    let is_next = |&skill: &SkillIx| match book[skill].upgrades {
        Some(precursor) => knows(&precursor) && !knows(&skill),
        None => {
            let ingredients = &book[skill].combines;
            !monster.knows_line(book, skill)
                && (book.has_by_nature(monster.species, skill)
                    || monster.inherited_skills.contains(&skill)
                    || !ingredients.is_empty() && ingredients.iter().all(knows))
        }
    };
    book.current_skills().filter(|_| book.has_skill_lines()).filter(is_next).collect()
}
