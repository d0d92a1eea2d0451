//! The playground's examples, which take a player from a plan to a family tree.

use serde_json::{Value, json};
use support::{Database, Json, all};

tests!(the_examples_breed_a_rainhawk, each_example_runs_alone_on_a_new_database);

/// All but the subscription, which needs a socket and is tried in a browser.
fn examples(server: &support::Server) -> Vec<String> {
    let setup: Value =
        server.client.get(format!("{}/playground/setup.json", server.url)).send().unwrap().json().unwrap();
    let texts = all(&setup["examples"]).into_iter().map(|example| example.text(""));
    texts.filter(|text| !text.contains("\nsubscription ")).collect()
}

fn the_examples_breed_a_rainhawk(database: &Database) {
    let server = database.serve();
    let answers: Vec<Value> =
        examples(&server).iter().map(|example| server.send(example, json!({}))).collect();
    for answer in &answers {
        assert_eq!(answer.get("errors"), None);
        assert!(!answer.to_string().contains(r#""userErrors":[{"#), "{answer}");
    }
    let [plan, _, births, tree, onward, look_up, file, rabbits, mules, edited] = &answers[..] else {
        panic!("{answers:?}")
    };
    assert_eq!(plan.at("data.plan.plans.0.cost"), 5.0);
    for caught in ["male StubBird", "female Goategon", "male Vampirus"] {
        assert!(
            plan.to_string().contains(&format!("Catch a {caught}")),
            "the second example adds a {caught}"
        );
    }
    assert_eq!(births.at("data.second.birth.offspring.*.plus"), json!([2]));
    let names = ["", "dam.", "sire.", "dam.sire.", "dam.dam."]
        .map(|at| tree.text(&format!("data.animal.{at}species.name")));
    assert_eq!(names, ["RainHawk", "Blizzardy", "Vampirus", "StubBird", "Goategon"]);
    assert_eq!(tree.at("data.animal.ancestors.totalCount"), 4);
    assert_eq!(onward.at("data.plan.plans.0.optimal"), true);
    assert_eq!(look_up.at("data.game.offspring.*.species.name"), json!(["KingSlime"]));

    assert_eq!(file.at("data.readPlan.problems.*.severity"), json!(["WARNING"]));

    let doe = rabbits.at("data.stableImport.stable.animal");
    assert_eq!(
        (doe.at("inbreeding"), doe.text("mates.nodes.0.animal.name")),
        (json!(0.125), "Thistle".into())
    );
    assert_eq!(mules.text("data.stableAdvance.stable.events.nodes.0.brood.species.name"), "MULE");

    assert_eq!(edited.at("data.ruleAdd.game.offspring.*.species.name"), json!(["RainHawk"]));

    drop(server);
    assert_eq!(database.serve().animal("farm/hawk", "species { name }").text("species.name"), "RainHawk");
}

fn each_example_runs_alone_on_a_new_database(database: &Database) {
    // The manual's stable, which no example may change.
    database.animals("warren", include_str!("../../examples/rabbits.csv"));
    let warren = || database.output(&["export", "--stable", "warren"]);
    let (before, server) = (warren(), database.serve());
    for example in examples(&server).iter().rev() {
        assert_eq!(server.send(example, json!({})).get("errors"), None, "{example}");
    }
    assert_eq!(warren(), before);
}
