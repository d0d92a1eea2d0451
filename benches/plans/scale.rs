//! Generated games of growing size.

use std::fmt::Write;
use std::time::Instant;

use serde_json::json;
use support::{Backend, Database, Server};

use crate::timing::median;
use crate::{ANSWER, dice, most, timed};

/// A game shaped like DWM2: four rules a species, a rule for each pair of families, and half of
/// the species wild. Each is bred from earlier ones, so the last are the dearest.
fn generated_game(species: usize, families: usize, below: &mut impl FnMut(usize) -> usize) -> String {
    let mut text = "name = 'Generated'\nhabitats = ['Wild']\nbirth.min_level = 10\n".to_owned();
    (0..families).for_each(|family| writeln!(text, "families.f{family} = {{}}").unwrap());
    let mut rules = vec![Vec::new(); species];
    for (base, mate) in (0..families * families)
        .map(|pair| (pair / families, pair % families))
        .filter(|pair| pair.0 != pair.1)
    {
        rules[below(species / 2)].push(format!("{{ base = 'family:f{base}', mate = 'family:f{mate}' }}"));
    }
    let mut written = std::collections::HashSet::new();
    for rule in 0..4 * species {
        let offspring = species / 4 + rule % (species - species / 4);
        // Parents come from just before their child, which makes long chains.
        let mut sides = [(); 2].map(|()| format!("s{}", offspring - 1 - below(species / 8)));
        if offspring < 3 * species / 4 && below(3) == 0 {
            sides[below(2)] = format!("family:f{}", below(families));
        }
        let gate = if below(100) == 0 { 4 } else { 0 };
        if written.insert(sides.clone()) {
            rules[offspring]
                .push(format!("{{ base = '{}', mate = '{}', min_plus = {gate} }}", sides[0], sides[1]));
        }
    }
    for (number, rules) in rules.iter().enumerate() {
        let found_in = if number < species / 2 { "'Wild'" } else { "" };
        let family = number % families;
        writeln!(
            text,
            "[species.s{number}]\nfamily = 'f{family}'\nfound_in = [{found_in}]\nbred_from = [{}]",
            rules.join(", ")
        )
        .unwrap();
    }
    text
}

pub fn peak_megabytes(server: &Server) -> String {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap_or_default();
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kilobytes.map_or("unknown".into(), |kilobytes| format!("{:.0} MB", kilobytes * 1024.0 / 1e6))
}

pub fn run() {
    println!(
        "| Species | Families | First request | Plan, median | slowest | Dearest plan | Proven | Peak memory |\n|---|---|---|---|---|---|---|---|"
    );
    for (species, families) in [(750, 11), (1500, 11), (3000, 11), (3000, 100), (6000, 11)] {
        let mut below = dice();
        let database = Database::new(Backend::Sqlite);
        database.import("big", generated_game(species, families, &mut below));
        let server = database.serve();
        let started = Instant::now();
        server.plan(json!({ "target": "s0", "game": "big" }), ANSWER);
        let first = started.elapsed().as_secs_f64();
        server.change("stableCreate", json!({ "name": "s", "game": "big" }), "");
        let animal = |_| {
            let sex = ["MALE", "FEMALE"][below(2)];
            json!({ "species": format!("s{}", below(species * 3 / 4)), "sex": sex, "level": 10 + below(10), "plus": below(7) })
        };
        server.add("s", (0..300).map(animal).collect());
        let target =
            |number| json!({ "target": format!("s{}", species - 1 - number * species / 40), "stable": "s" });
        let runs: Vec<_> = (0..20).map(|number| timed(&server, &target(number))).collect();
        println!(
            "| {species} | {families} | {:.0} ms | {:.0} ms | {:.0} ms | {} | {} of 20 | {} |",
            1e3 * first,
            1e3 * median(runs.iter().map(|run| run.0).collect()),
            1e3 * most(runs.iter().map(|run| run.0)),
            most(runs.iter().filter_map(|run| run.1.as_f64())),
            runs.iter().filter(|run| run.2).count(),
            peak_megabytes(&server),
        );
    }
}
