//! A plan file read against a game: its monsters, its formulas, and what is wrong with them.

mod check;
mod convert;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use convert::plan_file;

use crate::deadline::Deadline;
use crate::formats::plan_file::{self, Place, Problem, Severity, Spec, Statement};
use crate::model::names::fold;
use crate::model::{Rulebook, Side, UnknownName};

/// Suggesting a name compares it with every species, so only the first unknown kinds get a suggestion.
const SUGGESTED_KINDS: usize = 100;

#[derive(Debug, Default)]
pub struct Sheet {
    /// In the order in which they first appear.
    pub monsters: Vec<SheetMonster>,
    /// In an order in which they can be played, where there is one.
    pub formulas: Vec<Formula>,
    /// In the order of their places.
    pub problems: Vec<Problem>,
    pub has_bad_lines: bool,
}

#[derive(Debug)]
pub struct SheetMonster {
    /// In the game's spelling, with the highest plus that the file gives it.
    pub spec: Spec,
    /// `None` for a kind that the game lacks.
    pub kind: Option<Side>,
    pub name: Option<String>,
    pub place: Place,
}

#[derive(Debug, Clone, Copy)]
pub struct Formula {
    /// The base and the mate.
    pub parents: [usize; 2],
    pub child: usize,
    /// Of the base, the mate and the child.
    pub places: [Place; 3],
}

/// Capitals mean a family; any other spelling means the species, if there is one.
fn kind_of(book: &Rulebook, spec: &Spec) -> Option<Side> {
    let species = book.names.species.get(&spec.kind).map(Side::Species);
    let family = book.names.families.get(&spec.kind).map(Side::Family).filter(|_| !spec.is_quoted);
    let is_capitals = spec.kind.chars().any(char::is_uppercase) && !spec.kind.chars().any(char::is_lowercase);
    if is_capitals { family.or(species) } else { species.or(family) }
}

impl Sheet {
    /// Lines end in `\n`. If the deadline passes, that is one more error.
    pub fn read(book: &Rulebook, text: &str, deadline: &Deadline) -> Self {
        let (lines, problems) = plan_file::parse(text);
        let mut sheet = Self { has_bad_lines: !problems.is_empty(), problems, ..Self::default() };
        let mut known = HashMap::new();
        for line in lines {
            let mut monster = |sheet: &mut Self, spec: Spec, position: usize| {
                let kind = kind_of(book, &spec).ok_or_else(|| fold(&spec.kind));
                let plus = spec.plus;
                let monster = *known
                    .entry((kind.clone(), spec.sex, spec.index))
                    .or_insert_with(|| sheet.add_monster(book, spec, kind.ok(), line.places[position]));
                sheet.raise_plus(book, monster, plus, line.places[position]);
                monster
            };
            match line.statement {
                Statement::Formula([base, mate, child]) => {
                    let parents = [monster(&mut sheet, base, 0), monster(&mut sheet, mate, 1)];
                    let child = monster(&mut sheet, child, 2);
                    sheet.formulas.push(Formula {
                        parents,
                        child,
                        places: [0, 1, 2].map(|at| line.places[at]),
                    });
                }
                Statement::Description(spec, name) => {
                    let monster = monster(&mut sheet, spec, 0);
                    if let Some(earlier) =
                        sheet.monsters[monster].name.replace(name.clone()).filter(|it| *it != name)
                    {
                        sheet.report(
                            line.places[0],
                            Severity::Warning,
                            format!("this monster was already named {earlier:?}"),
                        );
                    }
                }
            }
        }
        sheet.check(book, deadline);
        sheet.problems.sort();
        sheet
    }

    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Error)
    }

    /// Why a picture would not show the file, if it would not.
    pub fn obstacle_to_drawing(&self) -> Option<&'static str> {
        let unreadable = self.has_bad_lines.then_some("some lines cannot be read");
        unreadable.or(self.monsters.is_empty().then_some("the file has no formula"))
    }

    fn report(&mut self, place: Place, severity: Severity, message: String) {
        self.problems.push(Problem { place, severity, message });
    }

    fn add_monster(&mut self, book: &Rulebook, mut spec: Spec, kind: Option<Side>, place: Place) -> usize {
        match kind {
            Some(Side::Species(species)) => spec.kind.clone_from(&book[species].name),
            Some(Side::Family(family)) => spec.kind = book[family].name.to_uppercase(),
            None => {
                let families: Vec<String> =
                    book.current_families().map(|it| book[it].name.to_uppercase()).collect();
                let names =
                    book.current_species().map(|it| &book[it].name).chain(&families).map(String::as_str);
                let considered = if self.problems.len() < SUGGESTED_KINDS { usize::MAX } else { 0 };
                let unknown = UnknownName::new("species or family", &spec.kind, names.take(considered));
                self.report(place, Severity::Error, unknown.to_string());
            }
        }
        self.monsters.push(SheetMonster { spec, kind, name: None, place });
        self.monsters.len() - 1
    }

    fn raise_plus(&mut self, book: &Rulebook, monster: usize, plus: u8, place: Place) {
        let highest = &mut self.monsters[monster].spec.plus;
        *highest = plus.max(*highest);
        if plus > book.birth.max_plus {
            self.report(place, Severity::Error, format!("no monster has more than +{}", book.birth.max_plus));
        }
    }
}
