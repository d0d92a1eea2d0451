//! A transaction on one stable.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::Stables;
use super::locks::StableTurn;
use crate::app::pedigrees::herds;
use crate::app::{App, Code, Error, Result, StableView, limits};
use crate::domain::game::Game;
use crate::domain::ids::{AccountId, AnimalId, StableId};
use crate::domain::stable::{Animal, Stable, Traits};
use crate::store::{Store, StoredAnimal, Transaction};

const LOADED_AT_ONCE: usize = 10_000;
/// From this many new animals on, the database's idea of a stable's size is out of date.
const MANY_ANIMALS: usize = 1_000;

/// Holds the stable's lock, so what it reads stays true. Dropping it undoes everything.
pub(in crate::app) struct StableWrite {
    pub db: Transaction,
    /// With the revision that this transaction stamps on what it changes.
    pub stable: Stable,
    pub game: Arc<Game>,
    /// How many animals its owner may have.
    pub most_animals: Option<usize>,
    pub herds: herds::Cache,
    /// `None` for a stable that this write creates, which nobody else can know of yet.
    pub(super) turn: Option<StableTurn>,
}

/// An idempotency key, with a fingerprint of the request that it came with.
pub(in crate::app) struct Attempt {
    key: String,
    fingerprint: String,
}

impl Attempt {
    /// Fingerprints are stored. So that they stay the same, what is added to a request's type later
    /// must not be serialised while it has its default.
    pub fn new(key: Option<&str>, request: &impl Serialize) -> Result<Option<Self>> {
        let Some(key) = key else { return Ok(None) };
        if key.is_empty() || key.len() > limits::IDEMPOTENCY_KEY_BYTES || key.contains('\0') {
            let rule = format!("an idempotency key is 1 to {} bytes of text", limits::IDEMPOTENCY_KEY_BYTES);
            return Err(Error::user(Code::Invalid, ["idempotencyKey"], rule));
        }
        let digest = Sha256::digest(serde_json::json!(request).to_string());
        Ok(Some(Self { key: key.into(), fingerprint: hex::encode(digest) }))
    }
}

fn key_conflict() -> Error {
    Error::user(Code::Conflict, ["idempotencyKey"], "this idempotency key was already used with other input")
}

/// The error for a repeat whose first answer can no longer be given.
pub(in crate::app) fn first_answer_is_gone() -> Error {
    let message = "this request was carried out before, and what it made has since been removed";
    Error::user(Code::Conflict, ["idempotencyKey"], message)
}

pub(in crate::app) fn stable_is_gone() -> Error {
    Error::user(Code::NotFound, [], "the stable has just been deleted")
}

pub(super) fn not_yours() -> Error {
    Error::user(Code::Forbidden, [], "only its owner may change a stable")
}

impl App {
    /// Starts a transaction and locks the stable. Unlike [`Stables::begin`], this allows writes to a
    /// read-only mirror and does not enforce the owner's limit on animals.
    pub(in crate::app) async fn begin(&self, account: AccountId, stable: StableId) -> Result<StableWrite> {
        self.begin_with(&self.store, account, stable).await
    }

    async fn begin_with(&self, store: &Store, account: AccountId, stable: StableId) -> Result<StableWrite> {
        let turn = self.stable_locks.take(account, stable).await?;
        let mut write = self.lock_stable(store, account, stable).await?;
        write.turn = Some(turn);
        write.discard_staged_rows().await?;
        Ok(write)
    }

    /// For a caller that has the stable's turn. Any staged rows count as part of the write, unless it discards them.
    pub(super) async fn lock_stable(
        &self,
        store: &Store,
        account: AccountId,
        stable: StableId,
    ) -> Result<StableWrite> {
        let mut db = store.write().await?;
        db.lock_stable(account, stable).await?;
        let (stable, head) = db.stables(account, &[stable]).await?.pop().ok_or_else(stable_is_gone)?;
        if stable.account != account {
            return Err(not_yours());
        }
        Ok(StableWrite {
            db,
            stable,
            game: self.game_at(head).await?,
            most_animals: None,
            herds: herds::Cache::clone(&self.herds),
            turn: None,
        })
    }
}

impl Stables<'_> {
    pub(in crate::app) async fn begin(&self, stable: StableId) -> Result<StableWrite> {
        let write = self.begin_anywhere(stable).await?;
        write.check_is_home()?;
        Ok(write)
    }

    /// Unlike [`Self::begin`], this allows writes to a read-only mirror.
    pub(in crate::app) async fn begin_anywhere(&self, stable: StableId) -> Result<StableWrite> {
        Ok(StableWrite {
            most_animals: self.quota().animals,
            ..self.app.begin_with(self.store(), self.writer()?, stable).await?
        })
    }
}

impl StableWrite {
    pub(super) fn check_is_home(&self) -> Result<()> {
        let message = "this stable is a read-only mirror; change it at its home, or move its home here";
        if self.stable.home.is_none() { Ok(()) } else { Err(Error::user(Code::Forbidden, [], message)) }
    }

    pub async fn discard_staged_rows(&mut self) -> Result<()> {
        Ok(self.db.discard_staged_rows(&self.stable).await?)
    }

    /// The ids that this attempt made, if it is a repeat.
    pub async fn earlier_answer<T: From<Uuid>>(
        &mut self,
        attempt: Option<&Attempt>,
    ) -> Result<Option<Vec<T>>> {
        let Some(attempt) = attempt else { return Ok(None) };
        match self.db.answer_for_key(self.stable.account, &attempt.key).await? {
            Some((fingerprint, _)) if fingerprint != attempt.fingerprint => Err(key_conflict()),
            earlier => Ok(earlier.map(|(_, answer)| answer.into_iter().map(T::from).collect())),
        }
    }

    pub fn view(&self) -> StableView {
        StableView { stable: self.stable.clone(), game: self.game.clone() }
    }

    pub async fn commit(mut self) -> Result<()> {
        self.db.add_revisions(self.stable.id, &[(self.stable.revision, Uuid::new_v4())]).await?;
        Ok(self.db.commit().await?)
    }

    pub async fn commit_answer<T: Copy + Into<Uuid>>(
        mut self,
        attempt: Option<&Attempt>,
        answer: &[T],
    ) -> Result<()> {
        let answer: Vec<Uuid> = answer.iter().map(|&id| id.into()).collect();
        if let Some(Attempt { key, fingerprint }) = attempt
            && !self.db.save_key(&self.stable, key, fingerprint, &answer).await?
        {
            return Err(key_conflict());
        }
        self.commit().await
    }

    pub fn with_game(&self, stored: Vec<StoredAnimal>) -> Result<Vec<Animal>> {
        Ok(StoredAnimal::into_animals(stored, &self.game)?)
    }

    pub async fn animals(&mut self, ids: &[AnimalId]) -> Result<Vec<Animal>> {
        let stored = self.db.animals_within(&self.stable, ids).await?;
        self.with_game(stored)
    }

    /// Reads again, under the lock, an animal that the input's `field` named.
    pub async fn animal(&mut self, id: AnimalId, field: &str) -> Result<Animal> {
        let gone = || Error::user(Code::NotFound, [field], "the animal has just been removed");
        self.animals(&[id]).await?.pop().ok_or_else(gone)
    }

    pub async fn animals_tagged(&mut self, tags: &[&str]) -> Result<Vec<Animal>> {
        let stored = self.db.animals_tagged(self.stable.account, self.stable.id, tags).await?;
        self.with_game(stored)
    }

    pub fn new_animal(&self, tag: String, traits: Traits) -> Animal {
        Animal::new(&self.stable, &self.game, tag, traits)
    }

    /// Refuses so many new animals if they would take the owner past their quota.
    pub async fn check_room(&mut self, count: usize) -> Result<()> {
        self.check_quota(count, 0).await
    }

    /// As [`Self::check_room`], for new animals that have been staged.
    pub async fn check_room_for_staged(&mut self, count: usize) -> Result<()> {
        self.check_quota(count, count).await
    }

    async fn check_quota(&mut self, count: usize, saved_already: usize) -> Result<()> {
        let Some(most) = self.most_animals.filter(|_| count > 0) else { return Ok(()) };
        // Writes to the owner's other stables would otherwise each count without the others' animals.
        self.db.lock_account(self.stable.account).await?;
        let owned = self.db.animals_owned(self.stable.account).await?.saturating_sub(saved_already);
        let message = || {
            format!(
                "a member keeps at most {most} animals here, living or not; you have {owned}, and this would add {count}"
            )
        };
        if owned + count <= most { Ok(()) } else { Err(Error::user(Code::Limit, [], message())) }
    }

    /// Saves new animals, however many, and tells `progress` how many are done.
    pub async fn load(&mut self, animals: &[Animal], progress: impl Fn(usize)) -> Result<()> {
        self.check_room(animals.len()).await?;
        for (batch, animals) in animals.chunks(LOADED_AT_ONCE).enumerate() {
            progress(batch * LOADED_AT_ONCE);
            self.db.load_animals(animals).await?;
        }
        if animals.len() >= MANY_ANIMALS {
            self.db.update_statistics().await?;
        }
        Ok(())
    }

    /// Stamps animals with this revision, and saves them.
    pub async fn save(&mut self, animals: &mut [Animal]) -> Result<()> {
        animals.iter_mut().for_each(|animal| animal.revision = self.stable.revision);
        Ok(self.db.save_animals(animals).await?)
    }

    /// The next numbers that are neither tags in the stable nor `reserved`.
    pub async fn fresh_tags(&mut self, count: usize, reserved: &HashSet<&str>) -> Result<Vec<String>> {
        let mut tags = Vec::new();
        let mut spare = 0;
        while tags.len() < count {
            let numbers =
                self.db.take_tag_numbers(self.stable.id, (count - tags.len()) as u32 + spare).await?;
            let offered: Vec<String> = numbers.map(|number| number.to_string()).collect();
            let taken = self.animals_tagged(&offered.iter().map(String::as_str).collect::<Vec<_>>()).await?;
            let taken: HashSet<String> = taken.into_iter().map(|animal| animal.tag).collect();
            let before = tags.len();
            tags.extend(
                offered.into_iter().filter(|tag| !taken.contains(tag) && !reserved.contains(tag.as_str())),
            );
            // Long runs of numbers that the owner has used are skipped in ever larger strides.
            spare = if tags.len() == before { (2 * spare + 1).min(4_000) } else { 0 };
        }
        tags.truncate(count);
        Ok(tags)
    }

    pub async fn fresh_tag(&mut self) -> Result<String> {
        Ok(self.fresh_tags(1, &HashSet::new()).await?.concat())
    }
}
