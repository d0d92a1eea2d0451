//! Reading animals and their births. Each read takes many ids at once.

pub mod add;
pub mod edits;
pub mod life_input;
pub(super) mod parent_species;
mod remove;
mod search;

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::error::Mistakes;
use super::{
    AnimalCursor, AnimalFilter, AnimalOrder, AnimalRef, Code, Error, Page, Result, SortKey, StableView,
    Window, subject,
};
use crate::domain::ids::{AnimalId, BirthId};
use crate::domain::names::{self, quote};
use crate::domain::stable::Animal;
use crate::store::{Reader, StoredAnimal};

subject! {
    /// What the caller does with individual animals.
    Session::animals() -> Animals
}

/// How much of an animal to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Whole,
    /// Attributes can be a megabyte for each animal. Such an animal is only for showing, never for saving.
    WithoutAttributes,
}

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

impl Mistakes {
    pub(super) fn filter(&mut self, filter: &AnimalFilter) {
        self.share("minInbreeding", filter.inbreeding[0]);
        self.share("maxInbreeding", filter.inbreeding[1]);
        for (field, part) in [("name", &filter.name), ("search", &filter.search)] {
            if let Some(part) = part.as_ref().filter(|part| !part.trim().is_empty()) {
                self.text(field, part);
            }
        }
    }
}

impl Animals<'_> {
    pub(super) async fn with_games(&self, stored: Vec<StoredAnimal>) -> Result<Vec<Animal>> {
        let mut animals = Vec::with_capacity(stored.len());
        for animal in stored {
            let game = self.app.game_at(animal.game).await?;
            animals.push(animal.into_animal(&game)?);
        }
        Ok(animals)
    }

    async fn db(&self, detail: Detail) -> Result<Reader> {
        let db = self.store().read().await?;
        Ok(if detail == Detail::Whole { db.with_attributes() } else { db })
    }

    /// Those of the animals that exist and that the caller may see.
    pub async fn read(&self, ids: &[AnimalId], detail: Detail) -> Result<Vec<Animal>> {
        let stored = self.db(detail).await?.animals(self.reader(), ids).await?;
        self.with_games(stored).await
    }

    pub async fn read_tagged(
        &self,
        stable: &StableView,
        tag: &str,
        detail: Detail,
    ) -> Result<Option<Animal>> {
        let Ok(tag) = names::clean(tag) else { return Ok(None) };
        // Pages write a tag with a `#` before it, and people copy that.
        let tags = Vec::from_iter([tag].into_iter().chain(tag.strip_prefix('#')));
        let stored = self.db(detail).await?.animals_tagged(self.reader(), stable.stable.id, &tags).await?;
        Ok(self.with_games(stored).await?.into_iter().min_by_key(|animal| animal.tag != tag))
    }

    pub async fn look_up(&self, reference: AnimalRef<'_>, detail: Detail) -> Result<Option<Animal>> {
        match reference {
            AnimalRef::Id(id) => Ok(self.read(&[id], detail).await?.pop()),
            AnimalRef::Tagged(stable, tag) => match self.stables().find(stable).await? {
                Some(stable) => self.read_tagged(&stable, tag, detail).await,
                None => Ok(None),
            },
            AnimalRef::Tag(_) => Ok(None),
        }
    }

    pub async fn with_ids(&self, ids: &[AnimalId]) -> Result<Vec<Animal>> {
        self.read(ids, Detail::Whole).await
    }

    pub async fn tagged(&self, stable: &StableView, tag: &str) -> Result<Option<Animal>> {
        self.read_tagged(stable, tag, Detail::Whole).await
    }

    pub async fn find(&self, reference: AnimalRef<'_>) -> Result<Option<Animal>> {
        self.look_up(reference, Detail::Whole).await
    }

    /// How many bytes the attributes of each animal take. The caller has read the animals.
    pub async fn attribute_sizes(&self, ids: &[AnimalId]) -> Result<Vec<(AnimalId, usize)>> {
        Ok(self.store().read().await?.attribute_sizes(ids).await?)
    }

    /// Their names and values, for animals that were read without them.
    pub async fn attributes(&self, ids: &[AnimalId]) -> Result<Vec<(AnimalId, Vec<(String, String)>)>> {
        Ok(self.store().read().await?.attributes(self.reader(), ids).await?)
    }

    /// The animal's id, and the animal with its ancestors within so many generations, all without attributes.
    pub async fn family(
        &self,
        reference: AnimalRef<'_>,
        generations: u32,
    ) -> Result<Option<(AnimalId, Vec<Animal>)>> {
        let id = match reference {
            AnimalRef::Id(id) => Some(id),
            _ => self.look_up(reference, Detail::WithoutAttributes).await?.map(|animal| animal.id),
        };
        let Some(id) = id else { return Ok(None) };
        let turn = self.list_turn().await;
        let stored = self.store().read().await?.family(self.reader(), id, generations).await?;
        drop(turn);
        Ok(Some((id, self.with_games(stored).await?)))
    }

    /// Refuses an unknown animal, as the input's `field`.
    pub async fn existing(&self, reference: AnimalRef<'_>, field: &str) -> Result<Animal> {
        let unknown = || {
            Error::user(
                Code::NotFound,
                [field],
                format!("you have no animal {}", quote(&reference.to_string())),
            )
        };
        self.find(reference).await?.ok_or_else(unknown)
    }

    /// The animals have no attributes. `order` says by what they are sorted, and whether it descends. Ties are in the order in which they were recorded.
    pub async fn list(
        &self,
        stable: &StableView,
        filter: &AnimalFilter,
        order: (AnimalOrder, bool),
        window: Window<AnimalCursor>,
    ) -> Result<Page<(AnimalCursor, Animal)>> {
        let mut mistakes = Mistakes::default();
        mistakes.filter(filter);
        if !window.after.iter().chain(&window.before).all(|cursor| order.0.fits(cursor)) {
            mistakes.note(Code::Invalid, "orderBy", "the cursor is of a list in another order");
        }
        mistakes.check()?;
        let _turn = self.list_turn().await;
        let mut page =
            self.store().read().await?.animal_page(stable.stable.id, filter, order, window).await?;
        let ids = Vec::from_iter(page.items.iter().map(|cursor| cursor.id));
        let animals = self.read(&ids, Detail::WithoutAttributes).await?;
        let mut animals: HashMap<AnimalId, Animal> =
            animals.into_iter().map(|animal| (animal.id, animal)).collect();
        let cursors = std::mem::take(&mut page.items).into_iter();
        Ok(page.with_items(
            cursors.filter_map(|cursor| animals.remove(&cursor.id).map(|animal| (cursor, animal))).collect(),
        ))
    }

    /// Lets the rules see the species of these animals' parents, in a game that has recipes of grandparents.
    pub async fn with_parent_species(&self, mut animals: Vec<Animal>) -> Result<Vec<Animal>> {
        if animals.iter().any(|animal| animal.game.book.asks_for_grandparents()) {
            parent_species::note_parent_species(
                &mut self.store().read().await?,
                animals.iter_mut().collect(),
            )
            .await?;
        }
        Ok(animals)
    }

    /// The young of some births, without attributes.
    pub async fn offspring(&self, births: &[BirthId]) -> Result<Vec<Animal>> {
        let stored = self.store().read().await?.offspring(self.reader(), births).await?;
        self.with_games(stored).await
    }
}
