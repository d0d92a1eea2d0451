//! Bringing animals into a stable from a file, or from another stable.

use async_graphql::{Context, Enum, ID, InputObject, Object, Result, SimpleObject};
use base64::Engine;

use super::payload;
use crate::app::{self, Code, Error, ImportOrder, saves};
use crate::domain::formats::studbook::{self, ImportOption, OptionNames, Options};
use crate::domain::formats::text::Encoding;
use crate::doors::graphql::errors::{UserError, split};
use crate::doors::graphql::stables::animal::Animal;
use crate::doors::graphql::stables::playthrough::SavePlace;
use crate::doors::graphql::stables::stable::Stable;
use crate::doors::graphql::{int, session};

/// How a date such as 01/02/2024 is read.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "studbook::DateOrder")]
enum DateOrder {
    /// As the first of February.
    DayFirst,
    /// As the second of January.
    MonthFirst,
}

/// A file of animals.
#[derive(InputObject)]
struct StableImportInput {
    /// The stable. A name that none has creates one.
    stable: ID,
    /// The file as text. Give either this or `base64`.
    csv: Option<String>,
    /// The file's bytes: CSV, `.xlsx`, `.ods`, or a battery save.
    base64: Option<String>,
    /// The encoding of CSV in `base64`, such as `windows-1251`. By default it is Unicode, or else Windows-1252.
    encoding: Option<String>,
    /// The game of a new stable; `studbook` by default, and `dwm2` for a battery save.
    game: Option<String>,
    /// The species of the animals that have none in the file or in the stable.
    species: Option<String>,
    /// Check and report, but change nothing.
    #[graphql(default = false)]
    dry_run: bool,
    /// The columns of a file with no header, such as `["id", "dam", "sire"]`.
    columns: Option<Vec<String>>,
    /// What headings of your own mean, each as in `Vater=sire`.
    rename: Option<Vec<String>>,
    /// Further markers of an unknown parent.
    unknown: Option<Vec<String>>,
    /// Usual markers, such as `0`, that are ids in this file.
    real_id: Option<Vec<String>>,
    /// Further statuses of an animal that has left.
    gone: Option<Vec<String>>,
    /// The number that means male, if no parent shows it.
    male_code: Option<u8>,
    /// Whether the day or the month comes first, if no date shows it.
    date_order: Option<DateOrder>,
    /// Whether an animal of no stated sex may be both a sire and a dam.
    #[graphql(default = false)]
    hermaphrodites: bool,
    /// The sheet of a workbook; by default the first that holds a pedigree.
    sheet: Option<String>,
    /// For a battery save, the `SaveReport.revision` of the dry run that the user has seen. If the stable has
    /// changed since, that is a `CONFLICT`.
    revision: Option<ID>,
}

/// What an import did, or in a dry run would do.
#[derive(SimpleObject)]
struct ImportReport {
    /// Whether the stable is a new one.
    stable_created: bool,
    /// How many animals are new, with `addedFounders`.
    added: i32,
    /// How many of them are parents that have no row.
    added_founders: i32,
    /// How many animals of the stable were changed.
    updated: i32,
    /// How many rows were as the stable has them.
    unchanged: i32,
    /// The species of its own that the stable gained.
    new_species: Vec<String>,
    /// What each of the file's columns was taken for.
    columns: Vec<ImportColumn>,
    /// What is doubtful, one line for each kind.
    warnings: Vec<String>,
    /// Set if the file was a battery save.
    save: Option<SaveReport>,
}

/// A column of a file.
#[derive(SimpleObject)]
struct ImportColumn {
    /// As the file has it.
    heading: String,
    /// Such as `id`, `sire` or `attribute`. `rename` takes the same words.
    taken_as: &'static str,
}

/// The import to take back.
#[derive(InputObject)]
struct StableImportUndoInput {
    /// The stable whose last import it is.
    stable: ID,
    /// The `LastImport.revision` that the user has seen. If there has been another import since, that is a `CONFLICT`.
    revision: Option<ID>,
}

payload!(StableImportUndoPayload {
    /// The stable as it is now.
    stable: Stable
});

/// What a battery save holds. No real save has been read yet, so show this to the player before it is applied.
#[derive(SimpleObject)]
struct SaveReport {
    /// The stable's revision before the import.
    revision: ID,
    /// The player, the edition, the worlds, the keys, the farm and the library, each as a line.
    facts: Vec<String>,
    /// In the order of the save.
    monsters: Vec<SavedMonster>,
    /// The animals that were at hand and are not in the save: now used up as parents, or retired.
    gone: Vec<Animal>,
    /// For each saved plan, its name, how far it has got, and what to do next.
    plans: Vec<String>,
}

/// One monster of a battery save.
#[derive(SimpleObject)]
struct SavedMonster {
    /// As the import leaves it. After a dry run, a new one has no relatives.
    animal: Animal,
    /// Where the save has it.
    place: SavePlace,
    /// What the import does with it.
    change: SaveChange,
    /// It in words, with its stats, skills and parents.
    description: String,
}

/// What an import does with a monster of a battery save.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "saves::Change")]
enum SaveChange {
    /// It is added.
    New,
    /// The stable has it, and it is brought up to date.
    Changed,
    /// The stable has it just so.
    Same,
}

impl From<saves::SaveReport> for SaveReport {
    fn from(report: saves::SaveReport) -> Self {
        let monster = |listed: &saves::Listed| SavedMonster {
            animal: listed.animal.clone().into(),
            place: listed.place.into(),
            change: listed.change.into(),
            description: listed.description(),
        };
        Self {
            revision: report.revision.to_string().into(),
            facts: report.facts().into_iter().map(|(label, value)| format!("{label}: {value}")).collect(),
            monsters: report.monsters.iter().map(monster).collect(),
            plans: report.plans.iter().map(|plan| format!("{}: {}", plan.name, plan.news())).collect(),
            gone: report.gone.into_iter().map(Animal::from).collect(),
        }
    }
}

/// The answer to the mutation of the same name.
#[derive(SimpleObject)]
struct StableImportPayload {
    /// The stable; null after a dry run that would have created it.
    stable: Option<Stable>,
    /// What was done.
    report: Option<ImportReport>,
    /// Why nothing was changed; empty on success. The faults of a file are one message, with a line for each.
    user_errors: Vec<UserError>,
}

/// An animal to copy.
#[derive(InputObject)]
struct AnimalCopyInput {
    /// The original.
    animal: ID,
    /// Another stable of the same game.
    stable: ID,
}

/// The answer to the mutation of the same name.
#[derive(SimpleObject)]
struct AnimalCopyPayload {
    /// The copy.
    animal: Option<Animal>,
    /// How many animals the stable gained: the copy and its ancestors, less those that it had.
    added: i32,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

/// A stable to copy.
#[derive(InputObject)]
struct StableCopyToSimulateInput {
    /// One of the caller's stables.
    stable: ID,
    /// A repeat with the same key gives the same copy.
    idempotency_key: Option<String>,
}

payload!(StableCopyToSimulatePayload {
    /// The copy.
    stable: Stable
});

/// Text that is no revision is taken for one that no stable has.
fn seen_revision(revision: Option<ID>) -> Option<i64> {
    revision.map(|revision| revision.parse().unwrap_or(-1))
}

fn input_field(option: ImportOption<'_>) -> String {
    let field = match option {
        ImportOption::Game(slug) => return format!("game: {slug:?}"),
        ImportOption::RealId => "realId",
        ImportOption::MaleCode => "maleCode",
        ImportOption::DateOrder => "dateOrder",
        one_word => one_word.name(),
    };
    format!("the field {field}")
}

impl StableImportInput {
    fn file_and_order(self) -> app::Result<(Vec<u8>, ImportOrder)> {
        let refuse_encoding = |reason: String| Error::user(Code::Invalid, ["encoding"], reason);
        let encoding = match self.encoding {
            None => Encoding::default(),
            Some(_) if self.csv.is_some() => {
                return Err(refuse_encoding("csv is text already; send the file's bytes as base64".into()));
            }
            Some(label) => label.parse::<Encoding>().map_err(|error| refuse_encoding(error.to_string()))?,
        };
        let bytes = match (self.csv, self.base64) {
            (Some(text), None) => text.into_bytes(),
            (None, Some(text)) => (base64::engine::general_purpose::STANDARD
                .decode(text.replace(char::is_whitespace, "")))
            .map_err(|error| {
                Error::user(Code::Invalid, ["base64"], format!("this is not Base64: {error}"))
            })?,
            _ => return Err(Error::user(Code::Invalid, [], "give the file as either csv or base64")),
        };
        let options = Options {
            vocabulary: None,
            columns: self.columns.unwrap_or_default(),
            rename: self.rename.unwrap_or_default(),
            unknown: self.unknown.unwrap_or_default(),
            real_ids: self.real_id.unwrap_or_default(),
            gone: self.gone.unwrap_or_default(),
            male_code: self.male_code,
            date_order: self.date_order.map(Into::into),
            hermaphrodites: self.hermaphrodites,
            sheet: self.sheet,
            encoding,
        };
        Ok((
            bytes,
            ImportOrder {
                stable: self.stable.0,
                game: self.game,
                species: self.species,
                dry_run: self.dry_run,
                options,
                option_names: OptionNames(input_field),
                file_name: None,
                seen_revision: seen_revision(self.revision),
            },
        ))
    }
}

#[derive(Default)]
pub struct StudbookMutations;

#[Object]
impl StudbookMutations {
    /// Adds the animals of a CSV or `.xlsx` file to a stable, and updates those whose tags it has. A battery
    /// save brings the whole stable up to date, and retires the animals that it lacks; try it with `dryRun` first.
    /// A file too large for a request's body goes to `PUT /stables/{stable}/animals`.
    async fn stable_import(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The file.")] input: StableImportInput,
    ) -> Result<StableImportPayload> {
        let field = if input.csv.is_some() { "csv" } else { "base64" };
        let import = async {
            let (bytes, order) = input.file_and_order()?;
            session(ctx).studbooks().import(bytes, &order, &|_| ()).await
        };
        let (mut report, user_errors) = split(import.await.map_err(|error| error.renamed("file", field)))?;
        let stable = report.as_mut().and_then(|report| report.stable.take()).map(Stable);
        let report = report.map(|report| ImportReport {
            stable_created: report.is_new_stable,
            added: int(report.added),
            added_founders: int(report.added_founders),
            updated: int(report.updated),
            unchanged: int(report.unchanged),
            new_species: report.new_species,
            columns: report
                .columns
                .into_iter()
                .map(|(column, heading)| ImportColumn { heading, taken_as: column.heading() })
                .collect(),
            warnings: report.warnings,
            save: report.save.map(Into::into),
        });
        Ok(StableImportPayload { stable, report, user_errors })
    }

    /// Removes the animals that a stable's last import added, and puts back those that it updated. It is refused once
    /// one of them has changed, or a later animal, birth or saved plan may rest on them.
    async fn stable_import_undo(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The import.")] input: StableImportUndoInput,
    ) -> Result<StableImportUndoPayload> {
        let undone = session(ctx)
            .studbooks()
            .undo_import(input.stable.as_str().into(), seen_revision(input.revision))
            .await;
        StableImportUndoPayload::new(undone.map(|(view, _)| Stable(view)))
    }

    /// Copies a whole stable, so that `stableAdvance` can be tried on the copy and a real studbook stays as it is.
    /// The copy has the animals, their pedigree and the broods under way, but no birth records, events or plans.
    async fn stable_copy_to_simulate(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The stable.")] input: StableCopyToSimulateInput,
    ) -> Result<StableCopyToSimulatePayload> {
        let stable = input.stable.as_str().into();
        let copy = session(ctx).studbooks().copy_to_simulate(stable, input.idempotency_key.as_deref()).await;
        StableCopyToSimulatePayload::new(copy.map(Stable))
    }

    /// Copies an animal into another stable, as in a trade, with its ancestors as retired ones. An animal
    /// that is there already, as an original or a copy, is not copied again. The original stays as it is.
    async fn animal_copy(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The animal, and where to.")] input: AnimalCopyInput,
    ) -> Result<AnimalCopyPayload> {
        let (copied, user_errors) = split(
            session(ctx)
                .stables()
                .copy_animal(input.animal.as_str().into(), input.stable.as_str().into())
                .await,
        )?;
        let added = copied.as_ref().map_or(0, |copied| int(copied.added));
        Ok(AnimalCopyPayload { animal: copied.map(|copied| copied.animal.into()), added, user_errors })
    }
}
