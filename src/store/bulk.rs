//! Writing a great many rows in one transaction.

use std::fmt::Write;

use super::Result;
use super::sql::{Db, Sql, Value};

/// Appends a value in the text format of Postgres's `COPY`.
fn push_copied(out: &mut String, value: &Value) {
    let _ = match value {
        Value::Bool(value) => write!(out, "{value}"),
        Value::Int(Some(value)) => write!(out, "{value}"),
        Value::Float(Some(value)) => out.write_str(zmij::Buffer::new().format(*value)),
        Value::Uuid(Some(value)) => write!(out, "{}", value.simple()),
        Value::Text(Some(text)) => text.chars().try_for_each(|c| match c {
            '\\' => out.write_str("\\\\"),
            '\t' => out.write_str("\\t"),
            '\n' => out.write_str("\\n"),
            '\r' => out.write_str("\\r"),
            _ => out.write_char(c),
        }),
        Value::Int(None) | Value::Float(None) | Value::Uuid(None) | Value::Text(None) => out.write_str("\\N"),
    };
}

impl Db {
    /// As [`Db::insert`], but by `COPY` on Postgres.
    pub(super) async fn load(
        &mut self,
        table: &'static str,
        columns: &[&'static str],
        rows: Vec<Vec<Value>>,
    ) -> Result<()> {
        let (Self::PostgresTransaction(transaction), false) = (&mut *self, rows.is_empty()) else {
            return self.insert(table, columns, rows).await;
        };
        let mut text = String::new();
        for row in rows {
            for (at, value) in row.iter().enumerate() {
                push_copied(&mut text, value);
                text.push(if at + 1 == row.len() { '\n' } else { '\t' });
            }
        }
        let mut copy =
            transaction.copy_in_raw(&format!("COPY {table} ({}) FROM STDIN", columns.join(", "))).await?;
        copy.send(text.as_bytes()).await?;
        Ok(copy.finish().await.map(drop)?)
    }

    /// To call in a transaction that has added many animals, before it ends.
    ///
    /// Postgres checks their parents at the commit. With the statistics of a table that lacked this
    /// stable, it may go through the whole stable for each of them.
    pub async fn update_statistics(&mut self) -> Result<()> {
        match self {
            Self::PostgresTransaction(_) => self.run(Sql::new("ANALYZE animals, births")).await,
            _ => Ok(()),
        }
    }
}
