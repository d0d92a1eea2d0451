//! Renames and removals, which reach every record that names the one in question.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Entry, GUIDE_KEY, Key, RecordKind, Records};
use crate::domain::game::draft::SideDraft;
use crate::domain::game::guide::Named;
use crate::domain::game::{Caste, SpeciesName};
use crate::domain::names::fold;

impl From<Named> for RecordKind {
    fn from(named: Named) -> Self {
        match named {
            Named::Edition => Self::Edition,
            Named::Habitat => Self::Habitat,
            Named::Family => Self::Family,
            Named::Skill => Self::Skill,
            Named::Species => Self::Species,
        }
    }
}

impl Entry {
    /// Calls `visit` with each name of another record that this one cannot do without.
    fn visit_references(&mut self, visit: &mut impl FnMut(RecordKind, &mut String)) {
        match self {
            Self::Settings(_) | Self::Edition(_) | Self::Habitat(_) | Self::Family(_) => {}
            // A guide can do without any record: it loses what it says of one that is gone.
            Self::Guide(_) => {}
            Self::Skill(skill) => {
                let sources = skill.upgrades.iter_mut().chain(&mut skill.combines);
                sources.for_each(|name| visit(RecordKind::Skill, &mut name.text));
            }
            Self::Species(species) => {
                visit(RecordKind::Family, &mut species.family.text);
                species.skills.iter_mut().for_each(|name| visit(RecordKind::Skill, &mut name.text));
                for (habitat, edition) in &mut species.found_in {
                    visit(RecordKind::Habitat, &mut habitat.text);
                    edition.iter_mut().for_each(|name| visit(RecordKind::Edition, &mut name.text));
                }
                let named = species.castes.iter_mut().flat_map(Caste::species_names);
                named.for_each(|name| visit(RecordKind::Species, &mut name.text));
            }
            Self::Rule(rule) => {
                for side in [&mut rule.base, &mut rule.mate] {
                    let kind = if matches!(side, SideDraft::Family(_)) {
                        RecordKind::Family
                    } else {
                        RecordKind::Species
                    };
                    side.names_mut().iter_mut().for_each(|name| visit(kind, &mut name.text));
                }
                visit(RecordKind::Species, &mut rule.offspring.text);
            }
        }
    }

    pub fn references(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        self.clone().visit_references(&mut |kind, name| keys.push(kind.key(name)));
        keys
    }

    /// `new_name` gives that of each record that is renamed, so that two can trade theirs.
    pub(super) fn rename<'a>(&mut self, new_name: impl Fn(&Key) -> Option<&'a str>) {
        let mut rename = |kind: RecordKind, name: &mut String| {
            if let Some(new_name) = new_name(&kind.key(name)) {
                *name = new_name.into();
            }
        };
        self.visit_references(&mut rename);
        let kind = self.kind();
        match self {
            Self::Settings(_) | Self::Rule(_) => {}
            Self::Guide(facts) => Arc::make_mut(facts).retain_names(|named, name| {
                rename(named.into(), name);
                true
            }),
            Self::Edition(name) | Self::Habitat(name) => rename(kind, &mut name.text),
            Self::Family(family) => rename(kind, &mut family.name.text),
            Self::Skill(skill) => rename(kind, &mut skill.name.text),
            Self::Species(species) => {
                rename(kind, &mut species.name.text);
                let sides = species
                    .notes
                    .doubtful
                    .iter_mut()
                    .flat_map(|doubt| doubt.base.iter_mut().chain(&mut doubt.mate));
                sides.for_each(|side| rename(kind, side));
            }
        }
    }

    /// Strikes out what names a record that is gone. Gives `false` for a rule that goes with it.
    /// A species keeps its family, so that removing a family with members is a fault.
    pub(super) fn strike(&mut self, is_gone: &impl Fn(&Key) -> bool) -> bool {
        let stays = |kind: RecordKind, name: &str| !is_gone(&kind.key(name));
        match self {
            Self::Skill(skill) => {
                skill.upgrades.take_if(|name| !stays(RecordKind::Skill, &name.text));
                // With an ingredient less, it would become easier to learn.
                if !skill.combines.iter().all(|name| stays(RecordKind::Skill, &name.text)) {
                    skill.combines.clear();
                }
            }
            Self::Species(species) => {
                species.skills.retain(|name| stays(RecordKind::Skill, &name.text));
                species.found_in.retain(|(habitat, edition)| {
                    stays(RecordKind::Habitat, &habitat.text)
                        && edition.iter().all(|name| stays(RecordKind::Edition, &name.text))
                });
                species.notes.places.retain(|habitat, _| stays(RecordKind::Habitat, habitat));
                let is_kept = |name: &SpeciesName| stays(RecordKind::Species, &name.text);
                for caste in &mut species.castes {
                    caste.mating.never_with.retain(is_kept);
                    caste.offspring.retain(|rule| rule.mate.iter().chain(&rule.child).all(is_kept));
                }
            }
            Self::Guide(facts) => Arc::make_mut(facts).retain_names(|named, name| stays(named.into(), name)),
            Self::Rule(_) => return !self.references().iter().any(is_gone),
            _ => {}
        }
        true
    }
}

impl Records {
    /// Every record keeps its place and its id, also the rules whose keys change. The name must be free.
    pub fn rename(&mut self, key: &str, new_name: &str) {
        let Self { entries, ids } = std::mem::take(self);
        let renamed = |(old_key, mut entry): (Key, Entry)| {
            entry.rename(|named| (named == key).then_some(new_name));
            (ids.get(&old_key).copied(), entry)
        };
        *self = entries.into_iter().map(renamed).collect();
    }

    /// Also removes the rules that name these records, and strikes them from all lists.
    pub fn remove(&mut self, keys: &HashSet<Key>) {
        self.entries.retain(|key, entry| !keys.contains(key) && entry.strike(&|key| keys.contains(key)));
        self.ids.retain(|key, _| self.entries.contains_key(key));
    }

    /// The guide as it would be after the renames and removals that lead from these records to `other`.
    pub(super) fn guide_fitted_to(&self, other: &Self) -> Option<Entry> {
        let mut guide = self.get(GUIDE_KEY)?.clone();
        let renames = self.renames(other);
        guide.rename(|key| other.get(renames.get(key).unwrap_or(key))?.name());
        guide.strike(&|key| other.get(key).is_none());
        Some(guide)
    }

    /// Makes the records of one kind those with these names, in this order. `new` makes one that is missing.
    pub fn set_list(&mut self, kind: RecordKind, names: &[String], new: fn(&str) -> Entry) {
        let wanted: Vec<Key> = names.iter().map(|name| kind.key(name)).collect();
        let unwanted = self.iter().filter(|(key, entry)| entry.kind() == kind && !wanted.contains(key));
        self.remove(&unwanted.map(|(key, _)| key.clone()).collect());
        for (key, name) in wanted.iter().zip(names) {
            match self.get(key).and_then(Entry::name) {
                None => self.put(new(name)),
                Some(old) if old != name && fold(old) == fold(name) => self.rename(key, name),
                Some(_) => {}
            }
        }
        self.arrange(&wanted);
    }

    /// Takes on those of another instance's retired records that neither these nor `current` have.
    pub fn adopt_retired(&mut self, theirs: &Self, current: &Self) {
        let is_here = |key: &Key| self.get(key).or(current.get(key)).is_some();
        let has_castes = current.settings().is_some_and(|settings| settings.mechanics.has_castes());
        let is_sound = |entry: &Entry| match entry {
            Entry::Family(_) => true,
            Entry::Skill(skill) => skill.level > 0,
            Entry::Species(species) => {
                let family = RecordKind::Family.key(&species.family.text);
                (is_here(&family) || theirs.get(&family).is_some())
                    && species.female_percent <= 100
                    && species.max_level > 0
                    && species.castes.is_empty() != has_castes
            }
            _ => false,
        };
        let is_gone = |key: &Key| !is_here(key) && !theirs.get(key).is_some_and(is_sound);
        let new = theirs.iter().filter(|(key, entry)| !is_here(key) && is_sound(entry));
        let mut edits: Vec<_> = new.map(|(key, _)| theirs.edit(key)).collect();
        edits.iter_mut().flat_map(|edit| &mut edit.entry).for_each(|entry| _ = entry.strike(&is_gone));
        self.apply(edits);
    }

    pub fn adopt_ids(&mut self, from: &Self) {
        for (key, id) in from.ids.iter().filter(|(key, _)| self.entries.contains_key(*key)) {
            self.ids.entry(key.clone()).or_insert(*id);
        }
    }
}
