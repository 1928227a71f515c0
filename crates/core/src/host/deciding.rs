//! What a decider needs of its host: the whole situation before a decision, and its effects after.

use smallvec::SmallVec;

use super::{HostState, RobotId, history};
use crate::policy::Reason;
use crate::task::{RoleId, Scope, Source};
use crate::wire::{Check, DecisionSource};
use crate::{
    ActionId, Moment, Observation, Outcome, PolicyKey, Shown, Situation, State, Step, Value,
};

impl HostState {
    /// Whose policy decides for a robot.
    pub fn policy_key(&self, robot: RobotId) -> PolicyKey {
        let role = self.role(robot);
        let owner = (role.policy == Scope::Own).then(|| self.name(robot).clone());
        PolicyKey { role: role.id, owner }
    }

    /// An observation, with what the robot has sent and what it hears.
    pub(crate) fn situation(
        &self,
        robot: RobotId,
        observation: &Observation,
        now: Moment,
    ) -> Situation {
        let (seat, role) = (&self.seats[robot.index()], self.role(robot));
        let mut state = State::from_slice(&observation.observed);
        for feature in &role.features[role.observed..] {
            state.push(match feature.source {
                Source::Heard { role, spoken, combine } => {
                    combine.apply(&self.heard(robot, role, spoken, now))
                }
                _ => Value::NULL,
            });
        }
        for (feature, said) in role.spoken.iter().zip(&seat.said) {
            if feature.index() >= role.observed {
                state[feature.index()] = *said;
            }
        }
        Situation { policy: self.policy_key(robot), state, barred: observation.barred.clone() }
    }

    /// What each teammate of `role` says of a spoken feature. A silent one says null, and of two
    /// with one name, only its holder counts.
    fn heard(
        &self,
        robot: RobotId,
        role: RoleId,
        spoken: usize,
        now: Moment,
    ) -> SmallVec<[Value; 4]> {
        let mut values = SmallVec::new();
        let Some(team) = self.seats[robot.index()].team else { return values };
        let team = self.teams.get(team);
        for member in team.members.iter().filter(|member| **member != robot) {
            let mate = &self.seats[member.index()];
            if mate.role == role {
                let is_taken = self.is_taken(*member, now);
                let is_heard = !is_taken && !self.is_silent(mate, now);
                if !is_taken || team.remote.iter().all(|holder| holder.update.robot != mate.name) {
                    values.push(if is_heard { mate.said[spoken] } else { Value::NULL });
                }
            }
        }
        for remote in team.remote.iter().filter(|remote| remote.update.role == role) {
            if self.taken.is_empty() || !self.speaks_as(&remote.update, now) {
                values.extend(remote.says(spoken, self.log_state.task().silent_after_ms, now));
            }
        }
        if self.has_unheard(robot, role) {
            values.push(Value::NULL);
        }
        values
    }

    /// Whether a robot has just started, and lacks something that its teammates may yet tell it.
    pub(crate) fn awaits_team(&self, robot: RobotId, state: &[Value], now: Moment) -> bool {
        let seat = &self.seats[robot.index()];
        let is_unheard = |(feature, value): (&crate::task::Feature, &Value)| {
            value.is_null() && matches!(feature.source, Source::Heard { .. })
        };
        let is_new = now.since(seat.joined) < self.log_state.task().silent_after_ms;
        !self.mode.is_simulated()
            && seat.team.is_some()
            && self.role(robot).features.iter().zip(state).any(is_unheard)
            && (is_new || self.awaits_list(robot))
    }

    /// The state and action of a robot's last decision, unless it waited.
    pub(crate) fn last_choice(&self, robot: RobotId) -> Option<(State, ActionId)> {
        let last = self.seats[robot.index()].history.last(self.role(robot), Moment::default())?;
        matches!(last.source, DecisionSource::Alone | DecisionSource::Taught)
            .then_some((last.state, last.action))
    }

    /// Sends the step's message, question or check, and remembers it.
    pub(crate) fn carry_out(
        &mut self,
        robot: RobotId,
        step: &Step,
        shown: Option<&Shown>,
        now: Moment,
    ) {
        let is_message = self.role(robot).action(step.action).is_message();
        self.set_status(robot, step.outcome.status(), now);
        self.counts.step(step, is_message);
        self.remember(robot, step, now);
        match step.outcome {
            Outcome::Asks(_) | Outcome::Waits(_) => self.wait(robot, step, shown),
            Outcome::Ends { .. } => {
                self.waiting.withdraw(robot);
            }
            _ if is_message => self.send(robot, step),
            _ => {}
        }
        if let Some(ticket) = step.outcome.check().filter(|&ticket| self.outbox.wants(ticket)) {
            let Shown { context, picture } = shown.cloned().unwrap_or_default();
            let chose = matches!(step.outcome, Outcome::Alone { .. }).then_some(step.action);
            let (situation, robot) = (step.situation.clone(), self.name(robot).clone());
            self.outbox.add_check(Check { situation, robot, chose, ticket, context, picture });
        }
    }

    fn remember(&mut self, robot: RobotId, step: &Step, now: Moment) {
        let source = match step.outcome {
            Outcome::Alone { .. } => DecisionSource::Alone,
            Outcome::Taught | Outcome::Guided => DecisionSource::Taught,
            Outcome::Asks(_) | Outcome::Waits(_) | Outcome::Ends { .. } => DecisionSource::Asked,
            Outcome::Paused => DecisionSource::Paused,
            Outcome::Shadow { .. } => DecisionSource::Shadow,
        };
        let seat = &mut self.seats[robot.index()];
        history::pack(&mut self.scratch, self.log_state.task().role(seat.role), step, source, now);
        seat.history.push(&mut self.scratch, std::mem::take(&mut seat.just_shared));
    }

    fn wait(&mut self, robot: RobotId, step: &Step, shown: Option<&Shown>) {
        let seat = &self.seats[robot.index()];
        let role = self.log_state.task().role(seat.role);
        let is_untracked = step.outcome.reason() == Some(Reason::Untracked);
        if !is_untracked && self.waiting.asks_about(robot, role, &step.situation) {
            return;
        }
        self.outbox.is_urgent |= self.waiting.is_asking(robot);
        self.waiting.withdraw(robot);
        if let Outcome::Asks(reason) = step.outcome {
            let question = self.waiting.ask(robot, role, &step.situation, reason, seat.since);
            if question.shown.is_none() {
                question.shown = shown.cloned().map(Box::new);
            }
            self.outbox.is_urgent = true;
        }
    }

    fn send(&mut self, robot: RobotId, step: &Step) {
        let seat = &mut self.seats[robot.index()];
        let role = self.log_state.task().role(seat.role);
        let mut state = State::from_slice(&step.situation.state);
        role.send(step.action, &mut state);
        for (feature, said) in role.spoken.iter().zip(&mut seat.said) {
            *said = state[feature.index()];
        }
        self.counts.message(seat.role);
        self.speak_soon(robot);
    }
}
