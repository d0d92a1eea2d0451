//! Editing games, their history, and the audit and the diff.

use serde_json::{Value, json};
use support::{Caller, Database, Json, all};

tests!(
    a_game_is_built_record_by_record,
    every_change_is_logged_and_can_be_reverted,
    an_edit_of_an_old_version_is_a_conflict,
    animals_outlast_the_renaming_and_removal_of_their_species,
    an_older_rulebook_names_what_it_takes_away,
    a_note_on_a_place_outlasts_the_spelling_of_its_habitat,
    bad_edits_are_refused_and_change_nothing,
    a_natural_games_rules_are_edited_and_survive_more_raws,
    a_new_order_survives_more_raws,
    the_audit_and_the_diff_find_what_was_planted,
);

const POND: &str = include_str!("../../examples/pond.toml");

/// An edit of the game `pond` as it is now.
fn current(server: &Caller, input: Value) -> Value {
    server.on_current("pond", input)
}

#[track_caller]
fn edit(server: &Caller, mutation: &str, input: Value) -> Value {
    server.change(mutation, current(server, input), "change { revision }").at("change.revision")
}

fn export(database: &Database, slug: &str) -> String {
    database.output(&["export", "--game", slug])
}

/// As an export would spell it.
fn canonical(database: &Database, rulebook: &str) -> String {
    database.import("scratch", rulebook);
    export(database, "scratch")
}

fn a_game_is_built_record_by_record(database: &Database) {
    let server = database.serve();
    server.change(
        "gameCreate",
        json!({ "slug": "pond", "name": "Pond", "families": ["frog"], "habitats": ["Reeds"] }),
        "",
    );
    let add = |mutation, mut input: Value| {
        input["game"] = "pond".into();
        server.change(mutation, input, "");
    };
    add("skillAdd", json!({ "name": "Hop", "level": 3, "stats": { "agl": 9 } }));
    add("skillAdd", json!({ "name": "Leap", "upgradesFrom": "hop" }));
    add(
        "speciesAdd",
        json!({ "name": "Egg", "family": "FROG", "skills": ["hop"], "foundIn": [{ "habitat": "reeds", "note": "In spring" }] }),
    );
    add("speciesAdd", json!({ "name": "Toad", "like": "Egg", "maxLevel": 30, "foundIn": [] }));
    add("ruleAdd", json!({ "base": "egg", "mate": "family:frog", "offspring": "toad" }));
    let rule = server
        .ask(r#"{ game(slug: "pond") { rules(offspring: "Toad") { nodes { id } } } }"#)
        .at("rules.nodes.0.id");
    edit(&server, "ruleUpdate", json!({ "rule": rule, "minPlus": 2 }));
    edit(&server, "skillUpdate", json!({ "skill": "Hop", "name": "Skip" }));
    edit(&server, "gameUpdate", json!({ "habitats": ["Bank", "Reeds"], "about": "Wet" }));

    let expected = "name = 'Pond'\nabout = 'Wet'\nhabitats = ['Bank', 'Reeds']\nfamilies = { frog = {} }
        skills = { Skip = { level = 3, agl = 9 }, Leap = { upgrades = 'Skip' } }
        [species.Egg]\nfamily = 'frog'\nskills = ['Skip']\nfound_in = ['Reeds']\nplaces = { Reeds = 'In spring' }
        [species.Toad]\nfamily = 'frog'\nmax_level = 30\nskills = ['Skip']
        bred_from = [{ base = 'Egg', mate = 'family:frog', min_plus = 2 }]";
    assert_eq!(export(database, "pond"), canonical(database, expected));
    assert_eq!(
        server.plan(json!({ "game": "pond", "target": "Toad" }), "plans { cost }").at("plans.0.cost"),
        7.0
    );

    let fork = server.change(
        "gameFork",
        json!({ "game": "pond", "slug": "bog" }),
        "game { rulebook } change { note }",
    );
    assert_eq!(
        [fork.text("game.rulebook"), fork.text("change.note")],
        [export(database, "pond"), "Forked from pond at revision 9".into()]
    );
    assert_eq!(
        server.refusal("gameFork", json!({ "game": "pond", "slug": "bog" })),
        ["CONFLICT slug: there is a game bog already"]
    );
}

fn every_change_is_logged_and_can_be_reverted(database: &Database) {
    database.import("pond", POND);
    let (server, first) = (database.serve(), export(database, "pond"));
    let curator = server.with_token(&database.token("Cleo", "curator"));
    edit(&curator, "speciesUpdate", json!({ "species": "tadpole", "maxLevel": 25, "note": "Seen in play" }));
    edit(&curator, "speciesRemove", json!({ "species": "Tadpole" }));
    edit(&curator, "speciesUpdate", json!({ "species": "Minnow", "name": "Guppy" }));
    edit(&curator, "gameUpdate", json!({ "habitats": ["Reeds", "Shallows"] }));
    assert_eq!(edit(&curator, "speciesUpdate", json!({ "species": "Guppy" })), json!(null));

    let history = server.ask(
        r#"{ game(slug: "pond") { history(record: "Species TADPOLE") { nodes { revision author note recordedAt records { nodes { summary } } } } } }"#,
    );
    assert_eq!(history.at("history.nodes.*.revision"), json!([3, 2]));
    let change = history.at("history.nodes.1");
    assert_eq!(
        ["author", "note", "records.nodes.0.summary"].map(|path| change.text(path)),
        ["Cleo", "Seen in play", "species Tadpole: maxLevel 20 → maxLevel 25"]
    );
    assert!(change.text("recordedAt").ends_with('Z'));
    assert_eq!(all(&history.at("history.nodes.0.records.nodes")).len(), 3);

    let revert = |revision: i32| json!({ "game": "pond", "revision": revision });
    assert_eq!(
        curator.refusal("changeRevert", revert(2)),
        ["CONFLICT revision: the species Tadpole has been changed again since revision 2"]
    );
    assert!(curator.refusal("changeRevert", revert(1))[0].starts_with("INVALID"));
    for revision in [5, 4, 3] {
        curator.change("changeRevert", revert(revision), "");
    }
    assert!(database.output(&["revert", "2", "--game", "pond"]).contains("maxLevel 25 → maxLevel 20"));
    assert_eq!(export(database, "pond"), first);
    assert!(database.output(&["history", "--game", "pond"]).starts_with("revision 9, by local, at 2"));
}

fn an_edit_of_an_old_version_is_a_conflict(database: &Database) {
    database.import("pond", POND);
    let server = database.serve();
    let [cap, other_cap] = [("maxLevel", 25), ("maxLevel", 30)]
        .map(|(field, value)| current(&server, json!({ "species": "Tadpole", field: value })));
    let (other, removal) = (
        current(&server, json!({ "species": "Minnow", "maxLevel": 9 })),
        current(&server, json!({ "species": "Tadpole" })),
    );
    let upload = current(&server, json!({ "text": POND.replace("Pond Spirits", "Pool") }));
    server.change("speciesUpdate", cap, "");
    let before = export(database, "pond");

    for (mutation, input) in
        [("speciesUpdate", other_cap), ("speciesRemove", removal), ("gameImport", upload)]
    {
        assert_eq!(
            server.refusal(mutation, input),
            [
                "CONFLICT baseRevision: the species Tadpole was changed by local in revision 2, after revision 1"
            ]
        );
    }
    assert!(
        server.refusal("gameImport", json!({ "game": "pond", "text": POND }))[0]
            .starts_with("CONFLICT baseRevision: there is a game pond")
    );
    assert_eq!(export(database, "pond"), before);
    server.change("speciesUpdate", other, "");
    edit(&server, "gameImport", json!({ "text": POND }));
    assert_eq!(export(database, "pond"), canonical(database, POND));
}

fn animals_outlast_the_renaming_and_removal_of_their_species(database: &Database) {
    database.import("pond", POND);
    let server = database.serve();
    server.change("stableCreate", json!({ "name": "s", "game": "pond" }), "");
    let tadpole = |tag, sex| json!({ "tag": tag, "species": "Tadpole", "sex": sex, "level": 5, "plus": 2, "skills": ["Splash"] });
    server.add("s", json!([tadpole("a", "MALE"), tadpole("b", "FEMALE")]));
    server.change("birthRecord", json!({ "base": "s/a", "mate": "s/b", "tag": "c" }), "");
    let seen = || {
        server.animal("s/c", "sire { species { id name retired } skills { name } } birth { rule { base } }")
    };
    let id = seen().at("sire.species.id");

    edit(&server, "speciesUpdate", json!({ "species": "Tadpole", "name": "Polliwog" }));
    assert_eq!(seen().at("sire.species"), json!({ "id": id, "name": "Polliwog", "retired": false }));
    assert_eq!(seen().text("birth.rule.base"), "Polliwog");
    edit(&server, "speciesRemove", json!({ "species": "Polliwog" }));
    edit(&server, "skillRemove", json!({ "skill": "Splash" }));
    assert_eq!(
        seen().at("sire"),
        json!({ "species": { "id": id, "name": "Polliwog", "retired": true }, "skills": [{ "name": "Splash" }] })
    );
    let onto_retired = current(&server, json!({ "species": "Minnow", "name": "Polliwog" }));
    assert!(server.refusal("speciesUpdate", onto_retired)[0].starts_with("CONFLICT name: a removed species"));

    for revision in [4, 3, 2] {
        server.change("changeRevert", json!({ "game": "pond", "revision": revision }), "");
    }
    assert_eq!(seen().at("sire.species"), json!({ "id": id, "name": "Tadpole", "retired": false }));
}

fn an_older_rulebook_names_what_it_takes_away(database: &Database) {
    database.import("pond", POND);
    let server = database.serve();
    let curator = server.with_token(&database.token("Cleo", "curator"));
    for (owner, tag) in [("local", "mine"), ("ann", "secret")] {
        let owner =
            server.with_token(&database.token(owner, if owner == "local" { "admin" } else { "member" }));
        owner.change("stableCreate", json!({ "name": "s", "game": "pond" }), "");
        owner.add("s", json!([{ "tag": tag, "species": "Minnow", "sex": "MALE" }]));
    }
    edit(&curator, "speciesUpdate", json!({ "species": "Tadpole", "maxLevel": 25 }));
    edit(&curator, "speciesUpdate", json!({ "species": "Tadpole", "maxLevel": 26 }));
    edit(&curator, "skillUpdate", json!({ "skill": "Glow", "level": 9 }));
    let edited = export(database, "pond");
    let import = |text: &str| {
        std::fs::write(database.path("file.toml"), text).unwrap();
        let (code, _, warnings) = database.run(&["import", "file.toml", "--game", "pond"]);
        assert_eq!(code, 0, "{warnings}");
        warnings
    };

    let older = POND.replace("Minnow", "Guppy").replace("Glow = { level = 4", "Glow = { mp = 3, level = 9");
    let undone =
        "this undoes revision 2 by Cleo and revision 3 by Cleo: species Tadpole: maxLevel 26 → maxLevel 20";
    let retired =
        "the species Minnow is not in the file, so this retires 2 animals, which can no longer breed";
    assert_eq!(
        import(&older),
        format!(
            "warning: {undone}\nwarning: {retired}: s/mine and 1 in private stables\n\
             warning: to take the import back: broodbook revert 5 --game pond\n"
        )
    );
    database.output(&["revert", "5", "--game", "pond"]);
    assert_eq!(export(database, "pond"), edited);
    assert_eq!(import(&edited), "");

    let warnings =
        curator.change("gameImport", current(&curator, json!({ "text": older })), "warnings").at("warnings");
    let warnings = Vec::from_iter(all(&warnings).iter().map(|warning| warning.text("")));
    assert!(warnings.iter().any(|warning| warning.ends_with("species Tadpole: maxLevel 26 → maxLevel 20")));
    assert_eq!(
        warnings[warnings.len() - 2..],
        [
            format!("{retired}: 2 in private stables"),
            r#"to take the import back: changeRevert(input: { game: "pond", revision: 7 })"#.into()
        ]
    );
}

fn a_note_on_a_place_outlasts_the_spelling_of_its_habitat(database: &Database) {
    database.import("pond", POND.replace("max_level = 20", "places = { shallows = 'By the bank' }"));
    let server = database.serve();
    let notes = || {
        let query = r#"{ game(slug: "pond") { speciesNamed(name: "Tadpole") { foundIn { note } } } }"#;
        server.ask(query).at("speciesNamed.foundIn.*.note")
    };
    assert_eq!(notes(), json!(["By the bank"]));
    edit(&server, "gameUpdate", json!({ "habitats": ["SHALLOWS", "Reeds"] }));
    assert_eq!(notes(), json!(["By the bank"]));
}

fn bad_edits_are_refused_and_change_nothing(database: &Database) {
    database.import("pond", POND);
    let (server, before) = (database.serve(), export(database, "pond"));
    for (mutation, input, expected) in [
        (
            "speciesUpdate",
            json!({ "species": "Tadpool" }),
            "NOT_FOUND species: there is no species named \"Tadpool\"; did you mean Tadpole?",
        ),
        (
            "speciesUpdate",
            json!({ "species": "Tadpole", "maxLevel": 100 }),
            "INVALID maxLevel: maxLevel must be from 1 to 99, not 100",
        ),
        (
            "speciesUpdate",
            json!({ "species": "Tadpole", "name": "minnow" }),
            "CONFLICT name: the game has the species Minnow already",
        ),
        (
            "speciesUpdate",
            json!({ "species": "Tadpole", "name": "a:b" }),
            "INVALID : the species name \"a:b\" must not hold a colon",
        ),
        (
            "speciesUpdate",
            json!({ "species": "Tadpole", "note": "\0" }),
            "INVALID note: a note is plain text",
        ),
        (
            "skillUpdate",
            json!({ "skill": "Splash", "upgradesFrom": "Torrent" }),
            "INVALID : the skills that Splash comes from form a loop",
        ),
        ("gameUpdate", json!({ "families": ["swimmer"] }), "INVALID : there is no family named \"flier\""),
        ("gameUpdate", json!({ "about": "\0" }), "INVALID : \"about\" must be plain text"),
        ("gameImport", json!({ "text": "name = 1" }), "INVALID text: line 1: "),
        ("ruleRemove", json!({ "rule": "7" }), "NOT_FOUND rule: the game has no rule \"7\""),
        (
            "offspringRuleRemove",
            json!({ "species": "Tadpole", "index": 0 }),
            "INVALID game: the rules of a synthesis game are changed by ruleAdd",
        ),
    ] {
        let refusal = server.refusal(mutation, current(&server, input));
        assert!(refusal[0].starts_with(expected), "{refusal:?}");
    }
    let again =
        json!({ "game": "pond", "base": "family:winged", "mate": "family:swimmer", "offspring": "Minnow" });
    assert_eq!(
        server.refusal("ruleAdd", again),
        ["CONFLICT mate: family:flier + family:swimmer already gives Skimmer; change that rule"]
    );
    assert_eq!(
        (export(database, "pond"), current(&server, json!({})).at("baseRevision")),
        (before, json!(1))
    );
}

fn a_natural_games_rules_are_edited_and_survive_more_raws(database: &Database) {
    let server = database.serve();
    server.change("gameFork", json!({ "game": "fortress", "slug": "pond" }), "");
    let add = json!({ "game": "pond", "name": "NEWT", "family": server.ask(r#"{ game(slug: "pond") { families { name } } }"#).at("families.0.name") });
    server.change("speciesAdd", add, "");
    let rule = json!({ "mate": "HORSE", "child": "MULE", "maxLitter": 3, "gestationDays": 100 });
    server.change("offspringRuleAdd", json!({ "game": "pond", "species": "NEWT", "rule": rule }), "");
    edit(
        &server,
        "offspringRuleUpdate",
        json!({ "species": "NEWT", "index": 1, "rule": { "minLitter": 2 } }),
    );
    edit(&server, "offspringRuleRemove", json!({ "species": "NEWT", "index": 0 }));

    std::fs::write(
        database.path("creature_more.txt"),
        "[OBJECT:CREATURE][CREATURE:EFT][CASTE:MALE][MALE][CASTE:FEMALE][FEMALE]",
    )
    .unwrap();
    database.output(&["import", "creature_more.txt", "--game", "pond"]);
    let gives = |mate: &str| {
        let query = format!(
            r#"{{ game(slug: "pond") {{ offspring(base: "NEWT", mate: "{mate}") {{ species {{ name }} litter {{ min max }} }} }} }}"#
        );
        server.ask(&query).at("offspring")
    };
    assert_eq!(
        [gives("HORSE"), gives("NEWT"), gives("EFT")],
        [json!([{ "species": { "name": "MULE" }, "litter": { "min": 2, "max": 3 } }]), json!([]), json!([])]
    );

    server.change("gameFork", json!({ "game": "pond", "slug": "bog" }), "");
    edit(
        &server,
        "offspringRuleUpdate",
        json!({ "species": "NEWT", "index": 0, "rule": { "child": "EFT" } }),
    );
    assert!(database.output(&["diff", "bog", "pond"]).ends_with(
        ": 1\n  NEWT + HORSE: MULE (100%, 2 to 3 young, 95 to 105 days) → EFT (100%, 2 to 3 young, 95 to 105 days)\n"
    ));
    edit(&server, "speciesRemove", json!({ "species": "EFT" }));
    assert_eq!(gives("HORSE"), json!([]));
}

fn a_new_order_survives_more_raws(database: &Database) {
    for name in ["a", "b", "c"] {
        let raws = format!("[OBJECT:CREATURE][CREATURE:{}][MALE]", name.to_uppercase());
        std::fs::write(database.path(&format!("creature_{name}.txt")), raws).unwrap();
    }
    database.output(&["import", "creature_a.txt", "creature_b.txt", "--game", "pond"]);
    let server = database.serve();
    edit(&server, "gameUpdate", json!({ "families": ["b", "a"] }));
    database.output(&["import", "creature_c.txt", "--game", "pond"]);
    let families = server.ask(r#"{ game(slug: "pond") { families { name } } }"#).at("families.*.name");
    assert_eq!(families, json!(["b", "c", "a"]));
}

fn the_audit_and_the_diff_find_what_was_planted(database: &Database) {
    database.import("xml", include_str!("../../examples/monster-data.xml"));
    assert_eq!(
        database.output(&["audit", "--game", "xml"]),
        "Ambiguous pairs: 1\n  Tadpole + PondKing = Frog or Toad\nEmpty rules: 1\n  a formula for Tadpole lacks a parent\n\
         Overridden rules: 0\nUnreachable species: 1\n  Toad\n"
    );
    let noted = POND.replace("max_level = 20", "max_level = 20\nplaces = { Shallows = 'By the bank' }");
    database.import("pond", noted);
    let planted = POND.replace("flier = {", "ghost = {}\nflier = {")
        + "[species.Heron]\nfamily = 'swimmer'\nbred_from = [{ base = 'family:ghost', mate = 'Minnow' },
            { base = ['Firefly', 'Skimmer'], mate = 'family:swimmer' }]";
    database.import("planted", planted);
    let audit = database.output(&["audit", "--game", "planted"]);
    assert!(
        audit.contains("Empty rules: 1\n  family:ghost + Minnow = Heron: the family has no member\n"),
        "{audit}"
    );
    assert!(audit.ends_with("Overridden rules: 1\n  family:flier + family:swimmer = Skimmer: other rules decide all of its pairs\nUnreachable species: 1\n  Skimmer\n"));

    let diff = database.serve().ask(
        r#"{ gameDiff(from: "pond", to: "planted") { comparedPairs records(kind: SPECIES) { nodes { summary } }
            outcomes(first: 1) { totalCount nodes { base { name } before { species { name } } after { species { name } } } } } }"#,
    );
    // Each of the two fliers, with each of the three swimmers that both games have.
    assert_eq!([diff.at("comparedPairs"), diff.at("outcomes.totalCount")], [25, 6]);
    assert_eq!(diff.at("records.nodes.*.summary"), json!(["species Heron: absent → present"]));
    assert_eq!(
        ["base.name", "before.0.species.name", "after.0.species.name"]
            .map(|path| diff.at("outcomes.nodes.0").text(path)),
        ["Firefly", "Skimmer", "Heron"]
    );
}
