//! The plans that a stable keeps, and ticking one off.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use super::plan_view;
use super::stable::{Visit, missing};
use crate::app::{SavedPlan, Session};
use crate::model::names::sentence;
use crate::web::form::{Form, Posted, hidden};
use crate::web::links;
use crate::web::page::{Answer, Page, Section, see_other};
use crate::web::parts::{animal_link, done, empty};
use crate::web::query::{literal, query};

pub async fn list(visit: Visit) -> Answer {
    let plans = visit.session.saved_plans(&visit.view).await?;
    let content = html! {
        @if plans.is_empty() {
            (empty("No saved plans", html! {
                a href=(links::with("/plan", [("stable", visit.id())])) { "Plan from this stable" }
                @if visit.may_write() { ", save the plan, and tick off its steps as you play" } "."
            }))
        } @else {
            ul.tiles {
                @for saved in &plans {
                    li { a href=(links::saved_plan(saved.id)) { strong { (saved.name) } (standing(saved)) } }
                }
            }
        }
    };
    visit.page("plans", content).await?.answer(query!("saved_plans", stable = visit.literal()))
}

pub async fn show(Extension(session): Extension<Session>, Path(id): Path<String>) -> Answer {
    page(session, &id, &Form::blank()).await
}

pub async fn act(
    Extension(session): Extension<Session>,
    Path(id): Path<String>,
    Posted(mut form): Posted,
) -> Answer {
    let saved = session.saved_plan(&id).await?.ok_or_else(|| missing("saved plan"))?;
    let here = links::saved_plan(saved.id);
    let next = match (form.number("step"), form.text("action").as_deref()) {
        (Some(step), _) => {
            form.attempt(session.play_step(&id, step, None)).await?.map(|_| format!("{here}#step-{step}"))
        }
        (_, Some("replan")) => form.attempt(session.replan(&id)).await?.map(|_| here),
        (_, Some("delete")) => form
            .attempt(session.delete_saved_plan(&id))
            .await?
            .map(|_| links::stable_tab(&saved.stable, "plans")),
        _ => {
            form.reject("action", "the form needs a step, or the action replan or delete");
            None
        }
    };
    match next {
        Some(address) => see_other(&address),
        None => page(session, &id, &form).await,
    }
}

fn standing(saved: &SavedPlan) -> Markup {
    let (births, is_done) = (&saved.progress.births, saved.progress.is_done());
    let played = saved.progress.played_count();
    html! {
        span.odds {
            progress value=(if is_done { births.len().max(1) } else { played }) max=(births.len().max(1))
                aria-hidden="true" {}
            (played) " of " (births.len()) " steps done"
            @if saved.progress.is_broken(&saved.plan.plan) && !is_done {
                span.badge.bad { "needs a new plan" }
            }
        }
    }
}

async fn page(session: Session, id: &str, form: &Form) -> Answer {
    let saved = session.saved_plan(id).await?.ok_or_else(|| missing("saved plan"))?;
    let visit = Visit { session, view: saved.stable.clone() };
    let (game, plan, progress) = (&saved.plan.game, &saved.plan.plan, &saved.progress);
    let (here, problems) = (links::saved_plan(saved.id), saved.problems());
    let step = |position: usize| match &progress.animals[plan.steps[position].offspring] {
        Some(child) if progress.births[position].is_some() => {
            ("done", html! { p { "Done: " (animal_link(child)) } })
        }
        _ if progress.step_to_tick(plan) == Some(position) => {
            let tick = html! {
                @if visit.may_write() {
                    form.actions method="post" action=(here) {
                        (hidden("step", &(position + 1).to_string()))
                        button.primary { "Tick off step " (position + 1) }
                        span.faint { "This records its catches and the birth in the stable." }
                    }
                }
            };
            ("next", tick)
        }
        _ => ("open", html! {}),
    };
    let content = html! {
        @if let Some(Some(result)) = progress.animals.last() {
            (done(html! { "The plan is complete: " (animal_link(result)) }))
        } @else if !problems.is_empty() {
            .notice { @for problem in &problems { p { (sentence(problem)) } } }
        }
        (plan_view::steps(game, plan, step))
        @if !progress.is_done() { (plan_view::catches(game, plan)) }
        section.card { (plan_view::overview(game, plan)) (plan_view::picture(game, plan)) }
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
                    button name="action" value="replan" { "Plan again from here" }
                    @let question = "Delete this plan? Its animals stay.";
                    button.danger name="action" value="delete" data-confirm=(question) { "Delete" }
                }
            }
        }
        .stack { (form.around(content)) }
    };
    let query = query!("saved_plan", plan = literal(saved.id.to_string()));
    Page::new(Section::Stables, &saved.name, body).game(&game.slug).form(form).answer(query)
}
