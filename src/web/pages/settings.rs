//! A stable's settings, publishing it, and deleting it.

use maud::html;

use super::plan_form;
use super::stable::Visit;
use crate::app::StableSettings;
use crate::web::form::{Form, Posted, hidden};
use crate::web::links;
use crate::web::page::{Answer, see_other};
use crate::web::parts::{card, done};
use crate::web::query::query;

/// The form as the stable has it now.
fn stored(visit: &Visit) -> Form {
    let (view, book) = (&visit.view, &visit.view.game.book);
    let form = Form::blank()
        .with("name", &view.stable.name)
        .with("edition", view.edition().map_or("", |it| &book[it]))
        .with("nowhere", if view.habitats().is_some_and(|open| open.is_empty()) { "on" } else { "" })
        .with("populationLimit", view.stable.population_limit);
    view.habitats().into_iter().flatten().fold(form, |form, it| form.with("habitats", &book[it]))
}

pub async fn show(visit: Visit, asked: Form) -> Answer {
    page(&visit, &stored(&visit), &Form::default(), asked.has("saved")).await
}

pub async fn submit(visit: Visit, Posted(mut form): Posted) -> Answer {
    let (session, id, action) = (&visit.session, visit.id(), form.raw("action").to_owned());
    let saved = links::stable_tab(&visit.view, "settings?saved=on");
    match action.as_str() {
        "publish" | "hide" => {
            session.publish_stable(&id, action == "publish").await?;
            see_other(&saved)
        }
        "delete" if form.raw("confirm").trim() != visit.view.stable.name => {
            form.reject("confirm", "this is not the stable's name, so nothing was deleted");
            page(&visit, &stored(&visit), &form, false).await
        }
        "delete" => {
            session.delete_stable(&id).await?;
            see_other("/stables")
        }
        _ => {
            let settings = StableSettings {
                name: Some(form.raw("name").into()),
                edition: Some(form.text("edition")),
                habitats: Some(plan_form::habitats(&form)),
                species: form.list("species"),
                population_limit: form.number("populationLimit"),
            };
            match form.attempt(session.update_stable(&id, settings)).await? {
                Some(_) => see_other(&saved),
                None => page(&visit, &form, &Form::default(), false).await,
            }
        }
    }
}

async fn page(visit: &Visit, form: &Form, deleting: &Form, is_saved: bool) -> Answer {
    visit.check_owner()?;
    let (book, here) = (&visit.view.game.book, links::stable_tab(&visit.view, "settings"));
    let fields = html! {
        .fields {
            (form.field("name", "Name").required().text())
            @if !book.editions.is_empty() {
                (form.field("edition", "Edition").select_name("Any", &book.editions))
            }
            @if !visit.is_synthesis() { (form.field("populationLimit", "Population limit").number()) }
            @if book.own_species {
                (form.field("species", "Species to add").hint("With commas between them.").list())
            }
            @if !book.habitats.is_empty() {
                @let hint = "Plans catch only in these. With none ticked, all are open.";
                (form.field("habitats", "Where you can catch").hint(hint).checkboxes(&book.habitats))
                (form.field("nowhere", "Catch nothing").checkbox())
            }
        }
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
        .answer(query!("stable", stable = visit.literal()))
}
