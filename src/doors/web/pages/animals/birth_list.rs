//! The births of a stable, newest first, each with a button that undoes it.

use maud::{Markup, html};

use crate::app::plans::needed_by;
use crate::app::{self, SavedPlan, Window};
use crate::domain::ids::BirthId;
use crate::domain::stable::Birth;
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::pages::stables::Visit;
use crate::doors::web::parts::{self, animal_link, pager, table};

const PAGE_SIZE: u32 = 10;
/// A larger litter is shown by its first young and a count.
const SHOWN_YOUNG: usize = 5;

pub const REMOVE_THE_YOUNG: &str =
    "Remove all who were born in this birth? Their parents come back as they were.";

/// What to ask before a birth is undone. It first names the saved plans that would lose a monster.
pub fn undo_question(plans: &[SavedPlan], birth: BirthId, question: &str) -> String {
    let harmed = Vec::from_iter(plans.iter().filter(|plan| plan.is_harmed_by_undoing(birth)));
    if harmed.is_empty() {
        return question.into();
    }
    format!("The child is {}. {question}", needed_by(&harmed))
}

pub async fn card(visit: &Visit, asked: &Form) -> app::Result<Markup> {
    let before = BirthId::parse(asked.raw("before"));
    let window = Window { before, from_end: true, ..Window::first(PAGE_SIZE) };
    let births = visit.session.births().list(&visit.view, window).await?;
    if births.items.is_empty() {
        return Ok(html! {});
    }
    let parents = visit.animals(births.items.iter().flat_map(Birth::parents).collect()).await?;
    let ids = Vec::from_iter(births.items.iter().map(|birth| birth.id));
    let young = visit.session.animals().offspring(&ids).await?;
    let path = links::stable_tab(&visit.view, "breed");
    let plans = visit.session.plans().list_saved(&visit.view).await?;
    let rows = html! {
        @for birth in births.items.iter().rev() {
            @let litter = Vec::from_iter(young.iter().filter(|child| child.birth == Some(birth.id)));
            tr {
                td {
                    .formula {
                        @for parent in birth.parents().filter_map(|id| parents.get(&id)) { (animal_link(parent)) }
                    }
                }
                td {
                    .formula {
                        @for child in litter.iter().take(SHOWN_YOUNG) { (animal_link(child)) }
                        @if litter.len() > SHOWN_YOUNG { span { "and " (litter.len() - SHOWN_YOUNG) " more" } }
                        @if litter.is_empty() { span.faint { "None on record" } }
                    }
                }
                @if visit.may_write() {
                    td {
                        form method="post" action=(path) {
                            @let question = undo_question(&plans, birth.id, REMOVE_THE_YOUNG);
                            button.small name="undo" value=(birth.id) data-confirm=(question) { "Undo" }
                        }
                    }
                }
            }
        }
    };
    let headings: &[&str] =
        if visit.may_write() { &["Parents", "Young", "Take back"] } else { &["Parents", "Young"] };
    let latest = before.map(|_| path.clone());
    let oldest_shown = ids.first().filter(|_| births.has_previous);
    let earlier = oldest_shown.map(|id| links::with(&path, [("before", id.to_string())]));
    let pager = pager("Pages of births", [("← Latest", latest), ("Earlier →", earlier)]);
    Ok(parts::card("Births", html! { (table("Births", headings, rows)) (pager) }))
}
