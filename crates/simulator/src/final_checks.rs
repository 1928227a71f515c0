//! What must hold once the faults have stopped, and everything has had time to settle.

use tutela_core::gateway::Gateway;
use tutela_core::log::LogState;
use tutela_core::policy::Reason;
use tutela_core::wire::Status;
use tutela_core::{Moment, Outcome};

use crate::agent::Agent;
use crate::environment::Environment;
use crate::hub::Hub;
use crate::oracle::{Decision, Oracle, scopes_of};
use crate::robot::Robot;
use crate::task::Kind;
use crate::{Checked, Promise, require};

/// The most questions that an agent sends up.
const SENT_UP: usize = 32;

/// A fleet whose agents all have the hub's log.
pub struct FinalChecks<'a> {
    hub: &'a Hub,
    agents: &'a [Agent],
    robots: &'a [Robot],
    oracle: &'a Oracle,
    gateway: &'a Gateway,
    /// By the hub's clock.
    now: Moment,
}

impl<'a> FinalChecks<'a> {
    pub fn new(
        hub: &'a Hub,
        agents: &'a [Agent],
        robots: &'a [Robot],
        env: &'a Environment,
    ) -> Checked<Self> {
        let idle = hub.idle_gateway(env.now);
        let (gateway, now) = idle.ok_or((Promise::Agreement, "the hub is not ready".into()))?;
        for (number, agent) in agents.iter().enumerate() {
            let host_state = agent.state().filter(|host_state| host_state.is_connected());
            let is_level = host_state
                .is_some_and(|host_state| host_state.log().head() == gateway.log().head());
            require!(Agreement, is_level, "agent {number} is not connected at the hub's head");
            let is_fitted =
                host_state.is_some_and(|host_state| host_state.log().unfitted().is_none());
            require!(Agreement, is_fitted, "agent {number} has not fitted its policies");
            let has_tables = host_state.is_some_and(|host_state| !host_state.lacks_tables());
            require!(Practice, has_tables, "agent {number} still waits for a table");
            let role = Kind::Player.name();
            let due = hub.folder().pool(role, gateway.log()).map(|fleet| fleet.changed.revision);
            let held = host_state.and_then(|host_state| host_state.pool_version(role));
            let is_current = due.is_none() || held.map(|held| held.changed) == due;
            require!(Practice, is_current, "agent {number} has the fleet's table {held:?}");
        }
        Ok(Self { hub, agents, robots, oracle: &env.oracle, gateway, now })
    }

    /// The robots whose last line had a decision for its reply.
    fn deciders(&self) -> impl Iterator<Item = (&Robot, &Decision)> {
        let robots = self.robots.iter().filter(|robot| robot.is_present);
        robots.filter_map(|robot| Some((robot, self.oracle.last_decision(robot)?)))
    }

    pub fn check(&self) -> Checked {
        let log_state = self.gateway.log();
        let paused = self.oracle.history.at(log_state.head()).paused;
        for Robot { name, .. } in self.robots.iter().filter(|robot| robot.is_present) {
            let count = self.deciders().filter(|(robot, _)| robot.name == *name).count();
            require!(Teams, count == 1, "{count} robots decide as {name}");
        }
        for (robot, Decision { situation, facts, outcome, .. }) in self.deciders() {
            let name = &robot.name;
            let is_right = (paused & scopes_of(name) != 0) == (outcome.status() == Status::Paused);
            require!(Agreement, is_right, "{name} is {outcome:?}, and the pauses are {paused:b}");
            let needs_guide =
                robot.kind == Kind::Player && *outcome == Outcome::Waits(Reason::Unguided);
            let is_unheard = matches!(outcome, Outcome::Waits(_)) && !needs_guide;
            require!(Questions, !is_unheard, "{name} waits unheard");
            require!(Agreement, situation.fits(log_state.task()), "{name} decided by another task");
            if let Some(heard) = robot.kind.heard().filter(|_| robot.team.is_some()) {
                self.check_heard(robot, facts[heard])?;
            }
        }
        self.check_questions()?;
        self.check_counts()?;
        self.oracle.practice.check_all_recorded()
    }

    fn check_heard(&self, robot: &Robot, heard: Option<f64>) -> Checked {
        let is_mate = |mate: &&Robot| mate.kind != robot.kind && mate.team == robot.team;
        let mates = Vec::from_iter(self.deciders().map(|(mate, _)| mate).filter(is_mate));
        let told = Vec::from_iter(mates.iter().map(|mate| self.oracle.teams.told(mate)));
        // One that is refused its name cannot speak, and has not left.
        let is_refused =
            |mate: &Robot| mate.is_present && mates.iter().all(|holder| holder.name != mate.name);
        let has_refused = self.robots.iter().filter(is_mate).any(is_refused);
        let has_unconfirmed = mates.iter().any(|mate| self.oracle.teams.is_unconfirmed(mate));
        let is_right = if told.contains(&Some(1.0)) {
            heard == Some(1.0)
        } else if told.is_empty() || told.contains(&None) {
            heard.is_none()
        } else {
            heard == Some(0.0) || heard.is_none() && (has_refused || has_unconfirmed)
        };
        require!(Teams, is_right, "{} hears {heard:?}, and is told {told:?}", robot.name);
        Ok(())
    }

    fn check_questions(&self) -> Checked {
        let mut questions = self.gateway.questions(usize::MAX, self.now);
        questions.retain(|question| question.waiting > 0);
        let asks = |(_, last): &(&Robot, &Decision)| matches!(last.outcome, Outcome::Asks(_));
        let asking = Vec::from_iter(self.deciders().filter(asks));
        let waiting = questions.iter().map(|question| question.waiting).sum::<u64>() as usize;
        if questions.len() >= SENT_UP {
            require!(Questions, waiting <= asking.len(), "the hub has {waiting} robots waiting");
            return Ok(());
        }
        let count = asking.len();
        require!(Questions, waiting == count, "{count} robots ask, and the hub has {questions:?}");
        for (robot, Decision { situation, .. }) in &asking {
            let role = self.gateway.log().task().role(situation.policy.role);
            let has_question = questions.iter().map(|question| &question.situation).any(|asked| {
                asked.policy == situation.policy
                    && asked.barred == situation.barred
                    && role.same_situation(&asked.state, &situation.state)
            });
            require!(Questions, has_question, "{} waits with no question", robot.name);
        }
        Ok(())
    }

    fn check_counts(&self) -> Checked {
        let roles = self.gateway.roles(self.now);
        for status in [Status::Acting, Status::Waiting, Status::Paused] {
            let shown: u64 = roles.iter().map(|role| role.tally.robots[status as usize]).sum();
            let count = self.deciders().filter(|(_, last)| last.outcome.status() == status).count();
            require!(Questions, shown == count as u64, "{shown} of {count} show as {status:?}");
        }
        Ok(())
    }

    /// Each agent must judge as one that has read the hub's log afresh, near robots and lessons.
    pub fn check_policies(&self) -> Checked {
        let fresh = LogState::read(&self.hub.folder().log);
        let mut fresh = fresh.map_err(|error| (Promise::Lessons, error.to_string()))?;
        fresh.fit_all();
        let mut probes = Vec::from_iter(self.deciders().map(|(_, last)| last.situation.clone()));
        for mut situation in fresh.live().map(|lesson| lesson.situation.clone()) {
            let role = fresh.task().role(situation.policy.role);
            if let Some(gap) = role.features.iter().position(|feature| feature.kind.is_number()) {
                situation.state[gap] = (situation.state[gap].get().unwrap_or(0.0) + 0.6).into();
            }
            probes.push(situation);
        }
        let hosts = self.agents.iter().filter_map(Agent::state);
        for probe in probes {
            let right = fresh.judge(&probe);
            for verdict in hosts.clone().map(|host_state| host_state.log().judge(&probe)) {
                require!(Agreement, verdict == right, "{verdict:?}, not {right:?}, in {probe:?}");
            }
        }
        Ok(())
    }
}
