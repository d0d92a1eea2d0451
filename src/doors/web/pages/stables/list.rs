//! The caller's stables and the published ones, and making a new one.

use axum::Extension;
use maud::{Markup, html};

use crate::app::{self, AnimalFilter, DEFAULT_GAME, Session, StableSettings, StableView, Window};
use crate::domain::game::Game;
use crate::domain::ids::StableId;
use crate::domain::stable::Status;
use crate::doors::web::form::{Form, Posted};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section, see_other};
use crate::doors::web::parts::{empty, pager};
use crate::doors::web::query::query;

const PAGE_SIZE: u32 = 48;
/// How many of an account's stables a field offers.
const OFFERED: u32 = 1_000;

pub async fn own_stables(session: &Session, game: &Game) -> app::Result<Vec<StableView>> {
    let mut stables = session.stables().list(Window::first(OFFERED)).await?.items;
    stables.retain(|view| view.game.id == game.id);
    Ok(stables)
}

pub async fn list(Extension(session): Extension<Session>, asked: Form) -> Answer {
    page(&session, &asked, Form::blank().with("game", DEFAULT_GAME)).await
}

pub async fn create(Extension(session): Extension<Session>, asked: Form, Posted(mut form): Posted) -> Answer {
    let settings = StableSettings { name: Some(form.raw("name").into()), ..StableSettings::default() };
    let created = session.stables().create(form.raw("game"), settings).await;
    match form.check(created)? {
        Some(view) => see_other(&links::stable(&view)),
        None => page(&session, &asked, form).await,
    }
}

async fn page(session: &Session, asked: &Form, form: Form) -> Answer {
    let window =
        |name| Window { after: asked.raw(name).parse::<StableId>().ok(), ..Window::first(PAGE_SIZE) };
    let own = session.stables().list(window("own")).await?;
    let published = session.stables().list_published(window("published")).await?;
    let own = with_counts(session, own).await?;
    let published = with_counts(session, published).await?;
    let games = session.games().titles().await?;
    let fields = html! {
        .fields {
            (form.field("name", "Name").required().text())
            (form.field("game", "Game").select(games.iter().map(|game| (&game.slug, &game.name))))
        }
        button.primary.wide { "Create the stable" }
    };
    let body = html! {
        header.title { h1 { "My stables" } }
        @if session.account().is_none() {
            (empty("Sign in to keep a stable", html! {
                "A stable holds your animals and their pedigrees. Plans can start from it."
                span.formula { a.button.primary href=(links::sign_in("/stables")) { "Sign in with a token" } }
            }))
        } @else {
            .columns {
                @if own.items.is_empty() {
                    (empty("No stable yet", html! {
                        "Create one, then add what you have caught or upload a studbook."
                    }))
                } @else {
                    div { (tiles(asked, "own", &own)) }
                }
                form.card.panel method="post" action="/stables" { h2 { "New stable" } (form.around(fields)) }
            }
        }
        @if !published.items.is_empty() {
            .heading { h2 { "Published on this server" } }
            (tiles(asked, "published", &published))
        }
    };
    Page::new(Section::Stables, "My stables", body).form(&form).answer(query!("stables/stables"))
}

/// Each stable with its number of active animals.
async fn with_counts(
    session: &Session,
    page: app::Page<StableView>,
) -> app::Result<app::Page<(StableView, usize)>> {
    let filter = AnimalFilter { status: Some(Status::Active), ..AnimalFilter::default() };
    let mut items = Vec::new();
    for view in &page.items {
        let window = Window { wants_total: true, ..Window::first(1) };
        items.push((
            view.clone(),
            session.animals().list(view, &filter, Default::default(), window).await?.total,
        ));
    }
    Ok(page.with_items(items))
}

fn tiles(asked: &Form, list: &str, page: &app::Page<(StableView, usize)>) -> Markup {
    let last = page.items.last().filter(|_| page.has_next).map(|(view, _)| view.stable.id.to_string());
    html! {
        ul.tiles {
            @for (view, count) in &page.items {
                li {
                    a href=(links::stable(view)) {
                        strong { (view.stable.name) }
                        (view.game.book.name)
                        span.formula {
                            span.badge { (count) " at hand" }
                            @if view.stable.published { span.badge.good { "Published" } }
                        }
                    }
                }
            }
        }
        (pager(&format!("Pages of {list} stables"), [
            ("← First", asked.has(list).then(|| asked.address("/stables", &[(list, "")]))),
            ("Next →", last.map(|id| asked.address("/stables", &[(list, &id)]))),
        ]))
    }
}
