//! The log of what has happened as a stable's days passed.

use uuid::Uuid;

use super::paging::Order;
use super::sql::{Db, ROWS_PER_READ, Row, Sql, Value, values};
use super::{Page, Result, Window};
use crate::model::{Activity, Event, EventKind, Stable, Thought};

/// What is `None` lets every event pass. Both ends of the range are included.
#[derive(Debug, Clone, Copy, Default)]
pub struct EventFilter {
    pub animal: Option<Uuid>,
    pub kind: Option<EventKind>,
    pub days: [Option<i32>; 2],
}

pub(super) fn event(row: &Row) -> Result<Event> {
    Ok(Event {
        id: row.get("id")?,
        day: row.get("day")?,
        kind: row.word("kind", EventKind::parse)?,
        animal: row.get("animal_id")?,
        other: row.get("other_id")?,
        brood: row.get("brood_id")?,
        count: row.optional_number("count")?,
        thought: row.get::<Option<String>>("thought")?.as_deref().and_then(Thought::parse),
        activity: row.get::<Option<String>>("activity")?.as_deref().and_then(Activity::parse),
        witnessed: row.get("witnessed")?,
    })
}

impl Db {
    /// Oldest first. A cursor is a day and an id.
    pub async fn events(
        &mut self,
        stable: Uuid,
        filter: EventFilter,
        window: Window<(i64, Uuid)>,
    ) -> Result<Page<Event>> {
        let conditions = [
            filter.animal.map(|animal| ("AND animal_id =", Value::from(animal))),
            filter.kind.map(|kind| ("AND kind =", kind.as_str().into())),
            filter.days[0].map(|day| ("AND day >=", day.into())),
            filter.days[1].map(|day| ("AND day <=", day.into())),
        ];
        let rows = |sql: Sql| {
            let sql = sql.push("FROM events WHERE stable_id =").bind(stable);
            conditions.iter().flatten().fold(sql, |sql, (text, value)| sql.push(text).bind(value.clone()))
        };
        let order = Order { columns: &["day", "id"], descending: false };
        let page =
            self.page(Sql::new("SELECT *"), rows, order, window.map(|(day, id)| values![day, id])).await?;
        let events = page.items.iter().map(event).collect::<Result<_>>()?;
        Ok(page.with_items(events))
    }

    pub async fn add_events(&mut self, stable: &Stable, events: &[Event]) -> Result<()> {
        let columns = [
            "id, stable_id, revision, day, kind, animal_id, other_id, brood_id, count, thought, activity, witnessed",
        ];
        let row = |it: &Event| {
            let mut row = values![
                it.id,
                stable.id,
                stable.revision,
                it.day,
                it.kind.as_str(),
                it.animal,
                it.other,
                it.brood
            ];
            row.extend(values![
                it.count,
                it.thought.map(Thought::as_str),
                it.activity.map(Activity::as_str),
                it.witnessed
            ]);
            row
        };
        for events in events.chunks(ROWS_PER_READ) {
            self.load("events", &columns, events.iter().map(row).collect()).await?;
        }
        Ok(())
    }
}
