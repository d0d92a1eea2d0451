//! A sire for every dam of a herd.

use maud::{Markup, html};

use super::{Visit, pool_form};
use crate::app::{self, PairingsQuery};
use crate::domain::pedigree::Pairings;
use crate::domain::planner::percent;
use crate::doors::web::field::name_lists;
use crate::doors::web::form::{Form, hidden};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Failure, csv_file};
use crate::doors::web::parts::{animal_link, empty, fact, table};
use crate::doors::web::query::{literal, query};

/// The file has them all.
const SHOWN_DAMS: usize = 500;

fn read(visit: &Visit, asked: &mut Form) -> Result<PairingsQuery, Failure> {
    let as_share = |text: &str| {
        text.trim_end_matches('%').trim().replace(',', ".").parse::<f64>().ok().map(|percent| percent / 100.0)
    };
    Ok(PairingsQuery {
        parents: ["sires", "dams"].map(|field| asked.has(field).then(|| asked.list(field))),
        pool: pool_form::read(visit, asked)?,
        max_per_sire: asked.number("maxPerSire"),
        max_inbreeding: asked.parsed("maxPercent", "a percentage from 0 to 100", |text| {
            as_share(text).filter(|share| (0.0..=1.0).contains(share))
        }),
    })
}

pub async fn csv(visit: Visit, mut asked: Form) -> Answer {
    let query = read(&visit, &mut asked)?;
    asked.refuse_if_unsound()?;
    let pedigrees = visit.session.pedigrees();
    csv_file(
        "pairings",
        pedigrees.pairings_csv(&pedigrees.pairings(&visit.view, &query).await?).await?.into(),
    )
}

pub async fn show(visit: Visit, mut asked: Form) -> Answer {
    let wanted = read(&visit, &mut asked)?;
    let pedigrees = visit.session.pedigrees();
    let pairings =
        if asked.has("pair") { asked.attempt(pedigrees.pairings(&visit.view, &wanted)).await? } else { None };
    let answer = match &pairings {
        Some(pairings) => listing(&visit, &asked, pairings).await?,
        None => empty(
            "Plan a season",
            html! { "Every dam gets a sire, so that the young are as little inbred as they can be." },
        ),
    };
    let hint = "Tags, with commas between them. With none, all of the pool that can breed.";
    let fields = html! {
        (hidden("pair", "on"))
        .fields.spaced { (pool_form::fields(&asked)) }
        .fields {
            (asked.field("maxPerSire", "Most dams a sire").placeholder("Fewest").number())
            (asked.field("maxPercent", "Most inbreeding, %").placeholder("Any").number())
            (asked.field("sires", "Sires").find_in(&visit.view).placeholder("All").hint(hint).list())
            (asked.field("dams", "Dams").find_in(&visit.view).placeholder("All").list())
        }
        p.actions { button.primary { "Find the pairings" } }
    };
    let content =
        html! { form.card data-tidy { (asked.around(fields)) (name_lists(visit.book())) } (answer) };
    let [sires, dams] = wanted.parents.map(literal);
    let query = match pairings {
        None => query!("stables/stable", stable = visit.literal()),
        Some(_) => query!(
            "stables/pairings",
            stable = visit.literal(),
            sires = sires,
            dams = dams,
            pool = pool_form::input(&asked),
            most = literal(wanted.max_per_sire),
            ceiling = literal(wanted.max_inbreeding)
        ),
    };
    visit.page("pairings", content).await?.form(&asked).answer(query)
}

async fn listing(visit: &Visit, asked: &Form, pairings: &Pairings) -> app::Result<Markup> {
    let Pairings { pairs, unpaired, most_per_sire } = pairings;
    if pairs.is_empty() && unpaired.is_empty() {
        return Ok(empty("No dam is ready", html! { "The pool has no adult female at hand who can breed." }));
    }
    let shown = &pairs[..pairs.len().min(SHOWN_DAMS)];
    let shown_unpaired = &unpaired[..unpaired.len().min(SHOWN_DAMS)];
    let animals = visit
        .animals(
            shown
                .iter()
                .flat_map(|pair| [pair.sire, pair.dam])
                .chain(shown_unpaired.iter().copied())
                .collect(),
        )
        .await?;
    let rows = html! {
        @for pair in shown {
            @if let Some((dam, sire)) = animals.get(&pair.dam).zip(animals.get(&pair.sire)) {
                tr {
                    td { (animal_link(dam)) }
                    td { (animal_link(sire)) }
                    td {
                        a href=(links::kinship(&visit.view, [&dam.tag, &sire.tag])) {
                            (percent(pair.offspring_inbreeding))
                        }
                    }
                }
            }
        }
    };
    let file = asked.address(&links::stable_tab(&visit.view, "pairings.csv"), &[("pair", "")]);
    Ok(html! {
        section.card {
            .heading { h2 { "The best pairings" } a.button.small href=(file) { "Download CSV" } }
            dl.facts {
                (fact("Dams paired", format!("{} of {}", pairs.len(), pairs.len() + unpaired.len())))
                @if let Some(mean) = pairings.mean_inbreeding() {
                    (fact("Mean inbreeding of the young", percent(mean)))
                }
                (fact("Most dams a sire", most_per_sire))
            }
            @if !unpaired.is_empty() {
                .notice {
                    p { "No sire is left for these within the limits:" }
                    p.formula {
                        @for dam in shown_unpaired.iter().filter_map(|id| animals.get(id)) { (animal_link(dam)) }
                    }
                }
            }
            @if !pairs.is_empty() { (table("Pairings", &["Dam", "Sire", "Inbreeding of the young"], rows)) }
            @if pairs.len().max(unpaired.len()) > SHOWN_DAMS {
                p.aside { "These are the first " (SHOWN_DAMS) ". The file has them all." }
            }
        }
    })
}
