//! Reading and writing whole animals.

use std::sync::Arc;

use crate::domain::game::Game;
use crate::domain::ids::{AccountId, AnimalId, BirthId, RecordId, StableId};
use crate::domain::names::fold;
use crate::domain::stable::{Animal, Born, Life, Origin, Parents, Sex, Stable, Status, Traits};
use crate::store::db::sql::{ROWS_PER_READ, Reader, Row, STAT_COLUMNS, Sql, Transaction, Value, values};
use crate::store::{Error, GameHead, Result};

/// An animal's rows, one for each of its skills. They become an [`Animal`] with the game at hand.
pub struct StoredAnimal {
    pub game: GameHead,
    rows: Vec<Row>,
}

const SELECT_ANIMALS: &str = "SELECT a.id, a.stable_id, a.tag, a.name, a.status, a.birth_id, a.revision,
    a.sire_id, a.dam_id, a.inbreeding, a.born, a.origin_id, a.origin_note, a.species_id, a.sex, a.level, a.plus,
    a.caste, a.life, a.stat_hp, a.stat_mp, a.stat_atk, a.stat_def, a.stat_agl, a.stat_int,
    s.game_id, s.own_species_count, s.incarnation, g.revision AS game_revision, k.skill_id, k.known,
    s.account_id = $1 AS is_own,";
/// Only the first of an animal's rows has them.
const ATTRIBUTES: &str = "CASE WHEN coalesce(k.position, 0) = 0 THEN a.attributes END AS attributes";
const NO_ATTRIBUTES: &str = "CAST(NULL AS TEXT) AS attributes";
const FROM_THOSE_SEEN: &str =
    "FROM animals a JOIN stables s ON s.id = a.stable_id JOIN games g ON g.id = s.game_id
    LEFT JOIN animal_skills k ON k.animal_id = a.id WHERE (s.account_id = $1 OR s.published)";
/// Leaves out staged animals. The plus keeps it from changing which index is used.
const THAT_ARE_SETTLED: &str = "AND +a.revision <= s.revision";
const IN_ORDER: &str = "ORDER BY a.id, k.position";
/// Keeps each animal's rows together. For the order of ids, SQLite would go through the whole stable.
const IN_ANY_ORDER: &str = "ORDER BY a.tag || '', k.position";

impl StoredAnimal {
    fn group(rows: Vec<Row>) -> Result<Vec<Self>> {
        let mut animals: Vec<Self> = Vec::new();
        let mut last_id: Option<AnimalId> = None;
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
        let foreign = |id: RecordId| Error::Corrupt(format!("{id} is no part of {}", game.slug));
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
        let origin = row.get::<Option<AnimalId>>("origin_id")?.zip(row.get("origin_note")?);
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
    let name = animal.name.as_deref();
    let origin = animal.origin.as_deref();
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
    row.extend(values![origin.map(|origin| origin.animal), origin.map(|origin| origin.note.as_str())]);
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

pub(in crate::store) fn parents(row: &Row) -> Result<Parents> {
    Ok(Parents { sire: row.get("sire_id")?, dam: row.get("dam_id")? })
}

/// Begins the statements that read animals. Their first value is the account.
#[derive(Clone, Copy)]
struct Selection {
    account: AccountId,
    attributes: &'static str,
    settled: &'static str,
}

impl Selection {
    fn after(self, sql: Sql) -> Sql {
        sql.push(SELECT_ANIMALS).push(self.attributes).push(FROM_THOSE_SEEN).push(self.settled).push("AND")
    }

    fn all(self) -> Sql {
        self.after(Sql::with("", values![self.account]))
    }

    fn in_stable(self, stable: StableId) -> Sql {
        self.all().push("a.stable_id =").bind(stable)
    }
}

impl Reader {
    /// The species of those of the animals that exist.
    pub async fn species_of(&mut self, ids: &[AnimalId]) -> Result<Vec<(AnimalId, RecordId)>> {
        let sql = |ids: &[AnimalId]| Sql::new("SELECT id, species_id FROM animals WHERE id").within(ids);
        self.all_for(ids, sql).await?.iter().map(|row| Ok((row.get("id")?, row.get("species_id")?))).collect()
    }

    fn select(&self, account: AccountId) -> Selection {
        Selection {
            account,
            attributes: if self.reads_attributes() { ATTRIBUTES } else { NO_ATTRIBUTES },
            settled: if self.is_postgres() { "" } else { THAT_ARE_SETTLED },
        }
    }

    pub async fn animals(&mut self, account: AccountId, ids: &[AnimalId]) -> Result<Vec<StoredAnimal>> {
        let selection = self.select(account);
        let sql = |ids: &[AnimalId]| selection.all().push("a.id").within(ids).push(IN_ORDER);
        StoredAnimal::group(self.all_for(ids, sql).await?)
    }

    /// An animal and its ancestors within so many generations.
    pub async fn family(
        &mut self,
        account: AccountId,
        id: AnimalId,
        generations: u32,
    ) -> Result<Vec<StoredAnimal>> {
        // A subquery finds each parent by its key. For a join on either parent, Postgres builds bitmaps.
        let family = "WITH RECURSIVE family (id, depth) AS (SELECT $2, CAST(0 AS BIGINT) UNION
            SELECT (SELECT CASE WHEN is_sire THEN sire_id ELSE dam_id END FROM animals WHERE id = child.id), depth + 1
            FROM family child, (SELECT TRUE AS is_sire UNION ALL SELECT FALSE) roles WHERE depth < $3)";
        // For an `IN`, Postgres may scan the table.
        let in_family = match self.is_postgres() {
            true => "a.id = ANY (ARRAY (SELECT id FROM family))",
            false => "a.id IN (SELECT id FROM family)",
        };
        let sql = self.select(account).after(Sql::with(family, values![account, id, generations]));
        StoredAnimal::group(self.all(sql.push(in_family).push(IN_ORDER)).await?)
    }

    /// How many animals an account has in all its stables.
    pub async fn animals_owned(&mut self, account: AccountId) -> Result<usize> {
        let sql = "SELECT count(*) AS total FROM animals WHERE stable_id IN (SELECT id FROM stables WHERE account_id = $1)";
        self.first(Sql::with(sql, values![account])).await?.map_or(Ok(0), |row| row.number("total"))
    }

    pub async fn tags(&mut self, ids: &[AnimalId]) -> Result<Vec<(AnimalId, String)>> {
        let rows =
            self.all_for(ids, |ids| Sql::new("SELECT id, tag FROM animals WHERE id").within(ids)).await?;
        rows.iter().map(|row| Ok((row.get("id")?, row.get("tag")?))).collect()
    }

    /// The ids of those of the tags that the stable has.
    pub async fn ids_tagged(&mut self, stable: StableId, tags: &[&str]) -> Result<Vec<(String, AnimalId)>> {
        let sql = |tags: &[&str]| {
            Sql::with("SELECT id, tag FROM animals WHERE stable_id = $1 AND tag", values![stable])
                .within(tags)
        };
        self.all_for(tags, sql).await?.iter().map(|row| Ok((row.get("tag")?, row.get("id")?))).collect()
    }

    /// Those of these animals that are in the stable.
    pub async fn animals_within(&mut self, stable: &Stable, ids: &[AnimalId]) -> Result<Vec<StoredAnimal>> {
        let mut found = self.animals(stable.account, ids).await?;
        found.retain(|animal| animal.rows[0].get("stable_id").is_ok_and(|id: StableId| id == stable.id));
        Ok(found)
    }

    pub async fn animals_tagged(
        &mut self,
        account: AccountId,
        stable: StableId,
        tags: &[&str],
    ) -> Result<Vec<StoredAnimal>> {
        let selection = self.select(account);
        let sql =
            |tags: &[&str]| selection.in_stable(stable).push("AND a.tag").within(tags).push(IN_ANY_ORDER);
        StoredAnimal::group(self.all_for(tags, sql).await?)
    }

    pub async fn offspring(&mut self, account: AccountId, births: &[BirthId]) -> Result<Vec<StoredAnimal>> {
        let selection = self.select(account);
        let sql = |births: &[BirthId]| selection.all().push("a.birth_id").within(births).push(IN_ORDER);
        StoredAnimal::group(self.all_for(births, sql).await?)
    }

    /// The oldest `most` animals of a stable that have a status.
    pub async fn animals_with_status(
        &mut self,
        account: AccountId,
        stable: StableId,
        status: Status,
        most: u32,
    ) -> Result<Vec<StoredAnimal>> {
        let sql =
            self.select(account).all().push("a.id IN (SELECT id FROM animals WHERE stable_id =").bind(stable);
        let sql = sql.push("AND status =").bind(status.as_str()).push("ORDER BY id LIMIT").bind(most);
        StoredAnimal::group(self.all(sql.push(")").push(IN_ORDER)).await?)
    }

    /// The oldest `most` of a stable's active animals.
    pub async fn active_ids(&mut self, stable: StableId, most: u32) -> Result<Vec<AnimalId>> {
        let sql =
            Sql::with("SELECT id FROM animals WHERE stable_id = $1 AND status = 'active'", values![stable]);
        let sql = self.settled("animals", stable).only(sql).push("ORDER BY id LIMIT").bind(most);
        self.all(sql).await?.iter().map(|row| row.get("id")).collect()
    }

    /// 0 if no tag is a number of up to 18 digits.
    pub async fn highest_numeric_tag(&mut self, stable: StableId) -> Result<i64> {
        let sql = "SELECT tag FROM animals WHERE stable_id = $1 AND tag >= '1' AND tag < ':'
                   AND length(tag) <= 18 AND ltrim(tag, '0123456789') = ''";
        let sql = self.settled("animals", stable).only(Sql::with(sql, values![stable]));
        self.first(sql.push("ORDER BY length(tag) DESC, tag DESC LIMIT 1"))
            .await?
            .map_or(Ok(0), |row| row.word("tag", |tag| tag.parse().ok()))
    }

    /// The species of the animals that were added or last changed in a revision or after it.
    pub async fn species_since(&mut self, stable: StableId, revision: i64) -> Result<Vec<RecordId>> {
        let sql = "SELECT DISTINCT species_id FROM animals WHERE stable_id = $1 AND +revision >= $2";
        let sql = self.settled("animals", stable).only(Sql::with(sql, values![stable, revision]));
        self.all(sql).await?.iter().map(|row| row.get("species_id")).collect()
    }

    /// Those of a stable's animals that are one of these, or a copy of one.
    pub async fn animals_with_identities(
        &mut self,
        stable: &Stable,
        ids: &[AnimalId],
    ) -> Result<Vec<StoredAnimal>> {
        let selection = self.select(stable.account);
        let mut found = Vec::new();
        for column in ["AND a.id", "AND a.origin_id"] {
            let sql =
                |ids: &[AnimalId]| selection.in_stable(stable.id).push(column).within(ids).push(IN_ANY_ORDER);
            found.extend(StoredAnimal::group(self.all_for(ids, sql).await?)?);
        }
        Ok(found)
    }

    /// Takes several statements, so it needs a snapshot or the stable's lock.
    pub async fn all_animals(
        &mut self,
        account: AccountId,
        stable: StableId,
        game: &Arc<Game>,
    ) -> Result<Vec<Animal>> {
        let mut animals: Vec<Animal> = Vec::new();
        loop {
            let sql = self.select(account).all().push("a.id IN (SELECT id FROM animals WHERE stable_id =");
            let sql = sql
                .bind(stable)
                .push("AND id >")
                .bind(animals.last().map_or(AnimalId::NIL, |animal| animal.id));
            let sql = sql.push("ORDER BY id LIMIT").bind(ROWS_PER_READ as u32).push(")").push(IN_ORDER);
            let batch = StoredAnimal::into_animals(StoredAnimal::group(self.all(sql).await?)?, game)?;
            let is_last = batch.len() < ROWS_PER_READ;
            animals.extend(batch);
            if is_last {
                return Ok(animals);
            }
        }
    }
}

impl Transaction {
    /// Inserts or replaces animals of a locked stable.
    pub async fn save_animals(&mut self, animals: &[Animal]) -> Result<()> {
        self.upsert("animals", &COLUMNS, animals.iter().map(row).collect()).await?;
        let ids: Vec<AnimalId> = animals.iter().map(|animal| animal.id).collect();
        self.all_for(&ids, |ids| Sql::new("DELETE FROM animal_skills WHERE animal_id").within(ids)).await?;
        self.insert("animal_skills", &SKILL_COLUMNS, animals.iter().flat_map(skill_rows).collect()).await
    }

    /// Inserts new animals of a locked stable, by the fastest way that the database has.
    pub async fn load_animals(&mut self, animals: &[Animal]) -> Result<()> {
        self.load("animals", &COLUMNS, animals.iter().map(row).collect()).await?;
        self.load("animal_skills", &SKILL_COLUMNS, animals.iter().flat_map(skill_rows).collect()).await
    }
}
