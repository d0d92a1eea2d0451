//! The HTTP server: routes, health and shutdown.

mod access;
mod graphql;
mod pictures;
mod playground;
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
use axum::response::{Redirect, Response};
use axum::routing::get;
use tokio::net::TcpListener;

use crate::app::App;
use crate::graphql::Api;

/// How long requests that are under way may take to finish once a shutdown begins.
const DRAIN_TIME: Duration = Duration::from_secs(8);

struct Shared {
    app: Arc<App>,
    api: Api,
    /// Whether the listening address is a loopback one.
    is_loopback: bool,
    playground_assets: Option<PathBuf>,
}

pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
    signals: Signals,
}

impl Server {
    /// `playground_assets` is a folder to serve GraphiQL from, in place of a CDN.
    pub async fn bind(app: Arc<App>, address: &str, playground_assets: Option<PathBuf>) -> io::Result<Self> {
        let listener = TcpListener::bind(address).await?;
        let is_loopback = listener.local_addr()?.ip().to_canonical().is_loopback();
        let shared = Arc::new(Shared { app, api: Api::new(), is_loopback, playground_assets });
        Ok(Self { listener, shared, signals: Signals::new()? })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    pub fn is_loopback(&self) -> bool {
        self.shared.is_loopback
    }

    /// Serves until an interrupt or a SIGTERM, then lets the requests that are under way finish.
    pub async fn run(mut self) -> io::Result<()> {
        let routes = Router::new()
            .route("/", get(async || Redirect::temporary("/playground")))
            .route("/graphql", get(graphql::get).post(graphql::post))
            .route("/healthz", get(health))
            .route("/pictures/{file}", get(pictures::get))
            .route("/stables/{stable}/animals", get(studbooks::get).put(studbooks::put))
            .merge(playground::routes())
            .layer(DefaultBodyLimit::max(graphql::MAX_BODY_BYTES))
            .layer(middleware::from_fn_with_state(self.shared.clone(), access::identify))
            .layer(middleware::from_fn(finish))
            .with_state(self.shared);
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
