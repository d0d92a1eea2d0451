//! `/game`, `/token` and `/help`.

use super::Context;
use crate::app::Result;
use crate::domain::names::with_article;
use crate::doors::discord::arguments::Arguments;
use crate::doors::discord::catalog::COMMANDS;
use crate::doors::discord::reply::Reply;

pub async fn game(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    if let Some(text) = arguments.optional_text("game") {
        // A choice's name is the slug, a colon and the game's name.
        let slug = text.split_once(':').map_or(text, |(slug, _)| slug);
        let game = context.session.discord().choose_game(context.place, slug).await?;
        let mut reply = Reply::new(format!("The game here is now {}", game.book.name));
        reply.line("Everyone has a stable for each game, so nothing is lost by changing back.");
        return Ok(reply);
    }
    let mut reply = Reply::new(format!("The game here is {}", context.game.book.name));
    reply.heading("Games to choose from");
    context.session.games().titles().await?.iter().for_each(|game| reply.entry(&game.slug, &game.name));
    Ok(reply)
}

pub async fn token(context: &Context<'_>) -> Result<Reply> {
    let stable = context.stable().await?;
    let issued = context.session.discord().replace_own_token().await?;
    let mut reply = Reply::new("Your token");
    reply.is_secret = true;
    reply.line(
        "Whoever has it can read and change your stables. It is shown once, and your earlier tokens \
        no longer work.",
    );
    reply.markup(match &context.settings.playground {
        Some(url) => format!("Open <{url}>, and paste this into its **Token** box:"),
        None => "Open the playground of this bot's server, and paste this into its **Token** box:".into(),
    });
    reply.code(&issued.secret);
    reply.line("This query then lists your stable:");
    let name = serde_json::json!(stable.stable.name);
    reply.code(&format!(
        "{{ stable(id: {name}) {{ animals {{ nodes {{ tag name species {{ name }} }} }} }} }}"
    ));
    Ok(reply)
}

pub fn help(context: &Context<'_>) -> Reply {
    let book = &context.game.book;
    let mut reply = Reply::new("broodbook");
    reply.line(format!(
        "It finds the cheapest way to breed {}, and keeps your pedigrees. The game here is {}. \
         Your stable is your own, and the same in every server and in direct messages.",
        with_article(book.monster_word().one),
        book.name
    ));
    let species = Vec::from_iter(book.current_species().take(2).map(|species| &book[species].name));
    if let (Some(first), Some(second)) = (species.first(), species.last()) {
        reply.heading("To begin, add what you own, then ask for a plan");
        let [male, female] = if book.has_sexes() { [" M", " F"] } else { [""; 2] };
        reply
            .code(&format!("/stable add monsters: {first}{male}, {second}{female} \"Ada\"\n/plan target: …"));
    }
    reply.heading("Commands");
    for command in COMMANDS.iter().filter(|command| command.name != "help") {
        reply.markup(format!("`/{}` {}", command.name, command.about));
    }
    reply
}
