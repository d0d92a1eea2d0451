//! Palworld's cases beside the reference, the requests that palcalc was timed on, and a large box.

use std::time::Instant;

use serde_json::{Value, json};
use support::{Backend, Database, Json, Server, all, game_cases, game_input, reference_data, reference_rows};

use crate::cases::print_table;
use crate::scale::peak_megabytes;
use crate::timing::median;
use crate::{dice, most, reference};

const ANSWER: &str = "plans { cost lowerBound optimal noTreeIsCheaper steps { base { key } mate { key } offspring { species { name } } } } unreachable { proven }";
const LARGE_BOX: usize = 3_000;

/// The median seconds of three requests, and the plan, which is null if there is none.
fn timed(server: &Server, input: &Value) -> (f64, Value) {
    let mut answer = Value::Null;
    let seconds = [(); 3].map(|()| {
        let started = Instant::now();
        answer = server.plan(input.clone(), ANSWER);
        started.elapsed().as_secs_f64()
    });
    assert!(
        answer["plans"][0]["noTreeIsCheaper"] == true || answer["unreachable"]["proven"] == true,
        "{input}"
    );
    (median(seconds.into()), answer["plans"][0].clone())
}

fn cases(database: &Database, server: &Server) {
    let cases = game_cases("palworld");
    let run = |(number, case): (usize, &Value)| {
        timed(server, &game_input(server, "palworld", case, &format!("case {number}")))
    };
    let (ours, plans): (Vec<f64>, Vec<Value>) = cases.iter().enumerate().map(run).unzip();
    let kind = |case: &Value| {
        ["no passive", "1 or 2 passives", "1 or 2 passives", "3 or 4 passives", "3 or 4 passives"]
            [all(&case["skills"]).len()]
    };
    print_table(
        &Vec::from_iter(cases.iter().map(kind)),
        &ours,
        &reference::time_file("palworld/reference/cheapest_tree.py", database, &cases),
    );

    println!("Peak memory: {}\n", peak_megabytes(server));
    println!("| Time limit | Plans | Beat the tree | By at most | Optimal | Median bound, of the tree |");
    println!("|---|---|---|---|---|---|");
    print_sharing("2 s", &cases, &plans);
    let patiently = |(number, case): (usize, &Value)| {
        let mut input = game_input(server, "palworld", case, &format!("patient case {number}"));
        input["timeLimitMs"] = 5_000.into();
        server.plan(input, ANSWER)["plans"][0].clone()
    };
    print_sharing("5 s", &cases, &Vec::from_iter(cases.iter().enumerate().map(patiently)));
    println!();
}

fn print_sharing(label: &str, cases: &[Value], plans: &[Value]) {
    let shares = |of: &str| {
        let share = |(case, plan): (&Value, &Value)| Some(plan[of].as_f64()? / case["tree_cost"].as_f64()?);
        Vec::from_iter(cases.iter().zip(plans).filter_map(share))
    };
    let costs = shares("cost");
    assert!(most(costs.iter().copied()) < 1.0 + 1e-9);
    let savings = costs.iter().map(|share| 100.0 * (1.0 - share).max(0.0));
    println!(
        "| {label} | {} | {} | {:.1}% | {} | {:.0}% |",
        costs.len(),
        savings.clone().filter(|&saving| saving > 1e-6).count(),
        most(savings),
        plans.iter().filter(|plan| plan["optimal"] == true).count(),
        100.0 * median(shares("lowerBound")),
    );
}

fn beside_palcalc(database: &Database, server: &Server) {
    let roster = reference_data().unwrap().join("palworld/sample-roster.tsv");
    database.output(&["import", roster.to_str().unwrap(), "--stable", "roster", "--game", "palworld"]);
    println!(
        "| Target | Passives | Others | palcalc's eggs | seconds | broodbook's eggs | time |\n|---|---|---|---|---|---|---|"
    );
    for row in reference_rows("palworld/peer-plans.tsv") {
        let skills = Vec::from_iter(row["wanted"].split(','));
        let others: u8 = row["max_unwanted_bred"].parse().unwrap();
        let (seconds, plan) = timed(
            server,
            &json!({ "target": row["target"], "stable": "roster", "habitats": [], "skills": skills, "maxOtherSkills": others }),
        );
        println!(
            "| {} | {} | {others} | {} | {} | {:.1} | {:.0} ms |",
            row["target"],
            skills.len(),
            row["eggs"],
            row["seconds"],
            plan["cost"].as_f64().unwrap(),
            1e3 * seconds
        );
    }
}

/// Its pals are of any wild species, each with up to four passives at random.
fn large_box(server: &Server) {
    let game = server.ask(r#"{ game(slug: "palworld") { species { nodes { name foundIn { note } } } skills { nodes { name weight } } } }"#);
    let species = Vec::from_iter(
        all(&game.at("species.nodes")).into_iter().filter(|species| species["foundIn"] != json!([])),
    );
    let passives =
        Vec::from_iter(all(&game.at("skills.nodes")).into_iter().filter(|skill| skill["weight"] != 0));
    let mut below = dice();
    let mut pal = |count: usize| {
        let first = below(passives.len());
        let stride = 1 + below(passives.len() / 4);
        let skills = Vec::from_iter(
            (0..count).map(|next| &passives[(first + next * stride) % passives.len()]["name"]),
        );
        let sex = ["MALE", "FEMALE"][below(2)];
        json!({ "species": species[below(species.len())]["name"], "sex": sex, "skills": skills, "stats": { "hp": below(101), "atk": below(101), "def": below(101) } })
    };
    server.change("stableCreate", json!({ "name": "large", "game": "palworld" }), "");
    server.add("large", (0..LARGE_BOX).map(|number| pal(number % 5)).collect());
    let wishes = [(); 10].map(|()| pal(4));
    println!(
        "\n| From {LARGE_BOX} pals, to 4 passives | Median | Slowest | Proven | Peak memory |\n|---|---|---|---|---|"
    );
    for (label, stats) in [
        ("and no talent", json!({})),
        ("and 1 talent of 90", json!({ "atk": 90 })),
        ("and 3 talents of 90", json!({ "hp": 90, "atk": 90, "def": 90 })),
    ] {
        let run = |wish: &Value| {
            let input = json!({ "target": wish["species"], "skills": wish["skills"], "minStats": stats, "stable": "large", "habitats": [] });
            let started = Instant::now();
            let answer = server.plan(input, ANSWER);
            (
                started.elapsed().as_secs_f64(),
                answer["plans"][0]["noTreeIsCheaper"] == true || answer["unreachable"]["proven"] == true,
            )
        };
        let runs = wishes.each_ref().map(run);
        let seconds = runs.map(|(seconds, _)| seconds);
        let proven = runs.iter().filter(|(_, is_proven)| *is_proven).count();
        println!(
            "| {label} | {:.0} ms | {:.0} ms | {proven} of {} | {} |",
            1e3 * median(seconds.into()),
            1e3 * most(seconds.into_iter()),
            runs.len(),
            peak_megabytes(server)
        );
    }
}

pub fn run() {
    if reference_data().is_none() {
        return println!("eggs: skipped, because BROODBOOK_REFERENCE_DATA is not set");
    }
    let database = Database::new(Backend::Sqlite);
    let server = database.serve();
    cases(&database, &server);
    beside_palcalc(&database, &server);
    large_box(&server);
}
