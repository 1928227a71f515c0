//! A switchboard without a hub: it carries voices between one process's lines and the bus.

use super::line::Lines;
use super::switchboard::Switchboard;
use super::{LineId, Output, Peer};
use crate::limits::MAX_FEATURES;
use crate::name::check_name;
use crate::wire::{Down, Voices};
use crate::{Mark, Moment};

/// Carries voices between some lines and the bus. It has no task, so whoever hears a voice checks
/// that it fits.
pub struct Exchange {
    switchboard: Switchboard,
    lines: Lines,
    trunk: LineId,
}

impl Default for Exchange {
    fn default() -> Self {
        let mut lines = Lines::default();
        let trunk = lines.add(Peer::Bus, Moment::default());
        Self { switchboard: Switchboard::default(), lines, trunk }
    }
}

impl Exchange {
    /// Takes a new line.
    pub fn open(&mut self, peer: Peer, now: Moment) -> LineId {
        self.lines.add(peer, now)
    }

    /// Forgets a line that has ended.
    pub fn close(&mut self, line: LineId) {
        self.lines.open.remove(&line);
    }

    /// Takes voices from a line, or else from the bus.
    pub fn carry(&mut self, from: Option<LineId>, mut voices: Voices, now: Moment) {
        let from = from.unwrap_or(self.trunk);
        let Some(line) = self.lines.open.get(&from) else { return };
        voices.voices.retain(|voice| {
            line.peer.speaks_for(&voice.robot)
                && check_name(&voice.team).is_ok()
                && voice.said.as_ref().is_none_or(|said| said.len() <= MAX_FEATURES)
        });
        self.switchboard.make_room(now);
        self.switchboard.relay(from, voices, now, &mut self.lines);
    }

    /// Tells the bus all that is held of a team, for a newcomer there.
    pub fn repeat(&mut self, team: &str, layout: Mark, now: Moment) {
        self.switchboard.repeat(team, layout, self.trunk, now, &mut self.lines);
    }

    /// Forgets the voices of the robots that a message from the hub says are gone.
    pub fn heed(&mut self, message: &Down, now: Moment) {
        match message {
            Down::Retired(robot) => self.switchboard.forget(|voice| voice.robot == *robot),
            Down::Teams(teams) => {
                for list in &teams.lists {
                    for (robot, age_ms) in &list.gone {
                        self.switchboard.forget_gone(&list.team, robot, now.ago(*age_ms));
                    }
                }
            }
            _ => {}
        }
    }

    /// Forgets a team that is no longer listened to, since its voices would go stale.
    pub fn forget(&mut self, team: &str) {
        self.switchboard.forget_team(team);
    }

    /// What is to be sent, each to a line or else to the bus.
    pub fn take_outputs(&mut self) -> Vec<(Option<LineId>, Voices)> {
        let outputs = self.lines.outputs.drain(..).filter_map(|output| match output {
            Output::Send(line, Down::Voices(voices)) => {
                Some(((line != self.trunk).then_some(line), voices))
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
    use crate::wire::{Run, Voice};
    use crate::{Revision, State};

    const LAYOUT: Mark = Mark { revision: Revision(0), stamp: 1 };

    fn voice_of(robot: &str, run: u64) -> Voices {
        let voice = Voice {
            robot: robot.into(),
            role: RoleId(0),
            team: "cell".into(),
            run: Run(run),
            sequence: 1,
            clock_ms: 0,
            quiet_ms: 0,
            said: Some(State::new()),
        };
        Voices { layout: LAYOUT, voices: vec![voice] }
    }

    #[test]
    fn voices_go_out_to_the_bus_and_are_never_echoed() {
        let mut exchange = Exchange::default();
        let line = exchange.open(Peer::Owner, Moment(0));
        exchange.carry(Some(line), voice_of("here", 1), Moment(0));
        exchange.carry(None, voice_of("there", 2), Moment(0));
        let expected = [(None, voice_of("here", 1)), (Some(line), voice_of("there", 2))];
        assert_eq!(exchange.take_outputs(), expected);
    }

    #[test]
    fn a_robot_token_speaks_only_for_its_names() {
        let mut exchange = Exchange::default();
        let line = exchange.open(Peer::Robot("r1".into()), Moment(0));
        exchange.carry(Some(line), voice_of("r10", 1), Moment(0));
        exchange.carry(Some(line), voice_of("r1/arm", 1), Moment(0));
        assert_eq!(exchange.take_outputs(), [(None, voice_of("r1/arm", 1))]);
    }

    #[test]
    fn a_newcomer_learns_how_long_a_teammate_has_been_silent() {
        let mut exchange = Exchange::default();
        exchange.carry(None, voice_of("dead", 1), Moment(0));
        exchange.repeat("cell", LAYOUT, Moment(5000));
        let outputs = exchange.take_outputs();
        assert_eq!((outputs[0].0, outputs[0].1.voices[0].quiet_ms), (None, 5000));
    }
}
