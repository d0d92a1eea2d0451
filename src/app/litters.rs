//! Births that the user orders in a natural game. They take no time, and leave a pregnancy as it is.

use std::collections::HashSet;

use uuid::Uuid;

use super::births::{self, random_seed};
use super::error::Mistakes;
use super::inbreeding::ancestry;
use super::now;
use super::write::StableWrite;
use super::{BirthOrder, Code, Observed, Result, StableView};
use crate::breeding::{self, Breeder, CLOSE_KIN, Dice, Mothers, individual, mothers, prospects};
use crate::model::{Animal, Birth, Host, Rulebook, Sex, SpeciesIx, Status, Traits};
use crate::store::Db;

/// The input's fields for the base and the mate.
const FIELDS: [&str; 2] = ["base", "mate"];

/// Each with the input field that it concerns.
pub(super) type Reasons = Vec<(&'static str, String)>;

/// What keeps animals apart, beyond their castes: their youth, and if they speak, their kinship.
pub(super) async fn of_age_and_kin(db: &mut Db, stable: &StableView, parents: &[&Animal]) -> Result<Reasons> {
    let today = stable.stable.day;
    let too_young = |(field, parent): (&'static str, &&Animal)| {
        let caste =
            parent.caste().filter(|caste| !individual::is_adult(caste, parent.life.birth_day, today))?;
        let days = parent.life.birth_day? + individual::days(caste.ages.child) - today;
        Some((field, format!("{parent} is a child for {days} more days")))
    };
    let mut reasons: Reasons = FIELDS.into_iter().zip(parents).filter_map(too_young).collect();
    if let [base, mate] = parents
        && base.id != mate.id
        && parents
            .iter()
            .all(|it| it.stable == stable.stable.id && it.caste().is_some_and(|caste| caste.speaks))
        && ancestry(db, base.stable, &[base.id, mate.id]).await?.between([base.id, mate.id]) >= CLOSE_KIN
    {
        reasons.push((
            "mate",
            format!("{base} and {mate} are close kin, and those who speak never pair with such"),
        ));
    }
    Ok(reasons)
}

/// The animal that a mother would lay in: `None` if she needs none, and why not if there is none.
async fn host_for(
    db: &mut Db,
    mother: &Animal,
    mate: Option<&Animal>,
    wanted: Option<Uuid>,
) -> Result<Option<std::result::Result<Uuid, String>>> {
    let Some(kind) = mother.caste().and_then(|caste| caste.host()) else { return Ok(None) };
    let species = mother.game.species_id(mother.traits.species);
    let found = db.free_host(mother.stable, (kind, species), mate.map(|mate| mate.id), wanted).await?;
    let needed = if kind == Host::Living { "a living animal of another species" } else { "a corpse" };
    Ok(Some(found.ok_or_else(|| format!("{mother} needs {needed} to lay in, which holds no other eggs"))))
}

fn who_conceives(book: &Rulebook, parents: &[&Animal]) -> Option<Mothers> {
    match parents {
        [base, mate] => {
            mothers([Breeder::of(book, &base.traits)?, Breeder::of(book, &mate.traits)?], [true; 2])
        }
        _ => Some(Mothers::Base),
    }
}

/// Why a pair of a natural game cannot breed now, beyond what [`births::obstacles`] says.
pub(super) async fn obstacles(db: &mut Db, stable: &StableView, pair: [&Animal; 2]) -> Result<Reasons> {
    let mut reasons = of_age_and_kin(db, stable, &pair).await?;
    for &own in who_conceives(&stable.game.book, &pair).map_or(&[][..], Mothers::candidates) {
        let host = host_for(db, pair[own], Some(pair[1 - own]), None).await?;
        reasons.extend(host.and_then(|host| host.err()).map(|reason| (FIELDS[own], reason)));
    }
    Ok(reasons)
}

impl Mistakes {
    fn newborn(
        &mut self,
        book: &Rulebook,
        species: SpeciesIx,
        sex: Option<Sex>,
        dice: &mut Dice,
    ) -> Option<Traits> {
        let unborn = || format!("no {} is {}", book[species].name, sex.unwrap_or(Sex::Unknown));
        let of_unknown_sex = (sex == Some(Sex::Unknown)).then(|| Traits::new(species, Sex::Unknown));
        of_unknown_sex
            .or_else(|| breeding::draw_child(book, species, sex, dice))
            .or_else(|| self.add(Code::Invalid, "sex", unborn()))
    }

    fn observed_litter(
        &mut self,
        book: &Rulebook,
        likeliest: Option<SpeciesIx>,
        seen: &Observed,
        dice: &mut Dice,
    ) -> Vec<Traits> {
        self.place.push("observed".into());
        if seen.plus.is_some() || seen.stats.iter().any(Option::is_some) {
            self.note(Code::Invalid, "plus", "an animal of a natural game has no plus or stats");
        }
        let species =
            seen.species.as_ref().map_or(likeliest, |name| self.find("species", &book.names.species, name));
        let littermates = self.at_most("littermates", &seen.littermates, super::limits::LIST_ITEMS);
        let sexes = [seen.sex].into_iter().chain(littermates.iter().copied());
        let litter = sexes.filter_map(|sex| self.newborn(book, species?, Some(sex), dice)).collect();
        self.place.pop();
        litter
    }

    fn litter(
        &mut self,
        book: &Rulebook,
        mother: Breeder<'_>,
        mate: Option<Breeder<'_>>,
        order: &BirthOrder,
        dice: &mut Dice,
    ) -> Vec<Traits> {
        if let Some(seen) = &order.observed {
            let fertile =
                prospects::of_mother(mother, mate).into_iter().filter(|it| it.species.is_some()).rev();
            let likeliest =
                fertile.max_by(|a, b| a.probability.total_cmp(&b.probability)).and_then(|it| it.species);
            return self.observed_litter(book, likeliest, seen, dice);
        }
        let Some(conception) = mother.conceive(mate, dice) else { return Vec::new() };
        (0..conception.size).map_while(|_| self.newborn(book, conception.species, order.sex, dice)).collect()
    }
}

impl StableWrite {
    /// The sire, if any, by which an animal can give birth with no mate at hand.
    async fn lone_parent(&mut self, mother: &Animal, mistakes: &mut Mistakes) -> Result<Option<Animal>> {
        let game = self.game.clone();
        let breeder = Breeder::of(&game.book, &mother.traits).filter(|it| !game.book[it.species].retired);
        births::absence(mother)
            .into_iter()
            .for_each(|reason| mistakes.note(Code::CannotBreed, "base", reason));
        if breeder.is_some_and(|it| it.is_fertile_with(None)) {
            return Ok(None);
        }
        let has_his_seed = |sire: &Animal| {
            breeder
                .zip(Breeder::of(&game.book, &sire.traits))
                .is_some_and(|(it, sire)| it.caste.mating.permanent && it.is_fertile_with(Some(sire)))
        };
        let sire = self.animals(mother.life.kept_sire.as_slice()).await?.pop().filter(has_his_seed);
        Ok(sire.or_else(|| {
            mistakes.add(
                Code::CannotBreed,
                "mate",
                format!("{mother} needs a mate: it has no asexual births"),
            )
        }))
    }

    /// Saves one birth for each parent that conceives, with its litter.
    pub(super) async fn bear(
        &mut self,
        base: Animal,
        mate: Option<Animal>,
        host: Option<Uuid>,
        order: &BirthOrder,
    ) -> Result<Vec<Birth>> {
        let (view, mut mistakes) = (self.view(), Mistakes::default());
        let book = &view.game.book;
        for (field, is_given) in [
            ("baseLevel", order.levels[0].is_some()),
            ("mateLevel", order.levels[1].is_some()),
            ("link", order.link),
        ] {
            if is_given {
                mistakes.note(Code::Invalid, field, "a natural game has no levels, and no link cable");
            }
        }
        mistakes.observed_alone(order);
        let mut reasons = mate.as_ref().map_or_else(Vec::new, |mate| births::obstacles(book, [&base, mate]));
        let named = Vec::from_iter([&base].into_iter().chain(&mate));
        reasons.extend(of_age_and_kin(&mut self.db, &view, &named).await?);
        reasons.into_iter().for_each(|(field, reason)| mistakes.note(Code::CannotBreed, field, reason));
        let who = who_conceives(book, &named);
        let mate = if mate.is_some() { mate } else { self.lone_parent(&base, &mut mistakes).await? };
        let who = mistakes.finish(who)?;

        let seed = order.observed.is_none().then(|| order.seed.unwrap_or_else(random_seed));
        let mut dice = Dice::new("birth", seed.unwrap_or_else(random_seed), 0, "");
        let who = if seed.is_some() { who.draw(&mut dice) } else { &who.candidates()[..1] };
        let (parents, mut all) = ([Some(&base), mate.as_ref()], Vec::new());
        for (own, mother) in who.iter().filter_map(|&own| Some((own, parents[own]?))) {
            let birth = Birth {
                id: Uuid::now_v7(),
                stable: view.stable.id,
                base: base.id,
                mate: mate.as_ref().map(|mate| mate.id),
                carrier: Some(mother.id),
                host: host.filter(|_| all.is_empty()),
                day: Some(view.stable.day),
                rule: None,
                seed,
                link: false,
                recorded_at: now(),
                revision: view.stable.revision,
            };
            all.push(self.deliver(birth, mother, parents[1 - own], order, all.is_empty(), &mut dice).await?);
        }
        Ok(all)
    }

    /// The order's tag and name go to the first child of the first birth.
    async fn deliver(
        &mut self,
        mut birth: Birth,
        mother: &Animal,
        mate: Option<&Animal>,
        order: &BirthOrder,
        is_first: bool,
        dice: &mut Dice,
    ) -> Result<Birth> {
        let (view, mut mistakes) = (self.view(), Mistakes::default());
        let book = &view.game.book;
        let breeders = Breeder::of(book, &mother.traits)
            .map(|it| (it, mate.and_then(|mate| Breeder::of(book, &mate.traits))));
        let litter =
            breeders.map_or_else(Vec::new, |(mother, mate)| mistakes.litter(book, mother, mate, order, dice));
        birth.host = match host_for(&mut self.db, mother, mate, birth.host).await? {
            None if birth.host.is_some() => {
                mistakes.add(Code::Invalid, "host", format!("{mother} lays in no host"))
            }
            host => host
                .transpose()
                .unwrap_or_else(|reason| mistakes.add(Code::CannotBreed, "host", reason))
                .filter(|_| !litter.is_empty()),
        };
        let born = order
            .born
            .as_ref()
            .and_then(|born| mistakes.born(born))
            .or(individual::date(view.stable.day).filter(|_| view.stable.day > 0));
        let mut name = order.name.as_ref().filter(|_| is_first).and_then(|name| mistakes.text("name", name));
        let mut tags = Vec::new();
        if let Some(tag) = order.tag.as_ref().filter(|_| is_first) {
            tags.extend(self.free_tag(tag, None, &mut mistakes).await?);
        }
        mistakes.check()?;

        let fresh = self
            .fresh_tags(
                litter.len().saturating_sub(tags.len()),
                &HashSet::from_iter(tags.iter().map(String::as_str)),
            )
            .await?;
        let with_sex = |parent: &Animal| (parent.id, parent.traits.sex);
        let parents = breeding::parents(with_sex(mother), mate.map(with_sex));
        let carrier = mate
            .filter(|_| breeders.is_some_and(|(it, mate)| mate.is_some_and(|mate| it.places_young_in(mate))))
            .unwrap_or(mother);
        birth.carrier = Some(carrier.id);
        let child = |(traits, tag): (Traits, String)| {
            let life = book.caste(&traits).map(|caste| {
                individual::newborn(caste, view.stable.day, carrier.life.enclosure.clone(), dice)
            });
            Animal {
                name: name.take(),
                born,
                parents,
                birth: Some(birth.id),
                life: life.unwrap_or_default(),
                ..view.new_animal(tag, traits)
            }
        };
        let mut children: Vec<Animal> =
            litter.into_iter().zip(tags.into_iter().chain(fresh)).map(child).collect();
        self.work_out_inbreeding(&mut children, &[]).await?;
        self.db.add_births(std::slice::from_ref(&birth)).await?;
        self.load(&children, |_| ()).await?;

        let mut changed = self.animals(birth.host.as_slice()).await?;
        changed.iter_mut().for_each(|host| {
            host.status = if host.status == Status::Active { Status::Dead } else { Status::Consumed }
        });
        if let Some(sire) = mate
            .filter(|_| !children.is_empty() && mother.caste().is_some_and(|caste| caste.mating.permanent))
            .filter(|sire| mother.life.kept_sire != Some(sire.id))
        {
            changed.push_mut(mother.clone()).life.kept_sire = Some(sire.id);
        }
        self.save(&mut changed).await?;
        Ok(birth)
    }
}
