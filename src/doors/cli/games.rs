//! Games from files: a rulebook, `monster-data.xml` or raws.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::diff::record_sections;
use super::files::read_bytes;
use super::{Database, Failure, Outcome, Output, advising_to_replace, note, print, warn};
use crate::app::{self, App, Caller, EditBasis, Edited, Rules, Session, Trial, read_game_file};
use crate::domain::formats::raws::{self, Layer, RawFile};
use crate::domain::formats::text::{self, Encoding};
use crate::domain::formats::{monster_data, rulebook};
use crate::domain::game::Rulebook;
use crate::domain::names::counted;

enum Source {
    Rulebook(PathBuf, String),
    Raws(Layer),
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The files in a folder and its subfolders, less the hidden ones.
fn files_in(folder: &Path) -> Result<Vec<walkdir::DirEntry>, Failure> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries = entries
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file()
            && ["txt", "toml"].iter().any(|wanted| has_extension(entry.path(), wanted))
    };
    let files = entries.filter(|entry| entry.as_ref().map_or(true, is_wanted)).take(raws::MAX_FILES + 1);
    Ok(files
        .collect::<Result<_, _>>()
        .map_err(|error| format!("cannot read {}: {error}", folder.display()))?)
}

fn raws_of(path: &Path, files: Vec<RawFile>) -> Source {
    Source::Raws(Layer { source: path.canonicalize().unwrap_or(path.into()).display().to_string(), files })
}

/// The folder's only rulebook, or else all of its raws.
fn folder_source(folder: &Path, encoding: Encoding) -> Result<Source, Failure> {
    let entries = files_in(folder)?;
    let rulebooks = entries.iter().filter(|entry| entry.depth() == 1 && has_extension(entry.path(), "toml"));
    if let [only] = Vec::from_iter(rulebooks)[..] {
        let bytes = read_bytes(only.path(), rulebook::MAX_BYTES)?;
        return Ok(Source::Rulebook(only.path().into(), text::decode(&bytes, encoding)));
    }
    let mut files = Vec::new();
    let mut size = 0;
    for entry in entries.iter().filter(|entry| has_extension(entry.path(), "txt")) {
        let bytes = read_bytes(entry.path(), raws::MAX_BYTES)?;
        size += bytes.len();
        if size > raws::MAX_BYTES {
            let most = raws::MAX_BYTES;
            return Err(
                format!("{} holds more than the limit of {most} bytes of raws", folder.display()).into()
            );
        }
        files
            .push(RawFile { name: entry.path().display().to_string(), text: raws::decode(&bytes, encoding) });
    }
    if files.is_empty() {
        return Err(
            format!("{} must hold exactly one .toml file, or raws in .txt files", folder.display()).into()
        );
    }
    Ok(raws_of(folder, files))
}

/// Raws and rulebooks differ in their usual code page, so the format must be known before the file is decoded.
/// Its signs are ASCII, and they are the same bytes in every encoding but for the zeros that UTF-16 adds.
fn holds_raws(bytes: &[u8]) -> bool {
    let signs = bytes.iter().filter(|&&byte| byte.is_ascii() && byte != 0);
    let signs = String::from_iter(signs.map(|&byte| if byte == b'\r' { '\n' } else { char::from(byte) }));
    raws::looks_like_raws(&signs) && !monster_data::looks_like_xml(&signs)
}

/// The raws of a zipped mod.
fn zip_source(path: &Path, bytes: &[u8], encoding: Encoding) -> Result<Source, Failure> {
    let files = raws::unzip(&path.display().to_string(), bytes, encoding);
    Ok(raws_of(path, files.map_err(|reason| format!("{} {reason}", path.display()))?))
}

fn source(path: &Path, encoding: Encoding) -> Result<Source, Failure> {
    if path.is_dir() {
        return folder_source(path, encoding);
    }
    let bytes = read_bytes(path, rulebook::MAX_BYTES.max(raws::MAX_BYTES))?;
    if has_extension(path, "zip") {
        return zip_source(path, &bytes, encoding);
    }
    if holds_raws(&bytes) {
        let file = RawFile { name: path.display().to_string(), text: raws::decode(&bytes, encoding) };
        return Ok(raws_of(path, vec![file]));
    }
    Ok(Source::Rulebook(path.into(), text::decode(&bytes, encoding)))
}

fn revert_command(slug: &str, revision: i64) -> String {
    format!("broodbook revert {revision} --game {slug}")
}

fn summary(Edited { game, is_new, change }: &Edited) -> String {
    let verb = match change {
        _ if *is_new => "created",
        Some(_) => "updated",
        None => "unchanged",
    };
    format!("{} {verb}: {}", game.slug, contents(&game.book))
}

fn contents(book: &Rulebook) -> String {
    let castes = || book.current_species().flat_map(|species| &book[species].castes);
    let (parts, rules) = match book.has_castes() {
        false => (book.skill_word().counted(book.current_skills().count()), book.rules.len()),
        true => {
            (counted(castes().count(), "caste", "castes"), castes().map(|caste| caste.offspring.len()).sum())
        }
    };
    let rules = counted(rules, "rule", "rules");
    format!("{} species, {parts}, {rules}", book.current_species().count())
}

fn read_rulebook(path: &Path, text: &str) -> Result<Rulebook, Failure> {
    let read = read_game_file(text);
    if !matches!(read, Ok(Ok(_))) && ["csv", "xlsx"].iter().any(|extension| has_extension(path, extension)) {
        return Err(
            format!("{} is no rulebook; to import animals, give --stable NAME", path.display()).into()
        );
    }
    Ok(read?.map_err(|faults| {
        Vec::from_iter(faults.iter().map(|fault| format!("{}: {fault}", path.display()))).join("\n")
    })?)
}

/// A rulebook, or raws by themselves.
pub(super) fn read_file(path: &Path, encoding: Encoding) -> Result<Rules, Failure> {
    let name = path.display().to_string();
    let book = match source(path, encoding)? {
        Source::Rulebook(path, text) => read_rulebook(&path, &text)?,
        Source::Raws(layer) => {
            let read = raws::read("raws", &[layer]).map_err(|faults| faults.join("\n"))?;
            warn(&read.warnings);
            read.book
        }
    };
    Ok(Rules::Read { name, book: book.into() })
}

/// A slug can look like the name of a file, and then the game comes first.
pub(super) async fn game_or_file(
    session: &Session,
    text: &str,
    encoding: Encoding,
) -> Result<Rules, Failure> {
    let is_file = session.games().find(text).await?.is_none() && (text == "-" || Path::new(text).exists());
    if is_file {
        read_file(text.as_ref(), encoding)
    } else {
        Ok(Rules::Stored(session.games().existing(text).await?))
    }
}

/// `check`, for a rulebook.
pub(super) fn check(path: &Path, encoding: Encoding, output: &Output) -> Outcome {
    let rules = read_file(path, encoding)?;
    output.write(format!("{}: {}, no errors\n", path.display(), contents(rules.book())))
}

fn report_trial(slug: &str, trial: &Trial) -> Outcome {
    warn(&trial.warnings);
    let mut text = record_sections(&trial.records);
    match trial.pair_count {
        _ if trial.is_new_game => text += &format!("{slug} would be created\n"),
        Some(count) => text += &format!("Pairs that would give another child: {count}\n"),
        None => text += "Pairs that would give another child: too many to count\n",
    }
    text.extend(trial.pairs.iter().map(|pair| format!("  {pair}\n")));
    print(text + "dry run: nothing was changed\n")
}

async fn import_rulebook(path: &Path, text: &str, basis: &EditBasis, database: Database) -> Outcome {
    let book = read_rulebook(path, text).map_err(|faults| {
        match has_extension(path, "csv") || has_extension(path, "xlsx") {
            true => faults.to_string(),
            false => format!("{faults}\nnothing was imported"),
        }
    })?;
    database
        .with(async |app: &Arc<App>| {
            if basis.is_trial {
                return report_trial(
                    &basis.game,
                    &app.session(Caller::Local).games().try_import(basis, &book).await?,
                );
            }
            let imported = app.session(Caller::Local).games().import(basis, &book).await?;
            warn(&imported.warnings(revert_command));
            print(summary(&imported.edited) + "\n")
        })
        .await
}

pub(super) async fn import(
    paths: &[PathBuf],
    encoding: Encoding,
    basis: &EditBasis,
    replace: bool,
    database: Database,
) -> Outcome {
    let mut layers = Vec::new();
    for path in paths {
        match source(path, encoding)? {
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
        let session = app.session(Caller::Local);
        let advice = "give --replace to start afresh, or choose a new slug";
        let refusal = |error: app::Error| advising_to_replace(&error, advice) + "\nnothing was imported";
        if basis.is_trial {
            return report_trial(
                &basis.game,
                &session.games().try_raws(basis, layers, replace).await.map_err(refusal)?,
            );
        }
        let read = session.games().import_raws(basis, layers, replace).await.map_err(refusal)?;
        warn(&read.warnings);
        warn(&read.imported.warnings(revert_command));
        read.kept.iter().for_each(|source| {
            note(format_args!("laid over the raws from {source}; --replace starts afresh"))
        });
        print(format!(
            "{}, from {} raws\n",
            summary(&read.imported.edited),
            if read.is_modern { "modern" } else { "40d" }
        ))
    };
    database.with(work).await
}
