//! `broodbook serve`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use ipnet::IpNet;

use super::sync::Following;
use super::{Database, Failure, Outcome, note, print};
use crate::app::limits::Quota;
use crate::app::{App, Caller};
use crate::doors::discord::{Bot, SignIn};
use crate::doors::graphql::DEFAULT_QUERY_MEGABYTES;
use crate::doors::http::{Origin, Origins, Server, Settings, parse_network};

#[derive(Parser)]
pub struct Serve {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, env = "BROODBOOK_LISTEN", default_value = "127.0.0.1:8080", value_name = "HOST:PORT")]
    listen: String,
    /// A node_modules folder to serve GraphiQL from, in place of a CDN
    #[arg(long, env = "BROODBOOK_PLAYGROUND_ASSETS", value_name = "FOLDER")]
    playground_assets: Option<PathBuf>,
    /// A site whose pages may call the API, or * for all; repeat it for several
    #[arg(
        long = "cors-origin",
        env = "BROODBOOK_CORS_ORIGINS",
        value_delimiter = ',',
        value_name = "ORIGIN"
    )]
    cors_origins: Vec<Origin>,
    /// A proxy whose X-Forwarded-For is believed, as an address or a network; repeat it for several
    #[arg(
        long = "trusted-proxy",
        env = "BROODBOOK_TRUSTED_PROXIES",
        value_delimiter = ',',
        value_name = "NETWORK"
    )]
    #[arg(value_parser = parse_network)]
    trusted_proxies: Vec<IpNet>,
    /// How many requests an account may make in a minute; 0 is no limit
    #[arg(long, env = "BROODBOOK_ACCOUNT_RATE", default_value_t = 6_000, value_name = "N")]
    account_rate: u32,
    /// How many requests without a token an address may make in a minute; 0 is no limit
    #[arg(long, env = "BROODBOOK_ADDRESS_RATE", default_value_t = 1_200, value_name = "N")]
    address_rate: u32,
    /// How many requests all users of a delegating token's account may make in a minute; 0 is no limit
    #[arg(long, env = "BROODBOOK_DELEGATION_RATE", default_value_t = 60_000, value_name = "N")]
    delegation_rate: u32,
    /// Let anyone become a member, without an invitation
    #[arg(long, env = "BROODBOOK_OPEN_SIGN_UP")]
    open_sign_up: bool,
    /// How many may sign up so from one address in an hour
    #[arg(long, env = "BROODBOOK_SIGN_UP_RATE", default_value = "5", value_name = "N")]
    sign_up_rate: NonZeroU32,
    /// How many stables a member may have; 0 is no limit
    #[arg(long, env = "BROODBOOK_MEMBER_STABLES", default_value_t = 100, value_name = "N")]
    member_stables: usize,
    /// How many animals a member may have in all; 0 is no limit
    #[arg(long, env = "BROODBOOK_MEMBER_ANIMALS", default_value_t = 250_000, value_name = "N")]
    member_animals: usize,
    /// How long a client may take for a request's head, or be silent
    #[arg(long, env = "BROODBOOK_CLIENT_TIMEOUT", default_value_t = 30, value_name = "SECONDS")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    client_timeout: u64,
    /// How long a connection is kept open between two requests; make it longer than your load balancer's
    #[arg(long, env = "BROODBOOK_IDLE_TIMEOUT", default_value_t = 620, value_name = "SECONDS")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    idle_timeout: u64,
    /// About how much memory all answers together may take, while they are worked out and sent
    #[arg(long, env = "BROODBOOK_QUERY_MEMORY", default_value_t = DEFAULT_QUERY_MEGABYTES, value_name = "MIB")]
    query_memory: usize,
    /// Show /metrics to everyone, and not only to admins
    #[arg(long, env = "BROODBOOK_PUBLIC_METRICS")]
    public_metrics: bool,
    #[command(flatten)]
    following: Following,
}

const FIRST_TOKEN: &str = "broodbook token create --name NAME --role admin";

/// What the operator should know about who has access.
async fn access_notice(app: &App, server: &Server) -> Result<String, Failure> {
    Ok(if server.is_tokenless().await? {
        format!(
            "There is no token, so every caller on this machine has full access. A proxy can pass for such a caller, \
             so make a token before you put one in front:\n  {FIRST_TOKEN}"
        )
    } else if app.has_tokens().await? {
        "Callers without a token can only read.".into()
    } else {
        format!(
            "Callers without a token can only read, and there is none yet. Make the first, on the same \
             database:\n  {FIRST_TOKEN}"
        )
    })
}

impl Serve {
    pub(super) async fn run(self, database: Database) -> Outcome {
        // The allocator's huge pages speed a short command up, but swell a server's memory.
        #[cfg(target_os = "linux")]
        let _ = rustix::thread::disable_transparent_huge_pages(true);
        let url = database.url()?;
        let follow = self.following.into_follow()?;
        let settings = Settings {
            playground_assets: self.playground_assets,
            cors_origins: Origins(self.cors_origins),
            trusted_proxies: self.trusted_proxies,
            account_rate: self.account_rate,
            address_rate: self.address_rate,
            delegation_rate: self.delegation_rate,
            client_timeout: std::time::Duration::from_secs(self.client_timeout),
            idle_timeout: std::time::Duration::from_secs(self.idle_timeout),
            query_megabytes: self.query_memory,
            public_metrics: self.public_metrics,
            bot: None,
            discord_sign_in: SignIn::from_environment()?,
        };
        let work = async |app: &std::sync::Arc<_>| {
            let bot = Bot::from_environment(app)?;
            let settings = Settings { bot: bot.as_ref().map(Bot::routes), ..settings };
            let server = Server::bind(std::sync::Arc::clone(app), &self.listen, settings).await;
            let server = server.map_err(|error| {
                format!(
                    "cannot listen on {}: {error}; choose another address with serve --listen",
                    self.listen
                )
            })?;
            let address = server.address()?;
            let notice = access_notice(app, &server).await?;
            note(format_args!(
                "pages: http://{address}/\nplayground: http://{address}/playground\ndatabase: {url}\n{notice}"
            ));
            bot.iter().for_each(|bot| note(format_args!("discord: {}", bot.describe(address))));
            print(format!("listening on http://{address}\n"))?;
            let follower = follow.map(|follow| tokio::spawn(follow.run(app.session(Caller::Local))));
            match bot {
                Some(bot) => bot.run_beside(server.run()).await?,
                None => server.run().await?,
            }
            follower.inspect(|task| task.abort());
            Ok(ExitCode::SUCCESS)
        };
        let [stables, animals] =
            [self.member_stables, self.member_animals].map(|most| (most > 0).then_some(most));
        database
            .with_quota(
                Quota { stables, animals, sign_ups: self.open_sign_up.then_some(self.sign_up_rate) },
                work,
            )
            .await
    }
}
