//! Subscriptions. `.ci` has the same with npm's client.

use serde_json::{Value, json};
use support::{Caller, Database, Json, Socket};

use super::cast;

tests!(
    each_change_of_a_game_comes_in_order_from_any_replica,
    a_stable_is_followed_only_while_it_may_be_seen,
    a_socket_ends_with_its_access,
    a_reader_that_takes_nothing_holds_up_nobody,
    the_protocol_and_the_limits_hold,
);

const GAME: &str =
    r#"subscription { gameChanged(game: "dwm2") { revision note records { nodes { key } } } }"#;

fn edit(curator: &Caller, level: i32) {
    curator.edit(
        "dwm2",
        "speciesUpdate",
        json!({ "species": "Slime", "maxLevel": level, "note": level.to_string() }),
    );
}

fn follow_stable(caller: &Caller, stable: &str) -> Socket {
    let mut socket = caller.socket();
    socket.subscribe(
        "s",
        &format!(r#"subscription {{ stableChanged(stable: "{stable}") {{ animals {{ totalCount }} }} }}"#),
    );
    socket
}

fn each_change_of_a_game_comes_in_order_from_any_replica(database: &Database) {
    let [server, replica] = [database.serve(), database.serve()];
    let [_, curator, _] = cast(database, &replica);
    edit(&curator, 41);
    let mut socket = server.socket();
    socket.subscribe("g", GAME);
    curator.edit("fortress", "speciesUpdate", json!({ "species": "MULE", "about": "Stubborn" }));
    (42..=66).for_each(|level| edit(&curator, level));
    for level in 42..=66 {
        let change = socket.receive().at("payload.data.gameChanged");
        assert_eq!(
            (change.text("note"), change.at("records.nodes.*.key")),
            (level.to_string(), json!(["species slime"]))
        );
    }
}

fn a_stable_is_followed_only_while_it_may_be_seen(database: &Database) {
    let server = database.serve();
    let [owner, ..] = cast(database, &server);
    let farm = owner.stable("farm", &[]);
    owner.change("stablePublish", json!({ "stable": farm }), "");
    let [mut own, mut public] = [follow_stable(&owner, "farm"), follow_stable(&server, &farm)];
    let add = || owner.add(&farm, json!([{ "species": "Slime", "sex": "MALE" }]));
    let count = |socket: &mut Socket| socket.receive().at("payload.data.stableChanged.animals.totalCount");
    add();
    assert_eq!([count(&mut own), count(&mut public)], [1, 1]);
    owner.change("stablePublish", json!({ "stable": farm, "published": false }), "");
    add();
    let last = public.receive();
    assert_eq!(
        (last.text("type"), last.text("payload.0.extensions.code")),
        ("error".into(), "NOT_FOUND".into())
    );
    while count(&mut own) != 2 {}
    owner.change("stableDelete", json!({ "stable": farm }), "");
    assert_eq!(own.receive().at("type"), "error");
}

fn a_socket_ends_with_its_access(database: &Database) {
    let server = database.serve();
    server.stable("farm", &[]);
    let mut tokenless = follow_stable(&server, "farm");
    let [member, curator, admin] = cast(database, &server);
    let closed = json!({ "closed": 4403 });
    assert_eq!(tokenless.receive(), closed);

    let bot =
        admin.change("tokenCreate", json!({ "name": "bot", "delegating": true }), "secret token { id }");
    let user = server.with_token(&bot.text("secret")).for_user("7");
    user.stable("farm", &[]);
    let [mut delegated, mut demoted, mut kept] =
        [follow_stable(&user, "farm"), curator.socket(), member.socket()];
    kept.subscribe("g", GAME);
    database.output(&["token", "revoke", &bot.text("token.id")]);
    admin.change("accountUpdate", json!({ "name": "cleo", "role": "MEMBER" }), "");
    assert_eq!([&delegated.receive(), &demoted.receive()], [&closed; 2]);
    edit(&admin, 41);
    assert_eq!(kept.receive().at("payload.data.gameChanged.note"), "41");
}

fn a_reader_that_takes_nothing_holds_up_nobody(database: &Database) {
    let server = database.serve();
    let id = server.stable("farm", &[]);
    // Its answers are far more than the sockets' buffers take.
    let exports = String::from_iter((0..40).map(|alias| format!("r{alias}: rulebook ")));
    let mut stalled = server.socket();
    stalled.subscribe(
        "s",
        &format!(r#"subscription {{ stableChanged(stable: "farm") {{ game {{ {exports} }} }} }}"#),
    );
    let mut prompt = follow_stable(&server, "farm");
    for count in 1..=6 {
        server.add(&id, json!([{ "species": "Slime", "sex": "MALE" }]));
        assert_eq!(prompt.receive().at("payload.data.stableChanged.animals.totalCount"), count);
    }
    assert!(stalled.receive().at("payload.data.stableChanged.game.r39").is_string());
}

fn the_protocol_and_the_limits_hold(database: &Database) {
    let server = database.serve();
    let [member, ..] = cast(database, &server);
    assert!(server.send(GAME, json!({})).text("errors.0.message").contains("needs a WebSocket"));
    let refusal = |header| server.bare_socket(&[header]).err();
    let headers = [
        ("origin", "https://other.example"),
        ("authorization", "Bearer wrong"),
        ("sec-websocket-protocol", "graphql-ws"),
    ];
    assert_eq!(headers.map(refusal), [403, 401, 400].map(Some));

    let init = json!({ "type": "connection_init" });
    let subscribe = |query: &str| json!({ "type": "subscribe", "id": "1", "payload": { "query": query } });
    for (messages, code) in [
        (vec![subscribe(GAME)], 4401),
        (vec![json!({ "type": "connection_init", "payload": { "authorization": "Bearer wrong" } })], 4403),
        (vec![json!({ "type": "nonsense" })], 4400),
        (vec![init.clone(), init.clone()], 4429),
        (vec![init.clone(), subscribe(GAME), subscribe(GAME)], 4409),
    ] {
        let mut socket = server.bare_socket(&[]).unwrap();
        messages.into_iter().for_each(|message| socket.send(message));
        let closed =
            std::iter::repeat_with(|| socket.receive()).find_map(|message| message.get("closed").cloned());
        assert_eq!(closed, Some(Value::from(code)));
    }

    let mut socket = member.socket();
    socket.start("q", "{ viewer { name } }");
    assert_eq!(
        (socket.receive().at("payload.data.viewer.name"), socket.receive().at("type")),
        (json!("mia"), json!("complete"))
    );
    for (query, cause) in [
        (r#"subscription { gameChanged(game: "nope") { revision } }"#, "no game named"),
        (r#"subscription { gameChanged(game: "dwm2") { nope } }"#, "Unknown field"),
        (
            r#"subscription { a: gameChanged(game: "dwm2") { note } b: gameChanged(game: "dwm2") { note } }"#,
            "exactly one field",
        ),
    ] {
        socket.start("bad", query);
        assert!(socket.receive().text("payload.0.message").contains(cause), "{query}");
    }
    (0..100).for_each(|id| socket.start(&id.to_string(), GAME));
    socket.start("over", GAME);
    assert_eq!(socket.receive().at("payload.0.extensions.code"), "LIMIT");
    socket.send(json!({ "type": "complete", "id": "0" }));
    socket.subscribe("0", GAME);
}
