//! Writes what a save says into a locked stable.

use std::collections::{HashMap, HashSet};

use super::{Change, Listed};
use crate::app::stables::sources::gifts_left;
use crate::app::stables::write::StableWrite;
use crate::app::{Code, Error, Result, limits, now};
use crate::domain::breeding::{Bred, Pair, Parent, outcome};
use crate::domain::formats::battery_save::{Player, SavedMonster, SavedParent};
use crate::domain::ids::AnimalId;
use crate::domain::planner::Witness;
use crate::domain::recognition::{Recognised, recognise};
use crate::domain::stable::{Animal, HeldKey, ParentRole, Parents, Status, Traits};

#[derive(Default)]
pub(super) struct Update {
    /// In the order of the save.
    pub listed: Vec<Listed>,
    /// The animals that were at hand, and are now used up or retired.
    pub gone: Vec<Animal>,
    /// How many parents were added that the stable has never had at hand.
    pub unknown_parents: usize,
    pub has_changed_animals: bool,
    pub warnings: Vec<String>,
    births: Vec<Bred>,
}

impl StableWrite {
    /// The animals that a save's monsters may be, with the parents of those.
    async fn candidates(&mut self) -> Result<Vec<Animal>> {
        let most = limits::ANIMALS_PER_PLAN;
        let mut animals = Vec::new();
        for status in [Status::Active, Status::Dead, Status::Consumed] {
            let count =
                if status == Status::Active { most as u32 + 1 } else { limits::FORMER_ANIMALS_PER_SAVE };
            let stored =
                self.db.animals_with_status(self.stable.account, self.stable.id, status, count).await?;
            if status == Status::Active && stored.len() > most {
                let message = format!("a save goes into a stable of at most {most} active animals");
                return Err(Error::user(Code::Limit, ["stable"], message));
            }
            animals.extend(self.with_game(stored)?);
        }
        let read: HashSet<AnimalId> = animals.iter().map(|animal| animal.id).collect();
        let parents: HashSet<AnimalId> = animals.iter().flat_map(|animal| animal.parents.known()).collect();
        animals.extend(self.animals(&Vec::from_iter(parents.difference(&read).copied())).await?);
        Ok(animals)
    }

    /// A parent as it was when it bred, as far as the save tells. `known` is its animal, if it was at hand.
    async fn parent_in_save(
        &mut self,
        saved: &SavedParent,
        role: ParentRole,
        known: Option<Animal>,
    ) -> Result<Parent> {
        let mut parent = match known {
            Some(animal) => Parent::from_stable(animal),
            None => {
                let tag = self.fresh_tag().await?;
                Parent {
                    animal: self.new_animal(tag, Traits::new(saved.species, role.sex())),
                    on_record: None,
                }
            }
        };
        let book = &self.game.book;
        let animal = &mut parent.animal;
        animal.name = saved.name.clone().or(animal.name.take());
        animal.status = Status::Consumed;
        let least_level = book.birth.min_level.min(book.level_cap(saved.species, saved.plus));
        let level = animal.traits.level.max(least_level);
        animal.traits = Traits { sex: role.sex(), plus: saved.plus, level, ..animal.traits.clone() };
        Ok(parent)
    }

    /// Saves the parents that a save tells of, and makes them those of `child`. `known` are their animals.
    async fn give_parents(
        &mut self,
        child: &mut Animal,
        monster: &SavedMonster,
        known: [Option<Animal>; 2],
        update: &mut Update,
    ) -> Result<Vec<Parent>> {
        let mut parents = Vec::new();
        for ((saved, role), known) in monster.parents.iter().zip(ParentRole::BOTH).zip(known) {
            let Some(saved) = saved else { continue };
            let mut parent = self.parent_in_save(saved, role, known).await?;
            *child.parents.in_role(role) = Some(parent.animal.id);
            match parent.on_record {
                Some(_) => update.gone.push(parent.animal.clone()),
                None => {
                    self.check_room(1).await?;
                    update.unknown_parents += 1;
                }
            }
            self.save(std::slice::from_mut(&mut parent.animal)).await?;
            parents.push(parent);
        }
        Ok(parents)
    }

    /// Saves a monster that the stable has not had, with its parents and its birth. Gives the monster.
    async fn add_saved(
        &mut self,
        monster: &SavedMonster,
        known: [Option<Animal>; 2],
        update: &mut Update,
    ) -> Result<Animal> {
        let tag = self.fresh_tag().await?;
        let mut child = Animal { name: monster.name.clone(), ..self.new_animal(tag, monster.traits.clone()) };
        let parents = self.give_parents(&mut child, monster, known, update).await?;
        self.check_room(1).await?;
        self.work_out_inbreeding(std::slice::from_mut(&mut child), &[]).await?;
        if let Ok([father, mother]) = <[Parent; 2]>::try_from(parents) {
            let pair = if monster.is_mother_the_base { [mother, father] } else { [father, mother] };
            // A save does not say whether the cable was used, but a rule that needs it does.
            let gives_it = |link| {
                let pair = Pair::of(&self.game.book, &pair[0].animal.traits, &pair[1].animal.traits, link);
                outcome(&self.game.book, pair).species == monster.traits.species
            };
            let link = !gives_it(false) && gives_it(true);
            let bred = Bred::new(&self.stable, pair, child, link, None, now());
            self.db.add_births(std::slice::from_ref(&bred.birth)).await?;
            child = bred.child.clone();
            update.births.push(bred);
        }
        self.save(std::slice::from_mut(&mut child)).await?;
        Ok(child)
    }

    async fn follow_monsters(&mut self, monsters: &[SavedMonster]) -> Result<Update> {
        let animals = self.candidates().await?;
        let found = recognise(monsters, &animals, &self.stable.playthrough);
        let order = Vec::from_iter(animals.iter().map(|animal| animal.id));
        let mut left: HashMap<AnimalId, Animal> =
            animals.into_iter().map(|animal| (animal.id, animal)).collect();
        let mut update = Update::default();
        let mut changed = Vec::new();
        for (monster, Recognised { animal, parents, used_up_twin }) in monsters.iter().zip(found) {
            let mut take = |id: Option<AnimalId>| left.remove(&id?);
            let (animal, change) = match take(animal) {
                Some(before) => {
                    let name = monster.name.clone().or(before.name.clone());
                    let mut animal = Animal {
                        name,
                        status: Status::Active,
                        traits: monster.traits.clone(),
                        ..before.clone()
                    };
                    if before.parents == Parents::default() {
                        self.give_parents(&mut animal, monster, [None, None], &mut update).await?;
                    }
                    let is_changed = animal.differs_from(&before);
                    changed.extend(is_changed.then(|| animal.clone()));
                    (animal, if is_changed { Change::Changed } else { Change::Same })
                }
                None => {
                    update.warnings.extend(take(used_up_twin).map(|twin| {
                        format!(
                            "{twin} is used up in a birth that the save does not have, so it is added \
                            anew; to keep one record of it, undo that birth first"
                        )
                    }));
                    (self.add_saved(monster, parents.map(take), &mut update).await?, Change::New)
                }
            };
            update.listed.push(Listed {
                animal,
                place: monster.place,
                change,
                parents: monster.parents.clone(),
            });
        }
        let unseen =
            order.iter().filter_map(|id| left.remove(id)).filter(|animal| animal.status == Status::Active);
        let retired = Vec::from_iter(unseen.map(|animal| Animal { status: Status::Dead, ..animal }));
        changed.extend(retired.iter().cloned());
        update.gone.extend(retired);
        update.has_changed_animals =
            !changed.is_empty() || update.listed.iter().any(|listed| listed.change == Change::New);
        self.save(&mut changed).await?;
        Ok(update)
    }

    /// A new monster with no parents may be a gift. It is taken for one, so that no plan counts on that again.
    async fn mark_gifts(&mut self, update: &mut Update) -> Result<()> {
        let book = &self.game.book;
        let Some(guide) = &book.guide else { return Ok(()) };
        let left = gifts_left(&mut self.db, &self.stable).await?;
        let mut arrivals = Vec::from_iter(
            update
                .listed
                .iter()
                .filter(|listed| listed.change == Change::New && listed.parents == [None, None]),
        );
        for gift in self.stable.playthrough.gifts.iter_mut().filter(|gift| left.contains(&gift.name)) {
            let offered = guide.facts.gifts.iter().find(|offered| offered.name == gift.name);
            let species = offered.and_then(|offered| book.names.species.get(&offered.species));
            if let Some(position) =
                arrivals.iter().position(|listed| Some(listed.animal.traits.species) == species)
            {
                let animal = &arrivals.remove(position).animal;
                gift.taken_as = Some(animal.id);
                update.warnings.push(format!(
                    "{animal} is taken to be the gift {}; if it is not, tick that gift again",
                    gift.name
                ));
            }
        }
        Ok(())
    }

    fn follow_player(&mut self, player: &Player, listed: &[Listed]) {
        let game = &self.game;
        let stable = &mut self.stable;
        stable.edition = player.edition.map(|edition| game.ids.editions[edition.get()]).or(stable.edition);
        let mut open = Vec::from_iter(player.habitats.iter().map(|habitat| game.ids.habitats[habitat.get()]));
        open.sort();
        // The store gives the habitats in no set order, and the same ones in another order are no change.
        if stable
            .habitats
            .as_ref()
            .is_none_or(|before| before.len() != open.len() || !open.iter().all(|id| before.contains(id)))
        {
            stable.habitats = Some(open);
        }

        let playthrough = &mut stable.playthrough;
        playthrough.farm_size = player.farm_size.or(playthrough.farm_size);
        playthrough.places = listed.iter().map(|listed| (listed.animal.id, listed.place)).collect();
        let mut library = player.library.clone();
        library.extend(listed.iter().map(|listed| listed.animal.traits.species));
        library.sort();
        library.dedup();
        playthrough.library = library.into_iter().map(|species| game.species_id(species)).collect();
        let before = std::mem::take(&mut playthrough.keys);
        playthrough.keys.extend(
            player.keys.iter().map(|key| HeldKey {
                name: key.name.clone(),
                level: key.level,
                is_ticked: before
                    .iter()
                    .any(|held| held.is_ticked && (&held.name, held.level) == (&key.name, key.level)),
                world: key.world.iter().map(|&(species, level)| (game.species_id(species), level)).collect(),
            }),
        );
    }

    /// The caller saves the stable's own row.
    pub(super) async fn follow_save(&mut self, player: &Player, monsters: &[SavedMonster]) -> Result<Update> {
        let mut update = self.follow_monsters(monsters).await?;
        self.mark_gifts(&mut update).await?;
        self.follow_player(player, &update.listed);
        self.credit_births(&update.births, None, Witness::Save).await?;
        Ok(update)
    }
}
