//! Builds the birth and the child of a pair in a game without castes.

use jiff::Timestamp;

use super::drawn::Chances;
use super::{Pair, child, draw_sex, gives, outcomes};
use crate::domain::game::{Rulebook, SpeciesIx};
use crate::domain::ids::BirthId;
use crate::domain::names::list;
use crate::domain::stable::{Animal, Birth, BirthChanges, Parents, Sex, Stable, Status, Training, Traits};

/// Why the young that a user asks for cannot be born.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ImpossibleYoung {
    #[error("the offspring is male or female")]
    NeitherMaleNorFemale,
    #[error("no {species} is {sex}")]
    NoSuchSex { species: String, sex: Sex },
    #[error("pick the child: the pair is offered {0}")]
    NotPicked(String),
    #[error("the pair does not give {picked}, but {offer}")]
    NotOffered { picked: String, offer: String },
}

/// What decides a child beside its parents.
#[derive(Debug, Clone, Copy)]
pub enum ChildChoice {
    /// The seed draws what passes by chance, and the sex unless that is given.
    Simulated { seed: i32, sex: Option<Sex>, is_boosted: bool },
    /// What the real game gave. With no species, the rules name it.
    Observed { species: Option<SpeciesIx>, sex: Sex },
}

/// An animal that is about to breed.
pub struct Parent {
    /// At the level and with the skills with which it breeds.
    pub animal: Animal,
    /// As the stable has it on record; `None` for a catch that is added with this birth.
    pub on_record: Option<Traits>,
}

/// A birth of one child, with the animals that had a part in it.
#[derive(Debug, Clone)]
pub struct Bred {
    pub birth: Birth,
    /// The base and the mate.
    pub parents: [Animal; 2],
    pub child: Animal,
}

impl Parent {
    pub fn from_stable(animal: Animal) -> Self {
        Self { on_record: Some(animal.traits.clone()), animal }
    }
}

/// The pair's only child, or the one that is picked.
fn species_by_rule(
    book: &Rulebook,
    pair: Pair,
    pick: Option<SpeciesIx>,
) -> Result<SpeciesIx, ImpossibleYoung> {
    let offer = Vec::from_iter(outcomes(book, pair).into_iter().map(|outcome| outcome.species));
    let names = || list(offer.iter().map(|&species| &book[species].name), "or");
    match pick {
        Some(picked) if offer.contains(&picked) => Ok(picked),
        Some(picked) => {
            Err(ImpossibleYoung::NotOffered { picked: book[picked].name.clone(), offer: names() })
        }
        None if book.has_offers() && offer.len() > 1 => Err(ImpossibleYoung::NotPicked(names())),
        None => Ok(offer[0]),
    }
}

pub fn chosen_child(
    book: &Rulebook,
    parents: [&Traits; 2],
    link: bool,
    pick: Option<SpeciesIx>,
    choice: ChildChoice,
) -> Result<Traits, ImpossibleYoung> {
    let by_rule = || species_by_rule(book, Pair::of(book, parents[0], parents[1], link), pick);
    let (species, sex) = match choice {
        ChildChoice::Simulated { seed, sex, .. } => {
            let species = by_rule()?;
            (species, sex.unwrap_or_else(|| draw_sex(book, species, seed)))
        }
        ChildChoice::Observed { species, sex } => (species.map_or_else(by_rule, Ok)?, sex),
    };
    if book.has_sexes() && sex.opposite().is_none() {
        return Err(ImpossibleYoung::NeitherMaleNorFemale);
    }
    let mut child = child(book, parents, link, species, sex);
    if let (ChildChoice::Simulated { seed, is_boosted, .. }, Some(chances)) = (choice, Chances::of(book)) {
        (child.known_skills, child.stats) = chances.hatch(parents, seed, is_boosted);
    }
    Ok(child)
}

impl Bred {
    /// Makes `child` the offspring of a pair, and uses up the parents if the game does.
    pub fn new(
        stable: &Stable,
        parents: [Parent; 2],
        mut child: Animal,
        link: bool,
        seed: Option<i32>,
        recorded_at: Timestamp,
    ) -> Self {
        let mut changes = BirthChanges::default();
        for Parent { animal, on_record } in &parents {
            match on_record {
                Some(before) => changes.trained.extend(Training::of(animal, before)),
                None => changes.caught.push(animal.id),
            }
        }
        let [mut base, mut mate] = parents.map(|parent| parent.animal);
        let game = child.game.clone();
        let pair = Pair::of(&game.book, &base.traits, &mate.traits, link);
        let rule = gives(&game.book, pair, child.traits.species).and_then(|outcome| outcome.rule);
        let birth = Birth {
            id: BirthId::generate(),
            stable: stable.id,
            base: base.id,
            mate: Some(mate.id),
            carrier: None,
            host: None,
            day: None,
            rule: rule.map(|rule| game.ids.rules[rule.get()]),
            seed,
            link,
            recorded_at,
            changes: Some(Box::new(changes)),
            revision: stable.revision,
        };
        // Without sexes, the base stands in the sire's place.
        let [sire, dam] =
            if base.traits.sex == Sex::Female { [mate.id, base.id] } else { [base.id, mate.id] };
        child.parents = Parents { sire: Some(sire), dam: Some(dam) };
        child.birth = Some(birth.id);
        if game.book.birth.consumes_parents {
            base.status = Status::Consumed;
            mate.status = Status::Consumed;
        }
        Self { birth, parents: [base, mate], child }
    }
}
