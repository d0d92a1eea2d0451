//! Reading animals and their births. Each read takes many ids at once.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use uuid::Uuid;

use super::error::Mistakes;
use super::stables::parse_id;
use super::{
    AnimalCursor, AnimalFilter, AnimalOrder, Code, Error, Page, Result, Session, SortKey, StableView, Window,
};
use crate::model::names::{self, quote};
use crate::model::{Animal, Birth};
use crate::store::StoredAnimal;

/// The animal's id, and after a dot its sort key, if that is not the id.
impl fmt::Display for AnimalCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, id } = self;
        match key {
            SortKey::None => write!(f, "{id}"),
            SortKey::Int(key) => write!(f, "{id}.i{key}"),
            SortKey::Float(key) => write!(f, "{id}.f{:x}", key.to_bits()),
            SortKey::Text(key) => write!(f, "{id}.t{}", URL_SAFE_NO_PAD.encode(key)),
        }
    }
}

impl FromStr for AnimalCursor {
    type Err = Box<dyn std::error::Error>;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (id, key) = text.split_once('.').unwrap_or((text, ""));
        let key = match key.split_at_checked(1) {
            _ if key.is_empty() => SortKey::None,
            Some(("i", key)) => SortKey::Int(key.parse()?),
            Some(("f", key)) => SortKey::Float(f64::from_bits(u64::from_str_radix(key, 16)?)),
            Some(("t", key)) => SortKey::Text(String::from_utf8(URL_SAFE_NO_PAD.decode(key)?)?),
            _ => return Err("an unknown kind of key".into()),
        };
        Ok(Self { key, id: id.parse()? })
    }
}

impl Session {
    pub(super) async fn with_games(&self, stored: Vec<StoredAnimal>) -> Result<Vec<Animal>> {
        let mut animals = Vec::with_capacity(stored.len());
        for animal in stored {
            let game = self.app.game_at(animal.game).await?;
            animals.push(animal.into_animal(&game)?);
        }
        Ok(animals)
    }

    /// Those of the animals that exist and that the caller may see.
    pub async fn animals_with_ids(&self, ids: &[Uuid]) -> Result<Vec<Animal>> {
        let stored = self.app.store.read().await?.animals(self.reader(), ids).await?;
        self.with_games(stored).await
    }

    pub async fn animal_tagged(&self, stable: &StableView, tag: &str) -> Result<Option<Animal>> {
        let Ok(tag) = names::clean(tag) else { return Ok(None) };
        let stored =
            self.app.store.read().await?.animals_tagged(self.reader(), stable.stable.id, &[tag]).await?;
        Ok(self.with_games(stored).await?.pop())
    }

    /// Finds an animal by its id, or as `stable/tag`.
    pub async fn animal(&self, reference: &str) -> Result<Option<Animal>> {
        if let Some(id) = parse_id(reference) {
            return Ok(self.animals_with_ids(&[id]).await?.pop());
        }
        let Some((stable, tag)) = reference.split_once('/') else { return Ok(None) };
        let Some(stable) = self.stable(stable).await? else { return Ok(None) };
        self.animal_tagged(&stable, tag).await
    }

    /// The animal's id, and the animal with its ancestors within so many generations.
    pub async fn family(&self, reference: &str, generations: u32) -> Result<Option<(Uuid, Vec<Animal>)>> {
        let id = match parse_id(reference) {
            None => self.animal(reference).await?.map(|animal| animal.id),
            id => id,
        };
        let Some(id) = id else { return Ok(None) };
        let turn = self.list_turn().await;
        let stored = self.app.store.read().await?.family(self.reader(), id, generations).await?;
        drop(turn);
        Ok(Some((id, self.with_games(stored).await?)))
    }

    /// Refuses an unknown animal, as the input's `field`.
    pub async fn existing_animal(&self, reference: &str, field: &str) -> Result<Animal> {
        let unknown =
            || Error::user(Code::NotFound, [field], format!("you have no animal {}", quote(reference)));
        self.animal(reference).await?.ok_or_else(unknown)
    }

    /// `order` says by what, and whether it descends. Ties are in the order in which they were recorded.
    pub async fn animals(
        &self,
        stable: &StableView,
        filter: &AnimalFilter,
        order: (AnimalOrder, bool),
        window: Window<AnimalCursor>,
    ) -> Result<Page<(AnimalCursor, Animal)>> {
        let mut mistakes = Mistakes::default();
        mistakes.share("minInbreeding", filter.inbreeding[0]);
        mistakes.share("maxInbreeding", filter.inbreeding[1]);
        if let Some(part) = filter.name.as_ref().filter(|part| !part.trim().is_empty()) {
            mistakes.text("name", part);
        }
        if !window.after.iter().chain(&window.before).all(|cursor| order.0.fits(cursor)) {
            mistakes.note(Code::Invalid, "orderBy", "the cursor is of a list in another order");
        }
        mistakes.check()?;
        let _turn = self.list_turn().await;
        let mut page =
            self.app.store.read().await?.animal_page(stable.stable.id, filter, order, window).await?;
        let animals =
            self.animals_with_ids(&Vec::from_iter(page.items.iter().map(|cursor| cursor.id))).await?;
        let mut animals: HashMap<Uuid, Animal> =
            animals.into_iter().map(|animal| (animal.id, animal)).collect();
        let cursors = std::mem::take(&mut page.items).into_iter();
        Ok(page
            .with_items(cursors.filter_map(|it| animals.remove(&it.id).map(|animal| (it, animal))).collect()))
    }

    pub async fn births_with_ids(&self, ids: &[Uuid]) -> Result<Vec<Birth>> {
        Ok(self.app.store.read().await?.births(self.reader(), ids).await?)
    }

    /// Oldest first.
    pub async fn births(&self, stable: &StableView, window: Window<Uuid>) -> Result<Page<Birth>> {
        let _turn = self.list_turn().await;
        let page = self.app.store.read().await?.birth_ids(stable.stable.id, window).await?;
        let births = self.births_with_ids(&page.items).await?;
        Ok(page.with_items(births))
    }

    pub async fn offspring(&self, births: &[Uuid]) -> Result<Vec<Animal>> {
        let stored = self.app.store.read().await?.offspring(self.reader(), births).await?;
        self.with_games(stored).await
    }
}
