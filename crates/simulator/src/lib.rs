//! Runs Tutela's rules through seeded faults, on a virtual clock.
//!
//! A run is a storm, in which the oracle checks every step, and then a calm, in which hub and
//! agents must come to agree. Only the shells are stand-ins: sockets, disks, threads and clocks.

mod agenda;
mod agent;
mod body;
mod calm;
mod edition;
mod faults;
mod hub;
mod network;
mod oracle;
mod program;
mod teacher;
mod world;
mod writing;

use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::world::World;

/// What the product promises, and the oracle checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    /// No acknowledged lesson is lost or doubled, and every ledger has the right ones live.
    Lessons,
    /// A robot does what the lessons at its revision support, and asks only where they do not.
    Support,
    /// A robot does nothing that is not allowed, or that keeps failing.
    Allowed,
    /// No robot acts on a silent teammate's value past the bound.
    Hearing,
    /// No robot acts while it knows that it is paused.
    Pause,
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

/// How often each kind of fault and outcome has occurred.
pub type Seen = BTreeMap<&'static str, u64>;

/// Runs one seed, and adds what occurred to `seen`. With `trace`, it prints every step.
pub fn run(seed: u64, trace: bool, seen: &mut Seen) -> Result<(), Breach> {
    let mut world = World::new(seed, trace);
    let result = catch_unwind(AssertUnwindSafe(|| world.run()));
    for (what, count) in &world.seen {
        *seen.entry(what).or_default() += count;
    }
    let panicked = || Err((Promise::NoPanic, "see the panic's message".into()));
    let result = result.unwrap_or_else(|_| panicked());
    result.map_err(|(promise, detail)| Breach { promise, at_ms: world.now, detail })
}

/// The result of a step that the oracle watches.
type Checked<T = ()> = Result<T, (Promise, String)>;

/// Ends the run with a breach of the promise, unless the condition holds.
macro_rules! require {
    ($promise:ident, $holds:expr, $($detail:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(($crate::Promise::$promise, format!($($detail)+)));
        }
    };
}
use require;
