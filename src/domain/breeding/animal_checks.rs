//! What the rules of a game allow a user to say about an animal.

use super::may_be_parent;
use crate::domain::game::{Rulebook, Sexes, SkillIx};
use crate::domain::names::{UnknownName, fold};
use crate::domain::stable::{Animal, Born, ParentRole, Parents, STAT_NAMES, Sex, Traits};

#[derive(Debug, thiserror::Error)]
pub enum Impossible {
    #[error("{species} +{plus} cannot pass level {cap}")]
    AboveLevelCap { species: String, plus: u8, cap: u8 },
    #[error("an animal of a natural game has no stats")]
    Stats,
    #[error("this game has no {0}")]
    NoSuchStat(&'static str),
    #[error("a monster knows at most {most} skills, not {count}")]
    TooManySkills { most: u8, count: usize },
    #[error("{upgrade} replaces {precursor}, so a monster cannot know both")]
    ReplacedSkill { upgrade: String, precursor: String },
    #[error("every monster of this game is male or female")]
    Neuter,
    #[error("no {species} is {sex}")]
    NoSuchSex { species: String, sex: Sex },
    #[error("{0}")]
    UnknownCaste(UnknownName),
    #[error("the caste {caste} is {its_sex}, not {sex}")]
    CasteOfOtherSex { caste: String, its_sex: Sex, sex: Sex },
    #[error("{parent} is {sex}, and cannot be a {role}")]
    UnfitParent { parent: String, sex: Sex, role: ParentRole },
    #[error("one animal cannot be both the sire and the dam")]
    SameParentTwice,
    #[error("a child cannot be born ({born}) before its parent {parent}, born {parent_born}")]
    BornBeforeParent { born: Born, parent: String, parent_born: Born },
    #[error("a parent cannot be born ({born}) after its child {child}, born {child_born}")]
    BornAfterChild { born: Born, child: String, child_born: Born },
    #[error("a parent and its child cannot be born on the same day, and {relative} was born on {born}")]
    BornTogether { born: Born, relative: String },
}

/// Checks a level against the cap that a monster's species and plus give it.
pub fn level(book: &Rulebook, traits: &Traits, level: u8) -> Result<(), Impossible> {
    let cap = book.level_cap(traits.species, traits.plus);
    if level <= cap {
        return Ok(());
    }
    Err(Impossible::AboveLevelCap { species: book[traits.species].name.clone(), plus: traits.plus, cap })
}

/// `stat` is a position in [`STAT_NAMES`].
pub fn has_stat(book: &Rulebook, stat: usize) -> Result<(), Impossible> {
    match book.has_stat(stat) {
        true => Ok(()),
        false if book.has_castes() => Err(Impossible::Stats),
        false => Err(Impossible::NoSuchStat(STAT_NAMES[stat])),
    }
}

/// Every reason why a monster cannot know all of these skills at once.
pub fn known_skills(book: &Rulebook, skills: &[SkillIx]) -> Vec<Impossible> {
    let mut found = Vec::new();
    let most = book.birth.max_skills;
    if skills.len() > most.into() {
        found.push(Impossible::TooManySkills { most, count: skills.len() });
    }
    for &skill in skills {
        let mut precursors = std::iter::successors(book[skill].upgrades, |&earlier| book[earlier].upgrades);
        if let Some(precursor) = precursors.find(|earlier| skills.contains(earlier)) {
            let upgrade = book[skill].name.clone();
            found.push(Impossible::ReplacedSkill { upgrade, precursor: book[precursor].name.clone() });
        }
    }
    found
}

/// Checks that an animal's species has its sex, and drops a caste that is of another sex.
pub fn settle_sex(book: &Rulebook, traits: &mut Traits) -> Result<(), Impossible> {
    let species = &book[traits.species];
    traits.sex = book.stored_sex(traits.sex);
    let sex = traits.sex;
    let has_same_sex =
        |&caste: &u16| species.castes.get(usize::from(caste)).is_some_and(|caste| caste.sex == sex);
    traits.caste = traits.caste.filter(has_same_sex);
    match book.mechanics.sexes {
        Sexes::Two if sex == Sex::Neuter => Err(Impossible::Neuter),
        Sexes::Castes if sex != Sex::Unknown && book.caste(traits).is_none() => {
            Err(Impossible::NoSuchSex { species: species.name.clone(), sex })
        }
        _ => Ok(()),
    }
}

/// Gives an animal the caste of that name, which decides its sex if that is unknown.
pub fn set_caste(book: &Rulebook, traits: &mut Traits, name: &str) -> Result<(), Impossible> {
    let castes = &book[traits.species].castes;
    let of_that_name = || castes.iter().enumerate().filter(|(_, caste)| fold(&caste.name) == fold(name));
    let found = of_that_name().find(|(_, caste)| caste.sex == traits.sex).or(of_that_name().next());
    let Some((position, caste)) = found else {
        let names = castes.iter().map(|caste| caste.name.as_str());
        return Err(Impossible::UnknownCaste(UnknownName::new("caste", name, names)));
    };
    if ![caste.sex, Sex::Unknown].contains(&traits.sex) {
        return Err(Impossible::CasteOfOtherSex {
            caste: caste.name.clone(),
            its_sex: caste.sex,
            sex: traits.sex,
        });
    }
    traits.sex = caste.sex;
    traits.caste = book.member_of(traits.species, position).caste;
    Ok(())
}

pub fn parent(parent: &Animal, role: ParentRole) -> Result<(), Impossible> {
    if may_be_parent(&parent.game.book, &parent.traits, role) {
        return Ok(());
    }
    Err(Impossible::UnfitParent { parent: parent.to_string(), sex: parent.traits.sex, role })
}

/// Only a hermaphrodite can fertilise itself.
pub fn two_parents(parents: Parents, sire: Option<&Animal>) -> Result<(), Impossible> {
    let is_one_animal = parents.sire.is_some() && parents.sire == parents.dam;
    if is_one_animal && sire.is_none_or(|sire| sire.traits.sex != Sex::Neuter || !sire.game.book.has_castes())
    {
        return Err(Impossible::SameParentTwice);
    }
    Ok(())
}

/// Refuses a child's date that is certainly not after its parent's. A year is not before its own months.
pub fn born_after_parent(born: Option<Born>, parent: &Animal) -> Result<(), Impossible> {
    match born.zip(parent.born) {
        Some((born, parent_born)) if born.is_before(parent_born) => {
            Err(Impossible::BornBeforeParent { born, parent: parent.to_string(), parent_born })
        }
        Some((born, parent_born)) if born.is_same_day_as(parent_born) => {
            Err(Impossible::BornTogether { born, relative: parent.to_string() })
        }
        _ => Ok(()),
    }
}

/// The same rule as [`born_after_parent`], for when the parent's date is the one that is given.
pub fn born_before_child(born: Option<Born>, child: &Animal) -> Result<(), Impossible> {
    match born.zip(child.born) {
        Some((born, child_born)) if child_born.is_before(born) => {
            Err(Impossible::BornAfterChild { born, child: child.to_string(), child_born })
        }
        Some((born, child_born)) if born.is_same_day_as(child_born) => {
            Err(Impossible::BornTogether { born, relative: child.to_string() })
        }
        _ => Ok(()),
    }
}
