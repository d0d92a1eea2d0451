//! `backup` and `restore`.

use std::collections::BTreeSet;
use std::io::Read;

use serde_json::{Value, json};
use support::{Backend, Caller, Database, Json};

tests!(
    a_live_instance_moves_to_the_other_database,
    a_bad_backup_changes_nothing,
    another_programs_tables_are_never_touched,
    what_depends_on_our_tables_is_never_harmed,
    the_backup_of_the_first_format_opens,
);

/// Fills every table that outlasts a sync, and gives the owner's token.
fn fill(database: &Database, server: &Caller) -> String {
    let (peer, token) = (database.of_the_other_kind(), database.token("ann", "member"));
    let (ann, curator) = (server.with_token(&token), server.with_token(&database.token("cleo", "curator")));
    database.import("xml", include_str!("../../../examples/monster-data.xml"));
    curator.edit("xml", "speciesRemove", json!({ "species": "Toad", "note": "Two\nlines \\ \"ü\"" }));
    peer.output(&["pull", &server.url, "--game", "xml"]);
    peer.serve().edit("xml", "speciesUpdate", json!({ "species": "Frog", "maxLevel": 7 }));
    assert_eq!(peer.run_as(&token, &["push", &server.url, "--game", "xml"]).0, 0);
    database.output(&["pull", &peer.serve().url, "--game", "studbook"]);

    let farm = ann.stable("farm", &["a Slime M", "b Dracky F", "c Slime F"]);
    ann.change("stableUpdate", json!({ "stable": farm, "habitats": ["Oasis", "Ice", "Sky"] }), "");
    ann.change("planSave", json!({ "plan": { "target": "RainHawk", "stable": farm } }), "");
    ann.change(
        "birthRecord",
        json!({ "base": "farm/a", "mate": "farm/b", "tag": "w", "idempotencyKey": "first" }),
        "",
    );
    ann.change("animalRemove", json!({ "animal": "farm/c" }), "");
    ann.change("stableImport", json!({ "stable": "book", "csv": "id,sire,dam,species,colour\n1,,,Yak,\\N\n2,1,,Yak,\n3,1,2,Yak,dun" }), "");
    ann.change("stableCreate", json!({ "name": "herd", "game": "fortress" }), "");
    ann.add("herd", ["MALE", "FEMALE"].map(|sex| json!({ "species": "HORSE", "sex": sex })).into());
    ann.change("stableAdvance", json!({ "stable": "herd", "days": 800, "seed": 1 }), "");
    ann.change("stablePublish", json!({ "stable": farm }), "");
    token
}

fn unpacked(path: &std::path::Path) -> String {
    let mut text = String::new();
    flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()).read_to_string(&mut text).unwrap();
    text
}

fn everything(caller: &Caller) -> Value {
    let query = "{ instance games { rulebook history { nodes { author note recordedAt } } } proposals { nodes { id state } }
        stables { nodes { id published csv savedPlans { state } births { nodes { id seed } } events { nodes { day kind } } } } }";
    caller.send(query, json!({}))
}

fn a_live_instance_moves_to_the_other_database(database: &Database) {
    let (server, other) = (database.serve(), database.of_the_other_kind());
    let token = fill(database, &server);
    let (ann, file) = (server.with_token(&token), database.path("book.gz"));
    let restore = |more: &[&str]| other.run(&[&["restore", file.to_str().unwrap()], more].concat());

    // Pairs are added during the backup, and it must hold only whole ones.
    ann.stable("pairs", &[]);
    std::thread::scope(|scope| {
        let backup = scope.spawn(|| database.output(&["backup", "book.gz"]));
        while !backup.is_finished() {
            ann.add("pairs", json!([{ "species": "Slime", "sex": "MALE" }, { "species": "Slime", "sex": "MALE", "skills": ["Heal"] }]));
        }
    });
    assert_eq!(restore(&[]).0, 0, "{}", restore(&["--replace"]).2);
    let pairs = other.serve().with_token(&token).ask(r#"{ stable(id: "pairs") { csv } }"#).text("csv");
    assert_eq!(pairs.matches("Slime").count(), 2 * pairs.matches("Heal").count());

    // Listing the games installs the built-in ones that nobody has asked for yet.
    let before = everything(&ann);
    database.output(&["backup", "book.gz"]);
    assert!(restore(&[]).2.contains("give --replace"));
    assert_eq!(restore(&["--replace"]).0, 0);
    other.output(&["backup", "again.gz"]);
    let lines = |path| BTreeSet::from_iter(unpacked(path).lines().map(String::from));
    assert!(lines(&file) == lines(&other.path("again.gz")) && !unpacked(&file).contains(&token));

    let moved = other.serve();
    let there = moved.with_token(&token);
    assert_eq!(before.get("errors"), None);
    let after = everything(&there);
    assert_eq!(after["data"]["stables"], before["data"]["stables"]);
    assert!(after == before);
    there.change(
        "birthRecord",
        json!({ "base": "farm/a", "mate": "farm/b", "tag": "w", "idempotencyKey": "first" }),
        "",
    );
    there.change("stableAdvance", json!({ "stable": "herd", "days": 10 }), "");

    let created = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations/sqlite")).unwrap();
    let created =
        String::from_iter(created.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()));
    for table in created.split("CREATE TABLE ").skip(1).map(|rest| rest.split_once(' ').unwrap().0) {
        assert!(unpacked(&file).contains(&format!(r#"{{"table":{{"name":"{table}""#)), "{table}");
    }
}

fn a_bad_backup_changes_nothing(database: &Database) {
    assert!(
        database.run(&["backup", "x"]).2.contains("holds no broodbook database")
            && !database.path("x").exists()
    );
    database.animals("book", "id,sire,dam\n1,,\n2,1,");
    database.output(&["backup", "good"]);
    let (packed, text) = (std::fs::read(database.path("good")).unwrap(), unpacked(&database.path("good")));
    database.animals("book", "id,sire,dam\n3,,");
    let before = database.output(&["export", "--stable", "book"]);

    let first_animal = text.split_once(r#"{"name":"animals""#).unwrap().1.lines().nth(1).unwrap();
    let mut flipped = packed.clone();
    flipped[packed.len() - 6] ^= 1;
    for (bytes, expected) in [
        (packed[..packed.len() / 2].to_vec(), "cut short"),
        (flipped, "damaged"),
        (b"id,sire,dam".to_vec(), "this is no backup"),
        (text.replacen(r#""format":1"#, r#""format":2"#, 1).into(), "from a newer release"),
        (text.replacen(r#""schema":"#, r#""schema":99"#, 1).into(), "from a newer release"),
        (text.replace(&format!("{first_animal}\n"), "").into(), "lines are missing"),
        (text.replace(first_animal, r#"{"row":[1]}"#).into(), "does not fit the table animals"),
        (
            text.replace(first_animal, &format!(r#"{{"row":["{}{}"#, "0".repeat(32), &first_animal[41..]))
                .into(),
            "do not fit together",
        ),
        (
            text.replace(r#""name":"animals""#, r#""name":"animals; --""#).into(),
            "has no table \"animals; --\"",
        ),
    ] {
        std::fs::write(database.path("bad"), bytes).unwrap();
        let (code, _, error) = database.run(&["restore", "bad", "--replace"]);
        assert!(code == 1 && error.contains(expected), "{expected}: {error}");
    }
    assert_eq!(database.output(&["export", "--stable", "book"]), before);
    std::fs::write(database.path("saved"), format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    database.output(&["restore", "saved", "--replace"]);
    assert_eq!(database.output(&["inbreeding", "--stable", "book"]).lines().count(), 3);
}

/// The path of a backup that holds the stable `book`.
fn small_backup(source: &Database) -> String {
    source.animals("book", "id,sire,dam\n1,,");
    source.output(&["backup", "-o", "book.gz"]);
    source.path("book.gz").to_str().unwrap().into()
}

/// Fails unless a table or view has exactly one row.
#[track_caller]
fn assert_one_row(database: &Database, table: &str) {
    let probe = format!(
        "CREATE TEMPORARY TABLE probe (n BIGINT CHECK (n = 1)); INSERT INTO probe SELECT count(*) FROM {table}"
    );
    database.sql(&probe).unwrap();
}

fn another_programs_tables_are_never_touched(source: &Database) {
    let backup = small_backup(source);
    let backend = if source.url.starts_with("sqlite") { Backend::Sqlite } else { Backend::Postgres };
    let checksum = if backend == Backend::Sqlite { "BLOB" } else { "BYTEA" };
    let record =
        format!("(version BIGINT, checksum {checksum}); INSERT INTO _sqlx_migrations VALUES (1, 'other')");
    let plain = |table: &str| format!("(n BIGINT); INSERT INTO {table} VALUES (1)");
    // At schema 3, broodbook had no table of tokens yet.
    for (schema, table, definition) in [
        (None, "accounts", plain("accounts")),
        (None, "Animals", plain("animals")),
        (None, "_sqlx_migrations", record),
        (Some(3), "tokens", plain("tokens")),
    ] {
        let shared = Database::new(backend);
        if backend == Backend::Sqlite {
            std::fs::write(shared.path("test.db"), "").unwrap();
        }
        schema.into_iter().for_each(|schema| shared.migrate_to(schema));
        shared.sql(&format!("CREATE TABLE {table} {definition}")).unwrap();
        for flags in [&[][..], &["--replace"]] {
            let (code, _, error) = shared.run(&[&["restore", &backup], flags].concat());
            let reason = format!("under names that broodbook needs: {};", table.to_lowercase());
            assert!(code == 1 && error.contains(&reason), "{table}: {error}");
            assert_one_row(&shared, table);
        }
        assert_eq!(shared.run(&["backup", "theirs.gz"]).0, i32::from(schema.is_none()), "{table}");
    }

    source.sql("CREATE TABLE invoices (n BIGINT); INSERT INTO invoices VALUES (1)").unwrap();
    source.output(&["restore", &backup, "--replace"]);
    assert_one_row(source, "invoices");
}

fn what_depends_on_our_tables_is_never_harmed(database: &Database) {
    let backup = small_backup(database);
    let is_sqlite = database.url.starts_with("sqlite");
    let refusal = || {
        let (code, _, error) = database.run(&["restore", &backup, "--replace"]);
        assert!(code == 1 && error.contains("without harming"), "{error}");
        error
    };
    let id = if is_sqlite { "BLOB" } else { "UUID" };
    database
        .sql(&format!("CREATE TABLE vet_visits (animal {id} REFERENCES animals (id) ON DELETE CASCADE)"))
        .unwrap();
    database.sql("INSERT INTO vet_visits SELECT id FROM animals").unwrap();
    assert!(refusal().contains("vet_visits"));
    assert_one_row(database, "vet_visits");
    database.sql("DROP TABLE vet_visits").unwrap();

    database.sql("CREATE VIEW herd_list AS SELECT tag FROM animals").unwrap();
    if is_sqlite {
        // SQLite keeps a view while its table is replaced.
        database.output(&["restore", &backup, "--replace"]);
        database.sql("CREATE TRIGGER watcher AFTER DELETE ON animals BEGIN SELECT 1; END").unwrap();
    } else {
        assert!(refusal().contains("view herd_list"));
        let function =
            "CREATE FUNCTION nothing() RETURNS trigger AS 'BEGIN RETURN NULL; END' LANGUAGE plpgsql";
        database
            .sql(&format!(
                "{function}; CREATE TRIGGER watcher AFTER DELETE ON animals EXECUTE FUNCTION nothing()"
            ))
            .unwrap();
    }
    assert!(refusal().contains("trigger watcher"));
    assert_one_row(database, "herd_list");
}

/// The fixture is what `fill` gave when backups began. It must never be made again.
fn the_backup_of_the_first_format_opens(database: &Database) {
    database.output(&["restore", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1.jsonl.gz")]);
    let server = database.serve();
    let ann = server.with_token(&database.token("ann", "member"));
    assert_eq!(
        ann.animal("book/3", "inbreeding species { name } attributes { value }"),
        json!({ "inbreeding": 0.25, "species": { "name": "Yak" }, "attributes": [{ "value": "dun" }] })
    );
    assert_eq!(
        ann.animal("farm/w", "species { name } dam { status }"),
        json!({ "species": { "name": "WingSlime" }, "dam": { "status": "CONSUMED" } })
    );
    ann.change(
        "birthRecord",
        json!({ "base": "farm/a", "mate": "farm/b", "tag": "w", "idempotencyKey": "first" }),
        "",
    );
    assert_eq!(
        server
            .ask("{ publishedStables { nodes { savedPlans { name } } } }")
            .text("nodes.0.savedPlans.0.name"),
        "RainHawk"
    );
    assert_eq!(
        ann.change("stableAdvance", json!({ "stable": "herd", "days": 400 }), "stable { day }")
            .at("stable.day"),
        1_200
    );

    let curator = server.with_token(&database.token("cleo", "curator"));
    curator.change(
        "proposalAccept",
        json!({ "proposal": curator.ask("{ proposals { nodes { id } } }").at("nodes.0.id") }),
        "",
    );
    curator.change("changeRevert", json!({ "game": "xml", "revision": 2 }), "");
    let export = database.output(&["export", "--game", "xml"]);
    assert!(
        export.contains("max_level = 7\n")
            && export.contains("[species.Toad]")
            && export.contains("Under the jetty")
    );
    assert!(database.output(&["status", "--game", "studbook"]).ends_with("lacks: 0\n"));
}
