//! `import --game`, which takes a rulebook, `monster-data.xml` or raws.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::{Database, Failure, Outcome, note, print, read_bytes};
use crate::app::{App, Caller, EditBasis, Edited, read_game_file};
use crate::formats::raws::{self, Layer, RawFile};
use crate::formats::{monster_data, rulebook, text};
use crate::model::names::counted;
use crate::model::{Fault, Kind};

enum Source {
    Rulebook(PathBuf, String),
    Raws(Layer),
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// The files in a folder and its subfolders, less the hidden ones.
fn files_in(folder: &Path) -> Result<Vec<walkdir::DirEntry>, Failure> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries = entries
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() && ["txt", "toml"].iter().any(|it| has_extension(entry.path(), it))
    };
    let files = entries.filter(|entry| entry.as_ref().map_or(true, is_wanted)).take(raws::MAX_FILES + 1);
    Ok(files
        .collect::<Result<_, _>>()
        .map_err(|error| format!("cannot read {}: {error}", folder.display()))?)
}

fn source(path: &Path) -> Result<Source, Failure> {
    let rulebook = |path: &Path, bytes: &[u8]| Source::Rulebook(path.into(), text::decode(bytes));
    let raw_file =
        |path: &Path, bytes: &[u8]| RawFile { name: path.display().to_string(), text: raws::decode(bytes) };
    let mut files = Vec::new();
    if path.is_dir() {
        let entries = files_in(path)?;
        if let [only] = &Vec::from_iter(
            entries.iter().filter(|it| it.depth() == 1 && has_extension(it.path(), "toml")),
        )[..]
        {
            return Ok(rulebook(only.path(), &read_bytes(only.path(), rulebook::MAX_BYTES)?));
        }
        let mut size = 0;
        for entry in entries.iter().filter(|entry| has_extension(entry.path(), "txt")) {
            let bytes = read_bytes(entry.path(), raws::MAX_BYTES)?;
            size += bytes.len();
            if size > raws::MAX_BYTES {
                return Err(format!(
                    "{} holds more than the limit of {} bytes of raws",
                    path.display(),
                    raws::MAX_BYTES
                )
                .into());
            }
            files.push(raw_file(entry.path(), &bytes));
        }
        if files.is_empty() {
            return Err(format!(
                "{} must hold exactly one .toml file, or raws in .txt files",
                path.display()
            )
            .into());
        }
    } else {
        let bytes = read_bytes(path, rulebook::MAX_BYTES.max(raws::MAX_BYTES))?;
        files.push(raw_file(path, &bytes));
        if monster_data::looks_like_xml(&text::decode(&bytes[..bytes.len().min(1_000)]))
            || !raws::looks_like_raws(&files[0].text)
        {
            return Ok(rulebook(path, &bytes));
        }
    }
    Ok(Source::Raws(Layer {
        source: path.canonicalize().unwrap_or(path.into()).display().to_string(),
        files,
    }))
}

fn summary(Edited { game, is_new, change }: &Edited) -> String {
    let (book, verb) = (
        &game.book,
        if *is_new { "created" } else { ["unchanged", "updated"][usize::from(change.is_some())] },
    );
    let castes = || book.current_species().flat_map(|species| &book[species].castes);
    let (parts, rules) = match book.kind {
        Kind::Synthesis => (counted(book.current_skills().count(), "skill", "skills"), book.rules.len()),
        Kind::Natural => {
            (counted(castes().count(), "caste", "castes"), castes().map(|caste| caste.offspring.len()).sum())
        }
    };
    let rules = counted(rules, "rule", "rules");
    format!("{} {verb}: {} species, {parts}, {rules}", game.slug, book.current_species().count())
}

async fn import_rulebook(path: &Path, text: &str, basis: &EditBasis, database: Database) -> Outcome {
    let read = read_game_file(text);
    if !matches!(read, Ok(Ok(_))) && ["csv", "xlsx"].iter().any(|it| has_extension(path, it)) {
        return Err(
            format!("{} is no rulebook; to import animals, give --stable NAME", path.display()).into()
        );
    }
    let book = read?.map_err(|faults| {
        let line = |fault: &Fault| format!("{}: {fault}\n", path.display());
        faults.iter().map(line).collect::<String>() + "nothing was imported"
    })?;
    database
        .with(async |app: &Arc<App>| {
            print(summary(&app.session(Caller::Local).import_game(basis, &book).await?) + "\n")
        })
        .await
}

pub(super) async fn import(
    paths: &[PathBuf],
    basis: &EditBasis,
    replace: bool,
    database: Database,
) -> Outcome {
    let mut layers = Vec::new();
    for path in paths {
        match source(path)? {
            Source::Raws(layer) => layers.push(layer),
            Source::Rulebook(path, text) if paths.len() == 1 => {
                return import_rulebook(&path, &text, basis, database).await;
            }
            Source::Rulebook(path, _) => {
                return Err(
                    format!("{} holds no raws, and only raws come in several paths", path.display()).into()
                );
            }
        }
    }
    let work = async |app: &Arc<App>| {
        let read = app.session(Caller::Local).import_raws(basis, layers, replace).await;
        let read = read.map_err(|error| format!("{error}\nnothing was imported"))?;
        read.warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
        read.kept.iter().for_each(|source| {
            note(format_args!("laid over the raws from {source}; --replace starts afresh"))
        });
        print(format!(
            "{}, from {} raws\n",
            summary(&read.imported),
            if read.is_modern { "modern" } else { "40d" }
        ))
    };
    database.with(work).await
}
