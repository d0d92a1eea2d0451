//! A Discord on loopback: its REST API, its file server and its gateway. A test fails if the bot breaks a rule.

mod gateway;
pub mod oauth;
mod rest;
pub mod rules;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

pub use self::gateway::Order;

pub const APPLICATION: &str = "900000000000000001";
pub const GUILD_WITHOUT_THE_BOT: &str = "701";
pub const BOT_TOKEN: &str = "mock.bot-token.s3cret";
/// Only so that a test that would hang fails.
const PATIENCE: Duration = Duration::from_secs(180);

/// What the next request gets in place of its answer.
#[derive(Debug, Clone, Copy)]
pub enum Fault {
    Status(u16),
    /// A 429, with the seconds to wait.
    RateLimit(f64),
    GlobalLimit(f64),
    /// A 404 that empties the bucket, with the seconds until it is full again.
    LastOfBucket(f64),
}

#[derive(Debug, Clone, Default)]
pub struct Message {
    pub body: Value,
    pub file: Option<(String, Vec<u8>)>,
    pub is_private: bool,
}

/// One interaction, and what the bot has done about it.
pub struct Exchange {
    pub payload: Value,
    pub response: Option<Value>,
    /// The position of the message that is its `@original`.
    pub original: Option<usize>,
    /// The positions of the messages that it wrote, once for each write.
    pub written: Vec<usize>,
}

#[derive(Default)]
pub struct World {
    pub commands: Value,
    /// By token.
    pub exchanges: HashMap<String, Exchange>,
    pub messages: Vec<Message>,
    /// One that is `None` is not handed over until it is filled in.
    pub files: HashMap<String, Option<Vec<u8>>>,
    pub faults: VecDeque<Fault>,
    /// Each as `METHOD path status`.
    pub requests: Vec<String>,
    /// What the bot sent over the gateway.
    pub frames: Vec<Value>,
    pub violations: Vec<String>,
    not_before: Option<Instant>,
}

#[derive(Default)]
pub struct Shared {
    world: Mutex<World>,
    changed: Condvar,
    gateway_url: String,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    #[track_caller]
    pub fn wait_for<T>(&self, found: impl Fn(&World) -> Option<T>) -> T {
        let is_waiting = |world: &mut World| world.violations.is_empty() && found(world).is_none();
        let (world, _) = self.changed.wait_timeout_while(self.lock(), PATIENCE, is_waiting).unwrap();
        assert_eq!(world.violations, [""; 0]);
        found(&world).unwrap_or_else(|| panic!("it never happened; the requests were {:?}", world.requests))
    }
}

impl World {
    /// Takes an interaction's first response. `false` if it has had one.
    pub fn acknowledge(&mut self, token: &str, response: Value) -> bool {
        let exchange = self.exchanges.get_mut(token).unwrap();
        self.violations.extend(rules::response(exchange.payload["type"].as_u64().unwrap(), &response).err());
        if exchange.response.is_some() {
            return false;
        }
        if let kind @ (4 | 5) = response["type"].as_u64().unwrap_or(0) {
            let (data, position) = (&response["data"], self.messages.len());
            self.messages.push(Message { body: data.clone(), file: None, is_private: data["flags"] == 64 });
            exchange.original = Some(position);
            exchange.written.extend((kind == 4).then_some(position));
        }
        exchange.response = Some(response);
        true
    }
}

pub struct Discord {
    pub url: String,
    pub gateway: UnboundedSender<Order>,
    shared: Arc<Shared>,
    _runtime: Runtime,
}

impl std::ops::Deref for Discord {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.shared
    }
}

impl Discord {
    pub fn start() -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let [api, sockets] = [(); 2].map(|()| runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap());
        let url = format!("http://{}", api.local_addr().unwrap());
        let shared = Arc::new(Shared {
            gateway_url: format!("ws://{}", sockets.local_addr().unwrap()),
            ..Shared::default()
        });
        let (gateway, orders) = unbounded_channel();
        runtime.spawn(axum::serve(api, rest::routes(shared.clone())).into_future());
        runtime.spawn(gateway::serve(sockets, shared.clone(), orders));
        Self { url, gateway, shared, _runtime: runtime }
    }

    pub fn fail_with(&self, faults: impl IntoIterator<Item = Fault>) {
        self.change(|world| {
            world.requests.clear();
            world.faults.extend(faults);
        });
    }
}

impl Drop for Discord {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.lock().violations, [""; 0]);
        }
    }
}
