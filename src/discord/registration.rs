//! Tells Discord the bot's commands.

use std::num::NonZeroU64;

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use twilight_model::application::command::{CommandOptionType as OptionType, CommandType};
use twilight_model::application::interaction::InteractionContextType as Context;
use twilight_model::id::Id;
use twilight_model::id::marker::ApplicationMarker;

use super::catalog::{COMMANDS, Command, GROUPS, Kind, Parameter};
use super::rest::{Call, Rest};
use super::settings::Settings;

pub struct Registered {
    pub commands: usize,
    /// The link that adds the bot to a server.
    pub invitation: String,
}

#[derive(Deserialize)]
struct Application {
    id: Id<ApplicationMarker>,
}

fn option(parameter: &Parameter) -> Value {
    let (kind, most) = (parameter.kind, parameter.kind.max_chars());
    let mut option = match kind {
        Kind::Text => json!({ "type": OptionType::String, "max_length": most }),
        Kind::One(_) | Kind::Many(_) => {
            json!({ "type": OptionType::String, "max_length": most, "autocomplete": true })
        }
        Kind::Sex => {
            let choices = ["male", "female"].map(|sex| json!({ "name": sex, "value": sex }));
            json!({ "type": OptionType::String, "choices": choices })
        }
        Kind::Number(least, most) => {
            json!({ "type": OptionType::Integer, "min_value": least, "max_value": most })
        }
        Kind::Flag => json!({ "type": OptionType::Boolean }),
        Kind::File => json!({ "type": OptionType::Attachment }),
    };
    option["name"] = parameter.name.into();
    option["description"] = parameter.about.into();
    option["required"] = parameter.is_required.into();
    option
}

fn definitions() -> Vec<Value> {
    let options = |command: &Command| Vec::from_iter(command.parameters.iter().map(option));
    let definition = |name: &str, about: &str, options: Vec<Value>| json!({ "type": CommandType::ChatInput, "name": name, "description": about, "options": options });
    let groups = GROUPS.map(|(group, about)| {
        let subcommands = COMMANDS.iter().filter_map(|it| {
            let name = it.name.strip_prefix(group)?.strip_prefix(' ')?;
            Some(json!({ "type": OptionType::SubCommand, "name": name, "description": it.about, "options": options(it) }))
        });
        definition(group, about, subcommands.collect())
    });
    let single = COMMANDS.iter().filter(|command| !command.name.contains(' '));
    single.map(|it| definition(it.name, it.about, options(it))).chain(groups).collect()
}

/// Replaces the application's commands: its global ones, or those of one guild.
pub async fn register(
    guild: Option<NonZeroU64>,
) -> Result<Registered, Box<dyn std::error::Error + Send + Sync>> {
    let settings = Settings::from_environment()?;
    if settings.token.is_none() {
        return Err("set BROODBOOK_DISCORD_TOKEN to the token from the developer portal's Bot page".into());
    }
    let rest = Rest::new(&settings)?;
    let application = match settings.application {
        Some(id) => id.to_string(),
        None => rest
            .fetch::<Application>(Call::as_bot(Method::GET, &["applications", "@me"]))
            .await?
            .id
            .to_string(),
    };
    let (guild, mut definitions) = (guild.map(|id| id.to_string()), definitions());
    let mut path = vec!["applications", &application];
    match &guild {
        Some(guild) => path.extend(["guilds", guild]),
        None => {
            definitions.iter_mut().for_each(|it| it["contexts"] = json!([Context::Guild, Context::BotDm]))
        }
    }
    path.push("commands");
    let accepted: Vec<Value> = rest.fetch(Call::as_bot(Method::PUT, &path).json(&definitions.into())).await?;
    let query = format!("client_id={application}&scope=bot+applications.commands&permissions=0");
    Ok(Registered {
        commands: accepted.len(),
        invitation: format!("https://discord.com/oauth2/authorize?{query}"),
    })
}
