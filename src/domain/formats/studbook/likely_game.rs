//! Notices that a file which is about to become a studbook holds the creatures of a game.

use super::{Remedy, Studbook};
use crate::domain::game::{Game, Rulebook};

/// A natural game has a `HORSE` and a real studbook has a `Horse`, so there only the very spelling counts.
fn has_species(book: &Rulebook, name: &str) -> bool {
    let found = book.names.species.get(name);
    found.is_some_and(|species| !book.has_castes() || book[species].name == name)
}

impl Studbook {
    /// Warns if at least half of the species that a studbook is about to gain are those of one game. Of games
    /// that have equally many, the first is named.
    pub fn warn_of_likely_game<'a>(&mut self, new_species: &[String], games: impl Iterator<Item = &'a Game>) {
        let shared =
            |game: &Game| Vec::from_iter(new_species.iter().filter(|name| has_species(&game.book, name)));
        let candidates = games.filter(|game| !game.book.has_real_animals()).map(|game| (game, shared(game)));
        let best = candidates.min_by_key(|(_, names)| std::cmp::Reverse(names.len()));
        let Some((game, names)) = best.filter(|(_, names)| 2 * names.len() >= new_species.len()) else {
            return;
        };
        let slug = &game.slug;
        let kind = format!(
            "species that are new to this studbook, and have none of the rules that they have in the game {slug}"
        );
        for name in names {
            self.findings.warn_with(&kind, Some(Remedy::ChooseGame(slug.clone())), || name.clone());
        }
    }
}
