//! Turns the pages of a stable's feed into rows of a mirror, and checks each like any other input.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use indexmap::IndexMap;
use uuid::Uuid;

use super::stable_records::{Header, Sent, SentAnimal, SentPlan, SentRow};
use super::{FeedPage, parse, unsound};
use crate::app::error::Mistakes;
use crate::app::{Code, Error, PlanQuery, Result, StableView, limits};
use crate::domain::formats::saved_plan;
use crate::domain::game::caste_check::MAX_LITTER;
use crate::domain::game_records::{Key, Records};
use crate::domain::ids::{AnimalId, BirthId, BroodId, RecordId, SavedPlanId};
use crate::domain::names::quote;
use crate::domain::stable::{
    Animal, Birth, Brood, BroodState, Event, Facet, Life, Origin, Parents, Removable, Traits,
};
use crate::store::{Position, StoredPlan};

/// Far beyond any day that the rules can give, and far from overflowing.
const DAYS: RangeInclusive<i64> = -(1 << 50)..=1 << 50;

/// Finds this instance's ids for a sender's.
#[derive(Default)]
pub(super) struct Glossary {
    ids: HashSet<RecordId>,
    by_key: HashMap<Key, RecordId>,
    pub keys: BTreeMap<RecordId, Key>,
}

impl Glossary {
    pub fn new(view: &StableView) -> Self {
        let by_key: HashMap<Key, RecordId> = Records::of_game(&view.game)
            .iter()
            .flat_map(Records::ids)
            .map(|(key, id)| (key.clone(), id))
            .collect();
        Self { ids: by_key.values().copied().collect(), by_key, keys: BTreeMap::new() }
    }

    pub fn local(&self, id: RecordId) -> Option<RecordId> {
        self.ids.get(&id).or_else(|| self.by_key.get(self.keys.get(&id)?)).copied()
    }

    fn find<T>(&self, id: RecordId, find: impl Fn(RecordId) -> Option<T>) -> Result<T> {
        self.local(id).and_then(find).ok_or_else(|| match self.keys.get(&id) {
            Some(key) => Error::user(
                Code::NotFound,
                ["page"],
                format!("the game here lacks the {}; sync the game first", quote(key)),
            ),
            None => unsound(format!("{id} is no record of the game")),
        })
    }
}

/// The latest version of each row that the pages hold.
pub(super) struct Batch {
    view: StableView,
    glossary: Glossary,
    /// The revisions that a row may have.
    span: RangeInclusive<i64>,
    pub revisions: Vec<Position>,
    pub animals: IndexMap<AnimalId, Animal>,
    pub births: IndexMap<BirthId, Birth>,
    pub broods: IndexMap<BroodId, (i64, Brood)>,
    pub events: Vec<(i64, Event)>,
    pub plans: IndexMap<SavedPlanId, StoredPlan>,
    pub removed: IndexMap<Uuid, (i64, Removable)>,
}

fn require(is_sound: bool, id: impl std::fmt::Display, what: &str) -> Result<()> {
    if is_sound { Ok(()) } else { Err(unsound(format!("in {id}, {what}"))) }
}

fn is_life(life: &Life) -> bool {
    let in_scale =
        |values: &[i8]| Facet::ALL.iter().zip(values).all(|(facet, value)| facet.scale().contains(value));
    [life.birth_day, life.death_day, life.ready_day].iter().flatten().all(|day| DAYS.contains(day))
        && life.personality.is_none_or(|values| in_scale(&values))
}

impl Batch {
    pub fn new(view: StableView, glossary: Glossary, span: RangeInclusive<i64>) -> Self {
        Self {
            view,
            glossary,
            span,
            revisions: Vec::new(),
            animals: IndexMap::new(),
            births: IndexMap::new(),
            broods: IndexMap::new(),
            events: Vec::new(),
            plans: IndexMap::new(),
            removed: IndexMap::new(),
        }
    }

    fn animal(&self, revision: i64, id: AnimalId, sent: SentAnimal) -> Result<Animal> {
        let game = &self.view.game;
        let mut mistakes = Mistakes::default();
        let species = self.glossary.find(sent.species, |id| game.species_with_id(id))?;
        let [known, inherited] =
            [("skills", &sent.skills[0]), ("inheritedSkills", &sent.skills[1])].map(|(field, ids)| {
                let ids = mistakes.at_most(field, ids, limits::LIST_ITEMS).iter();
                ids.map(|&id| self.glossary.find(id, |id| game.skill_with_id(id))).collect::<Result<Vec<_>>>()
            });
        let traits = Traits {
            species,
            sex: sent.sex,
            caste: sent.caste.and_then(|name| game.book.caste_named(species, sent.sex, &name)),
            level: mistakes.number("level", sent.level.into(), 1..=u8::MAX).unwrap_or(1),
            plus: sent.plus,
            stats: sent.stats,
            known_skills: known?,
            inherited_skills: inherited?,
            parent_species: None,
        };
        let inbreeding = sent.inbreeding.parse().unwrap_or(f64::NAN);
        mistakes.share("inbreeding", Some(inbreeding));
        let enclosure = sent.life.enclosure.as_ref().and_then(|name| mistakes.text("enclosure", name));
        let mut animal = Animal {
            id,
            name: sent.name.and_then(|name| mistakes.text("name", &name)),
            status: sent.status,
            parents: Parents { sire: sent.parents[0], dam: sent.parents[1] },
            inbreeding,
            born: sent.born.and_then(|born| mistakes.born(&born)),
            birth: sent.birth,
            origin: sent.origin.map(|(animal, note)| Box::new(Origin { animal, note })),
            life: Life { enclosure, ..sent.life },
            revision,
            ..self.view.new_animal(mistakes.text("tag", &sent.tag).unwrap_or_default(), traits)
        };
        mistakes.attributes(&mut animal, &sent.attributes);
        let note = animal.origin.as_ref().map_or("", |origin| &origin.note);
        require(
            note.chars().count() <= limits::ATTRIBUTE_CHARS && !note.contains('\0'),
            id,
            "the origin is no plain text",
        )?;
        require(is_life(&animal.life), id, "a day or a facet is out of range")?;
        mistakes.messages().next().map_or(Ok(animal), |message| Err(unsound(format!("in {id}, {message}"))))
    }

    fn birth(&self, revision: i64, id: BirthId, mut birth: Birth) -> Result<Birth> {
        require(birth.day.is_none_or(|day| DAYS.contains(&day)), id, "the day is out of range")?;
        let rule = birth.rule.and_then(|rule| self.glossary.local(rule));
        let rule = rule.filter(|&rule| self.view.game.rule_with_id(rule).is_some());
        if let Some(changes) = &mut birth.changes {
            require(
                changes.caught.len() + changes.trained.len() <= 2,
                id,
                "more than two parents have changed",
            )?;
            for training in &mut changes.trained {
                for attainment in [&mut training.before, &mut training.after] {
                    let is_in_range = attainment.level >= 1 && attainment.skills.len() <= limits::LIST_ITEMS;
                    require(is_in_range, id, "a parent's level or number of skills is out of range")?;
                    let skills = attainment.skills.iter().filter_map(|&skill| self.glossary.local(skill));
                    attainment.skills = skills.collect();
                }
            }
        }
        Ok(Birth { id, stable: self.view.stable.id, rule, revision, ..birth })
    }

    fn brood(&self, id: BroodId, brood: Brood) -> Result<Brood> {
        let game = &self.view.game;
        let species = brood
            .species
            .map(|sent_id| self.glossary.find(sent_id, |id| game.species_with_id(id).map(|_| id)))
            .transpose()?;
        let days = [brood.start_day, brood.due_day].into_iter().chain(brood.laying_day);
        require(
            brood.size <= MAX_LITTER && days.into_iter().all(|day| DAYS.contains(&day)),
            id,
            "a size or a day is out of range",
        )?;
        let is_conceived = matches!(brood.state, BroodState::Carried | BroodState::Laid);
        require(species.is_some() || !is_conceived, id, "a conceived brood has no species")?;
        Ok(Brood { id, stable: self.view.stable.id, species, ..brood })
    }

    fn plan(&self, revision: i64, id: SavedPlanId, sent: SentPlan) -> Result<StoredPlan> {
        let SentPlan { name, query, plan, planned_revision } = sent;
        let local = |text: &str| match text.parse().ok().filter(|id| self.glossary.keys.contains_key(id)) {
            Some(id) => self.glossary.local(id).unwrap_or(id).to_string(),
            None => text.to_owned(),
        };
        let plan = Vec::from_iter(plan.split('"').map(local)).join("\"");
        let name = crate::domain::names::clean(&name)
            .map_err(|reason| unsound(format!("in {id}, the name {reason}")))?;
        parse::<PlanQuery>("a saved plan's request", &query)?;
        let lacking = || {
            Error::user(
                Code::NotFound,
                ["page"],
                format!(
                    "the saved plan {} cannot be read with the game here; sync the game first",
                    quote(name)
                ),
            )
        };
        require(
            saved_plan::read(&self.view.game, &plan).ok_or_else(lacking)?.is_well_formed(),
            id,
            "the plan is no tree",
        )?;
        Ok(StoredPlan {
            id,
            stable: self.view.stable.id,
            name: name.into(),
            query,
            plan,
            planned_revision,
            revision,
        })
    }

    pub fn add(&mut self, page: &FeedPage) -> Result<()> {
        self.glossary.keys = parse::<Header>("the header", &page.header)?.keys;
        for record in &page.records {
            let Sent { revision, id, row } = parse("a record", record)?;
            require(self.span.contains(&revision), id, "the revision is not among those that are new")?;
            match row {
                SentRow::Revision => self.revisions.push((revision, id)),
                SentRow::Animal(sent) => {
                    _ = self.animals.insert(id.into(), self.animal(revision, id.into(), *sent)?)
                }
                SentRow::Birth(birth) => {
                    _ = self.births.insert(id.into(), self.birth(revision, id.into(), birth)?)
                }
                SentRow::Brood(brood) => {
                    _ = self.broods.insert(id.into(), (revision, self.brood(id.into(), brood)?))
                }
                SentRow::Event(event) => {
                    require(DAYS.contains(&event.day), id, "the day is out of range")?;
                    self.events.push((revision, Event { id: id.into(), ..event }));
                }
                SentRow::Plan(sent) => {
                    _ = self.plans.insert(id.into(), self.plan(revision, id.into(), sent)?)
                }
                SentRow::Removed(kind) => _ = self.removed.insert(id, (revision, kind)),
            }
        }
        Ok(())
    }

    /// Drops what was removed after an earlier page had brought it.
    pub fn settle(&mut self) {
        let removed = &self.removed;
        self.animals.retain(|id, _| !removed.contains_key(&id.uuid()));
        self.births.retain(|id, _| !removed.contains_key(&id.uuid()));
        self.plans.retain(|id, _| !removed.contains_key(&id.uuid()));
        self.events.retain(|(_, event)| !removed.contains_key(&event.animal.uuid()));
    }
}
