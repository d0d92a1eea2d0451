use serde_json::json;
use support::{Database, Json};

tests!(
    a_stable_is_created_changed_and_deleted,
    bad_settings_are_all_named,
    lists_page_both_ways,
    text_stays_text
);

fn a_stable_is_created_changed_and_deleted(database: &Database) {
    let server = database.serve();
    let id = server.stable("My Farm", &["a Slime M", "b Slime F"]);
    server.stable("other", &["a Slime M"]);
    server.change(
        "birthRecord",
        json!({ "base": "myfarm/a", "mate": "myfarm/b", "idempotencyKey": "k" }),
        "",
    );
    server.change("planSave", json!({ "plan": { "target": "RainHawk", "stable": id } }), "");
    let taken = ["CONFLICT name: you already have a stable named \"MY FARM\""];
    assert_eq!(server.refusal("stableCreate", json!({ "name": "MY FARM" })), taken);
    assert_eq!(server.refusal("stableUpdate", json!({ "stable": "other", "name": "MY FARM" })), taken);

    let update = |input| {
        server.change("stableUpdate", input, "stable { name edition habitats { name } }").at("stable")
    };
    update(json!({ "stable": id, "edition": "tara", "habitats": ["ice", "Oasis", "Ice"] }));
    assert_eq!(
        update(json!({ "stable": id, "name": "Ranch" })),
        json!({ "name": "Ranch", "edition": "Tara", "habitats": [{ "name": "Oasis" }, { "name": "Ice" }] })
    );
    update(json!({ "stable": id, "edition": null, "habitats": [] }));
    assert_eq!(
        server.ask(r#"{ stable(id: "ranch") { edition habitats { name } } }"#),
        json!({ "edition": null, "habitats": [] })
    );

    let animal = server.animal("ranch/a", "id").text("id");
    assert_eq!(
        server.change("stableDelete", json!({ "stable": "ranch" }), "deletedId").text("deletedId"),
        id
    );
    assert_eq!(server.animal(&animal, "id"), json!(null));
    assert_eq!(
        server.ask("{ stables { nodes { name animals { totalCount } } } }").at("nodes"),
        json!([{ "name": "other", "animals": { "totalCount": 1 } }])
    );
}

fn bad_settings_are_all_named(database: &Database) {
    let server = database.serve();
    assert_eq!(
        server.refusal("stableCreate", json!({ "name": "a\u{0}b", "edition": "Coby", "habitats": ["Moon"] })),
        [
            "INVALID name: the name must not hold line breaks or other control characters",
            "NOT_FOUND edition: there is no edition named \"Coby\"; did you mean Cobi?",
            "NOT_FOUND habitats: there is no habitat named \"Moon\"",
        ]
    );
    assert_eq!(
        server.refusal("stableCreate", json!({ "name": "x", "game": "ddwm2" })),
        ["NOT_FOUND game: there is no game named \"ddwm2\"; did you mean dwm2 or dwm1?"]
    );
    assert_eq!(
        server.refusal("stableDelete", json!({ "stable": "\u{0}" })),
        ["NOT_FOUND stable: you have no stable \"\\0\""]
    );
    assert_eq!(server.ask("{ stables { totalCount } }").at("totalCount"), 0);
}

fn lists_page_both_ways(database: &Database) {
    let server = database.serve();
    let stable = server.stable("s", &[]);
    server.add(
        &stable,
        (0..1200)
            .map(|n| json!({ "species": "Slime", "sex": if n % 3 == 0 { "MALE" } else { "FEMALE" } }))
            .collect(),
    );
    let fields = "totalCount edges { cursor node { tag } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor }";
    let page = |arguments: &str| {
        server
            .ask(&format!(r#"{{ stable(id: "s") {{ animals({arguments}) {{ {fields} }} }} }}"#))
            .at("animals")
    };
    let first = page("first: 1000");
    let rest = page(&format!("first: 1000, after: {}", first.at("pageInfo.endCursor")));
    let tags = [&first, &rest].into_iter().flat_map(|page| support::all(&page.at("edges.*.node.tag")));
    assert!(tags.eq((1..=1200).map(|number| json!(number.to_string()))));
    assert_eq!([first.at("pageInfo.hasNextPage"), rest.at("pageInfo.hasNextPage")], [true, false]);
    let back = page(&format!("last: 2, before: {}, sex: MALE", rest.at("pageInfo.startCursor")));
    assert_eq!(back.at("edges.*.node.tag"), json!(["997", "1000"]));
    assert_eq!((back.at("totalCount"), back.at("pageInfo.hasPreviousPage")), (json!(400), json!(true)));

    for (arguments, code) in [
        ("first: -1", "INVALID"),
        ("first: 1001", "LIMIT"),
        ("after: \"x\"", "INVALID"),
        ("first: 1, last: 1", "INVALID"),
    ] {
        for query in [
            format!("{{ stables({arguments}) {{ totalCount }} }}"),
            format!("{{ game {{ species({arguments}) {{ totalCount }} }} }}"),
        ] {
            assert_eq!(server.send(&query, json!({})).at("errors.0.extensions.code"), code, "{query}");
        }
    }
}

fn text_stays_text(database: &Database) {
    let (server, odd) = (database.serve(), "'); DROP TABLE animals; -- $1 %_\\ \"ö\" 🐉 <b>");
    let stable = server.stable(odd, &[]);
    server.add(odd, json!([{ "species": "Slime", "sex": "MALE", "tag": odd, "name": odd }]));
    assert_eq!(
        server.animal(&format!("{stable}/{odd}"), "tag name stable { name }"),
        json!({ "tag": odd, "name": odd, "stable": { "name": odd } })
    );
}
