//! Looking a game's rules over: its audit, how it differs from another, and what an edit would do to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Games;
use super::write::{GameWrite, unsound};
use crate::app::error::Mistakes;
use crate::app::{Code, Error, Result, limits};
use crate::domain::audit::{Audit, audit};
use crate::domain::deadline::Deadline;
use crate::domain::diff::{ChangedPair, Diff, MAX_DIFFERING_PAIRS, diff};
use crate::domain::game::{Game, Rulebook};
use crate::domain::game_records::{Difference, Entry, Records};

/// How many of the pairs that an edit changes are put into words.
const DESCRIBED_PAIRS: usize = 200;
/// Each takes a pass over all pairs, so a trial compares at no more gates than this.
const COMPARED_GATES: usize = 4;

/// The rules of a game, or of a file that is stored nowhere.
#[derive(Clone)]
pub enum Rules {
    Stored(Arc<Game>),
    Read { name: String, book: Arc<Rulebook> },
}

impl Rules {
    pub fn book(&self) -> &Rulebook {
        match self {
            Self::Stored(game) => &game.book,
            Self::Read { book, .. } => book,
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::Stored(game) => &game.slug,
            Self::Read { name, .. } => name,
        }
    }
}

/// What an edit would change.
#[derive(Default)]
pub struct Trial {
    pub is_new_game: bool,
    pub records: Vec<Difference>,
    /// The first of the pairs that would give another child.
    pub pairs: Vec<ChangedPair>,
    /// Of all such pairs. `None` if they are too many to count in time.
    pub pair_count: Option<usize>,
    pub warnings: Vec<String>,
}

impl Trial {
    /// Compares at no plus, and at the plus and the link of each rule that the edit touches.
    fn compare_pairs(&mut self, books: [&Rulebook; 2], deadline: &Deadline) -> Option<()> {
        let entries = self.records.iter().flat_map(|record| record.before.iter().chain(&record.after));
        let gates = entries.filter_map(|entry| match entry {
            Entry::Rule(rule) => Some((rule.min_plus.max(rule.terms.min_child_plus), rule.link)),
            _ => None,
        });
        let mut seen = BTreeSet::new();
        for (plus, link) in BTreeSet::from_iter(gates.chain([(0, false)])).into_iter().take(COMPARED_GATES) {
            for pair in diff(books, plus, link, deadline)?.pairs {
                if seen.insert((pair[0].base, pair[0].mate)) && self.pairs.len() < DESCRIBED_PAIRS {
                    self.pairs.push(ChangedPair::new(books, pair).with_gate(pair[0]));
                }
            }
        }
        self.pair_count = Some(seen.len());
        Some(())
    }
}

impl Games<'_> {
    pub async fn audit(&self, rules: Rules) -> Result<Audit> {
        let audit = self.compute(limits::REVIEW_TIME, move |deadline| audit(rules.book(), deadline));
        audit.await?.ok_or_else(|| Error::user(Code::Limit, [], "the time for the audit ran out"))
    }

    /// Outcomes are compared at `plus`, the higher of the parents'.
    pub async fn diff(&self, rules: [Rules; 2], plus: i32, link: bool) -> Result<Diff> {
        let mut mistakes = Mistakes::default();
        let [from, to] = &rules;
        let plus = mistakes.plus(from.book(), plus);
        if from.book().has_castes() != to.book().has_castes() {
            mistakes.note(
                Code::Invalid,
                "to",
                format!("{} and {} are games of different kinds", from.name(), to.name()),
            );
        }
        mistakes.check()?;
        let job = move |deadline: &_| diff(rules.each_ref().map(Rules::book), plus, link, deadline);
        let too_much =
            || format!("more than {MAX_DIFFERING_PAIRS} pairs differ, or the time for the diff ran out");
        self.compute(limits::REVIEW_TIME, job).await?.ok_or_else(|| Error::user(Code::Limit, [], too_much()))
    }

    /// Gives up the write, and works out what saving `new` would have changed.
    pub(in crate::app) async fn trial(&self, write: GameWrite, new: Records) -> Result<Trial> {
        write.check_mechanics(&new.to_draft().mechanics)?;
        let GameWrite { db, game, records: old, .. } = write;
        drop(db);
        self.trial_of(game, old, new).await
    }

    pub(in crate::app) async fn trial_of(
        &self,
        game: Option<Arc<Game>>,
        old: Records,
        new: Records,
    ) -> Result<Trial> {
        let job = move |deadline: &Deadline| {
            let book = Rulebook::new(&new.to_draft()).map_err(unsound)?;
            let Some(game) = game else { return Ok(Trial { is_new_game: true, ..Trial::default() }) };
            let mut records =
                Vec::from_iter(old.differing_keys(&new).iter().map(|key| old.difference(&new, key)));
            records.sort_by_key(Difference::kind);
            let mut trial = Trial { records, ..Trial::default() };
            trial.compare_pairs([&game.book, &book], deadline);
            Ok(trial)
        };
        self.compute(limits::REVIEW_TIME, job).await?
    }
}
