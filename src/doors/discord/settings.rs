//! The bot's settings. They have no flags, because other users of a machine can read a command line.

use std::num::{NonZeroU32, NonZeroU64};

use reqwest::Url;

use crate::doors::outbound::is_loopback;

pub const PREFIX: &str = "BROODBOOK_DISCORD_";
const API: &str = "https://discord.com/api/v10";
const USUAL_RATE: u32 = 60;
const MAX_URL_BYTES: usize = 500;

/// The bot's settings. The type has no `Debug`, so that the token cannot slip into a log.
pub struct Settings {
    pub token: Option<String>,
    /// If there is a key, interactions come by HTTP. Otherwise they come over the gateway.
    pub public_key: Option<[u8; 32]>,
    pub application: Option<NonZeroU64>,
    pub api: Url,
    /// The address of the playground, which the bot names when it gives a member a token.
    pub playground: Option<Url>,
    /// Commands and presses of one user in a minute. `None` is no limit.
    pub rate: Option<NonZeroU32>,
    /// With it, users can sign in to the site with Discord.
    pub client_secret: Option<String>,
    /// Where users reach the site, as a scheme and a host.
    pub site: Option<String>,
    /// Where changes and proposals are announced.
    pub channel: Option<NonZeroU64>,
    /// The slugs of the games that are announced. Empty is all of them.
    pub announced_games: Vec<String>,
}

/// Reads an environment variable. A blank one counts as unset, because Compose passes on a blank for a
/// variable that it lacks.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(format!("{PREFIX}{name}"))?;
    Some(value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

/// Parses an environment variable. The error does not repeat the value, which may be a secret in the wrong
/// variable.
fn read<T>(name: &str, rule: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, String> {
    variable(name)
        .map(|value| parse(&value).ok_or_else(|| format!("{PREFIX}{name} must be {rule}")))
        .transpose()
}

fn token(text: &str) -> Option<String> {
    let token = text.strip_prefix("Bot ").unwrap_or(text);
    token.bytes().all(|byte| byte.is_ascii_graphic()).then(|| token.into())
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES)
}

impl Settings {
    pub fn is_bot_on() -> bool {
        ["TOKEN", "PUBLIC_KEY", "ANNOUNCE_CHANNEL"].into_iter().any(|name| variable(name).is_some())
    }

    pub fn is_sign_in_on() -> bool {
        variable("CLIENT_SECRET").is_some()
    }

    pub fn from_environment() -> Result<Self, String> {
        let public_key = |text: &str| hex::decode(text).ok()?.try_into().ok();
        let private_address =
            |text: &str| web_address(text).filter(|url| url.scheme() == "https" || is_loopback(url));
        let api = read("API_URL", "an https URL, or an http one on this machine", private_address)?;
        let rate = read("RATE", "a whole number, or 0 for no limit", |text| text.parse().ok())?;
        let channel = read("ANNOUNCE_CHANNEL", "a channel's id, a number", |text| text.parse().ok())?;
        if channel.is_some() && variable("TOKEN").is_none() {
            return Err(format!("{PREFIX}ANNOUNCE_CHANNEL needs {PREFIX}TOKEN, with which the bot posts"));
        }
        let site = read("SITE_URL", "an http or https URL of at most 500 bytes", web_address)?;
        let games = variable("ANNOUNCE_GAMES").unwrap_or_default().to_ascii_lowercase();
        Ok(Self {
            client_secret: read(
                "CLIENT_SECRET",
                "the secret from the developer portal's OAuth2 page",
                token,
            )?,
            site: site.map(|url| url.origin().ascii_serialization()),
            channel,
            announced_games: games
                .split(',')
                .map(str::trim)
                .filter(|slug| !slug.is_empty())
                .map(String::from)
                .collect(),
            token: read("TOKEN", "the token from the developer portal's Bot page, with no spaces", token)?,
            public_key: read(
                "PUBLIC_KEY",
                "the application's public key, of 64 hexadecimal digits",
                public_key,
            )?,
            application: read("APPLICATION_ID", "the application's id, a number", |text| text.parse().ok())?,
            api: api.map_or_else(|| Url::parse(API), Ok).map_err(|error| error.to_string())?,
            playground: read("PLAYGROUND_URL", "an http or https URL of at most 500 bytes", web_address)?,
            rate: NonZeroU32::new(rate.unwrap_or(USUAL_RATE)),
        })
    }
}
