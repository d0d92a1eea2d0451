//! An animal's descendants, and the mates that suit it.

use std::collections::HashMap;

use maud::{Markup, html};

use crate::app;
use crate::domain::breeding::prospects;
use crate::domain::ids::AnimalId;
use crate::domain::pedigree::{Direction, MateQuery, MateRanking};
use crate::domain::planner::percent;
use crate::domain::stable::{Animal, Status};
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::Failure;
use crate::doors::web::pages::stables::{Visit, pool_form};
use crate::doors::web::parts::{
    SHORT_PAGE, animal_link, empty, page_number, page_of, species_chip, status_badge, table,
};

fn section(id: &str, title: &str, count: usize, body: Markup) -> Markup {
    html! { section.card id=(id) { h2 { (title) @if count > 0 { " " span.faint { (count) } } } (body) } }
}

pub async fn descendants(visit: &Visit, animal: &Animal, asked: &Form) -> app::Result<Markup> {
    let session = &visit.session;
    let id = animal.id;
    let direction = Direction::Descendants;
    let lineage = session.pedigrees().lineage(animal.stable, &[id], direction, None).await?;
    let all = session
        .pedigrees()
        .ask_lineage(lineage, move |lineage, _| Some(lineage.relatives(&[id], direction, None)))
        .await?;
    let (range, pager) = page_of(asked, &links::animal(id), "descendants", all.len());
    let shown = &all[range];
    let animals = visit.animals(shown.iter().map(|relative| relative.id).collect()).await?;
    let rows = html! {
        @for (relative, kin) in shown.iter().filter_map(|relative| Some((relative, animals.get(&relative.id)?))) {
            tr {
                td { (animal_link(kin)) }
                td {
                    @match relative.generation {
                        1 => "Child",
                        2 => "Grandchild",
                        later => { (later) " generations on" },
                    }
                }
                td { (percent(kin.inbreeding)) }
                td { (status_badge(kin, visit.view.stable.day)) }
            }
        }
    };
    let body = match all.is_empty() {
        true => empty("None yet", html! { "Its children, and theirs, will be listed here." }),
        false => html! { (table("Descendants", &["Who", "Tie", "Inbreeding", "Status"], rows)) (pager) },
    };
    Ok(section("descendants", "Descendants", all.len(), body))
}

pub async fn mates(visit: &Visit, animal: &Animal, asked: &mut Form) -> Result<Markup, Failure> {
    let query = MateQuery {
        pool: pool_form::read(visit, asked)?,
        ranking: MateRanking::OffspringInbreeding,
        max_inbreeding: None,
        count: page_number(asked, "mates").saturating_mul(SHORT_PAGE),
    };
    let mates = visit.session.pedigrees().mates(animal, query).await?;
    let (range, pager) = page_of(asked, &links::animal(animal.id), "mates", mates.total);
    let shown = &mates.best[range];
    let game = &animal.game;
    let ids = Vec::from_iter(shown.iter().map(|mate| mate.id).chain([animal.id]));
    let animals =
        visit.session.animals().with_parent_species(visit.session.animals().with_ids(&ids).await?).await?;
    let animals: HashMap<AnimalId, Animal> = animals.into_iter().map(|animal| (animal.id, animal)).collect();
    let seen = |id: AnimalId| animals.get(&id)?.seen_in(game);
    let own = seen(animal.id).unwrap_or_else(|| animal.clone());
    let rows = html! {
        @for (mate, candidate) in shown.iter().filter_map(|mate| Some((mate, seen(mate.id)?))) {
            tr {
                td { (animal_link(&candidate)) }
                @if game.book.has_castes() { td.unbroken { @if let Some(born) = candidate.born { (born.year()) } } }
                td {
                    a href=(links::kinship(&visit.view, [&animal.tag, &candidate.tag])) {
                        (percent(mate.offspring_inbreeding))
                    }
                }
                td {
                    @if !game.book.has_castes() {
                        @let gives = prospects::of_animals(&game.book, &own.traits, &candidate.traits, false);
                        @for child in gives.iter().filter_map(|prospect| prospect.species) {
                            (species_chip(game, child))
                        }
                    } @else {
                        (percent(mate.mean_kinship))
                    }
                }
                td { a.button.small href=(links::breed(&visit.view, [&animal.tag, &candidate.tag])) { "Try" } }
            }
        }
    };
    let headings: &[&str] = if game.book.has_castes() {
        &["Mate", "Born", "Inbreeding", "Mean kinship", "Pair"]
    } else {
        &["Mate", "Inbreeding", "Gives", "Pair"]
    };
    let can_breed = animal.status == Status::Active && !animal.life.cannot_breed;
    let body = html! {
        @if can_breed && game.book.has_castes() {
            form action={ (links::animal(animal.id)) "#mates" } data-tidy {
                (asked.more("Of a certain age", &["minAge", "maxAge"], html! {
                    (pool_form::age_fields(asked)) button { "Narrow" }
                }))
            }
        }
        @if !can_breed {
            (empty("It breeds no more", html! { "It stays in the stable as an ancestor." }))
        } @else if shown.is_empty() {
            (empty("None right now", html! {
                @if game.book.has_castes() {
                    "Both must be at hand, able to pair, and adult."
                } @else if game.book.has_breeding_level() {
                    "Both must be at hand, able to pair, and of level " (game.book.birth.min_level) " or more."
                } @else {
                    "Both must be at hand, and able to pair."
                }
            }))
        } @else {
            p.faint { "Those whose young would be the least inbred come first." }
            (table("Suggested mates", headings, rows)) (pager)
        }
    };
    Ok(section("mates", "Suggested mates", mates.total, body))
}
