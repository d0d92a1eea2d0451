//! Adding animals, and the checks on what a user says about one.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use uuid::Uuid;

use super::error::Mistakes;
use super::write::{Attempt, StableWrite, first_answer_is_gone};
use super::{Code, LifeEdit, Result, Session, limits};
use crate::breeding::may_be_parent;
use crate::formats::text;
use crate::model::names::{self, list, quote};
use crate::model::{
    Animal, Born, Kind, ParentRole, Parents, Rulebook, STAT_NAMES, Sex, SkillIx, Stats, Status, Traits,
};
use crate::pedigree;

/// In the order of [`STAT_NAMES`].
pub type StatsInput = [Option<i32>; 6];

#[derive(Debug, Serialize)]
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
    /// Tags.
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

impl Mistakes {
    pub(super) fn plus(&mut self, book: &Rulebook, plus: i32) -> u8 {
        // After a mistake the highest plus stands in, so that it causes no second one about the level.
        self.number("plus", plus, 0..=book.birth.max_plus).unwrap_or(book.birth.max_plus)
    }

    /// Checks a level against the cap that a monster's species and plus give it.
    pub(super) fn level(&mut self, field: &str, book: &Rulebook, traits: &Traits, level: i32) -> u8 {
        let cap = book.level_cap(traits.species, traits.plus);
        let checked = self.number(field, level, 1..=book.birth.max_level);
        if checked.is_some_and(|level| level > cap) {
            let species = &book[traits.species].name;
            self.note(Code::Invalid, field, format!("{species} +{} cannot pass level {cap}", traits.plus));
        }
        checked.unwrap_or(traits.level)
    }

    pub(super) fn stat(&mut self, book: &Rulebook, stat: usize, value: Option<i32>) -> Option<u16> {
        if book.kind == Kind::Natural && value.is_some() {
            return self.add(Code::Invalid, "stats", "an animal of a natural game has no stats");
        }
        self.place.push("stats".into());
        let value = value.and_then(|value| self.number(STAT_NAMES[stat], value, 0..=book.birth.stats.max));
        self.place.pop();
        value
    }

    fn stats(&mut self, book: &Rulebook, stats: StatsInput) -> Stats {
        std::array::from_fn(|stat| self.stat(book, stat, stats[stat]))
    }

    pub(super) fn known_skills(&mut self, book: &Rulebook, names: &[String]) -> Vec<SkillIx> {
        let skills = self.find_all("skills", &book.names.skills, names);
        if skills.len() > book.birth.max_skills.into() {
            let most = book.birth.max_skills;
            self.note(
                Code::Invalid,
                "skills",
                format!("a monster knows at most {most} skills, not {}", skills.len()),
            );
        }
        for &skill in &skills {
            let mut precursors =
                std::iter::successors(book[skill].upgrades, |&earlier| book[earlier].upgrades);
            if let Some(replaced) = precursors.find(|earlier| skills.contains(earlier)) {
                let message = format!(
                    "{} replaces {}, so a monster cannot know both",
                    book[skill].name, book[replaced].name
                );
                self.note(Code::Invalid, "skills", message);
            }
        }
        skills
    }

    pub(super) fn inherited_skills(&mut self, book: &Rulebook, names: &[String]) -> Vec<SkillIx> {
        let skills = self.find_all("inheritedSkills", &book.names.skills, names);
        let mut lines: Vec<SkillIx> = skills.iter().map(|&skill| book[skill].first_of_line).collect();
        lines.sort();
        lines.dedup();
        lines
    }

    pub(super) fn born(&mut self, text: &str) -> Option<Born> {
        text.parse().map_or_else(|reason| self.add(Code::Invalid, "born", format!("born {reason}")), Some)
    }

    /// Sets an attribute, or removes it if the value is blank.
    pub(super) fn attribute(&mut self, animal: &mut Animal, name: &str, value: &str) {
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

    pub(super) fn attribute_count(&mut self, animal: &Animal) {
        self.at_most("attributes", &animal.attributes, limits::ATTRIBUTES);
    }

    pub(super) fn attributes(&mut self, animal: &mut Animal, changes: &[(String, String)]) {
        for (name, value) in self.at_most("attributes", changes, limits::ATTRIBUTES) {
            self.attribute(animal, name, value);
        }
        self.attribute_count(animal);
    }

    pub(super) fn parent(&mut self, role: ParentRole, tag: &str, found: Option<&Animal>) -> Option<Uuid> {
        match found {
            None => self.add(
                Code::NotFound,
                role.as_str(),
                format!("no animal in the stable has the tag {}", quote(tag)),
            ),
            Some(parent) if !may_be_parent(&parent.game.book, &parent.traits, role) => self.add(
                Code::Invalid,
                role.as_str(),
                format!("{parent} is {}, and cannot be a {role}", parent.traits.sex),
            ),
            Some(parent) => Some(parent.id),
        }
    }

    /// Only a hermaphrodite can fertilise itself.
    pub(super) fn two_parents(&mut self, parents: Parents, sire: Option<&Animal>) {
        if parents.sire.is_some()
            && parents.sire == parents.dam
            && sire.is_none_or(|it| it.traits.sex != Sex::Neuter)
        {
            self.note(Code::Invalid, "dam", "one animal cannot be both the sire and the dam");
        }
    }

    pub(super) fn taken_tag(&mut self, holder: &Animal) {
        self.note(Code::Conflict, "tag", format!("the tag already belongs to {holder}"));
    }

    fn at_animal(&mut self, position: usize) {
        self.place = vec!["animals".into(), position.to_string()];
    }

    fn new_animal(&mut self, write: &StableWrite, input: &NewAnimal) -> Option<Animal> {
        let book = &write.game.book;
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
        let mut animal = Animal { name, born, status: input.status, ..write.new_animal(tag, traits) };
        self.attributes(&mut animal, &input.attributes);
        self.life(&mut animal, &input.life, write.stable.day);
        Some(animal)
    }
}

impl Session {
    /// Adds all of the animals or none, and gives them in the order of the input.
    pub async fn add_animals(
        &self,
        stable: &str,
        inputs: &[NewAnimal],
        key: Option<&str>,
    ) -> Result<Vec<Animal>> {
        let mut write = self.begin_on(stable).await?;
        let attempt = Attempt::new(key, &("animalsAdd", write.stable.id, inputs))?;
        if let Some(ids) = write.earlier_answer(attempt.as_ref()).await? {
            return Some(write.animals(&ids).await?)
                .filter(|found| found.len() == ids.len())
                .ok_or_else(first_answer_is_gone);
        }
        let mut mistakes = Mistakes::default();
        let inputs = mistakes.at_most("animals", inputs, limits::ANIMALS_PER_ADD);
        let checked = inputs.iter().enumerate().map(|(position, input)| {
            mistakes.at_animal(position);
            mistakes.new_animal(&write, input)
        });
        let checked: Vec<Option<Animal>> = checked.collect();
        let mut animals: Vec<Animal> = match checked.into_iter().collect() {
            Some(animals) => animals,
            None => return mistakes.finish(None),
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
        let ids: Vec<Uuid> = animals.iter().map(|animal| animal.id).collect();
        write.commit_answer(attempt.as_ref(), &ids).await?;
        Ok(animals)
    }
}

/// Also checks that the new tags are free.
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
        mistakes.two_parents(Parents { sire, dam }, found[0]);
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
