//! Keeps the stored inbreeding true when animals are added, or get other parents.

use foldhash::HashSet;

use super::herds::looped;
use super::lineage::out_of_time;
use crate::app::stables::write::StableWrite;
use crate::app::{Result, compute, limits};
use crate::domain::ids::{AnimalId, StableId};
use crate::domain::pedigree::{Direction, Kin, Lineage, Link};
use crate::domain::stable::{Animal, Parents};
use crate::store::Reader;

/// A smaller change of a coefficient is only rounding.
const NOTICEABLE: f64 = 1e-15;

/// Each loop lists its animals from child to parent.
pub(super) type Loops = Vec<Vec<AnimalId>>;

/// The stored links of the descendants of `moved`, and of all their ancestors and those of `animals`.
async fn links_around(
    db: &mut Reader,
    stable: StableId,
    animals: &[AnimalId],
    moved: &[AnimalId],
) -> Result<Vec<Link>> {
    if let Some(descendants) = db.links(moved, Direction::Descendants, None).await? {
        let roots: Vec<AnimalId> =
            descendants.iter().map(|link| link.id).chain(animals.iter().copied()).collect();
        if let Some(links) = db.links(&roots, Direction::Ancestors, None).await? {
            return Ok(links);
        }
    }
    Ok(db.members_since(stable, 0).await?.into_iter().map(|(link, _)| link).collect())
}

/// At least these animals and their ancestors. It needs a snapshot or the stable's lock.
pub(in crate::app) async fn ancestry(db: &mut Reader, stable: StableId, animals: &[AnimalId]) -> Result<Kin> {
    let links = links_around(db, stable, animals, &[]).await?;
    compute::blocking(|| Lineage::new(links).map(|lineage| Kin::new(&lineage)))
        .await?
        .map_err(|_| looped(stable))
}

/// Sets the inbreeding of `animals`, and gives the new values of the stored animals for which it changes.
/// It gives the loops instead if they would make any.
async fn work_out(
    db: &mut Reader,
    stable: StableId,
    animals: &mut [Animal],
    moved: &[AnimalId],
) -> Result<std::result::Result<Vec<(AnimalId, f64)>, Loops>> {
    let given: HashSet<AnimalId> = animals.iter().map(|animal| animal.id).collect();
    let parents = animals.iter().flat_map(|animal| animal.parents.known());
    let parents: HashSet<AnimalId> = parents.filter(|parent| !given.contains(parent)).collect();
    let mut stored = links_around(db, stable, &Vec::from_iter(parents), moved).await?;
    stored.retain(|link| !given.contains(&link.id));

    let link = |animal: &Animal| Link { id: animal.id, parents: animal.parents, inbreeding: None };
    let links = animals.iter().map(link).chain(stored.iter().copied()).collect();
    let moved = moved.to_vec();
    let job =
        move |deadline: &_| Ok(Lineage::new(links)?.forgetting_descendants_of(&moved).completed(deadline));
    let lineage = match compute::at_once(limits::HERD_TIME, job).await? {
        Ok(lineage) => lineage.ok_or_else(out_of_time)?,
        Err(loops) => return Ok(Err(loops)),
    };
    let now = |id| lineage.position(id).map_or(0.0, |animal| lineage.inbreeding(animal));
    animals.iter_mut().for_each(|animal| animal.inbreeding = now(animal.id));
    stored.retain(|link| link.inbreeding.is_none_or(|old| (old - now(link.id)).abs() > NOTICEABLE));
    Ok(Ok(stored.iter().map(|link| (link.id, now(link.id))).collect()))
}

/// Sets the inbreeding of newborn animals, which changes no other's. It needs a snapshot or the stable's lock.
pub(in crate::app) async fn work_out_for_newborn(
    db: &mut Reader,
    stable: StableId,
    born: &mut [Animal],
) -> Result<()> {
    work_out(db, stable, born, &[]).await?.map(drop).map_err(|_| looped(stable))
}

impl StableWrite {
    /// Sets the inbreeding of `animals`, which are about to be saved, and stores what changes for others.
    /// `moved` are those among them that are stored with other parents. Gives the loops that they would make.
    pub async fn try_inbreeding(&mut self, animals: &mut [Animal], moved: &[AnimalId]) -> Result<Loops> {
        match work_out(&mut self.db, self.stable.id, animals, moved).await? {
            Ok(changes) => Ok(self.db.set_inbreeding(&changes).await.map(|()| Loops::new())?),
            Err(loops) => Ok(loops),
        }
    }

    /// Sets the inbreeding of one litter, from the herd in memory if that has its parents. This write must not have
    /// changed anybody's parents.
    pub async fn work_out_for_litter(&mut self, young: &mut [Animal]) -> Result<()> {
        let Some(Parents { sire: Some(sire), dam: Some(dam) }) = young.first().map(|child| child.parents)
        else {
            return Ok(());
        };
        let at_hand = self.herds.before_write(&self.stable).and_then(|herd| {
            let pair = [herd.lineage.position(sire)?, herd.lineage.position(dam)?];
            Some((herd, pair))
        });
        let kinship = match at_hand {
            Some((herd, pair)) => compute::blocking(move || herd.lineage.kinship_between(pair)).await?,
            None => {
                let links = links_around(&mut self.db, self.stable.id, &[sire, dam], &[]).await?;
                self.herds.note_walk(self.stable.id, links.len());
                let kinship = move || {
                    let lineage = Lineage::new(links).ok()?;
                    let pair = lineage.position(sire).zip(lineage.position(dam));
                    // A parent that is not stored yet has just been caught, and is a founder.
                    Some(pair.map_or(0.0, |pair| lineage.kinship_between(pair.into())))
                };
                compute::blocking(kinship).await?.ok_or_else(|| looped(self.stable.id))?
            }
        };
        young.iter_mut().for_each(|child| child.inbreeding = kinship);
        Ok(())
    }

    /// As [`Self::try_inbreeding`], where loops have been ruled out.
    pub async fn work_out_inbreeding(&mut self, animals: &mut [Animal], moved: &[AnimalId]) -> Result<()> {
        let loops = self.try_inbreeding(animals, moved).await?;
        if loops.is_empty() { Ok(()) } else { Err(looped(self.stable.id)) }
    }
}
