//! Finding, creating, changing and deleting stables.

use std::sync::Arc;

use uuid::Uuid;

use super::error::Mistakes;
use super::{Code, Error, Page, Result, Session, Window};
use crate::model::names::{self, quote};
use crate::model::{EditionIx, Game, HabitatIx, Stable};
use crate::store::{Db, GameHead};

/// A stable with its game.
#[derive(Debug, Clone)]
pub struct StableView {
    pub stable: Stable,
    pub game: Arc<Game>,
}

impl StableView {
    pub fn edition(&self) -> Option<EditionIx> {
        self.game.edition_with_id(self.stable.edition?)
    }

    /// In the game's order. `None` is all of them.
    pub fn habitats(&self) -> Option<Vec<HabitatIx>> {
        let ids = self.stable.habitats.as_ref()?;
        let mut habitats: Vec<_> = ids.iter().filter_map(|&id| self.game.habitat_with_id(id)).collect();
        habitats.sort();
        Some(habitats)
    }
}

/// What is `None` stays as it is.
#[derive(Debug, Default)]
pub struct StableSettings {
    pub name: Option<String>,
    pub edition: Option<Option<String>>,
    pub habitats: Option<Option<Vec<String>>>,
}

async fn save(
    db: &mut Db,
    mut stable: Stable,
    game: Arc<Game>,
    settings: StableSettings,
) -> Result<StableView> {
    let mut mistakes = Mistakes::default();
    let (names, ids) = (&game.book.names, &game.ids);
    if let Some(name) = settings.name.and_then(|name| mistakes.text("name", &name)) {
        if parse_id(&name).is_some() {
            mistakes.note(Code::Invalid, "name", "the name must not look like an id");
        }
        stable.name = name;
    }
    if let Some(edition) = settings.edition {
        let edition = edition.and_then(|name| mistakes.find("edition", &names.editions, &name));
        stable.edition = edition.map(|edition| ids.editions[edition.get()]);
    }
    if let Some(habitats) = settings.habitats {
        let habitats = habitats.map(|list| mistakes.find_all("habitats", &names.habitats, &list));
        stable.habitats =
            habitats.map(|list| list.iter().map(|habitat| ids.habitats[habitat.get()]).collect());
    }
    mistakes.check()?;
    if !db.save_stable(&stable).await? {
        return Err(Error::user(
            Code::Conflict,
            ["name"],
            format!("you already have a stable named {}", quote(&stable.name)),
        ));
    }
    Ok(StableView { stable, game })
}

/// Only the hyphenated form, so that 32 digits can still be a name.
pub(super) fn parse_id(reference: &str) -> Option<Uuid> {
    Uuid::try_parse(reference).ok().filter(|_| reference.contains('-'))
}

impl Session {
    async fn views(&self, stables: Vec<(Stable, GameHead)>) -> Result<Vec<StableView>> {
        let mut views = Vec::new();
        for (stable, head) in stables {
            views.push(StableView { stable, game: self.app.game_at(head).await? });
        }
        Ok(views)
    }

    pub async fn stables_with_ids(&self, ids: &[Uuid]) -> Result<Vec<StableView>> {
        let stables = self.app.store.read().await?.stables(self.reader(), ids).await?;
        self.views(stables).await
    }

    /// Oldest first.
    pub async fn stables(&self, window: Window<Uuid>) -> Result<Page<StableView>> {
        let page = self.app.store.read().await?.stable_ids(self.reader(), window).await?;
        let stables = self.stables_with_ids(&page.items).await?;
        Ok(page.with_items(stables))
    }

    /// Finds a stable by its id or its name.
    pub async fn stable(&self, reference: &str) -> Result<Option<StableView>> {
        if let Some(id) = parse_id(reference) {
            return Ok(self.stables_with_ids(&[id]).await?.pop());
        }
        let Ok(name) = names::clean(reference) else { return Ok(None) };
        let stable = self.app.store.read().await?.stable_named(self.reader(), name).await?;
        Ok(self.views(Vec::from_iter(stable)).await?.pop())
    }

    /// Refuses an unknown stable, as the input's `stable`.
    pub(super) async fn existing_stable(&self, reference: &str) -> Result<StableView> {
        let unknown =
            || Error::user(Code::NotFound, ["stable"], format!("you have no stable {}", quote(reference)));
        self.stable(reference).await?.ok_or_else(unknown)
    }

    pub(super) async fn begin_on(&self, reference: &str) -> Result<super::write::StableWrite> {
        self.writer()?;
        self.begin(self.existing_stable(reference).await?.stable.id).await
    }

    pub async fn create_stable(&self, game: &str, settings: StableSettings) -> Result<StableView> {
        let account = self.writer()?;
        let game = self.existing_game(game).await?;
        let id = Uuid::now_v7();
        let stable = Stable {
            id,
            account,
            game: game.id,
            name: String::new(),
            revision: 1,
            edition: None,
            habitats: None,
        };
        let settings = StableSettings { name: Some(settings.name.unwrap_or_default()), ..settings };
        let mut db = self.app.store.write().await?;
        let view = save(&mut db, stable, game, settings).await?;
        db.commit().await?;
        Ok(view)
    }

    pub async fn update_stable(&self, reference: &str, settings: StableSettings) -> Result<StableView> {
        let mut write = self.begin_on(reference).await?;
        let view = save(&mut write.db, write.stable.clone(), write.game.clone(), settings).await?;
        write.commit().await?;
        Ok(view)
    }

    /// Deletes a stable with all that is in it, and gives its id.
    pub async fn delete_stable(&self, reference: &str) -> Result<Uuid> {
        let mut write = self.begin_on(reference).await?;
        let id = write.stable.id;
        write.db.delete_stable(&write.stable).await?;
        write.commit().await?;
        Ok(id)
    }
}
