//! Recording births, and undoing them.

use serde::Serialize;
use uuid::Uuid;

use super::error::Mistakes;
use super::litters::Reasons;
use super::stables::parse_id;
use super::write::{Attempt, StableWrite, first_answer_is_gone};
use super::{Code, Error, Result, Session, StatsInput, now};
use crate::breeding::{self, Obstacle, Pair, Role};
use crate::model::names::quote;
use crate::model::{Animal, Birth, Kind, Parents, Removable, Rulebook, Sex, Status, Traits};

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
        Status::Dead => Some(format!("{animal} is retired")),
    }
}

fn reasons(book: &Rulebook, [base, mate]: [&Animal; 2], obstacles: Vec<Obstacle>) -> Reasons {
    if base.id == mate.id {
        return vec![("mate", format!("{base} cannot breed with itself"))];
    }
    let of = |role| if role == Role::Base { ("base", base) } else { ("mate", mate) };
    let of_one = |role, reason: &dyn Fn(&Animal) -> String| (of(role).0, reason(of(role).1));
    let of_both = |reason: &str| ("mate", format!("{base} and {mate} {reason}"));
    let absent = Role::BOTH.map(of).into_iter().filter_map(|(field, parent)| Some((field, absence(parent)?)));
    let unfit = obstacles.into_iter().map(|obstacle| match obstacle {
        Obstacle::SameSex => of_both(&format!("are of the same sex: both are {}", base.traits.sex)),
        Obstacle::NeitherMaleNorFemale(role) => {
            of_one(role, &|it| format!("the sex of {it} is {}; it must be male or female", it.traits.sex))
        }
        Obstacle::BelowLevel(role) => of_one(role, &|it| {
            format!(
                "{it} is level {}; a parent must be level {} or more",
                it.traits.level, book.birth.min_level
            )
        }),
        Obstacle::RetiredSpecies(role) => {
            of_one(role, &|it| format!("the species of {it} is no longer in the game"))
        }
        Obstacle::NoCaste(role) => of_one(role, &|it| {
            format!("the sex of {it} is {}; it must be one that its species has", it.traits.sex)
        }),
        Obstacle::Unwilling(role) => of_one(role, &|it| format!("{it} has no urge to mate with the other")),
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

impl Mistakes {
    fn offspring_sex(&mut self, sex: Sex) -> Sex {
        if sex.opposite().is_none() {
            self.note(Code::Invalid, "sex", "the offspring is male or female");
        }
        sex
    }

    pub(super) fn observed_alone(&mut self, order: &BirthOrder) {
        if order.observed.is_some() && (order.seed.is_some() || order.sex.is_some()) {
            self.note(
                Code::Invalid,
                "observed",
                "an observed birth takes no seed, and its sex goes inside it",
            );
        }
    }

    /// The child, and the seed unless the birth was observed.
    fn child(&mut self, book: &Rulebook, parents: [&Traits; 2], order: &BirthOrder) -> (Traits, Option<i32>) {
        let species = breeding::outcome(book, Pair::of(parents[0], parents[1], order.link)).species;
        let Some(seen) = &order.observed else {
            let seed = order.seed.unwrap_or_else(random_seed);
            let sex = order
                .sex
                .map_or_else(|| breeding::draw_sex(book, species, seed), |sex| self.offspring_sex(sex));
            return (breeding::child(book, parents, order.link, species, sex), Some(seed));
        };
        self.observed_alone(order);
        self.place.push("observed".into());
        if !seen.littermates.is_empty() {
            self.note(Code::Invalid, "littermates", "a birth of this game has one child");
        }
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
        self.check_room(1).await?;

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
            recorded_at: now(),
            carrier: None,
            host: None,
            day: None,
            revision: self.stable.revision,
        };
        let (sire, dam) = if base.traits.sex == Sex::Male { (base.id, mate.id) } else { (mate.id, base.id) };
        let parents = Parents { sire: Some(sire), dam: Some(dam) };
        let mut child = Animal { name, born, parents, birth: Some(birth.id), ..self.new_animal(tag, traits) };
        self.work_out_inbreeding(std::slice::from_mut(&mut child), &[]).await?;
        if book.birth.consumes_parents {
            (base.status, mate.status) = (Status::Consumed, Status::Consumed);
        }
        self.db.add_births(std::slice::from_ref(&birth)).await?;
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
        let (mate, host) = (
            self.animal_if_named(mate, "mate").await?,
            self.animal_if_named(order.host.as_deref(), "host").await?,
        );
        if let Some(reason) = mate.as_ref().and_then(|mate| apart([&base, mate])) {
            return Err(Error::user(Code::CannotBreed, ["mate"], reason));
        }
        let attempt = Attempt::new(key, &("birthRecord", base.id, mate.as_ref().map(|mate| mate.id), order))?;
        let mut write = self.begin(base.stable).await?;
        if let Some(ids) = write.earlier_answer(attempt.as_ref()).await? {
            return write.earlier_births(&ids).await;
        }
        let base = write.animal(base.id, "base").await?;
        let mate = match mate {
            Some(mate) => Some(write.animal(mate.id, "mate").await?),
            None => None,
        };
        let births = match (write.game.book.kind, mate, host) {
            (Kind::Natural, mate, host) => write.bear(base, mate, host.map(|host| host.id), order).await?,
            (Kind::Synthesis, Some(mate), None) => vec![write.breed([base, mate], order).await?.0],
            (Kind::Synthesis, _, Some(_)) => {
                return Err(Error::user(Code::Invalid, ["host"], "no egg of this game needs a host"));
            }
            (Kind::Synthesis, None, _) => {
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
        self.existing_animal(reference, field).await.map(Some)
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
            write.db.remove(&write.stable, Removable::Animal, child.id).await?;
        }
        write.db.remove(&write.stable, Removable::Birth, id).await?;
        let mut parents = Vec::new();
        for id in birth.parents() {
            let mut parent = write.animal(id, "birth").await?;
            let was_used_up = parent.status == Status::Consumed && write.game.book.kind == Kind::Synthesis;
            // A birth saves a mother only if it gives her another sire to keep.
            let got_her_sire = parent.revision == birth.revision
                && birth.parents().any(|it| parent.life.kept_sire == Some(it));
            if was_used_up {
                parent.status = Status::Active;
            }
            if got_her_sire {
                parent.life.kept_sire = write.db.last_mate(id).await?;
            }
            if was_used_up || got_her_sire {
                write.save(std::slice::from_mut(&mut parent)).await?;
            }
            parents.push(parent);
        }
        let mut hosts = write.animals(birth.host.as_slice()).await?;
        hosts.iter_mut().for_each(|host| {
            host.status = if host.status == Status::Consumed { Status::Dead } else { Status::Active }
        });
        write.save(&mut hosts).await?;
        write.commit().await?;
        Ok(parents)
    }
}
