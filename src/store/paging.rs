//! Pages of a list, from either end.

use uuid::Uuid;

use super::Result;
use super::sql::{Db, Sql};

/// The first or last `size` items between two cursors.
#[derive(Debug, Clone, Copy)]
pub struct Window<Cursor> {
    pub after: Option<Cursor>,
    pub before: Option<Cursor>,
    pub size: u32,
    pub from_end: bool,
    /// Counting a long list costs more than reading a page of it.
    pub wants_total: bool,
}

#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub has_previous: bool,
    pub has_next: bool,
    /// 0 unless it was wanted.
    pub total: usize,
}

impl<T> Page<T> {
    pub fn map<U>(mut self, change: impl FnMut(T) -> U) -> Page<U> {
        let items = std::mem::take(&mut self.items);
        self.with_items(items.into_iter().map(change).collect())
    }

    pub fn with_items<U>(self, items: Vec<U>) -> Page<U> {
        Page { items, has_previous: self.has_previous, has_next: self.has_next, total: self.total }
    }
}

impl Db {
    /// Pages through rows by id, which is the order in which they were made.
    /// `rows` appends `FROM … WHERE …`.
    pub(super) async fn page_of_ids(
        &mut self,
        window: Window<Uuid>,
        rows: impl Fn(Sql) -> Sql,
    ) -> Result<Page<Uuid>> {
        let mut sql = rows(Sql::new("SELECT id"));
        for (comparison, cursor) in [("AND id >", window.after), ("AND id <", window.before)] {
            if let Some(cursor) = cursor {
                sql = sql.push(comparison).bind(cursor);
            }
        }
        let order = if window.from_end { "ORDER BY id DESC LIMIT" } else { "ORDER BY id LIMIT" };
        let found = self.all(sql.push(order).bind(window.size + 1)).await?;
        let has_more = found.len() > window.size as usize;
        let mut items: Vec<Uuid> =
            found.iter().take(window.size as usize).map(|row| row.get("id")).collect::<Result<_>>()?;
        items.sort_unstable();
        let mut total = 0;
        if window.wants_total
            && let Some(row) = self.first(rows(Sql::new("SELECT count(*) AS total"))).await?
        {
            total = row.number("total")?;
        }
        Ok(Page {
            items,
            has_previous: if window.from_end { has_more } else { window.after.is_some() },
            has_next: if window.from_end { window.before.is_some() } else { has_more },
            total,
        })
    }
}
