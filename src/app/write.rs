//! A transaction on one stable.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{App, Code, Error, Result, Session, StableView, limits};
use crate::model::{Animal, Game, Stable, Traits};
use crate::store::{Db, StoredAnimal};

const LOADED_AT_ONCE: usize = 10_000;
/// From this many new animals on, the database's idea of a stable's size is out of date.
const MANY_ANIMALS: usize = 1_000;

/// Holds the stable's lock, so what it reads stays true. Dropping it undoes everything.
pub(super) struct StableWrite {
    pub db: Db,
    /// With the revision that this transaction stamps on what it changes.
    pub stable: Stable,
    pub game: Arc<Game>,
    /// How many animals its owner may have.
    pub most_animals: Option<usize>,
}

/// An idempotency key, with a fingerprint of the request that it came with.
pub(super) struct Attempt {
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
pub(super) fn first_answer_is_gone() -> Error {
    let message = "this request was carried out before, and what it made has since been removed";
    Error::user(Code::Conflict, ["idempotencyKey"], message)
}

pub(super) fn stable_is_gone() -> Error {
    Error::user(Code::NotFound, [], "the stable has just been deleted")
}

pub(super) fn not_yours() -> Error {
    Error::user(Code::Forbidden, [], "only its owner may change a stable")
}

impl App {
    /// Also on a mirror, and with no quota.
    pub(super) async fn begin(&self, account: Uuid, stable: Uuid) -> Result<StableWrite> {
        let mut db = self.store.write().await?;
        db.lock_stable(account, stable).await?;
        let (stable, head) = db.stables(account, &[stable]).await?.pop().ok_or_else(stable_is_gone)?;
        if stable.account != account {
            return Err(not_yours());
        }
        Ok(StableWrite { db, stable, game: self.game_at(head).await?, most_animals: None })
    }
}

impl Session {
    pub(super) async fn begin(&self, stable: Uuid) -> Result<StableWrite> {
        let write = self.begin_anywhere(stable).await?;
        if write.stable.home.is_some() {
            let message = "this stable is a read-only mirror; change it at its home, or move its home here";
            return Err(Error::user(Code::Forbidden, [], message));
        }
        Ok(write)
    }

    /// Also on a mirror.
    pub(super) async fn begin_anywhere(&self, stable: Uuid) -> Result<StableWrite> {
        Ok(StableWrite {
            most_animals: self.quota().animals,
            ..self.app.begin(self.writer()?, stable).await?
        })
    }
}

impl StableWrite {
    /// The ids that this attempt made, if it is a repeat.
    pub async fn earlier_answer(&mut self, attempt: Option<&Attempt>) -> Result<Option<Vec<Uuid>>> {
        let Some(attempt) = attempt else { return Ok(None) };
        match self.db.answer_for_key(self.stable.account, &attempt.key).await? {
            Some((fingerprint, _)) if fingerprint != attempt.fingerprint => Err(key_conflict()),
            earlier => Ok(earlier.map(|(_, answer)| answer)),
        }
    }

    pub fn view(&self) -> StableView {
        StableView { stable: self.stable.clone(), game: self.game.clone() }
    }

    pub async fn commit(mut self) -> Result<()> {
        self.db.add_revisions(self.stable.id, &[(self.stable.revision, Uuid::new_v4())]).await?;
        Ok(self.db.commit().await?)
    }

    pub async fn commit_answer(mut self, attempt: Option<&Attempt>, answer: &[Uuid]) -> Result<()> {
        if let Some(Attempt { key, fingerprint }) = attempt
            && !self.db.save_key(&self.stable, key, fingerprint, answer).await?
        {
            return Err(key_conflict());
        }
        self.commit().await
    }

    pub fn with_game(&self, stored: Vec<StoredAnimal>) -> Result<Vec<Animal>> {
        Ok(StoredAnimal::into_animals(stored, &self.game)?)
    }

    pub async fn animals(&mut self, ids: &[Uuid]) -> Result<Vec<Animal>> {
        let stored = self.db.animals_within(&self.stable, ids).await?;
        self.with_game(stored)
    }

    /// Reads again, under the lock, an animal that the input's `field` named.
    pub async fn animal(&mut self, id: Uuid, field: &str) -> Result<Animal> {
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
        let Some(most) = self.most_animals.filter(|_| count > 0) else { return Ok(()) };
        let owned = self.db.animals_owned(self.stable.account).await?;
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
