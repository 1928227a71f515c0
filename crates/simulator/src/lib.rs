//! Runs Tutela's rules through seeded faults, on a virtual clock.
//!
//! A run has two phases. In the first, faults strike and the oracle checks every step. In the
//! second they stop, and hub and agents must come to agree. Only the shells round the rules are
//! stand-ins: sockets, disks, threads and clocks.

mod agent;
mod clock;
mod environment;
mod events;
mod faults;
mod final_checks;
mod hub;
mod network;
mod oracle;
mod program;
mod promise;
mod recorder;
mod request;
mod rng;
mod robot;
mod rule_requests;
mod scenarios;
mod simulation;
mod summary;
mod task;
mod teacher;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use promise::{Breach, Promise};
use promise::{Checked, require};
use simulation::Simulation;
pub use summary::Summary;

/// Runs each seed. With `is_traced`, it prints every step.
pub fn run(seeds: impl Iterator<Item = u64>, is_traced: bool) -> Summary {
    seeds.map(|seed| run_seed(seed, is_traced)).fold(Summary::default(), Summary::merge)
}

fn run_seed(seed: u64, is_traced: bool) -> Summary {
    let mut simulation = Simulation::new(seed, is_traced);
    let result = catch_unwind(AssertUnwindSafe(|| simulation.run()));
    let panicked = |_| Err((Promise::NoPanic, "see the panic's message".into()));
    let mut summary = simulation.env.recorder.into_summary();
    if let Err((promise, detail)) = result.unwrap_or_else(panicked) {
        summary.breaches.insert(seed, Breach { promise, at_ms: simulation.env.now, detail });
    }
    summary
}
