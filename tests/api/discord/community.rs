//! Signing in to the site with Discord, and announcements in a channel.

use reqwest::Url;
use reqwest::blocking::{Client, Response};
use serde_json::{Value, json};
use support::{Database, Json};

use super::chat::{ASKER, Chat};
use super::mock::APPLICATION;
use super::mock::oauth::{CLIENT_SECRET, SITE};

tests!(signing_in_gives_the_bots_account, changes_and_proposals_are_announced_once);

fn cookie(response: &Response, name: &str) -> Option<String> {
    let lines = response.headers().get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
    lines.filter_map(|line| line.split(';').next()).find(|pair| pair.starts_with(name)).map(String::from)
}

fn signing_in_gives_the_bots_account(database: &Database) {
    let variables = [
        ("BROODBOOK_DISCORD_CLIENT_SECRET", CLIENT_SECRET),
        ("BROODBOOK_DISCORD_APPLICATION_ID", APPLICATION),
        ("BROODBOOK_DISCORD_SITE_URL", SITE),
    ];
    let chat = Chat::start(database, false, &variables);
    chat.add(ASKER, "Slime M");
    let by_bot = chat.server.with_token(&chat.token(ASKER)).ask("{ viewer { id name } }");
    let user = by_bot.text("name").replace("discord:", "");

    let client = Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .unwrap();
    let get = |path: &str, cookie: &str| {
        client.get(format!("{}{path}", chat.server.url)).header("cookie", cookie).send().unwrap()
    };
    assert!(get("/sign-in", "").text().unwrap().contains("Sign in with Discord"));
    let leaving = get("/sign-in/discord?next=/plan", "");
    let consent = Url::parse(leaving.headers()["location"].to_str().unwrap()).unwrap();
    let asked: Value =
        consent.query_pairs().map(|(name, value)| (name.into_owned(), value.into_owned())).collect();
    assert_eq!(
        (consent.path(), &asked["scope"], &asked["client_id"]),
        ("/oauth2/authorize", &json!("identify"), &json!(APPLICATION))
    );
    let (state, kept) = (asked.text("state"), cookie(&leaving, "broodbook_state").unwrap());

    let back = |query: String, cookie: &str| get(&format!("/sign-in/discord/return?{query}"), cookie);
    for (refused, status) in [
        (back(format!("code=code-{user}&state={state}"), ""), 403),
        (back(format!("code=code-{user}&state=other"), &kept), 403),
        (back(format!("error=access_denied&state={state}"), &kept), 403),
        (back(format!("code=forged&state={state}"), &kept), 502),
    ] {
        assert_eq!((refused.status().as_u16(), cookie(&refused, "broodbook_token")), (status, None));
    }
    let returned = back(format!("code=code-{user}&state={state}"), &kept);
    assert_eq!(returned.headers()["location"], "/plan");
    let token = cookie(&returned, "broodbook_token").unwrap().replace("broodbook_token=", "");
    assert_eq!(chat.server.with_token(&token).ask("{ viewer { id name } }"), by_bot);
    assert!(!chat.server.log().contains(CLIENT_SECRET));
}

fn changes_and_proposals_are_announced_once(database: &Database) {
    let variables = [
        ("BROODBOOK_DISCORD_ANNOUNCE_CHANNEL", "555"),
        ("BROODBOOK_DISCORD_ANNOUNCE_GAMES", "dwm2"),
        ("BROODBOOK_DISCORD_SITE_URL", SITE),
    ];
    let replicas = [0, 1].map(|_| Chat::start(database, false, &variables));
    let [member, curator] = [("@everyone", "member"), ("cleo", "curator")]
        .map(|(name, role)| replicas[0].server.with_token(&database.token(name, role)));
    curator.edit("fortress", "speciesUpdate", json!({ "species": "MULE", "about": "Stubborn" }));
    let edit = json!({ "species": "Slime", "maxLevel": 41, "note": "**loud** <@1>" });
    let proposal = member
        .change("speciesUpdate", member.on_current("dwm2", edit), "proposal { id }")
        .text("proposal.id");
    curator.change("proposalAccept", json!({ "proposal": proposal }), "");

    let announced = || {
        let messages = replicas.iter().flat_map(|chat| chat.discord.change(|world| world.messages.clone()));
        Vec::from_iter(messages.map(|message| {
            format!("{} {}", message.body.text("embeds.0.title"), message.body.text("embeds.0.description"))
        }))
    };
    curator.edit("dwm2", "speciesUpdate", json!({ "species": "Slime", "maxLevel": 42, "note": "the last" }));
    support::eventually(|| announced().len() >= 3);
    let count = |words: &str| announced().iter().filter(|text| text.contains(words)).count();
    assert_eq!(
        [count("proposes a change"), count(" changed "), count("the last"), count("MULE")],
        [1, 2, 1, 0],
        "{:?}",
        announced()
    );
    assert_eq!(
        [count(&format!("<{SITE}/proposals/{proposal}>")), count(r"\*\*loud"), count("@everyone")],
        [1, 2, 0]
    );
}
