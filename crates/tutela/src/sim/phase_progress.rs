//! How far a host's robots have come in one phase of a scripted run.

use tutela_core::host::{HostState, RobotId};
use tutela_core::policy::Reason;
use tutela_core::practice::Stage;
use tutela_core::task::Scope;
use tutela_core::{Outcome, Step};
use tutela_worlds::Phase;

use super::summary::PhaseSummary;

/// After so many ends in a row with no result, a robot's world is taken never to restart it.
const MOST_EMPTY_ENDS: u8 = 100;

pub(super) struct PhaseProgress {
    /// By robot. One that does not learn from rewards has no trials, and plays on.
    trials_left: Vec<Option<u32>>,
    /// By robot, the ends since its last result.
    empty_ends: Vec<u8>,
    /// The robots that wait for the script's answer or guide, each with its last step.
    stuck: Vec<(RobotId, Step)>,
    pub summary: PhaseSummary,
}

impl PhaseProgress {
    /// Gives so many `players` of a host their trials. Only the first host has robots that are
    /// guided for their whole role.
    pub fn new(phase: Phase, players: usize, host_state: &HostState, is_first: bool) -> Self {
        let robots = || (0..host_state.count() as u32).map(RobotId);
        let roles = host_state.log().task().roles.iter().filter(|role| role.learns_from_rewards());
        let firsts =
            roles.filter_map(|role| robots().find(|&it| host_state.role(it).id == role.id));
        let firsts = Vec::from_iter(firsts.filter(|_| is_first));
        let is_guided = |robot| {
            let team = host_state.team(robot);
            host_state.role(robot).policy == Scope::Own
                || firsts
                    .iter()
                    .any(|&it| it == robot || team.is_some() && host_state.team(it) == team)
        };
        let trials = |robot: RobotId| {
            let plays =
                robot.index() < players && (phase.stage != Stage::Imitate || is_guided(robot));
            let trials = if plays { phase.trials } else { 0 };
            host_state.role(robot).learns_from_rewards().then_some(trials)
        };
        let summary = PhaseSummary::new(phase.stage);
        let empty_ends = vec![0; host_state.count()];
        Self { trials_left: robots().map(trials).collect(), empty_ends, stuck: Vec::new(), summary }
    }

    /// The robots that have trials to play.
    pub fn playing(&self) -> impl Iterator<Item = RobotId> {
        let robots = (0..).map(RobotId).zip(&self.trials_left);
        robots.filter(|(_, left)| left.is_some_and(|left| left > 0)).map(|(robot, _)| robot)
    }

    /// Whether a robot has played all its trials.
    pub fn is_resting(&self, robot: RobotId) -> bool {
        self.trials_left[robot.index()] == Some(0)
    }

    /// Notes a step in which a robot did not act.
    pub fn note(&mut self, robot: RobotId, step: Step, is_waiting: bool) {
        let is_guiding = self.summary.stage == Stage::Imitate;
        match step.outcome {
            Outcome::Ends { result: Some(result), .. } => {
                let left = &mut self.trials_left[robot.index()];
                *left = left.map(|left| left.saturating_sub(1));
                self.empty_ends[robot.index()] = 0;
                self.summary.count(result);
            }
            Outcome::Ends { result: None, is_paused: false, .. } => {
                let ends = &mut self.empty_ends[robot.index()];
                *ends = ends.saturating_add(1);
            }
            Outcome::Asks(_) if is_waiting => self.stuck.push((robot, step)),
            Outcome::Waits(Reason::Unguided | Reason::NotAllowed) if is_waiting && is_guiding => {
                self.stuck.push((robot, step));
            }
            _ => {}
        }
    }

    /// A robot whose trials keep ending before their first step, if there is one.
    pub fn never_restarted(&self) -> Option<RobotId> {
        self.playing().find(|robot| self.empty_ends[robot.index()] >= MOST_EMPTY_ENDS)
    }

    pub fn take_stuck(&mut self) -> Vec<(RobotId, Step)> {
        std::mem::take(&mut self.stuck)
    }
}
