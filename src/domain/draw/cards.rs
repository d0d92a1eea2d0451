//! What a picture shows of a plan, a plan file or a pedigree.

use std::collections::{HashMap, HashSet};

use super::{Card, Depicted, Error, MAX_CARDS, Origin, Picture, Subject};
use crate::domain::game::{Rulebook, Side};
use crate::domain::ids::AnimalId;
use crate::domain::plan_file::CheckedPlanFile;
use crate::domain::plan_file::syntax::Place;
use crate::domain::planner::instructions::{where_found, where_offered};
use crate::domain::planner::{Plan, Source, eggs_in_words, rounded};
use crate::domain::stable::{Animal, Sex};

/// The note on a later card of a monster that is a parent several times.
const DRAWN_BEFORE: &str = "the same one again";

/// So many of a plan file's unreadable lines get a card.
const MARKED_LINES: usize = 10;

impl Card {
    fn new(kind: &str, sex: Option<Sex>, plus: u8, origin: Origin) -> Self {
        let plus = if plus > 0 { format!(" +{plus}") } else { String::new() };
        let heading = format!("{kind}{}{plus}", sex.map_or("", Sex::symbol));
        Self {
            heading,
            notes: Vec::new(),
            sex,
            origin,
            badge: None,
            child: None,
            is_first_parent: false,
            depicted: None,
        }
    }

    /// A monster is known by its species. In a herd, where most are of one, an animal is known by its name.
    fn of_animal(animal: &Animal) -> Self {
        let book = &animal.game.book;
        let traits = &animal.traits;
        let species = &book[traits.species].name;
        let tag = format!("tag {}", animal.tag);
        let (heading, note) = match (book.has_castes(), &animal.name) {
            (false, Some(name)) => (species, format!("{name}, {tag}")),
            (false, None) => (species, tag),
            (true, Some(name)) => (name, format!("{species}, {tag}")),
            (true, None) => (&animal.tag, species.clone()),
        };
        let notes = [note].into_iter().chain(animal.born.map(|born| format!("born {born}"))).collect();
        let depicted = Some(Depicted::Animal(animal.id));
        Self { notes, depicted, ..Self::new(heading, Some(traits.sex), traits.plus, Origin::Bred) }
    }

    fn of_plan_monster(book: &Rulebook, plan: &Plan, position: usize, is_repeat: bool) -> Self {
        let monster = &plan.monsters[position];
        let step = plan.step_of(position);
        let is_linked = step.is_some_and(|step| plan.steps[step].link);
        let (origin, source) = match &monster.source {
            Source::Owned { label, .. } => (Origin::Owned, format!("yours: {label}")),
            Source::Wild { .. } if let Some(offer) = &monster.offer => (Origin::Given, where_offered(offer)),
            Source::Wild { places } if places.is_empty() => (Origin::Given, "obtain".into()),
            Source::Wild { places } => (Origin::Caught, format!("catch in {}", where_found(book, places))),
            Source::Bred => (Origin::Bred, if is_linked { "bred over the link" } else { "bred" }.into()),
        };
        let mut card = Self::new(&book[monster.species].name, monster.sex, monster.plus, origin);
        card.notes.push(match monster.level_with_lessons(book) {
            Some(level) if level > book.birth.min_level => format!("{source}, level {level}"),
            _ => source,
        });
        if book.has_skill_lines() {
            card.notes
                .extend(monster.lessons.iter().map(|lesson| format!("knows {}", book[lesson.skill].name)));
        } else {
            card.notes.extend(
                plan.skills_of(position).into_iter().map(|skill| format!("has {}", book[skill].name)),
            );
        }
        if is_repeat {
            card.notes.push(DRAWN_BEFORE.into());
        } else if let Some(step) = step.filter(|_| plan.hatching.is_some()) {
            card.notes.push(format!("about {}", eggs_in_words(1.0 / plan.probability(step))));
        } else if let Some(odds) = step.and_then(|step| plan.odds(step)) {
            let percent = rounded(100.0 * odds.probability);
            let [shortest, longest] = odds.gestation;
            card.notes.push(format!("{percent}% a mating, {shortest} to {longest} days"));
        }
        card.depicted = Some(monster.animal().map_or(Depicted::Species(monster.species), Depicted::Animal));
        card.badge = step.map(|step| (step + 1).to_string());
        card
    }
}

/// Something to draw beside the card of its child.
struct Parent<T> {
    item: T,
    /// Whether it is the base, or the sire.
    is_first: bool,
}

/// Those of the first and the second parent that are there.
fn parents<T>([first, second]: [Option<T>; 2]) -> Vec<Parent<T>> {
    let first = first.map(|item| Parent { item, is_first: true });
    let second = second.map(|item| Parent { item, is_first: false });
    first.into_iter().chain(second).collect()
}

/// Adds the cards of one tree, depth first. `draw` gives an item's card and its parents.
///
/// It stops just past [`MAX_CARDS`], so that [`Picture::new`] refuses the picture.
fn add_tree<T>(cards: &mut Vec<Card>, root: T, mut draw: impl FnMut(T) -> (Card, Vec<Parent<T>>)) {
    let mut waiting = vec![(Parent { item: root, is_first: false }, None)];
    while cards.len() <= MAX_CARDS
        && let Some((Parent { item, is_first }, child)) = waiting.pop()
    {
        let (card, parents) = draw(item);
        waiting.extend(parents.into_iter().rev().map(|parent| (parent, Some(cards.len()))));
        cards.push(Card { child, is_first_parent: is_first, ..card });
    }
}

/// Draws the monsters of a plan file, which may have errors and so need not form a tree.
struct PlanFileCards<'a> {
    file: &'a CheckedPlanFile,
    /// For each monster, the positions of the formulas that breed it.
    bred_by: Vec<Vec<usize>>,
    error_places: HashSet<Place>,
    is_drawn: Vec<bool>,
}

/// A monster of a plan file, and the place where it is named.
#[derive(Clone, Copy)]
struct Mention {
    monster: usize,
    place: Place,
}

impl<'a> PlanFileCards<'a> {
    fn new(file: &'a CheckedPlanFile) -> Self {
        let mut bred_by = vec![Vec::new(); file.monsters.len()];
        for (position, formula) in file.formulas.iter().enumerate() {
            bred_by[formula.child].push(position);
        }
        let error_places = file.errors().map(|problem| problem.place).collect();
        Self { file, bred_by, error_places, is_drawn: vec![false; file.monsters.len()] }
    }

    /// Every monster, with the results first. One that is still undrawn after those is in a loop.
    fn roots(&self) -> Vec<usize> {
        let parents: HashSet<usize> = self.file.formulas.iter().flat_map(|formula| formula.parents).collect();
        let mut roots: Vec<usize> = (0..self.file.monsters.len()).collect();
        roots.sort_by_key(|monster| (parents.contains(monster), self.bred_by[*monster].is_empty()));
        roots
    }

    fn draw(&mut self, mention: Mention) -> (Card, Vec<Parent<Mention>>) {
        let monster = &self.file.monsters[mention.monster];
        let bred_by = &self.bred_by[mention.monster];
        let is_repeat = std::mem::replace(&mut self.is_drawn[mention.monster], true);
        // Its parents are drawn only beside its first card.
        let formulas = bred_by.iter().filter(|_| !is_repeat).map(|&position| self.file.formulas[position]);
        let mut places =
            formulas.clone().map(|formula| formula.child_place()).chain([mention.place, monster.place]);
        let error = places.find(|place| self.error_places.contains(place));
        let origin = match error {
            Some(_) => Origin::Faulty,
            None if bred_by.is_empty() => Origin::Given,
            None => Origin::Bred,
        };
        let mut card = Card::new(&monster.spec.kind, monster.spec.sex, monster.spec.plus, origin);
        card.notes.extend(monster.name.clone());
        if let Some(Side::Species(species)) = monster.kind {
            card.depicted = Some(Depicted::Species(species));
        }
        if let Some(Side::Family(_)) = monster.kind {
            card.notes.push("any of this family".into());
        }
        if is_repeat {
            card.notes.push(DRAWN_BEFORE.into());
        }
        card.notes.extend(error.map(|place| format!("error on line {}", place.line)));
        card.badge = bred_by.first().map(|position| (position + 1).to_string());
        let all_parents =
            formulas.flat_map(|formula| {
                parents([0, 1].map(|side| {
                    Some(Mention { monster: formula.parents[side], place: formula.places[side] })
                }))
            });
        (card, all_parents.collect())
    }
}

/// Gives the same letter to all cards of an animal that has several: A to Z, then A1 to Z1, and so on.
fn mark_repeated(cards: &mut [Card], ids: &[AnimalId]) {
    let mut numbers: HashMap<AnimalId, usize> = HashMap::new();
    for (card, id) in cards.iter_mut().zip(ids) {
        if ids.iter().filter(|&other| other == id).count() > 1 {
            let next_number = numbers.len();
            let number = *numbers.entry(*id).or_insert(next_number);
            let letter = char::from(b'A' + (number % 26) as u8);
            card.origin = Origin::Repeated;
            card.badge = Some(if number < 26 { letter.into() } else { format!("{letter}{}", number / 26) });
        }
    }
}

impl Picture {
    pub fn of_plan(book: &Rulebook, plan: &Plan) -> Result<Self, Error> {
        let mut cards = Vec::new();
        let mut is_drawn = vec![false; plan.monsters.len()];
        for (result, _) in plan.results() {
            add_tree(&mut cards, result, |position| {
                let is_repeat = std::mem::replace(&mut is_drawn[position], true);
                let step = plan.step_of(position).filter(|_| !is_repeat).map(|step| plan.steps[step]);
                let parents =
                    step.map_or_else(Vec::new, |step| parents([Some(step.base), step.second_parent()]));
                (Card::of_plan_monster(book, plan, position, is_repeat), parents)
            });
        }
        let warning = if plan.mixes_editions(book) { ", with catches from several editions" } else { "" };
        Self::new(plan.title(book) + warning, Subject::Plan, cards)
    }

    pub fn of_plan_file(file: &CheckedPlanFile) -> Result<Self, Error> {
        let mut drawing = PlanFileCards::new(file);
        let mut cards = Vec::new();
        let mut results = Vec::new();
        for root in drawing.roots() {
            if drawing.is_drawn[root] {
                continue;
            }
            let monster = &file.monsters[root];
            if !drawing.bred_by[root].is_empty() {
                results.push(&monster.spec.kind);
            }
            add_tree(&mut cards, Mention { monster: root, place: monster.place }, |mention| {
                drawing.draw(mention)
            });
        }
        for line in file.bad_lines.iter().take(MARKED_LINES) {
            let notes = vec!["cannot be read, and is left out".into()];
            cards.push(Card { notes, ..Card::new(&format!("Line {line}"), None, 0, Origin::Faulty) });
        }
        let goal = if let [only] = results[..] { format!(" for {only}") } else { String::new() };
        Self::new(format!("Breed plan{goal}"), Subject::Plan, cards)
    }

    /// `ancestors` holds at least those within `generations`.
    pub fn of_pedigree(animal: &Animal, ancestors: &[Animal], generations: u32) -> Result<Self, Error> {
        let by_id: HashMap<AnimalId, &Animal> =
            ancestors.iter().map(|ancestor| (ancestor.id, ancestor)).collect();
        let mut cards = Vec::new();
        let mut ids = Vec::new();
        add_tree(&mut cards, (animal, 0), |(animal, generation)| {
            ids.push(animal.id);
            let shown = animal.parents.both().map(|parent| {
                let parent = by_id.get(&parent?).filter(|_| generation < generations)?;
                Some((*parent, generation + 1))
            });
            (Card::of_animal(animal), parents(shown))
        });
        mark_repeated(&mut cards, &ids);
        Self::new(format!("Pedigree of {animal}"), Subject::Pedigree, cards)
    }
}
