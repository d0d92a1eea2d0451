//! Editing, retiring and removing animals.

use super::Animals;
use crate::app::error::Mistakes;
use crate::app::pedigrees::herds::looped;
use crate::app::plans::IfNeeded;
use crate::app::stables::write::StableWrite;
use crate::app::{AnimalRef, Code, Error, LifeEdit, Result};
use crate::domain::breeding::{animal_checks, individual, may_be_parent};

use crate::domain::ids::{AnimalId, BirthId};
use crate::domain::names;
use crate::domain::stable::{Animal, Born, Departure, ParentRole, Removable, Sex, Status};

/// What is `None` stays as it is.
#[derive(Debug, Default)]
pub struct AnimalEdit {
    pub species: Option<String>,
    pub tag: Option<String>,
    pub name: Option<Option<String>>,
    pub sex: Option<Sex>,
    pub level: Option<i32>,
    pub plus: Option<i32>,
    pub stats: [Option<Option<i32>>; 6],
    pub skills: Option<Vec<String>>,
    pub inherited_skills: Option<Vec<String>>,
    /// The parents are named by their tags.
    pub sire: Option<Option<String>>,
    pub dam: Option<Option<String>>,
    pub born: Option<Option<String>>,
    /// A blank value removes its attribute. Attributes that are not named stay.
    pub attributes: Vec<(String, String)>,
    pub caste: Option<String>,
    pub life: LifeEdit,
    /// Giving either of these two retires the animal.
    pub departure: Option<Option<Departure>>,
    pub died: Option<Option<String>>,
}

impl Mistakes {
    fn departure(&mut self, animal: &mut Animal, edit: &AnimalEdit) {
        if edit.departure.is_none() && edit.died.is_none() {
            return;
        } else if !animal.game.book.has_castes() {
            return self.note(
                Code::Invalid,
                "departure",
                "only an animal of a natural game has a departure and a date of death",
            );
        }
        let life = &mut animal.life;
        life.departure = edit.departure.unwrap_or(life.departure);
        if let Some(died) = &edit.died {
            let date = died.as_deref().map(str::parse::<Born>).transpose();
            life.died = date.unwrap_or_else(|reason| {
                self.add(Code::Invalid, "died", format!("the date of death {reason}"))
            });
            life.departure = life.departure.or(life.died.map(|_| Departure::Died));
        }
        if animal.status == Status::Active && (life.departure.is_some() || life.died.is_some()) {
            animal.status = Status::Dead;
        }
    }
}

impl StableWrite {
    async fn is_in_a_brood(&mut self, animal: AnimalId) -> Result<bool> {
        Ok(!self.db.broods_under_way(self.stable.id, Some(&[animal])).await?.is_empty())
    }

    pub(in crate::app) async fn has_bred(&mut self, animal: AnimalId) -> Result<bool> {
        Ok(self.is_in_a_brood(animal).await?
            || self.db.birth_by(animal).await?.is_some()
            || !self.db.children(&[animal]).await?.concat().is_empty())
    }

    /// Those of these consumed animals that were a parent or the host in a recorded birth.
    pub(in crate::app) async fn used_up_in_births(&mut self, animals: &[AnimalId]) -> Result<Vec<AnimalId>> {
        let may_be_hosts = !animals.is_empty() && self.game.book.has_castes();
        let hosts = if may_be_hosts { self.db.hosts(self.stable.id).await? } else { Default::default() };
        let mut used = Vec::new();
        for &animal in animals {
            if hosts.contains(&animal) || self.db.birth_by(animal).await?.is_some() {
                used.push(animal);
            }
        }
        Ok(used)
    }

    /// Checks a tag for an animal, which may have it already.
    pub(in crate::app) async fn free_tag(
        &mut self,
        tag: &str,
        animal: Option<AnimalId>,
        mistakes: &mut Mistakes,
    ) -> Result<Option<String>> {
        let Some(tag) = mistakes.text("tag", tag) else { return Ok(None) };
        let holders = self.animals_tagged(&[&tag]).await?;
        holders
            .iter()
            .filter(|holder| Some(holder.id) != animal)
            .for_each(|holder| mistakes.taken_tag(holder));
        Ok(Some(tag))
    }

    /// Checks the sex that an animal has been given against its children, born and unborn.
    async fn check_new_sex(&mut self, animal: &Animal, mistakes: &mut Mistakes) -> Result<()> {
        if self.is_in_a_brood(animal.id).await? {
            mistakes.note(Code::Conflict, "sex", format!("{animal} has a part in a brood that is under way"));
        }
        let book = &self.game.book;
        let sex = animal.traits.sex;
        for (role, children) in ParentRole::BOTH.into_iter().zip(self.db.children(&[animal.id]).await?) {
            if !children.is_empty() && (sex == Sex::Unknown || !may_be_parent(book, &animal.traits, role)) {
                mistakes.note(
                    Code::Conflict,
                    "sex",
                    format!("{animal} is a {role}, and can only be {}", role.sex()),
                );
                break;
            }
        }
        Ok(())
    }

    async fn correct_species(
        &mut self,
        animal: &mut Animal,
        name: &str,
        edit: &AnimalEdit,
        mistakes: &mut Mistakes,
    ) -> Result<()> {
        let game = self.game.clone();
        let species = mistakes.find("species", &game.book.names.species, name);
        let Some(species) = species.filter(|&species| species != animal.traits.species) else {
            return Ok(());
        };
        if self.is_in_a_brood(animal.id).await? {
            mistakes.note(
                Code::Conflict,
                "species",
                format!("{animal} has a part in a brood that is under way"),
            );
        }
        animal.traits.species = species;
        animal.traits.caste = None;
        // A new sex or caste is checked against the species later.
        if edit.sex.is_none() && edit.caste.is_none() {
            mistakes.caste(&game.book, &mut animal.traits, None);
        }
        for (role, children) in ParentRole::BOTH.into_iter().zip(self.db.children(&[animal.id]).await?) {
            if !children.is_empty() && !may_be_parent(&game.book, &animal.traits, role) {
                mistakes.note(
                    Code::Conflict,
                    "species",
                    format!("{animal} is a {role}, and could not be one as that species"),
                );
            }
        }
        Ok(())
    }

    /// A real animal whose parents are corrected leaves the record of its birth, which goes with the last of its young.
    async fn take_out_of_birth(&mut self, animal: &mut Animal, birth: BirthId) -> Result<()> {
        animal.birth = None;
        if self.db.offspring(self.stable.account, &[birth]).await?.len() == 1 {
            self.db.remove(&self.stable, Removable::Birth, birth).await?;
        }
        Ok(())
    }

    /// Changes the parents, and works out the inbreeding that follows for the animal and its descendants.
    async fn edit_parents(
        &mut self,
        animal: &mut Animal,
        edit: &AnimalEdit,
        mistakes: &mut Mistakes,
    ) -> Result<()> {
        let before = animal.parents;
        for (role, tag) in ParentRole::BOTH.into_iter().zip([&edit.sire, &edit.dam]) {
            let Some(tag) = tag else { continue };
            let found = self
                .animals_tagged(tag.as_ref().and_then(|tag| names::clean(tag).ok()).as_slice())
                .await?
                .pop();
            *animal.parents.in_role(role) =
                tag.as_ref().and_then(|tag| mistakes.parent(role, tag, found.as_ref()));
        }
        if animal.parents == before {
            return Ok(());
        }
        let parents = self.animals(&Vec::from_iter(animal.parents.known())).await?;
        mistakes.possible("dam", animal_checks::two_parents(animal.parents, parents.first()));
        let id = animal.id;
        for members in self.try_inbreeding(std::slice::from_mut(animal), &[id]).await? {
            let own =
                members.iter().position(|&member| member == id).ok_or_else(|| looped(self.stable.id))?;
            let next = Some(members[(own + 1) % members.len()]);
            let role = if animal.parents.sire == next { ParentRole::Sire } else { ParentRole::Dam };
            for parent in parents.iter().filter(|parent| Some(parent.id) == next) {
                let message = format!("{animal} would be its own ancestor, with {parent} as its {role}");
                mistakes.note(Code::Invalid, role.as_str(), message);
            }
        }
        if let Some(birth) = animal.birth.filter(|_| self.game.book.has_real_animals()) {
            self.take_out_of_birth(animal, birth).await?;
        } else if animal.birth.is_some() {
            let role = if animal.parents.sire != before.sire { "sire" } else { "dam" };
            mistakes.note(
                Code::Conflict,
                role,
                format!("the parents of {animal} come from its birth record"),
            );
        }
        Ok(())
    }

    /// Checks a new date against the parents and the children, and a new parent against the date. What an import
    /// has let pass with a warning holds up no other edit.
    async fn check_dates(&mut self, animal: &Animal, before: &Animal, mistakes: &mut Mistakes) -> Result<()> {
        let has_new_date = animal.born != before.born;
        if animal.born.is_none() {
            return Ok(());
        }
        for ((role, parent), old_parent) in
            ParentRole::BOTH.into_iter().zip(animal.parents.both()).zip(before.parents.both())
        {
            let to_check = parent.filter(|_| has_new_date || parent != old_parent);
            for parent in self.animals(to_check.as_slice()).await? {
                let field = if has_new_date { "born" } else { role.as_str() };
                mistakes.born_after_parent(field, animal.born, &parent);
            }
        }
        if has_new_date && let Some(eldest) = self.db.eldest_dated_child(animal.id).await? {
            let child = self.animal(eldest, "born").await?;
            mistakes.possible("born", animal_checks::born_before_child(animal.born, &child));
        }
        Ok(())
    }

    async fn commit_animal(mut self, mut animal: Animal) -> Result<Animal> {
        self.save(std::slice::from_mut(&mut animal)).await?;
        self.commit().await?;
        Ok(animal)
    }
}

impl Animals<'_> {
    /// Locks the stable of the animal that the input's `field` names.
    pub(in crate::app) async fn begin_with(
        &self,
        reference: AnimalRef<'_>,
        field: &str,
    ) -> Result<(StableWrite, Animal)> {
        self.writer()?;
        let found = self.existing(reference, field).await?;
        let mut write = self.stables().begin(found.stable).await?;
        let animal = write.animal(found.id, field).await?;
        Ok((write, animal))
    }

    pub async fn update(&self, reference: AnimalRef<'_>, edit: &AnimalEdit) -> Result<Animal> {
        let (mut write, mut animal) = self.begin_with(reference, "animal").await?;
        let before = animal.clone();
        let game = write.game.clone();
        let book = &game.book;
        let mut mistakes = Mistakes::default();
        write.edit_parents(&mut animal, edit, &mut mistakes).await?;
        if let Some(name) = &edit.species {
            write.correct_species(&mut animal, name, edit, &mut mistakes).await?;
        }
        if edit.sex.is_some() || edit.caste.is_some() {
            // A new caste brings its sex along.
            let old = std::mem::replace(&mut animal.traits.sex, edit.sex.unwrap_or(Sex::Unknown));
            mistakes.caste(book, &mut animal.traits, edit.caste.as_deref());
            if animal.traits.sex != old && (edit.sex.is_some() || animal.traits.sex != Sex::Unknown) {
                write.check_new_sex(&animal, &mut mistakes).await?;
            }
        }
        mistakes.life(&mut animal, &edit.life, write.stable.day);
        if let Some(tag) = &edit.tag {
            individual::keep_personality(&mut animal);
            animal.tag = write.free_tag(tag, Some(animal.id), &mut mistakes).await?.unwrap_or_default();
        }
        if let Some(name) = &edit.name {
            animal.name = name.as_ref().and_then(|name| mistakes.text("name", name));
        }
        if let Some(born) = &edit.born {
            animal.born = born.as_ref().and_then(|born| mistakes.born(born));
        }
        write.check_dates(&animal, &before, &mut mistakes).await?;
        mistakes.departure(&mut animal, edit);
        if let Some((died, born)) =
            animal.life.died.zip(animal.born).filter(|(died, born)| died.is_before(*born))
            && (animal.life.died, animal.born) != (before.life.died, before.born)
        {
            mistakes.note(
                Code::Invalid,
                "died",
                format!("{animal} was born in {born}, and cannot have died in {died}"),
            );
        }
        mistakes.attributes(&mut animal, &edit.attributes);
        let traits = &mut animal.traits;
        if let Some(plus) = edit.plus {
            traits.plus = mistakes.plus(book, plus);
        }
        if edit.level.or(edit.plus).is_some() || edit.species.is_some() {
            traits.level = mistakes.level("level", book, traits, edit.level.unwrap_or(traits.level.into()));
        }
        for (stat, value) in edit.stats.iter().enumerate() {
            if let Some(value) = value {
                traits.stats[stat] = mistakes.stat(book, stat, *value);
            }
        }
        if let Some(names) = &edit.skills {
            traits.known_skills = mistakes.known_skills(book, names);
        }
        if let Some(names) = &edit.inherited_skills {
            traits.inherited_skills = mistakes.inherited_skills(book, names);
        }
        mistakes.check()?;
        if animal.differs_from(&before) { write.commit_animal(animal).await } else { Ok(animal) }
    }

    /// Marks an animal as dead, released or traded away. It stays in the pedigree.
    pub async fn retire(&self, reference: AnimalRef<'_>, if_needed: IfNeeded) -> Result<Animal> {
        self.set_status(reference, Status::Dead, if_needed).await
    }

    pub async fn bring_back(&self, reference: AnimalRef<'_>) -> Result<Animal> {
        self.set_status(reference, Status::Active, IfNeeded::Proceed).await
    }

    async fn set_status(
        &self,
        reference: AnimalRef<'_>,
        status: Status,
        if_needed: IfNeeded,
    ) -> Result<Animal> {
        let (mut write, mut animal) = self.begin_with(reference, "animal").await?;
        if animal.status == status {
            return Ok(animal);
        } else if animal.status == Status::Consumed
            && !write.used_up_in_births(&[animal.id]).await?.is_empty()
        {
            let message = format!("{animal} was used up in a recorded birth; undo the birth to get it back");
            return Err(Error::user(Code::Conflict, ["animal"], message));
        }
        write.check_not_needed(&[&animal], if_needed).await?;
        animal.set_status(status);
        write.commit_animal(animal).await
    }

    /// Removes an animal that is no parent, and gives its id.
    pub async fn remove(&self, reference: AnimalRef<'_>, if_needed: IfNeeded) -> Result<AnimalId> {
        let (mut write, animal) = self.begin_with(reference, "animal").await?;
        if write.has_bred(animal.id).await? {
            let message = format!("{animal} is a parent, and stays in the pedigree; retire it instead");
            return Err(Error::user(Code::Conflict, ["animal"], message));
        }
        write.check_not_needed(&[&animal], if_needed).await?;
        write.db.remove(&write.stable, Removable::Animal, animal.id).await?;
        write.commit().await?;
        Ok(animal.id)
    }
}
