//! Compiles the parents that a game's recipes ask for into sets of species that share their parts.
//!
//! "Any beast but Yeti" is a union of a few ranges of the beast family, and every range is built once. Each
//! set becomes a node, so the first graph stays near the size of the rules. Lists of members would make it
//! quadratic.

use super::LookupMap;
use crate::domain::breeding::{Group, Recipe};
use crate::domain::game::{Couple, FamilyIx, Rulebook, SpeciesIx};

/// The first sets are the single species, in their order. Every later one is a union of earlier ones,
/// or stands for the children of a couple.
pub type SetIx = u32;

/// Groups of many families differ in only a few, so families are united in blocks of this many first.
const FAMILIES_PER_BLOCK: usize = 16;

#[derive(Debug)]
pub struct Sets {
    /// For each set, the sets whose union it is. A single species has none.
    parts: Vec<Vec<SetIx>>,
    /// For each recipe, the set of its bases and the set of its mates.
    parents: Vec<[SetIx; 2]>,
    couples: LookupMap<SetIx, Couple>,
}

impl Sets {
    pub fn new(book: &Rulebook, recipes: &[Recipe]) -> Self {
        let mut builder = SetBuilder {
            book,
            parts: vec![Vec::new(); book.species.len()],
            unions: LookupMap::default(),
            ranges: LookupMap::default(),
            couples: LookupMap::default(),
        };
        let parents_of = |recipe: &Recipe| [builder.group(&recipe.bases), builder.group(&recipe.mates)];
        let parents = recipes.iter().map(parents_of).collect();
        let couples = builder.couples.into_iter().map(|(couple, set)| (set, couple)).collect();
        Self { parts: builder.parts, parents, couples }
    }

    pub(super) fn count(&self) -> usize {
        self.parts.len()
    }

    pub(super) fn parts(&self, set: SetIx) -> &[SetIx] {
        &self.parts[set as usize]
    }

    /// The couple whose children a set stands for, if it does.
    pub(super) fn couple(&self, set: SetIx) -> Option<Couple> {
        self.couples.get(&set).copied()
    }

    /// The bases and the mates of a recipe.
    pub(super) fn parents(&self, recipe: usize) -> [SetIx; 2] {
        self.parents[recipe]
    }
}

struct SetBuilder<'a> {
    book: &'a Rulebook,
    parts: Vec<Vec<SetIx>>,
    /// The set that has these parts.
    unions: LookupMap<Vec<SetIx>, SetIx>,
    /// The set of a run of one family's members, by its first member and its length.
    ranges: LookupMap<(SpeciesIx, usize), SetIx>,
    couples: LookupMap<Couple, SetIx>,
}

impl SetBuilder<'_> {
    fn group(&mut self, group: &Group) -> SetIx {
        if let Some(couple) = group.parents {
            return *self.couples.entry(couple).or_insert_with(|| {
                self.parts.push(Vec::new());
                self.parts.len() as SetIx - 1
            });
        } else if group.rank.is_some() {
            return self
                .union(group.members(self.book).into_iter().map(|species| species.get() as SetIx).collect());
        }
        let mut parts: Vec<SetIx> = group.species.iter().map(|species| species.get() as SetIx).collect();
        let family_sets: Vec<SetIx> =
            group.families.iter().map(|&family| self.family(family, &group.except)).collect();
        let mut family_sets = family_sets.into_iter();
        let block_of = |family: &FamilyIx| family.get() / FAMILIES_PER_BLOCK;
        for block in group.families.chunk_by(|left, right| block_of(left) == block_of(right)) {
            parts.push(self.union(family_sets.by_ref().take(block.len()).collect()));
        }
        self.union(parts)
    }

    fn family(&mut self, family: FamilyIx, except: &[SpeciesIx]) -> SetIx {
        let book = self.book;
        let except: Vec<_> =
            except.iter().copied().filter(|&species| book[species].family == family).collect();
        self.without(&book[family].members, &except)
    }

    /// `except` is a subset of `members`, and both are ascending.
    fn without(&mut self, members: &[SpeciesIx], except: &[SpeciesIx]) -> SetIx {
        let mut parts = Vec::new();
        self.cover(members, except, &mut parts);
        self.union(parts)
    }

    /// Adds sets to `parts` that hold just the members that are not excepted, by halving the members.
    fn cover(&mut self, members: &[SpeciesIx], except: &[SpeciesIx], parts: &mut Vec<SetIx>) {
        if except.is_empty() {
            parts.push(self.range(members));
        } else if except.len() < members.len() {
            let (left, right) = members.split_at(members.len() / 2);
            let (except_left, except_right) =
                except.split_at(except.partition_point(|species| *species < right[0]));
            for (half, except) in [(left, except_left), (right, except_right)] {
                // Many groups have most of their exceptions in common. A half with several of them gets a
                // set of its own, which those groups then share.
                if except.len() > 1 && except.len() < half.len() {
                    parts.push(self.without(half, except));
                } else {
                    self.cover(half, except, parts);
                }
            }
        }
    }

    fn range(&mut self, members: &[SpeciesIx]) -> SetIx {
        if let [only] = members {
            return only.get() as SetIx;
        }
        let key = (members[0], members.len());
        if let Some(&set) = self.ranges.get(&key) {
            return set;
        }
        let (left, right) = members.split_at(members.len() / 2);
        let halves = vec![self.range(left), self.range(right)];
        let set = self.union(halves);
        self.ranges.insert(key, set);
        set
    }

    fn union(&mut self, parts: Vec<SetIx>) -> SetIx {
        if let [only] = parts[..] {
            return only;
        }
        *self.unions.entry(parts).or_insert_with_key(|parts| {
            self.parts.push(parts.clone());
            self.parts.len() as SetIx - 1
        })
    }
}
