//! Recording births.

mod child;
mod days;
pub mod encounters;
pub mod natural;
mod undo;

pub use self::undo::Undone;
use serde::Serialize;
use uuid::Uuid;

use self::natural::Reasons;

use super::animals::parent_species::note_parent_species;
use super::error::Mistakes;
use super::stables::write::{Attempt, StableWrite, first_answer_is_gone};
use super::{AnimalRef, Code, Error, Page, Result, StableView, StatsInput, Window, now, subject};
use crate::domain::breeding::{self, Bred, Obstacle, Parent, Role};
use crate::domain::game::Rulebook;
use crate::domain::ids::BirthId;
use crate::domain::planner::Witness;
use crate::domain::stable::{Animal, Birth, Departure, Sex, Status};

subject! {
    /// What the caller does to bring young about: births, encounters and the passing of days.
    Session::births() -> Births
}

#[derive(Debug, Default, Serialize)]
pub struct BirthOrder {
    /// The levels that the base and the mate have reached by now.
    pub levels: [Option<i32>; 2],
    pub link: bool,
    pub seed: Option<i32>,
    pub sex: Option<Sex>,
    pub tag: Option<String>,
    pub name: Option<String>,
    pub observed: Option<Observed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub born: Option<String>,
    /// The animal for eggs to be laid in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The species that is picked from the pair's offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pick: Option<String>,
    /// The skills that are picked for the child. `None` takes the first that can be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skills: Option<Vec<String>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub boost: bool,
}

/// The child that the real game gave. What is `None` follows the rules.
#[derive(Debug, Serialize)]
pub struct Observed {
    pub sex: Sex,
    pub species: Option<String>,
    pub plus: Option<i32>,
    pub stats: StatsInput,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub littermates: Vec<Sex>,
    /// For the littermates, in their order, as far as they have any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skills: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Label {
    pub tag: Option<String>,
    pub name: Option<String>,
}

impl Observed {
    /// One child, of which nothing else is said.
    pub fn of_sex(sex: Sex) -> Self {
        Self {
            sex,
            species: None,
            plus: None,
            stats: StatsInput::default(),
            littermates: Vec::new(),
            labels: Vec::new(),
            skills: None,
        }
    }
}

/// Says so if two animals are not in one stable.
pub(super) fn apart([base, mate]: [&Animal; 2]) -> Option<String> {
    (base.stable != mate.stable).then(|| format!("{base} and {mate} are in different stables"))
}

pub(super) fn random_seed() -> i32 {
    (Uuid::new_v4().as_fields().0 >> 1).cast_signed()
}

/// Says so if an animal is not at hand.
pub(super) fn absence(animal: &Animal) -> Option<String> {
    match animal.status {
        Status::Active => None,
        Status::Consumed => Some(format!("{animal} is already used up")),
        Status::Dead => Some(match animal.life.departure {
            Some(Departure::Died) => format!("{animal} has died"),
            Some(Departure::Sold) => format!("{animal} has been sold"),
            Some(Departure::Retired) | None => format!("{animal} is retired"),
        }),
    }
}

/// Says so if an animal is not at hand, or cannot breed.
pub(super) fn inability(animal: &Animal) -> Option<String> {
    absence(animal).or_else(|| animal.life.cannot_breed.then(|| format!("{animal} cannot breed")))
}

fn reasons(book: &Rulebook, [base, mate]: [&Animal; 2], obstacles: Vec<Obstacle>) -> Reasons {
    if base.id == mate.id {
        return vec![("mate", format!("{base} cannot breed with itself"))];
    }
    let of = |role| if role == Role::Base { ("base", base) } else { ("mate", mate) };
    let of_one = |role, reason: &dyn Fn(&Animal) -> String| {
        let (field, parent) = of(role);
        (field, reason(parent))
    };
    let of_both = |reason: &str| ("mate", format!("{base} and {mate} {reason}"));
    let absent =
        Role::BOTH.map(of).into_iter().filter_map(|(field, parent)| Some((field, inability(parent)?)));
    let unfit = obstacles.into_iter().map(|obstacle| match obstacle {
        Obstacle::SameSex => of_both(&format!("are of the same sex: both are {}", base.traits.sex)),
        Obstacle::NeitherMaleNorFemale(role) => of_one(role, &|parent| {
            format!("the sex of {parent} is {}; it must be male or female", parent.traits.sex)
        }),
        Obstacle::BelowLevel(role) => of_one(role, &|parent| {
            format!(
                "{parent} is level {}; a parent must be level {} or more",
                parent.traits.level, book.birth.min_level
            )
        }),
        Obstacle::RetiredSpecies(role) => {
            of_one(role, &|parent| format!("the species of {parent} is no longer in the game"))
        }
        Obstacle::NoCaste(role) => of_one(role, &|parent| {
            format!("the sex of {parent} is {}; it must be one that its species has", parent.traits.sex)
        }),
        Obstacle::Unwilling(role) => {
            of_one(role, &|parent| format!("{parent} has no urge to mate with the other"))
        }
        Obstacle::OnlyOneSpeaks => of_both("never pair, as only one of them speaks"),
        Obstacle::NoRule => of_both("have no rule by which either conceives by the other"),
        Obstacle::Barren => of_both("mate, but never conceive"),
    });
    absent.chain(unfit).collect()
}

/// Why two animals of one stable cannot breed, as far as their records alone tell.
pub(super) fn obstacles(book: &Rulebook, pair: [&Animal; 2]) -> Reasons {
    reasons(book, pair, breeding::obstacles(book, &pair[0].traits, &pair[1].traits))
}

pub(super) fn obstacles_to_courtship(book: &Rulebook, pair: [&Animal; 2]) -> Reasons {
    reasons(book, pair, breeding::obstacles_to_courtship(book, &pair[0].traits, &pair[1].traits))
}

impl BirthOrder {
    /// The seed that is given or else a random one, unless the birth was observed.
    fn seed_to_use(&self) -> Option<i32> {
        self.observed.is_none().then(|| self.seed.unwrap_or_else(random_seed))
    }
}

impl StableWrite {
    /// Saves a birth of a game without castes with its child and its parents. The caller credits it to saved plans.
    pub(super) async fn breed(&mut self, mut parents: [Parent; 2], order: &BirthOrder) -> Result<Bred> {
        let game = self.game.clone();
        let book = &game.book;
        let mut mistakes = Mistakes::default();
        for ((parent, field), level) in parents.iter_mut().zip(["baseLevel", "mateLevel"]).zip(order.levels) {
            if let Some(level) = level {
                parent.animal.traits.level = mistakes.level(field, book, &parent.animal.traits, level);
            }
        }
        note_parent_species(&mut self.db, parents.iter_mut().map(|parent| &mut parent.animal).collect())
            .await?;
        let pair = parents.each_ref().map(|parent| &parent.animal);
        for (field, reason) in obstacles(book, pair) {
            mistakes.note(Code::CannotBreed, field, reason);
        }
        let seed = order.seed_to_use();
        let traits = mistakes.child(book, pair.map(|parent| &parent.traits), order, seed);
        let name = order.name.as_ref().and_then(|name| mistakes.text("name", name));
        let born = order.born.as_ref().and_then(|born| mistakes.born(born));
        for parent in pair {
            mistakes.born_after_parent("born", born, parent);
        }
        let tag = match &order.tag {
            Some(tag) => self.free_tag(tag, None, &mut mistakes).await?,
            None => Some(self.fresh_tag().await?),
        };
        let (tag, traits) = mistakes.finish(tag.zip(traits))?;
        self.check_room(1).await?;

        let child = Animal { name, born, ..self.new_animal(tag, traits) };
        let mut bred = Bred::new(&self.stable, parents, child, order.link && book.has_link(), seed, now());
        self.work_out_for_litter(std::slice::from_mut(&mut bred.child)).await?;
        self.db.add_births(std::slice::from_ref(&bred.birth)).await?;
        let [base, mate] = bred.parents.clone();
        self.save(&mut [base, mate, bred.child.clone()]).await?;
        Ok(bred)
    }

    /// The births that an attempt made, if it is a repeat.
    pub(super) async fn earlier_births(&mut self, ids: &[BirthId]) -> Result<Vec<Birth>> {
        let births = self.db.births(self.stable.account, ids).await?;
        Some(births).filter(|births| births.len() == ids.len()).ok_or_else(first_answer_is_gone)
    }
}

impl Births<'_> {
    pub async fn with_ids(&self, ids: &[BirthId]) -> Result<Vec<Birth>> {
        Ok(self.store().read().await?.births(self.reader(), ids).await?)
    }

    /// Oldest first.
    pub async fn list(&self, stable: &StableView, window: Window<BirthId>) -> Result<Page<Birth>> {
        let _turn = self.list_turn().await;
        let page = self.store().read().await?.birth_ids(stable.stable.id, window).await?;
        let births = self.with_ids(&page.items).await?;
        Ok(page.with_items(births))
    }

    /// Of two calls that share a parent, the second to get the stable's lock finds it used up.
    pub async fn record(
        &self,
        base: AnimalRef<'_>,
        mate: Option<AnimalRef<'_>>,
        order: &BirthOrder,
        key: Option<&str>,
    ) -> Result<Vec<Birth>> {
        self.writer()?;
        let base = self.animals().existing(base, "base").await?;
        let mate = match mate {
            Some(mate) => Some(self.animals().existing(mate, "mate").await?),
            None => None,
        };
        let host = self.animal_if_named(order.host.as_deref(), "host").await?;
        if let Some(reason) = mate.as_ref().and_then(|mate| apart([&base, mate])) {
            return Err(Error::user(Code::CannotBreed, ["mate"], reason));
        }
        let attempt = Attempt::new(key, &("birthRecord", base.id, mate.as_ref().map(|mate| mate.id), order))?;
        // If the herd is in memory, this brings it up to date for the inbreeding of the young.
        self.pedigrees().herd_at_hand(base.stable).await?;
        let mut write = self.stables().begin(base.stable).await?;
        if let Some(ids) = write.earlier_answer(attempt.as_ref()).await? {
            return write.earlier_births(&ids).await;
        }
        let base = write.animal(base.id, "base").await?;
        let mate = match mate {
            Some(mate) => Some(write.animal(mate.id, "mate").await?),
            None => None,
        };
        let mut mistakes = Mistakes::default();
        mistakes.choices_of_other_games(&write.game.book, order);
        mistakes.check()?;
        let births = match (write.game.book.has_castes(), mate, host) {
            (true, mate, host) => write.bear(base, mate, host.map(|host| host.id), order).await?,
            (false, Some(mate), None) => {
                let bred = write.breed([base, mate].map(Parent::from_stable), order).await?;
                write.credit_births(std::slice::from_ref(&bred), None, Witness::User).await?;
                vec![bred.birth]
            }
            (false, _, Some(_)) => {
                return Err(Error::user(Code::Invalid, ["host"], "no egg of this game needs a host"));
            }
            (false, None, _) => {
                return Err(Error::user(
                    Code::CannotBreed,
                    ["mate"],
                    format!("{base} needs a mate: this game has no asexual births"),
                ));
            }
        };
        write.commit_answer(attempt.as_ref(), &Vec::from_iter(births.iter().map(|birth| birth.id))).await?;
        Ok(births)
    }

    pub async fn animal_if_named(&self, reference: Option<&str>, field: &str) -> Result<Option<Animal>> {
        let Some(reference) = reference else { return Ok(None) };
        self.animals().existing(reference.into(), field).await.map(Some)
    }
}
