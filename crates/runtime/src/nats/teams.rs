//! Team updates between processes: a subject for each team, listened to while it has a robot here.

use std::collections::HashMap;

use futures_util::StreamExt;
use futures_util::stream::{AbortHandle, Abortable, SelectAll, abortable};
use tutela_core::routing::{ConnectionId, Peer, RelayRouter};
use tutela_core::wire::{Down, TeamUpdate, TeamUpdates};
use tutela_core::{EntryId, Moment, Name};

use super::messages::{self, ToTeam};
use super::{Connection, Inbox};
use crate::Clock;

/// How long a team is listened to after its last robot here has spoken.
const LINGER_MS: u64 = 60_000;

/// Carries the team updates of one hub's teams between some hosts and the bus.
pub struct Teams {
    connection: Connection,
    hub: Name,
    router: RelayRouter,
    /// When each team last spoke here, and what ends its subscription.
    joined: HashMap<Name, (Moment, AbortHandle)>,
    inboxes: SelectAll<Abortable<Inbox<ToTeam>>>,
    clock: Clock,
}

impl Teams {
    /// The teams of the hub with this name.
    pub fn new(connection: Connection, hub: Name) -> Self {
        Self {
            connection,
            hub,
            router: RelayRouter::default(),
            joined: HashMap::new(),
            inboxes: SelectAll::new(),
            clock: Clock::start(),
        }
    }

    fn now(&self) -> Moment {
        self.clock.now()
    }

    /// Takes a new host.
    pub fn open(&mut self, peer: Peer) -> ConnectionId {
        self.router.open(peer)
    }

    /// Forgets a host that has ended.
    pub fn close(&mut self, host: ConnectionId) {
        self.router.close(host);
    }

    /// Leaves all teams for those of another hub.
    pub(super) fn move_to(&mut self, hub: Name) {
        self.joined.drain().for_each(|(team, _)| self.router.forget(&team));
        self.inboxes.clear();
        self.hub = hub;
    }

    /// Forgets the team updates of the robots that a message from the hub says are gone.
    pub fn heed(&mut self, message: &Down) {
        self.router.heed(message, self.now());
    }

    /// Leaves the teams that have had no robot here for a while.
    pub fn sweep(&mut self) {
        let now = self.now();
        for (team, (_, end)) in
            self.joined.extract_if(|_, (spoke, _)| now.since(*spoke) > LINGER_MS)
        {
            end.abort();
            self.router.forget(&team);
        }
    }

    /// Takes what the robots of a host say, and gives what other hosts are to hear.
    pub async fn say(
        &mut self,
        host: ConnectionId,
        updates: TeamUpdates,
    ) -> Vec<(ConnectionId, TeamUpdates)> {
        self.router.carry(Some(host), updates, self.now());
        self.pass_on(true).await
    }

    /// Waits for a message to [`hear`](Self::hear). It may be cancelled.
    pub async fn next(&mut self) -> ToTeam {
        match self.inboxes.next().await {
            Some((_, message)) => message,
            None => std::future::pending().await,
        }
    }

    /// Takes a message from the bus, and gives what hosts are to hear.
    pub async fn hear(&mut self, message: ToTeam) -> Vec<(ConnectionId, TeamUpdates)> {
        match message {
            ToTeam::Hello(team, task_version) => {
                self.router.repeat(&team, task_version, self.now())
            }
            ToTeam::TeamUpdates(updates) => self.router.carry(None, updates, self.now()),
        }
        self.pass_on(false).await
    }

    async fn pass_on(&mut self, is_spoken_here: bool) -> Vec<(ConnectionId, TeamUpdates)> {
        let mut for_hosts = Vec::new();
        for (host, mut said) in self.router.take_outputs() {
            if let Some(host) = host {
                for_hosts.push((host, said));
                continue;
            }
            said.updates.sort_by(|one, other| one.team.cmp(&other.team));
            for updates in said.updates.chunk_by(|one, other| one.team == other.team) {
                self.publish(updates, said.task_version, is_spoken_here).await;
            }
        }
        for_hosts
    }

    async fn publish(
        &mut self,
        updates: &[TeamUpdate],
        task_version: EntryId,
        is_spoken_here: bool,
    ) {
        let team = &updates[0].team;
        let now = self.now();
        let subject = messages::team(&self.hub, team);
        if let Some((spoke, _)) = self.joined.get_mut(team) {
            *spoke = if is_spoken_here { now } else { *spoke };
        } else if self.connection.is_up()
            && let Some(inbox) = self.connection.subscribe(&subject).await
        {
            let (inbox, end) = abortable(inbox);
            self.inboxes.push(inbox);
            self.joined.insert(team.clone(), (now, end));
            self.connection.publish(&subject, &ToTeam::Hello(team.clone(), task_version)).await;
        }
        let updates = TeamUpdates { task_version, updates: updates.into() };
        self.connection.publish(&subject, &ToTeam::TeamUpdates(updates)).await;
    }
}
