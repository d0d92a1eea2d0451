//! The reference cases, beside the reference solvers.

use serde_json::Value;
use support::{
    Backend, Database, effort_cases, effort_input, game_cases, game_input, plan_cases, plan_input,
    reference_data,
};

use crate::timing::median;
use crate::{most, reference, timed};

/// `kinds`, `ours` and `theirs` have an item for each case. The table has a row for each kind.
pub fn print_table(kinds: &[&str], ours: &[f64], theirs: &[f64]) {
    println!(
        "| Cases | Count | broodbook, median | slowest | Reference, median | Median ratio | Least ratio |\n|---|---|---|---|---|---|---|"
    );
    for kind in std::collections::BTreeSet::from_iter(kinds) {
        let chosen: Vec<usize> = (0..kinds.len()).filter(|&case| kinds[case] == *kind).collect();
        let each = |value: &dyn Fn(usize) -> f64| chosen.iter().map(|&case| value(case)).collect::<Vec<_>>();
        println!(
            "| {kind} | {} | {:.1} ms | {:.0} ms | {:.1} ms | {:.1}× | {:.1}× |",
            chosen.len(),
            1e3 * median(each(&|case| ours[case])),
            1e3 * most(chosen.iter().map(|&case| ours[case])),
            1e3 * median(each(&|case| theirs[case])),
            median(each(&|case| theirs[case] / ours[case])),
            1.0 / most(chosen.iter().map(|&case| ours[case] / theirs[case])),
        );
    }
}

pub fn by_steps() {
    if reference_data().is_none() {
        return println!("cases: skipped, because BROODBOOK_REFERENCE_DATA is not set");
    }
    let database = Database::new(Backend::Sqlite);
    let server = database.serve();
    let cases = plan_cases();
    let time_case = |(number, case): (usize, &Value)| {
        let (seconds, cost, is_proven) =
            timed(&server, &plan_input(&server, case, &format!("case {number}")));
        assert!(
            case["kind"] == "open" || is_proven && cost.as_f64() == case["cost"].as_f64(),
            "case {number}"
        );
        seconds
    };
    let ours: Vec<f64> = cases.iter().enumerate().map(time_case).collect();
    let kinds = Vec::from_iter(cases.iter().map(|case| case["kind"].as_str().unwrap()));
    print_table(&kinds, &ours, &reference::BY_STEPS.time(&database, &cases));
}

pub fn by_effort() {
    if reference_data().is_none() {
        return println!("effort: skipped, because BROODBOOK_REFERENCE_DATA is not set");
    }
    let database = Database::new(Backend::Sqlite);
    let server = database.serve();
    let cases = effort_cases();
    let time_case = |(number, case): (usize, &Value)| {
        let (seconds, effort, is_proven) =
            timed(&server, &effort_input(&server, case, &format!("case {number}")));
        let is_low_enough = case["effort"]
            .as_f64()
            .is_none_or(|least| effort.as_f64().is_some_and(|own| own <= least + 1e-6));
        assert!(is_low_enough && (is_proven || case["open"] == true), "case {number}");
        seconds
    };
    let ours: Vec<f64> = cases.iter().enumerate().map(time_case).collect();
    let kind = |case: &Value| match case["effort"].as_f64() {
        _ if case["open"] == true => "open",
        // The reference answers this before it builds its model.
        Some(0.0) => "owned already",
        _ => "solved",
    };
    let kinds = Vec::from_iter(cases.iter().map(kind));
    print_table(&kinds, &ours, &reference::BY_EFFORT.time(&database, &cases));
}

pub fn with_offers() {
    if reference_data().is_none() {
        return println!("offers: skipped, because BROODBOOK_REFERENCE_DATA is not set");
    }
    let database = Database::new(Backend::Sqlite);
    let server = database.serve();
    let cases = game_cases("dqm3");
    let time_case = |(number, case): (usize, &Value)| {
        let (seconds, cost, is_proven) =
            timed(&server, &game_input(&server, "dqm3", case, &format!("case {number}")));
        assert!(is_proven && cost.as_f64() == case["cost"].as_f64(), "case {number}");
        seconds
    };
    let ours: Vec<f64> = cases.iter().enumerate().map(time_case).collect();
    let theirs = reference::time_file("dqm3/reference/dqm3.py", &database, &cases);
    let kinds =
        Vec::from_iter(cases.iter().map(|case| if case["cost"].is_null() { "no plan" } else { "a plan" }));
    print_table(&[kinds, vec!["all"; cases.len()]].concat(), &ours.repeat(2), &theirs.repeat(2));
}
