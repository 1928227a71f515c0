//! A question, as a teacher gets it.

use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::str::FromStr;

use uuid::Uuid;

use crate::limits::{MAX_CONTEXT_BYTES, MAX_PICTURE_BYTES};
use crate::log::LogState;
use crate::policy::Reason;
use crate::routing::Peer;
use crate::wire::Picture;
use crate::{ActionId, Name, Shown, Situation};

/// Names a question by its content, so that it is the same from any host and after a restart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct QuestionId(u64);

impl QuestionId {
    pub(super) fn of(content: impl Hash, log_state: &LogState) -> Self {
        let hasher = foldhash::quality::FixedState::default();
        Self(hasher.hash_one((log_state.task_version().revision, content)))
    }
}

impl fmt::Display for QuestionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for QuestionId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// A question or a check. A check does not say what the robot chose.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// What a lesson names in its `question`.
    pub id: QuestionId,
    /// Where.
    pub situation: Situation,
    /// Why.
    pub reason: Reason,
    /// How many robots wait on it.
    pub waiting: u64,
    /// About how many waiting robots its answer may free, with those that wait on it.
    pub similar: u64,
    /// A few of them, or the one that is checked.
    pub robots: Vec<Name>,
    /// A few of the teammates whose silence leaves a feature null.
    pub silent: Vec<Name>,
    /// How long it has been open.
    pub waited_ms: u64,
    /// Words from a robot's program.
    pub context: Option<String>,
    /// What a robot saw.
    pub picture: Option<Picture>,
    /// The lesson that a second look is about, whose context and picture it shows.
    pub lesson: Option<Uuid>,
    /// The teacher who has it on screen.
    pub held_by: Option<Name>,
    /// Two actions that the teacher keeps answering in close calls like this one.
    pub either: Option<[ActionId; 2]>,
}

impl Question {
    /// The words and the picture that a robot sent with it.
    pub fn shown(&self) -> Shown {
        Shown { context: self.context.clone(), picture: self.picture.clone() }
    }
}

/// Whether `peer` may ask about `situation`.
pub(super) fn may_ask(peer: &Peer, situation: &Situation, log_state: &LogState) -> bool {
    situation.fits(log_state.task())
        && situation.policy.owner.as_ref().is_none_or(|owner| peer.speaks_for(owner))
}

/// Drops attachments that are past their limits.
pub(super) fn drop_oversized(context: &mut Option<String>, picture: &mut Option<Picture>) {
    context.take_if(|context| context.len() > MAX_CONTEXT_BYTES);
    picture.take_if(|picture| picture.len() > MAX_PICTURE_BYTES);
}
