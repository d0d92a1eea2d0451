//! Births that the user orders in a natural game. They take no time, and leave a pregnancy as it is.

use std::collections::HashSet;

use super::random_seed;
use crate::app::error::Mistakes;
use crate::app::pedigrees::inbreeding::ancestry;
use crate::app::stables::write::StableWrite;
use crate::app::{BirthOrder, Code, Label, Observed, Result, StableView, births, now};
use crate::domain::breeding::litter::{self, Delivery, Litter};
use crate::domain::breeding::{self, Breeder, Dice, Mothers, animal_checks, individual, mothers};
use crate::domain::game::{Host, Rulebook, SpeciesIx};
use crate::domain::ids::AnimalId;
use crate::domain::stable::{Animal, Birth, BirthChanges, Born, Sex, Status, Traits};
use crate::store::Reader;

/// The input's fields for the base and the mate.
const FIELDS: [&str; 2] = ["base", "mate"];

/// Reasons why animals cannot breed, each with the input field that it concerns.
pub(super) type Reasons = Vec<(&'static str, String)>;

/// What keeps animals apart, beyond their castes: their youth, and if they speak, their kinship.
pub(super) async fn of_age_and_kin(
    db: &mut Reader,
    stable: &StableView,
    parents: &[&Animal],
) -> Result<Reasons> {
    let today = stable.stable.day;
    let too_young = |(field, parent): (&'static str, &&Animal)| {
        let caste =
            parent.caste().filter(|caste| !individual::is_adult(caste, parent.life.birth_day, today))?;
        let days = parent.life.birth_day? + individual::days(caste.ages.child) - today;
        Some((field, format!("{parent} is a child for {days} more days")))
    };
    let mut reasons: Reasons = FIELDS.into_iter().zip(parents).filter_map(too_young).collect();
    let minds_kinship = |parent: &&Animal| {
        parent.stable == stable.stable.id && parent.caste().is_some_and(breeding::minds_kinship)
    };
    if let [base, mate] = parents
        && base.id != mate.id
        && parents.iter().all(minds_kinship)
    {
        let kinship = ancestry(db, base.stable, &[base.id, mate.id]).await?.between([base.id, mate.id]);
        if base.caste().is_some_and(|caste| breeding::shuns_as_close_kin(caste, kinship)) {
            let reason = format!("{base} and {mate} are close kin, and those who speak never pair with such");
            reasons.push(("mate", reason));
        }
    }
    Ok(reasons)
}

/// The animal that a mother would lay in: `None` if she needs none, and why not if there is none.
async fn host_for(
    db: &mut Reader,
    mother: &Animal,
    mate: Option<&Animal>,
    wanted: Option<AnimalId>,
) -> Result<Option<std::result::Result<AnimalId, String>>> {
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
pub(in crate::app) async fn obstacles(
    db: &mut Reader,
    stable: &StableView,
    pair: [&Animal; 2],
) -> Result<Reasons> {
    let mut reasons = of_age_and_kin(db, stable, &pair).await?;
    for &own in who_conceives(&stable.game.book, &pair).map_or(&[][..], Mothers::candidates) {
        let host = host_for(db, pair[own], Some(pair[1 - own]), None).await?;
        reasons.extend(host.and_then(|host| host.err()).map(|reason| (FIELDS[own], reason)));
    }
    Ok(reasons)
}

impl Mistakes {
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
        let littermates = self.at_most("littermates", &seen.littermates, crate::app::limits::LIST_ITEMS);
        let sexes = [seen.sex].into_iter().chain(littermates.iter().copied());
        let mut young = Vec::new();
        for (species, sex) in sexes.filter_map(|sex| Some((species?, sex))) {
            match litter::newborn(book, species, Some(sex), dice) {
                Ok(child) => young.push(child),
                Err(reason) => self.note(Code::Invalid, "sex", reason),
            }
        }
        self.place.pop();
        young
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
            return self.observed_litter(book, litter::likeliest_young(mother, mate), seen, dice);
        }
        litter::draw_litter(book, mother, mate, order.sex, dice).unwrap_or_else(|reason| {
            self.note(Code::Invalid, "sex", reason);
            Vec::new()
        })
    }

    /// The date that the order gives, or else the stable's. The stable's calendar begins in the year 1, so its
    /// date is left out for the young of parents that have real dates.
    fn date_of_birth(&mut self, order: &BirthOrder, today: i64, parents: &[&Animal]) -> Option<Born> {
        let Some(text) = &order.born else {
            let date = individual::date(today).filter(|_| today > 0);
            let is_possible =
                parents.iter().all(|parent| animal_checks::born_after_parent(date, parent).is_ok());
            return date.filter(|_| is_possible);
        };
        let born = self.born(text);
        for parent in parents {
            self.born_after_parent("born", born, parent);
        }
        born
    }
}

/// A real birth may be entered after a parent has left or been gelded. So where a keeper gives its date, a parent
/// counts as able, unless it is a dam that had died by then.
fn as_of_birth(parent: &Animal, order: &BirthOrder) -> Animal {
    let mut parent = parent.clone();
    let born = order.born.as_ref().and_then(|born| born.parse::<Born>().ok());
    let is_on_record = parent.game.book.has_real_animals() && order.observed.is_some();
    let had_died = |born: Born| {
        parent.traits.sex == Sex::Female && parent.life.died.is_some_and(|died| died.is_before(born))
    };
    if is_on_record && born.is_some_and(|born| !had_died(born)) {
        parent.set_status(Status::Active);
        parent.life.cannot_breed = false;
    }
    parent
}

/// One parent that conceives in a birth that a user has ordered.
struct Mother<'a> {
    animal: &'a Animal,
    mate: Option<&'a Animal>,
    /// Whether the user named her as the mate, and not as the base.
    is_second: bool,
    /// The animal that the user wants her to lay in.
    host: Option<AnimalId>,
}

impl StableWrite {
    /// The sire, if any, by which an animal can give birth with no mate at hand.
    async fn lone_parent(&mut self, mother: &Animal, mistakes: &mut Mistakes) -> Result<Option<Animal>> {
        let game = self.game.clone();
        let breeder =
            Breeder::of(&game.book, &mother.traits).filter(|breeder| !game.book[breeder.species].retired);
        births::inability(mother)
            .into_iter()
            .for_each(|reason| mistakes.note(Code::CannotBreed, "base", reason));
        if breeder.is_some_and(|breeder| breeder.is_fertile_with(None)) {
            return Ok(None);
        }
        let has_his_seed = |sire: &Animal| {
            breeder.zip(Breeder::of(&game.book, &sire.traits)).is_some_and(|(breeder, sire)| {
                breeder.caste.mating.permanent && breeder.is_fertile_with(Some(sire))
            })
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
        host: Option<AnimalId>,
        order: &BirthOrder,
    ) -> Result<Vec<Birth>> {
        let view = self.view();
        let mut mistakes = Mistakes::default();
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
        let pair = mate.as_ref().map(|mate| [&base, mate].map(|parent| as_of_birth(parent, order)));
        let mut reasons = pair.map_or_else(Vec::new, |pair| births::obstacles(book, pair.each_ref()));
        let named = Vec::from_iter([&base].into_iter().chain(&mate));
        reasons.extend(of_age_and_kin(&mut self.db, &view, &named).await?);
        reasons.into_iter().for_each(|(field, reason)| mistakes.note(Code::CannotBreed, field, reason));
        let who = who_conceives(book, &named);
        let mate = if mate.is_some() { mate } else { self.lone_parent(&base, &mut mistakes).await? };
        let who = mistakes.finish(who)?;

        let seed = order.seed_to_use();
        let mut dice = Dice::new("birth", seed.unwrap_or_else(random_seed), 0, "");
        let who = if seed.is_some() { who.draw(&mut dice) } else { &who.candidates()[..1] };
        let parents = [Some(&base), mate.as_ref()];
        let mut all = Vec::new();
        for (own, animal) in who.iter().filter_map(|&own| Some((own, parents[own]?))) {
            let is_first = all.is_empty();
            let mother = Mother {
                animal,
                mate: parents[1 - own],
                is_second: own == 1,
                host: host.filter(|_| is_first),
            };
            all.push(self.deliver(mother, order, seed, is_first, &mut dice).await?);
        }
        Ok(all)
    }

    /// At least `count` labels: the order's own for the first child, and those of its littermates.
    async fn checked_labels(
        &mut self,
        order: &BirthOrder,
        is_first: bool,
        count: usize,
        mistakes: &mut Mistakes,
    ) -> Result<Vec<Label>> {
        let own = Label { tag: order.tag.clone(), name: order.name.clone() };
        let others = order.observed.iter().flat_map(|seen| seen.labels.iter().take(count.saturating_sub(1)));
        let mut labels: Vec<Label> = Vec::new();
        for (position, Label { tag, name }) in
            [&own].into_iter().chain(others).filter(|_| is_first).enumerate()
        {
            if let Some(littermate) = position.checked_sub(1) {
                mistakes.place = vec!["observed".into(), "littermateLabels".into(), littermate.to_string()];
            }
            let name = name.as_ref().and_then(|name| mistakes.text("name", name));
            let tag = match tag {
                Some(tag) => self.free_tag(tag, None, mistakes).await?,
                None => None,
            };
            if tag.is_some() && labels.iter().any(|earlier| earlier.tag == tag) {
                mistakes.note(Code::Conflict, "tag", "an earlier one of the litter has this tag");
            }
            labels.push(Label { tag, name });
        }
        mistakes.place.clear();
        labels.resize(count.max(labels.len()), Label::default());
        Ok(labels)
    }

    /// The order's tag and name go to the first child of the first birth.
    async fn deliver(
        &mut self,
        conceiving: Mother<'_>,
        order: &BirthOrder,
        seed: Option<i32>,
        is_first: bool,
        dice: &mut Dice,
    ) -> Result<Birth> {
        let Mother { animal: mother, mate, is_second, host: wanted_host } = conceiving;
        let view = self.view();
        let mut mistakes = Mistakes::default();
        let book = &view.game.book;
        let breeder = Breeder::of(book, &mother.traits);
        let mating_breeder = mate.and_then(|mate| Breeder::of(book, &mate.traits));
        let young = breeder
            .map_or_else(Vec::new, |breeder| mistakes.litter(book, breeder, mating_breeder, order, dice));
        let host = match host_for(&mut self.db, mother, mate, wanted_host).await? {
            None if wanted_host.is_some() => {
                mistakes.add(Code::Invalid, "host", format!("{mother} lays in no host"))
            }
            host => host
                .transpose()
                .unwrap_or_else(|reason| mistakes.add(Code::CannotBreed, "host", reason))
                .filter(|_| !young.is_empty()),
        };
        let parents = Vec::from_iter([mother].into_iter().chain(mate));
        let born = mistakes.date_of_birth(order, view.stable.day, &parents);
        let labels = self.checked_labels(order, is_first, young.len(), &mut mistakes).await?;
        mistakes.check()?;
        let given = HashSet::from_iter(labels.iter().filter_map(|label| label.tag.as_deref()));
        let untagged = labels.iter().take(young.len()).filter(|label| label.tag.is_none()).count();
        let mut fresh = self.fresh_tags(untagged, &given).await?.into_iter();
        let is_carried_by_mate =
            breeder.zip(mating_breeder).is_some_and(|(breeder, mate)| breeder.places_young_in(mate));
        let carrier = mate.filter(|_| is_carried_by_mate).unwrap_or(mother);
        let delivery = Delivery { mother, mate, carrier, host, is_mate_first: is_second };
        let litter = Litter::new(&view.stable, &view.game, delivery, seed, now());
        let child = |(traits, Label { tag, name }): (Traits, Label)| {
            let tag = tag.or_else(|| fresh.next()).unwrap_or_default();
            Animal { name, born, ..litter.young(&view.stable, tag, traits, dice) }
        };
        let mut children = Vec::from_iter(young.into_iter().zip(labels).map(child));
        let mut birth = litter.birth;

        let mut changed = self.animals(host.as_slice()).await?;
        changed.iter_mut().for_each(|host| host.status = litter::host_after_hatching(host.status));
        if let Some(sire) = mate
            && !children.is_empty()
            && mother.caste().is_some_and(|caste| caste.mating.permanent)
            && mother.life.kept_sire != Some(sire.id)
        {
            changed.push_mut(mother.clone()).life.kept_sire = Some(sire.id);
            birth.changes =
                Some(Box::new(BirthChanges { new_sire_for: Some(mother.id), ..BirthChanges::default() }));
        }
        self.work_out_for_litter(&mut children).await?;
        self.db.add_births(std::slice::from_ref(&birth)).await?;
        self.load(&children, |_| ()).await?;
        self.save(&mut changed).await?;
        Ok(birth)
    }
}
