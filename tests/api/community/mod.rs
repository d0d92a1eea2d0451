//! One server that many share: accounts, proposals, and what programs use.

mod accounts;
mod caching;
mod delegation;
mod files;
mod proposals;
mod subscriptions;

use support::{Caller, Database, Server};

use crate::{BOTH, Group, SQLITE};

pub const GROUPS: &[Group] = &[
    ("community::accounts", accounts::TESTS, BOTH),
    ("community::caching", caching::TESTS, BOTH),
    ("community::delegation", delegation::TESTS, BOTH),
    ("community::files", files::TESTS, SQLITE),
    ("community::proposals", proposals::TESTS, BOTH),
    ("community::subscriptions", subscriptions::TESTS, BOTH),
];

/// A member, a curator and an admin.
fn cast(database: &Database, server: &Server) -> [Caller; 3] {
    [("mia", "member"), ("cleo", "curator"), ("ada", "admin")]
        .map(|(name, role)| server.with_token(&database.token(name, role)))
}

fn serve_with(database: &Database, options: &[&str]) -> Server {
    Server::start(database, &[&["--listen", "127.0.0.1:0"], options].concat(), "error")
}
