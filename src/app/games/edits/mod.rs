//! Creating, forking, replacing and editing games.

mod losses;

use std::sync::Arc;

pub use self::losses::Imported;
use super::write::{Authorship, Edited, GameWrite};
use super::{Games, builtin, checked_slug};
use crate::app::error::Mistakes;
use crate::app::{Code, Error, Proposal, Result, Trial, compute, limits};
use crate::domain::account::Role;
use crate::domain::formats::{monster_data, rulebook, text};
use crate::domain::game::draft::FamilyDraft;
use crate::domain::game::{BirthSettings, Fault, Game, Mechanics, Preset, Rulebook};
use crate::domain::game_records::{Entry, RecordKind, Records, Settings};
use crate::domain::ids::GameId;

/// What every edit of a game says.
#[derive(Debug, Default)]
pub struct EditBasis {
    pub game: String,
    /// The revision that the editor saw. If a field that the edit changes is newer, that is a conflict.
    pub revision: Option<i32>,
    pub note: Option<String>,
    /// Whether only to work out what an edit of one record would change.
    pub is_trial: bool,
}

/// What has become of an edit.
pub enum EditOutcome {
    Saved(Edited),
    /// A member's edit waits for a curator, and the game is as it was.
    Proposed(Arc<Game>, Box<Proposal>),
    Tried(Trial),
}

impl From<Edited> for EditOutcome {
    fn from(edited: Edited) -> Self {
        Self::Saved(edited)
    }
}

/// What is `None` stays as it is. A list replaces the one that the game has.
#[derive(Debug, Default)]
pub struct GameEdit {
    pub name: Option<String>,
    pub about: Option<Option<String>>,
    pub editions: Option<Vec<String>>,
    pub habitats: Option<Vec<String>>,
    pub families: Option<Vec<String>>,
}

/// Reads a rulebook or `monster-data.xml`, whichever the text is.
pub fn read_game_file(text: &str) -> Result<std::result::Result<Rulebook, Vec<Fault>>> {
    Ok(match monster_data::looks_like_xml(text) {
        true => monster_data::read(text, &builtin::default_rulebook()?),
        false => rulebook::read(text),
    })
}

impl GameEdit {
    fn apply(&self, records: &mut Records, mistakes: &mut Mistakes) {
        if let Some(mut settings) = records.settings().cloned() {
            settings.name =
                self.name.as_ref().and_then(|name| mistakes.text("name", name)).unwrap_or(settings.name);
            settings.about =
                self.about.as_ref().map_or(settings.about, |about| about.as_deref().map(text::normalize));
            records.put(Entry::Settings(settings));
        }
        let family =
            |name: &str| Entry::Family(FamilyDraft { name: name.into(), alias: None, retired: false });
        let edition: fn(&str) -> Entry = |name| Entry::Edition(name.into());
        let lists = [
            ("editions", &self.editions, RecordKind::Edition, edition),
            ("habitats", &self.habitats, RecordKind::Habitat, |name| Entry::Habitat(name.into())),
            ("families", &self.families, RecordKind::Family, family),
        ];
        for (field, names, kind, new) in lists {
            let Some(names) = names else { continue };
            let names = mistakes.at_most(field, names, limits::LIST_ITEMS);
            let names: Vec<String> = names.iter().filter_map(|name| mistakes.text(field, name)).collect();
            records.set_list(kind, &names, new);
        }
    }
}

impl Games<'_> {
    async fn begin_new_game(&self, slug: &str) -> Result<GameWrite> {
        let slug = checked_slug(slug).map_err(|error| error.renamed("game", "slug"))?;
        let write = self.begin_game(&slug, GameId::generate()).await?;
        let taken = || Error::user(Code::Conflict, ["slug"], format!("there is a game {slug} already"));
        Some(write).filter(|write| write.game.is_none()).ok_or_else(taken)
    }

    pub(in crate::app) async fn begin_existing_game(&self, slug: &str) -> Result<GameWrite> {
        let game = self.existing(slug).await?;
        self.begin_game(&game.slug, game.id).await
    }

    /// Checks `new` and saves it. With a `base` revision, no record that it changes may be newer.
    pub(in crate::app) async fn commit_records(
        &self,
        mut write: GameWrite,
        new: Records,
        base: Option<(i64, &str)>,
        by: Authorship,
    ) -> Result<Edited> {
        let change = write.save_unchecked(new, base, by).await?;
        self.app.finish_game(write, change).await
    }

    /// Lets `edit` change a copy of a game's records, and saves that, or for a member proposes it. `edit` gives `None`
    /// after a mistake.
    pub(super) async fn edit_game(
        &self,
        basis: &EditBasis,
        edit: impl FnOnce(&Game, &mut Records, &mut Mistakes) -> Option<()>,
    ) -> Result<EditOutcome> {
        let by = Authorship::new(self.writer()?, basis.note.as_deref())?;
        let mut write = self.begin_existing_game(&basis.game).await?;
        let mut records = write.records.clone();
        let mut mistakes = Mistakes::default();
        let done = write.game.as_ref().and_then(|game| edit(game, &mut records, &mut mistakes));
        let game = mistakes.finish(done.and(write.game.clone()))?;
        if let Some(revision) = basis.revision {
            write.check_current(&records, revision.into(), "baseRevision").await?;
        }
        let changes_nothing =
            write.records.differing_keys(&records).is_empty() && write.records.order() == records.order();
        if basis.is_trial {
            self.trial(write, records).await.map(EditOutcome::Tried)
        } else if self.has_role(Role::Curator) || changes_nothing {
            self.commit_records(write, records, None, by).await.map(EditOutcome::Saved)
        } else {
            Ok(EditOutcome::Proposed(game, self.sync().propose_records(write, &records, by).await?.into()))
        }
    }

    /// A game with no species yet.
    pub async fn create(
        &self,
        slug: &str,
        preset: Preset,
        edit: &GameEdit,
        note: Option<&str>,
    ) -> Result<Edited> {
        let by = Authorship::new(self.acting_as(Role::Curator)?, note)?;
        let mechanics = Mechanics::from(preset);
        let birth = BirthSettings::usual(&mechanics);
        let write = self.begin_new_game(slug).await?;
        let mut records = Records::default();
        let mut mistakes = Mistakes::default();
        records.put(Entry::Settings(Settings {
            name: write.slug.clone(),
            about: None,
            mechanics: Box::new(mechanics),
            own_species: false,
            birth,
        }));
        edit.apply(&mut records, &mut mistakes);
        mistakes.check()?;
        self.commit_records(write, records, None, by).await
    }

    /// A copy of a game, with a history of its own.
    pub async fn fork(
        &self,
        from: &str,
        slug: &str,
        name: Option<String>,
        note: Option<&str>,
    ) -> Result<Edited> {
        let account = self.acting_as(Role::Curator)?;
        let source = self.existing(from).await?;
        let usual_note = format!("Forked from {} at revision {}", source.slug, source.revision);
        let by = Authorship::new(account, note.or(Some(&usual_note)))?;
        let mut records = Records::of_book(&source.book);
        let mut mistakes = Mistakes::default();
        GameEdit { name, ..GameEdit::default() }.apply(&mut records, &mut mistakes);
        mistakes.check()?;

        let mut write = self.begin_new_game(slug).await?;
        let layers = write.db.layers(source.id).await?;
        write.db.save_layers(write.head.id, &layers).await?;
        let change = write.save(&records, by).await?;
        self.app.finish_game(write, change).await
    }

    pub async fn update(&self, basis: &EditBasis, edit: &GameEdit) -> Result<EditOutcome> {
        self.edit_game(basis, |_, records, mistakes| {
            edit.apply(records, mistakes);
            Some(())
        })
        .await
    }

    /// Locks the game that a file is for, and gives the file's records with what would be lost by them.
    async fn begin_import(
        &self,
        basis: &EditBasis,
        book: &Rulebook,
    ) -> Result<(GameWrite, Records, Vec<String>)> {
        let account = self.acting_as(Role::Curator)?;
        let mut write = self.begin_game(&checked_slug(&basis.game)?, GameId::generate()).await?;
        let records = Records::of_book(book);
        if let Some(base) = basis.revision {
            if base == 0 && write.game.is_some() {
                let message = format!(
                    "there is a game {} already; to replace it, give the revision that your file is based on",
                    write.slug
                );
                return Err(Error::user(Code::Conflict, ["baseRevision"], message));
            }
            write.check_current(&records, base.into(), "baseRevision").await?;
        }
        let mut losses = write.losses(&records, account).await?;
        let unknown = book.guide.iter().flat_map(|guide| &guide.unknown_names);
        losses.extend(unknown.map(|name| {
            format!("the guide names the {name}, which the game lacks, so that part of it is left out")
        }));
        Ok((write, records, losses))
    }

    /// What [`Self::import`] would change.
    pub async fn try_import(&self, basis: &EditBasis, book: &Rulebook) -> Result<Trial> {
        let (write, records, warnings) = self.begin_import(basis, book).await?;
        Ok(Trial { warnings, ..self.trial(write, records).await? })
    }

    /// Creates a game, or replaces its rules. What the rulebook lacks is retired.
    pub async fn import(&self, basis: &EditBasis, book: &Rulebook) -> Result<Imported> {
        let by = Authorship::new(self.acting_as(Role::Curator)?, basis.note.as_deref())?;
        let (mut write, records, losses) = self.begin_import(basis, book).await?;
        let change = write.save(&records, by).await?;
        if change.is_some() {
            write.db.save_layers(write.head.id, &[]).await?;
        }
        Ok(Imported { edited: self.app.finish_game(write, change).await?, losses })
    }

    /// As [`Self::import`], from the text of a file. Without a revision, the game must be new.
    pub async fn upload(&self, basis: EditBasis, text: &str) -> Result<Imported> {
        self.acting_as(Role::Curator)?;
        let text = text::normalize(text);
        let book = compute::blocking(move || read_game_file(&text)).await??.map_err(|faults| {
            let mut mistakes = Mistakes::default();
            faults.iter().for_each(|fault| mistakes.note(Code::Invalid, "text", fault));
            mistakes.into_error()
        })?;
        self.import(&EditBasis { revision: basis.revision.or(Some(0)), ..basis }, &book).await
    }
}
