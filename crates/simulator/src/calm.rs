//! The faults stop, and everything must settle by itself.

use tutela_core::gateway::Gateway;
use tutela_core::log::Ledger;
use tutela_core::policy::Reason;
use tutela_core::wire::Status;
use tutela_core::{Outcome, Step};

use crate::agenda::{AtHub, Event};
use crate::body::{Body, REGULARS};
use crate::edition::facts_of;
use crate::network::Weather;
use crate::oracle::scope;
use crate::world::World;
use crate::writing::Request;
use crate::{Checked, Promise, require};

/// By then the last fault has ended, and the last late message and request have come.
const AFTERMATH_MS: u64 = 4000;
const SETTLING_MS: u64 = 10_000;
const LOOK_MS: u64 = 500;
/// The most questions that a host sends up.
const SENT_UP: usize = 32;

impl World {
    pub fn calm(&mut self) -> Checked {
        self.trace(format_args!("calm"));
        (self.is_calm, self.weather) = (true, Weather::FAIR);
        self.run_until(self.now + AFTERMATH_MS)?;
        let (deadline, mut has_resumed) = (self.now + SETTLING_MS, false);
        loop {
            match self.check_settled() {
                Ok(()) => return self.check_policies(),
                Err(breach) if self.now >= deadline => return Err(breach),
                Err(_) => {}
            }
            if self.hub.has_forgotten && !has_resumed && self.check_logs().is_ok() {
                has_resumed = true;
                self.resume_the_forgotten();
            }
            self.run_until(self.now + LOOK_MS)?;
        }
    }

    /// A pause that the hub has forgotten lasts until a teacher lifts it.
    fn resume_the_forgotten(&mut self) {
        let names = self.bodies[..REGULARS].iter().map(|body| Some(body.name.clone()));
        for robot in Vec::from_iter(names.chain([None])) {
            self.after(0..1, Event::Hub(AtHub::Request(Request::Resume(robot))));
        }
    }

    fn check_logs(&self) -> Checked<&Gateway> {
        let process = self.hub.process.as_ref().filter(|it| it.write.is_none());
        let gateway = &process.ok_or((Promise::Agreement, "the hub is not ready".into()))?.gateway;
        for (number, agent) in self.agents.iter().enumerate() {
            let crew = agent.process.as_ref().and_then(|process| process.crew.as_ref());
            let is_level = crew.is_some_and(|crew| {
                let ledger = crew.ledger();
                crew.is_connected() && ledger.head() == gateway.ledger().head()
            });
            require!(Agreement, is_level, "agent {number} is not connected at the hub's head");
            let is_fitted = crew.is_some_and(|crew| crew.ledger().unfitted().is_none());
            require!(Agreement, is_fitted, "agent {number} has not fitted its policies");
        }
        Ok(gateway)
    }

    /// The robots whose last line had a decision for its reply.
    fn deciders(&self) -> impl Iterator<Item = (&Body, &Step)> {
        self.bodies.iter().filter_map(|body| Some((body, body.stay.as_ref()?.last.as_ref()?)))
    }

    fn check_settled(&self) -> Checked {
        let gateway = self.check_logs()?;
        let paused = self.book.paused(self.hub.folder.head());
        for Body { name, .. } in self.bodies.iter().filter(|body| body.is_present) {
            let count = self.deciders().filter(|(body, _)| body.name == *name).count();
            require!(Teams, count == 1, "{count} robots decide as {name}");
        }
        for (body, Step { situation, outcome, .. }) in self.deciders() {
            let name = &body.name;
            let is_paused = paused & (scope(None) | scope(Some(name))) != 0;
            let is_right = is_paused == (*outcome == Outcome::Paused);
            require!(Agreement, is_right, "{name} is {outcome:?}, and the pauses are {paused:b}");
            require!(Questions, !matches!(outcome, Outcome::Waits(_)), "{name} waits unheard");
            let task = gateway.ledger().task();
            require!(Agreement, situation.fits(task), "{name} has not decided by this task");
            let facts = facts_of(task.role(situation.policy.role), &situation.state);
            self.check_heard(body, facts[body.kind.heard()])?;
        }
        self.check_questions(gateway)
    }

    fn check_heard(&self, body: &Body, heard: Option<f64>) -> Checked {
        let Some(team) = body.team else { return Ok(()) };
        let is_mate = |mate: &&Body| mate.kind != body.kind && mate.team == body.team;
        let mates = Vec::from_iter(self.deciders().map(|(mate, _)| mate).filter(is_mate));
        let told = Vec::from_iter(mates.iter().map(|mate| mate.stay.as_ref()?.told));
        // One that has gone without a word is silent for good.
        let is_ghost = |other: &Body| {
            other.kind != body.kind
                && (other.haunts[team] || other.stay.is_some() && other.team == body.team)
                && mates.iter().all(|mate| mate.name != other.name)
        };
        let is_right = if told.contains(&Some(1.0)) {
            heard == Some(1.0)
        } else if told.is_empty() || told.contains(&None) {
            heard.is_none()
        } else {
            heard == Some(0.0) || heard.is_none() && self.bodies.iter().any(is_ghost)
        };
        require!(Teams, is_right, "{} hears {heard:?}, and is told {told:?}", body.name);
        Ok(())
    }

    fn check_questions(&self, gateway: &Gateway) -> Checked {
        let now = self.hub.process.as_ref().map(|it| it.clock.read(self.now)).unwrap_or_default();
        let mut questions = gateway.questions(usize::MAX, now);
        questions.retain(|question| question.reason != Reason::Check);
        let asks = |(_, step): &(&Body, &Step)| matches!(step.outcome, Outcome::Asks(_));
        let asking = Vec::from_iter(self.deciders().filter(asks));
        let waiting = questions.iter().map(|question| question.waiting).sum::<u64>() as usize;
        if questions.len() >= SENT_UP {
            require!(Questions, waiting <= asking.len(), "the hub has {waiting} robots waiting");
        } else {
            require!(Questions, waiting == asking.len(), "{waiting} of {} wait", asking.len());
            for (body, Step { situation, .. }) in &asking {
                let role = gateway.ledger().task().role(situation.policy.role);
                let has_question = questions.iter().map(|question| &question.situation).any(|it| {
                    (&it.policy, &it.barred) == (&situation.policy, &situation.barred)
                        && role.same_situation(&it.state, &situation.state)
                });
                require!(Questions, has_question, "{} waits with no question", body.name);
            }
        }
        let roles = gateway.roles(now);
        for status in [Status::Acting, Status::Waiting, Status::Paused] {
            let shown: u64 = roles.iter().map(|role| role.tally.robots[status as usize]).sum();
            let count = self.deciders().filter(|(_, it)| it.outcome.status() == status).count();
            require!(Questions, shown == count as u64, "{shown} of {count} show as {status:?}");
        }
        Ok(())
    }

    /// Each agent must judge as one that has read the hub's log afresh, near robots and lessons.
    fn check_policies(&self) -> Checked {
        let fresh = Ledger::read(&self.hub.folder.log);
        let mut fresh = fresh.map_err(|error| (Promise::Lessons, error.to_string()))?;
        fresh.fit_all();
        let taught = fresh.live().map(|lesson| &lesson.situation);
        let mut probes = Vec::from_iter(self.deciders().map(|(_, it)| it.situation.clone()));
        for mut situation in taught.cloned() {
            let role = fresh.task().role(situation.policy.role);
            if let Some(gap) = role.features.iter().position(|it| it.kind.is_number()) {
                situation.state[gap] = (situation.state[gap].get().unwrap_or(0.0) + 0.6).into();
            }
            probes.push(situation);
        }
        let crews = self.agents.iter().filter_map(|agent| agent.process.as_ref()?.crew.as_ref());
        for probe in probes {
            let right = fresh.judge(&probe);
            for verdict in crews.clone().map(|crew| crew.ledger().judge(&probe)) {
                require!(Agreement, verdict == right, "{verdict:?}, not {right:?}, in {probe:?}");
            }
        }
        Ok(())
    }
}
