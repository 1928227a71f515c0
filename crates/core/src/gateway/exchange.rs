//! A team router without a hub: it carries team updates between one process's lines and the bus.

use super::line::Connections;
use super::team_router::TeamRouter;
use super::{ConnectionId, Output, Peer};
use crate::limits::MAX_FEATURES;
use crate::name::check_name;
use crate::wire::{Down, TeamUpdates};
use crate::{EntryId, Moment};

/// Carries team updates between some lines and the bus. It has no task, so whoever hears a team update checks
/// that it fits.
pub struct RelayRouter {
    team_router: TeamRouter,
    lines: Connections,
    trunk: ConnectionId,
}

impl Default for RelayRouter {
    fn default() -> Self {
        let mut lines = Connections::default();
        let trunk = lines.add(Peer::Bus, Moment::default());
        Self { team_router: TeamRouter::default(), lines, trunk }
    }
}

impl RelayRouter {
    /// Takes a new line.
    pub fn open(&mut self, peer: Peer, now: Moment) -> ConnectionId {
        self.lines.add(peer, now)
    }

    /// Forgets a line that has ended.
    pub fn close(&mut self, line: ConnectionId) {
        self.lines.open.remove(&line);
    }

    /// Takes team updates from a line, or else from the bus.
    pub fn carry(&mut self, from: Option<ConnectionId>, mut updates: TeamUpdates, now: Moment) {
        let from = from.unwrap_or(self.trunk);
        let Some(line) = self.lines.open.get(&from) else { return };
        updates.updates.retain(|update| {
            line.peer.speaks_for(&update.robot)
                && check_name(&update.team).is_ok()
                && update.said.as_ref().is_none_or(|said| said.len() <= MAX_FEATURES)
        });
        self.team_router.make_room(now);
        self.team_router.relay(from, updates, now, &mut self.lines);
    }

    /// Tells the bus all that is held of a team, for a newcomer there.
    pub fn repeat(&mut self, team: &str, task_version: EntryId, now: Moment) {
        self.team_router.repeat(team, task_version, self.trunk, now, &mut self.lines);
    }

    /// Forgets the team updates of the robots that a message from the hub says are gone.
    pub fn heed(&mut self, message: &Down, now: Moment) {
        match message {
            Down::Retired(robot) => self.team_router.forget(|update| update.robot == *robot),
            Down::Teams(teams) => {
                for list in &teams.lists {
                    for (robot, age_ms) in &list.gone {
                        self.team_router.forget_gone(&list.team, robot, now.ago(*age_ms));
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

    /// What is to be sent, each to a line or else to the bus.
    pub fn take_outputs(&mut self) -> Vec<(Option<ConnectionId>, TeamUpdates)> {
        let outputs = self.lines.outputs.drain(..).filter_map(|output| match output {
            Output::Send(line, Down::TeamUpdates(updates)) => {
                Some(((line != self.trunk).then_some(line), updates))
            }
            _ => None,
        });
        outputs.collect()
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
    fn voices_go_out_to_the_bus_and_are_never_echoed() {
        let mut exchange = RelayRouter::default();
        let line = exchange.open(Peer::Owner, Moment(0));
        exchange.carry(Some(line), update_of("here", 1), Moment(0));
        exchange.carry(None, update_of("there", 2), Moment(0));
        let expected = [(None, update_of("here", 1)), (Some(line), update_of("there", 2))];
        assert_eq!(exchange.take_outputs(), expected);
    }

    #[test]
    fn a_robot_token_speaks_only_for_its_names() {
        let mut exchange = RelayRouter::default();
        let line = exchange.open(Peer::Robot("r1".into()), Moment(0));
        exchange.carry(Some(line), update_of("r10", 1), Moment(0));
        exchange.carry(Some(line), update_of("r1/arm", 1), Moment(0));
        assert_eq!(exchange.take_outputs(), [(None, update_of("r1/arm", 1))]);
    }

    #[test]
    fn a_newcomer_learns_how_long_a_teammate_has_been_silent() {
        let mut exchange = RelayRouter::default();
        exchange.carry(None, update_of("dead", 1), Moment(0));
        exchange.repeat("cell", TASK_VERSION, Moment(5000));
        let outputs = exchange.take_outputs();
        assert_eq!((outputs[0].0, outputs[0].1.updates[0].quiet_ms), (None, 5000));
    }
}
