//! Animals, and the links between parents and children.

use std::sync::Arc;

use uuid::Uuid;

use super::sql::{Db, Row, STAT_COLUMNS, Sql, Value, values};
use super::{Error, GameHead, Page, Result, Window};
use crate::model::{Animal, Game, Parents, Sex, Stable, Status, Traits};
use crate::pedigree::Direction;

/// An animal's rows, one for each of its skills. They become an [`Animal`] with the game at hand.
pub struct StoredAnimal {
    pub game: GameHead,
    rows: Vec<Row>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct AnimalFilter {
    pub status: Option<Status>,
    pub sex: Option<Sex>,
    pub species: Option<Uuid>,
}

/// Past this depth, counting generations in SQL costs more than fetching the whole lineage.
const MAX_COUNTED_GENERATIONS: u32 = 32;

const ANIMALS: &str = "SELECT a.*, s.game_id, g.revision AS game_revision, k.skill_id, k.known FROM animals a
    JOIN stables s ON s.id = a.stable_id JOIN games g ON g.id = s.game_id
    LEFT JOIN animal_skills k ON k.animal_id = a.id WHERE s.account_id = $1 AND";
const IN_ORDER: &str = "ORDER BY a.id, k.position";

impl StoredAnimal {
    fn group(rows: Vec<Row>) -> Result<Vec<Self>> {
        let mut animals: Vec<Self> = Vec::new();
        let mut last_id: Option<Uuid> = None;
        for row in rows {
            let id = row.get("id")?;
            match animals.last_mut().filter(|_| last_id == Some(id)) {
                Some(last) => last.rows.push(row),
                None => animals.push(Self { game: GameHead::from_row(&row)?, rows: vec![row] }),
            }
            last_id = Some(id);
        }
        Ok(animals)
    }

    /// For animals that are all of one game.
    pub fn into_animals(stored: Vec<Self>, game: &Arc<Game>) -> Result<Vec<Animal>> {
        stored.into_iter().map(|animal| animal.into_animal(game)).collect()
    }

    pub fn into_animal(self, game: &Arc<Game>) -> Result<Animal> {
        let row = &self.rows[0];
        let foreign = |id: Uuid| Error::Corrupt(format!("{id} is no part of {}", game.slug));
        let species = row.get("species_id")?;
        let mut traits = Traits {
            level: row.number("level")?,
            plus: row.number("plus")?,
            stats: row.stats()?,
            ..Traits::new(
                game.species_with_id(species).ok_or_else(|| foreign(species))?,
                row.word("sex", Sex::parse)?,
            )
        };
        for row in &self.rows {
            if let Some(skill) = row.get("skill_id")? {
                let skills =
                    if row.get("known")? { &mut traits.known_skills } else { &mut traits.inherited_skills };
                skills.push(game.skill_with_id(skill).ok_or_else(|| foreign(skill))?);
            }
        }
        Ok(Animal {
            id: row.get("id")?,
            stable: row.get("stable_id")?,
            game: game.clone(),
            tag: row.get("tag")?,
            name: row.get("name")?,
            status: row.word("status", Status::parse)?,
            traits,
            parents: parents(row)?,
            birth: row.get("birth_id")?,
            revision: row.get("revision")?,
        })
    }
}

fn parents(row: &Row) -> Result<Parents> {
    Ok(Parents { sire: row.get("sire_id")?, dam: row.get("dam_id")? })
}

fn animals_of(account: Uuid) -> Sql {
    Sql::with(ANIMALS, values![account])
}

impl Db {
    pub async fn animals(&mut self, account: Uuid, ids: &[Uuid]) -> Result<Vec<StoredAnimal>> {
        let sql = |ids: &[Uuid]| animals_of(account).push("a.id").within(ids).push(IN_ORDER);
        StoredAnimal::group(self.all_for(ids, sql).await?)
    }

    pub async fn animals_tagged(&mut self, stable: &Stable, tags: &[&str]) -> Result<Vec<StoredAnimal>> {
        let of_stable = || animals_of(stable.account).push("a.stable_id =").bind(stable.id);
        StoredAnimal::group(
            self.all_for(tags, |tags| of_stable().push("AND a.tag").within(tags).push(IN_ORDER)).await?,
        )
    }

    pub async fn offspring(&mut self, account: Uuid, births: &[Uuid]) -> Result<Vec<StoredAnimal>> {
        let sql = |births: &[Uuid]| animals_of(account).push("a.birth_id").within(births).push(IN_ORDER);
        StoredAnimal::group(self.all_for(births, sql).await?)
    }

    /// The first `most` active animals of a stable.
    pub async fn active_animals(&mut self, stable: &Stable, most: u32) -> Result<Vec<StoredAnimal>> {
        let sql = animals_of(stable.account)
            .push("a.id IN (SELECT id FROM animals WHERE status = 'active' AND stable_id =");
        StoredAnimal::group(
            self.all(sql.bind(stable.id).push("ORDER BY id LIMIT").bind(most).push(")").push(IN_ORDER))
                .await?,
        )
    }

    pub async fn animal_ids(
        &mut self,
        stable: Uuid,
        filter: AnimalFilter,
        window: Window<Uuid>,
    ) -> Result<Page<Uuid>> {
        let conditions = [
            filter.status.map(|status| ("AND status =", Value::from(status.as_str()))),
            filter.sex.map(|sex| ("AND sex =", sex.as_str().into())),
            filter.species.map(|species| ("AND species_id =", species.into())),
        ];
        self.page_of_ids(window, |sql| {
            let sql = sql.push("FROM animals WHERE stable_id =").bind(stable);
            conditions.iter().flatten().fold(sql, |sql, (text, value)| sql.push(text).bind(value.clone()))
        })
        .await
    }

    pub async fn species_ever_owned(&mut self, stable: Uuid) -> Result<Vec<Uuid>> {
        let sql = Sql::with("SELECT DISTINCT species_id FROM animals WHERE stable_id = $1", values![stable]);
        self.all(sql).await?.iter().map(|row| row.get("species_id")).collect()
    }

    /// The parents of `roots`, and of at least their relatives within `generations`.
    pub async fn lineage(
        &mut self,
        roots: &[Uuid],
        direction: Direction,
        generations: Option<u32>,
    ) -> Result<Vec<(Uuid, Parents)>> {
        let counted = generations.filter(|&generations| generations <= MAX_COUNTED_GENERATIONS);
        let link = match direction {
            Direction::Ancestors => "a.id IN (w.sire_id, w.dam_id)",
            Direction::Descendants => "a.sire_id = w.id OR a.dam_id = w.id",
        };
        // Uncounted, the depth stays 0, so that UNION visits each animal once.
        let (increment, depth) = counted.map_or((0, 1), |generations| (1, generations));
        let sql = |roots: &[Uuid]| {
            let start = "WITH RECURSIVE w (id, sire_id, dam_id, depth) AS (
                SELECT id, sire_id, dam_id, CAST(0 AS BIGINT) FROM animals WHERE id";
            (Sql::with(start, values![increment, depth]).within(roots))
                .push("UNION SELECT a.id, a.sire_id, a.dam_id, w.depth + $1 FROM w JOIN animals a ON")
                .push(link)
                .push("WHERE w.depth < $2) SELECT DISTINCT id, sire_id, dam_id FROM w")
        };
        self.all_for(roots, sql).await?.iter().map(|row| Ok((row.get("id")?, parents(row)?))).collect()
    }

    /// Inserts or replaces animals of a locked stable.
    pub async fn save_animals(&mut self, animals: &[Animal]) -> Result<()> {
        let (mut rows, mut skill_rows) = (Vec::new(), Vec::new());
        for Animal { id, stable, game, tag, name, status, traits, parents, birth, revision } in animals {
            let mut row =
                values![*id, *stable, tag.as_str(), name.clone(), status.as_str(), *birth, *revision];
            row.extend(values![
                game.species_id(traits.species),
                traits.sex.as_str(),
                traits.level,
                traits.plus
            ]);
            row.extend(values![parents.sire, parents.dam].into_iter().chain(traits.stats.map(Value::from)));
            rows.push(row);
            let known = traits.known_skills.iter().map(|&skill| (skill, true));
            let skills =
                known.chain(traits.inherited_skills.iter().map(|&skill| (skill, false))).zip(0_i64..);
            skill_rows
                .extend(skills.map(|((skill, known), at)| values![*id, at, game.skill_id(skill), known]));
        }
        let columns = [
            "id, stable_id, tag, name, status, birth_id, revision",
            "species_id, sex, level, plus, sire_id, dam_id",
            STAT_COLUMNS,
        ];
        self.upsert("animals", &columns, rows).await?;
        let ids: Vec<Uuid> = animals.iter().map(|animal| animal.id).collect();
        self.all_for(&ids, |ids| Sql::new("DELETE FROM animal_skills WHERE animal_id").within(ids)).await?;
        self.insert("animal_skills", &["animal_id, position, skill_id, known"], skill_rows).await
    }

    pub async fn remove_animal(&mut self, stable: &Stable, id: Uuid) -> Result<()> {
        self.remove(stable, "animals", id).await
    }
}
