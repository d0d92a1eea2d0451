//! From a plan to a plan file, and from a plan file to a plan for a stable.

use std::collections::HashMap;
use std::iter;

use super::check::is_of;
use super::notes::{self, Notes};
use super::syntax::{Spec, Statement};
use super::{CheckedPlanFile, Formula, kind_of};
use crate::domain::breeding::{Pair, child_plus, outcomes};
use crate::domain::game::{Couple, Rulebook, Side, SkillIx, SpeciesIx};
use crate::domain::names::{MAX_NAME_CHARS, fold};
use crate::domain::planner::{
    FurtherResult, Lesson, MAX_STEPS, Monster, Plan, Request, Source, Step, Terms, count_battles,
};
use crate::domain::stable::{Animal, Sex};

/// A formula for each step, then a name for each owned animal, and then the notes.
pub fn plan_file(book: &Rulebook, plan: &Plan) -> String {
    let mut seen = HashMap::new();
    let spec = |monster: &Monster| {
        let index = *seen.entry((monster.species, monster.sex)).and_modify(|index| *index += 1).or_insert(0);
        let mut spec = Spec {
            kind: book[monster.species].name.clone(),
            is_quoted: false,
            sex: monster.sex,
            plus: monster.plus,
            index,
        };
        spec.is_quoted =
            Spec::needs_quotes(&spec.kind) || kind_of(book, &spec) != Some(Side::Species(monster.species));
        spec
    };
    let specs: Vec<Spec> = plan.monsters.iter().map(spec).collect();
    let mut text = format!("# {}, at a cost of {}\n", specs[plan.result()].kind, plan.cost);
    for step in &plan.steps {
        let note = if step.link { "# Over the link cable:\n" } else { "" };
        text += &format!(
            "{note}{}\n",
            Statement::Formula([step.base, step.mate, step.offspring].map(|monster| specs[monster].clone()))
        );
    }
    for (monster, spec) in plan.monsters.iter().zip(&specs) {
        if let Source::Owned { label, .. } = &monster.source {
            text += &format!(
                "{}\n",
                Statement::Description(spec.clone(), label.chars().take(MAX_NAME_CHARS).collect())
            );
        }
    }
    text + &notes::write(book, plan, &specs)
}

struct Caster<'a> {
    book: &'a Rulebook,
    checked: &'a CheckedPlanFile,
    request: &'a Request,
    spare: Vec<&'a Animal>,
    plan: Plan,
    /// For each monster of the plan file that has been bred, its position in the plan.
    bred: HashMap<usize, usize>,
    /// The same for every monster that has a part in the plan.
    positions: HashMap<usize, usize>,
}

impl CheckedPlanFile {
    /// The monsters that the plan is for: those that its notes name, or else the child of its last formula.
    pub fn results(&self) -> Vec<usize> {
        match &self.notes.results[..] {
            [] => Vec::from_iter(self.formulas.last().map(|formula| formula.child)),
            named => named.to_vec(),
        }
    }

    /// What its notes say that it was asked for.
    pub fn terms(&self) -> Terms {
        let skills =
            self.results().into_iter().map(|result| Notes::skills_of(&self.notes.wanted, result)).collect();
        Terms { skills, edition: self.notes.edition, habitats: self.notes.habitats.clone() }
    }

    /// Gives each first parent an owned animal that fits, or else a catch. The plan file has no errors,
    /// and `request` says where and at which level.
    pub fn to_plan(&self, book: &Rulebook, request: &Request, animals: &[Animal]) -> Result<Plan, String> {
        let is_parent = |monster| self.formulas.iter().any(|formula| formula.parents.contains(&monster));
        let wanted = self.results();
        let ends = Vec::from_iter(
            self.formulas.iter().map(|formula| formula.child).filter(|&child| !is_parent(child)),
        );
        let results = ends.len();
        let is_whole = results > 0
            && ends.iter().all(|end| wanted.contains(end))
            && !wanted.iter().any(|&result| is_parent(result));
        if !is_whole || self.formulas.len() > MAX_STEPS {
            return Err(format!(
                "a saved plan has one result and at most {MAX_STEPS} steps; this file has {results} and {}",
                self.formulas.len()
            ));
        }
        // A game that keeps its parents allows this in a file, but the steps of a plan form a tree.
        let mut used_on = HashMap::new();
        for (parent, place) in
            self.formulas.iter().flat_map(|formula| formula.parents.into_iter().zip(formula.places))
        {
            if let Some(other) = used_on.insert(parent, place.line) {
                return Err(format!(
                    "line {}: {} is also a parent on line {}, and a saved plan breeds each monster once; \
                     give a second one its own index",
                    other.max(place.line),
                    self.monsters[parent].spec,
                    other.min(place.line)
                ));
            }
        }
        let assumptions = vec!["This plan comes from a plan file. No cheaper one was looked for.".into()];
        let plan = Plan { assumptions, ..Plan::default() };
        let mut caster = Caster {
            book,
            checked: self,
            request,
            spare: animals.iter().collect(),
            plan,
            bred: HashMap::new(),
            positions: HashMap::new(),
        };
        // The first result is a plan's last monster.
        let is_bred = |result: &&usize| ends.contains(result);
        wanted[1..].iter().filter(|result| !is_bred(result)).for_each(|&result| caster.add_unbred(result));
        let mut formulas = self.formulas.clone();
        formulas.sort_by_key(|formula| formula.child == wanted[0]);
        for formula in formulas {
            let unfit = || {
                format!("line {}: no parents that fit give this child with its plus", formula.places[0].line)
            };
            caster.add(formula).ok_or_else(unfit)?;
        }
        wanted[..1].iter().filter(|result| !is_bred(result)).for_each(|&result| caster.add_unbred(result));
        caster.add_skills(animals);
        let mut plan = caster.plan;
        plan.settle(book, request);
        count_battles(book, request, &mut plan);
        Ok(plan)
    }
}

impl Caster<'_> {
    /// Who could play a parent: the animal of that name, other owned ones, catches, and then gifts.
    fn candidates(&self, parent: usize) -> Vec<Monster> {
        let book = self.book;
        let written = &self.checked.monsters[parent];
        let (Some(kind), spec) = (written.kind, &written.spec) else { return Vec::new() };
        if let Some(&position) = self.bred.get(&parent) {
            return vec![self.plan.monsters[position].clone()];
        }
        let monster = |species, source, sex: Option<Sex>, plus, level| {
            let sex = sex.filter(|_| book.has_sexes());
            let level = Some(self.request.breeding_level(book, species, plus, level));
            Monster::new(species, source, sex, plus, level)
        };
        let is_called = |animal: &Animal, name: &String| {
            let names = [animal.name.clone().unwrap_or_default(), animal.tag.clone(), animal.to_string()];
            names.iter().any(|own| fold(own) == fold(name))
        };
        let fits = |animal: &&Animal| {
            let traits = &animal.traits;
            is_of(book, traits.species, kind)
                && traits.plus >= spec.plus
                && (!book.has_sexes()
                    || traits.sex.opposite().is_some() && spec.sex.is_none_or(|sex| sex == traits.sex))
        };
        let mut owned: Vec<&Animal> = self.spare.iter().copied().filter(fits).collect();
        // An animal that the file names is left for the part that names it.
        owned.sort_by_cached_key(|animal| {
            let is_named_by = |monster: &super::WrittenMonster| {
                monster.name.as_ref().is_some_and(|name| is_called(animal, name))
            };
            (!is_named_by(written), self.checked.monsters.iter().any(is_named_by), animal.traits.plus)
        });
        let owned = owned.into_iter().map(|animal| {
            let source =
                Source::Owned { id: animal.id, label: animal.to_string(), level: animal.traits.level };
            monster(
                animal.traits.species,
                source,
                Some(animal.traits.sex),
                animal.traits.plus,
                animal.traits.level,
            )
        });
        let outside = |species: SpeciesIx| {
            let can_be_caught = spec.plus == 0 && spec.sex.is_none_or(|sex| book[species].is_born_as(sex));
            let places = self.request.places(book, species).filter(|_| can_be_caught).collect();
            monster(species, Source::Wild { places }, spec.sex.or(book[species].only_sex()), spec.plus, 1)
        };
        let mut outside: Vec<Monster> = book.members(kind).into_iter().map(outside).collect();
        outside.sort_by_key(|monster| monster.places().is_empty());
        owned.chain(outside).collect()
    }

    /// The pair raised as little as gives the child its plus, with that child, if it is the right one.
    fn breed(
        &self,
        formula: Formula,
        mut parents: [Monster; 2],
        link: bool,
    ) -> Option<([Monster; 2], Monster)> {
        let book = self.book;
        let written = &self.checked.monsters[formula.child];
        let [base, mate] = &parents;
        let is_couple = (base.sex.is_none() || base.sex != mate.sex)
            && (base.animal().is_none() || base.animal() != mate.animal());
        if !is_couple {
            return None;
        }
        let pluses = [base.plus, mate.plus];
        let mut levels = [base.level?, mate.level?];
        let caps = [base, mate].map(|parent| book.level_cap(parent.species, parent.plus));
        let pair = Pair {
            grandparents: [0, 1].map(|side| self.parent_species(formula.parents[side], &parents[side])),
            ..Pair::of_species(book, [base.species, mate.species], pluses[0].max(pluses[1]), link)
        };
        let kind = written.kind?;
        let (species, plus) = loop {
            let pair = Pair { child_plus: child_plus(&book.birth, pluses, levels, link), ..pair };
            let born = outcomes(book, pair).into_iter().find(|outcome| is_of(book, outcome.species, kind));
            let extra = born.and_then(|born| born.rule).map_or(0, |rule| book[rule].extra_plus);
            let plus = pair.child_plus.saturating_add(extra).min(book.birth.max_plus);
            if plus >= written.spec.plus {
                break (born?.species, plus);
            }
            let lower = (0..2).filter(|&side| levels[side] < caps[side]).min_by_key(|&side| levels[side])?;
            levels[lower] += 1;
        };
        parents.iter_mut().zip(levels).for_each(|(parent, level)| parent.level = Some(level));
        let level = Some(self.request.breeding_level(book, species, plus, 1));
        let sex = written.spec.sex.filter(|_| book.has_sexes());
        Some((parents, Monster::new(species, Source::Bred, sex, plus, level)))
    }

    /// The parents of the monster that plays one of the file's.
    fn parent_species(&self, written: usize, player: &Monster) -> Option<Couple> {
        let Some(&position) = self.bred.get(&written) else {
            return self
                .spare
                .iter()
                .find(|animal| Some(animal.id) == player.animal())?
                .traits
                .parent_species;
        };
        let step = self.plan.steps[self.plan.step_of(position)?];
        Some(Couple::new(step.parents().map(|parent| self.plan.monsters[parent].species)))
    }

    /// Adds a result that is owned or caught.
    fn add_unbred(&mut self, result: usize) {
        if let Some(monster) = self.candidates(result).into_iter().next() {
            self.spare.retain(|animal| Some(animal.id) != monster.animal());
            self.positions.insert(result, self.plan.monsters.len());
            self.plan.monsters.push(monster);
        }
    }

    /// Gives the plan the lessons and the further results that the notes name.
    fn add_skills(&mut self, animals: &[Animal]) {
        let (book, notes) = (self.book, &self.checked.notes);
        for (&written, &position) in &self.positions {
            let monster = &mut self.plan.monsters[position];
            let animal = animals.iter().find(|animal| Some(animal.id) == monster.animal());
            let known = animal.into_iter().flat_map(|animal| &animal.traits.known_skills);
            let known = Vec::from_iter(
                known.flat_map(|&skill| iter::successors(Some(skill), |&skill| book[skill].upgrades)),
            );
            let lesson = |skill: SkillIx| Lesson { skill, known: known.contains(&skill) };
            monster.lessons = Notes::skills_of(&notes.passed, written).into_iter().map(lesson).collect();
        }
        for (wish, result) in self.checked.results().into_iter().enumerate() {
            let curriculum = Notes::skills_of(&notes.learned, result);
            match self.positions.get(&result).filter(|_| wish > 0) {
                Some(&monster) => {
                    self.plan.monsters[monster].level = None;
                    self.plan.also.push(FurtherResult { monster, curriculum });
                }
                None => self.plan.curriculum = curriculum,
            }
        }
    }

    fn add(&mut self, formula: Formula) -> Option<()> {
        let [bases, mates] = formula.parents.map(|parent| self.candidates(parent));
        let (link, (parents, child)) = [false, true].into_iter().find_map(|link| {
            let mut pairs =
                bases.iter().flat_map(|base| mates.iter().map(move |mate| [base.clone(), mate.clone()]));
            Some((link, pairs.find_map(|parents| self.breed(formula, parents, link))?))
        })?;
        let mut positions = [0; 2];
        for (side, parent) in parents.into_iter().enumerate() {
            self.spare.retain(|animal| Some(animal.id) != parent.animal());
            positions[side] = self.bred.remove(&formula.parents[side]).unwrap_or(self.plan.monsters.len());
            self.positions.insert(formula.parents[side], positions[side]);
            match self.plan.monsters.get_mut(positions[side]) {
                Some(bred) => *bred = parent,
                None => self.plan.monsters.push(parent),
            }
        }
        let [base, mate] = positions;
        let offspring = self.plan.monsters.len();
        self.bred.insert(formula.child, offspring);
        self.positions.insert(formula.child, offspring);
        self.plan.monsters.push(child);
        self.plan.steps.push(Step { link, ..Step::new([base, mate], offspring) });
        Some(())
    }
}
