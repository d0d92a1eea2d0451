//! The reference data: fact sheets, and plan requests with their true optimum.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Server, all};

pub fn reference_data() -> Option<PathBuf> {
    std::env::var_os("BROODBOOK_REFERENCE_DATA").filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn read(file: &str) -> String {
    std::fs::read_to_string(reference_data().unwrap().join(file)).unwrap()
}

/// The rows of a `.tsv` or `.csv` file with no quotes, by column name.
pub fn reference_rows(file: &str) -> Vec<HashMap<String, String>> {
    let text = read(file);
    let delimiter = if file.ends_with(".csv") { ',' } else { '\t' };
    let mut rows = text.lines().map(|line| line.split(delimiter).map(String::from));
    let header: Vec<String> = rows.next().unwrap().collect();
    rows.map(|cells| header.iter().cloned().zip(cells).collect()).collect()
}

fn cases(file: &str) -> Vec<Value> {
    read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn plan_cases() -> Vec<Value> {
    cases("dwm2/plan-cases.jsonl")
}

pub fn effort_cases() -> Vec<Value> {
    cases("dwm2/play/effort-cases.jsonl")
}

/// As [`plan_input`], for one of the [`effort_cases`], which are all of Cobi.
pub fn effort_input(server: &Server, case: &Value, stable: &str) -> Value {
    let mut input = plan_input(server, case, stable);
    input["objective"] = "EFFORT".into();
    input["edition"] = "Cobi".into();
    input["meat"] = case["meat"].clone();
    input
}

/// Creates a case's stable, and gives its `PlanInput`.
pub fn plan_input(server: &Server, case: &Value, stable: &str) -> Value {
    let animal = |own: &Value| {
        let sex = if own["sex"] == "M" { "MALE" } else { "FEMALE" };
        json!({ "tag": own["name"], "species": own["species"], "sex": sex, "level": own["level"], "plus": own["plus"] })
    };
    let stable = server.stable(stable, &[]);
    server.add(&stable, all(&case["stable"]).iter().map(animal).collect());
    json!({
        "target": case["target"],
        "stable": stable,
        "habitats": case["worlds"],
        "plus": case["plus"],
        "skills": case["skills"],
        "combine": false,
    })
}

/// The cases of `dqm3` or `palworld`.
pub fn game_cases(game: &str) -> Vec<Value> {
    cases(&format!("{game}/plan-cases.jsonl"))
}

/// As [`plan_input`], for one of the [`game_cases`].
pub fn game_input(server: &Server, game: &str, case: &Value, stable: &str) -> Value {
    let animal = |own: &Value| {
        let sex = if own["sex"] == "F" { "FEMALE" } else { "MALE" };
        json!({ "tag": own["name"], "species": own["species"], "sex": sex, "level": 10, "skills": own["skills"] })
    };
    server.change("stableCreate", json!({ "name": stable, "game": game }), "");
    server.add(stable, all(&case["stable"]).iter().map(animal).collect());
    // A case that does not speak of places has no catches.
    let habitats = case.get("places").cloned().unwrap_or(json!([]));
    json!({ "target": case["target"], "stable": stable, "habitats": habitats, "skills": case["skills"], "maxOtherSkills": case["max_other_skills"] })
}
