//! Joining, and what a member does with their own account.

use std::io::{Cursor, Read};

use reqwest::Method;
use serde_json::{Value, json};
use support::{Caller, Database, Json, Server};

use super::{cast, serve_with};

tests!(
    an_invitation_has_so_many_uses_and_an_end,
    a_newcomer_takes_no_other_account,
    only_an_admin_lets_a_member_in_again,
    open_sign_up_has_a_rate,
    members_keep_their_own_tokens,
    an_account_is_taken_out_and_deleted,
);

fn invite(by: &Caller, input: Value) -> String {
    by.change("inviteCreate", input, "code").text("code")
}

fn join(server: &Caller, code: &str, name: &str) -> Caller {
    server.with_token(
        &server.change("accountJoin", json!({ "invite": code, "name": name }), "secret").text("secret"),
    )
}

fn is_refused(server: &Caller, code: &str) -> bool {
    server
        .refusal("accountJoin", json!({ "invite": code, "name": "late" }))
        .concat()
        .starts_with("NOT_FOUND invite")
}

fn an_invitation_has_so_many_uses_and_an_end(database: &Database) {
    let server = database.serve();
    let [_, curator, admin] = cast(database, &server);
    let code = invite(&curator, json!({ "uses": 3 }));
    let joined = std::thread::scope(|scope| {
        let attempt = |number| {
            let (server, code): (&Caller, _) = (&server, &code);
            scope.spawn(move || {
                server.attempt(
                    "accountJoin",
                    json!({ "invite": code, "name": format!("n{number}") }),
                    "token { account { role } }",
                )
            })
        };
        Vec::from_iter(
            Vec::from_iter((0..8).map(attempt))
                .into_iter()
                .map(|thread| thread.join().unwrap().at("token.account.role")),
        )
    });
    assert_eq!(joined.iter().filter(|role| **role == "MEMBER").count(), 3);
    assert!(is_refused(&server, &code) && is_refused(&server, ""));

    let expiring = invite(&curator, json!({}));
    database.sql("UPDATE invitations SET expires_at = expires_at - 7 * 24 * 3600 * 1000").unwrap();
    assert!(is_refused(&server, &expiring));
    let withdrawn = admin.change("inviteCreate", json!({}), "code invite { id }");
    assert_eq!(curator.ask("{ invites { id } }"), json!([]));
    assert!(
        curator.refusal("inviteRevoke", json!({ "invite": withdrawn.at("invite.id") }))[0]
            .starts_with("NOT_FOUND")
    );
    admin.change("inviteRevoke", json!({ "invite": withdrawn.at("invite.id") }), "");
    assert!(is_refused(&server, &withdrawn.text("code")));
    let orphaned = invite(&curator, json!({}));
    assert!(!database.texts("SELECT hash FROM invitations").contains(&orphaned));
    admin.change("accountUpdate", json!({ "name": "cleo", "role": "MEMBER" }), "");
    assert!(is_refused(&server, &orphaned));
    assert_eq!(admin.refusal("inviteCreate", json!({ "uses": 0, "days": 366 })).len(), 2);
}

fn a_newcomer_takes_no_other_account(database: &Database) {
    let server = database.serve();
    let [_, curator, _] = cast(database, &server);
    let code = invite(&curator, json!({}));
    for name in ["ADA", " a d a", "local", "discord:1", "discord：1", "bot/7", "", "a\nb"] {
        assert!(
            server.refusal("accountJoin", json!({ "invite": code, "name": name }))[0].contains(" name: "),
            "{name}"
        );
    }
    assert_eq!(
        join(&server, &code, "Nia").ask("{ viewer { name role } }"),
        json!({ "name": "Nia", "role": "MEMBER" })
    );
}

fn only_an_admin_lets_a_member_in_again(database: &Database) {
    let server = database.serve();
    let [member, curator, admin] = cast(database, &server);
    member.stable("farm", &[]);
    assert!(curator.refusal("inviteCreate", json!({ "account": "ada" }))[0].starts_with("FORBIDDEN"));
    let code = invite(&admin, json!({ "account": "mia" }));
    assert!(
        server.refusal("accountJoin", json!({ "invite": code, "name": "ada" }))[0]
            .starts_with("INVALID name")
    );
    assert_eq!(join(&server, &code, "mia").ask("{ stables { nodes { name } } }").at("nodes.0.name"), "farm");
    assert!(is_refused(&server, &code));
}

fn open_sign_up_has_a_rate(database: &Database) {
    database.token("ada", "admin");
    let server = serve_with(database, &["--open-sign-up", "--sign-up-rate", "2"]);
    let refusal = |name: &str| server.refusal("accountJoin", json!({ "invite": "", "name": name })).concat();
    assert!(refusal("ada").starts_with("CONFLICT"));
    assert_eq!([refusal("one"), refusal("two")], ["", ""]);
    assert!(refusal("three").starts_with("LIMIT"));
    assert!(!database.texts("SELECT name FROM accounts").contains(&"three".into()));
}

fn members_keep_their_own_tokens(database: &Database) {
    let server = database.serve();
    let [member, curator, _] = cast(database, &server);
    let phone = member.change("viewerTokenCreate", json!({ "label": "phone" }), "secret token { id }");
    assert_eq!(member.ask("{ viewerTokens { label } }").at("*.label"), json!([null, "phone"]));
    let revoking = json!({ "token": phone.at("token.id") });
    assert!(curator.refusal("viewerTokenRevoke", revoking.clone())[0].starts_with("NOT_FOUND"));
    assert_eq!(server.with_token(&phone.text("secret")).ask("{ viewer { name } }").at("name"), "mia");
    member.change("viewerTokenRevoke", revoking, "");
    assert_eq!(server.with_token(&phone.text("secret")).post().send().unwrap().status(), 401);
    let refusals = (0..50).flat_map(|_| member.refusal("viewerTokenCreate", json!({})));
    assert_eq!(Vec::from_iter(refusals), ["LIMIT : an account has at most 50 tokens; revoke one first"]);
}

fn takeout(caller: &Caller) -> String {
    let bytes = caller.request(Method::GET, "/account/data.zip").send().unwrap().bytes().unwrap();
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut text = String::new();
    for position in 0..zip.len() {
        zip.by_index(position).unwrap().read_to_string(&mut text).unwrap();
    }
    text
}

fn an_account_is_taken_out_and_deleted(database: &Database) {
    let server: Server = database.serve();
    let [member, curator, admin] = cast(database, &server);
    let farm = member.stable("farm", &["pa Slime M", "ma Dracky F"]);
    member.change(
        "planSave",
        json!({ "plan": { "target": "RainHawk", "stable": farm }, "name": "The long way" }),
        "",
    );
    member.change("stablePublish", json!({ "stable": farm }), "");
    let propose = |level: i32| {
        let edit = member
            .on_current("dwm2", json!({ "species": "Slime", "maxLevel": level, "note": "seen in play" }));
        member.change("speciesUpdate", edit, "proposal { id }").at("proposal.id")
    };
    curator.change("proposalAccept", json!({ "proposal": propose(41) }), "");
    propose(42);
    let data = takeout(&member);
    for part in ["Dracky", "The long way", "seen in play", "\"mia\""] {
        assert!(data.contains(part), "{part}");
    }
    assert!(!data.contains(member.token.as_ref().unwrap()) && !takeout(&admin).contains("Dracky"));

    assert!(member.refusal("viewerDelete", json!({ "name": "cleo" }))[0].starts_with("INVALID name"));
    member.change("viewerDelete", json!({ "name": "mia" }), "");
    assert_eq!(member.post().send().unwrap().status(), 401);
    assert_eq!(server.ask("{ publishedStables { totalCount } }").at("totalCount"), 0);
    assert_eq!(
        admin.ask("{ accounts { nodes { name } } }").at("nodes.*.name"),
        json!(["local", "cleo", "ada"])
    );
    assert_eq!(curator.ask("{ proposals { nodes { state } } }").at("nodes.*.state"), json!(["ACCEPTED"]));
    let game = server.ask(
        r#"{ game { speciesNamed(name: "Slime") { maxLevel } history(first: 1) { nodes { author } } } }"#,
    );
    assert!(
        game.at("speciesNamed.maxLevel") == 41 && game.text("history.nodes.0.author").starts_with("deleted:")
    );
    assert_eq!(
        join(&server, &invite(&admin, json!({})), "mia").ask("{ stables { totalCount } }").at("totalCount"),
        0
    );
}
