//! One animal, and its pedigree.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use super::relatives;
use crate::app::plans::files::SCREEN_PEDIGREE_DEPTH;
use crate::app::{Session, limits};
use crate::domain::breeding::chosen::held_skills;
use crate::domain::breeding::learnable;
use crate::domain::game::DAYS_PER_YEAR;
use crate::domain::names::counted;
use crate::domain::pedigree::Direction;
use crate::domain::planner::percent;
use crate::domain::stable::{Animal, STAT_NAMES, Status};
use crate::doors::web::figure::figure;
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Failure, Page, Section};
use crate::doors::web::pages::stables::{Visit, missing};
use crate::doors::web::parts::{
    called, capitalised, card, empty, fact, sex_mark, skill_chips, skills_label, species_chip, status_badge,
};
use crate::doors::web::query::{literal, query};

pub async fn find(session: Session, reference: &str) -> Result<(Visit, Animal), Failure> {
    let animal = session.animals().find(reference.into()).await?.ok_or_else(|| missing("animal"))?;
    Ok((Visit::new(session, &animal.stable.to_string()).await?, animal))
}

pub async fn show(Extension(session): Extension<Session>, Path(id): Path<String>, mut asked: Form) -> Answer {
    let (visit, animal) = find(session, &id).await?;
    let generations = asked.number("generations").unwrap_or(SCREEN_PEDIGREE_DEPTH);
    let pedigree = pedigree(&visit, &animal, generations, &mut asked).await?;
    let descendants = relatives::descendants(&visit, &animal, &asked).await?;
    let mates = relatives::mates(&visit, &animal, &mut asked).await?;
    let traits = &animal.traits;
    let book = &animal.game.book;
    let here = links::animal(animal.id);
    let body = html! {
        header.title {
            div {
                p.eyebrow { a href=(links::stable(&visit.view)) { (visit.view.stable.name) } }
                h1 { (called(&animal)) (sex_mark(Some(traits.sex))) " " span.tag { "#" (animal.tag) } }
            }
            p.actions {
                (status_badge(&animal, visit.view.stable.day))
                a.button href=(links::kinship(&visit.view, [&animal.tag, ""])) { "Kinship with…" }
                @if visit.may_write() { a.button href={ (here) "/edit" } { "Edit" } }
            }
        }
        dl.facts {
            (fact("Species", species_chip(&animal.game, traits.species)))
            @if book.has_sexes() { (fact("Sex", capitalised(traits.sex.as_str()))) }
            @if let Some(caste) = animal.caste_name() { (fact("Caste", caste)) }
            @if book.has_levels() {
                @let cap = book.level_cap(traits.species, traits.plus);
                (fact("Level", format!("{} of {cap}", traits.level)))
                }
            @if book.has_plus() { (fact("Plus", format!("+{}", traits.plus))) }
            @if let Some(born) = animal.born { (fact("Born", born.to_string())) }
            @if let Some(died) = animal.life.died { (fact("Died", died.to_string())) }
            @if animal.life.cannot_breed { (fact("Can breed", "No")) }
            @if let Some(age) = age(&animal, visit.view.stable.day) { (fact("Age", age)) }
            @if let Some(enclosure) = &animal.life.enclosure { (fact("Enclosure", enclosure)) }
            (fact("Inbreeding", percent(animal.inbreeding)))
        }
        .stack {
            (pedigree)
            .pairings.unprinted { (descendants) (mates) (skills(&animal)) (notes(&animal)) }
        }
    };
    let generations = literal(if asked.is_sound() { generations } else { SCREEN_PEDIGREE_DEPTH });
    let query = query!("stables/animal", animal = literal(animal.id.to_string()), generations = generations);
    Page::new(Section::Stables, animal.to_string(), body).game(&animal.game.slug).form(&asked).answer(query)
}

async fn pedigree(
    visit: &Visit,
    animal: &Animal,
    generations: i32,
    asked: &mut Form,
) -> Result<Markup, Failure> {
    if animal.parents.known().next().is_none() {
        let advice = html! {
            "No parent is on record, so it counts as a founder."
            @if visit.may_write() {
                " " a href={ (links::animal(animal.id)) "/edit" } { "Name its parents" } "."
            }
        };
        return Ok(card("Pedigree", empty("The first of its line", advice)));
    }
    let session = &visit.session;
    let id = animal.id;
    let picture = asked.attempt(session.plans().pedigree_picture(animal, generations)).await?;
    let lineage = session.pedigrees().lineage(animal.stable, &[id], Direction::Ancestors, None).await?;
    let known =
        session.pedigrees().ask_lineage(lineage, move |lineage, _| Some(lineage.completeness(id, 1))).await?;
    let content = html! {
        .heading {
            h2 { "Pedigree" }
            nav.switch aria-label="Generations" {
                span.faint { "Generations" }
                @for count in 2..=limits::PICTURED_GENERATIONS {
                    a href=(asked.address(&links::animal(id), &[("generations", &count.to_string())]))
                        aria-current=[(count.cast_signed() == generations).then_some("page")] { (count) }
                }
            }
        }
        @if let Some(picture) = picture {
            (figure(&animal.game, Ok::<_, String>(picture), "pedigree", html! {}))
        }
        p.aside {
            "Generations on record: " (known.deepest_generation)
            ", of which complete: " (known.complete_generations)
            ". Inbreeding counts only the ancestors that are known."
        }
    };
    Ok(html! { section.card.pedigree { (asked.around(content)) } })
}

fn age(animal: &Animal, today: i64) -> Option<String> {
    let days = today - animal.life.birth_day.filter(|_| animal.status == Status::Active)?;
    let [years, days] =
        [days / DAYS_PER_YEAR, days % DAYS_PER_YEAR].map(|count| count.try_into().unwrap_or(0));
    Some(format!("{}, {}", counted(years, "year", "years"), counted(days, "day", "days")))
}

fn skills(animal: &Animal) -> Markup {
    let game = &animal.game;
    let traits = &animal.traits;

    let lists = [("Knows", held_skills(&game.book, traits)), ("Can learn", learnable(&game.book, traits))];
    let body = html! {
        @for (title, skills) in lists.iter().filter(|(_, skills)| !skills.is_empty()) {
            @if game.book.has_skill_lines() { h3 { (title) } } (skill_chips(game, skills.iter().copied()))
        }
    };
    html! { @if lists.iter().any(|(_, skills)| !skills.is_empty()) { (card(&skills_label(&game.book), body)) } }
}

fn notes(animal: &Animal) -> Markup {
    let stats = STAT_NAMES.iter().zip(animal.traits.stats);
    let stats = stats.filter_map(|(name, value)| Some((name.to_uppercase(), value?.to_string())));
    let notes = Vec::from_iter(stats.chain(animal.attributes.iter().cloned()));
    html! {
        @if !notes.is_empty() {
            (card("On record", html! { dl.notes { @for (name, value) in &notes { (fact(name, value)) } } }))
        }
    }
}
