//! Animals' attributes by themselves, and their sizes, which can be had without reading them.

use super::animal_list::AnimalFilter;
use crate::domain::ids::{AccountId, AnimalId, StableId};
use crate::store::Result;
use crate::store::db::sql::{Reader, Row, Sql, values};

const SELECT_SIZES: &str =
    "SELECT id, CAST(coalesce(octet_length(attributes), 0) AS BIGINT) AS size FROM animals WHERE";
const SIZES_PER_READ: u32 = 1_024;

fn size(row: &Row) -> Result<(AnimalId, usize)> {
    Ok((row.get("id")?, row.number("size")?))
}

impl Reader {
    /// The names and values of those of the animals that the account may see.
    pub async fn attributes(
        &mut self,
        account: AccountId,
        ids: &[AnimalId],
    ) -> Result<Vec<(AnimalId, Vec<(String, String)>)>> {
        let select = "SELECT a.id, a.attributes FROM animals a JOIN stables s ON s.id = a.stable_id
                      WHERE (s.account_id = $1 OR s.published) AND a.id";
        let rows = self.all_for(ids, |ids| Sql::with(select, values![account]).within(ids)).await?;
        rows.into_iter()
            .map(|row| Ok((row.get("id")?, row.json("attributes")?.unwrap_or_default())))
            .collect()
    }

    /// In bytes, as they are stored.
    pub async fn attribute_sizes(&mut self, ids: &[AnimalId]) -> Result<Vec<(AnimalId, usize)>> {
        self.all_for(ids, |ids| Sql::new(SELECT_SIZES).push("id").within(ids))
            .await?
            .iter()
            .map(size)
            .collect()
    }

    /// The sizes of a stable's next animals, in the order of their ids. Empty after the last.
    pub async fn attribute_sizes_after(
        &mut self,
        stable: StableId,
        filter: &AnimalFilter,
        last: AnimalId,
    ) -> Result<Vec<(AnimalId, usize)>> {
        let sql = Sql::new(SELECT_SIZES).push("stable_id =").bind(stable).push("AND id >").bind(last);
        let sql = self
            .settled("animals", stable)
            .only(filter.append_to(sql))
            .push("ORDER BY id LIMIT")
            .bind(SIZES_PER_READ);
        self.all(sql).await?.iter().map(size).collect()
    }
}
