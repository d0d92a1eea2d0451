//! Questions about a whole stable, answered from a copy of its pedigree in memory.

use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use uuid::Uuid;

use super::error::Mistakes;
use super::write::stable_is_gone;
use super::{Error, Result, Session, compute, limits};
use crate::breeding::{self, CLOSE_KIN, individual};
use crate::model::{Animal, Caste, Game, Status, Traits};
use crate::pedigree::{Herd, Member, Pool};
use crate::store;

/// About 130 bytes each.
const MAX_CACHED_ANIMALS: usize = 3_000_000;
const MAX_CACHED_HERDS: usize = 1_000;

/// A stable's incarnation and revision.
type Version = (i64, i64);

/// A herd and its stable's version. Of callers that need a newer one, one reads it, and the others wait.
type Slot = Arc<tokio::sync::Mutex<Option<(Version, Arc<Herd>)>>>;

/// By stable, with their sizes, and the least recently used first.
#[derive(Default)]
pub struct Cache(Mutex<IndexMap<Uuid, (Slot, usize)>>);

impl Cache {
    /// The herd of a stable as it was last read, with that version, unless it is being read now.
    fn last_read(&self, stable: Uuid) -> Option<(Version, Arc<Herd>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&stable)?.0.try_lock().ok()?.clone()
    }

    /// Marks a stable's slot as just used, and makes room for a herd of `size`.
    fn slot(&self, stable: Uuid, size: Option<usize>) -> Slot {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (slot, old_size) = slots.shift_remove(&stable).unwrap_or_default();
        let size = size.unwrap_or(old_size);
        let mut total = size + slots.values().map(|(_, size)| size).sum::<usize>();
        while (total > MAX_CACHED_ANIMALS || slots.len() >= MAX_CACHED_HERDS)
            && let Some((_, (_, dropped))) = slots.shift_remove_index(0)
        {
            total -= dropped;
        }
        slots.insert(stable, (slot.clone(), size));
        slot
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MateRanking {
    OffspringInbreeding,
    MeanKinship,
}

#[derive(Debug, Clone, Copy)]
pub struct MateQuery {
    pub pool: Pool,
    pub ranking: MateRanking,
    /// Of the offspring.
    pub max_inbreeding: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Mate {
    pub id: Uuid,
    pub offspring_inbreeding: f64,
    pub mean_kinship: f64,
}

/// So that two sums that differ only by rounding tie, and a cap of 0.0625 lets first cousins pass.
fn rounded(coefficient: f64) -> u64 {
    (coefficient * 1e13).round() as u64
}

fn traits(game: &Game, member: &Member) -> Option<Traits> {
    let species = game.species_with_id(member.species)?;
    let caste = member.caste.as_ref().and_then(|name| game.book.caste_named(species, member.sex, name));
    Some(Traits { level: member.level, caste, ..Traits::new(species, member.sex) })
}

fn mates(herd: &Herd, animal: &Animal, today: i64, query: MateQuery) -> Option<Vec<Mate>> {
    let is_adult =
        |caste: Option<&Caste>, birth_day| caste.is_none_or(|it| individual::is_adult(it, birth_day, today));
    let is_ready = animal.status == Status::Active && is_adult(animal.caste(), animal.life.birth_day);
    let own = herd.lineage.position(animal.id).filter(|_| is_ready)?;
    let (kinships, means) = (herd.lineage.kinship_with(&[own]), herd.mean_kinships(query.pool)?);
    let (game, speaks, mut verdicts) =
        (&animal.game, animal.caste().is_some_and(|it| it.speaks), FxHashMap::default());
    let mut can_breed = |other: u32, member: &Member| {
        let verdict = verdicts
            .entry((member.species, member.sex, member.level, member.caste.clone()))
            .or_insert_with(|| {
                let mate = traits(game, member)
                    .filter(|it| breeding::obstacles(&game.book, &animal.traits, it).is_empty());
                mate.map(|mate| game.book.caste(&mate))
            });
        verdict.is_some_and(|caste| is_adult(caste, member.birth_day))
            && !(speaks && kinships[other as usize] >= CLOSE_KIN)
    };
    let mut mates: Vec<Mate> = (herd.members(query.pool))
        .filter(|&(other, member)| other != own && can_breed(other, member))
        .map(|(other, _)| Mate {
            id: herd.lineage.id(other),
            offspring_inbreeding: kinships[other as usize],
            mean_kinship: means[other as usize],
        })
        .filter(|mate| {
            query.max_inbreeding.is_none_or(|cap| rounded(mate.offspring_inbreeding) <= rounded(cap))
        })
        .collect();
    mates.sort_by_cached_key(|mate| match query.ranking {
        MateRanking::OffspringInbreeding => [mate.offspring_inbreeding, mate.mean_kinship].map(rounded),
        MateRanking::MeanKinship => [mate.mean_kinship, mate.offspring_inbreeding].map(rounded),
    });
    Some(mates)
}

pub(super) fn looped(stable: Uuid) -> Error {
    store::Error::Corrupt(format!("a loop in the pedigree of stable {stable}")).into()
}

impl Session {
    /// The herd as it is now. Only what has changed since it was last asked for is read.
    pub async fn herd(&self, stable: Uuid) -> Result<Arc<Herd>> {
        let slot = self.app.herds.slot(stable, None);
        let mut kept = slot.lock().await;
        let mut db = self.app.store.snapshot().await?;
        let (now, _) = db.stables(self.reader(), &[stable]).await?.pop().ok_or_else(stable_is_gone)?;
        let version = (now.incarnation, now.revision);
        let updated = match kept.clone() {
            Some((since, herd)) if since == version => return Ok(herd),
            Some(((incarnation, since), herd)) if incarnation == now.incarnation && since < now.revision => {
                let changed = db.members_since(stable, since).await?;
                let removed = db.removed_since(stable, since).await?.into_iter().collect();
                compute::blocking(move || herd.updated(changed, &removed)).await?
            }
            _ => None,
        };
        let herd = Arc::new(match updated {
            Some(herd) => herd,
            None => {
                let members = db.members_since(stable, 0).await?;
                compute::blocking(|| Herd::new(members)).await?.ok_or_else(|| looped(stable))?
            }
        });
        *kept = Some((version, herd.clone()));
        self.app.herds.slot(stable, Some(herd.size()));
        Ok(herd)
    }

    /// The herd, if it is in memory as it is now.
    pub(super) async fn herd_at_hand(&self, stable: Uuid) -> Result<Option<Arc<Herd>>> {
        let Some((version, herd)) = self.app.herds.last_read(stable) else { return Ok(None) };
        let now = self.app.store.read().await?.stables(self.reader(), &[stable]).await?.pop();
        Ok(now.filter(|(now, _)| (now.incarnation, now.revision) == version).map(|_| herd))
    }

    /// Answers a question about a herd, off the threads that serve requests.
    pub async fn ask_herd<T: Send + 'static>(
        &self,
        stable: Uuid,
        question: impl FnOnce(&Arc<Herd>) -> T + Send + 'static,
    ) -> Result<T> {
        let herd = self.herd(stable).await?;
        self.compute(limits::LINEAGE_TIME, move |_| question(&herd)).await
    }

    /// The pool's members with their mean kinship to it, the least first.
    pub async fn by_mean_kinship(&self, stable: Uuid, pool: Pool) -> Result<Vec<(Uuid, f64)>> {
        self.ask_herd(stable, move |herd| {
            let means = herd.mean_kinships(pool).unwrap_or_default();
            let mut ranked: Vec<_> =
                herd.members(pool).map(|(it, _)| (herd.lineage.id(it), means[it as usize])).collect();
            ranked.sort_by_key(|&(_, mean)| rounded(mean));
            ranked
        })
        .await
    }

    /// Those of the pool that can breed with an animal now, the best first.
    pub async fn mates(&self, animal: Arc<Animal>, query: MateQuery) -> Result<Vec<Mate>> {
        let mut mistakes = Mistakes::default();
        mistakes.share("maxInbreeding", query.max_inbreeding);
        mistakes.check()?;
        let today = self.existing_stable(&animal.stable.to_string()).await?.stable.day;
        self.ask_herd(animal.stable, move |herd| mates(herd, &animal, today, query).unwrap_or_default()).await
    }
}
