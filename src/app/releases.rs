//! Taking several animals out of a stable at once.

use uuid::Uuid;

use super::error::Mistakes;
use super::{Code, Result, Session, StableView, births, limits};
use crate::model::{Animal, Removable, Status};

#[derive(Default)]
pub struct Released {
    pub removed: Vec<Animal>,
    /// Parents, which stay in the pedigree.
    pub retired: Vec<Animal>,
}

impl Session {
    /// Removes the animals that are no parents and retires those that are: all of them or none.
    pub async fn release_animals(&self, stable: &StableView, ids: &[Uuid]) -> Result<Released> {
        let mut write = self.begin(stable.stable.id).await?;
        let (mut released, mut mistakes) = (Released::default(), Mistakes::default());
        let mut ids = mistakes.at_most("animals", ids, limits::LIST_ITEMS).to_vec();
        ids.sort();
        ids.dedup();
        for id in ids {
            let animal = write.animal(id, "animals").await?;
            if !write.has_bred(id).await? {
                released.removed.push(animal);
            } else if let Some(absence) = births::absence(&animal) {
                mistakes.note(Code::Conflict, "animals", format!("{absence}, and stays in the pedigree"));
            } else {
                released.retired.push(Animal { status: Status::Dead, ..animal });
            }
        }
        mistakes.check()?;
        for animal in &released.removed {
            write.db.remove(&write.stable, Removable::Animal, animal.id).await?;
        }
        write.save(&mut released.retired).await?;
        write.commit().await?;
        Ok(released)
    }
}
