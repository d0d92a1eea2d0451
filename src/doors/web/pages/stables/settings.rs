//! A stable's settings, publishing it, and deleting it.

use maud::{Markup, html};

use super::Visit;
use crate::app::StableSettings;
use crate::app::stables::sources::{Sources, TickedSources};
use crate::doors::web::done::Done;
use crate::doors::web::form::{Form, Posted, hidden};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, see_other};
use crate::doors::web::pages::plans::plan_form;
use crate::doors::web::parts::{card, done};
use crate::doors::web::query::query;
use crate::doors::web::submission::{Editable, Submission};

const FIELDS: Editable = Editable {
    typed: &["name", "edition", "populationLimit", "species", "farmSize", "newKeys"],
    checkboxes: &["habitats", "nowhere", "gifts", "partners", "keys"],
};

/// The fields for the lists of [`Sources::by_kind`].
const SOURCE_FIELDS: [&str; 3] = ["gifts", "partners", "keys"];

/// The form as the stable has it now.
fn stored(visit: &Visit, sources: &Sources) -> Form {
    let view = &visit.view;
    let book = &visit.view.game.book;
    let mut form = Form::blank()
        .with("name", &view.stable.name)
        .with("edition", view.edition().map_or("", |edition| &book[edition]))
        .with("nowhere", if view.habitats().is_some_and(|open| open.is_empty()) { "on" } else { "" })
        .with("populationLimit", view.stable.population_limit)
        .with("farmSize", view.stable.playthrough.farm_size.map_or(String::new(), |size| size.to_string()));
    for (field, (_, all)) in SOURCE_FIELDS.into_iter().zip(sources.by_kind()) {
        form = all
            .iter()
            .filter(|source| source.is_ticked)
            .fold(form, |form, source| form.with(field, &source.name));
    }
    view.habitats().into_iter().flatten().fold(form, |form, habitat| form.with("habitats", &book[habitat]))
}

pub async fn show(visit: Visit, asked: Form) -> Answer {
    let sources = visit.session.stables().sources(&visit.view).await?;
    page(&visit, &stored(&visit, &sources), &Form::default(), asked.has("saved")).await
}

pub async fn submit(visit: Visit, Posted(mut form): Posted) -> Answer {
    let session = &visit.session;
    let id = visit.view.stable.id;
    let stored = stored(&visit, &session.stables().sources(&visit.view).await?);
    let action = form.raw("action").to_owned();
    let saved = links::stable_tab(&visit.view, "settings?saved=on");
    match action.as_str() {
        "publish" | "hide" => {
            session.stables().publish(id.into(), action == "publish").await?;
            see_other(&saved)
        }
        "delete" if form.raw("confirm").trim() != visit.view.stable.name => {
            form.reject("confirm", "this is not the stable's name, so nothing was deleted");
            page(&visit, &stored, &form, false).await
        }
        "delete" => {
            session.stables().delete(id.into()).await?;
            see_other(&Done::StableDeleted.at("/stables"))
        }
        _ => {
            let mut submission = FIELDS.compare(&form, &stored);
            let has_new_habitats = submission.is_changed("habitats") || submission.is_changed("nowhere");
            let settings = StableSettings {
                name: submission.required_text("name"),
                edition: submission.text("edition"),
                habitats: has_new_habitats.then(|| plan_form::habitats(&submission.form)),
                species: submission.form.list("species"),
                population_limit: submission.number("populationLimit"),
                farm_size: submission.is_changed("farmSize").then(|| submission.form.number("farmSize")),
                sources: ticked_sources(&submission),
                temperatures: Vec::new(),
            };
            match submission.form.attempt(session.stables().update(id.into(), settings)).await? {
                Some(_) => see_other(&saved),
                None => page(&visit, &submission.form, &Form::default(), false).await,
            }
        }
    }
}

fn ticked_sources(submission: &Submission) -> TickedSources {
    let ticked = |field| Vec::from_iter(submission.form.all(field).map(String::from));
    let changed = |field| submission.is_changed(field).then(|| ticked(field));
    let new_keys = submission.form.list("newKeys");
    let keys = if new_keys.is_empty() { changed("keys") } else { Some([ticked("keys"), new_keys].concat()) };
    TickedSources { gifts: changed("gifts"), partners: changed("partners"), keys }
}

fn source_fields(form: &Form, sources: &Sources, has_keys: bool) -> Markup {
    let kinds = SOURCE_FIELDS.into_iter().zip(sources.by_kind());
    html! {
        h3 { "What else plans may use" }
        .fields {
            @for (field, (label, all)) in kinds.filter(|(field, (_, all))| !all.is_empty() || form.faults(field)) {
                (form.field(field, label).checkboxes(&Vec::from_iter(all.iter().map(|source| source.name.clone()))))
            }
            @if has_keys {
                (form.field("newKeys", "Magic keys to add").placeholder("Name and level, with commas \
                    between keys").list())
            }
            (form.field("farmSize", "Room on the farm").number())
        }
        details.more {
            summary { "What is known of each" }
            ul.rows {
                @for source in sources.by_kind().into_iter().flat_map(|(_, all)| all) {
                    li { strong { (source.name) } " " span.faint { (source.note) } }
                }
            }
        }
    }
}

async fn page(visit: &Visit, form: &Form, deleting: &Form, is_saved: bool) -> Answer {
    visit.check_owner()?;
    let book = &visit.view.game.book;
    let here = links::stable_tab(&visit.view, "settings");
    let sources = visit.session.stables().sources(&visit.view).await?;
    let fields = html! {
        (FIELDS.shown(&stored(visit, &sources)))
        .fields {
            (form.field("name", "Name").required().text())
            @if !book.editions.is_empty() {
                (form.field("edition", "Edition").select_name("Any", &book.editions))
            }
            @if book.passes_days() { (form.field("populationLimit", "Population limit").number()) }
            @if book.own_species {
                (form.field("species", "Species to add").hint("With commas between them.").list())
            }
            @if !book.habitats.is_empty() {
                @let hint = "Plans catch only in these. With none ticked, all are open.";
                (form.field("habitats", "Where you can catch").hint(hint).checkboxes(&book.habitats))
                (form.field("nowhere", "Catch nothing").checkbox())
            }
        }
        @if let Some(guide) = &book.guide { (source_fields(form, &sources, guide.facts.keys.is_some())) }
        p.actions { button.primary { "Save" } }
    };
    let sharing = html! {
        form method="post" action=(here) {
            @if visit.view.stable.published {
                p { "Everyone who can reach this server can read this stable. Only you can change it." }
                button name="action" value="hide" { "Make it private" }
            } @else {
                p { "Only you can see this stable. Once it is published, everyone can read it." }
                button name="action" value="publish" { "Publish" }
            }
        }
    };
    let deletion = html! {
        form method="post" action=(here) {
            p { "Its animals, births and plans go with it, for good." }
            (hidden("action", "delete"))
            .fields {
                (deleting.field("confirm", "Type its name to confirm").required().text())
                button.danger { "Delete the stable" }
            }
        }
    };
    let content = html! {
        @if is_saved { (done(html! { "Saved." })) }
        .columns {
            @if visit.may_write() {
                form.card method="post" action=(here) { h2 { "Settings" } (form.around(fields)) }
            }
            .stack { (card("Sharing", sharing)) (card("Delete", deletion)) }
        }
    };
    visit
        .page("settings", content)
        .await?
        .form(form)
        .form(deleting)
        .answer(query!("stables/stable", stable = visit.literal()))
}
