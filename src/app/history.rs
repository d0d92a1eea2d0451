//! A game's history, reverting a change, and the audit and the diff.

use std::sync::Arc;

use super::error::Mistakes;
use super::game_write::Authorship;
use super::{Change, Code, Edited, Error, Page, Result, Session, Window, limits};
use crate::model::{Game, Role};
use crate::records::{Difference, Edit, order};
use crate::review::{self, Audit, Diff, MAX_DIFFERING_PAIRS};

/// A key as a user may write it, whatever its case and spacing.
pub(super) fn normal_key(text: &str) -> String {
    let text = text.replace('\0', "");
    let (kind, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    let (kind, fold) = (kind.to_lowercase(), crate::model::names::fold);
    let rest =
        if kind == "rule" { Vec::from_iter(rest.split_whitespace().map(fold)).join(" ") } else { fold(rest) };
    format!("{kind} {rest}").trim_end().into()
}

impl Session {
    /// Newest first. With `key`, only the changes to that record.
    pub async fn history(&self, game: &Game, key: Option<&str>, window: Window<i64>) -> Result<Page<Change>> {
        Ok(self.app.store.read().await?.changes(game.id, key.map(normal_key).as_deref(), window).await?)
    }

    /// By kind, and then by key.
    pub async fn edits_of(&self, change: &Change) -> Result<Vec<Difference>> {
        let _turn = self.list_turn().await;
        let edits = self.app.store.read().await?.edits_of(change).await?;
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
        let (edits, old_order) = (write.db.edits_of(&change).await?, write.db.order_before(&change).await?);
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
        let (mut records, order_now) = (write.records.clone(), write.records.order());
        records.apply(edits.into_iter().map(|(id, edit)| Edit { key: edit.key, id, entry: edit.before }));
        records.arrange(&match change.reordered {
            true => order::interleave(&old_order, &order_now),
            false => order::interleave(&order_now, &old_order),
        });
        self.commit_records(write, records, None, by).await
    }

    pub async fn audit(&self, game: &Arc<Game>) -> Result<Audit> {
        let game = game.clone();
        let audit = self.compute(limits::REVIEW_TIME, move |deadline| review::audit(&game.book, deadline));
        audit.await?.ok_or_else(|| Error::user(Code::Limit, [], "the time for the audit ran out"))
    }

    /// Outcomes are compared at `plus`, the higher of the parents'.
    pub async fn diff(&self, games: [Arc<Game>; 2], plus: i32, link: bool) -> Result<Diff> {
        let mut mistakes = Mistakes::default();
        let plus = mistakes.plus(&games[0].book, plus);
        if games[0].book.kind != games[1].book.kind {
            mistakes.note(
                Code::Invalid,
                "to",
                format!("{} and {} are games of different kinds", games[0].slug, games[1].slug),
            );
        }
        mistakes.check()?;
        let job =
            move |deadline: &_| review::diff(games.each_ref().map(|game| &game.book), plus, link, deadline);
        let too_much =
            || format!("more than {MAX_DIFFERING_PAIRS} pairs differ, or the time for the diff ran out");
        self.compute(limits::REVIEW_TIME, job).await?.ok_or_else(|| Error::user(Code::Limit, [], too_much()))
    }
}
