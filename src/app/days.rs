//! Lets days pass in a stable, and reads what has happened in them.

use uuid::Uuid;

use super::births::random_seed;
use super::error::Mistakes;
use super::inbreeding::ancestry;
use super::lives::check_natural;
use super::now;
use super::write::{Attempt, StableWrite};
use super::{Code, Error, EventFilter, Page, Result, Session, StableView, Window, compute, limits};
use crate::breeding;
use crate::model::{Animal, Brood, Event, EventKind, Host, Status};
use crate::simulation::{History, MAX_EVENTS, Overrun, World};
use crate::store::{Db, StoredAnimal};

/// What an advance did.
#[derive(Debug, Clone, Copy)]
pub struct Summary {
    pub seed: i32,
    pub born: usize,
    pub died: usize,
    pub events: usize,
}

/// Adds to `animals` those whom they, or the broods, refer to.
pub(super) async fn with_those_named(
    db: &mut Db,
    stable: &StableView,
    mut animals: Vec<Animal>,
    broods: &[Brood],
) -> Result<Vec<Animal>> {
    let mut named: Vec<Uuid> = animals
        .iter()
        .flat_map(|it| [it.life.partner, it.life.kept_sire])
        .flatten()
        .chain(broods.iter().flat_map(Brood::animals))
        .collect();
    animals.sort_by_key(|animal| animal.id);
    named.retain(|id| animals.binary_search_by_key(id, |animal| animal.id).is_err());
    named.sort();
    named.dedup();
    animals
        .extend(StoredAnimal::into_animals(db.animals_within(&stable.stable, &named).await?, &stable.game)?);
    Ok(animals)
}

impl StableWrite {
    async fn with_status(&mut self, status: Status) -> Result<Vec<Animal>> {
        let most = limits::SIMULATED_ANIMALS;
        let stored =
            self.db.animals_with_status(self.stable.account, self.stable.id, status, most + 1).await?;
        if status == Status::Active && stored.len() > most as usize {
            return Err(Error::user(
                Code::Limit,
                ["stable"],
                format!("days pass only in a stable of at most {most} active animals"),
            ));
        }
        self.with_game(stored)
    }

    /// All that can have a part in the days to come.
    async fn cast(&mut self, broods: &[Brood]) -> Result<Vec<Animal>> {
        let (view, living) = (self.view(), self.with_status(Status::Active).await?);
        let mut animals = with_those_named(&mut self.db, &view, living, broods).await?;
        let (game, book) = (&view.game, &view.game.book);
        let unborn = broods.iter().filter_map(|brood| game.species_with_id(brood.species?));
        let may_live = breeding::progeny(book, animals.iter().map(|it| it.traits.species).chain(unborn));
        let mut castes =
            book.species.iter().zip(may_live).filter(|it| it.1).flat_map(|(species, _)| &species.castes);
        if castes.any(|caste| caste.host() == Some(Host::Corpse)) {
            animals.extend(self.with_status(Status::Dead).await?);
        }
        Ok(animals)
    }

    pub(super) async fn save_history(&mut self, mut history: History) -> Result<()> {
        self.stable = history.stable;
        self.work_out_inbreeding(&mut history.born, &[]).await?;
        self.save(&mut history.changed).await?;
        self.db.add_births(&history.births).await?;
        self.load(&history.born, |_| ()).await?;
        self.db.save_broods(&self.stable, &history.broods).await?;
        self.db.add_events(&self.stable, &history.events).await?;
        Ok(self.db.save_clock(&self.stable).await?)
    }
}

impl Session {
    /// All of the days or none. The summary is `None` for a repeat.
    pub async fn advance(
        &self,
        stable: &str,
        days: i32,
        seed: Option<i32>,
        key: Option<&str>,
    ) -> Result<(StableView, Option<Summary>)> {
        let (mut write, mut mistakes) = (self.begin_on(stable).await?, Mistakes::default());
        check_natural(&write.view(), "stable")?;
        let attempt = Attempt::new(key, &("stableAdvance", write.stable.id, days, seed))?;
        if write.earlier_answer(attempt.as_ref()).await?.is_some() {
            return Ok((write.view(), None));
        } else if i64::from(days) > limits::DAYS_PER_ADVANCE.into()
            || write.stable.day + i64::from(days) > limits::LAST_DAY
        {
            let (most, last) = (limits::DAYS_PER_ADVANCE, limits::LAST_DAY);
            return Err(Error::user(
                Code::Limit,
                ["days"],
                format!("an advance takes at most {most} days, and a stable's last day is {last}"),
            ));
        }
        let days = mistakes.number("days", days, 0..=limits::DAYS_PER_ADVANCE);
        let (days, seed) = (mistakes.finish(days)?, seed.unwrap_or_else(random_seed));

        let (id, game) = (write.stable.id, write.game.clone());
        let broods = write.db.broods_under_way(id, None).await?;
        let animals = write.cast(&broods).await?;
        let may_speak = breeding::forebears_of_speakers(&game.book);
        let followed: Vec<Uuid> =
            animals.iter().filter(|it| may_speak[it.traits.species.get()]).map(|it| it.id).collect();
        let kin = ancestry(&mut write.db, id, &followed).await?;
        write.stable.last_generated_tag =
            write.stable.last_generated_tag.max(write.db.highest_numeric_tag(id).await?);
        let mut world =
            World::new(write.stable.clone(), game, seed, animals, broods, write.db.population(id).await?);
        let job =
            move |deadline: &_| world.advance(days, kin, now(), deadline).map(|()| world.into_history());
        let history = compute::at_once(limits::ADVANCE_TIME, job).await?.map_err(|overrun| {
            let what = match overrun {
                Overrun::Events => format!("have more than {MAX_EVENTS} events and births"),
                Overrun::Time => format!("take more than {} seconds", limits::ADVANCE_TIME.as_secs()),
            };
            Error::user(Code::Limit, ["days"], format!("these days would {what}; let fewer pass at a time"))
        })?;

        let died = history
            .events
            .iter()
            .filter(|it| matches!(it.kind, EventKind::DiedOfAge | EventKind::DiedAsHost))
            .count();
        let summary = Summary { seed, born: history.born.len(), died, events: history.events.len() };
        write.save_history(history).await?;
        let view = write.view();
        write.commit_answer(attempt.as_ref(), &[]).await?;
        Ok((view, Some(summary)))
    }

    /// Oldest first. The caller has read the stable, or an animal of it.
    pub async fn events(
        &self,
        stable: Uuid,
        filter: EventFilter,
        window: Window<(i64, Uuid)>,
    ) -> Result<Page<Event>> {
        let _turn = self.list_turn().await;
        Ok(self.app.store.read().await?.events(stable, filter, window).await?)
    }

    pub async fn broods_with_ids(&self, ids: &[Uuid]) -> Result<Vec<Brood>> {
        Ok(self.app.store.read().await?.broods(self.reader(), ids).await?)
    }

    /// Oldest first.
    pub async fn broods(
        &self,
        stable: &StableView,
        under_way: Option<bool>,
        window: Window<Uuid>,
    ) -> Result<Page<Brood>> {
        let _turn = self.list_turn().await;
        let page = self.app.store.read().await?.brood_ids(stable.stable.id, under_way, window).await?;
        let broods = self.broods_with_ids(&page.items).await?;
        Ok(page.with_items(broods))
    }

    /// Those under way in which one of a stable's animals has a part.
    pub async fn broods_of(&self, stable: Uuid, animals: &[Uuid]) -> Result<Vec<Brood>> {
        Ok(self
            .app
            .store
            .read()
            .await?
            .broods_under_way(stable, Some(animals).filter(|few| few.len() <= limits::LIST_ITEMS))
            .await?)
    }
}
