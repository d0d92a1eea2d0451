//! The HTTP server: routes, health and shutdown.

mod access;
mod cors;
mod graphql;
mod pictures;
mod playground;
mod proxies;
mod rates;
mod refusal;
mod studbooks;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
use ipnet::IpNet;
use tokio::net::TcpListener;

pub use self::cors::{Origin, Origins};
pub use self::proxies::parse_network;
use self::rates::Rates;
use crate::app::{self, App};
use crate::graphql::Api;
use crate::web;

/// How long requests that are under way may take to finish once a shutdown begins.
const DRAIN_TIME: Duration = Duration::from_secs(8);

pub struct Settings {
    /// A folder to serve GraphiQL from, in place of a CDN.
    pub playground_assets: Option<PathBuf>,
    pub cors_origins: Origins,
    pub trusted_proxies: Vec<IpNet>,
    /// Requests a minute; 0 is no limit.
    pub account_rate: u32,
    pub address_rate: u32,
    /// The routes of a bot, which checks its callers itself. Its users have accounts, so it ends the tokenless mode.
    pub bot: Option<Router>,
}

struct Shared {
    app: Arc<App>,
    api: Api,
    /// Whether the listening address is a loopback one.
    is_loopback: bool,
    settings: Settings,
    rates: Rates,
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
        let rates = Rates::per_minute(settings.account_rate, settings.address_rate);
        let shared = Arc::new(Shared { app, api: Api::new(), is_loopback, settings, rates });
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
        let routes = Router::new()
            .route("/graphql", get(graphql::get).post(graphql::post))
            .route("/pictures/{file}", get(pictures::get))
            .route("/stables/{stable}/animals", get(studbooks::get).put(studbooks::put))
            .merge(playground::routes())
            .merge(web::routes(self.shared.app.clone()))
            .layer(DefaultBodyLimit::max(graphql::MAX_BODY_BYTES))
            .layer(middleware::from_fn_with_state(self.shared.clone(), access::identify))
            .layer(middleware::from_fn(refusal::explain_to_browsers))
            .route("/healthz", get(health))
            .merge(web::asset_routes())
            .with_state(self.shared.clone())
            .merge(self.shared.settings.bot.clone().unwrap_or_default())
            .layer(self.shared.settings.cors_origins.layer())
            .layer(middleware::from_fn(finish))
            .into_make_service_with_connect_info::<SocketAddr>();
        let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
        let listener =
            axum::serve::ListenerExt::tap_io(self.listener, |stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, routes).with_graceful_shutdown(async { drop(stopped.await) });
        let deadline = async {
            self.signals.next().await;
            tracing::info!("shutting down");
            drop(stop);
            tokio::time::sleep(DRAIN_TIME).await;
            tracing::warn!("gave up on the requests that were still under way");
        };
        tokio::select! {
            result = serving => result,
            () = deadline => Ok(()),
            () = self.shared.rates.keep_tidy() => Ok(()),
        }
    }
}

async fn health(State(shared): State<Arc<Shared>>) -> (StatusCode, &'static str) {
    match tokio::time::timeout(Duration::from_secs(5), shared.app.check_health()).await {
        Ok(Ok(())) => return (StatusCode::OK, "ok\n"),
        Ok(Err(error)) => tracing::error!("health check: {error}"),
        Err(_) => tracing::error!("health check: the database did not answer in time"),
    }
    (StatusCode::SERVICE_UNAVAILABLE, "the database does not answer\n")
}

/// Logs each request, without its query string, which may hold a user's data.
async fn finish(request: Request, next: Next) -> Response {
    let (method, path, started) = (request.method().clone(), request.uri().path().to_owned(), Instant::now());
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if path != "/healthz" {
        tracing::info!(%method, path, status = response.status().as_u16(), elapsed = ?started.elapsed());
    }
    response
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
