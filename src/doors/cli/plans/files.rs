//! `broodbook check` and `broodbook draw`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use crate::app::plans::files::{NoPicture, RELEASED_PEDIGREE_DEPTH, UnreadableLines, plan_file_picture};
use crate::app::{self, Caller};
use crate::domain::draw::{Format, Picture};
use crate::domain::formats::text;
use crate::domain::names::counted;
use crate::domain::plan_file::CheckedPlanFile;
use crate::domain::plan_file::syntax::{self, Severity};
use crate::doors::cli::files::{InputEncoding, read_bytes};
use crate::doors::cli::{Database, Failure, Outcome, Output, games, note};

#[derive(Args)]
pub struct Check {
    /// A plan file, or a rulebook that ends in .toml; - is standard input
    file: PathBuf,
    /// A game in the database [default: DWM2 as it is built in]
    #[arg(long, value_name = "SLUG")]
    game: Option<String>,
    #[command(flatten)]
    encoding: InputEncoding,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Draw {
    /// A plan file; - is standard input
    #[arg(required_unless_present = "animal")]
    file: Option<PathBuf>,
    /// Where to write; - is standard output [default: beside the plan file, else standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// svg, png, pdf, dot or mermaid [default: by the output's extension, else pdf]
    #[arg(short = 't', long, value_name = "TYPE", value_parser = format)]
    output_type: Option<Format>,
    /// A game in the database [default: DWM2 as it is built in]
    #[arg(long, value_name = "SLUG")]
    game: Option<String>,
    /// Draw this animal's pedigree, in place of a plan file
    #[arg(long, value_name = "STABLE/TAG", conflicts_with_all = ["file", "game"])]
    animal: Option<String>,
    /// How far back the pedigree goes
    #[arg(long, default_value_t = RELEASED_PEDIGREE_DEPTH, value_name = "N")]
    generations: i32,
    #[command(flatten)]
    encoding: InputEncoding,
}

fn format(name: &str) -> Result<Format, String> {
    Format::parse(name)
        .ok_or_else(|| format!("{name:?} is no type of picture; take svg, png, pdf, dot or mermaid"))
}

/// Gives the plan file, and its problems as a compiler would print them.
async fn read(
    file: &Path,
    encoding: &InputEncoding,
    game: Option<&str>,
    database: Database,
    word: fn(&CheckedPlanFile, Severity) -> &str,
) -> Result<(CheckedPlanFile, String), Failure> {
    let text = text::decode(&read_bytes(file, syntax::MAX_BYTES)?, encoding.get());
    let checked = match game {
        Some(game) => {
            database
                .with(async |app| Ok(app.session(Caller::Local).plans().check_file(game, &text).await?))
                .await?
        }
        None => app::read_plan_offline(&text)?,
    };
    let report = checked.problems_in(&text).map(|(problem, line)| {
        let place = problem.place;
        let word = word(&checked, problem.severity);
        let excerpt = place.excerpt(line).replace('\n', "\n    ");
        format!(
            "{}:{}:{}: {word}: {}\n    {excerpt}\n",
            file.display(),
            place.line,
            place.column,
            problem.message
        )
    });
    // The report quotes the file, whose escape codes must not reach a terminal.
    let report = anstream::adapter::strip_str(&String::from_iter(report)).to_string();
    Ok((checked, report))
}

impl Check {
    pub(in crate::doors::cli) async fn run(self, database: Database) -> Outcome {
        if games::has_extension(&self.file, "toml") {
            return games::check(&self.file, self.encoding.get(), &self.output);
        }
        let word =
            |_: &CheckedPlanFile, severity| if severity == Severity::Error { "error" } else { "warning" };
        self.output.check_spares(&self.file, "the plan file")?;
        let (checked, report) =
            read(&self.file, &self.encoding, self.game.as_deref(), database, word).await?;
        let errors = checked.errors().count();
        let counts = [
            counted(checked.formulas.len(), "formula", "formulas"),
            counted(errors, "error", "errors"),
            counted(checked.problems.len() - errors, "warning", "warnings"),
        ];
        self.output.write(format!("{report}{}\n", counts.join(", ")))?;
        Ok(if errors > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

impl Draw {
    pub(in crate::doors::cli) async fn run(self, database: Database) -> Outcome {
        let extension =
            self.output.as_deref().and_then(Path::extension).map(|extension| extension.to_string_lossy());
        let format =
            self.output_type.map_or_else(|| extension.as_deref().map_or(Ok(Format::Pdf), format), Ok)?;
        let input = self.file.as_deref().filter(|file| *file != "-");
        let output =
            Output::to(self.output.clone().or(input.map(|file| file.with_extension(format.extension()))));
        if let Some(input) = input {
            output.check_spares(input, "the plan file")?;
        }
        if matches!(format, Format::Png | Format::Pdf) {
            output.check_takes_binary("a PNG or a PDF")?;
        }
        output.write(self.picture(database).await?.render(format)?)
    }

    async fn picture(&self, database: Database) -> Result<Picture, Failure> {
        let Some(file) = &self.file else {
            let pedigree = async |app: &std::sync::Arc<app::App>| {
                let session = app.session(Caller::Local);
                let animal = session
                    .animals()
                    .existing(self.animal.as_deref().unwrap_or_default().into(), "animal")
                    .await?;
                Ok(session.plans().pedigree_picture(&animal, self.generations).await?)
            };
            return database.with(pedigree).await;
        };
        let word = |checked: &CheckedPlanFile, severity| {
            if !checked.bad_lines.is_empty() && severity == Severity::Error { "error" } else { "warning" }
        };
        let (checked, report) = read(file, &self.encoding, self.game.as_deref(), database, word).await?;
        report.lines().for_each(|line| note(format_args!("{line}")));
        match plan_file_picture(&checked, UnreadableLines::Refuse) {
            Ok(picture) => Ok(picture),
            Err(NoPicture::Incomplete(reason)) => Err(format!("nothing was drawn, because {reason}").into()),
            Err(NoPicture::Drawing(error)) => Err(error.into()),
        }
    }
}
