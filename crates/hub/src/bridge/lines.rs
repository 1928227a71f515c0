//! Members' lines. The gateway takes each for a line like any other.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, SelectAll};
use futures_util::{FutureExt, StreamExt};
use tokio::sync::{mpsc, watch};
use tutela_core::gateway::{ConnectionId, Peer};
use tutela_core::wire::{Down, Mismatch, PROTOCOL, Run};
use tutela_runtime::Clock;
use tutela_runtime::nats::messages::{self, ToClient, ToHub, TokenHash};
use tutela_runtime::nats::{Connection, Inbox};

use super::beacon::Admitted;
use crate::{Error, Hub};

/// The most messages that wait for one line.
const BACKLOG: usize = 64;
/// The most messages that are taken together.
const BATCH: usize = 1024;
/// A member that is silent this long loses its lines. What is sent to a frozen one piles up in the
/// server, which then slows the sender.
const SILENT_AFTER: Duration = Duration::from_secs(3);

/// A message for a member's line, or its end. The member's id for it comes before the gateway's.
type Outgoing = (Run, ConnectionId, ConnectionId, Option<Down>);

struct Member {
    heard: Clock,
    /// The gateway's id for each of the member's.
    lines: HashMap<ConnectionId, ConnectionId>,
}

pub struct Connections {
    hub: Hub,
    connection: Connection,
    admitted: watch::Receiver<Admitted>,
    members: HashMap<Run, Member>,
    downs: SelectAll<BoxStream<'static, Outgoing>>,
}

impl Connections {
    pub fn new(hub: Hub, connection: Connection, admitted: watch::Receiver<Admitted>) -> Self {
        Self { hub, connection, admitted, members: HashMap::new(), downs: SelectAll::new() }
    }

    /// Carries messages both ways until the hub stops.
    pub async fn carry(mut self, ups: Inbox<ToHub>) -> Result<(), Error> {
        let (mut ups, mut ticks) =
            (ups.ready_chunks(BATCH), tokio::time::interval(SILENT_AFTER / 3));
        loop {
            tokio::select! {
                Some(messages) = ups.next() => self.take(messages).await?,
                Some(first) = self.downs.next() => self.send(first).await,
                _ = ticks.tick() => self.drop_silent().await?,
            }
        }
    }

    async fn take(&mut self, messages: Vec<(Run, ToHub)>) -> Result<(), Error> {
        let (heard, mut taken) = (Clock::start(), Vec::new());
        let mut refused = Vec::new();
        for (run, message) in messages {
            let is_new = !self.members.contains_key(&run);
            let member = self.members.entry(run).or_insert(Member { heard, lines: HashMap::new() });
            member.heard = heard;
            match message {
                ToHub::Open(id, token) if !member.lines.contains_key(&id) => {
                    self.open(run, id, token).await?;
                }
                ToHub::Up(id, up) => taken.extend(member.lines.get(&id).map(|&it| (it, Some(up)))),
                ToHub::Close(id) => taken.extend(member.lines.remove(&id).map(|it| (it, None))),
                ToHub::OtherVersion(protocol) if is_new => {
                    let mismatch = Mismatch(("relay or simulation", protocol), ("hub", PROTOCOL));
                    tracing::warn!("robots on the bus hear no lesson or pause: {mismatch}");
                }
                ToHub::Refused(address) => refused.push(address),
                ToHub::Open(..) | ToHub::Alive | ToHub::OtherVersion(_) => {}
            }
        }
        let received = self.hub.with(|gateway| {
            for address in refused {
                gateway.refused_agents.note(address, gateway.now());
            }
            for (line, message) in taken {
                match message {
                    Some(message) => gateway.receive(line, message),
                    None => gateway.close(line),
                }
            }
        });
        received.await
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
            self.connection.publish(&messages::to_client(run), &ToClient::Closed(id)).await;
            return Ok(());
        };
        let (sender, mut downs) = mpsc::channel(BACKLOG);
        let line = self.hub.with(|gateway| gateway.open(peer, sender)).await?;
        self.members.get_mut(&run).map(|member| member.lines.insert(id, line));
        let downs = stream::poll_fn(move |task| downs.poll_recv(task)).map(Some);
        let downs = downs.chain(stream::iter([None])).map(move |down| (run, id, line, down));
        self.downs.push(downs.boxed());
        Ok(())
    }

    /// Sends all that is waiting. A lesson crosses the bus once for many of a member's lines.
    async fn send(&mut self, first: Outgoing) {
        let waiting = std::iter::from_fn(|| {
            // Unconstrained, since a task that has used up its turn finds every channel empty.
            tokio::task::unconstrained(self.downs.next()).now_or_never()?
        });
        let mut outgoing = BTreeMap::<Run, Vec<ToClient>>::new();
        for (run, id, line, message) in std::iter::once(first).chain(waiting).take(BATCH) {
            let member = self.members.get_mut(&run);
            let Some(member) = member.filter(|it| it.lines.get(&id) == Some(&line)) else {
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
                    member.lines.remove(&id);
                    queue.push(ToClient::Closed(id));
                }
            }
        }
        for (run, queue) in outgoing {
            for message in queue {
                self.connection.publish(&messages::to_client(run), &message).await;
            }
        }
    }

    async fn drop_silent(&mut self) -> Result<(), Error> {
        let silent = self.members.extract_if(|_, member| member.heard.elapsed() > SILENT_AFTER);
        let lines: Vec<_> = silent.flat_map(|(_, member)| member.lines.into_values()).collect();
        self.hub.with(|gateway| lines.into_iter().for_each(|line| gateway.close(line))).await
    }
}
