//! `broodbook pull`, `push`, `claim`, and the options of `serve --follow`.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgGroup, Args};

use super::{Database, Failure, Outcome, conflicts, note, print, section};
use crate::app::{App, Caller, PulledGame, limits};
use crate::domain::names::counted;
use crate::doors::peers::{Client, Follow, Link, PeerUrl, PushOrder, PushedGame};

/// The sync was carried out, and left conflicts.
const CONFLICTS: u8 = 4;
const USUAL_TIMEOUT: u64 = 300;

#[derive(Args)]
#[command(after_help = "The peer's token is read from BROODBOOK_TOKEN.")]
#[command(group(ArgGroup::new("subject").args(["game", "stable"]).required(true)))]
pub struct Transfer {
    /// The other instance, such as https://breeds.example.org
    url: String,
    /// The game
    #[arg(long, value_name = "SLUG")]
    game: Option<String>,
    /// The stable; someone else's published one by its id
    #[arg(long, value_name = "NAME")]
    stable: Option<String>,
    /// Make the receiving side the stable's home, and the other a mirror
    #[arg(long = "move", conflicts_with = "game")]
    moves: bool,
    /// Begin again after a restore: compare all of a game, or replace a mirror
    #[arg(long)]
    reset: bool,
    /// The most records in one request
    #[arg(long, default_value_t = limits::USUAL_FEED_RECORDS, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(i32).range(1..=i64::from(limits::FEED_RECORDS)))]
    page_size: i32,
    /// How long one request may take
    #[arg(long, default_value_t = USUAL_TIMEOUT, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

#[derive(Args)]
pub struct Push {
    #[command(flatten)]
    transfer: Transfer,
    /// Why the game changes [default: the notes of your changes]
    #[arg(long, conflicts_with = "stable")]
    note: Option<String>,
    /// Also propose the edits that a curator has rejected before
    #[arg(long, conflicts_with = "stable")]
    again: bool,
}

#[derive(Args)]
pub struct Claim {
    /// The mirror
    #[arg(long, value_name = "NAME")]
    stable: String,
}

#[derive(Args)]
#[command(next_help_heading = "Following another instance")]
pub struct Following {
    /// Keep pulling from this instance, with the token in BROODBOOK_TOKEN
    #[arg(long, env = "BROODBOOK_FOLLOW", hide_env_values = true, value_name = "URL")]
    follow: Option<String>,
    /// A game to follow; repeat it for several [default: all, unless a stable is named]
    #[arg(
        long,
        env = "BROODBOOK_FOLLOW_GAMES",
        value_delimiter = ',',
        requires = "follow",
        value_name = "SLUG"
    )]
    follow_game: Vec<String>,
    /// A stable to follow; repeat it for several
    #[arg(long, env = "BROODBOOK_FOLLOW_STABLE", requires = "follow", value_name = "NAME")]
    follow_stable: Vec<String>,
    /// The pause between two pulls
    #[arg(long, env = "BROODBOOK_FOLLOW_INTERVAL", default_value_t = 5, value_name = "SECONDS")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    follow_interval: u64,
}

/// The URL is parsed here and not by clap, whose errors would repeat a password in it.
fn client(url: &str, timeout: u64) -> Result<Client, Failure> {
    let url = url.parse::<PeerUrl>()?;
    let token = std::env::var("BROODBOOK_TOKEN").ok().filter(|token| !token.trim().is_empty());
    if token.is_some() && url.is_exposed() {
        note(format_args!("warning: the token is sent unencrypted; use https://"));
    }
    Ok(Client::new(url, token.as_deref(), Duration::from_secs(timeout))?)
}

impl Following {
    pub(super) fn into_follow(self) -> Result<Option<Follow>, Failure> {
        let Some(url) = self.follow.filter(|url| !url.is_empty()) else { return Ok(None) };
        let games = self.follow_game;
        let stables = self.follow_stable;
        let interval = Duration::from_secs(self.follow_interval);
        Ok(Some(Follow { client: client(&url, USUAL_TIMEOUT)?, games, stables, interval }))
    }
}

fn pulled_line(PulledGame { edited, changed, conflicts }: &PulledGame) -> String {
    match (edited.is_new, *changed) {
        (true, _) => {
            format!("{}: created, with {}\n", edited.game.slug, counted(*changed, "record", "records"))
        }
        (_, 0) if *conflicts > 0 => {
            format!(
                "{}: took nothing; {} in conflict\n",
                edited.game.slug,
                counted(*conflicts, "record is", "records are")
            )
        }
        (_, 0) => format!("{}: nothing new to take\n", edited.game.slug),
        _ => format!("{}: pulled {}\n", edited.game.slug, counted(*changed, "record", "records")),
    }
}

/// Prints what a sync did, and then the conflicts that it left.
async fn report(app: &Arc<App>, text: String, pulled: Option<&PulledGame>) -> Outcome {
    let Some(pulled) = pulled.filter(|pulled| pulled.conflicts > 0) else { return print(text) };
    let statuses = app.session(Caller::Local).sync().upstream_statuses(&pulled.edited.game).await?;
    print(
        text + &String::from_iter(
            statuses.iter().map(|status| conflicts::listing(&pulled.edited.game.slug, status)),
        ),
    )?;
    Ok(ExitCode::from(CONFLICTS))
}

impl Transfer {
    async fn with_link(
        &self,
        database: Database,
        work: impl AsyncFnOnce(&Arc<App>, Link) -> Outcome,
    ) -> Outcome {
        let client = client(&self.url, self.timeout)?;
        database
            .with(async |app| {
                work(app, Link::open(app.session(Caller::Local), client, self.page_size).await?).await
            })
            .await
    }

    pub(super) async fn pull(self, database: Database) -> Outcome {
        self.with_link(database, async |app, link| {
            if let Some(slug) = &self.game {
                let pulled = link.pull_game(slug, self.reset).await?;
                let news =
                    link.proposal_news(slug).await?.map(|news| format!("{news}\n")).unwrap_or_default();
                return report(app, pulled_line(&pulled) + &news, Some(&pulled)).await;
            }
            let id = link.find_stable(self.stable.as_deref().unwrap_or_default()).await?;
            let mirrored = if self.moves {
                link.take_stable(id, self.reset).await?
            } else {
                link.pull_stable(id, self.reset).await?
            };
            let stable = mirrored.stable.stable;
            let role =
                if stable.home.is_some() { "it is a read-only mirror" } else { "its home is now here" };
            print(format!("{}: pulled {}; {role}\n", stable.name, counted(mirrored.rows, "row", "rows")))
        })
        .await
    }
}

impl Push {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let Transfer { game, stable, moves, reset, .. } = &self.transfer;
        let work = async |app: &Arc<App>, link: Link| {
            let Some(slug) = game else {
                let name = stable.as_deref().unwrap_or_default();
                let rows = counted(link.push_stable(name, *moves, *reset).await?, "row", "rows");
                let is_mirror =
                    app.session(Caller::Local).stables().own(name.into()).await?.stable.home.is_some();
                let role = if is_mirror { "its home is now there, and here it is" } else { "there it is" };
                return print(format!("{name}: pushed {rows}; {role} a read-only mirror\n"));
            };
            let order =
                PushOrder { note: self.note.as_deref(), reset: *reset, includes_rejected: self.again };
            let PushedGame { pulled, sent, proposal, left_out, rejected } =
                link.push_game(slug, &order).await?;
            let mut text =
                pulled.as_ref().filter(|pulled| pulled.changed > 0).map(pulled_line).unwrap_or_default();
            text += &match (sent.map(|count| counted(count, "edit", "edits")), proposal) {
                (None, _) => format!("{slug}: nothing to push\n"),
                (Some(edits), None) => format!("{slug}: pushed {edits}\n"),
                (Some(edits), Some(proposal)) => format!("{slug}: proposed {edits}; {proposal}\n"),
            };
            if !left_out.is_empty() {
                let edits = left_out.iter().map(|edit| format!("{}  [{}]", edit.summary(), edit.key));
                text += &section("Left out, because of a rejection", edits);
                text += &format!(
                    "Give one up with: broodbook resolve --game {slug} --theirs 'KEY'\nPropose them anew \
                     with: push --again\n"
                );
                text.extend(rejected.iter().map(|proposal| format!("{proposal}\n")));
            }
            report(app, text, pulled.as_ref()).await
        };
        self.transfer.with_link(database, work).await
    }
}

impl Claim {
    pub(super) async fn run(self, database: Database) -> Outcome {
        database
            .with(async |app| {
                let session = app.session(Caller::Local);
                let stable = session.stables().own(self.stable.as_str().into()).await?.stable;
                if stable.home.is_none() {
                    return print(format!("{}: its home is here already\n", stable.name));
                }
                let view = session.sync().claim(self.stable.as_str().into()).await?;
                print(format!("{}: its home is now here\n", view.stable.name))
            })
            .await
    }
}
