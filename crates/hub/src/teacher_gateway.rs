//! The `TeacherGateway` actor: a clock and some channels around the gateway's rules.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{self, Poll};
use std::time::Duration;

use actix::{Actor, ActorFuture, Addr, AsyncContext, Context, Handler, Message};
use bytestring::ByteString;
use tokio::sync::{mpsc, oneshot};
use tutela_core::gateway::{ConnectionId, Found, Gateway, Output, Peer};
use tutela_core::log::Batch;
use tutela_core::wire::{Down, Query, Up};
use tutela_core::{Moment, Name};
use tutela_runtime::Clock;
use tutela_runtime::bus::{self, HubEnd};

use crate::fleet_file::FleetFile;
use crate::monitor::{FromHost, Monitor};
use crate::refused_agents::RefusedAgents;
use crate::views::{Snapshot, Status};

const TICK: Duration = Duration::from_millis(50);
/// Feeds that ask within this time share one snapshot.
const SNAPSHOT_MS: u64 = 100;

pub struct TeacherGateway {
    pub rules: Gateway,
    /// Why the last write failed, until one succeeds.
    pub store_error: Option<String>,
    /// How many appends have undone or replaced a lesson.
    pub retractions: u64,
    /// The robots, and as `None` the fleet, for which a pause was asked after the last resume.
    pub last_asked_to_pause: HashSet<Option<Name>>,
    pub refused_agents: RefusedAgents,
    clock: Clock,
    monitor: Addr<Monitor>,
    fleet_file: FleetFile,
    senders: HashMap<ConnectionId, mpsc::Sender<Down>>,
    /// The last reply to each socket's fetch. It lives until it has been sent.
    fetched: HashMap<ConnectionId, Weak<Batch>>,
    /// The lines of hosts in this process.
    locals: BTreeMap<ConnectionId, mpsc::Receiver<Up>>,
    queries: HashMap<u64, oneshot::Sender<Found>>,
    snapshot: Option<(Moment, ByteString)>,
}

impl TeacherGateway {
    pub fn new(rules: Gateway, monitor: Addr<Monitor>, fleet_file: FleetFile) -> Self {
        let (senders, fetched, locals, queries, snapshot) = Default::default();
        Self {
            rules,
            store_error: None,
            retractions: 0,
            last_asked_to_pause: HashSet::new(),
            refused_agents: RefusedAgents::default(),
            clock: Clock::start(),
            monitor,
            fleet_file,
            senders,
            fetched,
            locals,
            queries,
            snapshot,
        }
    }

    pub fn now(&self) -> Moment {
        self.clock.now()
    }

    /// Takes a line whose messages the caller will bring.
    pub fn open(&mut self, peer: Peer, sender: mpsc::Sender<Down>) -> ConnectionId {
        let line = self.rules.open(peer, self.now());
        self.senders.insert(line, sender);
        line
    }

    pub fn open_local(&mut self, HubEnd { tx, rx }: HubEnd) {
        let line = self.open(Peer::Local, tx);
        self.locals.insert(line, rx);
    }

    /// Takes a message from a socket. A peer gets one stretch of the log at a time, so one that
    /// does not read cannot have them pile up.
    pub fn receive(&mut self, line: ConnectionId, message: Up) {
        let is_fetch = matches!(message, Up::Fetch(_));
        if is_fetch && self.fetched.get(&line).is_some_and(|unsent| unsent.strong_count() > 0) {
            return;
        }
        self.rules.receive(line, message, self.now());
        let outputs = self.rules.take_outputs();
        if is_fetch
            && let Some(Output::Send(to, Down::Log(batch))) = outputs.last()
            && *to == line
        {
            self.fetched.insert(line, Arc::downgrade(batch));
        }
        self.dispatch(outputs);
    }

    pub fn close(&mut self, line: ConnectionId) {
        self.rules.close(line);
        self.senders.remove(&line);
        self.fetched.remove(&line);
        self.locals.remove(&line);
    }

    pub fn query(&mut self, query: Query) -> oneshot::Receiver<Found> {
        let (sender, receiver) = oneshot::channel();
        self.queries.insert(self.rules.query(query, self.now()), sender);
        receiver
    }

    pub fn status(&self) -> Status {
        let refused = self.refused_agents.recent(self.now());
        Status::new(&self.rules, self.store_error.clone(), refused, self.now())
    }

    /// What the live feed sends, as JSON.
    pub fn snapshot(&mut self) -> ByteString {
        let now = self.now();
        if let Some((_, json)) = self.snapshot.as_ref().filter(|it| now.since(it.0) < SNAPSHOT_MS) {
            return json.clone();
        }
        let json = serde_json::to_string(&Snapshot::new(&self.rules, self.status(), now));
        let json = ByteString::from(json.expect("views hold nothing that JSON cannot"));
        self.snapshot.insert((now, json)).1.clone()
    }

    /// Takes all that hosts in this process have sent so far, so that what follows reflects it.
    fn catch_up(&mut self) {
        let now = self.now();
        for (&line, receiver) in &mut self.locals {
            for _ in 0..receiver.len() {
                let Ok(message) = receiver.try_recv() else { break };
                self.rules.receive(line, message, now);
            }
        }
    }

    fn carry_out(&mut self) {
        let outputs = self.rules.take_outputs();
        self.dispatch(outputs);
    }

    fn dispatch(&mut self, outputs: Vec<Output>) {
        self.fleet_file.write(self.rules.take_registry_changes());
        for output in outputs {
            match output {
                Output::Send(line, message) => {
                    let Some(sender) = self.senders.get(&line) else { continue };
                    bus::offer(sender, message);
                }
                Output::Monitor(line, peer, message) => {
                    let Some(sender) = self.senders.get(&line) else { continue };
                    let from = FromHost { line, peer, sender: sender.downgrade(), message };
                    self.monitor.try_send(from).ok();
                }
                Output::HangUp(line) => self.close(line),
                Output::Found(number, found) => {
                    self.queries.remove(&number).map(|asker| asker.send(found));
                }
            }
        }
    }
}

impl Actor for TeacherGateway {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.spawn(Listening);
        context.run_interval(TICK, |gateway, _| {
            gateway.catch_up();
            gateway.rules.tick(gateway.now());
            gateway.carry_out();
        });
    }
}

/// Takes messages from hosts in this process as they come. It never ends.
struct Listening;

impl ActorFuture<TeacherGateway> for Listening {
    type Output = ();

    fn poll(
        self: Pin<&mut Self>,
        gateway: &mut TeacherGateway,
        _: &mut Context<TeacherGateway>,
        task: &mut task::Context<'_>,
    ) -> Poll<()> {
        let (now, mut ended) = (gateway.now(), Vec::new());
        for (&line, receiver) in &mut gateway.locals {
            // Tokio's budget for a task ends this loop if the host never lets up.
            while let Poll::Ready(message) = receiver.poll_recv(task) {
                let Some(message) = message else {
                    ended.push(line);
                    break;
                };
                gateway.rules.receive(line, message, now);
            }
        }
        ended.into_iter().for_each(|line| gateway.close(line));
        gateway.carry_out();
        Poll::Pending
    }
}

/// Runs a short piece of work on the gateway. It must not block.
pub struct With<R>(pub Box<dyn FnOnce(&mut TeacherGateway) -> R + Send>);

impl<R: 'static> Message for With<R> {
    type Result = R;
}

impl<R: 'static> Handler<With<R>> for TeacherGateway {
    type Result = actix::MessageResult<With<R>>;

    fn handle(&mut self, With(work): With<R>, _: &mut Context<Self>) -> Self::Result {
        self.catch_up();
        let result = work(self);
        self.carry_out();
        actix::MessageResult(result)
    }
}
