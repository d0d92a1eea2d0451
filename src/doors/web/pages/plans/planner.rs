//! The planner. All that it is asked is in the address, so a plan can be shared as a link.

use std::sync::Arc;

use axum::Extension;
use maud::{Markup, html};

use super::steps::{self, Standing};
use super::{openings, plan_form, plan_view};
use crate::app::plans::{Comparison, PlanChoice};
use crate::app::{self, DEFAULT_GAME, PlanQuery, Session, StableView, limits, plan_fingerprint};
use crate::domain::game::{Game, Rulebook};
use crate::domain::names::sentence;
use crate::domain::planner::instructions::for_result;
use crate::domain::planner::{Plan, Unreachable};
use crate::domain::stable::Animal;
use crate::doors::web::form::{FOUND_PLAN, Form, Posted, hidden, once};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section, see_other};
use crate::doors::web::pages::stables::list::own_stables;
use crate::doors::web::parts::{capitalised, card, empty, game_switch};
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
    let link = form.text(FOUND_PLAN);
    let key = form.key();
    let plans = session.plans();
    let saving = plans.save_from(
        &query,
        link.as_deref(),
        PlanChoice::Fingerprint(&shown),
        name.as_deref(),
        key.as_deref(),
    );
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
    let given_link = form.text(FOUND_PLAN).or(saving.text(FOUND_PLAN));
    let search = async {
        match &given_link {
            Some(link) => {
                session.plans().linked(link).await.map_err(|error| error.renamed("link", FOUND_PLAN))
            }
            None => session
                .plans()
                .search(&query, Comparison::WithLeastEffort)
                .await
                .map_err(plan_form::with_flat_fields),
        }
    };
    let planned = if form.has("target") { form.attempt(search).await? } else { None };
    let link = match (&given_link, &planned) {
        (None, Some(planned)) => session.plans().link_to(planned).await?,
        _ => given_link.clone(),
    };
    let keeper = chosen.as_ref().filter(|view| session.may_write(&view.stable) && game.book.can_save_plans());
    let keeper = keeper.map(|view| (view, &saving));
    let answer = match planned.as_ref().map(|planned| (&planned.game, &planned.answer)) {
        Some((game, Ok(plans))) => {
            // Another search finds a proven plan again, and sees what has changed in the stable since.
            let is_pinned = given_link.is_some() || plans.iter().any(|plan| !plan.is_optimal());
            Found { game, form: &form, keeper, link: link.as_deref(), is_pinned }.show(plans)
        }
        Some((game, Err(unreachable))) => {
            let kept = openings::kept_animals(session, unreachable).await?;
            dead_end(game, unreachable, &form, chosen.as_ref(), &kept)
        }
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
pub(super) fn asking(form: &Form, changes: &[(&str, &str)]) -> String {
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

/// An answer that has plans.
struct Found<'a> {
    game: &'a Game,
    form: &'a Form,
    /// The stable to which they can be saved, and the form that does it.
    keeper: Option<(&'a StableView, &'a Form)>,
    link: Option<&'a str>,
    /// Whether the page's own address and its saving go by the link.
    is_pinned: bool,
}

impl Found<'_> {
    fn show(&self, plans: &[Plan]) -> Markup {
        html! {
            @for (index, plan) in plans.iter().enumerate() {
                @if index == 0 { (self.one_plan(plan, true)) } @else {
                    details.alternative {
                        summary { "Plan " (index + 1) ". " (plan.summary(&self.game.book)) }
                        .stack { (self.one_plan(plan, false)) }
                    }
                }
            }
        }
    }

    fn further_actions(&self, plan: &Plan) -> Markup {
        let form = self.form;
        html! {
            @if plan.steps.is_empty() {
                p {
                    "It takes no breeding. " a href=(asking(form, &[("fresh", "on")])) { "Breed one all the same" } "."
                }
            }
            p.actions {
                @if !plan.is_optimal() && may_gain_from_time(&self.game.book, plan) { (longer_search(form)) }
                @if form.has(FOUND_PLAN) { a.button.small href=(asking(form, &[])) { "Search again" } }
                @if let Some(link) = self.link {
                    a.button.small href=(asking(form, &[(FOUND_PLAN, link)])) data-own-address[self.is_pinned] {
                        "Link to this plan"
                    }
                }
            }
        }
    }

    fn saving(&self, plan: &Plan, is_first: bool) -> Markup {
        html! {
            @if let Some((view, saving)) = self.keeper {
                form.fields.keep method="post" action=(self.form.address("/plan", &[])) {
                    (once()) (hidden("plan", &plan_fingerprint(self.game, plan)))
                    @if let Some(link) = self.link.filter(|_| self.is_pinned) { (hidden(FOUND_PLAN, link)) }
                    @if is_first { (saving.field("name", "Name for this plan").placeholder("Optional").text()) }
                    button.primary { "Save to " (view.stable.name) }
                }
            } @else if self.game.book.can_save_plans() && is_first {
                p.aside { "Plan from " a href="/stables" { "a stable of yours" } " to save it and tick it off." }
            }
        }
    }

    /// A long plan has its steps first, since those are what a player follows.
    fn one_plan(&self, plan: &Plan, is_first: bool) -> Markup {
        let game = self.game;
        let steps =
            steps::card(game, plan, for_result(&game.book, plan), |_| (Standing::Open, html! {}), html! {});
        let catches = plan_view::catches(game, &plan.catches(), "Catches");
        let picture = plan_view::picture(game, plan);
        html! {
            section.card {
                (plan_view::overview(game, plan))
                @if is_first { (self.further_actions(plan)) }
                @if !steps::is_long(plan) { (picture) }
                (self.saving(plan, is_first))
            }
            @if steps::is_long(plan) { (steps) (catches) (card("The whole tree", picture)) } @else {
                (catches) (steps)
            }
        }
    }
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

fn dead_end(
    game: &Game,
    unreachable: &Unreachable,
    form: &Form,
    stable: Option<&StableView>,
    kept: &[Animal],
) -> Markup {
    html! {
        section.card {
            h2 { @if unreachable.proven { "There is no way to it yet" } @else { "No plan was found in time" }
            }
            p { (sentence(&unreachable.reason)) }
            p.actions {
                @for opening in &unreachable.openings {
                    a.button href=(openings::address(game, opening, form, stable, kept)) {
                        (capitalised(&opening.describe(&game.book)))
                    }
                }
                @if !unreachable.proven { (longer_search(form)) }
            }
        }
    }
}
