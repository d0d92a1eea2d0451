//! The child of every pair of species, as tables that the search reads row by row.

use super::classes::Role;
use crate::domain::breeding::{Pair, outcome};
use crate::domain::game::{Rulebook, SpeciesIx};
use crate::domain::stable::Sex;

/// A position among the species that are not retired. Their number stands for no child.
pub type Species = u16;

/// A row for each of a parent's species, with the child for each of its mate's.
pub type Table = Vec<Species>;

#[derive(Debug)]
pub struct Children {
    /// Without the retired ones.
    species: Vec<SpeciesIx>,
    /// For each [`Role`] of a parent, one table for each way in which the pair can breed.
    by_role: [Vec<Table>; 4],
    /// The same where each parent can have whichever sex is needed.
    of_any_sex: Vec<Table>,
    /// By species, whether it has a mate with which the child depends on who is the male.
    minds_sex: Vec<bool>,
}

fn distinct(tables: impl IntoIterator<Item = Table>) -> Vec<Table> {
    indexmap::IndexSet::<Table>::from_iter(tables).into_iter().collect()
}

impl Children {
    pub fn new(book: &Rulebook) -> Self {
        let species = Vec::from_iter(book.current_species());
        let count = species.len();
        let table = |cell: &dyn Fn(usize, usize) -> Species| -> Table {
            (0..count * count).map(|at| cell(at / count, at % count)).collect()
        };
        let [male_base, female_base] = [Sex::Male, Sex::Female].map(|sex| {
            table(&|base, mate| {
                let pair = Pair::of_species(book, [species[base], species[mate]], 0, false);
                let child = outcome(book, Pair { base_sex: Some(sex), ..pair }).species;
                species.binary_search(&child).unwrap_or(count) as Species
            })
        });
        let certain = table(&|base, mate| {
            let at = base * count + mate;
            if male_base[at] == female_base[at] { male_base[at] } else { count as Species }
        });
        let as_mate = |as_base: &Table| table(&|own, mate| as_base[mate * count + own]);
        let of_male = distinct([male_base.clone(), as_mate(&female_base)]);
        let of_female = distinct([female_base.clone(), as_mate(&male_base)]);
        let of_either = distinct([certain.clone(), as_mate(&certain)]);
        Self {
            minds_sex: certain.chunks(count.max(1)).map(|row| row.contains(&(count as Species))).collect(),
            of_any_sex: distinct(of_male.iter().chain(&of_female).cloned()),
            by_role: [of_male, of_female, of_either.clone(), of_either],
            species,
        }
    }

    pub(super) fn count(&self) -> usize {
        self.species.len()
    }

    /// `None` for a retired species.
    pub(super) fn position(&self, species: SpeciesIx) -> Option<Species> {
        self.species.binary_search(&species).ok().map(|position| position as Species)
    }

    pub(super) fn species(&self, position: Species) -> SpeciesIx {
        self.species[usize::from(position)]
    }

    pub(super) fn minds_sex(&self, species: Species) -> bool {
        self.minds_sex[usize::from(species)]
    }

    /// The children of a parent by its mate's species, once for each way in which the two can breed. With no role,
    /// each has whichever sex is needed.
    pub(super) fn rows(&self, parent: Species, role: Option<Role>) -> impl Iterator<Item = &[Species]> {
        let tables = role.map_or(&self.of_any_sex, |role| &self.by_role[role as usize]);
        tables.iter().map(move |table| &table[usize::from(parent) * self.count()..][..self.count()])
    }
}
