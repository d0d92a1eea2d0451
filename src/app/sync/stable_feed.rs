//! What has changed in a stable since a cursor.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use super::stable_records::{Header, Sent, SentRow};
use super::{Cursor, FeedPage, fill_page, json, not_a_cursor, page_size, unknown_cursor};
use crate::app::{Result, Session, compute};
use crate::model::{Game, Stable};
use crate::records::Records;
use crate::store::{self, Changed, Db, Position, StoredAnimal};

/// The cursor of a reader that has all of a stable.
pub(super) async fn head_of(db: &mut Db, stable: Uuid, revision: i64) -> Result<Cursor> {
    let id = db.revision_id(stable, revision).await?;
    let id =
        id.ok_or_else(|| store::Error::Corrupt(format!("stable {stable} has no revision {revision}")))?;
    Ok(Cursor { revision, id, within: None })
}

async fn position(db: &mut Db, stable: Uuid, after: Option<Cursor>) -> Result<Position> {
    let Some(Cursor { revision, id, within }) = after else { return Ok((-1, Uuid::max())) };
    if db.revision_id(stable, revision).await? != Some(id) {
        return Err(unknown_cursor());
    }
    within.map_or(Ok((revision, Uuid::max())), |(revision, id)| {
        Ok((revision, id.parse().map_err(|_| not_a_cursor())?))
    })
}

fn header(
    stable: Stable,
    game: &Game,
    instance: Uuid,
    own_species: &[(Uuid, String)],
    rows: &[Sent],
) -> Header {
    let Stable { id, name, home, day, population_limit, last_generated_tag, edition, habitats, .. } = stable;
    let in_rows = rows.iter().flat_map(|it| it.row.named_ids());
    let named: HashSet<Uuid> = in_rows.chain(edition).chain(habitats.iter().flatten().copied()).collect();
    let both = if named.is_empty() { Default::default() } else { Records::of_game(game) };
    let keys = both
        .iter()
        .flat_map(Records::ids)
        .filter(|(_, id)| named.contains(id))
        .map(|(key, id)| (id, key.clone()));
    Header {
        id,
        name,
        game: game.slug.clone(),
        home: home.unwrap_or(instance),
        day,
        population_limit,
        last_generated_tag,
        edition,
        habitats,
        own_species: own_species
            .iter()
            .filter_map(|(id, _)| Some(game.book[game.species_with_id(*id)?].name.clone()))
            .collect(),
        keys: keys.collect(),
    }
}

impl Session {
    /// `None` if the caller may see no such stable. Rows come in the order of their last change, so one that
    /// changes between two pages comes again, and all pages together are the stable as of the last.
    pub async fn stable_feed(
        &self,
        reference: &str,
        after: Option<&str>,
        first: i32,
    ) -> Result<Option<FeedPage>> {
        let (size, after) = (page_size(first)?, after.map(str::parse::<Cursor>).transpose()?);
        let Some(view) = self.stable(reference).await? else { return Ok(None) };
        let (id, mut db) = (view.stable.id, self.app.store.snapshot().await?);
        let Some((stable, game_head)) = db.stables(self.reader(), &[id]).await?.pop() else {
            return Ok(None);
        };
        let start = position(&mut db, id, after).await?;
        let changes = db.changes_after(id, start, size + 1).await?;
        let animals =
            changes.iter().filter(|(_, row)| matches!(row, Changed::Animal)).map(|((_, id), _)| *id);
        let animals = db.animals(self.reader(), &Vec::from_iter(animals)).await?;
        let (mut cursor, own_species, instance) =
            (head_of(&mut db, id, stable.revision).await?, db.own_species(id).await?, db.instance().await?);
        drop(db);

        let game = self.app.game_at(game_head).await?;
        compute::blocking(move || {
            let animals = StoredAnimal::into_animals(animals, &game)?;
            let mut animals: HashMap<Uuid, _> =
                animals.into_iter().map(|animal| (animal.id, animal)).collect();
            let sent = |((revision, id), row): (Position, Changed)| {
                let row = match row {
                    Changed::Revision => SentRow::Revision,
                    Changed::Animal => animals.remove(&id)?.into(),
                    Changed::Birth(birth) => SentRow::Birth(birth),
                    Changed::Brood(brood) => SentRow::Brood(brood),
                    Changed::Event(event) => SentRow::Event(event),
                    Changed::Plan(plan) => plan.into(),
                    Changed::Removed(kind) => SentRow::Removed(kind),
                };
                Some(Sent { revision, id, row })
            };
            let rows: Vec<Sent> = changes.into_iter().filter_map(sent).collect();
            let records = fill_page(rows.iter().map(json), size);
            let (rows, has_more) = (&rows[..records.len()], records.len() < rows.len());
            cursor.within = rows.last().filter(|_| has_more).map(|last| (last.revision, last.id.to_string()));
            let header = json(&header(stable, &game, instance, &own_species, rows));
            Ok(Some(FeedPage { header, records, cursor: cursor.to_string(), has_more }))
        })
        .await?
    }
}
