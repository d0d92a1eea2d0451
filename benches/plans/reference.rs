//! The reference solvers, which are Python programs that come with the reference data.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};
use support::{Database, reference_data};

#[derive(Clone, Copy)]
pub struct Solver {
    script: &'static str,
    /// A case that takes it longer is counted as taking this long.
    patience: Duration,
    /// Its own time for a case, if a line of its output has that.
    seconds_in: fn(&str) -> Option<f64>,
}

pub const BY_STEPS: Solver = Solver {
    script: "dwm2/reference/optimum.py",
    patience: Duration::from_secs(10),
    seconds_in: |line| line.split('\t').nth(3)?.parse().ok(),
};

pub const BY_EFFORT: Solver = Solver {
    script: "dwm2/reference/effort.py",
    patience: Duration::from_secs(60),
    seconds_in: seconds_in_json,
};

fn seconds_in_json(line: &str) -> Option<f64> {
    serde_json::from_str::<Value>(line).ok()?["seconds"].as_f64()
}

/// The seconds of each case by the clock of a solver that takes a whole file. It does the first case twice, so that
/// its start-up and compilation are not counted.
pub fn time_file(script: &str, database: &Database, cases: &[Value]) -> Vec<f64> {
    let file = database.path("cases.jsonl");
    std::fs::write(&file, String::from_iter(cases[..1].iter().chain(cases).map(|case| format!("{case}\n"))))
        .unwrap();
    let output = python(script, database).arg(file).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "the reference needs numba and scipy");
    String::from_utf8(output.stdout).unwrap().lines().skip(1).filter_map(seconds_in_json).collect()
}

fn python(script: &str, database: &Database) -> Command {
    let mut command = Command::new("python3");
    command.arg(reference_data().unwrap().join(script));
    command.env("NUMBA_CACHE_DIR", database.path("numba")).env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

impl Solver {
    /// The seconds of each case, by the solver's own clock.
    pub fn time(self, database: &Database, cases: &[Value]) -> Vec<f64> {
        let mut running = None;
        let time_case = |case: &Value| {
            let run = running.get_or_insert_with(|| Run::start(self, database));
            run.seconds(self, case).unwrap_or_else(|| {
                running = None;
                self.patience.as_secs_f64()
            })
        };
        cases.iter().map(time_case).collect()
    }
}

/// A solver's process, which is fed one case at a time.
struct Run {
    process: Child,
    lines: Receiver<String>,
}

impl Run {
    fn start(solver: Solver, database: &Database) -> Self {
        let mut process = python(solver.script, database)
            .arg("/dev/stdin")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, lines) = channel();
        let stdout = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        let mut run = Self { process, lines };
        // Its start-up and compilation are not counted.
        run.send(
            &json!({ "kind": "warm-up", "target": "RainHawk", "worlds": null, "stable": [], "meat": 210 }),
        );
        run.lines.recv().expect("the reference needs numba and scipy");
        run
    }

    fn send(&mut self, case: &Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{case}").unwrap();
    }

    fn seconds(&mut self, solver: Solver, case: &Value) -> Option<f64> {
        self.send(case);
        loop {
            match self.lines.recv_timeout(solver.patience) {
                Err(RecvTimeoutError::Timeout) => return None,
                line => {
                    if let Some(seconds) = (solver.seconds_in)(&line.unwrap()) {
                        return Some(seconds);
                    }
                }
            }
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
