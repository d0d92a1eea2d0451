//! A plan: a tree of monsters, and the breeds that join them.

use std::collections::BTreeMap;

use super::effort::Work;
use super::effort::wording::battles;
use super::eggs::Hatching;
use super::litters::{Expectation, StepOdds, TOLERANCE};
use super::means::{Offer, OfferKind};
use super::{Objective, Request, Terms};
use crate::domain::game::{EditionIx, Rulebook, Sighting, SkillIx, SpeciesIx};
use crate::domain::ids::AnimalId;
use crate::domain::names::{counted, list};
use crate::domain::stable::{Sex, Traits};

/// No plan is longer than this.
pub const MAX_STEPS: usize = 1_000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    /// In the order in which they first appear; the last is the result.
    pub monsters: Vec<Monster>,
    /// In the order that holds the fewest monsters at once.
    pub steps: Vec<Step>,
    /// What the result must learn to know the wanted skills, in an order that works.
    pub curriculum: Vec<SkillIx>,
    /// One for each further wish.
    pub also: Vec<FurtherResult>,
    pub objective: Objective,
    /// That of its breeds and catches. It is 0 where that is left to chance, and `expectation` or `hatching` has it.
    pub cost: u64,
    /// Its expected battles. `None` if the game's guide does not say what each of its monsters takes.
    pub effort: Option<f64>,
    /// In the terms of its objective.
    pub lower_bound: f64,
    pub assumptions: Vec<String>,
    /// What a player should know before they begin. A saved plan keeps none, since they go out of date.
    pub warnings: Vec<String>,
    /// It is set in a game with castes.
    pub expectation: Option<Expectation>,
    /// It is set in a game whose plans count eggs.
    pub hatching: Option<Hatching>,
    /// They come from the request, and are not stored with the plan.
    pub terms: Terms,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FurtherResult {
    /// A position in [`Plan::monsters`].
    pub monster: usize,
    /// As [`Plan::curriculum`].
    pub curriculum: Vec<SkillIx>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Monster {
    pub species: SpeciesIx,
    pub source: Source,
    /// `None` where either will do, and in a game without sexes.
    pub sex: Option<Sex>,
    /// Counted with every parent at its breeding level.
    pub plus: u8,
    /// The level at which it breeds; `None` for a result.
    pub level: Option<u8>,
    /// What it must know when it breeds, because its child would not inherit it otherwise.
    pub lessons: Vec<Lesson>,
    /// It is set on a wild monster with no places that the player has ticked a source for.
    pub offer: Option<Offer>,
    pub work: Work,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Owned {
        id: AnimalId,
        label: String,
        level: u8,
    },
    /// With no places, it is to be had by trade or as a gift.
    Wild {
        places: Vec<Sighting>,
    },
    Bred,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lesson {
    pub skill: SkillIx,
    /// An owned animal may know it, or an upgrade of it, already.
    pub known: bool,
}

/// Its monsters are positions in [`Plan::monsters`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    pub base: usize,
    /// The base again, for an asexual birth.
    pub mate: usize,
    pub offspring: usize,
    pub link: bool,
    /// One parent must have at least this plus.
    pub min_plus: u8,
    /// Neither parent may have more than this plus.
    pub max_plus: Option<u8>,
    /// The same limits for the child's plus, before a rule adds to it.
    pub min_child_plus: u8,
    pub max_child_plus: Option<u8>,
}

impl Step {
    /// A step with no link and no limits on plus.
    pub fn new([base, mate]: [usize; 2], offspring: usize) -> Self {
        Self {
            base,
            mate,
            offspring,
            link: false,
            min_plus: 0,
            max_plus: None,
            min_child_plus: 0,
            max_child_plus: None,
        }
    }
    pub fn parents(self) -> [usize; 2] {
        [self.base, self.mate]
    }

    pub fn second_parent(self) -> Option<usize> {
        (self.mate != self.base).then_some(self.mate)
    }
}

/// One line of a plan's shopping list.
#[derive(Debug, Clone, PartialEq)]
pub struct Catch {
    pub species: SpeciesIx,
    pub sex: Option<Sex>,
    pub count: usize,
    pub places: Vec<Sighting>,
    pub offer: Option<Offer>,
}

/// Rounds a number to the two decimals that are shown.
pub fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

/// A share as it is shown, such as `6.25%`.
pub fn percent(share: f64) -> String {
    format!("{}%", rounded(100.0 * share))
}

/// `2.5 eggs`, or `1 egg`.
pub fn eggs_in_words(eggs: f64) -> String {
    format!("{} {}", rounded(eggs), if rounded(eggs) == 1.0 { "egg" } else { "eggs" })
}

/// The editions that have one of `places`; `None` if every edition does.
pub fn only_in(book: &Rulebook, places: &[Sighting]) -> Option<Vec<EditionIx>> {
    let mut editions: Vec<EditionIx> = places.iter().map(|place| place.edition).collect::<Option<_>>()?;
    editions.sort();
    editions.dedup();
    (editions.len() < book.editions.len()).then_some(editions)
}

impl Monster {
    pub fn new(species: SpeciesIx, source: Source, sex: Option<Sex>, plus: u8, level: Option<u8>) -> Self {
        Self { species, source, sex, plus, level, lessons: Vec::new(), offer: None, work: Work::default() }
    }

    /// The animal that a wild monster becomes when it joins the stable. Only an offer comes with a level.
    pub fn on_arrival(&self, book: &Rulebook, sex: Sex) -> Traits {
        let known_skills =
            if book.has_skill_lines() { Vec::new() } else { book[self.species].skills.clone() };
        let plain =
            Traits { plus: self.plus, known_skills, ..Traits::new(self.species, book.stored_sex(sex)) };
        let Some(offer) = self.offer.as_ref().filter(|offer| offer.kind != OfferKind::Key) else {
            return plain;
        };
        let known_skills = offer.skills.iter().filter_map(|name| book.names.skills.get(name)).collect();
        Traits { level: offer.level, known_skills, ..plain }
    }

    /// The level that it must really reach: its breeding level, or the one at which it learns.
    pub fn level_with_lessons(&self, book: &Rulebook) -> Option<u8> {
        let learned = self.lessons.iter().filter(|lesson| !lesson.known);
        Some(learned.map(|lesson| book[lesson.skill].level).fold(self.level?, u8::max))
    }

    /// Whether its egg may hatch as the wrong sex, unless the player has it set.
    pub fn needs_sex_set(&self, book: &Rulebook) -> bool {
        let wrong = self.sex.and_then(Sex::opposite);
        book.has_two_sexes()
            && !book.counts_eggs()
            && (self.source == Source::Bred
                || self.offer.as_ref().is_some_and(|offer| offer.kind == OfferKind::GiftEgg))
            && wrong.is_some_and(|sex| book[self.species].is_born_as(sex))
    }

    pub fn places(&self) -> &[Sighting] {
        match &self.source {
            Source::Wild { places } => places,
            _ => &[],
        }
    }

    pub fn animal(&self) -> Option<AnimalId> {
        match self.source {
            Source::Owned { id, .. } => Some(id),
            _ => None,
        }
    }

    /// The name of the gift that it is.
    pub fn gift(&self) -> Option<&str> {
        let is_gift = |offer: &&Offer| matches!(offer.kind, OfferKind::Gift | OfferKind::GiftEgg);
        Some(&self.offer.as_ref().filter(is_gift)?.name)
    }

    pub fn is_wild(&self) -> bool {
        matches!(self.source, Source::Wild { .. })
    }
}

impl Plan {
    /// Completes a new plan: gives every parent a sex, and works out the cost.
    pub fn settle(&mut self, book: &Rulebook, request: &Request) {
        if book.has_sexes() {
            self.steps.iter().for_each(|&step| assign_sexes(book, &mut self.monsters, step));
        }
        for (result, wish) in self.result_positions().into_iter().zip(request.wishes()) {
            let result = &mut self.monsters[result];
            result.sex = result.sex.or(wish.sex);
            result.level = None;
        }
        self.cost = u64::from(request.breed_cost) * self.steps.len() as u64
            + u64::from(request.catch_cost) * self.catch_count() as u64;
    }

    pub fn catch_count(&self) -> usize {
        self.monsters.iter().filter(|monster| monster.is_wild()).count()
    }

    /// `RainHawk`, or `RainHawk and Yeti`.
    pub fn targets(&self, book: &Rulebook) -> String {
        list(self.results().map(|(result, _)| &book[self.monsters[result].species].name), "and")
    }

    /// `RainHawk: cost 5 (2 breeds, 3 catches)`, or `RainHawk: about 40 battles (2 breeds, 3 catches)`.
    pub fn summary(&self, book: &Rulebook) -> String {
        let breeds = book.breed_word().counted(self.steps.len());
        let catches = counted(self.catch_count(), "catch", "catches");
        let [cost, _] = self.costs();
        let cost = match self.objective {
            Objective::Effort => battles(cost),
            _ if let Some(eggs) =
                self.expected_eggs().filter(|&eggs| eggs > 0.0 && (eggs - cost).abs() < TOLERANCE) =>
            {
                format!("about {}", eggs_in_words(eggs))
            }
            Objective::Steps if self.is_left_to_chance() => format!("expected cost {}", rounded(cost)),
            Objective::Steps => format!("cost {}", rounded(cost)),
        };
        format!("{}: {cost} ({breeds}, {catches})", self.targets(book))
    }

    /// The summary, and then the terms.
    pub fn title(&self, book: &Rulebook) -> String {
        self.terms
            .describe(book)
            .into_iter()
            .fold(self.summary(book), |summary, terms| format!("{summary}, {terms}"))
    }

    /// Its cost by its objective, and the cost that no plan is below.
    pub fn costs(&self) -> [f64; 2] {
        match (&self.expectation, self.effort) {
            _ if let Some(hatching) = &self.hatching => [hatching.cost, hatching.lower_bound],
            (Some(expected), _) => [expected.cost, expected.lower_bound],
            (None, Some(effort)) if self.objective == Objective::Effort => [effort, self.lower_bound],
            (None, _) => [self.cost as f64, self.lower_bound],
        }
    }

    /// The cost that no plan is below, for a reader. It is rounded down, so that it stays true.
    pub fn rounded_bound(&self) -> f64 {
        (self.costs()[1] * 100.0 + 1e-6).floor() / 100.0
    }

    /// Whether its steps are tried until they give what is wanted, with parents that live on.
    pub fn is_left_to_chance(&self) -> bool {
        self.expectation.is_some() || self.hatching.is_some()
    }

    /// The chance that one try of a step gives its offspring.
    pub fn probability(&self, step: usize) -> f64 {
        let of_egg = self.hatching.as_ref().map(|hatching| hatching.steps[step].probability);
        of_egg.or(self.odds(step).map(|odds| odds.probability)).unwrap_or(1.0)
    }

    /// `None` unless the plan counts eggs.
    pub fn expected_eggs(&self) -> Option<f64> {
        Some(self.hatching.as_ref()?.steps.iter().fold(0.0, |sum, step| sum + 1.0 / step.probability))
    }

    /// The skills that a monster must have when it breeds, or as a result.
    pub fn skills_of(&self, monster: usize) -> Vec<SkillIx> {
        let lessons = self.monsters[monster].lessons.iter().map(|lesson| lesson.skill);
        lessons.chain(self.curriculum_of(monster).iter().copied()).collect()
    }

    /// `None` in a game without castes.
    pub fn odds(&self, step: usize) -> Option<StepOdds> {
        Some(self.expectation.as_ref()?.steps[step])
    }

    /// The caste that a monster must be of, where its sex does not say enough.
    pub fn caste(&self, monster: usize) -> Option<usize> {
        self.expectation.as_ref()?.castes[monster]
    }

    /// The result of the first wish.
    pub fn result(&self) -> usize {
        self.monsters.len() - 1
    }

    /// The result of each wish, with its curriculum.
    pub fn results(&self) -> impl Iterator<Item = (usize, &[SkillIx])> {
        let further = self.also.iter().map(|also| (also.monster, also.curriculum.as_slice()));
        [(self.result(), self.curriculum.as_slice())].into_iter().chain(further)
    }

    pub fn result_positions(&self) -> Vec<usize> {
        self.results().map(|(result, _)| result).collect()
    }

    /// It is empty for a monster that is no result.
    pub fn curriculum_of(&self, monster: usize) -> &[SkillIx] {
        self.results().find(|&(result, _)| result == monster).map_or(&[], |(_, curriculum)| curriculum)
    }

    /// Whether each bred monster has one step, in their order, and all but the results are a parent: once, unless the
    /// plan counts eggs.
    pub fn is_well_formed(&self) -> bool {
        let bred = (0..self.monsters.len()).filter(|&index| self.monsters[index].source == Source::Bred);
        let mut parents: Vec<usize> = self.steps.iter().flat_map(|step| step.parents()).collect();
        parents.extend(self.also.iter().map(|also| also.monster));
        parents.sort_unstable();
        if self.hatching.is_some() {
            parents.dedup();
        }
        self.steps.len() <= MAX_STEPS
            && bred.eq(self.steps.iter().map(|step| step.offspring))
            && parents.into_iter().eq(0..self.result())
    }

    pub fn is_optimal(&self) -> bool {
        let [cost, lower_bound] = self.costs();
        cost <= lower_bound + TOLERANCE
    }

    /// The position of the step in which a monster is born.
    pub fn step_of(&self, monster: usize) -> Option<usize> {
        self.steps.binary_search_by_key(&monster, |step| step.offspring).ok()
    }

    pub fn catches(&self) -> Vec<Catch> {
        self.catches_among(0..self.monsters.len())
    }

    /// The shopping list for the monsters at these positions.
    pub fn catches_among(&self, positions: impl Iterator<Item = usize>) -> Vec<Catch> {
        let mut list = BTreeMap::new();
        for monster in positions.map(|position| &self.monsters[position]).filter(|monster| monster.is_wild())
        {
            let Monster { species, sex, ref offer, .. } = *monster;
            let first =
                || Catch { species, sex, count: 0, places: monster.places().to_vec(), offer: offer.clone() };
            let source = offer.as_ref().map(|offer| (offer.kind, &offer.name));
            list.entry((species, sex, source)).or_insert_with(first).count += 1;
        }
        let mut list: Vec<Catch> = list.into_values().collect();
        list.sort_by_key(|catch| catch.places.first().map(|place| place.habitat));
        list
    }

    /// Says so if a farm of this size cannot hold the plan beside so many `others` of the player's monsters.
    pub fn crowding(&self, farm_size: u8, others: usize) -> Option<String> {
        let held = self.most_held();
        let size = usize::from(farm_size);
        if held > size {
            Some(format!(
                "The plan holds {held} monsters at once, but the farm has room for {size}. Some must sleep \
                 while they wait."
            ))
        } else if held + others > size {
            Some(format!(
                "The plan holds {} at once, but beside your {} the farm has room for {}. Let some sleep, \
                 or release them.",
                counted(held, "monster", "monsters"),
                counted(others, "other", "others"),
                size.saturating_sub(others),
            ))
        } else {
            None
        }
    }

    /// The editions that have every catch of the plan.
    pub fn editions(&self, book: &Rulebook) -> Vec<EditionIx> {
        let wild = self.monsters.iter().filter(|monster| !monster.places().is_empty());
        let limits: Vec<_> = wild.filter_map(|monster| only_in(book, monster.places())).collect();
        let editions = (0..book.editions.len()).map(EditionIx::new);
        editions.filter(|edition| limits.iter().all(|limit| limit.contains(edition))).collect()
    }

    pub fn mixes_editions(&self, book: &Rulebook) -> bool {
        !book.editions.is_empty() && self.editions(book).is_empty()
    }

    /// The most of the plan's monsters that are held at once, if each is caught just before its step.
    pub fn most_held(&self) -> usize {
        if self.is_left_to_chance() {
            return self.monsters.len();
        }
        let mut held = self.monsters.iter().filter(|monster| monster.animal().is_some()).count();
        let mut most = held.max(1);
        for step in &self.steps {
            held += step.parents().iter().filter(|&&parent| self.monsters[parent].is_wild()).count();
            most = most.max(held);
            held -= 1;
        }
        most.max(self.results().count())
    }
}

/// Where the choice is free, the female is the one more easily had as a female.
fn assign_sexes(book: &Rulebook, monsters: &mut [Monster], step: Step) {
    let leaning = |monster: &Monster| {
        // An egg's sex can be set; a wild monster has to be found in the right one.
        (i32::from(book[monster.species].female_percent) - 50) * if monster.is_wild() { 100 } else { 1 }
    };
    let [base, mate] = step.parents().map(|parent| &monsters[parent]);
    let likelier = if leaning(base) > leaning(mate) { Sex::Female } else { Sex::Male };
    let base_sex = base.sex.or(mate.sex.and_then(Sex::opposite)).unwrap_or(likelier);
    monsters[step.base].sex = Some(base_sex);
    monsters[step.mate].sex = base_sex.opposite();
}
