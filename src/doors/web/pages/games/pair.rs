//! The pair calculator.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use crate::app::Session;
use crate::domain::breeding::{Group, Pair, Prospect, alternatives};
use crate::domain::game::{Game, RuleIx, Side, SpeciesIx};
use crate::doors::web::field::name_lists;
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Page, Section};
use crate::doors::web::parts::{empty, prospect_table, species_chip};
use crate::doors::web::query::{literal, query};

pub async fn show(
    Extension(session): Extension<Session>,
    Path(slug): Path<String>,
    mut form: Form,
) -> Answer {
    let game = session.games().existing(&slug).await?;
    let plus = form.number("plus").unwrap_or(0);
    let link = form.flag("link");
    let book = &game.book;
    let is_ordered = book.has_ordered_pairs() || book.has_castes();
    let mut query = query!("games/names", game = literal(&*game.slug));
    let mut answer = empty(
        "Pick two parents",
        html! { "You will see what they give" @if is_ordered { ", in both orders" } "." },
    );
    if let Some((base, mate)) = form.text("base").zip(form.text("mate")).filter(|_| form.is_sound())
        && let Some(prospects) = form.check(session.pedigrees().cross(&game, [&base, &mate], plus, link))?
    {
        let swapped = session.pedigrees().cross(&game, [&mate, &base], plus, link)?;
        let pair = session.pedigrees().pair(&game, [&base, &mate], plus, link)?;
        answer = html! {
            .pairings {
                @if is_ordered {
                    (outcome(&game, "In this order", pair, &prospects))
                    (outcome(&game, "The other way round", pair.swapped(), &swapped))
                } @else {
                    (outcome(&game, "In either order", pair, &prospects))
                }
            }
        };
        let [base, mate, game] = [&base, &mate, &game.slug].map(|text| literal(&**text));
        query = query!(
            "games/pair",
            game = game,
            base = base,
            mate = mate,
            plus = literal(plus),
            link = literal(link)
        );
    }
    let [base, mate] = if book.has_castes() {
        ["Mother", "Mate"]
    } else if is_ordered {
        ["Base", "Mate"]
    } else {
        ["Parent", "Other parent"]
    };
    let fields = html! {
        .fields {
            (form.field("base", base).suggest("species-names").required().focus(!form.has("base")).text())
            (form.field("mate", mate).suggest("species-names").required().focus(!form.has("mate")).text())
            @if book.has_plus() {
                (form.field("plus", "Higher plus").placeholder(0).number()) }
            button.primary { "Calculate" }
            @if book.has_link() {
                (form.field("link", "Over the link cable").checkbox()) }
        }
    };
    let body = html! {
        header.title {
            div { p.eyebrow { a href=(links::game(&game)) { (game.book.name) } } h1 { "Pair calculator" } }
        }
        .stack { form.card { (form.around(fields)) (name_lists(&game.book)) } (answer) }
    };
    Page::new(Section::Species, "Pair calculator", body).game(&game.slug).form(&form).answer(query)
}

fn outcome(game: &Game, title: &str, pair: Pair, prospects: &[Prospect]) -> Markup {
    let book = &game.book;
    let [base, mate] = [pair.base, pair.mate].map(|parent| species_chip(game, parent));
    let children = prospects.iter().filter_map(|prospect| Some((prospect.species?, prospect.rule)));
    html! {
        section.card {
            h2 { (title) }
            @if book.has_offers() {
                p.formula.large { (base) " + " (mate) }
                p { "You pick one of these:" }
                ul.rows {
                    @for (child, rule) in children {
                        li { (species_chip(game, child)) " " span.faint { (reason(game, child, rule)) } }
                    }
                }
                @if book.asks_for_grandparents() {
                    p.aside {
                        "A recipe of four grandparents adds to the offer. Try the pair in a stable to see that."
                    }
                }
            } @else if !book.has_castes() {
                @for (child, rule) in children {
                    p.formula.large { (base) " + " (mate) " = " (species_chip(game, child)) }
                    p.faint { (reason(game, child, rule)) }
                }
                @for (condition, other) in alternatives(book, pair) {
                    p { (condition) ", they give " (species_chip(game, other)) "." }
                }
            } @else if prospects.is_empty() {
                p.formula { (base) " + " (mate) }
                p.faint { "This mother does not take that mate." }
            } @else {
                p.formula { (base) " + " (mate) }
                (prospect_table(game, prospects))
            }
        }
    }
}

/// Why a pair gives a child.
fn reason(game: &Game, child: SpeciesIx, rule: Option<RuleIx>) -> String {
    let book = &game.book;
    let Some(rule) = rule.map(|rule| book[rule]) else {
        return match book[child].power {
            Some(power) => format!(
                "No rule applies, and its power of {} is the nearest to the mean of theirs.",
                power.value
            ),
            None if book.has_offers() => "A parent's own species is always offered.".into(),
            None => "No rule applies, so the child takes after its base.".into(),
        };
    };
    let side = |side: Side| match side {
        Side::Family(family) if rule.rank.is_none() => format!("any {}", book[family].name),
        _ => Group::of_side(side, rule.rank).describe(book),
    };
    let terms = [
        (rule.min_plus > 0).then(|| format!(", from +{}", rule.min_plus)),
        (rule.min_child_plus > 0)
            .then(|| format!(", where the child comes to +{} or more", rule.min_child_plus)),
        (rule.extra_plus > 0).then(|| format!(", which adds {} to the plus", rule.extra_plus)),
        rule.base_sex.map(|sex| format!(", where the {} is {sex}", side(rule.base))),
        rule.link.then(|| ", over the link cable".to_owned()),
    ];
    format!(
        "By the rule {} + {}{}.",
        side(rule.base),
        side(rule.mate),
        String::from_iter(terms.into_iter().flatten())
    )
}
