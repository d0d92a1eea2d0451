//! A pasted plan file, checked and drawn.

use axum::Extension;
use maud::{Markup, html};

use crate::app::plans::files::{UnreadableLines, plan_file_picture};
use crate::app::{DEFAULT_GAME, Session};
use crate::domain::formats::text::normalize;
use crate::domain::game::Game;
use crate::domain::names::{capitalised, counted, sentence};
use crate::domain::plan_file::CheckedPlanFile;
use crate::domain::plan_file::syntax::Severity;
use crate::doors::web::figure::figure;
use crate::doors::web::form::{Form, Posted, hidden};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section, see_other};
use crate::doors::web::pages::stables::list::own_stables;
use crate::doors::web::parts::empty;
use crate::doors::web::query::{literal, query};

const SHOWN_PROBLEMS: usize = 100;
/// The hidden field with which the page's own form asks to be sent on to an address.
const LINKABLE: &str = "linkable";
/// Proxies refuse a redirect that is much longer.
const MAX_ADDRESS_BYTES: usize = 3_000;

pub async fn show(Extension(session): Extension<Session>, form: Form) -> Answer {
    page(&session, form).await
}

pub async fn submit(Extension(session): Extension<Session>, Posted(mut form): Posted) -> Answer {
    if form.flag("save") {
        let saved = session.plans().save_file(form.raw("stable").into(), form.raw("text"), None).await;
        if let Some(saved) = form.check(saved)? {
            return see_other(&links::saved_plan(saved.id));
        }
    }
    // An answer with an address of its own can be gone back to, and shared.
    let address = form.address("/check", &[(LINKABLE, ""), ("stable", "")]);
    if form.has(LINKABLE) && form.is_sound() && address.len() <= MAX_ADDRESS_BYTES {
        return see_other(&format!("{address}#answer"));
    }
    page(&session, form).await
}

async fn page(session: &Session, mut form: Form) -> Answer {
    let game = session.games().existing(form.text("game").as_deref().unwrap_or(DEFAULT_GAME)).await?;
    let text = form.raw("text").to_owned();
    let checked = if !text.is_empty() {
        form.attempt(session.plans().check_file(&game.slug, &text)).await?
    } else {
        None
    };
    let mut stables = own_stables(session, &game).await?;
    stables.retain(|view| session.may_write(&view.stable));
    let may_save =
        !stables.is_empty() && checked.as_ref().is_some_and(|checked| checked.errors().next().is_none());
    let hint = "One breed a line, as base + mate = child. A family goes in capitals, \
                and (M), (F) or +4 after a name.";
    let fields = html! {
        .fields {
            (form.field("text", "Plan file").placeholder("Base + Mate = Child").hint(hint).required().lines(12))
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
            form.card.panel method="post" action="/check#answer" {
                (hidden("game", &game.slug)) (hidden(LINKABLE, "on")) (form.around(fields))
            }
            @if let Some(checked) = &checked {
                (report(&game, checked, &normalize(&text)))
            } @else {
                (empty("Paste a plan", html! { "Each line is checked against the game, and then drawn." }))
            }
        }
    };
    let text = if checked.is_some() { normalize(&text) } else { String::new() };
    let query = query!("plans/check", game = literal(&*game.slug), text = literal(text));
    Page::new(Section::Planner, "Check a plan file", body).game(&game.slug).form(&form).answer(query)
}

fn report(game: &Game, checked: &CheckedPlanFile, text: &str) -> Markup {
    let errors = checked.errors().count();
    html! {
        section.card #answer { .heading {
                h2 { (game.book.breed_word().counted(checked.formulas.len())) }
                @if errors > 0 {
                    span.badge.bad.large { (counted(errors, "error", "errors")) }
                } @else if checked.problems.is_empty() {
                    span.badge.good.large { "✓ No errors" }
                } @else {
                    span.badge.warn.large { (counted(checked.problems.len(), "warning", "warnings")) }
                }
            }
            @if let Some(terms) = checked.terms().describe(&game.book) { p.terms { (capitalised(&terms)) } }
            @for (problem, line) in checked.problems_in(text).take(SHOWN_PROBLEMS) {
                @let (place, is_error) = (problem.place, problem.severity == Severity::Error);
                .notice.bad[is_error] {
                    p {
                        strong { @if is_error { "Error" } @else { "Warning" } " on line " (place.line) ". " }
                        (sentence(&problem.message))
                    }
                    @if !line.is_empty() {
                        pre tabindex="0" { (place.excerpt(line)) }
                    }
                }
            }
            @if checked.problems.len() > SHOWN_PROBLEMS {
                p.faint { "These are the first " (SHOWN_PROBLEMS) "." }
            }
            @if !checked.monsters.is_empty() {
                (figure(game, plan_file_picture(checked, UnreadableLines::Skip), "plan", html! {}))
            }
        }
    }
}
