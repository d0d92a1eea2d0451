//! Keeps copies of whole stables' pedigrees in memory, and brings them up to date.

use std::sync::{Arc, Mutex, PoisonError};

use moka::policy::EvictionPolicy;

use super::Pedigrees;
use crate::app::stables::write::stable_is_gone;
use crate::app::{Error, Result, compute, limits};
use crate::domain::ids::StableId;
use crate::domain::pedigree::Herd;
use crate::domain::stable::Stable;
use crate::store;

/// After a question that read this many relatives, the next one about that stable brings its herd into memory.
const MANY_RELATIVES: usize = 5_000;
/// An animal takes about 140 bytes.
const MAX_CACHED_ANIMALS: u32 = 3_000_000;
const MAX_CACHED_HERDS: u32 = 1_000;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Version {
    incarnation: i64,
    revision: i64,
}

impl Version {
    fn of(stable: &Stable) -> Self {
        Self { incarnation: stable.incarnation, revision: stable.revision }
    }
}

#[derive(Default)]
struct Slot {
    last_read: Mutex<Option<(Version, Arc<Herd>)>>,
    /// Of the callers that need a newer herd, one reads it, and the others wait. Nobody else takes this lock.
    reading: tokio::sync::Mutex<()>,
}

impl Slot {
    fn last_read(&self) -> Option<(Version, Arc<Herd>)> {
        self.last_read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Whoever takes the herd out can change it where it is, unless a question is still using it.
    fn take(&self) -> Option<Herd> {
        let (_, herd) = self.last_read.lock().unwrap_or_else(PoisonError::into_inner).take()?;
        Some(Arc::unwrap_or_clone(herd))
    }

    fn at(&self, wanted: Version) -> Option<Arc<Herd>> {
        self.last_read().filter(|(version, _)| *version == wanted).map(|(_, herd)| herd)
    }

    /// A least weight bounds the number of herds, and a greatest lets even a huge one be kept by itself.
    fn weight(&self) -> u32 {
        let animals = self.last_read().map_or(0, |(_, herd)| herd.size().try_into().unwrap_or(u32::MAX));
        animals.clamp(MAX_CACHED_ANIMALS / MAX_CACHED_HERDS, MAX_CACHED_ANIMALS)
    }
}

/// The herds that were last asked about.
#[derive(Clone)]
pub struct Cache(moka::sync::Cache<StableId, Arc<Slot>>);

impl Default for Cache {
    fn default() -> Self {
        let slots = moka::sync::Cache::builder().weigher(|_: &StableId, slot: &Arc<Slot>| slot.weight());
        Self(slots.max_capacity(MAX_CACHED_ANIMALS.into()).eviction_policy(EvictionPolicy::lru()).build())
    }
}

impl Cache {
    fn slot(&self, stable: StableId) -> Arc<Slot> {
        self.0.get_with(stable, Arc::default)
    }

    /// Notes how many relatives a question has had to read from the database.
    pub(super) fn note_walk(&self, stable: StableId, relatives: usize) {
        if relatives >= MANY_RELATIVES {
            self.slot(stable);
        }
    }

    /// The herd as it was just before a write that has raised its stable's revision, if it is in memory so.
    pub(super) fn before_write(&self, stable: &Stable) -> Option<Arc<Herd>> {
        self.0.get(&stable.id)?.at(Version { revision: stable.revision - 1, ..Version::of(stable) })
    }

    fn keep(&self, stable: &Stable, slot: &Arc<Slot>, herd: &Arc<Herd>) {
        let newest = (Version::of(stable), Arc::clone(herd));
        *slot.last_read.lock().unwrap_or_else(PoisonError::into_inner) = Some(newest);
        // A slot is weighed when it is inserted, and others make room for it only in the cache's next chores.
        self.0.insert(stable.id, Arc::clone(slot));
        self.0.run_pending_tasks();
    }
}

pub(in crate::app) fn looped(stable: StableId) -> Error {
    store::Error::Corrupt(format!("a loop in the pedigree of stable {stable}")).into()
}

impl Pedigrees<'_> {
    /// The herd as it is now. Only what has changed since it was last asked for is read.
    pub async fn herd(&self, stable: StableId) -> Result<Arc<Herd>> {
        let wanted = self.version_of(stable).await?.ok_or_else(stable_is_gone)?;
        let slot = self.app.herds.slot(stable);
        if let Some(herd) = slot.at(wanted) {
            return Ok(herd);
        }
        let _reading = slot.reading.lock().await;
        if let Some(herd) = slot.at(wanted) {
            return Ok(herd);
        }
        let mut db = self.store().snapshot().await?;
        let (now, _) = db.stables(self.reader(), &[stable]).await?.pop().ok_or_else(stable_is_gone)?;
        let day = now.day;
        let updated = match slot.last_read().map(|(version, _)| version) {
            Some(version) if version == Version::of(&now) => {
                return slot.at(version).ok_or_else(stable_is_gone);
            }
            Some(Version { incarnation, revision: since })
                if incarnation == now.incarnation && since < now.revision =>
            {
                let changed = db.members_since(stable, since).await?;
                let removed = db.removed_since(stable, since).await?.into_iter().collect();
                let slot = Arc::clone(&slot);
                compute::blocking(move || slot.take()?.updated(changed, &removed, day)).await?
            }
            _ => None,
        };
        let herd = Arc::new(match updated {
            Some(herd) => herd,
            None => {
                let members = db.members_since(stable, 0).await?;
                compute::blocking(move || Herd::new(members, day)).await?.ok_or_else(|| looped(stable))?
            }
        });
        self.app.herds.keep(&now, &slot, &herd);
        Ok(herd)
    }

    async fn version_of(&self, stable: StableId) -> Result<Option<Version>> {
        let stored = self.store().read().await?.stables(self.reader(), &[stable]).await?.pop();
        Ok(stored.map(|(stable, _)| Version::of(&stable)))
    }

    /// The herd as it is now, if it has been needed before.
    pub(in crate::app) async fn herd_at_hand(&self, stable: StableId) -> Result<Option<Arc<Herd>>> {
        if self.app.herds.0.contains_key(&stable) { self.herd(stable).await.map(Some) } else { Ok(None) }
    }

    /// Answers a question about a herd, off the threads that serve requests.
    pub async fn ask_herd<T: Send + 'static>(
        &self,
        stable: StableId,
        question: impl FnOnce(&Arc<Herd>) -> T + Send + 'static,
    ) -> Result<T> {
        let herd = self.herd(stable).await?;
        self.compute(limits::LINEAGE_TIME, move |_| question(&herd)).await
    }
}
