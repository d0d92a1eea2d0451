//! The plans that a stable keeps, and ticking one off.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use super::plan_view;
use super::steps::{self, Standing};
use crate::app::plans::{IfNeeded, SeenVersion};
use crate::app::{SavedPlan, Session};
use crate::domain::names::sentence;
use crate::doors::web::done::Done;
use crate::doors::web::form::{Form, Posted, hidden};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section, see_other};
use crate::doors::web::pages::animals::birth_list::undo_question;
use crate::doors::web::pages::stables::{Visit, missing};
use crate::doors::web::parts::{animal_link, done, empty, notices};
use crate::doors::web::query::{literal, query};

pub async fn list(visit: Visit) -> Answer {
    let plans = visit.session.plans().list_saved(&visit.view).await?;
    let content = html! {
        @if plans.is_empty() {
            (empty("No saved plans", html! {
                a href=(links::with("/plan", [("stable", visit.id())])) { "Plan from this stable" }
                @if visit.may_write() { ", save the plan, and tick off its steps as you play" } "."
            }))
        } @else {
            ul.tiles {
                @for saved in &plans {
                    li {
                        a href=(links::saved_plan(saved.id)) {
                            strong { (saved.name) } (standing(saved))
                            @if let Some(problem) = saved.problems().first() { span.faint { (sentence(problem)) } }
                            @if let Some(warning) = saved.warnings.first() { span.faint { (warning) } }
                        }
                    }
                }
            }
        }
    };
    visit.page("plans", content).await?.answer(query!("plans/saved_plans", stable = visit.literal()))
}

pub async fn show(Extension(session): Extension<Session>, Path(id): Path<String>) -> Answer {
    page(session, &id, &Form::blank()).await
}

pub async fn act(
    Extension(session): Extension<Session>,
    Path(id): Path<String>,
    Posted(mut form): Posted,
) -> Answer {
    let saved = session.plans().find_saved(&id).await?.ok_or_else(|| missing("saved plan"))?;
    let here = links::saved_plan(saved.id);
    // A page from before plans had versions sends none.
    let version = form.parsed("version", "a version of the plan", |text| text.parse().ok());
    let seen = version.map_or(SeenVersion::First, SeenVersion::Exactly);
    let next = match (form.number("step"), form.text("action").as_deref()) {
        (Some(step), _) => form
            .attempt(session.plans().play_step(&id, step, seen, None))
            .await?
            .map(|_| format!("{here}#step-{step}")),
        (_, Some("undo")) => {
            let birth = form.raw("birth").to_owned();
            form.attempt(session.births().undo(&birth, IfNeeded::Proceed))
                .await?
                .map(|_| Done::Undone.at(&here))
        }
        (_, Some("uncatch")) => {
            let animal = form.raw("animal").to_owned();
            form.attempt(session.animals().remove(animal.as_str().into(), IfNeeded::Refuse))
                .await?
                .map(|_| Done::CatchUndone.at(&here))
        }
        (_, Some("replan")) => {
            form.attempt(session.plans().replan(&id)).await?.map(|_| Done::Replanned.at(&here))
        }
        (_, Some("delete")) => form
            .attempt(session.plans().delete_saved(&id))
            .await?
            .map(|_| Done::PlanDeleted.at(&links::stable_tab(&saved.stable, "plans"))),
        _ => {
            form.reject("action", "the form needs a step, or the action undo, uncatch, replan or delete");
            None
        }
    };
    match next {
        Some(address) => see_other(&address),
        None => page(session, &id, &form).await,
    }
}

fn standing(saved: &SavedPlan) -> Markup {
    let progress = &saved.progress;
    let steps = saved.plan.plan.steps.len();
    let played = progress.played_count();
    html! {
        span.odds {
            progress value=(if progress.is_done() { steps.max(1) } else { played }) max=(steps.max(1))
                aria-hidden="true" {}
            @if steps > 0 {
                (played) " of " (steps) " steps done"
            } @else if progress.is_done() {
                "Done"
            } @else {
                "Not in the stable yet"
            }
            @if progress.is_broken() {
                span.badge.bad { "needs a new plan" }
            } @else if !progress.setbacks.is_empty() {
                span.badge.warn { "set back" }
            }
        }
    }
}

/// Leads to the form for an egg of a step's parents, once the stable has both.
fn hatch_link(saved: &SavedPlan, position: usize) -> Markup {
    let parents = saved.progress.current.steps[position]
        .parents()
        .map(|parent| saved.progress.animals[parent].as_ref());
    html! {
        @if let [Some(base), Some(mate)] = parents {
            a.button.primary href=(links::breed(&saved.stable, [&base.tag, &mate.tag])) { "Record an egg" }
        }
    }
}

/// The form that ticks off what comes next. It names the plan's version, so that an old tab cannot tick off a
/// step that it does not show.
fn tick_form(saved: &SavedPlan, number: usize) -> Markup {
    html! {
        form.actions method="post" action=(links::saved_plan(saved.id)) {
            (hidden("step", &number.to_string()))
            (hidden("version", &saved.version.to_string()))
            @if number > saved.plan.plan.steps.len() {
                button.primary { "Tick off the catch" }
                span.faint { "This adds it to the stable." }
            } @else if saved.plan.plan.hatching.is_some() {
                (hatch_link(saved, number - 1))
                button { "Simulate step " (number) }
                span.faint { "The plan follows any egg that you record or add. A simulation invents one." }
            } @else {
                button.primary { "Tick off step " (number) }
                span.faint { "This records its catches and the birth in the stable." }
            }
        }
    }
}

/// How a step stands, and what is shown under its instructions.
fn step_standing(
    saved: &SavedPlan,
    all_plans: &[SavedPlan],
    position: usize,
    may_write: bool,
) -> (Standing, Markup) {
    let progress = &saved.progress;
    let number = position + 1;
    if progress.is_open(position) {
        return match progress.number_to_tick() == Some(number) {
            true => (Standing::Next, html! { @if may_write { (tick_form(saved, number)) } }),
            false => (
                Standing::Open,
                html! {
                    @if may_write && progress.current.hatching.is_some() {
                        p.actions { (hatch_link(saved, position)) }
                    }
                },
            ),
        };
    }
    let is_born = progress.birth(position).is_some() || progress.current.hatching.is_some();
    let child = progress.animals[progress.current.steps[position].offspring].as_ref().filter(|_| is_born);
    let undoable = progress.steps_to_undo().find(|&(step, _)| may_write && step == position);
    let report = html! {
        @if let Some(child) = child { p { "Done: " (animal_link(child)) } } @else { p { "No longer needed." } }
        @if let Some((_, birth)) = undoable {
            form method="post" action=(links::saved_plan(saved.id)) {
                (hidden("birth", &birth.to_string()))
                @let question = undo_question(all_plans, birth, "Remove this child and the step's catches? \
                    The other parents come back as they were.");
                button.small name="action" value="undo" data-confirm=(question) { "Undo step " (number) }
            }
        }
    };
    (Standing::Done, report)
}

/// For the results that are not bred: the form that ticks them off, and those that take a tick back.
fn catch_forms(saved: &SavedPlan) -> Markup {
    let progress = &saved.progress;
    let ticked = progress
        .results()
        .flatten()
        .filter(|result| progress.record.caught_results().any(|id| id == result.id));
    html! {
        @for caught in ticked {
            form method="post" action=(links::saved_plan(saved.id)) {
                (hidden("animal", &caught.id.to_string()))
                @let question = format!("Remove {caught} from the stable?");
                button.small name="action" value="uncatch" data-confirm=(question) { "Undo the catch" }
                @if !progress.current.also.is_empty() { " " (animal_link(caught)) }
            }
        }
        @if let Some(number) = progress.number_to_tick().filter(|&number| number > progress.current.steps.len()) {
            (tick_form(saved, number))
        }
    }
}

async fn page(session: Session, id: &str, form: &Form) -> Answer {
    let saved = session.plans().find_saved(id).await?.ok_or_else(|| missing("saved plan"))?;
    let visit = Visit { session, view: saved.stable.clone() };
    let may_write = visit.may_write();
    let game = &saved.plan.game;
    let progress = &saved.progress;
    let plan = &progress.current;
    let here = links::saved_plan(saved.id);
    let problems = saved.problems();
    let all_plans = visit.session.plans().list_saved(&visit.view).await?;
    let cheaper = visit.session.plans().cheaper_than(&saved).await?;
    let ending = html! { @if may_write { (catch_forms(&saved)) } };
    let content = html! {
        @if progress.is_done() {
            (done(html! {
                "The plan is complete:" @for result in progress.results().flatten() { " " (animal_link(result)) }
            }))
        } @else if !problems.is_empty() {
            .notice.bad[progress.is_broken()] {
                @for problem in &problems { p { (sentence(problem)) } }
                @if progress.is_broken() && may_write {
                    p { "Put that right, undo a step, or choose “Plan again from here”." }
                }
            }
        }
        @if let Some(cheaper) = &cheaper {
            form.notice.good method="post" action=(here) {
                p { (saved.describe_cheaper(cheaper)) }
                @if may_write { p { button.primary name="action" value="replan" { "Switch to it" } } }
            }
        }
        (notices(&saved.warnings))
        (steps::card(game, plan, progress.last_instructions(&game.book), |position| step_standing(&saved, &all_plans, position, may_write), ending))
        @if !progress.is_done() { (plan_view::catches(game, &progress.catches_left(), "Still to catch")) }
        section.card { (plan_view::overview(game, &saved.plan.plan)) (plan_view::picture(game, plan)) }
    };
    let body = html! {
        header.title {
            div {
                p.eyebrow {
                    a href=(links::stable_tab(&visit.view, "plans")) { (visit.view.stable.name) " · Plans" }
                }
                h1 { (saved.name) }
                (standing(&saved))
            }
            @if visit.may_write() {
                form.actions method="post" action=(here) {
                    @if !progress.is_done() { button name="action" value="replan" { "Plan again from here" } }
                    @let question = "Delete this plan? Its animals stay.";
                    button.danger name="action" value="delete" data-confirm=(question) { "Delete" }
                }
            }
        }
        .stack { (form.around(content)) }
    };
    let query = query!("plans/saved_plan", plan = literal(saved.id.to_string()));
    Page::new(Section::Stables, &saved.name, body).game(&game.slug).form(form).answer(query)
}
