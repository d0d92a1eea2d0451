//! Copies an animal into another stable, with its ancestors.

use std::collections::{HashMap, HashSet};

use super::Stables;
use super::write::StableWrite;
use crate::app::{AnimalRef, Code, Error, Result, StableRef};
use crate::domain::breeding::individual;
use crate::domain::ids::AnimalId;
use crate::domain::names::MAX_NAME_CHARS;
use crate::domain::pedigree::Direction;
use crate::domain::stable::{Animal, Life, Origin, Parents, Status};

pub struct Copied {
    pub animal: Animal,
    /// The animal and its ancestors, less those that were there already.
    pub added: usize,
}

/// `root`, and its ancestors up to those that are `present`, in the order in which they were recorded.
fn missing(root: AnimalId, family: Vec<Animal>, present: &HashMap<AnimalId, Animal>) -> Vec<Animal> {
    let mut family: HashMap<AnimalId, Animal> =
        family.into_iter().map(|animal| (animal.id, animal)).collect();
    let mut missing = Vec::new();
    let mut next = vec![root];
    while let Some(id) = next.pop() {
        if let Some(animal) = family.remove(&id).filter(|animal| !present.contains_key(&animal.identity())) {
            next.extend(animal.parents.known());
            missing.push(animal);
        }
    }
    missing.sort_by_key(|animal| animal.id);
    missing
}

impl StableWrite {
    /// Gives `7-2`, `7-3` and so on in place of a tag `7` that is taken.
    async fn make_tags_free(&mut self, animals: &mut [Animal]) -> Result<()> {
        let mut given = HashSet::new();
        let mut waiting = Vec::from_iter(animals);
        for round in 1.. {
            let offer = |animal: &&mut Animal| match round {
                1 => animal.tag.clone(),
                _ => format!("{:.*}-{round}", MAX_NAME_CHARS - 10, animal.tag),
            };
            let offers: Vec<String> = waiting.iter().map(offer).collect();
            let holders = self.animals_tagged(&Vec::from_iter(offers.iter().map(String::as_str))).await?;
            given.extend(holders.into_iter().map(|holder| holder.tag));
            for (animal, offer) in std::mem::take(&mut waiting).into_iter().zip(offers) {
                if given.insert(offer.clone()) { animal.tag = offer } else { waiting.push(animal) }
            }
            if waiting.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// An animal that comes back is at hand again, unless a birth here has used it up.
    async fn welcome_back(mut self, mut animal: Animal, status: Status) -> Result<Copied> {
        if status == Status::Active && animal.status == Status::Dead {
            animal.status = status;
            self.save(std::slice::from_mut(&mut animal)).await?;
            self.commit().await?;
        }
        Ok(Copied { animal, added: 0 })
    }
}

impl Stables<'_> {
    /// The original stays as it is. The copies of its ancestors are not at hand.
    pub async fn copy_animal(&self, reference: AnimalRef<'_>, stable: StableRef<'_>) -> Result<Copied> {
        self.writer()?;
        let original = self.animals().existing(reference, "animal").await?;
        let target = self.existing(stable).await?;
        if original.stable == target.stable.id {
            return Err(Error::user(
                Code::Invalid,
                ["stable"],
                format!("{original} is in that stable already"),
            ));
        } else if original.game.id != target.game.id {
            let message = format!(
                "{original} is of the game {}, and the stable of {}",
                original.game.slug, target.game.slug
            );
            return Err(Error::user(Code::Invalid, ["stable"], message));
        }
        let source = self.existing(original.stable.into()).await?.stable;
        let lineage = self.pedigrees().lineage(source.id, &[original.id], Direction::Ancestors, None).await?;
        let ancestors = lineage.relatives(&[original.id], Direction::Ancestors, None);
        let mut family =
            self.animals().with_ids(&Vec::from_iter(ancestors.iter().map(|ancestor| ancestor.id))).await?;
        family.push(original.clone());
        let identities: HashMap<AnimalId, AnimalId> =
            family.iter().map(|animal| (animal.id, animal.identity())).collect();

        let mut write = self.begin(target.stable.id).await?;
        let present = write
            .db
            .animals_with_identities(&write.stable, &Vec::from_iter(identities.values().copied()))
            .await?;
        let mut present: HashMap<AnimalId, Animal> =
            write.with_game(present)?.into_iter().map(|animal| (animal.identity(), animal)).collect();
        if let Some(animal) = present.remove(&original.identity()) {
            return write.welcome_back(animal, original.status).await;
        }
        let missing = missing(original.id, family, &present);
        let own_species = missing.iter().filter(|animal| animal.seen_in(&write.game).is_none());
        let own_species: Vec<&str> =
            own_species.map(|animal| animal.game.book[animal.traits.species].name.as_str()).collect();
        write.add_species("animal", &own_species).await?;

        let mut ids: HashMap<AnimalId, AnimalId> =
            present.iter().map(|(&identity, animal)| (identity, animal.id)).collect();
        ids.extend(missing.iter().map(|animal| (animal.identity(), AnimalId::generate())));
        let id_here = |id: Option<AnimalId>| ids.get(identities.get(&id?)?).copied();
        let copy = |animal: &Animal| {
            let mut animal = animal.seen_in(&write.game)?;
            individual::keep_personality(&mut animal);
            // It keeps its age and its nature, and leaves its place and its partner behind.
            let Life { birth_day, personality, interests, departure, died, cannot_breed, .. } = animal.life;
            let birth_day = birth_day.map(|day| day - source.day + write.stable.day);
            Some(Animal {
                life: Life {
                    birth_day,
                    personality,
                    interests,
                    departure,
                    died,
                    cannot_breed,
                    ..Life::default()
                },
                id: id_here(Some(animal.id))?,
                stable: write.stable.id,
                parents: Parents { sire: id_here(animal.parents.sire), dam: id_here(animal.parents.dam) },
                status: if animal.id == original.id { animal.status } else { Status::Dead },
                birth: None,
                origin: Some(Box::new(Origin {
                    animal: animal.identity(),
                    note: format!("{}/{}", source.name, animal.tag),
                })),
                revision: write.stable.revision,
                ..animal
            })
        };
        let changed = || Error::user(Code::Conflict, [], "the game's rules have just changed; try again");
        let mut copies: Vec<Animal> = missing.iter().map(copy).collect::<Option<_>>().ok_or_else(changed)?;
        write.make_tags_free(&mut copies).await?;
        write.work_out_inbreeding(&mut copies, &[]).await?;
        write.load(&copies, |_| ()).await?;
        let animal = write.animal(id_here(Some(original.id)).unwrap_or_default(), "animal").await?;
        write.commit().await?;
        Ok(Copied { animal, added: copies.len() })
    }
}
