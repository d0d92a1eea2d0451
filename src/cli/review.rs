//! `broodbook audit`, `diff`, `history` and `revert`.

use std::sync::Arc;

use clap::Args;

use super::{Database, Outcome, note, print};
use crate::app::{App, Caller, Change, DEFAULT_GAME, Session, Window};
use crate::breeding::{Pair, prospects};
use crate::model::names::{list, quote};
use crate::model::{Kind, Rulebook};
use crate::planner::percent;
use crate::records::Difference;

/// How many of one change's records a listing of several changes shows.
const SHOWN_RECORDS: usize = 10;

#[derive(Args)]
pub struct Audit {
    /// The game
    #[arg(long, default_value = DEFAULT_GAME, value_name = "SLUG")]
    game: String,
}

#[derive(Args)]
pub struct Diff {
    /// The slug of the first game
    from: String,
    /// The slug of the second game
    to: String,
    /// Compare outcomes at this plus
    #[arg(long, default_value_t = 0, value_name = "N")]
    plus: i32,
    /// Compare outcomes over the link cable
    #[arg(long)]
    link: bool,
}

#[derive(Args)]
pub struct History {
    /// The game
    #[arg(long, default_value = DEFAULT_GAME, value_name = "SLUG")]
    game: String,
    /// Only the changes to this record, such as "species RainHawk"
    #[arg(long, value_name = "KEY")]
    record: Option<String>,
    /// How many changes to show
    #[arg(long, default_value_t = 20, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000))]
    count: u32,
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

/// A heading with a count, and a line for each item.
pub(super) fn section(heading: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    format!("{heading}: {}\n", lines.len()) + &String::from_iter(lines.map(|line| format!("  {line}\n")))
}

fn parents(book: &Rulebook, pair: Pair) -> String {
    format!("{} + {}", book[pair.base].name, book[pair.mate].name)
}

fn yields(book: &Rulebook, pair: Pair) -> String {
    let all = prospects::of_species(book, pair).into_iter().map(|it| {
        let name = it.species.map_or("nothing", |species| &book[species].name);
        match (book.kind, it.gestation) {
            (Kind::Synthesis, _) => name.to_owned(),
            (_, None) => format!("{name} ({})", percent(it.probability)),
            (_, Some([least, most])) => format!(
                "{name} ({}, {} to {} young, {least} to {most} days)",
                percent(it.probability),
                it.litter[0],
                it.litter[1]
            ),
        }
    });
    Some(list(all, "or")).filter(|text| !text.is_empty()).unwrap_or("no mating".into())
}

async fn describe(session: &Session, change: &Change, most: usize) -> crate::app::Result<String> {
    let (author, edits) = (change.author.as_deref().unwrap_or("broodbook"), session.edits_of(change).await?);
    let more = (edits.len() > most).then(|| format!("and {} more", edits.len() - most));
    let notes = change.note.iter().flat_map(|note| note.lines()).map(|line| format!("> {line}"));
    let lines = notes.chain(edits.iter().take(most).map(Difference::summary)).chain(more);
    let lines = lines.chain(change.reordered.then(|| "records were reordered".into()));
    let heading = format!("revision {}, by {author}, at {:.0}\n", change.revision, change.recorded_at);
    Ok(heading + &String::from_iter(lines.map(|line| format!("  {line}\n"))))
}

impl Audit {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            let game = session.existing_game(&self.game).await?;
            let (audit, book) = (session.audit(&game).await?, &game.book);
            let ambiguous = audit.ambiguous.iter().map(|it| {
                format!(
                    "{} = {}",
                    parents(book, it.pair),
                    list(it.children.iter().map(|&child| &book[child].name), "or")
                )
            });
            print(
                [
                    section("Ambiguous pairs", ambiguous),
                    section("Empty rules", audit.empty.iter().map(|it| it.description.clone())),
                    section("Overridden rules", audit.overridden.iter().map(|it| it.description.clone())),
                    section("Unreachable species", audit.unreachable.iter().map(|&it| book[it].name.clone())),
                ]
                .concat(),
            )
        };
        database.with(work).await
    }
}

impl Diff {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            let games = [session.existing_game(&self.from).await?, session.existing_game(&self.to).await?];
            let diff = session.diff(games.clone(), self.plus, self.link).await?;
            let mut text = String::new();
            for records in diff.records.chunk_by(|a, b| a.kind() == b.kind()) {
                let heading = format!("Differing {} records", records[0].kind().as_str());
                text += &section(&heading, records.iter().map(Difference::summary));
            }
            let [first, second] = games.each_ref().map(|game| &game.book);
            let pairs = diff.pairs.iter().map(|&[a, b]| {
                format!("{}: {} → {}", parents(first, a), yields(first, a), yields(second, b))
            });
            print(text + &section(&format!("Differing outcomes, of {} pairs", diff.compared_pairs), pairs))
        };
        database.with(work).await
    }
}

impl History {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let (session, mut text) = (app.session(Caller::Local), String::new());
            let game = session.existing_game(&self.game).await?;
            for change in
                session.history(&game, self.record.as_deref(), Window::first(self.count)).await?.items
            {
                text += &describe(&session, &change, SHOWN_RECORDS).await?;
            }
            if let Some(key) = self.record.as_deref().filter(|_| text.is_empty()) {
                note(format_args!(
                    "no change matches {}; a key is a kind and a name, such as \"species RainHawk\"",
                    quote(key)
                ));
            }
            print(text)
        };
        database.with(work).await
    }
}

impl Revert {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            match session.revert(&self.game, self.revision, self.note.as_deref()).await?.change {
                Some(change) => print(describe(&session, &change, SHOWN_RECORDS).await?),
                None => print("that change has been undone already\n"),
            }
        };
        database.with(work).await
    }
}
