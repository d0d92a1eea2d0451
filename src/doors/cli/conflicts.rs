//! `broodbook status` and `resolve`.

use std::sync::Arc;

use clap::{ArgGroup, Args};

use super::history::describe;
use super::{Database, Outcome, Output, print, section};
use crate::app::{App, Caller, Choice, DEFAULT_GAME, UpstreamStatus};
use crate::domain::names::counted;

#[derive(Args)]
pub struct Status {
    /// The game
    #[arg(long, default_value = DEFAULT_GAME, value_name = "SLUG")]
    game: String,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
#[command(group(ArgGroup::new("side").args(["mine", "theirs"]).required(true)))]
pub struct Resolve {
    /// As `status` shows them; with --theirs, also those of local edits [default: all conflicts]
    #[arg(value_name = "KEY")]
    keys: Vec<String>,
    /// The game
    #[arg(long, default_value = DEFAULT_GAME, value_name = "SLUG")]
    game: String,
    /// Keep what you changed, for the next push; fields that only they changed are taken
    #[arg(long)]
    mine: bool,
    /// Take the upstream's version of the fields in dispute; yours stays in the history
    #[arg(long)]
    theirs: bool,
    /// Only this field, as `status` names it; repeat it for several [default: all that are in dispute]
    #[arg(long = "field", value_name = "PATH")]
    fields: Vec<String>,
    /// Which upstream, if the game has several
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
}

/// Both versions of each conflict, and how to choose. Empty if there is none.
pub(super) fn listing(slug: &str, UpstreamStatus { url, conflicts, .. }: &UpstreamStatus) -> String {
    if conflicts.is_empty() {
        return String::new();
    }
    let lines = conflicts.iter().map(|conflict| {
        let [theirs, mine] = conflict.sides();
        format!("{}  [{}]\n    mine:   {mine}\n    theirs: {theirs}", conflict.title(), conflict.key)
    });
    section(&format!("Conflicts with {url}"), lines)
        + &format!("Choose with: broodbook resolve --game {slug} --mine|--theirs ['KEY']...\n")
}

impl Status {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            let game = session.games().existing(&self.game).await?;
            let mut text = String::new();
            for status in session.sync().upstream_statuses(&game).await? {
                let edits =
                    status.local_edits.iter().map(|edit| format!("{}  [{}]", edit.summary(), edit.key));
                text += &(section(&format!("Edits that {} lacks", status.url), edits)
                    + &listing(&game.slug, &status));
            }
            self.output.write(if text.is_empty() {
                format!("{} has never been pulled\n", game.slug)
            } else {
                text
            })
        };
        database.with(work).await
    }
}

impl Resolve {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let (choice, verb) =
                if self.mine { (Choice::Mine, "kept your") } else { (Choice::Theirs, "took their") };
            let keys = Some(&self.keys[..]).filter(|keys| !keys.is_empty());
            let session = app.session(Caller::Local);
            let (edited, count) = session
                .sync()
                .resolve_conflicts(
                    &self.game,
                    self.upstream.as_deref(),
                    keys,
                    Some(&self.fields[..]).filter(|fields| !fields.is_empty()),
                    choice,
                )
                .await?;
            let records = counted(count, "record", "records");
            let mut text = format!("{}: {verb} version of {records}\n", edited.game.slug);
            if let Some(change) = edited.change.as_ref().filter(|_| self.mine) {
                text += "What only they had changed was taken, in ";
                text += &describe(&session, change).await?;
            }
            print(text)
        };
        database.with(work).await
    }
}
