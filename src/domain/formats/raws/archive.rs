//! The raws in a zip file, which is how mods are passed around.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::{MAX_BYTES, MAX_FILES, RawFile, decode};
use crate::domain::formats::text::Encoding;

/// A Mac adds a folder of its own to each archive, with a hidden twin of each file.
fn is_raw(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".txt")
        && !path.split(['/', '\\']).any(|part| part.starts_with('.') && part != "." || part == "__MACOSX")
}

/// Each file is called after the `archive` and its own path. An error follows the archive's name in a sentence.
pub fn unzip(archive: &str, bytes: &[u8], encoding: Encoding) -> Result<Vec<RawFile>, String> {
    let unreadable = |error: &dyn std::error::Error| format!("is no readable zip file: {error}");
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| unreadable(&error))?;
    let mut files = Vec::new();
    let mut room = MAX_BYTES;
    for position in 0..zip.len() {
        let entry = zip.by_index(position).map_err(|error| unreadable(&error))?;
        let path = String::from_utf8_lossy(entry.name_raw()).replace(char::is_control, " ");
        if !is_raw(&path) {
            continue;
        }
        // An archive can lie about its sizes, so they are counted.
        let mut content = Vec::new();
        entry.take(room as u64 + 1).read_to_end(&mut content).map_err(|error| unreadable(&error))?;
        if content.len() > room || files.len() == MAX_FILES {
            return Err(format!(
                "holds more than the limit of {MAX_FILES} files or {MAX_BYTES} bytes of raws"
            ));
        }
        room -= content.len();
        files.push(RawFile { name: format!("{archive}/{path}"), text: decode(&content, encoding) });
    }
    files.sort_by(|one, other| one.name.cmp(&other.name));
    if files.is_empty() { Err("holds no raws in .txt files".into()) } else { Ok(files) }
}
