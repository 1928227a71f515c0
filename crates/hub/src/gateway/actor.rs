//! The `TeacherGateway` actor: a clock and some channels around the core's [`Gateway`].

use std::collections::{BTreeMap, HashMap, HashSet};
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{self, Poll};
use std::time::Duration;

use actix::{Actor, ActorFuture, AsyncContext, Context, Handler, Message, MessageResult};
use bytestring::ByteString;
use tokio::sync::{mpsc, oneshot};
use tutela_core::gateway::{Found, Gateway, Output};
use tutela_core::log::Batch;
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::wire::{Down, ToMonitor, Up};
use tutela_core::{Moment, Name};
use tutela_runtime::{Clock, bus};

use crate::fleet_file::FleetFile;
use crate::refused_agents::RefusedAgents;

const TICK: Duration = Duration::from_millis(50);

/// A message to the gateway. Handling it must be quick, because a pause may be next.
pub trait Request: Send + 'static {
    type Reply: Send + 'static;

    fn handle(self, actor: &mut TeacherGateway, now: Moment) -> Self::Reply;
}

/// A host's message for the monitor, and the way back.
#[derive(Message)]
#[rtype(result = "()")]
pub struct ForMonitor {
    pub connection: ConnectionId,
    pub peer: Peer,
    pub sender: mpsc::WeakSender<Down>,
    pub message: ToMonitor,
}

pub struct TeacherGateway {
    pub gateway: Gateway,
    /// Why the last write failed, until one succeeds.
    pub store_error: Option<String>,
    /// The robots, and as `None` the fleet, for which a pause was asked after the last resume.
    pub last_asked_to_pause: HashSet<Option<Name>>,
    pub(super) refused_agents: RefusedAgents,
    /// The connections of hosts in this process.
    pub(super) locals: BTreeMap<ConnectionId, mpsc::Receiver<Up>>,
    pub(super) queries: HashMap<u64, oneshot::Sender<Found>>,
    pub(super) snapshot: Option<(Moment, ByteString)>,
    senders: HashMap<ConnectionId, mpsc::Sender<Down>>,
    /// The last reply to each socket's fetch. It lives until it has been sent.
    fetched: HashMap<ConnectionId, Weak<Batch>>,
    monitor: mpsc::Sender<ForMonitor>,
    fleet_file: FleetFile,
    clock: Clock,
}

impl TeacherGateway {
    pub fn new(gateway: Gateway, monitor: mpsc::Sender<ForMonitor>, fleet_file: FleetFile) -> Self {
        Self {
            gateway,
            store_error: None,
            last_asked_to_pause: HashSet::new(),
            refused_agents: RefusedAgents::default(),
            locals: BTreeMap::new(),
            queries: HashMap::new(),
            snapshot: None,
            senders: HashMap::new(),
            fetched: HashMap::new(),
            monitor,
            fleet_file,
            clock: Clock::start(),
        }
    }

    pub(super) fn open(
        &mut self,
        peer: Peer,
        sender: mpsc::Sender<Down>,
        now: Moment,
    ) -> ConnectionId {
        let connection = self.gateway.open(peer, now);
        self.senders.insert(connection, sender);
        connection
    }

    /// Takes a message from a socket. A peer gets one stretch of the log at a time, so one that
    /// does not read cannot have them pile up.
    pub(super) fn receive(&mut self, from: ConnectionId, message: Up, now: Moment) {
        let is_fetch = matches!(message, Up::Fetch(_));
        if is_fetch && self.fetched.get(&from).is_some_and(|unsent| unsent.strong_count() > 0) {
            return;
        }
        self.gateway.receive(from, message, now);
        let outputs = self.gateway.take_outputs();
        if is_fetch
            && let Some(Output::Send(to, Down::Log(batch))) = outputs.last()
            && *to == from
        {
            self.fetched.insert(from, Arc::downgrade(batch));
        }
        self.dispatch(outputs);
    }

    pub(super) fn close(&mut self, connection: ConnectionId) {
        self.gateway.close(connection);
        self.senders.remove(&connection);
        self.fetched.remove(&connection);
        self.locals.remove(&connection);
    }

    /// Takes all that hosts in this process have sent so far, so that what follows reflects it.
    fn catch_up(&mut self) {
        let now = self.clock.now();
        for (&connection, receiver) in &mut self.locals {
            for _ in 0..receiver.len() {
                let Ok(message) = receiver.try_recv() else { break };
                self.gateway.receive(connection, message, now);
            }
        }
    }

    fn carry_out(&mut self) {
        let outputs = self.gateway.take_outputs();
        self.dispatch(outputs);
    }

    fn dispatch(&mut self, outputs: Vec<Output>) {
        self.fleet_file.write(self.gateway.take_registry_changes());
        for output in outputs {
            match output {
                Output::Send(connection, message) => {
                    let Some(sender) = self.senders.get(&connection) else { continue };
                    bus::offer(sender, message);
                }
                Output::Monitor(connection, peer, message) => {
                    let Some(sender) = self.senders.get(&connection) else { continue };
                    let sender = sender.downgrade();
                    self.monitor.try_send(ForMonitor { connection, peer, sender, message }).ok();
                }
                Output::HangUp(connection) => self.close(connection),
                Output::Found(number, found) => {
                    if let Some(asker) = self.queries.remove(&number) {
                        asker.send(found).ok();
                    }
                }
            }
        }
    }
}

impl Actor for TeacherGateway {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.spawn(LocalMessages);
        context.run_interval(TICK, |actor, _| {
            actor.catch_up();
            actor.gateway.tick(actor.clock.now());
            actor.carry_out();
        });
    }
}

/// Takes messages from hosts in this process as they come. It never ends.
struct LocalMessages;

impl ActorFuture<TeacherGateway> for LocalMessages {
    type Output = ();

    fn poll(
        self: Pin<&mut Self>,
        actor: &mut TeacherGateway,
        _: &mut Context<TeacherGateway>,
        task: &mut task::Context<'_>,
    ) -> Poll<()> {
        let now = actor.clock.now();
        let mut ended = Vec::new();
        for (&connection, receiver) in &mut actor.locals {
            // Tokio's budget for a task ends this loop if the host never lets up.
            while let Poll::Ready(message) = receiver.poll_recv(task) {
                let Some(message) = message else {
                    ended.push(connection);
                    break;
                };
                actor.gateway.receive(connection, message, now);
            }
        }
        ended.into_iter().for_each(|connection| actor.close(connection));
        actor.carry_out();
        Poll::Pending
    }
}

/// Makes an actix message of any [`Request`], so that one handler serves them all.
pub(super) struct Envelope<R>(pub R);

impl<R: Request> Message for Envelope<R> {
    type Result = R::Reply;
}

impl<R: Request> Handler<Envelope<R>> for TeacherGateway {
    type Result = MessageResult<Envelope<R>>;

    fn handle(&mut self, Envelope(request): Envelope<R>, _: &mut Context<Self>) -> Self::Result {
        self.catch_up();
        let reply = request.handle(self, self.clock.now());
        self.carry_out();
        MessageResult(reply)
    }
}
