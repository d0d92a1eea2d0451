//! Kills, races and a full disk, with real processes.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};
use support::{Caller, Database, Json, Random, Server, all};

tests!(
    a_hundred_kills_lose_no_acknowledged_write_and_leave_none_half_done,
    racing_clients_of_two_replicas_use_each_parent_once,
    no_replica_reads_a_stale_rule_or_pedigree,
    a_database_from_a_newer_release_is_refused_untouched,
);

/// Gives `false` if no answer came.
fn acknowledged(server: &Caller, mutation: &str, input: &Value) -> bool {
    let kind = mutation[..1].to_uppercase() + &mutation[1..];
    let query = format!(
        "mutation($i: {kind}Input!) {{ done: {mutation}(input: $i) {{ userErrors {{ message }} }} }}"
    );
    let answer = server.post().json(&json!({ "query": query, "variables": { "i": input } })).send();
    let Ok(answer) = answer.and_then(|response| response.json::<Value>()) else { return false };
    assert_eq!(answer, json!({ "data": { "done": { "userErrors": [] } } }), "{mutation}");
    true
}

const DAYS: usize = 40;
const ROWS: usize = 20;

/// The write with this number of each writer. A repeat of one changes nothing.
fn write(writer: usize, number: usize) -> (&'static str, Value) {
    match (writer, number % 2) {
        (0, 0) => {
            let parent = |role, sex| json!({ "tag": format!("{role}{}", number + 1), "species": "Slime", "sex": sex, "level": 10 });
            (
                "animalsAdd",
                json!({ "stable": "farm", "animals": [parent("pa", "MALE"), parent("ma", "FEMALE")], "idempotencyKey": format!("a{number}") }),
            )
        }
        (0, _) => (
            "birthRecord",
            json!({ "base": format!("farm/pa{number}"), "mate": format!("farm/ma{number}"), "idempotencyKey": format!("b{number}") }),
        ),
        (1, _) => {
            let rows =
                String::from_iter((1..ROWS).map(|row| format!("r{number}x{row},r{number}x{},\n", row - 1)));
            (
                "stableImport",
                json!({ "stable": "book", "csv": format!("id,sire,dam\nr{number}x0,,\n{rows}") }),
            )
        }
        _ => (
            "stableAdvance",
            json!({ "stable": "herd", "days": DAYS, "seed": 1, "idempotencyKey": format!("d{number}") }),
        ),
    }
}

/// How many writes of each writer are in the database. It fails if one is there in part.
fn writes_done(server: &Caller) -> [usize; 3] {
    let query = r#"{ farm: stable(id: "farm") { all: animals(first: 0) { totalCount } births(first: 0) { totalCount }
            used: animals(first: 0, status: CONSUMED) { totalCount } }
        book: stable(id: "book") { animals(first: 0) { totalCount } }
        herd: stable(id: "herd") { day births(first: 0) { totalCount } events(first: 0, kind: GAVE_BIRTH) { totalCount } } }"#;
    let data = server.send(query, json!({})).at("data");
    let count = |path: &str| data.at(&format!("{path}.totalCount")).as_u64().unwrap() as usize;
    let (births, day) = (count("farm.births"), data.at("herd.day").as_u64().unwrap() as usize);
    let (parents, rows) = (count("farm.all") - births, count("book.animals"));
    assert_eq!(
        [count("farm.used"), parents % 2, rows % ROWS, day % DAYS, count("herd.events")],
        [2 * births, 0, 0, 0, count("herd.births")]
    );
    [parents / 2 + births, rows / ROWS, day / DAYS]
}

fn stables(server: &Caller) {
    for (name, game) in [("farm", "dwm2"), ("book", "studbook"), ("herd", "fortress")] {
        server.change("stableCreate", json!({ "name": name, "game": game, "populationLimit": 30 }), "");
    }
    server.add(
        "herd",
        ["MALE", "FEMALE"].repeat(3).iter().map(|sex| json!({ "species": "HORSE", "sex": sex })).collect(),
    );
}

fn a_hundred_kills_lose_no_acknowledged_write_and_leave_none_half_done(database: &Database) {
    stables(&database.serve());
    let (mut acknowledgements, mut random) = ([0; 3], Random(1));
    let mut longest_life_micros = 80_000;
    for kill in 0..=100 {
        let mut server = database.serve();
        // The write that was under way may be there or not.
        for (done, acknowledged) in writes_done(&server).into_iter().zip(acknowledgements) {
            assert!(
                (acknowledged..=acknowledged + 1).contains(&done),
                "after {kill} kills: {done} for {acknowledged}"
            );
        }
        let caller = Caller::clone(&server);
        let keep_writing = |writer: usize, count: &mut usize| {
            while let (mutation, input) = write(writer, *count)
                && acknowledged(&caller, mutation, &input)
            {
                *count += 1;
            }
        };
        std::thread::scope(|scope| {
            for (writer, count) in acknowledgements.iter_mut().enumerate().filter(|_| kill < 100) {
                scope.spawn(move || keep_writing(writer, count));
            }
            std::thread::sleep(Duration::from_micros(random.below(longest_life_micros) as u64));
            server.process.kill().unwrap();
        });
        // On a slow machine a server must live longer for every kind of write to get through.
        if acknowledgements.contains(&0) {
            longest_life_micros += 10_000;
        }
    }

    // The days that were cut up by kills must be those of a herd that lived undisturbed.
    let (server, undisturbed) = (database.serve(), database.of_the_other_kind());
    let (twin, done) = (undisturbed.serve(), writes_done(&server));
    stables(&twin);
    assert!(
        done.iter().all(|&count| count > 0)
            && (0..done[2]).all(|number| acknowledged(&twin, "stableAdvance", &write(2, number).1))
    );
    assert_eq!(
        database.output(&["export", "--stable", "herd"]),
        undisturbed.output(&["export", "--stable", "herd"])
    );
}

/// Started at the same moment, on an empty database.
fn replicas(database: &Database) -> [Server; 2] {
    std::thread::scope(|scope| {
        [0, 1].map(|_| scope.spawn(|| database.serve())).map(|thread| thread.join().unwrap())
    })
}

fn racing_clients_of_two_replicas_use_each_parent_once(database: &Database) {
    let (servers, used) = (replicas(database), Mutex::new(Vec::new()));
    let monsters: Vec<String> =
        (0..8).flat_map(|at| [format!("m{at} Slime M"), format!("f{at} Slime F")]).collect();
    servers[0].stable("farm", &Vec::from_iter(monsters.iter().map(String::as_str)));
    let race = |client: usize| {
        for turn in 0..8 {
            let [base, mate] =
                [format!("farm/m{}", client % 8), format!("farm/f{}", (client / 8 + turn) % 8)];
            let mistakes =
                servers[client / 4 % 2].refusal("birthRecord", json!({ "base": base, "mate": mate }));
            assert!(mistakes.iter().all(|mistake| mistake.starts_with("CANNOT_BREED")), "{mistakes:?}");
            used.lock().unwrap().extend([base, mate].into_iter().filter(|_| mistakes.is_empty()));
        }
    };
    std::thread::scope(|scope| {
        (0..64).for_each(|client| _ = scope.spawn(move || race(client)));
        let (code, _, error) = database.try_animals("id,sire,dam,species\nextra,,,Slime", &["farm"]);
        assert_eq!(code, 0, "{error}");
    });
    let used = used.into_inner().unwrap();
    assert_eq!([used.len(), BTreeSet::from_iter(&used).len()], [16, 16]);
    let farm = servers[1]
        .ask(r#"{ stable(id: "farm") { births { totalCount } animals(status: ACTIVE) { totalCount } } }"#);
    assert_eq!([farm.at("births.totalCount"), farm.at("animals.totalCount")], [8, 9]);
    assert_eq!(all(&servers[0].ask("{ games { revision } }").at("*.revision")), [1; 6]);
}

fn no_replica_reads_a_stale_rule_or_pedigree(database: &Database) {
    let (servers, pond) = (replicas(database), include_str!("../../../examples/pond.toml"));
    let look = r#"{ game(slug: "pond") { speciesNamed(name: "PondKing") { recipes { minPlus } } }
        stable(id: "book") { herd { founderCount } animal(tag: "3") { inbreeding ancestors { totalCount } } } }"#;
    for round in 0..6_u8 {
        let is_inbred = round % 2 == 0;
        let (rules, animals) = (
            pond.replace("min_plus = 2", &format!("min_plus = {}", round + 1)),
            format!("id,sire,dam\n1,,\n2,{},\n3,1,2", if is_inbred { "1" } else { "" }),
        );
        if let Some(server) = servers.get(usize::from(round + 2) % 3) {
            server.edit("pond", "gameImport", json!({ "text": rules }));
            server.change("stableImport", json!({ "stable": "book", "csv": animals }), "");
        } else {
            database.import("pond", rules);
            database.animals("book", animals);
        }
        for seen in servers.iter().map(|server| server.send(look, json!({})).at("data")) {
            assert!(all(&seen.at("game.speciesNamed.recipes.*.minPlus")).contains(&json!(round + 1)));
            assert_eq!(
                [seen.at("stable.herd.founderCount"), seen.at("stable.animal.inbreeding")],
                if is_inbred { [json!(1), json!(0.25)] } else { [json!(2), json!(0.0)] }
            );
        }
    }
}

fn a_database_from_a_newer_release_is_refused_untouched(database: &Database) {
    database.animals("book", "id,sire,dam\n1,,");
    database.output(&["backup", "before"]);
    let newer = "INSERT INTO _sqlx_migrations SELECT 9999, description, installed_on, success, checksum, execution_time
        FROM _sqlx_migrations WHERE version = 1";
    database.sql(newer).unwrap();
    for command in [
        &["serve", "--listen", "127.0.0.1:0"][..],
        &["export", "--stable", "book"],
        &["backup", "x"],
        &["restore", "before", "--replace"],
    ] {
        let (code, _, error) = database.run(command);
        assert!(code == 1 && error.contains("the database is from a newer release"), "{error}");
    }
    database.sql("DELETE FROM _sqlx_migrations WHERE version = 9999").unwrap();
    database.output(&["backup", "after"]);
    assert!(
        std::fs::read(database.path("before")).unwrap() == std::fs::read(database.path("after")).unwrap()
    );
}
