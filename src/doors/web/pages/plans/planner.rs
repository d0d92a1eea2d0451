//! The planner. All that it is asked is in the address, so a plan can be shared as a link.

use std::sync::Arc;

use axum::Extension;
use maud::{Markup, html};

use super::{plan_form, plan_view};
use crate::app::plans::{Comparison, PlanChoice};
use crate::app::{self, DEFAULT_GAME, PlanQuery, Session, StableView, limits, plan_fingerprint};
use crate::domain::game::{Game, Rulebook};
use crate::domain::names::sentence;
use crate::domain::planner::instructions::for_result;
use crate::domain::planner::{Opening, Plan, Unreachable};
use crate::doors::web::form::{Form, Posted, hidden, once};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section, see_other};
use crate::doors::web::pages::stables::list::own_stables;
use crate::doors::web::parts::{capitalised, empty, game_switch};
use crate::doors::web::query::{literal, query};

const EXAMPLES: usize = 5;

pub async fn show(Extension(session): Extension<Session>, form: Form) -> Answer {
    page(&session, form, Form::blank()).await
}

pub async fn save(
    Extension(session): Extension<Session>,
    mut asked: Form,
    Posted(mut form): Posted,
) -> Answer {
    let (game, chosen) = setting(&session, &asked).await?;
    let query = plan_form::read(&session, &mut asked, &game, chosen.as_ref()).await?;
    let shown = form.raw("plan").to_owned();
    let name = form.text("name");
    let key = form.key();
    let plans = session.plans();
    let saving = plans.save(&query, PlanChoice::Fingerprint(&shown), name.as_deref(), key.as_deref());
    if asked.is_sound()
        && let Some(saved) = form.attempt(saving).await?
    {
        return see_other(&links::saved_plan(saved.id));
    }
    page(&session, asked, form).await
}

/// The game that the form is about, and its stable.
async fn setting(session: &Session, form: &Form) -> app::Result<(Arc<Game>, Option<StableView>)> {
    let chosen = match form.text("stable") {
        Some(reference) => session.stables().find(reference.as_str().into()).await?,
        None => None,
    };
    let game = match &chosen {
        Some(view) => view.game.clone(),
        None => session.games().existing(form.text("game").as_deref().unwrap_or(DEFAULT_GAME)).await?,
    };
    Ok((game, chosen))
}

async fn page(session: &Session, mut form: Form, saving: Form) -> Answer {
    let (game, chosen) = setting(session, &form).await?;
    // If a post has found a mistake in the form, reading it again would report that twice.
    let query = match form.is_sound() {
        true => plan_form::read(session, &mut form, &game, chosen.as_ref()).await?,
        false => PlanQuery::default(),
    };
    let mut stables = own_stables(session, &game).await?;
    stables.extend(chosen.clone().filter(|view| stables.iter().all(|own| own.stable.id != view.stable.id)));
    let search = async {
        session.plans().search(&query, Comparison::WithLeastEffort).await.map_err(plan_form::with_flat_fields)
    };
    let planned = if form.has("target") { form.attempt(search).await? } else { None };
    let keeper = chosen.as_ref().filter(|view| session.may_write(&view.stable) && game.book.can_save_plans());
    let answer = match planned.as_ref().map(|planned| (&planned.game, &planned.answer)) {
        Some((game, Ok(plans))) => found(game, plans, &form, keeper.map(|view| (view, &saving))),
        Some((game, Err(unreachable))) => dead_end(game, unreachable, &form, chosen.as_ref()),
        None if form.is_sound() => invitation(&game, &form),
        None => empty("The form has a mistake", html! { "Mend it, and ask again." }),
    };
    let games = session.games().titles().await?;
    let body = html! {
        header.title {
            h1 { "Planner" }
            (game_switch(&games, &game, "/plan"))
        }
        .workbench {
            div {
                (plan_form::show(&form, &game, &stables, chosen.as_ref()))
                @if game.book.has_plan_files() {
                    p.aside {
                        "Have a plan file? "
                        a href=(links::with("/check", [("game", &game.slug)])) { "Check and draw it" } "."
                    }
                }
            }
            // A browser that jumps to the answer would leave a mistake out of sight.
            .stack id=[form.is_sound().then_some("answer")] { (saving.around(answer)) }
        }
    };
    let (title, query) = match planned {
        Some(_) => {
            (format!("Plan for {}", query.target), query!("plans/plan", input = plan_form::input(&query)))
        }
        None => ("Planner".into(), query!("games/names", game = literal(&*game.slug))),
    };
    Page::new(Section::Planner, title, body).game(&game.slug).form(&form).form(&saving).answer(query)
}

/// The address of the answer to a slightly different request.
fn asking(form: &Form, changes: &[(&str, &str)]) -> String {
    form.address("/plan", changes) + "#answer"
}

fn invitation(game: &Game, form: &Form) -> Markup {
    let book = &game.book;
    let bred = Vec::from_iter(book.current_species().filter(|&species| book[species].found_in.is_empty()));
    let examples = bred.iter().step_by(bred.len().div_ceil(EXAMPLES).max(1));
    let advice = html! {
        "Name a target. You get the way to it with the fewest "
        @if book.guide.is_some() { "battles" }
        @else if book.counts_eggs() { "eggs" }
        @else { "catches and " (book.breed_word().many) } ", as a picture and as steps."
        span.formula {
            @for &example in examples {
                a.button.small href=(asking(form, &[("target", &book[example].name)])) { (book[example].name) }
            }
        }
    };
    empty(&format!("What do you want to {}?", book.verb_to_breed()), advice)
}

fn found(game: &Game, plans: &[Plan], form: &Form, keeper: Option<(&StableView, &Form)>) -> Markup {
    html! {
        @for (index, plan) in plans.iter().enumerate() {
            @if index == 0 {
                (one_plan(game, plan, index, form, keeper))
            } @else {
                details.alternative {
                    summary { "Plan " (index + 1) ". " (plan.summary(&game.book)) }
                    .stack { (one_plan(game, plan, index, form, keeper)) }
                }
            }
        }
    }
}

fn one_plan(
    game: &Game,
    plan: &Plan,
    index: usize,
    form: &Form,
    keeper: Option<(&StableView, &Form)>,
) -> Markup {
    html! {
        section.card {
            (plan_view::overview(game, plan))
            @if plan.steps.is_empty() && index == 0 {
                p {
                    "It takes no breeding. "
                    a href=(asking(form, &[("fresh", "on")])) { "Breed one all the same" } "."
                }
            }
            @if !plan.is_optimal() && index == 0 && may_gain_from_time(&game.book, plan) { p.actions { (longer_search(form)) } }
            (plan_view::picture(game, plan))
            @if let Some((view, saving)) = keeper {
                form.fields.keep method="post" action=(form.address("/plan", &[])) {
                    (once()) (hidden("plan", &plan_fingerprint(game, plan)))
                    @if index == 0 {
                        (saving.field("name", "Name for this plan").placeholder("Optional").text())
                    }
                    button.primary { "Save to " (view.stable.name) }
                }
            } @else if game.book.can_save_plans() && index == 0 {
                p.aside {
                    "Plan from " a href="/stables" { "a stable of yours" } " to save it and tick it off."
                }
            }
        }
        (plan_view::catches(game, &plan.catches(), "Catches"))
        (plan_view::steps(game, plan, for_result(&game.book, plan), |_| ("open", html! {}), html! {}))
    }
}

/// The address of the same request with one opening taken, where the form can say it.
fn opened(game: &Game, opening: &Opening, form: &Form, stable: Option<&StableView>) -> Option<String> {
    let book = &game.book;
    let changes = match opening {
        Opening::Habitats(more) => {
            let is_ticked = form.has("habitats") || form.has("nowhere");
            let inherited = stable.and_then(StableView::habitats).filter(|_| !is_ticked).unwrap_or_default();
            let ticked = form.all("habitats").filter(|_| !form.has("nowhere"));
            let all = inherited.iter().chain(more).map(|&habitat| book[habitat].as_str()).chain(ticked);
            all.map(|name| ("habitats", name)).chain([("nowhere", "")]).collect()
        }
        Opening::Edition(edition) => vec![("edition", book[*edition].as_str())],
        Opening::Link => vec![("link", "on")],
        Opening::Obtain(_) | Opening::Release(_) | Opening::Allow(_) => return None,
    };
    Some(asking(form, &changes))
}

/// Where parents live on, a plan stays above its bound however long the search is.
fn may_gain_from_time(book: &Rulebook, plan: &Plan) -> bool {
    book.uses_up_parents()
        || plan.hatching.as_ref().is_some_and(|hatching| !hatching.is_no_dearer_than_any_tree)
}

fn longer_search(form: &Form) -> Markup {
    let longest = limits::PLAN_TIME.as_millis().to_string();
    html! { a.button href=(asking(form, &[("timeLimitMs", &longest)])) { "Search for longer" } }
}

fn dead_end(game: &Game, unreachable: &Unreachable, form: &Form, stable: Option<&StableView>) -> Markup {
    html! {
        section.card {
            h2 {
                @if unreachable.proven { "There is no way to it yet" } @else { "No plan was found in time" }
            }
            p { (sentence(&unreachable.reason)) }
            p.actions {
                @for opening in &unreachable.openings {
                    @if let Some(address) = opened(game, opening, form, stable) {
                        a.button href=(address) { (capitalised(&opening.describe(&game.book))) }
                    }
                }
                @if !unreachable.proven { (longer_search(form)) }
            }
        }
    }
}
