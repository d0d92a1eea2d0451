//! Restates a request in the solver's terms: numbered acts with their costs, claims, and skills as bits.
//!
//! A *claim* is something that a plan may use only once: an owned animal, a gift, a mate on loan, or the odds of
//! a species' first catch.

mod leaves;
mod scale;
mod skill_lines;

use std::ops::Range;

pub use self::leaves::{Leaf, Origin};
pub use self::scale::{Measure, Scale};
pub use self::skill_lines::{MAX_SKILL_LINES, SkillBits, skill_lines};
use crate::domain::game::{Rulebook, SkillIx, SpeciesIx};
use crate::domain::planner::effort::{BATTLES_PER_BREED, Field};
use crate::domain::planner::plan::MAX_STEPS;
use crate::domain::planner::{Objective, Planner, Policy, Request, Wish};
use crate::domain::stable::Traits;

/// A position in [`Problem::costs`].
pub type ActIx = u32;

/// The positions of [`Act::Pass`] and [`Act::Join`].
pub const PASS: ActIx = 0;
pub const JOIN: ActIx = 1;
const FIRST_BREED: ActIx = 2;

/// The cost of an act that the request rules out.
const FORBIDDEN: f64 = f64::INFINITY;
/// Where battles only break ties, an act whose battles are not known counts as this many.
const UNKNOWN_BATTLES: f64 = 1e4;

/// A way to meet a need.
#[derive(Debug, Clone, Copy)]
pub enum Act {
    /// Hands a need on to a narrower one, for free.
    Pass,
    /// Needs both of its inputs, for free. It is how a plan comes to have several results.
    Join,
    /// Takes a monster that is not bred.
    Take { leaf: Leaf, claim: Option<usize> },
    Breed {
        /// A position in [`Planner::recipes`].
        recipe: usize,
        link: bool,
    },
}

impl Act {
    pub fn claim(self) -> Option<usize> {
        if let Self::Take { claim, .. } = self { claim } else { None }
    }
}

pub struct Problem<'a> {
    pub book: &'a Rulebook,
    pub planner: &'a Planner,
    pub request: &'a Request,
    /// `None` if the game does not say what takes how many battles.
    pub field: Option<Field<'a>>,
    pub wishes: Vec<Wish>,
    pub scale: Scale,
    /// The first skill of each upgrade line that matters. A line comes before its ingredients.
    pub skill_lines: Vec<SkillIx>,
    /// The worth of each owned animal.
    worths: Vec<f64>,
    /// By species.
    may_appear: Vec<bool>,
    /// Species that may come from outside, as a last resort.
    obtainable: &'a [SpeciesIx],

    /// The pass and the join, then the breeds as [`Self::breed_act`] numbers them, and then the leaves.
    acts: Vec<Act>,
    /// The cost of each act, with its tie-break.
    pub costs: Vec<f64>,
    /// The part of each act's cost that is battles.
    pub battles: Vec<f64>,
    /// The acts that take a parent, by species, and those that take a result, by wish.
    parent_leaves: Vec<Range<ActIx>>,
    result_leaves: Vec<Range<ActIx>>,
    /// The request's `owned` are the first claims.
    pub claim_count: usize,
    first_catch_claims: Vec<Option<usize>>,
    claimed_acts: Vec<(ActIx, usize)>,
    /// No plan of an allowed length costs more.
    pub max_plan_cost: f64,
}

/// What a problem has otherwise than its request says.
#[derive(Default)]
pub struct Variant<'a> {
    pub wishes: Option<Vec<Wish>>,
    pub scale: Option<Scale>,
    /// By recipe, whether it may be bred.
    pub recipes: Option<&'a [bool]>,
    /// Species that a plan may take as if they were caught, but so dearly that it is a last resort.
    pub obtainable: &'a [SpeciesIx],
}

impl<'a> Problem<'a> {
    pub fn new(book: &'a Rulebook, planner: &'a Planner, request: &'a Request) -> Self {
        Self::varied(book, planner, request, Variant::default())
    }

    pub fn varied(
        book: &'a Rulebook,
        planner: &'a Planner,
        request: &'a Request,
        variant: Variant<'a>,
    ) -> Self {
        let worths: Vec<f64> = request.owned.iter().map(|owned| planner.worth(&owned.traits)).collect();
        let scale = variant.scale.unwrap_or_else(|| match request.objective {
            Objective::Steps => Scale::of_steps(request, worths.iter().sum()),
            Objective::Effort => Scale::of_battles(worths.iter().sum()),
        });
        let mut may_appear: Vec<bool> = book.species.iter().map(|species| !species.retired).collect();
        request.avoid.iter().for_each(|species| may_appear[species.get()] = false);
        let mut problem = Self {
            book,
            planner,
            request,
            field: Field::new(book, request),
            wishes: variant.wishes.unwrap_or_else(|| request.wishes()),
            scale,
            skill_lines: skill_lines(book, &request.all_skills(), request.combine),
            worths,
            may_appear,
            obtainable: variant.obtainable,
            acts: Vec::new(),
            costs: Vec::new(),
            battles: Vec::new(),
            parent_leaves: Vec::new(),
            result_leaves: Vec::new(),
            claim_count: request.owned.len(),
            first_catch_claims: vec![None; book.species.len()],
            claimed_acts: Vec::new(),
            max_plan_cost: 0.0,
        };
        problem.add_act(Act::Pass, 0.0, 0.0);
        problem.add_act(Act::Join, 0.0, 0.0);
        problem.list_breeds(variant.recipes);
        problem.list_all_leaves();
        problem.max_plan_cost = problem.cost_of_longest_plan();
        problem
    }

    fn list_breeds(&mut self, allowed_recipes: Option<&[bool]>) {
        for (recipe, offspring) in self.planner.recipes.iter().map(|recipe| recipe.offspring).enumerate() {
            let is_allowed =
                self.may_appear[offspring.get()] && allowed_recipes.is_none_or(|allowed| allowed[recipe]);
            let cost = if is_allowed { self.scale.breed } else { FORBIDDEN };
            // More plus can raise a parent's cap, and so its level. The shortlist counts what that adds.
            let raising = if is_allowed {
                self.raising(offspring, 1, self.level_at(offspring, self.least_bonus()))
            } else {
                0.0
            };
            for raising in [raising, 0.0] {
                for link in [false, true] {
                    self.add_act(Act::Breed { recipe, link }, cost, BATTLES_PER_BREED + raising);
                }
            }
        }
    }

    fn list_all_leaves(&mut self) {
        let mut owned_by_species = vec![Vec::new(); self.book.species.len()];
        for (animal, owned) in self.request.owned.iter().enumerate() {
            owned_by_species[owned.traits.species.get()].push(animal);
        }
        for (species, owned) in owned_by_species.iter().enumerate() {
            let leaves = self.list_leaves(SpeciesIx::new(species), owned, None);
            self.parent_leaves.push(leaves);
        }
        for wish in self.wishes.clone() {
            let leaves = self.list_leaves(wish.species, &owned_by_species[wish.species.get()], Some(&wish));
            self.result_leaves.push(leaves);
        }
    }

    fn add_act(&mut self, act: Act, cost: f64, battles: f64) {
        let battles = self.known_or_penalised(battles);
        self.acts.push(act);
        self.costs.push(cost + battles);
        self.battles.push(battles);
    }

    /// What some battles add to a cost. Unknown ones, which are infinite, rule an act out only if battles decide.
    fn known_or_penalised(&self, battles: f64) -> f64 {
        match self.scale.measure {
            Measure::Steps { .. } => 0.0,
            Measure::BattlesAmongTies if battles.is_infinite() => UNKNOWN_BATTLES,
            Measure::Battles | Measure::BattlesAmongTies => battles,
        }
    }

    fn raising(&self, species: SpeciesIx, from: u8, to: u8) -> f64 {
        match &self.field {
            _ if !self.scale.counts_battles() => 0.0,
            Some(field) => field.battles_to_raise(species, from, to),
            None => f64::INFINITY,
        }
    }

    fn cost_of_obtaining(&self, species: SpeciesIx) -> f64 {
        self.usual_act_cost() * (100.0 + self.planner.replacement_costs[species.get()])
    }

    /// A plan has one leaf for each result, and one more for each breed. If nothing can be caught, every leaf is
    /// an owned animal.
    fn cost_of_longest_plan(&self) -> f64 {
        let dearest = |is_counted: &dyn Fn(Act) -> bool| {
            let costs =
                self.acts.iter().zip(&self.costs).filter(|(act, cost)| is_counted(**act) && cost.is_finite());
            costs.map(|(_, &cost)| cost).reduce(f64::max)
        };
        let is_catch = |act| matches!(act, Act::Take { leaf: Leaf { origin: Origin::Wild { .. }, .. }, .. });
        let breeds =
            if dearest(&is_catch).is_some() { MAX_STEPS } else { self.request.owned.len().saturating_sub(1) };
        let breed = dearest(&|act| matches!(act, Act::Breed { .. })).unwrap_or(0.0);
        let leaf = dearest(&|act| matches!(act, Act::Take { .. })).unwrap_or(0.0);
        let [breed, leaf] = [breed, leaf].map(|cost| self.scale.without_ties(cost));
        let longest = (breed + leaf) * breeds as f64 + leaf * self.wishes.len() as f64;
        longest + self.scale.margin * if self.scale.counts_battles() { 4.0 * MAX_STEPS as f64 } else { 0.0 }
    }

    /// About what one act costs. The search takes the size of its moves from it.
    pub fn usual_act_cost(&self) -> f64 {
        match self.scale.measure {
            Measure::Steps { .. } => self.scale.breed.max(self.scale.catch),
            Measure::Battles | Measure::BattlesAmongTies => BATTLES_PER_BREED,
        }
    }

    pub fn act(&self, act: ActIx) -> Act {
        self.acts[act as usize]
    }

    pub fn is_allowed(&self, act: ActIx) -> bool {
        self.costs[act as usize].is_finite()
    }

    /// A result is not raised, so its breed is another act than that of a parent.
    pub fn breed_act(&self, recipe: usize, is_result: bool, link: bool) -> ActIx {
        FIRST_BREED + (4 * recipe + 2 * usize::from(is_result) + usize::from(link)) as ActIx
    }

    /// The same breed over the link cable.
    pub fn over_the_link(&self, breed: ActIx) -> ActIx {
        FIRST_BREED + ((breed - FIRST_BREED) | 1)
    }

    /// Each act that takes a parent of a species, with its leaf.
    pub fn parent_leaves(&self, species: SpeciesIx) -> impl Iterator<Item = (ActIx, Leaf)> {
        self.parent_leaves[species.get()].clone().filter_map(|act| match self.act(act) {
            Act::Take { leaf, .. } => Some((act, leaf)),
            _ => None,
        })
    }

    /// The acts that take the result of a wish.
    pub fn result_leaves(&self, wish: usize) -> Range<ActIx> {
        self.result_leaves[wish].clone()
    }

    pub fn owned(&self, animal: usize) -> &'a Traits {
        &self.request.owned[animal].traits
    }

    pub fn must_use(&self, claim: usize) -> bool {
        self.request.owned.get(claim).is_some_and(|owned| owned.policy == Policy::MustUse)
    }

    /// The level at which a bred monster breeds.
    pub fn level_at(&self, species: SpeciesIx, plus: u8) -> u8 {
        self.request.breeding_level(self.book, species, plus, 1)
    }

    /// The least plus that any breed gives.
    pub fn least_bonus(&self) -> u8 {
        let birth = &self.book.birth;
        birth.plus_bonus(2 * u16::from(birth.min_level)).min(birth.max_plus)
    }

    pub fn highest_wanted_plus(&self) -> u8 {
        self.wishes.iter().map(|wish| wish.plus).max().unwrap_or(0)
    }

    /// A lower bound from the wanted plus alone, which takes a line of breeds with a further parent for each.
    pub fn cost_of_wanted_plus(&self) -> f64 {
        let birth = &self.book.birth;
        let leaves = || {
            self.acts
                .iter()
                .filter_map(|act| if let Act::Take { leaf, .. } = act { Some(leaf) } else { None })
        };
        let best_plus = leaves().map(|leaf| leaf.plus).max().unwrap_or(0);
        let best_level = u16::from(leaves().map(|leaf| leaf.level).fold(self.request.level, u8::max));
        let lacking = self.highest_wanted_plus().saturating_sub(best_plus);
        if lacking == 0 {
            return 0.0;
        }
        // After the first breed of the line, one parent is always bred, and so has no more than the usual level.
        let extra = self.book.rules.iter().map(|rule| rule.extra_plus).max().unwrap_or(0);
        let first_bonus = birth.plus_bonus(2 * best_level).saturating_add(extra);
        let later_bonus =
            birth.plus_bonus(best_level + u16::from(self.request.level)).saturating_add(extra).max(1);
        let later_breeds = usize::from(lacking.saturating_sub(first_bonus).div_ceil(later_bonus));
        let usable = self.request.owned.iter().filter(|owned| owned.policy != Policy::Keep).count();
        let catches = (later_breeds + 2).saturating_sub(usable);
        let cheapest = |acts: &mut dyn Iterator<Item = ActIx>| {
            acts.map(|act| self.costs[act as usize])
                .filter(|cost| cost.is_finite())
                .reduce(f64::min)
                .unwrap_or(0.0)
        };
        let breed = |is_result| {
            cheapest(
                &mut (0..self.planner.recipes.len()).map(|recipe| self.breed_act(recipe, is_result, false)),
            )
        };
        let parents = self.book.current_species().flat_map(|species| self.parent_leaves(species));
        let catch = cheapest(
            &mut parents.filter(|(_, leaf)| matches!(leaf.origin, Origin::Wild { .. })).map(|(act, _)| act),
        );
        breed(true) + breed(false) * later_breeds as f64 + catch * catches as f64
    }

    /// The upgrade lines of some skills. Those that do not matter to the request are left out.
    pub fn skill_bits(&self, skills: &[SkillIx]) -> SkillBits {
        let position = |&skill: &SkillIx| {
            self.skill_lines.iter().position(|&line| line == self.book[skill].first_of_line)
        };
        skills.iter().filter_map(position).fold(0, |bits, position| bits | 1 << position)
    }

    /// The cost of each act, once each claim has a price.
    pub fn costs_with_prices(&self, prices: &[f64]) -> Vec<f64> {
        let mut costs = self.costs.clone();
        self.claimed_acts.iter().for_each(|&(act, claim)| costs[act as usize] += prices[claim]);
        costs
    }
}
