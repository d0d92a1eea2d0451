//! Members' proposals, and a curator's decision on one.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use super::differences;
use crate::app::{Decision, Error, Proposal, Session, Window};
use crate::domain::account::{ProposalState, Role};
use crate::domain::game_records::Difference;
use crate::domain::names::sentence;
use crate::doors::web::done::Done;
use crate::doors::web::form::{Form, Posted};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Failure, see_other};
use crate::doors::web::pages::accounts::signed_in;
use crate::doors::web::parts::{capitalised, card, empty, pager, time};
use crate::doors::web::query::{literal, query, word};

const DEED: &str = "see proposals";
const PAGE_SIZE: u32 = 50;
/// A proposal with more is accepted whole here, or in part through the API.
const SHOWN_RECORDS: usize = 500;

fn badge(proposal: &Proposal) -> Markup {
    let state = proposal.state;
    html! {
        span.badge.warn[state == ProposalState::Open].good[state == ProposalState::Accepted] {
            (capitalised(state.as_str())) @if !proposal.left_out.is_empty() { " in part" }
        }
    }
}

pub async fn list(Extension(session): Extension<Session>, Path(slug): Path<String>, asked: Form) -> Answer {
    signed_in(&session, DEED)?;
    let game = session.games().existing(&slug).await?;
    let state = ProposalState::parse(asked.raw("state"));
    let before = asked.raw("before").parse().ok();
    let window = Window { before, from_end: true, ..Window::first(PAGE_SIZE) };
    let proposals = session.sync().proposals(Some(&game.slug), state, window).await?;
    let path = links::game_tab(&game, "proposals");
    let turn = |before: &str| asked.address(&path, &[("before", before)]);
    let oldest = proposals.items.first().filter(|_| proposals.has_previous);
    let content = html! {
        nav.switch aria-label="State" {
            @for choice in [None].into_iter().chain(ProposalState::ALL.map(Some)) {
                a href=(links::with(&path, choice.map(|choice| ("state", choice.as_str())))) aria-current=[(choice == state).then_some("page")] {
                    (capitalised(choice.map_or("all", ProposalState::as_str)))
                }
            }
        }
        @if proposals.items.is_empty() {
            (empty("No proposals", html! {
                @if session.has_role(Role::Curator) { "What members edit waits here for you." }
                @else {
                    "Yours are listed here once you " a href=(links::game_tab(&game, "edit")) { "edit something" } "."
                }
            }))
        }
        ul.tiles {
            @for proposal in proposals.items.iter().rev() {
                li {
                    a href=(links::proposal(proposal.id)) {
                        strong {
                            (format!("{:.80}", proposal.note.as_deref().and_then(|note| note.lines().next()).unwrap_or("With no note")))
                        }
                        (badge(proposal)) " " (proposal.author_name) ", " (time(proposal.created_at))
                    }
                }
            }
        }
        (pager("Pages", [("← Latest", before.map(|_| turn(""))), ("Older →", oldest.map(|proposal| turn(&proposal.id.to_string())))]))
    };
    let query = query!(
        "editing/proposals",
        game = literal(&*game.slug),
        state = word(state.map(ProposalState::as_str))
    );
    super::page(&game, "proposals", "Proposals", content).answer(query)
}

pub async fn show(Extension(session): Extension<Session>, Path(id): Path<String>) -> Answer {
    page(&session, &id, &Form::blank()).await
}

pub async fn decide(
    Extension(session): Extension<Session>,
    Path(id): Path<String>,
    Posted(mut form): Posted,
) -> Answer {
    signed_in(&session, DEED)?;
    let keys = Vec::from_iter(form.all("keys").map(String::from));
    let decision = match form.raw("action") {
        "accept" => Decision::Accept,
        "accept-ticked" => Decision::AcceptOnly(&keys),
        "reject" => Decision::Reject,
        _ => return Err(Failure::not_found("there is no such decision")),
    };
    let reply = form.text("reply");
    match form.attempt(session.sync().decide_proposal(&id, decision, reply.as_deref())).await? {
        Some(proposal) => see_other(&Done::Decided.at(&links::proposal(proposal.id))),
        None => page(&session, &id, &form).await,
    }
}

/// `form` has the boxes that were ticked, if it was refused.
fn records(proposal: &Proposal, all: &[Difference], form: Option<&Form>) -> Markup {
    let control = |record: &Difference| {
        html! {
            @if let Some(form) = form {
                input type="checkbox" name="keys" value=(record.key) aria-label={ "Accept the " (record.title()) }
                    checked[form.is_sound() || form.all("keys").any(|key| key == record.key)];
                " "
            } @else if proposal.left_out.contains(&record.key) {
                span.badge.warn { "left out" } " "
            }
        }
    };
    html! {
        ul.differences {
            @for record in all.iter().take(SHOWN_RECORDS) { (differences::record(record, control(record))) }
        }
        @if all.len() > SHOWN_RECORDS { p.faint { "These are the first " (SHOWN_RECORDS) " of " (all.len()) "." } }
        @if all.is_empty() { p.faint { "It only puts records in another order." } }
    }
}

async fn page(session: &Session, id: &str, form: &Form) -> Answer {
    signed_in(session, DEED)?;
    let proposal = session.sync().proposal(id).await?;
    let proposal =
        proposal.ok_or_else(|| Failure::not_found("there is no such proposal, or it is another member's"))?;
    let game = session.games().existing(&proposal.slug).await?;
    let edits = session.sync().proposed_edits(&proposal).await?;
    let is_open = proposal.state == ProposalState::Open;
    let may_decide = is_open && session.has_role(Role::Curator);
    let has_choice = may_decide && (2..=SHOWN_RECORDS).contains(&edits.len());
    let effect = match is_open {
        false => html! {},
        true => match session.sync().try_proposal(&proposal).await {
            Ok(trial) => differences::pairs(&trial),
            Err(refusal @ Error::Refused(_)) => {
                html! { .notice { p { "It no longer fits the game. " (sentence(&refusal.to_string())) } } }
            }
            Err(failure) => return Err(failure.into()),
        },
    };
    let changes = html! {
        (records(&proposal, &edits, has_choice.then_some(form)))
        (effect)
        @if may_decide {
            .fields.keep { (form.field("reply", "Reply").placeholder("Optional").lines(2)) }
            p.actions {
                button.primary name="action" value=(if has_choice { "accept-ticked" } else { "accept" }) {
                    @if has_choice { "Accept what is ticked" } @else { "Accept" }
                }
                button.danger name="action" value="reject" { "Reject" }
            }
        }
    };
    let content = html! {
        section.card {
            p {
                (badge(&proposal)) " " span.faint {
                    (time(proposal.created_at)) ", on revision " (proposal.base_revision)
                }
            }
            @if let Some(note) = &proposal.note { p.note { (note) } }
            @if let Some(curator) = &proposal.curator_name {
                p.faint { "Decided by " (curator) }
                @if let Some(reply) = &proposal.reply { p.note { (reply) } }
            }
        }
        (card("What it changes", html! {
            @if may_decide { form method="post" { (form.around(changes)) } } @else { (form.around(changes)) }
        }))
    };
    let title = format!("Proposal by {}", proposal.author_name);
    super::page(&game, "proposals", &title, content)
        .form(form)
        .answer(query!("editing/proposal", proposal = literal(id)))
}
