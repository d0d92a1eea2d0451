//! The Discord bot.
//!
//! Two transports, [`endpoint`] and [`gateway`], hand each interaction to [`Bot::receive`]. That gives the
//! first response without waiting for any write, and the [`Job`] that works out and sends the real answer.

mod announcements;
mod answer;
mod arguments;
mod attachments;
mod autocomplete;
mod buttons;
mod catalog;
mod commands;
mod endpoint;
mod gateway;
mod interaction;
mod job;
mod labels;
mod markdown;
mod registration;
mod reply;
mod rest;
mod settings;
mod sign_in;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use twilight_model::channel::message::MessageFlags;
use twilight_model::http::interaction::InteractionResponseType as Response;

use self::answer::{Answer, Message, to_json};
use self::buttons::Button;
use self::interaction::Interaction;
use self::job::{Job, Target, Task};
pub use self::registration::{register, unregister};
use self::rest::Rest;
use self::settings::Settings;
pub use self::sign_in::SignIn;
use crate::app::App;

/// How many answers may be under way at once.
const MAX_JOBS: u32 = 256;
/// How long those may take to finish once the server has stopped.
const DRAIN_TIME: Duration = Duration::from_secs(5);

pub struct Bot {
    app: Arc<App>,
    settings: Settings,
    rest: Rest,
    /// By user. `None` is no limit.
    rates: Option<DefaultKeyedRateLimiter<u64>>,
    jobs: Arc<Semaphore>,
    /// What has happened before this is not announced.
    started_at: Timestamp,
}

/// A first response that ends an interaction, and that only its user sees.
fn refusal(reason: &str) -> Value {
    let message = Message { flags: Some(MessageFlags::EPHEMERAL), ..Answer::failure([reason]).message(0) };
    json!({ "type": Response::ChannelMessageWithSource, "data": to_json(&message) })
}

impl Bot {
    /// `None` if no variable turns the bot on.
    pub fn from_environment(app: &Arc<App>) -> Result<Option<Arc<Self>>, String> {
        if !Settings::is_bot_on() {
            return Ok(None);
        }
        let settings = Settings::from_environment()?;
        Ok(Some(Arc::new(Self {
            app: app.clone(),
            rest: Rest::new(&settings)?,
            rates: settings.rate.map(|rate| RateLimiter::keyed(Quota::per_minute(rate))),
            jobs: Arc::new(Semaphore::new(MAX_JOBS as usize)),
            started_at: Timestamp::now(),
            settings,
        })))
    }

    /// Empty for a bot that uses the gateway.
    pub fn routes(self: &Arc<Self>) -> Router {
        self.settings.public_key.map_or_else(Router::new, |key| endpoint::routes(self.clone(), key))
    }

    /// Tells the operator which transport is in use.
    pub fn describe(&self, address: SocketAddr) -> String {
        match self.settings.public_key {
            Some(_) => format!("Discord must reach http://{address}{} through a public URL", endpoint::PATH),
            None => "connecting to the gateway, which needs no public URL".into(),
        }
    }

    /// Runs until `server` ends, then lets the answers that are under way finish.
    pub async fn run_beside<T>(self: Arc<Self>, server: impl Future<Output = T>) -> T {
        let mut background = tokio::task::JoinSet::new();
        background.spawn(self.clone().keep_tidy());
        if let Some(channel) = self.settings.channel {
            background.spawn(self.clone().keep_announcing(channel));
        }
        if let (None, Some(token)) = (self.settings.public_key, &self.settings.token) {
            background.spawn(gateway::run(self.clone(), token.clone()));
        }
        let outcome = server.await;
        background.shutdown().await;
        if tokio::time::timeout(DRAIN_TIME, self.jobs.acquire_many(MAX_JOBS)).await.is_err() {
            tracing::warn!("gave up on the Discord answers that were still under way");
        }
        outcome
    }

    /// Keeps forgetting the users who have all of their allowance again.
    async fn keep_tidy(self: Arc<Self>) {
        while let Some(rates) = &self.rates {
            tokio::time::sleep(Duration::from_secs(60)).await;
            rates.retain_recent();
            rates.shrink_to_fit();
        }
    }

    /// The first response, which is due in three seconds, and the work that it promises.
    async fn receive(self: &Arc<Self>, interaction: Interaction) -> (Value, Option<Job>) {
        if interaction.is_autocomplete() {
            let choices = autocomplete::choices(&self.app, &interaction).await;
            let kind = Response::ApplicationCommandAutocompleteResult;
            return (json!({ "type": kind, "data": { "choices": choices } }), None);
        }
        match self.accept(interaction) {
            Ok(job) => (json!(job.target.deferral()), Some(job)),
            Err(reason) => (refusal(&reason), None),
        }
    }

    fn accept(self: &Arc<Self>, interaction: Interaction) -> Result<Job, String> {
        let user = interaction.user().ok_or("Discord did not say who you are")?;
        if let Some(rates) = &self.rates
            && let Err(until) = rates.check_key(&user)
        {
            let seconds = until.wait_time_from(rates.clock().now()).as_secs() + 1;
            return Err(format!("you are going too fast; try again in {seconds} s"));
        }
        let (task, target) = match &interaction.data.custom_id {
            None => {
                let arguments = arguments::Arguments::checked(&interaction)?;
                let is_private = arguments.command.is_private || arguments.flag("private");
                (Task::Command(arguments), Target::NewMessage { is_private })
            }
            Some(id) => {
                let button =
                    Button::parse(id).ok_or("this button no longer works; give the command again")?;
                let target = if button.owner != user && button.writes() {
                    return Err("only the member who asked can press this; give the command yourself".into());
                } else if button.owner == user || interaction.is_on_private_message() {
                    Target::SameMessage
                } else {
                    // An onlooker pages through a copy, and leaves the asker's page alone.
                    Target::NewMessage { is_private: true }
                };
                (Task::Press(button.action), target)
            }
        };
        let turn = self.jobs.clone().try_acquire_owned().map_err(|_| "the bot is busy; try again shortly")?;
        Ok(Job { bot: self.clone(), interaction, user, task, target, _turn: turn })
    }
}
