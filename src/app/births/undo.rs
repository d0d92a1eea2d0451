//! Taking a birth back, with all that it changed.

use super::Births;
use crate::app::plans::IfNeeded;
use crate::app::stables::write::StableWrite;
use crate::app::{Code, Error, Result};
use crate::domain::breeding::litter::host_before_hatching;

use crate::domain::ids::BirthId;
use crate::domain::names::quote;
use crate::domain::stable::{Animal, Birth, Removable, Status};

#[derive(Default)]
pub struct Undone {
    /// The parents that are in the stable as they were before.
    pub parents: Vec<Animal>,
    /// The parents that a tick had added as its catches, and that are gone again.
    pub uncaught: Vec<Animal>,
}

impl StableWrite {
    async fn remove_young(&mut self, birth: BirthId) -> Result<()> {
        let young = self.db.offspring(self.stable.account, &[birth]).await?;
        for child in self.with_game(young)? {
            if self.has_bred(child.id).await? {
                let message = format!("the birth cannot be undone: {child} has offspring of its own");
                return Err(Error::user(Code::Conflict, ["birth"], message));
            }
            let mut partners = self.animals(child.life.partner.as_slice()).await?;
            partners.retain(|partner| partner.life.partner == Some(child.id));
            partners.iter_mut().for_each(|partner| partner.life.partner = None);
            self.save(&mut partners).await?;
            self.db.remove(&self.stable, Removable::Animal, child.id).await?;
        }
        Ok(())
    }

    /// For after the birth has been removed.
    async fn restore_parent(&mut self, birth: &Birth, mut parent: Animal) -> Result<Animal> {
        let before = parent.clone();
        if parent.status == Status::Consumed && !self.game.book.has_castes() {
            parent.status = Status::Active;
        }
        let mut trainings = birth.changes.iter().flat_map(|changes| &changes.trained);
        if let Some(training) = trainings.find(|training| training.animal == parent.id) {
            training.take_back(&mut parent);
        }
        let got_new_sire = match &birth.changes {
            Some(changes) => changes.new_sire_for == Some(parent.id),
            // Such a birth saved a mother only if it gave her another sire to keep.
            None => parent.revision == birth.revision,
        };
        if got_new_sire && birth.parents().any(|id| parent.life.kept_sire == Some(id)) {
            parent.life.kept_sire = self.db.last_mate(parent.id).await?;
        }
        if parent.differs_from(&before) {
            self.save(std::slice::from_mut(&mut parent)).await?;
        }
        Ok(parent)
    }
}

impl Births<'_> {
    /// Removes a birth with its young, unless one of those has bred. Its parents and its host are as they were
    /// before, and a parent that was caught for it is gone.
    pub async fn undo(&self, reference: &str, if_needed: IfNeeded) -> Result<Undone> {
        let account = self.writer()?;
        let unknown =
            || Error::user(Code::NotFound, ["birth"], format!("you have no birth {}", quote(reference)));
        let id = BirthId::parse(reference).ok_or_else(unknown)?;
        let stable = self.with_ids(&[id]).await?.pop().ok_or_else(unknown)?.stable;
        let mut write = self.stables().begin(stable).await?;
        let birth = write.db.births(account, &[id]).await?.pop().ok_or_else(unknown)?;
        write.check_young_not_needed(id, if_needed).await?;
        write.remove_young(id).await?;
        write.db.remove(&write.stable, Removable::Birth, id).await?;

        let mut undone = Undone::default();
        for id in birth.parents() {
            let parent = write.animal(id, "birth").await?;
            let was_caught = birth.changes.as_ref().is_some_and(|changes| changes.caught.contains(&id));
            // In a game that keeps its parents, a catch may have bred again since.
            if was_caught && !write.has_bred(id).await? {
                write.db.remove(&write.stable, Removable::Animal, id).await?;
                undone.uncaught.push(parent);
            } else {
                undone.parents.push(write.restore_parent(&birth, parent).await?);
            }
        }
        let mut hosts = write.animals(birth.host.as_slice()).await?;
        hosts.iter_mut().for_each(|host| host.status = host_before_hatching(host.status));
        write.save(&mut hosts).await?;
        write.commit().await?;
        Ok(undone)
    }

    /// The birth that used an animal up as a parent, if one did.
    pub async fn that_used_up(&self, animal: &Animal) -> Result<Option<Birth>> {
        if animal.status != Status::Consumed || animal.game.book.has_castes() {
            return Ok(None);
        }
        Ok(self.store().read().await?.birth_by(animal.id).await?)
    }
}
