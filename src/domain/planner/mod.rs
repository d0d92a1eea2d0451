//! The search for the cheapest plan.

mod assumptions;
mod branches;
pub mod effort;
pub mod eggs;
pub mod instructions;
pub mod litters;
pub mod means;
mod options;
mod plan;
mod progress;
mod request;
mod terms;
#[cfg(test)]
pub mod tests;
mod training;
mod tree;
mod unreachable;

use std::ops::Range;

use self::effort::Field;
pub use self::options::{Breedable, SpeciesPair};
pub use self::plan::{
    Catch, FurtherResult, Lesson, MAX_STEPS, Monster, Plan, Source, Step, eggs_in_words, only_in, percent,
    rounded,
};
pub use self::progress::{Cast, DoneStep, Progress, Record, Setback, Witness};
pub use self::request::{EggTerms, Objective, Owned, Policy, Request, Wish};
pub use self::terms::{NamedTerms, Terms};
pub use self::training::Unteachable;
use self::tree::sets::Sets;
use self::tree::{Aim, Problem, Solution, Variant};
pub use self::tree::{MAX_SKILL_LINES, skill_lines};
pub use self::unreachable::{Opening, Unreachable};
use super::breeding::{self, Recipe};
use super::deadline::Deadline;
use super::game::{Rulebook, SpeciesIx};
use super::stable::Traits;

/// A plan takes far more effort than another if it takes this many times the battles, and this many more.
const FAR_MORE_TIMES: f64 = 1.5;
const FAR_MORE_BATTLES: f64 = 10.0;

/// What is worked out once for a revision of a game. Its methods take that revision's rulebook.
#[derive(Debug)]
pub struct Planner {
    /// Sorted by offspring.
    pub recipes: Vec<Recipe>,
    sets: Sets,
    /// For each species, the breeds and catches that it takes with every habitat open.
    replacement_costs: Vec<f64>,
    /// It is set in a game whose plans count eggs, which needs neither sets nor replacement costs.
    children: Option<eggs::Children>,
}

impl Planner {
    pub fn new(book: &Rulebook) -> Self {
        let recipes = breeding::recipes(book);
        if book.counts_eggs() {
            let replacement_costs = vec![0.0; book.species.len()];
            return Self {
                recipes,
                sets: Sets::new(book, &[]),
                replacement_costs,
                children: Some(eggs::Children::new(book)),
            };
        }
        let sets = Sets::new(book, &recipes);
        let mut planner = Self { recipes, sets, replacement_costs: Vec::new(), children: None };
        let wishes = (0..book.species.len()).map(SpeciesIx::new).map(Wish::any).collect();
        let anywhere = Request::new(book, SpeciesIx::new(0));
        let variant = Variant { wishes: Some(wishes), ..Variant::default() };
        let costs = tree::least_costs(&Problem::varied(book, &planner, &anywhere, variant));
        let dearest = costs.iter().copied().filter(|cost| cost.is_finite()).fold(0.0, f64::max);
        let irreplaceable = dearest.min(MAX_STEPS as f64) + 1.0;
        planner.replacement_costs = costs.iter().map(|cost| cost.min(irreplaceable)).collect();
        planner
    }

    /// The positions in `recipes` of those that give a species.
    pub fn recipes_for(&self, species: SpeciesIx) -> Range<usize> {
        let start = self.recipes.partition_point(|recipe| recipe.offspring < species);
        start..start + self.recipes[start..].partition_point(|recipe| recipe.offspring == species)
    }

    /// How much a player would miss an animal, in tenths of a breed or catch. It breaks ties between plans.
    fn worth(&self, animal: &Traits) -> f64 {
        let species = self.replacement_costs[animal.species.get()];
        let training = f64::from(animal.level) + 5.0 * animal.known_skills.len() as f64;
        10.0 * species + 20.0 * f64::from(animal.plus) + training
    }

    /// The cheapest plans, cheapest first, or why there is none.
    pub fn plan(
        &self,
        book: &Rulebook,
        request: &Request,
        deadline: &Deadline,
    ) -> Result<Vec<Plan>, Unreachable> {
        match (self.solve(book, request, deadline), &self.children) {
            (Solution::Plans(plans), _) => Ok(plans),
            (Solution::None, Some(children)) => Err(eggs::explain(book, children, request, deadline)),
            (Solution::None, None) => {
                Err(unreachable::Inquiry { book, planner: self, request, deadline }.explain())
            }
            (Solution::Unknown, _) => Err(Unreachable::out_of_time()),
        }
    }

    /// As [`Self::plan`], without the work of explaining a dead end.
    fn solve(&self, book: &Rulebook, request: &Request, deadline: &Deadline) -> Solution {
        if let Some(children) = &self.children {
            return eggs::solve(book, children, request, deadline);
        }
        match tree::solve(&Problem::new(book, self, request), Aim::Cheapest, deadline) {
            Solution::Plans(plans) => {
                Solution::Plans(plans.into_iter().map(|plan| finish(book, request, plan)).collect())
            }
            no_plan => no_plan,
        }
    }

    /// Has each plan by steps say so if it takes far more battles than another would.
    pub fn compare_efforts(
        &self,
        book: &Rulebook,
        request: &Request,
        plans: &mut [Plan],
        deadline: &Deadline,
    ) {
        let Some(most) = plans.iter().filter_map(|plan| plan.effort).reduce(f64::max) else { return };
        if request.objective == Objective::Effort || most < FAR_MORE_BATTLES {
            return;
        }
        let by_effort = Request { objective: Objective::Effort, count: 1, ..request.clone() };
        let far_less = (most / FAR_MORE_TIMES).min(most - FAR_MORE_BATTLES);
        let easier = |request: &Request| {
            tree::improve(&Problem::new(book, self, request), far_less, tree::Gain::Large, deadline)
        };
        // The first catch of a species has better odds, and most of a search's work goes into counting those only
        // once. With every species in the library no catch has them, so a nearly best plan is found quickly.
        let mut with_full_library = by_effort.clone();
        with_full_library.means.library = book.current_species().collect();
        let Some(mut easiest) = easier(&with_full_library).or_else(|| easier(&by_effort)) else { return };
        count_battles(book, &by_effort, &mut easiest);
        let Some(least) = easiest.effort else { return };
        for plan in plans {
            let is_far_more =
                |&effort: &f64| effort >= (least * FAR_MORE_TIMES).max(least + FAR_MORE_BATTLES);
            if let Some(effort) = plan.effort.filter(is_far_more) {
                let [own, least] = [effort, least].map(effort::wording::battles);
                plan.warnings.push(format!(
                    "This plan takes {own}, where one with more steps takes \
                    {least}. Ask for the least effort to get that one, or an even easier one."
                ));
                plan.assumptions.push(format!(
                    "Steps count and battles only break ties, so the plan takes \
                    far more effort than the least: {own} against {least} or fewer."
                ));
            }
        }
    }
}

/// Adds what a plan takes in battles, as far as the game's guide says.
pub fn count_battles(book: &Rulebook, request: &Request, plan: &mut Plan) {
    if let Some(field) = Field::new(book, request) {
        effort::appraise(&field, plan);
        effort::foresee_lessons(&field, plan);
        if plan.effort.is_some() {
            plan.assumptions.extend(effort::wording::assumptions(&field, plan));
        }
    }
}

fn finish(book: &Rulebook, request: &Request, plan: Plan) -> Plan {
    let mut plan = tree::order::for_a_small_farm(plan);
    let was_optimal = plan.is_optimal();
    plan.assumptions = assumptions::of(book, request, &plan);
    count_battles(book, request, &mut plan);
    if was_optimal {
        // In another order, the same battles can add up to a sum that differs in its last digit.
        plan.lower_bound = plan.costs()[0];
    }
    if !book.birth.consumes_parents {
        // The search uses each parent once. Here one may breed again, so its bound does not hold.
        let cheapest_act = match request.objective {
            Objective::Steps => request.breed_cost.min(request.catch_cost).into(),
            Objective::Effort => effort::BATTLES_PER_BREED,
        };
        plan.lower_bound = plan.lower_bound.min(cheapest_act);
    }
    plan
}
