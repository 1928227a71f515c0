//! What must hold of every decision.

use tutela_core::crew::Crew;
use tutela_core::wire::Status;
use tutela_core::{Outcome, Step};

use super::note::{Ruling, may_generalise, rule};
use crate::body::{Body, Streak};
use crate::edition::{ACTIONS, Actions, BUSY, FAILURES, FULL, Facts, GAP, Kind, PERSON, RED};
use crate::edition::{SENT_BUSY, TELL, WAIT, action_named, actions_of, facts_of, needless};
use crate::world::World;
use crate::{Checked, require};

/// Teammates notice silence within this much more than `silent_after_ms`.
const NOTICE_MS: u64 = 500;

/// A step, in the oracle's words.
#[derive(Debug)]
struct Decision {
    facts: Facts,
    barred: Actions,
    action: usize,
    outcome: Outcome,
}

impl Decision {
    fn acts(&self) -> bool {
        self.outcome.status() == Status::Acting
    }
}

impl World {
    pub fn crew_of(&self, body: &Body) -> &Crew {
        let crew = self.agents[body.agent].process.as_ref().and_then(|it| it.crew.as_ref());
        crew.expect("the robot has had a reply from this agent")
    }

    /// Checks the decisions that one line led to.
    pub fn watch_decisions(&mut self, number: usize, failed: bool, steps: Vec<Step>) -> Checked {
        let stay = self.bodies[number].stay.get_or_insert_default();
        let mut streak = stay.streak.take().filter(|_| failed && steps.len() == 1);
        stay.last = None;
        if steps.is_empty() {
            self.count("lines refused for a name that is taken");
        }
        for step in steps {
            let body = &self.bodies[number];
            let ledger = self.crew_of(body).ledger();
            let (role, layout) = (ledger.task().role(step.situation.policy.role), ledger.layout());
            let decision = Decision {
                facts: facts_of(role, &step.situation.state),
                barred: actions_of(role, &step.situation.barred),
                action: action_named(&role.action(step.action).name),
                outcome: step.outcome,
            };
            let (name, agent, revision) = (&body.name, body.agent, ledger.head().revision);
            self.trace(format_args!("{name} on {agent} at {revision}: {decision:?}"));
            let placed = |(promise, detail)| (promise, format!("{name} {detail}: {decision:?}"));
            let choice = (layout, decision.facts, decision.action);
            let earlier = streak.take().filter(|streak| streak.choice == choice);
            let failures = earlier.map_or(0, |streak| streak.failures + 1);
            self.check_allowed(body, &decision, failures).map_err(placed)?;
            self.check_state(body, &decision.facts).map_err(placed)?;
            let word = self.check_support(body, &decision, &step).map_err(placed)?;
            self.count(word);

            let body = &mut self.bodies[number];
            let stay = body.stay.get_or_insert_default();
            stay.last = Some(step);
            stay.streak = decision.acts().then_some(Streak { choice, failures });
            if decision.action == TELL {
                stay.told = decision.facts[BUSY];
                body.vouch(self.now);
                self.count("messages to teams");
            }
        }
        Ok(())
    }

    fn check_allowed(&self, body: &Body, decision: &Decision, failures: u32) -> Checked {
        let Decision { facts, barred, action, .. } = decision;
        require!(Allowed, barred & body.masked == body.masked, "ignored its mask");
        if !decision.acts() {
            require!(Allowed, *action == WAIT, "moved while it waits");
            return Ok(());
        }
        require!(Allowed, (barred | needless(facts)) >> action & 1 == 0, "did what is barred");
        // The waiting action is never the last to be barred, since a question needs an answer.
        let all = self.book.edition(self.crew_of(body).ledger().head()).actions(body.kind);
        let is_forced = all & !barred & !needless(facts) == 1 << WAIT;
        require!(Allowed, failures < FAILURES || is_forced, "did what has failed {failures} times");
        require!(Pause, !self.agents[body.agent].told.holds(&body.name), "acted while paused");
        Ok(())
    }

    /// The state must be what the robot sensed, has sent, and has lately been told.
    fn check_state(&self, body: &Body, facts: &Facts) -> Checked {
        let edition = self.book.edition(self.crew_of(body).ledger().head());
        let mut observed = [RED, FULL, PERSON, GAP, BUSY].into_iter().filter(|&at| edition.has(at));
        let is_sensed = observed.all(|at| facts[at] == body.facts[at]);
        require!(Support, is_sensed, "sensed {:?}", body.facts);
        let sent = body.stay.as_ref().and_then(|it| it.told).filter(|_| body.kind == Kind::Carrier);
        require!(Support, facts[SENT_BUSY] == sent, "has sent {sent:?}");

        let Some(heard) = facts[body.kind.heard()] else { return Ok(()) };
        let mates = self.bodies.iter().filter(|mate| mate.kind != body.kind);
        let vouched = mates.filter_map(|mate| mate.vouched[body.team?][heard as usize]).max();
        let age_ms = vouched.map(|at| self.now - at);
        let lag_ms = self.agents[body.agent].lags.worst(self.now);
        let is_fresh = age_ms.is_some_and(|ms| ms <= edition.silent_after_ms + NOTICE_MS + lag_ms);
        require!(Hearing, is_fresh, "heard a value of age {age_ms:?}, with a lag of {lag_ms} ms");
        Ok(())
    }

    /// Returns what kind of decision it was.
    fn check_support(&self, body: &Body, it: &Decision, step: &Step) -> Checked<&'static str> {
        let ledger = self.crew_of(body).ledger();
        let (head, edition) = (ledger.head(), self.book.edition(ledger.head()));
        let is_own = body.kind == Kind::Sorter && edition.sorter_policy == "own";
        let policy = (body.kind, is_own.then_some(&*body.name));
        let notes = self.book.live(head).filter(|it| (it.kind, it.owner.as_deref()) == policy);
        let notes = Vec::from_iter(notes);
        let ruling = rule(&notes, &it.facts, it.barred | needless(&it.facts), edition);
        match (it.outcome, ruling) {
            (Outcome::Paused, _) => return Ok("decisions while paused"),
            (Outcome::Waits(_), _) => return Ok("decisions that await a fit or a team"),
            (Outcome::Asks(_), Ruling::Disputed) => return Ok("decisions that are disputed"),
            (Outcome::Asks(_), Ruling::Nothing) => return Ok("decisions to ask"),
            (_, Ruling::Do(action)) => {
                require!(Support, it.acts() && it.action == action, "was told {}", ACTIONS[action]);
                return Ok("decisions by a matching lesson");
            }
            _ => {}
        }
        let is_fitted = body.kind == Kind::Carrier && edition.carrier_learner != "table";
        require!(Support, is_fitted && ruling == Ruling::Nothing, "acted on {ruling:?}");
        require!(Support, may_generalise(&notes, &it.facts, it.action, edition), "went too far");
        let (situation, task) = (&step.situation, ledger.task());
        let role = task.role(situation.policy.role);
        for lesson in ledger.policy(&situation.policy).behind(role, situation, usize::MAX) {
            let is_live = notes.iter().any(|note| note.id == lesson.id);
            require!(Support, is_live, "acted on {}, which is not live", lesson.id);
        }
        Ok("decisions by a fitted policy")
    }
}
