//! A plan file read against a game: its monsters, its formulas, and what is wrong with them.

mod check;
mod claim;
mod convert;
mod notes;
pub mod syntax;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use self::convert::plan_file;
use self::notes::Notes;
use self::syntax::{Line, Place, Problem, Severity, Spec, Statement};
use super::deadline::Deadline;
use super::game::{Rulebook, Side};
use super::names::{UnknownName, fold};
use super::stable::Sex;

/// Suggesting a name compares it with every species, so only the first unknown kinds get a suggestion.
const SUGGESTED_KINDS: usize = 100;

#[derive(Debug, Default)]
pub struct CheckedPlanFile {
    /// In the order in which they first appear.
    pub monsters: Vec<WrittenMonster>,
    /// In an order in which they can be played, where there is one.
    pub formulas: Vec<Formula>,
    /// In the order of their places.
    pub problems: Vec<Problem>,
    /// The numbers of the lines that cannot be read.
    pub bad_lines: Vec<usize>,
    pub notes: Notes,
}

#[derive(Debug)]
pub struct WrittenMonster {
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
    /// Where the base, the mate and the child are written.
    pub places: [Place; 3],
}

impl Formula {
    pub fn child_place(&self) -> Place {
        self.places[2]
    }
}

/// Two mentions with the same identity are one monster.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    /// A kind that the game lacks is told apart by its folded name.
    kind: Result<Side, String>,
    sex: Option<Sex>,
    index: u32,
}

impl Identity {
    fn of(book: &Rulebook, spec: &Spec) -> Self {
        Self { kind: kind_of(book, spec).ok_or_else(|| fold(&spec.kind)), sex: spec.sex, index: spec.index }
    }
}

/// The position of each monster that a file has mentioned so far.
type Mentioned = HashMap<Identity, usize>;

/// Capitals mean a family; any other spelling means the species, if there is one.
fn kind_of(book: &Rulebook, spec: &Spec) -> Option<Side> {
    let species = book.names.species.get(&spec.kind).map(Side::Species);
    let family = book.names.families.get(&spec.kind).map(Side::Family).filter(|_| !spec.is_quoted);
    let is_capitals = spec.kind.chars().any(char::is_uppercase) && !spec.kind.chars().any(char::is_lowercase);
    if is_capitals { family.or(species) } else { species.or(family) }
}

impl CheckedPlanFile {
    /// Each problem with its line of the `text` that was read. An empty file has a problem and no line, which is "".
    pub fn problems_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a Problem, &'a str)> {
        let lines = Vec::from_iter(text.lines());
        self.problems
            .iter()
            .map(move |problem| (problem, lines.get(problem.place.line - 1).copied().unwrap_or_default()))
    }

    /// Lines end in `\n`. If the deadline passes, that is one more error.
    pub fn read(book: &Rulebook, text: &str, deadline: &Deadline) -> Self {
        let (lines, problems) = syntax::parse(text);
        let mut checked = Self {
            bad_lines: problems.iter().map(|problem| problem.place.line).collect(),
            problems,
            ..Self::default()
        };
        let mut mentioned = Mentioned::new();
        for line in lines {
            checked.add_line(book, line, &mut mentioned);
        }
        checked.read_notes(book, text, &mut mentioned);
        checked.check(book, deadline);
        checked.problems.sort();
        checked
    }

    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Error)
    }

    /// Why a picture would not show the file, if it would not.
    pub fn obstacle_to_drawing(&self) -> Option<&'static str> {
        let unreadable = (!self.bad_lines.is_empty()).then_some("some lines cannot be read");
        unreadable.or(self.monsters.is_empty().then_some("the file has no formula"))
    }

    fn report(&mut self, place: Place, severity: Severity, message: String) {
        self.problems.push(Problem { place, severity, message });
    }

    fn add_line(&mut self, book: &Rulebook, Line { statement, places }: Line, mentioned: &mut Mentioned) {
        match statement {
            Statement::Formula([base, mate, child]) => {
                let places = [places[0], places[1], places[2]];
                let base = self.mention(book, base, places[0], mentioned);
                let mate = self.mention(book, mate, places[1], mentioned);
                let child = self.mention(book, child, places[2], mentioned);
                self.formulas.push(Formula { parents: [base, mate], child, places });
            }
            Statement::Description(spec, name) => {
                let monster = self.mention(book, spec, places[0], mentioned);
                if let Some(earlier) = self.monsters[monster].name.replace(name.clone())
                    && earlier != name
                {
                    self.report(
                        places[0],
                        Severity::Warning,
                        format!("this monster was already named {earlier:?}"),
                    );
                }
            }
        }
    }

    /// Gives the position of the monster that `spec` means, which is added if this is its first mention.
    fn mention(&mut self, book: &Rulebook, spec: Spec, place: Place, mentioned: &mut Mentioned) -> usize {
        let kind = kind_of(book, &spec);
        let plus = spec.plus;
        let identity = Identity::of(book, &spec);
        let monster = *mentioned.entry(identity).or_insert_with(|| self.add_monster(book, spec, kind, place));
        self.raise_plus(book, monster, plus, place);
        monster
    }

    fn add_monster(&mut self, book: &Rulebook, mut spec: Spec, kind: Option<Side>, place: Place) -> usize {
        match kind {
            Some(Side::Species(species)) => spec.kind.clone_from(&book[species].name),
            Some(Side::Family(family)) => spec.kind = book[family].name.to_uppercase(),
            // No name in a plan file stands for a child of two species.
            Some(Side::ChildOf(_)) | None => {
                let families: Vec<String> =
                    book.current_families().map(|family| book[family].name.to_uppercase()).collect();
                let names = book
                    .current_species()
                    .map(|species| &book[species].name)
                    .chain(&families)
                    .map(String::as_str);
                let considered = if self.problems.len() < SUGGESTED_KINDS { usize::MAX } else { 0 };
                let unknown = UnknownName::new("species or family", &spec.kind, names.take(considered));
                self.report(place, Severity::Error, unknown.to_string());
            }
        }
        self.monsters.push(WrittenMonster { spec, kind, name: None, place });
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
