//! Team updates between processes: a subject for each team, listened to while it has a robot here.

use std::collections::HashMap;

use futures_util::StreamExt;
use futures_util::stream::{AbortHandle, Abortable, SelectAll, abortable};
use tutela_core::gateway::{ConnectionId, Peer, RelayRouter};
use tutela_core::wire::{Down, TeamUpdate, TeamUpdates};
use tutela_core::{EntryId, Moment, Name};

use super::messages::{self, ToTeam};
use super::{Connection, Inbox};
use crate::Clock;

/// How long a team is listened to after its last robot here has spoken.
const LINGER_MS: u64 = 60_000;

/// Carries the team updates of one hub's teams between some lines and the bus.
pub struct Teams {
    connection: Connection,
    hub: Name,
    exchange: RelayRouter,
    /// When each team last spoke here, and what ends its subscription.
    joined: HashMap<Name, (Moment, AbortHandle)>,
    inboxes: SelectAll<Abortable<Inbox<ToTeam>>>,
    clock: Clock,
}

impl Teams {
    /// The teams of the hub with this name.
    pub fn new(connection: Connection, hub: Name) -> Self {
        let (exchange, joined, inboxes) = Default::default();
        Self { connection, hub, exchange, joined, inboxes, clock: Clock::start() }
    }

    fn now(&self) -> Moment {
        self.clock.now()
    }

    /// Takes a new line.
    pub fn open(&mut self, peer: Peer) -> ConnectionId {
        self.exchange.open(peer, self.now())
    }

    /// Forgets a line that has ended.
    pub fn close(&mut self, line: ConnectionId) {
        self.exchange.close(line);
    }

    /// Leaves all teams for those of another hub.
    pub(super) fn move_to(&mut self, hub: Name) {
        self.joined.drain().for_each(|(team, _)| self.exchange.forget(&team));
        self.inboxes.clear();
        self.hub = hub;
    }

    /// Forgets the team updates of the robots that a message from the hub says are gone.
    pub fn heed(&mut self, message: &Down) {
        self.exchange.heed(message, self.now());
    }

    /// Leaves the teams that have had no robot here for a while.
    pub fn sweep(&mut self) {
        let now = self.now();
        for (team, (_, end)) in self.joined.extract_if(|_, it| now.since(it.0) > LINGER_MS) {
            end.abort();
            self.exchange.forget(&team);
        }
    }

    /// Takes what robots on a line say, and gives what other lines are to hear.
    pub async fn say(
        &mut self,
        line: ConnectionId,
        updates: TeamUpdates,
    ) -> Vec<(ConnectionId, TeamUpdates)> {
        self.exchange.carry(Some(line), updates, self.now());
        self.pass_on(true).await
    }

    /// Waits for a message to [`hear`](Self::hear). It may be cancelled.
    pub async fn next(&mut self) -> ToTeam {
        match self.inboxes.next().await {
            Some((_, message)) => message,
            None => std::future::pending().await,
        }
    }

    /// Takes a message from the bus, and gives what lines are to hear.
    pub async fn hear(&mut self, message: ToTeam) -> Vec<(ConnectionId, TeamUpdates)> {
        match message {
            ToTeam::Hello(team, task_version) => {
                self.exchange.repeat(&team, task_version, self.now())
            }
            ToTeam::TeamUpdates(updates) => self.exchange.carry(None, updates, self.now()),
        }
        self.pass_on(false).await
    }

    async fn pass_on(&mut self, is_spoken_here: bool) -> Vec<(ConnectionId, TeamUpdates)> {
        let mut for_lines = Vec::new();
        for (line, mut said) in self.exchange.take_outputs() {
            if let Some(line) = line {
                for_lines.push((line, said));
                continue;
            }
            said.updates.sort_by(|one, other| one.team.cmp(&other.team));
            for updates in said.updates.chunk_by(|one, other| one.team == other.team) {
                self.publish(updates, said.task_version, is_spoken_here).await;
            }
        }
        for_lines
    }

    async fn publish(
        &mut self,
        updates: &[TeamUpdate],
        task_version: EntryId,
        is_spoken_here: bool,
    ) {
        let (team, now) = (&updates[0].team, self.now());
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
