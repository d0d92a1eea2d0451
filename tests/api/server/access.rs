//! Tokens, the tokenless mode, private stables, rates and CORS.

use reqwest::Method;
use serde_json::{Value, json};
use support::{Caller, Database, Json, Server};

tests!(
    the_first_token_ends_the_tokenless_mode,
    a_revoked_token_orphans_nothing,
    a_private_stable_shows_through_no_route,
    a_published_stable_is_read_by_all_and_written_by_one,
    callers_are_held_to_their_rates,
    other_sites_call_only_if_allowed,
);

fn viewer(caller: &Caller) -> Value {
    caller.ask("{ viewer { name role } }")
}

fn probe(caller: &Caller, headers: &[(&str, &str)]) -> reqwest::blocking::Response {
    let request = headers.iter().fold(caller.post(), |request, (name, value)| request.header(*name, *value));
    request.json(&json!({ "query": "{ viewer { name } }" })).send().unwrap()
}

fn the_first_token_ends_the_tokenless_mode(database: &Database) {
    let server = database.serve();
    assert!(server.log().contains("make a token before you put one in front"));
    assert_eq!(viewer(&server), json!({ "name": "local", "role": "ADMIN" }));
    let public = Server::start(database, &["--listen", "0.0.0.0:0"], "error");
    assert!(public.log().contains("broodbook token create --name NAME --role admin"));
    let behind_a_proxy =
        Server::start(database, &["--listen", "127.0.0.1:0", "--trusted-proxy", "127.0.0.1"], "error");
    assert_eq!([viewer(&public), viewer(&behind_a_proxy)], [json!(null), json!(null)]);
    server.stable("old", &["a Slime M"]);

    let token = database.token("local", "admin");
    assert_eq!(viewer(&server), json!(null));
    assert!(
        server.refusal("stableCreate", json!({ "name": "x" }))[0]
            .starts_with("FORBIDDEN : this needs a token")
    );
    assert_eq!(public.with_token(&token).animal("old/a", "tag").text("tag"), "a");
    // A proxy may pass its own name on.
    assert_eq!(probe(&server.with_token(&token), &[("host", "book.example")]).status(), 200);

    let id = server.with_token(&token).ask("{ tokens { nodes { id } } }").text("nodes.0.id");
    database.output(&["token", "revoke", &id]);
    assert_eq!(viewer(&server), json!(null));
    assert_eq!(database.output(&["token", "prune"]), "forgot 1 revoked token\n");
    assert_eq!(viewer(&server).text("name"), "local");
}

fn a_revoked_token_orphans_nothing(database: &Database) {
    let server = Server::start(database, &["--listen", "127.0.0.1:0"], "broodbook=trace");
    let admin = server.with_token(&database.token("root", "admin"));
    let new = admin.change("tokenCreate", json!({ "name": "Ann", "label": "laptop" }), "secret token { id }");
    let (secret, id) = (new.text("secret"), new.text("token.id"));
    let ann = server.with_token(&secret);
    assert_eq!(viewer(&ann), json!({ "name": "Ann", "role": "MEMBER" }));
    ann.stable("farm", &["a Slime M"]);
    assert_eq!(
        ann.send("{ tokens { totalCount } }", json!({})).text("errors.0.extensions.code"),
        "FORBIDDEN"
    );

    admin.change("tokenRevoke", json!({ "token": id }), "");
    let refused = probe(&ann, &[]);
    assert_eq!(
        (refused.status().as_u16(), &refused.headers()["www-authenticate"]),
        (401, &"Bearer".parse().unwrap())
    );
    let (code, _, stderr) = database.run(&["token", "create", "--name", "ann", "--role", "admin"]);
    assert!(code == 1 && stderr.contains("has the role member"), "{stderr}");
    let again = server.with_token(&database.token("ANN", "member"));
    assert_eq!(again.animal("farm/a", "tag").text("tag"), "a");
    admin.change("accountUpdate", json!({ "name": "ann", "role": "CURATOR" }), "");
    assert_eq!(viewer(&again).text("role"), "CURATOR");

    let list = database.output(&["token", "list"]);
    assert!(list.lines().count() == 4 && list.contains(&format!("{id}\tAnn\tcurator\trevoked\t")), "{list}");
    assert!(secret.len() > 40 && !list.contains(&secret) && !server.log().contains(&secret));
    // This breaks a constraint only if a row holds the secret.
    let clear = |condition: &str| database.sql(&format!("UPDATE tokens SET hash = NULL WHERE {condition}"));
    assert!(clear(&format!("hash LIKE '%{}%'", &secret[4..])).is_ok() && clear("label = 'laptop'").is_err());
}

/// A stable with a birth and a saved plan; the ids of these three, and of the child and a spare animal.
fn farm(owner: &Caller) -> [String; 5] {
    let stable = owner.stable("hush", &["pa Slime M", "ma Dracky F", "spare Slime F"]);
    let birth = owner.change(
        "birthRecord",
        json!({ "base": "hush/pa", "mate": "hush/ma" }),
        "birth { id offspring { id } }",
    );
    let saved = owner.change(
        "planSave",
        json!({ "plan": { "target": "RainHawk", "stable": stable } }),
        "savedPlan { id }",
    );
    let spare = owner.animal("hush/spare", "id").text("id");
    [stable, birth.text("birth.id"), saved.text("savedPlan.id"), birth.text("birth.offspring.0.id"), spare]
}

/// All that a caller learns by asking about these ids, with the ids themselves blanked.
fn findings(caller: &Caller, ids: &[String; 5]) -> String {
    let [stable, birth, saved, child, spare] = ids;
    let mut answers = Vec::from([
        format!(r#"{{ stable(id: "{stable}") {{ name }} byName: stable(id: "hush") {{ name }} }}"#),
        format!(r#"{{ animal(id: "{child}") {{ tag }} byTag: animal(id: "{stable}/spare") {{ tag }} }}"#),
        format!(r#"{{ kinship(a: "{child}", b: "{spare}") {{ coefficient }} pairing(base: "{child}", mate: "{spare}") {{ obstacles }} }}"#),
        format!(r#"{{ courtship(a: "{child}", b: "{spare}") {{ obstacles }} savedPlan(id: "{saved}") {{ name }} }}"#),
        format!(r#"{{ plan(input: {{ target: "Slime", stable: "{stable}" }}) {{ plans {{ svg }} userErrors {{ message }} }} }}"#),
        format!(r#"{{ plan(input: {{ target: "Slime", stable: "mine", keep: ["{spare}"] }}) {{ userErrors {{ message }} }} }}"#),
        format!(r#"{{ stable(id: "mine") {{ events(animal: "{spare}") {{ totalCount }} }} }}"#),
        "{ stables { nodes { name } } publishedStables { totalCount } }".into(),
    ].map(|query| caller.send(&query, json!({})).to_string()));
    let changes = [
        ("birthRecord", json!({ "base": "mine/own", "mate": spare })),
        ("birthUndo", json!({ "birth": birth })),
        ("animalCopy", json!({ "animal": child, "stable": "mine" })),
        ("animalRetire", json!({ "animal": child })),
        ("savedPlanPlay", json!({ "savedPlan": saved })),
        ("stablePublish", json!({ "stable": stable })),
        ("stableDelete", json!({ "stable": stable })),
    ];
    answers.extend(changes.map(|(mutation, input)| caller.refusal(mutation, input).concat()));
    for method in [Method::GET, Method::PUT] {
        let response = caller
            .request(method, &format!("/stables/{stable}/animals"))
            .body("id,sire,dam\n1,,\n")
            .send()
            .unwrap();
        answers.push(format!("{} {}", response.status(), response.text().unwrap()));
    }
    for page in
        ["kinship", "herd", "pairings", "pairings.csv", "kinships.csv", "suggestions?q=s", "days", "library"]
    {
        let response = caller.request(Method::GET, &format!("/stables/{stable}/{page}")).send().unwrap();
        answers.push(format!("{} {}", response.status(), response.text().unwrap().contains("spare")));
    }
    let mut socket = caller.socket();
    socket.start("1", &format!(r#"subscription {{ stableChanged(stable: "{stable}") {{ name }} }}"#));
    socket.start("2", "{ __typename }");
    let first = socket.receive();
    // A refusal may be overtaken by the query's answer, and an owner gets none.
    let is_owner =
        caller.send(&format!(r#"{{ stable(id: "{stable}") {{ id }} }}"#), json!({})).at("data.stable")
            != Value::Null;
    let refusal = std::iter::once(first)
        .chain(std::iter::from_fn(|| (!is_owner).then(|| socket.receive())))
        .find(|message| message["id"] == "1");
    answers.push(format!("{refusal:?}"));
    ids.iter().fold(answers.join("\n"), |text, id| text.replace(id, "ID"))
}

fn a_private_stable_shows_through_no_route(database: &Database) {
    let server = database.serve();
    let [owner, admin] = [("ann", "member"), ("root", "admin")]
        .map(|(name, role)| server.with_token(&database.token(name, role)));
    let (real, made_up) = (farm(&owner), [0; 5].map(|_| uuid::Uuid::now_v7().to_string()));
    admin.stable("mine", &["own Slime M"]);
    for stranger in [&admin, &server] {
        assert_eq!(findings(stranger, &real), findings(stranger, &made_up));
    }
    assert_ne!(findings(&owner, &real), findings(&owner, &made_up));
}

fn a_published_stable_is_read_by_all_and_written_by_one(database: &Database) {
    let server = database.serve();
    let [owner, admin] = [("ann", "member"), ("root", "admin")]
        .map(|(name, role)| server.with_token(&database.token(name, role)));
    let [stable, birth, saved, child, spare] = farm(&owner);
    owner.stable("secret", &["x Slime M"]);
    owner.change("animalCopy", json!({ "animal": "secret/x", "stable": stable }), "");
    owner.change("stablePublish", json!({ "stable": stable }), "");

    let query = r#"{ publishedStables { nodes { owner csv savedPlans { name } animal(tag: "x") { copiedFrom } animals { nodes { copiedFrom } } } } }"#;
    let seen = server.ask(query);
    assert_eq!([seen.text("nodes.0.owner"), seen.text("nodes.0.savedPlans.0.name")], ["ann", "RainHawk"]);
    assert!(
        !seen.to_string().contains("secret") && owner.ask(query).to_string().matches("secret/x").count() == 3
    );
    assert_eq!(server.animal(&child, "sire { tag }").text("sire.tag"), "pa");
    assert_eq!(admin.ask("{ stables { totalCount } }").at("totalCount"), 0);

    for (mutation, input) in [
        ("animalRetire", json!({ "animal": spare })),
        ("birthUndo", json!({ "birth": birth })),
        ("savedPlanDelete", json!({ "savedPlan": saved })),
        ("planPlay", json!({ "plan": { "target": "RainHawk", "stable": stable } })),
        ("stablePublish", json!({ "stable": stable, "published": false })),
    ] {
        assert_eq!(admin.refusal(mutation, input), ["FORBIDDEN : only its owner may change a stable"]);
    }
    admin.stable("mine", &[]);
    assert_eq!(
        admin
            .change("animalCopy", json!({ "animal": child, "stable": "mine" }), "animal { dam { tag } }")
            .text("animal.dam.tag"),
        "ma"
    );

    owner.change("stablePublish", json!({ "stable": stable, "published": false }), "");
    assert_eq!(server.animal(&child, "tag"), json!(null));
}

fn callers_are_held_to_their_rates(database: &Database) {
    let rates = ["--listen", "127.0.0.1:0", "--account-rate", "2", "--address-rate", "1"];
    let statuses = |caller: &Caller, from: &str| {
        let headers = [("x-forwarded-for", from)];
        [0; 3].map(|_| probe(caller, &headers[..from.len().min(1)]).status().as_u16())
    };
    let server = Server::start(database, &rates, "error");
    assert_eq!(statuses(&server, ""), [200; 3]);

    let [ann, bob] = ["ann", "bob"].map(|name| server.with_token(&database.token(name, "member")));
    assert_eq!([statuses(&ann, ""), statuses(&bob, "")], [[200, 200, 429]; 2]);
    assert_eq!([statuses(&server, "192.0.2.1"), statuses(&server, "192.0.2.2")], [[200, 429, 429], [429; 3]]);
    let wait: u32 = probe(&ann, &[]).headers()["retry-after"].to_str().unwrap().parse().unwrap();
    assert!((1..=30).contains(&wait), "{wait}");
    assert_eq!(server.request(Method::GET, "/healthz").send().unwrap().status(), 200);

    let proxied =
        Server::start(database, &[&rates[..], &["--trusted-proxy", "127.0.0.0/8"]].concat(), "error");
    assert_eq!([statuses(&proxied, "192.0.2.1"), statuses(&proxied, "2001:db8::1")], [[200, 429, 429]; 2]);
    assert_eq!(statuses(&proxied, "2001:db8::2"), [429; 3]);
    assert_eq!(statuses(&proxied.with_token("guess"), "192.0.2.3"), [401, 429, 429]);
}

fn other_sites_call_only_if_allowed(database: &Database) {
    let serve =
        |origin| Server::start(database, &["--listen", "127.0.0.1:0", "--cors-origin", origin], "error");
    let (named, any) = (serve("https://fans.example/"), serve("*"));
    let preflight = |server: &Server, origin| {
        let request = server.request(Method::OPTIONS, "/graphql").header("origin", origin);
        let response = request.header("access-control-request-method", "POST").send().unwrap();
        response.headers().get("access-control-allow-origin").is_some_and(|allowed| allowed == origin)
    };
    assert!(preflight(&named, "https://fans.example") && preflight(&any, "https://other.example"));
    assert!(
        !preflight(&named, "https://other.example") && !preflight(&database.serve(), "https://fans.example")
    );

    let acts_as = |server: &Server| {
        probe(server, &[("origin", "https://fans.example")]).json::<Value>().unwrap().at("data.viewer.name")
    };
    assert_eq!([acts_as(&named), acts_as(&any)], [json!("local"), json!(null)]);
    assert_eq!(database.run(&["serve", "--cors-origin", "fans.example/page"]).0, 2);
}
