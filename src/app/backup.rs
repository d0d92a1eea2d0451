//! Backs a whole instance up, and restores it into either kind of database. Only the command line gets here.

use std::io::{Read, Write};

use super::{Code, DatabaseUrl, Error, Result};
use crate::formats::backup::{FORMAT, Line, Reader, Writer};
use crate::model::names::quote;
use crate::store::{self, Column, Db, Store, TABLES};

/// How many rows are loaded at once.
const BATCH: usize = 2_000;

fn refusal(message: impl std::fmt::Display) -> Error {
    Error::user(Code::Invalid, [], message)
}

/// Writes the database as of one moment, while others go on writing. It is not migrated first, so a newer
/// release can save it before an upgrade. Gives the number of rows.
pub async fn back_up(url: &DatabaseUrl, output: impl Write) -> Result<u64> {
    let nothing = || refusal(format!("{url} holds no broodbook database"));
    if matches!(url, DatabaseUrl::Sqlite(path) if !path.exists()) {
        return Err(nothing());
    }
    let store = Store::connect(url).await?;
    let (mut db, mut writer, mut rows) = (store.snapshot().await?, Writer::new(output), 0);
    let unwritten = |error| refusal(format!("cannot write the backup: {error}"));
    let schema = db.schema_version().await?.ok_or_else(nothing)?;
    writer.write(&Line::BroodbookBackup { format: FORMAT, schema }).map_err(unwritten)?;
    for &table in TABLES {
        let columns = db.columns(table).await?;
        if columns.is_empty() {
            continue;
        }
        let names = columns.iter().map(|column| column.name.into()).collect();
        writer.write(&Line::Table { name: table.into(), columns: names }).map_err(unwritten)?;
        let write = |row| {
            rows += 1;
            writer.write(&Line::Row(row)).map_err(unwritten)
        };
        db.dump_rows(table, &columns, write).await?;
    }
    writer.write(&Line::End { rows }).and_then(|()| writer.finish()).map_err(unwritten)?;
    drop(db);
    store.close().await;
    Ok(rows)
}

/// A table and its columns, in the order in which a backup names them. `None` if the schema has others.
async fn table_named(
    db: &mut Db,
    name: &str,
    names: &[String],
) -> Result<Option<(&'static str, Vec<Column>)>> {
    let Some(&table) = TABLES.iter().find(|&&table| table == name) else { return Ok(None) };
    let mut columns = db.columns(table).await?;
    let ordered =
        names.iter().map(|name| Some(columns.swap_remove(columns.iter().position(|it| it.name == name)?)));
    Ok(ordered
        .collect::<Option<Vec<_>>>()
        .filter(|ordered| columns.is_empty() && !ordered.is_empty())
        .map(|ordered| (table, ordered)))
}

async fn load(db: &mut Db, reader: &mut Reader<'_>) -> Result<u64> {
    let (mut table, mut batch, mut count) = (None::<(&str, Vec<Column>)>, Vec::new(), 0);
    loop {
        let line = reader.next();
        let fault = |message: &str| refusal(format!("line {}: {message}", reader.number));
        let line = line.map_err(|message| fault(&message))?;
        if let Some((name, columns)) =
            table.as_ref().filter(|_| batch.len() == BATCH || !matches!(line, Some(Line::Row(_))))
            && !db.load_rows(name, columns, &std::mem::take(&mut batch)).await?
        {
            return Err(fault(&format!("a row before this line does not fit the table {name}")));
        }
        match line {
            Some(Line::Row(row)) if table.is_some() => {
                batch.push(row);
                count += 1;
            }
            Some(Line::Table { name, columns }) => {
                let unknown = || {
                    fault(&format!("the backup's schema has no table {} with these columns", quote(&name)))
                };
                table = Some(table_named(db, &name, &columns).await?.ok_or_else(unknown)?);
            }
            Some(Line::End { rows }) if rows == count => break,
            Some(_) => return Err(fault("lines are missing before this one, or are out of order")),
            None => return Err(fault("it is cut short")),
        }
    }
    reader.next().map_err(refusal)?.map_or(Ok(count), |_| Err(refusal("the backup goes on after its end")))
}

/// Loads a backup of this release or an earlier one: all of it, or nothing. A database that broodbook has
/// opened before is refused, unless it is to be `replaced`. Gives the number of rows.
pub async fn restore(url: &DatabaseUrl, input: impl Read, replaces: bool) -> Result<u64> {
    let mut reader =
        Reader::new(input).map_err(|error| refusal(format!("cannot read the backup: {error}")))?;
    let schema = match reader.next() {
        Ok(Some(Line::BroodbookBackup { format, schema }))
            if format > FORMAT || schema > store::newest_schema() =>
        {
            return Err(refusal("the backup is from a newer release of broodbook; upgrade to restore it"));
        }
        Ok(Some(Line::BroodbookBackup { schema: schema @ 1.., .. })) => schema,
        _ => return Err(refusal("this is no backup of broodbook")),
    };
    let store = Store::connect(url).await?;
    let mut db = store.write().await?;
    if db.schema_version().await?.is_some() && !replaces {
        return Err(refusal(format!(
            "{url} holds a broodbook database already; stop its servers, and give --replace to erase it"
        )));
    }
    let loading = async {
        db.reset_to(schema).await?;
        let rows = load(&mut db, &mut reader).await?;
        db.finish_loading().await?;
        db.commit().await?;
        Ok(rows)
    };
    let rows = loading.await.map_err(|error| match error {
        Error::Store(error) if error.is_broken_constraint() => {
            refusal(format!("the backup's rows do not fit together: {error}"))
        }
        error => error,
    });
    store.close().await;
    rows
}
