//! The list of a battery save, which is shown before the save is applied, and what came of applying it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use maud::{Markup, html};

use super::Visit;
use crate::app::saves::{CAUTION, Change, SaveReport};
use crate::domain::formats::battery_save;
use crate::domain::names::counted;
use crate::doors::web::form::{Form, hidden};
use crate::doors::web::links;
use crate::doors::web::parts::{capitalised, card, fact, notices, sex_mark, species_chip, table};

/// The save and the stable's revision, if the form is the one that applies a list.
pub fn agreed(form: &mut Form) -> Option<(Vec<u8>, i64)> {
    let revision = form.parsed("revision", "a revision of the stable", |text| text.parse().ok())?;
    match BASE64.decode(form.raw("save")) {
        Ok(bytes) => Some((bytes, revision)),
        Err(_) => {
            form.reject("file", "the save was damaged on its way; upload it again");
            None
        }
    }
}

fn monsters(save: &SaveReport) -> Markup {
    let rows = html! {
        @for listed in &save.monsters {
            @let animal = &listed.animal;
            tr {
                td { span.badge.good[listed.change == Change::New] { (listed.change.as_str()) } }
                td { (animal.name.as_deref().unwrap_or_default()) }
                td.unbroken {
                    (species_chip(&animal.game, animal.traits.species)) (sex_mark(Some(animal.traits.sex)))
                }
                td { (animal.traits.level) }
                td { "+" (animal.traits.plus) }
                td { (capitalised(listed.place.as_str())) }
                td.faint { @for line in listed.details() { div { (line) } } }
            }
        }
    };
    table("Monsters of the save", &["Change", "Name", "Species", "Level", "Plus", "Place", "More"], rows)
}

fn gone(save: &SaveReport) -> Markup {
    html! {
        @if !save.gone.is_empty() {
            h3 { "No longer in the save" }
            ul.rows { @for line in save.gone_lines() { li { (line) } } }
        }
    }
}

/// `bytes` are the save's, which the form sends again.
pub fn preview(save: &SaveReport, warnings: &[String], bytes: &[u8]) -> Markup {
    let body = html! {
        p { "Nothing has changed yet. " (CAUTION) }
        (notices(warnings))
        dl.facts { @for (label, value) in save.facts() { (fact(label, value)) } }
        (monsters(save))
        (gone(save))
        form.keep.actions method="post" enctype="multipart/form-data" {
            (hidden("save", &BASE64.encode(&bytes[..battery_save::SIZE.min(bytes.len())])))
            (hidden("revision", &save.revision.to_string()))
            button.primary { "Apply to " (save.after.stable.name) }
        }
    };
    card(&format!("The save holds {}", counted(save.monsters.len(), "monster", "monsters")), body)
}

pub fn applied(visit: &Visit, save: &SaveReport) -> Markup {
    let body = html! {
        @if save.plans.is_empty() {
            p { "Save a plan, play, and upload the save again. What you have bred is then ticked off." }
        }
        ul.rows {
            @for plan in &save.plans { li { a href=(links::saved_plan(plan.id)) { (plan.name) } ": " (plan.news()) } }
        }
        (gone(save))
        p.actions {
            a.button.primary href=(links::with("/plan", [("stable", visit.id())])) { "Plan from this stable" }
            a.button href=(links::stable(&visit.view)) { "See the monsters" }
        }
    };
    card("The save was imported", body)
}
