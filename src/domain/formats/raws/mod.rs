//! Dwarf Fortress's raw files, of version 40d or a modern one. `docs/fortress.md` lists the tokens.

mod archive;
mod body;
mod castes;
mod creature;
mod expand;
mod lexer;
mod misspellings;
mod objects;
mod reproduction;
#[cfg(test)]
mod tests;
mod variation;

use indexmap::{IndexMap, IndexSet};

pub use self::archive::unzip;
use self::lexer::{Reader, Refusal};
pub use self::lexer::{decode, looks_like_raws};
use self::objects::Objects;
use crate::domain::findings::Findings;
use crate::domain::game::draft::{Draft, FamilyDraft, Name, Record};
use crate::domain::game::{BirthSettings, Preset, Rulebook};
use crate::domain::names::MAX_NAME_CHARS;

/// Of all the files of one game.
pub const MAX_BYTES: usize = 64 << 20;
pub const MAX_FILES: usize = 5_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RawFile {
    /// What messages call it.
    pub name: String,
    pub text: String,
}

/// Files that were imported together. Each layer is read after those below it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layer {
    /// Where it came from. Another import from there replaces it.
    pub source: String,
    pub files: Vec<RawFile>,
}

pub struct Raws {
    pub book: Rulebook,
    pub is_modern: bool,
    /// One line for each kind.
    pub warnings: Vec<String>,
}

/// Creatures are filed by theme, so `creature_domestic.txt` makes the family `domestic`.
fn family_of(file: &RawFile) -> Name {
    let file_name = file.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = match file_name.rsplit_once('.') {
        Some((stem, extension)) if extension.eq_ignore_ascii_case("txt") => stem,
        _ => file_name,
    };
    let theme = match stem.split_once('_') {
        Some((prefix, theme)) if prefix.eq_ignore_ascii_case("creature") => theme,
        _ => stem,
    };
    let letters = theme.chars().filter(|&letter| letter.is_alphanumeric() || letter == '_');
    let name = String::from_iter(letters.take(MAX_NAME_CHARS));
    if name.is_empty() { "other".into() } else { name.into() }
}

/// Also gives whether the raws are modern ones.
fn draft(name: &str, layers: &[Layer], reader: &mut Reader<'_>) -> Result<(Draft, bool), Refusal> {
    let objects = Objects::read(layers, reader)?;
    let creatures = expand::creatures(&objects, reader)?;
    let is_modern = creature::is_modern(&creatures);
    let mut builder = creature::Builder::new(&objects, &creatures, is_modern);
    let mut families = IndexMap::new();
    let mut habitats = IndexSet::new();
    let mut species = Vec::new();
    for creature in &creatures {
        let family = family_of(reader.file(creature.place));
        let family = families.entry(family.key()).or_insert(family).clone();
        let built = builder.species(creature, family, reader)?;
        habitats.extend(built.found_in.iter().map(|(habitat, _)| habitat.text.clone()));
        species.push(built);
    }
    let draft = Draft {
        name: name.into(),
        mechanics: Preset::Natural.into(),
        birth: BirthSettings::usual(&Preset::Natural.into()),
        habitats: habitats.into_iter().map(Name::from).collect(),
        families: families
            .into_values()
            .map(|name| FamilyDraft { name, alias: None, retired: false })
            .collect(),
        species,
        ..Draft::default()
    };
    Ok((draft, is_modern))
}

/// Fails with the faults, each of which names its file and line.
pub fn read(name: &str, layers: &[Layer]) -> Result<Raws, Vec<String>> {
    let mut reader = Reader::new(layers.iter().flat_map(|layer| &layer.files).collect());
    let draft = draft(name, layers, &mut reader);
    let lines = |findings: &Findings| findings.faults().iter().map(ToString::to_string).collect::<Vec<_>>();
    let (draft, is_modern) = match draft {
        Ok(_) if reader.findings.has_faults() => return Err(lines(&reader.findings)),
        Ok((draft, _)) if draft.species.is_empty() => {
            return Err([reader.findings.warnings(), vec!["these files define no creature".into()]].concat());
        }
        Ok(draft) => draft,
        Err(Refusal(reason)) => return Err([lines(&reader.findings), vec![reason]].concat()),
    };
    let book = Rulebook::new(&draft)
        .map_err(|faults| Vec::from_iter(faults.iter().take(100).map(ToString::to_string)))?;
    Ok(Raws { book, is_modern, warnings: reader.findings.warnings() })
}
