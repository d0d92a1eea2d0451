//! Imports a game from Dwarf Fortress's raws, or lays more of them over one.

use super::Games;
use super::edits::Imported;
use super::write::{Authorship, GameWrite};
use crate::app::{Code, EditBasis, Error, Result, Trial, compute, games};
use crate::domain::account::Role;
use crate::domain::formats::raws::{self, Layer, Raws};
use crate::domain::game::{Preset, Rulebook};
use crate::domain::game_records::{RecordKind, Records};
use crate::domain::ids::GameId;

pub struct ImportedRaws {
    pub imported: Imported,
    pub is_modern: bool,
    pub warnings: Vec<String>,
    /// The sources of the earlier layers that are still in the game.
    pub kept: Vec<String>,
}

/// Raws that are read for a locked game, and not saved yet.
struct Laid {
    write: GameWrite,
    read: Raws,
    records: Records,
    layers: Vec<Layer>,
    losses: Vec<String>,
    kept: Vec<String>,
}

impl Games<'_> {
    /// Reads `new` over the raws that the game has, unless it is to `replace` them. A layer from the same source as an
    /// earlier one takes that one's place.
    async fn lay_raws(&self, basis: &EditBasis, new: Vec<Layer>, replace: bool) -> Result<Laid> {
        let account = self.acting_as(Role::Curator)?;
        let slug = games::checked_slug(&basis.game)?;
        let mut write = self.begin_game(&slug, GameId::generate()).await?;
        write.check_mechanics(&Preset::Natural.into())?;

        let stored = write.db.layers(write.head.id).await?;
        if write.game.is_some() && stored.is_empty() && !replace {
            let message = format!("{slug} was read from a rulebook, so no raws can be laid over it");
            return Err(Error::user(Code::Conflict, ["replace"], message));
        }
        let mut layers = if replace { Vec::new() } else { stored.clone() };
        let kept = layers
            .iter()
            .map(|layer| layer.source.clone())
            .filter(|source| new.iter().all(|layer| layer.source != *source))
            .collect();
        for layer in new {
            match layers.iter_mut().find(|stored_layer| stored_layer.source == layer.source) {
                Some(same) => *same = layer,
                None => layers.push(layer),
            }
        }
        let files = layers.iter().flat_map(|layer| &layer.files);
        if files.clone().count() > raws::MAX_FILES
            || files.map(|file| file.text.len()).sum::<usize>() > raws::MAX_BYTES
        {
            let message = format!(
                "a game's raws are at most {} files of {} bytes in all",
                raws::MAX_FILES,
                raws::MAX_BYTES
            );
            return Err(Error::user(Code::Limit, [], message));
        }
        let name = write.records.settings().map_or(slug, |old| old.name.clone());
        let is_edited = !replace
            && (!write.db.edited_by_users(write.head.id).await?.is_empty()
                || write.db.is_reordered_by_users(write.head.id).await?);
        let old = write.records.clone();
        let old_layers = is_edited.then_some(stored);
        let about = old.settings().and_then(|settings| settings.about.clone()).filter(|_| !replace);
        let job = move || {
            let unreadable = |faults: Vec<String>| Error::user(Code::Invalid, [], faults.join("\n"));
            let mut read = raws::read(&name, &layers).map_err(unreadable)?;
            if let Some(earlier) = old_layers {
                read = keeping_edits(read, &old, &raws::read(&name, &earlier).map_err(unreadable)?.book)?;
            }
            Ok::<_, Error>((read, layers))
        };
        let (mut read, layers) = compute::blocking(job).await??;
        read.book.about = about;

        let records = Records::of_book(&read.book);
        if let Some(base) = basis.revision {
            write.check_current(&records, base.into(), "baseRevision").await?;
        }
        let losses = write.losses(&records, account).await?;
        Ok(Laid { write, read, records, layers, losses, kept })
    }

    /// What [`Self::import_raws`] would change.
    pub async fn try_raws(&self, basis: &EditBasis, new: Vec<Layer>, replace: bool) -> Result<Trial> {
        let Laid { write, read, records, losses, .. } = self.lay_raws(basis, new, replace).await?;
        Ok(Trial { warnings: [read.warnings, losses].concat(), ..self.trial(write, records).await? })
    }

    pub async fn import_raws(
        &self,
        basis: &EditBasis,
        new: Vec<Layer>,
        replace: bool,
    ) -> Result<ImportedRaws> {
        let by = Authorship::new(self.acting_as(Role::Curator)?, basis.note.as_deref())?;
        let Laid { mut write, read, records, layers, losses, kept } =
            self.lay_raws(basis, new, replace).await?;
        write.db.save_layers(write.head.id, &layers).await?;
        let change = write.save(&records, by).await?;
        let imported = Imported { edited: self.app.finish_game(write, change).await?, losses };
        Ok(ImportedRaws { imported, is_modern: read.is_modern, warnings: read.warnings, kept })
    }
}

/// What has been edited in a game since it was read from the `earlier` raws stays as it is.
fn keeping_edits(mut read: Raws, game: &Records, earlier: &Rulebook) -> Result<Raws> {
    let update = Records::of_book(&read.book);
    let merged = game.updated(&Records::of_book(earlier), &update);
    let book = Rulebook::new(&merged.to_draft()).map_err(|faults| {
        let reason = "these raws do not fit the game's edits, unless those are reverted".to_owned();
        let lines = faults.into_iter().take(20).map(|fault| fault.message).chain([reason]);
        Error::user(Code::Conflict, ["replace"], Vec::from_iter(lines).join("\n"))
    })?;
    let overruled = update
        .iter()
        .filter(|(key, entry)| entry.kind() == RecordKind::Species && merged.get(key) != Some(entry));
    let overruled: Vec<&str> = overruled.filter_map(|(_, entry)| entry.name()).collect();
    if !overruled.is_empty() {
        let examples = overruled[..overruled.len().min(3)].join("; ");
        read.warnings.push(format!(
            "edited species stay as they are, whatever the raws say ({}): {examples}",
            overruled.len()
        ));
    }
    Ok(Raws { book, ..read })
}
