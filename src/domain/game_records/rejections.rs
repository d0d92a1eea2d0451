//! Keeps what a curator has rejected out of a member's later proposals.

use super::fields::{any_field, combine};
use super::{Difference, Edit, Records};

impl Difference {
    /// Whether this asks again for one of the changes that `rejected` asked for.
    pub fn repeats(&self, rejected: &Self) -> bool {
        let versions = [&rejected.before, &rejected.after, &self.before, &self.after].map(Option::as_ref);
        self.key == rejected.key
            && any_field(versions, |[refused_from, refused_to, from, to]| {
                from != to && from == refused_from && to == refused_to
            })
    }
}

/// Our records, in which each field that repeats a rejected change is as the peer has it.
pub fn without_rejected(ours: &Records, theirs: &Records, rejected: &[Difference]) -> Records {
    const THEIRS: usize = 2;
    const OURS: usize = 3;
    let mut offered = ours.clone();
    for rejection in rejected {
        let key = &rejection.key;
        let versions =
            [rejection.before.as_ref(), rejection.after.as_ref(), theirs.get(key), offered.get(key)];
        let rest = combine(
            versions,
            |_, [refused_from, refused_to, from, to]| {
                if from == refused_from && to == refused_to { THEIRS } else { OURS }
            },
        );
        let edit = match rest {
            Ok(entry) if entry.as_ref() == offered.get(key) => continue,
            Ok(entry) if entry.as_ref() != theirs.get(key) => Edit { entry, ..offered.edit(key) },
            _ => theirs.edit(key),
        };
        offered.apply([edit]);
    }
    // A record whose renaming was rejected must not be proposed as a second record under its new name.
    for (old_key, new_key) in theirs.renames(ours) {
        if offered.id(&old_key) == theirs.id(&old_key) {
            offered.apply([theirs.edit(&new_key)]);
        }
    }
    offered
}
