//! Letting days pass, and what has happened in them.

use std::collections::HashMap;

use maud::{Markup, html};

use super::{Visit, climate};
use crate::app::{self, EventFilter, Window};
use crate::domain::game::{DAYS_PER_YEAR, Game};
use crate::domain::ids::{AnimalId, BirthId, BroodId, EventId};
use crate::domain::names::counted;
use crate::domain::stable::{Animal, Brood, Event, EventKind};
use crate::doors::web::done::Done;
use crate::doors::web::form::{Form, Posted, once};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Failure, see_other};
use crate::doors::web::parts::{animal_link, capitalised, card, done, empty, pager, species_chip, table};
use crate::doors::web::query::{literal, query};

const PAGE_SIZE: u32 = 50;
/// Of one birth in the chronicle.
const NAMED_YOUNG: usize = 4;

fn usual_form() -> Form {
    Form::blank().with("days", DAYS_PER_YEAR)
}

pub async fn show(visit: Visit, asked: Form) -> Answer {
    page(&visit, &asked, &usual_form(), &Form::default()).await
}

pub async fn advance(visit: Visit, Posted(mut form): Posted) -> Answer {
    if form.raw("action") == climate::ACTION {
        return match climate::set(&visit, &mut form).await? {
            Some(()) => see_other(&Done::Saved.at(&links::stable_tab(&visit.view, "days"))),
            None => page(&visit, &Form::default(), &usual_form(), &form).await,
        };
    }
    let days = form.number("days");
    let seed = form.number("seed");
    let key = form.key();
    if !form.has("days") {
        form.reject("days", "say how many days");
    }
    let studbooks = visit.session.studbooks();
    let Some(simulated) =
        form.attempt(studbooks.simulate(&visit.view, days.unwrap_or(0), seed, key.as_deref())).await?
    else {
        return page(&visit, &Form::default(), &form, &Form::default()).await;
    };
    let counts = simulated
        .headcount
        .iter()
        .flat_map(|count| [("born", count.born.to_string()), ("died", count.died.to_string())]);
    see_other(&links::with(&links::stable_tab(&simulated.stable, "days"), counts))
}

async fn page(visit: &Visit, asked: &Form, form: &Form, heating: &Form) -> Answer {
    let session = &visit.session;
    let view = &visit.view;
    if !visit.book().passes_days() {
        return Err(Failure::not_found("no days pass in this game"));
    }
    let cursor = |(day, id): (&str, &str)| day.parse::<i64>().ok().zip(id.parse::<EventId>().ok());
    let before = asked.raw("before").split_once('.').and_then(cursor);
    let window = Window { before, from_end: true, ..Window::first(PAGE_SIZE) };
    let events = session.births().events(view.stable.id, EventFilter::default(), window).await?;
    let broods = session
        .births()
        .broods(view, Some(true), Window { wants_total: true, ..Window::first(PAGE_SIZE) })
        .await?;
    let named = events.items.iter().flat_map(|event| [Some(event.animal), event.other]).flatten();
    let named = Vec::from_iter(named.chain(broods.items.iter().map(|brood| brood.carrier)));
    let animals = visit.animals(named).await?;
    let newborn = newborn(visit, &events.items).await?;
    let path = links::stable_tab(view, "days");
    let older = events.items.first().filter(|_| events.has_previous);
    let older = older.map(|event| links::with(&path, [("before", format!("{}.{}", event.day, event.id))]));
    let is_real = session.studbooks().is_real(view).await?;
    // Copying changes nothing in the original, so the owner of a read-only mirror may do it too.
    let may_advance = if is_real { session.owns(&view.stable) } else { visit.may_write() };
    let fields = html! {
        .fields {
            (form.field("days", "Days").required().number())
            (form.field("seed", "Seed").placeholder("By chance").number())
            button.primary { "Let days pass" @if is_real { " in a copy" } }
        }
        p.aside { "A year has " (DAYS_PER_YEAR) " days. Animals court, give birth, grow up and grow old." }
    };
    let content = html! {
        @if let [Ok(born), Ok(died)] = ["born", "died"].map(|name| asked.raw(name).parse::<usize>()) {
            (done(html! { "The days have passed: " (born) " born, " (died) " died." }))
        }
        section.card {
            h2 { "Day " (view.stable.day) " " span.faint { "· year " (view.stable.day / DAYS_PER_YEAR + 1) } }
            @if is_real {
                p {
                    "This is a studbook of real animals, and a simulation invents births. So days pass only "
                    "in a copy: a new stable with the same animals. This studbook stays as it is."
                }
            }
            @if may_advance { form method="post" action=(path) { (once()) (form.around(fields)) } }
        }
        (climate::card(visit, heating))
        @if !broods.items.is_empty() {
            @let title = counted(broods.total, "brood", "broods") + " under way";
            (card(&title, brood_table(&view.game, &broods.items, &animals)))
        }
        @if events.items.is_empty() && !is_real {
            (empty("Nothing has happened yet", html! { "Add a male and a female, and let a year pass." }))
        } @else if !events.items.is_empty() {
            (card("Chronicle", html! {
                (event_table(&events.items, &animals, &newborn))
                (pager("Pages", [("← Latest", before.map(|_| path.clone())), ("Older →", older)]))
            }))
        }
    };
    let before = literal(before.map(|(day, id)| format!("{day}.{id}")));
    let query = query!("stables/days", stable = visit.literal(), size = literal(PAGE_SIZE), before = before);
    visit.page("days", content).await?.form(form).form(heating).answer(query)
}

fn who(animals: &HashMap<AnimalId, Animal>, id: AnimalId) -> Markup {
    animals.get(&id).map_or_else(|| html! { span.faint { "one that was removed" } }, animal_link)
}

fn brood_table(game: &Game, broods: &[Brood], animals: &HashMap<AnimalId, Animal>) -> Markup {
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

fn is_birth(event: &Event) -> bool {
    matches!(event.kind, EventKind::GaveBirth | EventKind::Hatched)
}

/// The young of each brood that is born in these events.
async fn newborn(visit: &Visit, events: &[Event]) -> app::Result<HashMap<BroodId, Vec<Animal>>> {
    let ids = Vec::from_iter(events.iter().filter(|event| is_birth(event)).filter_map(|event| event.brood));
    let broods = visit.session.births().broods_with_ids(&ids).await?;
    let brood_of: HashMap<BirthId, BroodId> =
        broods.iter().filter_map(|brood| Some((brood.birth?, brood.id))).collect();
    let mut newborn: HashMap<BroodId, Vec<Animal>> = HashMap::new();
    for child in visit.session.animals().offspring(&Vec::from_iter(brood_of.keys().copied())).await? {
        if let Some(&brood) = child.birth.and_then(|birth| brood_of.get(&birth)) {
            newborn.entry(brood).or_default().push(child);
        }
    }
    Ok(newborn)
}

fn event_table(
    events: &[Event],
    animals: &HashMap<AnimalId, Animal>,
    newborn: &HashMap<BroodId, Vec<Animal>>,
) -> Markup {
    let rows = html! {
        @for event in events.iter().rev() {
            @let has_shrivelled = animals.get(&event.animal).is_some_and(|mother| event.is_shrivelling(mother));
            @let young = event.brood.filter(|_| is_birth(event)).and_then(|brood| newborn.get(&brood));
            tr {
                td { (event.day) }
                td { (who(animals, event.animal)) }
                td {
                    span.badge.good[is_birth(event)] {
                        @if has_shrivelled { "shrivelled" } @else { (event.kind.as_str()) }
                    }
                    @if let Some(count) = event.count { " × " (count) }
                    @if let Some(young) = young {
                        @for child in young.iter().take(NAMED_YOUNG) { " " (animal_link(child)) }
                        @if young.len() > NAMED_YOUNG { " and " (young.len() - NAMED_YOUNG) " more" }
                    }
                }
                td { @if let Some(other) = event.other { (who(animals, other)) } }
            }
        }
    };
    table("Events", &["Day", "Who", "What", "With"], rows)
}
