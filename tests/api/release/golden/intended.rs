//! The only ways in which today's answers may differ from a release's, each with its reason.

use serde_json::Value;

fn items_at<'a>(answer: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> {
    answer.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Puts the right result where a release gave a wrong one.
pub fn correct_wrong_results(released: &mut Value) {
    // The plan's first parent is a catch. The first release offered a +4 for it, which another plan needs.
    for plan in items_at(released, "/data/stable/savedPlans").filter(|plan| plan["name"] == "Broken") {
        if let Some(base) = plan.pointer_mut("/steps/0/base") {
            *base = Value::Null;
        }
    }
}

/// Removes what today's feeds have gained. The first release ignores unknown fields in a header, a birth and a
/// saved plan's text, and refuses them anywhere else.
pub fn drop_ignored_additions(today: &mut Value) {
    for record in items_at(today, "/data/stableFeed/records") {
        if let Some(Value::Object(birth)) = record.pointer_mut("/row/birth") {
            birth.remove("changes");
        }
        if let Some(Value::Object(plan)) = record.pointer_mut("/row/plan/plan") {
            plan.remove("effort");
        }
        for monster in items_at(record, "/row/plan/plan/monsters").filter_map(Value::as_object_mut) {
            monster.remove("work");
        }
    }
    if let Some(Value::Object(header)) = today.pointer_mut("/data/gameFeed/header") {
        header.remove("guide");
        if let Some(Value::Array(order)) = header.get_mut("order") {
            order.retain(|key| key != "guide");
        }
    }
}

/// The default game has gained a guide, which comes last in its rulebook and raises the format.
pub fn drop_the_guide(today: &mut Value) {
    if let Some((rules, _)) = today.as_str().and_then(|rulebook| rulebook.split_once("\n[guide]\n")) {
        *today = rules.replacen("format = 2", "format = 1", 1).into();
    }
}

/// The first release had no feelings for most activities. Where it had none, today's are left out.
pub fn drop_new_feelings(released: &Value, today: &mut Value, is_feeling: bool) {
    match (released, today) {
        (Value::Null, today @ Value::String(_)) if is_feeling => *today = Value::Null,
        (Value::Array(old), Value::Array(new)) => {
            old.iter().zip(new).for_each(|(old, new)| drop_new_feelings(old, new, is_feeling))
        }
        (Value::Object(old), Value::Object(new)) => {
            for (name, new) in new.iter_mut().filter(|(name, _)| old.contains_key(*name)) {
                drop_new_feelings(&old[name], new, is_feeling || name == "emotions");
            }
        }
        _ => {}
    }
}

/// Removes the lines that today's files have gained: the notes of a plan file, which the first release reads as
/// comments, and the flag that keeps a creature's name from the raws.
pub fn drop_new_lines(today: &mut Value) {
    match today {
        Value::String(text) => {
            let is_new =
                |line: &str| line.starts_with("# broodbook ") || line.starts_with("flags = [\"NAME:");
            *text = text.split_inclusive('\n').filter(|line| !is_new(line)).collect();
        }
        Value::Array(items) => items.iter_mut().for_each(drop_new_lines),
        Value::Object(fields) => fields.values_mut().for_each(drop_new_lines),
        _ => {}
    }
}

/// The first release logged that a hen laid in vain, and not that the eggs rotted. That event has no thought,
/// unlike the rotting of a spawned clutch. A summary only counts events, so there it may count more.
pub fn drop_a_hens_rotted_eggs(released: &Value, today: &mut Value) {
    let is_a_hens = |event: &Value| {
        matches!(event["kind"].as_str(), Some("ROTTED" | "rotted")) && event["thought"].is_null()
    };
    let count = "/data/stableAdvance/summary/events";
    if let (Some(old), Some(new)) = (released.pointer(count), today.pointer_mut(count))
        && new.as_u64() > old.as_u64()
    {
        *new = old.clone();
    }
    if let Some(Value::Array(records)) = today.pointer_mut("/data/stableFeed/records") {
        records.retain(|record| !is_a_hens(&record["row"]["event"]));
    }
    let Some(events) = today.pointer_mut("/data/stable/events") else { return };
    let Some(Value::Array(nodes)) = events.get_mut("nodes") else { return };
    let before = nodes.len();
    nodes.retain(|event| !is_a_hens(event));
    let dropped = (before - nodes.len()) as u64;
    if let Some(total) = events.get_mut("totalCount") {
        *total = (total.as_u64().unwrap() - dropped).into();
    }
}
