//! A game as a set of records, each with a key. Edits, history, diffs and sync all work on these.

mod difference;
mod edits;
pub mod fields;
pub mod merge;
pub mod order;
pub mod rejections;
mod succession;
#[cfg(test)]
mod tests;
mod text;
mod update;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

pub use self::difference::Difference;
pub use self::succession::Succession;
use super::game::draft::{Draft, FamilyDraft, Name, Record, RuleDraft, SkillDraft, SpeciesDraft};
use super::game::guide::GuideFacts;
use super::game::{BirthSettings, Fault, Game, Mechanics, Rulebook};
use super::names::fold;
use crate::domain::ids::RecordId;

/// A record's kind and folded name, such as `species rainhawk`. It is the same on every instance.
pub type Key = String;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordKind {
    Settings,
    Edition,
    Habitat,
    Family,
    Skill,
    Species,
    Rule,
    Guide,
}

impl RecordKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Settings => "settings",
            Self::Edition => "edition",
            Self::Habitat => "habitat",
            Self::Family => "family",
            Self::Skill => "skill",
            Self::Species => "species",
            Self::Rule => "rule",
            Self::Guide => "guide",
        }
    }

    pub fn key(self, name: &str) -> Key {
        format!("{} {}", self.as_str(), fold(name))
    }
}

/// All of a game that is in no list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    pub name: String,
    pub about: Option<String>,
    pub mechanics: Box<Mechanics>,
    pub own_species: bool,
    pub birth: BirthSettings,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    Settings(Settings),
    Edition(Name),
    Habitat(Name),
    Family(FamilyDraft),
    Skill(SkillDraft),
    Species(SpeciesDraft),
    Rule(RuleDraft),
    Guide(Arc<GuideFacts>),
}

pub const SETTINGS_KEY: &str = "settings";
pub const GUIDE_KEY: &str = "guide";

impl Entry {
    pub fn kind(&self) -> RecordKind {
        match self {
            Self::Settings(_) => RecordKind::Settings,
            Self::Edition(_) => RecordKind::Edition,
            Self::Habitat(_) => RecordKind::Habitat,
            Self::Family(_) => RecordKind::Family,
            Self::Skill(_) => RecordKind::Skill,
            Self::Species(_) => RecordKind::Species,
            Self::Rule(_) => RecordKind::Rule,
            Self::Guide(_) => RecordKind::Guide,
        }
    }

    /// `None` for the settings, a rule and the guide.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Settings(_) | Self::Rule(_) | Self::Guide(_) => None,
            Self::Edition(name)
            | Self::Habitat(name)
            | Self::Family(FamilyDraft { name, .. })
            | Self::Skill(SkillDraft { name, .. })
            | Self::Species(SpeciesDraft { name, .. }) => Some(&name.text),
        }
    }

    pub fn key(&self) -> Key {
        match self {
            Self::Rule(rule) => format!("rule {}", rule.key()),
            Self::Guide(_) => GUIDE_KEY.into(),
            named => named.name().map_or(SETTINGS_KEY.into(), |name| named.kind().key(name)),
        }
    }

    fn is_retired(&self) -> bool {
        matches!(
            self,
            Self::Family(FamilyDraft { retired: true, .. })
                | Self::Skill(SkillDraft { retired: true, .. })
                | Self::Species(SpeciesDraft { retired: true, .. })
        )
    }
}

/// `species RainHawk`, or `rule Slime + family:bird`.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind().as_str())?;
        match self {
            Self::Rule(rule) if rule.terms.is_offered => {
                write!(f, " {} = {}", rule.pair(), rule.offspring.text)
            }
            Self::Rule(rule) => write!(f, " {}", rule.pair()),
            named => named.name().into_iter().try_for_each(|name| write!(f, " {name}")),
        }
    }
}

/// What a record is to become.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub key: Key,
    /// The id that the record has where the edit was made. One that another key has given up marks a rename.
    pub id: Option<RecordId>,
    /// `None` removes it.
    pub entry: Option<Entry>,
}

#[derive(Debug, Clone, Default)]
pub struct Records {
    entries: IndexMap<Key, Entry>,
    ids: HashMap<Key, RecordId>,
}

fn entries(draft: Draft) -> impl Iterator<Item = Entry> {
    let Draft {
        name,
        about,
        mechanics,
        own_species,
        birth,
        editions,
        habitats,
        families,
        skills,
        species,
        rules,
        guide,
    } = draft;
    (std::iter::once(Entry::Settings(Settings {
        name,
        about,
        mechanics: Box::new(mechanics),
        own_species,
        birth,
    })))
    .chain(editions.into_iter().map(Entry::Edition))
    .chain(habitats.into_iter().map(Entry::Habitat))
    .chain(families.into_iter().map(Entry::Family))
    .chain(skills.into_iter().map(Entry::Skill))
    .chain(species.into_iter().map(Entry::Species))
    .chain(rules.into_iter().map(Entry::Rule))
    .chain(guide.map(Entry::Guide))
}

fn with_ids(game: &Game) -> impl Iterator<Item = (Option<RecordId>, Entry)> {
    let ids = &game.ids;
    let ids = [&ids.editions, &ids.habitats, &ids.families, &ids.skills, &ids.species, &ids.rules];
    // The settings, which come first, and the guide, which comes last, have no id.
    std::iter::once(None)
        .chain(ids.into_iter().flatten().copied().map(Some))
        .chain(std::iter::once(None))
        .zip(entries(Draft::of(&game.book)))
}

impl FromIterator<(Option<RecordId>, Entry)> for Records {
    fn from_iter<I: IntoIterator<Item = (Option<RecordId>, Entry)>>(entries: I) -> Self {
        let mut records = Self::default();
        records.apply(entries.into_iter().map(|(id, entry)| Edit {
            key: entry.key(),
            id,
            entry: Some(entry),
        }));
        records
    }
}

impl Records {
    /// Without retired records, and without ids.
    pub fn of_book(book: &Rulebook) -> Self {
        Self::of_draft(Draft::of(book))
    }

    /// As [`Self::of_book`].
    pub fn of_draft(draft: Draft) -> Self {
        entries(draft).filter(|entry| !entry.is_retired()).map(|entry| (None, entry)).collect()
    }

    /// The current records, and the retired ones.
    pub fn of_game(game: &Game) -> [Self; 2] {
        let (retired, current): (Vec<_>, Vec<_>) = with_ids(game).partition(|(_, entry)| entry.is_retired());
        [current, retired].map(Self::from_iter)
    }

    /// Without settings, the draft has no name.
    pub fn to_draft(&self) -> Draft {
        let mut draft = Draft::default();
        for entry in self.entries.values().cloned() {
            match entry {
                Entry::Settings(Settings { name, about, mechanics, own_species, birth }) => {
                    draft = Draft { name, about, mechanics: *mechanics, own_species, birth, ..draft };
                }
                Entry::Edition(name) => draft.editions.push(name),
                Entry::Habitat(name) => draft.habitats.push(name),
                Entry::Family(family) => draft.families.push(family),
                Entry::Skill(skill) => draft.skills.push(skill),
                Entry::Species(species) => draft.species.push(species),
                Entry::Rule(rule) => draft.rules.push(rule),
                Entry::Guide(facts) => draft.guide = Some(facts),
            }
        }
        draft
    }

    /// Checks records that came from no file, and gives them with every reference spelled as its target is.
    /// That spelling must not change the key of one of the `new` records.
    pub fn checked(&self, new: &[Key]) -> Result<Self, Vec<Fault>> {
        let mut spelled = Self::of_book(&Rulebook::new(&self.to_draft())?);
        if let Some(entry) = new.iter().filter(|key| spelled.get(key).is_none()).find_map(|key| self.get(key))
        {
            let message = format!("the {entry} must name each family by its name, and not by an alias");
            return Err(vec![Fault { line: 0, message }]);
        }
        spelled.adopt_ids(self);
        Ok(spelled)
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries.get(key)
    }

    pub fn id(&self, key: &str) -> Option<RecordId> {
        self.ids.get(key).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Key, &Entry)> {
        self.entries.iter()
    }

    pub fn ids(&self) -> impl Iterator<Item = (&Key, RecordId)> {
        self.ids.iter().map(|(key, id)| (key, *id))
    }

    pub fn settings(&self) -> Option<&Settings> {
        let Entry::Settings(settings) = self.get(SETTINGS_KEY)? else { return None };
        Some(settings)
    }

    /// The edit that gives other records what these have under a key.
    pub fn edit(&self, key: &str) -> Edit {
        Edit { key: key.into(), id: self.id(key), entry: self.get(key).cloned() }
    }

    /// New records go last.
    pub fn apply(&mut self, edits: impl IntoIterator<Item = Edit>) {
        let mut removed = HashSet::new();
        for Edit { key, id, entry } in edits {
            let Some(entry) = entry else {
                self.ids.remove(&key);
                removed.insert(key);
                continue;
            };
            removed.remove(&key);
            self.ids.extend(id.map(|id| (key.clone(), id)));
            self.entries.insert(key, entry);
        }
        if !removed.is_empty() {
            self.entries.retain(|key, _| !removed.contains(key));
        }
    }

    pub fn put(&mut self, entry: Entry) {
        self.entries.insert(entry.key(), entry);
    }

    /// The keys under which `other` has something else: first in its order, then those that it lacks.
    pub fn differing_keys(&self, other: &Self) -> Vec<Key> {
        let changed = other.iter().filter(|(key, entry)| self.get(key) != Some(entry));
        let lacking = self.iter().filter(|(key, _)| other.get(key).is_none());
        changed.chain(lacking).map(|(key, _)| key.clone()).collect()
    }

    pub fn difference(&self, other: &Self, key: &str) -> Difference {
        Difference { key: key.into(), before: self.get(key).cloned(), after: other.get(key).cloned() }
    }

    /// The keys of the records whose order is part of the game, kind by kind.
    pub fn order(&self) -> Vec<Key> {
        let mut named: Vec<_> = self.iter().filter(|(_, entry)| entry.name().is_some()).collect();
        named.sort_by_key(|(_, entry)| entry.kind());
        named.into_iter().map(|(key, _)| key.clone()).collect()
    }

    /// Records that `order` lacks go last.
    pub fn arrange(&mut self, order: &[Key]) {
        let places: HashMap<&Key, usize> = order.iter().zip(0..).collect();
        self.entries.sort_by_cached_key(|key, _| places.get(key).copied().unwrap_or(usize::MAX));
    }
}
