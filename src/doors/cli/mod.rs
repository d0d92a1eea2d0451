//! The command line. Results go to stdout; progress and warnings to stderr.

mod access_tokens;
mod audit;
mod backup;
mod conflicts;
mod diff;
mod discord;
mod files;
mod games;
mod herds;
mod history;
mod plans;
mod saves;
mod serve;
mod stables;
mod studbooks;
mod sync;
mod transfer;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice, StripStream};
use clap::{CommandFactory, Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use self::files::{Output, print};
use super::graphql::Api;
use crate::app::limits::Quota;
use crate::app::{self, App, DatabaseUrl};

/// A breed and lineage service: game rules, pedigrees and provably cheapest breeding plans.
#[derive(Parser)]
#[command(name = "broodbook", version)]
struct Arguments {
    /// sqlite://PATH or postgres://USER:PASSWORD@HOST/NAME [default: a SQLite file in your data folder]
    #[arg(long, global = true, env = "BROODBOOK_DATABASE", hide_env_values = true, value_name = "URL")]
    database: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the site, the GraphQL API and the playground (the default)
    Serve(serve::Serve),
    /// Find the cheapest way to a monster
    Plan(Box<plans::search::Plan>),
    /// List the species that a stable has had and lacks, and the cheapest next ones
    Library(plans::playthrough::Library),
    /// List or tick the gifts, partners and magic keys that a stable's plans may use
    Sources(plans::playthrough::Sources),
    /// Check a plan file against a game's rules, or a rulebook for faults
    Check(plans::files::Check),
    /// Draw a plan file, or an animal's pedigree
    Draw(plans::files::Draw),
    /// Read a game's rules, or a stable's animals, from a file or a battery save
    Import(transfer::Import),
    /// Print a game's rulebook, or a stable's animals
    Export(transfer::Export),
    /// Print every animal's inbreeding as CSV
    Inbreeding(studbooks::Inbreeding),
    /// Measure a stable's diversity, pair all its dams, or print its kinship matrix
    #[command(subcommand)]
    Herd(herds::HerdCommand),
    /// List, change or delete stables, or take an import back
    #[command(subcommand)]
    Stable(stables::StableCommand),
    /// List a game's ambiguous pairs, idle rules and unreachable species
    Audit(audit::Audit),
    /// List the records and outcomes in which two games differ
    Diff(diff::Diff),
    /// List a game's latest changes
    History(history::History),
    /// Undo a change to a game
    Revert(history::Revert),
    /// Take the changes to a game or a stable from another instance
    Pull(sync::Transfer),
    /// Send the changes to a game or a stable to another instance
    Push(sync::Push),
    /// List a game's conflicts, and its edits that are not pushed
    Status(conflicts::Status),
    /// Choose between your version of records and the upstream's
    Resolve(conflicts::Resolve),
    /// Make a mirror writable, when the stable's home is lost
    Claim(sync::Claim),
    /// Make, list and revoke the tokens that callers sign in with
    #[command(subcommand)]
    Token(access_tokens::TokenCommand),
    /// Save the whole instance to a file, also while it is served
    Backup(backup::Backup),
    /// Load a backup, into SQLite or Postgres
    Restore(backup::Restore),
    /// Set up the Discord bot
    #[command(subcommand)]
    Discord(discord::DiscordCommand),
    /// Print the GraphQL schema
    Schema(Output),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
        #[command(flatten)]
        output: Output,
    },
}

/// Its message is all that the user is shown.
type Failure = Box<dyn std::error::Error + Send + Sync>;
type Outcome = Result<ExitCode, Failure>;

/// Runs the `broodbook` command with these arguments, the first of which is the program's name.
///
/// It starts a Tokio runtime of its own, so it must not be called from within one. It never exits
/// the process: a mistake is printed to stderr, and shows in the exit code.
///
/// ```
/// use std::process::ExitCode;
///
/// assert_eq!(broodbook::run(["broodbook", "--version"]), ExitCode::SUCCESS);
/// assert_eq!(broodbook::run(["broodbook", "--no-such-flag"]), ExitCode::from(2));
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    run_with(arguments.into_iter().map(Into::into).collect())
}

/// Apart from [`run`], because all that a generic function reaches is compiled again in its caller's crate.
#[inline(never)]
fn run_with(arguments: Vec<OsString>) -> ExitCode {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(if usage.use_stderr() { 2 } else { 0 });
        }
    };
    start_logging();
    // Only the server has use for worker threads, and starting them slows a short command.
    let mut runtime = match arguments.command {
        None | Some(Command::Serve(_)) => tokio::runtime::Builder::new_multi_thread(),
        Some(_) => tokio::runtime::Builder::new_current_thread(),
    };
    let outcome = runtime
        .enable_all()
        .build()
        .map_err(Failure::from)
        .and_then(|runtime| runtime.block_on(dispatch(arguments)));
    outcome.unwrap_or_else(|failure| {
        failure.to_string().lines().for_each(|line| note(format_args!("error: {line}")));
        ExitCode::FAILURE
    })
}

/// The log has colours only on a terminal that shows them, and not if `NO_COLOR` is set.
fn start_logging() {
    let filter =
        EnvFilter::try_from_env("BROODBOOK_LOG").unwrap_or_else(|_| EnvFilter::new("error,broodbook=info"));
    let colours = AutoStream::choice(&io::stderr());
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_ansi(colours != ColorChoice::Never);
    // A program that embeds this one may have set up logging already.
    let _ = logger.with_writer(move || AutoStream::new(io::stderr(), colours)).try_init();
}

async fn dispatch(Arguments { database, command }: Arguments) -> Outcome {
    let database = Database(database);
    let serve = || serve::Serve::try_parse_from(["serve"]).map(Command::Serve);
    match command.map_or_else(serve, Ok).map_err(|usage| usage.to_string().replacen("error: ", "", 1))? {
        Command::Serve(serve) => serve.run(database).await,
        Command::Plan(plan) => plan.run(database).await,
        Command::Library(library) => library.run(database).await,
        Command::Sources(sources) => sources.run(database).await,
        Command::Check(check) => check.run(database).await,
        Command::Draw(draw) => draw.run(database).await,
        Command::Import(import) => import.run(database).await,
        Command::Export(export) => export.run(database).await,
        Command::Inbreeding(inbreeding) => inbreeding.run(database).await,
        Command::Herd(herd) => herd.run(database).await,
        Command::Stable(stable) => stable.run(database).await,
        Command::Audit(audit) => audit.run(database).await,
        Command::Diff(diff) => diff.run(database).await,
        Command::History(history) => history.run(database).await,
        Command::Revert(revert) => revert.run(database).await,
        Command::Pull(pull) => pull.pull(database).await,
        Command::Push(push) => push.run(database).await,
        Command::Status(status) => status.run(database).await,
        Command::Resolve(resolve) => resolve.run(database).await,
        Command::Claim(claim) => claim.run(database).await,
        Command::Token(token) => token.run(database).await,
        Command::Backup(backup) => backup.run(database).await,
        Command::Restore(restore) => restore.run(database).await,
        Command::Completions { shell, output } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "broodbook", &mut script);
            output.write(script)
        }
        Command::Discord(discord) => discord.run().await,
        Command::Schema(output) => output.write(Api::new().sdl()),
    }
}

/// The `--database` option. It is parsed here and not by clap, whose errors would repeat a password.
struct Database(Option<String>);

impl Database {
    fn url(&self) -> Result<DatabaseUrl, Failure> {
        if let Some(url) = self.0.as_ref().filter(|url| !url.is_empty()) {
            return Ok(url.parse()?);
        }
        let folders = directories::ProjectDirs::from("", "", "broodbook")
            .ok_or("there is no home folder; give --database")?;
        Ok(DatabaseUrl::Sqlite(folders.data_dir().join("broodbook.db")))
    }

    /// Opens the database for `work`, and closes it afterwards.
    async fn with<T>(self, work: impl AsyncFnOnce(&Arc<App>) -> Result<T, Failure>) -> Result<T, Failure> {
        self.with_quota(Quota::default(), work).await
    }

    async fn with_quota<T>(
        self,
        quota: Quota,
        work: impl AsyncFnOnce(&Arc<App>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let url = self.url()?;
        let app = App::open(&url, quota).await.map_err(|error| format!("cannot open {url}: {error}"))?;
        let outcome = work(&app).await;
        // A request that the shutdown gave up on may still hold a connection.
        let _ = tokio::time::timeout(std::time::Duration::from_secs(1), app.close()).await;
        outcome
    }
}

/// The error's message. If `--replace` would get past it, `advice` follows.
fn advising_to_replace(error: &app::Error, advice: &str) -> String {
    match error {
        app::Error::Refused(mistakes) if mistakes.iter().any(|mistake| mistake.field == ["replace"]) => {
            format!("{error}; {advice}")
        }
        _ => error.to_string(),
    }
}

/// A heading with a count, and a line for each item.
fn section(heading: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    format!("{heading}: {}\n", lines.len()) + &String::from_iter(lines.map(|line| format!("  {line}\n")))
}

/// Writes a line to stderr, without the panic of `eprintln!` if that is closed. The line may quote a file, so
/// escape codes are taken out.
fn note(line: std::fmt::Arguments<'_>) {
    let _ = writeln!(StripStream::new(io::stderr().lock()), "{line}");
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
}
