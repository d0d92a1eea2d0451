//! What a row says about its animal, beyond its parents and its sex.

use crate::app::error::Mistakes;
use crate::app::{Code, LifeEdit, StableView, now};
use crate::domain::findings::Findings;
use crate::domain::formats::studbook::{self, Column, DateStyle, Detail, Fates, Options, Remedy, Studbook};
use crate::domain::game::{Rulebook, SkillIx, SpeciesIx};
use crate::domain::ids::AnimalId;
use crate::domain::names::{self, quote};
use crate::domain::stable::{Animal, Born, Facet, Interest, Life, Origin};

pub struct Rows<'a> {
    rules: &'a Rulebook,
    details: Vec<Detail>,
    dates: Vec<Option<Born>>,
    fates: Fates,
    altered: Vec<usize>,
    today: i64,
}

/// A cell that holds a marker, such as `NA`, names no species.
pub fn is_species_name(cell: &str) -> bool {
    !studbook::is_marker(cell)
}

impl Mistakes {
    /// Reads a list such as `FAMILY=10:POWER=-5`.
    fn pairs<K, V>(
        &mut self,
        heading: &str,
        cell: &str,
        key: impl Fn(&str) -> Option<K>,
        value: impl Fn(&str) -> Option<V>,
    ) -> Vec<(K, V)> {
        let pair = |item: &str| item.split_once('=').and_then(|(a, b)| key(a.trim()).zip(value(b.trim())));
        let wrong = |item: &str| format!("{} is nothing that {heading} can hold", quote(item));
        studbook::items(cell)
            .iter()
            .filter_map(|item| pair(item).or_else(|| self.add(Code::Invalid, heading, wrong(item))))
            .collect()
    }
}

impl<'a> Rows<'a> {
    /// Takes the book's details. A column that means something else here is kept as an attribute.
    pub fn new(book: &mut Studbook, stable: &'a StableView, options: &Options) -> Self {
        let rules = &stable.game.book;
        let mut details = std::mem::take(&mut book.details);
        details
            .iter_mut()
            .filter(|detail| !detail.column.is_of(rules))
            .for_each(|detail| detail.column = Column::Attribute);
        let cells_of = |column: Column| Some(&details.iter().find(|detail| detail.column == column)?.cells);
        let mut style = DateStyle {
            order: options.date_order,
            counts_from_1904: book.counts_from_1904,
            today: Born::at(now()),
        };
        // A date in either column can show the order for both.
        if let Some(deaths) = cells_of(Column::Died) {
            let shown = || {
                cells_of(Column::Born)
                    .into_iter()
                    .chain([deaths])
                    .find_map(|cells| style.order_shown_by(cells))
            };
            style.order = style.order.or_else(shown);
        }
        let dates = cells_of(Column::Born)
            .map_or_else(Vec::new, |cells| studbook::dates(cells, &book.lines, style, &mut book.findings));
        let fates = Fates::read(&mut details, &book.lines, &options.gone, style, &mut book.findings);
        let is_detail = |(column, _): &&mut (Column, String)| {
            !matches!(column, Column::Id | Column::Sire | Column::Dam | Column::Sex)
        };
        for ((column, _), detail) in book.columns.iter_mut().filter(is_detail).zip(&details) {
            *column = detail.column;
        }
        Self {
            rules,
            details,
            dates,
            fates,
            altered: std::mem::take(&mut book.altered),
            today: stable.stable.day,
        }
    }

    pub fn has_statuses(&self) -> bool {
        self.fates.are_stated()
    }

    /// Whether a column of statuses may keep its cells as an attribute, which no other column does under its heading.
    fn has_room_for(&self, heading: &str) -> bool {
        !self.details.iter().any(|detail| detail.column == Column::Attribute && detail.heading == heading)
    }

    /// `None` for a parent that has no row, too.
    pub fn caste(&self, row: usize) -> Option<&str> {
        self.details
            .iter()
            .find(|detail| detail.column == Column::Caste)?
            .cells
            .get(row)
            .filter(|name| !name.is_empty())
    }

    pub fn names_species(&self, row: usize) -> bool {
        is_species_name(self.cell(row, Column::Species))
    }

    fn cell(&self, row: usize, column: Column) -> &str {
        self.details.iter().find(|detail| detail.column == column).map_or("", |detail| &detail.cells[row])
    }

    /// Changes the animal as the row says, and notes what is wrong with the row as faults of `line`. `usual` is
    /// the species if the row names none.
    pub fn apply(
        &self,
        row: usize,
        line: usize,
        animal: &mut Animal,
        usual: Option<SpeciesIx>,
        findings: &mut Findings<Remedy>,
    ) {
        let rules = self.rules;
        let mut mistakes = Mistakes::default();
        let species = match Some(self.cell(row, Column::Species)).filter(|name| is_species_name(name)) {
            // A stored animal may have a species that the game has dropped.
            Some(name) if usual.is_some_and(|usual| rules[usual].name == name) => usual,
            Some(name) => mistakes.find("species", &rules.names.species, name),
            None if usual.is_some() => usual,
            None => return findings.fault_with(line, "the row names no species", Some(Remedy::GiveSpecies)),
        };
        if let Some(species) = species {
            self.apply_details(row, animal, species, &mut mistakes);
        }
        mistakes.messages().for_each(|message| findings.fault(line, message));
    }

    fn apply_details(&self, row: usize, animal: &mut Animal, species: SpeciesIx, mistakes: &mut Mistakes) {
        let rules = self.rules;
        if std::mem::replace(&mut animal.traits.species, species) != species {
            animal.traits.caste = None;
        }
        let mut level = None;
        let mut life = LifeEdit::default();
        for Detail { column, heading, cells } in &self.details {
            let cell = &cells[row];
            let traits = &mut animal.traits;
            let mut number = || {
                let text = Some(studbook::without_fraction(cell))
                    .filter(|&text| text == "0" || !studbook::is_marker(text))?;
                text.parse().ok().or_else(|| {
                    mistakes.add(
                        Code::Invalid,
                        heading,
                        format!("{heading} must be a whole number, not {}", quote(cell)),
                    )
                })
            };
            // A stored animal may also have skills that the game has dropped.
            let other_skills = |had: &[SkillIx]| {
                Some(studbook::skill_names(rules, cell))
                    .filter(|names| !names.iter().eq(had.iter().map(|&skill| &rules[skill].name)))
            };
            match *column {
                Column::Born => animal.born = self.dates[row],
                Column::Name if cell.is_empty() => animal.name = None,
                Column::Name => animal.name = mistakes.text("name", cell),
                Column::Status if self.has_room_for(heading) && !studbook::is_marker(cell) => {
                    mistakes.attribute(
                        animal,
                        heading,
                        if studbook::is_worth_keeping(cell) { cell } else { "" },
                    );
                }
                Column::CanBreed => animal.life.cannot_breed = studbook::flag(cell) == Some(false),
                Column::Level => level = number(),
                Column::Plus => traits.plus = number().map_or(traits.plus, |plus| mistakes.plus(rules, plus)),
                Column::Stat(stat) => {
                    let value = number();
                    traits.stats[stat] = mistakes.stat(rules, stat, value);
                }
                Column::Skills => {
                    if let Some(names) = other_skills(&traits.known_skills) {
                        traits.known_skills = mistakes.known_skills(rules, &names);
                    }
                }
                Column::InheritedSkills => {
                    if let Some(names) = other_skills(&traits.inherited_skills) {
                        traits.inherited_skills = mistakes.inherited_skills(rules, &names);
                    }
                }
                Column::AgeDays => life.age_days = Some(number()),
                Column::SocialRank => life.rank = Some(number()),
                Column::Enclosure => life.enclosure = Some((!cell.is_empty()).then(|| cell.into())),
                Column::PrivateRoom => {
                    life.private_room = Some(matches!(cell.to_lowercase().as_str(), "yes" | "true" | "1"))
                }
                Column::Facets => {
                    life.facets = mistakes.pairs(heading, cell, Facet::parse, |value| value.parse().ok())
                }
                Column::Interests => {
                    let side = |sex: &str| Life::SEXES.iter().position(|known_sex| known_sex.as_str() == sex);
                    mistakes
                        .pairs(heading, cell, side, Interest::parse)
                        .into_iter()
                        .for_each(|(side, interest)| life.interests[side] = Some(interest));
                }
                Column::CopiedFromId => animal.origin = self.origin(row, cell, mistakes),
                Column::Attribute | Column::LeftOn => mistakes.attribute(animal, heading, cell),
                Column::Id
                | Column::Sire
                | Column::Dam
                | Column::Sex
                | Column::Species
                | Column::Caste
                | Column::CopiedFrom
                | Column::Status
                | Column::Died
                | Column::Departure
                | Column::IsDead
                | Column::IsAlive => {}
            }
        }
        self.fates.apply(row, animal);
        animal.life.cannot_breed |= rules.has_castes() && self.altered.binary_search(&row).is_ok();
        if let Some(level) = level {
            animal.traits.level = mistakes.level("level", rules, &animal.traits, level);
        }
        mistakes.life(animal, &life, self.today);
        mistakes.attribute_count(animal);
    }

    fn origin(&self, row: usize, id: &str, mistakes: &mut Mistakes) -> Option<Box<Origin>> {
        let note = self
            .cell(row, Column::CopiedFrom)
            .chars()
            .filter(|c| !c.is_control())
            .take(3 * names::MAX_NAME_CHARS);
        match id.parse::<AnimalId>() {
            Ok(animal) => Some(Box::new(Origin { animal, note: note.collect() })),
            Err(_) if id.is_empty() => None,
            Err(_) => mistakes.add(
                Code::Invalid,
                "origin",
                format!("copied_from_id must be an animal's id, not {}", quote(id)),
            ),
        }
    }
}
