//! A part of a stable's pedigree, or all of it.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use uuid::Uuid;

use super::Pedigree;
use super::graph::sorted_by_rank;
use crate::deadline::Deadline;
use crate::model::Parents;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Ancestors,
    Descendants,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Relative {
    pub id: Uuid,
    /// 1 for a parent or a child.
    pub generation: u32,
}

/// An animal's place in a pedigree.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    pub id: Uuid,
    pub parents: Parents,
    /// `None` until it is worked out.
    pub inbreeding: Option<f64>,
}

/// Positions are in the order of the ids, which is the order in which the animals were recorded.
#[derive(Debug)]
pub struct Lineage {
    ids: Vec<Uuid>,
    pedigree: Pedigree,
    inbreeding: Vec<Option<f64>>,
    /// Parents and their children, sorted.
    children: OnceLock<Vec<(u32, u32)>>,
}

impl Lineage {
    /// A parent that has no link counts as unknown, and of two links for one animal the first holds.
    /// Fails with the loops, each listed from child to parent.
    pub fn new(mut links: Vec<Link>) -> Result<Self, Vec<Vec<Uuid>>> {
        links.sort_by_key(|link| link.id);
        links.dedup_by_key(|link| link.id);
        let ids: Vec<Uuid> = links.iter().map(|link| link.id).collect();
        let positions: FxHashMap<Uuid, u32> = ids.iter().copied().zip(0..).collect();
        let couple = |link: &Link| link.parents.both().map(|parent| positions.get(&parent?).copied());
        let by_id = |members: &Vec<u32>| members.iter().map(|&member| ids[member as usize]).collect();
        let pedigree = Pedigree::new(links.iter().map(couple).collect())
            .map_err(|loops| loops.iter().map(by_id).collect::<Vec<_>>())?;
        let inbreeding = links.iter().map(|link| link.inbreeding).collect();
        Ok(Self { ids, pedigree, inbreeding, children: OnceLock::new() })
    }

    /// Without the inbreeding of those who descend from these animals.
    pub fn forgetting_descendants_of(mut self, animals: &[Uuid]) -> Self {
        for (animal, _) in self.walk(animals, Direction::Descendants, None) {
            self.inbreeding[animal as usize] = None;
        }
        self
    }

    /// Works out the inbreeding that the links lacked. `None` if time runs out.
    pub fn completed(self, deadline: &Deadline) -> Option<Self> {
        let inbreeding = self.pedigree.inbreeding(&self.inbreeding, deadline)?;
        Some(Self { inbreeding: inbreeding.into_iter().map(Some).collect(), ..self })
    }

    pub fn pedigree(&self) -> &Pedigree {
        &self.pedigree
    }

    pub fn position(&self, id: Uuid) -> Option<u32> {
        self.ids.binary_search(&id).ok().map(|position| position as u32)
    }

    pub fn id(&self, animal: u32) -> Uuid {
        self.ids[animal as usize]
    }

    pub fn inbreeding(&self, animal: u32) -> f64 {
        self.inbreeding[animal as usize].unwrap_or(0.0)
    }

    pub fn link(&self, animal: u32) -> Link {
        let [sire, dam] = self.pedigree.parents(animal).map(|parent| Some(self.id(parent?)));
        Link {
            id: self.id(animal),
            parents: Parents { sire, dam },
            inbreeding: self.inbreeding[animal as usize],
        }
    }

    fn children(&self, parent: u32) -> impl Iterator<Item = u32> {
        let pairs = self.children.get_or_init(|| {
            let of_child = |child| self.pedigree.known_parents(child).map(move |parent| (parent, child));
            sorted_by_rank((0..self.ids.len() as u32).flat_map(of_child), |pair| pair.0)
        });
        let from_first = &pairs[pairs.partition_point(|pair| pair.0 < parent)..];
        from_first.iter().take_while(move |pair| pair.0 == parent).map(|pair| pair.1)
    }

    /// `roots` at generation 0, then each relative once, at its nearest generation.
    pub(super) fn walk(
        &self,
        roots: &[Uuid],
        direction: Direction,
        generations: Option<u32>,
    ) -> Vec<(u32, u32)> {
        let mut seen = FxHashSet::default();
        let roots = roots.iter().filter_map(|&root| self.position(root));
        let mut reached: Vec<(u32, u32)> = roots.filter(|&it| seen.insert(it)).map(|it| (it, 0)).collect();
        let mut frontier = 0..reached.len();
        for generation in 1..=generations.unwrap_or(u32::MAX) {
            if frontier.is_empty() {
                break;
            }
            for at in frontier.clone() {
                let animal = reached[at].0;
                let reach = |next: u32| reached.extend(seen.insert(next).then_some((next, generation)));
                match direction {
                    Direction::Ancestors => self.pedigree.known_parents(animal).for_each(reach),
                    Direction::Descendants => self.children(animal).for_each(reach),
                }
            }
            frontier = frontier.end..reached.len();
            reached[frontier.clone()].sort_unstable();
        }
        reached
    }

    /// Each relative of `of` once, at its nearest generation: nearest first, then oldest record first.
    pub fn relatives(&self, of: &[Uuid], direction: Direction, generations: Option<u32>) -> Vec<Relative> {
        let relatives = self.walk(of, direction, generations).into_iter().filter(|at| at.1 > 0);
        relatives.map(|(animal, generation)| Relative { id: self.id(animal), generation }).collect()
    }

    /// Just these animals and their ancestors.
    pub fn ancestry(&self, of: &[Uuid]) -> Self {
        self.part(self.walk(of, Direction::Ancestors, None).iter().map(|&(animal, _)| self.link(animal)))
    }

    /// An animal's inbreeding if nothing were known past so many generations. `None` if time runs out.
    pub fn inbreeding_within(&self, of: Uuid, generations: u32, deadline: &Deadline) -> Option<f64> {
        let cut = |&(animal, generation): &(u32, u32)| {
            let link = Link { inbreeding: None, ..self.link(animal) };
            if generation < generations { link } else { Link { parents: Parents::default(), ..link } }
        };
        let part = self.part(self.walk(&[of], Direction::Ancestors, Some(generations)).iter().map(cut));
        let part = part.completed(deadline)?;
        Some(part.position(of).map_or(0.0, |animal| part.inbreeding(animal)))
    }

    fn part(&self, links: impl Iterator<Item = Link>) -> Self {
        Self::new(links.collect()).expect("a part of a pedigree has no loop, as the whole has none")
    }
}
