//! A request in the solver's terms: numbered acts with costs, and skills as bits.

use crate::model::{Rulebook, SkillIx, SpeciesIx, Traits};
use crate::planner::plan::{MAX_STEPS, only_in};
use crate::planner::{Planner, Policy, Request};

pub type ActIx = u32;

/// Hands a need on to a narrower one, for free.
pub const PASS: ActIx = 0;

/// Tie-breaks are fractions of a unit of cost, and one plan's add up to less than this.
pub const TIE_MARGIN: f64 = 0.01;

/// The most upgrade lines that wanted skills and their ingredients may come to.
pub const MAX_SKILL_LINES: usize = u64::BITS as usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Act {
    Pass,
    /// Uses the animal at this position in the request.
    Own(usize),
    Catch(SpeciesIx),
    Breed {
        recipe: usize,
        link: bool,
    },
}

/// Which plans a search considers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Those that combine no skills and gain a high plus in the plainest way. It proves nothing.
    Simple,
    All,
}

pub struct Problem<'a> {
    pub book: &'a Rulebook,
    pub planner: &'a Planner,
    pub request: &'a Request,
    /// Every act, in the order of the enum, with a local and a linked breed for each recipe.
    pub acts: Vec<Act>,
    /// Whole units, and tie-breaks below [`TIE_MARGIN`]. What the request rules out is infinite.
    pub costs: Vec<f64>,
    /// The request's cost of one unit.
    pub unit: u64,
    breed_cost: f64,
    catch_cost: f64,
    /// The cost of the dearer of a breed and a catch, in units.
    pub stride: f64,
    /// The least difference that tie-breaks make.
    pub tie_step: f64,
    /// No plan of a length that is allowed costs more units.
    pub ceiling: f64,
    /// The upgrade lines that matter, each before its ingredients.
    pub skills: Vec<SkillIx>,
}

impl<'a> Problem<'a> {
    pub fn new(book: &'a Rulebook, planner: &'a Planner, request: &'a Request) -> Self {
        let unit = gcd(request.breed_cost, request.catch_cost);
        // Where nothing costs anything, the shortest plan is still the one to give.
        let [breed, catch] = [request.breed_cost, request.catch_cost]
            .map(|cost| f64::from(cost.checked_div(unit).unwrap_or(1)));
        let mut is_allowed: Vec<bool> = book.species.iter().map(|species| !species.retired).collect();
        request.avoid.iter().for_each(|species| is_allowed[species.get()] = false);

        // A catch that only some editions have weighs as much as one point of an animal's worth.
        let worths: Vec<f64> = request.owned.iter().map(|owned| planner.worth(&owned.traits)).collect();
        let tie_step = TIE_MARGIN / (worths.iter().sum::<f64>() + MAX_STEPS as f64 + 2.0);

        let mut acts = vec![(Act::Pass, Some(0.0))];
        for (position, (owned, worth)) in request.owned.iter().zip(worths).enumerate() {
            let is_usable = owned.policy != Policy::Keep && is_allowed[owned.traits.species.get()];
            acts.push((Act::Own(position), is_usable.then_some(worth * tie_step)));
        }
        for species in (0..book.species.len()).map(SpeciesIx::new) {
            let places: Vec<_> = request.places(book, species).collect();
            let cost = (is_allowed[species.get()] && !places.is_empty()).then(|| {
                let may_mix_editions = request.edition.is_none() && only_in(book, &places).is_some();
                if may_mix_editions { catch + tie_step } else { catch }
            });
            acts.push((Act::Catch(species), cost));
        }
        for (recipe, about) in planner.recipes.iter().enumerate() {
            let cost = is_allowed[about.offspring.get()].then_some(breed);
            acts.extend([false, true].map(|link| (Act::Breed { recipe, link }, cost)));
        }
        let can_catch = acts.iter().any(|act| matches!(act, (Act::Catch(_), Some(_))));
        let most_steps = if can_catch { MAX_STEPS } else { MAX_STEPS.min(request.owned.len()) };
        let (acts, costs) = acts.into_iter().map(|(act, cost)| (act, cost.unwrap_or(f64::INFINITY))).unzip();
        Self {
            book,
            planner,
            request,
            acts,
            costs,
            unit: unit.into(),
            breed_cost: breed,
            catch_cost: catch,
            stride: breed.max(catch),
            tie_step,
            ceiling: if can_catch {
                (breed + catch) * MAX_STEPS as f64 + catch
            } else {
                breed * most_steps.saturating_sub(1) as f64
            },
            skills: skill_lines(book, &request.skills, request.combine),
        }
    }

    /// Lets a plan take these species as if they were caught, but only as a last resort.
    pub fn with_obtainable(mut self, species: &[SpeciesIx]) -> Self {
        for &species in species {
            let cost = self.stride * (100.0 + self.planner.replacement_costs[species.get()]);
            let act = self.catch(species);
            self.costs[act as usize] = cost;
            self.ceiling = self.ceiling.max(20.0 * cost);
        }
        self
    }

    pub fn act(&self, act: ActIx) -> Act {
        self.acts[act as usize]
    }

    pub fn is_open(&self, act: ActIx) -> bool {
        self.costs[act as usize].is_finite()
    }

    pub fn own(&self, animal: usize) -> ActIx {
        (1 + animal) as ActIx
    }

    pub fn catch(&self, species: SpeciesIx) -> ActIx {
        self.own(self.request.owned.len() + species.get())
    }

    pub fn breed(&self, recipe: usize, link: bool) -> ActIx {
        self.own(self.request.owned.len() + self.book.species.len() + 2 * recipe + usize::from(link))
    }

    pub fn owned(&self, animal: usize) -> &'a Traits {
        &self.request.owned[animal].traits
    }

    /// The level at which a caught or bred monster breeds.
    pub fn level_at(&self, species: SpeciesIx, plus: u8) -> u8 {
        self.request.breeding_level(self.book, species, plus, 1)
    }

    pub fn level_of(&self, animal: usize) -> u8 {
        let Traits { species, plus, level, .. } = *self.owned(animal);
        self.request.breeding_level(self.book, species, plus, level)
    }

    /// The least plus that any breed gives.
    pub fn least_bonus(&self) -> u8 {
        self.book.birth.plus_bonus(2 * u16::from(self.book.birth.min_level)).min(self.book.birth.max_plus)
    }

    /// What the wanted plus alone must cost: a line of breeds, each with a further parent.
    pub fn plus_bound(&self) -> f64 {
        let owned = (0..self.request.owned.len()).filter(|&animal| self.is_open(self.own(animal)));
        let start = owned.clone().map(|animal| self.owned(animal).plus).max().unwrap_or(0);
        let level = owned.clone().map(|animal| self.owned(animal).level).fold(self.request.level, u8::max);
        let bonus = self.book.birth.plus_bonus(2 * u16::from(level)).max(1);
        let breeds = usize::from(self.request.plus.saturating_sub(start).div_ceil(bonus));
        self.breed_cost * breeds as f64 + self.catch_cost * (breeds + 1).saturating_sub(owned.count()) as f64
    }

    /// The bits of some skills' upgrade lines.
    pub fn bits(&self, skills: &[SkillIx]) -> u64 {
        let position =
            |&skill: &SkillIx| self.skills.iter().position(|&s| s == self.book[skill].first_of_line);
        skills.iter().filter_map(position).fold(0, |bits, position| bits | 1 << position)
    }

    /// The acts' costs with a price on each owned animal.
    pub fn priced(&self, prices: &[f64]) -> Vec<f64> {
        let mut costs = self.costs.clone();
        costs[self.own(0) as usize..].iter_mut().zip(prices).for_each(|(cost, price)| *cost += price);
        costs
    }
}

/// The least whole cost of a plan whose cost with tie-breaks is at least `bound`.
pub fn whole(bound: f64) -> f64 {
    (bound - TIE_MARGIN).ceil().max(0.0)
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The upgrade lines of `wanted` and, with `combine`, of their ingredients: each before its ingredients.
pub fn skill_lines(book: &Rulebook, wanted: &[SkillIx], combine: bool) -> Vec<SkillIx> {
    let mut finished = Vec::new();
    let mut seen = vec![false; book.skills.len()];
    let mut stack: Vec<(SkillIx, bool)> = wanted.iter().map(|&skill| (skill, false)).collect();
    while let Some((skill, is_done)) = stack.pop() {
        let line = book[skill].first_of_line;
        if is_done {
            finished.push(line);
        } else if !std::mem::replace(&mut seen[line.get()], true) {
            stack.push((line, true));
            stack.extend(book[line].combines.iter().filter(|_| combine).map(|&part| (part, false)));
        }
    }
    finished.reverse();
    finished
}
