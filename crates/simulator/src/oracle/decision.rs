//! A step, in the oracle's words.

use std::fmt;

use tutela_core::log::LogState;
use tutela_core::wire::Status;
use tutela_core::{EntryId, Outcome, Situation, Step};
use uuid::Uuid;

use crate::recorder::Recorder;
use crate::robot::Line;
use crate::task::{ACTIONS, Actions, FEATURES, Facts, GAP};
use crate::task::{action_named, actions_of, facts_of, needless};

pub struct Decision {
    pub situation: Situation,
    pub facts: Facts,
    pub outcome: Outcome,
    pub head: EntryId,
    pub barred: Actions,
    pub action: usize,
    /// What the policy was sure of. In shadow mode the robot may do something else.
    pub chosen: Option<usize>,
    /// The lessons that the product shows behind that choice.
    pub behind: Vec<Uuid>,
    /// The rule that it shows there.
    pub rule: Option<Uuid>,
}

impl Decision {
    pub fn new(Step { situation, action, outcome }: Step, log_state: &LogState) -> Self {
        let role = log_state.task().role(situation.policy.role);
        let number = |action| action_named(&role.action(action).name);
        let chosen = match outcome {
            Outcome::Shadow { sure, .. } => sure,
            _ => Some(action).filter(|_| outcome.status() == Status::Acting),
        };
        let behind =
            chosen.map(|_| log_state.policy(&situation.policy).behind(role, &situation, 64));
        Self {
            facts: facts_of(role, &situation.state),
            outcome,
            head: log_state.head(),
            barred: actions_of(role, &situation.barred),
            action: number(action),
            chosen: chosen.map(number),
            behind: behind.iter().flatten().map(|lesson| lesson.id).collect(),
            rule: chosen.and_then(|_| log_state.deciding_rule(&situation)).map(|rule| rule.id),
            situation,
        }
    }

    pub fn acts(&self) -> bool {
        self.outcome.status() == Status::Acting
    }

    pub fn is_guided(&self) -> bool {
        self.outcome == Outcome::Guided
    }

    /// Its state, with the gap that the robot has just read.
    pub fn as_sensed(&self, line: &Line) -> Facts {
        let mut facts = self.facts;
        facts[GAP] = line.sensed[GAP];
        facts
    }

    /// What it may not do, for any reason.
    pub fn forbidden(&self) -> Actions {
        self.barred | needless(&self.facts)
    }

    pub fn record(&self, recorder: &mut Recorder) {
        let facts = self.facts.map(|fact| fact.unwrap_or(f64::INFINITY).to_bits());
        recorder.record((facts, self.head.revision.0, self.barred, self.action, self.chosen));
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { outcome, barred, .. } = self;
        let action = ACTIONS[self.action];
        write!(f, "{action} at {}, {outcome:?}, barred {barred:b},", self.head.revision)?;
        let mut known = FEATURES.iter().zip(self.facts).filter_map(|(name, at)| Some((name, at?)));
        known.try_for_each(|(name, value)| write!(f, " {name}={value}"))
    }
}
