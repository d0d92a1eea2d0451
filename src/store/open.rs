//! Opens and migrates a database, and hands out connections to it.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, Instant};

use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Connection, PgConnection, PgPool, SqlitePool};

use super::sql::{Db, Sql};
use super::{Error, Result};

const MAX_CONNECTIONS: u32 = 8;
/// 64 MiB, in SQLite's notation. With the usual 2 MiB, a large import writes each page many times.
const WRITER_CACHE: &str = "-65536";
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub enum DatabaseUrl {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl FromStr for DatabaseUrl {
    type Err = String;

    /// Its errors do not repeat the URL, which may hold a password.
    fn from_str(url: &str) -> std::result::Result<Self, String> {
        match url.split_once(':') {
            // Other tools need `?mode=rwc` to create the file, which is always done here.
            Some(("sqlite", path)) => {
                match path.strip_prefix("//").unwrap_or(path).trim_end_matches("?mode=rwc") {
                    "" | ":memory:" => Err("a SQLite database needs a file: sqlite://PATH".into()),
                    path => Ok(Self::Sqlite(path.into())),
                }
            }
            Some(("postgres" | "postgresql", _)) => match url.parse() {
                Ok(options) => Ok(Self::Postgres(Box::new(options))),
                Err(error) => Err(format!("the Postgres URL is not valid: {error}")),
            },
            _ => Err("the database must be sqlite://PATH or postgres://USER:PASSWORD@HOST/NAME".into()),
        }
    }
}

/// Never shows a password.
impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(f, "sqlite://{}", path.display()),
            Self::Postgres(options) => {
                let name = options.get_database().unwrap_or_default();
                write!(f, "postgres://{}:{}/{name}", options.get_host(), options.get_port())
            }
        }
    }
}

pub enum Store {
    /// SQLite has one writer at a time. One connection makes writers queue, where several would poll.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
    },
    Postgres(PgPool),
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::FromNewerRelease,
            error => Self::Migration(error),
        }
    }
}

/// Switching a new file to WAL ignores the busy timeout, so of two processes at once, one must try again.
async fn connect_in_wal_mode(pool: SqlitePoolOptions, options: SqliteConnectOptions) -> Result<SqlitePool> {
    const BUSY: &str = "5";
    let (options, started) = (options.journal_mode(SqliteJournalMode::Wal), Instant::now());
    loop {
        match pool.clone().connect_with(options.clone()).await {
            Err(sqlx::Error::Database(error))
                if error.code().as_deref() == Some(BUSY) && started.elapsed() < PATIENCE =>
            {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            result => return Ok(result?),
        }
    }
}

impl Store {
    pub async fn open(url: &DatabaseUrl) -> Result<Self> {
        match url {
            DatabaseUrl::Sqlite(path) => {
                if let Some(folder) = path.parent() {
                    tokio::fs::create_dir_all(folder).await.map_err(sqlx::Error::Io)?;
                }
                let options = SqliteConnectOptions::new()
                    .filename(path)
                    .create_if_missing(true)
                    .synchronous(SqliteSynchronous::Full)
                    .busy_timeout(PATIENCE);
                let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
                let writer =
                    connect_in_wal_mode(pool(1), options.clone().pragma("cache_size", WRITER_CACHE)).await?;
                // sqlx takes no lock for SQLite's migrations, so two processes could both run one.
                let mut lock = writer.begin_with("BEGIN IMMEDIATE").await?;
                sqlx::migrate!("migrations/sqlite").run_direct(None, &mut *lock, false).await?;
                lock.commit().await?;
                Ok(Self::Sqlite { readers: pool(MAX_CONNECTIONS).connect_lazy_with(options), writer })
            }
            DatabaseUrl::Postgres(options) => {
                // A pool would retry a refused connection until it timed out, and hide the cause.
                let mut first = PgConnection::connect_with(options).await?;
                sqlx::migrate!("migrations/postgres").run_direct(None, &mut first, false).await?;
                first.close().await?;
                let pool = PgPoolOptions::new().max_connections(MAX_CONNECTIONS).acquire_timeout(PATIENCE);
                Ok(Self::Postgres(pool.connect_lazy_with(*options.clone())))
            }
        }
    }

    /// For reads that are one statement each.
    pub async fn read(&self) -> Result<Db> {
        Ok(match self {
            Self::Sqlite { readers, .. } => Db::Sqlite(readers.acquire().await?),
            Self::Postgres(pool) => Db::Postgres(pool.acquire().await?),
        })
    }

    /// For reads of several statements that must agree.
    pub async fn snapshot(&self) -> Result<Db> {
        Ok(match self {
            Self::Sqlite { readers, .. } => Db::SqliteTransaction(readers.begin().await?),
            Self::Postgres(pool) => Db::PostgresTransaction(
                pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?,
            ),
        })
    }

    /// A transaction, which is rolled back unless it is committed.
    pub async fn write(&self) -> Result<Db> {
        Ok(match self {
            // A transaction that reads first could not wait for the write lock later.
            Self::Sqlite { writer, .. } => Db::SqliteTransaction(writer.begin_with("BEGIN IMMEDIATE").await?),
            Self::Postgres(pool) => Db::PostgresTransaction(pool.begin().await?),
        })
    }

    pub async fn ping(&self) -> Result<()> {
        self.read().await?.all(Sql::new("SELECT id FROM accounts LIMIT 1")).await.map(drop)
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite { readers, writer } => {
                readers.close().await;
                writer.close().await;
            }
            Self::Postgres(pool) => pool.close().await,
        }
    }
}
