//! A game's changes, and reverting one.

use axum::Extension;
use axum::extract::Path;
use maud::html;

use super::differences;
use crate::app::{Session, Window};
use crate::domain::account::Role;
use crate::doors::web::done::Done;
use crate::doors::web::field::name_lists;
use crate::doors::web::form::{Form, Posted};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, see_other};
use crate::doors::web::pages::accounts::signed_in;
use crate::doors::web::parts::{action_button, empty, pager, time};
use crate::doors::web::query::{literal, query};

const PAGE_SIZE: u32 = 20;
const SHOWN_RECORDS: usize = 20;
const REVERT_QUESTION: &str = "Undo this change? That is a new change, which can be reverted in turn.";

pub async fn show(Extension(session): Extension<Session>, Path(slug): Path<String>, asked: Form) -> Answer {
    page(&session, &slug, asked, &Form::blank()).await
}

pub async fn revert(
    Extension(session): Extension<Session>,
    Path(slug): Path<String>,
    asked: Form,
    Posted(mut form): Posted,
) -> Answer {
    signed_in(&session, "revert a change")?;
    let revision = form.number("id").unwrap_or(0);
    match form.attempt(session.games().revert(&slug, revision, None)).await? {
        Some(edited) => {
            let done = if edited.change.is_some() { Done::Reverted } else { Done::Unchanged };
            see_other(&done.at(&links::game_tab(&edited.game, "history")))
        }
        None => page(&session, &slug, asked, &form).await,
    }
}

async fn page(session: &Session, slug: &str, mut asked: Form, posted: &Form) -> Answer {
    let games = session.games();
    let game = games.existing(slug).await?;
    let after = asked.raw("after").parse().ok();
    let window = Window { after, ..Window::first(PAGE_SIZE) };
    let changes = match asked.text("species") {
        Some(name) => asked.attempt(games.species_history(&game, &name, window)).await?,
        None => Some(games.history(&game, None, window).await?),
    };
    let species = asked.text("species").filter(|_| asked.is_sound());
    let mut entries = Vec::new();
    for change in changes.iter().flat_map(|page| &page.items) {
        let mut records = games.edits_of(change).await?;
        let may_revert = session.has_role(Role::Curator) && (change.reordered || !records.is_empty());
        records.sort_by_key(|record| species.as_ref().is_some_and(|name| !record.is_about_species(name)));
        entries.push(html! {
            section.card {
                .heading {
                    h2 { "Revision " (change.revision) }
                    @if may_revert {
                        (action_button("Revert", "revert", &change.revision.to_string(), Some(REVERT_QUESTION)))
                    }
                }
                p.faint { "By " (change.author.as_deref().unwrap_or("broodbook")) ", " (time(change.recorded_at)) }
                @if let Some(note) = &change.note { p.note { (note) } }
                (differences::records(&records, SHOWN_RECORDS))
                @if change.reordered { p.faint { "Records were put in another order." } }
            }
        });
    }
    let path = links::game_tab(&game, "history");
    let oldest = changes.as_ref().filter(|page| page.has_next).and_then(|page| page.items.last());
    let turn = |after: &str| asked.address(&path, &[("after", after)]);
    let content = html! {
        (posted.around(html! {}))
        form.fields action=(path) {
            (asked.field("species", "Only a species and its recipes").suggest("species-names").text())
            button { "Show" }
            (name_lists(&game.book))
        }
        @if entries.is_empty() && asked.is_sound() {
            (empty("No changes", html! { "It is as it was when the game was made." }))
        }
        @for entry in entries { (entry) }
        (pager("Pages", [("← Latest", after.map(|_| turn(""))), ("Older →", oldest.map(|change| turn(&change.revision.to_string())))]))
    };
    let query = query!("editing/history", game = literal(&*game.slug), species = literal(species));
    super::page(&game, "history", "History", content).form(&asked).form(posted).answer(query)
}
