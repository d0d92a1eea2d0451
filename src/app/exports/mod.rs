//! A stable's animals as a CSV file, which is never in memory as a whole.
//!
//! The rows are read in one snapshot, as fast as the database gives them, and wait in a spool. So a slow reader
//! holds no connection, and the header, which depends on all the rows, can still come first.

mod spool;

use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashMap;
use tokio::sync::OnceCell;

use self::spool::{Position, Spool};
use super::error::Mistakes;
use super::stables::write::stable_is_gone;
use super::{AnimalFilter, Code, Error, Result, Session, StableRef, compute, limits, subject};
use crate::domain::formats::studbook::Writer;
use crate::domain::ids::{AnimalId, StableId};
use crate::domain::names::quote;
use crate::domain::stable::{Sex, Status};
use crate::store::{StoredAnimal, Turn};

subject! {
    /// What the caller takes away as a file.
    Session::exports() -> Exports
}

/// How many bytes of attributes are read at once, unless one animal has more.
const BATCH_BYTES: usize = 2 << 20;

/// All that decides the bytes of an export.
#[derive(PartialEq, Eq, Hash)]
struct Version {
    stable: StableId,
    incarnation: i64,
    revision: i64,
    game_revision: i64,
    /// Only the owner is told where a copy came from.
    is_for_owner: bool,
    /// As text, because its numbers have no hash.
    filter: String,
}

struct Export {
    /// The first line.
    header: String,
    rows: Spool,
    extra_columns: usize,
    _file_turn: Option<Turn>,
}

/// The exports that are being made or read. Callers who want the same one share it.
#[derive(Default)]
pub(super) struct UnderWay(Mutex<HashMap<Version, Weak<OnceCell<Arc<Export>>>>>);

impl UnderWay {
    fn slot(&self, version: Version) -> Arc<OnceCell<Arc<Export>>> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|_, slot| slot.strong_count() > 0);
        let known = slots.entry(version).or_default();
        known.upgrade().unwrap_or_else(|| {
            let slot = Arc::default();
            *known = Arc::downgrade(&slot);
            slot
        })
    }
}

/// Which animals to export, as a user writes it.
#[derive(Debug, Clone, Copy)]
pub struct FilterQuery<'a> {
    pub status: Option<&'a str>,
    pub sex: Option<&'a str>,
    pub species: Option<&'a str>,
    pub search: Option<&'a str>,
}

/// One reader's place in an export.
pub struct CsvFile {
    export: Arc<Export>,
    /// It lets later callers find the export.
    _slot: Arc<OnceCell<Arc<Export>>>,
    /// `None` before the header.
    position: Option<Position>,
}

impl CsvFile {
    /// In bytes.
    pub fn length(&self) -> u64 {
        self.export.header.len() as u64 + self.export.rows.length_as_csv(self.export.extra_columns)
    }

    /// The next few whole lines; `None` at the end.
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(position) = self.position else {
            self.position = Some(Position::START);
            return Ok(Some(self.export.header.clone().into_bytes()));
        };
        let export = Arc::clone(&self.export);
        let read = compute::blocking(move || export.rows.read_as_csv(position, export.extra_columns)).await?;
        let (chunk, next) =
            read.map_err(|error| Error::Internal(format!("cannot read an export: {error}")))?;
        self.position = Some(next);
        Ok(Some(chunk).filter(|chunk| !chunk.is_empty()))
    }

    /// For a caller that has the room for all of it.
    pub async fn into_text(mut self) -> Result<String> {
        let mut bytes = Vec::with_capacity(usize::try_from(self.length()).unwrap_or(0));
        while let Some(chunk) = self.next_chunk().await? {
            bytes.extend(chunk);
        }
        String::from_utf8(bytes).map_err(|error| Error::Internal(error.utf8_error().to_string()))
    }
}

impl Exports<'_> {
    /// As [`Self::animals`], for a filter in words.
    pub async fn animals_like(&self, stable: StableRef<'_>, query: FilterQuery<'_>) -> Result<CsvFile> {
        let view = self.stables().existing(stable).await?;
        let mut mistakes = Mistakes::default();
        let mut refuse = |field: &str, choices: &str, word: &str| {
            mistakes.note(Code::Invalid, field, format!("{field} must be {choices}, not {}", quote(word)))
        };
        let status = query.status.and_then(|word| {
            Status::parse(word).or_else(|| {
                refuse("status", "active, consumed or dead", word);
                None
            })
        });
        let sex = query.sex.and_then(|word| {
            Sex::parse(word).or_else(|| {
                refuse("sex", "male, female, neuter or unknown", word);
                None
            })
        });
        let species =
            query.species.and_then(|name| mistakes.find("species", &view.game.book.names.species, name));
        mistakes.check()?;
        let species = species.map(|species| view.game.species_id(species));
        self.animals(
            stable,
            AnimalFilter {
                status,
                sex,
                species,
                search: query.search.map(String::from),
                ..AnimalFilter::default()
            },
        )
        .await
    }

    /// The CSV that an import reads, as of one moment. It names parents that the filter leaves out by their tags.
    pub async fn animals(&self, stable: StableRef<'_>, filter: AnimalFilter) -> Result<CsvFile> {
        let mut mistakes = Mistakes::default();
        mistakes.filter(&filter);
        mistakes.check()?;
        let view = self.stables().existing(stable).await?;
        let slot = self.app.exports.slot(Version {
            stable: view.stable.id,
            incarnation: view.stable.incarnation,
            revision: view.stable.revision,
            game_revision: view.game.revision,
            is_for_owner: self.owns(&view.stable),
            filter: format!("{filter:?}"),
        });
        // Only a caller whose turn has come may make others wait for the export.
        let mut turns = None;
        if !slot.initialized() {
            let pools = &self.app.pools;
            turns = Some([pools.export_files.take(self.party).await, pools.exports.take(self.party).await]);
        }
        let make = || async {
            let [file_turn, _turn] = turns.map_or([None, None], |turns| turns.map(Some));
            self.apart(read_export(Session::clone(self), view.stable.id, filter, file_turn))
                .await?
                .map(Arc::new)
        };
        let export = Arc::clone(slot.get_or_try_init(make).await?);
        Ok(CsvFile { export, _slot: slot, position: None })
    }
}

/// Reads the stable as it is now, which may be later than when it was asked for.
async fn read_export(
    session: Session,
    id: StableId,
    filter: AnimalFilter,
    file_turn: Option<Turn>,
) -> Result<Export> {
    let reader = session.reader();
    let mut db = session.store().snapshot().await?.with_attributes();
    let (stable, head) = db.stables(reader, &[id]).await?.pop().ok_or_else(stable_is_gone)?;
    let game = session.app.game_at(head).await?;
    let mut writer = Writer::new(&game.book, stable.day);
    let mut rows = Spool::default();
    let mut last = AnimalId::NIL;
    loop {
        let sizes = db.attribute_sizes_after(id, &filter, last).await?;
        let Some(&(newest, _)) = sizes.last() else { break };
        last = newest;
        for ids in batches(sizes) {
            let animals = StoredAnimal::into_animals(db.animals(reader, &ids).await?, &game)?;
            let mut parents = Vec::from_iter(animals.iter().flat_map(|animal| animal.parents.known()));
            parents.sort_unstable();
            parents.dedup();
            let tags: HashMap<AnimalId, String> = db.tags(&parents).await?.into_iter().collect();
            let tag =
                |parent: Option<AnimalId>| parent.and_then(|id| tags.get(&id)).map_or("", String::as_str);
            for animal in &animals {
                rows.push(&writer.row(animal, animal.parents.both().map(tag)))?;
                if writer.extra_columns() > limits::EXPORTED_ATTRIBUTES {
                    return Err(too_many_columns());
                }
            }
        }
    }
    let file_turn = file_turn.filter(|_| rows.is_large());
    Ok(Export { header: writer.header(), extra_columns: writer.extra_columns(), rows, _file_turn: file_turn })
}

fn too_many_columns() -> Error {
    let most = limits::EXPORTED_ATTRIBUTES;
    let message =
        format!("the animals' attributes have more than {most} different names, and each needs a column");
    Error::user(Code::Limit, ["stable"], message)
}

/// Cuts a list of animals, each with the size of its attributes, into runs of about [`BATCH_BYTES`].
fn batches(sizes: Vec<(AnimalId, usize)>) -> Vec<Vec<AnimalId>> {
    let mut batches = Vec::new();
    let mut batch = Vec::new();
    let mut bytes = 0;
    for (id, size) in sizes {
        batch.push(id);
        bytes += size;
        if bytes >= BATCH_BYTES {
            batches.push(std::mem::take(&mut batch));
            bytes = 0;
        }
    }
    batches.push(batch);
    batches
}
