//! The team router of a relay, which carries updates between its connections and the bus.

use std::collections::BTreeMap;

use super::{ConnectionId, Network, Peer, TeamRouter};
use crate::limits::MAX_FEATURES;
use crate::name::check_name;
use crate::wire::{Down, TeamUpdates};
use crate::{EntryId, Moment};

const BUS: ConnectionId = ConnectionId(0);

/// Carries team updates between some connections and the bus. It has no task, so whoever hears an
/// update checks that it fits.
#[derive(Default)]
pub struct RelayRouter {
    team_router: TeamRouter,
    network: RelayNetwork,
    opened: u64,
}

#[derive(Default)]
struct RelayNetwork {
    peers: BTreeMap<ConnectionId, Peer>,
    outputs: Vec<(Option<ConnectionId>, TeamUpdates)>,
}

impl Network for RelayNetwork {
    fn peer(&self, connection: ConnectionId) -> Option<&Peer> {
        if connection == BUS { Some(&Peer::Bus) } else { self.peers.get(&connection) }
    }

    fn bus(&self) -> Option<ConnectionId> {
        Some(BUS)
    }

    fn send_updates(&mut self, to: ConnectionId, updates: TeamUpdates) {
        if self.peer(to).is_some() {
            self.outputs.push(((to != BUS).then_some(to), updates));
        }
    }
}

impl RelayRouter {
    /// Takes a new connection.
    pub fn open(&mut self, peer: Peer) -> ConnectionId {
        self.opened += 1;
        self.network.peers.insert(ConnectionId(self.opened), peer);
        ConnectionId(self.opened)
    }

    /// Forgets a connection that has ended.
    pub fn close(&mut self, connection: ConnectionId) {
        self.network.peers.remove(&connection);
    }

    /// Takes team updates from a connection, or else from the bus.
    pub fn carry(&mut self, from: Option<ConnectionId>, mut updates: TeamUpdates, now: Moment) {
        let from = from.unwrap_or(BUS);
        let Some(peer) = self.network.peer(from) else { return };
        updates.updates.retain(|update| {
            peer.speaks_for(&update.robot)
                && check_name(&update.team).is_ok()
                && update.said.as_ref().is_none_or(|said| said.len() <= MAX_FEATURES)
        });
        self.team_router.make_room(now);
        self.team_router.relay(from, updates, now, &mut self.network);
    }

    /// Tells the bus all that is held of a team, for a newcomer there.
    pub fn repeat(&mut self, team: &str, task_version: EntryId, now: Moment) {
        self.team_router.repeat(team, task_version, BUS, now, &mut self.network);
    }

    /// Forgets the team updates of the robots that a message from the hub says are gone.
    pub fn heed(&mut self, message: &Down, now: Moment) {
        match message {
            Down::Retired(robot) => self.team_router.forget(|update| update.robot == *robot),
            Down::Teams(teams) => {
                for list in &teams.lists {
                    for gone in &list.gone {
                        self.team_router.forget_gone(&list.team, gone, now);
                    }
                }
            }
            _ => {}
        }
    }

    /// Forgets a team that is no longer listened to, since its team updates would go stale.
    pub fn forget(&mut self, team: &str) {
        self.team_router.forget_team(team);
    }

    /// What is to be sent, each to a connection or else to the bus.
    pub fn take_outputs(&mut self) -> Vec<(Option<ConnectionId>, TeamUpdates)> {
        std::mem::take(&mut self.network.outputs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::RoleId;
    use crate::wire::{Run, TeamUpdate};
    use crate::{Revision, State};

    const TASK_VERSION: EntryId = EntryId { revision: Revision(0), stamp: 1 };

    fn update_of(robot: &str, run: u64) -> TeamUpdates {
        let update = TeamUpdate {
            robot: robot.into(),
            role: RoleId(0),
            team: "cell".into(),
            run: Run(run),
            sequence: 1,
            clock_ms: 0,
            quiet_ms: 0,
            said: Some(State::new()),
        };
        TeamUpdates { task_version: TASK_VERSION, updates: vec![update] }
    }

    #[test]
    fn updates_go_out_to_the_bus_and_are_never_echoed() {
        let mut router = RelayRouter::default();
        let connection = router.open(Peer::Owner);
        router.carry(Some(connection), update_of("here", 1), Moment(0));
        router.carry(None, update_of("there", 2), Moment(0));
        let expected = [(None, update_of("here", 1)), (Some(connection), update_of("there", 2))];
        assert_eq!(router.take_outputs(), expected);
    }

    #[test]
    fn a_robot_token_speaks_only_for_its_names() {
        let mut router = RelayRouter::default();
        let connection = router.open(Peer::Robot("r1".into()));
        router.carry(Some(connection), update_of("r10", 1), Moment(0));
        router.carry(Some(connection), update_of("r1/arm", 1), Moment(0));
        assert_eq!(router.take_outputs(), [(None, update_of("r1/arm", 1))]);
    }

    #[test]
    fn a_newcomer_learns_how_long_a_teammate_has_been_silent() {
        let mut router = RelayRouter::default();
        router.carry(None, update_of("dead", 1), Moment(0));
        router.repeat("cell", TASK_VERSION, Moment(5000));
        let outputs = router.take_outputs();
        assert_eq!((outputs[0].0, outputs[0].1.updates[0].quiet_ms), (None, 5000));
    }
}
