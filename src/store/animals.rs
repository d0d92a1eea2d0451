//! Reading and writing whole animals.

use std::sync::Arc;

use uuid::Uuid;

use super::sql::{Db, ROWS_PER_READ, Row, STAT_COLUMNS, Sql, Value, values};
use super::{Error, GameHead, Result};
use crate::model::names::fold;
use crate::model::{Animal, Born, Game, Life, Origin, Parents, Sex, Stable, Status, Traits};

/// An animal's rows, one for each of its skills. They become an [`Animal`] with the game at hand.
pub struct StoredAnimal {
    pub game: GameHead,
    rows: Vec<Row>,
}

const ANIMALS_FROM: &str =
    "SELECT a.*, s.game_id, s.own_species_count, s.incarnation, g.revision AS game_revision, k.skill_id, k.known,
    s.account_id = $1 AS is_own FROM";
const THAT_ARE_SEEN: &str = "a JOIN stables s ON s.id = a.stable_id JOIN games g ON g.id = s.game_id
    LEFT JOIN animal_skills k ON k.animal_id = a.id WHERE (s.account_id = $1 OR s.published)";
const IN_ORDER: &str = "ORDER BY a.id, k.position";
/// Keeps each animal's rows together. For the order of ids, SQLite would go through the whole stable.
const IN_ANY_ORDER: &str = "ORDER BY a.tag || '', k.position";

impl StoredAnimal {
    fn group(rows: Vec<Row>) -> Result<Vec<Self>> {
        let mut animals: Vec<Self> = Vec::new();
        let mut last_id: Option<Uuid> = None;
        for row in rows {
            let id = row.get("id")?;
            match animals.last_mut().filter(|_| last_id == Some(id)) {
                Some(last) => last.rows.push(row),
                None => animals.push(Self { game: GameHead::of_stable(&row)?, rows: vec![row] }),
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
        let caste = row.get::<Option<String>>("caste")?;
        traits.caste = caste.and_then(|name| game.book.caste_named(traits.species, traits.sex, &name));
        for row in &self.rows {
            if let Some(skill) = row.get("skill_id")? {
                let skills =
                    if row.get("known")? { &mut traits.known_skills } else { &mut traits.inherited_skills };
                skills.push(game.skill_with_id(skill).ok_or_else(|| foreign(skill))?);
            }
        }
        // Where a copy came from may be a private stable.
        let origin = row.get::<Option<Uuid>>("origin_id")?.zip(row.get("origin_note")?);
        let origin = if row.get("is_own")? { origin } else { None };
        Ok(Animal {
            id: row.get("id")?,
            stable: row.get("stable_id")?,
            game: game.clone(),
            tag: row.get("tag")?,
            name: row.get("name")?,
            status: row.word("status", Status::parse)?,
            traits,
            parents: parents(row)?,
            inbreeding: row.get("inbreeding")?,
            born: Born::from_number(row.get("born")?),
            birth: row.get("birth_id")?,
            attributes: row.json("attributes")?.unwrap_or_default(),
            life: row.json("life")?.unwrap_or_default(),
            origin: origin.map(|(animal, note)| Box::new(Origin { animal, note })),
            revision: row.get("revision")?,
        })
    }
}

/// Sorts after every name.
pub(super) const NO_NAME: &str = "\u{10ffff}";
const NO_DATE: i64 = -1;

const COLUMNS: [&str; 4] = [
    "id, stable_id, tag, name, name_key, status, birth_id, revision",
    "sire_id, dam_id, inbreeding, born, attributes, origin_id, origin_note",
    "species_id, sex, level, plus, caste, life",
    STAT_COLUMNS,
];
const SKILL_COLUMNS: [&str; 1] = ["animal_id, position, skill_id, known"];

fn row(animal: &Animal) -> Vec<Value> {
    let Animal { id, stable, ref game, ref traits, parents, inbreeding, born, birth, revision, .. } = *animal;
    let (name, origin) = (animal.name.as_deref(), animal.origin.as_deref());
    let name_key = name.map_or(NO_NAME.into(), fold);
    let attributes =
        (!animal.attributes.is_empty()).then(|| serde_json::json!(animal.attributes).to_string());
    let mut row =
        values![id, stable, animal.tag.as_str(), name, name_key, animal.status.as_str(), birth, revision];
    row.extend(values![
        parents.sire,
        parents.dam,
        inbreeding,
        born.map_or(NO_DATE, Born::number),
        attributes
    ]);
    row.extend(values![origin.map(|it| it.animal), origin.map(|it| it.note.as_str())]);
    row.extend(values![game.species_id(traits.species), traits.sex.as_str(), traits.level, traits.plus]);
    let life = (animal.life != Life::default()).then(|| serde_json::json!(animal.life).to_string());
    row.extend(values![animal.caste_name(), life]);
    row.extend(traits.stats.map(Value::from));
    row
}

fn skill_rows(Animal { id, game, traits, .. }: &Animal) -> impl Iterator<Item = Vec<Value>> {
    let known = traits.known_skills.iter().map(|&skill| (skill, true));
    let skills = known.chain(traits.inherited_skills.iter().map(|&skill| (skill, false))).zip(0_i64..);
    skills.map(|((skill, known), at)| values![*id, at, game.skill_id(skill), known])
}

pub(super) fn parents(row: &Row) -> Result<Parents> {
    Ok(Parents { sire: row.get("sire_id")?, dam: row.get("dam_id")? })
}

fn animals_of(account: Uuid) -> Sql {
    Sql::with(ANIMALS_FROM, values![account]).push("animals").push(THAT_ARE_SEEN).push("AND")
}

fn animals_in(account: Uuid, stable: Uuid) -> Sql {
    animals_of(account).push("a.stable_id =").bind(stable)
}

impl Db {
    pub async fn animals(&mut self, account: Uuid, ids: &[Uuid]) -> Result<Vec<StoredAnimal>> {
        let sql = |ids: &[Uuid]| animals_of(account).push("a.id").within(ids).push(IN_ORDER);
        StoredAnimal::group(self.all_for(ids, sql).await?)
    }

    /// An animal and its ancestors within so many generations.
    pub async fn family(&mut self, account: Uuid, id: Uuid, generations: u32) -> Result<Vec<StoredAnimal>> {
        // A subquery finds each parent by its key. For a join on either parent, Postgres builds bitmaps.
        let family = "WITH RECURSIVE family (id, depth) AS (SELECT $2, CAST(0 AS BIGINT) UNION
            SELECT (SELECT CASE WHEN is_sire THEN sire_id ELSE dam_id END FROM animals WHERE id = child.id), depth + 1
            FROM family child, (SELECT TRUE AS is_sire UNION ALL SELECT FALSE) roles WHERE depth < $3)";
        // For an `IN`, Postgres may scan the table.
        let in_family = match self.is_postgres() {
            true => "AND a.id = ANY (ARRAY (SELECT id FROM family))",
            false => "AND a.id IN (SELECT id FROM family)",
        };
        let sql = Sql::with(family, values![account, id, generations]).push(ANIMALS_FROM).push("animals");
        StoredAnimal::group(self.all(sql.push(THAT_ARE_SEEN).push(in_family).push(IN_ORDER)).await?)
    }

    /// Of all its stables.
    pub async fn animals_owned(&mut self, account: Uuid) -> Result<usize> {
        let sql = "SELECT count(*) AS total FROM animals WHERE stable_id IN (SELECT id FROM stables WHERE account_id = $1)";
        self.first(Sql::with(sql, values![account])).await?.map_or(Ok(0), |row| row.number("total"))
    }

    /// Those of these animals that are in the stable.
    pub async fn animals_within(&mut self, stable: &Stable, ids: &[Uuid]) -> Result<Vec<StoredAnimal>> {
        let mut found = self.animals(stable.account, ids).await?;
        found.retain(|animal| animal.rows[0].get("stable_id").is_ok_and(|id: Uuid| id == stable.id));
        Ok(found)
    }

    pub async fn animals_tagged(
        &mut self,
        account: Uuid,
        stable: Uuid,
        tags: &[&str],
    ) -> Result<Vec<StoredAnimal>> {
        let sql =
            |tags: &[&str]| animals_in(account, stable).push("AND a.tag").within(tags).push(IN_ANY_ORDER);
        StoredAnimal::group(self.all_for(tags, sql).await?)
    }

    pub async fn offspring(&mut self, account: Uuid, births: &[Uuid]) -> Result<Vec<StoredAnimal>> {
        let sql = |births: &[Uuid]| animals_of(account).push("a.birth_id").within(births).push(IN_ORDER);
        StoredAnimal::group(self.all_for(births, sql).await?)
    }

    /// The first `most` of them.
    pub async fn animals_with_status(
        &mut self,
        account: Uuid,
        stable: Uuid,
        status: Status,
        most: u32,
    ) -> Result<Vec<StoredAnimal>> {
        let sql = animals_of(account).push("a.id IN (SELECT id FROM animals WHERE stable_id =").bind(stable);
        let sql = sql.push("AND status =").bind(status.as_str()).push("ORDER BY id LIMIT").bind(most);
        StoredAnimal::group(self.all(sql.push(")").push(IN_ORDER)).await?)
    }

    /// 0 if no tag is a number of up to 18 digits.
    pub async fn highest_numeric_tag(&mut self, stable: Uuid) -> Result<i64> {
        let sql = "SELECT tag FROM animals WHERE stable_id = $1 AND tag >= '1' AND tag < ':'
                   AND length(tag) <= 18 AND ltrim(tag, '0123456789') = '' ORDER BY length(tag) DESC, tag DESC LIMIT 1";
        self.first(Sql::with(sql, values![stable]))
            .await?
            .map_or(Ok(0), |row| row.word("tag", |tag| tag.parse().ok()))
    }

    pub async fn species_ever_owned(&mut self, stable: Uuid) -> Result<Vec<Uuid>> {
        let sql = Sql::with("SELECT DISTINCT species_id FROM animals WHERE stable_id = $1", values![stable]);
        self.all(sql).await?.iter().map(|row| row.get("species_id")).collect()
    }

    /// Those of a stable's animals that are one of these, or a copy of one.
    pub async fn animals_with_identities(
        &mut self,
        stable: &Stable,
        ids: &[Uuid],
    ) -> Result<Vec<StoredAnimal>> {
        let mut found = Vec::new();
        for column in ["AND a.id", "AND a.origin_id"] {
            let sql = |ids: &[Uuid]| {
                animals_in(stable.account, stable.id).push(column).within(ids).push(IN_ANY_ORDER)
            };
            found.extend(StoredAnimal::group(self.all_for(ids, sql).await?)?);
        }
        Ok(found)
    }

    /// Takes several statements, so it needs a snapshot or the stable's lock.
    pub async fn all_animals(
        &mut self,
        account: Uuid,
        stable: Uuid,
        game: &Arc<Game>,
    ) -> Result<Vec<Animal>> {
        let mut animals: Vec<Animal> = Vec::new();
        loop {
            let sql = animals_of(account).push("a.id IN (SELECT id FROM animals WHERE stable_id =");
            let sql = sql.bind(stable).push("AND id >").bind(animals.last().map_or(Uuid::nil(), |it| it.id));
            let sql = sql.push("ORDER BY id LIMIT").bind(ROWS_PER_READ as u32).push(")").push(IN_ORDER);
            let batch = StoredAnimal::into_animals(StoredAnimal::group(self.all(sql).await?)?, game)?;
            let is_last = batch.len() < ROWS_PER_READ;
            animals.extend(batch);
            if is_last {
                return Ok(animals);
            }
        }
    }

    /// Inserts or replaces animals of a locked stable.
    pub async fn save_animals(&mut self, animals: &[Animal]) -> Result<()> {
        self.upsert("animals", &COLUMNS, animals.iter().map(row).collect()).await?;
        let ids: Vec<Uuid> = animals.iter().map(|animal| animal.id).collect();
        self.all_for(&ids, |ids| Sql::new("DELETE FROM animal_skills WHERE animal_id").within(ids)).await?;
        self.insert("animal_skills", &SKILL_COLUMNS, animals.iter().flat_map(skill_rows).collect()).await
    }

    /// Inserts new animals of a locked stable, by the fastest way that the database has.
    pub async fn load_animals(&mut self, animals: &[Animal]) -> Result<()> {
        self.load("animals", &COLUMNS, animals.iter().map(row).collect()).await?;
        self.load("animal_skills", &SKILL_COLUMNS, animals.iter().flat_map(skill_rows).collect()).await
    }
}
