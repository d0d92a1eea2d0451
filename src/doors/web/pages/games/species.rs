//! One species.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use super::{creature, guide, recipes};
use crate::app::{self, Session};
use crate::domain::breeding::lookup;
use crate::domain::game::{Game, Growth, SpeciesIx};
use crate::domain::names::list;
use crate::domain::planner::only_in;
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section};
use crate::doors::web::pages::stables::list::own_stables;
use crate::doors::web::parts::{capitalised, card, fact, hue, skill_chip, skills_label, tabs};
use crate::doors::web::query::{literal, query};

pub async fn show(
    Extension(session): Extension<Session>,
    Path((slug, name)): Path<(String, String)>,
    asked: Form,
) -> Answer {
    let game = session.games().existing(&slug).await?;
    let species = game.book.names.species.find(&name)?;
    let book = &game.book;
    let facts = &game.book[species];
    let slug = literal(&*game.slug);
    let name = literal(&*facts.name);
    let ([first, rest], query) = match book.has_castes() {
        false => (
            recipes::sections(&game, &*session.games().planner(&game).await?, species),
            query!("games/species", game = slug, name = name),
        ),
        true => (creature::sections(&game, species), query!("games/creature", game = slug, name = name)),
    };
    let own_pairs = own_pairs(&session, &game, species, &asked).await?;
    let body = html! {
        header.title {
            div {
                p.eyebrow { a href=(links::game(&game)) { (book.name) } }
                h1 { (facts.name) }
                @for name in facts.common_names() { p.lead { (capitalised(name)) } }
            }
            p.actions {
                a.button href=(links::with(&links::game_tab(&game, "history"), [("species", &facts.name)])) { "History" }
                a.button href=(links::edit(&game, [("species", facts.name.as_str())])) { "Edit" }
                a.button href=(links::with(&links::pair(&game), [("base", &facts.name)])) { "Try a pair" }
                a.button.primary href=(links::plan(&game, species)) { "Plan this" }
            }
        }
        dl.facts {
            (fact("Family", html! {
                a.chip.(hue(facts.family)) href={ (links::game(&game)) "#family-" (facts.family.get()) } {
                    (capitalised(&book[facts.family].name))
                }
            }))
            @if let Some(rank) = facts.rank { (fact("Rank", book.rank_name(rank))) }
            @if let Some(power) = facts.power { (fact("Power", power.value)) }
            @if book.has_sexes() { (fact("Born female", format!("{}%", lookup::female_percent(book, species)))) }
            @if book.has_plus() { (fact("Level cap at +0", facts.max_level)) }
            @if book.has_castes() { (fact("Castes", facts.castes.len())) }
        }
        @if let Some(about) = &facts.about { p.faint { (about) } }
        .columns.threefold {
            .stack { (own_pairs) (first) }
            .stack {
                (card("Where it is caught", places(&game, species)))
                @if !facts.skills.is_empty() { (card(&skills_label(book), skills(&game, species))) }
                @if let Some(rates) = facts.notes.growth { (card("Growth", growth(rates))) }
            }
            .stack { (rest) }
        }
        @if let Some(facts) = &book.guide { .stack.below { (guide::sections(book, facts, species)) } }
    };
    Page::new(Section::Species, &facts.name, body).game(&game.slug).answer(query)
}

/// Where children come of powers, a species has so many pairs that those of the visitor's stable come first.
async fn own_pairs(session: &Session, game: &Game, species: SpeciesIx, asked: &Form) -> app::Result<Markup> {
    let stables = if game.book.has_powers() { own_stables(session, game).await? } else { Vec::new() };
    let chosen = stables.iter().find(|view| view.stable.id.to_string() == asked.raw("stable"));
    let Some(view) = chosen.or(stables.first()) else { return Ok(html! {}) };
    let (animals, pairs) = match session.plans().pairs_for(view, &game.book[species].name).await {
        // A stable that is too large to plan from must not hide the species.
        Err(app::Error::Refused(_)) => return Ok(html! {}),
        found => found?,
    };
    let choices = stables.iter().map(|choice| {
        let address = links::with(&links::species(game, species), [("stable", choice.stable.id.to_string())]);
        (&choice.stable.name, address, choice.stable.id == view.stable.id)
    });
    Ok(html! {
        @if stables.len() > 1 { (tabs("Stable", choices)) }
        (recipes::own_pairs(view, &animals, &pairs))
    })
}

fn places(game: &Game, species: SpeciesIx) -> Markup {
    let book = &game.book;
    let found_in = &game.book[species].found_in;
    html! {
        @if found_in.is_empty() {
            p.faint { "Nowhere. It has to be bred, traded or given." }
        } @else {
            ul.rows {
                @for places in found_in.chunk_by(|a, b| a.habitat == b.habitat) {
                    li {
                        strong { (book[places[0].habitat]) }
                        @if let Some(editions) = only_in(book, places) {
                            @let names = editions.iter().map(|&edition| &book[edition]);
                            " " span.badge.warn { (list(names, "and")) " only" }
                        }
                        @if let Some(note) = book[species].notes.places.get(&book[places[0].habitat]) {
                            " " span.faint { (note) }
                        }
                    }
                }
            }
        }
    }
}

fn skills(game: &Game, species: SpeciesIx) -> Markup {
    html! {
        ul.rows {
            @for &skill in &game.book[species].skills {
                li {
                    (skill_chip(game, skill)) " "
                    @if game.book.has_skill_lines() { span.faint { "from level " (game.book[skill].level) } }
                    @if game.book.counts_eggs() { span.faint { "every catch has it" } }
                }
            }
        }
    }
}

fn growth(Growth { hp, mp, atk, def, agl, int, exp }: Growth) -> Markup {
    let rates =
        [("HP", hp), ("MP", mp), ("ATK", atk), ("DEF", def), ("AGL", agl), ("INT", int), ("EXP", exp)];
    html! {
        dl.facts { @for (name, rate) in rates { (fact(name, rate)) } }
    }
}
