//! The web door: pages that are rendered on the server, and work without their few scripts.
//!
//! A handler calls [`crate::app`] and answers with a [`page::Page`], which [`shell`] then frames.

mod assets;
mod chart;
mod done;
mod field;
mod figure;
mod form;
mod guard;
mod links;
mod page;
mod pages;
mod parts;
mod query;
mod shell;
mod submission;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Extension, Router, middleware};

pub use self::assets::routes as asset_routes;
pub use self::guard::{SignedIn, cookie_token, is_foreign, origin};
pub use self::links::invitation_path;
pub use self::page::status_of;
use self::pages::accounts::{account, discord_sign_in, invitations, join, members, sign_in};
use self::pages::animals::{animal, animal_edit};
use self::pages::editing::{audit, edit, history, proposals};
use self::pages::games::{home, pair, skill, species};
use self::pages::plans::{check, planner, saved_plans};
use self::pages::stables::{
    add, breed, days, diversity, herd, import, kinship, library, list, pairings, settings, suggestions,
};
pub use self::shell::refusal_page;
use crate::app::App;
use crate::doors::discord::SignIn;

/// Each request must bring its `Session` as an extension.
pub fn routes<S: Clone + Send + Sync + 'static>(app: Arc<App>, discord: Option<Arc<SignIn>>) -> Router<S> {
    let upload = post(import::upload).layer(DefaultBodyLimit::max(import::MAX_BODY_BYTES));
    let entrances = Router::new()
        .route("/join", get(join::show).post(join::submit))
        .route("/sign-in", get(sign_in::show).post(sign_in::submit))
        .route("/sign-in/discord", get(discord_sign_in::begin))
        .route(SignIn::RETURN_PATH, get(discord_sign_in::finish))
        .layer(Extension(app))
        .layer(Extension(discord));
    Router::new()
        .route("/", get(home::show))
        .route("/games/{game}/species/{name}", get(species::show))
        .route("/games/{game}/skills", get(skill::list))
        .route("/games/{game}/skills/{name}", get(skill::show))
        .route("/games/{game}/pair", get(pair::show))
        .route("/plan", get(planner::show).post(planner::save))
        .route("/check", get(check::show).post(check::submit))
        .route("/stables", get(list::list).post(list::create))
        .route("/stables/{stable}", get(herd::show).post(add::submit))
        .route("/stables/{stable}/breed", get(breed::show).post(breed::record))
        .route("/stables/{stable}/suggestions", get(suggestions::list))
        .route("/stables/{stable}/kinship", get(kinship::show))
        .route("/stables/{stable}/herd", get(diversity::show))
        .route("/stables/{stable}/kinships.csv", get(diversity::matrix))
        .route("/stables/{stable}/pairings", get(pairings::show))
        .route("/stables/{stable}/pairings.csv", get(pairings::csv))
        .route("/stables/{stable}/import/undo", post(import::undo))
        .route("/stables/{stable}/plans", get(saved_plans::list))
        .route("/stables/{stable}/library", get(library::show))
        .route("/stables/{stable}/days", get(days::show).post(days::advance))
        .route("/stables/{stable}/import", upload.get(import::show))
        .route("/stables/{stable}/settings", get(settings::show).post(settings::submit))
        .route("/saved-plans/{plan}", get(saved_plans::show).post(saved_plans::act))
        .route("/animals/{animal}", get(animal::show))
        .route("/animals/{animal}/edit", get(animal_edit::show).post(animal_edit::submit))
        .route("/games/{game}/edit", get(edit::show).post(edit::submit))
        .route("/games/{game}/history", get(history::show).post(history::revert))
        .route("/games/{game}/audit", get(audit::show))
        .route("/games/{game}/proposals", get(proposals::list))
        .route("/proposals/{proposal}", get(proposals::show).post(proposals::decide))
        .route("/account", get(account::show).post(account::submit))
        .route("/account/data.zip", get(account::takeout))
        .route("/members", get(members::list))
        .route("/members/{name}", get(members::show).post(members::submit))
        .route("/invitations", get(invitations::show).post(invitations::submit))
        .merge(entrances)
        .route("/sign-out", post(sign_in::leave))
        .fallback(async || page::Failure::not_found("there is no page at this address"))
        .layer(middleware::from_fn(guard::refuse_foreign_posts))
        .layer(middleware::from_fn(shell::frame))
}

pub fn content_length(headers: &axum::http::HeaderMap) -> Option<usize> {
    headers.get(axum::http::header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}
