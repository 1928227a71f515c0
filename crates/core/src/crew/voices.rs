//! Speaking to, and hearing, teammates on other hosts.

use std::collections::{BTreeSet, VecDeque};

use super::remote::Remote;
use super::{Bodies, Crew, RobotId};
use crate::wire::{Voice, Voices};
use crate::{Moment, State};

/// The heartbeats over which a farewell is repeated.
const FAREWELL_BEATS: u8 = 8;
/// For this long, farewells are then repeated in turn. Until one arrives, its robot counts as
/// silent, and teammates ask.
const FAREWELL_MS: u64 = 600_000;
const MOST_FAREWELLS: usize = 4096;
/// How long a teammate that has left is remembered, so that a late voice does not bring it back.
const TOMBSTONE_MS: u64 = 60_000;
/// The most values in one message, counting each voice's names as a hundred.
const MOST_VALUES: usize = 50_000;

#[derive(Default)]
pub(super) struct Speaking {
    sequence: u64,
    /// Robots whose voices should not wait for the heartbeat.
    soon: BTreeSet<RobotId>,
    /// Oldest first, each with how many heartbeats are still to carry it.
    farewells: VecDeque<(Voice, u8)>,
    has_new_farewell: bool,
    beats: usize,
}

impl Speaking {
    pub fn is_urgent(&self) -> bool {
        !self.soon.is_empty() || self.has_new_farewell
    }

    /// Takes back the farewell of a robot that has returned.
    pub fn welcome(&mut self, robot: &str, team: Option<&str>) {
        self.farewells.retain(|(voice, _)| *voice.robot != *robot || Some(&*voice.team) != team);
    }

    pub fn has_farewells(&self) -> bool {
        self.farewells.iter().any(|(_, left)| *left > 1)
    }

    pub fn retask(&mut self, mut carry: impl FnMut(&mut Voice) -> bool) {
        self.farewells.retain_mut(|(voice, _)| carry(voice));
    }
}

impl Crew {
    /// Takes what robots on other hosts say to this crew's teams.
    pub fn hear(&mut self, voices: Voices, now: Moment) {
        let task = &self.ledger.task().clone();
        if voices.layout != self.ledger.layout() {
            return;
        }
        for voice in voices.voices.into_iter().filter(|voice| voice.fits(task)) {
            if voice.run == self.run || self.speaks_as(&voice, now) {
                continue;
            }
            let Some(team) = self.teams.named_mut(&voice.team) else { continue };
            // In order of name, so that a mean does not depend on who spoke first.
            let found = team.remote.binary_search_by(|remote| remote.voice.robot.cmp(&voice.robot));
            match found {
                Ok(at) => team.remote[at].hear(voice, task.silent_after_ms, now),
                Err(at) => team.remote.insert(at, Remote::new(voice, now)),
            }
            let remote = &team.remote[found.unwrap_or_else(|at| at)];
            let robot = &remote.voice.robot;
            if remote.is_member() {
                self.membership.hear(&team.name, robot, task.role(remote.voice.role));
            } else if remote.voice.said.is_none() {
                self.membership.leave(&team.name, robot, remote.seen(), now);
            }
        }
    }

    /// Whether a robot of this crew has the voice's team, and the right to its name.
    pub(super) fn speaks_as(&self, voice: &Voice, now: Moment) -> bool {
        let own = self.robot(&voice.robot).filter(|&robot| !self.is_taken(robot, now));
        own.is_some_and(|robot| self.team(robot) == Some(&voice.team))
    }

    pub(super) fn speak_soon(&mut self, robot: RobotId) {
        if self.bodies == Bodies::Real && self.seats[robot.index()].team.is_some() {
            self.speaking.soon.insert(robot);
        }
    }

    pub(super) fn say_farewell(&mut self, robot: RobotId, now: Moment) {
        self.speaking.soon.remove(&robot);
        // A refused robot may have been heard before it was, and a silent one may have moved. Such
        // a farewell is dated back, so that it does not pass for that of the name's holder.
        let was_refused = self.taken.remove(&robot).is_some_and(|until| now < until);
        let seat = &self.seats[robot.index()];
        let at = if was_refused {
            seat.joined
        } else if self.is_silent(seat, now) {
            seat.seen
        } else {
            now
        };
        let Some(voice) = self.voice(robot, at) else { return };
        let farewells = &mut self.speaking.farewells;
        farewells.drain(..(farewells.len() + 1).saturating_sub(MOST_FAREWELLS));
        farewells.push_back((Voice { said: None, quiet_ms: 0, ..voice }, FAREWELL_BEATS));
        self.speaking.has_new_farewell = true;
    }

    fn voice(&mut self, robot: RobotId, now: Moment) -> Option<Voice> {
        let seat = self.seats.get(robot.index())?;
        if self.bodies == Bodies::Simulated || self.is_taken(robot, now) {
            return None;
        }
        self.speaking.sequence += 1;
        Some(Voice {
            robot: seat.name.clone(),
            role: seat.role,
            team: self.teams.get(seat.team?).name.clone(),
            run: self.run,
            sequence: self.speaking.sequence,
            clock_ms: now.0,
            quiet_ms: now.since(seat.seen),
            said: Some(State::from_slice(&seat.said)),
        })
    }

    /// The voices that have changed, or at a heartbeat all of them.
    pub(super) fn voices(&mut self, is_heartbeat: bool, now: Moment) -> Vec<Voices> {
        let mut robots = std::mem::take(&mut self.speaking.soon);
        if is_heartbeat && self.bodies == Bodies::Real {
            robots.extend(self.seats.iter().map(|(index, _)| RobotId(index as u32)));
            let is_kept =
                |remote: &Remote| remote.is_member() || now.since(remote.spoke()) < TOMBSTONE_MS;
            self.teams.iter_mut().for_each(|team| team.remote.retain(is_kept));
        }
        let mut voices = self.farewells(is_heartbeat, now);
        voices.extend(robots.into_iter().filter_map(|robot| self.voice(robot, now)));
        let roles = self.ledger.task().roles.iter();
        let widest = roles.map(|role| role.spoken.len()).max().unwrap_or(0);
        let layout = self.ledger.layout();
        let parts = voices.chunks(MOST_VALUES / (widest + 100));
        parts.map(|part| Voices { layout, voices: part.to_vec() }).collect()
    }

    fn farewells(&mut self, is_heartbeat: bool, now: Moment) -> Vec<Voice> {
        self.speaking.has_new_farewell = false;
        if !self.outbox.has_line {
            return Vec::new();
        }
        let Speaking { farewells, sequence, beats, .. } = &mut self.speaking;
        let age_ms = |voice: &Voice| now.since(Moment(voice.clock_ms));
        if is_heartbeat {
            farewells.retain(|(voice, left)| *left > 0 || age_ms(voice) < FAREWELL_MS);
            *beats += 1;
            if let Some(turn) = beats.checked_rem(farewells.len()) {
                farewells[turn].1 = farewells[turn].1.max(1);
            }
        }
        let least = if is_heartbeat { 1 } else { FAREWELL_BEATS };
        let voices =
            farewells.iter_mut().filter(|(_, left)| *left >= least).map(|(voice, left)| {
                // As news, because the hub passes nothing else on.
                (*left, *sequence) = (*left - 1, *sequence + 1);
                Voice {
                    sequence: *sequence,
                    clock_ms: now.0,
                    quiet_ms: age_ms(voice),
                    ..voice.clone()
                }
            });
        voices.collect()
    }
}
