//! Compares an answer with a release's, and says where they first differ.

use serde_json::Value;
use uuid::Uuid;

use super::intended;

const UUID_LENGTH: usize = 36;

/// Whether an answer's ids and times can be the same as the release's.
#[derive(Clone, Copy, PartialEq)]
pub enum Ids {
    /// They come from the release's data.
    Stored,
    /// The replay makes its own. Only the ids of built-in games must be the same.
    Fresh,
}

/// `None` if the answers agree.
pub fn difference(released: &Value, today: &Value, ids: Ids) -> Option<String> {
    let mut released = comparable(released, ids);
    let mut today = comparable(today, ids);
    intended::correct_wrong_results(&mut released);
    intended::drop_ignored_additions(&mut today);
    intended::drop_the_guide(&mut today);
    intended::drop_new_lines(&mut today);
    intended::drop_a_hens_rotted_eggs(&released, &mut today);
    intended::drop_new_feelings(&released, &mut today, false);
    first_difference("answer", &released, &today)
}

/// Unpacks the JSON that feeds hold as text, and with fresh ids blanks what differs from run to run.
fn comparable(value: &Value, ids: Ids) -> Value {
    match value {
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ Value::Object(_)) => comparable(&inner, ids),
            _ if ids == Ids::Fresh => without_random_ids(text).into(),
            _ => value.clone(),
        },
        Value::Array(items) => items.iter().map(|item| comparable(item, ids)).collect(),
        Value::Object(fields) => {
            let mut fields: Value =
                fields.iter().map(|(name, field)| (name, comparable(field, ids))).collect();
            if ids == Ids::Fresh {
                blank_the_run(&mut fields);
            }
            fields
        }
        // The transcripts were read with a parser that can miss a number's last bit.
        Value::Number(number) if number.is_f64() => {
            format!("{:.14e}", number.as_f64().unwrap()).parse::<f64>().unwrap().into()
        }
        _ => value.clone(),
    }
}

fn blank_the_run(object: &mut Value) {
    // A plan's assumptions are sentences, which may be reworded. A home's id is random in every bit, so it
    // can look like a built-in game's.
    for name in ["recorded_at", "assumptions", "home"] {
        if let Some(field) = object.get_mut(name) {
            *field = Value::Null;
        }
    }
    // Within a revision, a feed's records come in the order of their ids.
    if let Some(Value::Array(records)) = object.get_mut("records") {
        records.iter_mut().for_each(Value::sort_all_objects);
        records.sort_by_cached_key(Value::to_string);
    }
}

/// Built-in games have ids of version 5, which follow from their records' names.
fn without_random_ids(text: &str) -> String {
    let candidates = (0..text.len()).filter_map(|start| text.get(start..start + UUID_LENGTH));
    let is_random = |candidate: &&str| Uuid::try_parse(candidate).is_ok_and(|id| id.get_version_num() != 5);
    candidates.filter(is_random).fold(text.to_owned(), |text, id| text.replace(id, "<id>"))
}

fn first_difference(path: &str, released: &Value, today: &Value) -> Option<String> {
    if released == today {
        return None;
    }
    let within = match (released, today) {
        (Value::Object(old), Value::Object(_)) => old
            .iter()
            .find_map(|(name, field)| first_difference(&format!("{path}.{name}"), field, today.get(name)?)),
        (Value::Array(old), Value::Array(new)) => (old.iter().zip(new).enumerate())
            .find_map(|(index, (old, new))| first_difference(&format!("{path}.{index}"), old, new)),
        (Value::String(old), Value::String(new)) => (old.lines().zip(new.lines()).zip(1..))
            .find(|((old, new), _)| old != new)
            .map(|((old, new), line)| report(&format!("{path}, line {line}"), &old.into(), &new.into())),
        _ => None,
    };
    within.or_else(|| Some(report(path, released, today)))
}

fn report(place: &str, released: &Value, today: &Value) -> String {
    format!(
        "at {place}\n  the release: {:.600}\n  today:       {:.600}",
        released.to_string(),
        today.to_string()
    )
}
