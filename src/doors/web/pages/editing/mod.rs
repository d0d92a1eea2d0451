//! Editing a game together: the forms, its history, its audit and its proposals.

pub mod audit;
mod differences;
pub mod edit;
pub mod history;
mod offspring_rule_form;
pub mod proposals;
mod rule_form;
mod skill_form;
mod species_form;

use maud::{Markup, html};

use crate::domain::game::Game;
use crate::doors::web::links;
use crate::doors::web::page::{Page, Section};
use crate::doors::web::parts::tabs;

const TABS: [(&str, &str); 4] =
    [("History", "history"), ("Proposals", "proposals"), ("Audit", "audit"), ("Edit", "edit")];

/// A page under the game's name and these tabs. `tab` is the last part of its path.
fn page(game: &Game, tab: &str, title: &str, content: Markup) -> Page {
    let body = html! {
        header.title { div { p.eyebrow { a href=(links::game(game)) { (game.book.name) } } h1 { (title) } } }
        (tabs("Game", TABS.map(|(label, own)| (label, links::game_tab(game, own), own == tab))))
        .stack { (content) }
    };
    Page::new(Section::Species, title, body).game(&game.slug)
}

/// Links to these pages, for a game's first one.
pub fn entrances(game: &Game) -> Markup {
    html! {
        p.actions.spaced {
            span.faint { "Something wrong or missing?" }
            @for (label, tab) in TABS { a.button.small href=(links::game_tab(game, tab)) { (label) } }
        }
    }
}
