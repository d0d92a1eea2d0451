//! One statement type and one row type for both databases.
//!
//! sqlx's `Any` driver cannot do this: it lacks UUIDs, and does not rewrite placeholders.

use std::fmt::Write;

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use sqlx::pool::PoolConnection;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Decode, Postgres, Row as _, Sqlite, Transaction, Type};
use uuid::Uuid;

use super::{Error, Result};
use crate::model::{STAT_NAMES, Stats};

/// How many values one `IN` list or multi-row insert binds. SQLite allows 32,766.
pub const MAX_LIST: usize = 4_096;

/// How many rows of a long list are fetched at once. A driver's row takes far more room than its values.
pub const ROWS_PER_READ: usize = 10_000;

pub const STAT_COLUMNS: &str = "stat_hp, stat_mp, stat_atk, stat_def, stat_agl, stat_int";

/// Postgres needs a type even for NULL.
#[derive(Debug, Clone)]
pub enum Value {
    Bool(bool),
    Int(Option<i64>),
    Float(Option<f64>),
    Text(Option<String>),
    Uuid(Option<Uuid>),
}

macro_rules! value_from {
    ($variant:ident: $($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(Some(value.into()))
            }
        }

        impl From<Option<$type>> for Value {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map(Into::into))
            }
        }
    )*};
}

value_from!(Int: u8, u16, u32, i32, i64);
value_from!(Float: f64);
value_from!(Text: &str, String);
value_from!(Uuid: Uuid);

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

macro_rules! values {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::sql::Value::from($value)),*] };
}
pub(super) use values;

/// A statement. Its text can only be made of literals, so nothing that a user wrote becomes SQL.
pub struct Sql {
    text: String,
    values: Vec<Value>,
}

impl Sql {
    pub fn new(text: &'static str) -> Self {
        Self::with(text, Vec::new())
    }

    /// `text` refers to the values as `$1`, `$2` and so on.
    pub fn with(text: &'static str, values: Vec<Value>) -> Self {
        Self { text: text.into(), values }
    }

    pub fn push(mut self, text: &'static str) -> Self {
        self.text.push(' ');
        self.text.push_str(text);
        self
    }

    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        let _ = write!(self.text, " ${}", self.values.len());
        self
    }

    /// Appends `(…), (…)` for one row or more.
    pub fn rows(self, rows: impl IntoIterator<Item = Vec<Value>>) -> Self {
        rows.into_iter()
            .enumerate()
            .fold(self, |sql, (at, row)| sql.push(if at == 0 { "" } else { "," }).tuple(row))
    }

    /// With `?` for each `$1`. SQLite finds a named parameter by going through all the others.
    fn unnamed(self) -> Self {
        let mut pieces = self.text.split('$');
        let (mut text, mut values) = (String::from(pieces.next().unwrap_or_default()), Vec::new());
        for piece in pieces {
            let (number, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            values.extend(number.parse().ok().and_then(|number: usize| self.values.get(number - 1)).cloned());
            text.extend(["?", rest]);
        }
        Self { text, values }
    }

    fn tuple(self, values: impl IntoIterator<Item = Value>) -> Self {
        let add = |sql: Self, (position, value)| sql.push(if position == 0 { "(" } else { "," }).bind(value);
        values.into_iter().enumerate().fold(self, |sql, item: (usize, Value)| add(sql, item)).push(")")
    }

    /// Appends `IN (…)` for one to [`MAX_LIST`] values. Repeats fill the list up to a power of two,
    /// so that few statements have to be prepared.
    pub fn within<T: Clone + Into<Value>>(self, values: &[T]) -> Self {
        let padded = values.iter().cycle().take(values.len().next_power_of_two());
        self.push("IN").tuple(padded.cloned().map(Into::into))
    }
}

pub enum Db {
    Sqlite(PoolConnection<Sqlite>),
    SqliteTransaction(Transaction<'static, Sqlite>),
    Postgres(PoolConnection<Postgres>),
    PostgresTransaction(Transaction<'static, Postgres>),
}

macro_rules! fetch {
    ($sql:expr, $connection:expr, $row:path) => {{
        let Sql { text, values } = $sql;
        let mut query = sqlx::query(AssertSqlSafe(text));
        for value in values {
            query = match value {
                Value::Bool(value) => query.bind(value),
                Value::Int(value) => query.bind(value),
                Value::Float(value) => query.bind(value),
                Value::Text(value) => query.bind(value),
                Value::Uuid(value) => query.bind(value),
            };
        }
        query.fetch_all(&mut **$connection).await?.into_iter().map($row).collect()
    }};
}

impl Db {
    pub(super) fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_) | Self::PostgresTransaction(_))
    }

    /// Boxed, because a driver's future is large, and every resolver above it would be as large.
    pub(super) fn all(&mut self, sql: Sql) -> BoxFuture<'_, Result<Vec<Row>>> {
        Box::pin(self.fetch(sql))
    }

    async fn fetch(&mut self, sql: Sql) -> Result<Vec<Row>> {
        Ok(match self {
            Self::Sqlite(connection) => fetch!(sql.unnamed(), connection, Row::Sqlite),
            Self::SqliteTransaction(transaction) => fetch!(sql.unnamed(), transaction, Row::Sqlite),
            Self::Postgres(connection) => fetch!(sql, connection, Row::Postgres),
            Self::PostgresTransaction(transaction) => fetch!(sql, transaction, Row::Postgres),
        })
    }

    pub(super) async fn first(&mut self, sql: Sql) -> Result<Option<Row>> {
        Ok(self.all(sql).await?.into_iter().next())
    }

    pub(super) async fn run(&mut self, sql: Sql) -> Result<()> {
        self.all(sql).await.map(drop)
    }

    /// Runs the statement that `sql` makes for each batch of `keys`, and gives all their rows.
    pub(super) async fn all_for<T>(&mut self, keys: &[T], sql: impl Fn(&[T]) -> Sql) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for keys in keys.chunks(MAX_LIST) {
            rows.extend(self.all(sql(keys)).await?);
        }
        Ok(rows)
    }

    /// `columns` may come in several comma-separated lists.
    pub(super) async fn insert(
        &mut self,
        table: &'static str,
        columns: &[&'static str],
        rows: Vec<Vec<Value>>,
    ) -> Result<()> {
        self.insert_with(table, columns, rows, |sql| sql).await
    }

    /// Inserts rows, or replaces those whose first column, their key, exists.
    pub(super) async fn upsert(
        &mut self,
        table: &'static str,
        columns: &[&'static str],
        rows: Vec<Vec<Value>>,
    ) -> Result<()> {
        self.insert_with(table, columns, rows, |sql| {
            let mut names = columns.iter().flat_map(|list| list.split(','));
            let sql = sql.push("ON CONFLICT (").push(names.next().unwrap_or_default()).push(") DO UPDATE");
            names.enumerate().fold(sql, |sql, (position, name)| {
                sql.push(if position == 0 { "SET" } else { "," }).push(name).push("= excluded.").push(name)
            })
        })
        .await
    }

    async fn insert_with(
        &mut self,
        table: &'static str,
        columns: &[&'static str],
        rows: Vec<Vec<Value>>,
        finish: impl Fn(Sql) -> Sql,
    ) -> Result<()> {
        let per_statement = MAX_LIST / rows.first().map_or(1, Vec::len);
        let mut rows = rows.into_iter();
        while let Some(first) = rows.next() {
            let mut sql = Sql::new("INSERT INTO").push(table);
            for (position, list) in columns.iter().enumerate() {
                sql = sql.push(if position == 0 { "(" } else { "," }).push(list);
            }
            let more = rows.by_ref().take(per_statement - 1);
            self.run(finish(sql.push(") VALUES").rows([first].into_iter().chain(more)))).await?;
        }
        Ok(())
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::SqliteTransaction(transaction) => transaction.commit().await?,
            Self::PostgresTransaction(transaction) => transaction.commit().await?,
            Self::Sqlite(_) | Self::Postgres(_) => {}
        }
        Ok(())
    }
}

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Row {
    pub fn get<T>(&self, column: &str) -> Result<T>
    where
        T: for<'r> Decode<'r, Sqlite> + Type<Sqlite> + for<'r> Decode<'r, Postgres> + Type<Postgres>,
    {
        Ok(match self {
            Self::Sqlite(row) => row.try_get(column)?,
            Self::Postgres(row) => row.try_get(column)?,
        })
    }

    pub fn number<T: TryFrom<i64>>(&self, column: &str) -> Result<T> {
        self.optional_number(column)?.ok_or_else(|| Error::Corrupt(format!("no {column}")))
    }

    pub fn optional_number<T: TryFrom<i64>>(&self, column: &str) -> Result<Option<T>> {
        let narrow = |number| T::try_from(number).map_err(|_| Error::Corrupt(format!("{column} {number}")));
        self.get::<Option<i64>>(column)?.map(narrow).transpose()
    }

    /// Reads a column of milliseconds since 1970.
    pub fn optional_time(&self, column: &str) -> Result<Option<Timestamp>> {
        let time = |number| {
            Timestamp::from_millisecond(number).map_err(|_| Error::Corrupt(format!("{column} {number}")))
        };
        self.get::<Option<i64>>(column)?.map(time).transpose()
    }

    pub fn time(&self, column: &str) -> Result<Timestamp> {
        self.optional_time(column)?.ok_or_else(|| Error::Corrupt(format!("no {column}")))
    }

    /// Reads a column of words, such as a sex.
    pub fn word<T>(&self, column: &str, parse: fn(&str) -> Option<T>) -> Result<T> {
        let word: String = self.get(column)?;
        parse(&word).ok_or_else(|| Error::Corrupt(format!("{column} {word:?}")))
    }

    pub fn json<T: serde::de::DeserializeOwned>(&self, column: &str) -> Result<Option<T>> {
        let parse = |text: String| {
            serde_json::from_str(&text).map_err(|error| Error::Corrupt(format!("{column}: {error}")))
        };
        self.get::<Option<String>>(column)?.map(parse).transpose()
    }

    pub fn stats(&self) -> Result<Stats> {
        let mut stats = [None; STAT_NAMES.len()];
        for (stat, column) in stats.iter_mut().zip(STAT_COLUMNS.split(", ")) {
            *stat = self.optional_number(column)?;
        }
        Ok(stats)
    }
}
