//! What a change does to a game, put for a reader.

use maud::{Markup, html};
use serde_json::{Value, json};

use crate::app::Trial;
use crate::domain::game_records::{Difference, Entry};
use crate::domain::names::counted;
use crate::doors::web::parts::{capitalised, table};

const SHOWN_FIELDS: usize = 30;
const SHOWN_CHARS: usize = 400;

/// `Max level` for `maxLevel`, and `Castes › 2 › weight` for `castes.1.weight`.
fn field_name(path: &str) -> String {
    let words = |part: &str| match part.parse::<usize>() {
        Ok(position) => (position + 1).to_string(),
        Err(_) => String::from_iter(part.chars().flat_map(|letter| {
            letter.is_ascii_uppercase().then_some(' ').into_iter().chain([if letter == '_' {
                ' '
            } else {
                letter.to_ascii_lowercase()
            }])
        })),
    };
    capitalised(&Vec::from_iter(path.split('.').map(words)).join(" › "))
}

fn in_words(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::Bool(is_so) => if *is_so { "yes" } else { "no" }.into(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(in_words)).join(", "),
        Value::Object(fields) => {
            let stated = fields.iter().filter(|(_, value)| !value.is_null() && **value != json!([]));
            Vec::from_iter(stated.map(|(name, value)| format!("{}: {}", field_name(name), in_words(value))))
                .join("; ")
        }
        Value::Number(number) => number.to_string(),
    }
}

fn clipped(text: String) -> String {
    if text.chars().count() > SHOWN_CHARS { format!("{text:.SHOWN_CHARS$}…") } else { text }
}

fn whole(entry: &Entry) -> String {
    let record = json!(entry);
    // A record's JSON is an object with its kind as the only key.
    let fields = record.as_object().filter(|outer| outer.len() == 1).and_then(|outer| outer.values().next());
    match entry {
        Entry::Rule(rule) => format!("Gives {}", rule.child()),
        _ => clipped(in_words(fields.unwrap_or(&record))),
    }
}

/// `control` comes before its title.
pub fn record(difference: &Difference, control: Markup) -> Markup {
    let fields = difference.fields();
    let value = |json: &Option<String>| {
        clipped(in_words(
            &json.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default(),
        ))
    };
    html! {
        li {
            p {
                (control) strong { (capitalised(&difference.title())) }
                @if difference.before.is_none() { " " span.badge.good { "added" } }
                @if difference.after.is_none() { " " span.badge.bad { "removed" } }
            }
            @match (&difference.before, &difference.after) {
                (Some(before @ Entry::Rule(_)), Some(after)) => p {
                    del { (whole(before)) } " → " ins { (whole(after)) }
                },
                (Some(only), None) | (None, Some(only)) => p.faint { (whole(only)) },
                _ => {
                    @for (path, [before, after]) in fields.iter().take(SHOWN_FIELDS) {
                        p {
                            span.faint { (field_name(path)) ": " } del { (value(before)) } " → " ins {
                                (value(after))
                            }
                        }
                    }
                    @if fields.len() > SHOWN_FIELDS {
                        p.faint { "And " (fields.len() - SHOWN_FIELDS) " more fields." }
                    }
                }
            }
        }
    }
}

/// The first `most` of them.
pub fn records(differences: &[Difference], most: usize) -> Markup {
    html! {
        ul.differences { @for difference in differences.iter().take(most) { (record(difference, html! {})) } }
        @if differences.len() > most {
            p.faint { "And " (counted(differences.len() - most, "more record", "more records")) "." }
        }
    }
}

/// The pairs that would give another child.
pub fn pairs(trial: &Trial) -> Markup {
    let rows = html! {
        @for pair in &trial.pairs { tr { td { (pair.parents) } td { (pair.before) } td { (pair.after) } } }
    };
    html! {
        h3 {
            @match trial.pair_count {
                Some(0) => "No pair changes its child",
                Some(count) => (counted(count, "pair changes its child", "pairs change their child")),
                None => "Too many pairs change their child to count",
            }
        }
        @if !trial.pairs.is_empty() { .scrolling { (table("Pairs", &["Pair", "Gives now", "Would give"], rows)) } }
        @if trial.pair_count.is_some_and(|count| count > trial.pairs.len()) {
            p.faint { "These are the first " (trial.pairs.len()) "." }
        }
    }
}
