//! How a host's robots observe, decide and practise.

use std::sync::Arc;

use super::HostState;
use crate::decide::View;
use crate::host::RobotId;
use crate::host::robots::Robot;
use crate::host::teams::{Hearing, TeamId};
use crate::policy::{Reason, Verdict};
use crate::practice::{
    FleetSnapshot, Frame, HostPractice, PoolVersion, QSnapshot, RobotContext, StoreOp, Tracking,
    Trial, TrialView,
};
use crate::shadow::Sighting;
use crate::showing::Driven;
use crate::wire::{Check, Example, Status};
use crate::{ActionId, Decider, Moment, Name, Observation, Outcome, Shown, Situation, Step, Value};

impl HostState {
    // Robots observe and decide.

    /// Notes that a robot's program is alive, and shares what it has `observed` with its team.
    ///
    /// A world calls this for a whole team before any of it decides, so that all hear the present.
    pub fn listen(&mut self, robot: RobotId, observed: Option<&[Value]>, now: Moment) {
        let has_changed = self.robots.listen(robot, observed.unwrap_or_default(), now);
        let is_back = self.robots[robot].status == Status::Offline;
        if has_changed || is_back {
            self.team_outbox.send_soon(&self.robots, robot);
        }
        if is_back {
            self.practice.note_lapse(robot);
            let status = if self.is_paused(robot) { Status::Paused } else { Status::Acting };
            self.set_status(robot, status, now);
        }
    }

    /// Has a robot decide until it comes to something other than a message, at most `most` times.
    /// The host must have [`listen`](Self::listen)ed to the observation first.
    ///
    /// A message leaves itself nothing to tell, so none is sent twice.
    pub fn decide(
        &mut self,
        decider: &mut Decider,
        mut observation: Observation,
        now: Moment,
        most: u32,
        mut each: impl FnMut(Step),
    ) {
        for _ in 0..most {
            let step = self.next_step(decider, &observation, now);
            let is_message = self.role(decider.robot()).action(step.action).is_message();
            self.carry_out(decider.robot(), &step, &observation, now);
            if matches!(step.outcome, Outcome::Shadow { .. }) && !is_message {
                self.keep_sighting(decider.robot(), &step, &observation);
            }
            each(step);
            if !is_message {
                return;
            }
            observation.failed = false;
            observation.feedback.reward = 0.0;
        }
    }

    fn next_step(&mut self, decider: &mut Decider, observation: &Observation, now: Moment) -> Step {
        let robot = decider.robot();
        let is_connected = self.is_connected();
        let hearing = Hearing { robots: &self.robots, teams: &self.teams, is_connected, now };
        let state = hearing.state(robot, &observation.observed);
        let awaits_team = hearing.awaits_team(robot, &state);
        let trial = self.role(robot).learns_from_rewards().then(|| {
            let (practice, context) = self.practice_of(robot);
            let feedback = observation.feedback;
            practice.before_decision(
                &context,
                &mut decider.trial,
                &state,
                feedback,
                is_connected,
                now,
            )
        });
        let guide = self.practice.guide(robot, now);
        let driven = self.drives.get(robot, now);
        let view = View { awaits_team, trial, guide, driven, ..self.view(robot) };
        let barred = observation.barred.clone();
        let situation = Situation { policy: self.robots.policy_key(robot), state, barred };
        let mut step = decider.decide(&view, situation, observation);
        if !awaits_team && !view.is_outdated {
            self.keep_example(robot, &mut step, driven);
        }
        if driven.is_some() {
            // A trial holds only what the robot chose, or was guided to in that trial.
            self.practice.note_lapse(robot);
        } else if let (Some(TrialView::Running { .. }), Some(trial)) = (trial, &mut decider.trial) {
            let (practice, context) = self.practice_of(robot);
            practice.after_decision(&context, trial, &step);
        }
        step
    }

    /// Keeps what a robot's own program chose. Only its own bars go with that, since the rules of a
    /// later policy may be others.
    fn keep_sighting(&mut self, robot: RobotId, step: &Step, observation: &Observation) {
        self.sightings.add(Sighting {
            situation: Situation { barred: observation.barred.clone(), ..step.situation.clone() },
            did: step.action,
            robot: self.name(robot).clone(),
            decisions: 1,
            differs: step.differs(),
            since: self.log.head().revision,
        });
    }

    /// Keeps a step for the hub if the robot is being shown what to do. It then needs no check.
    fn keep_example(&mut self, robot: RobotId, step: &mut Step, driven: Option<Driven>) {
        let name = &self.robots[robot].name;
        let showing = match (&mut step.outcome, driven) {
            (Outcome::Guided, Some(Driven::To { showing, .. })) => showing,
            (Outcome::Shadow { check, .. }, _) => {
                let demonstration = self.log.showings().demonstration(name);
                check.take_if(|_| demonstration.is_some());
                demonstration.map(|record| record.showing.id)
            }
            _ => None,
        };
        let Some(showing) = showing else { return };
        let situation = step.situation.clone();
        let example = Example { showing, robot: name.clone(), situation, action: step.action };
        self.examples.add(example, driven.is_some(), &self.log);
    }

    /// What a robot knows, whatever its situation.
    fn view(&self, robot: RobotId) -> View<'_> {
        let Robot { name, history, .. } = &self.robots[robot];
        View {
            log: &self.log,
            role: self.role(robot),
            history,
            resumed: self.resumes.latest(name),
            is_paused: self.pauses.holds(name),
            is_outdated: self.pauses.is_outdated(),
            awaits_team: false,
            is_freed: self.questions.is_freed(robot),
            guide: None,
            driven: None,
            trial: None,
        }
    }

    /// What the rules and lessons tell `robot` to do.
    pub fn judge(&self, robot: RobotId, situation: &Situation) -> Verdict {
        self.view(robot).judge(&self.log.rules().bind(situation))
    }

    /// Remembers a step, and sends its question or check.
    fn carry_out(&mut self, robot: RobotId, step: &Step, seen: &Observation, now: Moment) {
        if self.questions.is_asking(robot) {
            self.keep_if_moved_on(robot, step, now);
        }
        self.set_status(robot, step.outcome.status(), now);
        if self.robots.record(robot, step, now) {
            self.team_outbox.send_soon(&self.robots, robot);
        }
        match step.outcome {
            Outcome::Asks(_) | Outcome::Waits(_) => self.wait(robot, step, seen),
            Outcome::Ends { .. } => self.questions.withdraw(robot),
            Outcome::Alone { .. } | Outcome::Taught => {
                let is_by_rule = self.activity.note(&step.situation, step.action, &self.log);
                if !is_by_rule {
                    self.usage.note(robot, &step.situation, step.action, &self.log);
                }
            }
            Outcome::Guessed { .. } => {
                self.keep_question(step, seen, now);
                self.activity.note(&step.situation, step.action, &self.log);
            }
            _ => {}
        }
        if let Some(rank) = step.outcome.check().filter(|&rank| self.reports.wants_check(rank)) {
            let Shown { context, picture } = seen.shown.as_deref().cloned().unwrap_or_default();
            self.reports.add_check(Check {
                situation: step.situation.clone(),
                robot: self.name(robot).clone(),
                chose: matches!(step.outcome, Outcome::Alone { .. } | Outcome::Guessed { .. })
                    .then_some(step.action),
                revision: self.log().head().revision,
                rank,
                context,
                picture,
            });
        }
    }

    /// Keeps a question about a step that a robot has taken although it was unsure.
    fn keep_question(&mut self, step: &Step, seen: &Observation, now: Moment) {
        let role = self.log.task().role(step.situation.policy.role);
        let ruled_out = self.log.rules().ruled_out(&step.situation, &seen.barred);
        let shown = seen.shown.as_deref();
        self.questions.keep(role, (&step.situation, ruled_out), Reason::Unsure, shown, now);
    }

    fn keep_if_moved_on(&mut self, robot: RobotId, step: &Step, now: Moment) {
        let role = self.robots.role(robot);
        let is_moving_on = matches!(step.outcome, Outcome::Guided)
            || !self.questions.asks_in(robot, role, &step.situation.state);
        if is_moving_on {
            self.questions.move_on(robot, role, now);
            self.reports.hurry();
        }
    }

    fn wait(&mut self, robot: RobotId, step: &Step, seen: &Observation) {
        let role = self.robots.role(robot);
        let is_untracked = step.outcome.reason() == Some(Reason::Untracked);
        if !is_untracked && self.questions.asks_about(robot, role, &step.situation) {
            return;
        }
        if self.questions.is_asking(robot) {
            self.reports.hurry();
        }
        self.questions.withdraw(robot);
        if let Outcome::Asks(reason) = step.outcome {
            let since = self.robots[robot].since;
            let question = self.questions.ask(robot, role, &step.situation, reason, since);
            question.ruled_out = self.log.rules().ruled_out(&step.situation, &seen.barred);
            if question.shown.is_none() {
                question.shown = seen.shown.clone();
            }
            self.reports.hurry();
        }
    }

    /// Whether a robot has a question that no lesson answers yet.
    pub fn is_asking(&self, robot: RobotId) -> bool {
        self.questions.is_asking(robot)
    }

    /// Where robots have waited longest for a lesson.
    pub fn oldest_question(&self) -> Option<&Situation> {
        self.questions.oldest().map(|question| &question.situation)
    }

    /// Whether any robot waits for a lesson.
    pub fn has_questions(&self) -> bool {
        self.questions.count() > 0
    }

    /// Whether there is a question or a check for the teacher.
    pub fn needs_teacher(&self) -> bool {
        self.has_questions() || self.questions.kept_count() > 0 || self.reports.has_checks()
    }

    // Robots practise.

    pub(super) fn practice_of(&mut self, id: RobotId) -> (&mut HostPractice, RobotContext<'_>) {
        let team = self.teams.of(&self.robots, id);
        let context = RobotContext {
            id,
            name: &self.robots[id].name,
            role: self.robots.role(id),
            log: &self.log,
            track: team.and_then(|team| team.track.as_deref()),
            has_team: team.is_some(),
            is_simulated: !self.robots.are_real(),
        };
        (&mut self.practice, context)
    }

    /// Goes on from the tables and trials that an agent has stored.
    pub fn restore_practice(&mut self, tables: Vec<(Name, QSnapshot)>, unsent: Vec<Trial>) {
        self.practice.outbox.load(tables, unsent, self.log.head().revision);
    }

    /// Goes on from the fleet's tables that an agent has stored.
    pub fn restore_pools(&mut self, tables: Vec<Arc<FleetSnapshot>>) {
        tables.iter().for_each(|table| _ = self.practice.pools.take(table, &self.log));
    }

    /// Has the monitor asked for the fleet's tables. A lockstep host does so only when told to.
    pub fn want_pools(&mut self) {
        self.practice.pools.want_all(self.log.task());
    }

    /// The version of the fleet's table that a pooled role's robots go by, if there is one.
    pub fn pool_version(&self, role: &str) -> Option<PoolVersion> {
        self.practice.pools.version(role, &self.log)
    }

    /// What an agent is to store of its practice, in order.
    pub fn take_store_ops(&mut self) -> Vec<StoreOp> {
        self.practice.outbox.take_store_ops()
    }

    /// Whether the monitor has yet to give the host its tables.
    pub fn lacks_tables(&self) -> bool {
        let HostPractice { outbox, pools, .. } = &self.practice;
        self.is_connected() && (outbox.lacks_tables(&self.log) || pools.is_asking())
    }

    /// Whether the monitor has yet to take a trial or an example, and can be reached.
    pub fn has_unsent(&self) -> bool {
        self.is_connected() && (self.practice.outbox.has_unsent() || self.examples.has_unsent())
    }

    /// The robots that may have a trial under way.
    pub fn practising(&self) -> impl Iterator<Item = RobotId> {
        self.practice.robots()
    }

    /// Has those of their tables relearned that need it.
    pub(super) fn check_tables(&mut self) {
        for robot in Vec::from_iter(self.practice.robots()) {
            let (practice, context) = self.practice_of(robot);
            practice.outbox.check_table(&context);
        }
    }

    /// Their tables may answer their questions, which return if not.
    pub(super) fn withdraw_practising(&mut self) {
        self.practice.robots().for_each(|robot| self.questions.withdraw(robot));
    }

    /// Ends the trial of a robot that is about to leave, so that its practice is not lost.
    pub fn interrupt(&mut self, decider: &mut Decider) {
        if let Some(trial) = decider.trial.take() {
            let (practice, context) = self.practice_of(decider.robot());
            practice.interrupt(&context, *trial);
        }
    }

    /// Adds a robot's own reward that comes without an observation.
    pub fn reward(&mut self, robot: RobotId, reward: f64) {
        self.practice.reward(robot, reward);
    }

    /// The best action that a practising robot had tried or been advised in its last state.
    pub fn best_tried(&self, robot: RobotId) -> Option<ActionId> {
        self.practice.progress(robot).best
    }

    /// The action that a robot is guided to.
    pub fn guided_to(&self, robot: RobotId, now: Moment) -> Option<ActionId> {
        match self.drives.get(robot, now) {
            Some(Driven::To { action, .. }) => Some(action),
            _ => self.practice.guide(robot, now).map(|guide| guide.action),
        }
    }

    /// The latest poses of a robot's team, if it is tracked. A world's are never old or lost.
    pub fn tracking(&self, robot: RobotId, now: Moment) -> Option<Tracking> {
        let track = self.teams.of(&self.robots, robot)?.track.as_ref()?;
        let task = self.log.task();
        Some(match self.robots.are_real() {
            true => {
                track.tracking_state(now).tracking(task, [(&**self.name(robot), self.role(robot))])
            }
            false => track.last().tracking(task, []),
        })
    }

    /// Takes a frame from the world of `robot`, whose monitor is on this host.
    pub fn take_frame(&mut self, robot: RobotId, frame: &Frame, now: Moment) {
        let Some(team) = self.robots[robot].team else { return };
        self.teams[team].take_frame(frame, &self.log, now);
        self.pay(team, now);
    }

    pub(super) fn pay(&mut self, team: TeamId, now: Moment) {
        for robot in self.teams[team].local.clone() {
            let Robot { joined, status, .. } = self.robots[robot];
            let (practice, context) = self.practice_of(robot);
            practice.pay(&context, now.since(joined), status == Status::Paused);
        }
    }
}
