//! Opens and migrates a database, and hands out connections to it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Connection, Executor, PgConnection, PgPool, SqlitePool};

use super::sql::Db;
use super::{Error, Result};

/// Of readers, and on Postgres of writers.
const MAX_CONNECTIONS: u32 = 8;
const LOADERS: u32 = 2;
/// 64 MiB, in SQLite's notation. With the usual 2 MiB, a large import writes each page many times.
const WRITER_CACHE: &str = "-65536";
/// For a lock, or a turn to write.
const PATIENCE: Duration = Duration::from_secs(30);
/// For a connection to read with. Past it, the database is down or overloaded.
const READERS_PATIENCE: Duration = Duration::from_secs(5);

static SQLITE_MIGRATIONS: Migrator = sqlx::migrate!("migrations/sqlite");
static POSTGRES_MIGRATIONS: Migrator = sqlx::migrate!("migrations/postgres");

/// The number of this release's last migration.
pub fn newest_schema() -> i64 {
    SQLITE_MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or(0)
}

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

pub struct Pools<P> {
    readers: P,
    /// Apart, so that writers who wait for a lock leave the readers their connections.
    pub(super) writers: P,
    /// For reading a game into the cache, which a caller may need while it holds another connection.
    loaders: P,
}

pub enum Store {
    /// SQLite has one writer at a time. One connection makes writers queue, where several would poll.
    Sqlite(Pools<SqlitePool>),
    Postgres(Pools<PgPool>),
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

async fn sqlite_pools(path: &Path) -> Result<Pools<SqlitePool>> {
    if let Some(folder) = path.parent() {
        tokio::fs::create_dir_all(folder).await.map_err(sqlx::Error::Io)?;
    }
    // A commit is on the disk before it is acknowledged. macOS needs `fullfsync` for that.
    let options = SqliteConnectOptions::new()
        .filename(path)
        .create_if_missing(true)
        .synchronous(SqliteSynchronous::Full)
        .pragma("fullfsync", "ON")
        .busy_timeout(PATIENCE);
    let pool = |size, patience| {
        SqlitePoolOptions::new().max_connections(size).acquire_timeout(patience).test_before_acquire(false)
    };
    Ok(Pools {
        writers: connect_in_wal_mode(pool(1, PATIENCE), options.clone().pragma("cache_size", WRITER_CACHE))
            .await?,
        readers: pool(MAX_CONNECTIONS, READERS_PATIENCE).connect_lazy_with(options.clone()),
        loaders: pool(LOADERS, PATIENCE).connect_lazy_with(options),
    })
}

fn postgres_pools(options: &PgConnectOptions) -> Pools<PgPool> {
    let pool = |size, patience| {
        let pool =
            PgPoolOptions::new().max_connections(size).acquire_timeout(patience).test_before_acquire(false);
        // A ping costs as much as a query, so only a connection that has lain idle gets one.
        pool.before_acquire(|connection, facts| {
            Box::pin(async move {
                Ok(facts.idle_for < Duration::from_millis(200) || connection.ping().await.is_ok())
            })
        })
    };
    let writers = pool(MAX_CONNECTIONS, PATIENCE).after_connect(|connection, _| {
        Box::pin(async move { connection.execute("SET lock_timeout = '30s'").await.map(drop) })
    });
    Pools {
        readers: pool(MAX_CONNECTIONS, READERS_PATIENCE).connect_lazy_with(options.clone()),
        writers: writers.connect_lazy_with(options.clone()),
        loaders: pool(LOADERS, PATIENCE).connect_lazy_with(options.clone()),
    }
}

impl Db {
    /// Up to `target`, or all the way. It needs a transaction.
    pub(super) async fn migrate(&mut self, target: Option<i64>) -> Result<()> {
        match self {
            Self::SqliteTransaction(it) => Ok(SQLITE_MIGRATIONS.run_direct(target, &mut **it, false).await?),
            Self::PostgresTransaction(it) => {
                Ok(POSTGRES_MIGRATIONS.run_direct(target, &mut **it, false).await?)
            }
            Self::Sqlite(_) | Self::Postgres(_) => {
                Err(Error::Corrupt("a migration outside a transaction".into()))
            }
        }
    }
}

const SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

impl Store {
    /// Leaves the schema as it is.
    pub async fn connect(url: &DatabaseUrl) -> Result<Self> {
        match url {
            DatabaseUrl::Sqlite(path) => sqlite_pools(path).await.map(Self::Sqlite),
            DatabaseUrl::Postgres(options) => {
                // A pool would retry a refused connection until it timed out, and hide the cause.
                PgConnection::connect_with(options).await?.close().await?;
                Ok(Self::Postgres(postgres_pools(options)))
            }
        }
    }

    pub async fn open(url: &DatabaseUrl) -> Result<Self> {
        if let DatabaseUrl::Postgres(options) = url {
            // Its own connection, on which the wait for another replica's migration has no limit.
            let mut first = PgConnection::connect_with(options).await?;
            POSTGRES_MIGRATIONS.run_direct(None, &mut first, false).await?;
            first.close().await?;
            return Ok(Self::Postgres(postgres_pools(options)));
        }
        let store = Self::connect(url).await?;
        // So a command that only reads need not wait for a server's writes.
        if store.read().await?.schema_version().await? != Some(newest_schema()) {
            // sqlx takes no lock for SQLite's migrations, so two processes could both run one.
            let mut lock = store.write().await?;
            lock.migrate(None).await?;
            lock.commit().await?;
        }
        Ok(store)
    }

    /// For reads that are one statement each. These futures are boxed, as [`Db::all`] is.
    pub fn read(&self) -> BoxFuture<'_, Result<Db>> {
        Box::pin(async move {
            Ok(match self {
                Self::Sqlite(pools) => Db::Sqlite(pools.readers.acquire().await?),
                Self::Postgres(pools) => Db::Postgres(pools.readers.acquire().await?),
            })
        })
    }

    /// For reads of several statements that must agree.
    pub fn snapshot(&self) -> BoxFuture<'_, Result<Db>> {
        Box::pin(async move {
            Ok(match self {
                Self::Sqlite(pools) => Db::SqliteTransaction(pools.readers.begin().await?),
                Self::Postgres(pools) => Db::PostgresTransaction(pools.readers.begin_with(SNAPSHOT).await?),
            })
        })
    }

    /// A snapshot for filling a cache. While it is held, no other connection may be asked for.
    pub fn loader(&self) -> BoxFuture<'_, Result<Db>> {
        Box::pin(async move {
            Ok(match self {
                Self::Sqlite(pools) => Db::SqliteTransaction(pools.loaders.begin().await?),
                Self::Postgres(pools) => Db::PostgresTransaction(pools.loaders.begin_with(SNAPSHOT).await?),
            })
        })
    }

    /// A transaction, which is rolled back unless it is committed.
    pub fn write(&self) -> BoxFuture<'_, Result<Db>> {
        Box::pin(async move {
            Ok(match self {
                // A transaction that reads first could not wait for the write lock later.
                Self::Sqlite(pools) => {
                    Db::SqliteTransaction(pools.writers.begin_with("BEGIN IMMEDIATE").await?)
                }
                Self::Postgres(pools) => Db::PostgresTransaction(pools.writers.begin().await?),
            })
        })
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pools) => pools.close().await,
            Self::Postgres(pools) => pools.close().await,
        }
    }
}

impl<D: sqlx::Database> Pools<sqlx::Pool<D>> {
    /// The writers go last, because SQLite's last connection tidies up the log.
    async fn close(&self) {
        for pool in [&self.readers, &self.loaders, &self.writers] {
            pool.close().await;
        }
    }
}
