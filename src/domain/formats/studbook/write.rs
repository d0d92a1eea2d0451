//! Writes animals as CSV that reads back the same, and in which no cell is a formula.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::cells::{guarded, sex_letter};
use super::columns::{ATTRIBUTE_PREFIX, Column};
use super::{Vocabulary, dates};
use crate::domain::game::{Rulebook, SkillIx};
use crate::domain::parallel;
use crate::domain::stable::{Animal, Facet, Life, Personality, STAT_NAMES};

/// Quotes a cell if any delimiter is in it. A spreadsheet that splits at semicolons could otherwise
/// find a formula in the middle of one.
fn push_cell(out: &mut String, text: &str, is_id: bool) {
    let text = guarded(text, is_id);
    if text.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r')) {
        out.extend(["\"", &text.replace('"', "\"\""), "\""]);
    } else {
        out.push_str(&text);
    }
}

/// `id,inbreeding`, with all the digits that it takes to read each number back.
pub fn write_inbreeding<'a>(count: usize, animal: impl Fn(usize) -> (&'a str, f64) + Sync) -> String {
    let [first, second] = parallel::both(count, |half| {
        // The first half has room for both.
        let mut out = String::with_capacity(count * [32, 16][half]);
        out.push_str(["id,inbreeding\n", ""][half]);
        for (tag, inbreeding) in (half * count / 2..(half + 1) * count / 2).map(&animal) {
            push_line(&mut out, [tag], &[inbreeding]);
        }
        out
    });
    first + second.as_str()
}

/// A line of tags and then coefficients. A tag that is empty stays so, and the headings of a matrix are tags too.
pub fn push_line<'a>(out: &mut String, tags: impl IntoIterator<Item = &'a str>, coefficients: &[f64]) {
    for (at, tag) in tags.into_iter().enumerate() {
        out.extend((at > 0).then_some(','));
        push_cell(out, tag, true);
    }
    let mut digits = zmij::Buffer::new();
    for &coefficient in coefficients {
        out.push(',');
        out.push_str(if coefficient == 0.0 { "0" } else { digits.format(coefficient) });
    }
    out.push('\n');
}

/// Takes a stable's animals one by one. The columns are known only after the last.
pub struct Writer {
    /// The stable's day, from which ages are counted.
    today: i64,
    columns: Vec<Column>,
    /// The headings of the columns that not every stable has, in the order in which they were met.
    extras: IndexSet<String>,
    vocabulary: Option<Vocabulary>,
    skills_heading: String,
}

/// An animal's line, up to its last cell that is not empty among the columns that not every stable has.
pub struct ExportRow {
    pub text: String,
    pub extra_cells: usize,
}

impl ExportRow {
    /// What must follow a row's text, once it is known how many extra columns the file has.
    pub fn ending(extra_cells: usize, extra_columns: usize) -> impl Iterator<Item = u8> {
        std::iter::repeat_n(b',', extra_columns - extra_cells).chain([b'\n'])
    }
}

fn occasional_cells(animal: &Animal, today: i64) -> impl Iterator<Item = (Column, String)> {
    let life = &animal.life;
    let origin = animal.origin.as_ref();
    let facets = |values: Personality| {
        Facet::ALL.iter().zip(values).map(|(facet, value)| format!("{}={value}", facet.as_str())).collect()
    };
    let interests =
        Life::SEXES.iter().filter_map(|&sex| Some(format!("{sex}={}", life.interest_in(sex)?.as_str())));
    let joined = |pairs: Vec<String>| (!pairs.is_empty()).then(|| pairs.join(":"));
    let cells = [
        (Column::Died, life.died.map(dates::cell)),
        (Column::Departure, life.departure.map(|departure| departure.as_str().into())),
        (Column::CanBreed, life.cannot_breed.then(|| "no".into())),
        (Column::Caste, animal.caste_name().map(String::from)),
        (Column::AgeDays, life.birth_day.map(|born| (today - born).to_string())),
        (Column::Enclosure, life.enclosure.clone()),
        (Column::SocialRank, life.rank.map(|rank| rank.to_string())),
        (Column::PrivateRoom, life.private_room.then(|| "yes".into())),
        (Column::Facets, life.personality.map(facets).and_then(joined)),
        (Column::Interests, joined(interests.collect())),
        (Column::CopiedFrom, origin.map(|origin| origin.note.clone())),
        (Column::CopiedFromId, origin.map(|origin| origin.animal.to_string())),
    ];
    cells.into_iter().filter_map(|(column, text)| Some((column, text?)))
}

fn attribute_heading<'a>(name: &'a str, book: &Rulebook, vocabulary: Option<&Vocabulary>) -> Cow<'a, str> {
    let is_taken = Column::named(name).is_some_and(|(column, _)| column.is_of(book))
        || vocabulary.is_some_and(|words| words.column(name).is_some())
        || name.starts_with(ATTRIBUTE_PREFIX);
    if is_taken { format!("{ATTRIBUTE_PREFIX}{name}").into() } else { name.into() }
}

impl Writer {
    pub fn new(book: &Rulebook, today: i64) -> Self {
        use Column::*;
        let mut columns = vec![Id, Sire, Dam, Sex, Born, Name, Species, Status, Level, Plus];
        columns.extend((0..STAT_NAMES.len()).map(Stat).chain([Skills, InheritedSkills]));
        columns.retain(|&column| column.is_of(book) && (column != Sex || book.has_sexes()));
        let vocabulary = Vocabulary::of(book);
        let skills_heading =
            vocabulary.as_ref().map_or(Skills.heading(), |_| book.skill_word().many).to_owned();
        Self { today, columns, extras: IndexSet::new(), vocabulary, skills_heading }
    }

    /// `parents` are tags, empty where unknown.
    pub fn row(&mut self, animal: &Animal, parents: [&str; 2]) -> ExportRow {
        let book = &animal.game.book;
        let traits = &animal.traits;
        let skills = |list: &[SkillIx]| {
            list.iter().map(|&skill| book[skill].name.as_str()).collect::<Vec<_>>().join(":")
        };
        let mut row = String::new();
        for &column in &self.columns {
            let text: Cow<'_, str> = match column {
                Column::Id => animal.tag.as_str().into(),
                Column::Sire => parents[0].into(),
                Column::Dam => parents[1].into(),
                Column::Sex => sex_letter(traits.sex).into(),
                Column::Born => animal.born.map(dates::cell).unwrap_or_default().into(),
                Column::Name => animal.name.as_deref().unwrap_or_default().into(),
                Column::Species => book[traits.species].name.as_str().into(),
                Column::Status => animal.status.as_str().into(),
                Column::Level => traits.level.to_string().into(),
                Column::Plus => traits.plus.to_string().into(),
                Column::Stat(stat) => {
                    traits.stats[stat].map(|value| value.to_string()).unwrap_or_default().into()
                }
                Column::Skills => skills(&traits.known_skills).into(),
                Column::InheritedSkills => skills(&traits.inherited_skills).into(),
                _ => "".into(),
            };
            row.extend((column != Column::Id).then_some(','));
            push_cell(&mut row, &text, matches!(column, Column::Id | Column::Sire | Column::Dam));
        }
        let occasional =
            occasional_cells(animal, self.today).map(|(column, text)| (column.heading().into(), text));
        let attributes = animal
            .attributes
            .iter()
            .map(|(name, value)| (attribute_heading(name, book, self.vocabulary.as_ref()), value.clone()));
        let mut cells = Vec::new();
        for (heading, text) in occasional.chain(attributes) {
            let at = self.extras.insert_full(heading.into_owned()).0;
            cells.resize(cells.len().max(at + 1), String::new());
            cells[at] = text;
        }
        for text in &cells {
            row.push(',');
            push_cell(&mut row, text, false);
        }
        ExportRow { text: row, extra_cells: cells.len() }
    }

    pub fn extra_columns(&self) -> usize {
        self.extras.len()
    }

    /// The file's first line, for the rows so far.
    pub fn header(&self) -> String {
        let own = self
            .columns
            .iter()
            .map(|&column| if column == Column::Skills { &self.skills_heading } else { column.heading() });
        let mut out = String::new();
        for heading in own.chain(self.extras.iter().map(String::as_str)) {
            out.extend((!out.is_empty()).then_some(','));
            push_cell(&mut out, heading, false);
        }
        out + "\n"
    }
}
