//! The fields of a species.

use maud::{Markup, html};

use crate::app::{Place, SpeciesEdit};
use crate::domain::game::{Rulebook, Sighting, SpeciesIx};
use crate::doors::web::form::Form;
use crate::doors::web::parts::skills_label;
use crate::doors::web::submission::{Editable, Submission};

pub const FIELDS: Editable = Editable {
    typed: &["name", "family", "femalePercent", "maxLevel", "rank", "power", "skills", "foundIn", "about"],
    checkboxes: &[],
};

/// `Oasis`, `Oasis:Cobi`, or either with a bar and a note.
fn place_line(book: &Rulebook, species: SpeciesIx, place: Sighting) -> String {
    let habitat = &book[place.habitat];
    let edition = place.edition.map(|edition| format!(":{}", book[edition])).unwrap_or_default();
    let note = book[species]
        .notes
        .places
        .get(habitat)
        .map(|note| format!(" | {}", note.replace('\n', " ")))
        .unwrap_or_default();
    format!("{habitat}{edition}{note}")
}

fn place(line: &str) -> Place {
    let (place, note) =
        line.split_once(" | ").map_or((line, None), |(place, note)| (place, Some(note.into())));
    let (habitat, edition) =
        place.split_once(':').map_or((place, None), |(habitat, edition)| (habitat, Some(edition.into())));
    Place { habitat: habitat.trim().into(), edition, note }
}

pub fn stored(book: &Rulebook, species: SpeciesIx) -> Form {
    let facts = &book[species];
    Form::blank()
        .with("name", &facts.name)
        .with("family", &book[facts.family].name)
        .with("femalePercent", facts.female_percent)
        .with("maxLevel", facts.max_level)
        .with("rank", facts.rank.map_or("", |rank| book.rank_name(rank)))
        .with("power", facts.power.map(|power| power.value.to_string()).unwrap_or_default())
        .with(
            "skills",
            Vec::from_iter(facts.skills.iter().map(|&skill| book[skill].name.as_str())).join(", "),
        )
        .with(
            "foundIn",
            Vec::from_iter(facts.found_in.iter().map(|&place| place_line(book, species, place))).join("\n"),
        )
        .with("about", facts.about.as_deref().unwrap_or_default())
}

pub fn controls(book: &Rulebook, form: &Form) -> Markup {
    let families = Vec::from_iter(book.current_families().map(|family| book[family].name.clone()));
    let editions =
        if book.editions.is_empty() { "" } else { " Add a colon and an edition if only that has it there." };
    let places_hint = format!("One {} a line.{editions} A note may follow “ | ”.", book.habitat_word().one);
    html! {
        (form.field("name", "Name").required().text())
        (form.field("family", "Family").required().select_name("Choose", &families))
        @if book.has_two_sexes() { (form.field("femalePercent", "Percent female").placeholder(50).number()) }
        @if book.has_levels() { (form.field("maxLevel", "Level cap").placeholder(book.birth.max_level).number()) }
        @if !book.mechanics.ranks.is_empty() {
            (form.field("rank", "Rank").select_name("None", &book.mechanics.ranks))
        }
        @if book.has_powers() { (form.field("power", "Power").number()) }
        @if book.has_skills() { (form.field("skills", &skills_label(book)).suggest("skill-names").list()) }
        @if !book.habitats.is_empty() { (form.field("foundIn", "Where it is caught").hint(&places_hint).lines(3)) }
        (form.field("about", "About").lines(2))
    }
}

pub fn edit(book: &Rulebook, submission: &mut Submission) -> SpeciesEdit {
    let places = |text: Option<String>| {
        text.unwrap_or_default().lines().filter(|line| !line.trim().is_empty()).map(place).collect()
    };
    SpeciesEdit {
        name: submission.required_text("name"),
        family: submission.required_text("family"),
        female_percent: submission.number("femalePercent"),
        max_level: submission.number("maxLevel"),
        rank: submission.text("rank"),
        power: submission.number("power"),
        skills: submission.is_changed("skills").then(|| submission.form.skills(book)),
        found_in: submission.text("foundIn").map(places),
        about: submission.text("about"),
        ..SpeciesEdit::default()
    }
}
