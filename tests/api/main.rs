//! Tests of the real binary, through HTTP and the command line.
//!
//! Each runs on SQLite, and on Postgres if `BROODBOOK_TEST_POSTGRES` has a database's URL. Those in
//! `reference…` need the folder that `BROODBOOK_REFERENCE_DATA` names.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use libtest_mimic::{Arguments, Trial};
use support::{Backend, Database, postgres_url, reference_data};

type Test = (&'static str, fn(&Database));
/// The prefix of some tests' names, the tests, and the databases that they run on.
type Group = (&'static str, &'static [Test], &'static [Backend]);

const BOTH: &[Backend] = &[Backend::Sqlite, Backend::Postgres];
const SQLITE: &[Backend] = &[Backend::Sqlite];
const POSTGRES: &[Backend] = &[Backend::Postgres];

/// Lists a module's tests. One that is left out is dead code, which the build reports.
macro_rules! tests {
    ($($(#[$condition:meta])* $name:ident),* $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$($(#[$condition])* (stringify!($name), $name)),*];
    };
}

mod animals;
mod births;
mod cli;
mod community;
mod discord;
mod editing;
mod fortress;
mod games;
mod http;
mod kinship;
mod lineage;
mod mechanics;
mod modding;
mod plans;
mod reference;
mod release;
mod saves;
mod server;
mod stables;
mod story;
mod studbooks;
mod sync;

const GROUPS: &[Group] = &[
    ("animals", animals::TESTS, BOTH),
    ("births", births::TESTS, BOTH),
    ("cli", cli::TESTS, BOTH),
    ("editing", editing::TESTS, BOTH),
    ("fortress", fortress::TESTS, BOTH),
    ("games", games::TESTS, BOTH),
    ("keeping", studbooks::keeping::TESTS, BOTH),
    ("kinship", kinship::TESTS, BOTH),
    ("lineage", lineage::TESTS, BOTH),
    ("modding", modding::TESTS, BOTH),
    ("saves", saves::TESTS, BOTH),
    ("stables", stables::TESTS, BOTH),
    ("story", story::TESTS, BOTH),
    ("studbooks", studbooks::TESTS, BOTH),
];

fn main() {
    let groups = [
        GROUPS,
        community::GROUPS,
        discord::GROUPS,
        http::GROUPS,
        mechanics::GROUPS,
        plans::GROUPS,
        reference::GROUPS,
        release::GROUPS,
        server::GROUPS,
        sync::GROUPS,
    ]
    .concat();
    let mut trials = Vec::new();
    for (module, tests, backends) in groups {
        for (&(name, test), &backend) in
            tests.iter().flat_map(|test| backends.iter().map(move |backend| (test, backend)))
        {
            let is_postgres = backend == Backend::Postgres;
            let is_ignored = is_postgres && postgres_url().is_none()
                || module.starts_with("reference") && reference_data().is_none()
                || module == "nginx" && std::process::Command::new("nginx").arg("-v").output().is_err()
                || module == "pgbouncer"
                    && std::process::Command::new("pgbouncer").arg("-V").output().is_err()
                || module == "restart" && server::outages::postgres_switch().is_none();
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
