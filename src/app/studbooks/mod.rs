//! Imports and exports a stable's animals.

mod merge;
mod rows;
mod simulations;
mod undo;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use self::merge::{Merge, Merged};

use super::pedigrees::lineage::out_of_time;
use super::saves::SaveReport;
use super::stables::write::StableWrite;
use super::{Code, DEFAULT_GAME, Error, Result, STUDBOOK_GAME, StableView, compute, limits, subject};
use crate::domain::breeding::may_be_parent;
use crate::domain::deadline::Deadline;
use crate::domain::findings::Finding;
use crate::domain::formats::battery_save;
use crate::domain::formats::studbook::{
    self, Column, OptionNames, Options, Remedy, Scope, Studbook, Vocabulary,
};
use crate::domain::game::{Fault, Game};
use crate::domain::ids::AnimalId;
use crate::domain::names::{list, quote};
use crate::domain::stable::{Animal, ParentRole, Status};

subject! {
    /// What the caller does with files of animals.
    Session::studbooks() -> Studbooks
}

#[derive(Debug, Clone, Default)]
pub struct ImportOrder {
    /// It is created if there is none.
    pub stable: String,
    pub game: Option<String>,
    /// The species of the animals that have none in the file or in the stable.
    pub species: Option<String>,
    pub dry_run: bool,
    pub options: Options,
    /// How the messages name the options.
    pub option_names: OptionNames,
    /// Its extension tells a battery save that is too damaged to be known by its content.
    pub file_name: Option<String>,
    /// For a battery save, the [`SaveReport::revision`] of the list that the user has seen.
    pub seen_revision: Option<i64>,
}

pub struct ImportReport {
    /// `None` after a dry run into a stable that does not exist.
    pub stable: Option<StableView>,
    pub is_new_stable: bool,
    /// With `added_founders`, the parents that have no row.
    pub added: usize,
    pub added_founders: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub new_species: Vec<String>,
    /// What each of the file's headings was taken for.
    pub columns: Vec<(Column, String)>,
    pub warnings: Vec<String>,
    /// It is set if the file was a battery save.
    pub save: Option<SaveReport>,
}

#[derive(Debug, Clone, Copy)]
pub enum ImportProgress {
    /// So many animals were read.
    Checking(usize),
    Saving {
        done: usize,
        total: usize,
    },
    Committing,
}

/// One mistake, whose message has a line for each fault.
fn refusal(faults: impl IntoIterator<Item = Fault>) -> Error {
    let lines: Vec<String> = faults.into_iter().map(|fault| fault.to_string()).collect();
    Error::user(Code::Invalid, ["file"], lines.join("\n"))
}

fn unreadable(finding: &Finding<Remedy>, names: OptionNames) -> Error {
    refusal([finding.with_advice(|remedy| names.advice(remedy))])
}

fn faults_of(book: &Studbook, names: OptionNames) -> Error {
    refusal(book.findings.faults_with_advice(|remedy| names.advice(remedy)))
}

fn warnings_of(book: &Studbook, names: OptionNames) -> Vec<String> {
    book.findings.warnings_with_advice(|remedy| names.advice(remedy))
}

/// Every animal's inbreeding as CSV, and the file's warnings. It needs no database.
pub fn inbreeding_of_file(
    bytes: Vec<u8>,
    options: &Options,
    names: OptionNames,
) -> Result<(String, Vec<String>)> {
    let mut book =
        studbook::read(&bytes, options, Scope::Parentage).map_err(|finding| unreadable(&finding, names))?;
    drop(bytes);
    let pedigree = book.plain_pedigree(options.hermaphrodites).ok_or_else(|| faults_of(&book, names))?;
    let deadline = Deadline::new(limits::HERD_TIME, Arc::default());
    let inbreeding = pedigree.inbreeding(&[], &deadline).ok_or_else(out_of_time)?;
    drop(pedigree);
    let csv = studbook::write_inbreeding(inbreeding.len(), |at| (&book.tags[at], inbreeding[at]));
    Ok((csv, warnings_of(&book, names)))
}

impl StableWrite {
    /// By position in the file.
    async fn stored_animals(&mut self, book: &Studbook) -> Result<Vec<Option<Animal>>> {
        let mut stored = vec![None; book.tags.len()];
        for tags in Vec::from_iter(book.tags.iter()).chunks(limits::ANIMALS_PER_ADD) {
            for animal in self.animals_tagged(tags).await? {
                if let Some(position) = book.tags.position(animal.tag.as_str()) {
                    stored[position] = Some(animal);
                }
            }
        }
        Ok(stored)
    }

    /// Checks the updated animals against the children and the births that the file does not list.
    async fn check_against_stable(&mut self, book: &mut Studbook, merged: &Merged) -> Result<()> {
        let updated: HashMap<AnimalId, &Animal> =
            merged.updated().iter().map(|animal| (animal.id, animal)).collect();
        let mut fault = |animal: &Animal, message: String| {
            let line = book.tags.position(animal.tag.as_str()).map_or(0, |position| book.lines[position]);
            book.findings.fault(line, format_args!("{} {message}", quote(&animal.tag)));
        };
        let children = self.db.children(&merged.recast).await?;
        for (side, (role, children)) in ParentRole::BOTH.into_iter().zip(children).enumerate() {
            let kept = children.iter().filter(|child| !updated.contains_key(&child.id));
            let mut parents: Vec<AnimalId> = kept.filter_map(|child| child.parents.both()[side]).collect();
            parents.sort();
            parents.dedup();
            for parent in parents.iter().filter_map(|id| updated.get(id)) {
                if !may_be_parent(&self.game.book, &parent.traits, role) {
                    fault(parent, format!("would be {}, but is a {role} in the stable", parent.traits.sex));
                }
            }
        }
        if !merged.recast.is_empty() {
            let broods = self.db.broods_under_way(self.stable.id, None).await?;
            let in_broods: HashSet<AnimalId> = broods.iter().flat_map(|brood| brood.animals()).collect();
            for animal in
                merged.recast.iter().filter(|id| in_broods.contains(id)).filter_map(|id| updated.get(id))
            {
                fault(
                    animal,
                    "has a part in a brood that is under way, so its sex and species must stay".into(),
                );
            }
        }
        for animal in self.used_up_in_births(&merged.revived).await?.iter().filter_map(|id| updated.get(id)) {
            fault(animal, "was used up in a recorded birth; undo the birth to get it back".into());
        }
        Ok(())
    }

    /// Notes the loops that pass through animals that the file does not list.
    async fn check_loops(&mut self, book: &mut Studbook, merged: &mut Merged) -> Result<()> {
        let loops = self.try_inbreeding(&mut merged.animals, &merged.moved).await?;
        let tags = merged
            .animals
            .iter()
            .filter(|_| !loops.is_empty())
            .map(|animal| (animal.id, animal.tag.as_str()));
        let tags: HashMap<AnimalId, &str> = tags.collect();
        for members in loops {
            let listed: Vec<&str> = members.iter().filter_map(|id| tags.get(id).copied()).take(20).collect();
            let line = listed.first().and_then(|&tag| book.tags.position(tag)).map_or(0, |at| book.lines[at]);
            let listed = list(listed.into_iter().map(quote), "and");
            book.findings.fault(
                line,
                format_args!(
                    "with the parents that the stable has, {listed} would be in a loop of ancestors"
                ),
            );
        }
        Ok(())
    }
}

impl Studbooks<'_> {
    /// That of the stable's game, or of the game that a new stable is to have.
    async fn vocabulary(&self, order: &ImportOrder) -> Result<Option<Vocabulary>> {
        let game = match (self.stables().find(order.stable.as_str().into()).await?, &order.game) {
            (Some(view), _) => Some(view.game),
            (None, Some(slug)) => self.games().find(slug).await?,
            (None, None) => None,
        };
        Ok(game.and_then(|game| Vocabulary::of(&game.book)))
    }

    /// The games whose species a file may hold by mistake, the default one first. There are none if the user has
    /// chosen a game, or if nothing names a species.
    async fn games_to_recognise(&self, book: &Studbook, order: &ImportOrder) -> Result<Vec<Arc<Game>>> {
        let has_column = book.details.iter().any(|detail| detail.column == Column::Species);
        if order.game.is_some() || !has_column && order.species.is_none() {
            return Ok(Vec::new());
        }
        let mut games = self.games().installed().await?;
        games.sort_by_key(|game| game.slug != DEFAULT_GAME);
        Ok(games)
    }

    /// Adds a file's animals to a stable, and updates those whose tags it has: all of them or none. A
    /// battery save is handed on.
    pub async fn import(
        &self,
        bytes: Vec<u8>,
        order: &ImportOrder,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        self.writer()?;
        if battery_save::is_meant(&bytes, order.file_name.as_deref()) {
            return self.saves().import(&bytes, order).await;
        }
        let options = Options { vocabulary: self.vocabulary(order).await?, ..order.options.clone() };
        let read = move |_: &_| studbook::read(&bytes, &options, Scope::Everything);
        let names = order.option_names;
        let mut book =
            self.compute(limits::HERD_TIME, read).await?.map_err(|finding| unreadable(&finding, names))?;
        progress(ImportProgress::Checking(book.tags.len()));

        // Read before the write begins, which must not wait for a second connection.
        let likely_games = self.games_to_recognise(&book, order).await?;
        let (mut write, is_new_stable) = self.stables().begin_import(order, STUDBOOK_GAME).await?;
        let view_before = write.view();
        let column = book.details.iter().filter(|detail| detail.column == Column::Species);
        let named: Vec<&str> =
            column.flat_map(|detail| &detail.cells).filter(|name| rows::is_species_name(name)).collect();
        let mut new_species = Vec::new();
        if write.game.book.own_species {
            new_species = write.add_species("species", order.species.as_deref().as_slice()).await?;
            new_species.extend(write.add_species("file", &named).await?);
        }
        book.warn_of_likely_game(&new_species, likely_games.iter().map(Arc::as_ref));
        let stored = if is_new_stable { Vec::new() } else { write.stored_animals(&book).await? };
        let merge = Merge::new(&mut write, order).await?;
        let (mut book, mut merged) = compute::blocking(move || merge.run(book, stored)).await?;
        write.check_against_stable(&mut book, &merged).await?;
        if !book.findings.has_faults() {
            write.check_loops(&mut book, &mut merged).await?;
        }
        if book.findings.has_faults() {
            return Err(faults_of(&book, names));
        }

        let mut report = ImportReport {
            stable: (!is_new_stable).then_some(view_before),
            is_new_stable,
            added: merged.added().len(),
            added_founders: merged.added_founders,
            updated: merged.updated().len(),
            unchanged: merged.unchanged,
            new_species,
            columns: std::mem::take(&mut book.columns),
            warnings: warnings_of(&book, names),
            save: None,
        };
        drop(book);
        let leaving =
            Vec::from_iter(merged.updated().iter().filter(|animal| animal.status != Status::Active));
        let needs = write.needs_for(&leaving).await?;
        report.warnings.extend(needs.into_iter().map(|need| format!("{need}, and the file takes it away")));
        if order.dry_run {
            write.check_room(report.added).await?;
        }
        let total = merged.animals.len();
        if !order.dry_run && (total > 0 || is_new_stable || !report.new_species.is_empty()) {
            write.load(merged.added(), |done| progress(ImportProgress::Saving { done, total })).await?;
            for (batch, animals) in merged.updated().chunks(limits::ANIMALS_PER_ADD).enumerate() {
                progress(ImportProgress::Saving {
                    done: report.added + batch * limits::ANIMALS_PER_ADD,
                    total,
                });
                write.db.save_animals(animals).await?;
            }
            write.note_import(report.added, std::mem::take(&mut merged.earlier)).await?;
            progress(ImportProgress::Committing);
            report.stable = Some(write.view());
            write.commit().await?;
        }
        Ok(report)
    }

    /// What a file's headings are taken for, whatever is wrong with its rows. Empty if it has no header.
    pub async fn columns_of(&self, bytes: Vec<u8>, order: &ImportOrder) -> Result<Vec<(Column, String)>> {
        let options = Options { vocabulary: self.vocabulary(order).await?, ..order.options.clone() };
        let read = move |_: &_| studbook::read(&bytes, &options, Scope::Everything).map(|book| book.columns);
        Ok(self.compute(limits::HERD_TIME, read).await?.unwrap_or_default())
    }

    /// Every animal's inbreeding as CSV.
    pub async fn inbreeding(&self, stable: &str) -> Result<String> {
        let view = self.stables().existing(stable.into()).await?;
        let mut db = self.store().snapshot().await?;
        let animals = db.all_animals(self.reader(), view.stable.id, &view.game).await?;
        Ok(studbook::write_inbreeding(animals.len(), |at| (&animals[at].tag, animals[at].inbreeding)))
    }
}
