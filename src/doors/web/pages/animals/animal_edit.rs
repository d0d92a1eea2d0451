//! Changing an animal, retiring it, and taking it back out of the stable.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use super::animal::find;
use super::birth_list::{REMOVE_THE_YOUNG, undo_question};
use crate::app::plans::{IfNeeded, needed_by};
use crate::app::{self, AnimalEdit, LifeEdit, Session};
use crate::domain::stable::{Animal, Departure, STAT_NAMES, Sex, Status};
use crate::doors::web::done::Done;
use crate::doors::web::field::{name_lists, stat_fields};
use crate::doors::web::form::{Form, Posted, hidden};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Failure, Page, Section, see_other};
use crate::doors::web::pages::stables::Visit;
use crate::doors::web::pages::stables::add::parent_fields;
use crate::doors::web::parts::{called, capitalised, card, sexes, skills_label};
use crate::doors::web::query::{literal, query};
use crate::doors::web::submission::{Editable, Submission};

const FIELDS: Editable = Editable {
    typed: &[
        "name",
        "tag",
        "species",
        "departure",
        "died",
        "breeding",
        "sex",
        "level",
        "plus",
        "sire",
        "dam",
        "born",
        "enclosure",
        "skills",
        "hp",
        "mp",
        "atk",
        "def",
        "agl",
        "int",
    ],
    checkboxes: &[],
};

/// The form as the animal has it now.
async fn stored(visit: &Visit, animal: &Animal) -> app::Result<Form> {
    let traits = &animal.traits;
    let parents = visit.animals(animal.parents.known().collect()).await?;
    let [sire, dam] =
        animal.parents.both().map(|id| id.and_then(|id| parents.get(&id)).map_or("", |parent| &parent.tag));
    let skills =
        Vec::from_iter(traits.known_skills.iter().map(|&skill| animal.game.book[skill].name.as_str()));
    let has_sex = animal.game.book.has_sexes() && traits.sex != Sex::Unknown;
    let with_stat = |form: Form, (name, value): (&str, Option<u16>)| {
        form.with(name, value.map(|value| value.to_string()).unwrap_or_default())
    };
    Ok(STAT_NAMES
        .into_iter()
        .zip(traits.stats)
        .fold(Form::blank(), with_stat)
        .with("name", animal.name.as_deref().unwrap_or_default())
        .with("tag", &animal.tag)
        .with("species", &animal.game.book[traits.species].name)
        .with("departure", animal.life.departure.map_or("", Departure::as_str))
        .with("died", animal.life.died.map(|died| died.to_string()).unwrap_or_default())
        .with("breeding", if animal.life.cannot_breed { "no" } else { "" })
        .with("sex", if has_sex { traits.sex.as_str() } else { "" })
        .with("level", traits.level)
        .with("plus", traits.plus)
        .with("sire", sire)
        .with("dam", dam)
        .with("born", animal.born.map(|born| born.to_string()).unwrap_or_default())
        .with("enclosure", animal.life.enclosure.as_deref().unwrap_or_default())
        .with("skills", skills.join(", ")))
}

fn departure(form: &mut Form) -> Option<Departure> {
    form.parsed("departure", "died, sold or retired", Departure::parse)
}

fn departure_fields(form: &Form, blank: &str) -> Markup {
    let reasons = Departure::ALL.map(|reason| (reason.as_str(), capitalised(reason.as_str())));
    html! {
        (form.field("departure", "Why it left").select([("", blank.to_owned())].into_iter().chain(reasons)))
        (form.field("died", "Date of death").placeholder("If it died").text())
    }
}

async fn edit_of(visit: &Visit, submission: &mut Submission, animal: &Animal) -> Result<AnimalEdit, Failure> {
    let [sire, dam] = visit.parent_tags(&mut submission.form).await?;
    let can_breed = submission.is_changed("breeding").then(|| submission.form.raw("breeding") != "no");
    Ok(AnimalEdit {
        species: submission.required_text("species"),
        departure: submission.is_changed("departure").then(|| departure(&mut submission.form)),
        died: submission.text("died"),
        tag: submission.required_text("tag"),
        name: submission.text("name"),
        sex: submission.is_changed("sex").then(|| submission.form.sex("sex").unwrap_or(Sex::Unknown)),
        level: submission.number("level"),
        plus: submission.number("plus"),
        stats: STAT_NAMES.map(|stat| submission.is_changed(stat).then(|| submission.form.number(stat))),
        skills: submission.is_changed("skills").then(|| submission.form.skills(&animal.game.book)),
        sire: submission.is_changed("sire").then_some(sire),
        dam: submission.is_changed("dam").then_some(dam),
        born: submission.text("born"),
        life: LifeEdit { enclosure: submission.text("enclosure"), can_breed, ..LifeEdit::default() },
        ..AnimalEdit::default()
    })
}

pub async fn show(Extension(session): Extension<Session>, Path(id): Path<String>) -> Answer {
    let (visit, animal) = find(session, &id).await?;
    page(&visit, &animal, None, &Form::default()).await
}

pub async fn submit(
    Extension(session): Extension<Session>,
    Path(id): Path<String>,
    Posted(mut form): Posted,
) -> Answer {
    let (visit, animal) = find(session, &id).await?;
    let animals = visit.session.animals();
    let births = visit.session.births();
    let id = animal.id.into();
    let here = links::animal(animal.id);
    let stable = links::stable(&visit.view);
    // A plan may have come to need the animal after the page was made, and then the page has not said so.
    let if_needed = IfNeeded::refusing(form.raw("needed") == "no");
    let leaving = AnimalEdit {
        departure: Some(departure(&mut form)),
        died: Some(form.text("died")),
        ..AnimalEdit::default()
    };
    let done = match (form.raw("action"), animal.birth) {
        ("retire", _) if form.has("departure") || form.has("died") => {
            animals.update(id, &leaving).await.map(|_| Done::Retired.at(&here))
        }
        ("retire", _) => animals.retire(id, if_needed).await.map(|_| Done::Retired.at(&here)),
        ("restore", _) => animals.bring_back(id).await.map(|_| Done::BroughtBack.at(&here)),
        ("remove", _) => animals.remove(id, if_needed).await.map(|_| Done::Removed.at(&stable)),
        ("undo", Some(birth)) => {
            births.undo(&birth.to_string(), IfNeeded::Proceed).await.map(|_| Done::Undone.at(&stable))
        }
        ("unbreed", _) => {
            births.undo(form.raw("birth"), IfNeeded::Proceed).await.map(|_| Done::Undone.at(&stable))
        }
        ("", _) => {
            let mut submission = FIELDS.compare(&form, &stored(&visit, &animal).await?);
            let edit = edit_of(&visit, &mut submission, &animal).await?;
            return match submission.form.attempt(animals.update(id, &edit)).await? {
                Some(_) => see_other(&here),
                None => page(&visit, &animal, Some(&submission.form), &Form::default()).await,
            };
        }
        _ => Err(app::Error::user(app::Code::Invalid, [], format!("this cannot be done with {animal}"))),
    };
    match form.check(done)? {
        Some(address) => see_other(&address),
        None => page(&visit, &animal, None, &form).await,
    }
}

/// The ways in which an animal can leave the stable or come back, each with what it would cost.
async fn fates(visit: &Visit, animal: &Animal, form: &Form) -> app::Result<Markup> {
    let all_plans = visit.session.plans().list_saved(&visit.view).await?;
    let plans = Vec::from_iter(all_plans.iter().filter(|plan| plan.needs(animal.id)));
    let need = (!plans.is_empty()).then(|| format!("It is {}. ", needed_by(&plans)));
    let retire_question = need.as_ref().map(|need| format!("{need}Retire it all the same?"));
    let used_up_in = visit.session.births().that_used_up(animal).await?;
    let leaves_parents_used_up = animal.birth.is_some() && animal.game.book.birth.consumes_parents;
    let remove_question = format!(
        "{}{}Remove it for good?",
        need.as_deref().unwrap_or_default(),
        if leaves_parents_used_up { "Its parents stay used up until you undo its birth. " } else { "" },
    );
    Ok(html! {
        (hidden("needed", if plans.is_empty() { "no" } else { "yes" }))
        @for plan in &plans {
            .notice {
                p {
                    "The saved plan " a href=(links::saved_plan(plan.id)) { (plan.name) }
                    " needs this " (animal.game.book.monster_word().one) ", and cannot go on as it stands without it."
                }
            }
        }
        @if animal.status == Status::Active {
            p { "If it has died or left, retire it. It stays in the pedigree." }
            @if animal.game.book.has_castes() { .fields.spaced { (departure_fields(form, "Not stated")) } }
            p { button name="action" value="retire" data-confirm=[retire_question] { "Retire" } }
        } @else {
            p.actions {
                button name="action" value="restore" { "Bring it back" }
                @if let Some(birth) = used_up_in {
                    (hidden("birth", &birth.id.to_string()))
                    @let question = undo_question(&all_plans, birth.id, "Remove its child? Both parents \
                        are as they were before that birth.");
                    button.danger name="action" value="unbreed" data-confirm=(question) {
                        "Undo the birth that used it up"
                    }
                }
            }
        }
        p { "If it was recorded by mistake, take it out." }
        p.actions {
            @if let Some(birth) = animal.birth {
                @let question = undo_question(&all_plans, birth, REMOVE_THE_YOUNG);
                button.danger name="action" value="undo" data-confirm=(question) { "Undo its birth" }
            }
            button.danger name="action" value="remove" data-confirm=(remove_question) { "Remove" }
        }
    })
}

/// `refused` is an edit that is shown again with its mistakes. `acting` has those of retiring or removing.
async fn page(visit: &Visit, animal: &Animal, refused: Option<&Form>, acting: &Form) -> Answer {
    visit.check_may_write()?;
    let stored = stored(visit, animal).await?;
    let form = refused.unwrap_or(&stored);
    let fates = fates(visit, animal, acting).await?;
    let book = &animal.game.book;
    let back = links::animal(animal.id);
    let fields = html! {
        (FIELDS.shown(&stored))
        .fields {
            (form.field("name", "Name").text())
            (form.field("tag", "Tag").required().text())
            @if book.has_sexes() { (form.field("sex", "Sex").select(sexes(book, "Unknown"))) }
            (form.field("species", "Species").suggest("species-names").required().text())
            (parent_fields(form, visit))
            (form.field("born", "Born").placeholder("2024-05-31").text())
            @if book.has_levels() { (form.field("level", "Level").number()) }
            @if book.has_plus() { (form.field("plus", "Plus").number()) }
            @if book.has_skills() { (form.field("skills", &skills_label(book)).suggest("skill-names").list()) }
            (stat_fields(form, book, ["", &format!(" {}", book.stat_word().one)]))
            @if book.has_castes() {
                (form.field("enclosure", "Enclosure").text())
                (form.field("breeding", "Can breed").select([("", "Yes"), ("no", "No, as a gelding")]))
                @if animal.status == Status::Dead { (departure_fields(form, "Not stated")) }
            }
        }
        p.actions { button.primary { "Save" } a.button href=(back) { "Cancel" } }
    };
    let title = format!("Edit {}", called(animal));
    let body = html! {
        header.title {
            div {
                p.eyebrow { a href=(links::stable(&visit.view)) { (visit.view.stable.name) } } h1 { (title) }
            }
        }
        .columns {
            form.card method="post" { (form.around(fields)) (name_lists(book)) }
            (card("Leaving the stable", html! { form method="post" { (acting.around(fates)) } }))
        }
    };
    let query = query!("stables/animal", animal = literal(animal.id.to_string()), generations = literal(1));
    Page::new(Section::Stables, title, body).game(&animal.game.slug).form(form).form(acting).answer(query)
}
