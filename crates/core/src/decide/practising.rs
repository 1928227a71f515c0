//! The decision of a robot whose role has the `q` learner.

use std::mem::take;
use std::sync::Arc;

use super::{Decider, Observation, Outcome};
use crate::host::{HostState, Tracker};
use crate::policy::Reason;
use crate::practice::{Attempt, End, Ending, Feedback, Stage};
use crate::wire::Status;
use crate::{ActionId, Moment, Situation, State};

/// A decider's trial, and the host's epoch at which it was last found to be current.
pub(super) struct Practice {
    attempt: Attempt,
    epoch: u64,
}

impl Decider {
    /// Books the rewards since the last observation, and then ends the trial or takes a step.
    pub(super) fn practise(
        &mut self,
        host: &mut HostState,
        situation: &Situation,
        observation: &mut Observation,
        now: Moment,
    ) -> (ActionId, Outcome) {
        let (robot, state) = (self.robot, &situation.state);
        let Feedback { end, shuns_waiting, .. } = observation.feedback;
        let is_over = self.account(host, state, take(&mut observation.feedback.reward), end, now);
        if is_over || end.is_some() {
            let notes = host.notes(robot);
            (notes.guide, notes.shown) = Default::default();
            let outcome = Outcome::Ends { is_news: is_over, is_paused: host.is_paused(robot) };
            return (host.role(robot).while_waiting, outcome);
        }

        let mut practice = self.practice.take().unwrap_or_else(|| self.begin(host));
        let (attempt, role) = (&mut practice.attempt, host.role(robot));
        let allows = |action: usize| role.allows(ActionId(action as u16), state, &situation.barred);
        let best = attempt.table.greedy(state, allows).map(|action| ActionId(action as u16));
        let wait = |reason| (role.while_waiting, Outcome::Waits(reason));
        let is_held = host.is_paused(robot)
            || host.pauses().is_outdated()
            || host.awaits_team(robot, state, now);
        let (action, outcome) = match attempt.stage.0 {
            _ if is_held || observation.did.is_some() => {
                self.choose(host, situation, best, observation.did, now)
            }
            Stage::Imitate => match host.guiding(robot, now) {
                Some(guide) if allows(guide.action.index()) => {
                    attempt.ticket.get_or_insert(guide.ticket);
                    (guide.action, Outcome::Guided)
                }
                Some(_) => wait(Reason::NotAllowed),
                None => wait(Reason::Unguided),
            },
            _ if host.awaits_table(robot) => wait(Reason::Unsure),
            Stage::Perform => self.choose(host, situation, best, None, now),
            Stage::Practise if host.tracker(robot, now) != Tracker::Sound => {
                wait(Reason::Untracked)
            }
            // A robot that has lost a sensor or a teammate is taught what to do, and does not guess.
            Stage::Practise if best.is_none() && state.iter().any(|value| value.is_null()) => {
                self.choose(host, situation, None, None, now)
            }
            Stage::Practise => {
                let shunned = shuns_waiting.then_some(role.while_waiting.index());
                let may_try = |action| allows(action) && Some(action) != shunned;
                match attempt.explore(state, may_try, &mut self.rng) {
                    Some(action) => (ActionId(action as u16), Outcome::Alone { check: None }),
                    None => self.choose(host, situation, best, None, now),
                }
            }
        };

        if outcome.status() == Status::Acting && observation.did.is_none() {
            attempt.step(state, action, host.track(robot).map(|track| track.last()));
        }
        attempt.asked = attempt.asked.saturating_add(matches!(outcome, Outcome::Asks(_)).into());
        host.notes(robot).shown = (attempt.steps, attempt.reward, best);
        self.practice = Some(practice);
        (action, outcome)
    }

    fn begin(&self, host: &HostState) -> Box<Practice> {
        let (name, role) = (host.name(self.robot).clone(), host.role(self.robot));
        let (task, stage) = (host.log().task().clone(), host.log().practice_log().stage(role));
        let attempt = Attempt::new(name, task, role.id, stage, host.table(self.robot));
        Box::new(Practice { attempt, epoch: host.coaching_epochs().0 })
    }

    /// Brings the trial up to date, and hands it in if it is over. Says whether the monitor or
    /// `max_steps` ended it.
    fn account(
        &mut self,
        host: &mut HostState,
        state: &State,
        reward: f64,
        end: Option<End>,
        now: Moment,
    ) -> bool {
        let since = take(&mut host.notes(self.robot).since);
        let Some(mut practice) = self.practice.take() else { return false };
        let is_current = self.review(host, &mut practice);
        let attempt = &mut practice.attempt;
        // A program that has been silent may have started again, in another episode.
        let has_crashed = since.has_lapsed && end.is_none();
        attempt.earn(since.reward);
        attempt.earn(if has_crashed { 0.0 } else { reward });

        let has_ended = since.has_ended && attempt.steps > 0;
        let is_spent = attempt.steps >= attempt.role().q.max_steps && !has_crashed;
        if let Some(track) = host.track(self.robot) {
            attempt.see(track.last());
        }
        if !has_ended && host.tracker(self.robot, now) == Tracker::Silent {
            attempt.lose_tracker();
        }
        let ending = match end {
            _ if has_ended => Ending::Terminated,
            Some(end) => end.into(),
            None if is_spent => Ending::Truncated,
            None if has_crashed || !is_current => Ending::Interrupted,
            None => {
                self.practice = Some(practice);
                return false;
            }
        };
        self.hand_in(host, *practice, ending, state);
        has_ended || is_spent
    }

    /// Whether a trial can go on under the host's stage and table.
    fn review(&self, host: &HostState, Practice { attempt, epoch }: &mut Practice) -> bool {
        let (latest, log_began) = host.coaching_epochs();
        if *epoch == latest {
            return true;
        }
        let (role, practice_log) = (host.role(self.robot), host.log().practice_log());
        if *epoch < log_began
            || attempt.steps == 0
            || !Arc::ptr_eq(&attempt.task, host.log().task())
            || attempt.stage != practice_log.stage(role)
        {
            return false;
        }
        *epoch = latest;
        if attempt.stage.0 == Stage::Practise {
            return !practice_log.is_void(role, &attempt.robot, attempt.history.upto);
        }
        (attempt.table, attempt.history) = host.table(self.robot);
        true
    }

    fn hand_in(&self, host: &mut HostState, practice: Practice, mut ending: Ending, state: &State) {
        let Practice { mut attempt, epoch } = practice;
        if !Arc::ptr_eq(&attempt.task, host.log().task()) {
            ending = Ending::Interrupted;
        }
        let is_worth_keeping = match (attempt.stage.0, ending) {
            (Stage::Perform, Ending::Terminated | Ending::Truncated) => {
                attempt.steps > 0 || attempt.asked > 0
            }
            (Stage::Imitate | Stage::Perform, Ending::Interrupted) => false,
            _ => attempt.steps > 0,
        };
        if is_worth_keeping {
            attempt.mark(None, host.track(self.robot).map(|track| track.last()));
            let trial = attempt.end(host.next_trial_id(), ending, state);
            host.hand_in(trial, epoch);
        }
    }

    /// Hands in the trial of a robot that is about to leave, so that its practice is not lost.
    pub fn interrupt(&mut self, host: &mut HostState) {
        let Some(mut practice) = self.practice.take() else { return };
        let since = take(&mut host.notes(self.robot).since);
        practice.attempt.earn(since.reward);
        let ending = if since.has_ended { Ending::Terminated } else { Ending::Interrupted };
        self.hand_in(host, *practice, ending, &State::new());
    }
}
