//! The `Monitor` actor: it turns frames into rewards for the robots, and records their trials.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, WrapFuture};
use tokio::sync::mpsc::WeakSender;
use tutela_core::gateway::{ConnectionId, Peer};
use tutela_core::practice::{Frame, Taken, TrackingState, Tracks};
use tutela_core::share::Shares;
use tutela_core::task::{Misfit, Task};
use tutela_core::wire::{Down, FromMonitor, ToMonitor};
use tutela_core::{EntryId, Moment, Name};
use tutela_runtime::Clock;
use uuid::Uuid;

use crate::writing::new_stamp;
use crate::{Error, Hub};

/// Hosts repeat at each heartbeat which teams they watch.
const WATCH_MS: u64 = 5000;
const MOST_WATCHED: usize = 100_000;
const TRACKING_STATES_PER_MESSAGE: usize = 32;
const MAILBOX: usize = 4096;

struct Watcher {
    sender: WeakSender<Down>,
    peer: Peer,
    until: Moment,
}

pub struct Monitor {
    tracks: Tracks,
    /// For each team, the lines that watch it.
    watchers: HashMap<Name, BTreeMap<ConnectionId, Watcher>>,
    shares: Shares,
    /// The lines for which the disk is at work. What else they ask of it, they ask again.
    busy: HashSet<ConnectionId>,
    hub: Option<Hub>,
    clock: Clock,
}

impl Monitor {
    pub fn new(tracks: Tracks) -> Self {
        let (watchers, busy) = Default::default();
        Self {
            tracks,
            watchers,
            shares: Shares::new(MOST_WATCHED),
            busy,
            hub: None,
            clock: Clock::start(),
        }
    }

    fn now(&self) -> Moment {
        self.clock.now()
    }

    fn watch(
        &mut self,
        line: ConnectionId,
        peer: &Peer,
        sender: &WeakSender<Down>,
        teams: Vec<Name>,
    ) {
        let (now, mut tracking_states) = (self.now(), Vec::new());
        for team in teams.into_iter().filter(|team| tutela_core::name::check_name(team).is_ok()) {
            tracking_states.extend(self.tracks.tracking_state(&team, now));
            let until = now + WATCH_MS;
            if let Some(known) = self.watchers.get_mut(&team).and_then(|all| all.get_mut(&line)) {
                known.until = until;
            } else if self.shares.has_room(peer) {
                self.shares.add(peer);
                let watcher = Watcher { sender: sender.clone(), peer: peer.clone(), until };
                self.watchers.entry(team).or_default().insert(line, watcher);
            }
        }
        tracking_states
            .chunks(TRACKING_STATES_PER_MESSAGE)
            .for_each(|tracking_states| show(sender, tracking_states.into()));
    }
}

/// Tracking states outdate each other, so they leave half of a line's room to the log.
fn show(sender: &WeakSender<Down>, tracking_states: Vec<TrackingState>) {
    if let Some(sender) = sender.upgrade().filter(|it| it.capacity() > it.max_capacity() / 2) {
        sender.try_send(Down::Monitor(FromMonitor::TrackingStates(tracking_states))).ok();
    }
}

impl Actor for Monitor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.set_mailbox_capacity(MAILBOX);
        context.run_interval(Duration::from_secs(1), |monitor, _| {
            let now = monitor.now();
            monitor.watchers.retain(|_, lines| {
                for (_, lapsed) in lines.extract_if(.., |_, watcher| watcher.until <= now) {
                    monitor.shares.remove(&lapsed.peer);
                }
                !lines.is_empty()
            });
        });
    }
}

/// Gives the monitor the hub that it records in.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Attach(pub Hub);

impl Handler<Attach> for Monitor {
    type Result = ();

    fn handle(&mut self, Attach(hub): Attach, _: &mut Context<Self>) {
        self.hub = Some(hub);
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
        let (Track { team, id, frame, task, task_version }, now) = (track, self.now());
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
pub struct Look(pub Option<String>, pub usize);

impl Handler<Look> for Monitor {
    type Result = Vec<TrackingState>;

    fn handle(&mut self, Look(team, limit): Look, _: &mut Context<Self>) -> Vec<TrackingState> {
        match team {
            Some(team) => Vec::from_iter(self.tracks.tracking_state(&team, self.now())),
            None => self.tracks.tracking_states(self.now()).take(limit).collect(),
        }
    }
}

/// A host's message, and the way back.
#[derive(Message)]
#[rtype(result = "()")]
pub struct FromHost {
    pub line: ConnectionId,
    pub peer: Peer,
    pub sender: WeakSender<Down>,
    pub message: ToMonitor,
}

impl Handler<FromHost> for Monitor {
    type Result = ();

    fn handle(&mut self, from: FromHost, context: &mut Context<Self>) {
        let FromHost { line, peer, sender, message } = from;
        if let ToMonitor::Watch(teams) = message {
            return self.watch(line, &peer, &sender, teams);
        }
        let Some(hub) = self.hub.clone().filter(|_| self.busy.insert(line)) else { return };
        let work = async move {
            match message {
                ToMonitor::Trials(trials) => hub.record_trials(peer, trials).await,
                ToMonitor::Recall(after) => hub.recall(peer, after).await.map(Some),
                ToMonitor::Watch(_) => Ok(None),
            }
        };
        context.spawn(work.into_actor(self).map(move |reply, monitor, _| {
            monitor.busy.remove(&line);
            match (reply, sender.upgrade()) {
                (Ok(Some(reply)), Some(sender)) => drop(sender.try_send(Down::Monitor(reply))),
                (Ok(_) | Err(Error::Stopped), _) => {}
                (Err(error), _) => tracing::error!("a host must wait for the monitor: {error}"),
            }
        }));
    }
}
