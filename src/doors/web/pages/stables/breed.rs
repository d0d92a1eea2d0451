//! Trying a pair of a stable, and recording its birth.

use maud::{Markup, html};

use super::{Visit, birth_form, litter_form};
use crate::app::plans::IfNeeded;
use crate::app::{self, AnimalFilter, AnimalOrder, AnimalRef, Pairing, Window};
use crate::domain::names::sentence;
use crate::domain::planner::eggs::wording;
use crate::domain::planner::percent;
use crate::domain::stable::{Animal, Status};
use crate::doors::web::form::{Form, Posted};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Failure, see_other};
use crate::doors::web::pages::animals::birth_list;
use crate::doors::web::parts::{
    animal_link, capitalised, card, done, empty, fact, prospect_table, species_chip, table,
};
use crate::doors::web::query::{literal, query};

/// In a larger stable, parents are typed by tag and not chosen from a list.
const OFFERED: u32 = 300;

async fn parents(visit: &Visit, asked: &mut Form) -> Result<[Option<Animal>; 2], Failure> {
    Ok([visit.animal_in(asked, "base").await?, visit.animal_in(asked, "mate").await?])
}

pub async fn show(visit: Visit, mut asked: Form) -> Answer {
    let parents = parents(&visit, &mut asked).await?;
    page(&visit, &mut asked, &Form::blank(), parents).await
}

pub async fn record(visit: Visit, mut asked: Form, Posted(mut form): Posted) -> Answer {
    let parents = parents(&visit, &mut asked).await?;
    if let Some(birth) = form.text("undo") {
        // A refusal is shown at the top of the page, where the form that chooses a pair has its mistakes.
        return match asked.attempt(visit.session.births().undo(&birth, IfNeeded::Proceed)).await? {
            Some(_) => see_other(&links::with(&links::stable_tab(&visit.view, "breed"), [("undone", "on")])),
            None => page(&visit, &mut asked, &Form::blank(), parents).await,
        };
    }
    let order = match visit.book().has_real_animals() {
        true => litter_form::order(&mut form),
        false => birth_form::order(visit.book(), &asked, &mut form),
    };
    let [base, mate] = parents.each_ref().map(|parent| Some(AnimalRef::from(parent.as_ref()?.id)));
    let key = form.key();
    let recording = async |base| {
        let recorded = visit.session.births().record(base, mate, &order, key.as_deref()).await;
        recorded.map_err(litter_form::with_row_fields)
    };
    if let Some(base) = base.filter(|_| asked.is_sound())
        && let Some(births) = form.attempt(recording(base)).await?
    {
        let births = births.iter().map(|birth| ("birth", birth.id.to_string()));
        return see_other(&links::with(&links::stable_tab(&visit.view, "breed"), births));
    }
    page(&visit, &mut asked, &form, parents).await
}

async fn page(visit: &Visit, asked: &mut Form, form: &Form, parents: [Option<Animal>; 2]) -> Answer {
    let session = &visit.session;
    let view = &visit.view;
    let filter = AnimalFilter { status: Some(Status::Active), ..AnimalFilter::default() };
    let active =
        session.animals().list(view, &filter, (AnimalOrder::Species, false), Window::first(OFFERED)).await?;
    let active = active.map(|(_, animal)| animal);
    let book = visit.book();
    let mut query = if !book.has_castes() {
        query!("stables/breedable", stable = visit.literal(), link = literal(asked.flag("link")))
    } else {
        query!("stables/stable", stable = visit.literal())
    };
    let answer = match &parents {
        [Some(base), Some(mate)] => {
            let [a, b] = [base, mate].map(|parent| literal(parent.id.to_string()));
            query = query!("stables/pairing", base = a, mate = b, link = literal(asked.flag("link")));
            let pairing = session.pedigrees().pairing([base, mate], asked.flag("link")).await?;
            let trial = trial(visit, [base, mate], &pairing, form.is_sound()).await?;
            let odds = birth_form::odds(visit, &pairing, asked)?;
            let record = birth_form::show(visit, asked, form, base, Some((mate, &pairing)));
            card("What they give", html! { (trial) (odds) (record) })
        }
        [Some(base), None] if book.has_castes() && asked.is_sound() => {
            let note = "Some species need no mate. For any other, choose one above.";
            card(
                "Without a mate",
                html! { p.faint { (note) } (birth_form::show(visit, asked, form, base, None)) },
            )
        }
        _ if !book.has_castes() => breedable(visit, asked).await?,
        _ => {
            empty("Choose two parents", html! { "You will see the odds, and how inbred the young would be." })
        }
    };
    let newborn = newborn(visit, asked).await?;
    let births = birth_list::card(visit, asked).await?;
    let content = html! {
        @if asked.has("undone") { (done(html! { "The birth is undone." })) }
        (newborn) (chooser(visit, asked, &active)) (answer) (births)
    };
    visit.page("breed", content).await?.form(asked).form(form).answer(query)
}

/// Tells of the births that were just recorded.
async fn newborn(visit: &Visit, asked: &Form) -> app::Result<Markup> {
    let ids = Vec::from_iter(asked.all("birth").filter_map(|id| id.parse().ok()));
    if ids.is_empty() {
        return Ok(html! {});
    }
    if visit.session.births().with_ids(&ids).await?.is_empty() {
        return Ok(done(html! { "That birth has been undone." }));
    }
    let young = visit.session.animals().offspring(&ids).await?;
    Ok(html! {
        .notice.good role="status" {
            p.formula {
                @if young.is_empty() { "They mated, and nothing came of it." } @else { "Born: " }
                @for child in &young { (animal_link(child)) }
            }
        }
    })
}

fn label_of(animal: &Animal) -> String {
    match animal.game.book.counts_eggs() {
        true => wording::label(&animal.game.book, &animal.to_string(), &animal.traits),
        false => format!("{animal}{}", animal.traits.sex.symbol()),
    }
}

fn chooser(visit: &Visit, asked: &Form, active: &app::Page<Animal>) -> Markup {
    let field = |name, label| {
        let field = asked.field(name, label);
        let options = active.items.iter().map(|animal| (animal.tag.as_str(), label_of(animal)));
        match active.has_next || visit.book().has_real_animals() {
            true => field.find_in(&visit.view).text(),
            false => field.select([("", "Choose".into())].into_iter().chain(options)),
        }
    };
    let fields = html! {
        .fields {
            (field("base", if visit.book().has_ordered_pairs() { "Base" } else { "Parent" })) (field("mate", "Mate"))
            button.primary { "Try this pair" }
            @if visit.book().has_link() {
                (asked.field("link", "Over the link cable").checkbox()) }
        }
    };
    html! { form.card action=(links::stable_tab(&visit.view, "breed")) { (asked.around(fields)) } }
}

/// What a pair would give. After a refused birth the obstacles are left out, because the refusal names them.
async fn trial(
    visit: &Visit,
    [base, mate]: [&Animal; 2],
    pairing: &Pairing,
    names_obstacles: bool,
) -> app::Result<Markup> {
    let kinship = visit.session.pedigrees().kinship([base, mate]).await?;
    let book = &pairing.game.book;
    let children = Vec::from_iter(
        pairing.outcomes.iter().filter_map(|outcome| outcome.species).filter(|_| !book.has_castes()),
    );
    Ok(html! {
        p.formula.large {
            (animal_link(base)) " + " (animal_link(mate))
            @for (position, &child) in children.iter().enumerate() {
                @if position == 0 { " = " } @else { " or " }
                (species_chip(&pairing.game, child))
            }
        }
        dl.facts {
            (fact("They are", capitalised(&kinship.relationship)))
            (fact("Inbreeding of the young", html! {
                a href=(links::kinship(&visit.view, [&base.tag, &mate.tag])) { (percent(kinship.coefficient)) }
            }))
        }
        @if book.has_castes() && !book.has_real_animals() && !pairing.outcomes.is_empty() {
            (prospect_table(&pairing.game, &pairing.outcomes))
        }
        @if names_obstacles && !pairing.obstacles.is_empty() {
            .notice { @for obstacle in &pairing.obstacles { p { (sentence(obstacle)) } } }
        }
    })
}

async fn breedable(visit: &Visit, asked: &Form) -> app::Result<Markup> {
    let session = &visit.session;
    let view = &visit.view;
    let (animals, options) = match session.plans().breedable(view, asked.flag("link")).await {
        Err(refusal @ app::Error::Refused(_)) => {
            return Ok(empty("Choose two parents", html! { (sentence(&refusal.to_string())) }));
        }
        found => found?,
    };
    if options.is_empty() {
        let book = visit.book();
        let advice = html! {
            "It takes " @if book.has_sexes() { "a male and a female" } @else { "two " (book.monster_word().many) }
            @if book.has_breeding_level() { " of level " (book.birth.min_level) " or more" } "."
        };
        return Ok(empty("No pair is ready", advice));
    }
    let owned = session.plans().library(view).await?;
    let path = links::stable_tab(view, "breed");
    let rows = html! {
        @for option in &options {
            @if let Some([base, mate]) = option.pairs.first().map(|pair| pair.map(|position| &animals[position as usize])) {
                tr {
                    td {
                        (species_chip(&view.game, option.species))
                        @if !owned.contains(&option.species) { " " span.badge.good { "new" } }
                    }
                    td { (animal_link(base)) }
                    td { (animal_link(mate)) }
                    @let changes = [("base", base.tag.as_str()), ("mate", mate.tag.as_str()), ("birth", ""), ("undone", "")];
                    td { a.button.small href=(asked.address(&path, &changes)) { "Try" } }
                }
            }
        }
    };
    let first = if visit.book().has_ordered_pairs() { "Base" } else { "Parent" };
    Ok(card("What can be bred right now", table("Ready pairs", &["Gives", first, "Mate", "Pair"], rows)))
}
