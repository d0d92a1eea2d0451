//! Merges a peer's changes into a game that has edits of its own.
//!
//! An instance keeps the peer's records as it last saw them. What differs from those is a local edit,
//! unless it is marked as a conflict. Changes to different fields of one record are no conflict.

use std::collections::{BTreeSet, HashSet};

use super::{Edit, Entry, GUIDE_KEY, Key, Records, order};

/// What is known here before a merge.
pub struct Situation<'a> {
    pub ours: &'a Records,
    /// The peer's records as last seen; empty at first.
    pub seen: &'a Records,
    /// The keys that the peer has ever sent, also as removed.
    pub seen_keys: &'a HashSet<Key>,
    /// At first, the built-in game from which both sides began; else empty.
    pub common: &'a Records,
    /// The keys that have been edited here at any time.
    pub edited: &'a HashSet<Key>,
    pub conflicts: &'a BTreeSet<Key>,
    /// For each of those that has one, the version from which the two sides have gone apart.
    pub bases: &'a Records,
}

pub struct Merged {
    pub ours: Records,
    pub conflicts: BTreeSet<Key>,
}

enum Verdict {
    TakeTheirs,
    KeepOurs,
    Conflict,
}

impl Situation<'_> {
    /// `is_sent` is false for a record of ours that the peer has never had.
    fn verdict(&self, key: &Key, theirs: &Records, is_sent: bool) -> Verdict {
        let ours = self.ours.get(key);
        let common = self.common.get(key);
        if self.conflicts.contains(key) {
            Verdict::Conflict
        } else if self.seen_keys.contains(key) {
            match self.seen.get(key) {
                seen if seen == ours => Verdict::TakeTheirs,
                // The peer has undone its own edit.
                seen if seen == theirs.get(key) => Verdict::KeepOurs,
                _ => Verdict::Conflict,
            }
        } else if key == GUIDE_KEY && !is_sent {
            // The peer has not removed it: it runs a release that has no guides.
            Verdict::KeepOurs
        } else if ours == common && !self.edited.contains(key) {
            Verdict::TakeTheirs
        } else if theirs.get(key) == common && (common.is_some() || !is_sent) {
            Verdict::KeepOurs
        } else {
            // Also where one side has removed what the other side got elsewhere, so that it does not come back.
            Verdict::Conflict
        }
    }

    /// For a key that belongs to different records on the two sides: whether the peer is the one that changed it.
    fn is_reassigned(&self, key: &Key, theirs: &Records) -> bool {
        match self.seen_keys.contains(key) {
            true => self.seen.id(key) != theirs.id(key),
            false => !self.edited.contains(key),
        }
    }

    /// Takes back from `merged` what does not fit, and gives its keys. A rename is taken whole or not at
    /// all, because half of one would leave the record's animals under the old name for good.
    fn take_back(&self, merged: &mut Records, theirs: &Records, changed: &HashSet<Key>) -> Vec<Key> {
        let renames = self.ours.renames(theirs).into_iter();
        let renames = renames.filter(|(from, to)| changed.contains(from) && self.is_reassigned(to, theirs));
        let renames: Vec<[Key; 2]> = renames.map(Into::into).collect();
        let mut taken_back = Vec::new();
        loop {
            taken_back.extend(merged.mend(self.ours));
            let is_as =
                |side: &Records, keys: &[Key; 2]| keys.iter().all(|key| merged.get(key) == side.get(key));
            let torn = renames.iter().filter(|keys| !is_as(theirs, keys) && !is_as(self.ours, keys));
            let torn: Vec<Key> = torn.flatten().cloned().collect();
            if torn.is_empty() {
                return taken_back;
            }
            merged.apply(torn.iter().map(|key| self.ours.edit(key)));
            taken_back.extend(torn);
        }
    }

    /// `theirs` are the peer's records now, which are sound, and `changed` the keys that it has sent.
    /// `is_sound` checks a mix of the two sides in which no reference dangles.
    pub fn merge(
        &self,
        theirs: &Records,
        changed: &HashSet<Key>,
        is_sound: impl Fn(&Records) -> bool,
    ) -> Merged {
        let differing = self.ours.differing_keys(theirs);
        let mut conflicts: BTreeSet<Key> =
            differing.iter().filter(|key| self.conflicts.contains(*key)).cloned().collect();
        let mut merged = self.ours.clone();
        let mut taken = Vec::new();
        for key in differing.iter().filter(|key| changed.contains(*key) || self.common.get(key).is_some()) {
            match self.verdict(key, theirs, changed.contains(key)) {
                Verdict::TakeTheirs => taken.push(theirs.edit(key)),
                Verdict::KeepOurs => {}
                Verdict::Conflict => {
                    let (entry, is_settled) = self.merge_fields(key, theirs).unzip();
                    taken.extend(entry.map(|entry| Edit { entry: Some(entry), ..self.ours.edit(key) }));
                    match is_settled {
                        Some(true) => conflicts.remove(key),
                        _ => conflicts.insert(key.clone()),
                    };
                }
            }
        }
        merged.apply(taken);
        conflicts.extend(self.take_back(&mut merged, theirs, changed));
        // Renaming or removing a species also edits the guide, so unrelated edits on the two sides both change it.
        // That is no conflict if the two guides say the same of the merged game.
        if conflicts.contains(GUIDE_KEY)
            && let Some(guide) = theirs.guide_fitted_to(&merged)
            && self.ours.guide_fitted_to(&merged).as_ref() == Some(&guide)
        {
            merged.put(guide);
            conflicts.remove(GUIDE_KEY);
        }
        if !merged.differing_keys(theirs).is_empty() && !is_sound(&merged) {
            // The fault lies between records, as a loop of skills does, so the user must see them all.
            (merged, conflicts) = (self.ours.clone(), differing.into_iter().collect());
        }
        conflicts.extend(outgoing(&merged, theirs, &conflicts).held_back);
        conflicts.retain(|key| merged.get(key) != theirs.get(key));

        // Records that are alike can trade names, and then only their ids tell.
        let alike = changed.iter().filter(|key| merged.get(key) == theirs.get(key));
        let alike = alike.filter(|key| merged.id(key) != theirs.id(key) && self.is_reassigned(key, theirs));
        merged.apply(Vec::from_iter(alike.map(|key| theirs.edit(key))));

        let base = if self.seen_keys.is_empty() { self.common } else { self.seen };
        merged.arrange(&order::merged(&self.ours.order(), &base.order(), &theirs.order()));
        Merged { ours: merged, conflicts }
    }
}

impl Situation<'_> {
    /// The version of a record from which both sides began.
    fn base(&self, key: &Key, theirs: &Records) -> Option<&Entry> {
        let is_seen = self.seen_keys.contains(key);
        if is_seen && self.seen.id(key) != theirs.id(key) {
            // The peer has given the name to another record, whose fields say nothing about ours.
            return None;
        }
        match (self.conflicts.contains(key), is_seen) {
            (true, _) => self.bases.get(key),
            (false, true) => self.seen.get(key),
            (false, false) => self.common.get(key),
        }
    }

    /// Our record with the fields that only the peer has changed, and whether no field is left in dispute. The guide
    /// is left whole, because its lists must fit each other.
    fn merge_fields(&self, key: &Key, theirs: &Records) -> Option<(Entry, bool)> {
        let base = self.base(key, theirs).filter(|_| key != GUIDE_KEY)?;
        let (ours, theirs) = self.ours.get(key).zip(theirs.get(key))?;
        Some(
            ours.merged_with(theirs, base)
                .map_or_else(|| (ours.with_changes_of(theirs, base), false), |merged| (merged, true)),
        )
    }

    /// What the next merge needs as its `bases`.
    pub fn next_bases(&self, merged: &Merged, theirs: &Records) -> Records {
        let next = |key: &Key| {
            let base = self.base(key, theirs)?;
            let both = merged.ours.get(key).zip(theirs.get(key));
            Some((None, both.map_or_else(|| base.clone(), |(ours, theirs)| base.agreed(ours, theirs))))
        };
        merged.conflicts.iter().filter_map(next).collect()
    }
}

impl Records {
    /// The peer's side of a conflict: its record, with the fields that only we have changed.
    pub fn their_side(&self, key: &str, theirs: &Self, bases: &Self) -> Option<Entry> {
        let their_record = theirs.get(key)?;
        let both = self.get(key).zip(bases.get(key)).filter(|_| key != GUIDE_KEY);
        Some(
            both.map_or_else(
                || their_record.clone(),
                |(ours, base)| their_record.with_changes_of(ours, base),
            ),
        )
    }

    /// Settles the conflicts under `keys` in our favour. A field that only the peer has changed since the
    /// record's version in `bases` was never in dispute, so it is taken, unless it does not fit the game here.
    pub fn keeping_ours(&self, keys: &BTreeSet<Key>, theirs: &Self, bases: &Self) -> Self {
        let settled = |key: &Key| {
            let ours = self.get(key)?;
            let entry = ours.with_changes_of(theirs.get(key)?, bases.get(key)?);
            (entry != *ours).then(|| Edit { entry: Some(entry), ..self.edit(key) })
        };
        let edits: Vec<Edit> = keys.iter().filter_map(settled).collect();
        let tried = |records: &Self, edits: &[Edit]| {
            let mut records = records.clone();
            records.apply(edits.iter().cloned());
            records.checked(&[]).ok()
        };
        tried(self, &edits).unwrap_or_else(|| {
            edits.chunks(1).fold(self.clone(), |records, edit| tried(&records, edit).unwrap_or(records))
        })
    }

    /// Puts back `sound`'s version of each record that names a missing one, and of that missing one, until
    /// nothing is missing. Gives the keys that it changed.
    fn mend(&mut self, sound: &Self) -> Vec<Key> {
        let mut mended = Vec::new();
        loop {
            let mut keys = BTreeSet::new();
            for (key, entry) in self.iter() {
                for missing in entry.references().into_iter().filter(|named| self.get(named).is_none()) {
                    keys.extend([key.clone(), missing]);
                }
            }
            keys.retain(|key| self.get(key) != sound.get(key));
            if keys.is_empty() {
                return mended;
            }
            self.apply(keys.iter().map(|key| sound.edit(key)));
            mended.extend(keys);
        }
    }
}

pub struct Outgoing {
    pub edits: Vec<Edit>,
    /// Local edits that would not fit without one that is in conflict.
    pub held_back: Vec<Key>,
}

/// The local edits that can be pushed.
pub fn outgoing(ours: &Records, theirs: &Records, conflicts: &BTreeSet<Key>) -> Outgoing {
    let mut keys = theirs.differing_keys(ours);
    // A peer that has the game without a guide may run a release that cannot hold one.
    let takes_guide = theirs.get(GUIDE_KEY).is_some() || theirs.settings().is_none();
    keys.retain(|key| !conflicts.contains(key) && (takes_guide || key != GUIDE_KEY));
    let mut pushed = theirs.clone();
    pushed.apply(keys.iter().map(|key| ours.edit(key)));
    let held_back = pushed.mend(theirs);
    keys.retain(|key| pushed.get(key) != theirs.get(key));
    // A new record under a renamed one's old name may differ from that one in its id alone.
    let is_added = |key: &Key| theirs.get(key).is_none() && pushed.get(key).is_some();
    let renames = theirs.renames(ours).into_iter();
    keys.extend(
        renames
            .filter(|(from, to)| ours.get(from) == theirs.get(from) && is_added(to))
            .map(|rename| rename.0),
    );
    Outgoing { edits: keys.iter().map(|key| ours.edit(key)).collect(), held_back }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::formats::rulebook;
    use crate::testing::DWM2;

    #[test]
    fn a_first_pull_takes_the_guide_away_only_if_the_peer_has_removed_it() {
        let ours = Records::of_book(&rulebook::read(DWM2).unwrap());
        let mut theirs = ours.clone();
        theirs.remove(&HashSet::from([GUIDE_KEY.into()]));
        let situation = Situation {
            ours: &ours,
            seen: &Records::default(),
            seen_keys: &HashSet::new(),
            common: &ours,
            edited: &HashSet::new(),
            conflicts: &BTreeSet::new(),
            bases: &Records::default(),
        };
        let keeps_guide = |sent: &Records| {
            let merged =
                situation.merge(&theirs, &sent.iter().map(|(key, _)| key.clone()).collect(), |_| true);
            assert!(merged.conflicts.is_empty());
            merged.ours.get(GUIDE_KEY).is_some()
        };
        assert!(keeps_guide(&theirs), "a peer that never had a guide sends no word of it");
        assert!(!keeps_guide(&ours), "a peer that has removed its guide sends that key too");
    }
}
