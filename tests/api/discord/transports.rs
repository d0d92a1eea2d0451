use std::process::Command;

use serde_json::{Value, json};

use super::chat::{ASKER, Chat, command, key};
use super::mock::{APPLICATION, Discord, Fault, GUILD_WITHOUT_THE_BOT, Order};
use support::{Database, Json, all};

tests!(
    registration_sends_every_command,
    wrong_settings_are_named_and_never_repeated,
    only_a_fresh_signature_of_discords_is_taken,
    the_gateway_serves_commands_choices_and_buttons,
    a_dropped_gateway_is_resumed_and_a_lost_session_replaced,
    a_refusal_by_the_gateway_leaves_the_server_running,
    a_command_that_cannot_be_acknowledged_changes_nothing,
);

/// Whether it succeeded, and all that it printed.
fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn registration_sends_every_command(database: &Database) {
    let discord = Discord::start();
    discord.fail_with([Fault::RateLimit(0.3)]);
    let (is_done, output) = run(&mut command(database, &discord, &["discord", "register"]));
    assert!(
        is_done
            && output.contains("Registered 13 commands")
            && output.contains(&format!("client_id={APPLICATION}")),
        "{output}"
    );
    let commands = discord.change(|world| world.commands.clone());
    let names = [
        "monster", "pair", "plan", "breed", "odds", "pedigree", "kinship", "check", "game", "token", "help",
        "plans", "stable",
    ];
    assert_eq!(commands.at("*.name"), json!(names));
    assert!(all(&commands).iter().all(|command| command["contexts"] == json!([0, 1])));

    discord.fail_with([]);
    let mut in_guild = command(database, &discord, &["discord", "register", "--guild", "700"]);
    assert!(run(in_guild.env("BROODBOOK_DISCORD_APPLICATION_ID", APPLICATION)).0);
    let requests = discord.change(|world| world.requests.clone());
    assert_eq!(requests, [format!("PUT applications/{APPLICATION}/guilds/700/commands 200")]);

    let too_early = ["discord", "register", "--guild", GUILD_WITHOUT_THE_BOT];
    let (is_done, output) = run(&mut command(database, &discord, &too_early));
    assert!(
        !is_done && output.contains("not in that server yet") && output.contains("&guild_id=701"),
        "{output}"
    );
    assert!(run(&mut command(database, &discord, &["discord", "register", "--guild", "700", "--remove"])).0);
    assert_eq!(discord.change(|world| world.commands.clone()), json!([]));
}

fn wrong_settings_are_named_and_never_repeated(database: &Database) {
    let discord = Discord::start();
    let (register, serve) = (&["discord", "register"][..], &["serve", "--listen", "127.0.0.1:0"][..]);
    for (arguments, name, value, reason) in [
        (register, "TOKEN", "", "set BROODBOOK_DISCORD_TOKEN"),
        (register, "TOKEN", "s3cret", "Discord refuses the token"),
        (register, "TOKEN", "s3cret\nmore", "BROODBOOK_DISCORD_TOKEN must be"),
        (register, "APPLICATION_ID", "s3cret", "BROODBOOK_DISCORD_APPLICATION_ID must be"),
        (register, "APPLICATION_ID", "5", "Unknown Application"),
        (serve, "PUBLIC_KEY", "s3cret", "64 hexadecimal digits"),
        (serve, "RATE", "-1", "BROODBOOK_DISCORD_RATE must be"),
    ] {
        let (is_done, output) =
            run(command(database, &discord, arguments).env(format!("BROODBOOK_DISCORD_{name}"), value));
        assert!(!is_done && output.contains(reason) && !output.contains("s3cret"), "{name}: {output}");
    }
}

fn only_a_fresh_signature_of_discords_is_taken(database: &Database) {
    let (chat, now) = (Chat::by_http(database), jiff::Timestamp::now().as_second());
    assert_eq!(chat.post(r#"{"type":1}"#, &key(1), now).json::<Value>().unwrap(), json!({ "type": 1 }));
    let add = chat.payload(ASKER, "stable add", json!({ "monsters": "Slime M" })).to_string();
    for (key, time) in [(key(2), now), (key(1), now - 3_600), (key(1), now + 3_600), (key(1), i64::MIN)] {
        assert_eq!(chat.post(&add, &key, time).status(), 401);
    }
    let post = || chat.server.request(reqwest::Method::POST, "/discord/interactions").body(add.clone());
    let of_other_body = hex::encode(key(1).sign(format!(r#"{now}{{"type":1}}"#).as_bytes()));
    assert_eq!(post().send().unwrap().status(), 401);
    for signature in [&of_other_body, "zz", ""] {
        let request = post().header("X-Signature-Ed25519", signature).header("X-Signature-Timestamp", now);
        assert_eq!(request.send().unwrap().status(), 401);
    }
    for body in ["", "[]", r#"{"type":2}"#] {
        assert_eq!(chat.post(body, &key(1), now).status(), 400, "{body}");
    }
    chat.list(ASKER).says("0 monsters");
}

fn the_gateway_serves_commands_choices_and_buttons(database: &Database) {
    let chat = Chat::start(database, true, &[]);
    chat.add(ASKER, "Slime M +4, Slime F").says("Added 2 monsters");
    assert_eq!(chat.choices(ASKER, "breed", "base", "").at("*.value"), json!(["2", "1"]));
    let plan = chat.say(ASKER, "plan", json!({ "target": "KingSlime", "fresh": true }));
    chat.press(ASKER, plan.has_png(), "Save plan").says("0 of 1 step done");

    let breed = chat.payload(ASKER, "breed", json!({ "base": "1", "mate": "2" }));
    chat.send(&breed).says("KingSlime is born");
    chat.deliver(&breed);
    chat.written(&breed, 1).says("KingSlime is born");
    chat.list(ASKER).says("1 monster\n");

    assert_eq!(chat.post(r#"{"type":1}"#, &key(1), jiff::Timestamp::now().as_second()).status(), 404);
    assert!(chat.server.refusal("stableCreate", json!({ "name": "farm" }))[0].starts_with("FORBIDDEN"));
}

fn a_dropped_gateway_is_resumed_and_a_lost_session_replaced(database: &Database) {
    let chat = Chat::start(database, true, &[("BROODBOOK_LOG", "trace")]);
    let greetings = || {
        chat.discord
            .change(|world| Vec::from_iter(world.frames.iter().filter(|frame| frame["op"] != 1).cloned()))
    };
    chat.add(ASKER, "Slime M").says("Added 1 monster");
    chat.discord.gateway.send(Order::AskForHeartbeat).unwrap();
    chat.discord.wait_for(|world| world.frames.iter().position(|frame| *frame == json!({ "d": 2, "op": 1 })));

    let missed = chat.payload(ASKER, "stable add", json!({ "monsters": "Dracky F" }));
    chat.announce(&missed, None);
    chat.discord.gateway.send(Order::DropAndDispatch(missed.clone())).unwrap();
    chat.written(&missed, 0).says("Dracky ♀");
    assert_eq!((json!(greetings()).at("*.op"), greetings()[1].at("d.seq")), (json!([2, 6]), json!(2)));

    chat.discord.gateway.send(Order::Invalidate).unwrap();
    chat.list(ASKER).says("2 monsters");
    assert_eq!(json!(greetings()).at("*.op"), json!([2, 6, 2]));
    assert!(
        chat.server.log().contains("resumed on Discord's gateway") && !chat.server.log().contains("s3cret")
    );
}

fn a_refusal_by_the_gateway_leaves_the_server_running(database: &Database) {
    let closed = Chat::start(database, true, &[]);
    closed.discord.gateway.send(Order::Close(4004)).unwrap();
    closed.wait_for_log("the bot is off: Discord closed the gateway with code 4004");
    let refused = Chat::start(database, true, &[("BROODBOOK_DISCORD_TOKEN", "another")]);
    refused.wait_for_log("the bot is off: Discord refuses the token");
    for chat in [closed, refused] {
        assert_eq!(chat.server.ask("{ game { slug } }").text("slug"), "dwm2");
    }
}

fn a_command_that_cannot_be_acknowledged_changes_nothing(database: &Database) {
    let chat = Chat::start(database, true, &[]);
    chat.list(ASKER);
    chat.discord.fail_with([Fault::Status(404)]);
    let late = chat.payload(ASKER, "stable add", json!({ "monsters": "Slime M" }));
    chat.announce(&late, None);
    chat.discord.gateway.send(Order::Dispatch(late)).unwrap();
    chat.wait_for_log("cannot acknowledge");
    chat.list(ASKER).says("0 monsters");
}
