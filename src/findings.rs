//! What is wrong or doubtful in a file, kept short enough to read.

use std::fmt::Display;

use indexmap::IndexMap;

use crate::model::Fault;

const MAX_FAULTS: usize = 100;
const EXAMPLES: usize = 3;

#[derive(Debug, Default)]
pub struct Findings {
    faults: Vec<Fault>,
    unlisted_faults: usize,
    /// For each kind, how often it was met, and the first places.
    warnings: IndexMap<String, (usize, Vec<String>)>,
}

impl Findings {
    /// Line 0 is the file as a whole.
    pub fn fault(&mut self, line: usize, message: impl Display) {
        if self.faults.len() < MAX_FAULTS {
            self.faults.push(Fault { line, message: message.to_string() });
        } else {
            self.unlisted_faults += 1;
        }
    }

    /// Warnings of one `kind` are counted, and become one line with a few examples.
    pub fn warn(&mut self, kind: &str, example: impl FnOnce() -> String) {
        let position = self.warnings.get_index_of(kind);
        let position = position.unwrap_or_else(|| self.warnings.insert_full(kind.into(), (0, Vec::new())).0);
        let (count, examples) = &mut self.warnings[position];
        *count += 1;
        examples.extend((examples.len() < EXAMPLES).then(example));
    }

    /// Whether further faults would only be counted.
    pub fn is_full(&self) -> bool {
        self.unlisted_faults > 0
    }

    pub fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }

    /// In the order of their lines.
    pub fn faults(&self) -> Vec<Fault> {
        let mut faults = self.faults.clone();
        faults.sort_by_key(|fault| fault.line);
        let more =
            || Fault { line: 0, message: format!("and at least {} more faults", self.unlisted_faults) };
        faults.extend((self.unlisted_faults > 0).then(more));
        faults
    }

    pub fn warnings(&self) -> Vec<String> {
        let line = |(kind, (count, examples)): (&String, &(usize, Vec<String>))| {
            let more = if *count > examples.len() { "; …" } else { "" };
            format!("{kind} ({count}): {}{more}", examples.join("; "))
        };
        self.warnings.iter().map(line).collect()
    }
}
