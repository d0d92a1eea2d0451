use serde_json::json;

use support::{Database, Json};

use super::chat::{ASKER, Chat, Member, OTHER};

tests!(
    a_stable_is_private_and_follows_its_member,
    a_token_opens_the_same_stable_and_replaces_the_last,
    managers_choose_the_game_and_nothing_more,
    a_redelivered_interaction_acts_once,
    old_answers_are_forgotten,
);

const MANAGER: Member = Member { permissions: 1 << 5, ..OTHER };

fn a_stable_is_private_and_follows_its_member(database: &Database) {
    let chat = Chat::by_http(database);
    assert!(chat.add(ASKER, r#"Slime M "Slib", Slime F"#).message.is_private);
    for guild in [None, Some(701)] {
        assert!(chat.list(Member { guild, ..ASKER }).says("Slib").message.is_private);
    }
    chat.list(OTHER).says("0 monsters");
    assert_eq!(chat.choices(OTHER, "breed", "base", ""), json!([]));
    let id = chat.server.with_token(&chat.token(ASKER)).animal("discord-dwm2/1", "id").text("id");
    for reference in ["1", "Slib", &id] {
        chat.say(OTHER, "stable remove", json!({ "monsters": reference })).says("Your stable has no animal");
    }
    assert!(!chat.say(ASKER, "pedigree", json!({ "monster": "Slib" })).message.is_private);
    assert!(chat.say(ASKER, "pedigree", json!({ "monster": "Slib", "private": true })).message.is_private);
}

fn a_token_opens_the_same_stable_and_replaces_the_last(database: &Database) {
    let chat = Chat::start(
        database,
        false,
        &[("BROODBOOK_DISCORD_PLAYGROUND_URL", "https://example.org/playground")],
    );
    assert!(chat.server.refusal("stableCreate", json!({ "name": "farm" }))[0].starts_with("FORBIDDEN"));
    chat.add(ASKER, "Slime M");
    let reply = chat.say(ASKER, "token", json!({})).says("<https://example.org/playground>").text();
    let (first, others) = (chat.token(ASKER), chat.token(OTHER));
    let api = chat.server.with_token(&chat.token(ASKER));
    let query = reply.lines().find(|line| line.starts_with("{ stable")).unwrap();
    assert_eq!(api.ask(query).at("animals.nodes.*.species.name"), json!(["Slime"]));
    assert_eq!(
        chat.server.with_token(&first).post().json(&json!({ "query": query })).send().unwrap().status(),
        401
    );
    assert_eq!(chat.server.with_token(&others).ask(query).at("animals.nodes"), json!([]));

    api.add("discord-dwm2", json!([{ "tag": "a, b", "species": "Dracky", "sex": "FEMALE" }]));
    api.change("stableUpdate", json!({ "stable": "discord-dwm2", "name": "renamed" }), "");
    chat.list(ASKER).says("2 monsters");
    chat.say(ASKER, "stable remove", json!({ "monsters": "a, b" })).says("Dracky");
    let tokens = database.output(&["token", "list"]);
    assert_eq!(tokens.matches(&format!("discord:{}", ASKER.id)).count(), 2, "{tokens}");
}

fn managers_choose_the_game_and_nothing_more(database: &Database) {
    database.import("pond", include_str!("../../../examples/pond.toml"));
    let chat = Chat::by_http(database);
    let game = |member, options| chat.say(member, "game", options);
    chat.add(ASKER, "Slime M");
    game(ASKER, json!({ "game": "pond" })).says("Manage Server");
    game(MANAGER, json!({ "game": "pnd" })).says("did you mean pond?");
    assert_eq!(chat.choices(ASKER, "monster", "species", "tadpole"), json!([]));
    assert_eq!(chat.choices(MANAGER, "game", "game", "spirit").at("*.value"), json!(["pond"]));

    game(MANAGER, json!({ "game": "pond" })).says("now Pond Spirits");
    assert_eq!(chat.choices(ASKER, "monster", "species", "tadp").at("*.value"), json!(["Tadpole"]));
    chat.list(ASKER).says("0 monsters");
    chat.add(ASKER, "Tadpole F").says("Tadpole ♀, level 5");
    let direct = Member { guild: None, ..ASKER };
    chat.list(Member { guild: Some(701), ..ASKER }).says("Slime");
    chat.list(direct).says("Slime");
    game(direct, json!({ "game": "pond" }));
    chat.list(direct).says("Tadpole");

    let tokens = chat.server.with_token(&chat.token(Member { permissions: 1 << 3, ..MANAGER }));
    assert!(tokens.refusal("tokenCreate", json!({ "name": "more" }))[0].starts_with("FORBIDDEN"));
    assert!(database.output(&["token", "list"]).contains("member"));
}

fn a_redelivered_interaction_acts_once(database: &Database) {
    let mut chat = Chat::by_http(database);
    // Parents live on in this game, so a second birth would be possible.
    chat.say(MANAGER, "game", json!({ "game": "studbook" }));
    let add = chat.payload(ASKER, "stable add", json!({ "monsters": "Animal M, Animal F" }));
    let breed = chat.payload(ASKER, "breed", json!({ "base": "2", "mate": "1" }));
    chat.send(&add);
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| chat.deliver(&breed)))));
    let first = chat.written(&breed, 0).says("Animal is born").text();

    chat.restart(database);
    for (payload, answer) in [(&add, "Added 2 animals"), (&breed, &first)] {
        let writes = chat.discord.change(|world| world.exchanges[&payload.text("token")].written.len());
        chat.deliver(payload);
        chat.written(payload, writes).says(answer);
    }
    chat.list(ASKER).says("3 animals");
    chat.say(ASKER, "breed", json!({ "base": "2", "mate": "1" })).says("Animal is born");
    chat.list(ASKER).says("4 animals");
}

fn old_answers_are_forgotten(database: &Database) {
    let chat = Chat::by_http(database);
    let age = |minutes: u64| {
        database.sql(&format!("UPDATE discord_answers SET created_at = created_at - {}", minutes * 60_000))
    };
    let (mine, theirs) = (chat.add(ASKER, "Slime M x40"), chat.add(OTHER, "Slime M x40"));
    age(20).unwrap();
    (0..49).for_each(|_| drop(chat.say(ASKER, "help", json!({}))));
    chat.press(ASKER, &mine, "Next").says("Page 2 of 2");
    chat.say(ASKER, "help", json!({}));
    chat.press(ASKER, &mine, "Next").says("no longer kept");
    chat.press(OTHER, &theirs, "Next").says("Page 2 of 2");
    age(30 * 24 * 60).unwrap();
    chat.say(ASKER, "help", json!({}));
    chat.press(OTHER, &theirs, "Next").says("no longer kept");
}
