//! Times inbreeding beside sgkit, questions in a large herd beside a small one, and imports beside the
//! databases' own loaders. Its arguments choose among `inbreeding`, `herds` and `pairings`.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod timing;

use std::fs::File;
use std::process::Command;

use serde_json::json;
use support::{Backend, Database, Json, Server, herd, postgres_url, reference_data, reference_rows};

use crate::timing::{median, seconds};

/// Gives stdout and stderr.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn inbreeding() {
    let script =
        reference_data().expect("BROODBOOK_REFERENCE_DATA must be set").join("pedigree/bench_sgkit.py");
    let database = Database::new(Backend::Sqlite);
    let input = database.path("herd.csv");
    let output = database.path("inbreeding.csv");
    println!("| Herd | broodbook | Peak memory | sgkit | Ratio |\n|---|---|---|---|---|");
    for (name, text, has_peer) in [
        ("wide100k", herd(20, 5_000, Some(50)), true),
        ("deep100k", herd(200, 500, Some(25)), true),
        ("once10k", herd(20, 500, None), true),
        ("once100k", herd(20, 5_000, None), false),
        ("wide1m", herd(20, 50_000, Some(500)), false),
        ("once1m", herd(20, 50_000, None), false),
        ("line200k", herd(100_000, 2, None), false),
    ] {
        std::fs::write(&input, text).unwrap();
        let once = |_| {
            let file = File::create(&output).unwrap();
            seconds(|| drop(run(database.command(&["inbreeding", "herd.csv"]).stdout(file))))
        };
        let first = once(0);
        let ours =
            if first > 10.0 { first } else { median((0..if has_peer { 11 } else { 3 }).map(once).collect()) };
        let mut measured = Command::new("time");
        measured.args(["-f", "%M", support::binary().to_str().unwrap(), "inbreeding"]).arg(&input);
        let megabytes =
            run(measured.stdout(File::create(&output).unwrap())).trim().parse::<f64>().unwrap() / 1024.0;
        let peer = |_| {
            let report = run(Command::new("python3").arg(&script).arg(&input));
            report.split_once("wall=").unwrap().1.split_once('s').unwrap().0.parse().unwrap()
        };
        let theirs = has_peer.then(|| median((0..3).map(peer).collect()));
        let theirs =
            theirs.map_or("| |".into(), |theirs| format!("| {:.0} ms | {:.0}×", 1e3 * theirs, theirs / ours));
        println!("| {name} | {:.0} ms | {megabytes:.0} MB {theirs} |", 1e3 * ours);
    }
}

/// The seconds in which a database's own loader puts the rows of `source` into the emptied `target`.
fn loader_seconds(backend: Backend, source: &Database, target: &Database) -> f64 {
    let rows = source.path("rows");
    let rows = rows.to_str().unwrap();
    target.output(&["import", source.path("first.csv").to_str().unwrap(), "--stable", "herd"]);
    let shell = |database: &Database, script: &[&str]| match backend {
        Backend::Sqlite => {
            run(Command::new("sqlite3").arg("-bail").arg(database.path("test.db")).args(script))
        }
        Backend::Postgres => run(Command::new("psql")
            .args([&database.url, "-Atq", "-v", "ON_ERROR_STOP=1"])
            .args(script.iter().flat_map(|statement| ["-c", statement]))),
    };
    let stable = shell(
        source,
        &[if backend == Backend::Sqlite {
            "SELECT quote(id) FROM stables"
        } else {
            "SELECT quote_literal(id) FROM stables"
        }],
    );
    shell(
        target,
        &[
            "DELETE FROM animals",
            "DELETE FROM imports",
            "DELETE FROM stable_revisions",
            &format!("UPDATE stables SET id = {stable}"),
        ],
    );
    if backend == Backend::Postgres {
        shell(source, &[&format!("\\copy animals TO '{rows}'")]);
        return seconds(|| drop(shell(target, &[&format!("\\copy animals FROM '{rows}'")])));
    }
    // `.import` reads only text, so it cannot fill a table with blobs and NULLs. This copy of rows that
    // are parsed already does less than it would.
    let attach = format!("ATTACH '{}' AS source", source.path("test.db").display());
    let copy = "INSERT INTO animals SELECT * FROM source.animals WHERE TRUE";
    seconds(|| {
        drop(shell(target, &[&attach, "PRAGMA foreign_keys = ON", "PRAGMA cache_size = -65536", copy]))
    })
}

fn check_inbreeding(server: &Server) {
    for row in reference_rows("pedigree/expected/generated_wide1m.inbreeding_sample.csv") {
        let ours =
            server.animal(&format!("herd/{}", row["id"]), "inbreeding").at("inbreeding").as_f64().unwrap();
        assert!((ours - row["inbreeding"].parse::<f64>().unwrap()).abs() < 1e-12);
    }
}

fn herds(backend: Backend, name: &str) {
    let sizes = [500, 50_000];
    let [(small, _), (large, import)] = sizes.map(|size| {
        let database = Database::new(backend);
        std::fs::write(database.path("herd.csv"), herd(20, size, Some(size / 100))).unwrap();
        let import = seconds(|| drop(database.output(&["import", "herd.csv", "--stable", "herd"])));
        (database, import)
    });
    std::fs::write(large.path("first.csv"), herd(1, 2, None)).unwrap();
    let loader = loader_seconds(backend, &large, &Database::new(backend));
    println!("\n{name}: import {import:.1} s, loader {loader:.1} s, ratio {:.2}\n", import / loader);

    let servers = [small.serve(), large.serve()];
    check_inbreeding(&servers[1]);
    let tree = (0..5).fold("tag".to_owned(), |inner, _| format!("tag sire {{ {inner} }} dam {{ {inner} }}"));
    let of_animal = |fields: String| {
        move |server: &Server, animal: usize| drop(server.animal(&format!("herd/{animal}"), &fields))
    };
    let kinship =
        |server: &Server, male: usize| {
            drop(server.ask(&format!(
                r#"{{ kinship(a: "herd/{male}", b: "herd/{}") {{ coefficient }} }}"#,
                male + 1
            )))
        };
    let birth = |server: &Server, male: usize| {
        server.change(
            "birthRecord",
            json!({ "base": format!("herd/{}", male + 1), "mate": format!("herd/{male}") }),
            "",
        );
    };
    let page = |server: &Server, _| {
        drop(server.ask(r#"{ stable(id: "herd") { animals(first: 50, orderBy: INBREEDING, descending: true) { nodes { tag } } } }"#))
    };
    let mates = of_animal("mates(first: 10) { nodes { animal { tag } } }".into());
    let both = |server: &Server, male: usize| {
        birth(server, male);
        mates(server, male);
    };
    let diversity = |server: &Server, _| {
        drop(server.ask(r#"{ stable(id: "herd") { herd { diversity { geneDiversity effectiveSize } founders(first: 10) { nodes { share } } } } }"#))
    };
    type Question<'a> = (&'a str, usize, &'a dyn Fn(&Server, usize));
    let questions: [Question<'_>; 11] = [
        ("Five-generation pedigree", 201, &of_animal(tree)),
        ("Inbreeding", 201, &of_animal("inbreeding".into())),
        ("Inbreeding to five generations", 201, &of_animal("inbreeding(generations: 5)".into())),
        ("The 50 most inbred", 201, &page),
        ("Kinship, first call", 1, &kinship),
        ("Kinship, second call", 1, &kinship),
        ("Kinship", 21, &kinship),
        ("Birth", 21, &birth),
        ("Mates", 21, &mates),
        ("Diversity and founders", 5, &diversity),
        ("Birth, then mates", 11, &both),
    ];
    println!("| {name} | 10,000 | 1,000,000 | Ratio |\n|---|---|---|---|");
    for (question, runs, ask) in questions {
        // In turns, and each time about another male of the last generation.
        let once =
            |run: usize| [0, 1].map(|at| seconds(|| ask(&servers[at], 19 * sizes[at] + 1 + 2 * run))).into();
        let (small, large) = (0..runs).map(once).unzip::<f64, f64, _, _>();
        let [small, large] = [small, large].map(|times| 1e3 * median(times));
        println!("| {question} | {small:.1} ms | {large:.1} ms | {:.2} |", large / small);
    }
}

/// It reads the matrix of the sires and then the dams, and prints its median seconds and its least sum.
const SCIPY: &str = "import sys, time, numpy
from scipy.optimize import linear_sum_assignment
sires, most = int(sys.argv[2]), int(sys.argv[3])
costs = numpy.repeat(numpy.genfromtxt(sys.argv[1], delimiter=',')[sires:, :sires], most, axis=1)
times = []
for _ in range(5):
    start = time.perf_counter()
    rows, columns = linear_sum_assignment(costs)
    times.append(time.perf_counter() - start)
print(sorted(times)[2], costs[rows, columns].sum())";

fn pairings() {
    const SIRES: usize = 200;
    const DAMS: usize = 2_000;
    let database = Database::new(Backend::Sqlite);
    std::fs::write(database.path("herd.csv"), herd(20, 5_000, Some(50))).unwrap();
    database.output(&["import", "herd.csv", "--stable", "herd"]);
    // The last generation has males and females in turn.
    let [sires, dams] =
        [(SIRES, 0), (DAMS, 1)].map(|(count, sex)| Vec::from_iter((0..count).map(|at| 2 * at + sex)));
    let matrix = database.output(&["herd", "kinships", "--stable", "herd", "--born-from", "19"]);
    let lines = Vec::from_iter(matrix.lines().skip(1));
    let row = |&animal: &usize| {
        let cells = Vec::from_iter(lines[animal].split(',').skip(1));
        Vec::from_iter(sires.iter().map(|&sire| cells[sire])).join(",") + "\n"
    };
    std::fs::write(database.path("costs.csv"), String::from_iter(sires.iter().chain(&dams).map(row)))
        .unwrap();
    let [sires, dams] = [&sires, &dams]
        .map(|animals| json!(Vec::from_iter(animals.iter().map(|at| (95_001 + at).to_string()))));
    let server = database.serve();
    println!("| Most dams a sire | broodbook | scipy | Ratio |\n|---|---|---|---|");
    for most in [10, 12, 20] {
        let query = format!(
            r#"{{ stable(id: "herd") {{ herd {{ pairings(input: {{ sires: {sires}, dams: {dams}, maxPerSire: {most} }}) {{ meanInbreeding pairs {{ sire {{ tag }} dam {{ tag }} }} }} }} }} }}"#
        );
        let sum = DAMS as f64 * server.ask(&query).at("herd.pairings.meanInbreeding").as_f64().unwrap();
        let ours = median((0..5).map(|_| seconds(|| drop(server.ask(&query)))).collect());
        let report = run(Command::new("python3")
            .args(["-c", SCIPY])
            .arg(database.path("costs.csv"))
            .args([SIRES, most].map(|number| number.to_string())));
        let [theirs, least] =
            [0, 1].map(|at| report.split_whitespace().nth(at).unwrap().parse::<f64>().unwrap());
        assert!((sum - least).abs() < 1e-9, "{sum} is not {least}");
        println!("| {most} | {:.0} ms | {:.0} ms | {:.1}× |", 1e3 * ours, 1e3 * theirs, theirs / ours);
    }
}

fn main() {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let is_chosen = |part: &str| chosen.is_empty() || chosen.iter().any(|name| name == part);
    if is_chosen("inbreeding") {
        inbreeding();
    }
    if is_chosen("pairings") {
        pairings();
    }
    if is_chosen("herds") {
        herds(Backend::Sqlite, "SQLite");
        postgres_url().into_iter().for_each(|_| herds(Backend::Postgres, "Postgres"));
    }
}
