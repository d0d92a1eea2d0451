//! Compares and combines several versions of one record field by field, in the form that it has as JSON.

use std::fmt::Display;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{Difference, Entry};

/// One field as each version has it. It is `None` in a version that lacks it.
pub(super) type Field<'a, const N: usize> = [Option<&'a Value>; N];

/// What shows that items at one position of several lists are the same thing. Stats and ranges are known by
/// their position, and castes by their name. Names in a list, and rules, have nothing of the kind.
fn identity(item: &Value) -> Option<&str> {
    match item {
        Value::Null | Value::Number(_) => Some(""),
        Value::Object(fields) => fields.get("name")?.as_str(),
        Value::Array(items) => identity(items.first()?),
        Value::Bool(_) | Value::String(_) => None,
    }
}

fn are_aligned(first: &[Value], other: &[Value]) -> bool {
    let is_same = |(one, another)| identity(one).is_some() && identity(one) == identity(another);
    first.len() == other.len() && first.iter().zip(other).all(is_same)
}

/// Goes as deep as all versions have the same shape, and there lets `choose` say which version's value holds.
fn combine_values<const N: usize>(
    path: &str,
    versions: Field<'_, N>,
    choose: &mut impl FnMut(&str, Field<'_, N>) -> usize,
) -> Option<Value> {
    let objects: Option<Vec<_>> = versions.iter().map(|version| (*version)?.as_object()).collect();
    if let Some(objects) = objects {
        let names: IndexSet<&String> = objects.iter().flat_map(|object| object.keys()).collect();
        let fields = names.into_iter().filter_map(|name| {
            let value =
                combine_values(&inner_path(path, name), versions.map(|version| version?.get(name)), choose)?;
            Some((name.clone(), value))
        });
        return Some(Value::Object(fields.collect()));
    }
    let lists: Option<Vec<_>> = versions.iter().map(|version| (*version)?.as_array()).collect();
    if let Some(lists) = lists.filter(|lists| lists.iter().all(|list| are_aligned(lists[0], list))) {
        let item = |position: usize| {
            combine_values(
                &inner_path(path, position),
                versions.map(|version| version?.get(position)),
                choose,
            )
        };
        return Some(Value::Array((0..lists[0].len()).filter_map(item).collect()));
    }
    versions[choose(path, versions)].cloned()
}

/// The path of a field within the one at `path`, such as `birth.min_level`.
pub(super) fn inner_path(path: &str, name: impl Display) -> String {
    if path.is_empty() { name.to_string() } else { format!("{path}.{name}") }
}

/// Whether two paths name one field, or a field and a part of it.
pub fn overlap(one: &str, other: &str) -> bool {
    one.split('.').zip(other.split('.')).all(|(one, other)| one == other)
}

/// A record in which each field is from the version whose position `choose` gives for its path. The inner `None` is
/// a record that is absent. It fails where the chosen fields do not make a record.
pub(super) fn combine<const N: usize>(
    versions: [Option<&Entry>; N],
    mut choose: impl FnMut(&str, Field<'_, N>) -> usize,
) -> serde_json::Result<Option<Entry>> {
    let versions = versions.map(|version| version.map(|entry| json!(entry)));
    combine_values("", versions.each_ref().map(Option::as_ref), &mut choose)
        .map(serde_json::from_value)
        .transpose()
}

/// Whether `holds` is true of at least one field.
pub(super) fn any_field<const N: usize>(
    versions: [Option<&Entry>; N],
    holds: impl Fn(Field<'_, N>) -> bool,
) -> bool {
    let mut is_found = false;
    let _ = combine(versions, |_, field| {
        is_found |= holds(field);
        0
    });
    is_found
}

/// Whether going from `current` to `new` changes a field that has been changed since `base`.
pub fn overwrites(base: Option<&Entry>, current: Option<&Entry>, new: Option<&Entry>) -> bool {
    any_field([base, current, new], |[base, current, new]| base != current && new != current)
}

impl Entry {
    /// This version, with the fields of `other` for which `takes` holds. It gets a path, and the field here, in
    /// `other` and in `third`.
    fn taking(&self, other: &Self, third: &Self, takes: impl Fn(&str, Field<'_, 3>) -> bool) -> Option<Self> {
        combine([self, other, third].map(Some), |path, field| usize::from(takes(path, field))).ok().flatten()
    }

    /// This version, with the fields that only `theirs` has changed since `base`.
    pub fn with_changes_of(&self, theirs: &Self, base: &Self) -> Self {
        self.taking(theirs, base, |_, [ours, _, base]| ours == base).unwrap_or_else(|| self.clone())
    }

    /// Both sides' changes since `base` in one record. `None` if they have given one field different values, or if
    /// their fields make no record together.
    pub fn merged_with(&self, theirs: &Self, base: &Self) -> Option<Self> {
        let clashes = any_field([self, theirs, base].map(Some), |[ours, theirs, base]| {
            ours != theirs && ours != base && theirs != base
        });
        self.taking(theirs, base, |_, [ours, _, base]| ours == base).filter(|_| !clashes)
    }

    /// This base, moved on to each field that the two sides now agree on.
    pub(super) fn agreed(&self, ours: &Self, theirs: &Self) -> Self {
        self.taking(theirs, ours, |_, [_, theirs, ours]| theirs == ours).unwrap_or_else(|| self.clone())
    }

    /// This version, with the fields at these paths as `other` has them.
    pub fn with_fields_of(&self, other: &Self, paths: &[String]) -> Self {
        let is_chosen = |path: &str| paths.iter().any(|chosen| overlap(chosen, path));
        self.taking(other, other, |path, _| is_chosen(path)).unwrap_or_else(|| self.clone())
    }
}

impl Difference {
    /// Whether this change to a record overwrites a value that an `earlier` change gave it, or takes a field
    /// back to what it was before that change.
    pub fn undoes(&self, earlier: &Self) -> bool {
        let versions = [&earlier.before, &earlier.after, &self.before, &self.after].map(Option::as_ref);
        any_field(versions, |[original, edited, current, new]| {
            original != edited && new != current && (current == edited || new == original)
        })
    }
}
