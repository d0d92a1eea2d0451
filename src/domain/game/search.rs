//! Finding species by a part of what they are called.

use indexmap::IndexSet;

use super::{Caste, Rulebook, Species, SpeciesIx};
use crate::domain::names::{self, fold};

/// A shorter text is not taken for the start of a family's name.
const LEAST_LETTERS_OF_FAMILY: usize = 3;

impl Species {
    /// What the raws call it, where that is not its id.
    pub fn common_names(&self) -> impl Iterator<Item = &str> {
        self.castes.first().into_iter().flat_map(Caste::common_names)
    }
}

impl Rulebook {
    /// Its name, and any common name, each with the species.
    pub fn names_of(&self, species: SpeciesIx) -> impl Iterator<Item = (&str, SpeciesIx)> {
        let names = [self[species].name.as_str()].into_iter().chain(self[species].common_names());
        names.map(move |name| (name, species))
    }

    /// Those with such a name, the best match first, and then the members of each family whose name starts so.
    pub fn species_matching(&self, text: &str) -> Vec<SpeciesIx> {
        let wanted = fold(text);
        let families = self.current_families().map(|family| &self[family]).filter(|family| {
            let mut spellings = [&family.name].into_iter().chain(&family.alias);
            wanted.chars().count() >= LEAST_LETTERS_OF_FAMILY
                && spellings.any(|name| fold(name).starts_with(&wanted))
        });
        let members = families.flat_map(|family| family.members.iter().copied());
        let named = names::search(text, self.current_species().flat_map(|species| self.names_of(species)));
        Vec::from_iter(IndexSet::<SpeciesIx>::from_iter(named.into_iter().chain(members)))
    }
}
