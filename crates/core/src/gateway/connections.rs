//! The hub's connections to hosts, and what waits to be sent on them.

use std::collections::BTreeMap;

use super::Output;
use crate::routing::{ConnectionId, Network, Peer};
use crate::wire::{Down, Run, TeamUpdates};
use crate::{Moment, Name};

/// A remote connection that says nothing for this long is hung up.
const DEAD_AFTER_MS: u64 = 30_000;

/// Names a host. Teammates learn each other's runs, so a run alone proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct HostId {
    pub peer: Peer,
    pub run: Run,
}

pub(super) struct Connection {
    pub peer: Peer,
    pub heard: Moment,
    /// The host that last reported on it.
    pub host: Option<HostId>,
    /// The name of the agent on it.
    pub agent: Option<Name>,
}

impl Connection {
    pub fn is_dead(&self, now: Moment) -> bool {
        !matches!(self.peer, Peer::Local | Peer::Bus) && now.since(self.heard) > DEAD_AFTER_MS
    }
}

#[derive(Default)]
pub(super) struct Connections {
    open: BTreeMap<ConnectionId, Connection>,
    outputs: Vec<Output>,
    bus: Option<ConnectionId>,
    opened: u64,
}

impl Connections {
    pub fn add(&mut self, peer: Peer, now: Moment) -> ConnectionId {
        self.opened += 1;
        let id = ConnectionId(self.opened);
        if peer == Peer::Bus {
            self.bus = Some(id);
        }
        self.open.insert(id, Connection { peer, heard: now, host: None, agent: None });
        id
    }

    pub fn remove(&mut self, id: ConnectionId) -> Option<Connection> {
        self.open.remove(&id)
    }

    pub fn get_mut(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.open.get_mut(&id)
    }

    pub fn all(&self) -> impl Iterator<Item = &Connection> {
        self.open.values()
    }

    pub fn find(&self, is_wanted: impl Fn(&Connection) -> bool) -> Vec<ConnectionId> {
        self.open.iter().filter(|(_, open)| is_wanted(open)).map(|(&id, _)| id).collect()
    }

    pub fn agent(&self, id: ConnectionId) -> Option<Name> {
        self.open.get(&id)?.agent.clone()
    }

    pub fn send(&mut self, to: ConnectionId, message: Down) {
        if self.open.contains_key(&to) {
            self.output(Output::Send(to, message));
        }
    }

    pub fn send_to_all(&mut self, message: &Down) {
        self.outputs.extend(self.open.keys().map(|&to| Output::Send(to, message.clone())));
    }

    pub fn output(&mut self, output: Output) {
        self.outputs.push(output);
    }

    pub fn take_outputs(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.outputs)
    }
}

impl Network for Connections {
    fn peer(&self, connection: ConnectionId) -> Option<&Peer> {
        Some(&self.open.get(&connection)?.peer)
    }

    fn bus(&self) -> Option<ConnectionId> {
        self.bus
    }

    fn send_updates(&mut self, to: ConnectionId, updates: TeamUpdates) {
        self.send(to, Down::TeamUpdates(updates));
    }
}
