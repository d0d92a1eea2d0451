//! One statement type and one row type for both databases.
//!
//! sqlx's `Any` driver cannot do this: it lacks UUIDs, and does not rewrite placeholders.

use std::fmt::Write;
use std::ops::{Deref, DerefMut};

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use sqlx::error::BoxDynError;
use sqlx::pool::PoolConnection;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Database, Decode, Postgres, Row as _, Sqlite, Type};
use uuid::Uuid;

use super::lease::Lease;
use crate::domain::ids::Id;
use crate::domain::stable::{STAT_NAMES, Stats};
use crate::store::{Error, Result, Turn};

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

impl<Kind> From<Id<Kind>> for Value {
    fn from(id: Id<Kind>) -> Self {
        id.uuid().into()
    }
}

impl<Kind> From<Option<Id<Kind>>> for Value {
    fn from(id: Option<Id<Kind>>) -> Self {
        id.map(Id::uuid).into()
    }
}

impl<Kind, Driver: Database> Type<Driver> for Id<Kind>
where
    Uuid: Type<Driver>,
{
    fn type_info() -> Driver::TypeInfo {
        Uuid::type_info()
    }

    fn compatible(found: &Driver::TypeInfo) -> bool {
        Uuid::compatible(found)
    }
}

impl<'row, Kind, Driver: Database> Decode<'row, Driver> for Id<Kind>
where
    Uuid: Decode<'row, Driver>,
{
    fn decode(value: Driver::ValueRef<'row>) -> std::result::Result<Self, BoxDynError> {
        Uuid::decode(value).map(Self::from)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

macro_rules! values {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::db::sql::Value::from($value)),*] };
}
pub(in crate::store) use values;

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

    fn rough_bytes_of_values(&self) -> usize {
        let bytes = |value: &Value| if let Value::Text(Some(text)) = value { text.len() } else { 8 };
        self.values.iter().map(bytes).sum()
    }

    /// Puts `?` for each `$1`, because SQLite finds a named parameter by going through all the others.
    fn unnamed(self) -> Self {
        let mut pieces = self.text.split('$');
        let mut text = String::from(pieces.next().unwrap_or_default());
        let mut values = Vec::new();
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

/// A connection, or a snapshot, to read with.
pub enum Reader {
    Sqlite(Lease<PoolConnection<Sqlite>>),
    SqliteTransaction(Lease<sqlx::Transaction<'static, Sqlite>>),
    Postgres(Lease<PoolConnection<Postgres>>),
    PostgresTransaction(Lease<sqlx::Transaction<'static, Postgres>>),
}

/// Evaluates an expression on a reader's lease, whichever type that has.
macro_rules! on_lease {
    ($reader:expr, $lease:ident => $expression:expr) => {
        match $reader {
            Reader::Sqlite($lease) => $expression,
            Reader::SqliteTransaction($lease) => $expression,
            Reader::Postgres($lease) => $expression,
            Reader::PostgresTransaction($lease) => $expression,
        }
    };
}

/// Has all that writes, and reads as a [`Reader`] does. It is rolled back unless it is committed.
pub struct Transaction(pub(super) Reader);

impl Deref for Transaction {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.0
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut Reader {
        &mut self.0
    }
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
        $connection.is_midway = true;
        let rows = query.fetch_all(&mut **$connection).await;
        $connection.is_midway = false;
        rows?.into_iter().map($row).collect()
    }};
}

impl Reader {
    pub(in crate::store) fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_) | Self::PostgresTransaction(_))
    }

    /// An animal's attributes can be a thousand times the size of the rest of it, so a reader leaves them out
    /// unless it has been through this. A [`Transaction`] always reads them.
    pub fn with_attributes(mut self) -> Self {
        on_lease!(&mut self, lease => lease.reads_attributes = true);
        self
    }

    pub(in crate::store) fn reads_attributes(&self) -> bool {
        on_lease!(self, lease => lease.reads_attributes)
    }

    /// Boxed, because a driver's future is large, and every resolver above it would be as large.
    pub(in crate::store) fn all(&mut self, sql: Sql) -> BoxFuture<'_, Result<Vec<Row>>> {
        Box::pin(self.fetch(sql))
    }

    async fn fetch(&mut self, sql: Sql) -> Result<Vec<Row>> {
        Ok(match self {
            Self::Sqlite(connection) => fetch!(sql.unnamed(), connection, Row::Sqlite),
            Self::SqliteTransaction(transaction) => {
                if let Some(log) = &mut transaction.tenure.log {
                    log.prepare_for(sql.rough_bytes_of_values()).await;
                }
                fetch!(sql.unnamed(), transaction, Row::Sqlite)
            }
            Self::Postgres(connection) => fetch!(sql, connection, Row::Postgres),
            Self::PostgresTransaction(transaction) => fetch!(sql, transaction, Row::Postgres),
        })
    }

    pub(in crate::store) async fn first(&mut self, sql: Sql) -> Result<Option<Row>> {
        Ok(self.all(sql).await?.into_iter().next())
    }

    /// Runs the statement that `sql` makes for each batch of `keys`, and gives all their rows.
    pub(in crate::store) async fn all_for<T>(
        &mut self,
        keys: &[T],
        sql: impl Fn(&[T]) -> Sql,
    ) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for keys in keys.chunks(MAX_LIST) {
            rows.extend(self.all(sql(keys)).await?);
        }
        Ok(rows)
    }
}

impl Transaction {
    pub(in crate::store) async fn run(&mut self, sql: Sql) -> Result<()> {
        self.all(sql).await.map(drop)
    }

    /// `columns` may come in several comma-separated lists.
    pub(in crate::store) async fn insert(
        &mut self,
        table: &'static str,
        columns: &[&'static str],
        rows: Vec<Vec<Value>>,
    ) -> Result<()> {
        self.insert_with(table, columns, rows, |sql| sql).await
    }

    /// Inserts rows, or replaces those whose first column, their key, exists.
    pub(in crate::store) async fn upsert(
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

    /// Whether another write waits for a connection.
    pub fn is_wanted(&self) -> bool {
        on_lease!(&self.0, lease => lease.tenure.turn.as_ref().is_some_and(Turn::is_wanted))
    }

    pub async fn commit(self) -> Result<()> {
        match self.0 {
            Reader::SqliteTransaction(transaction) => transaction.commit().await?,
            Reader::PostgresTransaction(transaction) => transaction.commit().await?,
            Reader::Sqlite(_) | Reader::Postgres(_) => {}
        }
        super::commits::note_commit();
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
