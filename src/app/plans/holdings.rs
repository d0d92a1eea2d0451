//! What a plan starts from: a stable, or the animals that a visitor lists.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Plans;
use crate::app::animals::parent_species::note_parent_species;
use crate::app::error::Mistakes;
use crate::app::stables::sources::gifts_left;
use crate::app::{Code, Error, NewAnimal, Result, StableView, limits};
use crate::domain::game::{Couple, Game, Rulebook, SpeciesIx};
use crate::domain::ids::AccountId;
use crate::domain::planner::means::{KeyWorld, Means};
use crate::domain::stable::{Animal, Stable, Status};
use crate::store::StoredAnimal;

#[derive(Default)]
pub(super) struct Holdings {
    /// For a visitor it is a blank stable, which is not stored. `None` if the plan starts from nothing.
    pub view: Option<StableView>,
    /// The active ones, pointing into the same revision of the game as `view` does.
    pub animals: Vec<Animal>,
    pub means: Means,
    /// The names of the gifts that a plan may use.
    pub gifts: Vec<String>,
}

pub(super) fn most_animals(book: &Rulebook) -> usize {
    if book.has_castes() {
        limits::ANIMALS_PER_NATURAL_PLAN
    } else if book.counts_eggs() {
        limits::ANIMALS_PER_EGG_PLAN
    } else {
        limits::ANIMALS_PER_PLAN
    }
}

/// The game's species that are in a library, and those that are not, each in the game's order.
pub fn had_and_missing(book: &Rulebook, library: &HashSet<SpeciesIx>) -> [Vec<SpeciesIx>; 2] {
    let (had, missing) = book.current_species().partition(|species| library.contains(species));
    [had, missing]
}

impl Holdings {
    /// An animal with no tag gets its number in the list, so that a plan can name it.
    pub fn of_visitor(game: &Arc<Game>, inputs: &[NewAnimal]) -> Result<Self> {
        let view = StableView { stable: Stable::blank(AccountId::NIL, game.id), game: game.clone() };
        let mut mistakes = Mistakes::default();
        let inputs =
            mistakes.at_most("animals", inputs, most_animals(&game.book).min(limits::ANIMALS_PER_ADD));
        let Some(mut animals) = mistakes.new_animals(&view, inputs) else { return mistakes.finish(None) };
        let mut tags = HashSet::new();
        for (position, (animal, input)) in animals.iter().zip(inputs).enumerate() {
            mistakes.at_animal(position);
            if !animal.tag.is_empty() && !tags.insert(animal.tag.clone()) {
                mistakes.note(Code::Conflict, "tag", "an earlier animal of the list has this tag");
            }
            for (field, parent) in [("sire", &input.sire), ("dam", &input.dam)] {
                if parent.is_some() && game.book.has_castes() {
                    mistakes.note(
                        Code::Invalid,
                        field,
                        "a plan heeds kinship only in a stable; plan from one, or name no parents",
                    );
                }
            }
        }
        mistakes.check()?;
        let species_by_tag: HashMap<String, SpeciesIx> = animals
            .iter()
            .filter(|animal| !animal.tag.is_empty())
            .map(|animal| (animal.tag.clone(), animal.traits.species))
            .collect();
        for (animal, input) in animals.iter_mut().zip(inputs) {
            let [sire, dam] =
                [&input.sire, &input.dam].map(|tag| species_by_tag.get(tag.as_ref()?.trim()).copied());
            animal.traits.parent_species = sire.zip(dam).map(|both| Couple::new(both.into()));
        }
        for (animal, number) in animals.iter_mut().zip(1_usize..).filter(|(animal, _)| animal.tag.is_empty())
        {
            let mut numbers = (number..).step_by(inputs.len()).map(|number| number.to_string());
            animal.tag = numbers.find(|tag| !tags.contains(tag)).unwrap_or_default();
        }
        let library = animals.iter().map(|animal| animal.traits.species).collect();
        animals.retain(|animal| animal.status == Status::Active && !animal.life.cannot_breed);
        Ok(Self {
            view: Some(view),
            animals,
            means: Means { library, key_worlds: Vec::new() },
            gifts: Vec::new(),
        })
    }
}

impl Plans<'_> {
    /// The active animals that can breed, pointing into the same revision of the game as `stable` does.
    pub(super) async fn farm(&self, stable: &StableView) -> Result<Vec<Animal>> {
        let most = most_animals(&stable.game.book);
        let mut db = self.store().read().await?;
        let stored =
            db.animals_with_status(self.reader(), stable.stable.id, Status::Active, most as u32 + 1).await?;
        if stored.len() > most {
            let message = format!("plans take stables of at most {most} active animals");
            return Err(Error::user(Code::Limit, ["stable"], message));
        }
        let mut animals = StoredAnimal::into_animals(stored, &stable.game)?;
        animals.retain(|animal| !animal.life.cannot_breed);
        note_parent_species(&mut db, animals.iter_mut().collect()).await?;
        Ok(animals)
    }

    /// The species that a stable has had: those of its last save's library, and of its animals since then.
    pub async fn library(&self, view: &StableView) -> Result<HashSet<SpeciesIx>> {
        let playthrough = &view.stable.playthrough;
        let since =
            self.store().read().await?.species_since(view.stable.id, playthrough.library_revision).await?;
        Ok(since.iter().chain(&playthrough.library).filter_map(|&id| view.game.species_with_id(id)).collect())
    }

    pub(super) async fn holdings(&self, view: &StableView) -> Result<Holdings> {
        let mut holdings =
            Holdings { view: Some(view.clone()), animals: self.farm(view).await?, ..Holdings::default() };
        if let Some(guide) = &view.game.book.guide {
            let ticked = view.stable.playthrough.keys.iter().filter(|key| key.is_ticked);
            holdings.means.key_worlds =
                ticked.filter_map(|key| KeyWorld::of(&view.game, guide, key)).collect();
            holdings.means.library = self.library(view).await?.into_iter().collect();
            holdings.gifts = gifts_left(&mut self.store().read().await?, &view.stable).await?;
        }
        Ok(holdings)
    }
}
