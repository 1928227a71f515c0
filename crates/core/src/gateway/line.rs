//! The hub's connections to hosts, and what it sends on them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Found;
use crate::name::{check_name, speaks_for};
use crate::wire::{Down, MOST_MISSING_ASKED, Run, ToMonitor};
use crate::{Moment, Name};

/// A remote line that says nothing for this long is hung up.
const DEAD_AFTER_MS: u64 = 30_000;

/// Names one connection. A later one has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ConnectionId(u64);

/// Who is at the other end of a line.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Peer {
    /// A host in the hub's own process.
    Local,
    /// A host with the owner's token, which speaks for any robot.
    Owner,
    /// A host with the robot token of this name.
    Robot(Name),
    /// The bus, which takes every team update, and brings those of robots at relays.
    Bus,
}

impl Peer {
    /// The name of its token, if that is a robot's.
    pub fn token(&self) -> Option<&Name> {
        if let Self::Robot(token) = self { Some(token) } else { None }
    }

    /// Whether it may have a robot of this name.
    pub fn speaks_for(&self, robot: &str) -> bool {
        check_name(robot).is_ok()
            && match self {
                Self::Robot(token) => speaks_for(token, robot),
                Self::Local | Self::Owner | Self::Bus => true,
            }
    }
}

/// Names a host. Teammates learn each other's runs, so a run alone proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct HostId {
    pub peer: Peer,
    pub run: Run,
}

/// Something for the shell to do.
#[derive(Debug)]
pub enum Output {
    /// Send this if the line has room. All may be lost.
    Send(ConnectionId, Down),
    /// End this connection. The gateway has already closed it.
    HangUp(ConnectionId),
    /// The query with this number has its result.
    Found(u64, Found),
    /// Pass this on to the monitor.
    Monitor(ConnectionId, Peer, ToMonitor),
}

pub(super) struct Line {
    pub peer: Peer,
    pub heard: Moment,
    /// The host that last reported on it.
    pub host: Option<HostId>,
    /// The name of the agent on it.
    pub agent: Option<Name>,
    /// Teammates that its agent misses and the hub does not know, so that they can be retired.
    pub strangers: BTreeSet<Name>,
}

impl Line {
    pub fn note_stranger(&mut self, name: &Name) {
        if self.strangers.len() >= MOST_MISSING_ASKED {
            self.strangers.pop_first();
        }
        self.strangers.insert(name.clone());
    }
}

#[derive(Default)]
pub(super) struct Connections {
    pub open: BTreeMap<ConnectionId, Line>,
    pub outputs: Vec<Output>,
    /// The line to the bus, if there is one.
    pub trunk: Option<ConnectionId>,
    opened: u64,
}

impl Connections {
    pub fn add(&mut self, peer: Peer, now: Moment) -> ConnectionId {
        self.opened += 1;
        let id = ConnectionId(self.opened);
        if peer == Peer::Bus {
            self.trunk = Some(id);
        }
        self.open.insert(
            id,
            Line { peer, heard: now, host: None, agent: None, strangers: BTreeSet::new() },
        );
        id
    }

    pub fn agent(&self, line: ConnectionId) -> Option<Name> {
        self.open.get(&line)?.agent.clone()
    }

    pub fn send(&mut self, line: ConnectionId, message: Down) {
        if self.open.contains_key(&line) {
            self.outputs.push(Output::Send(line, message));
        }
    }

    pub fn send_to_all(&mut self, message: &Down) {
        self.outputs.extend(self.open.keys().map(|&line| Output::Send(line, message.clone())));
    }

    pub fn dead(&self, now: Moment) -> Vec<ConnectionId> {
        let may_die = |it: &Line| !matches!(it.peer, Peer::Local | Peer::Bus);
        let is_dead = |it: &Line| may_die(it) && now.since(it.heard) > DEAD_AFTER_MS;
        self.open.iter().filter(|(_, line)| is_dead(line)).map(|(&id, _)| id).collect()
    }
}
