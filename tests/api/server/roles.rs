//! Walks every mutation in the schema as each role.

use serde_json::{Value, json};
use support::{Caller, Database, Json, all};

tests!(every_mutation_asks_for_its_role);

const ROLES: [&str; 3] = ["member", "curator", "admin"];

/// The least role for a mutation. One that is new to the schema must be listed here.
fn least_role(mutation: &str) -> &'static str {
    let begins = |prefixes: &[&str]| prefixes.iter().any(|prefix| mutation.starts_with(prefix));
    let becomes_proposal = begins(&["species", "skill", "rule", "offspringRule", "gameUpdate", "gamePush"]);
    if becomes_proposal || begins(&["stable", "animal", "birth", "plan", "savedPlan", "encounter", "viewer"])
    {
        "member"
    } else if begins(&["game", "changeRevert", "proposal", "conflicts", "invite"]) {
        "curator"
    } else if begins(&["token", "account"]) {
        "admin"
    } else {
        panic!("which role may call {mutation}?")
    }
}

/// A value of a type with only its required fields. `ids` has what to name, by field.
fn sample(kind: &Value, field: &str, types: &[Value], ids: &Value) -> Value {
    let named = || types.iter().find(|candidate| candidate["name"] == kind["name"]).unwrap();
    match (kind.text("kind").as_str(), kind["name"].as_str()) {
        ("NON_NULL", _) => sample(&kind["ofType"], field, types, ids),
        ("LIST", _) => json!([]),
        ("ENUM", _) => named().at("enumValues.0.name"),
        ("INPUT_OBJECT", _) => {
            let is_wanted = |field: &&Value| {
                field["type"]["kind"] == "NON_NULL" && field["defaultValue"].is_null()
                    || ["stable", "csv"].contains(&field.text("name").as_str())
            };
            let fields = all(&named()["inputFields"]);
            Value::Object(
                fields
                    .iter()
                    .filter(is_wanted)
                    .map(|field| {
                        (field.text("name"), sample(&field["type"], &field.text("name"), types, ids))
                    })
                    .collect(),
            )
        }
        (_, Some("Int")) => json!(1),
        (_, Some("Boolean")) => json!(false),
        _ => ids.get(field).cloned().unwrap_or("x".into()),
    }
}

fn every_mutation_asks_for_its_role(database: &Database) {
    let server = database.serve();
    let reference = "kind name ofType { kind name ofType { kind name } }";
    let schema = server.ask(&format!(
        "{{ __schema {{ mutationType {{ fields {{ name args {{ type {{ {reference} }} }} }} }}
            types {{ name enumValues {{ name }} inputFields {{ name defaultValue type {{ {reference} }} }} }} }} }}"
    ));
    let (types, mutations) = (all(&schema["types"]), all(&schema.at("mutationType.fields")));
    let callers = ROLES.map(|role| server.with_token(&database.token(role, role)));

    // All are turned loose on the published stable of someone else, and must leave it as it is.
    let owner = server.with_token(&database.token("owner", "member"));
    let stable = owner.stable("farm", &["a Slime M", "b Slime F", "c Slime M", "d Slime F"]);
    let birth = owner
        .change("birthRecord", json!({ "base": "farm/c", "mate": "farm/d" }), "birth { id }")
        .at("birth.id");
    let plan = owner
        .change(
            "planSave",
            json!({ "plan": { "target": "WingSlime", "stable": stable } }),
            "savedPlan { id }",
        )
        .at("savedPlan.id");
    owner.change("stablePublish", json!({ "stable": stable }), "");
    let [a, b] = ["a", "b"].map(|tag| format!("{stable}/{tag}"));
    let ids = json!({ "stable": stable, "animal": a, "base": a, "a": a, "b": b, "birth": birth, "savedPlan": plan, "game": "dwm2", "target": "Slime" });
    let state = || owner.ask(r#"{ stableFeed(stable: "farm") { cursor header } }"#);
    let before = state();

    let refusal = |caller: &Caller, mutation: &Value| {
        let (name, kind) = (mutation.text("name"), mutation.at("args.0.type"));
        let query = format!(
            "mutation($i: {}!) {{ {name}(input: $i) {{ userErrors {{ code message }} }} }}",
            kind.text("ofType.name")
        );
        let errors =
            caller.ask_with(&query, json!({ "i": sample(&kind, "", &types, &ids) })).at("userErrors");
        String::from_iter(
            all(&errors)
                .iter()
                .filter(|error| error["code"] == "FORBIDDEN")
                .map(|error| error.text("message")),
        )
    };
    assert!(mutations.len() > 45);
    // The one mutation that takes no token has tests of its own.
    for mutation in mutations.iter().filter(|mutation| mutation["name"] != "accountJoin") {
        let name = mutation.text("name");
        let least = ROLES.iter().position(|&role| role == least_role(&name)).unwrap();
        assert!(refusal(&server, mutation).starts_with("this needs a token"), "{name}");
        for (rank, caller) in callers.iter().enumerate() {
            let refusal = refusal(caller, mutation);
            let is_for_its_role =
                refusal.starts_with("only a curator") || refusal.starts_with("only an admin");
            assert_eq!(is_for_its_role, rank < least, "{name} as {}: {refusal}", ROLES[rank]);
        }
        assert_eq!(state(), before, "{name}");
    }
    assert_eq!(server.ask(&format!(r#"{{ stable(id: "{stable}") {{ published }} }}"#)).at("published"), true);
}
