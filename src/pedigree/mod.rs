//! Who descends from whom. Nothing here recurses, because a pedigree can be very deep.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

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

/// A part of a pedigree, ready to be walked in one direction.
pub struct Lineage {
    next: HashMap<Uuid, Vec<Uuid>>,
}

impl Lineage {
    pub fn new(direction: Direction, animals: impl IntoIterator<Item = (Uuid, Parents)>) -> Self {
        let mut next: HashMap<Uuid, Vec<Uuid>> = HashMap::new();
        for (child, parents) in animals {
            for parent in parents.known() {
                match direction {
                    Direction::Ancestors => next.entry(child).or_default().push(parent),
                    Direction::Descendants => next.entry(parent).or_default().push(child),
                }
            }
        }
        Self { next }
    }

    /// Each relative once, at its nearest generation: nearest first, then oldest record first.
    pub fn relatives(&self, of: Uuid, generations: Option<u32>) -> Vec<Relative> {
        let mut relatives = Vec::new();
        let mut seen = HashSet::from([of]);
        let mut frontier = vec![of];
        for generation in 1..=generations.unwrap_or(u32::MAX) {
            let reached = frontier.iter().filter_map(|id| self.next.get(id)).flatten();
            frontier = reached.copied().filter(|&id| seen.insert(id)).collect();
            if frontier.is_empty() {
                break;
            }
            frontier.sort_unstable();
            relatives.extend(frontier.iter().map(|&id| Relative { id, generation }));
        }
        relatives
    }
}

/// Finds the loops among animals whose parents are given by position. Each is listed from child to parent.
pub fn loops(parents: &[[Option<usize>; 2]]) -> Vec<Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        OnPath,
        Done,
    }
    let mut marks = vec![Mark::New; parents.len()];
    let mut loops = Vec::new();
    for start in 0..parents.len() {
        let mut path: Vec<(usize, usize)> = Vec::from_iter((marks[start] == Mark::New).then_some((start, 0)));
        while let Some((animal, side)) = path.pop() {
            let Some(&parent) = parents[animal].get(side) else {
                marks[animal] = Mark::Done;
                continue;
            };
            marks[animal] = Mark::OnPath;
            path.push((animal, side + 1));
            match parent {
                Some(parent) if marks[parent] == Mark::New => path.push((parent, 0)),
                Some(parent) if marks[parent] == Mark::OnPath => {
                    let mut members: Vec<usize> =
                        path.iter().rev().map(|at| at.0).take_while(|&at| at != parent).collect();
                    members.push(parent);
                    members.reverse();
                    // One loop through an animal is enough to report, and keeps the output linear.
                    members.iter().for_each(|&member| marks[member] = Mark::Done);
                    path.truncate(path.len() - members.len());
                    loops.push(members);
                }
                _ => {}
            }
        }
    }
    loops
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(number: u128) -> Uuid {
        Uuid::from_u128(number)
    }

    fn lineage(direction: Direction, rows: impl IntoIterator<Item = [u128; 3]>) -> Lineage {
        let known = |number| (number > 0).then(|| id(number));
        Lineage::new(
            direction,
            rows.into_iter().map(|[a, s, d]| (id(a), Parents { sire: known(s), dam: known(d) })),
        )
    }

    fn numbers(relatives: Vec<Relative>) -> Vec<(u128, u32)> {
        relatives.iter().map(|relative| (relative.id.as_u128(), relative.generation)).collect()
    }

    #[test]
    fn a_relative_counts_once_at_its_nearest_generation() {
        let rows = [[3, 1, 2], [4, 1, 3], [5, 4, 0]];
        let up = lineage(Direction::Ancestors, rows);
        assert_eq!(numbers(up.relatives(id(5), None)), [(4, 1), (1, 2), (3, 2), (2, 3)]);
        assert_eq!(numbers(up.relatives(id(5), Some(1))), [(4, 1)]);
        let down = lineage(Direction::Descendants, rows);
        assert_eq!(numbers(down.relatives(id(1), None)), [(3, 1), (4, 1), (5, 2)]);
    }

    #[test]
    fn depth_is_no_limit() {
        let line = lineage(Direction::Ancestors, (1..100_000).map(|n| [n + 1, n, 0]));
        assert_eq!(line.relatives(id(100_000), None).len(), 99_999);
        let parents: Vec<_> = (0..100_000).map(|n| [Some((n + 1) % 100_000), None]).collect();
        assert_eq!(loops(&parents)[0].len(), 100_000);
    }

    #[test]
    fn an_ancestor_on_both_sides_is_no_loop() {
        assert!(loops(&[[Some(1), Some(2)], [Some(2), None], [None, None]]).is_empty());
        let parents = [[Some(1), None], [None, Some(2)], [Some(1), None], [None, Some(3)]];
        assert_eq!(loops(&parents), [vec![1, 2], vec![3]]);
    }
}
