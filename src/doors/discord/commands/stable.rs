//! `/stable`.

use super::{Context, lookup, with_way_out};
use crate::app::animals::add::DefaultLevel;
use crate::app::plans::IfNeeded;
use crate::app::{
    AnimalEdit, AnimalFilter, AnimalOrder, Code, Error, NewAnimal, Result, StableSettings, Window,
};
use crate::domain::formats::{battery_save, roster};
use crate::domain::names::{self, capitalised};
use crate::domain::stable::Status;
use crate::doors::discord::arguments::Arguments;
use crate::doors::discord::reply::Reply;

const MAX_LISTED: u32 = 1_000;

pub async fn list(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let stable = context.stable().await?;
    let species = arguments.optional_text("species").map(|name| lookup::species(&stable.game.book, name));
    let filter = AnimalFilter {
        species: species.transpose()?.map(|species| stable.game.species_id(species)),
        status: (!arguments.flag("all")).then_some(Status::Active),
        ..AnimalFilter::default()
    };
    let window = Window { wants_total: true, ..Window::first(MAX_LISTED) };
    let page =
        context.session.animals().list(&stable, &filter, (AnimalOrder::Recorded, false), window).await?;
    let mut reply =
        Reply::new(format!("Your stable: {}", stable.game.book.monster_word().counted(page.total)));
    if page.items.is_empty() {
        reply.markup(if battery_save::can_be_read_for(&stable.game.book) {
            "`/stable add` puts monsters in, and `/stable import` reads them from a save."
        } else {
            "`/stable add` puts them in."
        });
    } else if page.has_next {
        reply.line(format!("These are the first {MAX_LISTED}. Give a species to see others."));
    }
    reply.animals(&page.map(|(_, animal)| animal).items);
    Ok(reply)
}

/// Says of each mistake which monster it is about, as a field's path does in the API.
fn with_positions(mut error: Error) -> Error {
    if let Error::Refused(mistakes) = &mut error {
        for mistake in mistakes {
            if let Some(position) = mistake.field.get(1).and_then(|position| position.parse::<usize>().ok()) {
                mistake.message = format!("Monster {}: {}", position + 1, mistake.message);
            }
        }
    }
    error
}

pub async fn add(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let stable = context.stable().await?;
    let entries = roster::parse(&stable.game.book, arguments.text("monsters"))
        .map_err(|reason| Error::user(Code::Invalid, ["monsters"], reason))?;
    let mut inputs = Vec::from_iter(entries.into_iter().map(NewAnimal::from));
    inputs.iter_mut().for_each(|input| input.skills.extend(arguments.list("skills").unwrap_or_default()));
    let key = context.idempotency_key();
    let added = context
        .session
        .animals()
        .add(stable.stable.id.into(), inputs, DefaultLevel::Breeding, Some(&key))
        .await
        .map_err(with_positions)?;
    let mut reply = Reply::new(format!("Added {}", stable.game.book.monster_word().counted(added.len())));
    reply.animals(&added);
    Ok(reply)
}

pub async fn edit(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let animal = context.animal(&context.stable().await?, arguments.text("monster")).await?;
    let edit = AnimalEdit {
        name: arguments.owned_text("name").map(Some),
        sex: arguments.sex(),
        level: arguments.number("level"),
        plus: arguments.number("plus"),
        skills: arguments.list("skills"),
        ..AnimalEdit::default()
    };
    let mut reply = Reply::new("Now in your stable");
    reply.animals(&[context.session.animals().update(animal.id.into(), &edit).await?]);
    Ok(reply)
}

pub async fn remove(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let stable = context.stable().await?;
    let animals = context.animals(&stable, arguments.text("monsters")).await?;
    let ids = Vec::from_iter(animals.iter().map(|animal| animal.id));
    let if_needed = IfNeeded::refusing(!arguments.flag("anyway"));
    let way_out = "Nothing was removed. To go ahead, give the command again with anyway: True";
    let released = context.session.animals().release(&stable, &ids, if_needed).await;
    let released = released.map_err(|error| with_way_out(error, way_out))?;
    let mut reply = Reply::new(format!(
        "Removed {}",
        stable.game.book.monster_word().counted(released.removed.len() + released.retired.len())
    ));
    reply.animals(&released.removed);
    reply.heading("Parents, which stay in the pedigree");
    reply.animals(&released.retired);
    Ok(reply)
}

pub async fn set_worlds(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let reset = arguments.flag("reset");
    let settings = StableSettings {
        habitats: arguments.list("worlds").map(Some).or(reset.then_some(None)),
        edition: arguments.owned_text("edition").map(Some).or(reset.then_some(None)),
        ..StableSettings::default()
    };
    let stable = context.session.stables().update(context.stable().await?.stable.id.into(), settings).await?;
    let book = &stable.game.book;
    let worlds = match stable.habitats().as_deref() {
        None => "all".into(),
        Some([]) => "none, so nothing is caught".into(),
        Some(habitats) => names::list(habitats.iter().map(|&habitat| &book[habitat]), "and"),
    };
    let mut reply = Reply::new(format!("Where your plans catch {}", book.monster_word().many));
    reply.entry(capitalised(book.habitat_word().many), worlds);
    if !book.editions.is_empty() {
        reply.entry("Edition", stable.edition().map_or("any", |edition| &book[edition]));
    }
    Ok(reply)
}
