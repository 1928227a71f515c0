//! What the product promises to teachers and robots.

use std::fmt;

/// What the product promises, and the oracle checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    /// No acknowledged lesson is lost or doubled, and hub and agents have the right ones live.
    Lessons,
    /// No undo or replacement makes an unrelated lesson vanish.
    Unrelated,
    /// No robot acts on a lesson or a rule that its agent could have known was taken back.
    TakenBack,
    /// No agent forgets a lesson or an undo, unless the owner discarded it.
    Memory,
    /// A robot does what its agent's lessons support, and asks only where they do not.
    Support,
    /// No robot does what a `never` that its agent holds forbids.
    Never,
    /// A robot follows a guide only while it holds, and then waits to hear from the hub.
    Guide,
    /// A robot guesses only while its close calls go ahead, and never at an unknown value.
    Guess,
    /// A robot does nothing that is not allowed.
    Allowed,
    /// A stuck robot gives up an action that keeps failing, however noisy its readings are.
    Stuck,
    /// No robot acts on a silent teammate's value past the bound.
    Hearing,
    /// A teammate that has not left is never taken for absent.
    Presence,
    /// No robot acts while its agent knows that it is paused.
    Pause,
    /// A resume never overtakes what was taught before it.
    Resume,
    /// A robot that acts during a pause is named as unreached.
    Unreached,
    /// No practice is lost or counted twice.
    Practice,
    /// Every queue is within its bound.
    Bounds,
    /// Once faults stop, every agent has the hub's log, pauses and policies.
    Agreement,
    /// Once faults stop, the hub's questions and counts are those of the robots.
    Questions,
    /// Once faults stop, each name has one robot, which hears what its teammates say.
    Teams,
    /// Nothing panics.
    NoPanic,
}

/// A promise that a run saw broken.
#[derive(Clone, Debug, PartialEq)]
pub struct Breach {
    /// Which.
    pub promise: Promise,
    /// When, on the virtual clock.
    pub at_ms: u64,
    /// What happened.
    pub detail: String,
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}, at {} ms: {}", self.promise, self.at_ms, self.detail)
    }
}

/// The result of a step that the oracle watches.
pub(crate) type Checked<T = ()> = Result<T, (Promise, String)>;

/// Ends the run with a breach of the promise, unless the condition holds.
macro_rules! require {
    ($promise:ident, $holds:expr, $($detail:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(($crate::Promise::$promise, format!($($detail)+)));
        }
    };
}
pub(crate) use require;
