//! `import --stable`, `export --stable` and `inbreeding`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};

use super::files::{InputEncoding, read_bytes};
use super::{Database, Failure, Outcome, Output, note, print, saves, warn};
use crate::app::{self, Caller, ImportOrder, ImportProgress, ImportReport, inbreeding_of_file};
use crate::domain::formats::battery_save;
use crate::domain::formats::studbook::{self, Column, ImportOption, OptionNames, Options};
use crate::domain::formats::text::Encoding;
use crate::domain::names::{counted, list};

/// An import of fewer animals is over before its progress could be read.
const MIN_ANIMALS_FOR_PROGRESS: usize = 10_000;
/// No line of progress is longer, so this many characters cover the line before.
const PROGRESS_WIDTH: usize = 32;

pub(super) const FLAGS: OptionNames = OptionNames(|option| match option {
    ImportOption::Game(slug) => format!("--game {slug}"),
    _ => format!("--{}", option.name()),
});

#[derive(Clone, Copy, ValueEnum)]
enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Args)]
#[command(next_help_heading = "Reading a pedigree")]
pub struct Reading {
    /// The columns of a file with no header, as in id,dam,sire
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    columns: Vec<String>,
    /// What a heading of your own means, as in Vater=sire
    #[arg(long, value_name = "HEADING=COLUMN")]
    rename: Vec<String>,
    /// A further marker of an unknown parent
    #[arg(long, value_name = "MARKER", allow_hyphen_values = true)]
    unknown: Vec<String>,
    /// A usual marker, such as 0, that is an id in this file
    #[arg(long, value_name = "MARKER", allow_hyphen_values = true)]
    real_id: Vec<String>,
    /// A further status of an animal that has left
    #[arg(long, value_name = "STATUS")]
    gone: Vec<String>,
    /// The number that means male, if no parent shows it
    #[arg(long, value_name = "0|1|2", value_parser = clap::value_parser!(u8).range(0..=2))]
    male_code: Option<u8>,
    /// How to read 01/02/2024, if no other date shows it
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// An animal of no stated sex may be both a sire and a dam
    #[arg(long)]
    hermaphrodites: bool,
    /// The sheet of a workbook [default: the first that holds a pedigree]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl Reading {
    pub(super) fn into_options(self, encoding: Encoding) -> Options {
        let Reading { columns, rename, unknown, real_id, gone, male_code, date_order, hermaphrodites, sheet } =
            self;
        let date_order = date_order.map(|order| match order {
            DateOrder::DayFirst => studbook::DateOrder::DayFirst,
            DateOrder::MonthFirst => studbook::DateOrder::MonthFirst,
        });
        Options {
            vocabulary: None,
            columns,
            rename,
            unknown,
            real_ids: real_id,
            gone,
            male_code,
            date_order,
            hermaphrodites,
            sheet,
            encoding,
        }
    }
}

#[derive(Args)]
pub struct Inbreeding {
    /// A pedigree in CSV, .xlsx or .ods, which needs no database; - is standard input
    #[arg(required_unless_present = "stable")]
    file: Option<PathBuf>,
    /// A stable, in place of a file
    #[arg(long, value_name = "NAME", conflicts_with_all = ["file", "Reading"])]
    stable: Option<String>,
    #[command(flatten)]
    encoding: InputEncoding,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: Reading,
}

/// Puts the file's name before each of its faults.
fn in_file(path: &Path, error: app::Error) -> Failure {
    let app::Error::Refused(mistakes) = &error else { return error.into() };
    let lines = mistakes.iter().flat_map(|mistake| {
        let place = if mistake.field == ["file"] { format!("{}: ", path.display()) } else { String::new() };
        mistake.message.lines().map(move |line| format!("{place}{line}"))
    });
    lines.collect::<Vec<_>>().join("\n").into()
}

impl Inbreeding {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let output = self.output;
        let Some(path) = self.file else {
            let stable = self.stable.unwrap_or_default();
            let work = async |app: &std::sync::Arc<app::App>| {
                output.write(app.session(Caller::Local).studbooks().inbreeding(&stable).await?)
            };
            return database.with(work).await;
        };
        output.check_spares(&path, "the pedigree")?;
        let options = self.reading.into_options(self.encoding.get());
        let found = inbreeding_of_file(read_bytes(&path, studbook::MAX_BYTES)?, &options, FLAGS);
        let (csv, warnings) = found.map_err(|error| in_file(&path, error))?;
        warn(&warnings);
        output.write(csv)
    }
}

/// Shows an import's progress: in place on a terminal, and else as a line now and then.
#[derive(Default)]
struct Meter(Mutex<Option<Instant>>);

impl Meter {
    fn show(&self, progress: ImportProgress) {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_in_place = io::stderr().is_terminal();
        let is_due = last.is_some_and(|last| is_in_place || last.elapsed() > Duration::from_secs(2));
        let line = match progress {
            ImportProgress::Checking(count) if count >= MIN_ANIMALS_FOR_PROGRESS => {
                format!("checking {count} animals")
            }
            ImportProgress::Saving { done, total } if is_due => {
                format!("saving: {}% of {total}", 100 * done / total)
            }
            ImportProgress::Committing if last.is_some() => "committing".into(),
            _ => return,
        };
        *last = Some(Instant::now());
        if is_in_place {
            // A carriage return works on every terminal, and escape codes do not.
            let _ = write!(io::stderr(), "\r{line:<PROGRESS_WIDTH$}\r");
        } else {
            note(format_args!("{line}"));
        }
    }

    /// Wipes the line that was shown in place.
    fn clear(&self) {
        if self.0.lock().unwrap_or_else(PoisonError::into_inner).is_some() && io::stderr().is_terminal() {
            let _ = write!(io::stderr(), "{:PROGRESS_WIDTH$}\r", "");
        }
    }
}

pub(super) fn summary(order: &ImportOrder, report: &ImportReport) -> String {
    let name = report.stable.as_ref().map_or(&order.stable, |view| &view.stable.name);
    let mut text =
        format!("{name}{}: {} added", if report.is_new_stable { " (new stable)" } else { "" }, report.added);
    if report.added_founders > 0 && report.save.is_some() {
        text += &format!(" ({} known only as parents)", report.added_founders);
    } else if report.added_founders > 0 {
        text += &format!(" ({} with no row)", counted(report.added_founders, "founder", "founders"));
    }
    text += &format!(", {} updated, {} unchanged\n", report.updated, report.unchanged);
    // Headings that are the columns' own names need no explanation.
    let is_obvious = |(column, heading): &(Column, String)| {
        *column == Column::Attribute || heading.eq_ignore_ascii_case(column.heading())
    };
    if !report.columns.iter().all(is_obvious) {
        let columns =
            report.columns.iter().map(|(column, heading)| format!("{heading} as {}", column.heading()));
        text += &format!("columns: {}\n", Vec::from_iter(columns).join(", "));
    }
    if !report.new_species.is_empty() {
        text += &format!("new species: {}\n", list(&report.new_species, "and"));
    }
    text + if order.dry_run { "dry run: nothing was changed\n" } else { "" }
}

pub(super) fn refusal(path: &Path, error: app::Error) -> String {
    format!("{}\nnothing was imported", in_file(path, error))
}

/// `agreed` spares the question before a battery save is applied.
pub(super) async fn import(path: &Path, order: ImportOrder, agreed: bool, database: Database) -> Outcome {
    let bytes = read_bytes(path, studbook::MAX_BYTES)?;
    if battery_save::is_meant(&bytes, path.to_str()) {
        return database
            .with(async |app| saves::import(app.session(Caller::Local), path, &bytes, order, agreed).await)
            .await;
    }
    let meter = Meter::default();
    let work = async |app: &std::sync::Arc<app::App>| {
        let report = app
            .session(Caller::Local)
            .studbooks()
            .import(bytes, &order, &|progress| meter.show(progress))
            .await;
        meter.clear();
        let report = report.map_err(|error| refusal(path, error))?;
        warn(&report.warnings);
        print(summary(&order, &report))
    };
    database.with(work).await
}
