//! Compares the service with data from outside the project.

pub mod keepers;
pub mod more_games;
pub mod pedigrees;
pub mod play;
pub mod raws;

use std::collections::BTreeMap;

use async_graphql::parser::parse_schema;
use async_graphql::parser::types::{InputValueDefinition, TypeKind, TypeSystemDefinition};
use serde_json::{Value, json};

use support::{Database, Json, Server, all, plan_cases, plan_input, reference_data, reference_rows};

use crate::plans::{play, playable_plan};

pub const GROUPS: &[crate::Group] = &[
    ("reference", TESTS, crate::BOTH),
    ("reference::keepers", keepers::TESTS, crate::SQLITE),
    ("reference::more_games", more_games::TESTS, crate::SQLITE),
    ("reference::pedigrees", pedigrees::TESTS, crate::BOTH),
    ("reference::play", play::TESTS, crate::BOTH),
    ("reference::raws", raws::TESTS, crate::BOTH),
];

tests!(
    the_communitys_file_has_the_faults_that_its_readme_states,
    the_pairs_that_the_game_ran_hold,
    every_rule_is_the_fact_sheets,
    every_species_and_skill_is_the_fact_sheets,
    every_plan_case_gets_its_optimum,
    the_schema_agrees_with_the_core_names,
);

fn outcome(server: &Server, [base, mate]: [&str; 2], plus: &str, link: bool) -> Value {
    let pair = format!(r#"base: "{base}", mate: "{mate}", plus: {plus}, link: {link}"#);
    server
        .ask(&format!(
            "{{ game {{ offspring({pair}) {{ species {{ name }} rule {{ base mate minPlus link }} }} }} }}"
        ))
        .at("offspring.0")
}

fn the_pairs_that_the_game_ran_hold(database: &Database) {
    let (server, pairs) = (database.serve(), reference_rows("dwm2/checked-pairs.tsv"));
    assert_eq!(pairs.len(), 40);
    for pair in pairs {
        assert_eq!(
            outcome(&server, [&pair["base"], &pair["mate"]], &pair["min_plus"], false).text("species.name"),
            pair["offspring"]
        );
    }
}

fn every_rule_is_the_fact_sheets(database: &Database) {
    let exported = database.output(&["export", "--game", "dwm2"]);
    let book = toml::de::DeTable::parse(&exported).unwrap().into_inner();
    let mut rules = Vec::new();
    for (offspring, species) in book["species"].get_ref().as_table().unwrap() {
        let recipes = species
            .get_ref()
            .get("bred_from")
            .into_iter()
            .flat_map(|list| list.get_ref().as_array().unwrap().iter());
        for recipe in recipes.map(|recipe| recipe.get_ref()) {
            let [bases, mates] = ["base", "mate"].map(|key| {
                let side = recipe.get(key).unwrap();
                side.get_ref().as_array().map_or(vec![side], |list| list.iter().collect())
            });
            let gate =
                recipe.get("min_plus").map_or("0", |gate| gate.get_ref().as_integer().unwrap().as_str());
            let link = if recipe.get("link").is_some() { "1" } else { "0" };
            for (base, mate) in bases.iter().flat_map(|base| mates.iter().map(move |mate| (base, mate))) {
                let [base, mate] = [base, mate].map(|side| side.get_ref().as_str().unwrap());
                rules.push([base, mate, offspring.get_ref(), gate, link].map(String::from));
            }
        }
    }
    let columns = ["base", "mate", "offspring", "min_plus", "link_only"];
    let mut expected: Vec<_> = reference_rows("dwm2/rules.tsv")
        .iter()
        .map(|row| columns.map(|column| row[column].clone()))
        .collect();
    rules.sort();
    expected.sort();
    assert_eq!(rules, expected);
}

fn every_species_and_skill_is_the_fact_sheets(database: &Database) {
    let game = database.serve().ask(
        "{ game { species { nodes { name family { name } femalePercent maxLevel skills { name } foundIn { habitat { name } edition } } }
                  skills { nodes { name level stats { hp mp atk def agl int } upgradesFrom { name } combinesFrom { name } } } } }",
    );
    let joined = |list: Value| all(&list).iter().map(|name| name.text("")).collect::<Vec<_>>().join(",");
    let (species, sheet) = (all(&game.at("species.nodes")), reference_rows("dwm2/species.tsv"));
    assert_eq!(species.len(), sheet.len());
    for (ours, row) in species.iter().zip(sheet) {
        let number = |column: &str, unknown| row[column].parse().unwrap_or(unknown);
        let place = |at: &Value| {
            at.text("habitat.name")
                + &at["edition"].as_str().map_or(String::new(), |edition| format!(":{edition}"))
        };
        let places = joined(all(&ours["foundIn"]).iter().map(place).collect());
        let texts = [ours.text("name"), ours.text("family.name"), joined(ours.at("skills.*.name")), places];
        assert_eq!(texts, ["name", "family", "skills", "found_in"].map(|column| row[column].clone()));
        assert_eq!(
            [ours.at("femalePercent"), ours.at("maxLevel")],
            [number("female_percent", 50), number("max_level", 99)]
        );
    }
    let (skills, sheet) = (all(&game.at("skills.nodes")), reference_rows("dwm2/skills.tsv"));
    assert_eq!(skills.len(), sheet.len());
    for (ours, row) in skills.iter().zip(sheet) {
        let precursor = ours.at("upgradesFrom.name").as_str().unwrap_or_default().to_owned();
        let texts =
            [ours.text("name"), ours["level"].to_string(), precursor, joined(ours.at("combinesFrom.*.name"))];
        assert_eq!(
            texts,
            ["name", "level", "upgrades_from", "combines_from"].map(|column| row[column].clone())
        );
        for (stat, value) in ours["stats"].as_object().unwrap() {
            assert_eq!(value.as_i64().unwrap_or(0).to_string(), row[stat]);
        }
    }
}

fn every_plan_case_gets_its_optimum(database: &Database) {
    let server = database.serve();
    for (number, case) in plan_cases().iter().enumerate() {
        let mut input = plan_input(&server, case, &format!("case {number}"));
        // The benchmark shows that the usual 2 s suffice; a test must not depend on the machine.
        input["timeLimitMs"] = json!(30000);
        let answer =
            server.plan(input.clone(), &format!("plans {{ {} }} unreachable {{ proven }}", playable_plan()));
        let Some(plan) = answer["plans"].get(0) else {
            assert!(
                case["cost"].is_null() && (answer.at("unreachable.proven") == true || case["kind"] == "open"),
                "case {number}"
            );
            continue;
        };
        match case["cost"].as_f64() {
            Some(cost) => {
                assert_eq!((plan.at("cost"), plan.at("optimal")), (json!(cost), json!(true)), "case {number}")
            }
            None => assert!(
                case["kind"] == "open" && plan["cost"].as_f64() >= case["lower_bound"].as_f64(),
                "case {number}"
            ),
        }
        play(&server, &input, plan);
    }
}

/// Every field, argument and enum value of a schema, with its type and default.
fn signatures(sdl: &str) -> BTreeMap<String, String> {
    let input = |argument: &InputValueDefinition| {
        format!("{} = {:?}", argument.ty.node, argument.default_value.as_ref().map(|value| &value.node))
    };
    let mut signatures = BTreeMap::new();
    for definition in parse_schema(sdl).unwrap().definitions {
        let TypeSystemDefinition::Type(definition) = definition else { continue };
        let mut add = |path: String, signature| {
            signatures.insert(format!("{}.{path}", definition.node.name.node), signature)
        };
        match &definition.node.kind {
            TypeKind::Object(object) => object.fields.iter().map(|field| &field.node).for_each(|field| {
                add(field.name.node.to_string(), field.ty.node.to_string());
                field.arguments.iter().for_each(|argument| {
                    drop(add(
                        format!("{}.{}", field.name.node, argument.node.name.node),
                        input(&argument.node),
                    ))
                });
            }),
            TypeKind::InputObject(object) => object
                .fields
                .iter()
                .for_each(|field| drop(add(field.node.name.node.to_string(), input(&field.node)))),
            TypeKind::Enum(kind) => kind
                .values
                .iter()
                .for_each(|value| drop(add(value.node.value.node.to_string(), String::new()))),
            _ => {}
        }
    }
    signatures
}

fn the_schema_agrees_with_the_core_names(database: &Database) {
    let ours = signatures(&database.output(&["schema"]));
    let core = signatures(&std::fs::read_to_string(reference_data().unwrap().join("core.graphql")).unwrap());
    for (path, signature) in &core {
        assert_eq!(ours.get(path), Some(signature), "{path}");
    }
}

fn the_communitys_file_has_the_faults_that_its_readme_states(database: &Database) {
    let file = support::reference_data().unwrap().join("dwm2/monster-data.xml");
    assert!(
        database
            .output(&["import", file.to_str().unwrap(), "--game", "xml"])
            .starts_with("xml created: 315 species, 169 skills")
    );
    let server = database.serve();
    let game = server.ask(
        r#"{ game(slug: "xml") { audit { ambiguousPairs { base { name } mate { name } } emptyRules { description } }
            speciesNamed(name: "SpotSlime") { growth { agl exp } maxLevel foundIn { habitat { name } note } } } }"#,
    );
    let ambiguous = all(&game.at("audit.ambiguousPairs"));
    assert_eq!([ambiguous.len(), all(&game.at("audit.emptyRules")).len()], [13, 9]);
    assert!(ambiguous.contains(&json!({ "base": { "name": "Trumpeter" }, "mate": { "name": "MetalDrak" } })));
    assert_eq!(
        game.at("speciesNamed"),
        json!({ "growth": { "agl": 17, "exp": 10 }, "maxLevel": 35, "foundIn": [{ "habitat": { "name": "Oasis" }, "note": "Near Door Shrine" }] })
    );
    let diff =
        server.ask(r#"{ gameDiff(from: "dwm2", to: "xml") { comparedPairs outcomes { totalCount } } }"#);
    assert_eq!(diff.at("comparedPairs"), 99_225);
    assert_eq!(diff.at("outcomes.totalCount"), 99_225 - 97_815);
    let export = database.output(&["export", "--game", "xml"]);
    assert!(database.import("xml", export).starts_with("xml unchanged"));
}
