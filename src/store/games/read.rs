//! Reads a game.

use std::collections::HashMap;
use std::sync::Arc;

use super::castes;
use crate::domain::game::draft::{Draft, FamilyDraft, Name, RuleDraft, SideDraft, SkillDraft, SpeciesDraft};
use crate::domain::game::{BirthSettings, Game, GameIds, PlusBonus, Preset, Rulebook, StatSettings};
use crate::domain::ids::{GameId, RecordId, StableId};
use crate::store::db::sql::{Reader, Row, Sql, values};
use crate::store::{Error, Result};

/// Enough of a game to tell whether a cached copy is current.
#[derive(Debug, Clone, Copy)]
pub struct GameHead {
    pub id: GameId,
    pub revision: i64,
    /// A stable that has species of its own, with its incarnation, and how many.
    pub own_species: Option<((StableId, i64), usize)>,
}

impl GameHead {
    /// Reads the columns `game_id` and `game_revision`.
    pub(super) fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { id: row.get("game_id")?, revision: row.get("game_revision")?, own_species: None })
    }

    /// Reads `stable_id`, `incarnation` and `own_species_count` too.
    pub(in crate::store) fn of_stable(row: &Row) -> Result<Self> {
        let own_species =
            Some(((row.get("stable_id")?, row.get("incarnation")?), row.number("own_species_count")?));
        Ok(Self { own_species: own_species.filter(|own| own.1 > 0), ..Self::from_row(row)? })
    }
}

const HEADS: &str = "SELECT id AS game_id, revision AS game_revision FROM games";

/// The names of a game's records, by id.
struct Names(HashMap<RecordId, String>);

impl Names {
    fn optional(&self, row: &Row, column: &str) -> Result<Option<Name>> {
        let name =
            |id| self.0.get(&id).map(Name::from).ok_or_else(|| Error::Corrupt(format!("{column} {id}")));
        row.get::<Option<RecordId>>(column)?.map(name).transpose()
    }

    fn of(&self, row: &Row, column: &str) -> Result<Name> {
        self.optional(row, column)?.ok_or_else(|| Error::Corrupt(format!("no {column}")))
    }

    fn side(&self, row: &Row, [species, family, partner]: [&str; 3]) -> Result<SideDraft> {
        Ok(match (self.optional(row, species)?, self.optional(row, partner)?) {
            (Some(species), Some(partner)) => SideDraft::child_of([species, partner]),
            (Some(species), None) => SideDraft::Species(species),
            (None, _) => SideDraft::Family(self.of(row, family)?),
        })
    }
}

fn each<T>(rows: &[Row], read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
    rows.iter().map(read).collect()
}

/// Rows of a list table, by the record that owns them.
struct Lists(HashMap<RecordId, Vec<Row>>);

impl Lists {
    fn of<T>(&self, owner: &Row, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        each(self.0.get(&owner.get("id")?).map_or(&[], Vec::as_slice), read)
    }
}

impl Reader {
    pub async fn game_heads(&mut self) -> Result<Vec<GameHead>> {
        each(&self.all(Sql::new(HEADS).push("ORDER BY slug")).await?, GameHead::from_row)
    }

    /// Each game's slug and name, by slug.
    pub async fn game_titles(&mut self) -> Result<Vec<(String, String)>> {
        let rows = self.all(Sql::new("SELECT slug, name FROM games ORDER BY slug")).await?;
        each(&rows, |row| Ok((row.get("slug")?, row.get("name")?)))
    }

    pub async fn game_head(&mut self, slug: &str) -> Result<Option<GameHead>> {
        let row = self.first(Sql::new(HEADS).push("WHERE slug =").bind(slug)).await?;
        row.as_ref().map(GameHead::from_row).transpose()
    }

    pub async fn builtin_source(&mut self, slug: &str) -> Result<Option<String>> {
        let row =
            self.first(Sql::with("SELECT builtin_source FROM games WHERE slug = $1", values![slug])).await?;
        row.map_or(Ok(None), |row| row.get("builtin_source"))
    }

    /// Takes several statements, so it needs a snapshot or the game's lock.
    /// Gives `None` for a game that has only just been locked into being.
    pub async fn game(&mut self, id: GameId) -> Result<Option<Game>> {
        let sql = "SELECT slug, name, about, kind, mechanics, own_species, guide, revision, b.* FROM games JOIN birth_settings b ON b.game_id = id WHERE id = $1";
        let Some(game) = self.first(Sql::with(sql, values![id])).await? else { return Ok(None) };
        let editions = self.records("editions", id, "AND NOT retired").await?;
        let habitats = self.records("habitats", id, "AND NOT retired").await?;
        // A negative position marks a family that another one's alias has replaced.
        let families = self.records("families", id, "AND position >= 0").await?;
        let skills = self.records("skills", id, "").await?;
        let species = self.records("species", id, "AND stable_id IS NULL").await?;
        let rules = self.records("rules", id, "AND NOT retired").await?;
        let ingredients = self.lists("skill_ingredients", "skill_id", "skills", id).await?;
        let natural_skills = self.lists("species_skills", "species_id", "species", id).await?;
        let sightings = self.lists("sightings", "species_id", "species", id).await?;
        let castes = self.lists("castes", "species_id", "species", id).await?;
        let offspring_rules = self.lists("offspring_rules", "species_id", "species", id).await?;
        let bodies = self.bodies(id).await?;
        let named = [&editions, &habitats, &families, &skills, &species].into_iter().flatten();
        let names = Names(named.map(|row| Ok((row.get("id")?, row.get("name")?))).collect::<Result<_>>()?);
        let birth = self.birth_settings(id, &game).await?;

        let draft = Draft {
            name: game.get("name")?,
            about: game.get("about")?,
            mechanics: game.json("mechanics")?.unwrap_or(game.word("kind", Preset::parse)?.into()),
            own_species: game.get("own_species")?,
            birth,
            guide: game.json("guide")?.map(Arc::new),
            editions: each(&editions, |row| names.of(row, "id"))?,
            habitats: each(&habitats, |row| names.of(row, "id"))?,
            families: each(&families, |row| {
                let alias = row.get::<Option<String>>("alias")?.map(Name::from);
                Ok(FamilyDraft { name: names.of(row, "id")?, alias, retired: row.get("retired")? })
            })?,
            skills: each(&skills, |row| {
                Ok(SkillDraft {
                    name: names.of(row, "id")?,
                    level: row.number("level")?,
                    stats: row.stats()?,
                    upgrades: names.optional(row, "upgrades_id")?,
                    combines: ingredients.of(row, |item| names.of(item, "ingredient_id"))?,
                    weight: row.number("weight")?,
                    about: row.get("about")?,
                    retired: row.get("retired")?,
                })
            })?,
            species: each(&species, |row| {
                let place = |at: &Row| Ok((names.of(at, "habitat_id")?, names.optional(at, "edition_id")?));
                let mut castes = castes.of(row, |item| castes::caste(item, &bodies))?;
                let rule = |item: &Row| {
                    castes::rule(item, |column| Ok(names.optional(item, column)?.map(|name| name.text)))
                };
                for (caste, rule) in offspring_rules.of(row, rule)? {
                    castes
                        .get_mut(caste)
                        .ok_or_else(|| Error::Corrupt(format!("caste {caste}")))?
                        .offspring
                        .push(rule);
                }
                Ok(SpeciesDraft {
                    castes,
                    name: names.of(row, "id")?,
                    family: names.of(row, "family_id")?,
                    female_percent: row.number("female_percent")?,
                    max_level: row.number("max_level")?,
                    skills: natural_skills.of(row, |item| names.of(item, "skill_id"))?,
                    found_in: sightings.of(row, place)?,
                    notes: row.json("notes")?.unwrap_or_default(),
                    rank: row.get("rank_name")?,
                    power: row.json("power")?,
                    about: row.get("about")?,
                    retired: row.get("retired")?,
                })
            })?,
            rules: each(&rules, |row| {
                Ok(RuleDraft {
                    base: names.side(row, ["base_species_id", "base_family_id", "base_partner_id"])?,
                    mate: names.side(row, ["mate_species_id", "mate_family_id", "mate_partner_id"])?,
                    min_plus: row.number("min_plus")?,
                    link: row.get("link")?,
                    terms: row.json("terms")?.unwrap_or_default(),
                    offspring: names.of(row, "offspring_id")?,
                })
            })?,
        };
        let book = Rulebook::resolve(&draft).map_err(|faults| Error::Corrupt(format!("{faults:?}")))?;
        let ids = |rows: &[Row]| each(rows, |row| row.get("id"));
        let ids = GameIds {
            editions: ids(&editions)?,
            habitats: ids(&habitats)?,
            families: ids(&families)?,
            skills: ids(&skills)?,
            species: ids(&species)?,
            rules: ids(&rules)?,
        };
        Ok(Some(Game::new(id, game.get("slug")?, game.get("revision")?, book, ids)))
    }

    async fn records(&mut self, table: &'static str, game: GameId, filter: &'static str) -> Result<Vec<Row>> {
        let sql = Sql::new("SELECT * FROM").push(table).push("WHERE game_id =").bind(game).push(filter);
        self.all(sql.push("ORDER BY position, key")).await
    }

    async fn lists(
        &mut self,
        table: &'static str,
        owner: &'static str,
        owners: &'static str,
        game: GameId,
    ) -> Result<Lists> {
        let sql = Sql::new("SELECT item.* FROM")
            .push(table)
            .push("item JOIN")
            .push(owners)
            .push("ON id =")
            .push(owner);
        let mut lists: HashMap<RecordId, Vec<Row>> = HashMap::new();
        for row in self.all(sql.push("WHERE game_id =").bind(game).push("ORDER BY item.position")).await? {
            lists.entry(row.get(owner)?).or_default().push(row);
        }
        Ok(Lists(lists))
    }

    async fn birth_settings(&mut self, game: GameId, row: &Row) -> Result<BirthSettings> {
        let sql =
            Sql::with("SELECT * FROM plus_bonuses WHERE game_id = $1 ORDER BY level_sum", values![game]);
        let bonus =
            |step: &Row| Ok(PlusBonus { level_sum: step.number("level_sum")?, bonus: step.number("bonus")? });
        Ok(BirthSettings {
            plus_bonuses: each(&self.all(sql).await?, bonus)?,
            min_level: row.number("min_level")?,
            max_level: row.number("max_level")?,
            max_plus: row.number("max_plus")?,
            levels_per_plus: row.number("levels_per_plus")?,
            max_skills: row.number("max_skills")?,
            consumes_parents: row.get("consumes_parents")?,
            stats: StatSettings {
                max: row.number("stat_max")?,
                divisor: row.number("stat_divisor")?,
                capped_percent: row.number("capped_percent")?,
                even_plus_percent: row.number("even_plus_percent")?,
                even_plus_from: row.number("even_plus_from")?,
                link_percent: row.number("link_percent")?,
            },
        })
    }
}
