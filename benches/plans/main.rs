//! Times plans through the real server on loopback. `docs/benchmarks.md` has the method and figures.
//!
//! `cargo bench --bench plans -- NAME` runs one part: `cases`, `effort`, `offers`, `eggs`, `hard` or `scale`.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod cases;
mod eggs;
mod hard;
mod reference;
mod scale;
#[expect(dead_code, reason = "other benchmarks use the rest")]
#[path = "../timing/mod.rs"]
mod timing;

use std::time::Instant;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::Value;
use support::Server;

use crate::timing::median;

const ANSWER: &str = "plans { cost optimal steps { base { key } mate { key } offspring { species { name } } } } unreachable { proven }";

fn main() {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in [
        ("scale", scale::run as fn()),
        ("cases", cases::by_steps),
        ("effort", cases::by_effort),
        ("offers", cases::with_offers),
        ("eggs", eggs::run),
        ("hard", hard::run),
    ] {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            run();
        }
    }
}

/// The median seconds of three requests, and whether the answer is proven.
fn timed(server: &Server, input: &Value) -> (f64, Value, bool) {
    let mut answer = Value::Null;
    let seconds = [(); 3].map(|()| {
        let started = Instant::now();
        answer = server.plan(input.clone(), ANSWER);
        started.elapsed().as_secs_f64()
    });
    let is_proven = answer["plans"][0]["optimal"] == true || answer["unreachable"]["proven"] == true;
    (median(seconds.into()), answer["plans"][0]["cost"].clone(), is_proven)
}

fn most(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

/// Gives numbers below an end, the same in every run.
fn dice() -> impl FnMut(usize) -> usize {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    move |end| (random.next_u64() % end as u64) as usize
}
