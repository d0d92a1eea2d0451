//! Finds the animal that a parent's cell names.

use std::collections::HashMap;

use csv::StringRecord;

use super::cells::{is_ditto, is_error, unguarded, without_fraction};
use super::near_misses::{Spellings, is_likely_marker, names_several};
use super::tags::Tags;
use super::{MAX_ANIMALS, Options, Remedy, Studbook};
use crate::domain::game::Fault;
use crate::domain::names::{self, fold, quote};
use crate::domain::pedigree::Couple;

pub fn too_many(line: usize) -> Fault {
    Fault { line, message: format!("the file has more than the limit of {MAX_ANIMALS} animals") }
}

/// The sires' and dams' cells that must wait until all rows are read. Nearly every other cell is the plain id of an
/// earlier row, and takes no memory.
#[derive(Default)]
pub struct WaitingCells {
    cells: StringRecord,
    /// Each cell's row, and its side: 0 for the sire and 1 for the dam.
    places: Vec<(u32, u8)>,
    /// The cells of the last row, which a ditto mark repeats.
    above: [String; 2],
}

impl WaitingCells {
    /// Gives the parents of a `row` that are among the `tags` so far, and keeps the cells of the others. There are
    /// no `tags` to look in where parents are named by another column than the id.
    pub fn take(&mut self, row: usize, cells: [&str; 2], tags: Option<&Tags>, options: &Options) -> Couple {
        let mut parents = [None; 2];
        for (side, cell) in self.above.iter_mut().enumerate() {
            if row == 0 || !is_ditto(cells[side]) {
                cells[side].clone_into(cell);
            }
            if options.means_unknown(cell) {
                continue;
            }
            let position = tags.filter(|_| !cell.starts_with('\'')).and_then(|tags| tags.position(cell));
            parents[side] = position.map(|position| position as u32);
            if position.is_none() {
                self.cells.push_field(cell);
                self.places.push((row as u32, side as u8));
            }
        }
        parents
    }
}

pub struct ParentFinder<'a> {
    options: &'a Options,
    /// The rows by their folded key, where parents are named by another column than the id.
    rows_by_key: HashMap<String, Vec<usize>>,
    spellings: Spellings,
}

impl<'a> ParentFinder<'a> {
    pub fn new(options: &'a Options, key_cells: &StringRecord) -> Self {
        let mut rows_by_key: HashMap<String, Vec<usize>> = HashMap::new();
        key_cells
            .iter()
            .enumerate()
            .for_each(|(row, key)| rows_by_key.entry(fold(key)).or_default().push(row));
        Self { options, rows_by_key, spellings: Spellings::default() }
    }

    pub fn find_all(&mut self, book: &mut Studbook, waiting: &WaitingCells) -> Result<(), Fault> {
        for (cell, &(row, side)) in waiting.cells.iter().zip(&waiting.places) {
            let row = row as usize;
            let line = book.lines[row];
            book.parents[row][usize::from(side)] = self.find(book, cell, row, line);
            if book.tags.len() > MAX_ANIMALS {
                return Err(too_many(line));
            }
        }
        Ok(())
    }

    /// Adds a parent that has no row. `child` is the position of the animal on the `line`.
    pub fn find(&mut self, book: &mut Studbook, cell: &str, child: usize, line: usize) -> Option<u32> {
        if self.options.means_unknown(cell) {
            return None;
        }
        let tag = unguarded(cell, true);
        if !self.rows_by_key.is_empty()
            && let Some(rows) = self.rows_by_key.get(&fold(tag))
        {
            let mut others = rows.iter().filter(|&&row| row != child);
            if let (Some(&first), second) = (others.next(), others.next()) {
                if let Some(&second) = second {
                    let [first, second] = [first, second].map(|row| book.lines[row]);
                    book.findings.fault(
                        line,
                        format_args!(
                            "the parent {} could be the animal on line \
                        {first} or that on line {second}; write its id",
                            quote(tag)
                        ),
                    );
                }
                return Some(first as u32);
            }
        }
        let known = book.tags.position(tag).or_else(|| book.tags.position(without_fraction(tag)));
        known.or_else(|| self.without_row(book, cell, child, line)).map(|position| position as u32)
    }

    fn without_row(&mut self, book: &mut Studbook, cell: &str, child: usize, line: usize) -> Option<usize> {
        let tag = unguarded(cell, true);
        let example = || format!("{} on line {line}", quote(tag));
        if without_fraction(cell).bytes().all(|byte| byte == b'0') {
            return None;
        } else if !self.options.is_real_id(tag) {
            if let Some(position) = self.spellings.find(&book.tags, tag).filter(|&position| position != child)
            {
                let kind = "parents that were taken for an id which is spelled nearly alike";
                let example = || format!("{} for {}", example(), quote(&book.tags[position]));
                book.findings.warn_with(kind, Some(Remedy::DeclareRealId), example);
                return Some(position);
            }
            let has_row = |id: &str| book.tags.position(id).is_some_and(|position| position < book.rows);
            let doubt = if is_error(cell) {
                Some(("parents that are a spreadsheet's error, and count as unknown", None))
            } else if tag == cell && is_likely_marker(cell) {
                Some(("words and numbers that were taken for an unknown parent", Some(Remedy::DeclareRealId)))
            } else {
                let kind = "cells with several possible parents, which count as unknown";
                names_several(tag, has_row).then_some((kind, Some(Remedy::DeclareRealId)))
            };
            if let Some((kind, remedy)) = doubt {
                book.findings.warn_with(kind, remedy, example);
                return None;
            }
        }
        if let Err(reason) = names::clean(tag) {
            book.findings.fault(line, format_args!("the parent {} {reason}", quote(tag)));
            return None;
        }
        book.lines.push(line);
        Some(book.tags.insert(tag).0)
    }
}
