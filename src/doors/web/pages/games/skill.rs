//! A game's skills, and one of them.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use crate::app::Session;
use crate::domain::game::{Game, Skill, SkillIx};
use crate::domain::stable::STAT_NAMES;
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section};
use crate::doors::web::parts::{
    capitalised, card, empty, fact, skill_chip, skill_chips, skills_label, species_chips, table,
};
use crate::doors::web::query::{literal, query};

pub async fn list(Extension(session): Extension<Session>, Path(slug): Path<String>) -> Answer {
    let game = session.games().existing(&slug).await?;
    let book = &game.book;
    let [title, one] = [skills_label(book), capitalised(book.skill_word().one)];
    let headings: &[&str] =
        if book.has_skill_lines() { &[&one, "Level", "Upgrade of", "Combines"] } else { &[&one, "Notes"] };
    let rows = html! {
        @for skill in book.current_skills() {
            tr {
                td { (skill_chip(&game, skill)) }
                @if book.has_skill_lines() {
                    td { (book[skill].level) }
                    td { (skill_chips(&game, book[skill].upgrades)) }
                    td { (skill_chips(&game, book[skill].combines.iter().copied())) }
                } @else {
                    td { (book[skill].about.as_deref().unwrap_or_default()) }
                }
            }
        }
    };
    let body = html! {
        header.title { div { p.eyebrow { a href=(links::game(&game)) { (book.name) } } h1 { (title) } } }
        @if book.current_skills().next().is_none() {
            (empty("It has no skills", html! { a href=(links::game(&game)) { "See its species" } }))
        } @else {
            .card { (table(&title, headings, rows)) }
        }
    };
    Page::new(Section::Species, title, body)
        .game(&game.slug)
        .answer(query!("games/skills", game = literal(&*game.slug)))
}

pub async fn show(
    Extension(session): Extension<Session>,
    Path((slug, name)): Path<(String, String)>,
) -> Answer {
    let game = session.games().existing(&slug).await?;
    let skill = game.book.names.skills.find(&name)?;
    let book = &game.book;
    let facts = &game.book[skill];
    let holders = Vec::from_iter(
        book.current_species().filter(|&species| book.has_by_nature(species, facts.first_of_line)),
    );
    let products = those(&game, |other| other.combines.contains(&skill));
    let who = html! {
        @if holders.is_empty() {
            (empty("No species has it by nature", html! {
                @if book.has_skill_lines() { "It has to be combined from other skills." }
                @else { "A plan can pass it on from one of yours that has it." }
            }))
        } @else {
            @if book.has_skill_lines() {
                p.faint { "These have it, or its line of upgrades, by nature, and pass it on to their children." }
            } @else {
                p.faint { "Every catch of these has it." }
            }
            (species_chips(&game, holders))
        }
    };
    let body = html! {
        header.title {
            div {
                p.eyebrow { a href=(links::skills(&game)) { (book.name) " · " (skills_label(book)) } } h1 { (facts.name) }
            }
            p.actions {
                a.button href=(links::edit(&game, [("skill", facts.name.as_str())])) { "Edit" }
                a.button.primary href=(links::with("/plan", [("game", &game.slug), ("skills", &facts.name)])) {
                    "Plan with this " (book.skill_word().one)
                }
            }
        }
        @if let Some(about) = &facts.about { p.faint { (about) } }
        dl.facts {
            @if book.has_skill_lines() { (fact("From level", facts.level)) }
            @for (name, value) in STAT_NAMES.iter().zip(facts.stats) {
                @if let Some(value) = value { (fact(&format!("Needs {}", name.to_uppercase()), value)) }
            }
        }
        .columns {
            .stack { (card("Who has it", who)) }
            .stack {
                @if book.has_skill_lines() { (card("Upgrades", upgrades(&game, skill))) }
                @if !facts.combines.is_empty() {
                    (card("Combined from", skill_chips(&game, facts.combines.iter().copied())))
                }
                @if !products.is_empty() { (card("An ingredient of", skill_chips(&game, products))) }
            }
        }
    };
    let query = query!("games/skill", game = literal(&*game.slug), name = literal(&*facts.name));
    Page::new(Section::Species, &facts.name, body).game(&game.slug).answer(query)
}

fn those(game: &Game, keep: impl Fn(&Skill) -> bool) -> Vec<SkillIx> {
    game.book.current_skills().filter(|&skill| keep(&game.book[skill])).collect()
}

fn upgrades(game: &Game, skill: SkillIx) -> Markup {
    let book = &game.book;
    let mut line = those(game, |other| other.first_of_line == book[skill].first_of_line);
    line.sort_by_cached_key(|&member| {
        std::iter::successors(Some(member), |&earlier| book[earlier].upgrades).count()
    });
    html! {
        @if line.len() == 1 {
            p.faint { "It has none, and is the upgrade of none." }
        } @else {
            ol.rows {
                @for member in line {
                    li {
                        @if member == skill { strong { (book[member].name) } } @else { (skill_chip(game, member)) }
                        " " span.faint {
                            "level " (book[member].level)
                            @if let Some(earlier) = book[member].upgrades { ", after " (book[earlier].name) }
                        }
                    }
                }
            }
        }
    }
}
