//! The JSON in which a saved plan is stored.
//!
//! It refers to a game's records by id, so it outlasts edits to the game. Fields may be added, with
//! a default; none may change its meaning.
//!
//! The record of the plan's progress is part of the same text. Every release stores and sends that text as it
//! is, so the record survives a mirror that runs a release which does not know of it.

use serde::{Deserialize, Serialize};

use crate::domain::game::{EditionIx, Game, HabitatIx, Sighting, SkillIx, is_default};
use crate::domain::ids::{AnimalId, RecordId};
use crate::domain::planner::effort::Work;
use crate::domain::planner::eggs::Hatching;
use crate::domain::planner::means::Offer;
use crate::domain::planner::{FurtherResult, Lesson, Monster, Objective, Plan, Record, Source, Step};
use crate::domain::stable::Sex;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPlan {
    monsters: Vec<StoredMonster>,
    steps: Vec<StoredStep>,
    curriculum: Vec<RecordId>,
    cost: u64,
    /// By steps. It is 0 for a plan by effort, which has `effort_bound`.
    lower_bound: u64,
    assumptions: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    effort: Option<f64>,
    /// Only a plan by effort has one.
    #[serde(default, skip_serializing_if = "is_default")]
    effort_bound: Option<f64>,
    /// Each further result, with its curriculum.
    #[serde(default, skip_serializing_if = "is_default")]
    also: Vec<(usize, Vec<RecordId>)>,
    #[serde(default, skip_serializing_if = "is_default")]
    progress: Record,
    #[serde(default, skip_serializing_if = "is_default")]
    hatching: Option<Hatching>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredMonster {
    species: RecordId,
    source: StoredSource,
    sex: Option<Sex>,
    plus: u8,
    level: Option<u8>,
    /// A skill, and whether it is known already.
    lessons: Vec<(RecordId, bool)>,
    #[serde(default, skip_serializing_if = "is_default")]
    offer: Option<Offer>,
    #[serde(default, skip_serializing_if = "is_default")]
    work: Work,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredSource {
    Owned {
        id: AnimalId,
        label: String,
        level: u8,
    },
    /// Habitats, each with its edition.
    Wild(Vec<(RecordId, Option<RecordId>)>),
    Bred,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredStep {
    base: usize,
    mate: usize,
    offspring: usize,
    link: bool,
    min_plus: u8,
    max_plus: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    min_child_plus: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    max_child_plus: Option<u8>,
}

pub fn write(game: &Game, plan: &Plan) -> String {
    let place = |at: &Sighting| {
        (game.ids.habitats[at.habitat.get()], at.edition.map(|edition| game.ids.editions[edition.get()]))
    };
    let monsters = plan.monsters.iter().map(|monster| StoredMonster {
        species: game.species_id(monster.species),
        source: match monster.source.clone() {
            Source::Owned { id, label, level } => StoredSource::Owned { id, label, level },
            Source::Wild { places } => StoredSource::Wild(places.iter().map(place).collect()),
            Source::Bred => StoredSource::Bred,
        },
        sex: monster.sex,
        plus: monster.plus,
        level: monster.level,
        lessons: monster.lessons.iter().map(|lesson| (game.skill_id(lesson.skill), lesson.known)).collect(),
        offer: monster.offer.clone(),
        work: monster.work.clone(),
    });
    let steps = plan.steps.iter().map(
        |&Step { base, mate, offspring, link, min_plus, max_plus, min_child_plus, max_child_plus }| {
            StoredStep { base, mate, offspring, link, min_plus, max_plus, min_child_plus, max_child_plus }
        },
    );
    let skill_ids = |skills: &[SkillIx]| skills.iter().map(|&skill| game.skill_id(skill)).collect();
    let effort_bound = (plan.objective == Objective::Effort).then_some(plan.lower_bound);
    serde_json::json!(StoredPlan {
        monsters: monsters.collect(),
        steps: steps.collect(),
        curriculum: skill_ids(&plan.curriculum),
        cost: plan.cost,
        lower_bound: if effort_bound.is_some() { 0 } else { plan.lower_bound as u64 },
        effort: plan.effort,
        effort_bound,
        also: plan.also.iter().map(|also| (also.monster, skill_ids(&also.curriculum))).collect(),
        assumptions: plan.assumptions.clone(),
        progress: Record::default(),
        hatching: plan.hatching.clone(),
    })
    .to_string()
}

/// The text of a plan with another record of its progress.
pub fn with_record(text: &str, record: Record) -> Option<String> {
    let stored: StoredPlan = serde_json::from_str(text).ok()?;
    Some(serde_json::json!(StoredPlan { progress: record, ..stored }).to_string())
}

/// Gives `None` for text that [`write`] did not produce for this game.
pub fn read(game: &Game, text: &str) -> Option<Plan> {
    read_with_record(game, text).map(|(plan, _)| plan)
}

pub fn read_with_record(game: &Game, text: &str) -> Option<(Plan, Record)> {
    let stored: StoredPlan = serde_json::from_str(text).ok()?;
    let is_ordered = |step: &StoredStep| {
        step.base.max(step.mate) < step.offspring && step.offspring < stored.monsters.len()
    };
    let has_stray_record = stored.progress.steps.keys().any(|&step| step >= stored.steps.len());
    let has_stray_result = stored.also.iter().any(|&(monster, _)| monster >= stored.monsters.len());
    let has_stray_odds = stored
        .hatching
        .as_ref()
        .is_some_and(|hatching| !hatching.fits(stored.monsters.len(), stored.steps.len()));
    if stored.monsters.is_empty()
        || has_stray_odds
        || has_stray_result
        || !stored.steps.iter().all(is_ordered)
        || has_stray_record
    {
        return None;
    }
    let steps = stored.steps.iter().map(
        |&StoredStep { base, mate, offspring, link, min_plus, max_plus, min_child_plus, max_child_plus }| {
            Step { base, mate, offspring, link, min_plus, max_plus, min_child_plus, max_child_plus }
        },
    );
    let skills = |ids: &[RecordId]| ids.iter().map(|&id| game.skill_with_id(id)).collect::<Option<Vec<_>>>();
    let further = |(monster, ids): &(usize, Vec<RecordId>)| {
        Some(FurtherResult { monster: *monster, curriculum: skills(ids)? })
    };
    let plan = Plan {
        steps: steps.collect(),
        monsters: stored
            .monsters
            .into_iter()
            .map(|monster| read_monster(game, monster))
            .collect::<Option<_>>()?,
        curriculum: skills(&stored.curriculum)?,
        also: stored.also.iter().map(further).collect::<Option<_>>()?,
        objective: if stored.effort_bound.is_some() { Objective::Effort } else { Objective::Steps },
        cost: stored.cost,
        effort: stored.effort,
        lower_bound: stored.effort_bound.unwrap_or(stored.lower_bound as f64),
        expectation: None,
        hatching: stored.hatching,
        warnings: Vec::new(),
        terms: Default::default(),
        assumptions: stored.assumptions,
    };
    Some((plan, stored.progress))
}

fn read_monster(game: &Game, stored: StoredMonster) -> Option<Monster> {
    // A habitat or an edition that the game has dropped since is left out.
    let place = |&(habitat, edition): &(RecordId, Option<RecordId>)| {
        let habitat: HabitatIx = game.habitat_with_id(habitat)?;
        let edition: Option<EditionIx> =
            edition.map_or(Some(None), |id| game.edition_with_id(id).map(Some))?;
        Some(Sighting { habitat, edition })
    };
    let lesson = |&(id, known): &(RecordId, bool)| Some(Lesson { skill: game.skill_with_id(id)?, known });
    Some(Monster {
        species: game.species_with_id(stored.species)?,
        source: match stored.source {
            StoredSource::Owned { id, label, level } => Source::Owned { id, label, level },
            StoredSource::Wild(places) => Source::Wild { places: places.iter().filter_map(place).collect() },
            StoredSource::Bred => Source::Bred,
        },
        sex: stored.sex,
        plus: stored.plus,
        level: stored.level,
        lessons: stored.lessons.iter().map(lesson).collect::<Option<_>>()?,
        offer: stored.offer,
        work: stored.work,
    })
}
