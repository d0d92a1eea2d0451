//! What a game's guide adds to a species' page.

use maud::{Markup, html};

use crate::domain::game::guide::Guide;
use crate::domain::game::{Rulebook, SpeciesIx};
use crate::domain::planner::percent;
use crate::domain::stable::STAT_NAMES;
use crate::doors::web::parts::{capitalised, card, table, table_with};

pub fn sections(book: &Rulebook, guide: &Guide, species: SpeciesIx) -> Markup {
    html! {
        .columns {
            .stack { (encounters(book, guide, species)) (levels(book, guide, species)) }
            .stack { (resistances(guide, species)) (keys(book, guide, species)) }
        }
    }
}

fn encounters(book: &Rulebook, guide: &Guide, species: SpeciesIx) -> Markup {
    let meetings = guide.meetings(species);
    let rows = html! {
        @for meeting in &meetings {
            tr {
                td { (meeting.describe_place(book)) } td { (meeting.level) } td { (percent(meeting.share)) }
                @for chance in meeting.join_chances { td { (percent(chance)) } }
            }
        }
    };
    let catching = &guide.facts.catching;
    let body = html! {
        (table("Encounters", &["Where", "Level", "Of the foes", "First joins", "Later ones"], rows))
        p.aside {
            "The chances to join are for " (catching.pieces_for(catching.usual_meat)) " a try. "
            (percent(guide.wild_females(book, species))) " of the wild ones are female."
        }
    };
    html! { @if !meetings.is_empty() { (card("Encounters", body)) } }
}

fn keys(book: &Rulebook, guide: &Guide, species: SpeciesIx) -> Markup {
    let lines = guide.describe_keys_for(book, species);
    let body = html! {
        ul.rows { @for line in &lines { li { (line) } } }
        p.aside { "The worlds of these keys can hold it. Each is a random sample, so none is sure to." }
    };
    html! { @if !lines.is_empty() { (card("Magic keys", body)) } }
}

fn levels(book: &Rulebook, guide: &Guide, species: SpeciesIx) -> Markup {
    let headings = html! {
        th scope="col" { "Level" } th scope="col" { "Experience" }
        @for stat in STAT_NAMES { th scope="col" { (stat.to_uppercase()) } }
    };
    let rows = html! {
        @for level in guide.milestones(book, species) {
            @if let Some((experience, gains)) = guide.experience_at(species, level).zip(guide.gains(species, 1, level)) {
                tr { th scope="row" { (level) } td { (experience) } @for gain in gains { td { "+" (gain) } } }
            }
        }
    };
    let title = "What it gains from level 1";
    html! { @if !rows.0.is_empty() { (card(title, table_with(title, headings, rows))) } }
}

fn resistances(guide: &Guide, species: SpeciesIx) -> Markup {
    let by_strength = guide.resistances_by_strength(species);
    let body = html! {
        ul.rows {
            @for (strength, names) in &by_strength {
                li { strong { (capitalised(strength)) } " " (names.join(", ")) }
            }
        }
    };
    html! { @if !by_strength.is_empty() { (card("Resistances", body)) } }
}
