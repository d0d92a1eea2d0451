//! The temperatures of a stable's enclosures.

use maud::{Markup, html};

use super::Visit;
use crate::app::StableSettings;
use crate::doors::web::form::{Form, hidden};
use crate::doors::web::links;
use crate::doors::web::page::Failure;
use crate::doors::web::parts::fact;

pub const ACTION: &str = "temperature";

pub async fn set(visit: &Visit, form: &mut Form) -> Result<Option<()>, Failure> {
    let temperatures = vec![(form.text("enclosure"), form.number("temperature"))];
    let settings = StableSettings { temperatures, ..StableSettings::default() };
    Ok(form.attempt(visit.session.stables().update(visit.view.stable.id.into(), settings)).await?.map(drop))
}

/// There is none in a game whose creatures lay no eggs.
pub fn card(visit: &Visit, form: &Form) -> Markup {
    let book = visit.book();
    let lays_eggs =
        book.current_species().flat_map(|species| &book[species].castes).any(|caste| caste.eggs.is_some());
    let temperatures = &visit.view.stable.playthrough.temperatures;
    let fields = html! {
        .fields {
            (form.field("enclosure", "Enclosure").placeholder("Outside of any").text())
            (form.field("temperature", "Degrees").placeholder("None").number())
            button { "Set the temperature" }
        }
    };
    html! {
        @if lays_eggs && (visit.may_write() || !temperatures.is_empty()) {
            details.card open[!temperatures.is_empty() || !form.is_sound()] {
                summary { "Temperatures" }
                p.aside {
                    "Eggs that state limits die in an enclosure that is past them. "
                    "Water freezes at 10,000 degrees, and a body is at 10,067."
                }
                dl.facts {
                    @for (enclosure, degrees) in temperatures {
                        (fact(if enclosure.is_empty() { "Outside of any" } else { enclosure }, degrees))
                    }
                }
                @if visit.may_write() {
                    form method="post" action=(links::stable_tab(&visit.view, "days")) {
                        (hidden("action", ACTION)) (form.around(fields))
                    }
                }
            }
        }
    }
}
