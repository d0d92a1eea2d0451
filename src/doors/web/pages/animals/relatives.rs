//! An animal's descendants, and the mates that suit it.

use std::collections::HashMap;
use std::sync::Arc;

use maud::{Markup, html};

use crate::app::{self, MateQuery, MateRanking};
use crate::domain::breeding::prospects;
use crate::domain::ids::AnimalId;
use crate::domain::pedigree::{Direction, Pool};
use crate::domain::planner::percent;
use crate::domain::stable::{Animal, Status};
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::pages::stables::Visit;
use crate::doors::web::parts::{animal_link, empty, pager, species_chip, status_word, table};

const PAGE_SIZE: usize = 15;

/// The page of a list that the address asks for under `name`, and the links to its neighbours.
fn cut<'a, T>(animal: &Animal, asked: &Form, name: &str, list: &'a [T]) -> (&'a [T], Markup) {
    let last = list.len().div_ceil(PAGE_SIZE).max(1);
    let number = asked.raw(name).parse::<usize>().unwrap_or(1).clamp(1, last);
    let to = |target: usize| {
        format!("{}#{name}", asked.address(&links::animal(animal.id), &[(name, &target.to_string())]))
    };
    let links = [
        ("← Previous", (number > 1).then(|| to(number - 1))),
        ("Next →", (number < last).then(|| to(number + 1))),
    ];
    (list.chunks(PAGE_SIZE).nth(number - 1).unwrap_or_default(), pager(&format!("Pages of {name}"), links))
}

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
    let (shown, pager) = cut(animal, asked, "descendants", &all);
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
                td { span.badge.good[kin.status == Status::Active] { (status_word(kin.status)) } }
            }
        }
    };
    let body = match all.is_empty() {
        true => empty("None yet", html! { "Its children, and theirs, will be listed here." }),
        false => html! { (table("Descendants", &["Who", "Tie", "Inbreeding", "Status"], rows)) (pager) },
    };
    Ok(section("descendants", "Descendants", all.len(), body))
}

pub async fn mates(visit: &Visit, animal: &Animal, asked: &Form) -> app::Result<Markup> {
    let query =
        MateQuery { pool: Pool::default(), ranking: MateRanking::OffspringInbreeding, max_inbreeding: None };
    let all = visit.session.pedigrees().mates(Arc::new(animal.clone()), query).await?;
    let (shown, pager) = cut(animal, asked, "mates", &all);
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
                td { (percent(mate.offspring_inbreeding)) }
                td {
                    @if !game.book.has_castes() {
                        @let gives = prospects::of_animals(&game.book, &own.traits, &candidate.traits, false);
                        @for child in gives.iter().filter_map(|prospect| prospect.species) { (species_chip(game, child)) }
                    } @else {
                        (percent(mate.mean_kinship))
                    }
                }
                td { a.button.small href=(links::breed(&visit.view, [&animal.tag, &candidate.tag])) { "Try" } }
            }
        }
    };
    let third = if !game.book.has_castes() { "Gives" } else { "Mean kinship" };
    let body = html! {
        @if animal.status != Status::Active {
            (empty("It breeds no more", html! { "It stays in the stable as an ancestor." }))
        } @else if all.is_empty() {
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
            (table("Suggested mates", &["Mate", "Inbreeding", third, "Pair"], rows)) (pager)
        }
    };
    Ok(section("mates", "Suggested mates", all.len(), body))
}
