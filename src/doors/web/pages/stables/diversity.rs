//! A herd's genetic diversity: its measures, their course over the years, its founders, and who matters most.

use axum::body::Body;
use futures_util::stream;
use maud::{Markup, html};

use super::{Visit, pool_form};
use crate::app;
use crate::domain::ids::AnimalId;
use crate::domain::pedigree::{Cohort, Diversity};
use crate::domain::planner::percent;
use crate::doors::web::field::name_lists;
use crate::doors::web::form::Form;
use crate::doors::web::page::{Answer, csv_file};
use crate::doors::web::parts::{animal_link, card, empty, fact, page_of, table};
use crate::doors::web::query::{literal, query};
use crate::doors::web::{chart, links};

pub async fn show(visit: Visit, mut asked: Form) -> Answer {
    let pool = pool_form::read(&visit, &mut asked)?;
    let pedigrees = visit.session.pedigrees();
    let stable = visit.view.stable.id;
    let (diversity, founders, cohorts) = pedigrees
        .ask_herd(stable, move |herd| {
            (herd.diversity(pool), herd.founder_shares(pool), herd.cohorts(pool.species))
        })
        .await?;
    let ranked = pedigrees.by_mean_kinship(stable, pool).await?;
    let founders = ranking(&visit, &asked, "founders", "Share", &founders).await?;
    let ranked = ranking(&visit, &asked, "ranking", "Mean kinship", &ranked).await?;
    let matrix =
        asked.address(&links::stable_tab(&visit.view, "kinships.csv"), &[("founders", ""), ("ranking", "")]);
    let fields = html! { .fields { (pool_form::fields(&asked)) button { "Narrow the pool" } } };
    let content = html! {
        form.card data-tidy { (asked.around(fields)) (name_lists(visit.book())) }
        @if let Some(diversity) = diversity {
            section.card {
                .heading { h2 { "The living" } a.button.small href=(matrix) { "Kinship matrix as CSV" } }
                (measures(diversity))
            }
        } @else {
            (empty("Nobody is in this pool", html! {
                "It has the animals at hand. One of unknown birth is in no range of ages."
            }))
        }
        @if !cohorts.is_empty() { (card("By year of birth", years(&cohorts))) }
        @if diversity.is_some() {
            .pairings {
                section.card #ranking {
                    h2 { "Mean kinship" }
                    p.faint { "The first have the rarest genes, and matter most to the herd." }
                    (ranked)
                }
                section.card #founders {
                    h2 { "Founders" }
                    p.faint { "Their shares of the pool's genes. One with a known parent is half a founder." }
                    (founders)
                }
            }
        }
    };
    let species = literal(pool.species.and(asked.text("species")));
    let query = query!(
        "stables/diversity",
        stable = visit.literal(),
        pool = pool_form::input(&asked),
        species = species
    );
    visit.page("herd", content).await?.form(&asked).answer(query)
}

fn measures(diversity: Diversity) -> Markup {
    html! {
        dl.facts {
            (fact("Animals", diversity.animals))
            (fact("Gene diversity", percent(diversity.gene_diversity())))
            (fact("Mean kinship", percent(diversity.mean_kinship)))
            (fact("Founder equivalents", format!("{:.2}", diversity.founder_equivalents)))
            (fact("Founder genome equivalents", format!("{:.2}", diversity.founder_genome_equivalents())))
            @if let Some(size) = diversity.effective_size { (fact("Effective size", format!("{size:.1}"))) }
        }
        p.aside {
            "Gene diversity is the share of the founders' diversity that is left. Founder genome equivalents are "
            "the unrelated animals that would have as much. Unknown parents count as unrelated."
        }
    }
}

fn years(cohorts: &[Cohort]) -> Markup {
    let points =
        |value: fn(&Cohort) -> f64| Vec::from_iter(cohorts.iter().map(|cohort| (cohort.year, value(cohort))));
    let rows = html! {
        @for cohort in cohorts {
            tr {
                th scope="row" { (cohort.year) }
                td { (cohort.animals) }
                td { (percent(cohort.mean_inbreeding)) }
                td { (percent(cohort.gene_diversity)) }
            }
        }
    };
    html! {
        .pairings {
            (chart::yearly("Mean inbreeding", &points(|cohort| cohort.mean_inbreeding)))
            (chart::yearly("Gene diversity", &points(|cohort| cohort.gene_diversity)))
        }
        p.aside {
            "Each year counts all who were born in it, living or not. A year with few births has little \
             diversity for that alone."
        }
        details.more {
            summary { "The numbers" } (table("Years", &["Year", "Born", "Mean inbreeding", "Gene diversity"], rows))
        }
    }
}

/// The page of a list that the address asks for under `name`.
async fn ranking(
    visit: &Visit,
    asked: &Form,
    name: &str,
    measure: &str,
    list: &[(AnimalId, f64)],
) -> app::Result<Markup> {
    let (range, pager) = page_of(asked, &links::stable_tab(&visit.view, "herd"), name, list.len());
    let shown = &list[range.clone()];
    let animals = visit.animals(shown.iter().map(|&(id, _)| id).collect()).await?;
    let rows = html! {
        @for (place, (id, value)) in range.zip(shown) {
            @if let Some(animal) = animals.get(id) {
                tr {
                    td.faint { (place + 1) }
                    td { (animal_link(animal)) }
                    td.unbroken { @if let Some(born) = animal.born { (born) } }
                    td { (percent(*value)) }
                }
            }
        }
    };
    Ok(html! { (table(measure, &["Place", "Who", "Born", measure], rows)) (pager) })
}

pub async fn matrix(visit: Visit, mut asked: Form) -> Answer {
    let pool = pool_form::read(&visit, &mut asked)?;
    asked.refuse_if_unsound()?;
    let matrix = visit.session.pedigrees().kinship_matrix(&visit.view, pool).await?;
    let lines = stream::try_unfold(matrix, |mut matrix| async move {
        let chunk = matrix.next_chunk().await.map_err(|failure| failure.for_caller())?;
        Ok::<_, String>(chunk.map(|chunk| (chunk, matrix)))
    });
    csv_file("kinships", Body::from_stream(lines))
}
