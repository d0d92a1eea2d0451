//! The links between parents and children, without the rest of each animal.

use super::animals::parents;
use crate::domain::ids::{AnimalId, StableId};
use crate::domain::pedigree::{Direction, Kind, Link, Member};
use crate::domain::stable::{Born, Life, Sex, Status};
use crate::store::Result;
use crate::store::db::sql::{MAX_LIST, ROWS_PER_READ, Reader, Row, Sql, Transaction, values};

/// Past this depth, counting generations in SQL costs more than fetching the whole lineage.
const MAX_COUNTED_GENERATIONS: u32 = 32;
/// Past this many links, the whole herd is the better source: it is read once, and kept.
const MAX_FOLLOWED_LINKS: u32 = 50_000;

fn link(row: &Row) -> Result<Link> {
    Ok(Link { id: row.get("id")?, parents: parents(row)?, inbreeding: Some(row.get("inbreeding")?) })
}

fn member(row: &Row) -> Result<Member> {
    let life = row.json::<Life>("life")?.unwrap_or_default();
    let kind = Kind {
        species: row.get("species_id")?,
        sex: row.word("sex", Sex::parse)?,
        status: row.word("status", Status::parse)?,
        level: row.number("level")?,
        caste: row.get::<Option<String>>("caste")?.map(Into::into),
        cannot_breed: life.cannot_breed,
    };
    Ok(Member { kind, birth_day: life.birth_day, born: Born::from_number(row.get("born")?) })
}

impl Reader {
    /// The links of `roots`, and of at least their relatives within `generations`, some perhaps twice.
    /// `None` if there are too many to follow one by one.
    pub async fn links(
        &mut self,
        roots: &[AnimalId],
        direction: Direction,
        generations: Option<u32>,
    ) -> Result<Option<Vec<Link>>> {
        if roots.is_empty() || roots.len() > MAX_LIST {
            return Ok(roots.is_empty().then(Vec::new));
        }
        let counted = generations.filter(|&generations| generations <= MAX_COUNTED_GENERATIONS);
        // Uncounted, the depth stays 0, so that UNION visits each animal once.
        let (increment, depth) = counted.map_or((0, 1), |generations| (1, generations));
        let start = "WITH RECURSIVE w (id, sire_id, dam_id, inbreeding, depth) AS (
            SELECT id, sire_id, dam_id, inbreeding, CAST(0 AS BIGINT) FROM animals WHERE id";
        let sql = (Sql::with(start, values![increment, depth, MAX_FOLLOWED_LINKS + 1]).within(roots))
            .push(
                "UNION SELECT a.id, a.sire_id, a.dam_id, a.inbreeding, w.depth + $1 FROM w JOIN animals a ON",
            )
            .push(match direction {
                Direction::Ancestors => "a.id IN (w.sire_id, w.dam_id)",
                Direction::Descendants if self.is_postgres() => "a.sire_id = w.id OR a.dam_id = w.id",
                // A child may be staged, where a parent cannot.
                Direction::Descendants => {
                    "(a.sire_id = w.id OR a.dam_id = w.id)
                     AND a.revision <= (SELECT revision FROM stables WHERE id = a.stable_id)"
                }
            })
            .push("WHERE w.depth < $2) SELECT id, sire_id, dam_id, inbreeding FROM w LIMIT $3");
        let rows = self.all(sql).await?;
        (rows.len() <= MAX_FOLLOWED_LINKS as usize).then(|| rows.iter().map(link).collect()).transpose()
    }

    /// The children of which any of `parents` is the sire, and those of which any is the dam.
    pub async fn children(&mut self, parents: &[AnimalId]) -> Result<[Vec<Link>; 2]> {
        let mut children = [Vec::new(), Vec::new()];
        let settled = self.each_settled();
        for (found, column) in children.iter_mut().zip(["sire_id", "dam_id"]) {
            let select = "SELECT id, sire_id, dam_id, inbreeding FROM animals WHERE";
            let rows = self
                .all_for(parents, |parents| Sql::new(select).push(column).within(parents).push(settled))
                .await?;
            *found = rows.iter().map(link).collect::<Result<_>>()?;
        }
        Ok(children)
    }

    /// The animals that changed after a revision; all of them after revision 0.
    /// Takes several statements, so it needs a snapshot or the stable's lock.
    pub async fn members_since(&mut self, stable: StableId, revision: i64) -> Result<Vec<(Link, Member)>> {
        let sql = "SELECT id, sire_id, dam_id, inbreeding, species_id, sex, status, level, caste, life, born, revision
                   FROM animals WHERE stable_id = $1 AND (revision, id) > ($2, $3)";
        let settled = self.settled("animals", stable);
        let mut members = Vec::new();
        let mut last_revision = revision;
        let mut last_id = AnimalId::MAX;
        loop {
            let after_last = Sql::with(sql, values![stable, last_revision, last_id]);
            let page =
                settled.only(after_last).push("ORDER BY revision, id LIMIT").bind(ROWS_PER_READ as u32);
            let rows = self.all(page).await?;
            for row in &rows {
                members.push((link(row)?, member(row)?));
            }
            let Some(last) = rows.get(ROWS_PER_READ - 1) else { return Ok(members) };
            last_revision = last.get("revision")?;
            last_id = last.get("id")?;
        }
    }

    /// The ids of all that was removed from a stable after a revision.
    pub async fn removed_since(&mut self, stable: StableId, revision: i64) -> Result<Vec<AnimalId>> {
        let sql = Sql::with(
            "SELECT id FROM tombstones WHERE stable_id = $1 AND revision > $2",
            values![stable, revision],
        );
        self.all(sql).await?.iter().map(|row| row.get("id")).collect()
    }
}

impl Transaction {
    /// For animals of a locked stable.
    pub async fn set_inbreeding(&mut self, values: &[(AnimalId, f64)]) -> Result<()> {
        let sql = |values: &[(AnimalId, f64)]| {
            let rows = values.iter().map(|&(id, inbreeding)| values![id, inbreeding]);
            let sql = Sql::new("UPDATE animals SET inbreeding = v.column2 FROM (VALUES").rows(rows);
            sql.push(") AS v WHERE animals.id = v.column1")
        };
        self.all_for(values, sql).await.map(drop)
    }
}
