//! Why a request about a rule changes nothing.

use uuid::Uuid;

use crate::limits::MAX_RULES;

/// Why a request about a rule changes nothing, though it fits the task.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RuleRefusal {
    /// Its id is that of a rule that was undone.
    #[error("rule {0} was undone; to teach it again, use a new id")]
    Undone(Uuid),
    /// Its id is that of a lesson or of another rule.
    #[error("{0} is the id of something else; use a new id, and to change a rule, `replaces`")]
    Reused(Uuid),
    /// It names a rule that there never was.
    #[error("there is no rule {0}")]
    Unknown(Uuid),
    /// The role has as many rules as it may.
    #[error("a role holds at most {MAX_RULES} live rules; undo some first")]
    Full,
}
