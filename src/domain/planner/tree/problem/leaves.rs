//! The monsters that a plan can take without breeding them, and what each costs.

use std::ops::Range;

use super::scale::Measure;
use super::{Act, ActIx, Problem};
use crate::domain::breeding::chosen::held_skills;
use crate::domain::game::SpeciesIx;
use crate::domain::planner::effort::Field;
use crate::domain::planner::means::OfferKind;
use crate::domain::planner::plan::only_in;
use crate::domain::planner::{Owned, Policy, Wish};
use crate::domain::stable::Sex;

#[derive(Debug, Clone, Copy)]
pub struct Leaf {
    pub species: SpeciesIx,
    pub origin: Origin,
    /// `None` if it can be had in whichever sex is needed.
    pub sex: Option<Sex>,
    pub plus: u8,
    /// The level at which it breeds.
    pub level: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A position in the request's `owned`, which is also its claim.
    Owned(usize),
    /// With `is_first`, it has the odds of a first catch, and takes its species' claim.
    Wild { is_first: bool },
}

/// One way to make a catch. Its battles include the raising of a parent.
struct Catch {
    sex: Option<Sex>,
    level: u8,
    is_first: bool,
    battles: f64,
}

impl Problem<'_> {
    /// Lists the leaves of one species: for parents, or for the result of a `wish`. `owned` are its animals.
    pub(super) fn list_leaves(
        &mut self,
        species: SpeciesIx,
        owned: &[usize],
        wish: Option<&Wish>,
    ) -> Range<ActIx> {
        let start = self.acts.len() as ActIx;
        if self.may_appear[species.get()] && !(wish.is_some() && self.request.fresh) {
            owned.iter().for_each(|&animal| self.list_owned(animal, wish));
            self.list_catches(species, wish);
        }
        start..self.acts.len() as ActIx
    }

    fn list_owned(&mut self, animal: usize, wish: Option<&Wish>) {
        let Owned { traits, policy, offer, .. } = &self.request.owned[animal];
        let kind = offer.as_ref().map(|offer| offer.kind);
        let sex = (offer.is_none() && self.book.has_sexes()).then_some(traits.sex);
        let is_fit = match wish {
            None => sex.is_none_or(|sex| sex.opposite().is_some()),
            Some(_) if kind == Some(OfferKind::Loan) => false,
            // The graph takes it that a result has its species' own skills, but its player may have dropped them.
            Some(wish)
                if self.book.has_chosen_skills()
                    && !wish.skills.iter().all(|skill| held_skills(self.book, traits).contains(skill)) =>
            {
                false
            }
            Some(wish) => wish.sex.is_none() || wish.sex == sex || kind == Some(OfferKind::GiftEgg),
        };
        let level = match kind {
            Some(OfferKind::Loan) => traits.level,
            _ => self.request.breeding_level(self.book, traits.species, traits.plus, traits.level),
        };
        let battles = if wish.is_some() { 0.0 } else { self.raising(traits.species, traits.level, level) };
        // By steps, fetching a gift or a partner counts as a catch.
        let fetching = if offer.is_some() { self.scale.catch } else { 0.0 };
        let cost = fetching + self.worths[animal] * self.scale.worth;
        let leaf =
            Leaf { species: traits.species, origin: Origin::Owned(animal), sex, plus: traits.plus, level };
        if is_fit && *policy != Policy::Keep {
            self.add_leaf(leaf, Some(animal), cost, battles);
        }
    }

    fn list_catches(&mut self, species: SpeciesIx, wish: Option<&Wish>) {
        let Self { book, request, scale, .. } = *self;
        let places = Vec::from_iter(request.places(book, species));
        let cost = if !places.is_empty() {
            let is_exclusive = request.edition.is_none() && only_in(book, &places).is_some();
            scale.catch + if is_exclusive { scale.exclusive_catch } else { 0.0 }
        } else if request.can_catch(book, species) {
            scale.catch
        } else if self.obtainable.contains(&species) {
            self.cost_of_obtaining(species)
        } else {
            return;
        };
        let only_sex = book[species].only_sex();
        let catches = match self.field.as_ref().filter(|_| scale.counts_battles()) {
            Some(field) => self.catches_by_battles(field, species, wish),
            None => {
                vec![Catch { sex: only_sex, level: self.level_at(species, 0), is_first: false, battles: 0.0 }]
            }
        };
        let is_wanted = |sex: Option<Sex>| {
            sex.zip(wish.and_then(|wish| wish.sex)).is_none_or(|(its, wanted)| its == wanted)
        };
        for Catch { sex, level, is_first, battles } in
            catches.into_iter().filter(|catch| is_wanted(catch.sex))
        {
            let claim = is_first.then(|| self.first_catch_claim(species));
            self.add_leaf(
                Leaf { species, origin: Origin::Wild { is_first }, sex, plus: 0, level },
                claim,
                cost,
                battles,
            );
        }
    }

    /// The cheapest catch for each sex and breeding level, as a later one and as the first.
    fn catches_by_battles(&self, field: &Field<'_>, species: SpeciesIx, wish: Option<&Wish>) -> Vec<Catch> {
        let sexes = wish.map_or(vec![Some(Sex::Male), Some(Sex::Female)], |wish| vec![wish.sex]);
        let hunts = field.hunts(species);
        let mut catches: Vec<Catch> = Vec::new();
        for sex in sexes.into_iter().filter(|sex| sex.is_none_or(|sex| self.book[species].is_born_as(sex))) {
            let mut offer = |level: u8, is_first: bool, battles: f64| {
                let is_alike =
                    |catch: &&mut Catch| (catch.sex, catch.level, catch.is_first) == (sex, level, is_first);
                match catches.iter_mut().find(is_alike) {
                    Some(catch) => catch.battles = catch.battles.min(battles),
                    None => catches.push(Catch { sex, level, is_first, battles }),
                }
            };
            // A plan by steps has every catch breed at the usual level. It may hold one whose battles are unknown.
            let by_steps =
                (self.scale.measure == Measure::BattlesAmongTies).then(|| self.level_at(species, 0));
            by_steps.into_iter().for_each(|level| offer(level, false, f64::INFINITY));
            for &hunt in &hunts {
                let own_level = || self.request.breeding_level_of_catch(self.book, species, hunt.level);
                let level = by_steps.or(wish.map(|_| self.level_at(species, 0))).unwrap_or_else(own_level);
                let raising =
                    if wish.is_some() { 0.0 } else { field.battles_to_raise(species, hunt.level, level) };
                offer(level, false, field.catching(hunt, sex, false) + raising);
                if !field.is_in_library(species) {
                    offer(level, true, field.catching(hunt, sex, true) + raising);
                }
            }
        }
        catches
    }

    /// The claim that lets one catch of a species have the odds of the first.
    fn first_catch_claim(&mut self, species: SpeciesIx) -> usize {
        *self.first_catch_claims[species.get()].get_or_insert_with(|| {
            self.claim_count += 1;
            self.claim_count - 1
        })
    }

    fn add_leaf(&mut self, leaf: Leaf, claim: Option<usize>, cost: f64, battles: f64) {
        if self.known_or_penalised(battles).is_finite() {
            self.claimed_acts.extend(claim.map(|claim| (self.acts.len() as ActIx, claim)));
            self.add_act(Act::Take { leaf, claim }, cost, battles);
        }
    }
}
