//! Lets those that are no longer needed hand their row on, so that a deep pedigree needs few rows.

use crate::domain::pedigree::graph::sorted_by_rank;

pub struct Places {
    /// Each one's row. Place 0 stands for an unknown parent.
    pub of: Vec<u32>,
    /// How many there are.
    pub width: usize,
}

impl Places {
    /// Each keeps its place from its own number to its last child's. `pairs` are further ones that must keep theirs,
    /// each until a number.
    pub fn new(parents: &[[u32; 2]], pairs: impl Iterator<Item = ([u32; 2], u32)>) -> Self {
        let numbers = 1..parents.len() as u32;
        let mut last_use: Vec<u32> = (0..numbers.end).collect();
        for (pair, needed_until) in parents.iter().copied().zip(0..).chain(pairs) {
            for number in pair {
                last_use[number as usize] = last_use[number as usize].max(needed_until);
            }
        }
        let mut leaving =
            sorted_by_rank(numbers.clone(), |number| last_use[number as usize]).into_iter().peekable();
        let mut places = vec![0];
        let mut free = Vec::new();
        let mut width = 1;
        for number in numbers {
            places.push(free.pop().unwrap_or_else(|| {
                width += 1;
                width - 1
            }));
            while let Some(done) = leaving.next_if(|&candidate| last_use[candidate as usize] == number) {
                free.push(places[done as usize]);
            }
        }
        Self { of: places, width: width as usize }
    }
}
