//! `broodbook import` and `broodbook export`, which take a game or a stable.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::studbooks::{self, Reading};
use super::{Database, Outcome, games, print};
use crate::app::{Caller, EditBasis, ImportOrder};
use crate::formats::rulebook;

#[derive(Args)]
#[command(mut_group("Reading", |group| group.requires("stable")))]
#[command(group(ArgGroup::new("destination").args(["game", "stable"]).required(true).multiple(true)))]
pub struct Import {
    /// A rulebook in TOML, monster-data.xml, or Dwarf Fortress raws in files or folders; with --stable, animals in CSV or .xlsx
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The game to create or replace; with --stable, the game of a new stable [default: studbook]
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
    /// The species of the animals for which the file names none
    #[arg(long, value_name = "NAME", requires = "stable")]
    species: Option<String>,
    /// Check and report, but change nothing
    #[arg(long, requires = "stable")]
    dry_run: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Export {
    /// Print this game's rulebook
    #[arg(long, value_name = "SLUG")]
    game: Option<String>,
    /// Print this stable's animals as CSV
    #[arg(long, value_name = "NAME")]
    stable: Option<String>,
}

impl Import {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let Self { paths, replace, game, note, base_revision, stable, species, dry_run, reading } = self;
        match stable {
            None => {
                let basis = EditBasis { game: game.unwrap_or_default(), revision: base_revision, note };
                games::import(&paths, &basis, replace, database).await
            }
            Some(_) if paths.len() > 1 => Err("animals come in one file at a time".into()),
            Some(stable) => {
                studbooks::import(
                    &paths[0],
                    ImportOrder { stable, game, species, dry_run, options: reading.into() },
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
                Some(stable) => print(session.export_animals(&stable).await?),
                None => {
                    print(rulebook::write(&session.existing_game(&self.game.unwrap_or_default()).await?.book))
                }
            }
        };
        database.with(work).await
    }
}
