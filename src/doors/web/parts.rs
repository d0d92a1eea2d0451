//! Small pieces that many pages show.

use std::ops::Range;

use jiff::Timestamp;
use maud::{Markup, Render, html};

use super::form::Form;
use super::links;
use crate::app::games::Title;
use crate::domain::breeding::Prospect;
use crate::domain::game::{FamilyIx, Game, Rulebook, SkillIx, SpeciesIx};
pub use crate::domain::names::capitalised;
use crate::domain::names::{UnknownName, sentence};
use crate::domain::planner::percent;
use crate::domain::stable::{Animal, Sex, Status};

/// The stylesheet has this many colours for families.
const HUES: usize = 12;
/// The items on a page of a list that shares its page with others.
pub const SHORT_PAGE: usize = 15;

pub fn range([least, most]: [u32; 2]) -> String {
    if least == most { least.to_string() } else { format!("{least}–{most}") }
}

pub fn hue(family: FamilyIx) -> String {
    format!("hue-{}", family.get() % HUES)
}

pub fn species_chip(game: &Game, species: SpeciesIx) -> Markup {
    let facts = &game.book[species];
    html! { a.chip.(hue(facts.family)) href=[links::known_species(game, species)] { (facts.name) } }
}

pub fn species_chips(game: &Game, species: impl IntoIterator<Item = SpeciesIx>) -> Markup {
    html! { ul.chips { @for listed in species { li { (species_chip(game, listed)) } } } }
}

pub fn skill_chip(game: &Game, skill: SkillIx) -> Markup {
    let facts = &game.book[skill];
    html! { a.chip.plain href=[(!facts.retired).then(|| links::skill(game, skill))] { (facts.name) } }
}

pub fn skill_chips(game: &Game, skills: impl IntoIterator<Item = SkillIx>) -> Markup {
    html! { ul.chips { @for skill in skills { li { (skill_chip(game, skill)) } } } }
}

pub fn sex_mark(sex: Option<Sex>) -> Markup {
    html! {
        @if let Some(sex) = sex.filter(|sex| sex.opposite().is_some()) {
            span.sex.(sex.as_str()) role="img" aria-label=(sex) { (sex.symbol().trim()) }
        }
    }
}

/// The options of a field for an animal's sex, after one for no choice.
pub fn sexes(book: &Rulebook, blank: &str) -> Vec<(&'static str, String)> {
    let all = [Sex::Male, Sex::Female, Sex::Neuter];
    let known = all.into_iter().filter(|&sex| sex != Sex::Neuter || book.has_castes());
    [("", blank.into())]
        .into_iter()
        .chain(known.map(|name| (name.as_str(), capitalised(name.as_str()))))
        .collect()
}

/// The label of a field or a list of skills, in the game's word.
pub fn skills_label(book: &Rulebook) -> String {
    capitalised(book.skill_word().many)
}

/// Links to the same page in each game.
pub fn game_switch(games: &[Title], current: &Game, path: &str) -> Markup {
    html! {
        nav.switch aria-label="Game" {
            @for choice in games {
                @let is_current = (choice.slug == current.slug).then_some("page");
                a href=(links::with(path, [("game", &choice.slug)])) aria-current=[is_current] { (choice.name) }
            }
        }
    }
}

/// Whether an animal is at hand, and if not, why. `today` is its stable's day.
pub fn status_badge(animal: &Animal, today: i64) -> Markup {
    let word = match (animal.status, animal.departure(today)) {
        (Status::Active, _) => "At hand".into(),
        (Status::Consumed, _) => "Used up".into(),
        (Status::Dead, Some(departure)) => capitalised(departure.as_str()),
        (Status::Dead, None) => gone_word(&animal.game.book).into(),
    };
    html! { span.badge.good[animal.status == Status::Active] { (word) } }
}

/// For an animal that has left, for whatever reason.
pub fn gone_word(book: &Rulebook) -> &'static str {
    if book.has_castes() { "Gone" } else { "Retired" }
}

/// Its name, or else its species.
pub fn called(animal: &Animal) -> &str {
    animal.name.as_deref().unwrap_or(&animal.game.book[animal.traits.species].name)
}

pub fn animal_link(animal: &Animal) -> Markup {
    html! {
        span.animal {
            a href=(links::animal(animal.id)) { (called(animal)) " " span.tag { "#" (animal.tag) } }
            (sex_mark(Some(animal.traits.sex)))
        }
    }
}

/// An entry of a `dl.facts`.
pub fn fact(label: &str, value: impl Render) -> Markup {
    html! { div { dt { (label) } dd { (value) } } }
}

pub fn card(title: &str, body: Markup) -> Markup {
    html! { section.card { h2 { (title) } (body) } }
}

/// Says why there is nothing to show, and what to do about it.
pub fn empty(title: &str, advice: Markup) -> Markup {
    html! { .empty { p { strong { (title) } } p { (advice) } } }
}

/// Sentences that the user should heed, if there are any.
pub fn notices(lines: &[String]) -> Markup {
    html! { @if !lines.is_empty() { .notice { @for line in lines { p { (sentence(line)) } } } } }
}

pub fn done(message: Markup) -> Markup {
    html! { .notice.good role="status" { p { (message) } } }
}

/// A table that scrolls sideways on a narrow screen, also by keyboard.
pub fn table(label: &str, headings: &[&str], rows: Markup) -> Markup {
    table_with(label, html! { @for heading in headings { th scope="col" { (heading) } } }, rows)
}

pub fn table_with(label: &str, headings: Markup, rows: Markup) -> Markup {
    html! {
        .table role="group" aria-label=(label) tabindex="0" {
            table { thead { tr { (headings) } } tbody { (rows) } }
        }
    }
}

pub fn odds(probability: f64) -> Markup {
    html! { span.odds { progress value=(probability) aria-hidden="true" {} (percent(probability)) } }
}

/// What a pair of a natural game can give.
pub fn prospect_table(game: &Game, prospects: &[Prospect]) -> Markup {
    let rows = html! { @for prospect in prospects { tr { (prospect_cells(game, prospect)) } } };
    table("Outcomes", &["Young", "Odds", "Litter", "Days"], rows)
}

pub fn prospect_cells(game: &Game, prospect: &Prospect) -> Markup {
    html! {
        td {
            @if let Some(child) = prospect.species { (species_chip(game, child)) } @else { span.faint { "None" } }
        }
        td { (odds(prospect.probability)) }
        td { (prospect.species.map_or("–".into(), |_| range(prospect.litter))) }
        td { (prospect.gestation.map_or("–".into(), range)) }
    }
}

/// Links to the pages before and after, if there are any.
pub fn pager(label: &str, links: [(&str, Option<String>); 2]) -> Markup {
    html! {
        @if links.iter().any(|link| link.1.is_some()) {
            nav.pager aria-label=(label) {
                @for (words, address) in links {
                    @if let Some(address) = address {
                        a.button.small href=(address) { (words) }
                    } @else {
                        span {}
                    }
                }
            }
        }
    }
}

/// The positions on the page of a list that the address asks for under `name`, and the links to its neighbours.
pub fn page_of(asked: &Form, path: &str, name: &str, total: usize) -> (Range<usize>, Markup) {
    let last = total.div_ceil(SHORT_PAGE).max(1);
    let number = page_number(asked, name).min(last);
    let to = |target: usize| format!("{}#{name}", asked.address(path, &[(name, &target.to_string())]));
    let links = [
        ("← Previous", (number > 1).then(|| to(number - 1))),
        ("Next →", (number < last).then(|| to(number + 1))),
    ];
    ((number - 1) * SHORT_PAGE..total.min(number * SHORT_PAGE), pager(&format!("Pages of {name}"), links))
}

/// From 1.
pub fn page_number(asked: &Form, name: &str) -> usize {
    asked.raw(name).parse().unwrap_or(1).max(1)
}

/// Each tab is a label, an address, and whether it is the one that is shown.
pub fn tabs<L: Render>(label: &str, tabs: impl IntoIterator<Item = (L, String, bool)>) -> Markup {
    html! {
        nav.tabs aria-label=(label) {
            @for (words, address, is_current) in tabs {
                a href=(address) aria-current=[is_current.then_some("page")] { (words) }
            }
        }
    }
}

/// That a name is unknown, with a control for each name that may have been meant.
pub fn did_you_mean(unknown: &UnknownName, control: impl Fn(&str) -> Markup) -> Markup {
    let last = unknown.nearest.len().saturating_sub(1);
    html! {
        (capitalised(&unknown.without_suggestions()))
        @for (position, name) in unknown.nearest.iter().enumerate() {
            (if position == 0 { "; did you mean " } else if position == last { " or " } else { ", " })
            (control(name))
        }
        (if unknown.nearest.is_empty() { "." } else { "?" })
    }
}

/// To the minute, in UTC.
pub fn time(at: Timestamp) -> Markup {
    html! { time datetime=(format!("{at:.0}")) { (at.strftime("%Y-%m-%d %H:%M UTC")) } }
}

/// A button that posts an action by itself. `id` says what it is about.
pub fn action_button(label: &str, action: &str, id: &str, question: Option<&str>) -> Markup {
    html! {
        form method="post" {
            input type="hidden" name="id" value=(id);
            button.small.danger[question.is_some()] name="action" value=(action) data-confirm=[question] { (label) }
        }
    }
}
