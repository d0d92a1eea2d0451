//! Keeps the stored inbreeding true when animals are added, or get other parents.

use rustc_hash::FxHashSet;
use uuid::Uuid;

use super::herds::looped;
use super::lineage::out_of_time;
use super::write::StableWrite;
use super::{Result, compute, limits};
use crate::model::Animal;
use crate::pedigree::{Direction, Kin, Lineage, Link};
use crate::store::Db;

/// Less than this is rounding.
const NOTICEABLE: f64 = 1e-15;

/// Each from child to parent.
pub(super) type Loops = Vec<Vec<Uuid>>;

/// The stored links of the descendants of `moved`, and of all their ancestors and those of `animals`.
async fn links_around(db: &mut Db, stable: Uuid, animals: &[Uuid], moved: &[Uuid]) -> Result<Vec<Link>> {
    if let Some(descendants) = db.links(moved, Direction::Descendants, None).await? {
        let roots: Vec<Uuid> =
            descendants.iter().map(|link| link.id).chain(animals.iter().copied()).collect();
        if let Some(links) = db.links(&roots, Direction::Ancestors, None).await? {
            return Ok(links);
        }
    }
    Ok(db.members_since(stable, 0).await?.into_iter().map(|(link, _)| link).collect())
}

/// At least these animals and their ancestors. It needs a snapshot or the stable's lock.
pub(super) async fn ancestry(db: &mut Db, stable: Uuid, animals: &[Uuid]) -> Result<Kin> {
    let links = links_around(db, stable, animals, &[]).await?;
    compute::blocking(|| Lineage::new(links).map(|lineage| Kin::new(&lineage)))
        .await?
        .map_err(|_| looped(stable))
}

impl StableWrite {
    /// Sets the inbreeding of `animals`, which are about to be saved, and stores what changes for others.
    /// `moved` are those among them that are stored with other parents. Gives the loops that they would make.
    pub async fn try_inbreeding(&mut self, animals: &mut [Animal], moved: &[Uuid]) -> Result<Loops> {
        let given: FxHashSet<Uuid> = animals.iter().map(|animal| animal.id).collect();
        let parents = animals.iter().flat_map(|animal| animal.parents.known());
        let parents: FxHashSet<Uuid> = parents.filter(|parent| !given.contains(parent)).collect();
        let mut stored = links_around(&mut self.db, self.stable.id, &Vec::from_iter(parents), moved).await?;
        stored.retain(|link| !given.contains(&link.id));

        let link = |animal: &Animal| Link { id: animal.id, parents: animal.parents, inbreeding: None };
        let (links, moved) =
            (animals.iter().map(link).chain(stored.iter().copied()).collect(), moved.to_vec());
        let job = move |deadline: &_| {
            Ok(Lineage::new(links)?.forgetting_descendants_of(&moved).completed(deadline))
        };
        let lineage = match compute::at_once(limits::HERD_TIME, job).await? {
            Ok(lineage) => lineage.ok_or_else(out_of_time)?,
            Err(loops) => return Ok(loops),
        };
        let now = |id| lineage.position(id).map_or(0.0, |animal| lineage.inbreeding(animal));
        animals.iter_mut().for_each(|animal| animal.inbreeding = now(animal.id));
        stored.retain(|link| link.inbreeding.is_none_or(|old| (old - now(link.id)).abs() > NOTICEABLE));
        self.db.set_inbreeding(&Vec::from_iter(stored.iter().map(|link| (link.id, now(link.id))))).await?;
        Ok(Loops::new())
    }

    /// As [`Self::try_inbreeding`], where loops have been ruled out.
    pub async fn work_out_inbreeding(&mut self, animals: &mut [Animal], moved: &[Uuid]) -> Result<()> {
        let loops = self.try_inbreeding(animals, moved).await?;
        if loops.is_empty() { Ok(()) } else { Err(looped(self.stable.id)) }
    }
}
