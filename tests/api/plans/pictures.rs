use serde_json::json;
use support::{Database, Json, Server};

tests!(
    a_plan_file_is_read_and_checked,
    check_exits_by_its_errors,
    draw_keeps_the_old_tools_habits,
    #[cfg(target_os = "linux")]
    a_terminal_is_sent_no_binary_picture,
    links_serve_every_format_to_anyone,
    a_pedigree_marks_an_ancestor_that_appears_twice,
    a_plan_file_becomes_a_saved_plan,
);

const SLIMES: &str = "Slime(M): Slash\nSlime+4 + Slime/1 = KingSlime\nSlime(M) + Slime(F) = Slime\n";

fn a_plan_file_is_read_and_checked(database: &Database) {
    let server = database.serve();
    let query = "query($text: String!) { readPlan(text: $text) { monsters { kind sex index plus name } problems { line severity excerpt } svg } }";
    let read = |text: &str| server.ask_with(query, json!({ "text": text }));
    let sheet = read(&format!("\u{feff}{SLIMES}oops = x").replace('\n', "\r\n"));
    assert_eq!(sheet.at("monsters.*.kind"), json!(["Slime", "Slime", "Slime", "KingSlime", "Slime"]));
    assert_eq!(
        sheet.at("monsters.0"),
        json!({ "kind": "Slime", "sex": "MALE", "index": 0, "plus": 0, "name": "Slash" })
    );
    assert_eq!(sheet.at("problems.*.severity"), json!(["WARNING", "ERROR"]));
    assert_eq!(
        sheet.at("problems.1"),
        json!({ "line": 4, "severity": "ERROR", "excerpt": "oops = x\n     ^" })
    );
    assert!(sheet.text("svg").contains(">Slash<"));

    let plan = server.plan(json!({ "target": "DarkDrium" }), "plans { text svg }").at("plans.0");
    let again = read(&plan.text("text"));
    assert_eq!((again.at("problems"), again["monsters"].as_array().unwrap().len()), (json!([]), 69));
    assert!(plan.text("svg").contains(">34<"));
}

fn check_exits_by_its_errors(database: &Database) {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/plan.txt");
    assert_eq!(database.output(&["check", example]), "2 formulas, 0 errors, 0 warnings\n");
    std::fs::write(database.path("empty.txt"), "").unwrap();
    assert!(database.output(&["check", "empty.txt"]).contains("the file has no formula"));
    let empty = database.serve().ask(r#"{ readPlan(text: "") { problems { message } } }"#);
    assert_eq!(empty.text("problems.0.message"), "the file has no formula");
    std::fs::write(
        database.path("good.txt"),
        SLIMES.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )
    .unwrap();
    assert!(database.output(&["check", "good.txt"]).ends_with("2 formulas, 0 errors, 1 warning\n"));
    database.import("pond", include_str!("../../../examples/pond.toml"));
    std::fs::write(database.path("bad.txt"), "Firefly + Minnow = Tadpole").unwrap();
    let (code, stdout, _) = database.run(&["check", "bad.txt", "--game", "pond"]);
    let expected = "bad.txt:1:20: error: Firefly + Minnow gives Skimmer, not Tadpole
    Firefly + Minnow = Tadpole
                       ^
1 formula, 1 error, 0 warnings
";
    assert_eq!((code, stdout.as_str()), (1, expected));
}

fn draw_keeps_the_old_tools_habits(database: &Database) {
    std::fs::create_dir(database.path("plans")).unwrap();
    std::fs::write(database.path("plans/a.txt"), format!("{SLIMES}Nessie + Slime/5 = Yeti")).unwrap();
    for (flags, file, start) in [
        ("", "plans/a.pdf", &b"%PDF"[..]),
        ("-t png", "plans/a.png", b"\x89PNG"),
        ("-o b.svg", "b.svg", b"<svg"),
        ("--output c.txt --output-type dot", "c.txt", b"digraph"),
    ] {
        let (code, _, stderr) =
            database.run(&format!("draw plans/a.txt {flags}").split_whitespace().collect::<Vec<_>>());
        assert!(
            code == 0
                && stderr.contains("a.txt:4:1: warning: there is no species or family named \"Nessie\""),
            "{stderr}"
        );
        assert!(std::fs::read(database.path(file)).unwrap().starts_with(start), "{flags}");
    }
    assert!(
        database.output(&["draw", "plans/a.txt", "-o", "-", "-t", "mermaid"]).starts_with("flowchart LR")
    );
    assert!(database.output(&["plan", "RainHawk", "--format", "svg"]).contains(">catch in Ice<"));

    std::fs::write(database.path("bad.txt"), "A +\nB = C").unwrap();
    let (code, _, stderr) = database.run(&["draw", "bad.txt"]);
    assert!(
        code == 1 && stderr.contains("bad.txt:1:4: error") && stderr.contains("bad.txt:2:3: error"),
        "{stderr}"
    );
    assert!(!database.path("bad.pdf").exists());
    assert!(
        database
            .run(&["draw", "plans/a.txt", "-t", "svg", "-o", "plans/a.txt"])
            .2
            .contains("would overwrite")
    );
}

#[cfg(target_os = "linux")]
fn a_terminal_is_sent_no_binary_picture(database: &Database) {
    // Elsewhere, a pseudo-terminal takes more than opening a file.
    database.animals("book", "id,sire,dam\n1,,");
    for (arguments, is_refused) in [
        ("draw --animal book/1", true),
        ("plan Slime --format png", true),
        ("plan Slime --format pdf", true),
        ("draw --animal book/1 -o book.png", false),
        ("draw --animal book/1 -t mermaid", false),
    ] {
        let terminal = std::fs::File::options().write(true).open("/dev/ptmx").unwrap();
        let mut command = database.command(&arguments.split(' ').collect::<Vec<_>>());
        let output = command.stdout(terminal).output().unwrap();
        let says_so = String::from_utf8_lossy(&output.stderr).contains("no text for a terminal");
        assert_eq!([!output.status.success(), says_so], [is_refused; 2], "{arguments}");
    }
    let piped = database.command(&["draw", "--animal", "book/1"]).output().unwrap();
    assert!(piped.stdout.starts_with(b"%PDF"));
}

fn links_serve_every_format_to_anyone(database: &Database) {
    let server = database.serve();
    server.stable("s", &["mine Metaly M"]);
    let public = Server::start(database, &["--listen", "0.0.0.0:0"], "error");
    let get = |url: &str| public.client.get(url.replace(&server.url, &public.url)).send().unwrap();
    for (format, media_type, content) in [
        ("SVG", "image/svg+xml", "yours: Metaly (tag mine)"),
        ("PNG", "image/png", "PNG"),
        ("PDF", "application/pdf", "%PDF"),
        ("DOT", "text/plain; charset=utf-8", "digraph"),
        ("MERMAID", "text/plain; charset=utf-8", "flowchart"),
    ] {
        let fields = format!("plans {{ picture {{ url(format: {format}) }} }}");
        let url =
            server.plan(json!({ "target": "RainHawk", "stable": "s" }), &fields).text("plans.0.picture.url");
        let response = get(&url);
        assert_eq!(response.headers()["content-type"], media_type);
        assert!(String::from_utf8_lossy(&response.bytes().unwrap()).contains(content), "{format}");
        assert_eq!(get(&url[..url.len() - 8]).status(), 400);
    }
}

fn a_pedigree_marks_an_ancestor_that_appears_twice(database: &Database) {
    let server = database.serve();
    server.stable("s", &["old Slime M", "wife Healer F"]);
    let child =
        |tag, dam| json!({ "species": "Slime", "sex": "FEMALE", "tag": tag, "sire": "old", "dam": dam });
    server.add("s", json!([child("ma", "wife"), child("me", "ma")]));
    let dot = |generations| {
        server
            .animal("s/me", &format!("p: pedigreePicture(generations: {generations}) {{ dot }}"))
            .text("p.dot")
    };
    assert_eq!([1, 2].map(|generations| dot(generations).matches("[A] Slime ♂\\ntag old").count()), [0, 2]);
    assert_eq!(database.output(&["draw", "--animal", "s/me", "-t", "dot"]), dot(5));

    std::fs::write(database.path("herd.csv"), "id,sire,dam,sex,name,born\n1,,,M,,\n2,1,,F,Fern,2020\n")
        .unwrap();
    database.output(&["import", "herd.csv", "--stable", "herd"]);
    let herd = database.output(&["draw", "--animal", "herd/2", "-t", "dot"]);
    assert!(herd.contains("Fern ♀\\nAnimal, tag 2\\nborn 2020") && herd.contains("1 ♂\\nAnimal"), "{herd}");
}

fn a_plan_file_becomes_a_saved_plan(database: &Database) {
    let server = database.serve();
    server.stable("s", &["first Slime M", "second Slime M"]);
    server.change("animalUpdate", json!({ "animal": "s/second", "name": "Slash" }), "");
    let refusal = server.refusal("planFileSave", json!({ "stable": "s", "text": "Slime + Dracky = Healer" }));
    assert_eq!(refusal, ["INVALID text: line 1: Slime + Dracky gives WingSlime, not Healer"]);
    let fields = "savedPlan { id name nextStep { base { tag } } plan { cost optimal } }";
    let saved =
        server.change("planFileSave", json!({ "stable": "s", "text": SLIMES }), fields).at("savedPlan");
    assert_eq!(
        [saved.at("name"), saved.at("nextStep.base.tag"), saved.at("plan")],
        [json!("KingSlime"), json!("second"), json!({ "cost": 3.0, "optimal": false })]
    );
    let played = server.change(
        "savedPlanPlay",
        json!({ "savedPlan": saved["id"] }),
        "result { species { name } plus }",
    );
    assert_eq!(played.at("result"), json!({ "species": { "name": "KingSlime" }, "plus": 5 }));
}
