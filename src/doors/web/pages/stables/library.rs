//! The species that a stable has had and lacks, and the cheapest next ones.

use maud::{Markup, html};

use super::Visit;
use crate::app::plans::had_and_missing;
use crate::domain::game::{Game, SpeciesIx};
use crate::domain::planner::effort::wording::battle_count;
use crate::domain::planner::{Objective, Plan, rounded};
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::Answer;
use crate::doors::web::pages::plans::plan_form;
use crate::doors::web::parts::{capitalised, card, species_chip, species_chips, table};
use crate::doors::web::query::{query, word};

const CHEAPEST_SHOWN: i32 = 10;

pub async fn show(visit: Visit, mut asked: Form) -> Answer {
    let view = &visit.view;
    let game = &view.game;
    let plans = visit.session.plans();
    let objective = plan_form::objective(&mut asked, &game.book);
    let cheapest =
        asked.attempt(plans.cheapest_new(view, CHEAPEST_SHOWN, !asked.flag("bred"), objective)).await?;
    let [had, missing] = had_and_missing(&game.book, &plans.library(view).await?);
    let fields = html! {
        .fields {
            @if game.book.guide.is_some() { (plan_form::objective_field(&asked)) }
            button { "Show" }
            (asked.field("bred", "Only species that I cannot catch").checkbox())
        }
    };
    let next = html! {
        form action=(links::stable_tab(view, "library")) data-tidy { (asked.around(fields)) }
        @if let Some((plans, is_proven)) = &cheapest {
            @if plans.is_empty() { p.faint { "No missing species was found within reach." } } @else {
                (cheapest_table(&visit, &asked, plans))
            }
            @if !is_proven { p.aside {
                    @if game.book.uses_up_parents() { "The time ran out, so another species may be cheaper." }
                    @else { "It is not proven that no other species is cheaper." }
                } }
        }
    };
    let content = html! {
        (card("Cheapest next", next))
        (card(&format!("Had: {} of {}", had.len(), had.len() + missing.len()), by_family(game, &had)))
        (card(&format!("Missing: {}", missing.len()), by_family(game, &missing)))
    };
    let objective = word(Some(if objective == Objective::Effort { "effort" } else { "steps" }));
    visit.page("library", content).await?.form(&asked).answer(query!(
        "stables/library",
        stable = visit.literal(),
        objective = objective
    ))
}

fn cheapest_table(visit: &Visit, asked: &Form, plans: &[Plan]) -> Markup {
    let game = &visit.view.game;
    let rows = html! {
        @for plan in plans {
            @let species = plan.monsters[plan.result()].species;
            @let changes = [("bred", ""), ("stable", &visit.id()), ("target", &game.book[species].name)];
            tr {
                td { (species_chip(game, species)) }
                @if game.book.guide.is_some() {
                    td { @if let Some(effort) = plan.effort { (battle_count(effort)) } @else { "–" } }
                }
                @if let Some(eggs) = plan.expected_eggs() { td { (rounded(eggs)) } }
                td { (plan.steps.len()) }
                td { (plan.catch_count()) }
                td { a.button.small href={ (asked.address("/plan", &changes)) "#answer" } { "Plan" } }
            }
        }
    };
    let book = &game.book;
    let breeds = capitalised(book.breed_word().many);
    let headings = [
        (true, "Species"),
        (book.guide.is_some(), "Battles"),
        (book.counts_eggs(), "Eggs"),
        (true, &breeds),
        (true, "Catches"),
        (true, "Way"),
    ];
    table(
        "Cheapest next",
        &Vec::from_iter(headings.into_iter().filter(|(has, _)| *has).map(|(_, heading)| heading)),
        rows,
    )
}

fn by_family(game: &Game, species: &[SpeciesIx]) -> Markup {
    html! {
        @if species.is_empty() { p.faint { "None." } }
        @for family in &game.book.families {
            @let members = Vec::from_iter(family.members.iter().copied().filter(|member| species.binary_search(member).is_ok()));
            @if !members.is_empty() { h3 { (capitalised(&family.name)) } (species_chips(game, members)) }
        }
    }
}
