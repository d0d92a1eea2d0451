//! The first page: a game's species, searched as the user types.

use axum::Extension;
use maud::{Markup, html};

use crate::app::{DEFAULT_GAME, Session};
use crate::domain::game::{Game, SpeciesIx};
use crate::domain::names::{counted, search, with_article};
use crate::doors::web::form::{Form, hidden};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section};
use crate::doors::web::pages::editing;
use crate::doors::web::parts::{capitalised, empty, game_switch, hue, skill_chips};
use crate::doors::web::query::{literal, query};

const MAX_MATCHES: usize = 60;

pub async fn show(Extension(session): Extension<Session>, form: Form) -> Answer {
    let game = session.games().existing(form.text("game").as_deref().unwrap_or(DEFAULT_GAME)).await?;
    let games = session.games().titles().await?;
    let wanted = form.text("q");
    let in_game = |path| links::with(path, [("game", &game.slug)]);
    let plan_title = format!("Plan {}", with_article(game.book.breed_word().one));
    let tools = [
        (in_game("/plan"), plan_title.as_str(), "The cheapest way to any target, step by step."),
        (links::pair(&game), "Pair calculator", "Pick two parents, and see what they give."),
        ("/stables".into(), "My stables", "Your own animals, and their family trees."),
        ("/playground".into(), "Playground", "Ask for all of it in GraphQL."),
    ];
    let body = html! {
        section.hero {
            h1 { "What will you " (game.book.verb_to_breed()) " next?" }
            p.lead {
                "Look up any " (game.book.monster_word().one) ", find the cheapest way to it, and keep its family tree."
            }
            (game_switch(&games, &game, "/"))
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
    let query = query!("games/home", game = literal(&*game.slug), search = literal(wanted));
    Page::new(Section::Species, &game.book.name, body).game(&game.slug).answer(query)
}

fn matches(game: &Game, wanted: &str) -> Markup {
    let book = &game.book;
    let species = book.species_matching(wanted);
    let skills = search(wanted, book.current_skills().map(|skill| (book[skill].name.as_str(), skill)));
    let origin = |species: SpeciesIx| {
        if book[species].found_in.is_empty() { "not in the wild" } else { "in the wild" }
    };
    html! {
        @if species.is_empty() && skills.is_empty() {
            (empty("Nothing matches", html! { "Try a part of the name, or choose another game above." }))
        }
        @if !species.is_empty() {
            h2 data-count { (counted(species.len(), "species", "species")) }
            ul.matches {
                @for &found in species.iter().take(MAX_MATCHES) {
                    li.(hue(book[found].family)) {
                        a href=(links::species(game, found)) {
                            strong { (book[found].name) } " "
                            span.faint {
                            @for name in book[found].common_names() { (capitalised(name)) " · " }
                            (capitalised(&book[book[found].family].name)) " · " (origin(found)) }
                        }
                    }
                }
            }
            @if species.len() > MAX_MATCHES {
                p.faint { "These are the first " (MAX_MATCHES) ". Keep typing." }
            }
        }
        @if !skills.is_empty() {
            h2 data-count { (book.skill_word().counted(skills.len())) }
            (skill_chips(game, skills.iter().copied().take(MAX_MATCHES)))
        }
    }
}

fn catalogue(game: &Game) -> Markup {
    let book = &game.book;
    html! {
        .heading {
            h2 { "Every species" }
            @if book.has_skills() { a href=(links::skills(game)) { "Every " (book.skill_word().one) } }
        }
        @for family in book.current_families() {
            section.family id={ "family-" (family.get()) } {
                h3 { (capitalised(&book[family].name)) " " span.faint { (book[family].members.len()) } }
                ul.chips {
                    @for &member in &book[family].members {
                        li { a.chip.(hue(family)) href=(links::species(game, member)) { (book[member].name) } }
                    }
                }
            }
        }
        (editing::entrances(game))
        @if let Some(about) = &book.about {
            details.about { summary { "About this game's data" } p { (about) } }
        }
    }
}
