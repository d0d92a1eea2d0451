//! A whole database as rows that either kind of database can take.
//!
//! Columns are asked of the database, so a dump of any release's schema can be made and loaded.

mod ownership;

use futures_util::{StreamExt, TryStreamExt};
use serde_json::Value as Json;
use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::sql::{Reader, Row, Sql, Transaction, Value, values};
use crate::store::{Error, Result};

/// Every table that any release has had. Each comes after the tables that its rows refer to.
pub const TABLES: &[&str] = &[
    "instance",
    "accounts",
    "tokens",
    "delegations",
    "invitations",
    "games",
    "birth_settings",
    "plus_bonuses",
    "editions",
    "habitats",
    "families",
    "skills",
    "skill_ingredients",
    "stables",
    "species",
    "species_skills",
    "sightings",
    "rules",
    "raw_files",
    "bodies",
    "castes",
    "offspring_rules",
    "game_changes",
    "game_edits",
    "upstreams",
    "upstream_records",
    "proposals",
    "stable_habitats",
    "stable_revisions",
    "stables_to_upgrade",
    "simulations",
    "imports",
    "import_states",
    "animals",
    "animal_skills",
    "births",
    "broods",
    "events",
    "saved_plans",
    "tombstones",
    "idempotency_keys",
    "transfers",
    "transfer_pages",
    "discord_games",
    "discord_answers",
    "announcements",
    "health_probe",
];

const MIGRATIONS_TABLE: &str = "_sqlx_migrations";

#[derive(Debug, Clone, Copy)]
enum ColumnType {
    Id,
    Flag,
    Whole,
    Real,
    Text,
}

#[derive(Debug, Clone)]
pub struct Column {
    pub name: &'static str,
    kind: ColumnType,
}

impl Column {
    /// A flag is 0 or 1, as SQLite has it. A real is text, which every reader of JSON leaves exact.
    fn read(&self, row: &Row) -> Result<Json> {
        Ok(match self.kind {
            ColumnType::Id => row.get::<Option<Uuid>>(self.name)?.map(|id| id.simple().to_string()).into(),
            ColumnType::Flag => row.get::<Option<bool>>(self.name)?.map(i64::from).into(),
            ColumnType::Whole => row.get::<Option<i64>>(self.name)?.into(),
            ColumnType::Real => row.get::<Option<f64>>(self.name)?.map(|real| real.to_string()).into(),
            ColumnType::Text => row.get::<Option<String>>(self.name)?.into(),
        })
    }

    /// `None` for a value of another type.
    fn value(&self, json: &Json) -> Option<Value> {
        fn optional<'a, T>(json: &'a Json, read: impl Fn(&'a Json) -> Option<T>) -> Option<Option<T>> {
            if json.is_null() { Some(None) } else { read(json).map(Some) }
        }
        Some(match self.kind {
            ColumnType::Id => Value::Uuid(optional(json, |value| value.as_str()?.parse().ok())?),
            ColumnType::Flag => Value::Bool(json.as_i64()? != 0),
            ColumnType::Whole => Value::Int(optional(json, Json::as_i64)?),
            ColumnType::Real => Value::Float(optional(json, |value| value.as_str()?.parse().ok())?),
            ColumnType::Text => optional(json, Json::as_str)?.into(),
        })
    }
}

impl Reader {
    /// Empty if there is no such table.
    pub async fn columns(&mut self, table: &str) -> Result<Vec<Column>> {
        let sql = match self.is_postgres() {
            true => "SELECT CAST(column_name AS TEXT) AS name, CAST(data_type AS TEXT) AS type FROM information_schema.columns
                WHERE table_schema = current_schema() AND table_name = $1 ORDER BY ordinal_position",
            false => "SELECT name, type FROM pragma_table_info($1) ORDER BY cid",
        };
        let column = |row: &Row| {
            let kind = match row.get::<String>("type")?.to_lowercase().as_str() {
                "uuid" | "blob" => ColumnType::Id,
                "boolean" => ColumnType::Flag,
                "bigint" | "integer" => ColumnType::Whole,
                "double precision" | "real" => ColumnType::Real,
                _ => ColumnType::Text,
            };
            // Statements take only static text. These few names are the database's own, and a dump is made once.
            Ok(Column { name: row.get::<String>("name")?.leak(), kind })
        };
        self.all(Sql::with(sql, values![table])).await?.iter().map(column).collect()
    }

    /// The number of its last migration; `None` if broodbook has never opened it.
    pub async fn schema_version(&mut self) -> Result<Option<i64>> {
        if self.columns(MIGRATIONS_TABLE).await?.is_empty() {
            return Ok(None);
        }
        let row = self.first(Sql::new("SELECT max(version) AS version FROM").push(MIGRATIONS_TABLE)).await?;
        let version: Option<i64> = row.map(|row| row.get("version")).transpose()?.flatten();
        if version > Some(crate::store::newest_schema()) { Err(Error::FromNewerRelease) } else { Ok(version) }
    }

    /// Hands over a table's rows one by one. It needs a snapshot.
    pub async fn dump_rows<E: From<Error>>(
        &mut self,
        table: &'static str,
        columns: &[Column],
        mut take: impl FnMut(Vec<Json>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let sql = || AssertSqlSafe(format!("SELECT * FROM {table}"));
        let mut rows = match self {
            Self::SqliteTransaction(transaction) => {
                sqlx::query(sql()).fetch(&mut **transaction).map_ok(Row::Sqlite).boxed()
            }
            Self::PostgresTransaction(transaction) => {
                sqlx::query(sql()).fetch(&mut **transaction).map_ok(Row::Postgres).boxed()
            }
            Self::Sqlite(_) | Self::Postgres(_) => {
                return Err(Error::Corrupt("a dump outside a snapshot".into()).into());
            }
        };
        while let Some(row) = rows.try_next().await.map_err(Error::from)? {
            take(columns.iter().map(|column| column.read(&row)).collect::<Result<_>>()?)?;
        }
        Ok(())
    }
}

impl Transaction {
    /// Puts off the checks of SQLite's foreign keys until the commit, so that tables can be emptied and filled
    /// one by one.
    async fn defer_key_checks(&mut self) -> Result<()> {
        if self.is_postgres() { Ok(()) } else { self.run(Sql::new("PRAGMA defer_foreign_keys = ON")).await }
    }

    /// Creates the tables of the given schema, with no rows. None of them may exist.
    pub async fn create_empty_tables(&mut self, schema: i64) -> Result<()> {
        self.migrate(Some(schema)).await?;
        // Some migrations add rows, which a backup brings along itself.
        let created = self.inventory().await?.own_tables;
        self.clear_tables(&created).await
    }

    async fn clear_tables(&mut self, tables: &[&'static str]) -> Result<()> {
        self.defer_key_checks().await?;
        for table in tables.iter().rev() {
            self.run(Sql::new("DELETE FROM").push(table)).await?;
        }
        Ok(())
    }

    /// Gives `false`, and loads nothing, if a row does not fit the columns.
    pub async fn load_rows(
        &mut self,
        table: &'static str,
        columns: &[Column],
        rows: &[Vec<Json>],
    ) -> Result<bool> {
        let row = |row: &Vec<Json>| {
            let values = columns.iter().zip(row).map(|(column, json)| column.value(json));
            values.collect::<Option<Vec<_>>>().filter(|_| row.len() == columns.len())
        };
        let Some(rows) = rows.iter().map(row).collect() else { return Ok(false) };
        self.load(table, &Vec::from_iter(columns.iter().map(|column| column.name)), rows).await.map(|()| true)
    }

    /// Checks the loaded rows against each other, and brings their schema up to date.
    pub async fn finish_loading(&mut self) -> Result<()> {
        if self.is_postgres() {
            self.update_statistics().await?;
            // A table cannot be altered while checks of it are pending.
            self.run(Sql::new("SET CONSTRAINTS ALL IMMEDIATE")).await?;
        }
        self.migrate(None).await?;
        self.discard_all_staged_rows().await
    }
}
