//! Carries voices between the hosts of a team, and repeats them to newcomers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;

use super::line::Lines;
use super::{LineId, Peer};
use crate::name::check_name;
use crate::share::Shares;
use crate::task::Task;
use crate::wire::{Down, Voice, Voices};
use crate::{Mark, Moment, Name};

/// The most robots whose voices are carried.
const MOST_VOICES: usize = 100_000;
/// The most robots that are remembered to have left.
const MOST_TOMBSTONES: usize = 1024;
/// When there is no room, a voice this old gives way.
const STALE_MS: u64 = 60_000;
/// The most voices in one message.
const VOICES_PER_MESSAGE: usize = 256;

/// A robot's latest voice.
struct Held {
    voice: Voice,
    layout: Mark,
    came: Moment,
    /// Whose share it counts against.
    peer: Peer,
}

#[derive(Default)]
struct Team {
    voices: BTreeMap<Name, Held>,
    /// The lines that have spoken in it, but for the trunk, which hears every team.
    lines: BTreeSet<LineId>,
}

impl Team {
    fn replay(&self, layout: Mark, now: Moment) -> impl Iterator<Item = Voice> {
        let held = self.voices.values().filter(move |held| held.layout == layout);
        held.map(move |held| aged(&held.voice, now.since(held.came)))
    }
}

pub(super) struct Switchboard {
    teams: HashMap<Name, Team>,
    shares: Shares,
    /// The team and name of robots that have left, oldest first.
    tombstones: VecDeque<(Name, Name)>,
    swept: Moment,
}

impl Default for Switchboard {
    fn default() -> Self {
        Self {
            teams: HashMap::default(),
            shares: Shares::new(MOST_VOICES),
            tombstones: VecDeque::new(),
            swept: Moment::default(),
        }
    }
}

impl Switchboard {
    pub fn relay(&mut self, from: LineId, said: Voices, now: Moment, lines: &mut Lines) {
        let Some(peer) = lines.open.get(&from).map(|line| line.peer.clone()) else { return };
        let mut outgoing = BTreeMap::<LineId, Vec<Voice>>::new();
        let mut replayed = BTreeSet::new();
        for voice in said.voices {
            let known = self.teams.get(&voice.team).and_then(|team| team.voices.get(&voice.robot));
            // A robot's farewell is repeated long after it may have joined another host.
            let is_outdated = |Held { voice: it, came, .. }: &Held| {
                let is_older = now.ago(voice.quiet_ms) < came.ago(it.quiet_ms);
                it.run != voice.run && it.said.is_some() && is_older
            };
            if voice.said.is_none() && known.is_some_and(is_outdated) {
                continue;
            }
            let known = known.map(|known| &known.voice);
            if known.is_none() && !self.shares.has_room(&peer) {
                continue;
            }
            let is_news =
                known.is_none_or(|it| it.run != voice.run || it.sequence < voice.sequence);
            let has_just_left = voice.said.is_none() && known.is_none_or(|it| it.said.is_some());
            // Its host may have forgotten the team while it had no robot there.
            let has_joined = voice.said.is_some() && known.is_none_or(|it| it.said.is_none());

            let team = self.teams.entry(voice.team.clone()).or_default();
            if lines.trunk != Some(from)
                && (team.lines.insert(from) || has_joined)
                && replayed.insert(voice.team.clone())
            {
                team.lines.retain(|line| lines.open.contains_key(line));
                let is_other = |it: &Voice| it.run != voice.run && it.robot != voice.robot;
                let others = team.replay(said.layout, now).filter(is_other);
                outgoing.entry(from).or_default().extend(others);
            }
            if !is_news {
                continue;
            }
            for &line in team.lines.iter().chain(&lines.trunk).filter(|&&line| line != from) {
                outgoing.entry(line).or_default().push(voice.clone());
            }
            if has_just_left {
                self.tombstones.push_back((voice.team.clone(), voice.robot.clone()));
            }
            self.shares.add(&peer);
            let held = Held { voice, layout: said.layout, came: now, peer: peer.clone() };
            if let Some(earlier) = team.voices.insert(held.voice.robot.clone(), held) {
                self.shares.remove(&earlier.peer);
            }
        }
        self.bury();
        for (line, voices) in outgoing {
            send(&voices, said.layout, line, lines);
        }
    }

    /// When a robot that speaks in a team last observed.
    pub fn observed(&self, team: &str, robot: &str) -> Option<Moment> {
        let Held { voice, came, .. } = self.teams.get(team)?.voices.get(robot)?;
        voice.said.is_some().then(|| came.ago(voice.quiet_ms))
    }

    /// Tells a line all that is held of a team.
    pub fn repeat(&self, team: &str, layout: Mark, to: LineId, now: Moment, lines: &mut Lines) {
        let held = self.teams.get(team).into_iter().flat_map(|team| team.replay(layout, now));
        send(&held.collect::<Vec<_>>(), layout, to, lines);
    }

    pub fn forget_team(&mut self, team: &str) {
        let team = self.teams.remove(team).unwrap_or_default();
        team.voices.values().for_each(|held| self.shares.remove(&held.peer));
    }

    /// Forgets the voice of a robot that went from `team` at `at`, unless it has observed since.
    pub fn forget_gone(&mut self, team: &Name, robot: &Name, at: Moment) {
        self.remove_if(team, robot, |held| held.came.ago(held.voice.quiet_ms) <= at);
    }

    fn bury(&mut self) {
        let excess = self.tombstones.len().saturating_sub(MOST_TOMBSTONES);
        for (team, robot) in Vec::from_iter(self.tombstones.drain(..excess)) {
            self.remove_if(&team, &robot, |held| held.voice.said.is_none());
        }
    }

    fn remove_if(&mut self, name: &Name, robot: &Name, is_due: impl Fn(&Held) -> bool) {
        let Some(team) = self.teams.get_mut(name) else { return };
        if let Some(held) = team.voices.get(robot).filter(|held| is_due(held)) {
            self.shares.remove(&held.peer);
            team.voices.remove(robot);
        }
        if team.voices.is_empty() {
            self.teams.remove(name);
        }
    }

    /// Silent robots are kept while their tokens have room: a newcomer must know whom it cannot
    /// hear.
    pub fn make_room(&mut self, now: Moment) {
        if now.since(self.swept) < 1000 {
            return;
        }
        self.swept = now;
        let full = self.shares.holders().filter(|peer| !self.shares.has_room(peer));
        let full = BTreeSet::from_iter(full.cloned());
        if !full.is_empty() {
            self.retain(|held| now.since(held.came) < STALE_MS || !full.contains(&held.peer));
        }
    }

    /// Forgets the voices of robots that are gone, but not that they have left.
    pub fn forget(&mut self, is_gone: impl Fn(&Voice) -> bool) {
        self.retain(|held| held.voice.said.is_none() || !is_gone(&held.voice));
    }

    fn retain(&mut self, keep: impl Fn(&Held) -> bool) {
        self.teams.retain(|_, team| {
            for (_, held) in team.voices.extract_if(.., |_, held| !keep(held)) {
                self.shares.remove(&held.peer);
            }
            !team.voices.is_empty()
        });
    }
}

fn send(voices: &[Voice], layout: Mark, line: LineId, lines: &mut Lines) {
    for voices in voices.chunks(VOICES_PER_MESSAGE) {
        lines.send(line, Down::Voices(Voices { layout, voices: voices.into() }));
    }
}

pub(super) fn fits(voice: &Voice, task: &Task) -> bool {
    check_name(&voice.team).is_ok() && voice.fits(task)
}

/// The voice as its sender would have put it `held_ms` later, had it observed nothing since.
fn aged(voice: &Voice, held_ms: u64) -> Voice {
    Voice {
        clock_ms: voice.clock_ms.saturating_add_unsigned(held_ms),
        quiet_ms: voice.quiet_ms.saturating_add(held_ms),
        ..voice.clone()
    }
}
