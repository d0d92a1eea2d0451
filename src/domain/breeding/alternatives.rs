//! What else two species would give, if one thing were different.

use super::{Pair, outcome};
use crate::domain::game::{Rulebook, SpeciesIx};

/// Each is a condition, as in `Over the link cable`, and the other child that the pair then has. A game whose pairs
/// have no order has none.
pub fn alternatives(book: &Rulebook, pair: Pair) -> Vec<(String, SpeciesIx)> {
    if !book.has_ordered_pairs() {
        return Vec::new();
    }
    let child = |pair: Pair| outcome(book, pair).species;
    let mut found = Vec::new();
    let mut last = child(pair);
    for plus in pair.plus..=book.birth.max_plus {
        let raised = child(Pair::of_species(book, [pair.base, pair.mate], plus, pair.link));
        if std::mem::replace(&mut last, raised) != raised {
            found.push((format!("If a parent is +{plus} or more"), raised));
        }
    }
    let linked = child(Pair { link: true, ..pair });
    found.extend((linked != child(pair)).then(|| ("Over the link cable".into(), linked)));
    found
}
