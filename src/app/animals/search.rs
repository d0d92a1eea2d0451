//! Finding a stable's animals by what a person calls them: a tag, a name or a species.

use super::Animals;
use crate::app::{AnimalFilter, AnimalOrder, Code, Error, Result, StableView, Window};
use crate::domain::game::SpeciesIx;
use crate::domain::names::{self, fold, list, quote};
use crate::domain::stable::{Animal, Status};

/// How many of the species whose name matches a search have their animals listed.
const SEARCHED_SPECIES: usize = 8;
/// How many animals with a similar name are read to find one with exactly the wanted name.
const COMPARED_NAMES: u32 = 1_000;
const NAMED_CANDIDATES: usize = 5;

fn of_species(stable: &StableView, species: SpeciesIx, status: Option<Status>) -> AnimalFilter {
    AnimalFilter { species: Some(stable.game.species_id(species)), status, ..Default::default() }
}

impl Animals<'_> {
    async fn newest(&self, stable: &StableView, filter: AnimalFilter, most: u32) -> Result<Vec<Animal>> {
        let page = self.list(stable, &filter, (AnimalOrder::Recorded, true), Window::first(most)).await?;
        Ok(page.map(|(_, animal)| animal).items)
    }

    /// The animal with `text` as its tag, then those with it in their name or tag, then in their species' name.
    pub async fn search(
        &self,
        stable: &StableView,
        text: &str,
        status: Option<Status>,
        most: u32,
    ) -> Result<Vec<Animal>> {
        let all = AnimalFilter { status, ..Default::default() };
        if text.trim().is_empty() {
            return self.newest(stable, all, most).await;
        }
        let Ok(text) = names::clean(text) else { return Ok(Vec::new()) };
        let book = &stable.game.book;
        let owned = self.store().read().await?.species_since(stable.stable.id, 0).await?;
        let mut owned = Vec::from_iter(owned.into_iter().filter_map(|id| stable.game.species_with_id(id)));
        owned.sort();
        let species =
            names::search(text, owned.into_iter().map(|species| (book[species].name.as_str(), species)));
        let mut filters = vec![AnimalFilter { search: Some(text.into()), ..all }];
        filters.extend(
            species.into_iter().take(SEARCHED_SPECIES).map(|species| of_species(stable, species, status)),
        );

        let mut found = Vec::from_iter(self.tagged(stable, text).await?);
        found.retain(|animal| status.is_none_or(|status| animal.status == status));
        for filter in filters {
            let mut more = self.newest(stable, filter, most).await?;
            more.retain(|animal| found.iter().all(|earlier| earlier.id != animal.id));
            found.extend(more);
        }
        found.truncate(most as usize);
        Ok(found)
    }

    /// The one animal that has `text` as its tag, or else as its name, or else as its species. Active ones
    /// come before the others. It refuses none and several, as the input's `field`.
    pub async fn called(&self, stable: &StableView, text: &str, field: &str) -> Result<Animal> {
        let unknown = || {
            let message = format!("your stable has no animal with the tag, name or species {}", quote(text));
            Error::user(Code::NotFound, [field], message)
        };
        let text = names::clean(text).map_err(|_| unknown())?;
        if let Some(animal) = self.tagged(stable, text).await? {
            return Ok(animal);
        }
        for status in [Some(Status::Active), None] {
            let named = AnimalFilter { name: Some(text.into()), status, ..Default::default() };
            let mut found = self.newest(stable, named, COMPARED_NAMES).await?;
            found.retain(|animal| animal.name.as_deref().is_some_and(|name| fold(name) == fold(text)));
            if let Some(species) = stable.game.book.names.species.get(text).filter(|_| found.is_empty()) {
                let filter = of_species(stable, species, status);
                found = self.newest(stable, filter, NAMED_CANDIDATES as u32 + 1).await?;
            }
            if found.len() > 1 {
                let others = (found.len() > NAMED_CANDIDATES).then(|| "another".to_owned());
                let some = found.iter().take(NAMED_CANDIDATES).map(Animal::to_string).chain(others);
                let message = format!("{} could be {}; give the tag", quote(text), list(some, "or"));
                return Err(Error::user(Code::Invalid, [field], message));
            } else if let Some(animal) = found.pop() {
                return Ok(animal);
            }
        }
        Err(unknown())
    }
}
