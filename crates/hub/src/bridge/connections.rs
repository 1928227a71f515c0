//! The connections that relays and simulations carry over the bus. To the gateway, each is like
//! any other.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, SelectAll};
use futures_util::{FutureExt, StreamExt};
use tokio::sync::{mpsc, watch};
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::wire::{Down, Mismatch, PROTOCOL, Run};
use tutela_runtime::Clock;
use tutela_runtime::nats::messages::{self, ToClient, ToHub, TokenHash};
use tutela_runtime::nats::{Connection, Inbox};

use super::announcer::Admitted;
use crate::Error;
use crate::gateway::GatewayHandle;
use crate::gateway::messages::{AgentRefused, Connect, Receive};

/// The most messages that wait for one connection.
const BACKLOG: usize = 64;
/// The most messages that are taken together.
const BATCH: usize = 1024;
/// A client that is silent this long loses its connections. What is sent to a frozen one piles up in the
/// server, which then slows the sender.
const SILENT_AFTER: Duration = Duration::from_secs(3);

/// A message for a client's connection, or its end. The client's id for it comes before the gateway's.
type Outgoing = (Run, ConnectionId, ConnectionId, Option<Down>);

/// A relay or a simulation on the bus.
struct Client {
    heard: Clock,
    /// The gateway's id for each of the client's.
    ids: HashMap<ConnectionId, ConnectionId>,
}

pub struct Connections {
    gateway: GatewayHandle,
    nats: Connection,
    admitted: watch::Receiver<Admitted>,
    clients: HashMap<Run, Client>,
    downs: SelectAll<BoxStream<'static, Outgoing>>,
}

impl Connections {
    pub fn new(
        gateway: GatewayHandle,
        nats: Connection,
        admitted: watch::Receiver<Admitted>,
    ) -> Self {
        Self { gateway, nats, admitted, clients: HashMap::new(), downs: SelectAll::new() }
    }

    /// Carries messages both ways until the hub stops.
    pub async fn carry(mut self, ups: Inbox<ToHub>) -> Result<(), Error> {
        let mut ups = ups.ready_chunks(BATCH);
        let mut ticks = tokio::time::interval(SILENT_AFTER / 3);
        loop {
            tokio::select! {
                Some(messages) = ups.next() => self.take(messages).await?,
                Some(first) = self.downs.next() => self.send(first).await,
                _ = ticks.tick() => self.drop_silent().await?,
            }
        }
    }

    async fn take(&mut self, messages: Vec<(Run, ToHub)>) -> Result<(), Error> {
        let heard = Clock::start();
        let mut taken = Vec::new();
        for (run, message) in messages {
            let is_new = !self.clients.contains_key(&run);
            let client = self.clients.entry(run).or_insert(Client { heard, ids: HashMap::new() });
            client.heard = heard;
            match message {
                ToHub::Open(id, token) if !client.ids.contains_key(&id) => {
                    self.open(run, id, token).await?;
                }
                ToHub::Up(id, up) => taken.extend(client.ids.get(&id).map(|&own| (own, Some(up)))),
                ToHub::Close(id) => taken.extend(client.ids.remove(&id).map(|own| (own, None))),
                ToHub::OtherVersion(protocol) if is_new => {
                    let mismatch = Mismatch(("relay or simulation", protocol), ("hub", PROTOCOL));
                    tracing::warn!("robots on the bus hear no lesson or pause: {mismatch}");
                }
                ToHub::Refused(address) => self.gateway.ask(AgentRefused(address)).await?,
                ToHub::Open(..) | ToHub::Alive | ToHub::OtherVersion(_) => {}
            }
        }
        self.gateway.ask(Receive(taken)).await
    }

    /// The token is looked up again, since the relay may have let it in for another hub.
    async fn open(
        &mut self,
        run: Run,
        id: ConnectionId,
        token: Option<TokenHash>,
    ) -> Result<(), Error> {
        let robot = token.map_or(Some(None), |token| self.admitted.borrow().get(&token).cloned());
        let Some(peer) = robot.map(|robot| robot.map_or(Peer::Owner, Peer::Robot)) else {
            self.nats.publish(&messages::to_client(run), &ToClient::Closed(id)).await;
            return Ok(());
        };
        let (sender, mut downs) = mpsc::channel(BACKLOG);
        let connection = self.gateway.ask(Connect(peer, sender)).await?;
        self.clients.get_mut(&run).map(|client| client.ids.insert(id, connection));
        let downs = stream::poll_fn(move |task| downs.poll_recv(task)).map(Some);
        let downs = downs.chain(stream::iter([None])).map(move |down| (run, id, connection, down));
        self.downs.push(downs.boxed());
        Ok(())
    }

    /// Sends all that is waiting. A lesson crosses the bus once for many of a client's connections.
    async fn send(&mut self, first: Outgoing) {
        let waiting = std::iter::from_fn(|| {
            // Unconstrained, since a task that has used up its turn finds every channel empty.
            tokio::task::unconstrained(self.downs.next()).now_or_never()?
        });
        let mut outgoing = BTreeMap::<Run, Vec<ToClient>>::new();
        for (run, id, connection, message) in std::iter::once(first).chain(waiting).take(BATCH) {
            let client = self.clients.get_mut(&run);
            let Some(client) = client.filter(|client| client.ids.get(&id) == Some(&connection))
            else {
                continue;
            };
            let queue = outgoing.entry(run).or_default();
            match (queue.last_mut(), message) {
                (Some(ToClient::Down(ids, Down::Log(last))), Some(Down::Log(batch)))
                    if Arc::ptr_eq(last, &batch) =>
                {
                    ids.push(id);
                }
                (_, Some(message)) => queue.push(ToClient::Down(vec![id], message)),
                (_, None) => {
                    client.ids.remove(&id);
                    queue.push(ToClient::Closed(id));
                }
            }
        }
        for (run, queue) in outgoing {
            for message in queue {
                self.nats.publish(&messages::to_client(run), &message).await;
            }
        }
    }

    async fn drop_silent(&mut self) -> Result<(), Error> {
        let silent = self.clients.extract_if(|_, client| client.heard.elapsed() > SILENT_AFTER);
        let ended = silent.flat_map(|(_, client)| client.ids.into_values());
        let ended = ended.map(|connection| (connection, None)).collect();
        self.gateway.ask(Receive(ended)).await
    }
}
