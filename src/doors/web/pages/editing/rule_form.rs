//! The fields of a rule, in a game without castes.

use maud::{Markup, html};

use crate::app::RuleEdit;
use crate::domain::game::draft::RuleDraft;
use crate::domain::game::{Game, RuleIx, Rulebook, SpeciesIx};
use crate::domain::ids::RecordId;
use crate::domain::stable::Sex;
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::Failure;
use crate::doors::web::parts::{card, sexes};
use crate::doors::web::submission::{Editable, Submission};

pub const FIELDS: Editable = Editable {
    typed: &["base", "mate", "offspring", "minPlus", "minChildPlus", "extraPlus", "rank", "baseSex"],
    checkboxes: &["link"],
};

pub fn id(game: &Game, rule: RuleIx) -> String {
    game.ids.rules[rule.get()].to_string()
}

pub fn find(game: &Game, reference: &str) -> Result<RuleIx, Failure> {
    let position = game.ids.rules.iter().position(|&id| Some(id) == RecordId::parse(reference));
    position
        .map(RuleIx::new)
        .ok_or_else(|| Failure::not_found("the game has no such rule; it may have been changed since"))
}

pub fn stored(book: &Rulebook, rule: RuleIx) -> Form {
    let RuleDraft { base, mate, min_plus, link, terms, offspring } = RuleDraft::of(book, &book[rule]);
    Form::blank()
        .with("base", base)
        .with("mate", mate)
        .with("offspring", offspring.text)
        .with("minPlus", min_plus)
        .with("minChildPlus", terms.min_child_plus)
        .with("extraPlus", terms.extra_plus)
        .with("rank", terms.rank.unwrap_or_default())
        .with("baseSex", terms.base_sex.map_or("", Sex::as_str))
        .with("link", if link { "on" } else { "" })
}

pub fn controls(book: &Rulebook, form: &Form) -> Markup {
    let [base, mate] = if book.has_ordered_pairs() { ["Base", "Mate"] } else { ["Parent", "Other parent"] };
    let hint = match book.has_offers() {
        true => "A species, family:NAME, or parents:A:B for a child of those two.",
        false if book.has_powers() => "A species.",
        false => "A species, or family:NAME.",
    };
    html! {
        (form.field("base", base).suggest("species-names").hint(hint).required().text())
        (form.field("mate", mate).suggest("species-names").required().text())
        (form.field("offspring", "Gives").suggest("species-names").required().text())
        @if book.has_plus() {
            (form.field("minPlus", "A parent's plus").placeholder(0).number())
            (form.field("minChildPlus", "The child's plus").placeholder(0).number())
            (form.field("extraPlus", "Plus that it adds").placeholder(0).number())
        }
        @if !book.mechanics.ranks.is_empty() {
            (form.field("rank", "Rank").select_name("Any", &book.mechanics.ranks))
        }
        @if book.has_powers() && book.has_sexes() {
            (form.field("baseSex", "The first parent's sex").select(sexes(book, "Any")))
        }
        @if book.has_link() { (form.field("link", "Only over the link cable").checkbox()) }
    }
}

pub fn edit(submission: &mut Submission) -> RuleEdit {
    // A new rule needs all three, so that `app` gets to refuse a blank.
    let [base, mate, offspring] =
        ["base", "mate", "offspring"].map(|field| Some(submission.form.raw(field).trim().to_owned()));
    RuleEdit {
        base,
        mate,
        offspring,
        min_plus: submission.number_or_zero("minPlus"),
        min_child_plus: submission.number_or_zero("minChildPlus"),
        extra_plus: submission.number_or_zero("extraPlus"),
        rank: submission.text("rank"),
        base_sex: submission.is_changed("baseSex").then(|| submission.form.sex("baseSex")),
        link: submission.is_changed("link").then(|| submission.form.flag("link")),
    }
}

/// The rules that give a species, each with a link to its form.
pub fn list(game: &Game, species: SpeciesIx) -> Markup {
    let book = &game.book;
    let own = (0..book.rules.len()).map(RuleIx::new).filter(|&rule| book[rule].offspring == species);
    let body = html! {
        ul.rows {
            @for rule in own {
                @let pair = RuleDraft::of(book, &book[rule]).pair();
                li {
                    span { (pair) }
                    a.button.small href=(links::edit(game, [("rule", id(game, rule).as_str())])) aria-label={ "Edit " (pair) } { "Edit" }
                }
            }
        }
        p.actions {
            a.button href=(links::edit(game, [("new", "rule"), ("offspring", &book[species].name)])) { "Add a rule" }
        }
    };
    card("Rules that give it", body)
}
