//! Lays a file's animals over those that a stable has.

use super::ImportOrder;
use super::rows::Rows;
use crate::app::error::Mistakes;
use crate::app::stables::write::StableWrite;
use crate::app::{Code, Result, STUDBOOK_GAME, StableView};
use crate::domain::breeding::may_be_parent;
use crate::domain::formats::studbook::{Options, Studbook, inferred_sex};
use crate::domain::game::SpeciesIx;
use crate::domain::ids::AnimalId;
use crate::domain::names::quote;
use crate::domain::stable::{Animal, ParentRole, Sex, Status, Traits};

pub struct Merge {
    stable: StableView,
    options: Options,
    /// For a new animal whose species the file does not give.
    usual_species: Option<SpeciesIx>,
    /// Whether the user has named that species.
    is_species_given: bool,
}

#[derive(Default)]
pub struct Merged {
    /// The added ones, then the updated ones.
    pub animals: Vec<Animal>,
    added: usize,
    pub added_founders: usize,
    pub unchanged: usize,
    /// The updated ones that have other parents.
    pub moved: Vec<AnimalId>,
    /// Those that have another sex or species.
    pub recast: Vec<AnimalId>,
    /// Those that are no longer used up.
    pub revived: Vec<AnimalId>,
    /// The updated ones as they were.
    pub earlier: Vec<Animal>,
}

impl Merged {
    pub fn added(&self) -> &[Animal] {
        &self.animals[..self.added]
    }

    pub fn updated(&self) -> &[Animal] {
        &self.animals[self.added..]
    }
}

fn are_alike(a: &Animal, b: &Animal) -> bool {
    (&a.name, a.status, &a.traits, a.parents, a.born) == (&b.name, b.status, &b.traits, b.parents, b.born)
        && (&a.attributes, &a.origin, &a.life) == (&b.attributes, &b.origin, &b.life)
}

impl Merge {
    pub async fn new(write: &mut StableWrite, order: &ImportOrder) -> Result<Self> {
        let stable = write.view();
        let mut mistakes = Mistakes::default();
        let book = &stable.game.book;
        let usual_species = match &order.species {
            Some(name) => mistakes.find("species", &book.names.species, name),
            None if book.own_species => match write.db.species_since(stable.stable.id, 0).await?[..] {
                [only] => stable.game.species_with_id(only),
                _ => book.current_species().next(),
            },
            None => book.current_species().next().filter(|_| book.current_species().count() == 1),
        };
        if order.options.male_code.is_some_and(|code| code > 2) {
            mistakes.note(Code::Invalid, "maleCode", "the code of a male is 0, 1 or 2");
        }
        let options = order.options.clone();
        let is_species_given = order.species.is_some();
        mistakes.finish(Some(Self { stable, options, usual_species, is_species_given }))
    }

    /// Whether the species that the user has named replaces this one of a stored animal. It replaces only the
    /// first species of the built-in studbook, which stands for a species that nobody has stated.
    fn fills_in(&self, stored: SpeciesIx) -> bool {
        let game = &self.stable.game;
        self.is_species_given
            && game.slug == STUDBOOK_GAME
            && game.book.current_species().next() == Some(stored)
    }

    /// `stored` is by position in the file. What is wrong goes into the book's findings.
    pub fn run(self, mut book: Studbook, stored: Vec<Option<Animal>>) -> (Studbook, Merged) {
        let was = |position: usize| stored.get(position).and_then(Option::as_ref);
        let new =
            |tag: &str| self.stable.new_animal(tag.into(), Traits::new(SpeciesIx::new(0), Sex::Unknown));
        let mut animals: Vec<Animal> = book
            .tags
            .iter()
            .enumerate()
            .map(|(at, tag)| was(at).cloned().unwrap_or_else(|| new(tag)))
            .collect();

        let rows = Rows::new(&mut book, &self.stable, &self.options);
        for (row, animal) in animals.iter_mut().enumerate().take(book.rows) {
            let stored_species = was(row).map(|stored| stored.traits.species);
            let kept_species = stored_species.filter(|&species| !self.fills_in(species));
            if self.is_species_given
                && !rows.names_species(row)
                && kept_species.is_some_and(|kept| Some(kept) != self.usual_species)
            {
                let example = || format!("{animal} on line {}", book.lines[row]);
                book.findings.warn("animals that keep the species that they have", example);
            }
            if !book.findings.is_full() {
                rows.apply(
                    row,
                    book.lines[row],
                    animal,
                    kept_species.or(self.usual_species),
                    &mut book.findings,
                );
            }
        }
        for row in 0..book.rows {
            let named =
                book.parents[row].into_iter().enumerate().filter(|&(side, _)| book.names_parents[side]);
            for (side, parent) in named {
                let id = parent.map(|parent| animals[parent as usize].id);
                *animals[row].parents.in_role(ParentRole::BOTH[side]) = id;
            }
            // A new parent that has no row is taken to be of its child's species.
            for parent in book.parents[row].into_iter().flatten().map(|parent| parent as usize) {
                if parent >= book.rows && was(parent).is_none() && book.lines[parent] == book.lines[row] {
                    animals[parent].traits.species = animals[row].traits.species;
                    animals[parent].status = if rows.has_statuses() { Status::Dead } else { Status::Active };
                }
            }
        }
        self.check_sexes(&mut book, &rows, &mut animals, |position| was(position).is_some());
        warn_of_dates(&mut book, &animals);
        if self.stable.game.book.has_real_animals() {
            warn_of_other_species(&mut book, &animals);
        }
        book.pedigree();
        let merged = self.sort_out(&mut book, animals, &stored);
        (book, merged)
    }

    fn check_sexes(
        &self,
        book: &mut Studbook,
        rows: &Rows<'_>,
        animals: &mut [Animal],
        is_stored: impl Fn(usize) -> bool,
    ) {
        let rules = &self.stable.game.book;
        for ((position, animal), roles) in animals.iter_mut().enumerate().zip(book.roles()) {
            let known = book.sexes[position].or(Some(animal.traits.sex).filter(|&sex| sex != Sex::Unknown));
            let sex = known
                .or((!rules.has_sexes()).then_some(Sex::Neuter))
                .or(inferred_sex(roles, self.options.hermaphrodites))
                .or(is_stored(position).then_some(Sex::Unknown));
            animal.traits.sex = sex.unwrap_or(Sex::Unknown);
            let mut mistakes = Mistakes::default();
            mistakes.caste(rules, &mut animal.traits, rows.caste(position));
            let sex = sex.map(|_| animal.traits.sex);
            book.check_roles(position, roles, sex, |role| may_be_parent(rules, &animal.traits, role));
            mistakes.messages().for_each(|message| book.findings.fault(book.lines[position], message));
        }
        for (position, parents) in book.parents.iter().enumerate() {
            if let [Some(sire), Some(dam)] = *parents
                && sire == dam
                && (animals[sire as usize].traits.sex == Sex::Unknown
                    && (book.sexes[sire as usize].is_some() || is_stored(sire as usize))
                    || !rules.has_sexes()
                    || rules.sex_changer().is_some())
            {
                book.findings
                    .fault(book.lines[position], "only a hermaphrodite can be both the sire and the dam");
            }
        }
    }

    fn sort_out(&self, book: &mut Studbook, mut animals: Vec<Animal>, stored: &[Option<Animal>]) -> Merged {
        let mut merged = Merged::default();
        let mut updated = Vec::new();
        let mut positions = 0..;
        animals.retain(|animal| {
            let position = positions.next().unwrap_or_default();
            let Some(Some(old)) = stored.get(position) else {
                if position >= book.rows {
                    merged.added_founders += 1;
                    book.note_added_founder(position);
                }
                return true;
            };
            if are_alike(old, animal) {
                merged.unchanged += usize::from(position < book.rows);
                return false;
            }
            let line = book.lines[position];
            let tag = quote(&animal.tag);
            if old.parents != animal.parents && old.birth.is_some() {
                book.findings.fault(line, format_args!("the parents of {tag} come from its birth record"));
            } else if old.parents != animal.parents {
                book.findings.warn("animals whose parents changed", || format!("{tag} on line {line}"));
                merged.moved.push(animal.id);
            }
            let before = &old.traits;
            let now = &animal.traits;
            merged
                .recast
                .extend(((before.sex, before.species) != (now.sex, now.species)).then_some(animal.id));
            merged
                .revived
                .extend((old.status == Status::Consumed && animal.status != old.status).then_some(animal.id));
            merged.earlier.push(old.clone());
            updated.push(Animal { revision: self.stable.stable.revision, ..animal.clone() });
            false
        });
        merged.added = animals.len();
        animals.append(&mut updated);
        Merged { animals, ..merged }
    }
}

fn warn_of_dates(book: &mut Studbook, animals: &[Animal]) {
    for (row, child) in animals.iter().enumerate().take(book.rows) {
        if child.life.died.zip(child.born).is_some_and(|(died, born)| died.is_before(born)) {
            let example = || format!("{} on line {}", quote(&child.tag), book.lines[row]);
            book.findings.warn("animals that died before they were born", example);
        }
        for parent in book.parents[row].into_iter().flatten().map(|parent| &animals[parent as usize]) {
            if let Some((early, late)) =
                parent.born.zip(child.born).filter(|(early, late)| !early.is_before(*late))
            {
                let example = || {
                    format!(
                        "{} ({early}) and {} ({late}) on line {}",
                        quote(&parent.tag),
                        quote(&child.tag),
                        book.lines[row]
                    )
                };
                book.findings.warn("parents born no earlier than their child", example);
            }
        }
    }
}

fn warn_of_other_species(book: &mut Studbook, animals: &[Animal]) {
    for (row, child) in animals.iter().enumerate().take(book.rows) {
        let parents = book.parents[row].into_iter().flatten().map(|parent| &animals[parent as usize]);
        for parent in parents.filter(|parent| parent.traits.species != child.traits.species) {
            let example = || format!("{parent} and {child} on line {}", book.lines[row]);
            book.findings.warn("parents of another species than their child", example);
        }
    }
}
