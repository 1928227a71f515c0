//! The gateway's rules, on a virtual clock.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, like the tests")]

mod bench;
mod checks;
mod figures;
mod fleet;
mod history;
mod log;
mod outcomes;
mod queue;
mod recovery;
mod registry;
mod relaying;
mod results;
mod second_looks;
mod team_router;
