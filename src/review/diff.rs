//! The records and the outcomes in which two games differ.

use std::collections::BTreeSet;

use crate::breeding::{Pair, Prospect, outcome, prospects};
use crate::deadline::Deadline;
use crate::model::draft::Draft;
use crate::model::{Kind, Notes, Rulebook, SpeciesIx};
use crate::records::{Difference, Records};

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

/// The mates that a species of a natural game has rules for.
fn mates(book: &Rulebook, species: SpeciesIx) -> impl Iterator<Item = SpeciesIx> {
    book[species].castes.iter().flat_map(|caste| &caste.offspring).filter_map(|rule| rule.mate())
}

/// For two games of one kind. `None` if the deadline passes, or more than [`MAX_DIFFERING_PAIRS`] differ.
pub fn diff(books: [&Rulebook; 2], plus: u8, link: bool, deadline: &Deadline) -> Option<Diff> {
    let [first, second] = books;
    let in_second: Vec<_> = first.species.iter().map(|it| second.names.species.get(&it.name)).collect();
    let shared: Vec<[SpeciesIx; 2]> =
        first.current_species().filter_map(|it| Some([it, in_second[it.get()]?])).collect();
    let is_same = |a: SpeciesIx, b: SpeciesIx| in_second[a.get()] == Some(b);
    let is_alike = |a: &Prospect, b: &Prospect| {
        a.species.zip(b.species).map_or(a.species == b.species, |(a, b)| is_same(a, b))
            && (a.litter, a.gestation, a.mothers) == (b.litter, b.gestation, b.mothers)
            && (a.probability - b.probability).abs() < 1e-12
    };

    let mut pairs = Vec::new();
    for base in &shared {
        let named = [0, 1].map(|game| BTreeSet::from_iter(mates(books[game], base[game])));
        for mate in &shared {
            let pair = [0, 1].map(|game| Pair { base: base[game], mate: mate[game], plus, link });
            let differs = match first.kind {
                Kind::Synthesis => {
                    !is_same(outcome(first, pair[0]).species, outcome(second, pair[1]).species)
                }
                Kind::Natural if (0..2).all(|game| !named[game].contains(&mate[game])) => false,
                Kind::Natural => {
                    let [a, b] = [0, 1].map(|game| prospects::of_species(books[game], pair[game]));
                    a.len() != b.len() || !a.iter().all(|a| b.iter().any(|b| is_alike(a, b)))
                }
            };
            pairs.extend(differs.then_some(pair));
        }
        (!deadline.has_passed() && pairs.len() <= MAX_DIFFERING_PAIRS).then_some(())?;
    }
    // Otherwise a source's notes would make every species differ, and bury the real differences.
    let has_notes = books.iter().all(|book| book.species.iter().any(|species| !species.notes.is_empty()));
    let [before, after] = books.map(|book| {
        let mut draft = Draft::of(book);
        draft.species.iter_mut().filter(|_| !has_notes).for_each(|species| species.notes = Notes::default());
        Records::of_draft(draft)
    });
    let mut records: Vec<_> =
        before.differing_keys(&after).iter().map(|key| before.difference(&after, key)).collect();
    records.sort_by_key(Difference::kind);
    Some(Diff { records, pairs, compared_pairs: shared.len().pow(2) })
}
