//! Lets days pass in a stable: all of them or none.
//!
//! That can take half a minute, so the days are simulated with no transaction open, and on SQLite their
//! many new rows are staged in short ones.

use foldhash::HashSet;
use tracing::Instrument;

use super::with_those_named;
use crate::app::animals::life_input::check_has_castes;
use crate::app::births::{Births, random_seed};
use crate::app::error::Mistakes;
use crate::app::pedigrees::inbreeding::{ancestry, work_out_for_newborn};
use crate::app::stables::long_write::{LongWrite, Resumed};
use crate::app::stables::write::{Attempt, StableWrite};
use crate::app::{Code, Error, Result, StableView, compute, limits, now};
use crate::domain::breeding;
use crate::domain::game::Host;
use crate::domain::ids::{AnimalId, BirthId, BroodId};
use crate::domain::pedigree::Kin;
use crate::domain::simulation::{History, MAX_EVENTS, Overrun, World};
use crate::domain::stable::{Animal, Brood, EventKind, Stable, Status};
use crate::store::{Reader, StoredAnimal};

/// Fewer new rows than this are saved in one transaction.
const MANY_ROWS: usize = 10_000;
/// Between two batches, another write may get its turn.
const ROWS_PER_BATCH: usize = 1_024;

/// What an advance did.
#[derive(Debug, Clone, Copy)]
pub struct Summary {
    pub seed: i32,
    pub born: usize,
    pub died: usize,
    pub events: usize,
}

/// The stable afterwards. The summary is `None` for a repeat.
type Advanced = (StableView, Option<Summary>);

struct Order {
    /// As the caller gave them, unchecked.
    days: i32,
    seed: i32,
    attempt: Option<Attempt>,
}

/// All that the simulation needs of the database.
struct Scene {
    world: World,
    kin: Kin,
    stored_broods: HashSet<BroodId>,
}

/// Days that have been simulated, and are not saved yet.
struct Outcome {
    history: History,
    summary: Summary,
    stored_broods: HashSet<BroodId>,
}

async fn animals_with_status(db: &mut Reader, view: &StableView, status: Status) -> Result<Vec<Animal>> {
    let most = limits::SIMULATED_ANIMALS;
    let stored = db.animals_with_status(view.stable.account, view.stable.id, status, most + 1).await?;
    if status == Status::Active && stored.len() > most as usize {
        let message = format!("days pass only in a stable of at most {most} active animals");
        return Err(Error::user(Code::Limit, ["stable"], message));
    }
    let game = view.game.clone();
    Ok(compute::blocking(move || StoredAnimal::into_animals(stored, &game)).await??)
}

/// The animals that can have a part in the days to come.
async fn cast(db: &mut Reader, view: &StableView, broods: &[Brood]) -> Result<Vec<Animal>> {
    let living = animals_with_status(db, view, Status::Active).await?;
    let mut animals = with_those_named(db, view, living, broods).await?;
    let book = &view.game.book;
    let unborn = broods.iter().filter_map(|brood| view.game.species_with_id(brood.species?));
    let may_live = breeding::progeny(book, animals.iter().map(|animal| animal.traits.species).chain(unborn));
    let needs_corpses = book.species.iter().zip(may_live).any(|(species, may_live)| {
        may_live && species.castes.iter().any(|caste| caste.host() == Some(Host::Corpse))
    });
    if needs_corpses {
        animals.extend(animals_with_status(db, view, Status::Dead).await?);
    }
    Ok(animals)
}

impl Scene {
    /// It needs a snapshot with attributes, or the stable's lock.
    async fn read(db: &mut Reader, view: &StableView, seed: i32) -> Result<Self> {
        let mut stable = view.stable.clone();
        let broods = db.broods_under_way(stable.id, None).await?;
        let animals = cast(db, view, &broods).await?;
        let may_speak = breeding::forebears_of_speakers(&view.game.book);
        let followed: Vec<AnimalId> = animals
            .iter()
            .filter(|animal| may_speak[animal.traits.species.get()])
            .map(|animal| animal.id)
            .collect();
        let kin = ancestry(db, stable.id, &followed).await?;
        stable.last_generated_tag = stable.last_generated_tag.max(db.highest_numeric_tag(stable.id).await?);
        let population = db.population(stable.id).await?;
        let stored_broods = broods.iter().map(|brood| brood.id).collect();
        let world = World::new(stable, view.game.clone(), seed, animals, broods, population);
        Ok(Self { world, kin, stored_broods })
    }

    async fn simulate(self, days: u32, seed: i32) -> Result<Outcome> {
        let Self { mut world, kin, stored_broods } = self;
        let job =
            move |deadline: &_| world.advance(days, kin, now(), deadline).map(|()| world.into_history());
        let history = compute::at_once(limits::ADVANCE_TIME, job).await?.map_err(|overrun| {
            let what = match overrun {
                Overrun::Events => format!("have more than {MAX_EVENTS} events and births"),
                Overrun::Time => format!("take more than {} seconds", limits::ADVANCE_TIME.as_secs()),
            };
            Error::user(Code::Limit, ["days"], format!("these days would {what}; let fewer pass at a time"))
        })?;
        let is_death = |kind| matches!(kind, EventKind::DiedOfAge | EventKind::DiedAsHost);
        let died = history.events.iter().filter(|event| is_death(event.kind)).count();
        let summary = Summary { seed, born: history.born.len(), died, events: history.events.len() };
        Ok(Outcome { history, summary, stored_broods })
    }
}

impl Outcome {
    fn has_many_rows(&self) -> bool {
        let History { born, broods, births, events, .. } = &self.history;
        born.len() + broods.len() + births.len() + events.len() >= MANY_ROWS
    }

    /// Moves the rows that are new out of the history, and stages them. It stops if the write is overtaken.
    async fn stage(&mut self, write: &mut LongWrite) -> Result<()> {
        let stable = write.view.stable.clone();
        let history = &mut self.history;
        let mut births = std::mem::take(&mut history.births).into_iter().peekable();
        let mut born = std::mem::take(&mut history.born).into_iter().peekable();
        // Births are in the order of time, so one that goes with its young refers only to what is there.
        while births.peek().is_some() {
            let mut some_births = Vec::new();
            let mut their_young = Vec::new();
            while their_young.len() < ROWS_PER_BATCH / 2
                && let Some(mut birth) = births.next()
            {
                while let Some(child) = born.next_if(|child| child.birth == Some(birth.id)) {
                    their_young.push(Animal { revision: stable.revision, ..child });
                }
                birth.revision = stable.revision;
                some_births.push(birth);
            }
            let Some(db) = write.staging().await? else { return Ok(()) };
            db.add_births(&some_births).await?;
            db.load_animals(&their_young).await?;
        }
        let is_new_and_over =
            |brood: &mut Brood| !brood.state.is_under_way() && !self.stored_broods.contains(&brood.id);
        let past_broods = Vec::from_iter(history.broods.extract_if(.., is_new_and_over));
        for broods in past_broods.chunks(ROWS_PER_BATCH) {
            let Some(db) = write.staging().await? else { return Ok(()) };
            db.save_broods(&stable, broods).await?;
        }
        for events in std::mem::take(&mut history.events).chunks(ROWS_PER_BATCH) {
            let Some(db) = write.staging().await? else { return Ok(()) };
            db.add_events(&stable, events).await?;
        }
        Ok(())
    }
}

impl Order {
    /// The days to let pass; `None` if this request has been carried out before.
    async fn days_due(&self, write: &mut StableWrite) -> Result<Option<u32>> {
        if write.earlier_answer::<BirthId>(self.attempt.as_ref()).await?.is_some() {
            return Ok(None);
        }
        let most = limits::DAYS_PER_ADVANCE;
        let last = limits::LAST_DAY;
        if i64::from(self.days) > most.into() || write.stable.day + i64::from(self.days) > last {
            let message = format!("an advance takes at most {most} days, and a stable's last day is {last}");
            return Err(Error::user(Code::Limit, ["days"], message));
        }
        let mut mistakes = Mistakes::default();
        let days = mistakes.number("days", self.days, 0..=most);
        mistakes.finish(days).map(Some)
    }

    async fn commit(&self, mut write: StableWrite, outcome: Outcome) -> Result<Advanced> {
        write.save_history(outcome.history).await?;
        let view = write.view();
        write.commit_answer::<BirthId>(self.attempt.as_ref(), &[]).await?;
        Ok((view, Some(outcome.summary)))
    }

    /// For when another process has written to the stable in between. Under the lock, that cannot happen again.
    async fn start_over(&self, mut write: StableWrite) -> Result<Advanced> {
        let view = write.view();
        let Some(days) = self.days_due(&mut write).await? else { return Ok((view, None)) };
        let scene = Scene::read(&mut write.db, &view, self.seed).await?;
        let outcome = scene.simulate(days, self.seed).await?;
        self.commit(write, outcome).await
    }

    /// `outcome` is `None` if the write was overtaken before the days were simulated.
    async fn save_at_once(&self, write: LongWrite, outcome: Option<Outcome>) -> Result<Advanced> {
        match (write.resume(false).await?, outcome) {
            (Resumed::Current(write), Some(outcome)) => self.commit(write, outcome).await,
            (Resumed::Current(write) | Resumed::Overtaken(write), _) => self.start_over(write).await,
        }
    }

    async fn save_in_stages(&self, mut write: LongWrite, mut outcome: Outcome) -> Result<Advanced> {
        let born = outcome.summary.born;
        let Some(mut db) = write.snapshot().await? else { return self.save_at_once(write, None).await };
        work_out_for_newborn(&mut db, write.view.stable.id, &mut outcome.history.born).await?;
        drop(db);
        if !write.begin_staging(born).await? {
            return self.save_at_once(write, None).await;
        }
        outcome.stage(&mut write).await?;
        let mut write = match write.resume(true).await? {
            Resumed::Current(write) => write,
            Resumed::Overtaken(write) => return self.start_over(write).await,
        };
        // The owner's other stables may have grown meanwhile.
        if let Err(refusal) = write.check_room_for_staged(born).await {
            write.discard_staged_rows().await?;
            write.commit().await?;
            return Err(refusal);
        }
        self.commit(write, outcome).await
    }
}

impl StableWrite {
    pub(in crate::app::births) async fn save_history(&mut self, mut history: History) -> Result<()> {
        let Stable { day, last_generated_tag, .. } = history.stable;
        self.stable.day = day;
        self.stable.last_generated_tag = last_generated_tag;
        self.work_out_inbreeding(&mut history.born, &[]).await?;
        self.save(&mut history.changed).await?;
        self.db.add_births(&history.births).await?;
        self.load(&history.born, |_| ()).await?;
        self.db.save_broods(&self.stable, &history.broods).await?;
        self.db.add_events(&self.stable, &history.events).await?;
        Ok(self.db.save_clock(&self.stable).await?)
    }
}

impl Births<'_> {
    pub async fn advance_days(
        &self,
        stable: &str,
        days: i32,
        seed: Option<i32>,
        key: Option<&str>,
    ) -> Result<Advanced> {
        let mut write = self.stables().begin_on(stable.into()).await?;
        check_has_castes(&write.view(), "stable")?;
        if !write.game.book.passes_days() {
            return Err(Error::user(
                Code::Invalid,
                ["stable"],
                format!("no days pass in {}", write.game.slug),
            ));
        }
        let attempt = Attempt::new(key, &("stableAdvance", write.stable.id, days, seed))?;
        let order = Order { days, seed: seed.unwrap_or_else(random_seed), attempt };
        let Some(days) = order.days_due(&mut write).await? else { return Ok((write.view(), None)) };

        let write = write.pause(self);
        let turn = self.app.pools.advances.take(self.party).await;
        let Some(mut db) = write.snapshot().await? else { return order.save_at_once(write, None).await };
        let scene = Scene::read(&mut db, &write.view, order.seed).await?;
        drop(db);
        let outcome = scene.simulate(days, order.seed).await?;
        if !(self.store().has_one_writer() && outcome.has_many_rows()) {
            return order.save_at_once(write, Some(outcome)).await;
        }
        // This goes on even if the caller hangs up, because discarding the staged rows would take one long write.
        let saving = async move {
            let _turn = turn;
            order.save_in_stages(write, outcome).await
        };
        tokio::spawn(saving.in_current_span()).await.map_err(|error| Error::Internal(error.to_string()))?
    }
}
