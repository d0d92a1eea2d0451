//! The monsters that may stand on one side of a recipe.

use crate::domain::game::{Couple, FamilyIx, Rank, Rulebook, Side, SpeciesIx};
use crate::domain::names::list;

/// The members of `families` other than `except`, and also `species`. Each list is sorted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Group {
    pub families: Vec<FamilyIx>,
    pub except: Vec<SpeciesIx>,
    pub species: Vec<SpeciesIx>,
    /// The rank that a member of one of `families` must have.
    pub rank: Option<Rank>,
    /// If it is set, the lists are empty, and the group is every monster whose own parents were these.
    pub parents: Option<Couple>,
}

impl Group {
    pub fn only(species: SpeciesIx) -> Self {
        Self { species: vec![species], ..Self::default() }
    }

    /// All that one side of a rule stands for, whatever other rules say.
    pub fn of_side(side: Side, rank: Option<Rank>) -> Self {
        match side {
            Side::Species(species) => Self::only(species),
            Side::Family(family) => Self { families: vec![family], rank, ..Self::default() },
            Side::ChildOf(couple) => Self { parents: Some(couple), ..Self::default() },
        }
    }

    fn admits(&self, book: &Rulebook, member_of_a_family: SpeciesIx) -> bool {
        self.except.binary_search(&member_of_a_family).is_err()
            && (self.rank.is_none() || book[member_of_a_family].rank == self.rank)
    }

    pub fn contains(&self, book: &Rulebook, species: SpeciesIx) -> bool {
        self.species.binary_search(&species).is_ok()
            || self.families.binary_search(&book[species].family).is_ok() && self.admits(book, species)
    }

    pub fn members(&self, book: &Rulebook) -> Vec<SpeciesIx> {
        let in_families = self.families.iter().flat_map(|&family| &book[family].members);
        let kept = in_families.filter(|&&species| self.admits(book, species));
        let mut members: Vec<SpeciesIx> = kept.chain(&self.species).copied().collect();
        members.sort();
        members
    }

    /// Whether a monster of the group can be had, given the species that can.
    pub fn is_within(&self, book: &Rulebook, can_be_had: impl Fn(SpeciesIx) -> bool) -> bool {
        match self.parents {
            Some(couple) => couple.species().into_iter().all(can_be_had),
            None => self.members(book).into_iter().any(can_be_had),
        }
    }

    /// `any bird except Wyvern, or Slime`.
    pub fn describe(&self, book: &Rulebook) -> String {
        let names =
            |species: &[SpeciesIx], word| list(species.iter().map(|&species| &book[species].name), word);
        if let Some(couple) = self.parents {
            return format!("any child of {}", names(&couple.species(), "and"));
        }
        let mut families = match self.families.len() {
            0 => return names(&self.species, "or"),
            count if count == book.current_families().count() => format!("any {}", book.monster_word().one),
            _ => format!("any {}", list(self.families.iter().map(|&family| &book[family].name), "or")),
        };
        if let Some(rank) = self.rank {
            families += &format!(" of rank {}", book.rank_name(rank));
        }
        if !self.except.is_empty() {
            families += &format!(" except {}", names(&self.except, "and"));
        }
        if self.species.is_empty() {
            families
        } else {
            format!("{families}, or {}", names(&self.species, "or"))
        }
    }

    /// Names a family where that is shorter than listing its members.
    pub(super) fn of(book: &Rulebook, mut species: Vec<SpeciesIx>) -> Self {
        species.sort_by_key(|&member| (book[member].family, member));
        let mut group = Self::default();
        for listed in species.chunk_by(|&left, &right| book[left].family == book[right].family) {
            let family = book[listed[0]].family;
            let members = &book[family].members;
            if listed.len() > 1 && listed.len() * 2 > members.len() {
                group.families.push(family);
                group.except.extend(members.iter().filter(|member| listed.binary_search(member).is_err()));
            } else {
                group.species.extend(listed);
            }
        }
        group.except.sort();
        group.species.sort();
        group
    }
}
