//! What comes of a teacher's request: something to write, or a refusal.

use uuid::Uuid;

use super::{Change, Revision};
use crate::limits::MAX_LESSONS;
use crate::rules::RuleRefusal;
use crate::task::Misfit;

/// What to do about a request that is in order.
#[derive(Debug, PartialEq)]
pub enum Plan {
    /// Append this.
    Write(Change),
    /// Nothing: it was done at this revision.
    Done(Revision),
}

/// Why a request changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// It does not fit the task.
    #[error(transparent)]
    Misfit(#[from] Misfit),
    /// It contradicts these live lessons.
    #[error("another action was taught in this state; to overrule it, list it in `replaces`")]
    Conflict(Vec<Uuid>),
    /// Its id is that of a lesson that was undone.
    #[error("lesson {0} was undone; to teach it again, use a new id")]
    Undone(Uuid),
    /// Its id is that of another lesson.
    #[error("lesson {0} exists and says something else; use a new id")]
    Reused(Uuid),
    /// It names a lesson that there never was.
    #[error("there is no lesson {0}")]
    NoLesson(Uuid),
    /// The policy has as many lessons as it may.
    #[error("a policy holds at most {MAX_LESSONS} live lessons; undo some first")]
    Full,
    /// It is about a rule.
    #[error(transparent)]
    Rule(#[from] RuleRefusal),
}
