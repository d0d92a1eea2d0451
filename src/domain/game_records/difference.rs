//! Two versions of one record, put into words.

use serde_json::{Map, Value, json};

use super::fields::inner_path;
use super::{Entry, Key, RecordKind};
use crate::domain::names::fold;

/// A value in a summary is cut to this many characters.
const SHOWN_CHARS: usize = 120;

/// At least one of the two exists.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    pub key: Key,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

/// The path to a value, and what it is before and after, as JSON.
pub type FieldChange = (String, [Option<String>; 2]);

fn compare(path: &str, values: [Option<&Value>; 2], found: &mut Vec<FieldChange>) {
    let inner = |name: &str| inner_path(path, name);
    let is_nested = |items: &[Value]| items.iter().any(|item| item.is_array() || item.is_object());
    match values {
        [before, after] if before == after => {}
        [Some(Value::Object(before)), Some(Value::Object(after))] => {
            for name in before.keys().chain(after.keys().filter(|name| !before.contains_key(*name))) {
                compare(&inner(name), [before, after].map(|fields: &Map<_, _>| fields.get(name)), found);
            }
        }
        [Some(Value::Array(before)), Some(Value::Array(after))] if is_nested(before) => {
            for at in 0..before.len().max(after.len()) {
                compare(&inner(&at.to_string()), [before.get(at), after.get(at)], found);
            }
        }
        _ => found.push((path.into(), values.map(|value| value.map(Value::to_string)))),
    }
}

impl Difference {
    fn either(&self) -> Option<&Entry> {
        self.after.as_ref().or(self.before.as_ref())
    }

    pub fn kind(&self) -> RecordKind {
        self.either().map_or(RecordKind::Settings, Entry::kind)
    }

    pub fn title(&self) -> String {
        self.either().map(Entry::to_string).unwrap_or_default()
    }

    /// Whether it is to this species, or to a rule that gives it.
    pub fn is_about_species(&self, name: &str) -> bool {
        self.before.iter().chain(&self.after).any(|entry| match entry {
            Entry::Species(species) => fold(&species.name.text) == fold(name),
            Entry::Rule(rule) => fold(&rule.offspring.text) == fold(name),
            _ => false,
        })
    }

    /// Empty unless both versions exist.
    pub fn fields(&self) -> Vec<FieldChange> {
        let mut found = Vec::new();
        if let (Some(before), Some(after)) = (&self.before, &self.after) {
            compare("", [Some(&json!(before)), Some(&json!(after))], &mut found);
        }
        found
    }

    /// What each version has that the other has not, such as `maxLevel 40`, or `absent`.
    pub fn sides(&self) -> [String; 2] {
        let fields = self.fields();
        [0, 1].map(|side| match [&self.before, &self.after][side] {
            None => "absent".into(),
            Some(Entry::Rule(rule)) => format!("gives {}", rule.child()),
            Some(_) if fields.is_empty() => "present".into(),
            Some(_) => {
                let shown = |(path, values): &FieldChange| {
                    let value = values[side].as_deref().unwrap_or("none");
                    let cut = if value.chars().count() > SHOWN_CHARS { "…" } else { "" };
                    format!("{path} {value:.SHOWN_CHARS$}{cut}")
                };
                let more = (fields.len() > 8).then(|| "…".to_owned());
                Vec::from_iter(fields.iter().take(8).map(shown).chain(more)).join(", ")
            }
        })
    }

    /// `species Slime: maxLevel 40 → maxLevel 45`.
    pub fn summary(&self) -> String {
        let [before, after] = self.sides();
        format!("{}: {before} → {after}", self.title())
    }
}
