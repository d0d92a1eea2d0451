//! Planning, and what a stable could do next.

mod egg_terms;
pub mod files;
mod followed;
mod holdings;
mod links;
pub mod play;
pub mod query;
mod replan;
pub mod saved;
pub mod shown;
mod step_orders;
mod warnings;

use std::sync::Arc;

use self::followed::StableReader;
use self::holdings::Holdings;
pub use self::holdings::had_and_missing;
pub use self::play::SeenVersion;
pub use self::saved::{IfNeeded, needed_by};
pub use self::shown::PlanChoice;
use self::warnings::Rivals;
use super::error::Mistakes;
use super::games::check_has_no_castes;
use super::pedigrees::inbreeding::ancestry;
use super::{Code, DEFAULT_GAME, Error, PlanQuery, Result, StableView, limits, subject};
use crate::domain::breeding;
use crate::domain::deadline::Deadline;
use crate::domain::game::{Game, SpeciesIx};
use crate::domain::planner::{Breedable, Objective, Plan, SpeciesPair, Terms, Unreachable, litters};
use crate::domain::stable::{Animal, Traits};

subject! {
    /// What the caller does with plans, saved plans and plan files.
    Session::plans() -> Plans
}

/// A plan with the game that it points into.
#[derive(Debug)]
pub struct GamePlan {
    pub game: Arc<Game>,
    pub plan: Plan,
    /// As in [`Planned`].
    pub listed_animals: Arc<[Animal]>,
}

pub struct Planned {
    pub game: Arc<Game>,
    /// The plans, cheapest first, or why there is none.
    pub answer: std::result::Result<Vec<Plan>, Unreachable>,
    /// The animals that the query has listed in place of a stable. They are stored nowhere.
    pub listed_animals: Arc<[Animal]>,
    /// The query, with the stable and its animals named by id.
    pub(super) query: PlanQuery,
    pub(super) stable: Option<StableView>,
}

/// Whether a plan by steps is compared with the least effort. That takes a second search.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Comparison {
    WithLeastEffort,
    None,
}

impl Plans<'_> {
    /// The game that a query is about.
    pub async fn game_of(&self, query: &PlanQuery) -> Result<Arc<Game>> {
        match &query.stable {
            Some(reference) => Ok(self.stables().existing(reference.into()).await?.game),
            None => self.games().existing(query.game.as_deref().unwrap_or(DEFAULT_GAME)).await,
        }
    }

    /// The game of a query, its stable, and what it starts from.
    async fn setting(&self, query: &PlanQuery) -> Result<(Arc<Game>, Option<StableView>, Holdings)> {
        let Some(reference) = &query.stable else {
            let game = self.game_of(query).await?;
            let holdings =
                query.animals.as_ref().map(|inputs| Holdings::of_visitor(&game, inputs)).transpose()?;
            return Ok((game, None, holdings.unwrap_or_default()));
        };
        if query.animals.is_some() {
            return Err(Error::user(
                Code::Invalid,
                ["animals"],
                "a plan starts from a stable or from a list of animals, not both",
            ));
        }
        let stable = self.stables().existing(reference.into()).await?;
        self.stables().check_game_of(&stable, query.game.as_deref()).await?;
        let holdings = self.holdings(&stable).await?;
        Ok((stable.game.clone(), Some(stable), holdings))
    }

    pub async fn search(&self, query: &PlanQuery, comparison: Comparison) -> Result<Planned> {
        let (game, stable, holdings) = self.setting(query).await?;
        let (request, time) = query.check(&game.book, &holdings, None)?;
        let query = query.naming_ids(stable.as_ref(), &request);
        let terms = Terms::of(&request);
        let shared = game.clone();
        let mut answer = match game.book.has_castes() {
            false => {
                let planner = self.games().planner(&game).await?;
                let job = move |deadline: &Deadline| {
                    let mut plans = planner.plan(&shared.book, &request, deadline)?;
                    if comparison == Comparison::WithLeastEffort {
                        planner.compare_efforts(&shared.book, &request, &mut plans, deadline);
                    }
                    Ok(plans)
                };
                self.compute(time, job).await?
            }
            true => {
                let may_speak = breeding::forebears_of_speakers(&game.book);
                let ids: Vec<_> = (holdings.animals.iter())
                    .filter(|animal| may_speak[animal.traits.species.get()])
                    .map(|animal| animal.id)
                    .collect();
                let id = stable.as_ref().map(|view| view.stable.id).unwrap_or_default();
                let kin = ancestry(&mut self.store().snapshot().await?, id, &ids).await?;
                self.compute(time, move |deadline| litters::plan(&shared.book, &request, kin, deadline))
                    .await?
            }
        };
        answer.iter_mut().flatten().for_each(|plan| plan.terms = terms.clone());
        if let (Ok(plans), Some(view), true) = (&mut answer, &stable, game.book.can_save_plans()) {
            self.add_warnings(plans, view, &holdings.animals).await?;
        }
        let listed_animals = if stable.is_none() { holdings.animals.into() } else { Arc::default() };
        Ok(Planned { game, answer, listed_animals, query, stable })
    }

    async fn add_warnings(&self, plans: &mut [Plan], view: &StableView, active: &[Animal]) -> Result<()> {
        let saved = StableReader { db: &mut self.store().read().await?, account: self.reader(), view }
            .plans()
            .await?;
        let rivals = Rivals::new(&saved);
        let active = Vec::from_iter(active.iter().map(|animal| animal.id));
        for plan in plans {
            let about_farm = warnings::about_farm(plan, &view.stable.playthrough, &active);
            plan.warnings.extend(about_farm.into_iter().chain(rivals.about_plan(plan)));
        }
        Ok(())
    }

    /// The active animals, and every species that two of them give as they are.
    pub async fn breedable(&self, stable: &StableView, link: bool) -> Result<(Vec<Animal>, Vec<Breedable>)> {
        check_has_no_castes(&stable.game, "this list; ask for an animal's mates")?;
        let animals = self.farm(stable).await?;
        let most = limits::ANIMALS_PER_LIST_OF_PAIRS;
        if animals.len() > most {
            return Err(Error::user(
                Code::Limit,
                [],
                format!("all pairs are listed only for a stable of at most {most} active animals"),
            ));
        }
        let planner = self.games().planner(&stable.game).await?;
        let game = stable.game.clone();
        let job = move |_: &_| {
            let traits: Vec<&Traits> = animals.iter().map(|animal| &animal.traits).collect();
            let breedable = planner.breedable(&game.book, &traits, link);
            (animals, breedable)
        };
        self.compute(limits::USUAL_PLAN_TIME, job).await
    }

    /// The stable's active animals, and the pairs of species that give one, those that it owns first.
    pub async fn pairs_for(
        &self,
        stable: &StableView,
        species: &str,
    ) -> Result<(Vec<Animal>, Vec<SpeciesPair>)> {
        check_has_no_castes(&stable.game, "this list; ask for the rules that give a species")?;
        let game = stable.game.clone();
        let species = game
            .book
            .names
            .species
            .find(species)
            .map_err(|unknown| Error::user(Code::NotFound, ["species"], unknown))?;
        let animals = self.farm(stable).await?;
        let planner = self.games().planner(&game).await?;
        let job = move |_: &Deadline| {
            let pairs = planner.pairs_for(
                &game.book,
                species,
                &Vec::from_iter(animals.iter().map(|animal| &animal.traits)),
            );
            (animals, pairs)
        };
        self.compute(limits::USUAL_PLAN_TIME, job).await
    }

    /// Plans for the cheapest species that a stable has never had, and whether that is proven.
    pub async fn cheapest_new(
        &self,
        stable: &StableView,
        count: i32,
        catchable: bool,
        objective: Objective,
    ) -> Result<(Vec<Plan>, bool)> {
        check_has_no_castes(&stable.game, "this search; ask for a plan")?;
        let mut mistakes = Mistakes::default();
        let count = mistakes.number("first", count, 1..=limits::NEW_SPECIES);
        let count = mistakes.finish(count)?;
        let game = stable.game.clone();
        let owned = self.library(stable).await?;
        let query = PlanQuery { objective, ..PlanQuery::default() };
        let (request, time) =
            query.check(&game.book, &self.holdings(stable).await?, Some(SpeciesIx::new(0)))?;
        let candidates: Vec<SpeciesIx> = (game.book.current_species())
            .filter(|species| !owned.contains(species))
            .filter(|&species| catchable || request.places(&game.book, species).next().is_none())
            .collect();
        let planner = self.games().planner(&game).await?;
        let job = move |deadline: &_| planner.cheapest_of(&game.book, &request, &candidates, count, deadline);
        let found = self.compute(time, job).await?;
        Ok((found.plans, found.is_complete))
    }
}
