//! A stable's animals, filtered, sorted and paged.

use maud::{Markup, html};

use super::{Visit, add};
use crate::app::{self, AnimalCursor, AnimalFilter, AnimalOrder, Window};
use crate::domain::breeding::chosen::held_skills;

use crate::domain::planner::percent;
use crate::domain::stable::{Animal, Status};
use crate::doors::web::field::name_lists;
use crate::doors::web::form::{Form, hidden};
use crate::doors::web::links;
use crate::doors::web::page::Answer;
use crate::doors::web::parts::{
    animal_link, done, empty, gone_word, pager, sex_mark, sexes, skill_chips, skills_label, species_chip,
    status_badge, table_with,
};
use crate::doors::web::query::{literal, query, word};

const PAGE_SIZE: u32 = 50;
const ORDERS: [(&str, AnimalOrder); 8] = [
    ("recorded", AnimalOrder::Recorded),
    ("tag", AnimalOrder::CountedTag),
    ("name", AnimalOrder::Name),
    ("species", AnimalOrder::Species),
    ("sex", AnimalOrder::Sex),
    ("status", AnimalOrder::Status),
    ("born", AnimalOrder::Born),
    ("inbreeding", AnimalOrder::Inbreeding),
];
const FILTERS: [&str; 5] = ["search", "name", "species", "sex", "status"];

type Animals = app::Page<(AnimalCursor, Animal)>;

pub async fn show(visit: Visit, asked: Form) -> Answer {
    page(&visit, asked, Form::blank()).await
}

fn filter(visit: &Visit, asked: &mut Form) -> AnimalFilter {
    let game = &visit.view.game;
    let species = asked.text("species").map(|name| game.book.names.species.find(&name));
    let species = species.and_then(|found| found.map_err(|unknown| asked.reject("species", unknown)).ok());
    let status = match asked.raw("status") {
        "" => Some(Status::Active),
        "all" => None,
        _ => asked.parsed("status", "all, active, consumed or dead", Status::parse),
    };
    let species = species.map(|species| game.species_id(species));
    AnimalFilter {
        status,
        species,
        sex: asked.sex("sex"),
        name: asked.text("name"),
        search: asked.text("search"),
        ..AnimalFilter::default()
    }
}

pub async fn page(visit: &Visit, mut asked: Form, adding: Form) -> Answer {
    let session = &visit.session;
    let view = &visit.view;
    let filter = filter(visit, &mut asked);
    let sort = asked.parsed("sort", "a column to sort by", |name| {
        ORDERS.into_iter().find(|name_and_order| name_and_order.0 == name)
    });
    // Unsorted, the newest come first, so that one that was just added is in sight.
    let descending = sort.is_none() || asked.has("descending");
    let (sort, order) = sort.unwrap_or(ORDERS[0]);
    let [after, before] = ["after", "before"]
        .map(|name| asked.parsed(name, "a place in the list", |text| text.parse::<AnimalCursor>().ok()));
    let window = Window { from_end: before.is_some(), after, before, size: PAGE_SIZE, wants_total: true };
    let paging = match (&window.after, &window.before) {
        (_, Some(cursor)) => format!("last: {PAGE_SIZE}, before: {}", literal(cursor.to_string())),
        (after, None) => {
            format!("first: {PAGE_SIZE}, after: {}", literal(after.as_ref().map(ToString::to_string)))
        }
    };
    let animals = asked.attempt(session.animals().list(view, &filter, (order, descending), window)).await?;
    let everyone = AnimalFilter::default();
    let is_empty =
        session.animals().list(view, &everyone, Default::default(), Window::first(1)).await?.items.is_empty();
    let more_added = asked.raw("more").parse::<usize>().ok();
    let added = visit.animals(Vec::from_iter(asked.raw("added").parse().ok())).await?.into_values().next();
    let adding = add::prefilled(visit, adding, added.as_ref());
    let content = html! {
        @if let Some(added) = &added {
            (done(html! { "Added " (animal_link(added)) @if let Some(more) = more_added { " and " (more) " more" } }))
        }
        @if visit.may_write() {
            (add::form(visit, &adding, adding.is_sound() && (is_empty || added.is_some())))
        }
        @if is_empty {
            (empty("Nobody lives here yet", html! {
                @if visit.may_write() {
                    "Add the first " (visit.book().monster_word().one) " above, or "
                    a href=(links::stable_tab(view, "import")) { "upload a spreadsheet" } "."
                } @else {
                    "Its owner has added no animals."
                }
            }))
        } @else {
            section.card #animals { (listing(visit, &asked, animals.as_ref())) }
        }
        (name_lists(&view.game.book))
    };
    let query = query!(
        "stables/herd",
        stable = visit.literal(),
        paging = paging,
        status = word(filter.status.map(Status::as_str)),
        sex = word(filter.sex.map(|sex| sex.as_str())),
        species = literal(filter.species.and(asked.text("species"))),
        name = literal(filter.name),
        search = literal(filter.search),
        order = word(Some(if order == AnimalOrder::CountedTag { "counted_tag" } else { sort })),
        descending = literal(descending),
    );
    visit.page("", content).await?.form(&asked).form(&adding).answer(query)
}

fn listing(visit: &Visit, asked: &Form, animals: Option<&Animals>) -> Markup {
    let book = &visit.view.game.book;
    let path = links::stable(&visit.view);
    let statuses = [("", "At hand"), ("all", "All"), ("consumed", "Used up"), ("dead", gone_word(book))];
    let status = if asked.has("status") { asked.raw("status") } else { "active" };
    let exported = ["sex", "species"].map(|name| (name, asked.raw(name))).into_iter().chain([
        ("status", status),
        ("search", asked.raw(if asked.has("search") { "search" } else { "name" })),
    ]);
    let exported = Vec::from_iter(
        exported.filter(|&(name, value)| !value.is_empty() && (name, value) != ("status", "all")),
    );
    let filters = html! {
        (asked.field("search", "Tag or name has").find_in(&visit.view).text())
        @if asked.has("name") { (asked.field("name", "Name has").text()) }
        (asked.field("species", "Of the species").suggest("species-names").text())
        @if book.has_sexes() { (asked.field("sex", "Of the sex").select(sexes(book, "Any"))) }
        (asked.field("status", "Status").select(statuses))
        @for name in ["sort", "descending"] { (hidden(name, asked.raw(name))) }
        button { "Filter" }
    };
    let turn = |to: &str, from: &str, row: Option<&(AnimalCursor, Animal)>| {
        row.map(|row| {
            asked.address(&path, &[(to, &row.0.to_string()), (from, ""), ("added", "")]) + "#animals"
        })
    };
    html! {
        .heading {
            h2 {
                (book.monster_word().counted(animals.map_or(0, |page| page.total)))
                @if !asked.has("status") { " at hand" }
            }
            p.actions {
                @if !exported.is_empty() {
                    a.button.small href=(links::export(&visit.view, exported)) { "Export these" }
                }
                a.button.small href=(links::export(&visit.view, [])) { "Export CSV" }
            }
        }
        form action=(path) data-tidy { (asked.around(asked.more("Filter", &FILTERS, filters))) }
        @if let Some(page) = animals.filter(|page| !page.items.is_empty()) {
            (rows(visit, asked, page))
            (pager("Pages", [
                ("← Previous", turn("before", "after", page.items.first().filter(|_| page.has_previous))),
                ("Next →", turn("after", "before", page.items.last().filter(|_| page.has_next))),
            ]))
        } @else {
            (empty("None of them match", html! { a href={ (path) "?status=all" } { "Show them all" } "." }))
        }
    }
}

fn rows(visit: &Visit, asked: &Form, page: &Animals) -> Markup {
    let book = visit.book();
    // Where skills are not learned, they are what tells two of a species apart, and inbreeding plays no part.
    let shows_skills = book.has_chosen_skills() || book.counts_eggs();
    let heading = |sort: &str, label: &str| {
        let direction = if asked.has("descending") { "descending" } else { "ascending" };
        let direction = (asked.raw("sort") == sort).then_some(direction);
        let descending = if direction == Some("ascending") { "on" } else { "" };
        let changes =
            [("sort", sort), ("descending", descending), ("after", ""), ("before", ""), ("added", "")];
        let address = asked.address(&links::stable(&visit.view), &changes) + "#animals";
        html! { th scope="col" aria-sort=[direction] { a href=(address) { (label) } } }
    };
    let headings = html! {
        (heading("tag", "Tag")) (heading("name", "Name"))
        (heading("species", "Species")) @if book.has_sexes() { (heading("sex", "Sex")) }
        @if book.has_levels() { th scope="col" { "Level" } }
        @if book.has_plus() { th scope="col" { "Plus" } }
        @if shows_skills { th scope="col" { (skills_label(book)) } }
        @if book.has_castes() { (heading("born", "Born")) }
        @if !shows_skills { (heading("inbreeding", "Inbreeding")) }
        (heading("status", "Status"))
    };
    let rows = html! {
        @for (_, animal) in &page.items {
            @let (traits, address) = (&animal.traits, links::animal(animal.id));
            tr {
                th scope="row" { a href=(address) { "#" (animal.tag) } }
                td { @if let Some(name) = &animal.name { a href=(address) { (name) } } }
                td { (species_chip(&animal.game, traits.species)) }
                @if book.has_sexes() {
                    td.unbroken { (traits.sex) span aria-hidden="true" { (sex_mark(Some(traits.sex))) } }
                }
                @if book.has_levels() { td { (traits.level) } }
                @if book.has_plus() { td { "+" (traits.plus) } }
                @if shows_skills { td { (skill_chips(&animal.game, held_skills(&animal.game.book, traits))) } }
                @if book.has_castes() { td.unbroken { @if let Some(born) = animal.born { (born) } } }
                @if !shows_skills { td { (percent(animal.inbreeding)) } }
                td { (status_badge(animal, visit.view.stable.day))
                    @if let Some(place) = visit.view.stable.playthrough.place_of(animal.id).filter(|_| animal.status == Status::Active) {
                        " " span.faint { (place.as_str()) }
                    }
                }
            }
        }
    };
    table_with("Animals", headings, rows)
}
