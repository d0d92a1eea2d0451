//! Adding one animal after another, or a typed list of them.

use maud::{Markup, html};

use super::{Visit, herd};
use crate::app::animals::add::DefaultLevel;
use crate::app::{Error, LifeEdit, NewAnimal};
use crate::domain::formats::roster;

use crate::domain::game::Rulebook;
use crate::domain::names::{list, with_article};
use crate::domain::stable::{Animal, Sex, Status};
use crate::doors::web::field::stat_fields;
use crate::doors::web::form::{Form, Posted, once};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Failure, see_other};
use crate::doors::web::pages::plans::plan_form::list_hint;
use crate::doors::web::parts::{sexes, skills_label};

const RARER: [&str; 13] =
    ["hp", "mp", "atk", "def", "agl", "int", "tag", "sire", "dam", "skills", "born", "caste", "enclosure"];

/// A creature of unknown sex never breeds, so a blank is the only sex that its castes have, or else a mistake.
fn sex_of(book: &Rulebook, form: &mut Form) -> Sex {
    let species = book.names.species.get(form.raw("species"));
    let needs_sex = book.has_castes() && !book.has_real_animals() && !form.has("sex") && !form.has("caste");
    match species.filter(|_| needs_sex).map(|species| book[species].sexes_of_castes()).as_deref() {
        Some(&[only]) => return only,
        Some(several) => form.reject(
            "sex",
            format!("this species is {}; choose one", list(several.iter().map(|sex| sex.as_str()), "or")),
        ),
        None => {}
    }
    form.sex("sex").unwrap_or(Sex::Unknown)
}

async fn one_animal(visit: &Visit, form: &mut Form) -> Result<NewAnimal, Failure> {
    let [sire, dam] = visit.parent_tags(form).await?;
    Ok(NewAnimal {
        species: form.raw("species").into(),
        sex: sex_of(visit.book(), form),
        tag: form.text("tag"),
        name: form.text("name"),
        level: form.number("level"),
        plus: form.number("plus"),
        stats: form.stats(),
        skills: form.skills(&visit.view.game.book),
        inherited_skills: Vec::new(),
        status: Status::Active,
        sire,
        dam,
        born: form.text("born"),
        attributes: Vec::new(),
        caste: form.text("caste"),
        life: LifeEdit { enclosure: form.text("enclosure").map(Some), ..LifeEdit::default() },
    })
}

fn listed_animals(visit: &Visit, form: &mut Form) -> Vec<NewAnimal> {
    let entries =
        roster::parse(visit.book(), form.raw("animals")).map_err(|reason| form.reject("animals", reason));
    entries.into_iter().flatten().map(NewAnimal::from).collect()
}

/// Puts each mistake down to the list, and says which of its animals it is about.
fn with_positions(mut error: Error) -> Error {
    if let Error::Refused(mistakes) = &mut error {
        for mistake in mistakes {
            if let Some(position) = mistake.field.get(1).and_then(|position| position.parse::<usize>().ok()) {
                mistake.message = format!("number {}: {}", position + 1, mistake.message);
                mistake.field.truncate(1);
                // The control that corrects a name replaces a whole field, so a list only names the near ones.
                mistake.unknown = None;
            }
        }
    }
    error
}

pub async fn submit(visit: Visit, asked: Form, Posted(mut form): Posted) -> Answer {
    let is_list = form.all("animals").next().is_some();
    let (animals, level) = match is_list {
        true => (listed_animals(&visit, &mut form), DefaultLevel::Breeding),
        false => (vec![one_animal(&visit, &mut form).await?], DefaultLevel::One),
    };
    let key = form.key();
    let adding = async {
        let added =
            visit.session.animals().add(visit.view.stable.id.into(), animals, level, key.as_deref()).await;
        added.map_err(|error| if is_list { with_positions(error) } else { error })
    };
    match form.attempt(adding).await? {
        Some(added) => {
            let first = added.first().map(|animal| ("added", animal.id.to_string()));
            let more = (added.len() > 1).then(|| ("more", (added.len() - 1).to_string()));
            see_other(&links::with(&links::stable(&visit.view), first.into_iter().chain(more)))
        }
        None => herd::page(&visit, asked, form).await,
    }
}

/// In a herd, the next animal is most often of the same species as the last.
pub(super) fn prefilled(visit: &Visit, form: Form, last: Option<&Animal>) -> Form {
    let book = &visit.view.game.book;
    let only = book.current_species().next().filter(|_| book.current_species().count() == 1);
    let last = last.filter(|_| book.own_species).map(|animal| &animal.game.book[animal.traits.species].name);
    match last.or(only.map(|species| &book[species].name)) {
        Some(name) if form.is_sound() => form.with("species", name),
        _ => form,
    }
}

pub fn form(visit: &Visit, form: &Form, has_focus: bool) -> Markup {
    let book = &visit.view.game.book;
    let species_hint = "Add others under Settings.";
    let species = form.field("species", "Species").suggest("species-names").required().focus(has_focus);
    let sex = form.field("sex", "Sex");
    let rarer_names =
        Vec::from_iter(RARER.into_iter().filter(|&name| name != "skills" || !book.counts_eggs()));
    let skills = html! {
        @if book.has_skills() { (form.field("skills", &skills_label(book)).suggest("skill-names").list()) }
    };
    let rarer = html! {
        (form.field("tag", "Tag").placeholder("The next number").text())
        (parent_fields(form, visit))
        @if !book.counts_eggs() { (skills) }
        (stat_fields(form, book, ["", &format!(" {}", book.stat_word().one)]))
        @if book.has_castes() {
            (form.field("born", "Born").placeholder("2024-05-31").text())
            (form.field("caste", "Caste").text())
            (form.field("enclosure", "Enclosure").text())
        }
    };
    let fields = html! {
        .fields {
            @if book.own_species { (species.hint(species_hint).text()) } @else { (species.text()) }
            @if book.has_two_sexes() {
                (sex.required().select(sexes(book, "Choose")))
            } @else if book.has_castes() && !book.has_real_animals() {
                (sex.select(sexes(book, "Choose").into_iter().chain([(Sex::Unknown.as_str(), "Unknown".into())])))
            }
            @else if book.has_sexes() {
                (sex.select(sexes(book, "Unknown")))
            }
            @if book.counts_eggs() { (skills) }
            @if book.has_levels() { (form.field("level", "Level").placeholder(1).number()) }
            @if book.has_plus() { (form.field("plus", "Plus").placeholder(0).number()) }
            (form.field("name", "Name").placeholder("Optional").text())
            button.primary { "Add" }
        }
        (form.more("Tag, parents and more", &rarer_names, rarer))
    };
    let hint = format!("One a line, or with commas between them. {}", list_hint(book));
    let many =
        html! { (form.field("animals", "List").hint(&hint).required().lines(6)) button { "Add them all" } };
    html! {
        section.card {
            h2 { "Add " (with_article(book.monster_word().one)) }
            form method="post" action=(links::stable(&visit.view)) { (once()) (form.around(fields)) }
            @if !book.has_castes() {
                form method="post" action=(links::stable(&visit.view)) {
                    (once())
                    (form.more("Many at once", &["animals"], many))
                }
            }
        }
    }
}

/// Without sexes, the two parents are stored in the places of the sire and the dam.
pub fn parent_fields(form: &Form, visit: &Visit) -> Markup {
    let [sire, dam] =
        if visit.book().has_sexes() { ["Sire", "Dam"] } else { ["A parent", "The other parent"] };
    html! {
        (form.field("sire", sire).find_in(&visit.view).text())
        (form.field("dam", dam).find_in(&visit.view).text())
    }
}
