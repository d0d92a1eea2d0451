//! Keeps a copy of a stable that is written elsewhere, and moves the place where it is written.
//!
//! A mirror has its home's ids and revisions, so it can serve the same feed, and become the home.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use super::mirror_checks::{Batch, Glossary};
use super::stable_feed::head_of;
use super::stable_records::Header;
use super::staging::Arrival;
use super::{Cursor, FeedPage, overtaken, parse, unsound};
use crate::app::stables::parse_id;
use crate::app::write::StableWrite;
use crate::app::{Code, Error, Result, Session, StableView, compute, limits};
use crate::breeding::may_be_parent;
use crate::model::names::{self, quote};
use crate::model::{Animal, ParentRole, Stable};
use crate::pedigree;

/// Far beyond real use, and far from overflowing.
const MAX_COUNTER: i64 = 1 << 53;

/// How this instance stands to a stable that is to be sent to it.
pub struct StablePosition {
    /// From where it needs the feed.
    pub cursor: Option<String>,
    pub is_home: bool,
}

pub struct Mirrored {
    pub stable: StableView,
    /// How many rows were added, changed or removed.
    pub rows: usize,
}

fn subject(stable: Uuid) -> String {
    format!("stable {stable}")
}

fn written_here(stable: &Stable) -> Error {
    Error::user(
        Code::Conflict,
        [],
        format!("the stable {} is written here, so no copy may replace it", quote(&stable.name)),
    )
}

impl StableWrite {
    /// Takes on the settings in a feed's last header. The name is the home's, unless the owner has given that
    /// to another stable.
    async fn follow(&mut self, header: &Header) -> Result<Glossary> {
        let instance = self.db.instance().await?;
        let name = names::clean(&header.name).ok().filter(|name| parse_id(name).is_none());
        let name = name.ok_or_else(|| unsound("the stable's name is no name"))?;
        if !(0..=limits::LAST_DAY).contains(&header.day)
            || !(0..MAX_COUNTER).contains(&header.last_generated_tag)
            || header.population_limit > limits::POPULATION_LIMIT
        {
            return Err(unsound("the stable's day, last tag or population limit is out of range"));
        }
        for number in 1.. {
            let offer = if number == 1 { name.into() } else { format!("{name:.90} ({number})") };
            if self
                .db
                .stable_named(self.stable.account, &offer)
                .await?
                .is_none_or(|(it, _)| it.id == self.stable.id)
            {
                self.stable.name = offer;
                break;
            }
        }
        let mut glossary = Glossary::new(&self.view());
        glossary.keys.clone_from(&header.keys);
        let habitats = |ids: &Vec<Uuid>| {
            let here: HashSet<Uuid> = ids.iter().filter_map(|&id| glossary.local(id)).collect();
            self.game.ids.habitats.iter().copied().filter(|id| here.contains(id)).collect()
        };
        self.stable = Stable {
            home: Some(header.home).filter(|&home| home != instance),
            day: header.day,
            population_limit: header.population_limit,
            last_generated_tag: header.last_generated_tag,
            edition: header
                .edition
                .and_then(|id| glossary.local(id))
                .filter(|&id| self.game.edition_with_id(id).is_some()),
            habitats: header.habitats.as_ref().map(habitats),
            ..self.stable.clone()
        };
        if !self.db.save_stable(&self.stable).await? {
            return Err(overtaken());
        }
        self.db.save_clock(&self.stable).await?;
        self.db.save_home(&self.stable).await?;
        let added =
            self.add_species("page", &Vec::from_iter(header.own_species.iter().map(String::as_str))).await?;
        Ok(if added.is_empty() { glossary } else { Glossary::new(&self.view()) })
    }

    /// Refuses parents that are missing or unfit. Gives the positions of those that are among `animals`.
    async fn check_parents(&mut self, animals: &[Animal]) -> Result<Vec<[Option<usize>; 2]>> {
        let positions: HashMap<Uuid, usize> = animals.iter().map(|animal| animal.id).zip(0..).collect();
        let others: HashSet<Uuid> = animals
            .iter()
            .flat_map(|it| it.parents.known())
            .filter(|id| !positions.contains_key(id))
            .collect();
        let others = self.animals(&Vec::from_iter(others)).await?;
        let others: HashMap<Uuid, &Animal> = others.iter().map(|animal| (animal.id, animal)).collect();
        for animal in animals {
            for (role, id) in ParentRole::BOTH
                .into_iter()
                .zip(animal.parents.both())
                .filter_map(|(role, id)| Some((role, id?)))
            {
                let parent = positions.get(&id).map(|&at| &animals[at]).or(others.get(&id).copied());
                // The rules that let a retired species breed are no longer known.
                let book = &self.game.book;
                if !parent.is_some_and(|it| {
                    book[it.traits.species].retired || may_be_parent(book, &it.traits, role)
                }) {
                    return Err(unsound(format!("the {role} of {animal} is missing, or cannot be one")));
                }
            }
        }
        Ok(animals.iter().map(|it| it.parents.both().map(|id| positions.get(&id?).copied())).collect())
    }

    /// The inbreeding of `is_current` animals was read in the same moment as their parents'.
    async fn mirror_animals(
        &mut self,
        mut animals: Vec<Animal>,
        is_new_stable: bool,
        is_current: bool,
    ) -> Result<()> {
        let ids = animals.iter().filter(|_| !is_new_stable).map(|animal| animal.id);
        let stored = self.animals(&Vec::from_iter(ids)).await?;
        let stored: HashMap<Uuid, &Animal> = stored.iter().map(|animal| (animal.id, animal)).collect();
        let has_moved =
            |animal: &&Animal| stored.get(&animal.id).is_some_and(|old| old.parents != animal.parents);
        let moved: Vec<Uuid> = animals.iter().filter(has_moved).map(|animal| animal.id).collect();

        let parents = self.check_parents(&animals).await?;
        // Working it out reads all ancestors, which would make a small pull slow in a large stable.
        let has_loop = match is_current && !is_new_stable && moved.is_empty() {
            true => !pedigree::loops(&parents).is_empty(),
            false => !self.try_inbreeding(&mut animals, &moved).await?.is_empty(),
        };
        if has_loop {
            return Err(unsound("an animal would be its own ancestor"));
        }

        let (changed, new): (Vec<_>, Vec<_>) =
            animals.into_iter().partition(|animal| stored.contains_key(&animal.id));
        // Two may have swapped their tags. No real tag holds a control character.
        let retagged = changed.iter().filter(|animal| stored[&animal.id].tag != animal.tag);
        self.db
            .save_animals(&Vec::from_iter(
                retagged.map(|it| Animal { tag: format!("\u{1}{}", it.id), ..it.clone() }),
            ))
            .await?;
        self.db.save_animals(&changed).await?;
        self.load(&new, |_| ()).await
    }

    async fn mirror(&mut self, batch: Batch, is_new_stable: bool, is_current: bool) -> Result<()> {
        let (id, stable) = (self.stable.id, self.stable.clone());
        let at = |revision| Stable { revision, ..stable.clone() };
        if self
            .db
            .has_any_elsewhere(id, &Vec::from_iter(batch.broods.keys().chain(batch.plans.keys()).copied()))
            .await?
        {
            return Err(inconsistent());
        }
        self.db.add_revisions(id, &batch.revisions).await?;
        for (&row, &(revision, kind)) in &batch.removed {
            self.db.remove(&at(revision), kind, row).await?;
        }
        self.db.add_births(&Vec::from_iter(batch.births.into_values())).await?;
        self.mirror_animals(batch.animals.into_values().collect(), is_new_stable, is_current).await?;

        let mut broods: Vec<_> = batch.broods.into_values().collect();
        broods.sort_by_key(|(revision, _)| *revision);
        let under_way = broods.iter().map(|(_, brood)| brood).filter(|brood| brood.state.is_under_way());
        let named: HashSet<Uuid> = under_way
            .flat_map(|it| [Some(it.mother), it.mate, Some(it.carrier), it.host])
            .flatten()
            .collect();
        if self.animals(&Vec::from_iter(named.iter().copied())).await?.len() < named.len() {
            return Err(unsound("a brood names an animal that the stable lacks"));
        }
        for same in broods.chunk_by(|a, b| a.0 == b.0) {
            self.db.save_broods(&at(same[0].0), &Vec::from_iter(same.iter().map(|it| it.1.clone()))).await?;
        }
        for same in batch.events.chunk_by(|a, b| a.0 == b.0) {
            self.db.add_events(&at(same[0].0), &Vec::from_iter(same.iter().map(|it| it.1.clone()))).await?;
        }
        for plan in batch.plans.values() {
            self.db.save_plan(plan).await?;
        }
        if batch.plans.is_empty() { Ok(()) } else { self.check_plan_count().await }
    }
}

/// It does not say which, because an id that is taken may be in a private stable.
fn inconsistent() -> Error {
    unsound("an id or a tag is taken, or a parent or a birth is missing")
}

impl Session {
    async fn own_copy(&self, stable: Uuid) -> Result<Option<StableView>> {
        self.writer()?;
        Ok(self.stables_with_ids(&[stable]).await?.pop().filter(|view| self.owns(&view.stable)))
    }

    pub async fn stable_position(&self, stable: Uuid) -> Result<StablePosition> {
        let copy = self.own_copy(stable).await?.map(|view| view.stable);
        let mut db = self.app.store.read().await?;
        let cursor = match (db.transfer(self.reader(), &subject(stable)).await?, &copy) {
            (Some(transfer), _) => Some(transfer.cursor),
            (None, Some(copy)) => Some(head_of(&mut db, stable, copy.revision).await?.to_string()),
            (None, None) => None,
        };
        Ok(StablePosition { cursor, is_home: copy.is_some_and(|copy| copy.home.is_none()) })
    }

    /// The slug of the game of the stable that a page is of.
    pub fn game_of_page(&self, page: &FeedPage) -> Result<String> {
        Ok(parse::<Header>("the header", &page.header)?.game)
    }

    /// Takes a page of a stable's feed, and with the last one brings the caller's mirror up to date. Pages
    /// that begin with no cursor create the mirror, or replace it.
    pub async fn receive_stable(
        &self,
        stable: Uuid,
        after: Option<&str>,
        page: &FeedPage,
    ) -> Result<Option<Mirrored>> {
        let (account, copy) = (self.writer()?, self.own_copy(stable).await?);
        let header: Header = parse("the header", &page.header)?;
        match &copy {
            _ if header.id != stable => return Err(unsound("the page is of another stable")),
            Some(view) if view.stable.home.is_none() => return Err(written_here(&view.stable)),
            Some(view) if !page.has_more && after == Some(&page.cursor) => {
                return Ok(Some(Mirrored { stable: view.clone(), rows: 0 }));
            }
            Some(_) => {}
            None => _ = self.existing_game(&header.game).await?,
        }
        let arrival = Arrival { account, subject: subject(stable), after, page };
        let apply = async {
            let applied = self.apply_pages(&arrival, &header, copy.is_some()).await;
            applied.map_err(|error| {
                if matches!(&error, Error::Store(it) if it.is_broken_constraint()) {
                    inconsistent()
                } else {
                    error
                }
            })
        };
        self.receive(&arrival, limits::STAGED_BYTES, apply).await
    }

    async fn apply_pages(&self, arrival: &Arrival<'_>, header: &Header, has_copy: bool) -> Result<Mirrored> {
        let (id, head) = (header.id, arrival.page.cursor.parse::<Cursor>()?);
        let shared_game = self.existing_game(&header.game).await?;
        let mut write = match has_copy {
            true => self.begin_anywhere(id).await?,
            false => self.begin_blank(&header.game).await?,
        };
        let mut pages = arrival.pages(&mut write.db).await?;
        let (is_new, had) = (pages.start.is_none(), write.stable.revision - 1);
        if has_copy && write.stable.home.is_none() {
            return Err(written_here(&write.stable));
        } else if is_new {
            if has_copy {
                write.db.delete_stable(&write.stable).await?;
            }
            if !write.db.make_room_for(id).await? {
                return Err(inconsistent());
            }
            let incarnation = Uuid::new_v4().as_u64_pair().0.cast_signed();
            write.stable = Stable { id, game: shared_game.id, incarnation, ..write.stable };
            write.game = shared_game;
        } else if !has_copy || pages.start != Some(head_of(&mut write.db, id, had).await?.to_string()) {
            return Err(overtaken());
        }
        let span = if is_new { 0 } else { had + 1 }..=head.revision;
        if span.is_empty() || head.revision > MAX_COUNTER {
            return Err(unsound("the stable's revision is not a later one"));
        }

        write.stable.revision = head.revision;
        let glossary = write.follow(header).await?;
        write.db.set_published(id, write.stable.published).await?;
        let mut batch = Batch::new(write.view(), glossary, span);
        while let Some(page) = pages.next(&mut write.db).await? {
            batch = compute::blocking(move || batch.add(&page).map(|()| batch)).await??;
        }
        batch.settle();
        if !batch.revisions.contains(&(head.revision, head.id)) {
            return Err(unsound("the last revision is missing"));
        }
        let rows = batch.animals.len()
            + batch.births.len()
            + batch.broods.len()
            + batch.events.len()
            + batch.plans.len()
            + if is_new { 0 } else { batch.removed.len() };
        write.mirror(batch, is_new, pages.is_single()).await?;
        arrival.finish(&mut write.db).await?;
        let stable = write.view();
        write.db.commit().await?;
        Ok(Mirrored { stable, rows })
    }

    /// Makes a stable a mirror of the instance `to`, which becomes its home when it has this last change.
    pub async fn hand_over(&self, reference: &str, to: &str) -> Result<StableView> {
        let view = self.own_stable(reference).await?;
        let (to, instance) = (parse_id(to), self.instance().await?);
        let to = to
            .filter(|&to| to != instance)
            .ok_or_else(|| Error::user(Code::Invalid, ["to"], "this is not the id of another instance"))?;
        if view.stable.home == Some(to) {
            return Ok(view);
        }
        self.begin(view.stable.id).await?.commit_home(Some(to)).await
    }

    /// Makes a mirror writable, for when its home is lost. What the old home writes can never be merged.
    pub async fn claim(&self, reference: &str) -> Result<StableView> {
        let view = self.own_stable(reference).await?;
        self.begin_anywhere(view.stable.id).await?.commit_home(None).await
    }
}

impl StableWrite {
    async fn commit_home(mut self, home: Option<Uuid>) -> Result<StableView> {
        self.stable.home = home;
        self.db.save_home(&self.stable).await?;
        let view = self.view();
        self.commit().await?;
        Ok(view)
    }
}
