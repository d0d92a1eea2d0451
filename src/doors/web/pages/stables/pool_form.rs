//! The fields that narrow the living herd to a pool. They have the names of the API's `PoolInput`.

use maud::{Markup, html};
use serde_json::json;

use super::Visit;
use crate::app::PoolQuery;
use crate::domain::pedigree::Pool;
use crate::doors::web::form::Form;
use crate::doors::web::page::Failure;

/// If the form has a mistake, it is all of the living.
pub fn read(visit: &Visit, form: &mut Form) -> Result<Pool, Failure> {
    let query = PoolQuery {
        species: form.text("species"),
        born: ["bornFrom", "bornTo"].map(|field| form.text(field)),
        ages: ["minAge", "maxAge"].map(|field| form.number(field)),
    };
    Ok(form.check(query.checked(&visit.view.game))?.unwrap_or_default())
}

/// As GraphQL writes it.
pub fn input(form: &Form) -> String {
    let texts = ["species", "bornFrom", "bornTo"].map(|field| (field, json!(form.text(field))));
    let numbers =
        ["minAge", "maxAge"].map(|field| (field, json!(form.raw(field).trim().parse::<i32>().ok())));
    let given =
        texts.into_iter().chain(numbers).filter(|(field, value)| !value.is_null() && !form.faults(field));
    format!("{{{}}}", Vec::from_iter(given.map(|(field, value)| format!("{field}: {value}"))).join(", "))
}

pub fn age_fields(form: &Form) -> Markup {
    html! {
        (form.field("minAge", "Least age").placeholder("Years").number())
        (form.field("maxAge", "Most age").placeholder("Years").number())
    }
}

pub fn fields(form: &Form) -> Markup {
    html! {
        (form.field("species", "Species").placeholder("Any").suggest("species-names").text())
        (age_fields(form))
        (form.field("bornFrom", "Born from").placeholder("Year").number())
        (form.field("bornTo", "Born until").placeholder("Year").number())
    }
}
