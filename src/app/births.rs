//! Recording births, and undoing them.

use jiff::Timestamp;
use serde::Serialize;
use uuid::Uuid;

use super::error::Mistakes;
use super::stables::parse_id;
use super::write::{Attempt, StableWrite, first_answer_is_gone};
use super::{Code, Error, Result, Session, StatsInput};
use crate::breeding::{self, Obstacle, Pair, Role};
use crate::model::names::quote;
use crate::model::{Animal, Birth, Parents, Rulebook, Sex, Status, Traits};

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
}

/// The child that the real game gave. What is `None` follows the rules.
#[derive(Debug, Serialize)]
pub struct Observed {
    pub sex: Sex,
    pub species: Option<String>,
    pub plus: Option<i32>,
    pub stats: StatsInput,
}

/// Says so if two animals are not in one stable.
pub(super) fn apart([base, mate]: [&Animal; 2]) -> Option<String> {
    (base.stable != mate.stable).then(|| format!("{base} and {mate} are in different stables"))
}

/// Why two animals of one stable cannot breed now, each with the input field that it concerns.
pub(super) fn obstacles(book: &Rulebook, [base, mate]: [&Animal; 2]) -> Vec<(&'static str, String)> {
    if base.id == mate.id {
        return vec![("mate", format!("{base} cannot breed with itself"))];
    }
    let of = |role| if role == Role::Base { ("base", base) } else { ("mate", mate) };
    let absent =
        [Role::Base, Role::Mate].map(of).into_iter().filter_map(|(field, parent)| match parent.status {
            Status::Active => None,
            Status::Consumed => Some((field, format!("{parent} is already used up"))),
            Status::Dead => Some((field, format!("{parent} is retired"))),
        });
    let unfit =
        breeding::obstacles(book, &base.traits, &mate.traits).into_iter().map(|obstacle| match obstacle {
            Obstacle::SameSex => {
                ("mate", format!("{base} and {mate} are of the same sex: both are {}", base.traits.sex))
            }
            Obstacle::OtherSpecies => ("mate", format!("{base} and {mate} are of different species")),
            Obstacle::NeitherMaleNorFemale(role) => {
                let (field, parent) = of(role);
                (field, format!("the sex of {parent} is {}; it must be male or female", parent.traits.sex))
            }
            Obstacle::BelowLevel(role) => {
                let ((field, parent), least) = (of(role), book.birth.min_level);
                (
                    field,
                    format!(
                        "{parent} is level {}; a parent must be level {least} or more",
                        parent.traits.level
                    ),
                )
            }
            Obstacle::RetiredSpecies(role) => {
                let (field, parent) = of(role);
                (field, format!("the species of {parent} is no longer in the game"))
            }
        });
    absent.chain(unfit).collect()
}

impl Mistakes {
    fn offspring_sex(&mut self, sex: Sex) -> Sex {
        if sex.opposite().is_none() {
            self.note(Code::Invalid, "sex", "the offspring is male or female");
        }
        sex
    }

    /// The child, and the seed unless the birth was observed.
    fn child(&mut self, book: &Rulebook, parents: [&Traits; 2], order: &BirthOrder) -> (Traits, Option<i32>) {
        let species = breeding::outcome(book, Pair::of(parents[0], parents[1], order.link)).species;
        let Some(seen) = &order.observed else {
            let seed = order.seed.unwrap_or_else(|| (Uuid::new_v4().as_fields().0 >> 1).cast_signed());
            let sex = order
                .sex
                .map_or_else(|| breeding::draw_sex(book, species, seed), |sex| self.offspring_sex(sex));
            return (breeding::child(book, parents, order.link, species, sex), Some(seed));
        };
        if order.seed.is_some() || order.sex.is_some() {
            self.note(
                Code::Invalid,
                "observed",
                "an observed birth takes no seed, and its sex goes inside it",
            );
        }
        self.place.push("observed".into());
        let species = seen
            .species
            .as_ref()
            .and_then(|name| self.find("species", &book.names.species, name))
            .unwrap_or(species);
        let mut child = breeding::child(book, parents, order.link, species, self.offspring_sex(seen.sex));
        child.plus = seen.plus.map_or(child.plus, |plus| self.plus(book, plus));
        child.stats =
            std::array::from_fn(|stat| self.stat(book, stat, seen.stats[stat]).or(child.stats[stat]));
        self.place.pop();
        (child, None)
    }
}

impl StableWrite {
    /// Saves a birth with its child, and the parents as they are given but used up.
    pub(super) async fn breed(
        &mut self,
        [mut base, mut mate]: [Animal; 2],
        order: &BirthOrder,
    ) -> Result<(Birth, Animal)> {
        let game = self.game.clone();
        let (book, mut mistakes) = (&game.book, Mistakes::default());
        for ((parent, field), level) in
            [(&mut base, "baseLevel"), (&mut mate, "mateLevel")].into_iter().zip(order.levels)
        {
            if let Some(level) = level {
                parent.traits.level = mistakes.level(field, book, &parent.traits, level);
            }
        }
        for (field, reason) in obstacles(book, [&base, &mate]) {
            mistakes.note(Code::CannotBreed, field, reason);
        }
        let (traits, seed) = mistakes.child(book, [&base.traits, &mate.traits], order);
        let name = order.name.as_ref().and_then(|name| mistakes.text("name", name));
        let born = order.born.as_ref().and_then(|born| mistakes.born(born));
        let tag = match &order.tag {
            Some(tag) => self.free_tag(tag, None, &mut mistakes).await?,
            None => Some(self.fresh_tag().await?),
        };
        let tag = mistakes.finish(tag)?;

        let outcome = breeding::outcome(book, Pair::of(&base.traits, &mate.traits, order.link));
        let birth = Birth {
            id: Uuid::now_v7(),
            stable: self.stable.id,
            base: base.id,
            mate: Some(mate.id),
            rule: outcome
                .rule
                .filter(|_| outcome.species == traits.species)
                .map(|rule| game.ids.rules[rule.get()]),
            seed,
            link: order.link,
            recorded_at: Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default(),
            revision: self.stable.revision,
        };
        let (sire, dam) = if base.traits.sex == Sex::Male { (base.id, mate.id) } else { (mate.id, base.id) };
        let parents = Parents { sire: Some(sire), dam: Some(dam) };
        let mut child = Animal { name, born, parents, birth: Some(birth.id), ..self.new_animal(tag, traits) };
        self.work_out_inbreeding(std::slice::from_mut(&mut child), &[]).await?;
        if book.birth.consumes_parents {
            (base.status, mate.status) = (Status::Consumed, Status::Consumed);
        }
        self.db.add_birth(&birth).await?;
        self.save(&mut [base, mate, child.clone()]).await?;
        Ok((birth, child))
    }

    /// The births that an attempt made, if it is a repeat.
    pub(super) async fn earlier_births(&mut self, ids: &[Uuid]) -> Result<Vec<Birth>> {
        let births = self.db.births(self.stable.account, ids).await?;
        Some(births).filter(|births| births.len() == ids.len()).ok_or_else(first_answer_is_gone)
    }
}

impl Session {
    /// Of two calls that share a parent, the second to get the stable's lock finds it used up.
    pub async fn record_birth(
        &self,
        base: &str,
        mate: Option<&str>,
        order: &BirthOrder,
        key: Option<&str>,
    ) -> Result<Vec<Birth>> {
        self.writer()?;
        let base = self.existing_animal(base, "base").await?;
        let lone = || {
            Error::user(
                Code::CannotBreed,
                ["mate"],
                format!("{base} needs a mate: this game has no asexual births"),
            )
        };
        let mate = self.existing_animal(mate.ok_or_else(lone)?, "mate").await?;
        if let Some(reason) = apart([&base, &mate]) {
            return Err(Error::user(Code::CannotBreed, ["mate"], reason));
        }
        let attempt = Attempt::new(key, &("birthRecord", base.id, mate.id, order))?;
        let mut write = self.begin(base.stable).await?;
        if let Some(ids) = write.earlier_answer(attempt.as_ref()).await? {
            return write.earlier_births(&ids).await;
        }
        let parents = [write.animal(base.id, "base").await?, write.animal(mate.id, "mate").await?];
        let (birth, _) = write.breed(parents, order).await?;
        write.commit_answer(attempt.as_ref(), &[birth.id]).await?;
        Ok(vec![birth])
    }

    /// Removes a birth with its untouched offspring, and gives its parents, which are back.
    pub async fn undo_birth(&self, reference: &str) -> Result<Vec<Animal>> {
        let account = self.writer()?;
        let unknown =
            || Error::user(Code::NotFound, ["birth"], format!("you have no birth {}", quote(reference)));
        let id = parse_id(reference).ok_or_else(unknown)?;
        let mut write =
            self.begin(self.births_with_ids(&[id]).await?.pop().ok_or_else(unknown)?.stable).await?;
        let birth = write.db.births(account, &[id]).await?.pop().ok_or_else(unknown)?;
        let offspring = write.db.offspring(account, &[id]).await?;
        for child in write.with_game(offspring)? {
            let refuse = |why| {
                Err(Error::user(
                    Code::Conflict,
                    ["birth"],
                    format!("the birth cannot be undone: {child} {why}"),
                ))
            };
            if write.has_bred(child.id).await? {
                return refuse("has offspring of its own");
            } else if child.revision != birth.revision {
                return refuse("has been changed since; remove it first if you are sure");
            }
            write.db.remove_animal(&write.stable, child.id).await?;
        }
        write.db.remove_birth(&write.stable, id).await?;
        let mut parents = Vec::new();
        for id in birth.parents() {
            let mut parent = write.animal(id, "birth").await?;
            if parent.status == Status::Consumed {
                parent.status = Status::Active;
            }
            parents.push(parent);
        }
        write.save(&mut parents).await?;
        write.commit().await?;
        Ok(parents)
    }
}
