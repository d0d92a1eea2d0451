//! Imports a game from Dwarf Fortress's raws, or lays more of them over one.

use uuid::Uuid;

use super::game_write::Authorship;
use super::{Code, EditBasis, Edited, Error, Result, Session, compute, games};
use crate::formats::raws::{self, Layer, Raws};
use crate::model::{Kind, Role, Rulebook};
use crate::records::{RecordKind, Records};

pub struct ImportedRaws {
    pub imported: Edited,
    pub is_modern: bool,
    pub warnings: Vec<String>,
    /// The sources of the earlier layers that are still in the game.
    pub kept: Vec<String>,
}

impl Session {
    /// Lays `new` over the raws that the game has, unless it is to `replace` them. A layer from the same
    /// source as an earlier one takes that one's place.
    pub async fn import_raws(
        &self,
        basis: &EditBasis,
        new: Vec<Layer>,
        replace: bool,
    ) -> Result<ImportedRaws> {
        let by = Authorship::new(self.acting_as(Role::Curator)?, basis.note.as_deref())?;
        let slug = games::checked_slug(&basis.game)?;
        let mut write = self.app.begin_game(&slug, Uuid::now_v7()).await?;
        write.check_kind(Kind::Natural)?;

        let stored = write.db.layers(write.head.id).await?;
        if write.game.is_some() && stored.is_empty() && !replace {
            let message = format!(
                "{slug} was read from a rulebook, so no raws can be laid over it; give --replace, or a new slug"
            );
            return Err(Error::user(Code::Conflict, ["game"], message));
        }
        let mut layers = if replace { Vec::new() } else { stored.clone() };
        let kept = layers
            .iter()
            .map(|it| it.source.clone())
            .filter(|source| new.iter().all(|it| it.source != *source))
            .collect();
        for layer in new {
            match layers.iter_mut().find(|it| it.source == layer.source) {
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
        let (old, old_layers) = (write.records.clone(), is_edited.then_some(stored));
        let about = old.settings().and_then(|it| it.about.clone()).filter(|_| !replace);
        let job = move || {
            let read = raws::read(&name, &layers)?;
            Ok((
                old_layers.iter().try_fold(read, |read, earlier| keeping_edits(read, &old, earlier))?,
                layers,
            ))
        };
        let read = compute::blocking(job).await?;
        let (mut read, layers) =
            read.map_err(|faults: Vec<String>| Error::user(Code::Invalid, [], faults.join("\n")))?;
        read.book.about = about;

        let records = Records::of_book(&read.book);
        if let Some(base) = basis.revision {
            write.check_current(&records, base.into(), "baseRevision").await?;
        }
        write.db.save_layers(write.head.id, &layers).await?;
        let change = write.save(&records, by).await?;
        let imported = self.app.finish_game(write, change).await?;
        Ok(ImportedRaws { imported, is_modern: read.is_modern, warnings: read.warnings, kept })
    }
}

/// What has been edited in a game since it was read from the `earlier` raws stays as it is.
fn keeping_edits(
    mut read: Raws,
    game: &Records,
    earlier: &[Layer],
) -> std::result::Result<Raws, Vec<String>> {
    let update = Records::of_book(&read.book);
    let merged = game.updated(&Records::of_book(&raws::read(&read.book.name, earlier)?.book), &update);
    let book = Rulebook::new(&merged.to_draft()).map_err(|faults| {
        let advice = "these raws do not fit the game's edits; revert those, or give --replace".to_owned();
        Vec::from_iter(faults.into_iter().take(20).map(|fault| fault.message).chain([advice]))
    })?;
    let overruled =
        update.iter().filter(|(key, it)| it.kind() == RecordKind::Species && merged.get(key) != Some(it));
    let overruled: Vec<&str> = overruled.filter_map(|(_, it)| it.name()).collect();
    if !overruled.is_empty() {
        let examples = overruled[..overruled.len().min(3)].join("; ");
        read.warnings.push(format!(
            "edited species stay as they are, whatever the raws say ({}): {examples}",
            overruled.len()
        ));
    }
    Ok(Raws { book, ..read })
}
