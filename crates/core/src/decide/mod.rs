//! A robot's decision: Confident Execution, from Chernova and Veloso's "Teaching Multi-Robot
//! Coordination using Demonstration of Communication and State Sharing".

mod checking;
mod failures;
mod noise;
mod practising;
mod step;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
pub use step::{Observation, Outcome, Shown, Step};

use self::failures::{Failures, LastAction};
use self::practising::Practice;
use crate::host::{HostState, RobotId};
use crate::policy::{Guess, Reason, Verdict};
use crate::task::Learner;
use crate::{ActionId, Moment, Situation, State};

/// The part of a robot that decides.
pub struct Decider {
    robot: RobotId,
    rng: Xoshiro128PlusPlus,
    failures: Option<Box<Failures>>,
    practice: Option<Box<Practice>>,
    /// The state that it was checked in, while it stays there.
    checked: Option<Box<State>>,
}

impl Decider {
    /// The decider of a robot that has joined a host. The seed draws its checks and what it explores.
    pub fn new(robot: RobotId, seed: u64) -> Self {
        Self {
            robot,
            rng: Xoshiro128PlusPlus::seed_from_u64(seed),
            failures: None,
            practice: None,
            checked: None,
        }
    }

    /// Whose decider it is.
    pub fn robot(&self) -> RobotId {
        self.robot
    }

    /// Decides until it comes to something other than a message, at most `most` times. The host
    /// must have [`listen`](HostState::listen)ed to the observation first.
    ///
    /// A message leaves itself nothing to tell, so none is sent twice.
    pub fn decide(
        &mut self,
        host: &mut HostState,
        mut observation: Observation,
        now: Moment,
        most: u32,
        mut each: impl FnMut(Step),
    ) {
        for _ in 0..most {
            let mut situation = host.situation(self.robot, &observation, now);
            let keeps_failing = self.bar_failures(host, &mut situation, observation.failed);
            let (action, mut outcome) = match host.role(self.robot).learner {
                Learner::Q => self.practise(host, &situation, &mut observation, now),
                _ => self.choose(host, &situation, None, observation.did, now),
            };
            if keeps_failing && outcome == Outcome::Asks(Reason::NotAllowed) {
                outcome = Outcome::Asks(Reason::Failed);
            }
            let step = Step { situation, action, outcome };
            host.carry_out(self.robot, &step, observation.shown.as_deref(), now);
            each(step);
            if !host.role(self.robot).action(action).is_message() {
                return;
            }
            observation.failed = false;
        }
    }

    /// The lessons decide, unless a Q table knows a `best` action.
    fn choose(
        &mut self,
        host: &HostState,
        situation: &Situation,
        best: Option<ActionId>,
        did: Option<ActionId>,
        now: Moment,
    ) -> (ActionId, Outcome) {
        let role = host.role(self.robot);
        let wait = |outcome| (role.while_waiting, outcome);
        if host.is_paused(self.robot) {
            return wait(Outcome::Paused);
        }
        let policy = host.log().policy(&situation.policy);
        let awaits_team = host.awaits_team(self.robot, &situation.state, now);
        let verdict = match best {
            _ if host.pauses().is_outdated() => Verdict::Refitting,
            Some(action) => Verdict::Sure(Guess { action, confidence: 1.0 }),
            None => host.judge(self.robot, situation),
        };
        match (verdict, did) {
            (_, Some(did)) => self.shadow(host, verdict, did, awaits_team),
            _ if awaits_team => wait(Outcome::Waits(Reason::Missing)),
            (Verdict::Refitting, _) => wait(Outcome::Waits(Reason::Unsure)),
            (Verdict::Unsure(reason, _), _) => wait(Outcome::Asks(reason)),
            (Verdict::Sure(best), _) if host.is_freed(self.robot) => (best.action, Outcome::Taught),
            (Verdict::Sure(best), _) => {
                (best.action, Outcome::Alone { check: self.draw(role, policy, situation) })
            }
        }
    }

    /// Scores the policy beside the robot's own program. Messages move nothing, and still go out.
    fn shadow(
        &mut self,
        host: &HostState,
        verdict: Verdict,
        did: ActionId,
        awaits_team: bool,
    ) -> (ActionId, Outcome) {
        let sure = match verdict {
            Verdict::Sure(best) if !awaits_team => Some(best.action),
            _ => None,
        };
        let message = sure.filter(|&action| host.role(self.robot).action(action).is_message());
        let action = message.unwrap_or(did);
        let is_telling = sure != Some(action) && !awaits_team && verdict != Verdict::Refitting;
        (action, Outcome::Shadow { sure, check: is_telling.then(|| self.rng.random()) })
    }

    fn bar_failures(&mut self, host: &HostState, situation: &mut Situation, failed: bool) -> bool {
        if !failed && self.failures.is_none() {
            return false;
        }
        let (task_version, role) = (host.log().task_version(), host.role(self.robot));
        let choice = host.last_choice(self.robot);
        let last = match &choice {
            Some((_, action)) if failed => LastAction::Failed(*action),
            Some((_, action)) if !role.action(*action).is_message() => LastAction::Succeeded,
            _ => LastAction::None,
        };
        let begun = || Some(Box::new(Failures::new(task_version, choice?.0)));
        let held = self.failures.take().or_else(begun);
        self.failures =
            held.filter(|held| held.hold_in(task_version, role, &situation.state, last));
        let Some(failures) = &mut self.failures else { return false };
        failures.count(role, &situation.state, last);
        let is_stuck = failures.bar(role, situation);
        if is_stuck && !matches!(host.log().judge(situation), Verdict::Sure(_)) {
            failures.steady(&mut situation.state);
        }
        is_stuck
    }
}
