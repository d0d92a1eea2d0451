//! The HTTP server: routes, health and shutdown.

mod accept;
mod access;
mod connections;
mod cors;
mod etags;
mod graphql;
mod idle;
mod json;
mod metrics;
mod pictures;
mod playground;
mod proxies;
mod rates;
mod refusal;
mod requests;
mod shares;
mod socket;
mod studbooks;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::middleware;
use axum::routing::get;
use ipnet::IpNet;
use tokio::net::TcpListener;
use tower_http::compression::predicate::{NotForContentType, SizeAbove};
use tower_http::compression::{CompressionLayer, CompressionLevel, Predicate};

pub use self::cors::{Origin, Origins};
pub use self::proxies::parse_network;
use self::rates::Rates;
use super::discord::SignIn;
use super::graphql::{Api, Memory};
use super::web;
use crate::app::{self, App, Turns};

/// How long requests that are under way may take to finish once a shutdown begins.
const DRAIN_TIME: Duration = Duration::from_secs(8);
const HEALTH_TIME: Duration = Duration::from_secs(3);
const LEAST_COMPRESSED_BYTES: u16 = 256;

pub struct Settings {
    /// A folder to serve GraphiQL from, in place of a CDN.
    pub playground_assets: Option<PathBuf>,
    pub cors_origins: Origins,
    pub trusted_proxies: Vec<IpNet>,
    /// Requests a minute; 0 is no limit.
    pub account_rate: u32,
    pub address_rate: u32,
    /// For all the users of one program together.
    pub delegation_rate: u32,
    /// How long a client may take for a request's head, or be silent.
    pub client_timeout: Duration,
    /// How long a connection is kept open between two requests.
    pub idle_timeout: Duration,
    /// The memory for all answers that are being worked out or sent.
    pub query_megabytes: usize,
    /// Whether everyone may see `/metrics`, and not only admins.
    pub public_metrics: bool,
    /// The routes of a bot, which checks its callers itself. Its users have accounts, so it ends the tokenless mode.
    pub bot: Option<Router>,
    pub discord_sign_in: Option<Arc<SignIn>>,
}

struct Shared {
    app: Arc<App>,
    api: Api,
    memory: Arc<Memory>,
    /// Whether the listening address is a loopback one.
    is_loopback: bool,
    settings: Settings,
    rates: Rates,
    load: requests::Load,
    sockets: Turns,
    metrics: metrics::Metrics,
}

impl Shared {
    /// Asked for each request, because another process may make the first token at any time.
    async fn is_tokenless(&self) -> app::Result<bool> {
        Ok(self.is_loopback && self.settings.bot.is_none() && !self.app.has_tokens().await?)
    }
}

pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
    signals: Signals,
}

impl Server {
    pub async fn bind(app: Arc<App>, address: &str, settings: Settings) -> io::Result<Self> {
        let listener = TcpListener::bind(address).await?;
        let is_loopback = listener.local_addr()?.ip().to_canonical().is_loopback();
        let rates = Rates::per_minute(settings.account_rate, settings.address_rate, settings.delegation_rate);
        let shared = Arc::new(Shared {
            app,
            api: Api::new(),
            memory: Memory::new(settings.query_megabytes),
            is_loopback,
            settings,
            rates,
            load: requests::Load::new(),
            sockets: socket::places(),
            metrics: metrics::Metrics::new(),
        });
        Ok(Self { listener, shared, signals: Signals::new()? })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    pub async fn is_tokenless(&self) -> app::Result<bool> {
        self.shared.is_tokenless().await
    }

    /// Serves until an interrupt or a SIGTERM, then lets the requests that are under way finish.
    pub async fn run(mut self) -> io::Result<()> {
        let sockets = middleware::from_fn_with_state(self.shared.clone(), socket::upgrade);
        let routes = Router::new()
            .route("/graphql", get(graphql::get).layer(sockets).post(graphql::post))
            .route("/metrics", get(metrics::get))
            .route("/pictures/{file}", get(pictures::get))
            .route("/stables/{stable}/animals", get(studbooks::get).put(studbooks::put))
            .merge(playground::routes())
            .merge(web::routes(self.shared.app.clone(), self.shared.settings.discord_sign_in.clone()))
            .layer(DefaultBodyLimit::max(graphql::MAX_BODY_BYTES))
            .layer(middleware::from_fn_with_state(self.shared.clone(), shares::enforce))
            .layer(middleware::from_fn_with_state(self.shared.clone(), access::identify))
            .layer(middleware::from_fn(refusal::explain_to_browsers))
            .layer(middleware::from_fn_with_state(self.shared.clone(), etags::revalidate))
            .route("/healthz", get(health))
            .merge(web::asset_routes())
            .with_state(self.shared.clone())
            .merge(self.shared.settings.bot.clone().unwrap_or_default())
            .layer(compression())
            .layer(self.shared.settings.cors_origins.layer())
            .layer(middleware::from_fn_with_state(self.shared.clone(), requests::observe));

        let (stop, stopped) = tokio::sync::watch::channel(false);
        let settings = &self.shared.settings;
        let timeouts =
            connections::Timeouts { patience: settings.client_timeout, idle: settings.idle_timeout };
        let serving = connections::serve(self.listener, routes, timeouts, &settings.trusted_proxies, stopped);
        let deadline = async {
            self.signals.next().await;
            tracing::info!("shutting down");
            stop.send_replace(true);
            tokio::time::sleep(DRAIN_TIME).await;
            tracing::warn!("gave up on the requests that were still under way");
        };
        tokio::select! {
            () = serving => Ok(()),
            () = deadline => Ok(()),
            () = self.shared.rates.keep_tidy() => Ok(()),
            () = self.shared.app.keep_watching() => Ok(()),
        }
    }
}

/// The fastest level saves nearly as much of JSON and HTML as the best. PNG, PDF and zip files are packed already.
fn compression() -> CompressionLayer<impl Predicate> {
    let [pdf, zip] = ["application/pdf", "application/zip"].map(NotForContentType::const_new);
    let is_worth_it = SizeAbove::new(LEAST_COMPRESSED_BYTES).and(NotForContentType::IMAGES).and(pdf).and(zip);
    CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(is_worth_it)
}

async fn health(State(shared): State<Arc<Shared>>) -> (StatusCode, String) {
    let trouble = match tokio::time::timeout(HEALTH_TIME, shared.app.check_health()).await {
        Ok(Ok(())) => return (StatusCode::OK, "ok\n".into()),
        Ok(Err(error)) => error.for_caller(),
        Err(_) => "the database does not answer".into(),
    };
    (StatusCode::SERVICE_UNAVAILABLE, trouble + "\n")
}

/// Registered before the server says that it is ready, so that no signal can come too early.
#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
