//! Births.

use std::collections::HashSet;

use uuid::Uuid;

use super::sql::{Db, Row, Sql, values};
use super::{Page, Result, Window};
use crate::model::{Birth, Stable};

const BIRTHS: &str = "SELECT b.* FROM births b JOIN stables s ON s.id = b.stable_id WHERE (s.account_id = $1 OR s.published) AND";

pub(super) fn birth(row: &Row) -> Result<Birth> {
    Ok(Birth {
        id: row.get("id")?,
        stable: row.get("stable_id")?,
        base: row.get("base_id")?,
        mate: row.get("mate_id")?,
        carrier: row.get("carrier_id")?,
        host: row.get("host_id")?,
        day: row.get("day")?,
        rule: row.get("rule_id")?,
        seed: row.optional_number("seed")?,
        link: row.get("link")?,
        recorded_at: row.time("recorded_at")?,
        revision: row.get("revision")?,
    })
}

impl Db {
    pub async fn births(&mut self, account: Uuid, ids: &[Uuid]) -> Result<Vec<Birth>> {
        let sql =
            |ids: &[Uuid]| Sql::with(BIRTHS, values![account]).push("b.id").within(ids).push("ORDER BY b.id");
        self.all_for(ids, sql).await?.iter().map(birth).collect()
    }

    pub async fn births_since(&mut self, stable: &Stable, revision: i64) -> Result<Vec<Birth>> {
        let sql = Sql::with(BIRTHS, values![stable.account, stable.id, revision]);
        self.all(sql.push("b.stable_id = $2 AND b.revision > $3 ORDER BY b.id"))
            .await?
            .iter()
            .map(birth)
            .collect()
    }

    /// One of the births in which an animal is a parent.
    pub async fn birth_by(&mut self, parent: Uuid) -> Result<Option<Birth>> {
        let sql =
            Sql::with("SELECT * FROM births WHERE base_id = $1 OR mate_id = $1 LIMIT 1", values![parent]);
        self.first(sql).await?.as_ref().map(birth).transpose()
    }

    /// The other parent in an animal's latest birth that had one.
    pub async fn last_mate(&mut self, parent: Uuid) -> Result<Option<Uuid>> {
        let sql = "SELECT * FROM births WHERE (base_id = $1 OR mate_id = $1) AND mate_id IS NOT NULL ORDER BY id DESC LIMIT 1";
        let last = self.first(Sql::with(sql, values![parent])).await?.as_ref().map(birth).transpose()?;
        Ok(last.and_then(|birth| birth.parents().find(|&it| it != parent)))
    }

    /// The animals in which a stable's young have hatched.
    pub async fn hosts(&mut self, stable: Uuid) -> Result<HashSet<Uuid>> {
        let sql = "SELECT host_id FROM births WHERE stable_id = $1 AND host_id IS NOT NULL";
        self.all(Sql::with(sql, values![stable])).await?.iter().map(|row| row.get("host_id")).collect()
    }

    pub async fn birth_ids(&mut self, stable: Uuid, window: Window<Uuid>) -> Result<Page<Uuid>> {
        self.page_of_ids(window, |sql| sql.push("FROM births WHERE stable_id =").bind(stable)).await
    }

    pub async fn add_births(&mut self, births: &[Birth]) -> Result<()> {
        let row = |birth: &Birth| {
            let Birth { id, stable, base, mate, carrier, host, day, rule, seed, link, recorded_at, revision } =
                *birth;
            values![
                id,
                stable,
                base,
                mate,
                carrier,
                host,
                day,
                rule,
                seed,
                link,
                recorded_at.as_millisecond(),
                revision
            ]
        };
        let columns = [
            "id, stable_id, base_id, mate_id, carrier_id, host_id, day, rule_id, seed, link, recorded_at, revision",
        ];
        self.load("births", &columns, births.iter().map(row).collect()).await
    }
}
