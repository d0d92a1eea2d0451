//! A species of a natural game: its mates, its castes and their bodies.

use maud::{Markup, html};

use crate::domain::breeding::lookup::{self, Match};
use crate::domain::game::{Ability, BodyPart, Caste, Game, Host, SpeciesIx};
use crate::domain::planner::percent;
use crate::doors::web::parts::{
    card, empty, fact, prospect_cells, range, sex_mark, species_chip, species_chips, table,
};

const ABILITIES: [(Ability, &str); 8] = [
    (Ability::Speak, "speaks"),
    (Ability::Fly, "flies"),
    (Ability::Stand, "stands"),
    (Ability::Grasp, "grasps"),
    (Ability::HoldItems, "holds items"),
    (Ability::See, "sees"),
    (Ability::Hear, "hears"),
    (Ability::Smell, "smells"),
];
/// Parts that hang deeper are listed at this depth, so that a long chain cannot exhaust the stack.
const MAX_DEPTH: usize = 24;

pub fn sections(game: &Game, species: SpeciesIx) -> [Markup; 2] {
    let matches = lookup::matches(&game.book, species);
    let as_parent =
        matches.iter().filter(|pairing| pairing.mother.species == species || pairing.mate == Some(species));
    let as_young = matches
        .iter()
        .filter(|pairing| pairing.prospects.iter().any(|prospect| prospect.species == Some(species)));
    let as_parent = Vec::from_iter(as_parent);
    let as_young = Vec::from_iter(as_young);
    let mates = html! {
        @if as_parent.is_empty() {
            (empty("It takes no mate", html! { "No rule of this game makes it a parent." }))
        } @else {
            p.faint { "“Chosen” is how often the mother takes that mate when she has the pick of all." }
            (match_table(game, "Mates", &as_parent))
        }
    };
    let breeding = html! {
        (card("Who it can breed with", mates))
        @if !as_young.is_empty() { (card("How to breed it", match_table(game, "Parents", &as_young))) }
    };
    let castes =
        html! { @for position in 0..game.book[species].castes.len() { (caste(game, species, position)) } };
    [breeding, castes]
}

fn match_table(game: &Game, label: &str, matches: &[&Match<'_>]) -> Markup {
    let rows = html! {
        @for pairing in matches {
            @for (position, prospect) in pairing.prospects.iter().enumerate() {
                tr {
                    @if position == 0 {
                        @let span = pairing.prospects.len();
                        td rowspan=(span) {
                            (species_chip(game, pairing.mother.species)) " "
                            span.faint { (pairing.mother.caste.name.to_lowercase()) }
                        }
                        td rowspan=(span) {
                            @if let Some(mate) = pairing.mate { (species_chip(game, mate)) } @else { "Needs none" }
                        }
                        td rowspan=(span) { (percent(pairing.choice)) }
                    }
                    (prospect_cells(game, prospect))
                }
            }
        }
    };
    table(label, &["Mother", "Mate", "Chosen", "Young", "Odds", "Litter", "Days"], rows)
}

fn caste(game: &Game, species: SpeciesIx, position: usize) -> Markup {
    let castes = &game.book[species].castes;
    let caste = &castes[position];
    let mating = &castes[position].mating;
    let twin = castes[..position].iter().find(|earlier| earlier.body == caste.body);
    let habits = [
        (mating.never, "never mates"),
        (mating.permanent, "mates once, and conceives for life"),
        (mating.both_impregnated, "both of a pair conceive"),
        (mating.ovipositor, "has an ovipositor"),
        (caste.eggs.is_some(), "lays eggs"),
        (caste.spawns(), "eggs are fertilised once laid"),
        (caste.host() == Some(Host::Living), "needs a living host"),
        (caste.host() == Some(Host::Corpse), "needs a corpse"),
    ];
    let adulthood = if caste.ages.child == 0 { "birth".into() } else { years([caste.ages.child; 2]) };
    let abilities = ABILITIES.map(|(ability, words)| (caste.can(ability), words));
    html! {
        section.card {
            h2 { "Caste " (caste.name) (sex_mark(Some(caste.sex))) }
            dl.facts {
                (fact("Of the young", percent(lookup::share(&game.book, species, |at, _| at == position))))
                (fact("Adult at", adulthood))
                (fact("Lives", caste.ages.lifespan.map_or("for ever".into(), years)))
            }
            ul.chips {
                @for (_, words) in habits.iter().filter(|applies_and_words| applies_and_words.0) {
                    li.badge.warn { (words) }
                }
                @for (_, words) in abilities.iter().filter(|applies_and_words| applies_and_words.0) {
                    li.badge { (words) }
                }
                @for (skill, level) in &caste.skills { li.badge.good { (skill.to_lowercase()) " " (level) } }
            }
            @if !mating.never_with.is_empty() {
                h3 { "Never mates with" }
                (species_chips(game, mating.never_with.iter().map(|name| name.species())))
            }
            @if !caste.body.is_empty() {
                details.more open[twin.is_none()] {
                    summary { "Body" @if let Some(twin) = twin { ", the same as that of " (twin.name) } }
                    (body(caste))
                }
            }
        }
    }
}

fn years(span: [u32; 2]) -> String {
    range(span) + if span == [1, 1] { " year" } else { " years" }
}

fn body(caste: &Caste) -> Markup {
    let mut roots = Vec::new();
    let mut children = vec![Vec::new(); caste.body.len()];
    // For each part: its depth, and the part that its own children are listed under.
    let mut places: Vec<(usize, usize)> = Vec::new();
    for (position, part) in caste.body.iter().enumerate() {
        let place = part.parent.and_then(|parent| places.get(parent as usize).copied());
        place.map_or(&mut roots, |(_, holder)| &mut children[holder]).push(position);
        let deepest = place.filter(|&(depth, _)| depth == MAX_DEPTH);
        places.push(deepest.unwrap_or((place.map_or(0, |(depth, _)| depth + 1), position)));
    }
    html! { .tree { (branches(caste, &children, &roots)) } }
}

/// A part's flags, without those that its name already says.
fn flags(part: &BodyPart) -> String {
    let flags = part.flags.iter().map(|flag| flag.to_lowercase());
    Vec::from_iter(flags.filter(|flag| part.name.split(' ').all(|word| word != flag))).join(" · ")
}

fn branches(caste: &Caste, children: &[Vec<usize>], parts: &[usize]) -> Markup {
    html! {
        ul {
            @for &position in parts {
                @let part = &caste.body[position];
                li {
                    (part.name)
                    @if part.number > 1 { " × " (part.number) }
                    @if caste.needs(part) { " " span.badge.bad { "vital" } }
                    " " span.flags { (flags(part)) }
                    @if !children[position].is_empty() { (branches(caste, children, &children[position])) }
                }
            }
        }
    }
}
