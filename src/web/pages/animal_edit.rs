//! Changing an animal, retiring it, and taking it back out of the stable.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use super::animal::find;
use super::stable::Visit;
use crate::app::{self, AnimalEdit, LifeEdit, Session};
use crate::model::{Animal, Sex, Status};
use crate::web::field::name_lists;
use crate::web::form::{Form, Posted};
use crate::web::links;
use crate::web::page::{Answer, Page, Section, see_other};
use crate::web::parts::{called, card, sexes};
use crate::web::query::{literal, query};

/// The form as the animal has it now.
async fn stored(visit: &Visit, animal: &Animal) -> app::Result<Form> {
    let (traits, parents) = (&animal.traits, visit.animals(animal.parents.known().collect()).await?);
    let [sire, dam] =
        animal.parents.both().map(|id| id.and_then(|id| parents.get(&id)).map_or("", |it| &it.tag));
    let form = Form::blank()
        .with("name", animal.name.as_deref().unwrap_or_default())
        .with("tag", &animal.tag)
        .with("sex", if traits.sex == Sex::Unknown { "" } else { traits.sex.as_str() })
        .with("level", traits.level)
        .with("plus", traits.plus)
        .with("sire", sire)
        .with("dam", dam)
        .with("born", animal.born.map(|born| born.to_string()).unwrap_or_default())
        .with("enclosure", animal.life.enclosure.as_deref().unwrap_or_default());
    Ok(traits
        .known_skills
        .iter()
        .fold(form, |form, &skill| form.with("skills", &animal.game.book[skill].name)))
}

fn edit(visit: &Visit, animal: &Animal, stored: &Form, form: &mut Form) -> AnimalEdit {
    // The animal may know a skill that the game has dropped, which could not be given again.
    let has_new_skills = visit.is_synthesis() && form.list("skills") != stored.list("skills");
    let enclosure = Some(form.text("enclosure")).filter(|it| *it != animal.life.enclosure);
    AnimalEdit {
        tag: Some(form.raw("tag").to_owned()).filter(|tag| *tag != animal.tag),
        name: Some(form.text("name")),
        sex: Some(form.sex("sex").unwrap_or(Sex::Unknown)).filter(|&sex| sex != animal.traits.sex),
        level: form.number("level"),
        plus: form.number("plus"),
        skills: has_new_skills.then(|| form.skills(&animal.game.book)),
        sire: Some(form.text("sire")),
        dam: Some(form.text("dam")),
        born: Some(form.text("born")),
        life: LifeEdit { enclosure, ..LifeEdit::default() },
        ..AnimalEdit::default()
    }
}

pub async fn show(Extension(session): Extension<Session>, Path(id): Path<String>) -> Answer {
    let (visit, animal) = find(session, &id).await?;
    page(&visit, &animal, &stored(&visit, &animal).await?, &Form::default())
}

pub async fn submit(
    Extension(session): Extension<Session>,
    Path(id): Path<String>,
    Posted(mut form): Posted,
) -> Answer {
    let (visit, animal) = find(session, &id).await?;
    let (session, here, stable) = (&visit.session, links::animal(animal.id), links::stable(&visit.view));
    let done = match (form.raw("action"), animal.birth) {
        ("retire", _) => session.set_status(&id, Status::Dead).await.map(|_| here),
        ("restore", _) => session.set_status(&id, Status::Active).await.map(|_| here),
        ("remove", _) => session.remove_animal(&id).await.map(|_| stable),
        ("undo", Some(birth)) => session.undo_birth(&birth.to_string()).await.map(|_| stable),
        ("", _) => {
            let edit = edit(&visit, &animal, &stored(&visit, &animal).await?, &mut form);
            return match form.attempt(session.update_animal(&id, &edit)).await? {
                Some(_) => see_other(&here),
                None => page(&visit, &animal, &form, &Form::default()),
            };
        }
        _ => Err(app::Error::user(app::Code::Invalid, [], format!("this cannot be done with {animal}"))),
    };
    match form.check(done)? {
        Some(address) => see_other(&address),
        None => page(&visit, &animal, &stored(&visit, &animal).await?, &form),
    }
}

fn fates(animal: &Animal) -> Markup {
    html! {
        @if animal.status == Status::Active {
            p { "If it has died or left, retire it. It stays in the pedigree." }
            p { button name="action" value="retire" { "Retire" } }
        } @else {
            p { button name="action" value="restore" { "Bring it back" } }
        }
        p { "If it was recorded by mistake, take it out." }
        p.actions {
            @if animal.birth.is_some() {
                @let question = "Remove all who were born in this birth?";
                button.danger name="action" value="undo" data-confirm=(question) { "Undo its birth" }
            }
            button.danger name="action" value="remove" data-confirm="Remove it for good?" { "Remove" }
        }
    }
}

fn page(visit: &Visit, animal: &Animal, form: &Form, acting: &Form) -> Answer {
    visit.check_may_write()?;
    let (book, back) = (&animal.game.book, links::animal(animal.id));
    let fields = html! {
        .fields {
            (form.field("name", "Name").text())
            (form.field("tag", "Tag").required().text())
            (form.field("sex", "Sex").select(sexes(book, "Unknown")))
            (form.field("sire", "Sire's tag").text())
            (form.field("dam", "Dam's tag").text())
            (form.field("born", "Born").placeholder("2024-05-31").text())
            @if visit.is_synthesis() {
                (form.field("level", "Level").number())
                (form.field("plus", "Plus").number())
                (form.field("skills", "Skills").suggest("skill-names").list())
            } @else {
                (form.field("enclosure", "Enclosure").text())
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
            (card("Leaving the stable", html! { form method="post" { (acting.around(fates(animal))) } }))
        }
    };
    let query = query!("animal", animal = literal(animal.id.to_string()), generations = literal(1));
    Page::new(Section::Stables, title, body).game(&animal.game.slug).form(form).form(acting).answer(query)
}
