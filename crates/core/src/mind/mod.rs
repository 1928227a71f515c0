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
use crate::crew::{Crew, RobotId};
use crate::policy::{Guess, Reason, Verdict};
use crate::task::Learner;
use crate::{ActionId, Moment, Situation, State};

/// The part of a robot that decides.
pub struct Mind {
    robot: RobotId,
    dice: Xoshiro128PlusPlus,
    failures: Option<Box<Failures>>,
    practice: Option<Box<Practice>>,
    /// The state that it was checked in, while it stays there.
    checked: Option<Box<State>>,
}

impl Mind {
    /// The mind of a robot that has joined a crew. The seed draws its checks and what it explores.
    pub fn new(robot: RobotId, seed: u64) -> Self {
        Self {
            robot,
            dice: Xoshiro128PlusPlus::seed_from_u64(seed),
            failures: None,
            practice: None,
            checked: None,
        }
    }

    /// Whose mind it is.
    pub fn robot(&self) -> RobotId {
        self.robot
    }

    /// Decides until it comes to something other than a message, at most `most` times. The crew
    /// must have [`listen`](Crew::listen)ed to the observation first.
    ///
    /// A message leaves itself nothing to tell, so none is sent twice.
    pub fn decide(
        &mut self,
        crew: &mut Crew,
        mut observation: Observation,
        now: Moment,
        most: u32,
        mut each: impl FnMut(Step),
    ) {
        for _ in 0..most {
            let mut situation = crew.situation(self.robot, &observation, now);
            let keeps_failing = self.bar_failures(crew, &mut situation, observation.failed);
            let (action, mut outcome) = match crew.role(self.robot).learner {
                Learner::Q => self.practise(crew, &situation, &mut observation, now),
                _ => self.choose(crew, &situation, None, observation.did, now),
            };
            if keeps_failing && outcome == Outcome::Asks(Reason::NotAllowed) {
                outcome = Outcome::Asks(Reason::Failed);
            }
            let step = Step { situation, action, outcome };
            crew.carry_out(self.robot, &step, observation.shown.as_deref(), now);
            each(step);
            if !crew.role(self.robot).action(action).is_message() {
                return;
            }
            observation.failed = false;
        }
    }

    /// The lessons decide, unless a Q table knows a `best` action.
    fn choose(
        &mut self,
        crew: &Crew,
        situation: &Situation,
        best: Option<ActionId>,
        did: Option<ActionId>,
        now: Moment,
    ) -> (ActionId, Outcome) {
        let role = crew.role(self.robot);
        let wait = |outcome| (role.while_waiting, outcome);
        if crew.is_paused(self.robot) {
            return wait(Outcome::Paused);
        }
        let policy = crew.ledger().policy(&situation.policy);
        let awaits_team = crew.awaits_team(self.robot, &situation.state, now);
        let verdict = match best {
            _ if crew.pauses().is_outdated() => Verdict::Refitting,
            Some(action) => Verdict::Sure(Guess { action, confidence: 1.0 }),
            None => crew.judge(self.robot, situation),
        };
        match (verdict, did) {
            (_, Some(did)) => self.shadow(crew, verdict, did, awaits_team),
            _ if awaits_team => wait(Outcome::Waits(Reason::Missing)),
            (Verdict::Refitting, _) => wait(Outcome::Waits(Reason::Unsure)),
            (Verdict::Unsure(reason, _), _) => wait(Outcome::Asks(reason)),
            (Verdict::Sure(best), _) if crew.is_freed(self.robot) => (best.action, Outcome::Taught),
            (Verdict::Sure(best), _) => {
                (best.action, Outcome::Alone { check: self.draw(role, policy, situation) })
            }
        }
    }

    /// Scores the policy beside the robot's own program. Messages move nothing, and still go out.
    fn shadow(
        &mut self,
        crew: &Crew,
        verdict: Verdict,
        did: ActionId,
        awaits_team: bool,
    ) -> (ActionId, Outcome) {
        let sure = match verdict {
            Verdict::Sure(best) if !awaits_team => Some(best.action),
            _ => None,
        };
        let message = sure.filter(|&action| crew.role(self.robot).action(action).is_message());
        let action = message.unwrap_or(did);
        let is_telling = sure != Some(action) && !awaits_team && verdict != Verdict::Refitting;
        (action, Outcome::Shadow { sure, check: is_telling.then(|| self.dice.random()) })
    }

    fn bar_failures(&mut self, crew: &Crew, situation: &mut Situation, failed: bool) -> bool {
        if !failed && self.failures.is_none() {
            return false;
        }
        let (layout, role) = (crew.ledger().layout(), crew.role(self.robot));
        let choice = crew.last_choice(self.robot);
        let last = match &choice {
            Some((_, action)) if failed => LastAction::Failed(*action),
            Some((_, action)) if !role.action(*action).is_message() => LastAction::Succeeded,
            _ => LastAction::None,
        };
        let begun = || Some(Box::new(Failures::new(layout, choice?.0)));
        let held = self.failures.take().or_else(begun);
        self.failures = held.filter(|held| held.hold_in(layout, role, &situation.state, last));
        let Some(failures) = &mut self.failures else { return false };
        failures.count(role, &situation.state, last);
        let is_stuck = failures.bar(role, situation);
        if is_stuck && !matches!(crew.ledger().judge(situation), Verdict::Sure(_)) {
            failures.steady(&mut situation.state);
        }
        is_stuck
    }
}
