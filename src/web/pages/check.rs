//! A pasted plan file, checked and drawn.

use axum::Extension;
use maud::{Markup, html};

use super::stables::own_stables;
use crate::app::{DEFAULT_GAME, Session};
use crate::draw::Picture;
use crate::formats::plan_file::Severity;
use crate::formats::text::normalize;
use crate::model::Game;
use crate::model::names::{counted, sentence};
use crate::sheet::Sheet;
use crate::web::figure::figure;
use crate::web::form::{Form, Posted, hidden};
use crate::web::links;
use crate::web::page::{Answer, Page, Section, see_other};
use crate::web::parts::empty;
use crate::web::query::{literal, query};

const SHOWN_PROBLEMS: usize = 100;

pub async fn show(Extension(session): Extension<Session>, form: Form) -> Answer {
    page(&session, form).await
}

pub async fn submit(Extension(session): Extension<Session>, Posted(mut form): Posted) -> Answer {
    if form.has("save") {
        let saved = session.save_plan_file(form.raw("stable"), form.raw("text"), None).await;
        if let Some(saved) = form.check(saved)? {
            return see_other(&links::saved_plan(saved.id));
        }
    }
    page(&session, form).await
}

async fn page(session: &Session, mut form: Form) -> Answer {
    let game = session.existing_game(form.text("game").as_deref().unwrap_or(DEFAULT_GAME)).await?;
    let text = form.raw("text").to_owned();
    let sheet =
        if form.has("text") { form.attempt(session.read_plan(&game.slug, &text)).await? } else { None };
    let mut stables = own_stables(session, &game).await?;
    stables.retain(|view| session.may_write(&view.stable));
    let may_save = !stables.is_empty() && sheet.as_ref().is_some_and(|sheet| sheet.errors().next().is_none());
    let hint = "One breed a line, as base + mate = child. A family goes in capitals, \
                and (M), (F) or +4 after a name.";
    let fields = html! {
        .fields {
            (form.field("text", "Plan file").placeholder("Base + Mate = Child").hint(hint).required().lines())
        }
        button.primary.wide { "Check and draw" }
        @if may_save {
            .fields.keep {
                @let options = stables.iter().map(|view| (view.stable.id.to_string(), &view.stable.name));
                (form.field("stable", "Keep it in a stable").select(options))
                button name="save" value="on" { "Save" }
            }
        }
    };
    let body = html! {
        header.title {
            div {
                p.eyebrow {
                    a href=(links::with("/plan", [("game", &game.slug)])) { (game.book.name) " · Planner" }
                }
                h1 { "Check a plan file" }
            }
        }
        .workbench.even {
            form.card.panel method="post" action="/check" {
                (hidden("game", &game.slug)) (form.around(fields))
            }
            @if let Some(sheet) = &sheet {
                (report(&game, sheet, &normalize(&text)))
            } @else {
                (empty("Paste a plan", html! { "Each line is checked against the game, and then drawn." }))
            }
        }
    };
    let text = if sheet.is_some() { normalize(&text) } else { String::new() };
    let query = query!("check", game = literal(&*game.slug), text = literal(text));
    Page::new(Section::Planner, "Check a plan file", body).game(&game.slug).form(&form).answer(query)
}

fn report(game: &Game, sheet: &Sheet, text: &str) -> Markup {
    let (lines, errors) = (Vec::from_iter(text.lines()), sheet.errors().count());
    html! {
        section.card {
            .heading {
                h2 { (counted(sheet.formulas.len(), "breed", "breeds")) }
                @if errors == 0 {
                    span.badge.good.large { "✓ No errors" }
                } @else {
                    span.badge.bad.large { (counted(errors, "error", "errors")) }
                }
            }
            @for problem in sheet.problems.iter().take(SHOWN_PROBLEMS) {
                @let (place, is_error) = (problem.place, problem.severity == Severity::Error);
                .notice.bad[is_error] {
                    p {
                        strong { @if is_error { "Error" } @else { "Warning" } " on line " (place.line) ". " }
                        (sentence(&problem.message))
                    }
                    @if let Some(line) = lines.get(place.line.saturating_sub(1)) {
                        pre tabindex="0" { (place.excerpt(line)) }
                    }
                }
            }
            @if sheet.problems.len() > SHOWN_PROBLEMS {
                p.faint { "These are the first " (SHOWN_PROBLEMS) "." }
            }
            @if !sheet.monsters.is_empty() { (figure(game, Picture::of_sheet(sheet), "plan", html! {})) }
        }
    }
}
