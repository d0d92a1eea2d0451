//! `broodbook diff`.

use std::sync::Arc;

use clap::Args;

use super::{Database, Outcome, Output, section};
use crate::app::{App, Caller};
use crate::domain::breeding::{Pair, prospects};
use crate::domain::game::Rulebook;
use crate::domain::game_records::Difference;
use crate::domain::names::list;
use crate::domain::planner::percent;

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
    #[command(flatten)]
    output: Output,
}

pub(super) fn parents(book: &Rulebook, pair: Pair) -> String {
    format!("{} + {}", book[pair.base].name, book[pair.mate].name)
}

fn yields(book: &Rulebook, pair: Pair) -> String {
    let all = prospects::of_species(book, pair).into_iter().map(|prospect| {
        let name = prospect.species.map_or("nothing", |species| &book[species].name);
        match (book.has_castes(), prospect.gestation) {
            (false, _) => name.to_owned(),
            (_, None) => format!("{name} ({})", percent(prospect.probability)),
            (_, Some([least, most])) => format!(
                "{name} ({}, {} to {} young, {least} to {most} days)",
                percent(prospect.probability),
                prospect.litter[0],
                prospect.litter[1]
            ),
        }
    });
    Some(list(all, "or")).filter(|text| !text.is_empty()).unwrap_or("no mating".into())
}

impl Diff {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            let games =
                [session.games().existing(&self.from).await?, session.games().existing(&self.to).await?];
            let diff = session.games().diff(games.clone(), self.plus, self.link).await?;
            let mut text = String::new();
            for records in diff.records.chunk_by(|a, b| a.kind() == b.kind()) {
                let heading = format!("Differing {} records", records[0].kind().as_str());
                text += &section(&heading, records.iter().map(Difference::summary));
            }
            let [first, second] = games.each_ref().map(|game| &game.book);
            let pairs = diff.pairs.iter().map(|&[a, b]| {
                format!("{}: {} → {}", parents(first, a), yields(first, a), yields(second, b))
            });
            self.output.write(
                text + &section(&format!("Differing outcomes, of {} pairs", diff.compared_pairs), pairs),
            )
        };
        database.with(work).await
    }
}
