//! The bare shape of a pedigree: animals by position, with no loop among them.

/// The positions of an animal's sire and dam, where they are known.
pub type Couple = [Option<u32>; 2];

#[derive(Debug, Clone)]
pub struct Pedigree {
    parents: Vec<Couple>,
    generations: Vec<u32>,
    /// Parents come before their children.
    order: Vec<u32>,
}

impl Pedigree {
    /// Fails with the loops, each listed from child to parent.
    pub fn new(parents: Vec<Couple>) -> Result<Self, Vec<Vec<u32>>> {
        let generations = generations(&parents)?;
        let order = sorted_by_rank(0..parents.len() as u32, |animal| generations[animal as usize]);
        Ok(Self { parents, generations, order })
    }

    /// Adds an animal whose parents it has.
    pub(super) fn push(&mut self, parents: Couple) {
        let generation = parents.into_iter().flatten().map(|parent| self.generation(parent) + 1).max();
        self.order.push(self.len() as u32);
        self.generations.push(generation.unwrap_or(0));
        self.parents.push(parents);
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn parents(&self, animal: u32) -> Couple {
        self.parents[animal as usize]
    }

    pub fn known_parents(&self, animal: u32) -> impl Iterator<Item = u32> + Clone + use<> {
        self.parents(animal).into_iter().flatten()
    }

    /// 0 for a founder, else one more than its later parent's.
    pub fn generation(&self, animal: u32) -> u32 {
        self.generations[animal as usize]
    }

    pub fn oldest_first(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.order.iter().copied()
    }
}

/// The loops among animals whose parents are given by position, each from child to parent.
pub fn loops(parents: &[[Option<usize>; 2]]) -> Vec<Vec<usize>> {
    let parents: Vec<Couple> =
        parents.iter().map(|couple| couple.map(|parent| Some(parent? as u32))).collect();
    let loops = generations(&parents).err().unwrap_or_default();
    loops.iter().map(|members| members.iter().map(|&member| member as usize).collect()).collect()
}

/// A stable counting sort, for ranks that are no larger than the list is long.
pub(super) fn sorted_by_rank<T: Copy + Default>(
    items: impl Iterator<Item = T> + Clone,
    rank: impl Fn(T) -> u32,
) -> Vec<T> {
    let mut starts: Vec<usize> = Vec::new();
    for rank in items.clone().map(|item| rank(item) as usize) {
        starts.resize(starts.len().max(rank + 1), 0);
        starts[rank] += 1;
    }
    // Each rank's count becomes the position at which that rank starts.
    let total = starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let mut sorted = vec![T::default(); total];
    for item in items {
        let next = &mut starts[rank(item) as usize];
        sorted[*next] = item;
        *next += 1;
    }
    sorted
}

/// Each animal's generation, found by a depth-first walk to its ancestors. Fails with the loops that it meets.
fn generations(parents: &[Couple]) -> Result<Vec<u32>, Vec<Vec<u32>>> {
    const UNSEEN: u32 = u32::MAX;
    const ON_PATH: u32 = u32::MAX - 1;
    let mut generations = vec![UNSEEN; parents.len()];
    let mut path: Vec<u32> = Vec::new();
    let mut loops = Vec::new();
    for start in 0..parents.len() {
        // Most files have parents before their children, and need no walk.
        match parents[start].map(|parent| parent.map(|parent| generations[parent as usize])) {
            _ if generations[start] != UNSEEN => {}
            [Some(UNSEEN), _] | [_, Some(UNSEEN)] => path.push(start as u32),
            [sire, dam] => generations[start] = sire.max(dam).map_or(0, |later| later + 1),
        }
        while let Some(&animal) = path.last() {
            generations[animal as usize] = ON_PATH;
            let known = parents[animal as usize].into_iter().flatten();
            let unfinished_parent = known.clone().find(|&parent| generations[parent as usize] >= ON_PATH);
            match unfinished_parent {
                None => {
                    let generation = known.map(|parent| generations[parent as usize] + 1).max();
                    generations[animal as usize] = generation.unwrap_or(0);
                    path.pop();
                }
                Some(parent) if generations[parent as usize] == UNSEEN => path.push(parent),
                Some(parent) => {
                    let members =
                        path.split_off(path.iter().rposition(|&member| member == parent).unwrap_or(0));
                    // One loop through an animal is enough to report, and keeps the output linear.
                    members.iter().for_each(|&member| generations[member as usize] = 0);
                    loops.push(members);
                }
            }
        }
    }
    if loops.is_empty() { Ok(generations) } else { Err(loops) }
}
