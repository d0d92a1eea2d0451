//! The choices that are offered while a user types. They cannot be deferred, so nothing here writes.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;
use serde::Serialize;

use super::arguments::{Arguments, items};
use super::catalog::{Kind, Names};
use super::interaction::Interaction;
use super::labels::{self, CHOICE_LENGTH};
use super::markdown::{clip, length};
use crate::app::{App, Result, Session, StableView};
use crate::domain::formats::roster;
use crate::domain::game::Rulebook;
use crate::domain::game::SpeciesIx;
use crate::domain::game::guide::Offered;
use crate::domain::names::{fold, search};
use crate::domain::stable::{HeldKey, Status};

const MAX_CHOICES: usize = 25;
/// How long finding the choices may take. Discord allows three seconds for the whole answer.
const TIME: Duration = Duration::from_secs(2);

#[derive(Serialize)]
pub struct Choice {
    name: String,
    value: String,
}

/// The choices for the option that is being typed. There are none if they cannot be found in time.
pub async fn choices(app: &Arc<App>, interaction: &Interaction) -> Vec<Choice> {
    let (Some(arguments), Some(user)) = (Arguments::unchecked(interaction), interaction.user()) else {
        return Vec::new();
    };
    let Some((kind, text)) =
        arguments.focused().filter(|(kind, text)| text.chars().count() <= kind.max_chars())
    else {
        return Vec::new();
    };
    // In a list only the last item is completed, and each choice repeats those before it.
    let (names, earlier, text) = match (kind, text.rsplit_once(',')) {
        (Kind::Many(names), Some((earlier, last))) => (names, earlier, last),
        (Kind::Many(names) | Kind::One(names), _) => (names, "", text),
        _ => return Vec::new(),
    };
    let earlier = Vec::from_iter(items(earlier).map(|item| labels::tag_in(item).unwrap_or(item)));
    let prefix: String = earlier.iter().map(|item| format!("{item}, ")).collect();
    let search = async {
        let session = app.discord_visitor(user).await?;
        let game = session.discord().game(interaction.place(user)).await?;
        let stable = session.discord().stable(&game).await?;
        let book = &stable.as_ref().map_or(&game, |stable| &stable.game).book;
        let room = CHOICE_LENGTH.saturating_sub(length(&prefix));
        matches(&session, book, stable.as_ref(), names, text.trim(), room).await
    };
    let found = match tokio::time::timeout(TIME, search).await {
        Ok(Ok(found)) => found,
        Ok(Err(error)) => {
            tracing::error!("cannot autocomplete: {error}");
            Vec::new()
        }
        Err(_) => Vec::new(),
    };
    let is_new = |choice: &Choice| {
        names == Names::NewAnimals || earlier.iter().all(|item| fold(item) != fold(&choice.value))
    };
    let whole = |choice: Choice| Choice {
        name: clip(&format!("{prefix}{}", choice.name), CHOICE_LENGTH),
        value: format!("{prefix}{}", choice.value),
    };
    found
        .into_iter()
        .filter(is_new)
        .map(whole)
        .filter(|choice| length(&choice.value) <= CHOICE_LENGTH)
        .take(MAX_CHOICES)
        .collect()
}

fn among<'a>(text: &str, names: impl Iterator<Item = &'a String>) -> Vec<Choice> {
    let found = search(text, names.map(|name| (name.as_str(), name)));
    found.into_iter().map(|name| Choice { name: name.clone(), value: name.clone() }).collect()
}

/// The offers of two editions may share a name.
fn offers<'a>(text: &str, offers: impl Iterator<Item = &'a Offered>) -> Vec<Choice> {
    among(text, IndexSet::<&String>::from_iter(offers.map(|offer| &offer.name)).into_iter())
}

/// Searches the names of choices.
fn matching(text: &str, choices: Vec<Choice>) -> Vec<Choice> {
    let found = search(text, choices.iter().map(|choice| (choice.name.as_str(), choice)));
    found
        .into_iter()
        .map(|record| Choice { name: record.name.clone(), value: record.value.clone() })
        .collect()
}

fn species(book: &Rulebook, text: &str) -> Vec<Choice> {
    let choice = |species: SpeciesIx| {
        let id = &book[species].name;
        let name =
            book[species].common_names().next().map_or(id.clone(), |common| format!("{id} ({common})"));
        Choice { name, value: id.clone() }
    };
    book.species_matching(text).into_iter().map(choice).collect()
}

/// Offers both sexes until one is typed, and then keeps what was typed.
fn new_animals(book: &Rulebook, text: &str) -> Vec<Choice> {
    let same = |text: String| Choice { name: text.clone(), value: text };
    if roster::parse(book, text).is_ok_and(|entries| {
        book.has_sexes() || entries.iter().all(|entry| book.names.species.get(&entry.species).is_some())
    }) {
        return vec![same(text.into())];
    }
    if !book.has_sexes() {
        return species(book, text);
    }
    let sexes = |species: Choice| ["M", "F"].map(|sex| same(format!("{} {sex}", species.value)));
    species(book, text).into_iter().flat_map(sexes).collect()
}

async fn matches(
    session: &Session,
    book: &Rulebook,
    stable: Option<&StableView>,
    names: Names,
    text: &str,
    room: usize,
) -> Result<Vec<Choice>> {
    Ok(match (names, stable) {
        (Names::Species, _) => species(book, text),
        (Names::NewAnimals, _) => new_animals(book, text),
        (Names::Skills, _) => among(text, book.current_skills().map(|skill| &book[skill].name)),
        (Names::Worlds, _) => among(text, book.habitats.iter()),
        (Names::Editions, _) => among(text, book.editions.iter()),
        (Names::Games, _) => {
            let games = session.games().titles().await?.into_iter();
            let games = games.map(|game| Choice {
                name: format!("{}: {}", game.slug, game.name),
                value: game.slug.clone(),
            });
            matching(text, games.collect())
        }
        (Names::Gifts, _) => offers(text, book.guide.iter().flat_map(|guide| &guide.facts.gifts)),
        (Names::Partners, _) => offers(text, book.guide.iter().flat_map(|guide| &guide.facts.partners)),
        (_, None) => Vec::new(),
        (Names::Keys, Some(stable)) => {
            among(text, Vec::from_iter(stable.stable.playthrough.keys.iter().map(HeldKey::label)).iter())
        }
        (Names::SavedPlans, Some(stable)) => {
            let plans = session.plans().list_saved(stable).await?.into_iter().rev();
            let plans = plans
                .map(|plan| Choice { name: super::commands::plan_label(&plan), value: plan.id.to_string() });
            matching(text, plans.collect())
        }
        (Names::Animals | Names::ActiveAnimals, Some(stable)) => {
            let status = (names == Names::ActiveAnimals).then_some(Status::Active);
            let text = labels::tag_in(text).unwrap_or(text);
            let animals = session.animals().search(stable, text, status, 2 * MAX_CHOICES as u32).await?;
            animals
                .into_iter()
                .map(|animal| Choice { name: labels::choice(&animal, room), value: animal.tag })
                .collect()
        }
    })
}
