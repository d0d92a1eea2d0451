//! A file's ids, in one block of text. A million separate strings are slow to make and to look up.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;

const ABSENT: u32 = u32::MAX;
/// The room that is set aside for each id at first.
const USUAL_BYTES: usize = 6;

#[derive(Debug, Default)]
pub struct Tags {
    list: List,
    /// Many files number their animals, and a small number needs no hashing. It indexes its position here.
    by_number: Vec<u32>,
    positions: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
}

#[derive(Debug, Default)]
struct List {
    text: String,
    /// Where each starts and ends.
    spans: Vec<[u32; 2]>,
}

impl List {
    fn bytes(&self, position: u32) -> &[u8] {
        let [start, end] = self.spans[position as usize];
        &self.text.as_bytes()[start as usize..end as usize]
    }

    fn push(&mut self, tag: &str) -> u32 {
        self.spans.push([self.text.len(), self.text.len() + tag.len()].map(|at| at as u32));
        self.text.push_str(tag);
        self.spans.len() as u32 - 1
    }
}

impl Tags {
    pub fn with_capacity(count: usize) -> Self {
        let list =
            List { text: String::with_capacity(count * USUAL_BYTES), spans: Vec::with_capacity(count) };
        Self { list, by_number: vec![ABSENT; count + count / 2], ..Self::default() }
    }

    /// Its place in `by_number`, if it is a number with no leading zero, and small enough.
    fn number(&self, tag: &str) -> Option<usize> {
        if !(1..=8).contains(&tag.len()) || tag.starts_with('0') {
            return None;
        }
        let add =
            |number: usize, byte: u8| byte.is_ascii_digit().then(|| 10 * number + usize::from(byte - b'0'));
        tag.bytes().try_fold(0, add).filter(|&number| number < self.by_number.len())
    }

    pub fn len(&self) -> usize {
        self.list.spans.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|position| &self[position])
    }

    #[inline]
    pub fn position(&self, tag: &str) -> Option<usize> {
        if let Some(number) = self.number(tag) {
            return Some(self.by_number[number])
                .filter(|&position| position != ABSENT)
                .map(|position| position as usize);
        }
        let tag = tag.as_bytes();
        self.positions
            .find(self.hasher.hash_one(tag), |&position| self.list.bytes(position) == tag)
            .map(|&position| position as usize)
    }

    /// Gives its position, and whether it is new.
    #[inline]
    pub fn insert(&mut self, tag: &str) -> (usize, bool) {
        let number = self.number(tag);
        let count = self.len();
        let Self { list, by_number, positions, hasher } = self;
        let position = match number {
            Some(number) => &mut by_number[number],
            None => {
                let is_it = |&position: &u32| list.bytes(position) == tag.as_bytes();
                let hash = |&position: &u32| hasher.hash_one(list.bytes(position));
                positions.entry(hasher.hash_one(tag.as_bytes()), is_it, hash).or_insert(ABSENT).into_mut()
            }
        };
        if *position == ABSENT {
            *position = list.push(tag);
        }
        (*position as usize, self.list.spans.len() > count)
    }
}

impl Index<usize> for Tags {
    type Output = str;

    #[inline]
    fn index(&self, position: usize) -> &str {
        let [start, end] = self.list.spans[position];
        &self.list.text[start as usize..end as usize]
    }
}
