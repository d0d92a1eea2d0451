//! The recipes of a species in a game without castes.

use maud::{Markup, html};

use crate::app::StableView;
use crate::domain::breeding::{Group, Link, Recipe, lookup};
use crate::domain::game::{Game, SpeciesIx};
use crate::domain::planner::{Planner, SpeciesPair};
use crate::domain::stable::Animal;
use crate::doors::web::links;
use crate::doors::web::parts::{animal_link, card, empty, hue, species_chip, species_chips, table};

/// Longer lists of exceptions are folded away.
const SHOWN_EXCEPTIONS: usize = 3;
const SHOWN_USES: usize = 40;
const SHOWN_OWN_PAIRS: usize = 20;

pub fn sections(game: &Game, planner: &Planner, species: SpeciesIx) -> [Markup; 2] {
    let (own_kind, ways): (Vec<&Recipe>, Vec<&Recipe>) =
        planner.recipes[planner.recipes_for(species)].iter().partition(|recipe| recipe.keeps_base());
    let uses = Vec::from_iter(
        planner.recipes.iter().filter(|recipe| lookup::is_used_in(&game.book, species, recipe)),
    );
    let breeding = html! {
        @if ways.is_empty() {
            (empty("No other species gives it", html! { "The first one has to be caught, traded or given." }))
        } @else {
            @if game.book.has_ordered_pairs() {
                p.faint { "The base is the parent that you choose first. The order matters." }
            } @else {
                p.faint { "The order of the parents does not matter." }
            }
            (pairs(game, "Ways to breed it", &ways))
        }
        @if !own_kind.is_empty() {
            details.more {
                summary { "From one that you have" } (pairs(game, "From its own kind", &own_kind))
            }
        }
    };
    [
        card(&format!("How to {} it", game.book.verb_to_breed()), breeding),
        card("What it can become", becomes(game, species, &uses)),
    ]
}

fn pairs(game: &Game, label: &str, recipes: &[&Recipe]) -> Markup {
    let rows = html! {
        @for recipe in recipes {
            tr {
                td { (group(game, &recipe.bases)) } td { (group(game, &recipe.mates)) (conditions(game, recipe)) }
            }
        }
    };
    let headings = if game.book.has_ordered_pairs() { ["Base", "Mate"] } else { ["Parent", "With"] };
    html! { .halves { (table(label, &headings, rows)) } }
}

fn becomes(game: &Game, species: SpeciesIx, uses: &[&Recipe]) -> Markup {
    if uses.is_empty() {
        return empty("The end of its line", html! { "It is a parent of no other species." });
    }
    let book = &game.book;
    let part = |title: &str, partner: &str, sides: fn(&Recipe) -> [&Group; 2]| {
        let own = Vec::from_iter(uses.iter().filter(|recipe| sides(recipe)[0].contains(book, species)));
        let rows = html! {
            @for recipe in &own {
                tr {
                    td { (group(game, sides(recipe)[1])) (conditions(game, recipe)) }
                    td { (species_chip(game, recipe.offspring)) }
                }
            }
        };
        html! {
            @if !own.is_empty() {
                details.more open {
                    summary { (title) } .halves { (table(title, &[partner, "Gives"], rows)) }
                }
            }
        }
    };
    let mut offspring = Vec::from_iter(uses.iter().map(|recipe| recipe.offspring));
    offspring.dedup();
    html! {
        (species_chips(game, offspring))
        @if book.has_ordered_pairs() {
            (part("As the base", "With the mate", |recipe| [&recipe.bases, &recipe.mates]))
            (part("As the mate", "With the base", |recipe| [&recipe.mates, &recipe.bases]))
        } @else {
            (in_either_order(game, species, uses))
        }
    }
}

fn in_either_order(game: &Game, species: SpeciesIx, uses: &[&Recipe]) -> Markup {
    let book = &game.book;
    let rows = html! {
        @for recipe in uses {
            tr {
                td {
                    @if recipe.bases.contains(book, species) {
                        (group(game, &recipe.mates))
                    } @else if recipe.mates.contains(book, species) {
                        (group(game, &recipe.bases))
                    } @else {
                        span.faint { "As a grandparent:" }
                        (group(game, &recipe.bases))
                        (group(game, &recipe.mates))
                    }
                    (conditions(game, recipe))
                }
                td { (species_chip(game, recipe.offspring)) }
            }
        }
    };
    html! {
        details.more open[uses.len() <= SHOWN_USES] {
            summary { "With whom" }
            .halves { (table("With whom", &["With", "Gives"], rows)) }
        }
    }
}

/// The pairs that give a species and of which a stable has a parent, first those that can breed now.
pub fn own_pairs(view: &StableView, animals: &[Animal], pairs: &[SpeciesPair]) -> Markup {
    let owned =
        Vec::from_iter(pairs.iter().filter(|pair| pair.is_owned.contains(&true)).take(SHOWN_OWN_PAIRS));
    let parent = |pair: &SpeciesPair, side: usize| match pair.ready {
        Some(ready) => animal_link(&animals[ready[side]]),
        None => html! {
            (species_chip(&view.game, pair.species[side]))
            @if pair.is_owned[side] { " " span.badge.good { "yours" } }
        },
    };
    let rows = html! {
        @for pair in &owned {
            tr {
                td { (parent(pair, 0)) }
                td { (parent(pair, 1)) }
                td {
                    @if let Some(ready) = pair.ready {
                        a.button.small href=(links::breed(view, ready.map(|at| animals[at].tag.as_str()))) { "Try" }
                    }
                }
            }
        }
    };
    let body = match owned.is_empty() {
        true => html! { p.faint { "It has no parent of any pair that gives this species." } },
        false => table("Pairs of yours", &["Parent", "With", "Ready"], rows),
    };
    card(&format!("From {}", view.stable.name), body)
}

fn group(game: &Game, group: &Group) -> Markup {
    let book = &game.book;
    let exceptions = html! { @for &excepted in &group.except { (species_chip(game, excepted)) } };
    html! {
        .group {
            @if let Some([one, other]) = group.parents.map(|couple| couple.species()) {
                span.or { "a child of" } (species_chip(game, one)) span.or { "and" } (species_chip(game, other))
            } @else if group.families.len() == book.current_families().count() && group.rank.is_none() {
                span.chip.any.plain { "any " (book.monster_word().one) }
            } @else {
                @for &family in &group.families {
                    span.chip.any.(hue(family)) {
                        "any " (book[family].name)
                        @if let Some(rank) = group.rank { " of rank " (book.rank_name(rank)) }
                    }
                }
            }
            @if group.except.len() > SHOWN_EXCEPTIONS {
                details.except { summary { "but not these " (group.except.len()) } .group { (exceptions) } }
            } @else if !group.except.is_empty() {
                .group.except { "but not" (exceptions) }
            }
            @for (position, &species) in group.species.iter().enumerate() {
                @let is_last = position + 1 == group.species.len();
                @if position == 0 && !group.families.is_empty() || position > 0 && is_last {
                    span.or { "or" }
                }
                (species_chip(game, species))
            }
        }
    }
}

fn conditions(game: &Game, recipe: &Recipe) -> Markup {
    html! {
        @for clause in recipe.conditions(&game.book) { span.badge.warn { (clause) } }
        @if recipe.extra_plus > 0 { span.badge.good { (recipe.extra_plus) " more plus" } }
        @if recipe.link == Link::Only { span.badge.warn { "over the link cable" } }
        @if recipe.link == Link::Never { span.badge.warn { "not over the link cable" } }
    }
}
