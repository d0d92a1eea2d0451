//! `broodbook herd`: a stable's diversity, pairings and kinship matrix.

use std::io::Write;

use clap::{Args, Subcommand};

use super::{Database, Failure, Outcome, Output, note, section};
use crate::app::{Caller, PairingsQuery, PoolQuery, Session, StableView};
use crate::domain::pedigree::Pool;
use crate::domain::planner::percent;

const LISTED_FOUNDERS: usize = 20;

#[derive(Subcommand)]
pub enum HerdCommand {
    /// Print gene diversity, founder equivalents, effective size and the main founders
    Diversity(Among),
    /// Print a sire for every dam as CSV, with the least inbreeding in all
    Pairings {
        #[command(flatten)]
        among: Among,
        /// The sires' tags [default: all males of the pool that can breed]
        #[arg(long, value_delimiter = ',', value_name = "TAGS")]
        sires: Option<Vec<String>>,
        /// The dams' tags [default: all females of the pool that can breed]
        #[arg(long, value_delimiter = ',', value_name = "TAGS")]
        dams: Option<Vec<String>>,
        /// The most dams for one sire [default: as few as serve every dam]
        #[arg(long, value_name = "N")]
        max_per_sire: Option<i32>,
        /// The most that a pair's young may be inbred, from 0 to 1
        #[arg(long, value_name = "F")]
        max_inbreeding: Option<f64>,
    },
    /// Print the kinship of every two animals as CSV
    Kinships(Among),
}

/// The pool is the living, narrowed by these.
#[derive(Args)]
pub struct Among {
    /// The stable
    #[arg(long, value_name = "NAME")]
    stable: String,
    /// Only those of this species
    #[arg(long, value_name = "NAME")]
    species: Option<String>,
    /// Only those born in or after this year, month or day
    #[arg(long, value_name = "DATE")]
    born_from: Option<String>,
    /// Only those born in or before this year, month or day
    #[arg(long, value_name = "DATE")]
    born_to: Option<String>,
    /// Only those at least so many years old
    #[arg(long, value_name = "YEARS")]
    min_age: Option<i32>,
    /// Only those at most so many years old
    #[arg(long, value_name = "YEARS")]
    max_age: Option<i32>,
    #[command(flatten)]
    output: Output,
}

impl Among {
    async fn find(self, session: &Session) -> Result<(StableView, Pool, Output), Failure> {
        let view = session.stables().own(self.stable.as_str().into()).await?;
        let query = PoolQuery {
            species: self.species,
            born: [self.born_from, self.born_to],
            ages: [self.min_age, self.max_age],
        };
        let pool = query.checked(&view.game)?;
        Ok((view, pool, self.output))
    }
}

async fn diversity(session: &Session, among: Among) -> Outcome {
    let (view, pool, output) = among.find(session).await?;
    let (diversity, founders) = session
        .pedigrees()
        .ask_herd(view.stable.id, move |herd| (herd.diversity(pool), herd.founder_shares(pool)))
        .await?;
    let diversity = diversity.ok_or("no active animal is in this pool")?;
    let mut text = format!(
        "animals: {}\nfounders: {}\ngene diversity: {}\nmean kinship: {}\nfounder equivalents: \
         {:.2}\nfounder genome equivalents: {:.2}\n",
        diversity.animals,
        founders.len(),
        percent(diversity.gene_diversity()),
        percent(diversity.mean_kinship),
        diversity.founder_equivalents,
        diversity.founder_genome_equivalents(),
    );
    text.extend(diversity.effective_size.map(|size| format!("effective size: {size:.1}\n")));
    let largest = &founders[..founders.len().min(LISTED_FOUNDERS)];
    let animals = session.animals().with_ids(&Vec::from_iter(largest.iter().map(|&(id, _)| id))).await?;
    let line = |&(id, share): &_| {
        Some(format!("{}: {}", animals.iter().find(|animal| animal.id == id)?, percent(share)))
    };
    output.write(
        text + &section(
            "largest founder shares",
            Vec::from_iter(largest.iter().filter_map(line)).into_iter(),
        ),
    )
}

async fn kinships(session: &Session, among: Among) -> Outcome {
    let (view, pool, output) = among.find(session).await?;
    let mut matrix = session.pedigrees().kinship_matrix(&view, pool).await?;
    let mut sink = output.open()?;
    while let Some(chunk) = matrix.next_chunk().await? {
        if let Err(error) = sink.write_all(chunk.as_bytes()) {
            return output.finish(Err(error));
        }
    }
    output.finish(sink.flush())
}

impl HerdCommand {
    pub(super) async fn run(self, database: Database) -> Outcome {
        database
            .with(async |app| {
                let session = app.session(Caller::Local);
                match self {
                    Self::Diversity(among) => diversity(&session, among).await,
                    Self::Kinships(among) => kinships(&session, among).await,
                    Self::Pairings { among, sires, dams, max_per_sire, max_inbreeding } => {
                        let (view, pool, output) = among.find(&session).await?;
                        let query =
                            PairingsQuery { parents: [sires, dams], pool, max_per_sire, max_inbreeding };
                        let pairings = session.pedigrees().pairings(&view, &query).await?;
                        let mean = pairings.mean_inbreeding().map_or("none".into(), percent);
                        note(format_args!(
                            "{} paired, {} unpaired; mean inbreeding: {mean}",
                            pairings.pairs.len(),
                            pairings.unpaired.len()
                        ));
                        output.write(session.pedigrees().pairings_csv(&pairings).await?)
                    }
                }
            })
            .await
    }
}
