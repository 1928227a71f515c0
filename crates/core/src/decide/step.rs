//! What goes into a decision, and what comes out.

use super::Shown;
use crate::policy::Reason;
use crate::practice::{Feedback, TrialResult};
use crate::wire::Status;
use crate::{ActionId, ActionSet, Situation, State};

/// What a robot's program tells Tutela when it needs an action.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// The observed features, in the role's order.
    pub observed: State,
    /// What it cannot do now.
    pub barred: ActionSet,
    /// Whether its last action failed.
    pub failed: bool,
    /// What its own program chose, in shadow mode.
    pub did: Option<ActionId>,
    /// What to show a teacher, should it come to a question.
    pub shown: Option<Box<Shown>>,
    /// What the `q` learner is told.
    pub feedback: Feedback,
}

impl From<State> for Observation {
    fn from(observed: State) -> Self {
        Self { observed, ..Self::default() }
    }
}

/// One decision.
#[derive(Clone, Debug)]
pub struct Step {
    /// Where the robot stood.
    pub situation: Situation,
    /// What it does, which may be a message.
    pub action: ActionId,
    /// How it came to that.
    pub outcome: Outcome,
}

impl Step {
    /// Whether the robot's own program chose, and the policy was sure of another action.
    pub fn differs(&self) -> bool {
        matches!(self.outcome, Outcome::Shadow { sure: Some(sure), .. } if sure != self.action)
    }
}

/// How a robot came to its action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// Its policy is sure.
    Alone {
        /// Its rank among checks, if it was drawn for one.
        check: Option<u32>,
    },
    /// Its policy is sure, now that its question was answered.
    Taught,
    /// Its policy is unsure, and a teacher has let such close calls go ahead.
    Guessed {
        /// The rank, if the teacher is to check this. Guesses count in the error rate too.
        check: Option<u32>,
    },
    /// A teacher guides it.
    Guided,
    /// It waits for a lesson.
    Asks(Reason),
    /// It waits for what needs no teacher: a fit, a catch-up, or teammates who have yet to speak.
    /// Or it waits for a guide or a tracker.
    Waits(Reason),
    /// It waits to be resumed.
    Paused,
    /// Its trial is over.
    Ends {
        /// Whether Tutela ended it, rather than the robot's own program.
        is_unannounced: bool,
        /// What came of it, unless it was interrupted.
        result: Option<TrialResult>,
        /// Whether it is paused too.
        is_paused: bool,
    },
    /// Its own program chose.
    Shadow {
        /// What the policy would have done, if it is sure.
        sure: Option<ActionId>,
        /// Its rank among checks, if the teacher is to look at it.
        check: Option<u32>,
    },
}

impl Outcome {
    /// What the robot is doing after this.
    pub fn status(self) -> Status {
        match self {
            Self::Alone { .. }
            | Self::Taught
            | Self::Guessed { .. }
            | Self::Guided
            | Self::Shadow { .. } => Status::Acting,
            Self::Asks(_) | Self::Waits(_) | Self::Ends { is_paused: false, .. } => Status::Waiting,
            Self::Paused | Self::Ends { .. } => Status::Paused,
        }
    }

    /// Why the robot waits, unless it acts or is paused.
    pub fn reason(self) -> Option<Reason> {
        match self {
            Self::Asks(reason) | Self::Waits(reason) => Some(reason),
            _ => None,
        }
    }

    /// The decision's rank among checks, if the teacher is to look at it.
    pub fn check(self) -> Option<u32> {
        match self {
            Self::Alone { check } | Self::Guessed { check } | Self::Shadow { check, .. } => check,
            _ => None,
        }
    }
}
