//! Writes a game, touching only the records that changed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::castes;
use crate::domain::game::draft::{Draft, Record};
use crate::domain::game::{Rulebook, Side, is_default};
use crate::domain::ids::{GameId, RecordId};
use crate::store::db::sql::{Reader, STAT_COLUMNS, Sql, Transaction, Value, values};
use crate::store::{Error, GameHead, Result};

/// From a table's name and a key, the id that a record should have. One that an old record has under another
/// key marks a rename; any other is used if the key has no row and the id is free.
type WantedId<'a> = &'a (dyn Fn(&str, &str) -> Option<RecordId> + Sync);

/// One table's records, and which of them must be written.
struct Diff {
    table: &'static str,
    game: GameHead,
    ids: Vec<RecordId>,
    keys: Vec<String>,
    /// The positions of the records that must be written.
    changed: Vec<usize>,
    /// The rows whose keys go to others.
    displaced: Vec<RecordId>,
    dropped: Vec<RecordId>,
}

fn json_unless_default<T: Default + PartialEq + serde::Serialize>(value: &T) -> Option<String> {
    (!is_default(value)).then(|| serde_json::json!(value).to_string())
}

impl Reader {
    /// Whether a user has ever changed the order of a game's records. Such a change logs no record, so the
    /// edits do not show it.
    pub async fn is_reordered_by_users(&mut self, game: GameId) -> Result<bool> {
        let sql = "SELECT revision FROM game_changes WHERE game_id = $1 AND reordered AND author_id IS NOT NULL LIMIT 1";
        Ok(self.first(Sql::with(sql, values![game])).await?.is_some())
    }

    async fn diff<R: Record>(
        &mut self,
        table: &'static str,
        game: GameHead,
        old: &[R],
        new: &[R],
        wanted_id: WantedId<'_>,
    ) -> Result<Diff> {
        let rows = self
            .all(Sql::new("SELECT id, key FROM").push(table).push("WHERE game_id =").bind(game.id))
            .await?;
        let holders: HashMap<String, RecordId> =
            rows.iter().map(|row| Ok((row.get("key")?, row.get("id")?))).collect::<Result<_>>()?;
        let old: HashMap<String, (usize, &R)> =
            old.iter().enumerate().map(|(at, r)| (r.key(), (at, r))).collect();
        let keys: Vec<String> = new.iter().map(Record::key).collect();
        let wanted: Vec<Option<RecordId>> = keys.iter().map(|key| wanted_id(table, key)).collect();

        // Records that ask for an id get it first: those that keep their key, and then those that are
        // renamed.
        let mut dropped: HashSet<RecordId> = old.keys().filter_map(|key| holders.get(key).copied()).collect();
        let mut ids = vec![None; keys.len()];
        for is_own in [true, false] {
            for (at, key) in keys.iter().enumerate() {
                if (holders.get(key) == wanted[at].as_ref()) == is_own {
                    ids[at] = wanted[at].filter(|id| dropped.remove(id));
                }
            }
        }
        // The rest are matched by key, so that a record that comes back gets its old id.
        let placed: HashSet<RecordId> = ids.iter().flatten().copied().collect();
        for (id, key) in ids.iter_mut().zip(&keys).filter(|(id, _)| id.is_none()) {
            *id = holders.get(key).copied().filter(|holder| !placed.contains(holder));
            if let Some(id) = id {
                dropped.remove(id);
            }
        }
        let asked: Vec<RecordId> = ids
            .iter()
            .zip(&wanted)
            .filter_map(|(id, wanted_one)| wanted_one.filter(|_| id.is_none()))
            .collect();
        let taken = self
            .all_for(&asked, |ids| Sql::new("SELECT id FROM").push(table).push("WHERE id").within(ids))
            .await?;
        let mut taken: HashSet<RecordId> = taken.iter().map(|row| row.get("id")).collect::<Result<_>>()?;
        let id = |(id, wanted): (Option<RecordId>, Option<RecordId>)| {
            id.or_else(|| wanted.filter(|id| taken.insert(*id))).unwrap_or_else(RecordId::generate)
        };
        let ids: Vec<RecordId> = ids.into_iter().zip(wanted).map(id).collect();

        let is_changed = |&at: &usize| {
            old.get(&keys[at]).is_none_or(|&(was_at, was)| *was != new[at] || R::IS_ORDERED && was_at != at)
        };
        let changed = (0..keys.len()).filter(is_changed).collect();
        let displaced =
            keys.iter().zip(&ids).filter_map(|(key, id)| holders.get(key).filter(|holder| *holder != id));
        let displaced = displaced.copied().collect();
        Ok(Diff { table, game, ids, keys, changed, displaced, dropped: dropped.into_iter().collect() })
    }
}

impl Transaction {
    /// Raises a game's revision, and creates it with `new_id` if there is none. This locks the game.
    pub async fn lock_game(&mut self, slug: &str, new_id: GameId) -> Result<GameHead> {
        // If two callers create the game at once, the second may clash on the id as well as on the slug.
        let create =
            "INSERT INTO games (id, slug, name, revision) VALUES ($1, $2, $2, 0) ON CONFLICT DO NOTHING";
        self.run(Sql::with(create, values![new_id, slug])).await?;
        let sql = "UPDATE games SET revision = revision + 1 WHERE slug = $1 RETURNING id AS game_id, revision AS game_revision";
        let row = self.first(Sql::with(sql, values![slug])).await?;
        GameHead::from_row(&row.ok_or_else(|| Error::Corrupt(format!("game {slug}")))?)
    }

    /// Puts a game's revision back, for a write that turns out to change no rule.
    pub async fn set_game_revision(&mut self, game: GameHead) -> Result<()> {
        self.run(Sql::with("UPDATE games SET revision = $2 WHERE id = $1", values![game.id, game.revision]))
            .await
    }

    pub async fn set_builtin_source(&mut self, game: GameId, source: &str) -> Result<()> {
        self.run(Sql::with("UPDATE games SET builtin_source = $2 WHERE id = $1", values![game, source])).await
    }

    /// Replaces `old` by `book` in a locked game, and says whether anything differed.
    pub async fn save_game(
        &mut self,
        game: GameHead,
        old: &Draft,
        book: &Rulebook,
        wanted_id: WantedId<'_>,
    ) -> Result<bool> {
        let new = Draft::of(book);
        let editions = self.diff("editions", game, &old.editions, &new.editions, wanted_id).await?;
        let habitats = self.diff("habitats", game, &old.habitats, &new.habitats, wanted_id).await?;
        let families = self.diff("families", game, &old.families, &new.families, wanted_id).await?;
        let skills = self.diff("skills", game, &old.skills, &new.skills, wanted_id).await?;
        let species = self.diff("species", game, &old.species, &new.species, wanted_id).await?;
        let rules = self.diff("rules", game, &old.rules, &new.rules, wanted_id).await?;
        let mut diffs = [editions, habitats, families, skills, species, rules];
        // Where a name now means another row, a record that reads as before may hold the wrong id.
        if diffs.iter().any(|diff| !diff.displaced.is_empty()) {
            for diff in &mut diffs {
                diff.changed = (0..diff.ids.len()).collect();
                self.free_keys(diff).await?;
            }
        }
        let [editions, habitats, families, skills, species, rules] = &diffs;

        self.save(editions, &["name"], |at| values![false, book.editions[at].as_str()]).await?;
        self.save(habitats, &["name"], |at| values![false, book.habitats[at].as_str()]).await?;
        self.save(families, &["name, alias"], |at| {
            let family = &book.families[at];
            values![family.retired, family.name.as_str(), family.alias.clone()]
        })
        .await?;
        self.save(skills, &["name, level, upgrades_id, weight, about", STAT_COLUMNS], |at| {
            let skill = &book.skills[at];
            let upgrades = skill.upgrades.map(|precursor| skills.ids[precursor.get()]);
            [
                values![
                    skill.retired,
                    skill.name.as_str(),
                    skill.level,
                    upgrades,
                    skill.weight,
                    skill.about.clone()
                ],
                skill.stats.map(Value::from).into(),
            ]
            .concat()
        })
        .await?;
        self.save_lists(skills, "skill_ingredients", "skill_id", "ingredient_id", |at| {
            book.skills[at].combines.iter().map(|part| values![skills.ids[part.get()]]).collect()
        })
        .await?;
        self.save(
            species,
            &["name, family_id, female_percent, max_level, notes, rank_name, power, about"],
            |at| {
                let record = &book.species[at];
                values![
                    record.retired,
                    record.name.as_str(),
                    families.ids[record.family.get()],
                    record.female_percent,
                    record.max_level,
                    json_unless_default(&record.notes),
                    new.species[at].rank.clone(),
                    json_unless_default(&record.power),
                    record.about.clone()
                ]
            },
        )
        .await?;
        self.save_lists(species, "species_skills", "species_id", "skill_id", |at| {
            book.species[at].skills.iter().map(|skill| values![skills.ids[skill.get()]]).collect()
        })
        .await?;
        self.save_lists(species, "sightings", "species_id", "habitat_id, edition_id", |at| {
            let places = book.species[at].found_in.iter();
            places
                .map(|p| values![habitats.ids[p.habitat.get()], p.edition.map(|e| editions.ids[e.get()])])
                .collect()
        })
        .await?;
        let changed_castes = species.changed.iter().flat_map(|at| &book.species[*at].castes);
        let bodies = self.save_bodies(game.id, changed_castes.collect()).await?;
        self.save_lists(species, "castes", "species_id", "body_id, facts", |at| {
            book.species[at]
                .castes
                .iter()
                .map(|caste| castes::caste_row(caste, bodies[&Arc::as_ptr(&caste.body).addr()]))
                .collect()
        })
        .await?;
        self.save_lists(species, "offspring_rules", "species_id", castes::RULE_COLUMNS, |at| {
            castes::rule_rows(&book.species[at].castes, &species.ids)
        })
        .await?;
        self.delete_unused_bodies(game.id).await?;
        let columns = [
            "base_species_id, base_family_id, base_partner_id, mate_species_id, mate_family_id, mate_partner_id",
            "min_plus, link, terms, offspring_id",
        ];
        self.save(rules, &columns, |at| {
            let rule = book.rules[at];
            let none: Option<RecordId> = None;
            let [base, mate] = [rule.base, rule.mate].map(|side| match side {
                Side::Species(parent) => values![species.ids[parent.get()], none, none],
                Side::Family(family) => values![none, families.ids[family.get()], none],
                Side::ChildOf(couple) => {
                    let [one, other] = couple.species().map(|grandparent| species.ids[grandparent.get()]);
                    values![one, none, other]
                }
            });
            let terms = json_unless_default(&new.rules[at].terms);
            [
                values![false],
                base,
                mate,
                values![rule.min_plus, rule.link, terms, species.ids[rule.offspring.get()]],
            ]
            .concat()
        })
        .await?;
        self.save_settings(game.id, book).await?;
        if old.guide != new.guide {
            let json = new.guide.as_deref().map(|facts| serde_json::json!(facts).to_string());
            self.run(Sql::with("UPDATE games SET guide = $2 WHERE id = $1", values![game.id, json])).await?;
        }

        Ok((&old.name, &old.about, old.own_species, &old.mechanics, &old.birth, &old.guide)
            != (&new.name, &new.about, new.own_species, &new.mechanics, &new.birth, &new.guide)
            || diffs.iter().any(|diff| !diff.changed.is_empty() || !diff.dropped.is_empty()))
    }

    /// Gives displaced rows temporary keys. Both databases check that keys are unique row by row, so two rows
    /// cannot just trade theirs.
    async fn free_keys(&mut self, diff: &Diff) -> Result<()> {
        for &id in &diff.displaced {
            // No name holds a colon, so this key cannot be taken.
            let sql = Sql::new("UPDATE").push(diff.table).push("SET key =").bind(format!(":{id}").as_str());
            self.run(sql.push("WHERE id =").bind(id)).await?;
        }
        Ok(())
    }

    /// Writes the changed records of one table. `row` gives whether a record is retired, and then its
    /// `columns`.
    async fn save(
        &mut self,
        diff: &Diff,
        columns: &[&'static str],
        row: impl Fn(usize) -> Vec<Value>,
    ) -> Result<()> {
        let GameHead { id: game, revision, .. } = diff.game;
        let rows = diff.changed.iter().map(|at| {
            [values![diff.ids[*at], game, diff.keys[*at].as_str(), *at as i64, revision], row(*at)].concat()
        });
        let columns = [&["id, game_id, key, position, revision, retired"], columns].concat();
        self.upsert(diff.table, &columns, rows.collect()).await?;
        let retire = |ids: &[RecordId]| {
            let sql =
                Sql::new("UPDATE").push(diff.table).push("SET retired = TRUE, position = -1, revision =");
            sql.bind(revision).push("WHERE id").within(ids)
        };
        self.all_for(&diff.dropped, retire).await.map(drop)
    }

    async fn save_lists(
        &mut self,
        owners: &Diff,
        table: &'static str,
        owner: &'static str,
        columns: &'static str,
        items: impl Fn(usize) -> Vec<Vec<Value>>,
    ) -> Result<()> {
        let changed: Vec<RecordId> = owners.changed.iter().map(|at| owners.ids[*at]).collect();
        self.all_for(&changed, |ids| {
            Sql::new("DELETE FROM").push(table).push("WHERE").push(owner).within(ids)
        })
        .await?;
        let mut rows = Vec::new();
        for &at in &owners.changed {
            let numbered = items(at).into_iter().zip(0_i64..);
            rows.extend(numbered.map(|(item, position)| [values![owners.ids[at], position], item].concat()));
        }
        self.insert(table, &[owner, "position", columns], rows).await
    }

    async fn save_settings(&mut self, game: GameId, book: &Rulebook) -> Result<()> {
        let birth = &book.birth;
        let stats = book.birth.stats;
        let sql = "UPDATE games SET name = $2, about = $3, kind = $4, mechanics = $5, own_species = $6 WHERE id = $1";
        let kind = book.mechanics.nearest_preset().as_str();
        let mechanics = json_unless_default(&book.mechanics.unless_preset());
        self.run(Sql::with(
            sql,
            values![game, book.name.as_str(), book.about.clone(), kind, mechanics, book.own_species],
        ))
        .await?;
        let columns = [
            "game_id, min_level, max_level, max_plus, levels_per_plus, max_skills, consumes_parents",
            "stat_max, stat_divisor, capped_percent, even_plus_percent, even_plus_from, link_percent",
        ];
        let row = [
            values![game, birth.min_level, birth.max_level, birth.max_plus],
            values![birth.levels_per_plus, birth.max_skills, birth.consumes_parents],
            values![stats.max, stats.divisor, stats.capped_percent],
            values![stats.even_plus_percent, stats.even_plus_from, stats.link_percent],
        ];
        self.upsert("birth_settings", &columns, vec![row.concat()]).await?;
        self.run(Sql::with("DELETE FROM plus_bonuses WHERE game_id = $1", values![game])).await?;
        let steps = birth.plus_bonuses.iter().map(|step| values![game, step.level_sum, step.bonus]);
        self.insert("plus_bonuses", &["game_id, level_sum, bonus"], steps.collect()).await
    }
}
