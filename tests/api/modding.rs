//! What a modder meets in raws, and what becomes of eggs.

use std::io::Write;

use serde_json::{Value, json};
use support::{Database, Json, Server, all};
use zip::write::SimpleFileOptions;

tests!(
    a_zipped_mod_imports_with_its_names_and_warnings,
    eggs_spoil_by_their_shell_and_die_of_the_climate,
    every_activity_has_feelings
);

const MOD: &str = "[OBJECT:CREATURE]
[CREATURE:BEAR_GRIZZLY][NAME:grizzly bear:grizzly bears:grizzly bear][LITTER_SIZE:2:3][CHILDNAME:cub:cubs]
[CREATURE:MARE][OFFSPRING:BEAR_GRIZZLY:MARE:1:1:100:1]
[CREATURE:HEN][OVIPAROUS:1][INVOLUNTARY_EGGS][HARD_EGGS:1][GESTATION:20][EGG_COLDDAM_POINT:9900][EGG_HEATDAM_POINT:10100]
[CREATURE:FROG][OVIPAROUS:3][EXTERNAL_FERTILIZE][GESTATION:20][EGG_COLDDAM_POINT:NONE]
";

fn import(database: &Database) -> String {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(database.path("mod.zip")).unwrap());
    for (name, text) in [
        ("mod/info.txt", "[ID:bears]\n[NAME:Bears]"),
        ("mod/objects/creature_new.txt", MOD),
        ("__MACOSX/mod/._x.txt", "x"),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    let (code, _, warnings) = database.run(&["import", "mod.zip", "--game", "mod"]);
    assert_eq!(code, 0, "{warnings}");
    warnings
}

fn a_zipped_mod_imports_with_its_names_and_warnings(database: &Database) {
    let warnings = import(database);
    assert_eq!(warnings.lines().count(), 2, "{warnings}");
    assert!(
        warnings.contains("mod.zip/mod/objects/creature_new.txt:2 [LITTER_SIZE:2:3], perhaps for LITTERSIZE")
    );
    assert!(warnings.contains("so MARE needs an OFFSPRING:MARE:MARE"));
    let game = database.serve().ask(
        r#"{ game(slug: "mod") { speciesNamed(name: "Grizzly Bear") { name commonName castes { flags } } species(search: "grizzly b") { nodes { name } } } }"#,
    );
    let bear = json!({ "name": "BEAR_GRIZZLY", "commonName": "grizzly bear", "castes": [{ "flags": [] }, { "flags": [] }] });
    assert_eq!((&game["speciesNamed"], game.at("species.nodes.*.name")), (&bear, json!(["BEAR_GRIZZLY"])));
    std::fs::write(database.path("cut.zip"), b"PK\x03\x04").unwrap();
    assert!(
        database.run(&["import", "cut.zip", "--game", "cut"]).2.contains("cut.zip is no readable zip file")
    );
}

/// The different things that happen in 100 days to eggs in a coop at a temperature.
fn fates(server: &Server, species: &str, sexes: &[&str], temperature: Option<i32>) -> Vec<String> {
    let name = uuid::Uuid::new_v4().simple().to_string() + "s";
    server.change("stableCreate", json!({ "name": name, "game": "mod" }), "");
    server.add(
        &name,
        sexes
            .iter()
            .map(|sex| json!({ "species": species, "sex": sex, "life": { "enclosure": "coop" } }))
            .collect(),
    );
    let temperatures = json!([{ "enclosure": "coop", "temperature": temperature }, { "temperature": 0 }]);
    server.change("stableUpdate", json!({ "stable": name, "temperatures": temperatures }), "");
    server.change("stableAdvance", json!({ "stable": name, "days": 100, "seed": 1 }), "");
    let events = server.ask(&format!(r#"{{ stable(id: "{name}") {{ events(first: 1000) {{ nodes {{ kind spoilage animal {{ tag }} }} }} }} }}"#));
    let fate = |event: &Value| event["spoilage"].as_str().map_or(event.text("kind"), String::from);
    let fates = all(&events.at("events.nodes")).iter().map(fate).collect::<std::collections::BTreeSet<_>>();
    fates
        .into_iter()
        .filter(|fate| ["HATCHED", "CHILLED", "OVERHEATED", "ROTTED", "SHRIVELLED"].contains(&fate.as_str()))
        .collect()
}

fn eggs_spoil_by_their_shell_and_die_of_the_climate(database: &Database) {
    import(database);
    let server = database.serve();
    assert_eq!(
        [fates(&server, "HEN", &["FEMALE"], None), fates(&server, "FROG", &["FEMALE"], Some(0))],
        [["ROTTED"], ["SHRIVELLED"]]
    );
    for (temperature, fate) in
        [(None, "HATCHED"), (Some(9_900), "HATCHED"), (Some(9_899), "CHILLED"), (Some(10_101), "OVERHEATED")]
    {
        let mut found = fates(&server, "HEN", &["FEMALE", "MALE"], temperature);
        found.retain(|fate| fate != "ROTTED");
        assert_eq!(found, [fate], "{temperature:?}");
    }
    server.stable("farm", &[]);
    assert!(
        server.refusal("stableUpdate", json!({ "stable": "farm", "temperatures": [{ "temperature": 1 }] }))
            [0]
        .contains("no days pass")
    );
}

fn every_activity_has_feelings(database: &Database) {
    let server = database.serve();
    server.change("stableCreate", json!({ "name": "hall", "game": "fortress" }), "");
    let personality = json!([{ "facet": "LUST_PROPENSITY", "value": 95 }, { "facet": "FAMILY", "value": -50 }, { "facet": "LOVE_PROPENSITY", "value": 50 }]);
    let one = |(species, sex): (&str, &str)| json!({ "species": species, "sex": sex, "life": { "personality": personality } });
    server.add(
        "hall",
        [("HUMAN", "MALE"), ("HUMAN", "FEMALE"), ("HORSE", "MALE"), ("HORSE", "FEMALE")].map(one).into(),
    );
    let felt = |a: u8, b: u8| {
        let fields = "relationship { activities { emotions { initiation start end interrupted } } }";
        let courtship =
            server.ask(&format!(r#"{{ courtship(a: "hall/{a}", b: "hall/{b}") {{ {fields} }} }}"#));
        let words = |feelings: &Value| {
            ["initiation", "start", "end", "interrupted"].map(|point| feelings.text(point)).join(" ")
        };
        Vec::from_iter(all(&courtship.at("relationship.activities.*.emotions.0")).iter().map(words))
    };
    // These are rows of the manual's tables.
    assert_eq!(felt(3, 4), ["LUST ELATION EXHILARATION FRUSTRATION"]);
    assert_eq!(
        felt(1, 2),
        [
            "ANXIETY UNEASINESS ANXIETY RELIEF",
            "LUST DELIGHT RAPTURE FRUSTRATION",
            "INTEREST FONDNESS CONTENTMENT AMBIVALENCE"
        ]
    );
}
