//! Letting days pass, and what has happened in them.

use std::collections::HashMap;

use maud::{Markup, html};
use uuid::Uuid;

use super::stable::Visit;
use crate::app::{EventFilter, Window};
use crate::model::names::counted;
use crate::model::{Animal, Brood, DAYS_PER_YEAR, Event, EventKind, Game};
use crate::web::form::{Form, Posted, once};
use crate::web::links;
use crate::web::page::{Answer, Failure, see_other};
use crate::web::parts::{animal_link, capitalised, card, done, empty, pager, species_chip, table};
use crate::web::query::{literal, query};

const PAGE_SIZE: u32 = 50;

pub async fn show(visit: Visit, asked: Form) -> Answer {
    page(&visit, &asked, &Form::blank().with("days", DAYS_PER_YEAR)).await
}

pub async fn advance(visit: Visit, Posted(mut form): Posted) -> Answer {
    let (days, seed, stable, key) = (form.number("days"), form.number("seed"), visit.id(), form.key());
    if !form.has("days") {
        form.reject("days", "say how many days");
    }
    let Some((_, summary)) =
        form.attempt(visit.session.advance(&stable, days.unwrap_or(0), seed, key.as_deref())).await?
    else {
        return page(&visit, &Form::default(), &form).await;
    };
    let counts = summary.iter().flat_map(|it| [("born", it.born.to_string()), ("died", it.died.to_string())]);
    see_other(&links::with(&links::stable_tab(&visit.view, "days"), counts))
}

async fn page(visit: &Visit, asked: &Form, form: &Form) -> Answer {
    let (session, view) = (&visit.session, &visit.view);
    if visit.is_synthesis() {
        return Err(Failure::not_found("no days pass in this game"));
    }
    let cursor = |(day, id): (&str, &str)| day.parse::<i64>().ok().zip(id.parse::<Uuid>().ok());
    let before = asked.raw("before").split_once('.').and_then(cursor);
    let window = Window { before, from_end: true, ..Window::first(PAGE_SIZE) };
    let events = session.events(view.stable.id, EventFilter::default(), window).await?;
    let broods =
        session.broods(view, Some(true), Window { wants_total: true, ..Window::first(PAGE_SIZE) }).await?;
    let named = events.items.iter().flat_map(|it| [Some(it.animal), it.other]).flatten();
    let named = Vec::from_iter(named.chain(broods.items.iter().map(|it| it.carrier)));
    let animals = visit.animals(named).await?;
    let path = links::stable_tab(view, "days");
    let older = events.items.first().filter(|_| events.has_previous);
    let older = older.map(|it| links::with(&path, [("before", format!("{}.{}", it.day, it.id))]));
    let fields = html! {
        .fields {
            (form.field("days", "Days").required().number())
            (form.field("seed", "Seed").placeholder("By chance").number())
            button.primary { "Let days pass" }
        }
        p.aside { "A year has " (DAYS_PER_YEAR) " days. Animals court, give birth, grow up and grow old." }
    };
    let content = html! {
        @if let [Ok(born), Ok(died)] = ["born", "died"].map(|name| asked.raw(name).parse::<usize>()) {
            (done(html! { "The days have passed: " (born) " born, " (died) " died." }))
        }
        section.card {
            h2 { "Day " (view.stable.day) " " span.faint { "· year " (view.stable.day / DAYS_PER_YEAR + 1) } }
            @if visit.may_write() { form method="post" action=(path) { (once()) (form.around(fields)) } }
        }
        @if !broods.items.is_empty() {
            @let title = counted(broods.total, "brood", "broods") + " under way";
            (card(&title, brood_table(&view.game, &broods.items, &animals)))
        }
        @if events.items.is_empty() {
            (empty("Nothing has happened yet", html! { "Add a male and a female, and let a year pass." }))
        } @else {
            (card("Chronicle", html! {
                (event_table(&events.items, &animals))
                (pager("Pages", [("← Latest", before.map(|_| path.clone())), ("Older →", older)]))
            }))
        }
    };
    let before = literal(before.map(|(day, id)| format!("{day}.{id}")));
    let query = query!("days", stable = visit.literal(), size = literal(PAGE_SIZE), before = before);
    visit.page("days", content).await?.form(form).answer(query)
}

fn who(animals: &HashMap<Uuid, Animal>, id: Uuid) -> Markup {
    animals.get(&id).map_or_else(|| html! { span.faint { "one that was removed" } }, animal_link)
}

fn brood_table(game: &Game, broods: &[Brood], animals: &HashMap<Uuid, Animal>) -> Markup {
    let rows = html! {
        @for brood in broods {
            tr {
                td { (who(animals, brood.carrier)) }
                td {
                    @if let Some(species) = brood.species.and_then(|id| game.species_with_id(id)) {
                        (brood.size) " × " (species_chip(game, species))
                    }
                }
                td { (capitalised(brood.state.as_str())) }
                td { (brood.due_day) }
            }
        }
    };
    table("Broods", &["Carrier", "Young", "State", "Due on day"], rows)
}

fn event_table(events: &[Event], animals: &HashMap<Uuid, Animal>) -> Markup {
    let rows = html! {
        @for event in events.iter().rev() {
            @let is_birth = matches!(event.kind, EventKind::GaveBirth | EventKind::Hatched);
            tr {
                td { (event.day) }
                td { (who(animals, event.animal)) }
                td {
                    span.badge.good[is_birth] { (event.kind.as_str()) }
                    @if let Some(count) = event.count { " × " (count) }
                }
                td { @if let Some(other) = event.other { (who(animals, other)) } }
            }
        }
    };
    table("Events", &["Day", "Who", "What", "With"], rows)
}
