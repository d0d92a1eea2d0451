//! A plan's steps. Those of a long plan are folded by branch.

use std::ops::Range;

use maud::{Markup, html};

use crate::domain::game::Game;
use crate::domain::planner::Plan;
use crate::domain::planner::instructions::{details_of_results, details_of_step, for_step};
use crate::doors::web::parts::{self, sex_mark, species_chip};

/// About as many as a player takes in at once.
const STEPS_PER_BRANCH: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Done,
    Next,
    Open,
}

impl Standing {
    fn class(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Next => "next",
            Self::Open => "open",
        }
    }
}

pub fn is_long(plan: &Plan) -> bool {
    plan.steps.len() > STEPS_PER_BRANCH
}

fn lines(instructions: &[String], details: &[String]) -> Markup {
    html! { ul { @for line in instructions { li { (line) } } @for line in details { li.detail { (line) } } } }
}

fn branch_title(game: &Game, plan: &Plan, branch: &Range<usize>) -> Markup {
    let result = &plan.monsters[plan.steps[branch.end - 1].offspring];
    html! {
        @if branch.len() == 1 { "Step " (branch.end) } @else { "Steps " (branch.start + 1) "–" (branch.end) }
        ": " (game.book[result.species].name) (sex_mark(result.sex))
    }
}

/// `progress` gives how a step stands, and what is shown under its instructions. `ending` is shown under
/// `last_words`, which say what is left to do after the last step.
pub fn card(
    game: &Game,
    plan: &Plan,
    last_words: Vec<String>,
    progress: impl Fn(usize) -> (Standing, Markup),
    ending: Markup,
) -> Markup {
    let book = &game.book;
    let progress = Vec::from_iter((0..plan.steps.len()).map(progress));
    let monster = |position: usize| {
        let planned = &plan.monsters[position];
        html! { span { (species_chip(game, planned.species)) (sex_mark(planned.sex)) } }
    };
    let items = |positions: Range<usize>| {
        html! {
            @for position in positions {
                @let (step, (standing, more)) = (plan.steps[position], &progress[position]);
                li.(standing.class()) id={ "step-" (position + 1) } value=(position + 1) {
                    p.formula {
                        (monster(step.base))
                        @if let Some(mate) = step.second_parent() { " + " (monster(mate)) }
                        " = " (monster(step.offspring))
                    }
                    (lines(&for_step(book, plan, position), &details_of_step(book, plan, position)))
                    (more)
                }
            }
        }
    };
    let last = html! {
        @if !last_words.is_empty() || !ending.0.is_empty() {
            li.last { (lines(&last_words, &details_of_results(book, plan))) (ending) }
        }
    };
    let first_that = |wanted: Standing| progress.iter().position(|(standing, _)| *standing == wanted);
    let current = first_that(Standing::Next).or(first_that(Standing::Open));
    let body = html! {
        @if is_long(plan) {
            @for branch in plan.branches(STEPS_PER_BRANCH) {
                details.branch open[current.is_some_and(|current| branch.contains(&current))] {
                    summary {
                        (branch_title(game, plan, &branch))
                        @if progress[branch.clone()].iter().all(|(standing, _)| *standing == Standing::Done) {
                            " " span.badge.good { "✓ Done" }
                        }
                    }
                    ol.steps { (items(branch)) }
                }
            }
            @if !last.0.is_empty() { ol.steps { (last) } }
        } @else {
            ol.steps { (items(0..plan.steps.len())) (last) }
        }
        @if !plan.assumptions.is_empty() {
            details.more {
                summary { "What the plan takes for granted" }
                ul { @for line in &plan.assumptions { li { (line) } } }
            }
        }
    };
    parts::card("Steps", body)
}
