//! Uploading a studbook or a battery save, and its report.

use axum::extract::Multipart;
use axum::extract::multipart::MultipartError;
use axum::http::{HeaderMap, StatusCode};
use maud::{Markup, html};

use super::import_preview::{self, MAX_KEPT_BYTES, Preview};
use super::{Visit, save};
use crate::app::{self, ImportOrder, ImportReport};
use crate::domain::formats::battery_save;
use crate::domain::formats::studbook::{
    DateOrder, ImportOption, MAX_BYTES, OptionNames, Options, Vocabulary,
};
use crate::doors::web::field::name_lists;
use crate::doors::web::form::{Form, MAX_FIELDS, Posted, hidden};
use crate::doors::web::page::{Answer, Failure, see_other};
use crate::doors::web::parts::{card, done, fact, notices};
use crate::doors::web::query::query;
use crate::doors::web::{content_length, links};

/// Of all fields but the file, together.
const MAX_OPTION_BYTES: usize = 64 << 10;
pub const MAX_BODY_BYTES: usize = MAX_BYTES + 2 * MAX_OPTION_BYTES;
const RARER_SUMMARY: &str = "If the file is unusual";
const RARER: [&str; 11] = [
    "gone",
    "encoding",
    "species",
    "rename",
    "columns",
    "unknown",
    "realIds",
    "maleCode",
    "dateOrder",
    "sheet",
    "hermaphrodites",
];

const ENCODINGS: [(&str, &str); 17] = [
    ("", "Unicode or Western"),
    ("windows-1250", "Central European (Windows-1250)"),
    ("windows-1251", "Cyrillic (Windows-1251)"),
    ("windows-1252", "Western (Windows-1252)"),
    ("windows-1253", "Greek (Windows-1253)"),
    ("windows-1254", "Turkish (Windows-1254)"),
    ("windows-1255", "Hebrew (Windows-1255)"),
    ("windows-1256", "Arabic (Windows-1256)"),
    ("windows-1257", "Baltic (Windows-1257)"),
    ("windows-1258", "Vietnamese (Windows-1258)"),
    ("windows-874", "Thai (Windows-874)"),
    ("shift_jis", "Japanese (Shift JIS)"),
    ("gb18030", "Simplified Chinese (GB 18030)"),
    ("big5", "Traditional Chinese (Big5)"),
    ("euc-kr", "Korean (EUC-KR)"),
    ("macintosh", "Western (Mac)"),
    ("cp437", "DOS (code page 437)"),
];

/// The label of an option's control. The game is chosen where a stable is created.
fn label(option: ImportOption<'_>) -> &'static str {
    match option {
        ImportOption::Columns => "Headings, if it has none",
        ImportOption::Rename => "Other headings",
        ImportOption::Unknown => "Marks for an unknown parent",
        ImportOption::RealId => "Usual marks that are real ids",
        ImportOption::Gone => "Statuses of animals that have left",
        ImportOption::MaleCode => "Number for male",
        ImportOption::DateOrder => "Dates",
        ImportOption::Hermaphrodites => "One animal may be both a sire and a dam",
        ImportOption::Sheet => "Sheet of the workbook",
        ImportOption::Encoding => "Encoding of a CSV file",
        ImportOption::Species => "Species, where none is named",
        ImportOption::Game(_) => "Game",
    }
}

fn control(option: ImportOption<'_>) -> String {
    match option {
        ImportOption::Game(_) => format!("it as the “{}”", label(option)),
        _ => format!("“{}”", label(option)),
    }
}

pub async fn show(visit: Visit, asked: Form) -> Answer {
    visit.check_may_write()?;
    page(
        &visit,
        &Form::blank(),
        asked.has("undone").then(|| done(html! { "The import has been taken back." })),
        None,
    )
    .await
}

pub async fn undo(visit: Visit, Posted(mut form): Posted) -> Answer {
    let seen = form.parsed("revision", "a revision of the stable", |text| text.parse().ok());
    match form.attempt(visit.session.studbooks().undo_import(visit.view.stable.id.into(), seen)).await? {
        Some(_) => see_other(&links::stable_tab(&visit.view, "import?undone=on")),
        None => page(&visit, &form, None, None).await,
    }
}

async fn undo_card(visit: &Visit) -> app::Result<Markup> {
    let Some(import) = visit.session.studbooks().last_import(&visit.view).await? else { return Ok(html! {}) };
    let question = format!(
        "Remove the {} that it added, and put back the {} that it updated?",
        import.added, import.updated
    );
    Ok(card(
        "The last import",
        html! {
            p {
                "It added " (import.added) " and updated " (import.updated) ". It can be taken back until \
                    something builds on it."
            }
            form method="post" action=(links::stable_tab(&visit.view, "import/undo")) {
                (hidden("revision", &import.revision.to_string()))
                button.danger data-confirm=(question) { "Take it back" }
            }
        },
    ))
}

#[derive(Default)]
struct File {
    name: Option<String>,
    bytes: Vec<u8>,
}

async fn receive(mut upload: Multipart) -> Result<(Form, File), Failure> {
    let broken = |error: MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Failure::new(error.status(), format!("the file is longer than {MAX_BYTES} bytes"))
        }
        status => Failure::new(status, error.body_text()),
    };
    let mut fields = Vec::new();
    let mut file = File::default();
    let mut length = 0;
    while fields.len() <= MAX_FIELDS
        && let Some(field) = upload.next_field().await.map_err(broken)?
    {
        let name = field.name().unwrap_or_default().to_owned();
        let file_name = field.file_name().map(String::from);
        let bytes = field.bytes().await.map_err(broken)?;
        if name == "file" || name == "kept" {
            // A file that is chosen anew replaces the one that a preview has kept.
            if name == "file" && !bytes.is_empty() {
                file = File { name: file_name, bytes: bytes.into() };
            } else if name == "kept" && file.bytes.is_empty() {
                file.bytes = import_preview::unpacked(&bytes)?;
            }
            continue;
        }
        length += bytes.len();
        if length > MAX_OPTION_BYTES {
            let message = format!("the options are longer than {MAX_OPTION_BYTES} bytes");
            return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        fields.push((name, String::from_utf8_lossy(&bytes).into()));
    }
    Ok((Form::new("post", fields)?, file))
}

pub async fn upload(visit: Visit, headers: HeaderMap, upload: Multipart) -> Answer {
    visit.check_may_write()?;
    let _turn = visit.session.upload_turn(content_length(&headers))?;
    let (form, file) = receive(upload).await?;
    let mut form = import_preview::with_chosen_columns(form);
    if form.has("revision") || battery_save::is_meant(&file.bytes, file.name.as_deref()) {
        return upload_save(&visit, form, file.bytes).await;
    }
    let options = Options {
        vocabulary: None,
        columns: form.list("columns"),
        rename: form.list("rename"),
        unknown: form.list("unknown"),
        real_ids: form.list("realIds"),
        gone: form.list("gone"),
        male_code: form.parsed("maleCode", "0, 1 or 2", |text| text.parse().ok().filter(|&code| code <= 2)),
        date_order: form.parsed("dateOrder", "day-first or month-first", |text| match text {
            "day-first" => Some(DateOrder::DayFirst),
            "month-first" => Some(DateOrder::MonthFirst),
            _ => None,
        }),
        hermaphrodites: form.flag("hermaphrodites"),
        sheet: form.text("sheet"),
        encoding: form
            .parsed("encoding", "one of the listed encodings", |text| text.parse().ok())
            .unwrap_or_default(),
    };
    let species = form.text("species");
    let dry_run = form.has("dryRun");
    let order = ImportOrder {
        stable: visit.id(),
        game: None,
        species,
        dry_run,
        options,
        option_names: OptionNames(control),
        ..ImportOrder::default()
    };
    let studbooks = visit.session.studbooks();
    let kept = (file.bytes.len() <= MAX_KEPT_BYTES).then(|| file.bytes.clone());
    let report = form.attempt(studbooks.import(file.bytes, &order, &|_| ())).await?;
    let columns = match (&report, &kept) {
        (Some(report), _) => report.columns.clone(),
        (None, Some(bytes)) => studbooks.columns_of(bytes.clone(), &order).await?,
        (None, None) => Vec::new(),
    };
    let is_stored = report.is_some() && !dry_run;
    let preview = (!is_stored).then(|| Preview { kept, columns, is_sound: report.is_some() });
    page(&visit, &form, report.map(|report| report_card(&visit, &report, dry_run)), preview.as_ref()).await
}

/// A save that is uploaded is only listed. The form under that list applies it.
async fn upload_save(visit: &Visit, mut form: Form, uploaded: Vec<u8>) -> Answer {
    let (agreed, seen_revision) = save::agreed(&mut form).unzip();
    let bytes = agreed.unwrap_or(uploaded);
    let order = ImportOrder {
        stable: visit.id(),
        dry_run: seen_revision.is_none(),
        seen_revision,
        ..ImportOrder::default()
    };
    let report = form.attempt(visit.session.saves().import(&bytes, &order)).await?;
    let outcome = report.as_ref().and_then(|report| {
        let listed = report.save.as_ref()?;
        Some(if order.dry_run {
            save::preview(listed, &report.warnings, &bytes)
        } else {
            save::applied(visit, listed)
        })
    });
    page(visit, &form, outcome, None).await
}

fn report_card(visit: &Visit, report: &ImportReport, is_trial: bool) -> Markup {
    let body = html! {
        dl.facts {
            (fact("Added", report.added))
            (fact("Of those, parents with no row", report.added_founders))
            (fact("Updated", report.updated))
            (fact("Unchanged", report.unchanged))
        }
        @if !report.new_species.is_empty() { p { "New species: " (report.new_species.join(", ")) "." } }
        (notices(&report.warnings))
        @if !is_trial {
            p.faint { "Columns: " (import_preview::described(&report.columns)) "." }
            p.actions {
                a.button.primary href={ (links::stable(&visit.view)) "?status=all" } { "See the animals" }
            }
        }
    };
    card(if is_trial { "The file is sound. Nothing was saved" } else { "The file was imported" }, body)
}

async fn page(visit: &Visit, form: &Form, outcome: Option<Markup>, preview: Option<&Preview>) -> Answer {
    let date_orders = [("", "As the file shows"), ("day-first", "Day first"), ("month-first", "Month first")];
    let rarer = html! {
        (form.field("species", label(ImportOption::Species)).suggest("species-names").text())
        (form.field("rename", label(ImportOption::Rename)).placeholder("Vater=sire, Mutter=dam").list())
        (form.field("columns", label(ImportOption::Columns)).placeholder("id, sire, dam").list())
        (form.field("unknown", label(ImportOption::Unknown)).list())
        (form.field("realIds", label(ImportOption::RealId)).list())
        (form.field("gone", label(ImportOption::Gone)).list())
        (form.field("maleCode", label(ImportOption::MaleCode)).number())
        (form.field("dateOrder", label(ImportOption::DateOrder)).select(date_orders))
        (form.field("sheet", label(ImportOption::Sheet)).text())
        (form.field("encoding", label(ImportOption::Encoding)).select(ENCODINGS))
        (form.field("hermaphrodites", label(ImportOption::Hermaphrodites)).checkbox())
    };
    let hint = "A table has a row for each animal. One whose id is here already is updated. With any \
        fault, nothing is saved.";
    let takes_saves = battery_save::can_be_read_for(&visit.view.game.book);
    let (title, kinds) = match takes_saves {
        true => ("Upload a save or a studbook", "Battery save, CSV or Excel file"),
        false if !visit.book().has_castes() => ("Upload a spreadsheet", "CSV or Excel file"),
        false => ("Upload a studbook", "CSV or Excel file"),
    };
    let is_kept = preview.is_some_and(|preview| preview.kept.is_some());
    let file = form.field("file", if is_kept { "Another file" } else { kinds }).hint(hint);
    let fields = html! {
        @if let Some(preview) = preview { (preview.fields(visit.book())) }
        .fields { @if is_kept { (file.file()) } @else { (file.required().file()) } }
        @if form.faults("file") {
            // A message about the file may point to one of these controls, so they must be in sight.
            details.more open { summary { (RARER_SUMMARY) } .fields { (rarer) } }
        } @else {
            (form.more(RARER_SUMMARY, &RARER, rarer))
        }
        p.actions {
            @if preview.is_some_and(|preview| preview.is_sound) {
                button name="dryRun" value="on" { "Preview again" }
                button.primary { "Import it" }
            } @else {
                button.primary name="dryRun" value="on" { "Preview" }
            }
        }
    };
    let book = visit.book();
    let has_vocabulary = Vocabulary::of(book).is_some();
    let own_columns = [
        (true, "id,species"),
        (book.has_sexes(), "sex"),
        (book.has_levels(), "level"),
        (book.has_plus(), "plus"),
        (has_vocabulary && book.has_skills(), book.skill_word().many),
        (true, "name"),
    ];
    let own_columns =
        Vec::from_iter(own_columns.into_iter().filter(|(has, _)| *has).map(|(_, heading)| heading)).join(",");
    let headings = if book.has_castes() { "id,species,sire,dam,sex,born" } else { &own_columns };
    let undo = undo_card(visit).await?;
    let content = html! {
        @if let Some(outcome) = outcome { (outcome) }
        .columns {
            form.card method="post" action=(links::stable_tab(&visit.view, "import")) enctype="multipart/form-data" {
                h2 { (title) } (form.around(fields)) (name_lists(&visit.view.game.book))
            }
            .stack { (undo) (card("What it looks like", html! {
                @if takes_saves {
                    p {
                        "A battery save is the .sav or .srm file that your emulator keeps beside the game. You see "
                        "its monsters before anything changes. Upload it again after playing, and your plans tick "
                        "themselves off."
                    }
                }
                p { "The first row of a table has headings, in any order:" }
                pre tabindex="0" { (headings) }
                @if has_vocabulary {
                    p {
                        "The id may be left out, and " (book.skill_word().many) " may be in one cell or in several "
                        "columns. So another tool's CSV export reads as it is, and a later one adds only who is new."
                    }
                }
                p {
                    "Other columns are kept as notes. An "
                    a href=(links::stable_tab(&visit.view, "animals")) { "export" }
                    " can be edited and uploaded again."
                }
            })) }
        }
    };
    visit.page("import", content).await?.form(form).answer(query!("stables/export", stable = visit.literal()))
}
