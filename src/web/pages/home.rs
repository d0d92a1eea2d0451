//! The first page: a game's species, searched as the user types.

use axum::Extension;
use maud::{Markup, html};

use crate::app::{DEFAULT_GAME, Session};
use crate::model::names::{counted, search};
use crate::model::{Game, Kind, SpeciesIx};
use crate::web::form::{Form, hidden};
use crate::web::links;
use crate::web::page::{Answer, Page, Section};
use crate::web::parts::{capitalised, empty, hue, noun, skill_chips};
use crate::web::query::{literal, query};

const MAX_MATCHES: usize = 60;

pub async fn show(Extension(session): Extension<Session>, form: Form) -> Answer {
    let game = session.existing_game(form.text("game").as_deref().unwrap_or(DEFAULT_GAME)).await?;
    let (games, wanted) = (session.games().await?, form.text("q"));
    let in_game = |path| links::with(path, [("game", &game.slug)]);
    let tools = [
        (in_game("/plan"), "Plan a breed", "The cheapest way to any target, step by step."),
        (links::pair(&game), "Pair calculator", "Pick two parents, and see what they give."),
        ("/stables".into(), "My stables", "Your own animals, and their family trees."),
        ("/playground".into(), "Playground", "Ask for all of it in GraphQL."),
    ];
    let body = html! {
        section.hero {
            h1 { "What will you breed next?" }
            p.lead {
                "Look up any " (noun(&game.book)) ", find the cheapest way to it, and keep its family tree."
            }
            nav.switch aria-label="Game" {
                @for it in &games {
                    a href=(links::game(it)) aria-current=[(it.id == game.id).then_some("page")] {
                        (it.book.name)
                    }
                }
            }
            form.search role="search" action="/" data-live {
                (hidden("game", &game.slug))
                input type="search" name="q" value=(form.raw("q")) aria-label="Search species" autofocus
                    placeholder={ "Search " (game.book.current_species().count()) " species" }
                    autocomplete="off" spellcheck="false";
                button.primary { "Search" }
            }
        }
        p #found .unseen role="status" {}
        #results {
            @if let Some(wanted) = &wanted { (matches(&game, wanted)) }
            ul.tiles {
                @for (address, title, about) in tools {
                    li { a href=(address) { strong { (title) } (about) } }
                }
            }
            @if wanted.is_none() { (catalogue(&game)) }
        }
    };
    let query = query!("home", game = literal(&*game.slug), search = literal(wanted));
    Page::new(Section::Species, &game.book.name, body).game(&game.slug).answer(query)
}

fn matches(game: &Game, wanted: &str) -> Markup {
    let book = &game.book;
    let species = search(wanted, book.current_species().map(|it| (book[it].name.as_str(), it)));
    let skills = search(wanted, book.current_skills().map(|it| (book[it].name.as_str(), it)));
    let origin = |it: SpeciesIx| if book[it].found_in.is_empty() { "not in the wild" } else { "in the wild" };
    html! {
        @if species.is_empty() && skills.is_empty() {
            (empty("Nothing matches", html! { "Try a part of the name, or choose another game above." }))
        }
        @if !species.is_empty() {
            h2 data-count { (counted(species.len(), "species", "species")) }
            ul.matches {
                @for &it in species.iter().take(MAX_MATCHES) {
                    li.(hue(book[it].family)) {
                        a href=(links::species(game, it)) {
                            strong { (book[it].name) } " "
                            span.faint { (capitalised(&book[book[it].family].name)) " · " (origin(it)) }
                        }
                    }
                }
            }
            @if species.len() > MAX_MATCHES {
                p.faint { "These are the first " (MAX_MATCHES) ". Keep typing." }
            }
        }
        @if !skills.is_empty() {
            h2 data-count { (counted(skills.len(), "skill", "skills")) }
            (skill_chips(game, skills.iter().copied().take(MAX_MATCHES)))
        }
    }
}

fn catalogue(game: &Game) -> Markup {
    let book = &game.book;
    html! {
        .heading {
            h2 { "Every species" }
            @if book.kind == Kind::Synthesis { a href=(links::skills(game)) { "Every skill" } }
        }
        @for family in book.current_families() {
            section.family id={ "family-" (family.get()) } {
                h3 { (capitalised(&book[family].name)) " " span.faint { (book[family].members.len()) } }
                ul.chips {
                    @for &it in &book[family].members {
                        li { a.chip.(hue(family)) href=(links::species(game, it)) { (book[it].name) } }
                    }
                }
            }
        }
        @if let Some(about) = &book.about {
            details.about { summary { "About this game's data" } p { (about) } }
        }
    }
}
