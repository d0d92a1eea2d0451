//! `broodbook history` and `revert`.

use std::sync::Arc;

use clap::Args;

use super::{Database, Outcome, Output, note, print};
use crate::app::{App, Caller, Change, DEFAULT_GAME, Session, Window};
use crate::domain::game_records::Difference;
use crate::domain::names::quote;

/// How many of one change's records a listing of several changes shows.
const SHOWN_RECORDS: usize = 10;

#[derive(Args)]
pub struct History {
    /// The game
    #[arg(long, default_value = DEFAULT_GAME, value_name = "SLUG")]
    game: String,
    /// Only the changes to this record, such as "species RainHawk"
    #[arg(long, value_name = "KEY")]
    record: Option<String>,
    /// Only the changes to this species, and to the rules that give it
    #[arg(long, value_name = "NAME", conflicts_with = "record")]
    species: Option<String>,
    /// How many changes to show
    #[arg(long, default_value_t = 20, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000))]
    count: u32,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Revert {
    /// The revision that the change made
    revision: i32,
    /// The game
    #[arg(long, default_value = DEFAULT_GAME, value_name = "SLUG")]
    game: String,
    /// Why, for the history
    #[arg(long)]
    note: Option<String>,
}

pub(super) async fn describe(session: &Session, change: &Change) -> crate::app::Result<String> {
    let author = change.author.as_deref().unwrap_or("broodbook");
    let edits = session.games().edits_of(change).await?;
    let more = (edits.len() > SHOWN_RECORDS).then(|| format!("and {} more", edits.len() - SHOWN_RECORDS));
    let notes = change.note.iter().flat_map(|note| note.lines()).map(|line| format!("> {line}"));
    let lines = notes.chain(edits.iter().take(SHOWN_RECORDS).map(Difference::summary)).chain(more);
    let lines = lines.chain(change.reordered.then(|| "records were reordered".into()));
    let heading = format!("revision {}, by {author}, at {:.0}\n", change.revision, change.recorded_at);
    Ok(heading + &String::from_iter(lines.map(|line| format!("  {line}\n"))))
}

impl History {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            let mut text = String::new();
            let game = session.games().existing(&self.game).await?;
            let window = Window::first(self.count);
            let changes = match &self.species {
                Some(name) => session.games().species_history(&game, name, window).await?,
                None => session.games().history(&game, self.record.as_deref(), window).await?,
            };
            for change in changes.items {
                text += &describe(&session, &change).await?;
            }
            if let Some(key) = self.record.as_deref().filter(|_| text.is_empty()) {
                note(format_args!(
                    "no change matches {}; a key is a kind and a name, such as \"species RainHawk\"",
                    quote(key)
                ));
            }
            self.output.write(text)
        };
        database.with(work).await
    }
}

impl Revert {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            match session.games().revert(&self.game, self.revision, self.note.as_deref()).await?.change {
                Some(change) => print(describe(&session, &change).await?),
                None => print("that change has been undone already\n"),
            }
        };
        database.with(work).await
    }
}
