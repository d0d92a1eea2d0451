//! `broodbook backup` and `restore`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::{Database, Outcome, check_no_terminal, note};
use crate::app::{self, DatabaseUrl};

#[derive(Args)]
pub struct Backup {
    /// The file to write, such as book.jsonl.gz; - is standard output
    #[arg(default_value = "-")]
    file: PathBuf,
}

#[derive(Args)]
pub struct Restore {
    /// What `backup` wrote; - is standard input
    file: PathBuf,
    /// Erase what the database holds. Stop its servers first
    #[arg(long)]
    replace: bool,
}

impl Backup {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let (url, path) = (database.url()?, self.file.as_path());
        let is_database = |own: &Path| {
            own.canonicalize().is_ok_and(|own| path.canonicalize().is_ok_and(|path| path == own))
        };
        let rows = if path == "-" {
            check_no_terminal("a backup", "name a file")?;
            app::back_up(&url, io::stdout().lock()).await?
        } else if matches!(&url, DatabaseUrl::Sqlite(own) if is_database(own))
            || path.exists() && !path.is_file()
        {
            return Err(format!("{} is the database itself, or no plain file", path.display()).into());
        } else {
            // Only its owner may read it, and an older backup stays until this one is whole.
            let unwritten = |error: io::Error| format!("cannot write {}: {error}", path.display());
            let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
            let mut file = tempfile::NamedTempFile::new_in(folder).map_err(unwritten)?;
            let rows = app::back_up(&url, &mut file).await?;
            file.as_file().sync_all().and_then(|()| Ok(file.persist(path)?)).map_err(unwritten)?;
            rows
        };
        note(format_args!("backed up {rows} rows of {url}"));
        Ok(ExitCode::SUCCESS)
    }
}

impl Restore {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let (url, path) = (database.url()?, self.file.as_path());
        let input: Box<dyn io::Read> = match path == "-" {
            true => Box::new(io::stdin()),
            false => Box::new(
                File::open(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?,
            ),
        };
        let rows = app::restore(&url, input, self.replace).await;
        let rows = rows.map_err(|error| format!("{}: {error}\nnothing was restored", path.display()))?;
        note(format_args!("restored {rows} rows into {url}"));
        Ok(ExitCode::SUCCESS)
    }
}
