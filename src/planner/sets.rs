//! The groups of a game's recipes, as unions that share their parts.
//!
//! "Any beast but Yeti" is a few ranges of the beast family, and every range is built once. That
//! keeps the planner's graph near the size of the rules, where lists of members would be quadratic.

use rustc_hash::FxHashMap;

use crate::breeding::{Group, Recipe};
use crate::model::{FamilyIx, Rulebook, SpeciesIx};

/// Sets below the number of species are the single species; every later one is a union of earlier ones.
pub type SetIx = u32;

#[derive(Debug)]
pub struct Sets {
    pub parts: Vec<Vec<SetIx>>,
    /// For each recipe, its bases and its mates.
    pub of_recipe: Vec<[SetIx; 2]>,
}

impl Sets {
    pub fn new(book: &Rulebook, recipes: &[Recipe]) -> Self {
        let mut builder = Builder {
            book,
            parts: vec![Vec::new(); book.species.len()],
            unions: FxHashMap::default(),
            ranges: FxHashMap::default(),
        };
        let of_recipe = recipes.iter().map(|r| [&r.bases, &r.mates].map(|g| builder.group(g))).collect();
        Self { parts: builder.parts, of_recipe }
    }
}

struct Builder<'a> {
    book: &'a Rulebook,
    parts: Vec<Vec<SetIx>>,
    unions: FxHashMap<Vec<SetIx>, SetIx>,
    ranges: FxHashMap<(SpeciesIx, usize), SetIx>,
}

impl Builder<'_> {
    fn group(&mut self, group: &Group) -> SetIx {
        let mut parts: Vec<SetIx> = group.species.iter().map(|s| s.get() as SetIx).collect();
        let families: Vec<SetIx> = group.families.iter().map(|&f| self.family(f, &group.except)).collect();
        // Groups of many families differ in few of them, so runs of families are shared as well.
        let mut runs = group.families.iter().zip(families).peekable();
        while let Some((first, set)) = runs.next() {
            let mut run = vec![set];
            while let Some((_, set)) = runs.next_if(|(next, _)| next.get() / 16 == first.get() / 16) {
                run.push(set);
            }
            parts.push(self.union(run));
        }
        self.union(parts)
    }

    fn family(&mut self, family: FamilyIx, except: &[SpeciesIx]) -> SetIx {
        let book = self.book;
        let except: Vec<_> = except.iter().copied().filter(|&s| book[s].family == family).collect();
        self.without(&book[family].members, &except)
    }

    fn without(&mut self, members: &[SpeciesIx], except: &[SpeciesIx]) -> SetIx {
        let mut parts = Vec::new();
        self.cover(members, except, &mut parts);
        self.union(parts)
    }

    fn cover(&mut self, members: &[SpeciesIx], except: &[SpeciesIx], parts: &mut Vec<SetIx>) {
        if except.is_empty() {
            parts.push(self.range(members));
        } else if except.len() < members.len() {
            let (left, right) = members.split_at(members.len() / 2);
            let (not_left, not_right) =
                except.split_at(except.partition_point(|species| *species < right[0]));
            for (half, except) in [(left, not_left), (right, not_right)] {
                // Many groups have most exceptions in common, and so share all of their halves but a few.
                match except.len() > 1 && except.len() < half.len() {
                    true => parts.push(self.without(half, except)),
                    false => self.cover(half, except, parts),
                }
            }
        }
    }

    fn range(&mut self, members: &[SpeciesIx]) -> SetIx {
        let key = (members[0], members.len());
        if members.len() == 1 {
            return members[0].get() as SetIx;
        } else if let Some(&set) = self.ranges.get(&key) {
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
