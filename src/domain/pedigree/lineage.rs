//! A part of a stable's pedigree, or all of it.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::Pedigree;
use super::ancestry::{Ancestry, UNKNOWN, own_variance};
use super::graph::sorted_by_rank;
use crate::domain::deadline::Deadline;
use crate::domain::ids::AnimalId;
use crate::domain::stable::Parents;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Ancestors,
    Descendants,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Relative {
    pub id: AnimalId,
    /// 1 for a parent or a child.
    pub generation: u32,
}

/// An animal's place in a pedigree.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    pub id: AnimalId,
    pub parents: Parents,
    /// `None` until it is worked out.
    pub inbreeding: Option<f64>,
}

/// An animal that a walk has reached, by its position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reached {
    pub animal: u32,
    /// How far it is from the start of the walk.
    pub generation: u32,
}

#[derive(Debug, Clone, Copy, Default)]
struct Descent {
    parent: u32,
    child: u32,
}

/// Positions are in the order of the ids, which is the order in which the animals were recorded.
#[derive(Debug, Clone)]
pub struct Lineage {
    ids: Vec<AnimalId>,
    pedigree: Pedigree,
    inbreeding: Vec<Option<f64>>,
    /// Sorted by parent. It is built when a walk first goes down.
    descents: OnceLock<Vec<Descent>>,
    /// All the animals, and by position their numbers there. It is built when a kinship is first asked for.
    numbered: OnceLock<(Ancestry, Vec<u32>)>,
}

impl Lineage {
    /// A parent that has no link counts as unknown, and if an animal has two links, the first counts.
    /// Fails with the loops, each listed from child to parent.
    pub fn new(mut links: Vec<Link>) -> Result<Self, Vec<Vec<AnimalId>>> {
        links.sort_by_key(|link| link.id);
        links.dedup_by_key(|link| link.id);
        let ids: Vec<AnimalId> = links.iter().map(|link| link.id).collect();
        let positions: HashMap<AnimalId, u32> = ids.iter().copied().zip(0..).collect();
        let couple = |link: &Link| link.parents.both().map(|parent| positions.get(&parent?).copied());
        let by_id = |members: &Vec<u32>| members.iter().map(|&member| ids[member as usize]).collect();
        let pedigree = Pedigree::new(links.iter().map(couple).collect())
            .map_err(|loops| loops.iter().map(by_id).collect::<Vec<_>>())?;
        let inbreeding = links.iter().map(|link| link.inbreeding).collect();
        Ok(Self { ids, pedigree, inbreeding, descents: OnceLock::new(), numbered: OnceLock::new() })
    }

    /// Without the inbreeding of those who descend from these animals.
    pub fn forgetting_descendants_of(mut self, animals: &[AnimalId]) -> Self {
        for Reached { animal, .. } in self.walk(animals, Direction::Descendants, None) {
            self.inbreeding[animal as usize] = None;
        }
        self
    }

    /// Works out the inbreeding that the links lacked. `None` if time runs out.
    pub fn completed(self, deadline: &Deadline) -> Option<Self> {
        let inbreeding = self.pedigree.inbreeding(&self.inbreeding, deadline)?;
        Some(Self {
            inbreeding: inbreeding.into_iter().map(Some).collect(),
            numbered: OnceLock::new(),
            ..self
        })
    }

    /// Whether links, in the order of their ids, can be pushed one after another.
    pub(super) fn can_take(&self, new: &[Link]) -> bool {
        let is_known = |parent: AnimalId, at: usize| {
            self.position(parent).is_some() || new[..at].binary_search_by_key(&parent, |link| link.id).is_ok()
        };
        new.iter().enumerate().all(|(at, link)| {
            self.ids.last() < Some(&link.id) && link.parents.known().all(|parent| is_known(parent, at))
        })
    }

    /// Adds an animal that is newer than all others.
    pub(super) fn push(&mut self, link: Link) {
        let position = self.ids.len() as u32;
        self.pedigree.push(link.parents.both().map(|parent| self.position(parent?)));
        self.ids.push(link.id);
        self.inbreeding.push(link.inbreeding);
        self.descents = OnceLock::new();
        if let Some((mut ancestry, mut numbers)) = self.numbered.take() {
            numbers.push(self.add_to(&mut ancestry, &numbers, position));
            self.numbered = OnceLock::from((ancestry, numbers));
        }
    }

    /// Gives the animal's number. `numbers` has those of its parents.
    fn add_to(&self, ancestry: &mut Ancestry, numbers: &[u32], animal: u32) -> u32 {
        let parents = self.pedigree.parents(animal);
        let variance = own_variance(parents.map(|parent| Some(self.inbreeding(parent?))));
        ancestry.push(
            animal,
            parents.map(|parent| parent.map_or(UNKNOWN, |parent| numbers[parent as usize])),
            variance,
        )
    }

    pub(super) fn numbered(&self) -> &(Ancestry, Vec<u32>) {
        self.numbered.get_or_init(|| {
            let mut ancestry = Ancestry::with_capacity(self.ids.len());
            let mut numbers = vec![UNKNOWN; self.ids.len()];
            for animal in self.pedigree.oldest_first() {
                numbers[animal as usize] = self.add_to(&mut ancestry, &numbers, animal);
            }
            (ancestry, numbers)
        })
    }

    /// The animals at these positions with their ancestors, and their numbers there.
    pub(super) fn ancestry_of(&self, animals: &[u32]) -> (Ancestry, Vec<u32>) {
        let (ancestry, numbers) = self.numbered();
        let mut animals = Vec::from_iter(animals.iter().map(|&animal| numbers[animal as usize]));
        (ancestry.part(&mut animals), animals)
    }

    pub fn pedigree(&self) -> &Pedigree {
        &self.pedigree
    }

    pub fn position(&self, id: AnimalId) -> Option<u32> {
        self.ids.binary_search(&id).ok().map(|position| position as u32)
    }

    pub fn id(&self, animal: u32) -> AnimalId {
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
        let descents = self.descents.get_or_init(|| {
            let of_child =
                |child| self.pedigree.known_parents(child).map(move |parent| Descent { parent, child });
            sorted_by_rank((0..self.ids.len() as u32).flat_map(of_child), |descent| descent.parent)
        });
        let from_first = &descents[descents.partition_point(|descent| descent.parent < parent)..];
        from_first.iter().take_while(move |descent| descent.parent == parent).map(|descent| descent.child)
    }

    /// `roots` at generation 0, then each relative once, at its nearest generation.
    pub(super) fn walk(
        &self,
        roots: &[AnimalId],
        direction: Direction,
        generations: Option<u32>,
    ) -> Vec<Reached> {
        let mut seen = HashSet::default();
        let roots = roots.iter().filter_map(|&root| self.position(root)).filter(|&root| seen.insert(root));
        let mut reached: Vec<Reached> = roots.map(|animal| Reached { animal, generation: 0 }).collect();
        let mut frontier = 0..reached.len();
        for generation in 1..=generations.unwrap_or(u32::MAX) {
            if frontier.is_empty() {
                break;
            }
            for index in frontier.clone() {
                let from = reached[index].animal;
                let reach = |animal: u32| {
                    if seen.insert(animal) {
                        reached.push(Reached { animal, generation });
                    }
                };
                match direction {
                    Direction::Ancestors => self.pedigree.known_parents(from).for_each(reach),
                    Direction::Descendants => self.children(from).for_each(reach),
                }
            }
            frontier = frontier.end..reached.len();
            reached[frontier.clone()].sort_unstable();
        }
        reached
    }

    /// Each relative of `of` once, at its nearest generation: nearest first, then oldest record first.
    pub fn relatives(
        &self,
        of: &[AnimalId],
        direction: Direction,
        generations: Option<u32>,
    ) -> Vec<Relative> {
        let relatives =
            self.walk(of, direction, generations).into_iter().filter(|reached| reached.generation > 0);
        relatives.map(|Reached { animal, generation }| Relative { id: self.id(animal), generation }).collect()
    }

    /// Just these animals and their ancestors.
    pub fn ancestry(&self, of: &[AnimalId]) -> Self {
        self.part(self.walk(of, Direction::Ancestors, None).iter().map(|reached| self.link(reached.animal)))
    }

    /// An animal's inbreeding if nothing were known past so many generations. `None` if time runs out.
    pub fn inbreeding_within(&self, of: AnimalId, generations: u32, deadline: &Deadline) -> Option<f64> {
        let cut = |&Reached { animal, generation }: &Reached| {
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
