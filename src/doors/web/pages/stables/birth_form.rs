//! The forms under a trial pair: the odds of an egg, and recording a birth.

use maud::{Markup, html};

use super::{Visit, litter_form};
use crate::app::{BirthOrder, EggQuery, Observed, Pairing};
use crate::domain::breeding::chosen::held_skills;
use crate::domain::breeding::drawn::eggs_for_nine_in_ten;
use crate::domain::game::Rulebook;
use crate::domain::names::list;
use crate::domain::planner::{percent, rounded};
use crate::domain::stable::{Animal, Sex};
use crate::doors::web::field::{name_lists, stat_fields};
use crate::doors::web::form::{Form, hidden, once};
use crate::doors::web::links;
use crate::doors::web::page::Failure;
use crate::doors::web::parts::{capitalised, fact, sexes, skills_label};

/// Where skills pass by chance, the form records an egg as it hatched, unless its other button is pressed.
pub fn order(book: &Rulebook, asked: &Form, form: &mut Form) -> BirthOrder {
    let sex = form.sex("sex");
    let order = BirthOrder {
        levels: [form.number("baseLevel"), form.number("mateLevel")],
        link: asked.flag("link"),
        tag: form.text("tag"),
        name: form.text("name"),
        born: form.text("born"),
        pick: form.text("pick"),
        ..BirthOrder::default()
    };
    if !book.counts_eggs() || form.flag("simulate") {
        let skills = (book.has_chosen_skills() && form.has("skills")).then(|| form.skills(book));
        return BirthOrder { sex, skills, boost: asked.flag("boost"), ..order };
    }
    if sex.is_none() && book.has_sexes() && form.is_sound() {
        form.reject("sex", "say which sex it hatched as, or simulate an egg");
    }
    let observed = Observed {
        stats: form.stats(),
        skills: Some(form.skills(book)),
        ..Observed::of_sex(sex.unwrap_or(Sex::Neuter))
    };
    BirthOrder { observed: Some(observed), ..order }
}

/// It is empty unless skills pass by chance.
pub fn odds(visit: &Visit, pairing: &Pairing, asked: &mut Form) -> Result<Markup, Failure> {
    let book = &pairing.game.book;
    if !book.counts_eggs() {
        return Ok(html! {});
    }
    let query = EggQuery {
        skills: asked.skills(book),
        max_other_skills: asked.number("maxOtherSkills"),
        sex: asked.sex("sex"),
        min_stats: asked.stats(),
        boost: asked.flag("boost"),
    };
    let is_asked = !query.skills.is_empty()
        || query.max_other_skills.is_some()
        || query.sex.is_some()
        || query.min_stats != [None; 6];
    let probability = asked.check(pairing.odds(&query))?.filter(|_| is_asked && asked.is_sound());
    let skills = book.skill_word().many;
    let hint = format!("The parents have {}.", parents_skills(pairing));
    Ok(html! {
        form.keep action=(links::stable_tab(&visit.view, "breed")) data-tidy {
            h3 { "The odds of an egg" }
            @for parent in ["base", "mate"] { (hidden(parent, asked.raw(parent))) }
            .fields {
                (asked.field("skills", &format!("Wanted {skills}")).suggest("skill-names").hint(&hint).list())
                (asked.field("maxOtherSkills", "Most others").placeholder("Any").number())
                @if book.has_sexes() { (asked.field("sex", "Wanted sex").select(sexes(book, "Any"))) }
                (stat_fields(asked, book, ["Least ", ""]))
                button { "Show the odds" }
                @if let Some(item) = book.boost() { (asked.field("boost", &format!("With the {item}")).checkbox()) }
            }
            @match probability {
                Some(probability) if probability > 0.0 => dl.facts role="status" {
                    (fact("Each egg", percent(probability)))
                    (fact("Expected eggs", rounded(probability.recip())))
                    (fact("Eggs for nine chances in ten", eggs_for_nine_in_ten(probability)))
                },
                Some(_) => p.notice role="status" { "No egg of theirs can inherit all of that." },
                None => {},
            }
        }
    })
}

fn parents_skills(pairing: &Pairing) -> String {
    let book = &pairing.game.book;
    let skills = indexmap::IndexSet::<_>::from_iter(
        pairing.parents.iter().flatten().flat_map(|parent| held_skills(book, parent)),
    );
    if skills.is_empty() {
        "none".into()
    } else {
        list(skills.into_iter().map(|skill| &book[skill].name), "and")
    }
}

fn picks(form: &Form, pairing: &Pairing) -> Markup {
    let book = &pairing.game.book;
    let offer = Vec::from_iter(
        pairing.outcomes.iter().filter_map(|outcome| Some(book[outcome.species?].name.clone())),
    );
    let hint = format!(
        "Up to {}, of its own and its parents': {}. If you name none, it takes the first.",
        book.birth.max_skills,
        parents_skills(pairing)
    );
    html! {
        @if book.has_offers() { (form.field("pick", "Child").required().select_name("Pick one", &offer)) }
        @if book.has_chosen_skills() {
            (form.field("skills", &skills_label(book)).suggest("skill-names").hint(&hint).list())
        }
    }
}

/// With no mate, it is for an asexual birth.
pub fn show(
    visit: &Visit,
    asked: &Form,
    form: &Form,
    base: &Animal,
    mate: Option<(&Animal, &Pairing)>,
) -> Markup {
    let book = visit.book();
    let first = if book.has_ordered_pairs() { "Base" } else { "Parent" };
    let drawn = || {
        html! {
            @if book.counts_eggs() { h3 { "An egg that has hatched" } }
            .fields {
                @if let Some((mate, pairing)) = mate {
                    (picks(form, pairing))
                    @if book.has_breeding_level() || book.has_plus() {
                        (form.field("baseLevel", &format!("{first}'s level now")).placeholder(base.traits.level).number())
                        (form.field("mateLevel", "Mate's level now").placeholder(mate.traits.level).number())
                    }
                }
                @if book.has_sexes() {
                    (form.field("sex", "Child's sex").select(sexes(book, if book.counts_eggs() { "Choose" } else { "By chance" })))
                }
                @if book.counts_eggs() { (form.field("skills", &skills_label(book)).suggest("skill-names").list()) }
                (stat_fields(form, book, ["", &format!(" {}", book.stat_word().one)]))
                (form.field("name", "Child's name").placeholder("Optional").text())
                (form.field("tag", "Child's tag").placeholder("The next number").text())
                @if book.has_castes() { (form.field("born", "Born").placeholder("2024-05-31").text()) }
                @if book.counts_eggs() {
                    button.primary { "Record the egg" }
                    button name="simulate" value="on" { "Simulate one" }
                } @else if book.has_offers() {
                    button.primary { (capitalised(book.verb_to_breed())) }
                } @else {
                    button.primary { "Record the birth" }
                }
            }
            @if book.uses_up_parents() { p.aside { "Both parents are used up. A birth can be undone." } }
        }
    };
    let fields = if book.has_real_animals() { litter_form::fields(form, book) } else { drawn() };
    let address = asked.address(&links::stable_tab(&visit.view, "breed"), &[]);
    html! {
        @if visit.may_write() { form.keep method="post" action=(address) { (once()) (form.around(fields)) } }
        @if book.has_chosen_skills() || book.counts_eggs() { (name_lists(book)) }
    }
}
