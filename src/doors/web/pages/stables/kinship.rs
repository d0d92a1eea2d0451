//! How two animals are related, and through whom.

use maud::{Markup, html};

use super::Visit;
use crate::app;
use crate::domain::planner::percent;
use crate::domain::stable::Animal;
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::Answer;
use crate::doors::web::parts::{animal_link, capitalised, empty, fact, page_of, table};
use crate::doors::web::query::{literal, query};

/// Of a longer path, the ends are shown.
const SHOWN_PATH: usize = 40;

pub async fn show(visit: Visit, mut asked: Form) -> Answer {
    let first = visit.animal_in(&mut asked, "first").await?;
    let second = visit.animal_in(&mut asked, "second").await?;
    let (answer, query) = match first.zip(second) {
        Some((first, second)) => {
            let [a, b] = [&first, &second].map(|animal| literal(animal.id.to_string()));
            (tie(&visit, &asked, [&first, &second]).await?, query!("stables/kinship", first = a, second = b))
        }
        None => (
            empty(
                "Choose two",
                html! { "You will see how they are related, and how inbred a child of theirs would be." },
            ),
            query!("stables/stable", stable = visit.literal()),
        ),
    };
    let fields = html! {
        .fields {
            (asked.field("first", "First").find_in(&visit.view).required().text())
            (asked.field("second", "Second").find_in(&visit.view).required().focus(asked.has("first") && !asked.has("second")).text())
            button.primary { "Compare" }
        }
    };
    let content = html! { form.card { (asked.around(fields)) } (answer) };
    visit.page("kinship", content).await?.form(&asked).answer(query)
}

async fn tie(visit: &Visit, asked: &Form, pair: [&Animal; 2]) -> app::Result<Markup> {
    let pedigrees = visit.session.pedigrees();
    let kinship = pedigrees.kinship(pair).await?;
    let contributions = pedigrees.contributions(pair).await?;
    let here = links::stable_tab(&visit.view, "kinship");
    let (range, contribution_pager) = page_of(asked, &here, "shares", contributions.len());
    let shown = &contributions[range];
    let (range, ancestor_pager) = page_of(asked, &here, "ancestors", kinship.common_ancestors.len());
    let ancestors = &kinship.common_ancestors[range];
    let is_near_an_end = |at: usize| at.min(kinship.path.len() - 1 - at) < SHOWN_PATH / 2;
    let path = Vec::from_iter(kinship.path.iter().copied().enumerate().filter(|&(at, _)| is_near_an_end(at)));
    let named = shown
        .iter()
        .map(|share| share.ancestor)
        .chain(ancestors.iter().copied())
        .chain(path.iter().map(|&(_, id)| id));
    let animals = visit.animals(named.collect()).await?;
    let rest = kinship.coefficient - contributions.iter().map(|share| share.inbreeding).sum::<f64>();
    let rows = html! {
        @for share in shown {
            @if let Some(ancestor) = animals.get(&share.ancestor) {
                tr {
                    td { (animal_link(ancestor)) } td { (percent(share.inbreeding)) } td {
                        (percent(ancestor.inbreeding))
                    }
                }
            }
        }
    };
    Ok(html! {
        section.card {
            p.formula.large { (animal_link(pair[0])) " and " (animal_link(pair[1])) }
            dl.facts {
                (fact("They are", capitalised(&kinship.relationship)))
                (fact("Kinship, and inbreeding of a child", percent(kinship.coefficient)))
                (fact("Common ancestors", kinship.common_ancestors.len()))
            }
            @if path.len() > 1 {
                h3 { "A shortest path" }
                p.formula {
                    @for (at, id) in &path {
                        @if *at > 0 { span.faint { @if is_near_an_end(at - 1) { "→" } @else { "…" } } }
                        @if let Some(animal) = animals.get(id) { (animal_link(animal)) }
                    }
                }
            }
        }
        .pairings {
            @if !shown.is_empty() {
                section.card #shares {
                    h2 { "What each ancestor adds" }
                    (table("Contributions", &["Ancestor", "Adds", "Own inbreeding"], rows))
                    (contribution_pager)
                    @if rest > 1e-9 { p.aside { "Older ancestors add the remaining " (percent(rest)) "." } }
                }
            }
            @if !ancestors.is_empty() {
                section.card #ancestors {
                    h2 { "Common ancestors" }
                    p.faint {
                        "The nearest come first. One that both have only through a nearer one adds nothing of its own."
                    }
                    ul.rows {
                        @for ancestor in ancestors.iter().filter_map(|id| animals.get(id)) {
                            li { (animal_link(ancestor)) }
                        }
                    }
                    (ancestor_pager)
                }
            }
        }
    })
}
