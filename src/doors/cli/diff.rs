//! `broodbook diff`.

use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;

use super::files::InputEncoding;
use super::games::game_or_file;
use super::{Database, Outcome, Output, section};
use crate::app::{App, Caller, Rules};
use crate::domain::diff::ChangedPair;
use crate::domain::game_records::Difference;

#[derive(Args)]
pub struct Diff {
    /// The slug of the first game, or else the path of a rulebook or of raws
    from: String,
    /// The same for the second game
    to: String,
    /// Compare outcomes at this plus
    #[arg(long, default_value_t = 0, value_name = "N")]
    plus: i32,
    /// Compare outcomes over the link cable
    #[arg(long)]
    link: bool,
    /// Exit with 1 if they differ
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    encoding: InputEncoding,
    #[command(flatten)]
    output: Output,
}

/// A section for each kind of record.
pub(super) fn record_sections(records: &[Difference]) -> String {
    String::from_iter(records.chunk_by(|a, b| a.kind() == b.kind()).map(|records| {
        let heading = format!("Differing {} records", records[0].kind().as_str());
        section(&heading, records.iter().map(Difference::summary))
    }))
}

impl Diff {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            let encoding = self.encoding.get();
            let rules = [
                game_or_file(&session, &self.from, encoding).await?,
                game_or_file(&session, &self.to, encoding).await?,
            ];
            let diff = session.games().diff(rules.clone(), self.plus, self.link).await?;
            let books = rules.each_ref().map(Rules::book);
            let pairs = diff.pairs.iter().map(|&pair| ChangedPair::new(books, pair).to_string());
            let heading = format!("Differing outcomes, of {} pairs", diff.compared_pairs);
            let code = self.output.write(record_sections(&diff.records) + &section(&heading, pairs))?;
            let differs = !diff.records.is_empty() || !diff.pairs.is_empty();
            Ok(if self.exit_code && differs { ExitCode::FAILURE } else { code })
        };
        database.with(work).await
    }
}
