//! Plans, with their steps and monsters.

use std::sync::Arc;

use async_graphql::{Context, Object, Result, SimpleObject};

use super::input::PlanObjective;
use super::monster::{PlanMonster, PlanOffer};
use crate::app::{self, GamePlan};
use crate::domain;
use crate::domain::breeding::drawn::eggs_for_nine_in_ten;
use crate::domain::game::Game;
use crate::domain::planner::{self, Step, instructions, only_in};
use crate::domain::{draw, plan_file};
use crate::doors::graphql::games::species::{Sighting, Species};
use crate::doors::graphql::int;
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::picture::Picture;
use crate::doors::graphql::values::{IntRange, Sex};

pub struct Plan(pub Arc<GamePlan>);

impl Plan {
    pub fn list(
        game: &Arc<Game>,
        listed_animals: &Arc<[domain::stable::Animal]>,
        plans: Vec<planner::Plan>,
    ) -> Vec<Self> {
        let with_game = |plan| GamePlan { game: game.clone(), plan, listed_animals: listed_animals.clone() };
        plans.into_iter().map(|plan| Self(Arc::new(with_game(plan)))).collect()
    }
}

pub(super) fn exclusive_to(game: &Game, places: &[domain::game::Sighting]) -> Option<Vec<String>> {
    let editions = only_in(&game.book, places).filter(|_| !places.is_empty())?;
    Some(editions.into_iter().map(|edition| game.book[edition].clone()).collect())
}

/// A way to a monster.
#[Object]
impl Plan {
    /// Tells this plan from any other. Give it to `planSave`, to save just the plan that you saw.
    async fn fingerprint(&self, ctx: &Context<'_>) -> Result<String> {
        ResponseBudget::spend_on_pass(ctx)?;
        Ok(app::plan_fingerprint(&self.0.game, &self.0.plan))
    }

    /// The monster that it ends with.
    async fn result(&self) -> PlanMonster {
        PlanMonster(self.0.clone(), self.0.plan.result())
    }

    /// `result`, and then one for each of `alsoWanted`.
    async fn results(&self) -> Vec<PlanMonster> {
        self.0.plan.results().map(|(result, _)| PlanMonster(self.0.clone(), result)).collect()
    }

    /// In an order in which they can be played, and that holds the fewest monsters at once.
    async fn steps(&self) -> Vec<PlanStep> {
        (0..self.0.plan.steps.len()).map(|step| PlanStep(self.0.clone(), step)).collect()
    }

    /// What is left after the last step: to catch a result that is not bred, and to teach it its skills.
    async fn final_instructions(&self) -> Vec<String> {
        instructions::for_result(&self.0.game.book, &self.0.plan)
    }

    /// For the results: where exactly one is caught, and when each has the stats for its skills.
    async fn final_details(&self) -> Vec<String> {
        instructions::details_of_results(&self.0.game.book, &self.0.plan)
    }

    /// What it has the least of, and so what `cost` and `lowerBound` count.
    async fn objective(&self) -> PlanObjective {
        self.0.plan.objective.into()
    }

    /// Expected battles, whatever the objective. Null where the game or a monster lacks the data.
    async fn effort(&self) -> Option<f64> {
        self.0.plan.effort
    }

    /// The cost of its breeds and catches, whatever the objective.
    async fn step_cost(&self) -> f64 {
        if self.0.plan.is_left_to_chance() { self.0.plan.costs()[0] } else { self.0.plan.cost as f64 }
    }

    /// What a player should know before they begin: that it needs a trade, that the farm is too small, that a
    /// saved plan needs the same monsters, or that another plan takes far fewer battles.
    async fn warnings(&self) -> Vec<String> {
        instructions::warnings(&self.0.game.book, &self.0.plan)
    }

    /// By `STEPS`, the cost of its breeds and catches; each expected mating or egg is a breed. By
    /// `EFFORT`, its expected battles.
    async fn cost(&self) -> f64 {
        self.0.plan.costs()[0]
    }

    /// No plan costs less than this.
    async fn lower_bound(&self) -> f64 {
        self.0.plan.costs()[1]
    }

    /// Whether it is proven that no plan costs less.
    async fn optimal(&self) -> bool {
        self.0.plan.is_optimal()
    }

    /// Whether it is proven that no plan costs less in which each bred monster is a parent once. Where parents live
    /// on, a plan that uses one again may still be cheaper, unless this one is `optimal`.
    async fn no_tree_is_cheaper(&self) -> bool {
        self.0.plan.is_optimal()
            || self.0.plan.hatching.as_ref().is_some_and(|hatching| hatching.is_no_dearer_than_any_tree)
    }

    /// The eggs that all of its steps are expected to take; null unless skills pass by chance.
    async fn expected_eggs(&self) -> Option<f64> {
        self.0.plan.expected_eggs()
    }

    /// What `optimal` takes for granted: the breeding level, the edition, the habitats.
    async fn assumptions(&self) -> &[String] {
        &self.0.plan.assumptions
    }

    /// The plan as a plan file; null where a plan leaves something to chance.
    async fn text(&self) -> Option<String> {
        self.0.game.book.has_plan_files().then(|| plan_file::plan_file(&self.0.game.book, &self.0.plan))
    }

    /// The plan drawn as SVG. Null past the limit on a picture's size.
    async fn svg(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        ResponseBudget::spend_on_picture(ctx)?;
        Ok(draw::Picture::of_plan(&self.0.game.book, &self.0.plan).ok().map(|picture| picture.svg()))
    }

    /// The same picture in every form. Null, with an error, past the limit on its size.
    async fn picture(&self, ctx: &Context<'_>) -> Result<Option<Picture>> {
        ResponseBudget::spend_on_picture(ctx)?;
        Ok(Some(Picture(draw::Picture::of_plan(&self.0.game.book, &self.0.plan).map_err(app::Error::from)?)))
    }

    /// The shopping list, by habitat.
    async fn catches(&self) -> Vec<PlanCatch> {
        let game = &self.0.game;
        let line = |catch: planner::Catch| PlanCatch {
            species: Species(game.clone(), catch.species),
            sex: catch.sex.map(Into::into),
            count: int(catch.count),
            found_in: Sighting::list(game, catch.species, &catch.places),
            exclusive_to: exclusive_to(game, &catch.places),
            offer: catch.offer.map(Into::into),
        };
        self.0.plan.catches().into_iter().map(line).collect()
    }

    /// The most of its monsters that are on the farm at once, if each is caught just before its step.
    async fn most_held(&self) -> i32 {
        int(self.0.plan.most_held())
    }

    /// The editions that have all of its catches.
    async fn editions(&self) -> Vec<&str> {
        let book = &self.0.game.book;
        self.0.plan.editions(book).into_iter().map(|edition| book[edition].as_str()).collect()
    }

    /// True if no one edition has all of its catches, so that it cannot be played without a trade.
    async fn mixes_editions(&self) -> bool {
        self.0.plan.mixes_editions(&self.0.game.book)
    }
}

/// One line of a plan's shopping list.
#[derive(SimpleObject)]
struct PlanCatch {
    /// What to catch.
    species: Species,
    /// Null if either will do.
    sex: Option<Sex>,
    /// How many.
    count: i32,
    /// Where, among the places that are open.
    found_in: Vec<Sighting>,
    /// The editions that have it there; null if all do.
    exclusive_to: Option<Vec<String>>,
    /// The gift, the partner or the key, if it comes from one.
    offer: Option<PlanOffer>,
}

pub struct PlanStep(pub Arc<GamePlan>, pub usize);

impl PlanStep {
    fn step(&self) -> Step {
        self.0.plan.steps[self.1]
    }
}

/// One breed of a plan.
#[Object]
impl PlanStep {
    /// Its place in the plan, from 1.
    async fn number(&self) -> i32 {
        int(self.1 + 1)
    }

    /// The parent that is chosen first.
    async fn base(&self) -> PlanMonster {
        PlanMonster(self.0.clone(), self.step().base)
    }

    /// The other parent; null for an asexual birth.
    async fn mate(&self) -> Option<PlanMonster> {
        Some(PlanMonster(self.0.clone(), self.step().second_parent()?))
    }

    /// The child.
    async fn offspring(&self) -> PlanMonster {
        PlanMonster(self.0.clone(), self.step().offspring)
    }

    /// That one mating or egg gives the offspring, with all that it must have. It is 1 where a breed is certain.
    async fn probability(&self) -> f64 {
        self.0.plan.probability(self.1)
    }

    /// The fewest tries that give the offspring nine times in ten.
    async fn tries_for_nine_in_ten(&self) -> i32 {
        int(eggs_for_nine_in_ten(self.0.plan.probability(self.1)))
    }

    /// Whether it uses the game's `Mechanics.boost`.
    async fn boost(&self) -> bool {
        self.0.plan.hatching.as_ref().is_some_and(|hatching| hatching.steps[self.1].is_boosted)
    }

    /// The expected eggs or matings. In a natural game, it is those beyond the
    /// matings of earlier steps with the same parents, whose litters may hold this offspring too.
    async fn expected_matings(&self) -> f64 {
        self.0.plan.odds(self.1).map_or(1.0 / self.0.plan.probability(self.1), |odds| odds.matings)
    }

    /// The days from one mating to its birth; null in a synthesis game.
    async fn gestation_days(&self) -> Option<IntRange> {
        Some(self.0.plan.odds(self.1)?.gestation.into())
    }

    /// The days until the offspring is adult; null in a synthesis game.
    async fn growing_days(&self) -> Option<i32> {
        Some(int(self.0.plan.odds(self.1)?.growing_days))
    }

    /// Whether it is bred over the link cable.
    async fn link(&self) -> bool {
        self.step().link
    }

    /// The plus that one of the parents must have.
    async fn min_plus(&self) -> u8 {
        self.step().min_plus
    }

    /// The plus that neither parent may pass; null if any will do.
    async fn max_plus(&self) -> Option<u8> {
        self.step().max_plus
    }

    /// The plus that the child must come to.
    async fn min_child_plus(&self) -> u8 {
        self.step().min_child_plus
    }

    /// The plus that the child may not pass; null if any will do.
    async fn max_child_plus(&self) -> Option<u8> {
        self.step().max_child_plus
    }

    /// What to do in the game, in order.
    async fn instructions(&self) -> Vec<String> {
        instructions::for_step(&self.0.game.book, &self.0.plan, self.1)
    }

    /// For each parent, in words: where exactly it is caught, at what odds and for what meat, how much raising it
    /// needs, and when it has the stats for its skills. Empty where the game does not say.
    /// Where skills pass by chance, it is why the step is taken: which skill comes from whom, and what the child is for.
    async fn details(&self) -> Vec<String> {
        instructions::details_of_step(&self.0.game.book, &self.0.plan, self.1)
    }
}
