use serde_json::{Value, json};
use support::{Database, Json};

tests!(
    every_result_can_go_to_a_file,
    a_result_overwrites_neither_its_source_nor_a_database,
    stderr_has_escape_codes_only_where_colour_is_wanted,
    import_and_export_round_trip,
    a_bad_rulebook_changes_nothing,
    a_plan_is_a_tree_and_numbered_steps,
    every_flag_reaches_the_planner,
    failures_name_their_cause,
    a_missing_choice_names_both_flags,
    answers_say_what_happened,
    a_refused_push_says_where_the_token_goes,
    a_database_from_a_newer_release_is_refused,
    processes_can_open_a_new_database_at_once,
);

const DWM2: &str = include_str!("../../games/dwm2/rulebook.toml");
const POND: &str = include_str!("../../examples/pond.toml");

fn import_and_export_round_trip(database: &Database) {
    assert_eq!(database.output(&["export", "--game", "dwm2"]), DWM2);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/games/dwm2");
    assert_eq!(
        database.output(&["import", folder, "--game", "copy"]),
        "copy created: 315 species, 169 skills, 1308 rules\n"
    );
    assert_eq!(database.output(&["export", "--game", "copy"]), DWM2);

    database.import("pond", POND);
    let exported = database.output(&["export", "--game", "pond"]);
    let from_notepad: Vec<u8> =
        format!("\u{feff}{POND}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for same in [exported.into_bytes(), from_notepad] {
        assert_eq!(database.import("pond", same), "pond unchanged: 5 species, 4 skills, 4 rules\n");
    }
}

fn a_bad_rulebook_changes_nothing(database: &Database) {
    let bad = POND
        .replace("min_level = 5", "min_level = 'five'")
        .replace(r#"mate = "Skimmer""#, r#"mate = "Skimer""#);
    std::fs::write(database.path("bad.toml"), bad).unwrap();
    let (code, stdout, stderr) = database.run(&["import", "bad.toml", "--game", "dwm2"]);
    assert_eq!((code, stdout.as_str()), (1, ""));
    assert_eq!(
        stderr,
        "error: bad.toml: line 7: \"min_level\" must be a whole number from 1 to 99\n\
         error: bad.toml: line 51: there is no species named \"Skimer\"; did you mean Skimmer?\n\
         error: nothing was imported\n"
    );
    assert_eq!(database.output(&["export", "--game", "dwm2"]), DWM2);
}

fn a_plan_is_a_tree_and_numbered_steps(database: &Database) {
    database.import("pond", POND);
    assert_eq!(
        database.output(&["plan", "skimmer", "--game", "pond", "--avoid", "Minnow"]),
        "Skimmer: cost 3 (1 breed, 2 catches), proven cheapest

Skimmer +1  [step 1]
├─ Firefly ♂  [catch in Reeds (Dusk only)]
└─ Tadpole ♀  [catch in Shallows]

Catch
  1 × Tadpole ♀ in Shallows
  1 × Firefly ♂ in Reeds (Dusk only)

Steps (the farm holds at most 2 of these monsters at once)
  1. Catch a male Firefly in Reeds (Dusk only), and raise it to level 5.
     Catch a female Tadpole in Shallows, and raise it to level 5.
     Breed Firefly (base) with Tadpole (mate) to get Skimmer +1.

Assumptions
  Parents breed at level 5, at their level cap if that is lower, or at their own level if that is higher.
  Every habitat is open.
  Catches may come from any edition.
  The link cable is not used.
"
    );
    let (code, stdout, _) = database.run(&["plan", "Skimmer", "--game", "pond", "--edition", "Dawn"]);
    assert_eq!(code, 3);
    assert!(
        stdout.starts_with("No plan.") && stdout.contains("catch in the Dusk edition; or obtain Firefly"),
        "{stdout}"
    );
}

fn every_flag_reaches_the_planner(database: &Database) {
    let server = database.serve();
    server.stable("s", &["a Slime M 4", "b Slime F", "c Healer F"]);
    let flags = "plan KingSlime --format json --stable s --habitat Oasis --habitat Pirate --edition Tara --plus 7 --sex female \
                 --skill Heal --no-combine --keep b --require c --avoid SpotSlime --level 20 --link --fresh --breed-cost 5 \
                 --catch-cost 3 --count 2 --time-limit-ms 30000";
    let printed: Value =
        serde_json::from_str(&database.output(&flags.split(' ').collect::<Vec<_>>())).unwrap();
    let input = json!({
        "target": "KingSlime", "stable": "s", "habitats": ["Oasis", "Pirate"], "edition": "Tara", "plus": 7, "sex": "FEMALE",
        "skills": ["Heal"], "combine": false, "keep": ["b"], "require": ["c"], "avoid": ["SpotSlime"], "level": 20, "link": true,
        "fresh": true, "breedCost": 5, "catchCost": 3, "count": 2, "timeLimitMs": 30000,
    });
    let asked = server.plan(input, "plans { cost assumptions steps { instructions } }");
    for path in ["plans.*.cost", "plans.*.assumptions", "plans.*.steps.*.instructions"] {
        assert_eq!(printed.at(path), asked.at(path));
    }
    assert_eq!(printed.at("plans.0.cost"), 13.0);
    assert_eq!(database.run(&["plan", "Slime", "--no-catch", "--format", "json"]).0, 3);
}

fn failures_name_their_cause(database: &Database) {
    std::fs::write(database.path("huge.toml"), vec![b'#'; (64 << 20) + 1]).unwrap();
    std::fs::write(database.path("pond.toml"), POND).unwrap();
    std::fs::write(database.path("herd.csv"), "id,sire,dam\n1,,").unwrap();
    std::fs::write(database.path("herd.xlsx"), b"PK\x03\x04\0\xff").unwrap();
    for (arguments, message) in [
        ("plan RianHawk", "did you mean RainHawk"),
        ("plan RianHawk --format json", "did you mean RainHawk"),
        ("export --game nope", "there is no game named \"nope\""),
        ("import missing.toml --game x", "cannot read missing.toml"),
        ("import huge.toml --game x", "longer than the limit of 67108864 bytes"),
        ("import pond.toml --game a/b", "a game's slug is 1 to 64 letters"),
        ("import herd.csv --game x", "to import animals, give --stable NAME"),
        ("import herd.xlsx --game x", "to import animals, give --stable NAME"),
        ("revert 1", "a game's first change cannot be reverted"),
        ("serve --listen nowhere", "cannot listen on nowhere"),
        ("--database mysql://me:secret@host/db plan Slime", "must be sqlite://PATH or postgres://"),
        ("--database postgres://me:secret@127.0.0.1:port/db plan Slime", "the Postgres URL is not valid"),
        ("--database sqlite://pond.toml plan Slime", "cannot open sqlite://pond.toml"),
    ] {
        let (code, _, stderr) = database.run(&arguments.split(' ').collect::<Vec<_>>());
        assert!(code == 1 && stderr.contains(message) && !stderr.contains("secret"), "{arguments}: {stderr}");
    }
}

fn a_missing_choice_names_both_flags(database: &Database) {
    for (arguments, flags) in [
        ("import herd.csv", "<--game <SLUG>|--stable <NAME>>"),
        ("pull URL", "<--game <SLUG>|--stable <NAME>>"),
        ("push URL", "<--game <SLUG>|--stable <NAME>>"),
        ("resolve --game dwm2", "<--mine|--theirs>"),
        ("resolve --mine --theirs", "cannot be used with"),
        ("pull URL --game a --stable b", "cannot be used with"),
        ("import herd.csv --game a --yes", "--stable"),
    ] {
        let (code, _, stderr) = database.run(&arguments.split(' ').collect::<Vec<_>>());
        assert!(code == 2 && stderr.contains(flags), "{arguments}: {stderr}");
    }
}

fn answers_say_what_happened(database: &Database) {
    assert!(database.output(&["--help"]).contains("Serve the site"));
    let (code, stdout, stderr) = database.run(&["history", "--record", "Slime"]);
    assert!(code == 0 && stdout.is_empty() && stderr.starts_with("no change matches \"Slime\""), "{stderr}");
    database.animals("book", "id,sire,dam\n1,,");
    assert_eq!(database.output(&["claim", "--stable", "book"]), "book: its home is here already\n");

    let tiny = |level: u8| {
        format!(
            "format = 1\nname = 'Tiny'\n[families]\nfish = {{}}\n[skills]\nSwim = {{ level = {level} }}\n\
             [species.Cod]\nfamily = 'fish'\nbred_from = [{{ base = 'Cod', mate = 'Cod' }}]"
        )
    };
    let there = database.of_the_other_kind();
    assert_eq!(there.import("tiny", tiny(1)), "tiny created: 1 species, 1 skill, 1 rule\n");
    database.import("tiny", tiny(2));
    let (code, stdout, _) = database.run(&["pull", &there.serve().url, "--game", "tiny"]);
    assert!(code == 4 && stdout.starts_with("tiny: took nothing; 1 record is in conflict\n"), "{stdout}");
}

fn a_refused_push_says_where_the_token_goes(database: &Database) {
    let there = database.of_the_other_kind();
    let (member, hub) = (there.token("ann", "member"), there.serve());
    database.import("pond", POND);
    database.animals("book", "id,sire,dam\n1,,");
    for subject in [["--game", "pond"], ["--stable", "book"]] {
        let push = |token| database.run_as(token, &["push", &hub.url, subject[0], subject[1]]).2;
        for token in ["", "bbk_wrong"] {
            assert!(push(token).contains("set BROODBOOK_TOKEN"), "{}", push(token));
        }
        assert!(!push(&member).contains("BROODBOOK_TOKEN"));
    }
}

fn a_database_from_a_newer_release_is_refused(database: &Database) {
    database.output(&["plan", "Slime"]);
    let later = "INSERT INTO _sqlx_migrations SELECT 9999, description, installed_on, success, checksum, execution_time FROM _sqlx_migrations LIMIT 1";
    database.sql(later).unwrap();
    assert!(database.run(&["plan", "Slime"]).2.contains("the database is from a newer release of broodbook"));
}

fn processes_can_open_a_new_database_at_once(database: &Database) {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(database.output(&["export", "--game", "dwm2"]), DWM2));
        }
    });
    database.output(&["--database", "sqlite://new/other.db?mode=rwc", "plan", "Slime"]);
    assert!(database.path("new/other.db").exists());
}

fn every_result_can_go_to_a_file(database: &Database) {
    database.import("pond", include_str!("../../examples/pond.toml"));
    database.animals("book", "id,sire,dam\nZoë,,");
    std::fs::write(database.path("plan.txt"), include_str!("../../examples/plan.txt")).unwrap();
    database.output(&["token", "create", "--name", "ann", "-o", "token"]);
    let secret = std::fs::read_to_string(database.path("token")).unwrap();
    assert_eq!(database.serve().with_token(secret.trim()).ask("{ viewer { name } }")["name"], "ann");
    for line in [
        "plan Minnow --game pond",
        "plan Minnow --game pond --format png",
        "check plan.txt",
        "export --game pond",
        "export --stable book",
        "inbreeding animals.csv",
        "inbreeding --stable book",
        "audit --game pond",
        "diff pond pond",
        "history --game pond",
        "status",
        "token list",
        "schema",
        "completions powershell",
    ] {
        let printed = database.command(&Vec::from_iter(line.split(' '))).output().unwrap().stdout;
        assert_eq!(database.output(&Vec::from_iter(line.split(' ').chain(["-o", "result"]))), "", "{line}");
        assert!(!printed.is_empty() && std::fs::read(database.path("result")).unwrap() == printed, "{line}");
    }
    for (file, start) in [("plan.pdf", &b"%PDF"[..]), ("plan.SVG", b"<"), ("plan.json", b"{")] {
        database.output(&["plan", "Minnow", "--game", "pond", "-o", file]);
        assert!(std::fs::read(database.path(file)).unwrap().starts_with(start), "{file}");
    }
}

fn a_result_overwrites_neither_its_source_nor_a_database(database: &Database) {
    let pedigree = "id,sire,dam\n1,,";
    let other = Database::new(support::Backend::Sqlite);
    other.animals("book", pedigree);
    std::fs::write(database.path("herd.csv"), pedigree).unwrap();
    let other_file = other.path("test.db");
    for (arguments, code, reason) in [
        (["inbreeding", "herd.csv", "-o", "./herd.csv"].as_slice(), 1, "would overwrite the pedigree"),
        (&["export", "--stable", "none", "-o", "herd.csv"], 1, "you have no stable"),
        (&["plan", "Slime", "--no-catch", "-o", "herd.csv"], 3, "No plan"),
        (&["schema", "-o", other_file.to_str().unwrap()], 1, "is a database"),
        (&["schema", "-o", "no/such/folder"], 1, "cannot write no/such/folder"),
    ] {
        let (status, _, error) = database.run(arguments);
        assert!(status == code && error.contains(reason), "{arguments:?}: {error}");
    }
    assert_eq!(std::fs::read_to_string(database.path("herd.csv")).unwrap(), pedigree);
    assert_eq!(other.output(&["inbreeding", "--stable", "book"]), "id,inbreeding\n1,0\n");
}

fn stderr_has_escape_codes_only_where_colour_is_wanted(database: &Database) {
    // CLICOLOR_FORCE stands in for a terminal.
    for (variables, has_colour) in
        [(&[][..], false), (&["CLICOLOR_FORCE"], true), (&["CLICOLOR_FORCE", "NO_COLOR"], false)]
    {
        let mut command = database.command(&["serve", "--listen", "127.0.0.1:0"]);
        command
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE")
            .envs(variables.iter().map(|name| (name, "1")));
        let server = support::Server::spawn(database, &mut command);
        server.ask("{ game { slug } }");
        support::eventually(|| server.log().contains("INFO"));
        assert_eq!(server.log().contains('\x1b'), has_colour, "{variables:?}");
    }
    std::fs::write(database.path("plan.txt"), "Slime \x1b[2J + Slime = Slime").unwrap();
    for arguments in [["check", "plan.txt"], ["draw", "plan.txt"], ["check", "\x1b[2Jmissing"]] {
        let (code, report, error) = database.run(&arguments);
        assert!(code == 1 && !(report + &error).contains('\x1b'), "{arguments:?}");
    }
}
