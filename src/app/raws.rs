//! Imports a game from Dwarf Fortress's raws, or lays more of them over one.

use uuid::Uuid;

use super::games::{self, Imported};
use super::{Code, Error, Result, Session, compute};
use crate::formats::raws::{self, Layer};

pub struct ImportedRaws {
    pub imported: Imported,
    pub is_modern: bool,
    pub warnings: Vec<String>,
    /// The sources of the earlier layers that are still in the game.
    pub kept: Vec<String>,
}

impl Session {
    /// Lays `new` over the raws that the game has, unless it is to `replace` them. A layer from the same
    /// source as an earlier one takes that one's place.
    pub async fn import_raws(&self, slug: &str, new: Vec<Layer>, replace: bool) -> Result<ImportedRaws> {
        self.writer()?;
        let slug = games::checked_slug(slug)?;
        let mut db = self.app.store.write().await?;
        let (head, old) = games::lock(&mut db, &slug, Uuid::now_v7()).await?;
        games::check_kind(&slug, old.as_ref(), crate::model::Kind::Natural)?;
        let stored = db.layers(head.id).await?;
        if old.is_some() && stored.is_empty() && !replace {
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
        let name = old.as_ref().map_or(slug, |old| old.name.clone());
        let (read, layers) = compute::blocking(move || (raws::read(&name, &layers), layers)).await?;
        let mut read = read.map_err(|faults| Error::user(Code::Invalid, [], faults.join("\n")))?;
        read.book.about = old.as_ref().and_then(|old| old.about.clone()).filter(|_| !replace);
        db.save_layers(head.id, &layers).await?;
        let imported = self.replace_game(db, head, old, &read.book, layers != stored).await?;
        Ok(ImportedRaws { imported, is_modern: read.is_modern, warnings: read.warnings, kept })
    }
}
