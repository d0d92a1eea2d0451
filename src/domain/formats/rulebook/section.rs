//! Writes a part of a rulebook that serde reads, with a line for each item of a long list.

use std::fmt::{self, Write};

use serde::Serialize;
use toml::{Table, Value};

pub fn write(out: &mut impl Write, path: &str, part: &impl Serialize) -> fmt::Result {
    section(out, path, &Table::try_from(part).map_err(|_| fmt::Error)?)
}

fn section(out: &mut impl Write, path: &str, table: &Table) -> fmt::Result {
    writeln!(out, "\n[{path}]")?;
    for (key, value) in table {
        match value {
            Value::Table(_) => {}
            Value::Array(items) if items.iter().any(|item| item.is_array() || item.is_table()) => {
                writeln!(out, "{key} = [")?;
                items.iter().try_for_each(|item| writeln!(out, "  {item},"))?;
                writeln!(out, "]")?;
            }
            _ => writeln!(out, "{key} = {value}")?,
        }
    }
    let mut inner_tables = table.iter().filter_map(|(key, value)| Some((key, value.as_table()?)));
    inner_tables.try_for_each(|(key, inner)| section(out, &format!("{path}.{key}"), inner))
}
