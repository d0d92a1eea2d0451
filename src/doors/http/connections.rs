//! Accepts connections, and keeps slow or many clients from holding the server.
//!
//! `axum::serve` has no timeouts and no limit on connections.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::StatusCode;
use axum::{BoxError, Router};
use futures_util::{FutureExt, StreamExt, stream};
use hyper::body::{Body as _, Incoming};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use ipnet::IpNet;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{Instant, timeout_at};

use super::idle::{Activity, Watched};
use super::rates::network_of;

/// Below the 1,024 files that a process may usually have open. Further clients wait to be accepted.
const MAX_CONNECTIONS: u32 = 900;
/// Loopback and trusted proxies stand for many clients, and have no such limit.
const MAX_CONNECTIONS_PER_ADDRESS: usize = 128;
/// Each second of a request's body must bring so much, after the client's usual time.
const MIN_BYTES_PER_SECOND: u32 = 16 << 10;

#[derive(Clone, Copy)]
pub struct Timeouts {
    /// How long a client may take for a request's head, or be silent in the middle of a request or an answer.
    pub patience: Duration,
    /// How long a connection is kept between two requests, unless its place is needed.
    pub idle: Duration,
}

/// What a connection holds for as long as it lives.
struct Place {
    among_all: OwnedSemaphorePermit,
    /// `None` for an address that has no limit.
    seat: Option<Seat>,
}

impl Place {
    /// Whether half of all connections, or of those of its address, are taken.
    fn is_crowded(&self) -> bool {
        self.among_all.semaphore().available_permits() < MAX_CONNECTIONS as usize / 2
            || self
                .seat
                .as_ref()
                .is_some_and(|seat| seat.count_of_address() > MAX_CONNECTIONS_PER_ADDRESS / 2)
    }
}

/// Counts a client's connection for as long as it lives.
struct Seat {
    taken: Arc<Mutex<HashMap<IpAddr, usize>>>,
    address: IpAddr,
}

impl Seat {
    fn take(taken: &Arc<Mutex<HashMap<IpAddr, usize>>>, address: IpAddr) -> Option<Self> {
        let mut counts = taken.lock().unwrap_or_else(PoisonError::into_inner);
        let count = counts.entry(address).or_default();
        if *count >= MAX_CONNECTIONS_PER_ADDRESS {
            return None;
        }
        *count += 1;
        Some(Self { taken: taken.clone(), address })
    }

    fn count_of_address(&self) -> usize {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner).get(&self.address).copied().unwrap_or(0)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut counts = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let others = counts.remove(&self.address).map(|count| count - 1).filter(|&count| count > 0);
        counts.extend(others.map(|count| (self.address, count)));
    }
}

/// A body that fails if it comes too slowly.
fn paced(body: Incoming, patience: Duration) -> Body {
    if body.is_end_stream() {
        return Body::empty();
    }
    let start = (Body::new(body).into_data_stream(), None);
    Body::from_stream(stream::try_unfold(start, move |(mut chunks, deadline)| async move {
        let deadline = deadline.unwrap_or_else(|| Instant::now() + patience);
        let chunk = timeout_at(deadline, chunks.next()).await.map_err(|_| "the body came too slowly")?;
        Ok::<_, BoxError>(chunk.transpose()?.map(|chunk| {
            // What was earned by a fast start does not buy a long silence.
            let earned = deadline + Duration::from_secs(chunk.len() as u64) / MIN_BYTES_PER_SECOND;
            (chunk, (chunks, Some(earned.min(Instant::now() + patience))))
        }))
    }))
}

async fn serve_one(
    stream: TcpStream,
    peer: SocketAddr,
    routes: Router,
    Timeouts { patience, idle }: Timeouts,
    place: Place,
    mut stop: watch::Receiver<bool>,
) {
    let _ = stream.set_nodelay(true);
    // Ends a connection whose client takes no more of an answer.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(
        &stream,
        patience.as_millis().try_into().unwrap_or(u32::MAX),
    );
    let routes = TowerToHyperService::new(routes);
    let activity = Activity::new();
    let service = service_fn(|mut request: Request<Incoming>| {
        let activity = activity.clone();
        activity.begin_request();
        request.extensions_mut().insert(ConnectInfo(peer));
        routes.call(request.map(|body| paced(body, patience))).inspect(move |response| {
            // A WebSocket stays in use, and has its own limits.
            if !response.as_ref().is_ok_and(|response| response.status() == StatusCode::SWITCHING_PROTOCOLS) {
                activity.end_request();
            }
        })
    });
    let stream = TokioIo::new(Watched::new(stream, activity.clone(), patience));
    let mut builder = http1::Builder::new();
    // This limit runs from the end of the last answer. The stream has the shorter one for the head itself.
    builder.timer(TokioTimer::new()).header_read_timeout(idle.max(patience));
    let connection = builder.serve_connection(stream, service).with_upgrades();
    tokio::pin!(connection);
    let place_is_needed = async {
        while !(activity.has_been_idle_for(patience) && place.is_crowded()) {
            tokio::time::sleep(patience / 4).await;
        }
    };
    tokio::select! {
        _ = &mut connection => return,
        _ = stop.changed() => {}
        () = place_is_needed => {}
    }
    connection.as_mut().graceful_shutdown();
    let _ = connection.await;
}

/// Serves until `stop` changes, and then until the requests that are under way have finished.
pub async fn serve(
    listener: TcpListener,
    routes: Router,
    timeouts: Timeouts,
    trusted: &[IpNet],
    stop: watch::Receiver<bool>,
) {
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
    let seats = Arc::default();
    let mut stopping = stop.clone();
    let accept = async {
        while let Ok(among_all) = room.clone().acquire_owned().await {
            let (stream, peer) = match listener.accept().await {
                Ok(accepted) => accepted,
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
            let address = peer.ip().to_canonical();
            let is_shared = address.is_loopback() || super::proxies::is_among(trusted, address);
            let seat = if is_shared { None } else { Seat::take(&seats, network_of(address)) };
            if is_shared || seat.is_some() {
                let place = Place { among_all, seat };
                tokio::spawn(serve_one(stream, peer, routes.clone(), timeouts, place, stop.clone()));
            }
        }
    };
    tokio::select! {
        () = accept => {}
        _ = stopping.changed() => {}
    }
    drop(listener);
    drop(room.acquire_many(MAX_CONNECTIONS).await);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_so_many_seats() {
        let taken = Arc::default();
        let [one, other] = [1, 2].map(|last| IpAddr::from([192, 0, 2, last]));
        let mut seats: Vec<_> = std::iter::from_fn(|| Seat::take(&taken, one)).take(1_000).collect();
        assert!(seats.len() == 128 && Seat::take(&taken, other).is_some());
        seats.pop();
        assert!(Seat::take(&taken, one).is_some());
        drop(seats);
        assert!(taken.lock().unwrap().is_empty());
    }
}
