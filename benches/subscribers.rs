//! Times how long a change takes to reach 1,000 subscribers, beside the same clients each asking for it once.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod timing;

use std::time::Instant;

use serde_json::json;
use support::{Backend, Caller, Database, Json, Server, Socket, postgres_url};

use crate::timing::{median, seconds};

const SUBSCRIBERS: usize = 1_000;
const RUNS: usize = 21;
const FIELDS: &str = "revision author note";
/// The connections over which the plain requests go.
const CLIENTS: usize = 8;

fn resident_megabytes(server: &Server) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1e3
}

/// The milliseconds from sending an edit until the last subscriber has it.
fn delay(editor: &Caller, sockets: &mut [Socket], note: String) -> f64 {
    let edit = editor.on_current("dwm2", json!({ "species": "Slime", "about": note, "note": note }));
    let started = Instant::now();
    editor.change("speciesUpdate", edit, "");
    for socket in sockets {
        assert_eq!(socket.receive().text("payload.data.gameChanged.note"), note);
    }
    1e3 * started.elapsed().as_secs_f64()
}

fn asking_once_each(server: &Caller) -> f64 {
    let query = format!("{{ game {{ history(first: 1) {{ nodes {{ {FIELDS} }} }} }} }}");
    let ask = || (0..SUBSCRIBERS / CLIENTS).for_each(|_| drop(server.ask(&query)));
    1e3 * seconds(|| std::thread::scope(|scope| (0..CLIENTS).for_each(|_| drop(scope.spawn(ask)))))
}

fn main() {
    println!(
        "| Database | The edit alone | To all, from the same server | from a replica | All asking once | Ratio | Memory before | with them |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let postgres = postgres_url().map(|_| ("Postgres", Backend::Postgres));
    for (name, backend) in [("SQLite", Backend::Sqlite)].into_iter().chain(postgres) {
        let database = Database::new(backend);
        let [server, replica] = [database.serve(), database.serve()];
        let timed = |editor: &Caller, sockets: &mut [Socket], label: &str| {
            median((0..RUNS).map(|run| delay(editor, sockets, format!("{label} {run}"))).collect())
        };
        let alone = timed(&server, &mut [], "alone");
        let before = resident_megabytes(&server);
        let subscribe = |_| {
            let mut socket = server.socket();
            socket.subscribe("1", &format!(r#"subscription {{ gameChanged(game: "dwm2") {{ {FIELDS} }} }}"#));
            socket
        };
        let mut sockets = Vec::from_iter((0..SUBSCRIBERS).map(subscribe));
        let [near, far] =
            [(&server, "near"), (&replica, "far")].map(|(editor, label)| timed(editor, &mut sockets, label));
        let with = resident_megabytes(&server);
        let asking = median((0..RUNS).map(|_| asking_once_each(&server)).collect());
        println!(
            "| {name} | {alone:.0} ms | {near:.0} ms | {far:.0} ms | {asking:.0} ms | {:.2} | {before:.0} MB | {with:.0} MB |",
            (near - alone) / asking
        );
    }
}
