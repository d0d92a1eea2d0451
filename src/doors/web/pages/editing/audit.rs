//! What in a game's rules is doubtful.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use crate::app::{Rules, Session};
use crate::domain::audit::Flaw;
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::Answer;
use crate::doors::web::parts::{page_of, species_chip};
use crate::doors::web::query::{literal, query};

pub async fn show(Extension(session): Extension<Session>, Path(slug): Path<String>, asked: Form) -> Answer {
    let game = session.games().existing(&slug).await?;
    let audit = session.games().audit(Rules::Stored(game.clone())).await?;
    let path = links::game_tab(&game, "audit");
    let section = |name: &str, [title, about]: [&str; 2], count: usize, line: &dyn Fn(usize) -> Markup| {
        let (shown, pager) = page_of(&asked, &path, name, count);
        html! {
            section.card id=(name) {
                h2 { (title) " " span.faint { (count) } }
                p.faint { (about) }
                ul.rows { @for position in shown { li { (line(position)) } } }
                (pager)
            }
        }
    };
    let flaw = |flaw: &Flaw| {
        let name = game.book[flaw.offspring].name.as_str();
        html! {
            span { (flaw.description) } a.button.small href=(links::edit(&game, [("species", name)])) {
                "Edit " (name)
            }
        }
    };
    let ambiguity = |position: usize| {
        let found = &audit.ambiguous[position];
        html! {
            span.formula {
                (species_chip(&game, found.pair.base)) " + " (species_chip(&game, found.pair.mate))
                @for (at, &child) in found.children.iter().enumerate() {
                    (if at == 0 { " = " } else { " or " }) (species_chip(&game, child))
                }
            }
        }
    };
    let sections = [
        section(
            "ambiguous",
            ["Ambiguous pairs", "The sources name several children. The game gives the first."],
            audit.ambiguous.len(),
            &ambiguity,
        ),
        section("empty", ["Empty rules", "No pair fits them."], audit.empty.len(), &|at| {
            flaw(&audit.empty[at])
        }),
        section(
            "overridden",
            ["Overridden rules", "Other rules take every pair that fits them."],
            audit.overridden.len(),
            &|at| flaw(&audit.overridden[at]),
        ),
        section(
            "unreachable",
            ["Unreachable species", "They can be neither caught nor bred."],
            audit.unreachable.len(),
            &|at| species_chip(&game, audit.unreachable[at]),
        ),
    ];
    let content = html! { @for section in sections { (section) } };
    super::page(&game, "audit", "Audit", content).answer(query!("editing/audit", game = literal(&*game.slug)))
}
