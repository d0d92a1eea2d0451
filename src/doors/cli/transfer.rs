//! `broodbook import` and `broodbook export`, which take a game or a stable.

use std::io::Write;
use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::files::InputEncoding;
use super::studbooks::{self, FLAGS, Reading};
use super::{Database, Outcome, Output, games};
use crate::app::exports::{CsvFile, FilterQuery};
use crate::app::{Caller, EditBasis, ImportOrder};
use crate::domain::formats::text::BYTE_ORDER_MARK;
use crate::domain::formats::{game_dump, rulebook};

#[derive(Args)]
#[command(mut_group("Reading", |group| group.requires("stable")))]
#[command(group(ArgGroup::new("destination").args(["game", "stable"]).required(true).multiple(true)))]
pub struct Import {
    /// A rulebook in TOML, monster-data.xml, or Dwarf Fortress raws in files or folders; with --stable, animals in CSV, .xlsx or .ods, or a battery save
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The game to create or replace; with --stable, the game of a new stable [default: studbook, and dwm2 for a save]
    #[arg(long, value_name = "SLUG")]
    game: Option<String>,
    /// Drop the raws that the game has, in place of laying these over them
    #[arg(long, conflicts_with = "stable")]
    replace: bool,
    /// Why the game changes, for its history
    #[arg(long, conflicts_with = "stable")]
    note: Option<String>,
    /// Refuse to undo what has been changed in the game since this revision
    #[arg(long, conflicts_with = "stable", value_name = "N")]
    base_revision: Option<i32>,
    /// The stable to add the animals to. It is created if there is none
    #[arg(long, value_name = "NAME")]
    stable: Option<String>,
    /// The species of the animals that have none in the file or in the stable
    #[arg(long, value_name = "NAME", requires = "stable")]
    species: Option<String>,
    /// Check and report, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Apply a battery save without asking
    #[arg(long, short, requires = "stable")]
    yes: bool,
    #[command(flatten)]
    encoding: InputEncoding,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(group(ArgGroup::new("subject").args(["game", "stable"]).required(true)))]
pub struct Export {
    /// Print this game's rulebook
    #[arg(long, value_name = "SLUG")]
    game: Option<String>,
    /// Print the game as JSON for a web site, with each species' recipes
    #[arg(long, conflicts_with = "stable")]
    json: bool,
    /// Print this stable's animals as CSV
    #[arg(long, value_name = "NAME")]
    stable: Option<String>,
    /// Begin the CSV with a byte order mark, without which Excel does not take it for UTF-8
    #[arg(long, requires = "stable")]
    bom: bool,
    /// Only the animals with this status: active, consumed or dead
    #[arg(long, requires = "stable")]
    status: Option<String>,
    /// Only those of this sex
    #[arg(long, requires = "stable")]
    sex: Option<String>,
    /// Only those of this species
    #[arg(long, requires = "stable", value_name = "NAME")]
    species: Option<String>,
    /// Only those whose name or tag holds this
    #[arg(long, requires = "stable", value_name = "TEXT")]
    search: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Import {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let Self {
            paths,
            replace,
            game,
            note,
            base_revision,
            stable,
            species,
            dry_run,
            yes,
            encoding,
            reading,
        } = self;
        match stable {
            None => {
                let basis = EditBasis {
                    game: game.unwrap_or_default(),
                    revision: base_revision,
                    note,
                    is_trial: dry_run,
                };
                games::import(&paths, encoding.get(), &basis, replace, database).await
            }
            Some(_) if paths.len() > 1 => Err("animals come in one file at a time".into()),
            Some(stable) => {
                studbooks::import(
                    &paths[0],
                    ImportOrder {
                        stable,
                        game,
                        species,
                        dry_run,
                        options: reading.into_options(encoding.get()),
                        option_names: FLAGS,
                        ..ImportOrder::default()
                    },
                    yes,
                    database,
                )
                .await
            }
        }
    }
}

impl Export {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &std::sync::Arc<crate::app::App>| {
            let session = app.session(Caller::Local);
            match self.stable {
                Some(stable) => {
                    let query = FilterQuery {
                        status: self.status.as_deref(),
                        sex: self.sex.as_deref(),
                        species: self.species.as_deref(),
                        search: self.search.as_deref(),
                    };
                    let file = session.exports().animals_like(stable.as_str().into(), query).await?;
                    write_animals(file, self.bom, &self.output).await
                }
                None => {
                    let game = session.games().existing(&self.game.unwrap_or_default()).await?;
                    self.output.write(if self.json {
                        game_dump::write(&game.book)
                    } else {
                        rulebook::write(&game.book)
                    })
                }
            }
        };
        database.with(work).await
    }
}

async fn write_animals(mut file: CsvFile, is_marked: bool, output: &Output) -> Outcome {
    let mut sink = output.open()?;
    if is_marked && let Err(error) = sink.write_all(BYTE_ORDER_MARK.as_bytes()) {
        return output.finish(Err(error));
    }
    while let Some(chunk) = file.next_chunk().await? {
        if let Err(error) = sink.write_all(&chunk) {
            return output.finish(Err(error));
        }
    }
    output.finish(sink.flush())
}
