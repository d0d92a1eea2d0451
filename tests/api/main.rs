//! Tests of the real binary, through HTTP and the command line.
//!
//! Each runs on SQLite, and on Postgres if `BROODBOOK_TEST_POSTGRES` has a database's URL. Those in
//! `reference…` need the folder that `BROODBOOK_REFERENCE_DATA` names.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use libtest_mimic::{Arguments, Trial};

use crate::support::{Backend, Database, postgres_url, reference_data};

type Test = (&'static str, fn(&Database));

/// Lists a module's tests. One that is left out is dead code, which the build reports.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$((stringify!($name), $name)),*];
    };
}

mod access;
mod animals;
mod backups;
mod births;
mod cli;
mod discord;
mod durability;
mod editing;
mod fortress;
mod games;
mod http;
mod kinship;
mod limits;
mod lineage;
mod outages;
mod pictures;
mod plans;
mod reference;
mod reference_pedigrees;
mod reference_raws;
mod roles;
mod saved_plans;
mod schema;
mod stables;
mod story;
mod studbooks;
mod support;
mod sync_games;
mod sync_laws;
mod sync_stables;
mod upgrade;

fn main() {
    let (both, sqlite) = (&[Backend::Sqlite, Backend::Postgres][..], &[Backend::Sqlite][..]);
    let modules = [
        ("access", access::TESTS, both),
        ("animals", animals::TESTS, both),
        ("backups", backups::TESTS, both),
        ("births", births::TESTS, both),
        ("cli", cli::TESTS, both),
        ("durability", durability::TESTS, both),
        ("editing", editing::TESTS, both),
        ("discord::commands", discord::commands::TESTS, both),
        ("discord::delivery", discord::delivery::TESTS, sqlite),
        ("discord::members", discord::members::TESTS, both),
        ("discord::plans", discord::plans::TESTS, both),
        ("discord::transports", discord::transports::TESTS, sqlite),
        ("fortress", fortress::TESTS, both),
        ("games", games::TESTS, both),
        ("http", http::TESTS, sqlite),
        ("kinship", kinship::TESTS, both),
        ("limits", limits::TESTS, sqlite),
        ("lineage", lineage::TESTS, both),
        ("outages", outages::FULL_DISK_TESTS, sqlite),
        ("restart", outages::TESTS, &[Backend::Postgres]),
        ("pictures", pictures::TESTS, both),
        ("plans", plans::TESTS, both),
        ("reference", reference::TESTS, both),
        ("reference_pedigrees", reference_pedigrees::TESTS, both),
        ("reference_raws", reference_raws::TESTS, both),
        ("roles", roles::TESTS, both),
        ("saved_plans", saved_plans::TESTS, both),
        ("schema", schema::TESTS, sqlite),
        ("stables", stables::TESTS, both),
        ("story", story::TESTS, both),
        ("studbooks", studbooks::TESTS, both),
        ("sync_games", sync_games::TESTS, both),
        ("sync_laws", sync_laws::TESTS, both),
        ("sync_stables", sync_stables::TESTS, both),
        ("upgrade", upgrade::TESTS, both),
    ];
    let mut trials = Vec::new();
    for (module, tests, backends) in modules {
        for (&(name, test), &backend) in
            tests.iter().flat_map(|test| backends.iter().map(move |backend| (test, backend)))
        {
            let is_postgres = backend == Backend::Postgres;
            let is_ignored = is_postgres && postgres_url().is_none()
                || module.starts_with("reference") && reference_data().is_none()
                || module == "restart" && outages::postgres_switch().is_none();
            let name = format!("{module}::{name}::{}", if is_postgres { "postgres" } else { "sqlite" });
            let run = move || {
                test(&Database::new(backend));
                Ok(())
            };
            trials.push(Trial::test(name, run).with_ignored_flag(is_ignored));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
