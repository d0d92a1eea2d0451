//! `broodbook audit`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;

use super::files::InputEncoding;
use super::games::read_file;
use super::{Database, Outcome, Output, section};
use crate::app::{App, Caller, DEFAULT_GAME, Rules};
use crate::domain::diff::parents;
use crate::domain::names::list;

#[derive(Args)]
pub struct Audit {
    /// A rulebook or raws, in place of a game in the database; a fault in them exits with 1
    #[arg(value_name = "PATH", conflicts_with = "game")]
    file: Option<PathBuf>,
    /// Exit with 1 if it finds anything
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    encoding: InputEncoding,
    /// The game
    #[arg(long, default_value = DEFAULT_GAME, value_name = "SLUG")]
    game: String,
    #[command(flatten)]
    output: Output,
}

impl Audit {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            let rules = match &self.file {
                Some(path) => read_file(path, self.encoding.get())?,
                None => Rules::Stored(session.games().existing(&self.game).await?),
            };
            let audit = session.games().audit(rules.clone()).await?;
            let book = rules.book();
            let ambiguous = audit.ambiguous.iter().map(|pair| {
                format!(
                    "{} = {}",
                    parents(book, pair.pair),
                    list(pair.children.iter().map(|&child| &book[child].name), "or")
                )
            });
            let code = self.output.write(
                [
                    section("Ambiguous pairs", ambiguous),
                    section("Empty rules", audit.empty.iter().map(|rule| rule.description.clone())),
                    section("Overridden rules", audit.overridden.iter().map(|rule| rule.description.clone())),
                    section(
                        "Unreachable species",
                        audit.unreachable.iter().map(|&species| book[species].name.clone()),
                    ),
                ]
                .concat(),
            )?;
            let count =
                audit.ambiguous.len() + audit.empty.len() + audit.overridden.len() + audit.unreachable.len();
            Ok(if self.strict && count > 0 { ExitCode::FAILURE } else { code })
        };
        database.with(work).await
    }
}
