//! Finding, creating, changing and deleting stables.

mod climate;
mod copies;
pub(super) mod locks;
pub(super) mod long_write;
pub mod sources;
pub mod write;

use std::collections::HashSet;
use std::sync::Arc;

use self::sources::TickedSources;
use self::write::{StableWrite, not_yours};
use super::error::Mistakes;
use super::{Code, Error, ImportOrder, Page, Result, StableRef, Window, games, limits, subject};
use crate::domain::game::{EditionIx, Game, HabitatIx};
use crate::domain::ids::StableId;
use crate::domain::names::{self, fold, quote};
use crate::domain::stable::{Animal, Stable, Traits};
use crate::store::GameHead;

subject! {
    /// What the caller does with whole stables.
    Session::stables() -> Stables
}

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

    pub(super) fn new_animal(&self, tag: String, traits: Traits) -> Animal {
        Animal::new(&self.stable, &self.game, tag, traits)
    }
}

/// What is `None` stays as it is.
#[derive(Debug, Default)]
pub struct StableSettings {
    pub name: Option<String>,
    pub edition: Option<Option<String>>,
    pub habitats: Option<Option<Vec<String>>>,
    /// Species of its own to add.
    pub species: Vec<String>,
    pub population_limit: Option<i32>,
    pub farm_size: Option<Option<i32>>,
    pub sources: TickedSources,
    /// An enclosure, or `None` for the animals that are in none, with its temperature, or `None` for no climate.
    pub temperatures: Vec<(Option<String>, Option<i32>)>,
}

impl StableWrite {
    async fn apply(&mut self, settings: StableSettings) -> Result<()> {
        let stable = &mut self.stable;
        let mut mistakes = Mistakes::default();
        let names = &self.game.book.names;
        let ids = &self.game.ids;
        if let Some(name) = settings.name.and_then(|name| mistakes.text("name", &name)) {
            if StableId::parse(&name).is_some() {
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
        let limit = settings
            .population_limit
            .and_then(|limit| mistakes.number("populationLimit", limit, 0..=limits::POPULATION_LIMIT));
        stable.population_limit = limit.unwrap_or(stable.population_limit);
        if let Some(size) = settings.farm_size {
            stable.playthrough.farm_size =
                size.and_then(|size| mistakes.number("farmSize", size, 1..=limits::FARM_SIZE));
        }
        mistakes.temperatures(&self.game.book, &settings.temperatures, &mut stable.playthrough.temperatures);
        settings.sources.apply(&self.game.book, &mut stable.playthrough, &mut mistakes);
        let species = mistakes.at_most("species", &settings.species, limits::OWN_SPECIES);
        mistakes.check()?;
        if !self.db.save_stable(stable).await? {
            let message = format!("you already have a stable named {}", quote(&stable.name));
            return Err(Error::user(Code::Conflict, ["name"], message));
        }
        self.add_species("species", &Vec::from_iter(species.iter().map(String::as_str))).await.map(drop)
    }

    /// Gives the stable those of the species that it lacks, and their names. `field` is where they were named.
    pub(super) async fn add_species(&mut self, field: &str, names: &[&str]) -> Result<Vec<String>> {
        let book = &self.game.book;
        let mut mistakes = Mistakes::default();
        let mut spellings = HashSet::new();
        let mut keys = HashSet::new();
        let distinct = names.iter().copied().filter(|&name| spellings.insert(name));
        let is_new = |name: &&str| book.names.species.get(name).is_none() && keys.insert(fold(name));
        let new: Vec<&str> = distinct.filter(is_new).map(str::trim).collect();
        if new.is_empty() {
            return Ok(Vec::new());
        }
        let had = self.db.own_species(self.stable.id).await?.len();
        let Some(&pattern) = self.game.ids.species.first().filter(|_| book.own_species) else {
            return Err(Error::user(
                Code::Invalid,
                [field],
                format!("a stable of {} has no species of its own", self.game.slug),
            ));
        };
        if had + new.len() > limits::OWN_SPECIES {
            return Err(Error::user(
                Code::Limit,
                [field],
                format!("a stable has at most {} species of its own", limits::OWN_SPECIES),
            ));
        }
        for name in &new {
            let colon = fold(name).contains(':').then(|| "must not hold a colon".to_owned());
            if let Some(reason) = names::clean(name).err().or(colon) {
                mistakes.note(Code::Invalid, field, format!("the species {} {reason}", quote(name)));
            }
        }
        mistakes.check()?;
        for name in &new {
            self.db.add_own_species(&self.stable, pattern, name).await?;
        }
        self.game = games::with_own_species(&self.game, &self.db.own_species(self.stable.id).await?[had..])?;
        Ok(new.into_iter().map(String::from).collect())
    }

    async fn commit_settings(mut self, settings: StableSettings) -> Result<StableView> {
        self.apply(settings).await?;
        let view = self.view();
        self.commit().await?;
        Ok(view)
    }
}

fn no_such_stable(reference: StableRef<'_>) -> Error {
    Error::user(Code::NotFound, ["stable"], format!("you have no stable {}", quote(&reference.to_string())))
}

impl Stables<'_> {
    /// Refuses an input that names a stable, and another game than the stable's.
    pub(super) async fn check_game_of(&self, stable: &StableView, slug: Option<&str>) -> Result<()> {
        match slug {
            Some(slug) if self.games().existing(slug).await?.id != stable.game.id => Err(Error::user(
                Code::Invalid,
                ["game"],
                format!("the stable's game is {}", stable.game.slug),
            )),
            _ => Ok(()),
        }
    }

    async fn views(&self, stables: Vec<(Stable, GameHead)>) -> Result<Vec<StableView>> {
        let mut views = Vec::new();
        for (stable, head) in stables {
            views.push(StableView { stable, game: self.app.game_at(head).await? });
        }
        Ok(views)
    }

    pub async fn with_ids(&self, ids: &[StableId]) -> Result<Vec<StableView>> {
        let stables = self.store().read().await?.stables(self.reader(), ids).await?;
        self.views(stables).await
    }

    /// The caller's own, oldest first.
    pub async fn list(&self, window: Window<StableId>) -> Result<Page<StableView>> {
        let page = self.store().read().await?.stable_ids(self.reader(), window).await?;
        let stables = self.with_ids(&page.items).await?;
        Ok(page.with_items(stables))
    }

    /// Oldest first.
    pub async fn list_published(&self, window: Window<StableId>) -> Result<Page<StableView>> {
        let page = self.store().read().await?.published_stable_ids(window).await?;
        let stables = self.with_ids(&page.items).await?;
        Ok(page.with_items(stables))
    }

    /// The name of the account that owns a stable.
    pub async fn owner_of(&self, stable: &StableView) -> Result<String> {
        let accounts = self.store().read().await?.accounts(&[stable.stable.account]).await?;
        Ok(accounts.into_iter().map(|account| account.name).collect())
    }

    /// Finds a stable by its id, or one of the caller's by its name.
    pub async fn find(&self, reference: StableRef<'_>) -> Result<Option<StableView>> {
        let name = match reference {
            StableRef::Id(id) => return Ok(self.with_ids(&[id]).await?.pop()),
            StableRef::Name(name) => name,
        };
        let Ok(name) = names::clean(name) else { return Ok(None) };
        let stable = self.store().read().await?.stable_named(self.reader(), name).await?;
        Ok(self.views(Vec::from_iter(stable)).await?.pop())
    }

    /// Refuses an unknown stable, as the input's `stable`.
    pub(super) async fn existing(&self, reference: StableRef<'_>) -> Result<StableView> {
        self.find(reference).await?.ok_or_else(|| no_such_stable(reference))
    }

    /// Refuses a stable that the caller does not own.
    pub async fn own(&self, reference: StableRef<'_>) -> Result<StableView> {
        self.writer()?;
        Some(self.existing(reference).await?).filter(|view| self.owns(&view.stable)).ok_or_else(not_yours)
    }

    pub(super) async fn begin_on(&self, reference: StableRef<'_>) -> Result<StableWrite> {
        self.begin(self.own(reference).await?.stable.id).await
    }

    /// A stable that is not saved yet.
    pub(super) async fn begin_blank(&self, game: &str) -> Result<StableWrite> {
        let account = self.writer()?;
        let game = self.games().existing(game).await?;
        let stable = Stable::blank(account, game.id);
        let mut db = self.store().write().await?;
        let quota = self.quota();
        if let Some(most) = quota.stables {
            db.lock_account(account).await?;
            if db.stable_ids(account, Window { wants_total: true, ..Window::first(0) }).await?.total >= most {
                let message = format!("a member keeps at most {most} stables here; delete one first");
                return Err(Error::user(Code::Limit, [], message));
            }
        }
        Ok(StableWrite {
            db,
            stable,
            game,
            most_animals: quota.animals,
            herds: super::pedigrees::herds::Cache::clone(&self.app.herds),
            turn: None,
        })
    }

    /// Creates the stable that the input's `stable` names, in a transaction that goes on.
    pub(super) async fn begin_new(&self, game: &str, name: &str) -> Result<StableWrite> {
        if StableId::parse(name).is_some() {
            return Err(no_such_stable(name.into()));
        }
        let mut write = self.begin_blank(game).await?;
        let settings = StableSettings { name: Some(name.into()), ..StableSettings::default() };
        write.apply(settings).await.map_err(|error| error.renamed("name", "stable"))?;
        Ok(write)
    }

    /// Locks the stable that an import names, or creates it, which the second value tells.
    pub(super) async fn begin_import(
        &self,
        order: &ImportOrder,
        usual_game: &str,
    ) -> Result<(StableWrite, bool)> {
        let Some(stable) = self.find(order.stable.as_str().into()).await? else {
            return Ok((
                self.begin_new(order.game.as_deref().unwrap_or(usual_game), &order.stable).await?,
                true,
            ));
        };
        self.check_game_of(&stable, order.game.as_deref()).await?;
        Ok((self.begin(stable.stable.id).await?, false))
    }

    pub async fn create(&self, game: &str, settings: StableSettings) -> Result<StableView> {
        let settings = StableSettings { name: Some(settings.name.unwrap_or_default()), ..settings };
        self.begin_blank(game).await?.commit_settings(settings).await
    }

    pub async fn update(&self, reference: StableRef<'_>, settings: StableSettings) -> Result<StableView> {
        self.begin_on(reference).await?.commit_settings(settings).await
    }

    /// Lets everyone read a stable, or only its owner again.
    pub async fn publish(&self, reference: StableRef<'_>, published: bool) -> Result<StableView> {
        let StableView { stable, game } = self.own(reference).await?;
        let _turn = self.app.stable_locks.take(stable.account, stable.id).await?;
        let mut db = self.store().write().await?;
        db.set_published(stable.id, published).await?;
        db.commit().await?;
        Ok(StableView { stable: Stable { published, ..stable }, game })
    }

    /// Deletes a stable with all that is in it, and gives its id.
    pub async fn delete(&self, reference: StableRef<'_>) -> Result<StableId> {
        let id = self.own(reference).await?.stable.id;
        let mut write = self.begin_anywhere(id).await?;
        write.db.delete_stable(&write.stable).await?;
        write.db.commit().await?;
        Ok(id)
    }
}
