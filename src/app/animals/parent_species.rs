//! Tells animals the species of their parents, where a game has recipes of grandparents.

use std::collections::HashMap;

use crate::app::Result;
use crate::domain::game::Couple;
use crate::domain::ids::{AnimalId, RecordId};
use crate::domain::stable::Animal;
use crate::store::Reader;

/// The animals are all of one game. It costs no query in a game without such recipes.
pub(in crate::app) async fn note_parent_species(
    db: &mut Reader,
    mut animals: Vec<&mut Animal>,
) -> Result<()> {
    if !animals.first().is_some_and(|animal| animal.game.book.asks_for_grandparents()) {
        return Ok(());
    }
    animals.retain(|animal| animal.parents.known().count() == 2);
    let parents = Vec::from_iter(animals.iter().flat_map(|animal| animal.parents.known()));
    let species: HashMap<AnimalId, RecordId> = db.species_of(&parents).await?.into_iter().collect();
    for animal in animals {
        let [sire, dam] =
            animal.parents.both().map(|parent| animal.game.species_with_id(*species.get(&parent?)?));
        animal.traits.parent_species = sire.zip(dam).map(|both| Couple::new(both.into()));
    }
    Ok(())
}
