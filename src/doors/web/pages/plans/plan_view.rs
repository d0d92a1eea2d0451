//! A plan: its cost, picture, catches and steps.

use maud::{Markup, html};

use crate::domain::draw::Picture;
use crate::domain::game::Game;
use crate::domain::plan_file::plan_file;
use crate::domain::planner::effort::wording::battle_count;
use crate::domain::planner::instructions::{
    details_of_step, for_result, for_step, warnings, where_caught, where_offered,
};
use crate::domain::planner::{Catch, Objective, Plan, eggs, rounded};
use crate::doors::web::figure::{download, figure};
use crate::doors::web::parts::{capitalised, card, fact, notices, sex_mark, species_chip, table};

pub fn overview(game: &Game, plan: &Plan) -> Markup {
    let [cost, _] = plan.costs();
    let proof = eggs::wording::proof(plan);
    let book = &game.book;
    html! {
        .heading {
            h2 { (plan.targets(book)) }
            @if plan.is_optimal() {
                span.badge.good.large { "✓ Proven cheapest" }
            } @else if proof.is_some() {
                span.badge.good.large { "✓ No tree is cheaper" }
            } @else {
                @let bound = plan.rounded_bound();
                span.badge.warn.large { "Not proven cheapest: no plan costs less than " (bound) }
            }
        }
        @if let Some(terms) = plan.terms.describe(book) { p.terms { (capitalised(&terms)) } }
        dl.facts {
            @if let Some(eggs) = plan.expected_eggs() { (fact("Expected eggs", rounded(eggs))) }
            @if plan.objective == Objective::Steps && plan.expected_eggs().map(rounded) != Some(rounded(cost)) {
                (fact(if plan.is_left_to_chance() { "Expected cost" } else { "Cost" }, rounded(cost)))
            }
            @if let Some(effort) = plan.effort { (fact("Expected battles", battle_count(effort))) }
            (fact(&capitalised(book.breed_word().many), plan.steps.len()))
            (fact("Catches", plan.catches().iter().map(|catch| catch.count).sum::<usize>()))
            @if plan.hatching.is_none() { (fact("Held at once", plan.most_held())) }
        }
        @if let Some(proof) = proof { p.aside { (proof) } }
        (notices(&warnings(book, plan)))
    }
}

pub fn picture(game: &Game, plan: &Plan) -> Markup {
    let book = &game.book;
    let steps = (0..plan.steps.len()).map(|step| {
        format!(
            "{}. {}",
            step + 1,
            [for_step(book, plan, step), details_of_step(book, plan, step)].concat().join(" ")
        )
    });
    let lines = Vec::from_iter([plan.title(book)].into_iter().chain(steps).chain(for_result(book, plan)));
    let more = html! {
        (download("Steps", "steps.txt", "text/plain", &(lines.join("\n") + "\n")))
        @if book.has_plan_files() {
            (download("Plan file", "plan.txt", "text/plain", &plan_file(book, plan)))
        }
    };
    figure(game, Picture::of_plan(book, plan), "plan", more)
}

pub fn catches(game: &Game, catches: &[Catch], title: &str) -> Markup {
    let rows = html! {
        @for catch in catches {
            tr {
                td { (species_chip(game, catch.species)) (sex_mark(catch.sex)) }
                td { (catch.count) }
                td {
                    @if let Some(offer) = &catch.offer {
                        (capitalised(&where_offered(offer)))
                    } @else if catch.places.is_empty() {
                        "By trade or as a gift"
                    }
                    (where_caught(&game.book, catch.species, &catch.places))
                }
            }
        }
    };
    html! {
        @if !catches.is_empty() { (card(title, table(title, &["Species", "Count", "Where"], rows))) }
    }
}
