//! Adding, changing and removing one species or skill.

use super::Games;
use crate::app::error::Mistakes;
use crate::app::{Code, EditBasis, EditOutcome, Result, limits};
use crate::domain::game::draft::{Name, SkillDraft, SpeciesDraft};
use crate::domain::game::ranges::MAX_POWER;
use crate::domain::game::{Caste, Game, Growth, Notes, Power, Rulebook};
use crate::domain::game_records::{Entry, RecordKind, Records};
use crate::domain::names::{NameIndex, quote};
use crate::domain::stable::STAT_NAMES;

#[derive(Debug)]
pub struct Place {
    pub habitat: String,
    pub edition: Option<String>,
    pub note: Option<String>,
}

/// Changes to a species. A field that is `None` stays as it is, or takes its default in a new species.
#[derive(Debug, Default)]
pub struct SpeciesEdit {
    pub name: Option<String>,
    pub family: Option<String>,
    pub female_percent: Option<i32>,
    pub max_level: Option<i32>,
    pub skills: Option<Vec<String>>,
    pub found_in: Option<Vec<Place>>,
    pub growth: Option<Option<Growth>>,
    pub clear_doubtful: bool,
    pub rank: Option<Option<String>>,
    pub power: Option<i32>,
    pub priority: Option<i32>,
    pub is_special: Option<bool>,
    pub about: Option<Option<String>>,
}

/// Changes to a skill. A field that is `None` stays as it is, or takes its default in a new skill.
#[derive(Debug, Default)]
pub struct SkillEdit {
    pub name: Option<String>,
    pub level: Option<i32>,
    pub stats: [Option<Option<i32>>; 6],
    pub upgrades: Option<Option<String>>,
    pub combines: Option<Vec<String>>,
    pub weight: Option<i32>,
    pub about: Option<Option<String>>,
}

impl Mistakes {
    /// The record that the input's `field` names.
    pub(in crate::app) fn record<'r, T: Copy>(
        &mut self,
        field: &str,
        (kind, index): (RecordKind, &NameIndex<T>),
        records: &'r Records,
        name: &str,
    ) -> Option<&'r Entry> {
        self.find(field, index, name)?;
        records.get(&kind.key(name))
    }

    fn free_name(&mut self, kind: RecordKind, records: &Records, name: &str) -> Option<Name> {
        let name = self.text("name", name)?;
        match records.get(&kind.key(&name)) {
            Some(holder) => self.add(Code::Conflict, "name", format!("the game has the {holder} already")),
            None => Some(name.into()),
        }
    }

    /// Gives a record another name, if the edit has one.
    fn rename(
        &mut self,
        game: &Game,
        records: &mut Records,
        entry: &Entry,
        name: Option<&str>,
    ) -> Option<()> {
        let Some(name) = name else { return Some(()) };
        let kind = entry.kind();
        let name = self.text("name", name)?;
        if kind.key(&name) != entry.key() {
            self.free_name(kind, records, &name)?;
            if Records::of_game(game)[1].get(&kind.key(&name)).is_some() {
                let message = format!(
                    "a removed {} is named {}, and animals may still have it",
                    kind.as_str(),
                    quote(&name)
                );
                return self.add(Code::Conflict, "name", message);
            }
        }
        records.rename(&entry.key(), &name);
        Some(())
    }

    fn skill_names(&mut self, field: &str, book: &Rulebook, names: &[String]) -> Vec<Name> {
        self.find_all(field, &book.names.skills, names)
            .into_iter()
            .map(|skill| Name::from(&book[skill].name))
            .collect()
    }

    fn places(&mut self, book: &Rulebook, species: &mut SpeciesDraft, places: &[Place]) {
        (species.found_in, species.notes.places) = Default::default();
        for place in self.at_most("foundIn", places, limits::LIST_ITEMS) {
            let edition =
                place.edition.as_ref().and_then(|name| self.find("foundIn", &book.names.editions, name));
            let Some(habitat) = self.find("foundIn", &book.names.habitats, &place.habitat) else { continue };
            species
                .found_in
                .push((Name::from(&book[habitat]), edition.map(|edition| Name::from(&book[edition]))));
            let note = place.note.as_deref().map(str::trim).filter(|note| !note.is_empty());
            species.notes.places.extend(note.map(|note| (book[habitat].clone(), note.into())));
        }
    }

    /// A new power keeps the species' priority. A first one is its priority too.
    fn power(&mut self, old: Option<Power>, edit: &SpeciesEdit) -> Option<Power> {
        let [value, priority] = [("power", edit.power), ("priority", edit.priority)]
            .map(|(field, number)| self.number(field, number?, 0..=MAX_POWER));
        if old.is_none() && edit.power.is_none() && (edit.priority.is_some() || edit.is_special.is_some()) {
            self.note(Code::Invalid, "power", "only a species with a power has a priority, or is special");
        }
        let value = value.or(old.map(|old| old.value))?;
        let old = old.unwrap_or(Power { value, priority: value, is_special: false });
        Some(Power {
            value,
            priority: priority.unwrap_or(old.priority),
            is_special: edit.is_special.unwrap_or(old.is_special),
        })
    }

    fn species(&mut self, book: &Rulebook, mut species: SpeciesDraft, edit: &SpeciesEdit) -> Entry {
        species.power = self.power(species.power, edit);
        species.rank = edit.rank.clone().unwrap_or(species.rank);
        species.about = edit.about.clone().unwrap_or(species.about);
        if let Some(family) =
            edit.family.as_ref().and_then(|name| self.find("family", &book.names.families, name))
        {
            species.family = Name::from(&book[family].name);
        }
        if let Some(places) = &edit.found_in {
            self.places(book, &mut species, places);
        }
        let of_synthesis = [
            ("femalePercent", edit.female_percent.is_some()),
            ("maxLevel", edit.max_level.is_some()),
            ("skills", edit.skills.is_some()),
        ];
        for (field, _) in of_synthesis.iter().filter(|(_, is_given)| *is_given && book.has_castes()) {
            self.note(Code::Invalid, field, format!("a species of a natural game has no {field}"));
        }
        let female_percent =
            edit.female_percent.and_then(|percent| self.number("femalePercent", percent, 0..=100));
        let max_level =
            edit.max_level.and_then(|level| self.number("maxLevel", level, 1..=book.birth.max_level));
        species.notes.growth = edit.growth.unwrap_or(species.notes.growth);
        species.notes.doubtful.retain(|_| !edit.clear_doubtful);
        Entry::Species(SpeciesDraft {
            female_percent: female_percent.unwrap_or(species.female_percent),
            max_level: max_level.unwrap_or(species.max_level),
            skills: edit
                .skills
                .as_ref()
                .map_or(species.skills, |names| self.skill_names("skills", book, names)),
            ..species
        })
    }

    fn skill(&mut self, book: &Rulebook, mut skill: SkillDraft, edit: &SkillEdit) -> Entry {
        let level = edit.level.and_then(|level| self.number("level", level, 1..=book.birth.max_level));
        for stat in 0..STAT_NAMES.len() {
            if let Some(value) = edit.stats[stat] {
                skill.stats[stat] = self.stat(book, stat, value).filter(|&needed| needed > 0);
            }
        }
        if let Some(name) = &edit.upgrades {
            skill.upgrades = self.skill_names("upgradesFrom", book, name.as_slice()).pop();
        }
        let combines = edit
            .combines
            .as_ref()
            .map_or(skill.combines, |names| self.skill_names("combinesFrom", book, names));
        skill.weight = edit
            .weight
            .and_then(|weight| self.number("weight", weight, 0..=u16::MAX))
            .unwrap_or(skill.weight);
        skill.about = edit.about.clone().unwrap_or(skill.about);
        Entry::Skill(SkillDraft { level: level.unwrap_or(skill.level), combines, ..skill })
    }
}

impl Games<'_> {
    /// Adds a species. If `like` names another one, the new species starts as a copy of that.
    pub async fn add_species(
        &self,
        basis: &EditBasis,
        like: Option<&str>,
        edit: &SpeciesEdit,
    ) -> Result<EditOutcome> {
        self.edit_game(basis, |Game { book, .. }, records, mistakes| {
            let name =
                mistakes.free_name(RecordKind::Species, records, edit.name.as_deref().unwrap_or_default())?;
            let species = match like.map(|like| {
                mistakes.record("like", (RecordKind::Species, &book.names.species), records, like)
            }) {
                Some(Some(Entry::Species(pattern))) => {
                    SpeciesDraft { notes: Notes::default(), ..pattern.renamed(name) }
                }
                Some(_) => return None,
                None if edit.family.is_none() => {
                    return mistakes.add(Code::Invalid, "family", "a new species needs a family");
                }
                None => SpeciesDraft {
                    family: "".into(),
                    female_percent: 50,
                    max_level: book.birth.max_level,
                    skills: Vec::new(),
                    found_in: Vec::new(),
                    notes: Notes::default(),
                    castes: if book.has_castes() { Caste::usual_pair(&name.text) } else { Vec::new() },
                    rank: None,
                    power: None,
                    about: None,
                    retired: false,
                    name,
                },
            };
            records.put(mistakes.species(book, species, edit));
            Some(())
        })
        .await
    }

    pub async fn update_species(
        &self,
        basis: &EditBasis,
        name: &str,
        edit: &SpeciesEdit,
    ) -> Result<EditOutcome> {
        self.edit_game(basis, |game, records, mistakes| {
            let found =
                mistakes.record("species", (RecordKind::Species, &game.book.names.species), records, name);
            let Some(Entry::Species(species)) = found else { return None };
            let entry = mistakes.species(&game.book, species.clone(), edit);
            records.put(entry.clone());
            mistakes.rename(game, records, &entry, edit.name.as_deref())
        })
        .await
    }

    /// Removes a species and the rules that name it. Animals keep it, as a retired species.
    pub async fn remove_species(&self, basis: &EditBasis, name: &str) -> Result<EditOutcome> {
        self.edit_game(basis, |game, records, mistakes| {
            mistakes.find("species", &game.book.names.species, name)?;
            records.remove(&[RecordKind::Species.key(name)].into());
            Some(())
        })
        .await
    }

    pub async fn add_skill(&self, basis: &EditBasis, edit: &SkillEdit) -> Result<EditOutcome> {
        self.edit_game(basis, |game, records, mistakes| {
            let name =
                mistakes.free_name(RecordKind::Skill, records, edit.name.as_deref().unwrap_or_default())?;
            let skill = SkillDraft {
                name,
                level: 1,
                stats: Default::default(),
                upgrades: None,
                combines: Vec::new(),
                weight: 0,
                about: None,
                retired: false,
            };
            records.put(mistakes.skill(&game.book, skill, edit));
            Some(())
        })
        .await
    }

    pub async fn update_skill(&self, basis: &EditBasis, name: &str, edit: &SkillEdit) -> Result<EditOutcome> {
        self.edit_game(basis, |game, records, mistakes| {
            let found = mistakes.record("skill", (RecordKind::Skill, &game.book.names.skills), records, name);
            let Some(Entry::Skill(skill)) = found else { return None };
            let entry = mistakes.skill(&game.book, skill.clone(), edit);
            records.put(entry.clone());
            mistakes.rename(game, records, &entry, edit.name.as_deref())
        })
        .await
    }

    /// Removes a skill from the game, from its species and from other skills. Animals that know it keep it.
    pub async fn remove_skill(&self, basis: &EditBasis, name: &str) -> Result<EditOutcome> {
        self.edit_game(basis, |game, records, mistakes| {
            mistakes.find("skill", &game.book.names.skills, name)?;
            records.remove(&[RecordKind::Skill.key(name)].into());
            Some(())
        })
        .await
    }
}
