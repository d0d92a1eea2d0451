//! A game's history, reverting a change, and the audit and the diff.

use std::sync::Arc;

use super::Games;
use super::write::Authorship;
use crate::app::error::Mistakes;
use crate::app::{Change, Code, Edited, Error, Page, Result, Window, limits};
use crate::domain::account::Role;
use crate::domain::audit::{Audit, audit};
use crate::domain::diff::{Diff, MAX_DIFFERING_PAIRS, diff};
use crate::domain::game::Game;
use crate::domain::game_records::{Difference, Edit, order};

/// A key as a user may write it, whatever its case and spacing.
pub(in crate::app) fn normal_key(text: &str) -> String {
    let text = text.replace('\0', "");
    let (kind, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    let kind = kind.to_lowercase();
    let fold = crate::domain::names::fold;
    let rest =
        if kind == "rule" { Vec::from_iter(rest.split_whitespace().map(fold)).join(" ") } else { fold(rest) };
    format!("{kind} {rest}").trim_end().into()
}

impl Games<'_> {
    /// Newest first. With `key`, only the changes to that record.
    pub async fn history(&self, game: &Game, key: Option<&str>, window: Window<i64>) -> Result<Page<Change>> {
        Ok(self.store().read().await?.changes(game.id, key.map(normal_key).as_deref(), window).await?)
    }

    /// By kind, and then by key.
    pub async fn edits_of(&self, change: &Change) -> Result<Vec<Difference>> {
        let _turn = self.list_turn().await;
        let edits = self.store().read().await?.edits_of(change).await?;
        let mut edits: Vec<Difference> = edits.into_iter().map(|(_, difference)| difference).collect();
        edits.sort_by_key(Difference::kind);
        Ok(edits)
    }

    /// Undoes one change by a new one. Its records must still be as it left them.
    pub async fn revert(&self, game: &str, revision: i32, note: Option<&str>) -> Result<Edited> {
        let usual_note = format!("Reverts revision {revision}");
        let by = Authorship::new(self.acting_as(Role::Curator)?, note.or(Some(&usual_note)))?;
        let mut write = self.begin_existing_game(game).await?;
        let refuse = |code, message: String| Error::user(code, ["revision"], message);
        let change = write.db.change(write.head.id, revision.into()).await?;
        let change = change.ok_or_else(|| {
            refuse(Code::NotFound, format!("the history of {} has no revision {revision}", write.slug))
        })?;
        let edits = write.db.edits_of(&change).await?;
        let old_order = write.db.order_before(&change).await?;
        if edits.is_empty() && !change.reordered {
            return Err(refuse(
                Code::Invalid,
                format!(
                    "revision {revision} lists no records to undo; a game's first change cannot be reverted"
                ),
            ));
        }

        let mut mistakes = Mistakes::default();
        for (_, edit) in &edits {
            if ![edit.after.as_ref(), edit.before.as_ref()].contains(&write.records.get(&edit.key)) {
                mistakes.note(
                    Code::Conflict,
                    "revision",
                    format!("the {} has been changed again since revision {revision}", edit.title()),
                );
            }
        }
        mistakes.check()?;
        let mut records = write.records.clone();
        let order_now = write.records.order();
        records.apply(edits.into_iter().map(|(id, edit)| Edit { key: edit.key, id, entry: edit.before }));
        records.arrange(&match change.reordered {
            true => order::interleave(&old_order, &order_now),
            false => order::interleave(&order_now, &old_order),
        });
        self.commit_records(write, records, None, by).await
    }

    pub async fn audit(&self, game: &Arc<Game>) -> Result<Audit> {
        let game = game.clone();
        let audit = self.compute(limits::REVIEW_TIME, move |deadline| audit(&game.book, deadline));
        audit.await?.ok_or_else(|| Error::user(Code::Limit, [], "the time for the audit ran out"))
    }

    /// Outcomes are compared at `plus`, the higher of the parents'.
    pub async fn diff(&self, games: [Arc<Game>; 2], plus: i32, link: bool) -> Result<Diff> {
        let mut mistakes = Mistakes::default();
        let plus = mistakes.plus(&games[0].book, plus);
        if games[0].book.has_castes() != games[1].book.has_castes() {
            mistakes.note(
                Code::Invalid,
                "to",
                format!("{} and {} are games of different kinds", games[0].slug, games[1].slug),
            );
        }
        mistakes.check()?;
        let job = move |deadline: &_| diff(games.each_ref().map(|game| &game.book), plus, link, deadline);
        let too_much =
            || format!("more than {MAX_DIFFERING_PAIRS} pairs differ, or the time for the diff ran out");
        self.compute(limits::REVIEW_TIME, job).await?.ok_or_else(|| Error::user(Code::Limit, [], too_much()))
    }
}
