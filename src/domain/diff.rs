//! The records and the outcomes in which two games differ.

use std::collections::BTreeSet;
use std::fmt;

use super::breeding::{Pair, Prospect, outcome, prospects};
use super::deadline::Deadline;
use super::game::draft::Draft;
use super::game::{Notes, Rulebook, SpeciesIx};
use super::game_records::{Difference, Records};
use super::names::list;
use super::planner::percent;

pub const MAX_DIFFERING_PAIRS: usize = 1_000_000;

/// One pair of species, as each of the two games has it.
pub type PairOutcomes = [Pair; 2];

#[derive(Debug)]
pub struct Diff {
    pub records: Vec<Difference>,
    /// Of the species that both games have, the ordered pairs that give something else.
    pub pairs: Vec<PairOutcomes>,
    pub compared_pairs: usize,
}

/// A pair that two games differ on, in words.
#[derive(Debug)]
pub struct ChangedPair {
    pub parents: String,
    pub before: String,
    pub after: String,
}

impl ChangedPair {
    pub fn new([first, second]: [&Rulebook; 2], [before, after]: PairOutcomes) -> Self {
        Self { parents: parents(first, before), before: yields(first, before), after: yields(second, after) }
    }

    /// With the plus and the link at which it was compared, unless those are the usual ones.
    pub fn with_gate(self, pair: Pair) -> Self {
        let plus = if pair.plus > 0 { format!(" at +{}", pair.plus) } else { String::new() };
        Self {
            parents: format!("{}{plus}{}", self.parents, if pair.link { " over the link" } else { "" }),
            ..self
        }
    }
}

impl fmt::Display for ChangedPair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} → {}", self.parents, self.before, self.after)
    }
}

pub fn parents(book: &Rulebook, pair: Pair) -> String {
    format!("{} + {}", book[pair.base].name, book[pair.mate].name)
}

fn yields(book: &Rulebook, pair: Pair) -> String {
    let all = prospects::of_species(book, pair).into_iter().map(|prospect| {
        let name = prospect.species.map_or("nothing", |species| &book[species].name);
        match (book.has_castes(), prospect.gestation) {
            (false, _) => name.to_owned(),
            (_, None) => format!("{name} ({})", percent(prospect.probability)),
            (_, Some([least, most])) => format!(
                "{name} ({}, {} to {} young, {least} to {most} days)",
                percent(prospect.probability),
                prospect.litter[0],
                prospect.litter[1]
            ),
        }
    });
    Some(list(all, "or")).filter(|text| !text.is_empty()).unwrap_or("no mating".into())
}

/// The mates that a species of a natural game has rules for.
fn mates(book: &Rulebook, species: SpeciesIx) -> impl Iterator<Item = SpeciesIx> {
    book[species].castes.iter().flat_map(|caste| &caste.offspring).filter_map(|rule| rule.mate())
}

/// For two games that both have castes, or neither. `None` if the deadline passes, or more than [`MAX_DIFFERING_PAIRS`] differ.
pub fn diff(books: [&Rulebook; 2], plus: u8, link: bool, deadline: &Deadline) -> Option<Diff> {
    let [first, second] = books;
    let in_second: Vec<_> =
        first.species.iter().map(|species| second.names.species.get(&species.name)).collect();
    let shared: Vec<[SpeciesIx; 2]> =
        first.current_species().filter_map(|species| Some([species, in_second[species.get()]?])).collect();
    let is_same = |old: SpeciesIx, new: SpeciesIx| in_second[old.get()] == Some(new);
    let is_alike = |old: &Prospect, new: &Prospect| {
        old.species.zip(new.species).map_or(old.species == new.species, |(old, new)| is_same(old, new))
            && (old.litter, old.gestation, old.mothers) == (new.litter, new.gestation, new.mothers)
            && (old.probability - new.probability).abs() < 1e-12
    };

    let mut pairs = Vec::new();
    for base in &shared {
        let named = [0, 1].map(|game| BTreeSet::from_iter(mates(books[game], base[game])));
        for mate in &shared {
            let pair = [0, 1].map(|game| Pair::of_species(books[game], [base[game], mate[game]], plus, link));
            let differs = match first.has_castes() {
                false if books.iter().all(|book| book.has_ordered_pairs()) => {
                    !is_same(outcome(first, pair[0]).species, outcome(second, pair[1]).species)
                }
                true if (0..2).all(|game| !named[game].contains(&mate[game])) => false,
                _ => {
                    let [before, after] = [0, 1].map(|game| prospects::of_species(books[game], pair[game]));
                    before.len() != after.len()
                        || !before.iter().all(|old| after.iter().any(|new| is_alike(old, new)))
                }
            };
            if differs {
                pairs.push(pair);
            }
        }
        if deadline.has_passed() || pairs.len() > MAX_DIFFERING_PAIRS {
            return None;
        }
    }
    Some(Diff { records: differing_records(books), pairs, compared_pairs: shared.len().pow(2) })
}

fn differing_records(books: [&Rulebook; 2]) -> Vec<Difference> {
    // If only one game has notes, they would make every species differ and bury the real differences.
    let both_have_notes =
        books.iter().all(|book| book.species.iter().any(|species| !species.notes.is_empty()));
    // Only a rulebook can hold a guide, so a game that came from another format is not faulted for lacking one.
    let both_have_guides = books.iter().all(|book| book.guide.is_some());
    let [before, after] = books.map(|book| {
        let mut draft = Draft::of(book);
        draft.guide.take_if(|_| !both_have_guides);
        if !both_have_notes {
            draft.species.iter_mut().for_each(|species| species.notes = Notes::default());
        }
        Records::of_draft(draft)
    });
    let mut records: Vec<_> =
        before.differing_keys(&after).iter().map(|key| before.difference(&after, key)).collect();
    records.sort_by_key(Difference::kind);
    records
}
