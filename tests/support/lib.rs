//! Runs the real binary on a database of its own.

mod cases;
mod herds;
mod json;
mod peers;
mod saves;
mod server;
mod sockets;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use sqlx::migrate::Migrator;
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;

pub use self::cases::{
    effort_cases, effort_input, game_cases, game_input, plan_cases, plan_input, reference_data,
    reference_rows,
};
pub use self::herds::{Random, herd};
pub use self::json::{Json, all};
pub use self::peers::{behind_tls, eventually, fake_peer};
pub use self::saves::battery_save;
pub use self::server::{Caller, Server};
pub use self::sockets::Socket;

/// The `broodbook` command that `BROODBOOK_TEST_BINARY` names, or else the one that Cargo has built.
pub fn binary() -> PathBuf {
    if let Some(path) = std::env::var_os("BROODBOOK_TEST_BINARY") {
        // Commands run in a scratch folder, where a relative path would lead nowhere.
        return std::path::absolute(path).unwrap();
    }
    std::env::var_os("CARGO_BIN_EXE_broodbook")
        .expect("Cargo names the binary for tests and benchmarks")
        .into()
}

/// The URL of a Postgres database in which tests may create schemas.
pub fn postgres_url() -> Option<String> {
    std::env::var("BROODBOOK_TEST_POSTGRES").ok().filter(|url| !url.is_empty())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Backend {
    Sqlite,
    Postgres,
}

/// An empty database and a scratch folder, both removed afterwards.
pub struct Database {
    pub url: String,
    schema: Option<String>,
    folder: TempDir,
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

fn execute(url: &str, sql: String) -> Result<(), sqlx::Error> {
    let sql = sqlx::raw_sql(AssertSqlSafe(sql));
    block_on(async {
        match url.starts_with("sqlite") {
            true => sql.execute(&mut SqliteConnection::connect(url).await?).await.map(drop),
            false => sql.execute(&mut PgConnection::connect(url).await?).await.map(drop),
        }
    })
}

impl Database {
    pub fn new(backend: Backend) -> Self {
        let folder = tempfile::tempdir().unwrap();
        if backend == Backend::Sqlite {
            return Self {
                url: format!("sqlite://{}", folder.path().join("test.db").display()),
                schema: None,
                folder,
            };
        }
        let (server, schema) = (postgres_url().unwrap(), format!("test_{}", uuid::Uuid::new_v4().simple()));
        execute(&server, format!("CREATE SCHEMA {schema}")).unwrap();
        let separator = if server.contains('?') { '&' } else { '?' };
        Self {
            url: format!("{server}{separator}options=-csearch_path%3D{schema}"),
            schema: Some(schema),
            folder,
        }
    }

    pub fn backend(&self) -> Backend {
        if self.schema.is_none() { Backend::Sqlite } else { Backend::Postgres }
    }

    /// SQLite for Postgres, and Postgres for SQLite where there is one.
    pub fn of_the_other_kind(&self) -> Self {
        Self::new(if self.schema.is_none() && postgres_url().is_some() {
            Backend::Postgres
        } else {
            Backend::Sqlite
        })
    }

    /// For two SQLite databases that no server has open.
    pub fn copy_to(&self, other: &Self) {
        self.sql(&format!("VACUUM INTO '{}'", other.path("test.db").display())).unwrap();
    }

    /// Goes behind the service's back.
    pub fn sql(&self, sql: &str) -> Result<(), sqlx::Error> {
        execute(&self.url, sql.into())
    }

    /// The rows of a query that selects one column of text.
    pub fn texts(&self, sql: &str) -> Vec<String> {
        let sql = AssertSqlSafe(sql.to_owned());
        block_on(async {
            match self.backend() {
                Backend::Sqlite => {
                    sqlx::query_scalar(sql).fetch_all(&mut SqliteConnection::connect(&self.url).await?).await
                }
                Backend::Postgres => {
                    sqlx::query_scalar(sql).fetch_all(&mut PgConnection::connect(&self.url).await?).await
                }
            }
        })
        .unwrap()
    }

    /// Leaves the database as the release with so many migrations created it, but with no game.
    pub fn migrate_to(&self, version: i64) {
        let migrations = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../migrations");
        block_on(async {
            if self.schema.is_none() {
                let mut connection = SqliteConnection::connect(&format!("{}?mode=rwc", self.url)).await?;
                Migrator::new(migrations.join("sqlite"))
                    .await?
                    .run_direct(Some(version), &mut connection, false)
                    .await
            } else {
                let mut connection = PgConnection::connect(&self.url).await?;
                Migrator::new(migrations.join("postgres"))
                    .await?
                    .run_direct(Some(version), &mut connection, false)
                    .await
            }
        })
        .unwrap();
    }

    pub fn uuid_literal(&self, number: u128) -> String {
        format!("{}'{number:032x}'", if self.schema.is_none() { "x" } else { "" })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).env("BROODBOOK_DATABASE", &self.url).env_remove("BROODBOOK_LOG");
        command.current_dir(self.folder.path());
        command
    }

    /// Gives the exit code, stdout and stderr.
    pub fn run(&self, arguments: &[&str]) -> (i32, String, String) {
        self.run_as("", arguments)
    }

    /// With the token for a peer.
    pub fn run_as(&self, token: &str, arguments: &[&str]) -> (i32, String, String) {
        let Output { status, stdout, stderr } =
            self.command(arguments).env("BROODBOOK_TOKEN", token).output().unwrap();
        (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    /// Gives the stdout of a command that must succeed.
    #[track_caller]
    pub fn output(&self, arguments: &[&str]) -> String {
        let (code, stdout, stderr) = self.run(arguments);
        assert_eq!(code, 0, "{stderr}");
        stdout
    }

    #[track_caller]
    pub fn import(&self, slug: &str, rulebook: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path("rules.toml"), rulebook).unwrap();
        self.output(&["import", "rules.toml", "--game", slug])
    }

    /// Imports a file of animals. `arguments` begin with the stable's name.
    pub fn try_animals(&self, file: impl AsRef<[u8]>, arguments: &[&str]) -> (i32, String, String) {
        std::fs::write(self.path("animals.csv"), file).unwrap();
        self.run(&[&["import", "animals.csv", "--stable"], arguments].concat())
    }

    #[track_caller]
    pub fn animals(&self, stable: &str, file: impl AsRef<[u8]>) -> String {
        let (code, stdout, stderr) = self.try_animals(file, &[stable]);
        assert_eq!(code, 0, "{stderr}");
        stdout
    }

    #[track_caller]
    pub fn token(&self, name: &str, role: &str) -> String {
        self.output(&["token", "create", "--name", name, "--role", role]).trim_end().into()
    }

    pub fn serve(&self) -> Server {
        Server::start(self, &["--listen", "127.0.0.1:0"], "error")
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(schema) = &self.schema {
            let _ = self.sql(&format!("DROP SCHEMA {schema} CASCADE"));
        }
    }
}
