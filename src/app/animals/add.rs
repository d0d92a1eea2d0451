//! Adding animals, and the checks on what a user says about one.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::Animals;
use crate::app::error::Mistakes;
use crate::app::stables::write::{Attempt, StableWrite, first_answer_is_gone};
use crate::app::{Code, LifeEdit, Result, StableRef, StableView, limits};
use crate::domain::breeding::animal_checks::{self, Impossible};
use crate::domain::formats::{roster, text};
use crate::domain::game::{Rulebook, SkillIx};
use crate::domain::ids::AnimalId;
use crate::domain::names::{self, list, quote};
use crate::domain::pedigree;
use crate::domain::stable::{Animal, Born, ParentRole, Parents, STAT_NAMES, Sex, Stats, Status, Traits};

/// In the order of [`STAT_NAMES`].
pub type StatsInput = [Option<i32>; 6];

/// The level of a new monster for which none is given.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DefaultLevel {
    One,
    /// The lowest at which it can breed.
    Breeding,
}

#[derive(Debug, Clone, Serialize)]
pub struct NewAnimal {
    pub species: String,
    pub sex: Sex,
    pub tag: Option<String>,
    pub name: Option<String>,
    pub level: Option<i32>,
    pub plus: Option<i32>,
    pub stats: StatsInput,
    pub skills: Vec<String>,
    pub inherited_skills: Vec<String>,
    pub status: Status,
    /// The parents are named by their tags.
    pub sire: Option<String>,
    pub dam: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub born: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caste: Option<String>,
    #[serde(skip_serializing_if = "LifeEdit::is_empty")]
    pub life: LifeEdit,
}

impl From<roster::Entry> for NewAnimal {
    fn from(roster::Entry { species, sex, plus, level, name, skills }: roster::Entry) -> Self {
        Self {
            species,
            sex,
            tag: None,
            name,
            level,
            plus,
            stats: Default::default(),
            skills,
            inherited_skills: Vec::new(),
            status: Status::Active,
            sire: None,
            dam: None,
            born: None,
            attributes: Vec::new(),
            caste: None,
            life: LifeEdit::default(),
        }
    }
}

impl Mistakes {
    /// Puts what the rules of the game refuse down to a field of the input.
    pub(super) fn possible(
        &mut self,
        field: &str,
        verdict: std::result::Result<(), Impossible>,
    ) -> Option<()> {
        let code = |reason: &Impossible| match reason {
            Impossible::UnknownCaste(_) => Code::NotFound,
            _ => Code::Invalid,
        };
        verdict.map_or_else(|reason| self.add(code(&reason), field, reason), Some)
    }

    pub(in crate::app) fn plus(&mut self, book: &Rulebook, plus: i32) -> u8 {
        // After a mistake the highest plus stands in, so that it causes no second one about the level.
        self.number("plus", plus, 0..=book.birth.max_plus).unwrap_or(book.birth.max_plus)
    }

    /// Checks a level against the cap that a monster's species and plus give it.
    pub(in crate::app) fn level(&mut self, field: &str, book: &Rulebook, traits: &Traits, level: i32) -> u8 {
        let checked = self.number(field, level, 1..=book.birth.max_level);
        if let Some(level) = checked {
            self.possible(field, animal_checks::level(book, traits, level));
        }
        checked.unwrap_or(traits.level)
    }

    pub(in crate::app) fn stat(&mut self, book: &Rulebook, stat: usize, value: Option<i32>) -> Option<u16> {
        let value = value?;
        self.possible("stats", animal_checks::has_stat(book, stat))?;
        self.place.push("stats".into());
        let value = self.number(STAT_NAMES[stat], value, 0..=book.birth.stats.max);
        self.place.pop();
        value
    }

    pub(in crate::app) fn stats(&mut self, book: &Rulebook, stats: StatsInput) -> Stats {
        std::array::from_fn(|stat| self.stat(book, stat, stats[stat]))
    }

    pub(in crate::app) fn known_skills(&mut self, book: &Rulebook, names: &[String]) -> Vec<SkillIx> {
        let skills = self.find_all("skills", &book.names.skills, names);
        for reason in animal_checks::known_skills(book, &skills) {
            self.note(Code::Invalid, "skills", reason);
        }
        skills
    }

    pub(in crate::app) fn inherited_skills(&mut self, book: &Rulebook, names: &[String]) -> Vec<SkillIx> {
        if !names.is_empty() && !book.has_skill_lines() && !book.has_castes() {
            self.note(
                Code::Invalid,
                "inheritedSkills",
                format!(
                    "{} are not learned in this game; list those that it has as its skills",
                    book.skill_word().many
                ),
            );
        }
        let skills = self.find_all("inheritedSkills", &book.names.skills, names);
        let mut lines: Vec<SkillIx> = skills.iter().map(|&skill| book[skill].first_of_line).collect();
        lines.sort();
        lines.dedup();
        lines
    }

    pub(in crate::app) fn born(&mut self, text: &str) -> Option<Born> {
        text.parse().map_or_else(|reason| self.add(Code::Invalid, "born", format!("born {reason}")), Some)
    }

    pub(in crate::app) fn born_after_parent(&mut self, field: &str, born: Option<Born>, parent: &Animal) {
        self.possible(field, animal_checks::born_after_parent(born, parent));
    }

    /// Sets an attribute, or removes it if the value is blank.
    pub(in crate::app) fn attribute(&mut self, animal: &mut Animal, name: &str, value: &str) {
        let most = limits::ATTRIBUTE_CHARS;
        match names::clean(name) {
            Err(reason) => self.note(Code::Invalid, "attributes", format!("an attribute's name {reason}")),
            Ok(name) if value.chars().count() > most || value.contains('\0') => {
                self.note(
                    Code::Invalid,
                    "attributes",
                    format!("{} must be plain text of at most {most} characters", quote(name)),
                );
            }
            Ok(name) => animal.set_attribute(name, text::normalize(value).trim()),
        }
    }

    pub(in crate::app) fn attribute_count(&mut self, animal: &Animal) {
        self.at_most("attributes", &animal.attributes, limits::ATTRIBUTES);
    }

    pub(in crate::app) fn attributes(&mut self, animal: &mut Animal, changes: &[(String, String)]) {
        for (name, value) in self.at_most("attributes", changes, limits::ATTRIBUTES) {
            self.attribute(animal, name, value);
        }
        self.attribute_count(animal);
    }

    pub(in crate::app) fn parent(
        &mut self,
        role: ParentRole,
        tag: &str,
        found: Option<&Animal>,
    ) -> Option<AnimalId> {
        match found {
            None => self.add(
                Code::NotFound,
                role.as_str(),
                format!("no animal in the stable has the tag {}", quote(tag)),
            ),
            Some(parent) => {
                self.possible(role.as_str(), animal_checks::parent(parent, role)).map(|()| parent.id)
            }
        }
    }

    pub(in crate::app) fn taken_tag(&mut self, holder: &Animal) {
        self.note(Code::Conflict, "tag", format!("the tag already belongs to {holder}"));
    }

    pub(in crate::app) fn at_animal(&mut self, position: usize) {
        self.place = vec!["animals".into(), position.to_string()];
    }

    /// Checks a list of animals for a stable, all but their parents. Nothing is given after a mistake in one.
    pub(in crate::app) fn new_animals(
        &mut self,
        view: &StableView,
        inputs: &[NewAnimal],
    ) -> Option<Vec<Animal>> {
        let checked = inputs.iter().enumerate().map(|(position, input)| {
            self.at_animal(position);
            self.new_animal(view, input)
        });
        let checked: Vec<Option<Animal>> = checked.collect();
        checked.into_iter().collect()
    }

    fn new_animal(&mut self, view: &StableView, input: &NewAnimal) -> Option<Animal> {
        let book = &view.game.book;
        let tag = input.tag.as_ref().and_then(|tag| self.text("tag", tag)).unwrap_or_default();
        let name = input.name.as_ref().and_then(|name| self.text("name", name));
        let mut traits = Traits {
            plus: self.plus(book, input.plus.unwrap_or(0)),
            stats: self.stats(book, input.stats),
            known_skills: self.known_skills(book, &input.skills),
            inherited_skills: self.inherited_skills(book, &input.inherited_skills),
            ..Traits::new(self.find("species", &book.names.species, &input.species)?, input.sex)
        };
        self.caste(book, &mut traits, input.caste.as_deref());
        traits.level = self.level("level", book, &traits, input.level.unwrap_or(1));
        let born = input.born.as_ref().and_then(|born| self.born(born));
        let mut animal = Animal { name, born, status: input.status, ..view.new_animal(tag, traits) };
        self.attributes(&mut animal, &input.attributes);
        self.life(&mut animal, &input.life, view.stable.day);
        Some(animal)
    }
}

impl Animals<'_> {
    /// Adds all of the animals or none, and gives them in the order of the input.
    pub async fn add(
        &self,
        stable: StableRef<'_>,
        mut inputs: Vec<NewAnimal>,
        default_level: DefaultLevel,
        key: Option<&str>,
    ) -> Result<Vec<Animal>> {
        let mut write = self.stables().begin_on(stable).await?;
        let book = &write.game.book;
        if default_level == DefaultLevel::Breeding && !book.has_castes() {
            for input in &mut inputs {
                input.level.get_or_insert(book.birth.min_level.into());
            }
        }
        let attempt = Attempt::new(key, &("animalsAdd", write.stable.id, &inputs))?;
        if let Some(ids) = write.earlier_answer(attempt.as_ref()).await? {
            return Some(write.animals(&ids).await?)
                .filter(|found| found.len() == ids.len())
                .ok_or_else(first_answer_is_gone);
        }
        let mut mistakes = Mistakes::default();
        let inputs = mistakes.at_most("animals", &inputs, limits::ANIMALS_PER_ADD);
        let Some(mut animals) = mistakes.new_animals(&write.view(), inputs) else {
            return mistakes.finish(None);
        };
        link_parents(&mut write, &mut animals, inputs, &mut mistakes).await?;
        mistakes.check()?;

        let given: HashSet<&str> =
            inputs.iter().filter_map(|input| Some(input.tag.as_ref()?.trim())).collect();
        let untagged: Vec<&mut Animal> = animals.iter_mut().filter(|animal| animal.tag.is_empty()).collect();
        let tags = write.fresh_tags(untagged.len(), &given).await?;
        untagged.into_iter().zip(tags).for_each(|(animal, tag)| animal.tag = tag);
        write.work_out_inbreeding(&mut animals, &[]).await?;
        write.load(&animals, |_| ()).await?;
        let ids: Vec<AnimalId> = animals.iter().map(|animal| animal.id).collect();
        write.commit_answer(attempt.as_ref(), &ids).await?;
        Ok(animals)
    }
}

/// Gives new animals their parents, and checks that their tags are free.
async fn link_parents(
    write: &mut StableWrite,
    animals: &mut [Animal],
    inputs: &[NewAnimal],
    mistakes: &mut Mistakes,
) -> Result<()> {
    let mentioned = inputs.iter().flat_map(|input| [&input.tag, &input.sire, &input.dam]).flatten();
    let mentioned: Vec<&str> = mentioned.filter_map(|tag| names::clean(tag).ok()).collect();
    let stored = write.animals_tagged(&mentioned).await?;
    let stored: HashMap<&str, &Animal> = stored.iter().map(|animal| (animal.tag.as_str(), animal)).collect();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for (position, animal) in animals.iter().enumerate().filter(|(_, animal)| !animal.tag.is_empty()) {
        mistakes.at_animal(position);
        let earlier = positions.insert(animal.tag.clone(), position).map(|earlier| &animals[earlier]);
        earlier
            .or(stored.get(animal.tag.as_str()).copied())
            .into_iter()
            .for_each(|holder| mistakes.taken_tag(holder));
    }
    let mut new_parents = Vec::new();
    for (position, input) in inputs.iter().enumerate() {
        mistakes.at_animal(position);
        let tags = [&input.sire, &input.dam].map(|tag| tag.as_deref().map(str::trim));
        let found = tags.map(|tag| positions.get(tag?).map(|&at| &animals[at]).or(stored.get(tag?).copied()));
        let [sire, dam] =
            [0, 1].map(|side| mistakes.parent(ParentRole::BOTH[side], tags[side]?, found[side]));
        mistakes.possible("dam", animal_checks::two_parents(Parents { sire, dam }, found[0]));
        for parent in found.into_iter().flatten() {
            mistakes.born_after_parent("born", animals[position].born, parent);
        }
        animals[position].parents = Parents { sire, dam };
        new_parents.push(tags.map(|tag| positions.get(tag?).copied()));
    }
    for members in pedigree::loops(&new_parents) {
        mistakes.at_animal(members[0]);
        let role =
            if new_parents[members[0]][0] == Some(members[1 % members.len()]) { "sire" } else { "dam" };
        let through = list(members.iter().skip(1).take(20).map(|&member| quote(&animals[member].tag)), "and");
        let through = if through.is_empty() { through } else { format!(", through {through}") };
        mistakes.note(
            Code::Invalid,
            role,
            format!("{} would be its own ancestor{through}", animals[members[0]]),
        );
    }
    Ok(())
}
