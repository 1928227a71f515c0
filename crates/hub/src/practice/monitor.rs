//! The `Monitor` actor: it turns frames into rewards, and takes robots' trials and examples.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use actix::{
    Actor, ActorFutureExt, Addr, ArbiterHandle, AsyncContext, Context, Handler, Message, WrapFuture,
};
use futures_util::stream;
use tokio::sync::mpsc::{Receiver, WeakSender};
use tutela_core::practice::{Frame, QSnapshot, Taken, TrackingState, Tracks};
use tutela_core::routing::{ConnectionId, Peer};
use tutela_core::share::Shares;
use tutela_core::task::{Misfit, Task};
use tutela_core::wire::{Down, FromMonitor, ToMonitor};
use tutela_core::{EntryId, Moment, Name};
use tutela_runtime::Clock;
use tutela_runtime::bus::MAX_MESSAGE_BYTES;
use uuid::Uuid;

use super::relearner::Asker;
use super::{Pools, Recorder};
use crate::Error;
use crate::gateway::ForMonitor;
use crate::showing::ExampleTaker;
use crate::write::new_stamp;

/// Hosts repeat at each heartbeat which teams they watch.
const WATCH_MS: u64 = 5000;
const MOST_WATCHED: usize = 100_000;
/// The room for a relearned table in its message.
const MOST_TABLE_BYTES: usize = MAX_MESSAGE_BYTES - 4096;
const TRACKING_STATES_PER_MESSAGE: usize = 32;
/// The most messages of hosts that wait for the monitor.
pub const MAILBOX: usize = 4096;

struct Watcher {
    sender: WeakSender<Down>,
    peer: Peer,
    until: Moment,
}

pub struct Monitor {
    tracks: Tracks,
    /// For each team, the connections that watch it.
    watchers: HashMap<Name, BTreeMap<ConnectionId, Watcher>>,
    shares: Shares,
    /// The connections for which the disk is at work. What else they ask of it, they ask again.
    /// A request for a pool, marked `true`, goes on beside the others.
    busy: HashSet<(ConnectionId, bool)>,
    recorder: Recorder,
    pools: Pools,
    taker: ExampleTaker,
    clock: Clock,
}

impl Monitor {
    /// Starts the monitor on `thread`, to take the messages that the gateway passes on to `inbox`.
    pub fn start(
        thread: &ArbiterHandle,
        tracks: Tracks,
        recorder: Recorder,
        pools: Pools,
        taker: ExampleTaker,
        mut inbox: Receiver<ForMonitor>,
    ) -> Addr<Self> {
        Self::start_in_arbiter(thread, |context| {
            context.add_message_stream(stream::poll_fn(move |task| inbox.poll_recv(task)));
            let (watchers, busy) = Default::default();
            let shares = Shares::new(MOST_WATCHED);
            Self { tracks, watchers, shares, busy, recorder, pools, taker, clock: Clock::start() }
        })
    }

    fn watch(
        &mut self,
        connection: ConnectionId,
        peer: &Peer,
        sender: &WeakSender<Down>,
        teams: Vec<Name>,
    ) {
        let now = self.clock.now();
        let mut states = Vec::new();
        for team in teams.into_iter().filter(|team| tutela_core::name::check_name(team).is_ok()) {
            states.extend(self.tracks.tracking_state(&team, now));
            let until = now + WATCH_MS;
            if let Some(known) =
                self.watchers.get_mut(&team).and_then(|all| all.get_mut(&connection))
            {
                known.until = until;
            } else if self.shares.has_room(peer) {
                self.shares.add(peer);
                let watcher = Watcher { sender: sender.clone(), peer: peer.clone(), until };
                self.watchers.entry(team).or_default().insert(connection, watcher);
            }
        }
        states.chunks(TRACKING_STATES_PER_MESSAGE).for_each(|part| show(sender, part.into()));
    }

    /// Sends a host its robot's table once that is relearned. Its trials are recorded meanwhile.
    fn relearn(
        &self,
        connection: ConnectionId,
        sender: WeakSender<Down>,
        robot: Name,
        wanted: QSnapshot,
    ) {
        let relearner = self.recorder.relearner.clone();
        actix::spawn(async move {
            let table = relearner.table(Asker::Host(connection), robot.clone(), wanted).await;
            let relearned = |table: QSnapshot| {
                if table.weight() > MOST_TABLE_BYTES {
                    tracing::warn!(?robot, "a relearned table loses its least practised states");
                }
                FromMonitor::Relearned(robot, Box::new(table.fitted(MOST_TABLE_BYTES)))
            };
            reply(&sender, table.map(|table| table.map(relearned)));
        });
    }
}

fn reply(sender: &WeakSender<Down>, reply: Result<Option<FromMonitor>, Error>) {
    match (reply, sender.upgrade()) {
        (Ok(Some(reply)), Some(sender)) => drop(sender.try_send(Down::Monitor(reply))),
        (Ok(_) | Err(Error::Stopped), _) => {}
        (Err(error), _) => tracing::error!("a host must wait for the monitor: {error}"),
    }
}

/// Tracking states outdate each other, so they leave half of a connection's room to the log.
fn show(sender: &WeakSender<Down>, tracking_states: Vec<TrackingState>) {
    if let Some(sender) = sender.upgrade().filter(|open| open.capacity() > open.max_capacity() / 2)
    {
        sender.try_send(Down::Monitor(FromMonitor::TrackingStates(tracking_states))).ok();
    }
}

impl Actor for Monitor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.run_interval(Duration::from_secs(1), |monitor, _| {
            let now = monitor.clock.now();
            monitor.watchers.retain(|_, connections| {
                for (_, lapsed) in connections.extract_if(.., |_, watcher| watcher.until <= now) {
                    monitor.shares.remove(&lapsed.peer);
                }
                !connections.is_empty()
            });
        });
    }
}

/// A frame from a user's tracker.
#[derive(Message)]
#[rtype(result = "Result<Taken, Misfit>")]
pub struct Track {
    pub team: Name,
    pub id: Uuid,
    pub frame: Frame,
    pub task: Arc<Task>,
    pub task_version: EntryId,
}

impl Handler<Track> for Monitor {
    type Result = Result<Taken, Misfit>;

    fn handle(&mut self, track: Track, _: &mut Context<Self>) -> Self::Result {
        let Track { team, id, frame, task, task_version } = track;
        let now = self.clock.now();
        let epoch = new_stamp().cast_unsigned();
        let taken =
            self.tracks.take((team.clone(), id), &frame, (&task, task_version), epoch, now)?;
        for Watcher { sender, .. } in
            self.watchers.get(&team).into_iter().flat_map(BTreeMap::values)
        {
            show(sender, Vec::from_iter(self.tracks.tracking_state(&team, now)));
        }
        Ok(taken)
    }
}

/// Asks for one team's tracking state, or else for those of the first few teams.
#[derive(Message)]
#[rtype(result = "Vec<TrackingState>")]
pub struct GetTracking(pub Option<String>, pub usize);

impl Handler<GetTracking> for Monitor {
    type Result = Vec<TrackingState>;

    fn handle(
        &mut self,
        GetTracking(team, limit): GetTracking,
        _: &mut Context<Self>,
    ) -> Vec<TrackingState> {
        match team {
            Some(team) => Vec::from_iter(self.tracks.tracking_state(&team, self.clock.now())),
            None => self.tracks.tracking_states(self.clock.now()).take(limit).collect(),
        }
    }
}

impl Handler<ForMonitor> for Monitor {
    type Result = ();

    fn handle(&mut self, from: ForMonitor, context: &mut Context<Self>) {
        let ForMonitor { connection, peer, sender, message } = from;
        if let ToMonitor::Watch(teams) = message {
            return self.watch(connection, &peer, &sender, teams);
        }
        if let ToMonitor::Relearn(tables) = message {
            for (robot, wanted) in tables.into_iter().filter(|(robot, _)| peer.speaks_for(robot)) {
                self.relearn(connection, sender.clone(), robot, wanted);
            }
            return;
        }
        if message == ToMonitor::Ping {
            sender.upgrade().map(|sender| sender.try_send(Down::Monitor(FromMonitor::Pong)));
            return;
        }
        let asker = (connection, matches!(message, ToMonitor::Pool { .. }));
        if !self.busy.insert(asker) {
            return;
        }
        let recorder = self.recorder.clone();
        let pools = self.pools.clone();
        let taker = self.taker.clone();
        let work = async move {
            match message {
                ToMonitor::Trials(trials) => recorder.record(peer, trials).await,
                ToMonitor::Recall(after) => recorder.recall(peer, after).await.map(Some),
                ToMonitor::Pool { role, known } => pools.newer(role, known).await.map(Some),
                ToMonitor::Examples(batch) => taker.take(peer, batch).await.map(Some),
                ToMonitor::Watch(_) | ToMonitor::Relearn(_) | ToMonitor::Ping => Ok(None),
            }
        };
        context.spawn(work.into_actor(self).map(move |result, monitor, _| {
            monitor.busy.remove(&asker);
            reply(&sender, result);
        }));
    }
}
