//! A request for a plan as a user writes it, and its checks.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::holdings::Holdings;
use crate::app::error::Mistakes;
use crate::app::{Code, NewAnimal, Result, StableView, limits};
use crate::domain::formats::roster::Wanted;
use crate::domain::game::{Rulebook, SpeciesIx, is_default};
use crate::domain::ids::{AnimalId, StableId};
use crate::domain::names::{fold, quote};
use crate::domain::planner::eggs::MAX_WANTED_SKILLS;
use crate::domain::planner::means::ticked_offers;
use crate::domain::planner::{MAX_SKILL_LINES, Objective, Owned, Plan, Policy, Request, Wish, skill_lines};
use crate::domain::stable::{Animal, Sex};

/// The API's `PlanInput`, field for field. Saved plans store it as JSON.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PlanQuery {
    pub target: String,
    pub game: Option<String>,
    pub stable: Option<String>,
    pub habitats: Option<Vec<String>>,
    pub edition: Option<String>,
    pub plus: Option<i32>,
    pub sex: Option<Sex>,
    pub skills: Vec<String>,
    pub combine: bool,
    /// Ids or tags, as are `require`.
    pub keep: Vec<String>,
    pub require: Vec<String>,
    pub avoid: Vec<String>,
    pub level: Option<i32>,
    pub link: bool,
    pub fresh: bool,
    pub breed_cost: i32,
    pub catch_cost: i32,
    pub count: i32,
    pub time_limit_ms: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub objective: Objective,
    #[serde(skip_serializing_if = "is_default")]
    pub meat: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub also_wanted: Vec<Wanted>,
    #[serde(skip_serializing_if = "is_default")]
    pub max_other_skills: Option<i32>,
    /// The least value of each stat that is wanted, by its name.
    #[serde(skip_serializing_if = "is_default")]
    pub min_stats: BTreeMap<String, i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub boost: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub change_sex: bool,
    /// In place of a stable. Such a plan cannot be saved.
    #[serde(skip)]
    pub animals: Option<Vec<NewAnimal>>,
}

impl Default for PlanQuery {
    fn default() -> Self {
        Self {
            target: String::new(),
            game: None,
            stable: None,
            habitats: None,
            edition: None,
            plus: None,
            sex: None,
            skills: Vec::new(),
            combine: true,
            keep: Vec::new(),
            require: Vec::new(),
            avoid: Vec::new(),
            level: None,
            link: false,
            fresh: false,
            breed_cost: 1,
            catch_cost: 1,
            count: 1,
            time_limit_ms: None,
            objective: Objective::Steps,
            meat: None,
            also_wanted: Vec::new(),
            max_other_skills: None,
            min_stats: BTreeMap::new(),
            boost: false,
            change_sex: false,
            animals: None,
        }
    }
}

/// Whether a reference means an animal: its id, its tag, or `stable/tag`.
pub fn names_animal(reference: &str, stable: &StableView, animal: &Animal) -> bool {
    let is_stable = |name: &str| {
        fold(name) == fold(&stable.stable.name) || StableId::parse(name) == Some(stable.stable.id)
    };
    AnimalId::parse(reference) == Some(animal.id)
        || reference.trim() == animal.tag
        || reference.split_once('/').is_some_and(|(name, tag)| tag.trim() == animal.tag && is_stable(name))
}

impl Mistakes {
    /// `species` is the one that `wanted` names, if the game has it.
    fn wish(&mut self, book: &Rulebook, wanted: &Wanted, species: Option<SpeciesIx>) -> Option<Wish> {
        let plus = self.plus(book, wanted.plus.unwrap_or(0));
        let sex = wanted.sex.filter(|_| book.has_sexes());
        if sex.is_some_and(|sex| sex == Sex::Unknown || sex == Sex::Neuter && !book.has_castes()) {
            self.note(Code::Invalid, "sex", "the target's sex is male or female");
        }
        let skills = self.at_most("skills", &wanted.skills, limits::WANTED_SKILLS);
        let skills = self.find_all("skills", &book.names.skills, skills);
        let most =
            if book.counts_eggs() { MAX_WANTED_SKILLS } else { usize::MAX }.min(book.birth.max_skills.into());
        if !book.has_skill_lines() && !book.has_castes() && skills.len() > most {
            self.note(
                Code::Limit,
                "skills",
                format!(
                    "a plan of this game can ask for at most {}, not {}",
                    book.skill_word().counted(most),
                    skills.len()
                ),
            );
        }
        Some(Wish { species: species?, plus, sex, skills })
    }
}

impl PlanQuery {
    fn first_wanted(&self) -> Wanted {
        Wanted { target: self.target.clone(), plus: self.plus, sex: self.sex, skills: self.skills.clone() }
    }

    /// Those of the query's wishes that have no mistake.
    fn wishes(&self, book: &Rulebook, target: Option<SpeciesIx>, mistakes: &mut Mistakes) -> Vec<Wish> {
        let mut wishes = Vec::from_iter(mistakes.wish(book, &self.first_wanted(), target));
        if book.counts_eggs() && !self.also_wanted.is_empty() {
            mistakes.note(
                Code::Invalid,
                "alsoWanted",
                "a plan that counts eggs has one target; its parents can serve the next plan too",
            );
        } else if book.has_castes() && !self.also_wanted.is_empty() {
            mistakes.note(
                Code::Invalid,
                "alsoWanted",
                "a plan of a natural game has one target; its parents can serve the next plan too",
            );
        }
        for (position, wanted) in
            mistakes.at_most("alsoWanted", &self.also_wanted, limits::ALSO_WANTED).iter().enumerate()
        {
            mistakes.place = vec!["alsoWanted".into(), position.to_string()];
            let species = mistakes.find("target", &book.names.species, &wanted.target);
            wishes.extend(mistakes.wish(book, wanted, species));
        }
        mistakes.place.clear();
        wishes
    }

    /// Checks the objective, and gives the meat score.
    fn checked_meat(&self, book: &Rulebook, mistakes: &mut Mistakes) -> Option<u16> {
        let Some(guide) = book.guide.as_ref().filter(|_| !book.has_castes()) else {
            let lack =
                format!("the game {} does not say where its monsters are met or how they grow", book.name);
            if self.objective == Objective::Effort {
                mistakes.note(
                    Code::Invalid,
                    "objective",
                    format!("{lack}, so its plans can count only steps"),
                );
            }
            return self
                .meat
                .and_then(|_| mistakes.add(Code::Invalid, "meat", format!("{lack}, so meat plays no part")));
        };
        mistakes.number("meat", self.meat?, 0..=guide.facts.catching.most_meat)
    }

    /// `target` stands in for the query's own.
    pub(super) fn check(
        &self,
        book: &Rulebook,
        holdings: &Holdings,
        target: Option<SpeciesIx>,
    ) -> Result<(Request, Duration)> {
        let names = &book.names;
        let birth = &book.birth;
        let stable = holdings.view.as_ref();
        let mut mistakes = Mistakes::default();
        let target = target.or_else(|| mistakes.find("target", &names.species, &self.target));
        let habitats = match &self.habitats {
            Some(habitats) => Some(mistakes.find_all("habitats", &names.habitats, habitats)),
            None => stable.and_then(StableView::habitats),
        };
        let edition = match &self.edition {
            Some(edition) => mistakes.find("edition", &names.editions, edition),
            None => stable.and_then(StableView::edition),
        };
        let wishes = self.wishes(book, target, &mut mistakes);
        let mut request = Request { habitats, edition, ..Request::for_wishes(book, &wishes) };
        if skill_lines(book, &request.all_skills(), self.combine).len() > MAX_SKILL_LINES {
            let message = format!(
                "these skills have more than {MAX_SKILL_LINES} ingredients; ask for fewer, or do not combine"
            );
            mistakes.note(Code::Limit, "skills", message);
        }
        request.avoid = mistakes.find_all("avoid", &names.species, &self.avoid);
        if wishes.iter().any(|wish| request.avoid.contains(&wish.species)) {
            mistakes.note(Code::Invalid, "avoid", "the target cannot be avoided");
        }
        let level =
            self.level.and_then(|level| mistakes.number("level", level, birth.min_level..=birth.max_level));
        request.level = level.unwrap_or(birth.min_level);
        request.combine = self.combine;
        request.link = self.link && book.has_link();
        request.fresh = self.fresh;
        request.breed_cost =
            mistakes.number("breedCost", self.breed_cost, 0..=limits::STEP_COST).unwrap_or(1);
        request.catch_cost =
            mistakes.number("catchCost", self.catch_cost, 0..=limits::STEP_COST).unwrap_or(1);
        request.count = mistakes.number("count", self.count, 1..=limits::PLANS_PER_REQUEST).unwrap_or(1);
        request.objective = self.objective;
        request.meat = self.checked_meat(book, &mut mistakes);
        request.means = holdings.means.clone();
        request.owned = self.owned(stable, &holdings.animals, &mut mistakes);
        request.eggs = self.egg_terms(book, &request.owned, &mut mistakes);
        let partners = stable.map_or(&[][..], |view| &view.stable.playthrough.partners);
        request.owned.extend(ticked_offers(book, request.edition, &holdings.gifts, partners));
        let most_ms = limits::PLAN_TIME.as_millis() as u64;
        let time = self.time_limit_ms.and_then(|ms| mistakes.number("timeLimitMs", ms, 1..=most_ms));
        mistakes.finish(Some((request, time.map_or(limits::USUAL_PLAN_TIME, Duration::from_millis))))
    }

    /// The same query with the stable and its animals named by id, as a saved plan keeps it.
    pub(super) fn naming_ids(&self, stable: Option<&StableView>, request: &Request) -> Self {
        let ids = |policy| {
            request
                .owned
                .iter()
                .filter(|owned| owned.policy == policy)
                .map(|owned| owned.id.to_string())
                .collect()
        };
        Self {
            stable: stable.map(|view| view.stable.id.to_string()),
            keep: ids(Policy::Keep),
            require: ids(Policy::MustUse),
            animals: None,
            ..self.clone()
        }
    }

    /// What a plan that was made for this query must reach, and where its catches may come from now.
    ///
    /// The query was checked when the plan was made. A name that the game has lost since is no mistake, because
    /// the plan itself knows its target, its skills and its habitats by id.
    pub(super) fn goal(&self, stable: &StableView, plan: &Plan) -> Request {
        let book = &stable.game.book;
        let names = &book.names;
        let habitats = self.habitats.as_ref().map(|habitats| {
            let in_plan =
                plan.monsters.iter().flat_map(|monster| monster.places()).map(|place| place.habitat);
            let mut open =
                Vec::from_iter(habitats.iter().filter_map(|name| names.habitats.get(name)).chain(in_plan));
            open.sort();
            open.dedup();
            open
        });
        let wanted = [self.first_wanted()].into_iter().chain(self.also_wanted.iter().cloned());
        let wishes = plan.results().zip(wanted).map(|((result, _), wanted)| Wish {
            species: plan.monsters[result].species,
            plus: wanted.plus.and_then(|plus| plus.try_into().ok()).unwrap_or(0),
            sex: wanted.sex.filter(|_| book.has_sexes()),
            skills: wanted.skills.iter().filter_map(|name| names.skills.get(name)).collect(),
        });
        Request {
            habitats: habitats.or_else(|| stable.habitats()),
            edition: self.edition.as_ref().map_or_else(|| stable.edition(), |name| names.editions.get(name)),
            ..Request::for_wishes(book, &Vec::from_iter(wishes))
        }
    }

    fn owned(&self, stable: Option<&StableView>, animals: &[Animal], mistakes: &mut Mistakes) -> Vec<Owned> {
        let mut owned: Vec<Owned> = animals.iter().map(|animal| Owned::new(animal, Policy::MayUse)).collect();
        for (field, references, policy) in
            [("keep", &self.keep, Policy::Keep), ("require", &self.require, Policy::MustUse)]
        {
            for reference in mistakes.at_most(field, references, limits::LIST_ITEMS) {
                let Some(stable) = stable else {
                    mistakes.note(
                        Code::Invalid,
                        field,
                        "a plan can name animals only if it starts from a stable",
                    );
                    break;
                };
                match animals.iter().position(|animal| names_animal(reference, stable, animal)) {
                    None => {
                        let message = format!("the stable has no active animal {}", quote(reference));
                        mistakes.note(Code::NotFound, field, message);
                    }
                    Some(at) if owned[at].policy == Policy::Keep && policy == Policy::MustUse => {
                        mistakes.note(
                            Code::Invalid,
                            field,
                            format!("{} cannot be both kept and required", animals[at]),
                        );
                    }
                    Some(at) => owned[at].policy = policy,
                }
            }
        }
        owned
    }
}
