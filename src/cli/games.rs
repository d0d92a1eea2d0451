//! `broodbook import` and `broodbook export`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::{Database, Failure, Outcome, print, read_text};
use crate::app::{Caller, Imported};
use crate::formats::rulebook;
use crate::model::Fault;

#[derive(Args)]
pub struct Import {
    /// A rulebook in TOML, or a folder that holds one
    path: PathBuf,
    /// The game to create or replace
    #[arg(long, value_name = "SLUG")]
    game: String,
}

#[derive(Args)]
pub struct Export {
    /// The game to print
    #[arg(long, value_name = "SLUG")]
    game: String,
}

fn rulebook_in(path: &Path) -> Result<PathBuf, Failure> {
    if !path.is_dir() {
        return Ok(path.into());
    }
    let files = fs::read_dir(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let mut rulebooks = files
        .flatten()
        .map(|file| file.path())
        .filter(|file| file.extension().is_some_and(|it| it == "toml"));
    match (rulebooks.next(), rulebooks.next()) {
        (Some(only), None) => Ok(only),
        _ => Err(format!("{} must hold exactly one .toml file", path.display()).into()),
    }
}

impl Import {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let path = rulebook_in(&self.path)?;
        let book = rulebook::read(&read_text(&path, rulebook::MAX_BYTES)?).map_err(|faults| {
            let line = |fault: &Fault| format!("{}: {fault}\n", path.display());
            faults.iter().map(line).collect::<String>() + "nothing was imported"
        })?;
        let work = async |app: &std::sync::Arc<crate::app::App>| {
            let Imported { game, is_new, has_changed } =
                app.session(Caller::Local).import_game(&self.game, &book).await?;
            let verb = if is_new {
                "created"
            } else if has_changed {
                "updated"
            } else {
                "unchanged"
            };
            let (species, skills, rules) = (book.species.len(), book.skills.len(), book.rules.len());
            print(format!("{} {verb}: {species} species, {skills} skills, {rules} rules\n", game.slug))
        };
        database.with(work).await
    }
}

impl Export {
    pub(super) async fn run(self, database: Database) -> Outcome {
        database
            .with(async |app| {
                print(rulebook::write(&app.session(Caller::Local).existing_game(&self.game).await?.book))
            })
            .await
    }
}
