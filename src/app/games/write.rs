//! A transaction on one game. Every change to a game goes through it, and so into its history.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use uuid::Uuid;

use crate::app::error::Mistakes;
use crate::app::{App, Code, Error, Result, Session, compute, limits, now};
use crate::domain::game::draft::Draft;
use crate::domain::game::{Fault, Game, Mechanics, Rulebook};
use crate::domain::game_records::{Difference, Key, RecordKind, Records, Succession, fields, order};
use crate::domain::ids::{AccountId, GameId};
use crate::store::{Change, GameHead, Store, Transaction};

const SHOWN_FAULTS: usize = 100;

/// Holds the game's lock. Dropping it undoes everything.
pub(in crate::app) struct GameWrite {
    pub db: Transaction,
    /// Its revision is the one that a change made by this write gets.
    pub head: GameHead,
    pub slug: String,
    /// `None` for a game that this write creates.
    pub game: Option<Arc<Game>>,
    pub records: Records,
    pub retired: Records,
    /// What new records' ids derive from, where all instances must agree on them.
    pub id_namespace: Option<Uuid>,
}

/// Who makes a change, and why.
#[derive(Debug, Clone)]
pub(in crate::app) struct Authorship {
    /// `None` for a release.
    pub account: Option<AccountId>,
    pub note: Option<String>,
}

pub struct Edited {
    pub game: Arc<Game>,
    pub is_new: bool,
    /// `None` if the game was as asked already.
    pub change: Option<Change>,
}

impl Mistakes {
    pub(in crate::app) fn change_note(&mut self, note: Option<&str>) -> Option<String> {
        let note = crate::domain::formats::text::normalize(note?);
        let most = limits::NOTE_CHARS;
        if note.chars().count() > most || note.contains(|c: char| c.is_control() && c != '\n') {
            return self.add(
                Code::Invalid,
                "note",
                format!("a note is plain text of at most {most} characters"),
            );
        }
        Some(note.trim().to_owned()).filter(|note| !note.is_empty())
    }
}

impl Authorship {
    pub fn new(account: AccountId, note: Option<&str>) -> Result<Self> {
        let mut mistakes = Mistakes::default();
        let note = mistakes.change_note(note);
        mistakes.finish(Some(Self { account: Some(account), note }))
    }
}

/// Checks records that came from no file, of which those under `new` have not been checked before.
pub(in crate::app) async fn checked(records: Records, new: Vec<Key>) -> Result<Records> {
    let checked = compute::blocking(move || records.checked(&new)).await?;
    checked.map_err(unsound)
}

pub(super) fn unsound(faults: Vec<Fault>) -> Error {
    let lines = faults.into_iter().take(SHOWN_FAULTS).map(|fault| fault.message);
    Error::user(Code::Invalid, [], Vec::from_iter(lines).join("\n"))
}

impl Session {
    /// A game that does not exist is created with `new_id`, if the write saves something.
    pub(in crate::app) async fn begin_game(&self, slug: &str, new_id: GameId) -> Result<GameWrite> {
        self.app.install_if_built_in(self.store(), slug).await?;
        self.app.begin_game(self.store(), slug, new_id).await
    }
}

impl App {
    pub(super) async fn begin_game(&self, store: &Store, slug: &str, new_id: GameId) -> Result<GameWrite> {
        let mut db = store.write().await?;
        let head = db.lock_game(slug, new_id).await?;
        // The cache holds only what was committed, and so only earlier revisions.
        let game = match self.games.at_revision(head.id, head.revision - 1) {
            Some(game) => Some(game),
            None => db.game(head.id).await?.map(Arc::new),
        };
        if game.is_none() && db.game_heads().await?.len() > limits::GAMES {
            return Err(Error::user(
                Code::Limit,
                [],
                format!("an instance has at most {} games", limits::GAMES),
            ));
        }
        let [records, retired] = game.as_deref().map(Records::of_game).unwrap_or_default();
        Ok(GameWrite { db, head, slug: slug.into(), game, records, retired, id_namespace: None })
    }

    /// Commits a write, with the `change` that it has saved, if any.
    pub(in crate::app) async fn finish_game(
        &self,
        write: GameWrite,
        change: Option<Change>,
    ) -> Result<Edited> {
        let is_new = write.game.is_none();
        let head = write.commit(change.is_some()).await?;
        Ok(Edited { game: self.game_at(head).await?, is_new, change })
    }
}

impl GameWrite {
    /// Without a change, the game keeps its revision.
    pub async fn commit(mut self, has_changed: bool) -> Result<GameHead> {
        if !has_changed {
            self.head.revision -= 1;
            self.db.set_game_revision(self.head).await?;
        }
        self.db.commit().await?;
        Ok(self.head)
    }

    /// A game keeps its mechanics, because its animals have what only those know. What becomes of parents may change.
    pub fn check_mechanics(&self, new: &Mechanics) -> Result<()> {
        let Some(old) = self.records.settings().map(|settings| &settings.mechanics) else { return Ok(()) };
        let Some(((axis, was), _)) = old.axes().into_iter().zip(new.axes()).find(|(old, new)| old != new)
        else {
            return Ok(());
        };
        let slug = &self.slug;
        let message = match old.has_castes() == new.has_castes() {
            true => {
                format!("{slug} has {axis} = \"{was}\", and a game cannot change that; choose a new slug")
            }
            false => format!(
                "{slug} is a {} game, and cannot become one of another kind; choose a new slug",
                old.nearest_preset().as_str()
            ),
        };
        Err(Error::user(Code::Conflict, ["game"], message))
    }

    /// Refuses to go to `new` if a field that this changes has been changed since the revision `base`.
    pub async fn check_current(&mut self, new: &Records, base: i64, field: &str) -> Result<()> {
        if !(0..self.head.revision).contains(&base) {
            let message = format!(
                "{} is at revision {}, and has no revision {base}",
                self.slug,
                self.head.revision - 1
            );
            return Err(Error::user(Code::Conflict, [field], message));
        }
        let edited = self.db.edited_between(self.head.id, base, i64::MAX).await?;
        let mut mistakes = Mistakes::default();
        let mut keys = self.records.differing_keys(new);
        keys.retain(|key| edited.contains_key(key));
        let mut log: HashMap<Key, Vec<Difference>> = HashMap::new();
        let edits = self.db.edits_to(self.head.id, &Vec::from_iter(keys.iter().map(String::as_str))).await?;
        for edit in edits.into_iter().filter(|edit| edit.revision > base) {
            log.entry(edit.difference.key.clone()).or_default().push(edit.difference);
        }
        keys.retain(|key| {
            let edits = log.get(key).map_or(&[][..], Vec::as_slice);
            // A key that was given up, or traded, may now be that of another record.
            let is_same_record = edits
                .iter()
                .all(|edit| edit.before.is_some() && edit.after.is_some() && edit.before != edit.after);
            let at_base = edits.first().and_then(|edit| edit.before.as_ref());
            !is_same_record || fields::overwrites(at_base, self.records.get(key), new.get(key))
        });
        for (key, revision) in keys.iter().filter_map(|key| Some((key, *edited.get(key)?))).take(20) {
            let author = self.db.change(self.head.id, revision).await?.and_then(|change| change.author);
            let title = self.records.difference(new, key).title();
            let author = author.as_deref().unwrap_or("a release");
            mistakes.note(
                Code::Conflict,
                field,
                format!("the {title} was changed by {author} in revision {revision}, after revision {base}"),
            );
        }
        mistakes.check()
    }

    /// Makes `new` the game's records, which must be sound, and logs the change. What they lack is retired.
    pub async fn save(&mut self, new: &Records, by: Authorship) -> Result<Option<Change>> {
        let Succession { draft, ids, renames } = Succession::new(self.game.as_deref(), new, &self.retired);
        self.check_mechanics(&draft.mechanics)?;
        let book = Rulebook::new(&draft).map_err(unsound)?;

        let old = self.game.as_ref().map(|game| Draft::of(&game.book)).unwrap_or_default();
        let kinds = HashMap::from([
            ("editions", RecordKind::Edition),
            ("habitats", RecordKind::Habitat),
            ("families", RecordKind::Family),
            ("skills", RecordKind::Skill),
            ("species", RecordKind::Species),
            ("rules", RecordKind::Rule),
        ]);
        let namespace = self.id_namespace;
        let wanted_id = |table: &str, key: &str| {
            let full_key = format!("{} {key}", kinds.get(table)?.as_str());
            let derived = namespace
                .map(|namespace| Uuid::new_v5(&namespace, format!("{table} {key}").as_bytes()).into());
            ids.get(&full_key).copied().or(derived)
        };
        if !self.db.save_game(self.head, &old, &book, &wanted_id).await? {
            return Ok(None);
        }

        let mut keys = if self.game.is_some() { self.records.differing_keys(new) } else { Vec::new() };
        // Two records that look alike can trade names. That is logged too, because peers get only what is logged.
        let renamed = BTreeSet::from_iter(renames.into_iter().flat_map(<[Key; 2]>::from));
        let is_alike = |key: &Key| new.get(key).is_some_and(|entry| self.records.get(key) == Some(entry));
        keys.extend(renamed.into_iter().filter(is_alike));
        let edits: Vec<_> = keys
            .iter()
            .map(|key| (self.records.id(key).or(new.id(key)), self.records.difference(new, key)))
            .collect();
        let old_order = self.records.order();
        let reordered = order::differs(&old_order, &new.order());
        let keeps_order = reordered
            || edits
                .iter()
                .any(|(_, difference)| difference.after.is_none() && difference.kind() != RecordKind::Rule);
        let game = self.head.id;
        let revision = self.head.revision;
        let change = Change {
            id: Uuid::new_v4(),
            game,
            revision,
            author: None,
            recorded_at: now(),
            note: by.note,
            reordered,
        };
        self.db.add_change(&change, by.account, keeps_order.then_some(&old_order), &edits).await?;
        Ok(self.db.change(game, revision).await?)
    }

    /// As [`Self::save`], for records that may be unsound. A `base` revision comes with the field that gave it.
    pub async fn save_unchecked(
        &mut self,
        new: Records,
        base: Option<(i64, &str)>,
        by: Authorship,
    ) -> Result<Option<Change>> {
        if let Some((revision, field)) = base {
            self.check_current(&new, revision, field).await?;
        }
        let keys = self.records.differing_keys(&new);
        let new = checked(new, keys).await?;
        self.save(&new, by).await
    }
}
