//! Stating mechanics, installing the built-in games that have their own, and sending them to other instances.

use serde::Deserialize;
use serde_json::{Value, json};
use support::{Database, Json, all};

use super::stable;

tests!(
    the_manuals_game_plays_as_the_manual_says,
    mechanics_that_do_not_go_together_are_refused_with_the_reason,
    a_game_keeps_its_mechanics,
    a_built_in_game_is_installed_when_it_is_first_asked_for,
    the_first_release_refuses_each_new_game,
    new_games_are_edited_and_synced,
    a_childs_plus_opens_a_gate_and_a_rule_adds_to_it,
);

const NEW_GAMES: [&str; 3] = ["dqm3", "dwm1", "palworld"];

/// The text of each block of one language under the manual's heading on mixing mechanics.
fn blocks(language: &str) -> Vec<&'static str> {
    let manual = include_str!("../../../docs/rulebook.md");
    let section = manual
        .split_once("\n## A game with mechanics of its own\n")
        .unwrap()
        .1
        .split("\n## ")
        .next()
        .unwrap();
    section.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn the_manuals_game_plays_as_the_manual_says(database: &Database) {
    std::fs::write(database.path("cellar.toml"), blocks("toml").concat()).unwrap();
    let transcript = blocks("console").concat();
    let commands = Vec::from_iter(transcript.split("$ broodbook ").skip(1));
    assert_eq!(commands.len(), 2);
    for (command, printed) in commands.into_iter().map(|text| text.split_once('\n').unwrap()) {
        let output = database.output(&Vec::from_iter(command.split(' ')));
        assert!(output.starts_with(printed.trim_end().trim_end_matches('…')), "{output}");
    }
    let played = database.serve();
    played.change("stableCreate", json!({ "name": "s", "game": "cellar" }), "");
    let plan = json!({ "plan": { "target": "Elixir", "skills": ["Warming", "Fizzy"], "stable": "s" } });
    let result = played.change("planPlay", plan, "result { sex level plus skills { name } }").at("result");
    assert_eq!(
        result,
        json!({ "sex": "NEUTER", "level": null, "plus": null, "skills": [{ "name": "Warming" }, { "name": "Fizzy" }] })
    );
}

fn mechanics_that_do_not_go_together_are_refused_with_the_reason(database: &Database) {
    let draws = "inheritance = 'drawn'\ndraws = { inherited = [1], added = [1] }";
    for (mechanics, reason) in [
        ("time = 'days'", "only a caste has ages"),
        ("sexes = 'castes'", "a caste has both a sex"),
        (&format!("{draws}\nlevels = 'level'\nparents = 'used_up'"), "a pair must lay again"),
        (&format!("{draws}\nlevels = 'level'\nchild = 'offer'"), "nothing is picked"),
        (draws, "cannot follow a plus"),
        ("child = 'mean_power'", "needs a power"),
        ("sexes = 'three'", "none, two or castes"),
    ] {
        let text =
            format!("name = 'x'\nfamilies.f = {{}}\nspecies.A.family = 'f'\n[mechanics]\n{mechanics}\n");
        std::fs::write(database.path("x.toml"), text).unwrap();
        let (code, _, stderr) = database.run(&["import", "x.toml", "--game", "x"]);
        assert!(code == 1 && stderr.contains(reason) && stderr.contains("line "), "{mechanics}: {stderr}");
    }
    assert!(database.run(&["export", "--game", "x"]).2.contains("no game named"));
}

fn a_game_keeps_its_mechanics(database: &Database) {
    let game = |mechanics: &str| {
        format!("name = 'x'\nfamilies.f = {{}}\nspecies.A.family = 'f'\n[mechanics]\n{mechanics}\n")
    };
    database.import("x", game("sexes = 'none'"));
    assert!(database.import("x", game("sexes = 'none'\nparents = 'kept'")).starts_with("x updated"));
    std::fs::write(database.path("x.toml"), game("sexes = 'two'")).unwrap();
    assert!(
        database
            .run(&["import", "x.toml", "--game", "x"])
            .2
            .contains("x has sexes = \"none\", and a game cannot change that")
    );
}

fn a_built_in_game_is_installed_when_it_is_first_asked_for(database: &Database) {
    let server = database.serve();
    let stored = || database.texts("SELECT slug FROM games ORDER BY slug");
    assert!(crate::plans::pages::get(&server, "/").contains("Palworld"));
    assert!(database.run(&["export", "--game", "palword"]).2.contains("palworld"));
    assert_eq!(stored(), ["dwm2", "fortress", "studbook"]);
    let ask = || {
        server.ask(r#"{ game(slug: "DQM3") { id kind revision mechanics { sexes child words { breed { many } } } } }"#)
    };
    let answers =
        std::thread::scope(|scope| [scope.spawn(ask), scope.spawn(ask)].map(|thread| thread.join().unwrap()));
    assert_eq!(answers[0], answers[1]);
    assert_eq!(
        [answers[0].at("kind"), answers[0].at("revision"), answers[0].at("mechanics.words.breed.many")],
        [json!("SYNTHESIS"), json!(1), json!("syntheses")]
    );
    assert_eq!(stored(), ["dqm3", "dwm2", "fortress", "studbook"]);
    assert_eq!(
        server.refusal("gameCreate", json!({ "slug": "dwm1" })),
        ["CONFLICT slug: there is a game dwm1 already"]
    );
    assert_eq!(
        server.ask("{ games { slug } }").at("*.slug"),
        json!(["dqm3", "dwm1", "dwm2", "fortress", "palworld", "studbook"])
    );
}

/// A game's settings as the first release reads them. It drops what it does not know inside `birth`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[expect(dead_code, reason = "only whether it can be read matters")]
struct ReleasedSettings {
    kind: String,
    name: String,
    about: Option<String>,
    breeding: String,
    own_species: bool,
    birth: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[expect(dead_code, reason = "only whether it can be read matters")]
struct ReleasedRule {
    kind: String,
    base: String,
    mate: String,
    min_plus: u8,
    link: bool,
    offspring: String,
}

fn the_first_release_refuses_each_new_game(database: &Database) {
    let rule = "bred_from = [{ base = 'A', mate = 'A', min_child_plus = 3 }]";
    database.import(
        "gated",
        format!("name = 'x'\nfamilies.f = {{}}\nspecies.A.family = 'f'\n[species.B]\nfamily = 'f'\n{rule}"),
    );
    let server = database.serve();
    let is_readable = |game: &str| {
        let records = server
            .ask(&format!(r#"{{ gameFeed(game: "{game}", first: 10000) {{ records }} }}"#))
            .at("records");
        let records = all(&records)
            .into_iter()
            .map(|text| serde_json::from_str::<Value>(&text.text("")).unwrap().at("record"));
        Vec::from_iter(records).into_iter().all(|record| match record.text("kind").as_str() {
            "settings" => ReleasedSettings::deserialize(record).is_ok(),
            "rule" => ReleasedRule::deserialize(record).is_ok(),
            _ => true,
        })
    };
    assert_eq!(["dwm2", "fortress", "studbook"].map(is_readable), [true; 3]);
    assert_eq!(NEW_GAMES.map(is_readable), [false; 3]);
    assert!(!is_readable("gated"));
}

fn new_games_are_edited_and_synced(database: &Database) {
    let server = database.serve();
    server.edit("palworld", "speciesUpdate", json!({ "species": "Bulldosu", "power": 9000 }));
    server.edit("palworld", "skillUpdate", json!({ "skill": "Swift", "weight": 7 }));
    server.change("ruleAdd", json!({ "game": "dqm3", "base": "parents:Slime:Slime", "mate": "family:beast", "rank": "G", "offspring": "Zoma" }), "");
    server.change("ruleAdd", json!({ "game": "dwm1", "base": "Dracky", "mate": "Dracky", "minChildPlus": 9, "extraPlus": 3, "offspring": "Healer" }), "");
    let refusal = server.refusal(
        "ruleAdd",
        json!({ "game": "dwm1", "base": "Slime", "mate": "family:bug", "rank": "G", "offspring": "Healer" }),
    );
    assert!(refusal[0].contains("a rank needs child = \"offer\""), "{refusal:?}");
    let child = server.ask(r#"{ game(slug: "palworld") { offspring(base: "Kitsun Noct", mate: "Felbat") { species { name } } } }"#);
    assert_eq!(child.text("offspring.0.species.name"), "Wistella");

    stable(
        &server,
        "box",
        "palworld",
        &[("a", "Lamball", "MALE", &["Swift"]), ("b", "Lamball", "FEMALE", &[])],
    );
    super::save(
        &server,
        json!({ "target": "Lamball", "skills": ["Swift"], "sex": "FEMALE", "stable": "box" }),
    );
    let other = database.of_the_other_kind();
    for game in NEW_GAMES {
        other.output(&["pull", &server.url, "--game", game]);
        assert!(
            other.output(&["export", "--game", game]) == database.output(&["export", "--game", game]),
            "{game}"
        );
    }
    other.output(&["pull", &server.url, "--stable", "box"]);
    assert_eq!(
        other.serve().ask(r#"{ stable(id: "box") { savedPlans { costLeft } } }"#).at("savedPlans.*.costLeft"),
        json!([2.0])
    );
}

fn a_childs_plus_opens_a_gate_and_a_rule_adds_to_it(database: &Database) {
    let server = database.serve();
    let plan = |level: u8| {
        let input = json!({ "game": "dwm1", "target": "GreatDrak", "level": level, "habitats": [], "animals": [{ "species": "Dragon", "sex": "MALE" }, { "species": "Dragon", "sex": "FEMALE" }] });
        server.plan(input, "plans { cost optimal text steps { minChildPlus instructions } }").at("plans")
    };
    // The bonus is 4 from a sum of 76 levels.
    assert_eq!(plan(37), json!([]));
    let found = plan(38).at("0");
    assert_eq!(
        [found.at("cost"), found.at("optimal"), found.at("steps.0.minChildPlus")],
        [json!(1.0), json!(true), json!(4)]
    );
    assert!(found.at("steps.0.instructions").to_string().contains("The child must come to +4 or more."));
    let check = |text: Value| {
        server
            .ask_with(
                r#"query($t: String!) { readPlan(text: $t, game: "dwm1") { problems { severity } } }"#,
                json!({ "t": text }),
            )
            .at("problems.*.severity")
    };
    assert_eq!(check(found.at("text")), json!(["WARNING"]));
    assert_eq!(check(json!("Dragon(M) + Dragon(F) = GreatDrak")), json!(["ERROR"]));
    assert_eq!(check(json!("MetalDrak + Dragon = MetalDrak+3/1")), json!([]));

    stable(&server, "s", "dwm1", &[("a", "MetalDrak", "MALE", &[]), ("b", "Dragon", "FEMALE", &[])]);
    let played = server.change(
        "planPlay",
        json!({ "plan": { "target": "MetalDrak", "plus": 3, "stable": "s", "habitats": [] } }),
        "result { plus }",
    );
    assert_eq!(played.at("result.plus"), 3);
}
