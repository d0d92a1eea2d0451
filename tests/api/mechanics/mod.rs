//! Games whose mechanics are no preset: offers, gates on the child's plus, and eggs.

pub mod eggs;
pub mod offers;
pub mod rulebooks;

use serde_json::{Value, json};
use support::{Caller, Json};

pub const GROUPS: &[crate::Group] = &[
    ("mechanics::eggs", eggs::TESTS, crate::BOTH),
    ("mechanics::offers", offers::TESTS, crate::BOTH),
    ("mechanics::rulebooks", rulebooks::TESTS, crate::BOTH),
];

/// Creates a stable. Each animal is a tag, a species, a sex and skills.
pub fn stable(server: &Caller, name: &str, game: &str, animals: &[(&str, &str, &str, &[&str])]) {
    server.change("stableCreate", json!({ "name": name, "game": game }), "");
    let animal = |&(tag, species, sex, skills): &(&str, &str, &str, &[&str])| json!({ "tag": tag, "species": species, "sex": sex, "skills": skills, "level": 10 });
    server.add(name, animals.iter().map(animal).collect());
}

pub fn saved_plan(server: &Caller, id: &str, selection: &str) -> Value {
    server.ask(&format!(r#"{{ savedPlan(id: "{id}") {{ {selection} }} }}"#))
}

pub fn save(server: &Caller, plan: Value) -> String {
    server.change("planSave", json!({ "plan": plan }), "savedPlan { id }").text("savedPlan.id")
}
