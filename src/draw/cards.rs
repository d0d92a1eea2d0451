//! What a picture shows of a plan, a plan file or a pedigree.

use std::collections::HashMap;

use uuid::Uuid;

use super::{Card, Depicted, Error, MAX_CARDS, Origin, Picture, Subject};
use crate::model::{Animal, Kind, Rulebook, Sex};
use crate::planner::instructions::where_found;
use crate::planner::{Plan, Source, rounded};
use crate::sheet::Sheet;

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
        let (book, traits) = (&animal.game.book, &animal.traits);
        let (species, tag) = (&book[traits.species].name, format!("tag {}", animal.tag));
        let (heading, note) = match (book.kind, &animal.name) {
            (Kind::Synthesis, Some(name)) => (species, format!("{name}, {tag}")),
            (Kind::Synthesis, None) => (species, tag),
            (Kind::Natural, Some(name)) => (name, format!("{species}, {tag}")),
            (Kind::Natural, None) => (&animal.tag, species.clone()),
        };
        let notes = [note].into_iter().chain(animal.born.map(|born| format!("born {born}"))).collect();
        let depicted = Some(Depicted::Animal(animal.id));
        Self { notes, depicted, ..Self::new(heading, Some(traits.sex), traits.plus, Origin::Bred) }
    }
}

/// Adds the cards of one tree. `card` gives an item's card, and its parents with whether each is the first.
fn grow<T>(cards: &mut Vec<Card>, root: T, mut card: impl FnMut(T) -> (Card, Vec<(T, bool)>)) {
    let mut waiting = vec![(root, None, false)];
    while let Some((item, child, is_first_parent)) = waiting.pop().filter(|_| cards.len() <= MAX_CARDS) {
        let (card, parents) = card(item);
        waiting.extend(
            parents.into_iter().rev().map(|(parent, is_first)| (parent, Some(cards.len()), is_first)),
        );
        cards.push(Card { child, is_first_parent, ..card });
    }
}

impl Picture {
    pub fn of_plan(book: &Rulebook, plan: &Plan) -> Result<Self, Error> {
        let (mut cards, mut is_drawn) = (Vec::new(), vec![false; plan.monsters.len()]);
        grow(&mut cards, plan.result(), |position| {
            let (monster, step) = (&plan.monsters[position], plan.step_of(position));
            let is_again = std::mem::replace(&mut is_drawn[position], true);
            let is_linked = step.is_some_and(|step| plan.steps[step].link);
            let (origin, note) = match &monster.source {
                Source::Owned { label, .. } => (Origin::Owned, format!("yours: {label}")),
                Source::Wild { places } if places.is_empty() => (Origin::Given, "obtain".into()),
                Source::Wild { places } => {
                    (Origin::Caught, format!("catch in {}", where_found(book, places)))
                }
                Source::Bred => (Origin::Bred, if is_linked { "bred over the link" } else { "bred" }.into()),
            };
            let mut card = Card::new(&book[monster.species].name, monster.sex, monster.plus, origin);
            let level = monster.level_with_lessons(book).filter(|&level| level > book.birth.min_level);
            card.notes.push(level.map_or(note.clone(), |level| format!("{note}, level {level}")));
            card.notes
                .extend(monster.lessons.iter().map(|lesson| format!("knows {}", book[lesson.skill].name)));
            let odds = step.and_then(|step| plan.odds(step)).filter(|_| !is_again);
            card.notes.extend(odds.map(|it| {
                format!(
                    "{}% a mating, {} to {} days",
                    rounded(100.0 * it.probability),
                    it.gestation[0],
                    it.gestation[1]
                )
            }));
            card.notes.extend(is_again.then(|| "the same one again".into()));
            card.depicted =
                Some(monster.animal().map_or(Depicted::Species(monster.species), Depicted::Animal));
            card.badge = step.map(|step| (step + 1).to_string());
            let parents = step.filter(|_| !is_again).map(|step| plan.steps[step]);
            (
                card,
                parents
                    .into_iter()
                    .flat_map(|it| [it.base].into_iter().chain(it.second_parent()).zip([true, false]))
                    .collect(),
            )
        });
        let warning = if plan.mixes_editions(book) { ", with catches from several editions" } else { "" };
        Self::new(plan.summary(book) + warning, Subject::Plan, cards)
    }

    pub fn of_sheet(sheet: &Sheet) -> Result<Self, Error> {
        let mut steps_of = vec![Vec::new(); sheet.monsters.len()];
        let mut is_parent = vec![false; sheet.monsters.len()];
        for (step, formula) in sheet.formulas.iter().enumerate() {
            steps_of[formula.child].push(step);
            formula.parents.into_iter().for_each(|parent| is_parent[parent] = true);
        }
        let faulty: std::collections::HashSet<_> = sheet.errors().map(|problem| problem.place).collect();
        // The results come first. What is still undrawn after them is in a loop.
        let mut roots: Vec<usize> = (0..sheet.monsters.len()).collect();
        roots.sort_by_key(|&monster| (is_parent[monster], steps_of[monster].is_empty()));
        let (mut cards, mut results) = (Vec::new(), Vec::new());
        let mut is_drawn = vec![false; sheet.monsters.len()];
        for root in roots {
            if is_drawn[root] {
                continue;
            }
            results.extend((!steps_of[root].is_empty()).then_some(&sheet.monsters[root].spec.kind));
            grow(&mut cards, (root, sheet.monsters[root].place), |(position, place)| {
                let (monster, is_again) =
                    (&sheet.monsters[position], std::mem::replace(&mut is_drawn[position], true));
                let steps = if is_again { &[][..] } else { &steps_of[position] };
                let formulas = steps.iter().map(|&step| sheet.formulas[step]);
                let mut places =
                    formulas.clone().map(|formula| formula.places[2]).chain([place, monster.place]);
                let error = places.find(|place| faulty.contains(place));
                let origin = if steps_of[position].is_empty() { Origin::Given } else { Origin::Bred };
                let mut card = Card::new(
                    &monster.spec.kind,
                    monster.spec.sex,
                    monster.spec.plus,
                    error.map_or(origin, |_| Origin::Faulty),
                );
                card.notes.extend(monster.name.clone());
                card.notes.extend(
                    matches!(monster.kind, Some(crate::model::Side::Family(_)))
                        .then(|| "any of this family".into()),
                );
                card.notes.extend(is_again.then(|| "the same one again".into()));
                card.notes.extend(error.map(|place| format!("error on line {}", place.line)));
                card.badge = steps_of[position].first().map(|step| (step + 1).to_string());
                (
                    card,
                    formulas
                        .flat_map(|it| [0, 1].map(|side| ((it.parents[side], it.places[side]), side == 0)))
                        .collect(),
                )
            });
        }
        let goal = if let [only] = results[..] { format!(" for {only}") } else { String::new() };
        Self::new(format!("Breed plan{goal}"), Subject::Plan, cards)
    }

    /// `ancestors` holds at least those within `generations`.
    pub fn of_pedigree(animal: &Animal, ancestors: &[Animal], generations: u32) -> Result<Self, Error> {
        let by_id: HashMap<Uuid, &Animal> =
            ancestors.iter().map(|ancestor| (ancestor.id, ancestor)).collect();
        let (mut cards, mut ids) = (Vec::new(), Vec::new());
        grow(&mut cards, (animal, 0), |(animal, generation)| {
            let card = Card::of_animal(animal);
            ids.push(animal.id);
            let parents = [(animal.parents.sire, true), (animal.parents.dam, false)]
                .into_iter()
                .filter(|_| generation < generations);
            (
                card,
                parents
                    .filter_map(|(id, is_sire)| Some(((*by_id.get(&id?)?, generation + 1), is_sire)))
                    .collect(),
            )
        });
        let mut letters: HashMap<Uuid, usize> = HashMap::new();
        for (card, id) in
            cards.iter_mut().zip(&ids).filter(|(_, id)| ids.iter().filter(|other| other == id).count() > 1)
        {
            let next = letters.len();
            let number = *letters.entry(*id).or_insert(next);
            let round = if number < 26 { String::new() } else { (number / 26).to_string() };
            (card.origin, card.badge) =
                (Origin::Repeated, Some(format!("{}{round}", char::from(b'A' + (number % 26) as u8))));
        }
        Self::new(format!("Pedigree of {animal}"), Subject::Pedigree, cards)
    }
}
