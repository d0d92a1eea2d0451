//! ETags and compression.

use std::io::Read;

use reqwest::Method;
use reqwest::blocking::Response;
use serde_json::json;
use support::{Caller, Database, Json, Server, eventually};

use super::cast;

tests!(
    a_public_read_is_revalidated_until_something_changes,
    an_unchanged_read_runs_no_query,
    answers_are_compressed
);

const QUERY: &str = "/graphql?query={game{revision}publishedStables{nodes{owner,animals{totalCount}}}}";

fn get(caller: &Caller, path: &str, known: &str) -> Response {
    caller.request(Method::GET, path).header("if-none-match", known).send().unwrap()
}

fn tag(caller: &Caller, path: &str) -> String {
    get(caller, path, "").headers()["etag"].to_str().unwrap().into()
}

fn a_public_read_is_revalidated_until_something_changes(database: &Database) {
    let server = database.serve();
    let tokenless = tag(&server, QUERY);
    assert_eq!(get(&server, QUERY, &tokenless).status(), 304);
    let [member, curator, _] = cast(database, &server);
    let farm = member.stable("farm", &[]);
    let picture = server
        .plan(json!({ "target": "KingSlime" }), "plans { picture { url } }")
        .text("plans.0.picture.url");
    for path in [QUERY, "/games/dwm2/species/Slime", picture.trim_start_matches(&server.url)] {
        let known = tag(&server, path);
        let again = get(&server, path, &format!(r#""other", {known}"#));
        assert_eq!((again.status().as_u16(), again.text().unwrap()), (304, String::new()), "{path}");
    }
    let own = get(&member, QUERY, &tag(&server, QUERY));
    assert_eq!(
        (own.status().as_u16(), own.headers().get("etag"), &own.headers()["cache-control"]),
        (200, None, &"no-store".parse().unwrap())
    );

    let add = || drop(member.add(&farm, json!([{ "species": "Slime", "sex": "MALE" }])));
    let publish = |published: bool| {
        drop(member.change("stablePublish", json!({ "stable": farm, "published": published }), ""))
    };
    let edit = || curator.edit("dwm2", "speciesUpdate", json!({ "species": "Slime", "maxLevel": 41 }));
    let changes: [(&dyn Fn(), u16); 5] =
        [(&add, 304), (&|| publish(true), 200), (&add, 200), (&edit, 200), (&|| publish(false), 200)];
    for (number, (change, status)) in changes.into_iter().enumerate() {
        let known = tag(&server, QUERY);
        change();
        assert_eq!(get(&server, QUERY, &known).status(), status, "{number}");
    }
    let known = tag(&server, QUERY);
    database.output(&["revert", "2"]);
    eventually(|| get(&server, QUERY, &known).status() == 200);
}

fn an_unchanged_read_runs_no_query(database: &Database) {
    database.token("ada", "admin");
    let server = Server::start(database, &["--listen", "127.0.0.1:0"], "sqlx::query=debug");
    let known = tag(&server, QUERY);
    let logged = server.log().len();
    (0..50).for_each(|_| assert_eq!(get(&server, QUERY, &known).status(), 304));
    let log = server.log();
    let mut statements =
        log[logged..].lines().filter(|line| line.contains("SELECT") && line.contains("sqlx::query"));
    assert!(
        log[..logged].contains("AS mark") && statements.all(|line| line.contains("AS mark")),
        "{}",
        &log[logged..]
    );
}

fn answers_are_compressed(database: &Database) {
    let server = database.serve();
    for path in ["/graphql?query={game{rulebook}}", "/", "/assets/site.css"] {
        let plain = server.request(Method::GET, path).send().unwrap().text().unwrap();
        let packed = server.request(Method::GET, path).header("accept-encoding", "gzip").send().unwrap();
        assert_eq!(packed.headers()["content-encoding"], "gzip");
        let (packed, mut unpacked) = (packed.bytes().unwrap(), String::new());
        flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut unpacked).unwrap();
        assert!(unpacked == plain && 2 * packed.len() < plain.len(), "{path}");
    }
}
