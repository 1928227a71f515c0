//! Who decides for a robot, and in which order.

use std::borrow::Cow;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::checks::CheckSampler;
use super::failures::FailureWatch;
use super::{Observation, Outcome, Step, View};
use crate::policy::{Guess, Reason, Verdict};
use crate::practice::{ActiveTrial, Stage, Tracker, TrialView};
use crate::robot_id::RobotId;
use crate::showing::Driven;
use crate::{ActionId, Situation};

/// The part of a robot that decides.
pub struct Decider {
    robot: RobotId,
    rng: Xoshiro128PlusPlus,
    failures: FailureWatch,
    checks: CheckSampler,
    /// The trial under way. The host's practice begins and ends it.
    pub(crate) trial: Option<Box<ActiveTrial>>,
}

impl Decider {
    /// The decider of a robot. The seed draws its checks and what it explores.
    pub fn new(robot: RobotId, seed: u64) -> Self {
        Self {
            robot,
            rng: Xoshiro128PlusPlus::seed_from_u64(seed),
            failures: FailureWatch::default(),
            checks: CheckSampler::default(),
            trial: None,
        }
    }

    /// Whose decider it is.
    pub fn robot(&self) -> RobotId {
        self.robot
    }

    /// Makes one decision.
    pub fn decide(&mut self, view: &View, mut situation: Situation, seen: &Observation) -> Step {
        if let Cow::Owned(bound) = view.log.rules().bind(&situation) {
            situation = bound;
        }
        let is_stuck = self.failures.bar(view, &mut situation, seen.failed);
        // A stuck robot's state is steadied, which may take it across the bound of a `never`.
        if is_stuck && let Cow::Owned(bound) = view.log.rules().bind(&situation) {
            situation = bound;
            situation.leave_an_answer(view.role);
        }
        let (action, mut outcome) = self.choose(view, &situation, seen);
        if is_stuck && outcome == Outcome::Asks(Reason::NotAllowed) {
            outcome = Outcome::Asks(Reason::Failed);
        }
        Step { situation, action, outcome }
    }

    /// The first of these that has something to say decides.
    fn choose(&mut self, view: &View, situation: &Situation, seen: &Observation) -> Choice {
        let wait = |outcome| (view.role.while_waiting, outcome);
        let mut trial = self.trial.as_deref_mut().filter(|_| view.trial.is_some());
        let best = trial.as_mut().and_then(|trial| trial.find_best(view.log, situation));
        let verdict = || match best {
            _ if view.is_outdated => Verdict::Refitting,
            Some(action) => Verdict::Sure(Guess { action, confidence: 1.0 }),
            None => view.judge(situation),
        };

        // 1. The end of a trial, and a pause.
        if let Some(TrialView::Ended { is_unannounced, result }) = view.trial {
            return wait(Outcome::Ends { is_unannounced, result, is_paused: view.is_paused });
        }
        if view.is_paused {
            return wait(Outcome::Paused);
        }
        // 2. A teacher who drives it.
        match view.driven {
            Some(Driven::To { action, .. }) => return drive(view, situation, verdict(), action),
            Some(Driven::CutOff) => return wait(Outcome::Waits(Reason::Unguided)),
            None => {}
        }
        // 3. The robot's own program, in shadow mode.
        if let Some(did) = seen.did {
            return shadow(view, verdict(), did, &mut self.rng);
        }
        // 4. Nobody, while what the robot knows is incomplete or out of date.
        if view.awaits_team {
            return wait(Outcome::Waits(Reason::Missing));
        }
        if view.is_outdated {
            return wait(Outcome::Waits(Reason::Unsure));
        }
        // 5. A guide, or exploration where no correction holds, as the stage of practice has it.
        if let (Some(trial), Some(TrialView::Running { awaits_table, tracker })) =
            (trial, view.trial)
        {
            match trial.stage {
                Stage::Imitate if tracker == Tracker::Stopped => {
                    return wait(Outcome::Waits(Reason::Untracked));
                }
                Stage::Imitate => {
                    return follow_guide(view, situation, view.guide.map(|guide| guide.action));
                }
                _ if awaits_table => return wait(Outcome::Waits(Reason::Unsure)),
                Stage::Practise if tracker != Tracker::Sound => {
                    return wait(Outcome::Waits(Reason::Untracked));
                }
                Stage::Practise if !trial.is_corrected() => {
                    let explored =
                        trial.explore(view.role, situation, seen.feedback, &mut self.rng);
                    if let Some(action) = explored {
                        return (action, Outcome::Alone { check: None });
                    }
                }
                // What practice has found is not the teacher's to check.
                Stage::Practise | Stage::Perform => {
                    if let Some(action) = trial.overruling() {
                        return (action, Outcome::Alone { check: None });
                    }
                }
            }
        }
        // 6. A rule, then the policy if it is sure or may guess, and otherwise the teacher.
        match verdict() {
            Verdict::Refitting => wait(Outcome::Waits(Reason::Unsure)),
            Verdict::Unsure(Reason::Unsure, Some(best)) if view.may_guess(situation, best) => {
                let check = self.checks.draw(view, situation, &mut self.rng);
                (best.action, Outcome::Guessed { check })
            }
            Verdict::Unsure(reason, _) => wait(Outcome::Asks(reason)),
            Verdict::Sure(best) if view.is_freed => {
                self.checks.skip(view, situation);
                (best.action, Outcome::Taught)
            }
            Verdict::Sure(best) => {
                let check = self.checks.draw(view, situation, &mut self.rng);
                (best.action, Outcome::Alone { check })
            }
        }
    }
}

type Choice = (ActionId, Outcome);

/// Scores the policy beside the robot's own program. Messages move nothing, and still go out.
fn shadow(view: &View, verdict: Verdict, did: ActionId, rng: &mut impl Rng) -> Choice {
    let sure = match verdict {
        Verdict::Sure(best) if !view.awaits_team => Some(best.action),
        _ => None,
    };
    let message = sure.filter(|&action| view.role.action(action).is_message());
    let action = message.unwrap_or(did);
    let is_telling = sure != Some(action) && !view.awaits_team && verdict != Verdict::Refitting;
    (action, Outcome::Shadow { sure, check: is_telling.then(|| rng.random()) })
}

/// The policy's messages move nothing, and go out before the teacher's action.
fn drive(view: &View, situation: &Situation, verdict: Verdict, action: ActionId) -> Choice {
    let is_message = |action| view.role.action(action).is_message();
    match verdict {
        Verdict::Sure(best)
            if is_message(best.action) && !is_message(action) && !view.awaits_team =>
        {
            (best.action, Outcome::Alone { check: None })
        }
        _ => follow_guide(view, situation, Some(action)),
    }
}

fn follow_guide(view: &View, situation: &Situation, guide: Option<ActionId>) -> Choice {
    match guide {
        Some(action) if view.role.allows(action, &situation.state, &situation.barred) => {
            (action, Outcome::Guided)
        }
        Some(_) => (view.role.while_waiting, Outcome::Waits(Reason::NotAllowed)),
        None => (view.role.while_waiting, Outcome::Waits(Reason::Unguided)),
    }
}
