//! One process's connection to NATS, which never holds up its caller for long.

use std::collections::HashMap;
use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, ClientError, Event, ServerError};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tutela_core::wire::Run;

use super::parts::{Unfinished, cut};
use super::{Bus, BusError};
use crate::Clock;
use crate::bus::{decode, encode};

/// A server that misses three pings is left for another.
const PING_EVERY: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// How long room in the client's queue is waited for.
const QUEUE_PATIENCE: Duration = Duration::from_millis(200);
/// The most messages that wait on one subject. Newer ones are dropped.
const BACKLOG: usize = 16_384;
/// Small parts bound those queues, and let other messages pass a large one.
const MOST_PART_BYTES: usize = 64 << 10;
/// How often a lasting trouble is logged.
const REMIND_EVERY: Duration = Duration::from_secs(30);
/// How long after a forbidden subscription it is tried again.
const RETRY_REFUSED: Duration = Duration::from_secs(2);
const UNAUTHORIZED: &str = "authorization violation";

/// The messages on a subject, each with its sender.
pub type Inbox<T> = BoxStream<'static, (Run, T)>;

/// A connection to the bus, made again whenever it is lost. Any message may be lost meanwhile.
#[derive(Clone)]
pub struct Connection {
    client: Client,
    run: Run,
    sent: Arc<AtomicU64>,
}

impl Connection {
    /// Starts to connect, on this thread. `name` is what the servers' monitoring shows.
    pub async fn open(bus: &Bus, name: &str) -> Result<Self, BusError> {
        let (events, happened) = mpsc::channel(64);
        let options = (bus.options().name(name).no_echo())
            .retry_on_initial_connect()
            .reconnect_delay_callback(|tries| {
                Duration::from_millis(100) * tries.saturating_sub(1).min(5) as u32
            })
            .connection_timeout(CONNECT_TIMEOUT)
            .ping_interval(PING_EVERY)
            .subscription_capacity(BACKLOG)
            .event_callback(move |event| {
                events.try_send(event).ok();
                ready(())
            });
        let client = options.connect(&bus.servers).await;
        let client = client.map_err(|error| BusError(format!("the bus at {bus}: {error}")))?;
        tokio::spawn(watch(happened, client.clone(), bus.to_string()));
        Ok(Self { client, run: Run(uuid::Uuid::new_v4().as_u64_pair().1), sent: Arc::default() })
    }

    /// Names this process on the bus.
    pub fn run(&self) -> Run {
        self.run
    }

    /// Whether a server answers.
    pub fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Sends a message of any size. Without a server it is dropped, as it would only arrive stale.
    pub async fn publish(&self, subject: &str, message: &impl Serialize) {
        let (whole, number) = (encode(message), self.sent.fetch_add(1, Ordering::Relaxed));
        let limit = self.client.max_payload().min(MOST_PART_BYTES);
        for part in cut(self.run, number, &whole, limit) {
            let publish = self.client.publish(subject.to_owned(), part.into());
            if !self.is_up() || !matches!(timeout(QUEUE_PATIENCE, publish).await, Ok(Ok(()))) {
                return;
            }
        }
    }

    /// Listens on a subject, across reconnections, unless the client's queue is stuck.
    pub async fn subscribe<T>(&self, subject: &str) -> Option<Inbox<T>>
    where
        T: DeserializeOwned + Send + 'static,
    {
        let subscribe = self.client.subscribe(subject.to_owned());
        let parts = timeout(QUEUE_PATIENCE, subscribe).await.ok()?.ok()?;
        let clock = Clock::start();
        let mut unfinished = Unfinished::default();
        let messages = parts.filter_map(move |part| {
            let whole = unfinished.add(&part.payload, clock.now());
            ready(whole.and_then(|(sender, whole)| Some((sender, decode(&whole).ok()?))))
        });
        Some(messages.boxed())
    }

    /// Listens on a subject from the start, when the client's queue is still empty.
    pub async fn inbox<T>(&self, subject: &str) -> Result<Inbox<T>, BusError>
    where
        T: DeserializeOwned + Send + 'static,
    {
        let inbox = self.subscribe(subject).await;
        inbox.ok_or_else(|| BusError(format!("cannot subscribe to {subject}")))
    }

    /// Gives what was published a moment to leave the process.
    pub async fn flush(&self) {
        timeout(QUEUE_PATIENCE, self.client.flush()).await.ok();
    }
}

/// Why no connection came about, from the few words that the client gives.
fn explain(cause: String) -> (&'static str, String) {
    match cause.as_str() {
        UNAUTHORIZED => ("refused by the bus", "the credentials are wrong or missing".into()),
        "IO error" => ("cannot reach the bus", "no NATS server answers there".into()),
        _ => ("cannot reach the bus", cause),
    }
}

/// Says how the connection is doing. A refusal shows only as an event.
async fn watch(mut events: mpsc::Receiver<Event>, client: Client, bus: String) {
    let mut said = HashMap::<&str, Clock>::new();
    let mut is_retrying = false;
    while let Some(event) = events.recv().await {
        let (trouble, cause) = match event {
            Event::Connected | Event::Disconnected if is_retrying => {
                is_retrying = event == Event::Disconnected;
                continue;
            }
            Event::Connected => {
                said.clear();
                tracing::info!("connected to the bus at {bus}");
                continue;
            }
            Event::Disconnected => ("lost the bus", "its server has gone".into()),
            Event::ClientError(ClientError::Other(cause)) => explain(cause),
            Event::ServerError(ServerError::AuthorizationViolation) => explain(UNAUTHORIZED.into()),
            Event::ServerError(ServerError::Other(cause)) => ("refused by the bus", cause),
            Event::SlowConsumer(_) => ("behind the bus", "some messages were dropped".into()),
            _ => continue,
        };
        if said.get(trouble).is_none_or(|at| at.elapsed() > REMIND_EVERY) {
            said.insert(trouble, Clock::start());
            tracing::warn!("{trouble} at {bus}: {cause}; trying again");
        }
        // A server forgets a subscription that it refused. A new connection asks for it again.
        if cause.starts_with("Permissions Violation for Subscription") && !is_retrying {
            is_retrying = true;
            tokio::time::sleep(RETRY_REFUSED).await;
            client.force_reconnect().await.ok();
        }
    }
}
