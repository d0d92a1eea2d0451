//! How a game stands to its upstreams, and the choice between two versions of a record.

use std::collections::BTreeSet;

use super::Syncing;
use crate::app::error::Mistakes;
use crate::app::games::history::normal_key;
use crate::app::games::write::Authorship;
use crate::app::{Code, Edited, Error, Result, compute, limits};
use crate::domain::account::Role;
use crate::domain::game::Game;
use crate::domain::game_records::{Difference, Edit, Key, Records, fields, order};
use crate::domain::names::quote;

/// Each difference is from the upstream's version to the one here. That of a conflict has only the fields in dispute.
pub struct UpstreamStatus {
    pub url: String,
    pub conflicts: Vec<Difference>,
    pub local_edits: Vec<Difference>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// What was changed here stays, and goes with the next push. Fields that only the upstream changed are taken.
    Mine,
    /// The fields in dispute become the upstream's. Other fields that were changed here stay.
    Theirs,
}

/// Settles only the fields at `paths`, and gives those of the `keys` that still have a field in dispute.
fn settle_fields(
    ours: &mut Records,
    bases: &mut Records,
    theirs: &Records,
    keys: &BTreeSet<Key>,
    paths: &[String],
    choice: Choice,
) -> Result<Vec<Key>> {
    let mut mistakes = Mistakes::default();
    let paths = mistakes.at_most("fields", paths, limits::LIST_ITEMS);
    let disputed = |key: &Key| {
        Difference {
            key: key.clone(),
            before: ours.their_side(key, theirs, bases),
            after: ours.get(key).cloned(),
        }
        .fields()
    };
    let disputed = Vec::from_iter(keys.iter().filter(|key| bases.get(key).is_some()).flat_map(disputed));
    for path in paths.iter().filter(|path| !disputed.iter().any(|(known, _)| fields::overlap(known, path))) {
        mistakes.note(Code::NotFound, "fields", format!("no conflict is about the field {}", quote(path)));
    }
    mistakes.check()?;
    let mut still_open = Vec::new();
    for key in keys {
        let (Some(own), Some(their), Some(base)) = (ours.get(key), theirs.get(key), bases.get(key)) else {
            still_open.push(key.clone());
            continue;
        };
        // Once the base has their value, ours counts as a plain edit.
        let base = base.with_fields_of(their, paths);
        let own = if choice == Choice::Theirs { own.with_fields_of(their, paths) } else { own.clone() };
        still_open.extend(own.merged_with(their, &base).is_none().then(|| key.clone()));
        ours.put(own);
        bases.put(base);
    }
    Ok(still_open)
}

impl Syncing<'_> {
    /// Oldest first.
    pub async fn upstream_statuses(&self, game: &Game) -> Result<Vec<UpstreamStatus>> {
        self.acting_as(Role::Curator)?;
        let mut db = self.store().snapshot().await?;
        let [ours, _] = db.game(game.id).await?.as_ref().map(Records::of_game).unwrap_or_default();
        let mut statuses = Vec::new();
        for upstream in db.upstreams(game.id).await? {
            let seen = db.seen(upstream.id).await?;
            let differences = seen
                .records
                .differing_keys(&ours)
                .into_iter()
                .map(|key| seen.records.difference(&ours, &key));
            let (mut conflicts, local_edits): (Vec<Difference>, _) =
                differences.partition(|difference| seen.conflicts.contains(&difference.key));
            for conflict in &mut conflicts {
                conflict.before = ours.their_side(&conflict.key, &seen.records, &seen.bases);
            }
            statuses.push(UpstreamStatus { url: upstream.url, conflicts, local_edits });
        }
        Ok(statuses)
    }

    /// Settles the conflicts under `keys`, or all. A key may also be that of a local edit, to give it up.
    /// With `fields`, which are paths, a record's other disputed fields stay in conflict. `upstream` is a URL, which only a game with several needs. Also gives the number of records.
    pub async fn resolve_conflicts(
        &self,
        slug: &str,
        upstream: Option<&str>,
        keys: Option<&[String]>,
        fields: Option<&[String]>,
        choice: Choice,
    ) -> Result<(Edited, usize)> {
        let account = self.acting_as(Role::Curator)?;
        let mut write = self.games().begin_existing_game(slug).await?;
        let mut known = write.db.upstreams(write.head.id).await?;
        known.retain(|known_upstream| {
            upstream.is_none_or(|url| known_upstream.url == url.trim_end_matches('/'))
        });
        let upstream = match &known[..] {
            [only] => only,
            [] => {
                return Err(Error::user(
                    Code::NotFound,
                    ["upstream"],
                    format!("{} has not been pulled from there", write.slug),
                ));
            }
            _ => {
                return Err(Error::user(
                    Code::Invalid,
                    ["upstream"],
                    format!("{} has several upstreams; name one by its URL", write.slug),
                ));
            }
        };
        let seen = write.db.seen(upstream.id).await?;
        let mut mistakes = Mistakes::default();
        let differing: BTreeSet<Key> = seen.records.differing_keys(&write.records).into_iter().collect();
        let chosen: BTreeSet<Key> = match keys {
            Some(keys) => {
                mistakes.at_most("keys", keys, limits::LIST_ITEMS).iter().map(|key| normal_key(key)).collect()
            }
            None => &seen.conflicts & &differing,
        };
        for key in chosen.difference(&differing) {
            mistakes.note(
                Code::NotFound,
                "keys",
                format!("no conflict and no local edit has the key {}", quote(key)),
            );
        }
        mistakes.check()?;
        let open_conflicts = &seen.conflicts & &differing;
        let mut records = write.records.clone();
        let mut still_open = &open_conflicts - &chosen;
        let mut bases = seen.bases.clone();
        if let Some(paths) = fields {
            still_open.extend(settle_fields(
                &mut records,
                &mut bases,
                &seen.records,
                &(&open_conflicts & &chosen),
                paths,
                choice,
            )?);
        } else if choice == Choice::Mine {
            let settled = &open_conflicts & &chosen;
            records =
                compute::blocking(move || records.keeping_ours(&settled, &seen.records, &seen.bases)).await?;
        } else {
            let their_side = |key: &Key| Edit {
                entry: write.records.their_side(key, &seen.records, &seen.bases),
                ..seen.records.edit(key)
            };
            records.apply(chosen.iter().map(their_side));
            records.arrange(&order::interleave(&write.records.order(), &seen.records.order()));
        }
        write.db.set_conflicts(upstream.id, &still_open, &bases).await?;
        let note = match choice {
            Choice::Mine => {
                format!("Kept the edits made here, and took the other changes of {}", upstream.url)
            }
            Choice::Theirs => format!("Took the version of {}", upstream.url),
        };
        let by = Authorship { account: Some(account), note: Some(note) };
        let edited = self.games().commit_records(write, records, None, by).await.map_err(
            |error| match error.code() {
                Some(_) => Error::user(
                    Code::Conflict,
                    ["keys"],
                    format!(
                        "{error}\ntheir version fits only together with that of other records; name those too"
                    ),
                ),
                None => error,
            },
        )?;
        Ok((edited, chosen.len()))
    }
}
