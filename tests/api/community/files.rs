//! The commands for a game that is kept in files.

use serde_json::{Value, json};
use support::{Database, Json, all};

tests!(a_file_is_tried_compared_and_checked, an_export_is_the_same_from_any_instance);

const POND: &str = include_str!("../../../examples/pond.toml");

fn a_file_is_tried_compared_and_checked(database: &Database) {
    let original = database.output(&["export", "--game", "dwm2"]);
    database.serve().edit("dwm2", "speciesUpdate", json!({ "species": "Slime", "maxLevel": 45 }));
    database.serve().change(
        "ruleAdd",
        json!({ "game": "dwm2", "base": "Slime", "mate": "Dracky", "offspring": "RainHawk" }),
        "",
    );
    for (name, text) in [("old.toml", original.as_str()), ("pond.toml", POND), ("bad.toml", "name = 3")] {
        std::fs::write(database.path(name), text).unwrap();
    }
    let (code, report, warnings) = database.run(&["import", "old.toml", "--game", "dwm2", "--dry-run"]);
    assert!(
        code == 0
            && warnings.contains("this undoes revision 2")
            && report.ends_with("dry run: nothing was changed\n")
    );
    assert!(
        report.contains("maxLevel 45 → maxLevel 40")
            && report.contains("Slime + Dracky: RainHawk → WingSlime"),
        "{report}"
    );
    assert!(
        database
            .output(&["import", "pond.toml", "--game", "pond", "--dry-run"])
            .contains("pond would be created")
    );
    assert_eq!(
        database.texts("SELECT slug || revision FROM games WHERE slug IN ('pond', 'dwm2')"),
        ["dwm23"]
    );

    let code = |arguments: &[&str]| database.run(arguments).0;
    assert!(database.output(&["diff", "old.toml", "dwm2"]).contains("Slime + Dracky: WingSlime → RainHawk"));
    assert_eq!(
        [
            code(&["diff", "old.toml", "dwm2", "--exit-code"]),
            code(&["diff", "old.toml", "old.toml", "--exit-code"])
        ],
        [1, 0]
    );
    assert_eq!(
        [code(&["check", "pond.toml"]), code(&["check", "bad.toml"]), code(&["audit", "bad.toml"])],
        [0, 1, 1]
    );
    assert_eq!([code(&["audit", "old.toml"]), code(&["audit", "old.toml", "--strict"])], [0, 1]);
}

fn an_export_is_the_same_from_any_instance(database: &Database) {
    let other = database.of_the_other_kind();
    let rules = [("Slime", "Dracky"), ("Dracky", "Slime"), ("family:bird", "Slime")];
    let add = |database: &Database, (base, mate): &(&str, &str)| {
        database.serve().change(
            "ruleAdd",
            json!({ "game": "dwm2", "base": base, "mate": mate, "offspring": "RainHawk" }),
            "",
        );
    };
    rules.iter().for_each(|rule| add(database, rule));
    rules.iter().rev().for_each(|rule| add(&other, rule));
    for arguments in [
        &["export", "--game", "dwm2"][..],
        &["export", "--game", "dwm2", "--json"],
        &["export", "--game", "fortress", "--json"],
    ] {
        assert!(database.output(arguments) == other.output(arguments), "{arguments:?}");
    }
    let dump: Value =
        serde_json::from_str(&database.output(&["export", "--game", "dwm2", "--json"])).unwrap();
    let king = all(&dump["species"]).into_iter().find(|species| species["name"] == "KingSlime").unwrap();
    assert!(
        all(&king.at("recipes.*.description"))
            .contains(&json!("Slime + Slime = KingSlime, if a parent is +4 or more"))
    );
}
