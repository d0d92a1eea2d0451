//! A game's history, and reverting a change.

use std::collections::BTreeSet;

use super::Games;
use super::write::Authorship;
use crate::app::error::Mistakes;
use crate::app::{Change, Code, Edited, Error, Page, Result, Window, limits};
use crate::domain::account::Role;
use crate::domain::ids::RecordId;

use crate::domain::game::Game;
use crate::domain::game_records::{Difference, Edit, RecordKind, order};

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

    /// Undoes one change by a new one. The fields that it changed must still be as it left them.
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
        let mut records = write.records.clone();
        let order_now = write.records.order();
        let mut undone = |(id, edit): (Option<RecordId>, Difference)| {
            let current = write.records.get(&edit.key);
            let entry = match (&edit.before, current, &edit.after) {
                _ if [edit.after.as_ref(), edit.before.as_ref()].contains(&current) => {
                    Some(edit.before.clone())
                }
                (Some(before), Some(current), Some(after)) if write.records.id(&edit.key) == id => {
                    current.merged_with(before, after).map(Some)
                }
                _ => None,
            };
            let message = || format!("the {} has been changed again since revision {revision}", edit.title());
            let entry = entry.or_else(|| mistakes.add(Code::Conflict, "revision", message()))?;
            Some(Edit { key: edit.key, id, entry })
        };
        records.apply(edits.into_iter().filter_map(&mut undone));
        mistakes.check()?;
        records.arrange(&match change.reordered {
            true => order::interleave(&old_order, &order_now),
            false => order::interleave(&order_now, &old_order),
        });
        self.commit_records(write, records, None, by).await
    }

    /// Newest first: the changes to a species, and to the rules that give it.
    pub async fn species_history(
        &self,
        game: &Game,
        name: &str,
        window: Window<i64>,
    ) -> Result<Page<Change>> {
        let species =
            game.book.names.species.find(name).map_err(|unknown| Error::unknown("species", unknown))?;
        let name = &game.book[species].name;
        let mut db = self.store().snapshot().await?;
        let mut edits = db.edits_naming(game.id, &RecordKind::Species.key(name), name).await?;
        edits.retain(|edit| edit.difference.is_about_species(name));
        let revisions = Vec::from_iter(
            BTreeSet::from_iter(edits.iter().map(|edit| edit.revision))
                .into_iter()
                .rev()
                .take(limits::LIST_ITEMS),
        );
        Ok(db.changes_among(game.id, &revisions, window).await?)
    }
}
