//! Brings a stable up to date with a battery save.

mod report;
mod update;

pub use self::report::{Change, Listed, SaveReport};
use super::stables::write::StableWrite;
use super::{Code, DEFAULT_GAME, Error, ImportOrder, ImportReport, Result, subject};
use crate::domain::formats::battery_save::{self, Save};
use crate::domain::stable::{Animal, Stable};

subject! {
    /// What the caller does with battery saves.
    Session::saves() -> Saves
}

/// Every door says this before a save is applied.
pub const CAUTION: &str =
    "No real save has been read with this program yet, so compare the list with your game.";

fn check_unchanged(write: &StableWrite, seen_revision: Option<i64>) -> Result<()> {
    if seen_revision.is_none_or(|seen| seen == write.stable.revision - 1) {
        return Ok(());
    }
    let message =
        "the stable has changed since the list was shown, so nothing was done; import the save again";
    Err(Error::user(Code::Conflict, ["revision"], message))
}

impl Saves<'_> {
    /// All of it is applied, or nothing. A dry run does the same work, and does not commit it.
    pub async fn import(&self, bytes: &[u8], order: &ImportOrder) -> Result<ImportReport> {
        let (mut write, is_new_stable) = self.stables().begin_import(order, DEFAULT_GAME).await?;
        check_unchanged(&write, order.seen_revision)?;
        let save = battery_save::read(&write.game.book, bytes);
        let Save { player, monsters, mut warnings } =
            save.map_err(|reason| Error::user(Code::Invalid, ["file"], reason))?;
        let mut before = write.view();
        let update = write.follow_save(&player, &monsters).await?;
        warnings.extend(update.warnings);
        let is_changed = is_new_stable || update.has_changed_animals || write.stable != before.stable;
        if is_changed {
            write.stable.playthrough.library_revision = write.stable.revision + 1;
            write.db.save_stable(&write.stable).await?;
        }
        let plans = write.saved_plans().await?;
        let after = write.view();
        before.stable = Stable { revision: after.stable.revision - 1, ..before.stable };
        let revision = before.stable.revision;
        let stable = if is_changed && !order.dry_run {
            write.commit().await?;
            Some(after.clone())
        } else {
            (!is_new_stable).then_some(before)
        };

        let count = |change| update.listed.iter().filter(|listed| listed.change == change).count();
        let gone: Vec<Animal> = update.gone;
        Ok(ImportReport {
            columns: Vec::new(),
            stable,
            is_new_stable,
            added: count(Change::New) + update.unknown_parents,
            added_founders: update.unknown_parents,
            updated: count(Change::Changed) + gone.len(),
            unchanged: count(Change::Same),
            new_species: Vec::new(),
            warnings,
            save: Some(SaveReport {
                revision,
                player: player.name,
                after,
                monsters: update.listed,
                gone,
                plans,
            }),
        })
    }
}
