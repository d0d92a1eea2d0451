//! `/monster` and `/pair`.

use std::sync::Arc;

use super::Context;
use crate::app::{Code, Error, Result};
use crate::domain::breeding::lookup::{self, PlacedRule};
use crate::domain::breeding::{self, Pair, Prospect, prospects};
use crate::domain::game::guide::Guide;
use crate::domain::game::{Game, Rulebook, SpeciesIx};
use crate::domain::names::{capitalised, list};
use crate::domain::planner::instructions::where_caught;
use crate::domain::planner::{Planner, SpeciesPair, percent};
use crate::domain::stable::{Animal, STAT_NAMES};
use crate::doors::discord::arguments::Arguments;
use crate::doors::discord::reply::Reply;

const SHOWN_OWN_PAIRS: usize = 15;

/// The game, with any species that the caller's stable has of its own.
async fn game(context: &Context<'_>) -> Result<Arc<Game>> {
    let stable = context.session.discord().stable(&context.game).await?;
    Ok(stable.map_or_else(|| context.game.clone(), |stable| stable.game))
}

pub fn species(book: &Rulebook, name: &str) -> Result<SpeciesIx> {
    book.names.species.find(name).map_err(|unknown| Error::user(Code::NotFound, ["species"], unknown))
}

/// `2`, or `2 to 5`.
fn span([least, most]: [u32; 2]) -> String {
    if least == most { least.to_string() } else { format!("{least} to {most}") }
}

pub async fn monster(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let game = game(context).await?;
    let book = &game.book;
    let species = species(&game.book, arguments.text("species"))?;
    let facts = &book[species];
    let mut reply = Reply::new(&facts.name);
    reply.entry("Family", &book[facts.family].name);
    let places = where_caught(book, species, &facts.found_in);
    let nowhere = format!(
        "no {}; it must be bred or given",
        if book.is_preset() { "world" } else { book.habitat_word().one }
    );
    reply.entry("Caught in", if places.is_empty() { &nowhere } else { &places });
    facts.rank.into_iter().for_each(|rank| reply.entry("Rank", book.rank_name(rank)));
    facts.power.into_iter().for_each(|power| reply.entry("Power", power.value));
    reply.lines(&facts.about);
    if book.has_castes() {
        offspring_rules(&mut reply, book, species);
    } else {
        birth_facts(&mut reply, book, species);
        if book.has_powers()
            && let Some(stable) = context.session.discord().stable(&game).await?
        {
            let (animals, pairs) = context.session.plans().pairs_for(&stable, &facts.name).await?;
            own_pairs(&mut reply, &stable.game.book, &animals, &pairs);
        }
        recipes(&mut reply, book, species, &*context.session.games().planner(&game).await?);
    }
    if let Some(guide) = &book.guide {
        guide_facts(&mut reply, book, guide, species);
    }
    Ok(reply)
}

fn guide_facts(reply: &mut Reply, book: &Rulebook, guide: &Guide, species: SpeciesIx) {
    reply.heading(format!("Encounters, at a meat score of {}", guide.facts.catching.usual_meat));
    for meeting in guide.meetings(species) {
        let [first, later] = meeting.join_chances.map(percent);
        reply.line(format!(
            "• {}: level {}, {} of the foes. The first joins {first} of the time, a later one {later}.",
            meeting.describe_place(book),
            meeting.level,
            percent(meeting.share),
        ));
    }
    reply.heading("Growth");
    for level in guide.milestones(book, species) {
        let gains = STAT_NAMES.iter().zip(guide.gains(species, 1, level).into_iter().flatten());
        let gains: String = gains.map(|(stat, gain)| format!(", {} +{gain}", stat.to_uppercase())).collect();
        let experience = guide.experience_at(species, level);
        reply.lines(experience.map(|experience| format!("• Level {level}: {experience} experience{gains}")));
    }
    reply.heading("Resistances");
    for (strength, names) in guide.resistances_by_strength(species) {
        reply.entry(strength, list(names, "and"));
    }
    reply.heading("Magic keys whose worlds can hold it");
    reply.lines(guide.describe_keys_for(book, species).iter().map(|line| format!("• {line}")));
}

fn birth_facts(reply: &mut Reply, book: &Rulebook, species: SpeciesIx) {
    let facts = &book[species];
    if !facts.skills.is_empty() {
        reply.entry(
            capitalised(book.skill_word().many),
            list(facts.skills.iter().map(|&skill| &book[skill].name), "and"),
        );
    }
    if book.has_plus() {
        reply.entry("Level cap", format!("{} at +0", facts.max_level));
    }
    if book.has_sexes() {
        reply.entry("Born female", format!("{}%", facts.female_percent));
    }
}

fn own_pairs(reply: &mut Reply, book: &Rulebook, animals: &[Animal], pairs: &[SpeciesPair]) {
    reply.heading("Pairs that you can breed now");
    let ready = pairs.iter().filter_map(|pair| pair.ready).take(SHOWN_OWN_PAIRS);
    reply.lines(ready.map(|[base, mate]| format!("• {} + {}", animals[base], animals[mate])));
    reply.heading("Pairs of which you own one");
    let halves = pairs.iter().filter(|pair| pair.is_owned[0] != pair.is_owned[1]).take(SHOWN_OWN_PAIRS);
    reply.lines(halves.map(|pair| {
        let [own, other] =
            if pair.is_owned[0] { [0, 1] } else { [1, 0] }.map(|side| &book[pair.species[side]].name);
        format!("• Your {own} + {other}")
    }));
}

fn recipes(reply: &mut Reply, book: &Rulebook, species: SpeciesIx, planner: &Planner) {
    let giving = planner.recipes[planner.recipes_for(species)].iter();
    let giving = Vec::from_iter(giving.filter(|recipe| !recipe.keeps_base()));
    reply.heading(if book.has_ordered_pairs() {
        "Recipes (base + mate)"
    } else {
        "Recipes, in either order"
    });
    reply.lines(giving.iter().map(|recipe| format!("• {}", recipe.describe(book))));
    let parent = if book.has_ordered_pairs() { "base" } else { "parent" };
    reply
        .lines(giving.is_empty().then(|| format!("None: it is born only to a {parent} of its own species.")));

    let uses = planner.recipes.iter().filter(|recipe| lookup::is_used_in(book, species, recipe));
    let mut offspring = Vec::from_iter(uses.map(|recipe| &book[recipe.offspring].name));
    offspring.sort();
    offspring.dedup();
    reply.heading("A parent of");
    reply.lines((!offspring.is_empty()).then(|| list(offspring, "and")));
}

fn offspring_rules(reply: &mut Reply, book: &Rulebook, species: SpeciesIx) {
    reply.entry("Castes", list(book[species].castes.iter().map(|caste| caste.name.to_lowercase()), "and"));
    reply.heading("Born of (mother + mate)");
    reply.lines(rule_lines(book, lookup::born_by(book, species)));
    reply.heading("A parent in");
    let others = lookup::parent_in(book, species).filter(|found| found.rule.child() != Some(species));
    reply.lines(rule_lines(book, others));
}

/// A line for each rule that gives young. A rule that several castes share is listed once.
fn rule_lines<'a>(book: &Rulebook, rules: impl Iterator<Item = PlacedRule<'a>>) -> Vec<String> {
    let mut lines = Vec::new();
    for PlacedRule { mother, rule, .. } in rules {
        let Some(child) = rule.child() else { continue };
        let mate = rule.mate().map_or(" alone".into(), |mate| format!(" + {}", book[mate].name));
        let mother = &book[mother].name;
        let child = &book[child].name;
        let litter = span(rule.litter);
        let line = format!("• {mother}{mate} = {child}, {litter} after about {} days", rule.gestation);
        lines.extend((!lines.contains(&line)).then_some(line));
    }
    lines
}

pub async fn pair(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let game = game(context).await?;
    let book = &game.book;
    let parents = [arguments.text("base"), arguments.text("mate")];
    let plus = arguments.number("plus");
    let pair = context.session.pedigrees().pair(&game, parents, plus.unwrap_or(0), arguments.flag("link"))?;
    let Pair { base, mate, .. } = pair;

    let mut reply = Reply::new(format!("{} + {}", book[base].name, book[mate].name));
    let outcomes = prospects::of_species(book, pair);
    reply.lines(outcomes.is_empty().then_some("They have no young together."));
    match &outcomes[..] {
        [of_male, of_female] if book.has_powers() => {
            for (prospect, sex) in [(of_male, "male"), (of_female, "female")] {
                reply.entry(
                    prospect.species.map_or("", |child| &book[child].name),
                    format!("is their child if the {} is {sex}.", book[base].name),
                );
            }
        }
        _ => outcomes.iter().for_each(|prospect| outcome(&mut reply, book, prospect)),
    }
    let mut others = breeding::alternatives(book, pair);
    if book.has_ordered_pairs() {
        let [child, swapped] = [pair, pair.swapped()].map(|pair| breeding::outcome(book, pair).species);
        others.extend((swapped != child).then(|| (format!("With {} as the base", book[mate].name), swapped)));
    }
    reply.lines(
        others.iter().map(|(condition, other)| format!("{condition}, they give {}.", book[*other].name)),
    );
    Ok(reply)
}

fn outcome(reply: &mut Reply, book: &Rulebook, prospect: &Prospect) {
    let child = prospect.species.map_or("No young", |species| &book[species].name);
    let odds = percent(prospect.probability);
    match (book.has_castes(), prospect.gestation) {
        (false, _) if book.has_offers() => reply.entry(child, "is offered."),
        (false, _) => reply.entry(child, "is their child."),
        (_, None) => reply.entry(child, format!("from {odds} of matings.")),
        (_, Some(days)) => {
            reply.entry(
                child,
                format!("from {odds} of matings: {} after {} days.", span(prospect.litter), span(days)),
            );
        }
    }
}
