//! A bot that acts for its own users.

use serde_json::{Value, json};
use support::{Caller, Database, Json};

use super::{cast, serve_with};

tests!(a_bot_acts_for_its_users_and_nobody_else, rates_count_for_each_user_under_a_ceiling);

fn bot(admin: &Caller, name: &str) -> Caller {
    let input = json!({ "name": name, "role": "CURATOR", "delegating": true });
    admin.with_token(&admin.change("tokenCreate", input, "secret").text("secret"))
}

fn status(caller: &Caller) -> u16 {
    caller.post().json(&json!({ "query": "{ viewer { id } }" })).send().unwrap().status().as_u16()
}

fn a_bot_acts_for_its_users_and_nobody_else(database: &Database) {
    let server = database.serve();
    let [member, _, admin] = cast(database, &server);
    let [first, second] = ["bot", "other"].map(|name| bot(&admin, name));
    let viewer = |caller: &Caller| caller.ask("{ viewer { id role } }");
    let farm = first.for_user("7").stable("farm", &["a Slime M"]);
    assert_eq!(first.for_user("7").animal("farm/a", "tag").at("tag"), "a");
    assert_eq!(viewer(&first).at("role"), "CURATOR");

    let long = "x".repeat(199);
    let ids = [
        "7",
        "07",
        "a",
        "A",
        "mia",
        "local",
        &viewer(&admin).text("id"),
        &format!("{long}1"),
        &format!("{long}2"),
    ];
    let users = ids.iter().map(|id| first.for_user(id)).chain([second.for_user("7")]);
    let mut seen = Vec::from([&member, &admin, &first].map(|caller| viewer(caller).at("id")));
    for user in users {
        let account = viewer(&user);
        assert!(account["role"] == "MEMBER" && !seen.contains(&account["id"]) && viewer(&user) == account);
        seen.push(account.at("id"));
    }
    for stranger in [&first, &first.for_user("8"), &second.for_user("7")] {
        assert_eq!(stranger.ask(&format!(r#"{{ stable(id: "{farm}") {{ name }} }}"#)), Value::Null);
    }
    admin.change("accountUpdate", json!({ "name": "bot/7", "role": "ADMIN" }), "");
    assert_eq!(viewer(&first.for_user("7")).at("role"), "MEMBER");
    assert!(first.for_user("7").refusal("viewerTokenCreate", json!({}))[0].starts_with("FORBIDDEN"));
    let refused =
        [admin.for_user("7"), server.for_user("7"), first.for_user(""), first.for_user(&"x".repeat(201))];
    assert_eq!(refused.each_ref().map(status), [403, 401, 422, 422]);

    first.change("viewerDelete", json!({ "name": "bot" }), "");
    assert_eq!((status(&first.for_user("7")), status(&second.for_user("7"))), (401, 200));
    assert_eq!(database.texts("SELECT name FROM stables"), [""; 0]);
}

fn rates_count_for_each_user_under_a_ceiling(database: &Database) {
    let server = serve_with(database, &["--account-rate", "2", "--delegation-rate", "3"]);
    let [_, _, admin] = cast(database, &server);
    let bot = bot(&admin, "bot");
    let statuses = ["a", "a", "a", "a", "b", "c"].map(|user| status(&bot.for_user(user)));
    assert_eq!((statuses, status(&bot)), ([200, 200, 429, 429, 200, 429], 200));
}
