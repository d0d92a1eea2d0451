//! Whether an animal is still there: a status, a yes or a no, or the date on which it died or left.

use csv::StringRecord;

use super::cells::{flag, is_among, is_error, is_marker};
use super::columns::key;
use super::dates::{DateStyle, dates};
use super::{Column, Detail, Remedy};
use crate::domain::findings::Findings;
use crate::domain::names::quote;
use crate::domain::stable::{Animal, Born, Departure, Status};

const PRESENT: &str =
    "active alive living live a l present current here inherd onfarm onsite kept breeding breeder";
const DIED: &str = "dead deceased died death d culled cull euthanized euthanised euthanasia slaughtered butchered killed \
    stillborn putdown puttosleep pts destroyed predated necropsy";
const GONE: &str = "gone released shipped transferred transfer exported rehomed adopted traded donated givenaway gifted \
    lost missing escaped stolen removed inactive left departed disposed ltf losttofollowup";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Standing {
    Present,
    UsedUp,
    Gone(Option<Departure>),
}

/// `own_words` are the user's for an animal that has left.
fn standing(cell: &str, own_words: &[String]) -> Option<Standing> {
    let of_word = |word: &str| match key(word).as_str() {
        word if own_words.iter().any(|own| key(own) == word) => Some(Standing::Gone(None)),
        "consumed" => Some(Standing::UsedUp),
        "sold" => Some(Standing::Gone(Some(Departure::Sold))),
        "retired" => Some(Standing::Gone(Some(Departure::Retired))),
        word if is_among(word, PRESENT) => Some(Standing::Present),
        word if is_among(word, DIED) => Some(Standing::Gone(Some(Departure::Died))),
        word => is_among(word, GONE).then_some(Standing::Gone(None)),
    };
    // A word may have a remark after it, as in "Sold to Hill Farm".
    let first_word =
        || cell.split(|letter: char| !letter.is_alphabetic()).next().filter(|word| word.len() > 1);
    match Status::parse(cell) {
        Some(Status::Active) => Some(Standing::Present),
        // An export writes just this for every animal that has left, for whatever reason.
        Some(Status::Dead) => Some(Standing::Gone(None)),
        _ if is_marker(cell) => None,
        _ => of_word(cell).or_else(|| of_word(first_word()?)),
    }
}

/// Whether a cell of statuses says more than an animal's status and departure hold.
pub fn is_worth_keeping(cell: &str) -> bool {
    !is_marker(cell)
        && Status::parse(cell).is_none()
        && matches!(standing(cell, &[]), None | Some(Standing::Gone(None)))
}

#[derive(Debug, Clone, Copy, Default)]
struct Fate {
    standing: Option<Standing>,
    died: Option<Born>,
}

impl Fate {
    /// Of two columns that disagree, the one that says that it has left counts.
    fn note(&mut self, standing: Standing) {
        if matches!(self.standing, None | Some(Standing::Present))
            || self.standing == Some(Standing::Gone(None)) && standing != Standing::Present
        {
            self.standing = Some(standing);
        }
    }
}

/// What all such columns of a file say, by row.
#[derive(Debug, Default)]
pub struct Fates {
    rows: Vec<Fate>,
    has_deaths: bool,
    has_departures: bool,
}

fn is_filled(cell: &str) -> bool {
    !is_marker(cell) && !is_error(cell)
}

impl Fates {
    /// A column that turns out to say nothing of the kind becomes an attribute.
    pub fn read(
        details: &mut [Detail],
        lines: &[usize],
        own_words: &[String],
        style: DateStyle,
        findings: &mut Findings<Remedy>,
    ) -> Self {
        let mut fates = Self::default();
        for column in
            [Column::Status, Column::Departure, Column::LeftOn, Column::Died, Column::IsDead, Column::IsAlive]
        {
            let Some(detail) = details.iter_mut().find(|detail| detail.column == column) else { continue };
            let cells = &detail.cells;
            let is_understood = |cell: &str| match column {
                Column::Status | Column::Departure => standing(cell, own_words).is_some(),
                Column::IsAlive => flag(cell).is_some() || standing(cell, own_words).is_some(),
                _ => flag(cell).is_some() || style.is_date(cell) || standing(cell, own_words).is_some(),
            };
            let foreign = cells.iter().zip(lines).filter(|(cell, _)| is_filled(cell) && !is_understood(cell));
            let is_foreign = cells.iter().any(is_filled) && !cells.iter().any(is_understood);
            let (kind, remedy) = match column {
                _ if is_foreign => (
                    "statuses other than alive or dead, for which the column was kept as an attribute",
                    Some(Remedy::DeclareGone),
                ),
                Column::Died | Column::IsDead | Column::LeftOn => {
                    ("unreadable dates of animals that count as gone", None)
                }
                _ => (
                    "statuses that were not taken to mean that an animal has left",
                    Some(Remedy::DeclareGone),
                ),
            };
            let mut named = std::collections::HashSet::new();
            for (cell, line) in foreign.filter(|(cell, _)| named.insert(*cell)) {
                findings.warn_with(kind, remedy.clone(), || format!("{} on line {line}", quote(cell)));
            }
            if is_foreign {
                detail.column = Column::Attribute;
            } else {
                fates.take(detail, lines, own_words, style, findings);
            }
        }
        fates
    }

    fn take(
        &mut self,
        detail: &Detail,
        lines: &[usize],
        own_words: &[String],
        style: DateStyle,
        findings: &mut Findings<Remedy>,
    ) {
        let Detail { column, heading, cells } = detail;
        self.rows.resize(cells.len(), Fate::default());
        self.has_departures |= *column == Column::Departure;
        let gone = match column {
            Column::Died | Column::IsDead => Standing::Gone(Some(Departure::Died)),
            _ => Standing::Gone(
                ["sold", "sale"].iter().any(|word| key(heading).contains(word)).then_some(Departure::Sold),
            ),
        };
        for (fate, cell) in self.rows.iter_mut().zip(cells) {
            let stated = match (column, flag(cell)) {
                (Column::Status | Column::Departure, _) | (Column::IsAlive, None) => {
                    standing(cell, own_words)
                }
                (Column::IsAlive, Some(is_alive)) => Some(if is_alive { Standing::Present } else { gone }),
                (_, Some(has_left)) => Some(if has_left { gone } else { Standing::Present }),
                (_, None) if standing(cell, own_words) == Some(Standing::Present) => Some(Standing::Present),
                (_, None) => is_filled(cell).then_some(gone),
            };
            stated.into_iter().for_each(|stated| fate.note(stated));
        }
        if matches!(column, Column::Died | Column::IsDead) {
            let dated = StringRecord::from_iter(
                cells.iter().map(|cell| if flag(cell).is_none() && style.is_date(cell) { cell } else { "" }),
            );
            self.has_deaths |= *column == Column::Died;
            for (fate, died) in self.rows.iter_mut().zip(dates(&dated, lines, style, findings)) {
                fate.died = fate.died.or(died);
            }
        }
    }

    /// Whether the file tells the living from the others.
    pub fn are_stated(&self) -> bool {
        !self.rows.is_empty()
    }

    /// What the row leaves open stays as it is.
    pub fn apply(&self, row: usize, animal: &mut Animal) {
        let Some(&Fate { standing, died }) = self.rows.get(row) else { return };
        let is_death_withdrawn = self.has_deaths && animal.life.died.is_some();
        match standing.or(is_death_withdrawn.then_some(Standing::Present)) {
            None => {}
            Some(Standing::Present) => animal.set_status(Status::Active),
            Some(Standing::UsedUp) => animal.set_status(Status::Consumed),
            Some(Standing::Gone(departure)) => {
                animal.set_status(Status::Dead);
                if animal.game.book.has_castes() {
                    let life = &mut animal.life;
                    life.departure = departure.or(life.departure.filter(|_| !self.has_departures));
                    life.died = died.or(life.died.filter(|_| !self.has_deaths));
                }
            }
        }
    }
}
