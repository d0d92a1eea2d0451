//! Questions about a few animals, answered from just their relatives.

use std::sync::Arc;

use super::Pedigrees;
use super::herds::looped;
use crate::app::animals::parent_species::note_parent_species;
use crate::app::births::{self, natural};
use crate::app::error::Mistakes;
use crate::app::{Code, Error, Result, StatsInput, compute, limits};
use crate::domain::breeding::drawn::{Chances, Keeper};
use crate::domain::breeding::{Pair, Prospect, prospects};
use crate::domain::deadline::Deadline;
use crate::domain::game::Game;
use crate::domain::ids::{AnimalId, StableId};
use crate::domain::pedigree::{Contribution, Direction, Kinship, Lineage};
use crate::domain::stable::{Animal, Sex, Traits};

/// Up to this many animals, the work takes less time than handing it to another thread.
const SMALL_LINEAGE: usize = 500;

/// A trial mating.
pub struct Pairing {
    pub game: Arc<Game>,
    pub outcomes: Vec<Prospect>,
    pub obstacles: Vec<String>,
    /// `None` if one of them is of another game.
    pub parents: Option<[Traits; 2]>,
}

/// What an egg must have, as a user writes it.
#[derive(Debug, Default)]
pub struct EggQuery {
    pub skills: Vec<String>,
    pub max_other_skills: Option<i32>,
    pub sex: Option<Sex>,
    pub min_stats: StatsInput,
    pub boost: bool,
}

impl Pairing {
    /// The chance that one of the pair's eggs has what is wanted.
    pub fn odds(&self, query: &EggQuery) -> Result<f64> {
        let book = &self.game.book;
        let no_draws = || {
            Error::user(
                Code::Invalid,
                [],
                format!("no {} passes by chance in {}", book.skill_word().one, self.game.slug),
            )
        };
        let chances = Chances::of(book).ok_or_else(no_draws)?;
        let mut mistakes = Mistakes::default();
        let keeper = Keeper {
            skills: mistakes.known_skills(book, &query.skills),
            max_other_skills: mistakes.max_other_skills(book, query.max_other_skills),
            min_stats: mistakes.stats(book, query.min_stats),
            sex: query.sex.filter(|_| book.has_sexes()),
        };
        if keeper.sex.is_some_and(|sex| sex.opposite().is_none()) {
            mistakes.note(Code::Invalid, "sex", "an egg is male or female");
        }
        let is_boosted = mistakes.boost(book, query.boost);
        mistakes.check()?;
        let child = self.outcomes.first().and_then(|outcome| outcome.species);
        Ok(self
            .parents
            .as_ref()
            .zip(child)
            .map_or(0.0, |(parents, child)| keeper.odds(chances, parents.each_ref(), child, is_boosted)))
    }
}

pub(in crate::app) fn out_of_time() -> Error {
    Error::user(
        Code::Limit,
        [],
        "the time to work out the inbreeding ran out; the pedigree is too wide and deep",
    )
}

impl Pedigrees<'_> {
    /// Enough of the pedigree to find the relatives of `animals`, which the caller has read from `stable`.
    pub async fn lineage(
        &self,
        stable: StableId,
        animals: &[AnimalId],
        direction: Direction,
        generations: Option<u32>,
    ) -> Result<Arc<Lineage>> {
        if generations.is_none()
            && let Some(herd) = self.herd_at_hand(stable).await?
        {
            return Ok(herd.lineage.clone());
        }
        let turn = self.list_turn().await;
        let links = self.store().read().await?.links(animals, direction, generations).await?;
        drop(turn);
        self.app.herds.note_walk(stable, links.as_ref().map_or(0, Vec::len));
        let lineage = match links {
            None => return Ok(self.herd(stable).await?.lineage.clone()),
            Some(links) if links.len() <= SMALL_LINEAGE => Lineage::new(links),
            Some(links) => compute::blocking(|| Lineage::new(links)).await?,
        };
        lineage.map(Arc::new).map_err(|_| looped(stable))
    }

    /// Answers a question about a lineage, off the threads that serve requests if it is large.
    /// The question gives `None` if its deadline passes.
    pub async fn ask_lineage<T: Send + 'static>(
        &self,
        lineage: Arc<Lineage>,
        question: impl FnOnce(&Lineage, &Deadline) -> Option<T> + Send + 'static,
    ) -> Result<T> {
        let answer = match lineage.pedigree().len() <= SMALL_LINEAGE {
            true => question(&lineage, &Deadline::new(limits::LINEAGE_TIME, Arc::default())),
            false => self.compute(limits::LINEAGE_TIME, move |deadline| question(&lineage, deadline)).await?,
        };
        answer.ok_or_else(out_of_time)
    }

    pub async fn kinship(&self, pair: [&Animal; 2]) -> Result<Kinship> {
        if pair[0].stable != pair[1].stable {
            return Ok(Kinship::none("in different stables"));
        }
        let ids = pair.map(|animal| animal.id);
        let sexes = pair.map(|animal| animal.traits.sex);
        let lineage = self.lineage(pair[0].stable, &ids, Direction::Ancestors, None).await?;
        self.ask_lineage(lineage, move |lineage, _| Some(lineage.kinship(ids, sexes))).await
    }

    /// What each ancestor adds to two animals' kinship, the most first.
    pub async fn contributions(&self, pair: [&Animal; 2]) -> Result<Vec<Contribution>> {
        if pair[0].stable != pair[1].stable {
            return Ok(Vec::new());
        }
        let ids = pair.map(|animal| animal.id);
        let lineage = self.lineage(pair[0].stable, &ids, Direction::Ancestors, None).await?;
        self.ask_lineage(lineage, move |lineage, _| Some(lineage.contributions(ids))).await
    }

    /// What a pair of species gives.
    pub fn cross(&self, game: &Game, parents: [&str; 2], plus: i32, link: bool) -> Result<Vec<Prospect>> {
        Ok(prospects::of_species(&game.book, self.pair(game, parents, plus, link)?))
    }

    /// Checks a pair of species as a user names it. `plus` is the higher of the parents'.
    pub fn pair(&self, game: &Game, [base, mate]: [&str; 2], plus: i32, link: bool) -> Result<Pair> {
        let book = &game.book;
        let mut mistakes = Mistakes::default();
        let base = mistakes.find("base", &book.names.species, base);
        let mate = mistakes.find("mate", &book.names.species, mate);
        let plus = mistakes.plus(book, plus);
        let (base, mate) = mistakes.finish(base.zip(mate))?;
        Ok(Pair::of_species(book, [base, mate], plus, link))
    }

    pub async fn pairing(&self, [base, mate]: [&Animal; 2], link: bool) -> Result<Pairing> {
        let stable = self.stables().existing(base.stable.into()).await?;
        let game = stable.game.clone();
        let mut obstacles = Vec::from_iter(births::apart([base, mate]));
        let Some((base, mate)) = base.seen_in(&game).zip(mate.seen_in(&game)) else {
            return Ok(Pairing { game, outcomes: Vec::new(), obstacles, parents: None });
        };
        let mut parents = [base, mate];
        if game.book.asks_for_grandparents() {
            note_parent_species(&mut self.store().read().await?, parents.iter_mut().collect()).await?;
        }
        let [base, mate] = parents;
        let mut reasons = births::obstacles(&game.book, [&base, &mate]);
        if game.book.has_castes() && obstacles.is_empty() {
            reasons.extend(
                natural::obstacles(&mut self.store().snapshot().await?, &stable, [&base, &mate]).await?,
            );
        }
        obstacles.extend(reasons.into_iter().map(|(_, reason)| reason));
        Ok(Pairing {
            outcomes: prospects::of_animals(&game.book, &base.traits, &mate.traits, link),
            obstacles,
            game,
            parents: Some([base.traits, mate.traits]),
        })
    }
}
