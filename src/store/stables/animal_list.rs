//! A stable's animals, filtered, sorted and paged.

use super::animals::NO_NAME;
use crate::domain::ids::{AnimalId, RecordId, StableId};
use crate::domain::names::fold;
use crate::domain::stable::{Born, Sex, Status};
use crate::store::db::paging::Order;
use crate::store::db::sql::{Reader, Sql, Value, values};
use crate::store::{Page, Result, Window};

/// What is `None` lets every animal pass. Both ends of a range are included.
#[derive(Debug, Clone, Default)]
pub struct AnimalFilter {
    pub status: Option<Status>,
    pub sex: Option<Sex>,
    pub species: Option<RecordId>,
    pub born: [Option<Born>; 2],
    /// A part of the name.
    pub name: Option<String>,
    /// A part of the name or of the tag, which may have a `#` before it.
    pub search: Option<String>,
    pub inbreeding: [Option<f64>; 2],
    /// Whether both parents are unknown.
    pub founder: Option<bool>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum AnimalOrder {
    #[default]
    Recorded,
    Tag,
    CountedTag,
    Name,
    Species,
    Sex,
    Status,
    Born,
    Inbreeding,
}

/// An animal's value in the column by which a list is sorted.
#[derive(Debug, Clone, PartialEq)]
pub enum SortKey {
    None,
    Text(String),
    Int(i64),
    Float(f64),
}

/// A place in a sorted list, which stays valid when animals come and go.
#[derive(Debug, Clone)]
pub struct AnimalCursor {
    pub key: SortKey,
    pub id: AnimalId,
}

/// Sorts the numbers at a tag's start and end as people count. It is the length of the first number, with tags that
/// have none last; the tag up to its last number; its whole length; and the tag. No length is above 100.
const COUNTED_TAG: &str = "(CAST(100 + (length(tag) - length(ltrim(tag, '0123456789')) + 100) % 101 AS TEXT)
    || substr(tag, 1, length(tag) - length(ltrim(tag, '0123456789')))
    || lower(rtrim(ltrim(tag, '0123456789'), '0123456789')) || ' ' || CAST(100 + length(tag) AS TEXT) || tag)";

/// A pattern for `LIKE … ESCAPE '!'`.
fn holding(part: &str) -> String {
    format!("%{}%", part.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

impl AnimalOrder {
    fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Recorded => &["id"],
            Self::Tag => &["tag", "id"],
            Self::CountedTag => &[COUNTED_TAG, "id"],
            Self::Name => &["name_key", "id"],
            Self::Species => &["(SELECT key FROM species WHERE species.id = species_id)", "id"],
            Self::Sex => &["sex", "id"],
            Self::Status => &["status", "id"],
            Self::Born => &["born", "id"],
            Self::Inbreeding => &["inbreeding", "id"],
        }
    }

    /// Whether a cursor can be of a list in this order.
    pub fn fits(self, cursor: &AnimalCursor) -> bool {
        match &cursor.key {
            SortKey::None => self == Self::Recorded,
            SortKey::Int(_) => self == Self::Born,
            SortKey::Float(number) => self == Self::Inbreeding && number.is_finite(),
            SortKey::Text(text) => {
                !matches!(self, Self::Recorded | Self::Born | Self::Inbreeding) && !text.contains('\0')
            }
        }
    }
}

impl AnimalFilter {
    pub(super) fn append_to(&self, sql: Sql) -> Sql {
        let [from, to] = self.born;
        // An unknown date is below 0, and in no range.
        let from = from.map(Born::number).or(to.map(|_| 0));
        let conditions = [
            self.status.map(|status| ("AND status =", Value::from(status.as_str()))),
            self.sex.map(|sex| ("AND sex =", sex.as_str().into())),
            self.species.map(|species| ("AND species_id =", species.into())),
            from.map(|from| ("AND born >=", from.into())),
            to.map(|to| ("AND born <=", to.last_number().into())),
            self.inbreeding[0].map(|least| ("AND inbreeding >=", least.into())),
            self.inbreeding[1].map(|most| ("AND inbreeding <=", most.into())),
            self.founder.map(|founder| ("AND (sire_id IS NULL AND dam_id IS NULL) =", founder.into())),
        ];
        let sql = conditions.into_iter().flatten().fold(sql, |sql, (text, value)| sql.push(text).bind(value));
        let with_name = |sql: Sql, part: &str| {
            sql.push("name_key <")
                .bind(NO_NAME)
                .push("AND name_key LIKE")
                .bind(holding(&fold(part)))
                .push("ESCAPE '!'")
        };
        let sql = self.name.iter().fold(sql, |sql, part| with_name(sql.push("AND"), part));
        self.search.iter().fold(sql, |sql, part| {
            let of_tag = holding(&part.trim().trim_start_matches('#').to_ascii_lowercase());
            with_name(sql.push("AND ("), part).push("OR lower(tag) LIKE").bind(of_tag).push("ESCAPE '!')")
        })
    }
}

impl Reader {
    pub async fn animal_page(
        &mut self,
        stable: StableId,
        filter: &AnimalFilter,
        (order, descending): (AnimalOrder, bool),
        window: Window<AnimalCursor>,
    ) -> Result<Page<AnimalCursor>> {
        let window = window.map(|AnimalCursor { key, id }| match key {
            SortKey::None => values![id],
            SortKey::Text(key) => values![key, id],
            SortKey::Int(key) => values![key, id],
            SortKey::Float(key) => values![key, id],
        });
        let select = Sql::new("SELECT id,").push(order.columns()[0]).push("AS sort_key");
        let settled = self.settled("animals", stable);
        let rows = |sql: Sql| {
            settled.only(filter.append_to(sql.push("FROM animals WHERE stable_id =").bind(stable)))
        };
        let page = self.page(select, rows, Order { columns: order.columns(), descending }, window).await?;
        let cursors = page.items.iter().map(|row| {
            let key = match order {
                AnimalOrder::Recorded => SortKey::None,
                AnimalOrder::Born => SortKey::Int(row.get("sort_key")?),
                AnimalOrder::Inbreeding => SortKey::Float(row.get("sort_key")?),
                _ => SortKey::Text(row.get("sort_key")?),
            };
            Ok(AnimalCursor { key, id: row.get("id")? })
        });
        let cursors = cursors.collect::<Result<_>>()?;
        Ok(page.with_items(cursors))
    }
}
