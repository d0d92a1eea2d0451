//! `import --game`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Database, Failure, Outcome, print, read_text};
use crate::app::{Caller, Imported};
use crate::formats::rulebook;
use crate::model::Fault;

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

pub(super) async fn import(path: &Path, slug: &str, database: Database) -> Outcome {
    let path = rulebook_in(path)?;
    let book = rulebook::read(&read_text(&path, rulebook::MAX_BYTES)?).map_err(|faults| {
        let line = |fault: &Fault| format!("{}: {fault}\n", path.display());
        faults.iter().map(line).collect::<String>() + "nothing was imported"
    })?;
    let work = async |app: &std::sync::Arc<crate::app::App>| {
        let Imported { game, is_new, has_changed } =
            app.session(Caller::Local).import_game(slug, &book).await?;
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
