//! The migrations of both databases, which are part of the binary.

use std::sync::LazyLock;

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

/// Lists the files in one folder of `migrations`. A new migration is added here.
macro_rules! files_of {
    ($database:literal) => {
        files_of!(
            $database:
            "0001_initial",
            "0002_studbooks",
            "0003_creatures",
            "0004_access",
            "0005_discord",
            "0006_history",
            "0007_sync",
            "0008_health",
            "0009_birth_changes",
            "0010_simulations_and_conflicts",
            "0011_guides_and_playthroughs",
            "0012_mechanics",
            "0013_keepers",
            "0014_link_key",
            "0015_communities",
        )
    };
    ($database:literal: $($name:literal,)*) => {
        [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations/", $database, "/", $name, ".sql")))),*]
    };
}

// `sqlx::migrate!` would find the files by itself, but it makes Cargo build both drivers and TLS twice.
pub(super) static SQLITE_MIGRATIONS: LazyLock<Migrator> = LazyLock::new(|| migrator(&files_of!("sqlite")));
pub(super) static POSTGRES_MIGRATIONS: LazyLock<Migrator> =
    LazyLock::new(|| migrator(&files_of!("postgres")));

/// The number of this release's last migration.
pub fn newest_schema() -> i64 {
    files_of!("sqlite").len() as i64
}

fn migrator(files: &[(&str, &'static str)]) -> Migrator {
    let migrations = files.iter().zip(1..).map(|(&(name, sql), version)| {
        let description = name["0000_".len()..].replace('_', " ");
        Migration::new(version, description.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[tokio::test]
    async fn every_file_is_listed_as_sqlx_would_read_it() {
        let facts = |migrator: &Migrator| {
            let migrations = migrator.iter();
            Vec::from_iter(
                migrations.map(|file| (file.version, file.description.clone(), file.checksum.clone())),
            )
        };
        for (database, listed) in [("sqlite", &SQLITE_MIGRATIONS), ("postgres", &POSTGRES_MIGRATIONS)] {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations").join(database);
            assert_eq!(facts(listed), facts(&Migrator::new(folder).await.unwrap()), "{database}");
        }
    }
}
