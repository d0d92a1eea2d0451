//! Gathers the reads that one level of a query makes into one statement.
//!
//! Only a query reads ahead, so a field after a mutation sees that mutation.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_graphql::Result;
use async_graphql::dataloader::{self, DataLoader};
use async_graphql::runtime::{Timer, TokioSpawner};
use futures_util::future::BoxFuture;
use uuid::Uuid;

use crate::app::{self, Session, StableView};
use crate::model::{Animal, Birth, Brood};
use crate::pedigree::{Direction, Lineage, Pool};

pub struct Loader(DataLoader<Batches>, Mutex<HashMap<Uuid, Arc<Animal>>>);

/// A level's fields are all started in one poll, so a batch is whole once other tasks have had their turn.
/// A real timer would add a millisecond or two to every level.
struct NextTurn;

impl Timer for NextTurn {
    fn delay(&self, _: Duration) -> BoxFuture<'static, ()> {
        Box::pin(tokio::task::yield_now())
    }
}

struct Batches(Session);

type Loaded<Key, Value> = std::result::Result<HashMap<Key, Value>, Arc<app::Error>>;

macro_rules! loads {
    ($key:ident => $value:ty, |$session:ident, $ids:ident| $pairs:expr) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        struct $key(Uuid);

        #[async_graphql::async_trait::async_trait]
        impl dataloader::Loader<$key> for Batches {
            type Value = $value;
            type Error = Arc<app::Error>;

            async fn load(&self, keys: &[$key]) -> Loaded<$key, $value> {
                let ($session, $ids) = (&self.0, keys.iter().map(|key| key.0).collect::<Vec<_>>());
                Ok($pairs.into_iter().map(|(id, value)| ($key(id), value)).collect())
            }
        }
    };
}

loads!(AnimalId => Arc<Animal>, |session, ids| {
    session.animals_with_ids(&ids).await?.into_iter().map(|animal| (animal.id, Arc::new(animal)))
});
loads!(BirthId => Birth, |session, ids| {
    session.births_with_ids(&ids).await?.into_iter().map(|birth| (birth.id, birth))
});
loads!(BroodId => Brood, |session, ids| {
session.broods_with_ids(&ids).await?.into_iter().map(|brood| (brood.id, brood))
});
loads!(StableId => StableView, |session, ids| {
    session.stables_with_ids(&ids).await?.into_iter().map(|view| (view.stable.id, view))
});
loads!(OffspringOf => Vec<Arc<Animal>>, |session, ids| {
    let mut litters: HashMap<Uuid, Vec<Arc<Animal>>> = HashMap::new();
    for animal in session.offspring(&ids).await? {
        litters.entry(animal.birth.unwrap_or_default()).or_default().push(Arc::new(animal));
    }
    litters
});

/// An animal; and its stable, and which way and how far to go from it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LineageOf(Uuid, (Uuid, Direction, Option<u32>));

#[async_graphql::async_trait::async_trait]
impl dataloader::Loader<LineageOf> for Batches {
    type Value = Arc<Lineage>;
    type Error = Arc<app::Error>;

    async fn load(&self, keys: &[LineageOf]) -> Loaded<LineageOf, Arc<Lineage>> {
        let mut animals_by_reach: HashMap<_, Vec<Uuid>> = HashMap::new();
        keys.iter().for_each(|key| animals_by_reach.entry(key.1).or_default().push(key.0));
        let mut loaded = HashMap::new();
        for (reach @ (stable, direction, generations), animals) in animals_by_reach {
            let lineage = self.0.lineage(stable, &animals, direction, generations).await?;
            loaded.extend(animals.into_iter().map(|animal| (LineageOf(animal, reach), lineage.clone())));
        }
        Ok(loaded)
    }
}

/// An animal; and its stable, and those to compare it with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MeanKinshipOf(Uuid, (Uuid, Pool));

#[async_graphql::async_trait::async_trait]
impl dataloader::Loader<MeanKinshipOf> for Batches {
    type Value = f64;
    type Error = Arc<app::Error>;

    async fn load(&self, keys: &[MeanKinshipOf]) -> Loaded<MeanKinshipOf, f64> {
        let mut loaded = HashMap::new();
        for group @ (stable, pool) in keys.iter().map(|key| key.1).collect::<HashSet<_>>() {
            let (herd, means) =
                self.0.ask_herd(stable, move |herd| (herd.clone(), herd.mean_kinships(pool))).await?;
            let mean =
                |key: &MeanKinshipOf| Some((*key, means.as_ref()?[herd.lineage.position(key.0)? as usize]));
            loaded.extend(keys.iter().filter(|key| key.1 == group).filter_map(mean));
        }
        Ok(loaded)
    }
}

/// An animal, and its stable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BroodOf(Uuid, Uuid);

#[async_graphql::async_trait::async_trait]
impl dataloader::Loader<BroodOf> for Batches {
    type Value = Brood;
    type Error = Arc<app::Error>;

    async fn load(&self, keys: &[BroodOf]) -> Loaded<BroodOf, Brood> {
        let mut loaded = HashMap::new();
        for stable in keys.iter().map(|key| key.1).collect::<HashSet<_>>() {
            let animals: Vec<Uuid> = keys.iter().filter(|key| key.1 == stable).map(|key| key.0).collect();
            for brood in self.0.broods_of(stable, &animals).await? {
                loaded.extend(
                    [brood.mother, brood.carrier].map(|animal| (BroodOf(animal, stable), brood.clone())),
                );
            }
        }
        Ok(loaded)
    }
}

impl Loader {
    pub fn new(session: Session) -> Self {
        Self(DataLoader::new(Batches(session), TokioSpawner::current(), NextTurn), Mutex::default())
    }

    fn read_ahead(&self) -> MutexGuard<'_, HashMap<Uuid, Arc<Animal>>> {
        self.1.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps animals that the query is going to ask for, and gives the one with the id.
    pub fn keep(&self, id: Uuid, animals: Vec<Animal>) -> Option<Arc<Animal>> {
        let mut kept = self.read_ahead();
        kept.extend(animals.into_iter().map(|animal| (animal.id, Arc::new(animal))));
        kept.get(&id).cloned()
    }

    pub async fn animal(&self, id: Option<Uuid>) -> Result<Option<Arc<Animal>>> {
        let Some(id) = id else { return Ok(None) };
        let kept = self.read_ahead().get(&id).cloned();
        if kept.is_some() { Ok(kept) } else { Ok(self.0.load_one(AnimalId(id)).await?) }
    }

    /// In the order of `ids`, less those that have just been removed.
    pub async fn animals(&self, ids: impl IntoIterator<Item = Uuid>) -> Result<Vec<Arc<Animal>>> {
        let keys: Vec<AnimalId> = ids.into_iter().map(AnimalId).collect();
        let found = self.0.load_many(keys.iter().copied()).await?;
        Ok(keys.iter().filter_map(|key| found.get(key).cloned()).collect())
    }

    pub async fn birth(&self, id: Option<Uuid>) -> Result<Option<Birth>> {
        Ok(self.0.load_many(id.map(BirthId)).await?.into_values().next())
    }

    pub async fn brood(&self, id: Option<Uuid>) -> Result<Option<Brood>> {
        Ok(self.0.load_many(id.map(BroodId)).await?.into_values().next())
    }

    pub async fn brood_of(&self, animal: &Animal) -> Result<Option<Brood>> {
        Ok(self.0.load_one(BroodOf(animal.id, animal.stable)).await?)
    }

    pub async fn offspring(&self, birth: Uuid) -> Result<Vec<Arc<Animal>>> {
        Ok(self.0.load_one(OffspringOf(birth)).await?.unwrap_or_default())
    }

    pub async fn stable(&self, id: Uuid) -> Result<StableView> {
        Ok(self.0.load_one(StableId(id)).await?.ok_or("the stable has just been deleted")?)
    }

    /// At least an animal's relatives within `generations`.
    pub async fn lineage(
        &self,
        stable: Uuid,
        animal: Uuid,
        direction: Direction,
        generations: Option<u32>,
    ) -> Result<Arc<Lineage>> {
        Ok(self
            .0
            .load_one(LineageOf(animal, (stable, direction, generations)))
            .await?
            .ok_or("no lineage was read")?)
    }

    pub async fn mean_kinship(&self, animal: &Animal, pool: Pool) -> Result<Option<f64>> {
        Ok(self.0.load_one(MeanKinshipOf(animal.id, (animal.stable, pool))).await?)
    }
}
