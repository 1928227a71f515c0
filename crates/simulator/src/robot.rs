//! A robot: where it is, and what it senses.

use tutela_core::practice::{End, Feedback};
use tutela_core::task::Role;
use tutela_core::{Name, Observation};

use crate::rng::Rng;
use crate::task::{ACTIONS, Actions, BUSY, Edition, FAR, FULL, Facts, GAP, Kind, LEFT, PERSON};
use crate::task::{RED, RIGHT, names, readings};
use crate::{Checked, Promise};

pub const TEAMS: [&str; 2] = ["north", "south"];
/// The robots that faults pick from. They are named `r0` and so on.
pub const REGULARS: usize = 6;
/// The one of them that learns from rewards.
pub const PLAYER: usize = 5;
/// The robot that has another's name.
pub const TWIN: usize = REGULARS;

/// What a robot's program wrote.
pub struct Line {
    pub sensed: Facts,
    pub failed: bool,
    /// What it chose by itself, in shadow mode.
    pub did: Option<usize>,
    pub ends_trial: bool,
}

#[derive(Clone)]
pub struct Robot {
    pub number: usize,
    pub name: Name,
    pub kind: Kind,
    pub team: Option<usize>,
    pub agent: usize,
    /// Whether its program runs.
    pub is_present: bool,
    pub frozen_until: u64,
    /// Until then it stays where it is, and all that it tries fails.
    pub stuck_until: u64,
    /// What a perfect sensor would read.
    pub truth: Facts,
    pub masked: Actions,
    /// The most by which its reading of the gap is off.
    pub noise: f64,
    /// Whether its program knows of the feature `person`.
    is_updated: bool,
    /// Whether its own program chooses, in shadow mode.
    is_shadowed: bool,
    /// Whether it has acted on the last reply.
    pub has_acted: bool,
}

impl Robot {
    /// The regulars, a twin of one that is absent at first, and now and then a crowd.
    pub fn draw_all(edition: Edition, agents: usize, rng: &mut Rng) -> Vec<Self> {
        let count = TWIN + 1 + if rng.percent(1) { 70 } else { 0 };
        let draw = |number| Self::draw(number, edition, agents, rng);
        let mut robots = Vec::from_iter((0..count).map(draw));
        let original = robots[rng.below(2)].clone();
        let agent = (original.agent + 1) % agents;
        robots[TWIN] = Self { number: TWIN, agent, is_present: false, ..original };
        robots
    }

    fn draw(number: usize, edition: Edition, agents: usize, rng: &mut Rng) -> Self {
        let kind = match number {
            PLAYER => Kind::Player,
            0 | 2 | 4 => Kind::Sorter,
            _ => Kind::Carrier,
        };
        let mut robot = Self {
            number,
            name: format!("r{number}").into(),
            kind,
            team: (number < PLAYER).then(|| rng.pick(&[0, 0, 0, 1])),
            agent: if number < REGULARS { rng.below(agents) } else { 0 },
            is_present: true,
            frozen_until: 0,
            stuck_until: 0,
            truth: Facts::default(),
            masked: 0,
            noise: rng.pick(&[0.0, 0.001, 0.001 + edition.tolerance / 8.0]),
            is_updated: rng.percent(80),
            is_shadowed: kind != Kind::Player && rng.percent(12),
            has_acted: false,
        };
        robot.move_on(rng);
        robot
    }

    /// Takes it to another state, in which a sensor may have failed or an action be barred.
    fn move_on(&mut self, rng: &mut Rng) {
        let mut flag = |chance| Some(f64::from(rng.percent(chance))).filter(|_| rng.percent(97));
        match self.kind {
            Kind::Sorter => {
                self.truth[RED] = flag(50);
                self.truth[FULL] = flag(30);
                self.truth[PERSON] = flag(5).filter(|_| self.is_updated);
            }
            Kind::Carrier => {
                self.truth[BUSY] = flag(25);
                let steps = if self.team.is_some() { 12 } else { 400 };
                let usual = rng.within(0..steps) as f64 / 4.0;
                self.truth[GAP] =
                    if rng.percent(94) { Some(usual) } else { rng.pick(&[None, Some(FAR)]) };
            }
            Kind::Player => self.truth[FULL] = flag(50),
        }
        self.masked = if rng.percent(15) { 1 << rng.pick(&[LEFT, RIGHT]) } else { 0 };
    }

    /// Its program's next line. Once the faults have stopped, it stays where it is.
    pub fn next_line(&mut self, is_settling: bool, now: u64, rng: &mut Rng) -> Line {
        let mut line = Line { sensed: self.truth, failed: false, did: None, ends_trial: false };
        if !is_settling {
            let is_stuck = now < self.stuck_until;
            line.failed = self.has_acted && (is_stuck || rng.percent(35));
            if !line.failed && !is_stuck && rng.percent(if self.has_acted { 60 } else { 25 }) {
                self.move_on(rng);
            }
            let blur = |gap| if gap == FAR { gap } else { gap + rng.noise(self.noise) };
            line.sensed = self.truth;
            line.sensed[GAP] = self.truth[GAP].map(blur);
            line.ends_trial = self.kind == Kind::Player && rng.percent(20);
        }
        let own_choice = if self.masked == 1 << LEFT { RIGHT } else { LEFT };
        line.did = self.is_shadowed.then_some(own_choice);
        line
    }

    pub fn observation(
        &self,
        line: &Line,
        edition: Edition,
        role: &Role,
        rng: &mut Rng,
    ) -> Checked<Observation> {
        let features: &[usize] = match self.kind {
            Kind::Sorter if self.is_updated && edition.has(PERSON) => &[FULL, PERSON, RED],
            Kind::Sorter => &[FULL, RED],
            Kind::Carrier => &[BUSY, GAP],
            Kind::Player => &[FULL],
        };
        let misfit = |cause| (Promise::Support, format!("a sound line was refused: {cause}"));
        let observed = role.observation(&readings(&line.sensed, features.iter().copied()));
        let mut observation = Observation::from(observed.map_err(misfit)?);
        if self.masked != 0 {
            let allowed = names(edition.actions(self.kind) & !self.masked);
            observation.barred = role.masked(&allowed).map_err(misfit)?;
        }
        let did = line.did.map(|action| role.action_named(ACTIONS[action]));
        observation.did = did.transpose().map_err(misfit)?;
        observation.failed = line.failed;
        if self.kind == Kind::Player {
            let end = line.ends_trial.then(|| rng.pick(&[End::Terminated, End::Truncated]));
            observation.feedback =
                Feedback { reward: self.has_acted.into(), end, shuns_waiting: false };
        }
        Ok(observation)
    }
}
