//! Takes a stable's last import back.

use super::Studbooks;
use crate::app::stables::write::StableWrite;
use crate::app::sync::stable_records::SentAnimal;
use crate::app::{Code, Error, Result, StableRef, StableView, limits};
use crate::domain::ids::AnimalId;
use crate::domain::stable::Animal;
use crate::store;
pub use crate::store::LastImport;

fn refusal(message: &str) -> Error {
    Error::user(Code::Conflict, ["stable"], message)
}

impl StableWrite {
    /// Keeps what it takes to undo the import that this write makes, in place of any earlier one.
    pub(super) async fn note_import(&mut self, added: usize, earlier: Vec<Animal>) -> Result<()> {
        if added + earlier.len() == 0 {
            return Ok(());
        }
        let import = LastImport { revision: self.stable.revision, added, updated: earlier.len() };
        let states = earlier
            .into_iter()
            .map(|animal| (animal.id, serde_json::json!(SentAnimal::from(animal)).to_string()));
        Ok(self.db.save_import(self.stable.id, import, states.collect()).await?)
    }

    /// The animals that the last import updated, as they were before it.
    async fn animals_before_import(&mut self) -> Result<Vec<Animal>> {
        let view = self.view();
        let restore = |(id, state): (AnimalId, String)| {
            let animal =
                serde_json::from_str::<SentAnimal>(&state).ok().and_then(|sent| sent.restored(id, &view));
            animal.ok_or_else(|| store::Error::Corrupt(format!("the earlier state of animal {id}")).into())
        };
        self.db.states_before_import(self.stable.id).await?.into_iter().map(restore).collect()
    }
}

impl Studbooks<'_> {
    /// `None` if there was none, or it has been taken back. Only the owner is told.
    pub async fn last_import(&self, view: &StableView) -> Result<Option<LastImport>> {
        Ok(self
            .store()
            .read()
            .await?
            .last_import(view.stable.id)
            .await?
            .filter(|_| self.may_write(&view.stable)))
    }

    /// Removes the animals that the last import added, and puts back those that it updated. With a `seen_revision`,
    /// it refuses if the last import is another than the one of that revision.
    pub async fn undo_import(
        &self,
        stable: StableRef<'_>,
        seen_revision: Option<i64>,
    ) -> Result<(StableView, LastImport)> {
        let mut write = self.stables().begin_on(stable).await?;
        let id = write.stable.id;
        let none =
            || Error::user(Code::NotFound, ["stable"], "the stable has no import that can be taken back");
        let import = write.db.last_import(id).await?.ok_or_else(none)?;
        if seen_revision.is_some_and(|seen| seen != import.revision) {
            return Err(refusal("there has been another import since; look at that one first"));
        } else if write.db.count_of_revision(id, import.revision).await? != import.added + import.updated {
            return Err(refusal(
                "the import cannot be taken back, because one of its animals has been changed since",
            ));
        } else if write.db.has_built_on(id, import.revision).await? {
            return Err(refusal(
                "the import cannot be taken back, because a later animal, birth or saved plan may rest on it",
            ));
        }
        let mut earlier = write.animals_before_import().await?;
        let mut former_parents = Vec::from_iter(earlier.iter().flat_map(|animal| animal.parents.known()));
        former_parents.sort_unstable();
        former_parents.dedup();
        let moved = Vec::from_iter(earlier.iter().map(|animal| animal.id));
        if write.db.tags(&former_parents).await?.len() < former_parents.len()
            || !write.try_inbreeding(&mut earlier, &moved).await?.is_empty()
        {
            return Err(refusal(
                "the import cannot be taken back, because a parent that it replaced has been changed since",
            ));
        }
        for animals in earlier.chunks_mut(limits::ANIMALS_PER_ADD) {
            write.save(animals).await?;
        }
        write.db.remove_animals_of_revision(&write.stable, import.revision).await?;
        write.db.forget_import(id).await?;
        let view = write.view();
        write.commit().await?;
        Ok((view, import))
    }
}
