//! `broodbook check` and `broodbook draw`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::{Database, Failure, Outcome, check_no_terminal, note, print, read_text};
use crate::app::{self, Caller};
use crate::draw::{Format, Picture};
use crate::formats::plan_file::{self, Severity};
use crate::model::names::counted;
use crate::sheet::Sheet;

#[derive(Args)]
pub struct Check {
    /// A plan file; - is standard input
    file: PathBuf,
    /// A game in the database [default: DWM2 as it is built in]
    #[arg(long, value_name = "SLUG")]
    game: Option<String>,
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
    #[arg(long, default_value_t = 5, value_name = "N")]
    generations: i32,
}

fn format(name: &str) -> Result<Format, String> {
    Format::parse(name)
        .ok_or_else(|| format!("{name:?} is no type of picture; take svg, png, pdf, dot or mermaid"))
}

/// Gives the sheet, and its problems as a compiler would print them.
async fn read(
    file: &Path,
    game: Option<&str>,
    database: Database,
    word: fn(&Sheet, Severity) -> &str,
) -> Result<(Sheet, String), Failure> {
    let text = read_text(file, plan_file::MAX_BYTES)?;
    let sheet = match game {
        Some(game) => {
            database.with(async |app| Ok(app.session(Caller::Local).read_plan(game, &text).await?)).await?
        }
        None => app::read_plan_offline(&text)?,
    };
    let lines: Vec<&str> = text.lines().collect();
    let report = sheet.problems.iter().map(|problem| {
        let (place, word) = (problem.place, word(&sheet, problem.severity));
        let excerpt = place.excerpt(lines[place.line - 1]).replace('\n', "\n    ");
        format!(
            "{}:{}:{}: {word}: {}\n    {excerpt}\n",
            file.display(),
            place.line,
            place.column,
            problem.message
        )
    });
    let report = report.collect();
    Ok((sheet, report))
}

impl Check {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let word = |_: &Sheet, severity| if severity == Severity::Error { "error" } else { "warning" };
        let (sheet, report) = read(&self.file, self.game.as_deref(), database, word).await?;
        let errors = sheet.errors().count();
        let counts = [
            counted(sheet.formulas.len(), "formula", "formulas"),
            counted(errors, "error", "errors"),
            counted(sheet.problems.len() - errors, "warning", "warnings"),
        ];
        print(format!("{report}{}\n", counts.join(", ")))?;
        Ok(if errors > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

impl Draw {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let extension = self.output.as_deref().and_then(Path::extension).map(|it| it.to_string_lossy());
        let format =
            self.output_type.map_or_else(|| extension.as_deref().map_or(Ok(Format::Pdf), format), Ok)?;
        let input = self.file.as_deref().filter(|file| *file != "-");
        let output = self
            .output
            .clone()
            .or(input.map(|file| file.with_extension(format.extension())))
            .filter(|it| *it != *"-");
        if let (Some(Ok(input)), Some(Ok(output))) =
            (input.map(Path::canonicalize), output.as_deref().map(Path::canonicalize))
            && input == output
        {
            return Err("the picture would overwrite the plan file; choose another with -o".into());
        }
        if output.is_none() && matches!(format, Format::Png | Format::Pdf) {
            check_no_terminal("a PNG or a PDF", "name a file with -o")?;
        }
        let bytes = self.picture(database).await?.render(format)?;
        let Some(output) = output else { return print(bytes) };
        std::fs::write(&output, bytes)
            .map_err(|error| format!("cannot write {}: {error}", output.display()))?;
        note(format_args!("wrote {}", output.display()));
        Ok(ExitCode::SUCCESS)
    }

    async fn picture(&self, database: Database) -> Result<Picture, Failure> {
        let Some(file) = &self.file else {
            let pedigree = async |app: &std::sync::Arc<app::App>| {
                let session = app.session(Caller::Local);
                let animal =
                    session.existing_animal(self.animal.as_deref().unwrap_or_default(), "animal").await?;
                Ok(session.pedigree_picture(&animal, self.generations).await?)
            };
            return database.with(pedigree).await;
        };
        let word = |sheet: &Sheet, severity| {
            if sheet.has_bad_lines && severity == Severity::Error { "error" } else { "warning" }
        };
        let (sheet, report) = read(file, self.game.as_deref(), database, word).await?;
        report.lines().for_each(|line| note(format_args!("{line}")));
        if let Some(reason) = sheet.obstacle_to_drawing() {
            return Err(format!("nothing was drawn, because {reason}").into());
        }
        Ok(Picture::of_sheet(&sheet)?)
    }
}
