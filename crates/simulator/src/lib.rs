//! Runs Tutela's rules through seeded faults, on a virtual clock.
//!
//! A run has two phases. In the first, faults strike and the oracle checks every step. In the
//! second they stop, and hub and agents must come to agree. Only the shells round the rules are
//! stand-ins: sockets, disks, threads and clocks.

mod agent;
mod clock;
mod edition;
mod events;
mod faults;
mod hub;
mod journal;
mod network;
mod oracle;
mod promise;
mod rng;
mod robot;
mod settled;
mod simulation;
mod teacher;
mod world;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use promise::{Breach, Promise};
use promise::{Checked, require};
use simulation::Simulation;

/// What happened in some runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// How often each kind of fault and outcome occurred.
    pub counts: BTreeMap<&'static str, u64>,
    /// A hash of every event, stored entry and decision. The order of the runs does not matter.
    pub digest: u64,
    /// The promises that were broken, by seed. A run ends at its first breach.
    pub breaches: BTreeMap<u64, Breach>,
}

impl Summary {
    /// Adds the runs of `other`.
    pub fn merge(mut self, other: Self) -> Self {
        for (what, count) in other.counts {
            *self.counts.entry(what).or_default() += count;
        }
        self.digest = self.digest.wrapping_add(other.digest);
        self.breaches.extend(other.breaches);
        self
    }
}

/// Runs each seed. With `is_traced`, it prints every step.
pub fn run(seeds: impl Iterator<Item = u64>, is_traced: bool) -> Summary {
    seeds.map(|seed| run_seed(seed, is_traced)).fold(Summary::default(), Summary::merge)
}

fn run_seed(seed: u64, is_traced: bool) -> Summary {
    let mut simulation = Simulation::new(seed, is_traced);
    let result = catch_unwind(AssertUnwindSafe(|| simulation.run()));
    let panicked = |_| Err((Promise::NoPanic, "see the panic's message".into()));
    let mut summary = simulation.world.journal.into_summary();
    if let Err((promise, detail)) = result.unwrap_or_else(panicked) {
        summary.breaches.insert(seed, Breach { promise, at_ms: simulation.world.now, detail });
    }
    summary
}
